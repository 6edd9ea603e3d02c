"""Builds each random symbol from independent variables, whatever gives those: a ring, a sampler or small numbers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Protocol

from flint import fmpq

from derive.evaluate.chance import stand_ins
from derive.evaluate.chance.conditions import law_of, require_valid
from derive.evaluate.evaluator import Evaluator
from derive.tree import Law, LawKind, Symbol
from numeric.arithmetic import Arithmetic
from numeric.errors import Undefined, Unsupported
from numeric.probability.finite import FiniteLaw
from numeric.probability.gaussian import factored
from numeric.probability.laws import TWO, Beta, Binomial, Gamma, Normal, Poisson, ScalarLaw
from numeric.values import (
    HALF,
    ONE,
    ZERO,
    Rows,
    Scalar,
    Value,
    divide,
    dot,
    entries,
    from_entries,
    is_zero,
    matrix,
    multiply,
    reciprocal,
    rows_of,
    transpose,
)

_NOTHING: Mapping[Symbol, Value] = {}
MAX_VARIABLES = 1000
ANY_SYMBOLS = "the symbols of any law"


class Source(Protocol):
    def draw(self, law: ScalarLaw, guard: Hashable = None) -> Scalar: ...

    def draw_vector(self, law: FiniteLaw, guard: Hashable) -> list[Scalar]: ...

    def owns(self, x: Scalar) -> bool: ...


def finite_guard(evaluator: Evaluator, symbol: Symbol) -> Hashable:
    """What names the variables of a symbol with finitely many outcomes; None if it has more."""
    match law_of(symbol).kind:
        case LawKind.ANY:
            return ANY_SYMBOLS
        case LawKind.BERNOULLI | LawKind.BINOMIAL:
            return symbol
        case LawKind.MOMENTS | LawKind.SECOND_MOMENT if not stand_ins.is_normal(evaluator, symbol):
            return symbol
    return None


class Realisation:
    """The normal variables of the symbols in `guarded` carry their symbol as a guard."""

    def __init__(self, arithmetic: Arithmetic, source: Source, guarded: frozenset[Symbol] = frozenset()) -> None:
        self.arithmetic, self.source, self.guarded = arithmetic, source, guarded
        self._outcomes: dict[int, list[list[Scalar]]] = {}

    def scope(
        self, evaluator: Evaluator, symbols: Iterable[Symbol], seen: Mapping[Symbol, Value] = _NOTHING
    ) -> Evaluator:
        """An evaluator in which the symbols are drawn, unless `seen`. Each comes after those that its law mentions."""
        values = dict(seen)
        for symbol in (symbol for symbol in symbols if symbol not in seen):
            dependent = symbol.law is not None and not values.keys().isdisjoint(symbol.law.free)
            values[symbol] = self.value(evaluator.bind(values) if dependent else evaluator, symbol)
        return evaluator.bind(values)

    def value(self, evaluator: Evaluator, symbol: Symbol) -> Value:
        (rows, columns), count = evaluator.dimensions(symbol.shape), stand_ins.copies(evaluator, symbol)
        members = evaluator.size(symbol.count) if symbol.count else 1
        if members * rows * columns > MAX_VARIABLES:
            raise Unsupported(f"a random symbol has more than {MAX_VARIABLES} entries")
        require_valid(evaluator, law_of(symbol))
        flat, size = [x for draw in self.draws(evaluator, symbol, count) for x in draw], rows * columns
        family = tuple(from_entries(flat[start : start + size], columns) for start in range(0, len(flat), size))
        return family if symbol.count else family[0]

    def draws(self, evaluator: Evaluator, symbol: Symbol, count: int) -> list[list[Scalar]]:
        law = law_of(symbol)
        match law.kind:
            case LawKind.ANY:
                return self._any(evaluator, symbol, count)
            case LawKind.MOMENTS | LawKind.SECOND_MOMENT if not stand_ins.is_normal(evaluator, symbol):
                finite = stand_ins.law_with_moments(evaluator, symbol)
                return [self.source.draw_vector(finite, symbol) for _ in range(count)]
            case LawKind.NORMAL | LawKind.MATRIX_NORMAL | LawKind.MOMENTS | LawKind.SECOND_MOMENT:
                return self.normal_draws(evaluator, symbol, count)
            case LawKind.WISHART:
                freedom, scale = map(evaluator.value, law.parameters)
                factors = [self.bartlett_factor(freedom, rows_of(scale)) for _ in range(count)]
                return [entries(multiply(factor, transpose(factor))) for factor in factors]
        return [[self._scalar(evaluator, law, symbol)] for _ in range(count)]

    def normal_draws(self, evaluator: Evaluator, symbol: Symbol, count: int) -> Rows:
        mean, covariance = stand_ins.declared_moments(evaluator, law_of(symbol))
        return self.normal_vectors(mean, covariance, count, symbol if symbol in self.guarded else None)

    def normal_vectors(self, mean: list[Scalar], covariance: Rows, count: int, guard: Hashable = None) -> Rows:
        lower, variances = factored(covariance)
        noises = [[self._normal(variance, guard) for variance in variances] for _ in range(count)]
        return [[centre + dot(row, noise) for centre, row in zip(mean, lower, strict=True)] for noise in noises]

    def _normal(self, variance: Scalar, guard: Hashable = None) -> Scalar:
        if self.source.owns(variance):
            return self.source.draw(Normal(ONE), guard) * self.arithmetic.function("sqrt", variance)
        return ZERO if is_zero(variance) else self.source.draw(Normal(variance), guard)

    def bartlett_factor(self, freedom: Scalar, scale: Rows, shrinkage: Sequence[fmpq] = ()) -> Value:
        """A lower triangular T such that T Tᵀ is Wishart, unless `shrinkage` scales the variances of its columns."""
        (lower, variances), shares = factored(scale), shrinkage or [ONE] * len(scale)
        if any(map(self.source.owns, variances)):
            raise Unsupported("a Wishart law with a random scale is not evaluated")
        triangle = [[ZERO] * len(scale) for _ in scale]
        for i, variance in enumerate(variances):
            if not is_zero(variance):
                triangle[i][:i] = [self.source.draw(Normal(variance * share)) for share in shares[:i]]
                triangle[i][i] = self.source.draw(Gamma((freedom - fmpq(i)) * HALF, variance * shares[i] * TWO, 2))
        return multiply(matrix(lower), matrix(triangle))

    def _any(self, evaluator: Evaluator, symbol: Symbol, count: int) -> list[list[Scalar]]:
        """The symbols share the indicators of which outcome occurs, and so depend on one another."""
        chances = stand_ins.outcome_chances(evaluator, count)
        if count not in self._outcomes:
            size = len(chances)
            law = FiniteLaw(size, lambda: [(p, [fmpq(j == k) for j in range(size)]) for k, p in enumerate(chances)])
            self._outcomes[count] = [self.source.draw_vector(law, ANY_SYMBOLS) for _ in range(count)]
        columns = list(zip(*stand_ins.outcome_values(evaluator, symbol), strict=True))
        return [[dot(column, indicators) for column in columns] for indicators in self._outcomes[count]]

    def _scalar(self, evaluator: Evaluator, law: Law, symbol: Symbol) -> Scalar:
        draw, parameters = self.source.draw, [evaluator.value(parameter) for parameter in law.parameters]
        first, last = parameters[0], parameters[-1]
        match law.kind:
            case LawKind.BERNOULLI:
                return draw(Binomial(ONE, first), symbol)
            case LawKind.BINOMIAL:
                if type(first) is fmpq and first.q != 1:
                    raise Undefined("a number of trials is not an integer")
                return draw(Binomial(first, last), symbol)
            case LawKind.POISSON:
                return draw(Poisson(first))
            case LawKind.UNIFORM:
                return first + (last - first) * draw(Beta(ONE, ONE))
            case LawKind.EXPONENTIAL | LawKind.GAMMA:
                return divide(draw(Gamma(first if law.kind is LawKind.GAMMA else ONE)), last)
            case LawKind.BETA:
                return draw(Beta(first, last))
            case LawKind.STUDENT:
                return divide(draw(Normal(ONE)), draw(Gamma(first * HALF, reciprocal(first) * TWO, 2)))
            case LawKind.FISHER:
                return divide(draw(Gamma(first * HALF)) * last, draw(Gamma(last * HALF)) * first)
        if len(parameters) == 1 or is_zero(last):
            return draw(Gamma(first * HALF)) * TWO
        if type(first) is fmpq and first < 1:
            raise Unsupported("a noncentral chi-squared law needs one degree of freedom or more")
        shifted = self._normal(reciprocal(last)) + ONE
        return shifted * shifted * last + (ZERO if is_zero(first - ONE) else draw(Gamma((first - ONE) * HALF)) * TWO)
