"""Ratios of independent χ² and Gaussian variables, and sums of counts."""

from collections.abc import Sequence

from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.rules.calculus import derivative
from derive.prove.rules.equality import vanishes
from derive.prove.rules.laws import is_chi_squared, is_gaussian
from derive.prove.rules.linear import degrees, varying
from derive.prove.rules.moments import average, leaves
from derive.prove.rules.noise import scalar_law
from derive.prove.rules.powers import HALF, merged, power
from derive.prove.rules.structure import ones
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Noise, World
from derive.tree import LawKind


def has_derived_law(
    world: World, value: Scalar, noises: Sequence[Noise], kind: LawKind, parameters: list[Scalar]
) -> bool:
    if len(leaves(noises)) < len(noises):
        return False
    if kind in (LawKind.POISSON, LawKind.BINOMIAL):
        return _is_count(world, value, noises, kind, parameters)
    if kind not in (LawKind.STUDENT, LawKind.FISHER, LawKind.BETA):
        return False
    ratio = merged(world, value * value) if kind is LawKind.STUDENT else value
    if kind is LawKind.BETA and (
        value == ONE
        or not world.is_nonzero((ratio := value / (ONE - value) * parameters[1] / parameters[0]).denominator)
    ):
        return False
    freedoms = [parameter * (2 if kind is LawKind.BETA else 1) for parameter in parameters]
    # The ratio is top / bottom, scaled so that bottom has mean 1.
    bottom = ONE
    for factor, count in factored(ratio)[1]:
        bottom *= factor**-count if count < 0 and varying(world, factor, [n.atom.code for n in noises]) else ONE
    bottom = world.divide(bottom, average(world, world.lift(bottom), noises).scalar)
    if not is_chi_squared(world, bottom * freedoms[-1], noises, freedoms[-1], ZERO):
        return False
    if kind is LawKind.STUDENT:
        top = merged(world, value * power(world, bottom, Scalar.of(HALF), True))
        fits = is_gaussian(world, world.lift(top), noises, world.lift(ZERO), world.lift(ONE), world.lift(ONE))
    else:
        top = ratio * bottom
        fits = is_chi_squared(world, top * freedoms[0], noises, freedoms[0], ZERO)
    world.cite(Theorem.RATIO_LAWS)
    return fits and _are_independent(world, top, bottom, noises)


def _are_independent(world: World, first: Scalar, second: Scalar, noises: Sequence[Noise]) -> bool:
    """They share no noise; or both are at most quadratic in Gaussians, along orthogonal directions."""
    sides = world.lift(first), world.lift(second)
    shared = [noise for noise in noises if all(noise.atom.code in side.free for side in sides)]
    if not shared:
        return True
    gaussians = [noise for noise in noises if noise.kind is LawKind.NORMAL]
    found = [degrees(world, side, [noise.atom for noise in gaussians]) for side in sides]
    if any(noise not in gaussians for noise in noises) or not all(each and max(each) <= 2 for each in found):
        return False
    overlap = ZERO
    for noise in shared:
        left, right = (derivative(world, side, noise.atom) for side in sides)
        overlap += world.trace(left.T * noise.parameters[0] * right * noise.parameters[1])
    return vanishes(world, world.lift(overlap))


def _is_count(world: World, value: Scalar, noises: Sequence[Noise], kind: LawKind, parameters: list[Scalar]) -> bool:
    """Poisson rates add, and so do numbers of trials that have one chance of success."""
    gaps, total = [], ZERO
    for noise in noises:
        (own, numbers), size = scalar_law(noise), noise.atom.shape.rows
        if own not in ((LawKind.POISSON,) if kind is LawKind.POISSON else (LawKind.BERNOULLI, LawKind.BINOMIAL)):
            return False
        value -= (ones(world, size).T * noise.atom.value).scalar
        total += world.size(size) * (ONE if own is LawKind.BERNOULLI else numbers[0])
        gaps += [numbers[-1] - parameters[-1]] * (kind is LawKind.BINOMIAL)
    world.cite(Theorem.SAMPLE_SUM)
    return all(vanishes(world, world.lift(gap)) for gap in (value, total - parameters[0], *gaps))
