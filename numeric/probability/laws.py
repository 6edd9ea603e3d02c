"""The five laws of one variable from which the others are built. Parameters are scalars of any arithmetic."""

from collections.abc import Callable
from math import comb, prod
from typing import NamedTuple

from flint import arb, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent
from numeric.linear import power
from numeric.values import HALF, ONE, ZERO, Scalar, divide, enclosure, is_zero, level, reciprocal, sign, standard_part

Density = Callable[[Scalar], Scalar]
End = Scalar | None  # of an interval; None is infinite
TWO = fmpq(2)
DIVERGES = "a mean diverges"


class Normal(NamedTuple):
    """With mean zero."""

    variance: Scalar

    def moment(self, arithmetic: Arithmetic, order: int) -> Scalar:
        if order < 0:
            raise Divergent(DIVERGES)
        return ZERO if order % 2 else power(self.variance, order // 2) * fmpq(prod(range(1, order, 2)))

    def partial(self, order: Scalar, low: End, high: End) -> arb:
        """The mean of |x| to a power over an interval on one side of zero."""
        if low is None or (not is_zero(low) and sign(low) < 0):
            low, high = -high, None if low is None else -low  # type: ignore[operator]
        return Gamma(HALF, self.variance * TWO, 2).partial(order, low, high) / 2

    def density(self, arithmetic: Arithmetic) -> Density:
        height = reciprocal(arithmetic.function("sqrt", arithmetic.pi() * self.variance * TWO))
        rate = divide(-HALF, self.variance)
        return lambda x: height * arithmetic.function("exp", rate * x * x)


class Gamma(NamedTuple):
    """The law of x when x to the `degree` (1 or 2) is a gamma variable."""

    shape: Scalar
    scale: Scalar = ONE
    degree: int = 1

    def moment(self, arithmetic: Arithmetic, order: int) -> Scalar:
        steps, odd = divmod(order, self.degree)
        if order < 0:
            require_convergence(arithmetic, self.shape + fmpq(order, self.degree))
        if odd:
            gammas = [arithmetic.function("gamma", self.shape + shift) for shift in (fmpq(order, 2), ZERO)]
            return arithmetic.power(self.scale, fmpq(order, 2)) * divide(*gammas)
        if steps < 0:
            return divide(power(self.scale, steps), _rising(self.shape + fmpq(steps), -steps))
        return power(self.scale, steps) * _rising(self.shape, steps)

    def partial(self, order: Scalar, low: End, high: End) -> arb:
        shift = order * fmpq(1, self.degree)
        if is_zero(low) and sign(self.shape + shift) <= 0:
            raise Divergent(DIVERGES)
        raised, scale = enclosure(self.shape + shift), enclosure(self.scale)
        start = enclosure(low) ** self.degree / scale
        whole = raised.gamma() if is_zero(low) else start.gamma_upper(raised)
        if high is None:
            mass = whole
        elif (end := enclosure(high) ** self.degree / scale) < raised:
            mass = end.gamma_lower(raised) - (0 if is_zero(low) else start.gamma_lower(raised))
        else:
            mass = whole - end.gamma_upper(raised)
        return mass * scale ** enclosure(shift) / enclosure(self.shape).gamma()

    def density(self, arithmetic: Arithmetic) -> Density:
        call, slope, rate = arithmetic.function, self.shape * self.degree - ONE, reciprocal(self.scale)
        start = self.shape * call("log", rate) - call("log", call("gamma", self.shape) * fmpq(1, self.degree))
        return lambda x: call("exp", start + slope * call("log", x) - rate * power(x, self.degree))


class Beta(NamedTuple):
    alpha: Scalar
    beta: Scalar

    def moment(self, arithmetic: Arithmetic, order: int) -> Scalar:
        total = self.alpha + self.beta
        if order >= 0:
            return divide(_rising(self.alpha, order), _rising(total, order))
        require_convergence(arithmetic, self.alpha + fmpq(order))
        return divide(_rising(total + fmpq(order), -order), _rising(self.alpha + fmpq(order), -order))

    def partial(self, order: Scalar, low: End, high: End) -> arb:
        if is_zero(low) and sign(self.alpha + order) <= 0:
            raise Divergent(DIVERGES)
        a, b, raised = enclosure(self.alpha), enclosure(self.beta), enclosure(self.alpha + order)
        below = 0 if is_zero(low) else enclosure(low).beta_lower(raised, b)
        whole = raised.gamma() * b.gamma() * (raised + b).rgamma()
        upto = whole if is_zero(high - ONE) else enclosure(high).beta_lower(raised, b)  # type: ignore[operator]
        return (upto - below) * (a + b).gamma() / (a.gamma() * b.gamma())

    def density(self, arithmetic: Arithmetic) -> Density:
        a, b, call = self.alpha, self.beta, arithmetic.function
        height = divide(call("gamma", a + b), call("gamma", a) * call("gamma", b))
        return lambda x: height * arithmetic.power(x, a - ONE) * arithmetic.power(ONE - x, b - ONE)


class Poisson(NamedTuple):
    rate: Scalar

    def moment(self, arithmetic: Arithmetic, order: int) -> Scalar:
        return _from_factorial_moments(order, lambda k: power(self.rate, k))


class Binomial(NamedTuple):
    trials: Scalar
    chance: Scalar

    def moment(self, arithmetic: Arithmetic, order: int) -> Scalar:
        return _from_factorial_moments(order, lambda k: _rising(self.trials - fmpq(k - 1), k) * power(self.chance, k))

    def mass(self, trials: int, count: int) -> Scalar:
        return power(self.chance, count) * power(ONE - self.chance, trials - count) * fmpq(comb(trials, count))


ContinuousLaw = Normal | Gamma | Beta
ScalarLaw = ContinuousLaw | Poisson | Binomial


def support(law: ContinuousLaw) -> tuple[End, End]:
    return None if isinstance(law, Normal) else ZERO, ONE if isinstance(law, Beta) else None


def pole_limit(law: ScalarLaw) -> Scalar:
    """The mean of 1/xᵏ is finite for the positive integers k below this."""
    return law.shape * fmpq(law.degree) if isinstance(law, Gamma) else law.alpha if isinstance(law, Beta) else ZERO


def require_convergence(arithmetic: Arithmetic, margin: Scalar) -> None:
    """For a mean that is finite just where the margin is positive. A symbolic one stands for such values."""
    if not (arithmetic.symbolic and level(margin)) and sign(standard_part(margin)) <= 0:
        raise Divergent(DIVERGES)


def _rising(start: Scalar, count: int) -> Scalar:
    result = ONE
    for step in range(count):
        result = result * (start + fmpq(step))
    return result


def _from_factorial_moments(order: int, factorial_moment: Callable[[int], Scalar]) -> Scalar:
    """Through Stirling numbers of the second kind."""
    if order < 0:
        raise Divergent(DIVERGES)
    row = [1]
    for _ in range(order):
        row = [k * same + fewer for k, (same, fewer) in enumerate(zip([*row, 0], [0, *row], strict=True))]
    return sum((factorial_moment(k) * fmpq(count) for k, count in enumerate(row) if count), ZERO)
