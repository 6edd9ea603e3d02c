"""mpmath's floating point, in a context of its own, with a running first-order estimate of the error."""

from functools import lru_cache
from math import ceil, inf, log2
from typing import Any

from flint import arb, fmpq
from mpmath import MPContext

from numeric.arithmetic import STEP_BUDGET, Arithmetic, require_in_domain
from numeric.errors import Imprecise, Undefined, Unsupported
from numeric.values import ZERO, Extension, Rows, Scalar, Value, enclosure, is_zero, map_entries, matrix

# mpmath takes long over an exponential or a sine of anything larger.
MAX_ARGUMENT_BITS = 1100
SAFETY_BITS = 4
# Logarithms of sizes are Python floats, which must resolve single bits.
EXPONENT_BITS = 50
UNDERFLOW = -(2.0 ** (EXPONENT_BITS - 1))
_NAMES = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "abs": "fabs"}
_MODERATE_GROWTH = ("log", "sqrt", "abs", "arctan", "sign")


@lru_cache(16)
def _context(bits: int) -> Any:
    context = MPContext()
    context.prec = bits
    return context


def _combined(*errors: float) -> float:
    """The logarithm of a sum, from those of its terms."""
    worst = max(errors)
    return worst if worst == -inf else worst + log2(sum(2.0 ** (error - worst) for error in errors))


class Floats(Arithmetic):
    """Numbers that are written in a formula, and integers, stay exact until they meet a float."""

    def __init__(self, digits: int = 50, extra: int = 0, budget: int = STEP_BUDGET) -> None:
        super().__init__(digits, extra, budget)
        self.mp = _context(self.bits)

    def number(self, x: Scalar) -> Float:
        if type(x) is Float:
            return x
        if type(x) is arb or isinstance(x, Extension):
            return self.inexact(enclosure(x))
        if (exact := fmpq(x)).height_bits() > self.bits:
            return self.inexact(arb(exact))  # mpmath is slow to round a long integer
        return Float(self, self.mp.mpf(int(exact.p)) / int(exact.q))

    def lift(self, exact: Value) -> Value:
        if type(exact) is fmpq and exact.q == 1:
            return exact
        return map_entries(lambda x: ZERO if is_zero(x) else self.number(x), exact)

    def inexact(self, ball: arb) -> Float:
        if not ball.is_finite():
            raise Imprecise("a value is not finite")
        mantissa, exponent = ball.rad().man_exp()
        middle = self.mp.mpf(tuple(map(int, ball.mid().man_exp())))
        if exponent > 2**EXPONENT_BITS:
            raise Unsupported("a number is too large")
        return Float(self, middle, log2(int(mantissa)) + max(int(exponent), UNDERFLOW) if mantissa else -inf)

    def pi(self) -> Float:
        return Float(self, +self.mp.pi)

    def irrational(self, name: str, x: Scalar) -> Scalar:
        return self.number(x).apply(self, name)

    def diagonalise(self, rows: Rows) -> tuple[list[Scalar], Value]:
        self.spend(4 * len(rows) ** 3)
        given = [[self.number(x) for x in row] for row in rows]
        values, vectors = self.mp.eigsy(self.mp.matrix([[x.value for x in row] for row in given]))
        error = _combined(*(x.error for row in given for x in row)) + SAFETY_BITS
        basis = [[Float(self, x, SAFETY_BITS - self.bits) for x in row] for row in vectors.tolist()]
        return [Float(self, x, error) for x in values], matrix(basis)


class Float(Extension):
    """`error` and `size` are logarithms to base 2. A value smaller than its error counts as zero."""

    __slots__ = ("arithmetic", "error", "size", "value")
    level = 1

    def __init__(self, arithmetic: Floats, value: Any, *errors: float) -> None:
        self.arithmetic, self.value = arithmetic, value
        mantissa, exponent = value.man_exp
        if exponent.bit_length() > EXPONENT_BITS:
            if exponent > 0:
                raise Unsupported("a number is too large")
            self.value, mantissa, errors = arithmetic.mp.zero, 0, (*errors, UNDERFLOW)
        self.size = log2(abs(mantissa)) + exponent if mantissa else -inf
        self.error = _combined(self.size - arithmetic.bits, *errors)

    def plus(self, other: Scalar) -> Float:
        other = self.arithmetic.number(other)
        return Float(self.arithmetic, self.value + other.value, self.error, other.error)

    def times(self, other: Scalar) -> Float:
        other = self.arithmetic.number(other)
        errors = self.size + other.error, other.size + self.error, self.error + other.error
        return Float(self.arithmetic, self.value * other.value, *errors)

    def __neg__(self) -> Float:
        return Float(self.arithmetic, -self.value, self.error)

    def is_zero(self) -> bool:
        return self.size <= self.error + SAFETY_BITS

    def sign(self) -> int:
        return 0 if self.is_zero() else 1 if self.value > 0 else -1

    def pivot_weight(self) -> float:
        return -inf if self.is_zero() else self.size

    def reciprocal(self) -> Float:
        if self.is_zero():
            raise Imprecise("a divisor cannot be told from zero")
        return Float(self.arithmetic, 1 / self.value, self.error - 2 * self.size)

    def enclosure(self) -> arb:
        return arb(arb(self.value), 0 if self.error == -inf else arb((1, ceil(self.error) + SAFETY_BITS)))

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        mp = self.arithmetic.mp
        require_in_domain(name, self.enclosure())
        if name == "sign":
            return fmpq(self.sign())
        if self.size > MAX_ARGUMENT_BITS and name not in _MODERATE_GROWTH:
            if name == "exp" and self.sign() < 0:
                return Float(self.arithmetic, mp.zero, UNDERFLOW)
            raise Unsupported("a number is too large")
        step = 0 if self.error == -inf else mp.ldexp(1, ceil(self.error) + 1)
        if name == "floor":
            return fmpq(int(mp.floor(self.value + 16 * step)))
        x = abs(self.value) if name == "sqrt" else self.value
        try:
            if name.startswith("digamma"):
                value, moved = (mp.psi(name.count("'"), at) for at in (x, x + step))
            else:
                value, moved = map(getattr(mp, _NAMES.get(name, name)), (x, x + step))
        except ValueError:
            raise Undefined(f"{name} has a pole here") from None
        return Float(self.arithmetic, mp.re(value), float(max(mp.mag(moved - value), UNDERFLOW)) if step else -inf)
