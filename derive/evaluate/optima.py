"""The rule for minima, maxima and the places where they are attained."""

from collections.abc import Callable
from functools import reduce

from flint import fmpq

from derive.evaluate.degree import degree
from derive.evaluate.subspaces import LINEAR_PROPERTIES, basis
from derive.tree import Optimum, OptimumKind, Property, ratio_of_forms
from numeric import linear, spectral
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.landmarks import rational
from numeric.optima import Minimum, minimise_quadratic, minimise_scalar, minimise_smooth, quadratic_parts
from numeric.values import (
    ONE,
    Value,
    add,
    entries,
    from_entries,
    identity,
    is_zero,
    map_entries,
    multiply,
    sign,
    standard_part,
)
lazy from derive.evaluate.evaluator import Evaluator

MAX_UNKNOWNS = 64
MAX_SEARCHED_UNKNOWNS = 6
_MAXIMA = (OptimumKind.MAX, OptimumKind.SUP, OptimumKind.ARGMAX)
_NO_METHOD = "an optimum under these constraints is not computed"


def optimum(evaluator: Evaluator, node: Optimum) -> Value:
    if (ratio := _extreme_ratio(evaluator, node)) is not None:
        return ratio
    side, body = -1 if node.kind in _MAXIMA else 1, evaluator.function_of(node.variable, node.body)
    try:
        found = _minimum(evaluator, node, body if side > 0 else lambda x: -body(x))
    except Divergent as divergence:
        divergence.sign *= side if node.kind not in (OptimumKind.ARGMIN, OptimumKind.ARGMAX) else 0
        raise
    if node.kind in (OptimumKind.ARGMIN, OptimumKind.ARGMAX):
        if found.place is None:
            raise Undefined("an optimum is attained at several points" if found.attained else "no optimum is attained")
        return found.place
    if evaluator.arithmetic.symbolic:
        evaluator.arithmetic.rely_on(linear.determinant(found.curvature))
    if not found.attained and node.kind in (OptimumKind.MIN, OptimumKind.MAX):
        raise Undefined("no optimum is attained")
    return found.value * side


def _extreme_ratio(evaluator: Evaluator, node: Optimum) -> Value | None:
    """A ratio of quadratic forms, the lower one definite, ranges between two generalised eigenvalues."""
    arithmetic, found = evaluator.arithmetic, ratio_of_forms(node)
    if found is None or arithmetic.symbolic or any(degree(f, frozenset((node.variable,))) != 2 for f in found[:2]):
        return None
    if (size := evaluator.dimensions(node.variable.shape)[0]) > MAX_UNKNOWNS:
        return None
    parts = [quadratic_parts(evaluator.function_of(node.variable, form), size) for form in found[:2]]
    if not all(is_zero(constant) and is_zero(slope) for constant, slope, _ in parts):
        return None
    above, below = (curvature for _, _, curvature in parts)
    if sign(spectral.eigenvalues(arithmetic, below)[0]) <= 0:
        return None
    whitening = spectral.matrix_power(arithmetic, below, fmpq(-1, 2))
    values = spectral.eigenvalues(arithmetic, multiply(multiply(whitening, above), whitening))
    value = arithmetic.largest(values) if node.kind in _MAXIMA else -arithmetic.largest([-x for x in values])
    return arithmetic.function("sqrt", value) if found[2] else value


def _minimum(evaluator: Evaluator, node: Optimum, function: Callable[[Value], Value]) -> Minimum:
    arithmetic, properties = evaluator.arithmetic, node.variable.properties
    rows, columns = evaluator.dimensions(node.variable.shape)
    if rows * columns > MAX_UNKNOWNS:
        raise Unsupported(f"an optimum has more than {MAX_UNKNOWNS} unknowns")
    directions = basis(properties, rows, columns)
    if (
        not directions
        or properties & (Property.INTEGER | Property.IDEMPOTENT)
        or Property.ORTHONORMAL_COLUMNS in properties
    ):
        raise Unsupported(_NO_METHOD)

    def placed(coordinates: Value) -> Value:
        return reduce(add, map(multiply, entries(coordinates), directions, strict=True))

    bound = degree(node.body, frozenset((node.variable,)))
    if properties in LINEAR_PROPERTIES and bound is not None and bound <= 2:
        found = minimise_quadratic(arithmetic, lambda x: function(placed(x)), len(directions))
        return found._replace(place=None if found.place is None else placed(found.place))
    if arithmetic.symbolic:
        raise Unsupported("this optimum is not a rational function of the entries")
    if rows == columns == 1:
        half_line = Property.NONNEGATIVE in properties or Property.POSITIVE_SEMIDEFINITE in properties
        without_zero = bool(properties & (Property.NONZERO | Property.INVERTIBLE))
        found = minimise_scalar(arithmetic, function, half_line, not without_zero)
        excluded = without_zero and type(found.place) is fmpq and not found.place
        return Minimum(found.value, None, False) if excluded else found
    if len(directions) > MAX_SEARCHED_UNKNOWNS:
        raise Unsupported(f"an optimum that is not quadratic has more than {MAX_SEARCHED_UNKNOWNS} unknowns")

    def within(coordinates: Value) -> Value:
        value = placed(coordinates)
        _require_interior(properties, value)
        return function(value)

    found = minimise_smooth(arithmetic, within, _starts(properties, directions, rows))
    return found._replace(place=placed(found.place))


def _require_interior(properties: Property, value: Value) -> None:
    inside = Property.NONNEGATIVE not in properties or all(sign(standard_part(x)) > 0 for x in entries(value))
    if Property.POSITIVE_SEMIDEFINITE in properties:
        inside &= spectral.definiteness(map_entries(rational, value)) > 0
    if not inside:
        raise Undefined("a point is outside the constraints of an optimum")


def _starts(properties: Property, directions: list[Value], rows: int) -> list[Value]:
    count = len(directions)
    if Property.POSITIVE_SEMIDEFINITE in properties:
        along_identity = [linear.inner(direction, identity(rows)) for direction in directions]
        return [from_entries([scale * x for x in along_identity], 1) for scale in (ONE, fmpq(1, 3))]
    mixed = [fmpq(2 + i, 3) * (1 if Property.NONNEGATIVE in properties or i % 2 else -1) for i in range(count)]
    return [from_entries([fmpq(1, count + 1 + i) for i in range(count)], 1), from_entries(mixed, 1)]
