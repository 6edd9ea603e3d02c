"""The mean of a random scalar.

Variables that occur in one function or in one factor of the divisor form a knot. Knots are untied one at a time, by
an exact change of variables or by one integral. What is left is a polynomial, in which each power becomes a moment.
"""

from flint import fmpq

from numeric.errors import Divergent, Unsupported
from numeric.linear import power
from numeric.probability.finite import FiniteLaw
from numeric.probability.gaussian import by_laplace_transform, tilted
from numeric.probability.laws import Gamma, Poisson, pole_limit, require_convergence
from numeric.probability.noise import Noise, Ring
from numeric.probability.polynomials import Derived, Drawn, Polynomial
from numeric.values import HALF, ONE, ZERO, Scalar, reciprocal
lazy from numeric.probability.statistics import on_one_statistic
lazy from numeric.probability.univariate import averaged_over

ENTANGLED = "this mean does not reduce to moments or to integrals in one variable"


def mean(ring: Ring, x: Scalar, absolute: bool = True) -> Scalar:
    """Raises `Divergent` if it is not finite. Unless `absolute`, an iterated mean will do that may not converge so."""
    if not ring.owns(x):
        return x
    used = ring.used(x.top, x.bottom)
    functions = {index: f for index in used if isinstance(f := ring.variables[index], Derived)}
    if functions and (simpler := _without_squared_roots(x, functions)) is not x:
        return mean(ring, simpler, absolute)
    knots = _knots(x, functions) if functions or x.bottom is not ring.one else []
    drawn = [index for index in used if isinstance(ring.variables[index], Drawn)]
    dependent = [index for index in frozenset(drawn).union(*knots) if ring.has_random_parameters(index)]
    if dependent:
        if any(index in knot for knot in knots for index in dependent):
            raise Unsupported(ENTANGLED)
        return mean(ring, _by_moments(ring, x, [max(dependent)]), absolute)
    if not knots:
        return ring.lowered(_by_moments(ring, x, drawn))
    knot = min(knots, key=len)
    if (untied := _untied(x, knot, functions)) is not None:
        return mean(ring, untied, absolute)
    own = [index for index, function in functions.items() if function.sources <= knot]
    if len(terms := ring.split(x.top, own)) > 1:
        parts = (ring.quotient(part * ring.monomial(own, exponents), x.bottom) for exponents, part in terms.items())
        return sum((mean(ring, part, absolute) for part in parts), ZERO)
    # Averaging over the other variables may cancel the knot. A finite mean square then shows absolute convergence.
    if not (others := [index for index in drawn if not any(index in knot for knot in knots)]):
        raise Unsupported(ENTANGLED)
    result = mean(ring, _by_moments(ring, x, others), absolute)
    if absolute:
        _require_mean_square(x)
    return result


def _require_mean_square(x: Noise) -> None:
    try:
        mean(x.ring, x * x, absolute=False)
    except Divergent:
        raise Unsupported("a mean is not known to converge") from None


def _without_squared_roots(x: Noise, functions: dict[int, Derived]) -> Scalar:
    ring = x.ring
    for index, function in reversed(functions.items()):
        if type(function.exponent) is fmpq and function.exponent == HALF:
            top, bottom = (ring.coefficients(part, index) for part in (x.top, x.bottom))
            if max(len(top), len(bottom)) > 2:
                root, square = ring.variable(index), function.argument
                upper, lower = (
                    sum((ring.fraction(c) * power(square, k // 2) * power(root, k % 2) for k, c in enumerate(p)), ZERO)
                    for p in (top, bottom)
                )
                return upper * reciprocal(lower)
    return x


def _knots(x: Noise, functions: dict[int, Derived]) -> list[frozenset[int]]:
    """A continuous variable that only divides as a power needs no untying."""
    ring, knots = x.ring, list[frozenset[int]]()
    ties = [function.sources for function in functions.values()]
    ties += [frozenset((i,)) for i in ring.used(x.bottom.term_content()) if isinstance(ring.law_of(i), Poisson)]
    if len(x.bottom) > 1:
        ties += [ring.sources(factor) for factor, _ in ring.factors(x.bottom) if len(factor) > 1]
    for tie in filter(None, ties):
        knots = [knot for knot in knots if not knot & tie] + [tie.union(*(knot for knot in knots if knot & tie))]
    return knots


def _untied(x: Noise, knot: frozenset[int], functions: dict[int, Derived]) -> Scalar | None:
    if (absorbed := _without_exponentials(x, knot, functions)) is not None:
        return absorbed
    if len(knot) == 1:
        return averaged_over(x, *knot)
    reduced = on_one_statistic(x, knot)
    return by_laplace_transform(x, knot) if reduced is None else reduced


def _without_exponentials(x: Noise, knot: frozenset[int], functions: dict[int, Derived]) -> Scalar | None:
    ring = x.ring
    inside = {index: f for index, f in ring.derived(x.top, x.bottom).items() if f.sources <= knot}
    exponentials = [index for index, function in inside.items() if function.name == "exp"]
    nested = ring.derived(*(part for f in inside.values() for part in (f.argument.top, f.argument.bottom)))
    # A step may cut off the tail in which an exponential diverges.
    if not exponentials or any(f.name == "step" or f.name == "exp" and i in nested for i, f in inside.items()):
        return None
    (below, bottom), *more = ring.split(x.bottom, exponentials).items()
    if more:
        return None
    total = ZERO
    for above, top in ring.split(x.top, exponentials).items():
        orders = zip(exponentials, above, below, strict=True)
        exponent = sum((inside[index].argument * fmpq(up - down) for index, up, down in orders), ZERO)
        if (term := tilted(ring, ring.quotient(top, bottom), exponent)) is None:
            return None
        total = total + term
    return total


def _by_moments(ring: Ring, x: Noise, indices: list[int]) -> Scalar:
    """Averages over variables that occur in no function, and in the divisor only as a power."""
    top, bottom, arithmetic = x.top, x.bottom, ring.arithmetic
    shifts = {} if bottom is ring.one else {i: int(d) for i, d in enumerate(bottom.degrees()) if d and i in indices}
    for index, shift in shifts.items():
        require_convergence(arithmetic, pole_limit(ring.law_of(index)) - fmpq(shift))  # of the most singular term
        bottom = bottom / ring.context.gen(index) ** shift
    # Gamma variables go last, when the others have removed most terms, and mostly all with an irrational moment.
    variables = [ring.variables[index] for index in sorted(indices, key=lambda i: isinstance(ring.law_of(i), Gamma))]
    for siblings, law in {v.siblings: v.law for v in variables if isinstance(v, Drawn)}.items():
        if isinstance(law, FiniteLaw):
            terms = [(part, law.moment(arithmetic, exponents)) for exponents, part in ring.split(top, siblings).items()]
        else:
            orders = enumerate(ring.coefficients(top, siblings[0]), -shifts.get(siblings[0], 0))
            terms = [(part, law.moment(arithmetic, order) if order else ONE) for order, part in orders if part]
        top, divisor = _combination(ring, terms)
        if divisor is not ring.one:
            bottom = bottom * divisor
    return ring.quotient(top, bottom)


def _combination(ring: Ring, terms: list[tuple[Polynomial, Scalar]]) -> tuple[Polynomial, Polynomial]:
    rational, other = ring.one * 0, ZERO
    for part, weight in terms:
        if type(weight) is not fmpq:
            other = other + Noise(ring, part, ring.one) * weight
        elif weight:
            rational += part * weight
    return (rational, ring.one) if other is ZERO else ring.parts(other + ring.fraction(rational))
