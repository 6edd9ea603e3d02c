"""Repairs that leave the formula alone and state what it takes for granted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from derive.model.claims import Goal
from derive.refute.survey import Survey
from derive.tree import SCALAR, Product, Property, Relation, Sign, Symbol, substitute

MAX_SYMBOLS = 4
# A goal under one more assumption, with that assumption in words.
Stronger = Iterator[tuple[str, Goal]]


def likely_goals(goal: Goal) -> Stronger:
    return _with_property(goal, _unstructured(_squares(goal)), Property.SYMMETRIC, "symmetric")


def other_goals(goal: Goal) -> Stronger:
    squares = _squares(goal)
    # Rational functions that agree on an open set agree everywhere, so there these assumptions cannot help.
    if goal.relation.sign is not Sign.EQUAL or not Survey([goal.relation]).rational:
        symbols = _plain_symbols(goal)
        # A second full rank would make a matrix square.
        oblong = [
            s for s in symbols if not (s.shape.is_square or s.shape.is_vector or s.properties & Property.INVERTIBLE)
        ]
        yield from _with_property(goal, _unstructured(squares), Property.POSITIVE_DEFINITE, "positive definite")
        yield from _with_property(goal, oblong, Property.FULL_COLUMN_RANK, "of full column rank")
        yield from _with_property(goal, oblong, Property.FULL_ROW_RANK, "of full row rank")
        yield from _with_property(goal, [s for s in symbols if s.shape == SCALAR], Property.POSITIVE, "positive")
    for a, b in combinations(squares, 2):
        if a.shape == b.shape:
            commute = Relation(Sign.EQUAL, Product((a, b)), Product((b, a)))
            yield f"${a.name}$ and ${b.name}$ commute", Goal(goal.relation, (*goal.assumptions, commute))


def _plain_symbols(goal: Goal) -> list[Symbol]:
    return [symbol for symbol in goal.relation.free if not (symbol.law or symbol.copy or symbol.count)]


def _squares(goal: Goal) -> list[Symbol]:
    return [symbol for symbol in _plain_symbols(goal) if symbol.shape.is_square and symbol.shape != SCALAR][
        :MAX_SYMBOLS
    ]


def _unstructured(symbols: list[Symbol]) -> list[Symbol]:
    """Symmetry would make a triangular matrix diagonal, and a skew one zero."""
    lopsided = Property.SKEW_SYMMETRIC | Property.UPPER_TRIANGULAR | Property.LOWER_TRIANGULAR
    return [s for s in symbols if Property.SYMMETRIC in s.properties or not s.properties & lopsided]


def _with_property(goal: Goal, symbols: list[Symbol], flag: Property, words: str) -> Stronger:
    lacking = [symbol for symbol in symbols if flag not in symbol.properties][:MAX_SYMBOLS]
    for symbol in lacking:
        yield f"${symbol.name}$ is {words}", _given(goal, [symbol], flag)
    if len(lacking) > 1:
        names = " and ".join(f"${symbol.name}$" for symbol in lacking)
        yield f"{names} are {words}", _given(goal, lacking, flag)


def _given(goal: Goal, symbols: list[Symbol], flag: Property) -> Goal:
    twins = {symbol: replace(symbol, properties=symbol.properties | flag) for symbol in symbols}
    relation, *assumptions = (
        part.mapped(lambda side: substitute(side, twins)) for part in (goal.relation, *goal.assumptions)
    )
    return Goal(relation, tuple(assumptions))
