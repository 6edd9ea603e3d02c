"""Factoring a covariance without roots, conditioning on a linear statistic, and absorbing an exponential."""

from math import factorial

from flint import fmpq, fmpq_mat

from numeric.errors import Undefined, Unsupported
from numeric.linear import power
from numeric.probability.laws import TWO, Beta, Gamma, Normal, require_convergence
from numeric.probability.noise import Noise, Ring
from numeric.spectral import definiteness
from numeric.values import HALF, ONE, ZERO, Rows, Scalar, divide, dot, is_zero, level, reciprocal, standard_part

NOT_A_COVARIANCE = "a covariance is not positive semidefinite"


def factored(covariance: Rows) -> tuple[Rows, list[Scalar]]:
    """A unit lower triangular L and the diagonal of D in L D Lᵀ. Symbolic and random entries are taken on trust."""
    size = len(covariance)
    work = [list(row[: i + 1]) for i, row in enumerate(covariance)]
    for i, row in enumerate(work):
        for j in range(i):
            above = covariance[j][i]
            if type(above) is not fmpq or type(row[j]) is not fmpq or above != row[j]:
                if _is_negative(above - row[j]) or _is_negative(row[j] - above):
                    raise Undefined(NOT_A_COVARIANCE)
                row[j] = (row[j] + above) * HALF
    variances = []
    for j in range(size):
        variance, work[j][j] = work[j][j], ONE
        variances.append(variance)
        below = [(i, work[i][j]) for i in range(j + 1, size) if not is_zero(work[i][j])]
        if _is_negative(variance) or (below and is_zero(variance)):
            raise Undefined(NOT_A_COVARIANCE)
        scale = reciprocal(variance) if below else ONE
        for place, (i, x) in enumerate(below):
            work[i][j] = x * scale
            for k, y in below[: place + 1]:
                work[i][k] = work[i][k] - work[i][j] * y
    return [row + [ZERO] * (size - len(row)) for row in work], variances


def _is_negative(x: Scalar) -> bool:
    x = standard_part(x)
    return not level(x) and bool(x < 0)


def conditioning(ring: Ring, statistic: Scalar, value: Scalar) -> dict[int, Scalar]:
    """What to put for the normal variables, to give them their law where an affine statistic has this value."""
    if not ring.owns(statistic := ring.lowered(ring.collapsed(statistic))):
        if type(gap := statistic - value) is fmpq and gap:
            raise Undefined("the condition is impossible")
        return {}
    ring.require_unguarded(statistic.top, statistic.bottom)
    indices = sorted(ring.sources(statistic.top))
    slopes = [ring.lowered(ring.quotient(statistic.top.derivative(index), statistic.bottom)) for index in indices]
    if (
        ring.derived(statistic.top)
        or any(map(ring.owns, slopes))
        or ring.sources(statistic.bottom)
        or not all(isinstance(ring.law_of(index), Normal) for index in indices)
    ):
        raise Unsupported("a condition is neither discrete nor linear in normal variables")
    covariances = [slope * ring.law_of(index).variance for index, slope in zip(indices, slopes, strict=True)]
    precision, surprise = reciprocal(dot(covariances, slopes)), value - statistic
    return {i: ring.variable(i) + surprise * (c * precision) for i, c in zip(indices, covariances, strict=True)}


def tilted(ring: Ring, factor: Scalar, exponent: Scalar, held: frozenset[int] = frozenset()) -> Scalar | None:
    """A scalar with the mean of `factor exp(exponent)` in which each exponential is of one variable, or None.

    An exponential is absorbed into a law where that leaves the law in its family. `held` variables count as constants.
    """
    arithmetic = ring.arithmetic

    def varies(x: Scalar) -> bool:
        return ring.owns(x) and not ring.sources(x.top, x.bottom) <= held

    top, bottom = ring.parts(exponent)
    if ring.derived(top) or not ring.sources(bottom) <= held:
        return None
    indices = sorted(ring.sources(top) - held, key=lambda i: (not isinstance(ring.law_of(i), Normal), i))
    for index in indices:
        top, bottom = ring.parts(exponent)
        terms = [ring.lowered(ring.quotient(part, bottom)) for part in ring.coefficients(top, index)] + [ZERO] * 3
        law, (exponent, linear, square) = ring.law_of(index), terms[:3]
        quadratic = all(map(is_zero, terms[3:])) and not varies(square)
        if isinstance(law, Normal) and quadratic:
            shrinkage = _shrinkage(ring, square * law.variance * TWO)
            variance = divide(law.variance, shrinkage)
            moved = ring.draw(Normal(variance)) + linear * variance
            exponent = exponent + linear * linear * variance * HALF
            factor = ring.substitute(factor, {index: moved}) * arithmetic.power(shrinkage, -HALF)
        elif any(map(varies, terms[1:])):
            return None
        elif isinstance(law, Gamma) and quadratic and is_zero(terms[3 - law.degree]):
            shrinkage = _shrinkage(ring, terms[law.degree] * law.scale)
            moved = ring.draw(Gamma(law.shape, divide(law.scale, shrinkage), law.degree))
            factor = ring.substitute(factor, {index: moved}) * arithmetic.power(shrinkage, -law.shape)
        elif len(indices) == 1 or held:
            return None
        else:
            factor = factor * ring.call("exp", ring.quotient(top - top.subs({index: 0}), bottom))
    return factor * ring.call("exp", exponent)


def _shrinkage(ring: Ring, growth: Scalar) -> Scalar:
    if not ring.owns(growth):
        require_convergence(ring.arithmetic, ONE - growth)
    return ONE - growth


def by_laplace_transform(x: Noise, knot: frozenset[int]) -> Scalar | None:
    """For a divisor qᵏ, with q a positive quadratic in normal variables: 1/qᵏ is the integral of tᵏ⁻¹ exp(-tq)/Γ(k).

    The result has the same mean, and only t = u/(1 - u) in its functions, with u uniform.
    """
    ring, indices = x.ring, sorted(knot)
    factors = [(factor, times) for factor, times in ring.factors(x.bottom) if ring.sources(factor) & knot]
    if len(factors) != 1 or any(f.sources & knot for f in ring.derived(x.top, x.bottom).values()):
        return None
    ((form, order),) = factors
    if form.total_degree() != 2 or ring.used(form) != indices or not all(type(ring.law_of(i)) is Normal for i in knot):
        return None
    slopes = [form.derivative(i) for i in indices]
    hessian = [[ring.fraction(slope.derivative(j)) for j in indices] for slope in slopes]
    *linear, constant = (ring.fraction(p.subs(dict.fromkeys(indices, 0))) for p in (*slopes, form))
    bordered = fmpq_mat([[*row, b] for row, b in zip(hessian, linear, strict=True)] + [[*linear, 2 * constant]])
    rank = fmpq_mat(hessian).rank()
    # The mean must converge absolutely: q stays away from zero, or vanishes only on a thin enough set.
    if definiteness(bordered) < 0 or (bordered.rank() == rank and rank <= 2 * order):
        return None
    held = frozenset((len(ring.variables),))
    stretch = reciprocal(ONE - ring.draw(Beta(ONE, ONE)))
    time = stretch - ONE
    weight = power(time, order - 1) * stretch * stretch * fmpq(1, factorial(order - 1))
    return tilted(ring, ring.fraction(x.top, x.bottom / form**order) * weight, -time * ring.fraction(form), held)
