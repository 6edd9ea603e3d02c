"""Factoring a covariance without roots, conditioning on a linear statistic, and absorbing an exponential."""

from __future__ import annotations

from flint import fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.probability.laws import DIVERGES, TWO, Gamma, Normal
from numeric.probability.noise import Ring
from numeric.values import HALF, ONE, ZERO, Rows, Scalar, divide, dot, is_zero, level, reciprocal, sign, standard_part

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
    if not ring.owns(statistic := ring.lowered(statistic)):
        if type(gap := statistic - value) is fmpq and gap:
            raise Undefined("the condition is impossible")
        return {}
    ring.require_unguarded(statistic.top, statistic.bottom)
    indices = sorted(ring.sources(statistic.top))
    slopes = [ring.quotient(statistic.top.derivative(index), statistic.bottom) for index in indices]
    if (
        ring.derived(statistic.top)
        or any(ring.owns(ring.lowered(slope)) for slope in slopes)
        or ring.sources(statistic.bottom)
        or not all(isinstance(ring.law_of(index), Normal) for index in indices)
    ):
        raise Unsupported("a condition is neither discrete nor linear in normal variables")
    covariances = [slope * ring.law_of(index).variance for index, slope in zip(indices, slopes, strict=True)]
    variance = dot(covariances, slopes)
    # The reciprocal of a constant of the ring is a new one, which would not cancel against the old.
    precision = ring.fraction(variance.bottom, variance.top) if ring.owns(variance) else reciprocal(variance)
    surprise = (value - statistic) * precision
    return {i: ring.variable(i) + covariance * surprise for i, covariance in zip(indices, covariances, strict=True)}


def tilted(ring: Ring, factor: Scalar, exponent: Scalar) -> Scalar | None:
    """A scalar with the mean of `factor exp(exponent)` in which each exponential is of one variable, or None.

    An exponential is absorbed into a law where that leaves the law in its family.
    """
    arithmetic = ring.arithmetic
    if ring.owns(exponent) and (ring.derived(exponent.top) or ring.sources(exponent.bottom)):
        return None
    indices = sorted(ring.sources(ring.parts(exponent)[0]), key=lambda i: not isinstance(ring.law_of(i), Normal))
    for index in indices:
        top, bottom = ring.parts(exponent)
        terms = [ring.lowered(ring.quotient(part, bottom)) for part in ring.coefficients(top, index)] + [ZERO] * 2
        law, (exponent, linear, square) = ring.law_of(index), (terms + [ZERO])[:3]
        quadratic = all(map(is_zero, terms[3:])) and not ring.owns(square)
        if isinstance(law, Normal) and quadratic:
            shrinkage = _shrinkage(arithmetic, square * law.variance * TWO)
            variance = divide(law.variance, shrinkage)
            moved = ring.draw(Normal(variance)) + linear * variance
            exponent = exponent + linear * linear * variance * HALF
            factor = ring.substitute(factor, {index: moved}) * arithmetic.power(shrinkage, -HALF)
        elif any(map(ring.owns, terms[1:])):
            return None
        elif isinstance(law, Gamma) and quadratic and is_zero(terms[3 - law.degree]):
            shrinkage = _shrinkage(arithmetic, terms[law.degree] * law.scale)
            moved = ring.draw(Gamma(law.shape, divide(law.scale, shrinkage), law.degree))
            factor = ring.substitute(factor, {index: moved}) * arithmetic.power(shrinkage, -law.shape)
        elif len(indices) == 1:
            return None
        else:
            factor = factor * ring.call("exp", ring.quotient(top - top.subs({index: 0}), bottom))
    return factor * ring.call("exp", exponent)


def _shrinkage(arithmetic: Arithmetic, growth: Scalar) -> Scalar:
    if not arithmetic.symbolic and sign(standard_part(ONE - growth)) <= 0:
        raise Divergent(DIVERGES)
    return ONE - growth
