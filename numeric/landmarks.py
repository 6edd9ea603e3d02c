"""Finds the roots and the peaks of a function of one variable, by sampling it at every scale.

It is a heuristic, which can miss what lies between samples. Balls never underflow, so even the far tail of a narrow
bell points to its centre. An end of a range is a rational, or None where the range is infinite.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx, fmpq

from numeric.errors import Undefined, Unsupported
from numeric.limits import is_obstacle
from numeric.values import ZERO, Scalar, Value, enclosure, leaves, standard_part

Function = Callable[[Value], Value]
End = fmpq | None

OFFSETS = tuple(fmpq(2) ** j for j in (-64, -32, -16, -8, -4, -2, -1, 0, 1, 2, 3, 4, 6, 8, 16, 32, 64))
MAX_NARROWINGS = 200
MAX_PEAKS = 12
# A peak is resolved once its bracket's ends are within this factor of its top.
FLATNESS = 2
LEVEL = 2.0**-20
GOLDEN = fmpq(3, 8)


class Peak(NamedTuple):
    place: fmpq
    width: fmpq
    mass: arb


def rational(x: Scalar, bits: int | None = None) -> fmpq:
    """The number itself if it is rational, or else its midpoint; with `bits`, rounded to that many."""
    x = standard_part(x)
    if type(x) is fmpq and (bits is None or x.height_bits() <= bits):
        return x
    with ctx.workprec(bits or ctx.prec):
        middle = (+enclosure(x)).mid()
    if not middle.is_finite() or (not middle.is_zero() and abs(middle.man_exp()[1]) > 100_000):
        raise Unsupported("a number is too large or too small")
    return middle.fmpq()


def is_within(x: fmpq, low: End, high: End) -> bool:
    return (low is None or low < x) and (high is None or x < high)


def grid(low: End, high: End, divisions: int = 8) -> list[fmpq]:
    """Points strictly inside a range, crowded towards its ends and towards zero."""
    if low is not None and high is not None:
        steps = [offset for offset in OFFSETS if offset < fmpq(1, divisions)]
        fractions = [*steps, *(1 - step for step in steps), *(fmpq(i, divisions) for i in range(1, divisions))]
        points, anchors = {low + (high - low) * fraction for fraction in fractions}, [ZERO] * (low < 0 < high)
    else:
        points, anchors = set(), [end for end in (low, high) if end is not None] or [ZERO]
    points.update(anchor + side * offset for anchor in anchors for offset in (ZERO, *OFFSETS) for side in (1, -1))
    return sorted(x for x in points if is_within(x, low, high))


def attempt(function: Function, x: Scalar) -> Value | None:
    try:
        return function(x)
    except (Undefined, Unsupported) as error:
        if isinstance(error, Unsupported) and not is_obstacle(error):
            raise
        return None


def side_of(x: Scalar) -> int:
    """The sign, which is 0 for a ball around zero."""
    number = standard_part(x)
    number = number if type(number) is fmpq else enclosure(number)
    return 1 if number > 0 else -1 if number < 0 else 0


def root_between(function: Function, low: fmpq, high: fmpq, bits: int) -> tuple[fmpq, fmpq]:
    """Narrows a change of sign, by secants guarded by bisection. It gives a point and a bound on its error."""
    at_low, at_high = function(low), function(high)
    low_side, recent = side_of(at_low), [(low, at_low), (high, at_high)]
    tolerance, widths = fmpq(2) ** -bits, [high - low]
    while high - low > (near := tolerance * max(abs(low), abs(high), tolerance)) and len(widths) < 8 * bits:
        (a, at_a), (b, at_b) = recent[-2:]
        x, rise = (low + high) / 2, standard_part(at_b - at_a)
        if side_of(rise) and (len(widths) < 4 or widths[-1] < widths[-4] / 4):
            secant = b - (b - a) * rational(at_b) / rational(rise)
            if low <= secant <= high:
                # Keeping off the ends makes the last step close the bracket.
                x = min(max(rational(secant, bits + 32), low + near / 2), high - near / 2)
        elif 0 < 4 * low < high or low < 4 * high < 0:
            x = rational(arb(low * high).sqrt(), 30) * (1 if low > 0 else -1)
        value = attempt(function, x)
        if value is None or type(standard_part(value)) is fmpq and not side_of(value):
            return x, ZERO
        if not side_of(value):
            if all(side_of(function(x + side * near)) for side in (1, -1)):
                return x, near
            break
        low, high = (x, high) if side_of(value) == low_side else (low, x)
        recent.append((x, value))
        widths.append(high - low)
    simple = simplest_between(low, high)
    if simple.height_bits() < bits // 3:
        value = attempt(function, simple)
        if value is None or (type(standard_part(value)) is fmpq and not side_of(value)):
            return simple, ZERO
    return (low + high) / 2, high - low


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    if low <= 0 <= high:
        return ZERO
    wholes = []
    while low.ceil() > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    result = fmpq(low.ceil())
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def roots(function: Function, points: Iterable[fmpq]) -> list[fmpq]:
    """Where the function changes sign among the points, or between them around a turning point."""
    values = {x: value for x in points if (value := attempt(function, x)) is not None}
    places = sorted(values)
    for a, b, c in zip(places, places[1:], places[2:], strict=False):
        rise, fall = (standard_part((values[y] - values[x]) * (1 / (y - x))) for x, y in ((a, b), (b, c)))
        if side_of(rise) * side_of(fall) < 0:
            vertex = (a + b) / 2 + (c - a) / 2 * rational(enclosure(rise) / enclosure(rise - fall))
            if (value := attempt(function, vertex)) is not None:
                values[vertex] = value
    signed = [(x, side_of(values[x])) for x in sorted(values)]
    found = [x for (_, before), (x, side) in pairwise(signed) if before and not side]
    return found + [root_between(function, a, b, ctx.prec - 40)[0] for (a, s), (b, t) in pairwise(signed) if s * t < 0]


def height(function: Function, x: fmpq) -> arb | None:
    """A lower bound on the size of the value, so that rounding noise makes no peaks."""
    value = attempt(function, x)
    return None if value is None else max(enclosure(leaf).abs_lower() for leaf in leaves(value))


def peaks(function: Function, low: End, high: End) -> list[Peak]:
    """The local maxima of |function|. A sample without a value between two with one is a peak without mass."""
    samples: list[tuple[fmpq, arb | None]] = []
    for x in grid(low, high):
        here, before = height(function, x), samples[-1][1] if samples else None
        # Of samples that are level, the simplest stands for all.
        if here is None or before is None or abs(here - before).mid() > before * LEVEL:
            samples.append((x, here))
        elif x.height_bits() < samples[-1][0].height_bits():
            samples[-1] = x, here
    found = []
    for (a, at_a), (b, at_b), (c, at_c) in zip(samples, samples[1:], samples[2:], strict=False):
        if at_a is not None and at_c is not None:
            if at_b is None:
                found.append(Peak(b, c - b, arb(0)))
            elif at_a < at_b > at_c:
                found.append(_widened(function, _climb(function, [(a, at_a), (b, at_b), (c, at_c)]), low, high))
    return sorted(found, key=lambda peak: -peak.mass)[:MAX_PEAKS]


def _widened(function: Function, peak: Peak, low: End, high: End) -> Peak:
    """The bracket that found a peak can be far narrower than the peak."""
    for _ in range(0 if peak.mass.is_zero() else 64):
        sides = (peak.place - 4 * peak.width, peak.place + 4 * peak.width)
        top = peak.mass / peak.width
        if not all(is_within(x, low, high) and (height(function, x) or arb(0)) * FLATNESS > top for x in sides):
            break
        peak = Peak(peak.place, 4 * peak.width, 4 * peak.mass)
    return peak


def _climb(function: Function, bracket: list[tuple[fmpq, arb]]) -> Peak:
    for _ in range(MAX_NARROWINGS):
        (a, at_a), (b, at_b), (c, at_c) = bracket
        # A lopsided bracket can be level across a high peak.
        balanced = max(b - a, c - b) <= 4 * min(b - a, c - b)
        if balanced and min(at_a, at_c) * FLATNESS > at_b:
            return Peak(b, (c - a) / 2, (at_b * (c - a) / 2).mid())
        far = a if (at_a < at_c if balanced else b - a > c - b) else c
        x = simplest_between(*sorted((b + (far - b) * GOLDEN, b + (far - b) / 2)))
        if (at_x := height(function, x)) is None:
            return Peak(x, c - a, arb(0))
        four = sorted([*bracket, (x, at_x)], key=lambda pair: pair[0])
        bracket = four[:3] if four[1][1] >= four[2][1] else four[1:]
    raise Unsupported("a function has a pole, or a peak that is too narrow to find")
