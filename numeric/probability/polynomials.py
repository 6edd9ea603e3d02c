"""Polynomials in three kinds of variable: those with a law, functions of random scalars, and constants.

A constant is any scalar of a lower level that is not rational, so that means commute with derivatives and with
symbolic entries.
"""

from collections.abc import Hashable, Iterable, Sequence
from math import prod
from typing import Any, NamedTuple

from flint import fmpq_mpoly_ctx

from numeric.arithmetic import Arithmetic
from numeric.errors import Unsupported
from numeric.probability.finite import FiniteLaw
from numeric.probability.laws import Beta, Gamma, Normal, ScalarLaw
from numeric.values import (
    Scalar,
    next_level,
)
lazy from numeric.probability.noise import Noise

type Polynomial = Any
TERM_BUDGET = 1_000_000
TERMS_PER_STEP = 25
CALL_TERMS = 20  # what a call into flint costs by itself
BITS_PER_TERM = 256
MAX_DEGREE = 400


class Drawn(NamedTuple):
    """A variable with a law. Those of a finite law come in `siblings`. A `guard` forbids all but polynomials of it."""

    law: ScalarLaw | FiniteLaw
    sources: frozenset[int]
    siblings: tuple[int, ...]
    guard: Hashable


class Derived(NamedTuple):
    """A function of `argument`: one of the arithmetic's, "power" with its `exponent`, or "step", 1 where positive."""

    name: str
    argument: Noise
    exponent: Scalar
    sources: frozenset[int]


class Constant(NamedTuple):
    value: Scalar
    sources: frozenset[int] = frozenset()


class Crowded(Exception):
    """A ring has run out of variables. Start again with a larger one."""

    def __init__(self, ring: Polynomials) -> None:
        self.ring = ring


class TooLong(Unsupported):
    def __init__(self) -> None:
        super().__init__("the polynomials of this mean are too long at these sizes")


class Guarded(Unsupported):
    """Something other than a polynomial was asked of guarded variables."""

    def __init__(self, ring: Polynomials, guards: frozenset[Hashable]) -> None:
        super().__init__("this function of a random quantity is not a polynomial")
        self.ring, self.guards = ring, guards


def is_constant(polynomial: Polynomial) -> bool:
    return len(polynomial) <= 1 and bool(polynomial.total_degree() <= 0)


class Polynomials:
    """What each variable stands for, and the budget of work on their polynomials."""

    def __init__(self, arithmetic: Arithmetic, capacity: int, terms: int = TERM_BUDGET) -> None:
        self.arithmetic, self.capacity, self.level = arithmetic, capacity, next_level()
        self.context = fmpq_mpoly_ctx.get(("x", capacity), "lex")
        self.one = self.context.constant(1)
        self.variables: list[Drawn | Derived | Constant] = []
        self._factored: list[tuple[Polynomial, list[tuple[Polynomial, int]]]] = []
        self._terms_left, self._width = terms, 1 + capacity // 100  # more variables make each term longer

    def spend(self, terms: int, like: Polynomial | None = None) -> None:
        """Work on this many terms, with numbers as long as those of a polynomial."""
        if terms > CALL_TERMS and like:
            terms *= 1 + like.leading_coefficient().height_bits() // BITS_PER_TERM
        before = self._terms_left
        self._terms_left = left = before - terms * self._width - CALL_TERMS
        if left < 0:
            raise TooLong
        self.arithmetic.spend(before // TERMS_PER_STEP - left // TERMS_PER_STEP)

    def law_of(self, index: int) -> Any:
        variable = self.variables[index]
        return variable.law if isinstance(variable, Drawn) else None

    def gcd(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if len(a) > 1 and len(b) > 1:
            self.spend(40 * (len(a) + len(b)), a)
        return a.gcd(b)

    def factors(self, polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
        """The irreducible ones, each with its multiplicity."""
        if is_constant(polynomial):
            return []
        for known, factors in self._factored:
            if known == polynomial:
                return factors
        self.spend(400 * len(polynomial), polynomial)
        self._factored.append((polynomial, polynomial.factor()[1]))
        return self._factored[-1][1]

    def separated(self, polynomial: Polynomial, sources: frozenset[int]) -> tuple[Polynomial, Polynomial]:
        """The product of its factors that depend on some of the sources, and the rest."""
        inside = prod((f**times for f, times in self.factors(polynomial) if self.sources(f) & sources), start=self.one)
        return inside, polynomial / inside

    def used(self, *polynomials: Polynomial) -> list[int]:
        count = len(self.variables)
        found = {i for p in polynomials if p is not self.one for i, d in enumerate(p.degrees()[:count]) if d > 0}
        return sorted(found)

    def sources(self, *polynomials: Polynomial) -> frozenset[int]:
        """The variables with a law on which they depend."""
        return frozenset().union(*(self.variables[index].sources for index in self.used(*polynomials)))

    def derived(self, *polynomials: Polynomial) -> dict[int, Derived]:
        """The functions in them, and those in their arguments, innermost first."""
        found: dict[int, Derived] = {}
        pending = self.used(*polynomials)
        while pending:
            if (index := pending.pop()) not in found and isinstance(variable := self.variables[index], Derived):
                found[index] = variable
                pending += self.used(variable.argument.top, variable.argument.bottom)
        return dict(sorted(found.items()))

    def coefficients(self, polynomial: Polynomial, index: int) -> list[Polynomial]:
        """Of the powers of one variable, from the zeroth."""
        generator, found = self.context.gen(index), []
        while polynomial:
            self.spend(len(polynomial), polynomial)
            polynomial, remainder = divmod(polynomial, generator)
            found.append(remainder)
            if len(found) > MAX_DEGREE:
                raise Unsupported(f"moments are computed up to degree {MAX_DEGREE}")
        return found

    def split(self, polynomial: Polynomial, indices: Iterable[int]) -> dict[tuple[int, ...], Polynomial]:
        """The coefficient of each monomial in some of the variables, by its exponents."""
        terms: dict[tuple[int, ...], Polynomial] = {(): polynomial}
        for index in indices:
            terms = {
                (*exponents, exponent): coefficient
                for exponents, whole in terms.items()
                for exponent, coefficient in enumerate(self.coefficients(whole, index))
                if coefficient
            }
        return terms

    def monomial(self, indices: Sequence[int], exponents: Sequence[int]) -> Polynomial:
        result = self.one
        for index, exponent in zip(indices, exponents, strict=True):
            result = result * self.context.gen(index) ** exponent
        return result

    def require_unguarded(self, *polynomials: Polynomial) -> None:
        variables: Any = self.variables
        if guards := frozenset(variables[index].guard for index in self.sources(*polynomials)) - {None}:
            raise Guarded(self, guards)

    def is_continuous(self, *polynomials: Polynomial) -> bool:
        """Whether they are analytic in variables that have a density."""
        smooth = all(function.name != "step" for function in self.derived(*polynomials).values())
        return smooth and all(isinstance(self.law_of(i), Normal | Gamma | Beta) for i in self.sources(*polynomials))

    def is_positive(self, index: int) -> bool:
        """Almost surely."""
        variable = self.variables[index]
        if not isinstance(variable, Derived):
            return isinstance(self.law_of(index), Gamma | Beta)
        return variable.name == "exp" or (variable.name == "power" and self.is_continuous(self.context.gen(index)))
