"""Real roots of a function of one rational variable that can only be evaluated."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq

# None outside the domain.
Curve = Callable[[fmpq], fmpq | arb | None]
Bracket = tuple[fmpq, fmpq]
REFINEMENTS = 90


def centre(value: fmpq | arb) -> fmpq:
    """The value itself, or the midpoint of a ball of moderate size."""
    if isinstance(value, fmpq):
        return value
    mantissa, exponent = value.mid().man_exp()
    return mantissa * fmpq(2) ** max(-20_000, min(20_000, int(exponent)))


def simplest_near(value: fmpq, largest_denominator: int) -> fmpq:
    near = Fraction(int(value.p), int(value.q)).limit_denominator(largest_denominator)
    return fmpq(near.numerator, near.denominator)


def to_multiple(value: fmpq, unit: fmpq) -> fmpq:
    return unit * fmpq((value / unit + fmpq(1, 2)).floor())


def certain_sign(value: fmpq | arb | None) -> int | None:
    if value is None:
        return None
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def crossings(curve: Curve, grid: Sequence[fmpq]) -> Iterator[Bracket]:
    """Grid points that are roots, as brackets of no width, and neighbours between which the sign changes."""
    signs = [(t, certain_sign(curve(t))) for t in sorted(grid)]
    yield from ((t, t) for t, sign in signs if sign == 0)
    yield from ((a, b) for (a, left), (b, right) in pairwise(signs) if left and right and left != right)


def crossing_near(curve: Curve) -> Bracket | None:
    """A bracket close to 0, sought by overshooting the root of a secant."""
    a, b = fmpq(0), fmpq(1, 1024)
    fa = curve(a)
    for _ in range(8):
        if certain_sign(fa) == 0:
            return a, a
        fb = curve(b)
        if fa is None or fb is None or not certain_sign(fa) or centre(fa) == centre(fb):
            return None
        if certain_sign(fb) == -(certain_sign(fa) or 0):
            return min(a, b), max(a, b)
        step = centre(fb) * (a - b) / (centre(fb) - centre(fa))
        a, fa, b = b, fb, _rounded(b + step * fmpq(9, 8), 8)
    return None


def narrowed(curve: Curve, bracket: Bracket, digits: int) -> Bracket | None:
    """An exact root twice, or ends that agree to about `digits` digits and at which the signs certainly differ.

    None at a pole or a jump, where the curve does not become small. A continuous curve has a root between the ends.
    """
    estimate = _estimate(curve, bracket, digits)
    if estimate is None:
        return None
    simple = simplest_near(estimate, 10 ** (digits // 3))
    for exact in dict.fromkeys((simple, estimate)):
        if certain_sign(curve(exact)) == 0:
            return exact, exact
    for lost in (2, 8, digits // 3):
        width = (abs(estimate) or fmpq(1)) / 10 ** (digits - lost)
        below, above = certain_sign(curve(estimate - width)), certain_sign(curve(estimate + width))
        if below and above and below != above:
            return estimate - width, estimate + width
    return None


def _estimate(curve: Curve, bracket: Bracket, digits: int) -> fmpq | None:
    """Secant steps, with a bisection whenever one leaves the bracket or fails to halve the value."""
    low, high = bracket
    if low == high:
        return low
    first, second = curve(low), curve(high)
    assert first is not None and second is not None
    rising, start = first < 0, min(abs(centre(first)), abs(centre(second)))
    (a, fa), (b, fb) = (low, centre(first)), (high, centre(second))
    for step in range(REFINEMENTS):
        t = b - fb * (b - a) / (fb - fa) if fa != fb and (step == 0 or 2 * abs(fb) < abs(fa) or step % 2) else low
        t = t if low < t < high else (low + high) / 2
        # The first step is exact, since it lands on the root of a straight line.
        value = curve(t := _rounded(t, digits + 5) if step else t)
        if value is None or abs(centre(value)) > start * 10**12:
            return None
        if not certain_sign(value) or abs(t - b) * 10**digits <= abs(t):
            return t if abs(centre(value)) * 10 ** (digits // 2) <= start else None
        low, high = (t, high) if (value < 0) == rising else (low, t)
        (a, fa), (b, fb) = (b, fb), (t, centre(value))
    return None


def _rounded(value: fmpq, digits: int) -> fmpq:
    return to_multiple(value, fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - 4 * digits))
