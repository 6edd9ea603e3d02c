"""Monte Carlo: a scalar that is an array of draws, each with a bound on its rounding error."""

from collections.abc import Callable, Hashable
from math import erf, gamma, log, sqrt
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Unsupported
from numeric.probability.finite import FiniteLaw
from numeric.probability.laws import Beta, Binomial, Gamma, Normal, Poisson, ScalarLaw
from numeric.values import Extension, Rows, Scalar, enclosure, level, next_level

type Array = Any
DRAWS = 16384
ERROR_PROBABILITY = 1e-9
STANDARD_ERRORS = 8
MAX_KURTOSIS = 40
ROUNDING = 2.0**-50
MAX_UNSURE_SHARE = 0.01
OPERATION_STEPS = 40  # so that the budget of an arithmetic also bounds the memory of the arrays

_LIGHT_TAILED = ("abs", "sign", "floor", "sqrt", "sin", "cos", "arcsin", "arccos", "arctan", "tanh", "erf")
_OUTSIDE_NUMPY: dict[str, Callable[[float], float]] = {"erf": erf, "gamma": gamma}


class Sampler:
    """Draws independent variables. The same seed gives the same draws."""

    def __init__(self, arithmetic: Arithmetic, seed: int) -> None:
        self.arithmetic, self.level, self._generator = arithmetic, next_level(), np.random.default_rng(seed)

    def owns(self, x: Scalar) -> bool:
        return level(x) == self.level

    def samples(self, x: Scalar) -> Samples:
        if self.owns(x):
            return x  # type: ignore[no-any-return]
        ball = enclosure(x)
        value = np.float64(float(ball))
        if not 1e-150 < abs(value) < 1e150 and not ball.is_zero():
            raise Unsupported("a number is too large or too small for sampling")
        return Samples(self, value, float(ball.rad()) + (0.0 if ball == float(value) else ROUNDING * abs(value)), True)

    def draw(self, law: ScalarLaw, guard: Hashable = None) -> Samples:
        """A law is light if no rare value could carry much of a polynomial's mean."""
        parameters = [self.samples(x if level(x) or type(x) is not int else fmpq(x)) for x in law]
        (first, *others), generator = [parameter.value for parameter in parameters], self._generator
        try:
            match law:
                case Normal():
                    value, light = np.sqrt(first) * generator.standard_normal(DRAWS), True
                case Gamma():
                    value, light = generator.gamma(first, others[0], DRAWS) ** (1 / law.degree), first >= 0.5
                case Beta():
                    value, light = generator.beta(first, others[0], DRAWS), np.minimum(first, others[0]) >= 0.5
                case Poisson():
                    value, light = generator.poisson(first, DRAWS), first >= 0.1
                case Binomial():
                    value = generator.binomial(first.astype(np.int64), others[0], DRAWS)
                    light = abs(others[0] - 0.5) <= 0.49
        except ValueError:
            raise Unsupported("a law cannot be sampled with these parameters") from None
        error = np.zeros(DRAWS) if isinstance(law, Poisson | Binomial) else ROUNDING * abs(value) + 1e-300
        return Samples(self, value.astype(float), error, bool(np.all(light)) and all(p.light for p in parameters))

    def draw_vector(self, law: FiniteLaw, guard: Hashable) -> list[Scalar]:
        chances = np.array([float(chance) for chance, _ in law.outcomes])
        picked = self._generator.choice(len(chances), DRAWS, p=chances / chances.sum())
        columns = zip(*([self.samples(x) for x in vector] for _, vector in law.outcomes), strict=True)
        light = bool(chances.min() >= 0.01)
        return [
            Samples(self, np.array([x.value for x in xs])[picked], np.array([x.error for x in xs])[picked], light)
            for xs in columns
        ]

    def mean(self, x: Scalar) -> Scalar:
        """A ball of several standard errors. Only light tails, by construction and by the draws, let it refute."""
        if not self.owns(x):
            return x
        _require_finite(x)
        centre = float(np.mean(x.value))
        squares = np.square(x.value - centre)
        variance, rounding = float(np.mean(squares)), float(np.mean(x.error))
        if not np.isfinite(variance) or squares.max() > 0.1 * DRAWS * variance > 0:
            raise Unsupported("the tails are too heavy for sampling")
        kurtosis = float(np.mean(np.square(squares / variance))) if variance else np.inf
        radius = STANDARD_ERRORS * sqrt(variance / DRAWS) + 2 * rounding + ROUNDING * abs(centre)
        self.arithmetic.note_sampling(ERROR_PROBABILITY, x.light and kurtosis <= MAX_KURTOSIS)
        return self.arithmetic.inexact(arb(centre, radius))

    def probability(self, surely: Array, possibly: Array) -> Scalar:
        """A ball by Hoeffding's bound in its relative entropy form, which is sharp near 0 and 1."""
        least, most = float(np.mean(surely)), float(np.mean(possibly))
        if most - least > MAX_UNSURE_SHARE:
            raise Unsupported("rounding hides whether the event occurs")
        self.arithmetic.note_sampling(ERROR_PROBABILITY, True)
        return self.arithmetic.inexact(arb(_confidence_limit(least, 0.0)).union(arb(_confidence_limit(most, 1.0))))


def _confidence_limit(share: float, toward: float) -> float:
    def entropy(p: float) -> float:
        return sum(a * log(a / b) if b else np.inf for a, b in ((share, p), (1 - share, 1 - p)) if a)

    inside, outside = share, toward
    for _ in range(40):
        middle = (inside + outside) / 2
        if DRAWS * entropy(middle) < log(2 / ERROR_PROBABILITY):
            inside = middle
        else:
            outside = middle
    return outside


def _require_finite(x: Samples) -> None:
    if not np.isfinite(x.value).all():
        raise Unsupported("a sampled quantity is not always defined")


def distance_between_laws(a: Samples, b: Samples) -> tuple[float, float]:
    """The largest gap between two empirical distribution functions, and what chance alone stays below.

    The bound is that of Dvoretzky, Kiefer and Wolfowitz, once for each sample.
    """
    for x in (a, b):
        _require_finite(x)
        if np.mean(x.error > 1e-6 * (np.percentile(x.value, 75) - np.percentile(x.value, 25) or 1.0)) > 0.01:
            raise Unsupported("rounding hides the law of a sampled quantity")
    gaps = []
    for first, second in ((a, b), (b, a)):
        above, below = (
            np.sort(np.resize(first.value + first.error, DRAWS)),
            np.resize(second.value - second.error, DRAWS),
        )
        gaps.append(np.max(np.arange(1, DRAWS + 1) - np.searchsorted(np.sort(below), above, "right")) / DRAWS)
    return float(max(gaps)), 2 * sqrt(log(4 / ERROR_PROBABILITY) / (2 * DRAWS))


class Samples(Extension):
    __slots__ = ("error", "level", "light", "sampler", "value")

    def __init__(self, sampler: Sampler, value: Array, error: Array, light: bool) -> None:
        self.sampler, self.level, self.value, self.error, self.light = sampler, sampler.level, value, error, light

    def _result(self, value: Array, error: Array, light: bool) -> Samples:
        """Whole numbers that came from exact ones are exact, so that counts can be compared for equality."""
        self.sampler.arithmetic.spend(OPERATION_STEPS)
        exact = not np.any(error) and np.all((value == np.rint(value)) & (abs(value) < 2.0**53))
        return Samples(self.sampler, value, error if exact else error + ROUNDING * abs(value), light)

    def __neg__(self) -> Samples:
        return Samples(self.sampler, -self.value, self.error, self.light)

    def plus(self, other: Scalar) -> Scalar:
        y = self.sampler.samples(other)
        return self._result(self.value + y.value, self.error + y.error, self.light and y.light)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is fmpq and other in (0, 1):
            return self if other else other
        y = self.sampler.samples(other)
        error = abs(self.value) * y.error + (abs(y.value) + y.error) * self.error
        return self._result(self.value * y.value, error, self.light and y.light)

    def _through(self, function: Callable[[Array], Array], light: bool) -> Samples:
        value = function(self.value)
        error = np.fmax(abs(function(self.value + self.error) - value), abs(function(self.value - self.error) - value))
        return self._result(value, error + 1e-300, self.light and light)

    def reciprocal(self) -> Scalar:
        result = self._through(np.reciprocal, False)
        result.error = np.where(abs(self.value) > self.error, result.error, np.inf)
        return result

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        if name in ("abs", "sign"):
            error = self.error if name == "abs" else 2.0 * (self.error >= abs(self.value)) * (self.error > 0)
            return self._result(getattr(np, name)(self.value), error, self.light)
        if name not in _OUTSIDE_NUMPY and not hasattr(np, name):
            raise Unsupported(f"{name} is not sampled")
        try:
            function = np.vectorize(_OUTSIDE_NUMPY[name]) if name in _OUTSIDE_NUMPY else getattr(np, name)
            return self._through(function, name in _LIGHT_TAILED)
        except ValueError, OverflowError:
            raise Unsupported("a sampled quantity is not always defined") from None

    def pivot_weight(self) -> float | None:
        size = np.broadcast_to(abs(self.value), DRAWS)[:64]
        return float(np.mean(np.log(size))) if np.all(size > np.broadcast_to(self.error, DRAWS)[:64]) else None

    def eigenvalues(self, rows: Rows) -> list[Scalar]:
        """Weyl's inequality bounds their errors."""
        cells = [self.sampler.samples(x) for row in rows for x in row]
        size = len(rows)
        self.sampler.arithmetic.spend(OPERATION_STEPS * size**3)
        for cell in cells:
            _require_finite(cell)
        stack = np.stack([np.broadcast_to(x.value, DRAWS) for x in cells], axis=1).reshape(DRAWS, size, size)
        error = sum(x.error + size * ROUNDING * abs(x.value) for x in cells)
        if np.any(abs(stack - stack.transpose(0, 2, 1)).max(axis=(1, 2)) > error):
            raise Unsupported("a random matrix is not symmetric")
        light = all(x.light for x in cells)
        return [Samples(self.sampler, column, error, light) for column in np.linalg.eigvalsh(stack).T]

    def signs(self) -> tuple[Array, Array, Array]:
        """Where it may be negative, zero and positive."""
        _require_finite(self)
        return ~(self.value >= self.error), ~(abs(self.value) > self.error), ~(-self.value >= self.error)


def quietly() -> Any:
    """A context in which NumPy does not warn of values that are not finite, since they are checked at the end."""
    return np.errstate(all="ignore")
