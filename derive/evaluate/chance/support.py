"""Exact values that a random symbol can take."""

from collections.abc import Hashable
from random import Random

from flint import fmpq, fmpq_mat

from derive.evaluate.chance import stand_ins
from derive.evaluate.chance.conditions import ANY_LAWS, law_of, require_valid
from derive.evaluate.chance.realise import Realisation
from derive.evaluate.evaluator import Evaluator, Point
from derive.tree import Law, LawKind, Symbol
from numeric.arithmetic import Arithmetic
from numeric.balls import Balls
from numeric.errors import Undefined, Unsupported
from numeric.probability.finite import FiniteLaw, preimage
from numeric.probability.gaussian import factored
from numeric.probability.laws import Beta, Binomial, Gamma, Normal, Poisson, ScalarLaw
from numeric.values import HALF, ONE, ZERO, Rows, Scalar, enclosure, from_entries, is_zero, rows_of, sign

Held = fmpq_mat | tuple[fmpq_mat, ...]
_DISCRETE = (LawKind.BERNOULLI, LawKind.BINOMIAL, LawKind.POISSON)
_SMALL = tuple(fmpq(p, q) for p, q in ((1, 1), (2, 1), (3, 1), (1, 2), (3, 2), (5, 1), (1, 3), (7, 4)))
_JITTER = fmpq(1, 2**80)


class _SmallNumbers(Realisation):
    """Its own source: each variable is a short number in its support."""

    def __init__(self, arithmetic: Arithmetic, rng: Random) -> None:
        super().__init__(arithmetic, self)
        self.rng = rng

    def owns(self, x: Scalar) -> bool:
        return False

    def draw(self, law: ScalarLaw, guard: Hashable = None) -> Scalar:
        small = self.rng.choice(_SMALL)
        match law:
            case Normal():
                return small * self.rng.choice((-1, 1))
            case Gamma():
                return small
            case Beta():
                return small / (1 + small)
            case Poisson():
                return fmpq(self.rng.randrange(7))
            case Binomial(trials, chance):
                certain = is_zero(chance) or is_zero(chance - ONE)
                return trials * chance if certain else fmpq(self.rng.randint(0, int(trials)))

    def draw_vector(self, law: FiniteLaw, guard: Hashable) -> list[Scalar]:
        return self.rng.choice(law.outcomes)[1]

    def draws(self, evaluator: Evaluator, symbol: Symbol, count: int) -> list[list[Scalar]]:
        """A law that stands in is built around the value, so any in the span of the covariance will do."""
        kind = law_of(symbol).kind
        if kind is LawKind.ANY:
            style = self.rng.randrange(100)
            return [stand_ins.any_value(evaluator, symbol, self.rng, style) for _ in range(count)]
        return (self.normal_draws if kind in ANY_LAWS else super().draws)(evaluator, symbol, count)


def draw(symbol: Symbol, point: Point, rng: Random) -> Held:
    """The point has the sizes, and all that the symbol's law mentions."""
    with Balls(15) as arithmetic:
        value = _SmallNumbers(arithmetic, rng).value(Evaluator.at(point, arithmetic), symbol)
        tables = [rows_of(member) for member in (value if symbol.count else (value,))]
        members = tuple(fmpq_mat([[_rounded(x) for x in row] for row in table]) for table in tables)
    held = members if symbol.count else members[0]
    exact = all(type(x) is fmpq for table in tables for row in table for x in row)
    if not exact and not in_support(symbol, {**point, symbol: held}):
        raise Unsupported(f"no rational value of {symbol.name} was found")
    return held


def _rounded(x: Scalar) -> fmpq:
    return x if type(x) is fmpq else fmpq((enclosure(x).mid().fmpq() * 64 + HALF).floor(), 64)


def in_support(symbol: Symbol, point: Point) -> bool:
    """Values of probability zero on the edge of a continuous law's support are left out."""
    with Balls(15) as arithmetic:
        evaluator, law = Evaluator.at(point, arithmetic), law_of(symbol)
        try:
            require_valid(evaluator, law)
            return _can_give(evaluator, law, stand_ins.as_draws(symbol, evaluator.value(symbol)))
        except Undefined, Unsupported:
            return False


def _can_give(evaluator: Evaluator, law: Law, draws: list[list[Scalar]]) -> bool:
    first, last = evaluator.value(law.parameters[0]), evaluator.value(law.parameters[-1])
    match law.kind:
        case LawKind.ANY:
            return True
        case LawKind.NORMAL | LawKind.MATRIX_NORMAL | LawKind.MOMENTS | LawKind.SECOND_MOMENT:
            mean, covariance = stand_ins.declared_moments(evaluator, law)
            return _spans(covariance, [[x - centre for x, centre in zip(draw, mean, strict=True)] for draw in draws])
        case LawKind.WISHART:
            scale = rows_of(last)
            tables = [rows_of(from_entries(draw, len(scale))) for draw in draws]
            return all(_spans(scale, table) and _rank(table) == _rank(scale) for table in tables)
    return all(_is_possible(law.kind, first, last, x) for (x,) in draws)


def _rank(covariance: Rows) -> int:
    return sum(map(sign, factored(covariance)[1]))


def _spans(covariance: Rows, vectors: Rows) -> bool:
    if _rank(covariance) == len(covariance):
        return True
    if any(type(x) is not fmpq for row in covariance + vectors for x in row):
        return False
    return all(preimage(fmpq_mat(covariance), fmpq_mat([vector]).transpose()) is not None for vector in vectors)


def _is_possible(kind: LawKind, first: Scalar, last: Scalar, x: Scalar) -> bool:
    if kind in _DISCRETE:
        if type(x) is not fmpq or x.q != 1 or x < 0:
            return False
        trials = first if kind is LawKind.BINOMIAL else ONE
        if kind is LawKind.POISSON:
            return True
        certain = is_zero(last) or is_zero(last - ONE)
        return type(trials) is fmpq and trials.q == 1 and bool(x == trials * last if certain else x <= trials)
    if kind is LawKind.UNIFORM or kind is LawKind.BETA:
        low, high = (first, last) if kind is LawKind.UNIFORM else (ZERO, ONE)
        return bool(low < x < high)
    return kind is LawKind.STUDENT or bool(x > 0)


def jittered(point: Point, rng: Random) -> Point:
    """The point with each continuous random symbol moved a little in its support, in a generic direction.

    A claim is to hold almost surely, so it is refuted only if it fails here too.
    """
    moved = dict(point)
    for symbol in sorted(point, key=lambda symbol: len(symbol.random)):
        exact = all(type(member) is fmpq_mat for member in _members(point[symbol]))
        if exact and symbol.law is not None and law_of(symbol).kind not in _DISCRETE + ANY_LAWS:
            for _ in range(3):
                step = _JITTER * rng.randint(1, 2**20)
                old, new = (_members(held) for held in (moved[symbol], draw(symbol, moved, rng)))
                members = tuple(a + (b - a) * step for a, b in zip(old, new, strict=True))
                moved[symbol] = members if symbol.count else members[0]
    return moved


def _members(held: Held) -> tuple[fmpq_mat, ...]:
    return held if isinstance(held, tuple) else (held,)
