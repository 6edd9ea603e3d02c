"""Meets a relation by sliding one symbol along a line: to a root, to a boundary, or just inside an inequality."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.refute.gauge import Gauge, possible
from derive.refute.linear import ENCLOSURE_DIGITS, restored
from derive.refute.sample import Held, Sample, is_exact, members, with_member
from derive.refute.structure import structure_of
from derive.tree import SCALAR, Relation, Sign, Symbol
from numeric.balls import Balls
from numeric.roots import Bracket, certain_sign, crossings, narrowed
from numeric.samplers import eye
from numeric.values import Scalar

BOUNDARY_DIGITS = 18
_NEAR = [fmpq(p, q) for p, q in ((1, 1000), (1, 30), (1, 5), (1, 2), (9, 10), (1, 1), (3, 2), (2, 1), (3, 1), (6, 1))]
_GRID = [*_NEAR, *map(fmpq, (15, 60, 1000, 10**6))]
_FAR = [fmpq(10) ** power for power in (-6, 12, -12, 50, -50)]


class Line(NamedTuple):
    """The values `anchor + t direction` of one member of a symbol."""

    symbol: Symbol
    member: int
    anchor: fmpq_mat
    direction: fmpq_mat


def lines_through(sample: Sample, symbol: Symbol, relation: Relation, rng: Random) -> Iterator[Line]:
    """Scaling, changing one entry, and closing in on the identity or on another symbol of the same shape."""
    if not is_exact(sample.point[symbol]):
        return
    family = members(sample.point[symbol])
    index = rng.randrange(len(family))
    value = family[index]
    rows, columns, structure = value.nrows(), value.ncols(), structure_of(symbol.properties)
    zero = fmpq_mat(rows, columns)
    if rows == columns == 1:
        yield Line(symbol, index, zero, eye(1, 1))
    elif not structure.curved:
        yield Line(symbol, index, zero, value)
        if places := list(structure.directions(rows, columns)):
            yield Line(symbol, index, value, structure.nudged(zero, *rng.choice(places), 1))
    if relation.sign is not Sign.EQUAL:
        others = [sample.point[other] for other in relation.free if other != symbol and other.shape == symbol.shape]
        for anchor in [*others[-2:], eye(rows, columns)] if rows == columns > 1 else others[-2:]:
            if type(anchor) is fmpq_mat:
                yield Line(symbol, index, anchor, value - anchor)


class Slide:
    def __init__(self, gauge: Gauge, sample: Sample, relation: Relation, line: Line, rng: Random) -> None:
        self.gauge, self.sample, self.relation, self.line, self.rng = gauge, sample, relation, line, rng
        self.watched: int | None = None

    def at(self, t: fmpq) -> Sample | None:
        return self.placed(self.line.anchor + self.line.direction * t)

    def placed(self, value: Held) -> Sample | None:
        symbol = self.line.symbol
        moved = self.sample.changed({symbol: with_member(self.sample.point[symbol], self.line.member, value)})
        return restored(self.gauge, moved, [symbol]) if possible(moved.point, [symbol]) else None

    def height(self, t: fmpq, digits: int) -> Scalar | None:
        """One entry of the gap, always the same one."""
        moved = self.at(t)
        gap = None if moved is None else self.gauge.gap(self.relation, moved.point, digits)
        if gap is None:
            return None
        if self.watched is None:
            self.watched = next((k for k, value in enumerate(gap) if certain_sign(value)), None)
        return gap[self.watched or 0]

    def inside(self, constants: Sequence[fmpq]) -> Iterator[Sample]:
        """Candidates for an inequality, moderate ones first."""
        wobble = fmpq(self.rng.randint(5, 9), 7)
        beside = [c * (1 + fmpq(side, 10**power)) for c in constants for side in (1, -1) for power in (1, 9)]
        for group in ([t * wobble for t in _GRID], [*constants, *beside], _FAR):
            signed = [*group, *(-t for t in group)]
            self.rng.shuffle(signed)
            yield from (moved for t in signed if (moved := self.at(t)) is not None)

    def roots(self, constants: Sequence[fmpq]) -> Iterator[Sample]:
        """Candidates on which the watched entry of the gap vanishes, or for an inequality all but vanishes."""
        exactly = self.relation.sign is Sign.EQUAL
        digits = ENCLOSURE_DIGITS if exactly else BOUNDARY_DIGITS
        first, second = self.height(fmpq(1), 20), self.height(fmpq(2), 20)
        if type(first) is fmpq and type(second) is fmpq and first != second:
            guess = 1 - first / (second - first)
            if certain_sign(self.height(guess, 20)) == 0 and (moved := self.at(guess)) is not None:
                yield moved
        grid = list(dict.fromkeys([*_GRID, *constants[:6]]))
        brackets = list(crossings(lambda t: self.height(t, 20), [fmpq(0), *grid, *(-t for t in grid)]))
        self.rng.shuffle(brackets)
        for bracket in brackets[:3]:
            ends = narrowed(lambda t: self.height(t, digits + 10), bracket, digits)
            if ends is not None and (ends[0] == ends[1] or not exactly):
                yield from (moved for t in dict.fromkeys(ends) if (moved := self.at(t)) is not None)
            elif ends is not None and (moved := self.enclosing(ends)) is not None:
                yield moved

    def enclosing(self, ends: Bracket) -> Sample | None:
        """A ball in which a scalar equation changes sign, and so has a solution."""
        symbol = self.line.symbol
        if symbol.count or structure_of(symbol.properties).integer:
            return None
        with Balls(ENCLOSURE_DIGITS + 10):
            ball = arb_mat(self.line.anchor) + arb_mat(self.line.direction) * arb(ends[0]).union(arb(ends[1]))
        moved = self.placed(ball)
        if moved is None or not self.gauge.meets(moved, self.relation):
            return None
        one_equation = self.relation.left.shape == SCALAR or len(self.gauge.gap(self.relation, moved.point) or ()) == 1
        return moved._replace(enclosed=(*moved.enclosed, self.relation)) if one_equation else moved
