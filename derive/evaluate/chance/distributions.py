"""Claims that a quantity has a law. A moment that differs refutes one, and several that agree support it."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from derive import tree
from derive.evaluate.chance.averages import exact_average, is_final
from derive.evaluate.chance.conditions import law_of
from derive.evaluate.chance.realise import Realisation
from derive.evaluate.comparison import Comparison, Truth, judge
from derive.evaluate.degree import degree
from derive.evaluate.evaluator import Evaluator, Point
from derive.evaluate.writing import written
from derive.tree import Conditioned, Expectation, Expr, Law, LawKind, Operation, Operator, Relation, Rows, Sign, Symbol
from numeric.arithmetic import Arithmetic
from numeric.balls import Balls
from numeric.errors import Divergent, Unsupported
from numeric.probability.polynomials import TERM_BUDGET, TooLong
from numeric.samplers import tabulate
from numeric.values import Value, dimensions, entries, from_entries, from_exact, multiply, subtract, transpose
lazy from numeric.probability import sampling

ENOUGH_MOMENTS = 3
_ORDINALS = {3: "third", 4: "fourth"}
_NORMAL = (LawKind.NORMAL, LawKind.MATRIX_NORMAL)
_POSITIVE = (LawKind.CHI_SQUARED, LawKind.GAMMA, LawKind.EXPONENTIAL, LawKind.BETA, LawKind.FISHER)


class _Side(NamedTuple):
    quantity: Expr
    given: tuple[Expr, ...]
    over: tuple[Symbol, ...]


def compare_laws(
    relation: Relation, point: Point, digits: int = 50, kind: Callable[[int, int], Arithmetic] = Balls
) -> Comparison:
    left, right = _sides(relation)
    with kind(digits, digits) as arithmetic:
        evaluator = Evaluator.at(point, arithmetic)
        # A law of several entries is seen along one direction, which changes from point to point.
        rng = Random(str([(symbol.name, value) for symbol, value in point.items() if symbol.shape.is_scalar]))
        direction = tabulate(*evaluator.dimensions(relation.left.shape), lambda i, j: rng.choice((-2, -1, 1, 2, 3, 5)))
        return _compared(evaluator.bind({_direction(left.quantity): from_exact(direction)}), left, right)


@lru_cache(256)
def _sides(relation: Relation) -> tuple[_Side, _Side]:
    """A law with random parameters is the law given those."""
    quantity, law = tree.bare(relation.left), tree.bare(relation.right)
    given: tuple[Expr, ...] = law.random
    if not isinstance(law, Law | Rows):
        raise Unsupported("the right side of ~ is not a law")
    if isinstance(quantity, Conditioned):
        given, quantity = quantity.given, quantity.operand
    if isinstance(quantity, Law | Rows):
        quantity = Symbol("the left law", quantity.shape, law=quantity)
        left = _Side(quantity, (), (quantity,))
    else:
        left = _Side(quantity, given, tuple(dict.fromkeys(s for part in (quantity, *given) for s in part.random)))
    model = Symbol("the right law", law.shape, law=law)
    return left, _Side(model, (), (model,))


def _direction(quantity: Expr) -> Symbol:
    return Symbol("the direction", quantity.shape)


def _scalar(quantity: Expr) -> Expr:
    return quantity if quantity.shape.is_scalar else Operation(Operator.INNER, (_direction(quantity), quantity))


@lru_cache(1024)
def _moment_node(side: _Side, order: int, of_rows: bool) -> Expectation:
    """Orders 1 and 2 keep every entry."""
    body = side.quantity
    if order == 2:
        column = tree.Transpose(body) if of_rows else Operation(Operator.VEC, (body,))
        body = tree.multiply(column, tree.Transpose(column))
    elif order != 1:
        body = tree.Power(_scalar(body), tree.number(order))
    return Expectation((body,), side.over, side.given, side.given)


def _moment(evaluator: Evaluator, side: _Side, order: int, of_rows: bool = False) -> Value | None:
    """None if it diverges."""
    terms = TERM_BUDGET if order <= ENOUGH_MOMENTS else TERM_BUDGET // 10
    try:
        return exact_average(evaluator, _moment_node(side, order, of_rows), False, terms)
    except Divergent:
        return None


def _is_settled_by_two_moments(left: _Side, law: Law) -> bool:
    """A normal law is, if the quantity and the conditions are affine in jointly normal symbols."""
    if law.kind not in _NORMAL:
        return law.kind is LawKind.MOMENTS
    over, laws = frozenset(left.over), [law_of(symbol) for symbol in left.over]
    affine = [left.quantity, *left.given, *(own.parameters[0] for own in laws)]
    fixed = [spread for own in laws for spread in own.parameters[1:]]
    return (
        all(own.kind in _NORMAL for own in laws)
        and all(degree(part, over) in (0, 1) for part in affine)
        and all(degree(part, over) == 0 for part in fixed)
    )


def _moment_pairs(evaluator: Evaluator, left: _Side, right: _Side, law: Law) -> Iterator[tuple[int, str, list[Value]]]:
    """Orders, names and both values, as far as they can be computed."""
    sides = (right, left)  # the law first, whose parameters may be invalid
    if law.kind is LawKind.SECOND_MOMENT:
        of_rows = right.quantity.shape != law.shape
        yield 2, "second moment", [_moment(evaluator, side, 2, of_rows) for side in sides]
        return
    along = "" if left.quantity.shape.is_scalar else f" along {written(evaluator.value(_direction(left.quantity)))}"
    runs: list[tuple[int, ...]] = [(1, 2)] if _is_settled_by_two_moments(left, law) else [(1, 2, 3, 4)]
    if law.kind in _POSITIVE and left.quantity.shape.is_scalar:
        runs.append((-1, -2, -3, -4))
    means: list[Value] = []
    for orders in runs:
        for order in orders:
            try:
                values = [_moment(evaluator, side, order) for side in sides]
            except Unsupported as error:
                # Smaller sizes give these moments exactly, which is worth more than an estimate here.
                if is_final(error, evaluator) or (isinstance(error, TooLong) and 0 < order <= ENOUGH_MOMENTS):
                    raise
                break
            if order == 1:
                name, means = "mean", values
            elif order == 2:
                name = "covariance" if along else "variance"
                values = [_centred(second, first) for second, first in zip(values, means, strict=True)]
            else:
                name = f"{_ORDINALS[order]} moment{along}" if order > 0 else f"moment of order {order}"
            yield order, name, values


def _centred(second: Value | None, first: Value | None) -> Value | None:
    if second is None or first is None:
        return None
    column = first if dimensions(first)[1] == 1 else from_entries(entries(transpose(first)), 1)
    return subtract(second, multiply(column, transpose(column)))


def _compared(evaluator: Evaluator, left: _Side, right: _Side) -> Comparison:
    assert isinstance(right.quantity, Symbol)
    law, agreed = law_of(right.quantity), list[Comparison]()
    if law.kind is LawKind.ANY:
        raise Unsupported("every quantity has some law")
    needed = 1 if law.kind is LawKind.SECOND_MOMENT else 2 if _is_settled_by_two_moments(left, law) else ENOUGH_MOMENTS
    for order, name, (theirs, ours) in _moment_pairs(evaluator, left, right, law):
        if order < 0 and len(agreed) >= needed:
            break
        if ours is None or theirs is None:
            if ours is not theirs and order in (2, 4):
                finite, infinite = f"a law with a finite {name}", f"a law with an infinite {name}"
                return Comparison(
                    Truth.FALSE, infinite if ours is None else finite, finite if ours is None else infinite
                )
            continue
        result = judge(Sign.EQUAL, ours, theirs, evaluator.arithmetic)
        if result.truth is Truth.FALSE:
            shown = [f"a law with {name} {text}" for text in result.sides()]
            return Comparison(Truth.FALSE, shown[0], shown[1], digits=result.digits)
        agreed += [result] if result.holds else []
        if order == 4 and len(agreed) >= needed:
            break
    if len(agreed) >= needed:
        words = f"a law with the same first {len(agreed)} moments"
        digits = min((result.digits for result in agreed if result.digits is not None), default=None)
        return Comparison(Truth.PLAUSIBLE, words, words, digits=digits)
    if needed < ENOUGH_MOMENTS or left.given:
        raise Unsupported("too few moments of this law can be computed")
    return _by_sampling(evaluator, left, right)


def _by_sampling(evaluator: Evaluator, left: _Side, right: _Side) -> Comparison:
    sampler = sampling.Sampler(evaluator.arithmetic, seed=0)
    with sampling.quietly():
        scopes = (Realisation(evaluator.arithmetic, sampler).scope(evaluator, side.over) for side in (left, right))
        a, b = (sampler.samples(s.value(_scalar(side.quantity))) for s, side in zip(scopes, (left, right), strict=True))
        distance, tolerance = sampling.distance_between_laws(a, b)
    truth = Truth.PLAUSIBLE if distance <= tolerance else Truth.FALSE
    words = f"a law whose sampled distribution function is {distance:.2f} away from the other's"
    return Comparison(truth, words, "the stated law", None, 0, tolerance, sampling.ERROR_PROBABILITY)
