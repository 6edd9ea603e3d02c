"""What every arithmetic shares: exact values of functions, their slopes, the budget and the record of evidence."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import ceil, comb, factorial, log2
from typing import Self

from flint import arb, ctx, fmpq

from numeric import linear
from numeric.errors import Undefined, Unsupported
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Extension,
    Rows,
    Scalar,
    Value,
    as_integer,
    divide,
    effort,
    enclosure,
    is_zero,
    level,
    map_leaves,
    reciprocal,
    sign,
    standard_part,
)

STEP_BUDGET = 400_000
GUARD_BITS = 64
SHORT_CHAIN = 4
FEW_FACTORS, MAX_FALLING_FACTORS = 20, 5000

_VANISH_AT_ZERO = ("sin", "tan", "arcsin", "arctan", "sinh", "tanh", "erf")
_EXACT_VALUES = {
    **{(name, 0): ZERO for name in _VANISH_AT_ZERO},
    **{(name, 0): ONE for name in ("exp", "cos", "cosh")},
    ("log", 1): ZERO,
    ("arccos", 1): ZERO,
}


def bits_for(digits: int) -> int:
    return ceil(digits * log2(10))


class Arithmetic:
    """Decides what happens where exact rationals do not suffice. Use it in a `with`, which scopes the precision.

    `digits` is the accuracy that numerical methods aim at, and `extra` more digits absorb cancellation. Functions go
    by name; each prime after "digamma" is one more derivative.
    """

    symbolic = False

    def __init__(self, digits: int = 50, extra: int = 0, budget: int = STEP_BUDGET) -> None:
        self.digits = digits
        self.bits = bits_for(digits + extra) + GUARD_BITS
        self.steps_left = budget
        self.exact_bits = linear.MAX_EXACT_BITS  # a longer power or factorial is a ball
        self.estimated = False  # some radius is a heuristic estimate, not a bound
        self.error_probability: float | None = None
        self.may_refute = True

    def __enter__(self) -> Self:
        self._outer_bits, ctx.prec = ctx.prec, self.bits
        return self

    def __exit__(self, *error: object) -> None:
        ctx.prec = self._outer_bits

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Unsupported("the budget of evaluation steps is spent")

    def combined(self, operation: Callable[[Value, Value], Value], items: Sequence[Value]) -> Value:
        """A long sum or product pays as it goes, since exact numbers grow."""
        result = items[0]
        for count, item in enumerate(items[1:]):
            result = operation(result, item)
            if count >= SHORT_CHAIN:
                self.spend(effort(result))
        return result

    def note_sampling(self, error_probability: float, may_refute: bool) -> None:
        self.error_probability = (self.error_probability or 0.0) + error_probability
        self.may_refute &= may_refute

    def lift(self, exact: Value) -> Value:
        """The value of a real name at a point."""
        return exact

    def inexact(self, ball: arb) -> Scalar:
        raise NotImplementedError

    def pi(self) -> Scalar:
        raise NotImplementedError

    def irrational(self, name: str, x: Scalar) -> Scalar:
        """A function of a rational or a ball in its domain."""
        raise NotImplementedError

    def diagonalise(self, rows: Rows) -> tuple[list[Scalar], Value]:
        """The eigenvalues and orthonormal eigenvectors of a matrix of numbers within the error of this one."""
        raise Unsupported("eigenvalues are not rational functions of the entries")

    def unknown(self, name: str, arguments: list[Scalar]) -> Scalar:
        """A function of which nothing is known. Only a symbolic arithmetic has such values."""
        raise NotImplementedError

    def rely_on(self, x: Scalar) -> None:
        """Notes that a method is right only where `x` is not zero. That can go unnoticed only with symbolic entries."""

    def start_estimating(self) -> None:
        """Long exact powers would be wasted on a result that is only an estimate."""
        self.exact_bits = min(self.exact_bits, 4 * self.bits)

    def with_error(self, value: Value, error: arb) -> Value:
        """Widens every number by an estimated error."""
        self.estimated = True
        noise = self.inexact(arb(0, error))
        return map_leaves(lambda x: x + noise, value)

    def function(self, name: str, x: Scalar) -> Scalar:
        if name == "factorial":
            name, x = "gamma", x + ONE
        if isinstance(x, Extension):
            return x.apply(self, name)
        if type(x) is fmpq and (exact := _exact_value(name, x, self.exact_bits)) is not None:
            return exact
        require_in_domain(name, x)
        return self.irrational(name, x)

    def slope(self, name: str, x: Scalar) -> Scalar:
        """The derivative of a function."""
        if name.startswith("digamma"):
            return self.function(name + "'", x)
        if name == "abs":
            if is_zero(side := self.function("sign", x)):
                raise Undefined("abs is not differentiable at zero")
            return side
        if name in ("sign", "floor"):
            if not sign(standard_part(x) - self.function(name, standard_part(x)) if name == "floor" else x):
                raise Undefined(f"{name} is not differentiable at a jump")
            return ZERO
        if name == "erf":
            return divide(2 * self.function("exp", -(x * x)), self.function("sqrt", self.pi()))
        return _SLOPES[name](self.function, x)

    def power(self, x: Scalar, y: Scalar) -> Scalar:
        if (whole := as_integer(y)) is not None:
            return linear.power(x, whole, self.exact_bits)
        if type(y) is fmpq and y.q == 2:
            return linear.power(self.function("sqrt", x), int(y.p))
        if level(x) > level(y):
            return x.raised(self, y)
        if is_zero(x):
            if sign(y) < 0:
                raise Undefined("division by zero")
            return ZERO
        if type(x) is fmpq and type(y) is fmpq and (root := _exact_root(x, int(y.q))) is not None:
            return linear.power(root, int(y.p))
        if type(y) is arb and y.contains_integer() and sign(x) < 0:
            raise Unsupported("a negative number has an exponent that cannot be told from an integer")
        return self.function("exp", y * self.function("log", x))

    def binomial(self, n: Scalar, k: Scalar) -> Scalar:
        top, bottom = as_integer(n), as_integer(k)
        if bottom is not None:
            if top is not None and top >= 0:
                bottom = min(bottom, top - bottom)
            if bottom < 0:
                if top is not None and top < 0:
                    raise Undefined("a binomial coefficient of two negative integers is ambiguous")
                return ZERO
            natural = top is not None and top >= 0
            if top is not None and natural and bottom * top.bit_length() <= self.exact_bits:
                return fmpq(comb(top, bottom))
            if bottom <= MAX_FALLING_FACTORS and (not natural or bottom < FEW_FACTORS):
                self.spend(bottom // 2)
                return reduce(lambda product, i: product * (n - fmpq(i)) * fmpq(1, i + 1), range(bottom), ONE)
        return divide(self.function("factorial", n), self.function("factorial", k) * self.function("factorial", n - k))

    def largest(self, items: list[Scalar]) -> Scalar:
        """Overlapping balls have a maximum although they have no order."""
        best = items[0]
        for item in items[1:]:
            if not level(best) and not level(item):
                best = best if best >= item else item if item >= best else enclosure(best).max(enclosure(item))
            elif not is_zero(gap := item - best):
                best = HALF * (best + item + self.function("abs", gap))
        return best


def require_in_domain(name: str, x: fmpq | arb) -> None:
    if name == "log":
        outside = sign(x) <= 0
    elif name == "sqrt":
        outside = x < 0
    elif name in ("arcsin", "arccos"):
        outside = x > 1 or x < -1
    else:
        outside = "gamma" in name and x <= 0 and as_integer(x) is not None
    if outside:
        raise Undefined(f"{name} is taken outside its domain")


def _exact_root(x: fmpq, degree: int) -> fmpq | None:
    if x < 0:
        raise Undefined("a negative number has no real fractional power")
    if x != 1 and x != 0 and degree > x.height_bits():
        return None
    root = x if x.height_bits() <= 1 else fmpq(x.p.root(degree), x.q.root(degree))
    return root if linear.power(root, degree) == x else None


def _exact_value(name: str, x: fmpq, longest: int) -> fmpq | None:
    match name:
        case "sqrt":
            return _exact_root(x, 2)
        case "abs":
            return abs(x)
        case "sign":
            return fmpq(sign(x))
        case "floor":
            return fmpq(x.floor())
        case "gamma" if x.q == 1 and x > 0 and x * x.height_bits() <= longest:
            return fmpq(factorial(int(x.p) - 1))
    return _EXACT_VALUES.get((name, int(x.p))) if x.q == 1 else None


_SLOPES: dict[str, Callable[[Callable[[str, Scalar], Scalar], Scalar], Scalar]] = {
    "exp": lambda f, x: f("exp", x),
    "log": lambda f, x: reciprocal(x),
    "sqrt": lambda f, x: HALF * reciprocal(f("sqrt", x)),
    "sin": lambda f, x: f("cos", x),
    "cos": lambda f, x: -f("sin", x),
    "tan": lambda f, x: ONE + linear.power(f("tan", x), 2),
    "arcsin": lambda f, x: reciprocal(f("sqrt", ONE - x * x)),
    "arccos": lambda f, x: -reciprocal(f("sqrt", ONE - x * x)),
    "arctan": lambda f, x: reciprocal(ONE + x * x),
    "sinh": lambda f, x: f("cosh", x),
    "cosh": lambda f, x: f("sinh", x),
    "tanh": lambda f, x: ONE - linear.power(f("tanh", x), 2),
    "gamma": lambda f, x: f("gamma", x) * f("digamma", x),
}
