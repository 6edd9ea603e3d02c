"""Subscripts: entries, members of families, or just parts of a name."""

import re

from derive.read import vocabulary
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.names import (
    CONSTANTS,
    binding,
    built_in,
    call,
    known,
    other_font,
    shape_of,
    shaped_law,
    variable,
)
from derive.read.meaning.sizes import Firmness
from derive.read.scope import INDEX_LETTERS, function_key, index_of, is_letter, is_name, is_step_count, template_key
from derive.read.scope import Entry as Known
from derive.read.syntax import Kind, Syntax
from derive.tree import (
    ONE,
    SCALAR,
    Entry,
    Expr,
    Filled,
    Fold,
    Law,
    LawKind,
    Member,
    Named,
    Property,
    Quotient,
    Rows,
    Shape,
    Size,
    Symbol,
    Transpose,
    bare,
    number,
    size_expression,
    size_symbol,
    substitute,
)

_WHOLE = (":", "\\cdot", "*", "\\bullet")


def name_value(ctx: Interpreter, name: Syntax) -> Expr:
    key = name.key
    if (meaning := _one_draw(ctx, key)) is not None:
        return meaning
    if (meaning := known(ctx, key)) is not None or (meaning := built_in(ctx, name)) is not None:
        return meaning
    if vocabulary.is_operator(name.core) or name.core.text in ("\\top", "\\dagger", "\\arg") or " " in name.core.text:
        raise NotUnderstood(f"{key} is not understood here", name.span)
    if (meaning := _sample_mean(ctx, name) if key.endswith("}_n") else None) is not None:
        return meaning
    if (meaning := _indexed(ctx, name)) is not None:
        return meaning
    if (meaning := _at_other_parameter(ctx, name)) is not None:
        return meaning
    if name.core.kind is Kind.NUMBER:
        raise NotUnderstood(f"{key} is not understood", name.span)
    function = ctx.entry(function_key(name))
    if function and function.definition and function_key(name) not in ctx.unfolding:
        return call(ctx, name, function, [ctx.value(parameter) for parameter in function.definition.parameters])
    if ctx.averaging and len(key) == 1 and (stated := ctx.entry(key.upper())) and stated.law:
        return known(ctx, key.upper()) or variable(ctx, key)
    if (twin := other_font(ctx, key)) is not None:
        return known(ctx, twin) or variable(ctx, twin)
    return _sample_mean(ctx, name) or variable(ctx, key)


def _one_draw(ctx: Interpreter, key: str) -> Expr | None:
    """Beside a sample of `X_i`, a bare `X` is their vector, or one more like them."""
    sampled = ctx.averaging and key not in ctx.frame.shadows and ctx.scope.entries.get(key, Known()).is_sample
    if not sampled or not ctx.choose("draw " + key, "", f"{key} has the law of the {key}_i"):
        return None
    return Named(key, (), Entry(variable(ctx, key, ctx.entry(key)), number(1), number(1)))


def _at_other_parameter(ctx: Interpreter, name: Syntax) -> Expr | None:
    """With `w_\\lambda` defined in terms of lambda, `w_{\\lambda^*}` is the same at another value."""
    script = name.children[1] if name.kind is Kind.SUB else None
    if (
        script is None
        or not is_name(script)
        or not ctx.knows(script.key)
        or script.kind is Kind.NAME
        and "{" not in script.key
    ):
        return None
    letter = Syntax(Kind.NAME, (), script.span, vocabulary.letter_of(script.key))
    generic = name.with_children(name.children[0], letter)
    entry = ctx.entry(generic.key)
    if entry is None or entry.definition is None or letter.key not in ctx.scope.reachable(entry.definition.body):
        return None
    with binding(ctx, letter) as (symbol, _):
        body = ctx.value(generic)
    value = ctx.shaped(ctx.value(script), symbol.shape)
    return Named(name.key, (), bare(substitute(ctx.fit(body), {ctx.sizes.fit(symbol): value})))


def _sample_mean(ctx: Interpreter, name: Syntax) -> Expr | None:
    barred = vocabulary.SAMPLE_MEAN.fullmatch(name.key)
    if not barred or not (barred[1] + "_{#1}" in ctx.usage.families or ctx.scope.has_sample(barred[1])):
        return None
    if ctx.choose("means", f"{name.key} is the mean of the {barred[1]}_i", "a bar is part of a name"):
        return None
    index = index_symbol(ctx, "i")
    member = Syntax(
        Kind.SUB, (Syntax(Kind.NAME, (), name.span, barred[1]), Syntax(Kind.NAME, (), name.span, "i")), name.span
    )
    with ctx.inside(ctx.with_locals({"i": index})):
        term = ctx.value(member)
    count = size_expression(ctx.extents.pop(index))
    return ctx.fit(Named(name.key, (), Quotient(Fold(index, ctx.fit(term), number(1), count), count)))


def index_symbol(ctx: Interpreter, name: str, extent: Size | None = None) -> Symbol:
    """A new index. Unless given, its extent is found from what it indexes."""
    visible = [*ctx.frame.locals.values(), *ctx.extents]
    copy = max((s.copy + 1 for s in visible if isinstance(s, Symbol) and s.name == name), default=0)
    symbol = Symbol(name, SCALAR, Property.INTEGER, copy=copy)
    ctx.extents[symbol] = extent or ctx.sizes.new(Firmness.LIKELY)
    return symbol


def _is_index(ctx: Interpreter, script: Syntax) -> bool:
    if script.kind is Kind.NUMBER:
        return script.text.isdecimal()
    if script.kind in (Kind.SUM, Kind.NEGATION, Kind.RUN) or (script.kind is Kind.GROUP and not script.text):
        return all(_is_index(ctx, part) for part in script.children)
    if not is_letter(script) or script.marks:
        return False
    bound = ctx.frame.locals.get(script.key)
    if bound is not None:
        return isinstance(bound, Symbol) and Property.INTEGER in bound.properties
    entry = ctx.scope.entries.get(script.key)
    if entry is not None and entry.declared:
        return Property.INTEGER in entry.properties
    return script.key in INDEX_LETTERS or script.key in ctx.usage.sizes or script.key in ctx.usage.indices


def _index_parts(ctx: Interpreter, script: Syntax, two: bool) -> list[Syntax | None] | None:
    """The one or two indices of a subscript; None stands for a whole row or column."""
    parts = list(script.listed)
    if script.kind is Kind.MARK:
        found = re.fullmatch(r"(\w|:|\\cdot|\*|\\bullet) ?,? ?(\w|:|\\cdot|\*|\\bullet)", script.text)
        texts = found.groups() if found else ()
        parts = [Syntax(Kind.NUMBER if text.isdecimal() else Kind.NAME, (), script.span, text) for text in texts]
    elif two and len(script.items) == 2:
        parts = list(script.items)
    elif two and script.kind is Kind.NUMBER and len(script.text) == 2:
        parts = [Syntax(Kind.NUMBER, (), script.span, digit) for digit in script.text]
    indices = [None if part.text in _WHOLE else part for part in parts]
    given = [index for index in indices if index is not None]
    return indices if given and len(indices) <= 2 and all(_is_index(ctx, index) for index in given) else None


def note_whole_numbers(ctx: Interpreter, script: Syntax) -> None:
    """The unknown letters of an index, or of a limit of a sum, are positive integers."""
    if script.kind in (Kind.SUM, Kind.NEGATION, Kind.RUN, Kind.GROUP):
        for part in script.children:
            note_whole_numbers(ctx, part)
    elif is_letter(script) and script.key not in CONSTANTS and not ctx.knows(script.key):
        ctx.symbols[script.key] = size_symbol(script.key)
        ctx.size_letters.add(script.key)


def index_value(ctx: Interpreter, script: Syntax, length: Size) -> Expr:
    note_whole_numbers(ctx, script)
    index = ctx.scalar(script)
    if isinstance(index, Symbol) and index in ctx.extents:
        ctx.sizes.unify(ctx.extents[index], length)
    return index


def entry_of(ctx: Interpreter, matrix: Expr, script: Syntax) -> Expr | None:
    """An entry, row or column of a known vector or matrix, if the subscript can be read as one."""
    two = not matrix.shape.is_vector and not ctx.is_open(matrix)
    parts = _index_parts(ctx, script, two or (ctx.is_open(matrix) and len(script.items) == 2))
    if parts is None or matrix.shape == SCALAR:
        return None
    if len(parts) == 1 and not two and matrix.shape.rows != ONE:
        matrix = ctx.column(matrix, Firmness.LIKELY)
    for size in matrix.shape:
        ctx.sizes.stiffen(size, Firmness.LIKELY)
    first = Syntax(Kind.NUMBER, (), script.span, "1")
    transposed = False
    if len(parts) == 1 and two:
        way = ctx.choose("one index", "", "one index picks a row, as a column", "one index picks a column")
        parts, transposed = [None, parts[0]] if way == 2 else [parts[0], None], way == 1
    elif len(parts) == 1:
        parts = [parts[0], first] if matrix.shape.is_column else [first, parts[0]]
    row, column = (
        None if part is None else index_value(ctx, part, size) for part, size in zip(parts, matrix.shape, strict=True)
    )
    entry = Entry(ctx.fit(matrix), row, column)
    return Transpose(entry) if transposed else entry


def _indexed(ctx: Interpreter, name: Syntax) -> Expr | None:
    script = index_of(name)
    if script is None:
        return None
    template, base = template_key(name), name.children[0]
    if script.key == "0" and template not in ctx.scope.entries:
        return None
    if _is_index(ctx, script):
        for key in (template, vocabulary.plain(template), vocabulary.bold(template)):
            if (family := ctx.entry(key)) is not None and (key == template or family.definition):
                return member(ctx, key, family, script)
        if name.kind is Kind.SUB and len(script.items) == 1 and (entry := _on_diagonal(ctx, base, script)) is not None:
            return entry
    parts = _index_parts(ctx, script, two=True)
    if parts is None or base.core.kind is Kind.NUMBER:
        return None
    numbered = all(part is not None and part.kind is Kind.NUMBER for part in parts)
    bound = any(node.key in ctx.frame.locals for node in script.walk())
    summed = bound or template in ctx.usage.families if not ctx.knows(base.key) else True
    iterate = not bound and is_step_count(script) and ctx.knows(base.key)
    if iterate and ctx.choose("iterates", "", f"{name.key} is shaped like {base.key}"):
        symbol = variable(ctx, name.key)
        return ctx.shaped(symbol, ctx.value(base).shape)
    vectors = len(parts) == 1 and not _declared(ctx, base.key) and _has_vector_members(ctx, name)
    if (
        not vectors
        and (name.kind is Kind.SUB or bound)
        and (whole := _whole(ctx, base, len(parts), summed, numbered)) is not None
    ):
        if not _declared(ctx, base.key) and script.key in ctx.usage.sizes and not bound and not summed:
            return None
        if (entry := entry_of(ctx, whole, script)) is not None:
            return entry
    if len(parts) == 1 and not numbered and (bound or template in ctx.usage.families):
        return _row_of_capital(ctx, name, script) or member(ctx, template, None, script)
    return None


def _on_diagonal(ctx: Interpreter, base: Syntax, script: Syntax) -> Expr | None:
    """`d_i` beside a diagonal matrix `D`."""
    entries = ctx.scope.entries
    keys = (key for key in vocabulary.capitals_of(base.key) if key in entries and not entries[key].declared)
    keys = (key for key in keys if entries[key].definition is None and key in ctx.usage.values)
    key = next((key for key in keys if Property.DIAGONAL in entries[key].properties), None)
    if key is None or base.key in entries or vocabulary.is_bold(base.key) or (matrix := known(ctx, key)) is None:
        return None
    if ctx.choose("diagonal of " + key, f"{base.key}_i is on the diagonal of {key}", f"{base.key}_i is not in {key}"):
        return None
    index = index_value(ctx, script, matrix.shape.columns)
    return Named(base.key + "_{#1}", (index,), Entry(ctx.fit(matrix), index, index))


def _declared(ctx: Interpreter, key: str) -> bool:
    entry = ctx.scope.entries.get(key)
    return key in ctx.frame.shadows or (entry is not None and entry.declared)


def _has_vector_members(ctx: Interpreter, name: Syntax) -> bool:
    transposed = ctx.usage.transposed
    return vocabulary.is_bold(name.key) or name.key in transposed or template_key(name) in transposed


def _whole(ctx: Interpreter, base: Syntax, indices: int, summed: bool, numbered: bool) -> Expr | None:
    """The vector or matrix that a subscripted letter would be an entry of."""
    key = base.key
    if _declared(ctx, key):
        whole = known(ctx, key)
        if indices == 1 or (whole is not None and not whole.shape.is_vector) or numbered:
            return whole
    relatives = [key, vocabulary.bold(key)]
    if indices == 2 and len(key) == 1:
        relatives = [key.upper(), vocabulary.bold(key.upper()), *relatives][:: -1 if key.isupper() else 1]
    stated = next((relative for relative in relatives if ctx.knows(relative)), None)
    used = next((relative for relative in relatives if relative in ctx.usage.values), None)
    if numbered:
        entry = ctx.scope.entries.get(stated or "")
        if stated in ctx.unfolding or (entry and entry.definition and entry.definition.body.core.kind is Kind.MATRIX):
            return None
        whole = known(ctx, stated) if stated else None
        fixed = whole is not None and whole.shape.rows.constant is not None
        if whole is None and not summed:
            return None
        entry_first = fixed or (summed and not stated) or f"{key}_{{#1}}" in ctx.usage.families and "0" not in key
        options = "", "a numbered name is " + ("a name of its own" if entry_first else "an entry")
        if ctx.choose("numbered", *options) == entry_first:
            return None
    if key in ("n", "N") and used == key and key not in ctx.usage.transposed and indices == 1:
        return None  # the sizes of groups, beside their total
    if stated:
        return known(ctx, stated)
    if summed or (used and (used != key or key in ctx.usage.transposed or indices == 2)):
        return variable(ctx, used or key) if is_name(base) else None
    return None


def _row_of_capital(ctx: Interpreter, name: Syntax, script: Syntax) -> Expr | None:
    """`x_i` beside a matrix `X` may be its row or its column."""
    capitals = vocabulary.capitals_of(vocabulary.letter_of(name.key))
    key = next((key for key in capitals if ctx.knows(key) or key in ctx.usage.values), None)
    if key is None or not _has_vector_members(ctx, name):
        return None
    way = ctx.choose("members of " + key, "", f"{name.key} is a row of {key}", f"{name.key} is a column of {key}")
    if not way:
        return None
    matrix = known(ctx, key) or variable(ctx, key)
    index = index_value(ctx, script, matrix.shape[way - 1])
    body = Transpose(Entry(ctx.fit(matrix), index, None)) if way == 1 else Entry(ctx.fit(matrix), None, index)
    return Named(template_key(name), (index,), body)


def member(ctx: Interpreter, template: str, entry: Known | None, script: Syntax) -> Expr:
    """One member of a family that is defined by a formula, declared, or guessed."""
    if entry is not None and entry.definition is not None:
        parameter = index_symbol(ctx, entry.definition.parameters[0].key)
        frame = ctx.frame._replace(locals={parameter.name: parameter})
        with ctx.inside(frame), ctx.unfold(template):
            body = ctx.value(entry.definition.body)
        index = index_value(ctx, script, ctx.extents[parameter])
        return substitute(ctx.fit(Named(template, (parameter,), ctx.fit(body))), {parameter: index})
    family = family_symbol(ctx, template, entry)
    index = index_value(ctx, script, family.count or family.shape.rows)
    family = ctx.sizes.fit(family)
    if family.count is not None:
        return Member(family, index)
    if family.shape.is_column:
        return Named(template, (index,), Entry(family, index, number(1)))
    return Named(template, (index,), Transpose(Entry(family, index, None)))


def family_symbol(ctx: Interpreter, template: str, entry: Known | None) -> Symbol:
    """Scalars and vectors are the rows of one symbol; matrices are a family of their own."""
    if template not in ctx.symbols:
        name = template.removesuffix("_{#1}").removesuffix("^{(#1)}")
        if entry is None:
            ctx.guessed.add(name)
        elif not entry.declared:
            ctx.inferred[name] = entry
            ctx.families.add(name)
        entry = entry or Known()
        count = ctx.size(entry.members) if entry.members else ctx.sizes.new(Firmness.LIKELY)
        shape, law = shaped_law(ctx, template, entry) if entry.law else (shape_of(ctx, template, entry), None)
        if ctx.sizes.firmness_of(shape.columns) is Firmness.SOFT:
            ctx.sizes.unify_shapes(
                shape, SCALAR if ctx.sizes.firmness_of(shape.rows) is Firmness.SOFT else Shape(shape.rows, ONE)
            )
        shape = Shape(*map(ctx.sizes.resolve, shape))
        law = law and ctx.fit(law)
        if not shape.is_column:
            ctx.symbols[template] = Symbol(name, shape, entry.properties, law, count, copy=1)
        else:
            stacked = Shape(count, shape.rows)
            if isinstance(law, Law) and law.kind is not LawKind.ANY:
                law = Rows(law, count)
            elif law is not None or (not entry.declared and template in ctx.usage.random):
                law = Law(LawKind.ANY, (Filled(0, stacked),))
            ctx.symbols[template] = Symbol(
                name, stacked, entry.properties & Property.NATURAL, law, copy=int(not entry.declared)
            )
    return ctx.sizes.fit(ctx.symbols[template])
