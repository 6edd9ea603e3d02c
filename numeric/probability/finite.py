"""Laws with finitely many outcomes, and how to build one that has a given mean and covariance exactly."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import prod
from random import Random

from flint import fmpq, fmpq_mat

from numeric.arithmetic import Arithmetic
from numeric.errors import Undefined
from numeric.values import ONE, ZERO, Rows, Scalar

Outcomes = list[tuple[fmpq, list[fmpq]]]  # each a probability and a vector

# How many standard deviations from the mean an outcome is put: the far ones make a law skewed and heavy.
_DISTANCES = (fmpq(1), fmpq(2), fmpq(1, 2), fmpq(3), fmpq(1), fmpq(1, 10), fmpq(5), fmpq(30))
_FAR_DISTANCES = (fmpq(100), fmpq(10**4), fmpq(10**12))
_REACHES = (fmpq(2), fmpq(3), fmpq(3, 2), fmpq(4), fmpq(5), fmpq(10), fmpq(1000))
MODERATE_BELOW = 12
FEWEST_OUTCOMES_BELOW = 8


class FiniteLaw:
    """A law on vectors whose outcomes are built only when the raw moments `first` and `second` do not suffice."""

    def __init__(
        self, size: int, build: Callable[[], Outcomes], first: list[Scalar] | None = None, second: Rows | None = None
    ) -> None:
        self.size, self._build, self._first, self._second = size, build, first, second

    @cached_property
    def outcomes(self) -> Outcomes:
        return self._build()

    def moment(self, arithmetic: Arithmetic, exponents: tuple[int, ...]) -> Scalar:
        places = [place for place, exponent in enumerate(exponents) for _ in range(exponent)]
        if not places:
            return ONE
        if len(places) == 1 and self._first is not None:
            return self._first[places[0]]
        if len(places) == 2 and self._second is not None:
            return self._second[places[0]][places[1]]
        arithmetic.spend(len(self.outcomes) * len(places) * (4 + self.size) // 16)  # the numbers grow with the size
        return sum((prod((vector[place] for place in places), start=chance) for chance, vector in self.outcomes), ZERO)


def preimage(covariance: fmpq_mat, deviation: fmpq_mat) -> fmpq_mat | None:
    """A solution u of `covariance u = deviation`. There is one when some law with this covariance can deviate so."""
    size = covariance.nrows()
    reduced, rank = fmpq_mat(
        [[*row, x] for row, x in zip(covariance.tolist(), deviation.entries(), strict=True)]
    ).rref()
    solution = fmpq_mat(size, 1)
    for row in reduced.tolist()[:rank]:
        pivot = next(column for column, x in enumerate(row) if x)
        if pivot == size:
            return None
        solution[pivot, 0] = row[size]
    return solution


def matching_law(
    mean: fmpq_mat, covariance: fmpq_mat, including: Sequence[fmpq_mat], intricacy: int, rng: Random
) -> Outcomes:
    """A law with this mean and covariance that can take each value of `including`.

    Outcomes are peeled off one at a time. One at a squared Mahalanobis distance q can have any probability up to
    1/(1 + q), and that largest one lowers the rank of what remains. Intricacy 0 and 1 give the shortest numbers,
    symmetric and skewed; beyond that the directions and distances are random, and later the number of outcomes.
    """
    if intricacy >= MODERATE_BELOW and intricacy % 3 == 1 and not including:
        return _sparse_law(mean, covariance, _REACHES[intricacy // 3 % len(_REACHES)])
    chances: dict[tuple[fmpq, ...], fmpq] = {}
    remaining, spare = ONE, rng.randrange(3) if intricacy >= FEWEST_OUTCOMES_BELOW else 0
    pending = list({tuple(value.entries()): value for value in including}.values())
    while covariance or pending:
        if pending:
            deviation = pending.pop() - mean
            if (direction := preimage(covariance, deviation)) is None:
                raise Undefined("a value is impossible under a law with these moments")
            if not covariance:
                continue
        else:
            direction = _direction(covariance, intricacy, rng)
            deviation = covariance * direction
        distance = (direction.transpose() * deviation)[0, 0]
        chance = 1 / (1 + distance)
        if pending or spare > 0 or not distance:
            chance, spare = fmpq(1, (distance.ceil() + 2) * (len(pending) + 1)), spare - 1
        key = tuple((mean + deviation).entries())
        chances[key] = chances.get(key, ZERO) + remaining * chance
        odds = chance / (1 - chance)
        mean = mean - deviation * odds
        covariance = (covariance - deviation * deviation.transpose() * odds) / (1 - chance)
        remaining *= 1 - chance
    key = tuple(mean.entries())
    chances[key] = chances.get(key, ZERO) + remaining
    return [(chance, list(vector)) for vector, chance in chances.items()]


def _sparse_law(mean: fmpq_mat, covariance: fmpq_mat, reach: fmpq) -> Outcomes:
    """Mostly at its mean, and otherwise far out along one axis, either way. Such laws make Chebyshev's bound tight."""
    axes = []
    while covariance:
        direction = _direction(covariance, 0, Random(0))
        deviation = covariance * direction
        axes.append((deviation, distance := (direction.transpose() * deviation)[0, 0]))
        covariance = covariance - deviation * deviation.transpose() / distance
    total = sum((1 / distance for _, distance in axes), ZERO)
    while total >= reach**2:
        reach *= 2
    outcomes = [(1 / (2 * reach**2 * q), (mean + v * side).entries()) for v, q in axes for side in (reach, -reach)]
    return [(1 - total / reach**2, mean.entries()), *outcomes]


def possible_mean(second_moment: fmpq_mat, rng: Random) -> fmpq_mat:
    """A mean that leaves a covariance of the same rank."""
    if not second_moment:
        return fmpq_mat(second_moment.nrows(), 1)
    direction = _unit(second_moment, _generic_direction(second_moment, rng))
    return second_moment * direction * rng.choice((fmpq(1, 2), fmpq(3, 5), fmpq(4, 5)))


def _direction(covariance: fmpq_mat, intricacy: int, rng: Random) -> fmpq_mat:
    if intricacy > 1:
        far = intricacy >= MODERATE_BELOW and intricacy % 3 == 0
        distance = rng.choice(_FAR_DISTANCES if far else _DISTANCES) * rng.choice((-1, 1))
        return _unit(covariance, _generic_direction(covariance, rng)) * distance
    axis = fmpq_mat(covariance.nrows(), 1)
    axis[next(i for i in range(covariance.nrows()) if covariance[i, i]), 0] = 1
    return _unit(covariance, axis) * (intricacy + 1)


def _generic_direction(covariance: fmpq_mat, rng: Random) -> fmpq_mat:
    while True:
        direction = fmpq_mat([[rng.randint(-2, 2)] for _ in range(covariance.nrows())])
        if covariance * direction:
            return direction


def _unit(covariance: fmpq_mat, direction: fmpq_mat) -> fmpq_mat:
    """Scaled so that its variance is 1 if that is rational, and otherwise between 1/16 and 1."""
    variance = (direction.transpose() * covariance * direction)[0, 0]
    root = fmpq(variance.p.isqrt(), variance.q.isqrt())
    if root * root != variance:
        root = fmpq(2) ** ((variance.p.bit_length() - variance.q.bit_length() + 2) // 2)
        if root * root >= 4 * variance:
            root /= 2
    return direction / root
