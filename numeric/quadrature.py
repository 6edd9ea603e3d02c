"""Double-exponential quadrature of scalar and matrix functions, also under derivatives.

The range is cut at the peaks of the integrand, so that every feature is at an end, where the nodes crowd. The error is
an estimate from successive halvings of the step, not a bound.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpq_poly

from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent, Imprecise, Undefined, Unsupported
from numeric.landmarks import End, Peak, height, is_within, peaks, rational, side_of, simplest_between
from numeric.limits import is_obstacle
from numeric.values import (
    ONE,
    ZERO,
    Dual,
    Scalar,
    Value,
    add,
    dimensions,
    infinitesimal_part,
    is_zero,
    magnitude,
    may_vanish,
    multiply,
    nesting,
    standard_part,
    subtract,
)

Function = Callable[[Value], Value]

MAX_HALVINGS = 7
# How far the nodes reach, in half steps of the transformed variable.
NEAREST_REACH, FARTHEST_REACH = 6, 20
# A peak gets pieces of its own when it is this many times narrower than its surroundings.
NARROW = 256
FAR = fmpq(2**78)
WORST_ERROR = 1e-6
SLOW = "an integral converges too slowly to be computed"


def integrate_polynomial(function: Function, degree: int, low: Scalar, high: Scalar) -> Value:
    """Exact, by interpolation."""
    length = high - low
    terms = [multiply(weight, function(low + length * node)) for node, weight in _interpolatory_rule(degree)]
    return multiply(length, reduce(add, terms))


@lru_cache(64)
def _interpolatory_rule(degree: int) -> list[tuple[fmpq, fmpq]]:
    nodes = [fmpq(i + 1, degree + 2) for i in range(degree + 1)]
    vanishing = reduce(lambda product, node: product * fmpq_poly([-node, 1]), nodes, fmpq_poly([1]))
    cardinals = [vanishing // fmpq_poly([-node, 1]) for node in nodes]
    return [(node, p.integral()(ONE) / p(node)) for node, p in zip(nodes, cardinals, strict=True)]


def integrate(
    arithmetic: Arithmetic,
    function: Function,
    low: Scalar | None,
    high: Scalar | None,
    breaks: Iterable[Scalar] = (),
    parts: Sequence[Function] = (),
) -> Value:
    """None is an infinite end. The function may jump at `breaks`; `parts` of it are searched for peaks of their own."""
    if arithmetic.symbolic:
        raise Unsupported("this integral is not a rational function of the entries")
    arithmetic.start_estimating()
    if type(low) is Dual or type(high) is Dual:
        return _with_moving_ends(arithmetic, function, low, high, breaks, parts)
    if low is not None and high is not None and rational(low) >= rational(high):
        if is_zero(high - low):
            return multiply(ZERO, function(low))
        if rational(low) == rational(high):
            return multiply(high - low, arithmetic.with_error(function(low), arb(0)))
        return integrate(arithmetic, lambda x: -function(x), high, low, breaks, parts)
    inside = {rational(x): x for x in breaks if is_within(rational(x), _place(low), _place(high))}
    pieces: list[_Piece] = []
    mass = arb(0)
    for a, b in pairwise([low, *(inside[x] for x in sorted(inside)), high]):
        found = peaks(function, _place(a), _place(b))
        mass = max([mass, *(peak.mass for peak in found)])
        found = [peak for peak in found if peak.mass.is_zero() or peak.mass > mass * _tolerance(arithmetic)]
        found += [peak for part in parts for peak in peaks(part, _place(a), _place(b))]
        for ends in pairwise([a, *_cuts(found, _place(a), _place(b)), b]):
            pieces += _pieces(function, *ends)
    if len(pieces) > 1:
        spans = [(rational(piece.start), rational(piece.length)) for piece in pieces]
        mass = max(mass, *(_mass_at(function, start, length / far) for start, length in spans for far in (2, NARROW)))
    return _total(arithmetic, function, pieces, mass)


def _with_moving_ends(
    arithmetic: Arithmetic,
    function: Function,
    low: Scalar | None,
    high: Scalar | None,
    breaks: Iterable[Scalar],
    parts: Sequence[Function],
) -> Value:
    """Leibniz's rule. Over an infinitesimal range, the integrand is a polynomial."""
    total = integrate(arithmetic, function, standard_part(low), standard_part(high), breaks, parts)
    for end, side in ((low, -ONE), (high, ONE)):
        if type(end) is Dual:
            rule, shift = _interpolatory_rule(nesting(end)), infinitesimal_part(end)
            strip = reduce(add, [multiply(weight, function(end - shift * node)) for node, weight in rule])
            total = add(total, multiply(side * shift, strip))
    return total


def _tolerance(arithmetic: Arithmetic) -> arb:
    return (arb(10) ** -(arithmetic.digits + 2)).mid()


def _place(end: Scalar | None) -> End:
    return None if end is None else rational(end)


def _cuts(found: list[Peak], low: End, high: End) -> list[fmpq]:
    """A broad peak in a finite range needs no cut."""
    if low is not None and high is not None:
        found = [peak for peak in found if peak.mass.is_zero() or 32 * peak.width < high - low]
    distinct: list[Peak] = []
    for peak in sorted(found, key=lambda peak: peak.width):
        if not any(abs(peak.place - other.place) < peak.width < NARROW * other.width for other in distinct):
            distinct.append(peak)
    places = sorted({peak.place for peak in distinct})
    fences = [*places, *(end for end in (low, high) if end is not None)]
    for peak in distinct:
        for side in (1, -1):
            room = min((side * (x - peak.place) for x in fences if side * (x - peak.place) > 0), default=None)
            if not peak.mass.is_zero() and (len(distinct) > 1 if room is None else room > NARROW * peak.width):
                places.append(peak.place + side * 64 * peak.width)
    return sorted(set(places)) or [ZERO] * (low is None and high is None)


class _Piece(NamedTuple):
    """Its nodes are `start + length u`; on a finite piece, those of the second half are `stop - length u`."""

    rule: Callable[[arb], tuple[arb, arb]]
    start: Scalar
    length: Scalar
    stop: Scalar | None = None


def _finite_rule(t: arb) -> tuple[arb, arb]:
    u = 1 / (1 + (arb.pi() * abs(t).sinh()).exp())
    return u, arb.pi() * t.cosh() * u * (1 - u)


def _heavy_tail_rule(t: arb) -> tuple[arb, arb]:
    u = (arb.pi() / 2 * t.sinh()).exp()
    return u, arb.pi() / 2 * t.cosh() * u


def _light_tail_rule(t: arb) -> tuple[arb, arb]:
    u = (t - (-t).exp()).exp()
    return u, (1 + (-t).exp()) * u


@lru_cache(20_000)
def _node(rule: Callable[[arb], tuple[arb, arb]], t: float, bits: int) -> tuple[arb, arb]:
    u, weight = rule(arb(t))
    return u.mid(), weight


def _mass_at(function: Function, start: fmpq, offset: fmpq) -> arb:
    return ((height(function, start + offset) or arb(0)) * abs(offset)).mid()


def _reach(function: Function, start: fmpq, first: fmpq, room: fmpq) -> fmpq:
    """The offset from an end, on the side of `first`, around which most of the integral lies."""
    offset, mass = first, _mass_at(function, start, first)
    for factor in (fmpq(4), fmpq(1, 4)):
        for _ in range(40):
            if abs(offset * factor) >= room:
                break
            further = _mass_at(function, start, offset * factor)
            if not further > mass and not (mass.is_zero() and factor < 1):
                break
            offset, mass = offset * factor, further
    return first if mass.is_zero() else offset


def _pieces(function: Function, low: Scalar | None, high: Scalar | None) -> list[_Piece]:
    if low is not None and high is not None:
        a, b = rational(low), rational(high)
        first = min(ONE, simplest_between((b - a) / 16, (b - a) / 8))
        reaches = [(end, _reach(function, end, side * first, (b - a) / 2)) for end, side in ((a, 1), (b, -1))]
        cuts = [end + NARROW * reach for end, reach in reaches if abs(reach) * NARROW**2 < b - a]
        return [_Piece(_finite_rule, x, y - x, y) for x, y in pairwise([low, *cuts, high])]
    start, side = (low, ONE) if high is None else (high, -ONE)
    end = rational(start)
    if abs(length := _reach(function, end, side, FAR)) * 4 >= FAR:
        length = side
    negligible = _mass_at(function, end, length) * arb(2) ** -ctx.prec
    light = all(_mass_at(function, end, length * far) < negligible for far in (2**12, 2**20))
    return [_Piece(_light_tail_rule if light else _heavy_tail_rule, start, length)]


def _total(arithmetic: Arithmetic, function: Function, pieces: list[_Piece], mass: arb) -> Value:
    values, signs = [], set()
    for piece in pieces:
        try:
            values.append(_Trapezoids(arithmetic, function, piece, mass).value())
        except Divergent as divergence:
            if divergence.source is not None:
                raise
            signs.add(divergence.sign)
    if signs:
        arithmetic.estimated = True
        raise Divergent("an integral diverges", signs.pop() if len(signs) == 1 else 0)
    return reduce(add, values)


class _Trapezoids:
    """The trapezoidal rule on one piece, in the transformed variable t."""

    def __init__(self, arithmetic: Arithmetic, function: Function, piece: _Piece, mass: arb) -> None:
        self.arithmetic, self.function, self.piece = arithmetic, function, piece
        self.factor = piece.length if rational(piece.length) > 0 else -piece.length
        self.scale = (mass / 64 / rational(self.factor)).mid()  # the size against which a term is negligible
        self.tolerance, self.cut_off = _tolerance(arithmetic), arb(0)

    def term(self, t: float) -> Value:
        piece, inexact = self.piece, self.arithmetic.inexact
        u, weight = _node(piece.rule, t, ctx.prec)
        from_stop = piece.stop is not None and t > 0
        end = piece.stop if from_stop else piece.start
        # Rounding would put a node that is very near a rational end onto it.
        offset = u.fmpq() if u < 2**-40 and type(end) is fmpq and end else inexact(u)
        step = piece.length * offset
        return multiply(inexact(weight), self.function(end - step if from_stop else end + step))

    def walk(self, side: int) -> list[Value]:
        """The terms at half steps on one side, until they are negligible."""
        terms: list[Value] = []
        sizes: list[arb] = []
        for k in range(1, FARTHEST_REACH + 1):
            try:
                term = self.term(side * k / 2)
            except (Undefined, Unsupported) as error:
                if len(terms) < 3 or not (is_obstacle(error) or isinstance(error, Undefined) and k > NEAREST_REACH):
                    raise
                break
            size = magnitude(term)
            if k > 3 and may_vanish(term) and size > max(sizes[-1], self.scale * self.tolerance):
                break  # rounding noise has taken over
            terms.append(term)
            sizes.append(size)
            self.scale = max(self.scale, size)
            if k >= NEAREST_REACH and size <= sizes[-2] and size <= self.scale * self.tolerance:
                return terms
        if not sizes[-1] < sizes[-2] < sizes[-3] and sizes[-1] > self.scale * WORST_ERROR:
            sides = {side_of(term) if dimensions(term) == (1, 1) else 0 for term in terms[-8:]}
            if len(sides) == 1 and sizes[-1] > sizes[-2] > sizes[-3]:
                raise Divergent("an integral diverges", sides.pop())
            raise Unsupported(SLOW)
        self.cut_off += sizes[-1]
        return terms

    def value(self) -> Value:
        centre = self.term(0.0)
        self.scale = max(self.scale, magnitude(centre))
        right, left = self.walk(1), self.walk(-1)
        total = reduce(add, [*left, centre, *right])
        estimate, changes = multiply(fmpq(1, 2), total), list[arb]()
        for halvings in range(2, MAX_HALVINGS + 1):
            count = 2 ** (halvings - 1)
            odd = range(1 - len(left) * count, len(right) * count, 2)
            total = reduce(add, (self.term(k / 2**halvings) for k in odd), total)
            estimate, last = multiply(fmpq(1, 2**halvings), total), estimate
            self.scale = max(self.scale, magnitude(estimate))
            if self.scale.is_zero():
                error = arb(0)
                break
            changes.append(error := (magnitude(subtract(estimate, last)) / self.scale).abs_upper())
            if len(changes) > 1 and error < min(changes[-2] ** 1.6, arb(WORST_ERROR)):
                error = (error**1.5).abs_upper()  # the digits are doubling with each halving
            if len(changes) > 1 and (error < self.tolerance or error * self.scale < self.cut_off):
                break
        error = (error * self.scale + self.cut_off + self.scale * self.tolerance / 16).abs_upper()
        if not error <= self.scale * WORST_ERROR:
            raise Imprecise(SLOW) if may_vanish(estimate) else Unsupported(SLOW)
        return multiply(self.factor, self.arithmetic.with_error(estimate, error))
