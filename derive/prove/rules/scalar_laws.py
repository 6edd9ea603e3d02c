"""Moments of the usual scalar laws."""

from collections.abc import Sequence
from math import comb, factorial

from flint import fmpq, fmpz

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.functions import falling
from derive.prove.rules.integrals import beta_integral, gamma_integral, integral, kernel_of
from derive.prove.rules.powers import HALF, exp, power
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, Noise, World
from derive.tree import LawKind

MAX_ORDER = 24


def gamma_parameters(kind: LawKind, parameters: Sequence[Scalar]) -> tuple[Scalar, Scalar] | None:
    """The shape and rate, if the law is a gamma law."""
    if kind is LawKind.CHI_SQUARED and not any(parameters[1:]):
        return parameters[0] / 2, Scalar.of(HALF)
    if kind is LawKind.EXPONENTIAL:
        return ONE, parameters[0]
    return (parameters[0], parameters[1]) if kind is LawKind.GAMMA else None


def _rising(world: World, start: Scalar, count: int, alone: bool) -> Scalar:
    """Γ(start + count) / Γ(start). It is a moment, which is finite if and only if start + count is positive."""
    if count >= 0:
        return falling(start + count - 1, count)
    world.need(start + count, POSITIVE, alone and Condition("#1 > 0", (world.lift((start + count) * 2),)))
    return world.divide(ONE, falling(start - 1, -count), True)


def moment(world: World, kind: LawKind, parameters: Sequence[Scalar], order: int, alone: bool = False) -> Scalar:
    """E xᵏ. If the term is `alone` in a mean that is defined, it may be assumed to be finite."""
    if abs(order) > MAX_ORDER:
        raise Stuck("the order of a moment is too high")
    world.cite(Theorem.SCALAR_MOMENTS)
    first, last = parameters[0], parameters[-1]
    if law := gamma_parameters(kind, parameters):
        return _rising(world, law[0], order, alone) * power(world, law[1], Scalar.of(-order))
    if kind is LawKind.BETA:
        return world.divide(_rising(world, first, order, alone), _rising(world, first + last, order, False))
    if kind is LawKind.FISHER:
        scale = world.divide(last, first) ** order
        return scale * _rising(world, first / 2, order, alone) * _rising(world, last / 2, -order, alone)
    if order < 0:
        raise Stuck("a negative moment is not known")
    match kind:
        case LawKind.BERNOULLI:
            return first if order else ONE
        case LawKind.BINOMIAL | LawKind.POISSON:
            factorial_moments = [
                last**k * (falling(first, k) if kind is LawKind.BINOMIAL else ONE) for k in range(order + 1)
            ]
            return sum((m * fmpq(fmpz.stirling_s2(order, k)) for k, m in enumerate(factorial_moments)), ZERO)
        case LawKind.UNIFORM:
            return sum((first**k * last ** (order - k) for k in range(order + 1)), ZERO) / (order + 1)
        case LawKind.STUDENT:
            world.need(first - order, POSITIVE, alone and Condition("#1 > 0", (world.lift(first - order),)))
            half = order // 2
            return (
                ZERO
                if order % 2
                else first**half
                * _rising(world, Scalar.of(HALF), half, False)
                * _rising(world, first / 2, -half, False)
            )
        case LawKind.CHI_SQUARED:
            moments = [ONE]
            for n in range(1, order + 1):
                cumulants = [(first + last * k) * (2 ** (k - 1) * factorial(k - 1)) for k in range(1, n + 1)]
                moments.append(sum((c * moments[n - k] * comb(n - 1, k - 1) for k, c in enumerate(cumulants, 1)), ZERO))
            return moments[order]
    raise Stuck("the moments of this law are not known")


def scalar_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """The mean of xᵏ, times powers, exponentials and logarithms of x where the law has a formula for them."""
    if not core.is_scalar:
        return None
    parameters = [parameter.scalar for parameter in noise.parameters]
    if noise.kind is LawKind.BERNOULLI:
        ends = [substituted(world, core, {noise.atom.code: world.lift(end)}) for end in (ZERO, ONE)]
        world.cite(Theorem.SCALAR_MOMENTS)
        return ends[0] + (ends[1] - ends[0]) * parameters[0]
    if (kernel := kernel_of(world, core.scalar, noise.atom)) is None:
        return None
    order = kernel.power.constant
    plain = not (kernel.square or kernel.complement or kernel.logs)
    if plain and not kernel.slope and order is not None and order.q == 1:
        return world.lift(kernel.scale * moment(world, noise.kind, parameters, int(order), alone))
    world.cite(Theorem.SCALAR_MOMENTS)
    if (law := gamma_parameters(noise.kind, parameters)) and not (kernel.square or kernel.complement):
        top = gamma_integral(world, law[0] + kernel.power, law[1] - kernel.slope, kernel.logs, alone)
        return world.lift(kernel.scale * world.divide(top, gamma_integral(world, *law, 0)))
    if noise.kind is LawKind.BETA and not (kernel.square or kernel.slope):
        top = beta_integral(world, parameters[0] + kernel.power, parameters[1] + kernel.complement, kernel.logs)
        return world.lift(kernel.scale * world.divide(top, beta_integral(world, parameters[0], parameters[1], 0)))
    if plain and not kernel.power:
        growth = (exp(world, kernel.slope) - 1) * parameters[-1]
        if noise.kind is LawKind.POISSON:
            return world.lift(kernel.scale * exp(world, growth))
        if noise.kind is LawKind.BINOMIAL:
            return world.lift(kernel.scale * power(world, growth + 1, parameters[0], True))
    if noise.kind is LawKind.UNIFORM:
        low, high = parameters
        area = integral(world, low, high, lambda x: substituted(world, core, {noise.atom.code: world.lift(x)}, True))
        return None if any(atom.kind == "integral" for atom in area.atoms) else area * world.divide(ONE, high - low)
    return None
