"""Letters that fuse with their neighbours: parts of the identity, vectors of ones, Kronecker products and vec.

A `part` is some consecutive columns of the identity, so entries, rows and blocks are all products with parts.
"""

from collections.abc import Iterator, Sequence

from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.matrices import argument_of
from derive.prove.rules.signs import NONNEGATIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import ONE as UNIT_SIZE
from derive.tree import Property, Shape, Size
lazy from derive.prove.rules.sums import opened

MAX_EXPLICIT = 8


def explicit_size(size: Size) -> int:
    """The size, if it is a number small enough to write out entry by entry; otherwise 0."""
    return count if (count := size.constant) is not None and count <= MAX_EXPLICIT else 0


def part(world: World, total: Size, offset: Scalar, width: Size = UNIT_SIZE) -> Matrix:
    """The `width` columns of the identity that follow the first `offset`."""
    if total == width:
        return world.identity(total)
    result = world.lift(ZERO, Shape(total, width))
    if explicit_size(width) > 1:
        for at, unit in enumerate(units(world, width)):
            result += part(world, total, offset + at) * unit.T
        return result
    count = len(world.atoms)
    atom = world.atom("part", world.lift(offset), shape=result.shape, fusing=True)
    if atom.code >= count:
        world.add_traits(atom.letter, Property.FULL_COLUMN_RANK)
    return atom.value


def unit(world: World, size: Size, index: Scalar) -> Matrix:
    return part(world, size, index - 1)


def units(world: World, size: Size) -> list[Matrix]:
    return partition(world, [UNIT_SIZE] * explicit_size(size))


def partition(world: World, widths: Sequence[Size]) -> list[Matrix]:
    total = sum(widths, Size.of(0))
    parts = [part(world, total, world.size(sum(widths[:at], Size.of(0))), width) for at, width in enumerate(widths)]
    if len(widths) > 1 and ("partition", *widths) not in world.aliases:
        world.aliases["partition", *widths] = rest = world.identity(total)
        world.cuts.setdefault(total, []).append(widths[0])
        for piece in parts:
            rest -= piece * piece.T
        world.add_fact(rest)
    return parts


def blocks(world: World, rows: Sequence[Sequence[Matrix]]) -> Matrix:
    left = partition(world, [row[0].shape.rows for row in rows])
    right = partition(world, [block.shape.columns for block in rows[0]])
    total = world.lift(ZERO, Shape(left[0].shape.rows, right[0].shape.rows))
    for row, before in zip(rows, left, strict=True):
        for block, after in zip(row, right, strict=True):
            total += before * block * after.T
    return total


def entries(world: World, matrix: Matrix) -> list[list[Matrix]]:
    columns = units(world, matrix.shape.columns)
    return [[row.T * matrix * column for column in columns] for row in units(world, matrix.shape.rows)]


def ones(world: World, size: Size) -> Matrix:
    if count := explicit_size(size):
        return blocks(world, [[world.lift(ONE)]] * count)
    atom = world.atom("ones", shape=Shape(size, UNIT_SIZE), fusing=True)
    if atom.letter not in world.traits:
        world.add_traits(atom.letter, Property.FULL_COLUMN_RANK)
    return atom.value


def _words(world: World, matrix: Matrix) -> Iterator[tuple[Matrix, Scalar]]:
    matrix = world.reduced(matrix)
    return ((Matrix(world, matrix.shape, {word: ONE}), factor) for word, factor in matrix.terms.items())


def kronecker(world: World, left: Matrix, right: Matrix) -> Matrix:
    if left.is_scalar or right.is_scalar:
        return left * right
    shape = Shape(left.shape.rows * right.shape.rows, left.shape.columns * right.shape.columns)
    if world.entrywise and all(map(explicit_size, left.shape)):
        return blocks(world, [[right * entry for entry in row] for row in entries(world, left)])
    total = world.lift(ZERO, shape)
    for a, x in _words(world, left):
        for b, y in _words(world, right):
            if a.scalar and b.scalar:
                total += world.lift(x * y, shape)
            elif len(word := min(a.terms)) == 1 and world.letters[word].kind == "kronecker":
                inner = kronecker(world, argument_of(world, word, 1), b)
                total += kronecker(world, argument_of(world, word, 0), inner) * (x * y)
            elif (key := ("kronecker", None, (a.T, b.T), shape.transposed)) in world.interned:
                total += world.interned[key].value.T * (x * y)
            else:
                symmetric = a == a.T and b == b.T
                total += world.atom("kronecker", a, b, shape=shape, symmetric=symmetric, fusing=True).value * (x * y)
    return total


def vec(world: World, matrix: Matrix) -> Matrix:
    rows, columns = matrix.shape
    if matrix.shape.is_vector:
        return matrix if matrix.shape.is_column else matrix.T
    if world.entrywise and explicit_size(columns):
        return blocks(world, [[matrix * column] for column in units(world, columns)])
    total = world.lift(ZERO, Shape(rows * columns, UNIT_SIZE))
    for piece, factor in _words(world, matrix):
        word = min(piece.terms)
        if cut := next((at for at, letter in enumerate(word, 1) if world.shapes[letter].is_column), 0):
            total += kronecker(world, world.word(word[cut:]).T, world.word(word[:cut])) * factor
        else:
            total += world.atom("vec", piece, shape=total.shape, fusing=True).value * factor
    return total


def fuse(world: World, left: str, right: str) -> Matrix | None:
    first, second = world.letters[left], world.letters[right]
    if "sum" in (first.kind, second.kind):
        return None if world.shapes[left].is_column or left + right in world.opening else _into_sum(world, left, right)
    if (result := _fuse_ordered(world, left, right)) is not None:
        return result
    result = _fuse_ordered(world, world.transposed(right), world.transposed(left))
    return None if result is None else result.T


def _fuse_ordered(world: World, left: str, right: str) -> Matrix | None:
    first, second = world.letters[left], world.letters[right]
    flipped = left != first.letter
    match first.kind, second.kind:
        case "part", "part" if right == second.letter:
            start, offset = first.arguments[0].scalar, second.arguments[0].scalar
            (total, room), width = first.shape, second.shape.columns
            if not flipped:
                return part(world, total, start + offset, width)
            gap = offset - start
            if world.signs.shows(gap, NONNEGATIVE) and world.signs.shows(
                world.size(room) - gap - world.size(width), NONNEGATIVE
            ):
                return part(world, room, gap, width)
            apart = room == width == UNIT_SIZE and world.is_nonzero(gap)
            if apart or world.signs.shows(gap - world.size(room), NONNEGATIVE):
                return world.lift(ZERO, Shape(room, width))
        case "part", "ones" if flipped and right == second.letter:
            return ones(world, first.shape.columns)
        case "ones", "ones" if flipped and right == second.letter:
            return world.lift(world.size(first.shape.rows))
        case "kronecker", "kronecker":
            a, b, c, d = (argument_of(world, letter, at) for letter in (left, right) for at in (0, 1))
            if a.shape.columns == c.shape.rows and b.shape.columns == d.shape.rows:
                world.cite(Theorem.KRONECKER)
                return kronecker(world, a * c, b * d)
        case "kronecker", "vec" if right == second.letter:
            a, b, inside = argument_of(world, left, 0), argument_of(world, left, 1), second.arguments[0]
            if inside.shape == (b.shape.columns, a.shape.columns):
                world.cite(Theorem.KRONECKER)
                return vec(world, b * inside * a.T)
        case "vec", "vec" if flipped and right == second.letter:
            if first.arguments[0].shape == second.arguments[0].shape:
                return world.lift(world.trace(first.arguments[0].T * second.arguments[0]))
    return None


def _into_sum(world: World, left: str, right: str) -> Matrix:
    """Take a neighbour into a sum. If it fuses with nothing there, it comes out again and stays out."""
    first, second = world.letters[left], world.letters[right]
    world.opening.add(left + right)
    try:
        if first.kind == "sum":
            return opened(world, first, lambda body: (body if left == first.letter else body.T) * world.word(right))
        return opened(world, second, lambda body: world.word(left) * (body if right == second.letter else body.T))
    finally:
        world.opening.remove(left + right)


def structured_trace(world: World, word: str) -> Scalar | None:
    at = next((at for at, letter in enumerate(word) if world.letters[letter].kind == "sum"), 0)
    if (atom := world.letters[word[at]]).kind == "sum":
        rest = world.word(word[at + 1 :] + word[:at])
        rest = rest if word[at] == atom.letter else rest.T
        return opened(world, atom, lambda body: world.lift(world.trace(body * rest))).scalar
    if len(word) == 1 and atom.kind == "kronecker" and atom.arguments[0].shape.is_square:
        world.cite(Theorem.KRONECKER)
        return world.trace(atom.arguments[0]) * world.trace(atom.arguments[1])
    return None


def blocks_of(world: World, matrix: Matrix) -> list[Matrix]:
    """Its entries if its size is small and fixed, and otherwise its blocks at the first place where it is cut."""

    def sides(size: Size) -> list[Matrix]:
        if explicit_size(size):
            return units(world, size)
        return partition(world, [world.cuts[size][0], size - world.cuts[size][0]] if size in world.cuts else [size])

    return [left.T * matrix * right for left in sides(matrix.shape.rows) for right in sides(matrix.shape.columns)]
