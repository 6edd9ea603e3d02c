"""Means and probabilities of one scalar variable, as integrals or sums against its density."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Matrix
from derive.prove.rules.calculus import Differential
from derive.prove.rules.equality import vanishes
from derive.prove.rules.functions import gamma, pi
from derive.prove.rules.integrals import beta_integral, gamma_integral, integral
from derive.prove.rules.linear import degrees, reachable, varying
from derive.prove.rules.moments import average, covariance, leaves
from derive.prove.rules.powers import HALF, absolute, exp, power, root, tidied
from derive.prove.rules.scalar_laws import gamma_parameters
from derive.prove.rules.signs import NONNEGATIVE, POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.sums import infinity, is_infinite, ranging, summation
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Noise, World
from derive.tree import LawKind


class Density(NamedTuple):
    low: Scalar
    high: Scalar
    at: Callable[[Scalar], Scalar]
    discrete: bool = False


def _normal(world: World, variance: Scalar) -> Density:
    world.need(variance, POSITIVE)
    scale = root(world, pi(world) * variance * 2, -HALF)
    return Density(-infinity(world), infinity(world), lambda x: scale * exp(world, -x * x / variance / 2))


def density_of(world: World, noise: Noise) -> Density:
    if noise.atom.letter or noise.kind in (LawKind.MOMENTS, LawKind.ANY):
        raise Stuck("the density of this law is not known")
    return _density(world, noise.kind, [parameter.scalar for parameter in noise.parameters])


def _density(world: World, kind: LawKind, values: list[Scalar]) -> Density:
    """That of a normal law is centred, and its parameters multiply to its variance."""
    a, b, endless = values[0], values[-1], infinity(world)
    if law := gamma_parameters(kind, values):
        total = gamma_integral(world, *law, 0)
        return Density(ZERO, endless, lambda x: power(world, x, law[0] - 1) * exp(world, -law[1] * x) / total)
    match kind:
        case LawKind.NORMAL:
            return _normal(world, a * b)
        case LawKind.UNIFORM:
            return Density(a, b, lambda x: world.divide(ONE, b - a))
        case LawKind.BETA:
            total = beta_integral(world, a, b, 0)
            return Density(ZERO, ONE, lambda x: power(world, x, a - 1) * power(world, ONE - x, b - 1) / total)
        case LawKind.STUDENT:
            total = beta_integral(world, Scalar.of(HALF), a / 2, 0) * root(world, a, HALF)
            return Density(-endless, endless, lambda x: power(world, x * x / a + 1, -(a + 1) / 2) / total)
        case LawKind.POISSON:
            return Density(ZERO, endless, lambda k: power(world, a, k) * exp(world, -a) / gamma(world, k + 1), True)
        case LawKind.BINOMIAL | LawKind.BERNOULLI:
            trials = a if kind is LawKind.BINOMIAL else ONE

            def mass(k: Scalar) -> Scalar:
                ways = gamma(world, trials + 1) / gamma(world, k + 1) / gamma(world, trials - k + 1)
                return ways * power(world, b, k) * power(world, ONE - b, trials - k)

            return Density(ZERO, trials, mass, True)
    raise Stuck("the density of this law is not known")


def _against(world: World, density: Density, body: Callable[[Scalar], Matrix]) -> Matrix:
    total = summation if density.discrete else integral
    value = total(world, density.low, density.high, lambda x: body(x) * density.at(x))
    if any(atom.kind in ("integral", "sum") for atom in reachable(world, value)):
        raise Stuck("a mean has no closed form")
    world.cite(Theorem.DENSITIES)
    return value


def mean_within(world: World, value: Matrix, noise: Noise, margins: Sequence[Matrix] = ()) -> Matrix:
    """The mean of the value, taken as zero unless all the margins, which are linear in the noise, are positive."""
    density = _restricted(world, density_of(world, noise), noise.atom.code, margins)
    if density is None:
        return world.lift(ZERO, value.shape)
    return _against(world, density, lambda x: substituted(world, value, {noise.atom.code: world.lift(x)}, True))


def _restricted(world: World, density: Density, code: int, margins: Sequence[Matrix]) -> Density | None:
    """None if nothing of the support is left."""

    def at_most(small: Scalar, large: Scalar) -> bool:
        if is_infinite(world, small) or is_infinite(world, large):
            return small == -infinity(world) or large == infinity(world)
        return world.signs.shows(large - small, NONNEGATIVE)

    for margin in margins:
        line = margin.scalar.linear_in(code)
        if density.discrete or not line or any(varying(world, part, [code]) for part in line):
            raise Stuck("an event is not an interval of a continuous variable")
        rising = world.is_positive(line[0])
        world.need(line[0] if rising else -line[0], POSITIVE)
        edge = -line[1] / line[0]
        below, above = at_most(edge, density.low), at_most(density.high, edge)
        if above if rising else below:
            return None
        if not (below or above):
            if not (at_most(density.low, edge) and at_most(edge, density.high)):
                raise Stuck("an end of an event may lie outside the support")
            density = density._replace(low=edge) if rising else density._replace(high=edge)
    return density


def _two_sided(world: World, margin: Scalar) -> tuple[bool, list[Scalar]] | None:
    """Whether the event is |u| > r, not |u| < r, for some r ≥ 0; and the margins of its two tails."""
    for atom in world.lift(margin).atoms:
        if atom.kind == "power" and (line := margin.linear_in(atom.code)) and line[0].constant:
            inner = factored(atom.arguments[0].scalar)[1][:1]
            radius = -line[1] / line[0]
            if (
                inner
                and absolute(world, u := inner[0][0]) == atom.value.scalar
                and world.signs.shows(radius, NONNEGATIVE)
            ):
                return line[0].constant > 0, [u - radius, -u - radius]
    return None


def chance_of(world: World, margins: Sequence[Matrix], noises: Sequence[Noise]) -> Matrix:
    """That all the margins are positive. One that is affine in Gaussians is a Gaussian itself."""
    if len(margins) == 1 and (sides := _two_sided(world, margins[0].scalar)) is not None:
        tails = sum((chance_of(world, [world.lift(tail)], noises) for tail in sides[1]), world.lift(ZERO))
        return tails if sides[0] else world.lift(ONE) - tails
    noises = [noise for noise in noises if any(noise.atom.code in margin.free for margin in margins)]
    gaussian = len(leaves(noises)) == len(noises) and all(noise.kind is LawKind.NORMAL for noise in noises)
    if len(margins) == 1 and gaussian and max(degrees(world, margins[0], [n.atom for n in noises]) or {0}) == 1:
        density = _normal(world, covariance(world, margins[0], margins[0], noises).scalar)
        return _against(
            world, density._replace(low=-average(world, margins[0], noises).scalar), lambda x: world.lift(ONE)
        )
    return mean_within(world, world.lift(ONE), only(noises), margins)


def mass_at(world: World, gap: Matrix, noise: Noise) -> Matrix:
    """The probability that the gap, which is linear in the noise, is zero."""
    density, line = density_of(world, noise), gap.scalar.linear_in(noise.atom.code)
    if not line or any(varying(world, part, [noise.atom.code]) for part in line):
        raise Stuck("an event is not one value of a variable")
    place = world.divide(-line[1], line[0])
    world.cite(Theorem.DENSITIES)
    if not density.discrete:
        return world.lift(ZERO)
    if not world.is_integer(place):
        raise Stuck("a value may not be an integer")
    world.need(place, NONNEGATIVE)
    world.need(ZERO if is_infinite(world, density.high) else density.high - place, NONNEGATIVE)
    return tidied(world, world.lift(density.at(place)))


def has_density(world: World, value: Scalar, noise: Noise, kind: LawKind, parameters: list[Scalar]) -> bool:
    """A monotone function of one variable has the law whose density, carried back, is that of the variable."""
    own, target, code = density_of(world, noise), _density(world, kind, parameters), noise.atom.code
    if own.discrete != target.discrete:
        return False
    with ranging(world, "sum" if own.discrete else "integral", own.low, own.high) as place:
        image = substituted(world, world.lift(value), {code: place.value}).scalar
        slope = Differential(world, place, world.lift(ONE)).scalar(image)
        slope = slope if world.is_positive(slope) else -slope
        world.need(slope, POSITIVE)
        if own.discrete and not (slope == ONE and world.is_integer(image)):
            return False
        for end, side in ((target.low, 1), (target.high, -1)):
            if not is_infinite(world, end):
                world.need((image - end) * side, NONNEGATIVE if own.discrete else POSITIVE)
        world.cite(Theorem.DENSITIES)
        return vanishes(world, world.lift(target.at(image) * slope - own.at(place.value.scalar)))


def only(noises: Sequence[Noise]) -> Noise:
    if len(noises) != 1:
        raise Stuck("only an event about one variable is worked out")
    return noises[0]
