"""Reducing functions of several variables to one, when they are functions of a linear form or of a squared radius."""

from collections.abc import Callable

from flint import fmpq, fmpq_mat

from numeric.linear import diagonal, trace
from numeric.probability.gaussian import conditioning
from numeric.probability.laws import Gamma, Normal
from numeric.probability.noise import Noise, Ring
from numeric.probability.polynomials import Polynomial
from numeric.values import ZERO, Scalar, divide, dot, is_zero, reciprocal

# The statistic in terms of a new variable, and what becomes of a polynomial when the statistic is so given.
Reduction = tuple[Scalar, Callable[[Polynomial], Scalar]]


def on_one_statistic(x: Noise, knot: frozenset[int]) -> Scalar | None:
    """A scalar with the same mean, whose functions and divisors of the variables in `knot` are of one new variable."""
    ring = x.ring
    functions = {index: f for index, f in ring.derived(x.top, x.bottom).items() if f.sources <= knot}
    inside, outside = ring.separated(x.bottom, knot)
    leaves = [part for f in functions.values() for part in (f.argument.top, f.argument.bottom)] + [inside]
    factors = (factor for leaf in (*leaves[:-1], x.bottom) for factor, _ in ring.factors(leaf))
    statistic = _candidate(ring, next(factor for factor in factors if ring.sources(factor) & knot), knot)
    reduction = statistic and (_linear(ring, statistic, knot) or _radial(ring, statistic, knot))
    if not reduction:
        return None
    expansions = [_in_powers_of(ring, leaf, statistic, knot) for leaf in leaves]
    if None in expansions:
        return None
    value, conditional = reduction
    renewed: dict[int, Scalar] = {}

    def rewritten(leaf: Polynomial) -> Scalar:
        total = ZERO
        for coefficient in reversed(expansions[leaves.index(leaf)] or []):
            total = total * value + ring.substitute(ring.fraction(coefficient), renewed)
        return total

    for index, f in functions.items():
        renewed[index] = ring.call(f.name, divide(rewritten(f.argument.top), rewritten(f.argument.bottom)), f.exponent)
    top = ZERO
    for exponents, coefficient in ring.split(x.top, functions).items():
        kernel = ring.substitute(ring.fraction(ring.monomial(list(functions), exponents)), renewed)
        top = top + conditional(coefficient) * kernel
    return top * reciprocal(rewritten(inside)) * ring.fraction(ring.one, outside)


def _candidate(ring: Ring, leaf: Polynomial, knot: frozenset[int]) -> Polynomial | None:
    """If the leaf is a polynomial in a homogeneous statistic, its highest terms are a power of that statistic."""
    indices = sorted(knot)
    weights = [2 if isinstance(law := ring.law_of(i), Gamma) and law.degree == 1 else 1 for i in indices]
    by_degree: dict[int, Polynomial] = {}
    for exponents, coefficient in ring.split(leaf, indices).items():
        degree = sum(w * e for w, e in zip(weights, exponents, strict=True))
        by_degree[degree] = coefficient * ring.monomial(indices, exponents) + by_degree.get(degree, 0)
    found = [factor for factor, _ in ring.factors(by_degree[max(by_degree)]) if ring.sources(factor)]
    return found[0] if len(found) == 1 and ring.sources(found[0]) == knot and not ring.derived(found[0]) else None


def _in_powers_of(ring: Ring, leaf: Polynomial, base: Polynomial, knot: frozenset[int]) -> list[Polynomial] | None:
    coefficients = []
    while leaf:
        ring.spend(len(leaf) * len(base))
        leaf, remainder = divmod(leaf, base)
        if not knot.isdisjoint(ring.used(remainder)):
            return None
        coefficients.append(remainder)
    return coefficients


def _linear(ring: Ring, statistic: Polynomial, knot: frozenset[int]) -> Reduction | None:
    indices = sorted(knot)
    slopes = [ring.lowered(ring.fraction(statistic.derivative(index))) for index in indices]
    if any(map(ring.owns, slopes)) or not all(isinstance(ring.law_of(index), Normal) for index in indices):
        return None
    value = ring.draw(Normal(dot([s * s for s in slopes], [ring.law_of(index).variance for index in indices])))
    moved = conditioning(ring, ring.fraction(statistic), value)
    return value, lambda polynomial: ring.substitute(ring.fraction(polynomial), moved)


def _radial(ring: Ring, statistic: Polynomial, knot: frozenset[int]) -> Reduction | None:
    """For a sum of gamma variables of one scale, squared normal ones among them: direction and radius are independent.

    So a term of degree j in the variables that the radius r measures has the conditional mean E[term] rʲ / E[rʲ].
    """
    normals = [index for index in sorted(knot) if isinstance(ring.law_of(index), Normal)]
    gammas = [index for index in sorted(knot) if isinstance(ring.law_of(index), Gamma)]
    if len(normals) + len(gammas) < len(knot) or set(ring.used(statistic)) != knot:
        return None
    shape, scales, quadratic = ZERO, list[Scalar](), statistic
    for index in gammas:
        law = ring.law_of(index)
        quadratic, *others, last = ring.coefficients(quadratic, index)
        if any(others) or len(others) + 1 != law.degree or not last.is_constant():
            return None
        shape, scales = shape + law.shape, [*scales, law.scale * last.leading_coefficient()]
    projection = fmpq_mat(0, 0)
    if normals:
        variances = [ring.law_of(index).variance for index in normals]
        if any(sum(exponents) != 2 for exponents in quadratic.monoms()) or any(type(v) is not fmpq for v in variances):
            return None
        hessian = [[ring.fraction(quadratic.derivative(i).derivative(j)) for j in normals] for i in normals]
        product = diagonal(variances) * fmpq_mat(hessian)
        scale = trace(product * product) / trace(product) if trace(product) else ZERO
        if not scale or product * product != product * scale:
            return None
        projection = product / scale
        shape, scales = shape + trace(projection) / 2, [*scales, scale]
    if type(scales[0]) is not fmpq or scales[0] < 0 or not all(is_zero(scale - scales[0]) for scale in scales):
        return None
    law, place = Gamma(shape, scales[0], 2), len(ring.variables)
    radius, noise = ring.draw(law), [ring.variable(index) for index in normals]
    moved = {i: ring.variable(i) * (radius * radius if ring.law_of(i).degree == 1 else radius) for i in gammas}
    for index, variable, row in zip(normals, noise, projection.tolist(), strict=True):
        moved[index] = variable + dot(row, noise) * (radius - fmpq(1))

    def conditional(polynomial: Polynomial) -> Scalar:
        marked = ring.parts(ring.substitute(ring.fraction(polynomial), moved))[0]
        total = ZERO
        for (degree,), part in ring.split(marked, [place]).items():
            total = total + divide(ring.fraction(part * radius.top**degree), law.moment(ring.arithmetic, degree))
        return total

    return radius * radius, conditional
