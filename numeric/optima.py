"""Minima: exact for quadratics, by a search of all scales for one variable, and by Newton's method for several."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from numeric import linear, spectral
from numeric.arithmetic import Arithmetic, bits_for
from numeric.differentiation import along, gradient, hessian, settle_root
from numeric.errors import Divergent, Unsupported
from numeric.landmarks import OFFSETS, attempt, rational, root_between, side_of
from numeric.limits import limit_from_above
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Dual,
    Scalar,
    Value,
    add,
    dimensions,
    enclosure,
    filled,
    identity,
    is_zero,
    leaves,
    level,
    magnitude,
    map_entries,
    matrix,
    multiply,
    reciprocal,
    sign,
    standard_part,
    subtract,
    unit,
)

Function = Callable[[Value], Value]

MAX_LOCAL_MINIMA = 6
MAX_NEWTON_STEPS = 50
ROUGH_BITS = 32
_MODERATE = [fmpq(m, 4) * fmpq(2) ** j for j in range(-4, 6) for m in (4, 5, 6, 7)]
_EXTREME = [fmpq(2) ** (side * j) for side in (1, -1) for j in (256, 4096)]
_NEAR_ONE = [1 - x for x in OFFSETS if x < 1]  # for probabilities
_POSITIVE = sorted({*_NEAR_ONE, *(x * fmpq(1021, 1019) for x in (*OFFSETS, *_MODERATE, *_EXTREME))})


class Minimum(NamedTuple):
    """The infimum. It has a `place` if exactly one point attains it."""

    value: Scalar
    place: Value | None
    attained: bool = True
    curvature: Value = ONE  # the Hessian of a quadratic


def _unbounded() -> Divergent:
    return Divergent("an objective is unbounded", -1)


def quadratic_parts(function: Function, size: int) -> tuple[Scalar, Value, Value]:
    """The value, gradient and Hessian at zero of a polynomial of degree at most 2 in a column, from its values."""
    constant = function(filled(size, 1, ZERO))
    ahead, behind = ([function(side * unit(size, 1, (i, 0))) for i in range(size)] for side in (ONE, -ONE))
    slope = matrix([[HALF * (a - b)] for a, b in zip(ahead, behind, strict=True)])
    rows = [[ZERO] * size for _ in range(size)]
    for i in range(size):
        rows[i][i] = ahead[i] + behind[i] - 2 * constant
        for j in range(i):
            rows[i][j] = rows[j][i] = function(unit(size, 1, (i, 0), (j, 0))) - ahead[i] - ahead[j] + constant
    return constant, slope, matrix(rows)


def minimise_quadratic(arithmetic: Arithmetic, function: Function, size: int) -> Minimum:
    constant, slope, curvature = quadratic_parts(function, size)
    # With symbolic entries this is the stationary point, which is the minimiser wherever there is one.
    least = 1 if arithmetic.symbolic or not _is_numeric(curvature) else _definiteness(arithmetic, curvature)
    if least < 0:
        raise _unbounded()
    place = -multiply((linear.inverse if least else linear.pseudoinverse)(curvature), slope)
    if not least and not is_zero(residual := add(multiply(curvature, place), slope)):
        sign(linear.inner(residual, residual))
        raise _unbounded()
    return Minimum(constant + HALF * linear.inner(slope, place), place if least else None, True, curvature)


def _is_numeric(value: Value) -> bool:
    return all(level(x) <= 1 for x in leaves(value))


def _definiteness(arithmetic: Arithmetic, symmetric: Value) -> int:
    symmetric = standard_part(symmetric)
    if type(symmetric) is fmpq_mat:
        return spectral.definiteness(symmetric)
    return sign(spectral.eigenvalues(arithmetic, symmetric)[0])


def minimise_scalar(arithmetic: Arithmetic, function: Function, half_line: bool, closed: bool) -> Minimum:
    """Over the reals, or the positive ones (with 0 if `closed`), wherever the function is defined."""
    arithmetic.estimated = True
    arithmetic.start_estimating()
    slope = partial(along, function, ONE)
    places = _POSITIVE if half_line else [*(-x for x in reversed(_POSITIVE)), *_POSITIVE]
    samples = [(x, attempt(slope, x)) for x in places]
    sides = [(x, side_of(value)) for x, value in samples if value is not None]
    if not sides:
        function(places[0])
        raise Unsupported("an objective has no derivative")
    _require_continuous(function, sides)
    sloping = [(x, side) for x, side in sides if side]
    if not sloping:
        return Minimum(function(sides[0][0]), None)
    holes = [x for x, value in samples if value is None]
    dips = [(a, b) for (a, s), (b, t) in pairwise(sloping) if s < 0 < t]
    if len(dips) > MAX_LOCAL_MINIMA or any(a < x < b for a, b in dips for x in holes if attempt(function, x) is None):
        raise Unsupported("an objective has too many local minima, or gaps in its domain")
    arithmetic.may_refute &= len(dips) <= 1
    candidates = [_refined(arithmetic, function, a, b) for a, b in dips]
    if sloping[0][1] > 0:
        candidates.append(_lower_edge(arithmetic, function, sides[0][0], closed or not half_line))
    if sloping[-1][1] < 0:
        mirrored = _lower_edge(arithmetic, lambda x: function(-x), -sides[-1][0], True)
        candidates.append(mirrored._replace(place=None if mirrored.place is None else -mirrored.place))
    best = min(candidates, key=lambda candidate: enclosure(standard_part(candidate.value)).mid())
    ties = [candidate for candidate in candidates if not side_of(candidate.value - best.value) and candidate.attained]
    return ties[0] if len(ties) == 1 else Minimum(best.value, None, bool(ties))


def _require_continuous(function: Function, slopes: list[tuple[fmpq, int]]) -> None:
    """Between samples whose slopes agree, the value must move their way. Otherwise a pole or a jump lies there."""
    for (before, s), (after, t) in pairwise((function(x), side) for x, side in slopes):
        if s * t >= 0 and side_of(after - before) not in (0, s, t):
            raise Unsupported("an objective has a pole or a jump")


def _refined(arithmetic: Arithmetic, function: Function, low: fmpq, high: fmpq) -> Minimum:
    slope = partial(along, function, ONE)
    root, error = root_between(slope, low, high, bits_for(arithmetic.digits + 4))
    nudge = max(abs(root), fmpq(1, 2**40)) / 2**30
    flat = not side_of(slope(root - nudge)) < 0 < side_of(slope(root + nudge))
    place = arithmetic.with_error(root, arb(error).abs_upper()) if error else root
    if type(function(root)) is Dual:
        place = settle_root(slope, place)
    return Minimum(function(place), None if flat else place)


def _lower_edge(arithmetic: Arithmetic, function: Function, first: fmpq, closed: bool) -> Minimum:
    """The function falls as its argument falls to `first`, the lowest sample at which it is defined."""
    if first < -(2**32):
        approach, edge = (lambda t: function(-reciprocal(t))), None
    elif first - first.floor() < fmpq(1, 2**32):
        edge = fmpq(first.floor())
        approach = lambda t: function(edge + t)  # noqa: E731
    else:
        raise Unsupported("an objective falls towards the edge of its domain")
    try:
        value = limit_from_above(arithmetic, approach)
    except Divergent as divergence:
        if divergence.sign < 0:
            raise
        value = None
    if value is None or side_of(value - function(first)) > 0:
        raise Unsupported("a minimum lies beyond the scales that are searched")
    at_edge = attempt(function, edge) if edge is not None and closed else None
    if at_edge is not None and not side_of(at_edge - value):
        return Minimum(at_edge, edge)
    return Minimum(value, None, False)


def minimise_smooth(arithmetic: Arithmetic, function: Function, starts: list[Value]) -> Minimum:
    """The strict local minimum that every start leads to. It may not be the least, so it refutes nothing."""
    arithmetic.may_refute = False
    if type(function(starts[0])) is Dual:
        raise Unsupported("the derivative of this minimum is not computed")
    found = [_descend(arithmetic, function, start) for start in starts]
    spread = max(magnitude(subtract(place, found[0])) for place in found[1:])
    tolerance = (magnitude(found[0]) + 1) * arb(10) ** -(arithmetic.digits + 2)
    if not spread < tolerance:
        raise Unsupported("an objective has several local minima")
    place = arithmetic.with_error(found[0], tolerance)
    return Minimum(function(place), place)


def _descend(arithmetic: Arithmetic, function: Function, place: Value) -> Value:
    """Newton's method, damped where the function is not convex. Short rationals keep the early steps cheap."""

    def rounded(value: Value, bits: int) -> Value:
        return map_entries(lambda x: rational(x, bits), value)

    near, size = False, dimensions(place)[0]
    for _ in range(MAX_NEWTON_STEPS):
        bits = arithmetic.bits if near else ROUGH_BITS
        slope = rounded(gradient(function, place), bits)
        if not near:
            curvature, damping = rounded(hessian(function, place), 2 * bits), ZERO
            while _definiteness(arithmetic, damped := add(curvature, damping * identity(size))) <= 0:
                damping = 4 * damping or rational(magnitude(curvature) + magnitude(slope) + 2**-200, 8) / 64
        step, here = -multiply(linear.inverse(damped), slope), function(place)
        length = magnitude(step) / (magnitude(place) + 1)
        if not damping and length < arb(10) ** -(arithmetic.digits + 4):
            return place
        # From here on the same Hessian serves, and each step gains as many digits as it has.
        near = not damping and length < 2.0 ** (-ROUGH_BITS // 2)
        for _ in range(ROUGH_BITS):
            moved = rounded(add(place, step), arithmetic.bits if near else ROUGH_BITS)
            if (there := attempt(function, moved)) is not None and side_of(there - here) <= 0:
                break
            step = HALF * step
        else:
            break
        place = moved
    raise Unsupported("the search for a minimum does not settle")
