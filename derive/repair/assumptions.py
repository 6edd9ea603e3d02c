"""Repairs that leave the formula alone and state what it takes for granted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from derive.model.claims import Goal
from derive.tree import SCALAR, Product, Property, Relation, Sign, Symbol, substitute

MAX_SYMBOLS = 4
_OF_SQUARES = {Property.SYMMETRIC: "symmetric", Property.POSITIVE_DEFINITE: "positive definite"}
_OF_RECTANGLES = {Property.FULL_COLUMN_RANK: "of full column rank", Property.FULL_ROW_RANK: "of full row rank"}


def stronger_goals(goal: Goal) -> Iterator[tuple[str, Goal]]:
    """The goal under one more assumption, with that assumption in words."""
    symbols = [symbol for symbol in goal.relation.free if not (symbol.law or symbol.copy or symbol.count)]
    squares = [symbol for symbol in symbols if symbol.shape.is_square and symbol.shape != SCALAR][:MAX_SYMBOLS]
    rectangles = [symbol for symbol in symbols if not (symbol.shape.is_square or symbol.shape.is_vector)]
    # The other full rank would make it square, and the claim empty.
    rectangles = [symbol for symbol in rectangles if not symbol.properties & Property.INVERTIBLE]
    scalars = [symbol for symbol in symbols if symbol.shape == SCALAR]
    for group, table in (
        (squares, _OF_SQUARES),
        (rectangles, _OF_RECTANGLES),
        (scalars, {Property.POSITIVE: "positive"}),
    ):
        for flag, words in table.items():
            lacking = [symbol for symbol in group if flag not in symbol.properties][:MAX_SYMBOLS]
            for symbol in lacking:
                yield f"${symbol.name}$ is {words}", _given(goal, [symbol], flag)
            if len(lacking) > 1:
                names = " and ".join(f"${symbol.name}$" for symbol in lacking)
                yield f"{names} are {words}", _given(goal, lacking, flag)
    for a, b in combinations(squares, 2):
        if a.shape == b.shape:
            commute = Relation(Sign.EQUAL, Product((a, b)), Product((b, a)))
            yield f"${a.name}$ and ${b.name}$ commute", Goal(goal.relation, (*goal.assumptions, commute))


def _given(goal: Goal, symbols: list[Symbol], flag: Property) -> Goal:
    twins = {symbol: replace(symbol, properties=symbol.properties | flag) for symbol in symbols}
    relation, *assumptions = (
        part.mapped(lambda side: substitute(side, twins)) for part in (goal.relation, *goal.assumptions)
    )
    return Goal(relation, tuple(assumptions))
