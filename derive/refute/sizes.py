"""Values for the size letters and other integers of a goal, within what is assumed and implied of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import isfinite
from random import Random
from typing import NamedTuple

from flint import fmpq_mat

from derive.evaluate import Truth, Undefined, Unsupported, compare
from derive.refute.gauge import STRICT, ordered
from derive.tree import (
    ORDERS,
    SCALAR,
    Average,
    Entry,
    Expr,
    Identity,
    Member,
    Opaque,
    Product,
    Property,
    Relation,
    Sign,
    Size,
    Symbol,
    as_size,
    bare,
    number,
    size_expression,
    walk,
)

REPAIRS = 24
_NEARBY = (1, -1, 2, -2, 3, -3, 4, -4, 5, 6, 7, 8, 9, 10, 11, 12)


def is_count(symbol: Symbol) -> bool:
    return Property.INTEGER in symbol.properties and symbol.shape == SCALAR and not (symbol.law or symbol.count)


def about_counts(relation: Relation) -> bool:
    """An unknown function or law leaves more to choose than the counts."""
    return all(map(is_count, relation.free)) and not any(isinstance(node, Average | Opaque) for node in walk(relation))


@lru_cache(maxsize=4096)
def _at_least(larger: Size, smaller: Size) -> Relation:
    return Relation(Sign.AT_LEAST, size_expression(larger), size_expression(smaller))


def implied_rules(nodes: Iterable[Expr], free: Sequence[Symbol]) -> Iterator[Relation]:
    """Full rank orders two sizes, no size is below 1, and an index stays in its range."""
    for node in nodes:
        rows, columns = node.shape
        indices: list[tuple[Expr | None, Size | None]] = []
        if isinstance(node, Symbol) and rows != columns:
            if Property.FULL_COLUMN_RANK in node.properties:
                yield _at_least(rows, columns)
            if Property.FULL_ROW_RANK in node.properties:
                yield _at_least(columns, rows)
        elif isinstance(node, Entry):
            indices = [(node.row, node.matrix.shape.rows), (node.column, node.matrix.shape.columns)]
        elif isinstance(node, Member):
            indices = [(node.index, node.family.count)]
        for size in (rows, columns):
            if len(size.terms) > 1 and any(coefficient < 0 for _, coefficient in size.terms):
                yield _at_least(size, Size.of(1))
        for index, top in indices:
            if index is not None and top is not None and all(is_count(s) and s in free for s in index.free):
                yield Relation(Sign.AT_MOST, index, size_expression(top))
                if not (isinstance(index, Symbol) and Property.POSITIVE in index.properties):
                    yield Relation(Sign.AT_LEAST, index, number(1))


def rank_rules(assumptions: Iterable[Relation]) -> Iterator[Relation]:
    """A product of matrices that equals the identity has no factor narrower than that."""
    for relation in assumptions:
        sides = bare(relation.left), bare(relation.right)
        for product, other in (sides, sides[::-1]) if relation.sign is Sign.EQUAL else ():
            if isinstance(product, Product) and isinstance(other, Identity):
                shapes = [factor.shape for factor in product.factors if factor.shape != SCALAR]
                if not any(shape.is_vector for shape in shapes):
                    yield from (_at_least(s, other.size) for shape in shapes for s in shape if s != other.size)


class SizeRules(NamedTuple):
    """`rules` mention nothing but `counts`. Values are tuples in the order of `counts`."""

    counts: tuple[Symbol, ...]
    rules: tuple[Relation, ...]

    def allow(self, values: Sequence[int]) -> bool:
        return all(map(_is_valid, self.counts, values, strict=True)) and self.broken(values) is None

    def broken(self, values: Sequence[int]) -> Relation | None:
        return next((rule for rule in self.rules if not self.margin(rule, values)[0]), None)

    def margin(self, rule: Relation, values: Sequence[int]) -> tuple[bool, float]:
        return _margin(rule, tuple(values[self.counts.index(symbol)] for symbol in rule.free))

    def fit(self, wish: Sequence[int], apart: bool = False, held: tuple[int, ...] = ()) -> tuple[int, ...] | None:
        """Allowed values near the wish, unequal if `apart` and possible, and unchanged at the places `held`."""
        valid = tuple(value if _is_valid(count, value) else 1 for count, value in zip(self.counts, wish, strict=True))
        return _fit(self, valid, apart, held) if self.rules else valid


def _is_valid(count: Symbol, value: int) -> bool:
    return value > 0 or (Property.NONZERO if value == 0 else Property.NONNEGATIVE) not in count.properties


@lru_cache(maxsize=1024)
def _polynomial(rule: Relation) -> Size | None:
    """The larger side less the smaller, if both are polynomials in size letters. Those need no evaluator."""
    smaller, larger = map(as_size, ordered(rule))
    return None if smaller is None or larger is None else larger - smaller


@lru_cache(maxsize=1 << 14)
def _margin(rule: Relation, values: tuple[int, ...]) -> tuple[bool, float]:
    """Whether the rule is met, and by how much."""
    if rule.sign in (*ORDERS, Sign.EQUAL) and (polynomial := _polynomial(rule)) is not None:
        gap = polynomial.at({symbol.name: value for symbol, value in zip(rule.free, values, strict=True)})
        met = gap == 0 if rule.sign is Sign.EQUAL else gap >= (rule.sign in STRICT)
        return met, float(max(-(10**300), min(gap, 10**300)))
    try:
        comparison = compare(rule, {s: fmpq_mat(1, 1, [v]) for s, v in zip(rule.free, values, strict=True)})
    except Undefined, Unsupported:
        return False, float("nan")
    return comparison.truth is Truth.TRUE, comparison.margin


@lru_cache(maxsize=1 << 12)
def _fit(rules: SizeRules, wish: tuple[int, ...], apart: bool, held: tuple[int, ...]) -> tuple[int, ...] | None:
    values, moves, rng = list(wish), [0] * len(wish), Random(0)
    for _ in range(REPAIRS):
        rule = rules.broken(values)
        if rule is None:
            return tuple(values)
        places = [place for symbol in rule.free if (place := rules.counts.index(symbol)) not in held]
        if not places:
            return None
        # The count moved least often goes first, so that two rules do not pull one count back and forth.
        places.sort(key=lambda place: moves[place] + rng.random())
        place = places[0]
        moves[place] += 1
        value = _nearest(rules, rule, values, place, apart)
        if value is not None:
            values[place] = value
        elif len(places) == 1 and moves[place] > 1:
            return None
        elif min(moves[other] for other in places) > 1:
            values[place] = values[place] + 1 or 1
    return None


def _nearest(rules: SizeRules, rule: Relation, values: list[int], place: int, apart: bool) -> int | None:
    start, others = values[place], values[:place] + values[place + 1 :]

    def margin(value: int) -> tuple[bool, float]:
        if not _is_valid(rules.counts[place], value):
            return False, float("nan")
        return rules.margin(rule, [*values[:place], value, *values[place + 1 :]])

    def candidates() -> Iterator[int]:
        here = margin(start)[1]
        slope = margin(start + 1)[1] - here
        if slope and isfinite(here / slope):
            yield from sorted((start - round(here / slope) + step for step in (-1, 0, 1)), key=lambda v: abs(v - start))
        yield from (start + step for step in _NEARBY)
        yield from (start + sign * 2**power for power in (*range(4, 21), 30, 60) for sign in (1, -1))

    found = next((value for value in candidates() if margin(value)[0]), None)
    if found is None:
        return None
    failing = start
    while abs(found - failing) > 1:
        middle = (found + failing) // 2
        found, failing = (middle, failing) if margin(middle)[0] else (found, middle)
    beyond = found + (1 if found > start else -1)
    return beyond if apart and found in others and margin(beyond)[0] else found
