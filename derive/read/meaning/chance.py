"""Laws, averages and probabilities."""

from collections.abc import Sequence
from dataclasses import replace

from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.sizes import Firmness
from derive.read.scope import call_key, function_key, is_model_body, is_name
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import GREEK, LAWS, SIGNS, is_capital, letter_of, plain, spelling
from derive.tree import (
    SCALAR,
    Average,
    Covariance,
    Expectation,
    Expr,
    Filled,
    Law,
    LawKind,
    Number,
    Power,
    Probability,
    Quotient,
    Relation,
    Rows,
    Shape,
    Sign,
    Symbol,
    bare,
    number,
    substitute,
    walk,
)

_ARITY = {
    LawKind.NORMAL: (2,),
    LawKind.MOMENTS: (2,),
    LawKind.MATRIX_NORMAL: (3,),
    LawKind.WISHART: (2,),
    LawKind.CHI_SQUARED: (1, 2),
    LawKind.BINOMIAL: (2,),
    LawKind.UNIFORM: (2,),
    LawKind.GAMMA: (2,),
    LawKind.BETA: (2,),
    LawKind.FISHER: (2,),
}
_WITHOUT_DENSITY = (LawKind.ANY, LawKind.MOMENTS, LawKind.SECOND_MOMENT)


def law_parts(syntax: Syntax) -> tuple[LawKind, tuple[Syntax, ...]] | None:
    """The kind and parameters of something written as a law."""
    if syntax.kind is Kind.LAW and syntax.text not in ("rows", "of"):
        return LawKind(syntax.text), syntax.children
    if syntax.text == "(" and syntax.marks == (",",):
        return LawKind.MOMENTS, syntax.children
    head, *rest = syntax.children if syntax.kind is Kind.APPLY else syntax.items
    kind = LAWS.get(spelling(head.core))
    if kind is None or len(rest) > 1 or (rest and not rest[0].is_bracket):
        return None
    script = head.script(Kind.SUB)
    by_script = kind in (LawKind.CHI_SQUARED, LawKind.STUDENT, LawKind.FISHER) and script is not None
    parameters = (*(script.listed if by_script and script else ()), *(rest[0].children if rest else ()))
    squared = (power := head.script(Kind.SUP)) is not None and power.key == "2"
    return (kind, parameters) if parameters and squared == (kind is LawKind.CHI_SQUARED) else None


def is_density(syntax: Syntax) -> bool:
    """Whether it is a law with a point before its parameters, as in `N(x; m, V)`."""
    group = (syntax.children if syntax.kind is Kind.APPLY else syntax.items)[-1]
    return group.marks[:1] in ((";",), ("|",)) and law_parts(syntax) is not None


def law_of_density(ctx: Interpreter, call: Syntax) -> tuple[Law, Syntax] | None:
    """The law and the point of `N(x; m, V)`, of a `p(x)` defined as that, or of `f_X(x)` for an `X` with a law."""
    if call.kind is not Kind.APPLY or not call.children[1].is_bracket:
        return None
    head, group = call.children[:2]
    point, defined = group.children[0], ctx.entry(call_key(head, group))
    if defined is not None and defined.definition is not None:
        call = defined.definition.body
    if is_density(call):
        law: Expr | None = law_value(ctx, call)
    else:
        name = head.script(Kind.SUB) if head.core.key in ("f", "p") and not group.marks else None
        if head.key == "p" and not group.marks and ctx.averaging and len(point.key) == 1:
            name = Syntax(Kind.NAME, (), point.span, point.key.upper())
        unsaid = name is not None and defined is None and not ctx.knows(function_key(head))
        entry = ctx.entry(name.key) if name is not None and unsaid else None
        value = ctx.value(name) if name is not None and entry is not None and not entry.others else None
        law = value.law if isinstance(value, Symbol) else None
    return (law, point) if isinstance(law, Law) and law.kind not in _WITHOUT_DENSITY else None


def law_value(ctx: Interpreter, syntax: Syntax) -> Expr:
    if syntax.text == "rows":
        row = law_value(ctx, syntax.children[0])
        if len(syntax.children) == 1:
            row = ctx.shaped(row, SCALAR)
        assert isinstance(row, Law)
        count = ctx.size(syntax.children[1]) if syntax.children[1:] else ctx.sizes.new(Firmness.FIRM)
        return Rows(row, count)
    parts = law_parts(syntax)
    if parts is not None and is_density(syntax):
        parts = parts[0], parts[1][1:]
    if parts is None or len(parts[1]) not in _ARITY.get(parts[0], (1,)):
        raise NotUnderstood(f"the law {syntax.key} is not understood", syntax.span)
    return build_law(ctx, *parts).at_span(syntax.span)


def build_law(ctx: Interpreter, kind: LawKind, written: Sequence[Syntax]) -> Law:
    values = [ctx.value(parameter) for parameter in written]
    if kind in (LawKind.NORMAL, LawKind.MOMENTS, LawKind.MATRIX_NORMAL):
        spreads = [ctx.square(_free_zero(ctx, value)) for value in values[1:]]
        if kind is LawKind.NORMAL and not ctx.scope.has_declarations:
            spreads = [_variance(ctx, written[1], spreads[0])]
        shape = Shape(spreads[0].shape.rows, spreads[1].shape.rows if spreads[1:] else SCALAR.columns)
        values = [ctx.shaped(values[0], shape), *spreads]
    elif kind is LawKind.WISHART:
        if ctx.is_open(values[1]) and not ctx.is_open(values[0]) or values[1].shape == SCALAR != values[0].shape:
            values.reverse()
        values = [ctx.shaped(values[0], SCALAR), ctx.square(values[1], Firmness.LIKELY)]
    elif kind is LawKind.SECOND_MOMENT:
        values = [ctx.square(values[0])]
    else:
        values = [ctx.shaped(value, SCALAR) for value in values]
    if kind in (LawKind.GAMMA, LawKind.EXPONENTIAL) and ctx.choose(
        "scale", "", "the last parameter is a scale", weak=True
    ):
        values[-1] = Quotient(number(1), values[-1])
    return Law(kind, tuple(map(ctx.fit, values)))


def _variance(ctx: Interpreter, written: Syntax, value: Expr) -> Expr:
    """Authors also give a normal law by its standard deviation or its precision."""
    plain = written.kind in (Kind.NAME, Kind.NUMBER, Kind.SUB) and written.key != "1" and not is_capital(written.key)
    meanings = (f"the second parameter is a {meaning}" for meaning in ("standard deviation", "precision"))
    way = ctx.choose("scale of a normal", "", *meanings, weak=True) if plain else 0
    return Power(value, number(2 if way == 1 else -1)) if way else value


def _free_zero(ctx: Interpreter, value: Expr) -> Expr:
    return Filled(0, ctx.open_shape()) if isinstance(value, Number) and not value.value else value


def split_conditions(group: Syntax) -> tuple[tuple[Syntax, ...], tuple[Syntax, ...]]:
    """What stands before and after the conditioning bar."""
    cut = group.marks.index("|") + 1 if "|" in group.marks else len(group.children)
    if any(mark != "," for place, mark in enumerate(group.marks, 1) if place != cut):
        raise NotUnderstood(f"the separators in {group.key} are not understood", group.span)
    return group.children[:cut], group.children[cut:]


def events(ctx: Interpreter, syntax: Syntax) -> list[Relation]:
    """The relations of a chain such as `a < x \\le b`."""
    if syntax.kind is not Kind.RELATION or syntax.text not in SIGNS or syntax.text == "\\sim":
        raise NotUnderstood(f"the event {syntax.key} is not understood", syntax.span)
    left, right = syntax.children
    earlier = events(ctx, left) if left.kind is Kind.RELATION else []
    sides = ctx.alike([ctx.value(left.children[1] if earlier else left), ctx.value(right)])
    if SIGNS[syntax.text] not in (Sign.EQUAL, Sign.UNEQUAL):
        sides = tuple(map(ctx.closed, sides))
    return [*earlier, Relation(SIGNS[syntax.text], *sides, span=syntax.span)]


def average(ctx: Interpreter, kind: str, script: Syntax | None, group: Syntax) -> Expr:
    """A mean, covariance or probability. `script` may say what it averages over, and with which law."""
    written, conditions = split_conditions(group)
    if len(written) > {"mean": 1, "covariance": 2}.get(kind, len(written)):
        raise NotUnderstood(f"too many arguments in {group.key}", group.span)
    over, relaws, shadows = _subscript(ctx, script)
    ctx.averaging += 1
    try:
        with ctx.inside(ctx.with_shadows(shadows)):
            operands = _operands(ctx, kind, written)
            pairs = [_condition(ctx, condition) for condition in conditions]
    finally:
        ctx.averaging -= 1
    relaws = {ctx.sizes.fit(old): ctx.sizes.fit(new) for old, new in relaws.items()}
    operands = [substitute(ctx.fit(operand), relaws) for operand in operands]
    pairs = [(ctx.fit(given), ctx.fit(observed)) for given, observed in pairs if given.random]
    given, observed = tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)
    present = tuple(dict.fromkeys(symbol for part in (*operands, *given) for symbol in part.random))
    settled = any(isinstance(node, Average) for operand in operands for node in walk(operand))
    if not present and not settled and ctx.undeclared and not _is_constant(ctx, operands, conditions):
        raise NotUnderstood(f"nothing in {group.key} is known to be random", group.span)
    averaged = tuple(map(ctx.sizes.fit, over))
    if not averaged or (ctx.undeclared and not any(symbol in present for symbol in averaged)):
        # A subscript may name a family by its letter alone.
        letters = {plain(name.key) for name in script.listed} if script else set()
        averaged = tuple(symbol for symbol in present if plain(symbol.name) in letters) or present
    node = {"mean": Expectation, "covariance": Covariance, "probability": Probability}[kind]
    return node(tuple(operands), averaged, given, observed)


def _is_constant(ctx: Interpreter, operands: Sequence[Expr], conditions: Sequence[Syntax]) -> bool:
    """Whether all its names are given, or are parameters of a law or coefficients of a model."""
    entries = ctx.scope.entries.values()
    models = [entry.definition.body for entry in entries if entry.definition and is_model_body(entry.definition)]
    fixed = ctx.scope.reachable(*conditions)
    fixed |= {key for key in ctx.scope.reachable(*(model.children[0] for model in models)) if letter_of(key) in GREEK}
    names = {symbol.name for operand in operands for symbol in operand.free} & ctx.undeclared
    return not ctx.obstacles and names <= (fixed - ctx.usage.random) | ctx.scope.parameters()


def _operands(ctx: Interpreter, kind: str, written: Sequence[Syntax]) -> list[Expr]:
    if kind == "probability":
        return [event for part in written for event in events(ctx, part)]
    values = [ctx.value(part) for part in written]
    return [ctx.column(value) for value in values] if kind == "covariance" else values


def _condition(ctx: Interpreter, condition: Syntax) -> tuple[Expr, Expr]:
    if condition.kind is not Kind.RELATION:
        return (value := ctx.value(condition)), value
    if condition.text != "=":
        event, *more = events(ctx, condition)
        if more:
            raise NotUnderstood(f"conditioning on {condition.key} is not understood", condition.span)
        return event, event
    given = ctx.value(condition.children[0])
    depth, ctx.averaging = ctx.averaging, 0
    observed = ctx.value(condition.children[1])
    ctx.averaging = depth
    return given, ctx.shaped(observed, given.shape)


def _subscript(ctx: Interpreter, script: Syntax | None) -> tuple[list[Symbol], dict[Symbol, Symbol], dict[str, Expr]]:
    """The symbols to average over (none: all), those whose law the subscript replaces, and new random names."""
    over: list[Symbol] = []
    relaws: dict[Symbol, Symbol] = {}
    shadows: dict[str, Expr] = {}
    if script is None:
        return over, relaws, shadows
    if len(script.items) == 2 and script.items[1].is_bracket and not script.items[1].marks:
        return over, relaws, shadows
    for part in script.children if script.text in ("", "(") and script.kind is Kind.GROUP else (script,):
        if script.marks and "|" in script.marks or not is_name(part) and part.text != "\\sim":
            raise NotUnderstood(f"the subscript {script.key} is not understood", script.span)
        if is_name(part):
            value = ctx.value(part)
            if not value.random and (part.key in ctx.guessed or part.key in ctx.inferred):
                continue
            over += value.random[-1:] if isinstance(bare(value), Symbol) else value.random
            continue
        name, written = part.children
        old, law = ctx.value(name), law_value(ctx, written)
        ctx.sizes.unify_shapes(old.shape, law.shape)
        old, law = ctx.fit(old), ctx.fit(law)
        if isinstance(old, Symbol) and old.shape == law.shape:
            relaws[old] = new = replace(old, law=law)
        else:
            shadows[name.key] = new = replace(ctx.fresh(name.key, law.shape), law=law)
        over.append(new)
    return list(dict.fromkeys(over)), relaws, shadows
