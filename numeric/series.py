"""Truncated Laurent series in one small positive quantity t, with coefficients in any arithmetic."""

from math import inf

from flint import arb, fmpq

from numeric import linear
from numeric.arithmetic import Arithmetic
from numeric.errors import Imprecise, Undefined, Unsupported
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Extension,
    Scalar,
    as_integer,
    divide,
    dot,
    is_zero,
    leaves,
    level,
    magnitude,
    may_vanish,
    next_level,
    reciprocal,
    sign,
)


class NoExpansion(Unsupported):
    """The function has no Laurent series here."""


class TooShort(NoExpansion):
    """Cancellation used up the known terms."""

    def __init__(self) -> None:
        super().__init__("too many terms of a series cancel")


class Ramified(NoExpansion):
    """The series needs powers of a root of t."""

    def __init__(self, degree: int) -> None:
        super().__init__("a series has fractional powers")
        self.degree = degree


class Expansion:
    """What the series in one t share. `smooth` series must also be valid for negative t.

    `scale_bits` is the length of the numbers that go into them: a true coefficient can be about that many bits small.
    """

    def __init__(self, arithmetic: Arithmetic, terms: int, smooth: bool = False, scale_bits: int = 0) -> None:
        self.arithmetic, self.terms, self.smooth, self.level = arithmetic, terms, smooth, next_level()
        self.negligible_bits = max(2 * arithmetic.bits // 3, 2 * scale_bits + 32)

    def monomial(self, power: int) -> Series:
        return Series(self, power, [ONE], inf)

    def series(self, x: Scalar) -> Series:
        if type(x) is Series and x.level == self.level:
            return x
        return Series(self, 0, [x], inf)

    def coefficient(self, x: Scalar, power: int) -> Scalar:
        series = self.series(x)
        if power >= series.end:
            raise TooShort
        return series.at(power)

    def vanishes(self, x: Scalar) -> bool:
        """A tiny ball around zero is taken for exact cancellation, which makes the result an estimate."""
        if is_zero(x):
            return True
        if type(x) is fmpq or self.arithmetic.symbolic or any(level(leaf) > 1 for leaf in leaves(x)):
            return False
        if not may_vanish(x):
            return False
        if magnitude(x) > arb(2) ** -self.negligible_bits:
            raise Imprecise("a coefficient of a series cannot be told from zero")
        self.arithmetic.estimated = True
        return True


class Series(Extension):
    """Σ coefficients[i] t^(start + i) + O(t^end). The first coefficient is not zero; with none, `start` is `end`."""

    __slots__ = ("coefficients", "end", "expansion", "level", "start")

    def __init__(self, expansion: Expansion, start: float, coefficients: list[Scalar], end: float) -> None:
        self.expansion, self.level = expansion, expansion.level
        skipped = next((i for i, x in enumerate(coefficients) if not expansion.vanishes(x)), len(coefficients))
        self.coefficients = coefficients[skipped : skipped + expansion.terms]
        self.start = start + skipped if self.coefficients else end
        self.end = min(end, self.start + expansion.terms) if len(coefficients) - skipped > expansion.terms else end

    def at(self, power: int) -> Scalar:
        place = power - self.start
        return self.coefficients[int(place)] if 0 <= place < len(self.coefficients) else ZERO

    @property
    def leading(self) -> Scalar:
        if not self.coefficients:
            raise TooShort
        return self.coefficients[0]

    def cut(self, end: float) -> Series:
        end = min(end, self.end)
        kept = self.coefficients[: int(max(0, end - self.start))] if self.coefficients else []
        return Series(self.expansion, self.start, kept, end)

    def is_zero(self) -> bool:
        return self.start == inf

    def plus(self, other: Scalar) -> Series:
        other = self.expansion.series(other)
        end, known = min(self.end, other.end), [s for s in (self, other) if s.coefficients]
        start = int(min((s.start for s in known), default=0))
        stop = max((s.start + len(s.coefficients) for s in known), default=0)
        if stop > start + 2 * self.expansion.terms:
            end = min(end, start + 2 * self.expansion.terms)
        return Series(self.expansion, start, [self.at(k) + other.at(k) for k in range(start, int(min(stop, end)))], end)

    def times(self, other: Scalar) -> Series:
        other = self.expansion.series(other)
        a, b = self.coefficients, other.coefficients
        start, end = self.start + other.start, min(self.start + other.end, other.start + self.end)
        if not a or not b:
            return Series(self.expansion, end, [], end)
        count = len(a) + len(b) - 1
        if count > self.expansion.terms:
            end = min(end, start + self.expansion.terms)
        count = int(min(count, end - start))
        self.expansion.arithmetic.spend(1 + count * min(len(a), len(b)) // 16)
        spans = [range(max(0, k - len(b) + 1), min(k + 1, len(a))) for k in range(count)]
        products = [dot([a[i] for i in span], [b[k - i] for i in span]) for k, span in enumerate(spans)]
        return Series(self.expansion, start, products, end)

    def reciprocal(self) -> Series:
        if self.is_zero():
            raise Undefined("division by zero")
        self.expansion.arithmetic.rely_on(self.leading)
        result, tail = [reciprocal(self.leading)], self.coefficients[1:]
        if not tail and self.end == inf:
            return Series(self.expansion, -self.start, result, inf)
        count = int(min(self.end - self.start, self.expansion.terms))
        for k in range(1, count):
            result.append(-(result[0] * dot(tail[:k], result[::-1][: len(tail)])))
        return Series(self.expansion, -self.start, result, count - self.start)

    def sign(self) -> int:
        if self.expansion.smooth and self.start > 0:
            raise Undefined("a function is differentiated at a kink or at the edge of its domain")
        return 0 if self.is_zero() else sign(self.leading)

    def pivot_weight(self) -> float:
        return -1e6 * self.start if self.coefficients else -inf

    def raised(self, arithmetic: Arithmetic, exponent: Scalar) -> Scalar:
        if self.is_zero():
            return arithmetic.power(ZERO, exponent)
        arithmetic.rely_on(leading := self.leading)
        shift = ZERO
        if self.start:
            if self.sign() < 0:
                raise Undefined("a negative number has no real fractional power")
            if type(shift := exponent * int(self.start)) is not fmpq:
                raise NoExpansion("a series has irrational powers")
            if shift.q != 1:
                raise Ramified(int(shift.q))
        near_one = divide(self * self.expansion.monomial(-int(self.start)), leading)
        rest = arithmetic.function("exp", exponent * arithmetic.function("log", near_one))
        return rest * arithmetic.power(leading, exponent) * self.expansion.monomial(int(shift.p))

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        if name in ("abs", "sign"):
            return self * fmpq(self.sign()) if name == "abs" else fmpq(self.sign())
        if name == "sqrt":
            return self.raised(arithmetic, HALF)
        if self.start < 0 and self.coefficients:
            return self._at_infinity(arithmetic, name)
        centre = self.expansion.coefficient(self, 0)
        if name == "floor":
            whole = arithmetic.function(name, centre)
            return whole - ONE if sign(self - whole) < 0 else whole
        if name == "log" and is_zero(centre):
            if self.sign() <= 0:
                raise Undefined("log is taken outside its domain")
            raise NoExpansion("a series has logarithms")
        if "gamma" in name and (whole := as_integer(centre)) is not None and whole <= 0:
            if name != "gamma":
                raise NoExpansion("digamma has a pole here")
            return divide(arithmetic.function(name, self + ONE), self)
        if name == "log" or "gamma" in name:
            arithmetic.rely_on(centre)
        return self._integrated_slope(arithmetic, name, centre)

    def _integrated_slope(self, arithmetic: Arithmetic, name: str, centre: Scalar) -> Scalar:
        """f(s) = f(s(0)) + ∫ f'(s) s' dt, where f'(s) is needed to one term less."""
        value, rest = arithmetic.function(name, centre), self - centre
        if not rest.coefficients:
            if rest.end < inf and name in ("arcsin", "arccos") and is_zero(centre * centre - ONE):
                raise TooShort
            return rest + value
        end = min(self.end, max(self.expansion.terms, rest.start + 1))
        slopes = [x * fmpq(int(rest.start) + i) for i, x in enumerate(rest.coefficients)]
        speed = Series(self.expansion, rest.start - 1, slopes, rest.end - 1).cut(end - 1)
        change = speed * arithmetic.slope(name, self.cut(end - 1) if end > 1 else self)
        integrated = [x * fmpq(1, int(change.start) + i + 1) for i, x in enumerate(change.coefficients)]
        return Series(self.expansion, change.start + 1, integrated, change.end + 1) + value

    def _at_infinity(self, arithmetic: Arithmetic, name: str) -> Scalar:
        side, expansion = fmpq(self.sign()), self.expansion
        beyond_all_orders = Series(expansion, 0, [], expansion.terms)
        if name == "exp" and side < 0:
            return beyond_all_orders
        if name in ("tanh", "erf"):
            return beyond_all_orders + side
        if name in ("sin", "cos"):
            return Series(expansion, 0, [], 0)  # bounded
        if name == "arctan":
            return side * HALF * arithmetic.pi() - arithmetic.function(name, linear.inverse(self))
        raise NoExpansion(f"{name} has no Laurent series at infinity")
