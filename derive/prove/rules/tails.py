"""Upper bounds on P(D ≥ 0)."""

import contextlib
from collections.abc import Iterator

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.linear import bound_by, degrees, separated
from derive.prove.rules.matrix_functions import eigenvalue
from derive.prove.rules.moments import average, leaves
from derive.prove.rules.noise import scalar_law
from derive.prove.rules.powers import exp, tidied
from derive.prove.rules.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from derive.prove.rules.structure import ones
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.wishart import gram_of
from derive.prove.rules.world import Noise, World
from derive.tree import LawKind


def tail_bounds(world: World, probability: Atom, side: int) -> Iterator[Scalar]:
    """Bounds on the probability (side 1) or on its complement (side -1)."""
    margin = probability.arguments[0] * Scalar.of(side)
    noises = [world.noises[atom.code] for atom in bound_by(world, probability)]
    codes = [noise.atom.code for noise in noises]
    moving = sum(
        (a * core for a, core, _ in separated(world, margin, codes) if not core.free.isdisjoint(codes)), margin * ZERO
    )
    for rule in (_bernstein, _chebyshev, _markov, _chernoff, _of_count):
        cites = dict(world.cites)
        with contextlib.suppress(Stuck):
            yield from rule(world, moving, (moving - margin).scalar, noises)
        world.cites = cites
    yield ONE


def _mean(world: World, value: Matrix, noises: list[Noise]) -> Scalar:
    return average(world, value, noises).scalar


def _chernoff(world: World, moving: Matrix, threshold: Scalar, noises: list[Noise]) -> Iterator[Scalar]:
    """For a centred Gaussian, or its absolute value."""
    sides, square = 1, tidied(world, moving * moving)
    if degrees(world, moving, [noise.atom for noise in noises]) is None:
        factors = factored(square.scalar)[1]
        linear = [
            f for f, count in factors if count == 2 and degrees(world, world.lift(f), [n.atom for n in noises]) == {1}
        ]
        sides, moving = 2, world.lift(linear[0] if linear else ZERO)
    codes = {noise.atom.code for noise in noises}
    plain = len(leaves(noises)) == len(noises) and all(noise.kind is LawKind.NORMAL for noise in noises)
    if (
        plain
        and [degrees(world, part, [noise.atom for noise in noises]) for part in (moving, square)] == [{1}, {2}]
        and not world.lift(square.scalar / (moving * moving).scalar).free & codes
    ):
        world.need(threshold, NONNEGATIVE)
        exponent = world.divide(threshold * threshold, _mean(world, square, noises) * 2)
        world.cite(Theorem.CHERNOFF)
        yield exp(world, -exponent) * sides
        yield exp(world, -exponent) * sides / 2


def _of_count(world: World, moving: Matrix, threshold: Scalar, noises: list[Noise]) -> Iterator[Scalar]:
    """For a multiple of a number of successes, which is a sum of independent bounded terms."""
    if len(noises) != 1 or (law := scalar_law(noises[0]))[0] not in (LawKind.BERNOULLI, LawKind.BINOMIAL):
        return
    atom, chance = noises[0].atom, law[1][-1]
    trials = world.size(atom.shape.rows) * (law[1][0] if law[0] is LawKind.BINOMIAL else ONE)
    step = moving.scalar / (ones(world, atom.shape.rows).T * atom.value).scalar
    if atom.code in world.lift(step).free:
        return
    gap, rising = threshold - step * trials * chance, world.is_positive(step)
    world.need(step, POSITIVE if rising else NEGATIVE)
    world.need(gap, POSITIVE)
    cites = dict(world.cites)
    world.cite(Theorem.HOEFFDING)
    yield exp(world, -world.divide(gap * gap * 2, trials * step * step))
    world.cites = cites
    ceiling, variance = step * (ONE - chance if rising else -chance), step * step * trials * chance * (ONE - chance)
    world.cite(Theorem.BERNSTEIN)
    yield exp(world, -world.divide(gap * gap / 2, variance + ceiling * gap / 3))


def _chebyshev(world: World, moving: Matrix, threshold: Scalar, noises: list[Noise]) -> Iterator[Scalar]:
    mean = _mean(world, moving, noises)
    gap = tidied(world, world.lift(threshold - mean)).scalar
    world.need(gap, POSITIVE)
    variance = _mean(world, moving * moving, noises) - mean * mean
    world.cite(Theorem.CHEBYSHEV)
    world.tell(
        "The threshold lies $#1$ above the mean, and the variance is $#2$.", world.lift(gap), world.lift(variance)
    )
    yield variance / (gap * gap)
    yield variance / (variance + gap * gap)  # Cantelli's one-sided form


def _markov(world: World, moving: Matrix, threshold: Scalar, noises: list[Noise]) -> Iterator[Scalar]:
    """For the variable, for its square, and for the completed square (x - c)² if it is a quadratic in disguise."""
    shifts = [ZERO] + [
        square - moving.scalar for square in world.signs.known if square.top.keys() >= moving.scalar.top.keys()
    ]
    for exponent in (2, 1):
        for shift in shifts:
            value, level = moving + world.lift(shift), threshold + shift
            if (
                not world.lift(shift).free & {n.atom.code for n in noises}
                and world.is_positive(level)
                and (exponent == 2 or world.signs.shows(value.scalar, NONNEGATIVE))
            ):
                mean = _mean(world, world.lift(value.scalar**exponent), noises)
                world.cite(Theorem.CHEBYSHEV if exponent == 2 else Theorem.MARKOV)
                world.tell("The moment to compare with the threshold is $#1$.", world.lift(mean))
                yield mean / level**exponent


def _bernstein(world: World, moving: Matrix, threshold: Scalar, noises: list[Noise]) -> Iterator[Scalar]:
    """For λmax(C - κ ZᵀZ) with Gaussian rows z: each term κ(Σ - z zᵀ) has mean zero and lies below κ λmax(Σ)."""
    if len(noises) != 1 or noises[0].kind is not LawKind.NORMAL or not (gram := gram_of(world, noises[0])):
        return
    matrix = moving
    if not gram.matrix.is_scalar:
        atom = next((atom for atom in moving.atoms if atom.kind in ("largest", "smallest")), None)
        if (
            atom is None
            or not (line := moving.scalar.linear_in(atom.code))
            or line[1]
            or atom.arguments[0].shape != gram.matrix.shape
        ):
            return
        world.need(line[0], POSITIVE if atom.kind == "largest" else NEGATIVE)
        if noises[0].atom.code in world.lift(line[0]).free:
            return
        matrix = atom.arguments[0] * line[0]
    weight = -matrix.terms.get(min(gram.matrix.terms), ZERO) / next(iter(gram.matrix.terms.values()))
    rest = matrix + (gram.matrix - gram.scale * gram.freedom) * weight
    if any(rest.terms) or noises[0].atom.code in rest.free | world.lift(weight).free:
        return
    level, spread = threshold - rest.scalar, gram.scale
    world.need(weight, POSITIVE)
    world.need(level, NONNEGATIVE)
    ceiling = eigenvalue(world, spread, True) * weight
    variance = eigenvalue(world, spread * spread + spread * world.trace(spread), True) * weight**2 * gram.freedom
    exponent = world.divide(level * level / 2, variance + ceiling * level / 3)
    world.cite(Theorem.BERNSTEIN)
    world.tell(
        "The independent terms have mean zero, lie below $#1$, and have total variance $#2$.",
        world.lift(ceiling),
        world.lift(variance),
    )
    yield world.size(spread.shape.rows) * exp(world, -exponent)
