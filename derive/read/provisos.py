"""Assumptions that an author may have left unsaid. A step that needs one is not refuted, and does not hold either."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.model.claims import Goal, Reading
from derive.read import vocabulary
from derive.read.dependence import Change, changed
from derive.tree import (
    ONE,
    SCALAR,
    Entry,
    Expr,
    Filled,
    Identity,
    Law,
    LawKind,
    Member,
    Named,
    Property,
    Relation,
    Rows,
    Shape,
    Sign,
    Symbol,
    Transpose,
    expectation,
    multiply,
    number,
    size_symbol,
    walk,
    zero,
)

# The letters that such matrices customarily get.
_CUSTOMARY = {
    "has orthonormal columns": (Property.ORTHONORMAL_COLUMNS, {"Q", "U", "V", "O"}),
    "is diagonal": (Property.DIAGONAL, {"D", "\\Lambda", "\\Sigma", "S"}),
    "is a projection": (Property.PROJECTION, {"P", "H", "M", "\\Pi"}),
}
# Probabilities and weights; residuals.
_CUSTOMARY_TOTALS = dict.fromkeys(["p", "q", "w", "\\pi", "\\alpha", "\\lambda", "\\gamma"], 1) | dict.fromkeys("er", 0)
_WITH_EQUALITY = {
    Sign.LESS: Sign.AT_MOST,
    Sign.GREATER: Sign.AT_LEAST,
    Sign.PRECEDES: Sign.PRECEDES_OR_EQUAL,
    Sign.SUCCEEDS: Sign.SUCCEEDS_OR_EQUAL,
}


def with_provisos(reading: Reading, loose: frozenset[str], rectangular: set[str]) -> Iterator[Reading]:
    nodes = (node for goal in reading.goals for node in walk(goal.relation))
    symbols = [
        s for s in dict.fromkeys(nodes) if isinstance(s, Symbol) and s.name in loose and s != size_symbol(s.name)
    ]
    scalars = [s for s in symbols if s.shape == SCALAR and s.law is None and Property.INTEGER not in s.properties]
    squares = [s for s in symbols if s.shape.is_square and s.shape != SCALAR and s.law is None]
    squares = [s for s in squares if s.name not in rectangular or Property.SYMMETRIC in s.properties]
    # A projection or a rotation that is also positive definite is the identity.
    plain = [s for s in squares if not (Property.IDEMPOTENT in s.properties or Property.ORTHOGONAL in s.properties)]
    weights = [s for s in symbols if s.shape.is_column and s.law is None and _is_only_indexed(s, reading)]
    positive = _given([*scalars, *weights], Property.POSITIVE)
    provisos: list[tuple[str, Change]] = [
        *((f"{s.name} is symmetric", _given([s], Property.SYMMETRIC)) for s in squares[:4]),
        (_all(squares, "symmetric"), _given(squares, Property.SYMMETRIC) if len(squares) > 1 else {}),
        (_all([*scalars, *weights], "positive"), positive),
        (_all(scalars, "positive and whole"), _given(scalars, Property.NATURAL)),
        (_all(plain, "positive definite"), plain and positive | _given(plain, Property.POSITIVE_DEFINITE) or {}),
    ]
    customary: list[tuple[str, Change]] = []
    for words, (properties, letters) in _CUSTOMARY.items():
        for symbol in symbols:
            fits = symbol in squares or (properties is Property.ORTHONORMAL_COLUMNS and not symbol.shape.is_vector)
            if (
                fits
                and symbol.law is None
                and (not symbol.properties or properties is Property.DIAGONAL)
                and vocabulary.letter_of(symbol.name) in letters
            ):
                customary.append((f"{symbol.name} {words}", _given([symbol], properties)))
    together = {old: new for _, change in customary for old, new in change.items()}
    provisos += [*customary, (" and ".join(words for words, _ in customary), positive | together if together else {})]
    arbitrary = [s for s in symbols if isinstance(s.law, Law) and s.law.kind is LawKind.ANY and s.count is None]
    noise = any(vocabulary.letter_of(s.name) in vocabulary.NOISE_LETTERS for s in arbitrary)
    if noise or len(arbitrary) > 1 or any(not s.shape.is_scalar and _is_sample(s, reading) for s in arbitrary):
        words = "independent" + " and the noise has mean 0" * noise
        provisos.append((_all(arbitrary, words), {s: _independent(s, _is_sample(s, reading)) for s in arbitrary}))
    for words, change in provisos:
        if change:
            yield _changed(reading, change, words)
    yield from _with_orthonormal_families(reading, symbols)
    yield from _with_distinct_indices(reading)
    yield from _with_zero_means(reading, arbitrary)
    for weight in weights:
        if (total := _CUSTOMARY_TOTALS.get(vocabulary.letter_of(weight.name))) is not None:
            sums = Relation(Sign.EQUAL, multiply(Transpose(Filled(1, weight.shape)), weight), number(total))
            yield _assuming(reading, [sums], f"the entries of {weight.name} sum to {total}")
    if (sign := _WITH_EQUALITY.get(reading.goals[0].relation.sign)) is not None:
        goals = tuple(replace(goal, relation=replace(goal.relation, sign=sign)) for goal in reading.goals)
        yield replace(reading, goals=goals, provided="the two sides are never equal")
    free = [s for s in scalars if all(s in goal.free for goal in reading.goals) and s.name not in "nN"]
    if free:
        bounds = [Relation(sign, s, number(end)) for s in free for sign, end in ((Sign.GREATER, 0), (Sign.LESS, 1))]
        yield _assuming(reading, bounds, _all(free, "between 0 and 1"))


def _assuming(reading: Reading, relations: Sequence[Relation], words: str) -> Reading:
    goals = tuple(Goal(goal.relation, (*goal.assumptions, *relations)) for goal in reading.goals)
    return replace(reading, goals=goals, provided=words)


def _with_orthonormal_families(reading: Reading, symbols: Sequence[Symbol]) -> Iterator[Reading]:
    families = [s for s in symbols if s.copy and s.count is None and s.law is None and not s.shape.is_vector]
    if families:
        first = families[0]
        same = _changed(reading, {s: first for s in families if s.shape == first.shape}, _all(families, "orthonormal"))
        rows = Relation(Sign.EQUAL, multiply(first, Transpose(first)), Identity(first.shape.rows))
        yield _assuming(same, [rows], same.provided)


def _with_zero_means(reading: Reading, arbitrary: Sequence[Symbol]) -> Iterator[Reading]:
    """Only where the right side has none: otherwise this would excuse every slip in a term with a mean."""
    means: list[Expr] = [expectation(s) for s in arbitrary if not _is_sample(s, reading)]
    named = (node for node in walk(reading.goals[0].relation) if isinstance(node, Named) and not node.random)
    means += dict.fromkeys(node for node in named if vocabulary.SAMPLE_MEAN.match(node.name))
    if means and set(means).isdisjoint(walk(reading.goals[0].relation.right)):
        yield _assuming(reading, [Relation(Sign.EQUAL, mean, zero(mean.shape)) for mean in means], "the means are 0")


def _with_distinct_indices(reading: Reading) -> Iterator[Reading]:
    """Of `Cov(X_i, X_j)` nobody means i = j."""
    relation = reading.goals[0].relation
    entries = (node for node in walk(relation) if isinstance(node, Entry | Member))
    indices = [*dict.fromkeys(part for node in entries for part in node.children[1:] if part in relation.free)]
    if len(indices) > 1:
        differ = [Relation(Sign.UNEQUAL, *pair) for pair in combinations(indices[:4], 2)]
        yield _assuming(reading, differ, "the indices differ")


def _all(symbols: Sequence[Symbol], words: str) -> str:
    names = list(dict.fromkeys(symbol.name for symbol in symbols))
    return f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} {words}"


def _given(symbols: Sequence[Symbol], properties: Property) -> Change:
    return {s: replace(s, properties=s.properties | properties) for s in symbols if properties not in s.properties}


def _is_sample(symbol: Symbol, reading: Reading) -> bool:
    """Whether it is used entry by entry, as the members of a sample are."""
    return any(isinstance(node, Entry) and node.matrix == symbol for node in walk(reading.goals[0].relation))


def _is_only_indexed(symbol: Symbol, reading: Reading) -> bool:
    users = [node for node in walk(reading.goals[0].relation) if symbol in node.children]
    return symbol.shape != SCALAR and all(isinstance(node, Entry) for node in users)


def _independent(symbol: Symbol, by_rows: bool) -> Symbol:
    rows, columns = symbol.shape
    by_rows = by_rows or columns != ONE
    size = columns if by_rows else rows
    column = Shape(size, ONE)
    mean = (
        zero(column)
        if vocabulary.letter_of(symbol.name) in vocabulary.NOISE_LETTERS
        else Symbol(f"\\mu_{{{symbol.name}}}", column)
    )
    law = Law(LawKind.NORMAL, (mean, Identity(size)))
    return replace(symbol, law=Rows(law, rows) if by_rows else law)


def _changed(reading: Reading, change: Change, words: str) -> Reading:
    goals = (Goal(changed(g.relation, change), tuple(changed(a, change) for a in g.assumptions)) for g in reading.goals)
    return replace(reading, goals=tuple(goals), provided=words)
