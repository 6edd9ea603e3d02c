"""Averaging over one variable that occurs in functions or divisors: by pieces, partial moments, quadrature or sums."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import arb, fmpq, fmpq_poly

from numeric import quadrature
from numeric.errors import Divergent, Unsupported
from numeric.linear import power
from numeric.probability.laws import DIVERGES, TWO, Beta, ContinuousLaw, End, Gamma, Normal, Poisson, support
from numeric.probability.noise import Noise, Ring
from numeric.probability.polynomials import Derived, Polynomial
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Scalar,
    as_integer,
    divide,
    dot,
    enclosure,
    entries,
    from_entries,
    is_zero,
    level,
    magnitude,
    reciprocal,
    sign,
    standard_part,
)

MAX_SERIES_TERMS = 3000
_ODD_AND_INCREASING = ("arcsin", "arctan", "sinh", "tanh", "erf")
_WITH_JUMPS = ("floor", "tan")


def averaged_over(x: Noise, index: int) -> Scalar:
    """The mean over one variable. Every function and every divisor that depends on it depends on no other."""
    law = x.ring.law_of(index)
    if isinstance(law, Poisson):
        return _by_terms(x, index, lambda kernels: _summed(x.ring, kernels, index, law))
    low, high = support(law)
    if isinstance(law, Normal):
        return _piecewise(x.ring, x, index, None, ZERO) + _piecewise(x.ring, x, index, ZERO, None)
    return _piecewise(x.ring, x, index, low, high)


def _functions_of(ring: Ring, index: int, *polynomials: Polynomial) -> dict[int, Derived]:
    return {place: function for place, function in ring.derived(*polynomials).items() if index in function.sources}


def _piecewise(ring: Ring, x: Scalar, index: int, low: End, high: End) -> Scalar:
    for place, function in _functions_of(ring, index, *ring.parts(x)).items():
        if function.name == "step":
            ends, total = [low, *_zeros_between(ring, function.argument, low, high), high], ZERO
            for start, end in pairwise(ends):
                (inside,) = _compiled(ring, [function.argument], index)(_between(start, end))
                value = fmpq(sign(standard_part(inside)) > 0)
                total = total + _piecewise(ring, ring.substitute(x, {place: value}), index, start, end)
            return total
    if is_zero(x):
        return ZERO
    return _by_terms(Noise(ring, *ring.parts(x)), index, lambda kernels: _integrated(ring, kernels, index, low, high))


def _between(low: End, high: End) -> Scalar:
    """The support is first cut at zero, so at most one end is infinite."""
    if low is not None and high is not None:
        return (low + high) * HALF
    return low * TWO + ONE if high is None else high * TWO - ONE  # type: ignore[operator]


def _by_terms(x: Noise, index: int, means: Callable[[list[Scalar]], list[Scalar]]) -> Scalar:
    """Writes x as a sum of kernels, which depend on the variable alone, times coefficients that are free of it."""
    ring = x.ring
    inside, outside = ring.separated(x.bottom, frozenset((index,)))
    own = [place for place in ring.used(x.top) if index in ring.variables[place].sources]
    if (len(inside) > 1 or ring.derived(inside)) and ring.sources(x.top) <= {index}:
        terms = [(ring.quotient(x.top, inside), ring.one)]  # such a divisor may vanish only where the whole sum does
    else:
        terms = [(ring.quotient(ring.monomial(own, e), inside), part) for e, part in ring.split(x.top, own).items()]
    coefficients = [ring.quotient(part, outside) for _, part in terms]
    return dot(coefficients, means([kernel for kernel, _ in terms]))


def _integrated(ring: Ring, kernels: list[Scalar], index: int, low: End, high: End) -> list[Scalar]:
    law = ring.law_of(index)
    found = [_partial_moment(ring, kernel, index, low, high) for kernel in kernels]
    if pending := [kernel for kernel, value in zip(kernels, found, strict=True) if value is None]:
        values = iter(_by_quadrature(ring, pending, index, law, low, high))
        return [next(values) if value is None else value for value in found]
    return found


def _partial_moment(ring: Ring, kernel: Scalar, index: int, low: End, high: End) -> Scalar | None:
    """If the kernel is a multiple of a power of |x|, and the law and the interval are made of plain numbers."""
    law, arithmetic = ring.law_of(index), ring.arithmetic
    order = _order(ring, kernel, index)
    if order is None or any(level(number) > 1 for number in (order, low, high, *law)):
        return None
    inside = _between(low, high)
    (height,) = _compiled(ring, [kernel], index)(inside)
    weight = divide(height, arithmetic.power(inside * fmpq(sign(inside)), order))
    return weight * arithmetic.inexact(law.partial(order, low, high))


def _order(ring: Ring, kernel: Scalar, index: int) -> Scalar | None:
    total = ZERO
    for part, side in zip(ring.parts(kernel), (1, -1), strict=True):
        own = [place for place in ring.used(part) if index in ring.variables[place].sources]
        if len(terms := ring.split(part, own)) > 1:
            return None
        for place, exponent in zip(own, *terms, strict=True):
            order = ONE
            if isinstance(function := ring.variables[place], Derived):
                if function.name != "power" or (inner := _order(ring, function.argument, index)) is None:
                    return None
                order = inner * function.exponent
            total = total + order * fmpq(side * exponent)
    return total


def _by_quadrature(
    ring: Ring, kernels: list[Scalar], index: int, law: ContinuousLaw, low: End, high: End
) -> list[Scalar]:
    arithmetic, parts = ring.arithmetic, [ring.parts(kernel) for kernel in kernels]
    for _, bottom in parts:
        poles = _zeros(ring, bottom)
        if _inside(ring, poles, low, high):
            raise Divergent(DIVERGES)
    breaks = []
    for function in _functions_of(ring, index, *[part for pair in parts for part in pair]).values():
        if function.name in _WITH_JUMPS:
            raise Unsupported(f"the mean of {function.name} is not integrated")
        if function.name in ("log", "power"):
            breaks += _zeros(ring, function.argument.top) + _zeros(ring, function.argument.bottom)
    # The variable is measured in units of its own size, where the rule has most of its nodes.
    size = enclosure(standard_part(law.moment(arithmetic, 2))).sqrt()
    unit = ONE if isinstance(law, Beta) else fmpq(2) ** int(float(size.log()) / 0.693)
    if isinstance(law, Gamma | Beta) and enclosure(standard_part(law[0])) > 30:
        breaks.append(size.mid().fmpq())
    density, values = law.density(arithmetic), _compiled(ring, kernels, index)

    def integrand(u: Scalar) -> Scalar:
        weight = density(x := u * unit) * unit
        return from_entries([value * weight for value in values(x)], 1)

    start, end, *cuts = (None if x is None else x * (1 / unit) for x in (low, high, *_inside(ring, breaks, low, high)))
    return entries(quadrature.integrate(arithmetic, integrand, start, end, cuts))


def _summed(ring: Ring, kernels: list[Scalar], index: int, law: Poisson) -> list[Scalar]:
    """Past the mode and every step, it stops when each term is negligible and under half the one before."""
    arithmetic, values = ring.arithmetic, _compiled(ring, kernels, index)
    functions = _functions_of(ring, index, *[part for kernel in kernels for part in ring.parts(kernel)])
    steps = [place for place, function in functions.items() if function.name == "step"]
    marks = [law.rate, *(zero for place in steps for zero in _jumps(ring, functions[place].argument))]
    last = max(magnitude(mark) for mark in marks) + 4
    weight, totals, before = arithmetic.function("exp", -law.rate), [ZERO] * len(kernels), [arb(0)] * len(kernels)
    small = arb(2) ** -arithmetic.bits
    for count in range(MAX_SERIES_TERMS):
        terms = [value * weight for value in values(fmpq(count))]
        totals = [total + term for total, term in zip(totals, terms, strict=True)]
        sizes = list(map(magnitude, terms))
        if count > last and all(
            2 * size <= old and size <= small * magnitude(total)
            for size, old, total in zip(sizes, before, totals, strict=True)
        ):
            return [arithmetic.with_error(total, 2 * size) for total, size in zip(totals, sizes, strict=True)]
        weight, before = weight * law.rate * fmpq(1, count + 1), sizes
    raise Unsupported(f"a sum over a Poisson variable does not settle within {MAX_SERIES_TERMS} terms")


def _jumps(ring: Ring, argument: Scalar) -> list[Scalar]:
    """All the zeros that a scalar has on either side of the steps in it."""
    top, bottom = ring.parts(argument)
    for place, function in ring.derived(top, bottom).items():
        if function.name == "step":
            return [zero for side in (ZERO, ONE) for zero in _jumps(ring, ring.substitute(argument, {place: side}))]
    return _zeros(ring, top) + _zeros(ring, bottom)


def _compiled(ring: Ring, scalars: list[Scalar], index: int) -> Callable[[Scalar], list[Scalar]]:
    """The scalars as functions of the variable."""
    pairs = [ring.parts(x) for x in scalars]
    functions = ring.derived(*[part for pair in pairs for part in pair])
    places = [index, *functions]

    def rounded(x: Scalar) -> Scalar:
        """Exact arithmetic on very long numbers would take most of the time of a quadrature."""
        long = type(x) is fmpq and x.height_bits() > ring.arithmetic.bits and not ring.arithmetic.symbolic
        return ring.arithmetic.inexact(arb(x)) if long else x

    def prepared(top: Polynomial, bottom: Polynomial) -> Callable[[list[Scalar]], Scalar]:
        upper, lower = (
            [
                (rounded(ring.lowered(ring.fraction(coefficient))), [(i, e) for i, e in enumerate(exponents) if e])
                for exponents, coefficient in ring.split(part, places).items()
            ]
            for part in (top, bottom)
        )
        if bottom is ring.one:
            return lambda known: _polynomial_at(upper, known)
        return lambda known: _polynomial_at(upper, known) * reciprocal(_polynomial_at(lower, known))

    arguments = [(f, prepared(f.argument.top, f.argument.bottom)) for f in functions.values()]
    results = [prepared(*pair) for pair in pairs]
    steps = 4 + 3 * len(functions) + sum(len(part) for pair in pairs for part in pair)

    def values(x: Scalar) -> list[Scalar]:
        ring.arithmetic.spend(steps)
        known = [rounded(x)]
        for function, argument in arguments:
            known.append(ring.call(function.name, argument(known), function.exponent))
        return [result(known) for result in results]

    return values


def _polynomial_at(terms: list[tuple[Scalar, list[tuple[int, int]]]], known: list[Scalar]) -> Scalar:
    total = ZERO
    for term, factors in terms:
        for place, exponent in factors:
            term = term * power(known[place], exponent)
        total = total + term
    return total


def _zeros_between(ring: Ring, x: Noise, low: End, high: End) -> list[Scalar]:
    return _inside(ring, _zeros(ring, x.top) + _zeros(ring, x.bottom), low, high)


def _inside(ring: Ring, points: list[Scalar], low: End, high: End) -> list[Scalar]:
    """Those strictly between the ends, in order. Points that no ball tells apart count as one."""

    def below(a: End, b: End) -> bool:
        if a is None or b is None:
            return True
        gap = enclosure(standard_part(b - a))
        if gap.contains(0) and not gap.is_zero():
            ring.arithmetic.estimated = True
        return bool(gap > 0)

    found: list[Scalar] = []
    for point in sorted(points, key=lambda x: enclosure(standard_part(x)).mid()):
        if below(found[-1] if found else low, point) and below(point, high):
            found.append(point)
    return found


def _zeros(ring: Ring, polynomial: Polynomial) -> list[Scalar]:
    """At least all the values of its one source at which it is zero."""
    found = []
    for factor, _ in ring.factors(polynomial):
        places = [place for place in ring.used(factor) if ring.variables[place].sources]
        if len(places) == 1:
            coefficients = [ring.lowered(ring.fraction(part)) for part in ring.coefficients(factor, places[0])]
            found += [x for root in _real_roots(ring, coefficients) for x in _preimages(ring, places[0], root)]
        elif places and not ring.has_positive_terms(factor):
            raise Unsupported("the zeros of a function of a random variable are not known")
    return found


def _real_roots(ring: Ring, coefficients: list[Scalar]) -> list[Scalar]:
    if len(coefficients) == 2:
        return [divide(-coefficients[0], coefficients[1])]
    if len(coefficients) == 3:
        c, b, a = coefficients
        discriminant = b * b - a * c * fmpq(4)
        if enclosure(standard_part(discriminant)) < 0:
            return []
        root = ring.arithmetic.function("sqrt", discriminant)
        return [divide(side - b, a * TWO) for side in (root, -root)]
    if any(type(x) is not fmpq for x in coefficients):
        raise Unsupported("the zeros of a polynomial with irrational coefficients are not known")
    roots: Any = fmpq_poly(coefficients).complex_roots()
    return [ring.arithmetic.inexact(root.real) for root, _ in roots if root.imag.is_zero()]


def _preimages(ring: Ring, place: int, value: Scalar) -> list[Scalar]:
    function, arithmetic = ring.variables[place], ring.arithmetic
    if not isinstance(function, Derived):
        return [value]
    if function.name == "log":
        target = arithmetic.function("exp", value)
    elif is_zero(value) and function.name in ("power", *_ODD_AND_INCREASING):
        target = ZERO
    elif function.name in ("exp", "power", "cosh") and sign(standard_part(value)) <= 0:
        return []
    elif function.name == "exp":
        target = arithmetic.function("log", value)
    elif function.name == "power":
        target = arithmetic.power(value, reciprocal(function.exponent))
    elif function.name == "gamma" and as_integer(value) == 0:
        return []
    else:
        raise Unsupported(f"where {function.name} of a random variable takes a value is not known")
    return _zeros(ring, ring.parts(function.argument - target)[0])
