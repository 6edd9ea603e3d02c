"""Random scalars, as exact rational functions of independent variables and of functions of them."""

from collections.abc import Hashable, Mapping
from math import prod
from typing import Any

from flint import arb, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Undefined, Unsupported
from numeric.linear import power
from numeric.probability.finite import FiniteLaw
from numeric.probability.laws import Beta, Gamma, Normal, ScalarLaw
from numeric.probability.polynomials import (
    TERM_BUDGET,
    Constant,
    Crowded,
    Derived,
    Drawn,
    Polynomial,
    Polynomials,
    is_constant,
)
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Extension,
    Rows,
    Scalar,
    as_integer,
    is_zero,
    level,
    reciprocal,
    sign,
    standard_part,
)

LONG_PRODUCT = 2000
_RATIONAL = (fmpq, int)


class Ring(Polynomials):
    """The random scalars of one average."""

    def __init__(self, arithmetic: Arithmetic, capacity: int, terms: int = TERM_BUDGET) -> None:
        super().__init__(arithmetic, capacity, terms)
        self._constants: dict[int, Polynomial] = {}

    def _add(self, variable: Drawn | Derived | Constant) -> Noise:
        if len(self.variables) == self.capacity:
            raise Crowded(self)
        self.variables.append(variable)
        return self.variable(len(self.variables) - 1)

    def variable(self, index: int) -> Noise:
        return Noise(self, self.context.gen(index), self.one)

    def draw(self, law: ScalarLaw, guard: Hashable = None) -> Scalar:
        index = len(self.variables)
        return self._add(Drawn(law, frozenset((index,)), (index,), guard))

    def draw_vector(self, law: FiniteLaw, guard: Hashable) -> list[Scalar]:
        siblings = tuple(range(len(self.variables), len(self.variables) + law.size))
        return [self._add(Drawn(law, frozenset((index,)), siblings, guard)) for index in siblings]

    def has_random_parameters(self, index: int) -> bool:
        law = self.law_of(index)
        return isinstance(law, tuple) and any(map(self.owns, law))

    def owns(self, x: Scalar) -> bool:
        return level(x) == self.level

    def parts(self, x: Scalar) -> tuple[Polynomial, Polynomial]:
        """The numerator and denominator of any scalar."""
        if type(x) is fmpq:
            return self.one * x, self.one
        if self.owns(x):
            return x.top, x.bottom
        if id(x) not in self._constants:
            self._constants[id(x)] = self._add(Constant(x)).top
        return self._constants[id(x)], self.one

    def fraction(self, top: Polynomial, bottom: Polynomial | None = None) -> Scalar:
        """Of coprime polynomials."""
        if bottom is None or bottom is self.one:
            return (top.leading_coefficient() if top else ZERO) if is_constant(top) else Noise(self, top, self.one)
        if is_constant(bottom) or not top:
            return self.fraction(top / bottom.leading_coefficient())
        return Noise(self, top, bottom)

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Scalar:
        if bottom is self.one:
            return self.fraction(top)
        common = self.gcd(top, bottom)
        return self.fraction(top / common, bottom / common)

    def lowered(self, x: Scalar) -> Scalar:
        """A scalar of a lower level, if it is not random."""
        if not self.owns(x) or self.sources(x.top, x.bottom):
            return x
        variables: Any = self.variables
        values = {index: variables[index].value for index in self.used(x.top, x.bottom)}
        if x.bottom is self.one and all(type(value) is arb for value in values.values()):
            return self._at_balls(x.top, values)
        return self.substitute(x, values)

    def _at_balls(self, polynomial: Polynomial, values: Mapping[int, arb]) -> Scalar:
        """Term by term: products of balls cost far less than the divisions of Horner's rule."""
        self.spend(len(polynomial) * (20 + 2 * len(values)))
        total = arb(0)
        for exponents, coefficient in polynomial.terms():
            total += prod((x ** int(exponents[i]) for i, x in values.items() if exponents[i]), start=arb(coefficient))
        return total

    def collapsed(self, x: Scalar) -> Scalar:
        """A polynomial with one constant to each term: shorter, but blind to relations between its coefficients."""
        if not self._constants or not self.owns(x) or x.bottom is not self.one:
            return x
        places = [place for place in self.used(x.top) if self.variables[place].sources]
        total: Scalar = ZERO
        for exponents, part in self.split(x.top, places).items():
            coefficient = self.fraction(part) if len(part) == 1 else self.lowered(self.fraction(part))
            total = total + Noise(self, self.monomial(places, exponents), self.one) * coefficient
        return total if not self.owns(total) else self.fraction(total.top)

    def shortened(self, x: Noise) -> Scalar:
        """Collapsed, unless there are chi variables, whose determinants factor only if those relations are kept."""
        return x if any(isinstance(self.law_of(index), Gamma) for index in self.used(x.top)) else self.collapsed(x)

    def substitute(self, x: Scalar, values: Mapping[int, Scalar]) -> Scalar:
        """Replaces variables at once, inside functions too."""
        if not self.owns(x):
            return x
        values = dict(values)
        for index, function in self.derived(x.top, x.bottom).items():
            inner = function.argument
            if index not in values and not values.keys().isdisjoint(self.used(inner.top, inner.bottom)):
                values[index] = self.call(function.name, self._replaced(inner, values), function.exponent)
        return self._replaced(x, values)

    def _replaced(self, x: Noise, values: Mapping[int, Scalar]) -> Scalar:
        def horner(polynomial: Polynomial, indices: list[int]) -> Scalar:
            if not indices or is_constant(polynomial):
                return self.fraction(polynomial)
            *lower, highest = self.coefficients(polynomial, indices[0])
            total = horner(highest, indices[1:])
            for coefficient in reversed(lower):
                total = total * values[indices[0]]
                if coefficient:
                    total = total + horner(coefficient, indices[1:])
            return total

        top, bottom = (horner(part, [i for i in self.used(part) if i in values]) for part in (x.top, x.bottom))
        return top if x.bottom is self.one else top * reciprocal(bottom)

    def has_positive_terms(self, polynomial: Polynomial) -> bool:
        """Whether each term is plainly positive, almost surely."""
        places = [place for place in self.used(polynomial) if self.variables[place].sources]
        for exponents, coefficient in self.split(polynomial, places).items():
            constant = standard_part(self.lowered(self.fraction(coefficient)))
            odd = (place for place, exponent in zip(places, exponents, strict=True) if exponent % 2)
            if level(constant) or not constant > 0 or not all(map(self.is_positive, odd)):
                return False
        return True

    def call(self, name: str, x: Scalar, exponent: Scalar = None) -> Scalar:
        """A function of any scalar. Positive factors of the argument are taken apart, where that simplifies."""
        x = self.lowered(x)
        if not self.owns(x):
            if name == "step":
                return fmpq(sign(x) > 0)
            return self.arithmetic.power(x, exponent) if name == "power" else self.arithmetic.function(name, x)
        self.require_unguarded(x.top, x.bottom)
        factors, rest = self._positive_factors(x) if name in ("log", "power", "step") else ([], x)
        if not factors:
            return self._function(name, x, exponent)
        result = self.call(name, rest, exponent)
        for index, times in factors:
            if name == "log":
                result = result + self._logarithm(index) * fmpq(times)
            elif name == "power":
                result = result * self._power(index, exponent * fmpq(times))
        return result

    def _function(self, name: str, x: Noise, exponent: Scalar) -> Noise:
        for index, known in enumerate(self.variables):
            if not isinstance(known, Derived) or known.name != name or not known.argument.is_same(x):
                continue
            if exponent is None or is_zero(known.exponent - exponent):
                return self.variable(index)
        return self._add(Derived(name, x, exponent, self.sources(x.top, x.bottom)))

    def _positive_factors(self, x: Noise) -> tuple[list[tuple[int, int]], Scalar]:
        factors, parts = [], []
        for part, side in ((x.top, 1), (x.bottom, -1)):
            degrees = (content := part.term_content()).degrees()
            for index in filter(self.is_positive, self.used(content)):
                factors.append((index, side * int(degrees[index])))
                part = part / self.context.gen(index) ** degrees[index]
            parts.append(part)
        return factors, self.fraction(*parts)

    def _logarithm(self, index: int) -> Scalar:
        variable = self.variables[index]
        if not isinstance(variable, Derived):
            return self._function("log", self.variable(index), None)
        return variable.argument if variable.name == "exp" else self.call("log", variable.argument) * variable.exponent

    def _power(self, index: int, exponent: Scalar) -> Scalar:
        variable = self.variables[index]
        if (whole := as_integer(exponent)) is not None:
            return power(self.variable(index), whole)
        if not isinstance(variable, Derived):
            return self._function("power", self.variable(index), exponent)
        if variable.name == "exp":
            return self.call("exp", variable.argument * exponent)
        return self.call("power", variable.argument, variable.exponent * exponent)


class Noise(Extension):
    """A quotient of coprime polynomials that is not a rational number."""

    __slots__ = ("bottom", "level", "ring", "top")

    def __init__(self, ring: Ring, top: Polynomial, bottom: Polynomial) -> None:
        self.ring, self.level, self.top, self.bottom = ring, ring.level, top, bottom

    def is_same(self, other: Noise) -> bool:
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __neg__(self) -> Noise:
        return Noise(self.ring, -self.top, self.bottom)

    def plus(self, other: Scalar) -> Scalar:
        ring = self.ring
        if type(other) in _RATIONAL:
            return Noise(ring, self.top + self.bottom * other, self.bottom) if other else self
        top, bottom = ring.parts(other)
        if bottom is self.bottom:
            ring.spend((len(self.top) + len(top)) // 4)
            return ring.quotient(self.top + top, bottom)
        common = ring.gcd(self.bottom, bottom)
        mine, theirs = self.bottom / common, bottom / common
        ring.spend(len(self.top) * len(theirs) + len(top) * len(mine) + len(mine) * len(bottom), top)
        total = self.top * theirs + top * mine
        cancelled = ring.gcd(total, common)
        return ring.fraction(total / cancelled, mine * (bottom / cancelled))

    def times(self, other: Scalar) -> Scalar:
        ring = self.ring
        if type(other) in _RATIONAL:
            return Noise(ring, self.top * other, self.bottom) if other else ZERO
        if not ring.owns(other) and is_zero(other):
            return ZERO
        top, bottom = ring.parts(other)
        if len(self.top) * len(top) > LONG_PRODUCT and bottom is self.bottom is ring.one:
            mine = ring.parts(ring.shortened(self))[0]
            top = mine if other is self else ring.parts(ring.shortened(Noise(ring, top, bottom)))[0]
            ring.spend(len(mine) * len(top), top)
            return ring.fraction(mine * top)
        ring.spend(len(self.top) * len(top) + len(self.bottom) * len(bottom), top)
        if bottom is ring.one and self.bottom is ring.one:
            return Noise(ring, self.top * top, bottom)
        if other is self:
            return Noise(ring, top * top, bottom * bottom)
        across, back = ring.gcd(self.top, bottom), ring.gcd(top, self.bottom)
        return ring.fraction((self.top / across) * (top / back), (self.bottom / back) * (bottom / across))

    def reciprocal(self) -> Scalar:
        ring = self.ring
        if not ring.owns(constant := ring.lowered(self)):
            return reciprocal(constant)
        ring.require_unguarded(self.top)
        if any(not isinstance(ring.law_of(i), Normal | Gamma | Beta) for i in ring.sources(self.top)):
            # Cancellation would hide a count of zero in a denominator.
            counts = {i: ZERO for i in ring.sources(self.top) if not isinstance(ring.law_of(i), Normal | Gamma | Beta)}
            if is_zero(ring.substitute(self, counts)):
                raise Undefined("division by a count that can be zero")
        return ring.fraction(self.bottom, self.top)

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        ring = self.ring
        match name:
            case "sqrt":
                return ring.call("power", self, HALF)
            case "abs":
                return self * (ring.call("step", self) * fmpq(2) - ONE)
            case "sign":
                return ring.call("step", self) - ring.call("step", -self)
        return ring.call(name, self)

    def raised(self, arithmetic: Arithmetic, exponent: Scalar) -> Scalar:
        return self.ring.call("power", self, exponent)

    def sign(self) -> int:
        if not self.ring.owns(constant := self.ring.lowered(self)):
            return sign(constant)
        self.ring.require_unguarded(self.top, self.bottom)
        raise Unsupported("the sign of a random quantity is not fixed")

    def eigenvalues(self, rows: Rows) -> list[Scalar]:
        self.ring.require_unguarded(*(part for row in rows for x in row for part in self.ring.parts(x)))
        raise Unsupported("the eigenvalues of a random matrix are not rational functions")

    def pivot_weight(self) -> float | None:
        """Among constants and functions there may be relations, which could make it zero."""
        return 0.0 if all(self.ring.law_of(index) is not None for index in self.ring.used(self.top)) else None
