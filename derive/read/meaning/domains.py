"""Sums and integrals over sets, which are means where a density weighs them, and brackets taken between limits."""

from dataclasses import replace

from derive.read import vocabulary
from derive.read.meaning.chance import law_of_density
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.names import binding, split_shape, written_values
from derive.read.meaning.runs import structured
from derive.read.scope import is_name
from derive.read.syntax import Kind, Syntax, run
from derive.tree import (
    INFINITY,
    ONE,
    SCALAR,
    Expr,
    LawKind,
    Limit,
    Negation,
    Opaque,
    Product,
    Property,
    Quotient,
    Shape,
    Sum,
    Symbol,
    expectation,
    multiply,
    number,
    substitute,
    subtract,
    walk,
)

_COUNTS = (LawKind.BERNOULLI, LawKind.BINOMIAL, LawKind.POISSON)
_SUPPORTS = ("\\mathbb{R}", "\\mathcal{X}", "\\mathcal{S}", "\\Omega")


def is_whole_support(domain: Syntax | None, name: Syntax) -> bool:
    own = f"\\mathcal{{{vocabulary.letter_of(name.key).upper()}}}"
    return domain is None or (domain.core.key in (*_SUPPORTS, own) and domain.script(Kind.SUB) is None)


def weighted_mean(ctx: Interpreter, name: Syntax, body: Syntax, counting: bool) -> Expr | None:
    """The mean of the other factors, if one factor is the density of the variable under a known law."""
    factors = structured(ctx, body.unwrapped.items)
    if any(factor.kind is Kind.INFIX and factor.text != "\\cdot" for factor in factors):
        return None
    for factor in factors:
        found = law_of_density(ctx, factor)
        if found is None or found[1].key != name.key or (found[0].kind in _COUNTS) != counting:
            continue
        draw = replace(ctx.fresh(name.key, found[0].shape), law=found[0])
        others = [other for other in factors if other is not factor and other.kind is not Kind.INFIX]
        with ctx.inside(ctx.with_shadows({name.key: draw})):
            value = ctx.value(run(others)) if others else number(1)
        return expectation(ctx.fit(value), over=(ctx.sizes.fit(draw),))
    return None


def linear_functional(ctx: Interpreter, head: Syntax, name: Syntax, body: Syntax, reason: str) -> Expr:
    """An unknown linear function of the body, so that a step which only rewrites the body can be proved."""
    is_index = vocabulary.spelling(head.core) == "sum" and name.key in "ijkl"
    pattern = f"{head.key} #1" + ("" if vocabulary.spelling(head.core) == "sum" else f" \\, d{name.key}")
    if pattern not in ctx.dummies:
        dummy = ctx.fresh(name.key, SCALAR if is_index else _shape_in(ctx, head.script(Kind.SUB), name))
        ctx.dummies[pattern] = replace(dummy, properties=Property.NATURAL) if is_index else dummy
    if pattern in ctx.unfolding or not is_name(name):
        raise NotUnderstood(reason, head.span)
    names = {name.key: ctx.dummies[pattern]}
    with ctx.inside(ctx.with_locals(names) if is_index else ctx.with_shadows(names)), ctx.unfold(pattern):
        value = ctx.closed(ctx.value(body))
        domain = [ctx.fit(part) for script in head.children[1:] for part in written_values(ctx, script)]
    variable = ctx.sizes.fit(ctx.dummies[pattern])
    ctx.assumed += 1
    ctx.obstacles.setdefault(pattern, reason)

    def applied(term: Expr) -> Expr:
        match term:
            case Negation():
                return term.mapped(applied)
            case Quotient(numerator, denominator) if variable not in denominator.free:
                return Quotient(applied(numerator), denominator)
            case Product(factors) if fixed := [f for f in factors if f.shape == SCALAR and variable not in f.free]:
                varying = [factor for factor in factors if factor not in fixed]
                return multiply(*fixed, applied(multiply(*varying) if varying else number(1)))
            case Sum():
                return term.mapped(applied)
        return Opaque(pattern, (term, *domain), term.shape)

    return applied(ctx.fit(value))


def _shape_in(ctx: Interpreter, domain: Syntax | None, name: Syntax) -> Shape:
    if domain is not None and domain.core.key == "\\mathbb{R}" and domain.kind is Kind.SUP:
        return Shape(*[*map(ctx.size, split_shape(domain.children[1])), ONE][:2])
    return ctx.value(name).shape if is_name(name) else SCALAR


def between_limits(ctx: Interpreter, syntax: Syntax) -> Expr | None:
    """`[F(x)]_a^b`, where `x` is named below or is what the section integrates by."""
    if syntax.children[0].kind is not Kind.SUB:
        return None
    (bracket, low), high = syntax.children[0].children, syntax.children[1]
    if bracket.kind is not Kind.GROUP or bracket.text not in ("[", "(", "|") or bracket.marks:
        return None
    body = bracket.children[0]
    if low.kind is Kind.RELATION and low.text == "=":
        name, low = low.children
        high = high.children[1] if high.kind is Kind.RELATION else high
    else:
        names = {node.key: node for node in body.walk() if node.key in ctx.usage.integrated}
        if len(names) != 1 or low.key in ("i", "j", "+") or high.key in vocabulary.TRANSPOSES:
            return None
        [name] = names.values()
    ends = [ctx.scalar(end) for end in (high, low)]
    with binding(ctx, name, SCALAR) as (symbol, _):
        value = ctx.closed(ctx.value(body))
    return subtract(*(_at(value, ctx.sizes.fit(symbol), ctx.fit(end)) for end in ends))


def _at(value: Expr, variable: Symbol, end: Expr) -> Expr:
    return Limit(variable, value, end, 0) if INFINITY in walk(end) else substitute(value, {variable: end})
