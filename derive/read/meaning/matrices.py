"""Matrices and tuples written out, in entries, in blocks, or with dots."""

from collections.abc import Sequence

from derive.read.meaning.dots import is_dots, progression
from derive.read.meaning.indices import index_symbol
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.sizes import Firmness
from derive.read.syntax import Kind, Syntax, cover
from derive.tree import ONE, Blocks, Expr, Filled, Identity, Number, Shape, Stack, Transpose


def matrix_value(ctx: Interpreter, rows: Sequence[Syntax]) -> Expr:
    if (constant := _filled_by_dots(ctx, rows)) is not None:
        return constant
    if any(map(is_dots, rows)):
        return _stacked(ctx, rows, "\\imath", across=False)
    if any(is_dots(cell) for row in rows for cell in row.children):
        return _blocks(ctx, [[_stacked(ctx, row.children, "\\jmath", across=True)] for row in rows])
    if len({len(row.children) for row in rows}) > 1 or any(not cell.key for row in rows for cell in row.children):
        raise NotUnderstood("some entries of the matrix are left out", cover(rows[0], rows[-1]))
    return _blocks(ctx, [[ctx.value(cell) for cell in row.children] for row in rows])


def _filled_by_dots(ctx: Interpreter, rows: Sequence[Syntax]) -> Expr | None:
    """Zeros, ones or an identity, of a size that the dots leave open."""
    cells = {(i, j): cell for i, row in enumerate(rows) for j, cell in enumerate(row.children)}
    written = {place: cell.key for place, cell in cells.items() if cell.key and not is_dots(cell)}
    if not any(map(is_dots, cells.values())) or len(written) < 2 or not set(written.values()) <= {"0", "1"}:
        return None
    height, width = len(rows), len(rows[0].children)
    size = ctx.sizes.new(Firmness.IMPLIED)
    if height == width and all((key == "1") == (i == j) for (i, j), key in written.items()):
        return Identity(size)
    if len(set(written.values())) > 1 or min(height, width) > 1:
        return None
    return Filled(int(next(iter(written.values()))), Shape(size, ONE) if width == 1 else Shape(ONE, size))


def tuple_value(ctx: Interpreter, group: Syntax) -> Expr:
    """`(a, b)` is a row, or a column if that fits; a tuple of columns may be them side by side or end to end."""
    if set(group.marks) != {","} or group.text == "\\{":
        raise NotUnderstood(f"{group.key} is not understood", group.span)
    if ctx.choose("tuples", "", "a tuple is a column"):
        return matrix_value(ctx, [Syntax(Kind.ROW, (cell,), cell.span) for cell in group.children])
    return matrix_value(ctx, [Syntax(Kind.ROW, group.children, group.span)])


def _stacked(ctx: Interpreter, items: Sequence[Syntax], letter: str, across: bool) -> Expr:
    pattern = progression(items, letter)
    if (pattern.start, pattern.stop, pattern.low.text) != (0, len(items), "1"):
        raise NotUnderstood("the pattern behind the dots is not clear", cover(items[0], items[-1]))
    count = ctx.size(pattern.high)
    index = index_symbol(ctx, letter, count)
    with ctx.inside(ctx.with_locals({letter: index})):
        term = ctx.closed(ctx.value(pattern.term) if across else matrix_value(ctx, [pattern.term]))
    row = Transpose(term) if across and not term.shape.is_scalar else term
    if row.shape.rows != ONE:
        raise NotUnderstood("dots between blocks are not understood", cover(items[0], items[-1]))
    stack = Stack(index, row, count)
    return Transpose(stack) if across else stack


def _blocks(ctx: Interpreter, cells: list[list[Expr]]) -> Expr:
    if len(cells) == 1 and len(cells[0]) == 1:
        return cells[0][0]
    rows = [[_sizeless(ctx, cell) for cell in row] for row in cells]
    for row in rows:
        for cell, above in zip(row, rows[0], strict=True):
            ctx.sizes.unify(cell.shape.rows, row[0].shape.rows)
            ctx.sizes.unify(cell.shape.columns, above.shape.columns)
    ctx.sizes.partitions += [[row[0].shape.rows for row in rows], [cell.shape.columns for cell in rows[0]]]
    if len(rows) == len(rows[0]):
        # A zero block between two blocks on the diagonal is as large as they need.
        for place, row in enumerate(rows):
            if any(ctx.sizes.firmness_of(size) in (Firmness.SOFT, Firmness.IMPLIED) for size in row[place].shape):
                ctx.sizes.unify(*row[place].shape)
    return Blocks(tuple(tuple(map(ctx.fit, row)) for row in rows))


def _sizeless(ctx: Interpreter, cell: Expr) -> Expr:
    return Filled(0, ctx.open_shape(), span=cell.span) if isinstance(cell, Number) and not cell.value else cell
