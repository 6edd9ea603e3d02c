"""Two implementations of polynomials over the rationals: SymPy's, and flint's, which is far faster."""

from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
lazy import sympy

# Both kinds have +, -, *, **, divmod, len and truth.
type Polynomial = Any
Term = tuple[tuple[int, ...], fmpq]


class Ring:
    name: str
    generators: tuple[Polynomial, ...]
    products_per_step: int  # of one term by another

    def constant(self, value: fmpq) -> Polynomial:
        raise NotImplementedError

    def terms(self, polynomial: Polynomial) -> list[Term]:
        raise NotImplementedError

    def leading_coefficient(self, polynomial: Polynomial) -> fmpq:
        raise NotImplementedError

    def degrees(self, polynomial: Polynomial) -> tuple[int, ...]:
        return tuple(polynomial.degrees())

    def division_cost(self, dividend: Polynomial, divisor: Polynomial) -> int:
        return len(dividend) * len(divisor)


class FlintRing(Ring):
    name = "flint"
    products_per_step = 100

    def __init__(self, count: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("x", max(count, 1)), "degrevlex")
        self.generators = tuple(self.context.gens())

    def constant(self, value: fmpq) -> Polynomial:
        return self.context.constant(value)

    def terms(self, polynomial: Polynomial) -> list[Term]:
        return [(tuple(map(int, monomial)), coefficient) for monomial, coefficient in polynomial.terms()]

    def leading_coefficient(self, polynomial: Polynomial) -> fmpq:
        return fmpq(polynomial.leading_coefficient())


class SympyRing(Ring):
    name = "SymPy"
    products_per_step = 4

    def __init__(self, count: int) -> None:
        self.ring, *generators = sympy.ring(f"x:{max(count, 1)}", sympy.QQ)
        self.generators = tuple(generators)

    def constant(self, value: fmpq) -> Polynomial:
        return self.ring(self.ring.domain(int(value.p), int(value.q)))

    def terms(self, polynomial: Polynomial) -> list[Term]:
        return [(monomial, _rational(coefficient)) for monomial, coefficient in polynomial.terms()]

    def leading_coefficient(self, polynomial: Polynomial) -> fmpq:
        return _rational(polynomial.LC)

    def division_cost(self, dividend: Polynomial, divisor: Polynomial) -> int:
        return len(dividend) * (len(divisor) + len(dividend) // 30)  # it searches for each leading term


def _rational(coefficient: Any) -> fmpq:
    return fmpq(int(coefficient.numerator), int(coefficient.denominator))
