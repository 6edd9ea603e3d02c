"""Candidate closed forms of an expression. None of them is trusted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive import tree as t
from derive.printing import latex
from derive.prove.express import Writer
from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.scalars import factored
from derive.prove.kernel.verdict import Method, world_for
from derive.prove.rules.equality import remainder_of
from derive.prove.rules.translate import Translator
from derive.prove.search.rewriting import Completion
from derive.simplify.composer import Composer
from derive.simplify.cost import cost
from derive.simplify.pieces import parts_of
from derive.simplify.sums import in_indices, indexed_only, termwise, tidied_sum, unindexed
from derive.simplify.work import is_closed, unsettled
from derive.tree import Expr, Relation

Assumptions = tuple[Relation, ...]
MAX_GROWTH = 3
_FAILURES = (Abandoned, Stuck, RecursionError)


def closed_forms(expression: Expr, assumptions: Assumptions, names: Sequence[Expr] = ()) -> tuple[list[Expr], str]:
    """The forms, best first, and the obstacle if there are none. They may use the defined `names`."""
    forms, obstacle = _worked_out(expression, assumptions, names)
    if not forms and (smooth := tuple(_away_from_kinks(expression))):
        forms, _ = _worked_out(expression, assumptions + smooth, names)
    forms = forms or _with_sums_as_names(expression, assumptions) or _at_stationary_points(expression, assumptions)
    forms[:1] = [in_indices(form, expression) for form in forms[:1]]
    if any(isinstance(node, t.Fold) for node in t.walk(expression)) and (split := termwise(expression)) != expression:
        form = _by_parts(split, assumptions)
        if is_closed(form):
            better = not forms or cost(form) < cost(forms[0]) or indexed_only(expression) & unindexed(forms[0])
            forms.insert(0 if better else 1, form)
    if forms and _is_shorter_as_given(expression, forms[0]):
        return [expression], ""
    restated = forms and isinstance(forms[0], t.Average) and cost(forms[0]) >= cost(expression)
    if restated and isinstance(expression, t.Average):
        return [], f"what is declared of the laws does not settle {latex(expression)}"
    return list(dict.fromkeys(forms)), obstacle


def _is_shorter_as_given(expression: Expr, form: Expr) -> bool:
    """Multiplying out (a + b)⁹ is no service."""
    plain = not any(isinstance(node, t.Binder | t.Average) for node in t.walk(expression))
    return plain and cost(form) > MAX_GROWTH * cost(t.unfolded(expression))


def _with_sums_as_names(expression: Expr, assumptions: Assumptions) -> list[Expr]:
    """A guess that takes each sum of the data for a positive number, as a likelihood's maximiser needs."""
    free = set(expression.free)
    sums = [n for n in t.walk(expression) if isinstance(n, t.Fold) and n.shape.is_scalar and free.issuperset(n.free)]
    names: dict[Expr, t.Symbol] = {
        node: t.Symbol("sum", properties=t.Property.POSITIVE, copy=at) for at, node in enumerate(sums)
    }

    def named(node: Expr) -> Expr:
        return names[node] if node in names else node.mapped(named)

    if not sums or not isinstance(t.bare(expression), t.Optimum):
        return []
    forms = _worked_out(named(expression), assumptions)[0] or _at_stationary_points(named(expression), assumptions)
    return [t.substitute(form, {name: node for node, name in names.items()}) for form in forms]


def _at_stationary_points(expression: Expr, assumptions: Assumptions) -> list[Expr]:
    """Guesses for an optimum over a scalar whose range is only implied, as p's is by log p and log(1 - p)."""
    optimum, forms = t.bare(expression), list[Expr]()
    if not isinstance(optimum, t.Optimum) or not optimum.variable.shape.is_scalar:
        return []
    with suppress(*_FAILURES):
        world = world_for(assumptions, Completion, Method())
        translator = Translator(world)
        slope = translator.value(t.derivative(optimum.body, optimum.variable)).scalar
        (unknown,) = translator.value(optimum.variable).scalar.atoms
        for factor, _ in factored(slope.numerator)[1] if slope else ():
            if line := factor.linear_in(unknown):
                point = Composer(world, ()).scalar(-line[1] / line[0])
                if optimum.variable not in point.free:
                    value = t.substitute(optimum.body, {optimum.variable: point})
                    forms.append(point if optimum.kind in (t.OptimumKind.ARGMIN, t.OptimumKind.ARGMAX) else value)
    return list(filter(is_closed, forms))


def _worked_out(expression: Expr, assumptions: Assumptions, names: Sequence[Expr] = ()) -> tuple[list[Expr], str]:
    try:
        world = world_for(assumptions, Completion, Method())
        # A second reading knows all that the first learnt from the expression's being defined.
        Translator(world).value(expression)
        world.obstacle, translator = "", Translator(world)
        value = remainder_of(world, translator.value(expression))
        forms = [Writer(world).matrix(value)]
    except _FAILURES as error:
        return [], "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if (stuck := next(unsettled(forms[0]), None)) is not None:
        whole = next(unsettled(expression), stuck)
        return [], f"no closed form was found for {latex(whole)}" + f": {world.obstacle}" * bool(world.obstacle)
    with suppress(*_FAILURES):
        forms.insert(0, Composer(world, parts_of(expression, translator, names)).matrix(value))
    return forms, ""


def _away_from_kinks(expression: Expr) -> Iterator[Relation]:
    """A norm has a gradient only where it is not zero. The check sees none of this, and states its own conditions."""
    for derivative in t.walk(expression):
        if isinstance(derivative, t.Derivative):
            for node in t.walk(t.substitute(derivative.body, {derivative.variable: derivative.point})):
                kink = isinstance(node, t.Call) and node.function in (t.Function.ABS, t.Function.SQRT)
                singular = isinstance(node, t.Operation) and node.operator is t.Operator.DETERMINANT
                if kink or singular or isinstance(node, t.Norm):
                    yield Relation(t.Sign.UNEQUAL, node, t.zero())


def _by_parts(expression: Expr, assumptions: Assumptions) -> Expr:
    """Each derivative or mean worked out on its own."""
    if isinstance(expression, t.Derivative | t.Average):
        return next(iter(closed_forms(expression, assumptions)[0]), expression)
    if is_closed(expression):
        return expression
    return tidied_sum(expression.mapped(lambda part: _by_parts(part, assumptions)))
