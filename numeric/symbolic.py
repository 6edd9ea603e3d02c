"""Rational functions of symbolic entries, fraction-free: a denominator is a list of factors, and no gcd is taken.

A value that is not rational, such as a logarithm, becomes one more unknown, an atom. What vanishes for all values of
the atoms vanishes; what does not may still be zero.
"""

from collections import Counter
from collections.abc import Iterable
from math import prod
from typing import NamedTuple

from flint import arb, fmpq

from numeric import linear
from numeric.arithmetic import Arithmetic
from numeric.errors import Unsupported
from numeric.rings import Polynomial, Ring
from numeric.values import ONE, ZERO, Extension, Scalar, is_zero, level, reciprocal, standard_part

SYMBOLIC_BUDGET = 100_000
MAX_ATOM_POWER = 64
MAX_FACTORED_BITS = 64


class Atom(NamedTuple):
    name: str
    arguments: list[Scalar]
    generator: int


class Symbolic(Arithmetic):
    """With `generic`, results need only hold outside a set of measure zero."""

    symbolic = True

    def __init__(self, ring: Ring, budget: int = SYMBOLIC_BUDGET, generic: bool = False) -> None:
        super().__init__(budget=budget)
        self.ring, self.generic = ring, generic
        self.used = 0
        self.atoms: list[Atom] = []
        self.factors: list[Polynomial] = []  # monic; a denominator counts their places in this list
        self.never_zero: set[int] = set()
        self.positive: set[int] = set()  # places of variables

    def variable(self) -> Ratio:
        if self.used == len(self.ring.generators):
            raise Unsupported("there are too many values that are not rational functions")
        self.used += 1
        return self.ratio(self.ring.generators[self.used - 1])

    def ratio(self, numerator: Polynomial, denominator: Counter[int] | None = None) -> Ratio:
        return Ratio(self, numerator, denominator if denominator and numerator else Counter())

    def as_ratio(self, x: Scalar) -> Ratio:
        if type(x) is arb:
            raise Unsupported("a number is too long to be kept exact")
        return x if type(x) is Ratio else self.ratio(self.ring.constant(fmpq(x)))

    def product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        self.spend(1 + len(a) * len(b) // self.ring.products_per_step)
        return a * b

    def scaled(self, polynomial: Polynomial, factors: Counter[int]) -> Polynomial:
        for place in factors.elements():
            polynomial = self.product(polynomial, self.factors[place])
        return polynomial

    def divided(self, dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
        self.spend(1 + self.ring.division_cost(dividend, divisor) // self.ring.products_per_step)
        quotient, remainder = divmod(dividend, divisor)
        return quotient, remainder

    def without(self, polynomial: Polynomial, places: Iterable[int]) -> tuple[Polynomial, Counter[int]]:
        """Divides out each of these factors once, where it can; and counts those that went."""
        gone, failed = Counter[int](), set[int]()
        for place in places:
            pairs = zip(self.ring.degrees(self.factors[place]), self.ring.degrees(polynomial), strict=True)
            if place not in failed and all(low <= high for low, high in pairs):
                quotient, remainder = self.divided(polynomial, self.factors[place])
                if remainder:
                    failed.add(place)
                else:
                    polynomial = quotient
                    gone[place] += 1
        return polynomial, gone

    def factored(self, polynomial: Polynomial) -> tuple[fmpq, Counter[int]]:
        """A constant, and factors: those met before, single variables, and whatever is left."""
        if len(polynomial) <= MAX_ATOM_POWER:
            common = map(min, zip(*(monomial for monomial, _ in self.ring.terms(polynomial)), strict=True))
            dividing = (x for x, power in zip(self.ring.generators, common, strict=True) if power)
            self.factors += [x for x in dividing if x not in self.factors]
        found, places = Counter[int](), list(range(len(self.factors)))
        while places:
            polynomial, gone = self.without(polynomial, places)
            found, places = found + gone, list(gone)
        constant = self.ring.leading_coefficient(polynomial)
        if any(self.ring.degrees(polynomial)):
            found[len(self.factors)] = 1
            self.factors.append(polynomial * self.ring.constant(1 / constant))
        return constant, found

    def declare_nonzero(self, x: Scalar) -> None:
        if type(x) is Ratio and not x.is_zero():
            self.never_zero.update(self.factored(x.numerator)[1])

    def declare_positive(self, variable: Ratio) -> None:
        self.declare_nonzero(variable)
        self.positive.add(self.ring.generators.index(variable.numerator))

    def is_positive(self, polynomial: Polynomial) -> bool:
        """Evidently: a sum of products of positive things."""
        used = {place for place, degree in enumerate(self.ring.degrees(polynomial)) if degree > 0}
        return bool(polynomial) and used <= self.positive and all(c > 0 for _, c in self.ring.terms(polynomial))

    def power(self, x: Scalar, y: Scalar) -> Scalar:
        # A negative base has powers at integer exponents, which e^(y log x) would overlook.
        if level(y) and type(base := standard_part(x)) is Ratio and not self.generic and base.sign() < 0:
            raise Unsupported("a negative number has a symbolic exponent")
        return super().power(x, y)

    def rely_on(self, x: Scalar) -> None:
        x = standard_part(x)
        if self.generic or type(x) is fmpq:
            return
        if type(x) is not Ratio or not self.never_zero.issuperset(self.factored(x.reduced().numerator)[1]):
            raise Unsupported("the result depends on whether some function of the entries is zero")

    def unknown(self, name: str, arguments: list[Scalar]) -> Ratio:
        if any(level(x) > Ratio.level for x in arguments):
            raise Unsupported("an unknown function is differentiated or averaged")
        for atom in self.atoms:
            same_kind = atom.name == name and len(atom.arguments) == len(arguments)
            if same_kind and all(is_zero(a - b) for a, b in zip(atom.arguments, arguments, strict=True)):
                return self.ratio(self.ring.generators[atom.generator])
        value = self.variable()
        self.atoms.append(Atom(name, arguments, self.used - 1))
        if name in ("exp", "pi") or (name == "sqrt" and self.as_ratio(arguments[0]).known_sign() > 0):
            self.declare_positive(value)
        return value

    def inexact(self, ball: arb) -> Scalar:
        raise Unsupported("a value is not a rational function of the entries")

    def pi(self) -> Ratio:
        return self.unknown("pi", [])

    def irrational(self, name: str, x: Scalar) -> Scalar:
        ratio = self.as_ratio(x).reduced()
        if name in ("abs", "sign"):
            side = fmpq(ratio.known_sign()) or self.unknown("sign", [ratio])
            return side if name == "sign" else ratio * side
        if name == "sqrt" and ratio.known_sign() > 0:
            powers = self._powers(ratio)
            if all(self.as_ratio(factor).known_sign() > 0 for factor, _ in powers):
                return prod((self._root_of_power(factor, k) for factor, k in powers), start=ONE)
        if name == "exp":
            return self._exp(ratio)
        return self._log(ratio) if name == "log" and not ratio.is_zero() else self.unknown(name, [ratio])

    def _exp(self, x: Ratio) -> Scalar:
        """A product over the terms, so that e^(a + b) is e^a e^b."""
        result = ONE
        for monomial, coefficient in self.ring.terms(x.numerator):
            times = int(coefficient.p) if abs(coefficient.p) <= MAX_ATOM_POWER else 1
            term = prod((g**k for g, k in zip(self.ring.generators, monomial, strict=True) if k), start=1)
            argument = self.ratio(self.ring.constant(coefficient / times) * term, x.denominator)
            result = result * linear.power(self.unknown("exp", [argument]), times)
        return result

    def _powers(self, x: Ratio) -> list[tuple[Scalar, int]]:
        """Factors and their exponents, whose product is x up to its sign."""
        constant, factors = self.factored(x.numerator)
        factors.subtract(x.denominator)
        powers: list[tuple[Scalar, int]] = [(self.ratio(self.factors[place]), k) for place, k in factors.items() if k]
        if constant.height_bits() > MAX_FACTORED_BITS:
            return [*powers, (abs(constant), 1)]
        return powers + [(fmpq(p), s * k) for n, s in ((constant.p, 1), (constant.q, -1)) for p, k in n.factor()]

    def _root_of_power(self, factor: Scalar, exponent: int) -> Scalar:
        return linear.power(factor, exponent // 2) * (self.unknown("sqrt", [factor]) if exponent % 2 else ONE)

    def _log(self, x: Ratio) -> Scalar:
        """A sum over the factors, of logarithms of absolute values."""
        exponents = [(self.ratio(self.ring.generators[a.generator]), a) for a in self.atoms if a.name == "exp"]
        total = ZERO
        for factor, k in self._powers(x):
            undone = [atom.arguments[0] for value, atom in exponents if is_zero(value - factor)]
            total = total + fmpq(k) * (undone[0] if undone else self.unknown("log|", [factor]))
        return total

    def vanishes(self, x: Scalar, equations: list[Polynomial]) -> bool:
        """Whether it is evidently zero, given what square roots are and that the equations are zero."""
        numerator = self.as_ratio(x).numerator
        if not numerator:
            return True
        degrees = self.ring.degrees(numerator)
        roots = [atom for atom in self.atoms if atom.name == "sqrt" and degrees[atom.generator] > 1]
        if roots:
            root, total, k = self.ring.generators[roots[-1].generator], ZERO, 0
            while numerator:
                numerator, part = self.divided(numerator, root)
                total = total + self.ratio(part * root ** (k % 2)) * linear.power(roots[-1].arguments[0], k // 2)
                k += 1
            return self.vanishes(total, equations)
        while numerator:
            before = numerator
            for equation in equations:
                numerator = self.divided(numerator, equation)[1]
            if numerator == before:
                return False
        return True


class Ratio(Extension):
    __slots__ = ("arithmetic", "denominator", "numerator")
    level = 1

    def __init__(self, arithmetic: Symbolic, numerator: Polynomial, denominator: Counter[int]) -> None:
        self.arithmetic, self.numerator, self.denominator = arithmetic, numerator, denominator

    def plus(self, other: Scalar) -> Ratio:
        field = self.arithmetic
        other = field.as_ratio(other)
        a, b, common = self.numerator, other.numerator, self.denominator
        if common.items() != other.denominator.items():
            common = common | other.denominator
            a, b = field.scaled(a, common - self.denominator), field.scaled(b, common - other.denominator)
        field.spend(1 + (len(a) + len(b)) // field.ring.products_per_step)
        return field.ratio(a + b, common)

    def times(self, other: Scalar) -> Ratio:
        field = self.arithmetic
        other = field.as_ratio(other)
        denominator = self.denominator + other.denominator if other.denominator else self.denominator
        return field.ratio(field.product(self.numerator, other.numerator), denominator)

    def __neg__(self) -> Ratio:
        return Ratio(self.arithmetic, -self.numerator, self.denominator)

    def reciprocal(self) -> Scalar:
        if self.is_zero():
            return reciprocal(ZERO)
        field = self.arithmetic
        constant, factors = field.factored(self.numerator)
        numerator = field.scaled(field.ring.constant(1 / constant), self.denominator - factors)
        return field.ratio(numerator, factors - self.denominator)

    def reduced(self) -> Ratio:
        numerator, gone = self.arithmetic.without(self.numerator, self.denominator.elements())
        return self.arithmetic.ratio(numerator, self.denominator - gone)

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        ring = self.arithmetic.ring
        if self.is_zero() or not (self.denominator or any(ring.degrees(self.numerator))):
            return arithmetic.function(name, ZERO if self.is_zero() else ring.leading_coefficient(self.numerator))
        return arithmetic.irrational(name, self)

    def is_zero(self) -> bool:
        return not self.numerator

    def known_sign(self) -> int:
        """0 if it is not evident."""
        field = self.arithmetic
        if not all(field.is_positive(field.factors[place]) for place, k in self.denominator.items() if k % 2):
            return 0
        return 1 if field.is_positive(self.numerator) else -1 if field.is_positive(-self.numerator) else 0

    def sign(self) -> int:
        return 0 if self.is_zero() else self.known_sign() or super().sign()
