"""The particular law that stands in, at a point, for "any law" or "any law with these moments".

It is a function of the point: of `LAW_CHOICE`, of the declared moments, and of the symbol's own value there, if it
has one, which is always among the outcomes.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from flint import fmpq, fmpq_mat

from derive.evaluate.chance.conditions import ANY_LAWS, averaged_in, law_of
from derive.evaluate.evaluator import Evaluator, Point
from derive.evaluate.precision import compare
from derive.evaluate.properties import has_properties
from derive.evaluate.writing import written
from derive.tree import Law, LawKind, Property, Relation, Rows, Symbol, bare
from numeric import samplers
from numeric.balls import Balls
from numeric.errors import Undefined, Unsupported
from numeric.linear import kronecker
from numeric.probability.finite import FiniteLaw, Outcomes, matching_law, possible_mean
from numeric.probability.gaussian import factored
from numeric.values import ZERO, Scalar, Value, entries, rows_of
from numeric.values import Rows as Table
lazy from derive.model.claims import Goal

LAW_CHOICE = Symbol("choice of laws", properties=Property.INTEGER)
ATTEMPTS = 24
_ENTRYWISE = Property.NATURAL
# Some laws are nonnegative or bounded by 1, so that assumptions of these kinds are met at some points.
_POOLS: tuple[Sequence[fmpq | int], ...] = (
    range(-3, 5),
    (-1, 1, -1, 1, 0, fmpq(1, 2), fmpq(-1, 3)),
    (0, 1, 2, 3, 10, fmpq(1, 4)),
    (-7, -2, 0, 1, 3, 20, fmpq(-1, 2), fmpq(5, 4)),
    (0, 1, 0, 1, fmpq(1, 2), fmpq(1, 5)),
)
_FORMS = (
    (Property.ORTHONORMAL_COLUMNS, samplers.orthonormal),
    (Property.PROJECTION, lambda raw, rank: samplers.projection(raw, rank // 2)),
    (Property.IDEMPOTENT, lambda raw, rank: samplers.idempotent(raw, rank // 2)),
    (Property.DIAGONAL, samplers.diagonal),
    (Property.POSITIVE_SEMIDEFINITE, samplers.gram),
    (Property.SYMMETRIC, samplers.symmetric),
    (Property.SKEW_SYMMETRIC, samplers.skew),
    (Property.UPPER_TRIANGULAR, samplers.upper),
    (Property.LOWER_TRIANGULAR, samplers.lower),
    (Property.NONE, samplers.general),
)


class LawNeeded(Unsupported):
    """The declared moments do not settle a value, and the point chooses no law."""


def needs_stand_ins(goal: Goal) -> bool:
    averaged = [symbol for relation in (goal.relation, *goal.assumptions) for symbol in averaged_in(relation)]
    return any(law_of(symbol).kind in ANY_LAWS for symbol in averaged)


def has_rows(symbol: Symbol) -> bool:
    return symbol.law is not None and isinstance(bare(symbol.law), Rows)


def copies(evaluator: Evaluator, symbol: Symbol) -> int:
    """How many independent draws of its law make up the symbol."""
    members = evaluator.size(symbol.count) if symbol.count else 1
    return members * evaluator.dimensions(symbol.shape)[0] if has_rows(symbol) else members


def as_draws(symbol: Symbol, value: Value) -> list[list[Scalar]]:
    """The entries of each independent draw in a value of the symbol."""
    members = value if type(value) is tuple else (value,)
    return [draw for member in members for draw in (rows_of(member) if has_rows(symbol) else [entries(member)])]


def declared_moments(evaluator: Evaluator, law: Law) -> tuple[list[Scalar], Table]:
    """The mean and covariance of the entries, row by row; for a second moment alone, zero and that moment."""
    first, *others = map(evaluator.value, law.parameters)
    if not others:
        return [ZERO] * len(rows_of(first)), rows_of(first)
    return entries(first), rows_of(others[0] if len(others) == 1 else kronecker(*others))


def _choice(evaluator: Evaluator) -> int:
    if (choice := evaluator.find(LAW_CHOICE)) is None:
        raise LawNeeded("the value depends on more of a law than is declared")
    return int(choice.p)


def _exact(table: Table) -> fmpq_mat:
    if any(type(x) is not fmpq for row in table for x in row):
        raise Unsupported("a law with given moments is built only where they are rational")
    return fmpq_mat(table)


def _own_draws(evaluator: Evaluator, symbol: Symbol) -> list[list[Scalar]]:
    """The value at the point, which a binder may hide or call by a fresh copy's name."""
    while evaluator.parent is not None:
        evaluator = evaluator.parent
    twin = next((s for s in evaluator.bound if s.name == symbol.name and s.law == symbol.law and not s.copy), None)
    return [] if twin is None else as_draws(twin, evaluator.known[twin])


def _draw_properties(evaluator: Evaluator, symbol: Symbol) -> Property:
    """What each draw must satisfy."""
    if not has_rows(symbol):
        return symbol.properties
    single = bool(symbol.properties & Property.INVERTIBLE) and evaluator.dimensions(symbol.shape)[1] == 1
    return symbol.properties & _ENTRYWISE | (Property.NONZERO if single else Property.NONE)


def is_normal(evaluator: Evaluator, symbol: Symbol) -> bool:
    """Whether the normal law stands in. Rows from a finite law repeat, and so give no invertible sample covariance."""
    if not has_rows(symbol) or law_of(symbol).kind is LawKind.ANY or evaluator.find(LAW_CHOICE) is None:
        return False
    if symbol.properties & _ENTRYWISE:
        return False
    full_rank = bool(symbol.properties & Property.INVERTIBLE) and evaluator.dimensions(symbol.shape)[1] > 1
    return full_rank or _choice(evaluator) % 3 == 2


def _home(evaluator: Evaluator, symbol: Symbol) -> Evaluator:
    """The outermost scope in which the symbol has the same law, so that all inner ones share a cached stand-in."""
    parameters = symbol.free[:-1]
    while evaluator.parent is not None and evaluator.bound.isdisjoint(parameters):
        evaluator = evaluator.parent
    return evaluator


def law_with_moments(evaluator: Evaluator, symbol: Symbol) -> FiniteLaw:
    return _law_with_moments(_home(evaluator, symbol), symbol)


@lru_cache(16)
def _law_with_moments(evaluator: Evaluator, symbol: Symbol) -> FiniteLaw:
    law, properties = law_of(symbol), _draw_properties(evaluator, symbol)
    mean, covariance = declared_moments(evaluator, law)
    centred = law.kind is LawKind.MOMENTS
    factored(covariance)  # raises if it is none

    def build() -> Outcomes:
        choice = _choice(evaluator)
        rng, shape = Random(f"{symbol.name} {choice}"), evaluator.dimensions(law.shape)
        including = [_exact([draw]).transpose() for draw in _own_draws(evaluator, symbol)]
        for attempt in range(ATTEMPTS):
            evaluator.arithmetic.spend(20 * (len(mean) + len(including)) + len(mean) ** 4 // 4)
            centre, spread = _exact([mean]).transpose(), _exact(covariance)
            if not centred and choice + attempt:
                centre = possible_mean(spread, rng)
                spread -= centre * centre.transpose()
            outcomes = matching_law(centre, spread, including, choice + attempt, rng)
            if all(has_properties(fmpq_mat(*shape, vector), properties) for _, vector in outcomes):
                return outcomes
        raise Undefined(f"no law of {symbol.name} was found with these moments and its other properties")

    second = covariance
    if any(type(x) is not fmpq or x for x in mean):
        second = [[c + a * b for c, b in zip(row, mean, strict=True)] for row, a in zip(covariance, mean, strict=True)]
    finite = FiniteLaw(len(mean), build, mean if centred else None, second)
    if properties and evaluator.find(LAW_CHOICE) is not None:
        finite.outcomes  # noqa: B018 - the properties may rule these moments out
    return finite


def outcome_chances(evaluator: Evaluator, count: int) -> list[fmpq]:
    """The probability space shared by all symbols of any law that have `count` independent draws."""
    return _chances(_choice(evaluator), count)


@lru_cache(64)
def _chances(choice: int, count: int) -> list[fmpq]:
    rng = Random(f"{count} {choice}")
    size = max(count + 1, 2 if choice < 2 else 3 if choice < 4 or count > 1 else rng.randint(4, 7))
    weights = [1 + choice * k if choice < 2 else rng.choice((1, 1, 1, 2, 2, 3, 5, 20)) for k in range(size)]
    if choice >= 12 and choice % 4 == 0:  # one outcome all but certain
        weights[rng.randrange(size)] = rng.choice((10**3, 10**12))
    return [fmpq(weight, sum(weights)) for weight in weights]


def any_value(evaluator: Evaluator, symbol: Symbol, rng: Random, style: int) -> list[fmpq]:
    """The entries of one draw with the symbol's properties."""
    properties = _draw_properties(evaluator, symbol)
    if has_rows(symbol) and symbol.properties & ~_ENTRYWISE and Property.NONZERO not in properties:
        raise Unsupported(f"no finite law of rows gives {symbol.name} its properties")
    rows, columns = evaluator.dimensions(law_of(symbol).shape)
    form = next(form for wanted, form in _FORMS if wanted in properties)
    for attempt in range(ATTEMPTS):
        pool = _POOLS[style % len(_POOLS)] if attempt < ATTEMPTS // 2 else range(1, 5)
        raw = fmpq_mat(rows, columns, rng.choices(pool, k=rows * columns))
        if has_properties(value := form(raw, min(rows, columns)), properties):
            return value.entries()
    raise Unsupported(f"no value of {symbol.name} was found with its properties")


def outcome_values(evaluator: Evaluator, symbol: Symbol) -> list[list[fmpq]]:
    """A symbol's value at each outcome. Values repeat, so that a condition on one symbol does not fix the others."""
    return _outcome_values(_home(evaluator, symbol), symbol)


@lru_cache(16)
def _outcome_values(evaluator: Evaluator, symbol: Symbol) -> list[list[fmpq]]:
    choice, chances = _choice(evaluator), outcome_chances(evaluator, copies(evaluator, symbol))
    alike = choice % 5 == 4  # so that at some points the symbols are equal or opposite
    rng, values = Random(f"{'' if alike else symbol.name} {choice}"), _own_draws(evaluator, symbol)
    if values:
        _exact(values)
    while len(values) < min(len(chances), rng.randint(2, 3)):
        values.append(any_value(evaluator, symbol, rng, choice))
    values += rng.choices(values, k=len(chances) - len(values))
    signed = not (symbol.properties or _own_draws(evaluator, symbol))
    if alike and signed and Random(f"{symbol.name} {choice}").random() < 0.5:
        values = [[-x for x in value] for value in values]
    if choice % 3 == 2:  # so that an assumption of mean zero is met at some points
        last = -(fmpq_mat([chances[:-1]]) * fmpq_mat(values[:-1])) / chances[-1]
        shape = evaluator.dimensions(law_of(symbol).shape)
        if has_properties(fmpq_mat(*shape, last.entries()), _draw_properties(evaluator, symbol)):
            values[-1] = last.entries()
    return values


def describe_laws(relation: Relation, point: Point) -> tuple[tuple[str, str], ...]:
    """A name and words for each law that stands in, unless any law with the declared moments gives the same values."""
    symbols = {s.name: s for s in averaged_in(relation) if law_of(s).kind in ANY_LAWS}
    if not symbols or LAW_CHOICE not in point or not _depends_on_laws(relation, point):
        return ()
    rows: list[tuple[str, str]] = []
    with Balls() as arithmetic:
        evaluator = Evaluator.at(point, arithmetic)
        groups: dict[int | str, list[Symbol]] = {}
        for name, symbol in symbols.items():
            key = copies(evaluator, symbol) if law_of(symbol).kind is LawKind.ANY else name
            groups.setdefault(key, []).append(symbol)
        for group in groups.values():
            each = "each row of " if has_rows(group[0]) else "each " if group[0].count else ""
            try:
                words = _in_words(evaluator, group)
            except Undefined, Unsupported:
                words = "any with the declared moments"
            rows.append((f"law of {each}{_listed([symbol.name for symbol in group])}", words))
    return tuple(rows)


def _depends_on_laws(relation: Relation, point: Point) -> bool:
    try:
        compare(relation, {symbol: value for symbol, value in point.items() if symbol != LAW_CHOICE}, 15)
    except Undefined, Unsupported:
        return True
    return False


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def _in_words(evaluator: Evaluator, group: list[Symbol]) -> str:
    first = group[0]
    if is_normal(evaluator, first):
        return "normal" if law_of(first).kind is LawKind.MOMENTS else "normal with mean 0"
    if law_of(first).kind is LawKind.ANY:
        chances = outcome_chances(evaluator, copies(evaluator, first))
        columns = [outcome_values(evaluator, symbol) for symbol in group]
    else:
        outcomes = law_with_moments(evaluator, first).outcomes
        chances, columns = [chance for chance, _ in outcomes], [[vector for _, vector in outcomes]]
    shapes = [evaluator.dimensions(law_of(symbol).shape) for symbol in group]
    merged: dict[str, fmpq] = {}
    for chance, *vectors in zip(chances, *columns, strict=True):
        text = _listed([written(fmpq_mat(*shape, vector)) for shape, vector in zip(shapes, vectors, strict=True)])
        merged[text] = merged.get(text, ZERO) + chance
    return ", ".join(f"{text} with probability {chance}" for text, chance in merged.items())
