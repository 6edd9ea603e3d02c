"""Meets a relation by sliding one symbol along a line: to a root, to a boundary, or just inside an inequality."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.refute.gauge import STRICT, Gauge, possible, restored
from derive.refute.linear import ENCLOSURE_DIGITS
from derive.refute.sample import Held, Sample, is_exact, members, midpoint, with_member
from derive.refute.structure import structure_of
from derive.tree import Relation, Sign, Symbol
from numeric.balls import Balls
from numeric.roots import Bracket, certain_sign, crossing_near, crossings, narrowed
from numeric.samplers import eye
from numeric.values import Scalar

BOUNDARY_DIGITS = 18
ENTRIES_TRIED = 2
_NEAR = [fmpq(p, q) for p, q in ((1, 1000), (1, 30), (1, 5), (1, 2), (9, 10), (1, 1), (3, 2), (2, 1), (3, 1), (6, 1))]
_GRID = [*_NEAR, *map(fmpq, (15, 60, 1000, 10**6))]
_FAR = [fmpq(10) ** power for power in (-6, 12, -12, 50, -50)]


class Line(NamedTuple):
    """The values `anchor + t direction` of one member of a symbol."""

    symbol: Symbol
    member: int
    anchor: fmpq_mat
    direction: fmpq_mat


def lines_through(gauge: Gauge, sample: Sample, symbol: Symbol, relation: Relation, rng: Random) -> Iterator[Line]:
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
        places = list(structure.directions(rows, columns))
        for place in rng.sample(places, min(len(places), ENTRIES_TRIED)):
            nudged = _within_plan(gauge, sample, symbol, index, structure.nudged(value, *place, 1))
            if nudged is not None and nudged != value:
                yield Line(symbol, index, value, nudged - value)
    if relation.sign is not Sign.EQUAL:
        others = [sample.point[other] for other in relation.free if other != symbol and other.shape == symbol.shape]
        for anchor in [*others[-2:], eye(rows, columns)] if rows == columns > 1 else others[-2:]:
            if type(anchor) is fmpq_mat:
                yield Line(symbol, index, anchor, value - anchor)


def _within_plan(gauge: Gauge, sample: Sample, symbol: Symbol, index: int, value: fmpq_mat) -> fmpq_mat | None:
    """The value, corrected to meet again the equations that were solved for this very symbol."""
    moved: Sample | None = sample.changed({symbol: with_member(sample.point[symbol], index, value)})
    for step in sample.plan:
        if moved is not None and step.unknowns == (symbol,) and step.relations[-1].sign is Sign.EQUAL:
            moved = step.replay(gauge, moved)
    return members(moved.point[symbol])[index] if moved is not None and is_exact(moved.point[symbol]) else None


class Rooted(NamedTuple):
    """An equation or boundary met along a direction, or by scaling if none. It is met again at the nearest root."""

    relations: tuple[Relation]
    unknowns: tuple[Symbol]
    member: int
    direction: fmpq_mat | None

    def replay(self, gauge: Gauge, sample: Sample) -> Sample | None:
        value = members(midpoint(sample.point[self.unknowns[0]]))[self.member]
        line = Line(self.unknowns[0], self.member, value, value if self.direction is None else self.direction)
        slide = Slide(gauge, sample._replace(plan=()), self.relations[0], line)
        bracket = crossing_near(lambda t: slide.height(t, 20))
        ends = () if bracket is None else slide.within(bracket)
        found = next((end for end in ends if gauge.meets(end, self.relations[0])), None)
        return None if found is None else found._replace(plan=sample.plan)


class Slide:
    def __init__(self, gauge: Gauge, sample: Sample, relation: Relation, line: Line) -> None:
        self.gauge, self.sample, self.relation, self.line = gauge, sample, relation, line
        self.watched: int | None = None
        self.equations = 1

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
            self.watched, self.equations = next((k for k, x in enumerate(gap) if certain_sign(x)), None), len(gap)
        return gap[self.watched or 0]

    def inside(self, constants: Sequence[fmpq], rng: Random) -> Iterator[Sample]:
        """Candidates for an inequality, moderate ones first."""
        wobble = fmpq(rng.randint(5, 9), 7)
        beside = [c * (1 + fmpq(side, 10**power)) for c in constants for side in (1, -1) for power in (1, 9)]
        for group in ([t * wobble for t in _GRID], [*constants, *beside], _FAR):
            signed = [*group, *(-t for t in group)]
            rng.shuffle(signed)
            yield from (moved for t in signed if (moved := self.at(t)) is not None)

    def roots(self, constants: Sequence[fmpq], rng: Random) -> Iterator[Sample]:
        """Candidates on which the watched entry of the gap vanishes, or for an inequality all but vanishes."""
        line = self.line
        scaling = not line.anchor and line.direction.nrows() * line.direction.ncols() > 1
        step = Rooted((self.relation,), (line.symbol,), line.member, None if scaling else line.direction)
        for bracket in self.brackets(constants, rng):
            for moved in self.within(bracket):
                yield moved.following(step)

    def brackets(self, constants: Sequence[fmpq], rng: Random) -> Iterator[Bracket]:
        first, second, third = (self.height(fmpq(t, 7), 20) for t in (4, 9, 14))
        if type(first) is type(second) is type(third) is fmpq and first - second == second - third != 0:
            root = fmpq(4, 7) - first / (second - first) * fmpq(5, 7)
            yield root, root
            return
        grid = list(dict.fromkeys([*_GRID, *constants[:6]]))
        found = list(crossings(lambda t: self.height(t, 20), [fmpq(0), *grid, *(-t for t in grid)]))
        yield from rng.sample(found, min(len(found), 3))

    def within(self, bracket: Bracket) -> Iterator[Sample]:
        exactly = self.relation.sign is Sign.EQUAL
        digits = ENCLOSURE_DIGITS if exactly else BOUNDARY_DIGITS
        ends = bracket if bracket[0] == bracket[1] else narrowed(lambda t: self.height(t, digits + 10), bracket, digits)
        if ends is not None and ends[0] == ends[1] and self.relation.sign in STRICT:
            step = (abs(ends[0]) or fmpq(1)) / 10**6
            ends = ends[0] - step, ends[0] + step
        if ends is not None and (ends[0] == ends[1] or not exactly):
            yield from (moved for t in dict.fromkeys(ends) if (moved := self.at(t)) is not None)
        elif ends is not None and (moved := self.enclosing(ends)) is not None:
            yield moved

    def enclosing(self, ends: Bracket) -> Sample | None:
        """A ball across which the gap changes sign. If it is a single number, the ball holds a solution."""
        symbol = self.line.symbol
        if symbol.count or structure_of(symbol.properties).rigid:
            return None
        with Balls(ENCLOSURE_DIGITS + 10):
            ball = arb_mat(self.line.anchor) + arb_mat(self.line.direction) * arb(ends[0]).union(arb(ends[1]))
        moved = self.placed(ball)
        if moved is None or not self.gauge.meets(moved, self.relation):
            return None
        return moved.certified(self.relation) if self.equations == 1 else moved
