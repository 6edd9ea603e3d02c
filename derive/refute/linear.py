"""Meets relations that are linear in some symbols, whatever they look like, by evaluating them along each entry."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from derive.evaluate import Point
from derive.refute.gauge import Gauge, ordered, possible
from derive.refute.sample import Held, Sample, is_exact, like, members
from derive.refute.structure import structure_of
from derive.tree import Property, Relation, Sign, Symbol, bare
from numeric.affine import LinearSystem
from numeric.roots import centre, simplest_near
from numeric.values import Scalar

MOST_UNKNOWNS = 200
ENCLOSURE_DIGITS = 90
# A symbol, a member of its family, a row and a column.
Coordinate = tuple[Symbol, int, int, int]


class Solved(NamedTuple):
    """Relations that are linear in the unknowns, or in their inverses. An inequality is met with just its slack."""

    relations: tuple[Relation, ...]
    unknowns: tuple[Symbol, ...]
    slack: fmpq_mat | None = None
    inverted: bool = False

    def replay(self, gauge: Gauge, sample: Sample) -> Sample | None:
        """Entries that the relations leave free keep their values."""
        return (_assigned if is_assignment(self) else _eliminated)(gauge, sample, self)


def solve(gauge: Gauge, sample: Sample, task: Solved) -> Sample | None:
    found = task.replay(gauge, sample)
    return None if found is None else found.following(task)


def is_assignment(task: Solved) -> bool:
    """Whether the one unknown stands alone on one side."""
    if len(task.relations) > 1 or len(task.unknowns) > 1 or task.inverted:
        return False
    sides, unknown = (task.relations[0].left, task.relations[0].right), task.unknowns[0]
    return any(bare(side) == unknown and unknown not in other.free for side, other in (sides, sides[::-1]))


def _assigned(gauge: Gauge, sample: Sample, task: Solved) -> Sample | None:
    (relation,), (unknown,) = task.relations, task.unknowns
    smaller, larger = ordered(relation)
    direction, other = (1, smaller) if bare(larger) == unknown else (-1, larger)
    values = gauge.values(other, sample.point, ENCLOSURE_DIGITS if task.slack is None else 20)
    if values is None:
        return None
    old: Held = sample.point[unknown]
    rows, columns = old.nrows(), old.ncols()
    if task.slack is None and not _all_exact(values):
        # Of all the properties, a ball can show only signs.
        signed = Property.NONNEGATIVE in unknown.properties
        shown = structure_of(unknown.properties).only_signs and all(x > 0 or (x < 0 and not signed) for x in values)
        if unknown.properties and not shown:
            return None
        moved = sample.changed({unknown: arb_mat(rows, columns, values)}).certified(relation)
    else:
        value = fmpq_mat(rows, columns, _rational(values))
        moved = sample.changed({unknown: value if task.slack is None else value + direction * task.slack})
    return moved if possible(moved.point, task.unknowns) else None


def _all_exact(values: Sequence[Scalar]) -> bool:
    return all(type(value) is fmpq for value in values)


def _rational(values: Sequence[Scalar]) -> list[fmpq]:
    return [value if type(value) is fmpq else simplest_near(centre(value), 10**15) for value in values]


def _eliminated(gauge: Gauge, sample: Sample, task: Solved) -> Sample | None:
    if not all(is_exact(sample.point[unknown]) for unknown in task.unknowns):
        return None
    start = {unknown: _chart(sample.point[unknown], task.inverted) for unknown in task.unknowns}
    coordinates = [
        (unknown, index, i, j)
        for unknown in task.unknowns
        for index, matrix in enumerate(members(sample.point[unknown]))
        for i, j in structure_of(unknown.properties).directions(matrix.nrows(), matrix.ncols())
    ]
    if None in start.values() or not 0 < len(coordinates) <= MOST_UNKNOWNS:
        return None

    def values_at(steps: Sequence[tuple[Coordinate, fmpq | int]]) -> Point | None:
        moved = {unknown: _chart(held, task.inverted) for unknown, held in _stepped(start, steps).items()}
        return None if any(held is None for held in moved.values()) else moved

    def residual(steps: Sequence[tuple[Coordinate, fmpq | int]]) -> list[fmpq] | None:
        values, found = values_at(steps), []
        for relation in task.relations:
            gap = None if values is None else gauge.gap(relation, {**sample.point, **values})
            if gap is None or (relation.sign is Sign.EQUAL and not _all_exact(gap)):
                return None
            found += _rational(gap)
        return found

    base = residual([])
    if base is None or not _looks_affine(base, *(residual(_tilt(coordinates, t)) for t in (1, 2))):
        return None
    columns = []
    for coordinate in coordinates:
        if (shifted := residual([(coordinate, 1)])) is None:
            return None
        columns.append([new - old for new, old in zip(shifted, base, strict=True)])
    target = [fmpq(0)] * len(base) if task.slack is None else task.slack.entries()
    system = LinearSystem(columns, [wanted - old for wanted, old in zip(target, base, strict=True)])
    for solution in _solutions(system, coordinates, start):
        values = values_at(list(zip(coordinates, solution, strict=True)))
        if values is not None and possible({**sample.point, **values}, task.unknowns):
            return sample.changed(values)
    return None


def _chart(held: Held, inverted: bool) -> Held:
    if not inverted:
        return held
    return like(held, [m.inv() for m in members(held)]) if all(m.det() for m in members(held)) else None


def _stepped(start: Point, steps: Sequence[tuple[Coordinate, fmpq | int]]) -> Point:
    copies = {unknown: [fmpq_mat(matrix) for matrix in members(held)] for unknown, held in start.items()}
    for (unknown, index, i, j), amount in steps:
        structure_of(unknown.properties).add_to(copies[unknown][index], i, j, amount)
    return {unknown: like(start[unknown], matrices) for unknown, matrices in copies.items()}


def _tilt(coordinates: Sequence[Coordinate], length: int) -> list[tuple[Coordinate, fmpq | int]]:
    """A step along a direction with no pattern in it."""
    return [(coordinate, fmpq(length * (3 + 17 * k * k % 29), 31)) for k, coordinate in enumerate(coordinates)]


def _looks_affine(first: list[fmpq], second: list[fmpq] | None, third: list[fmpq] | None) -> bool:
    """Up to the rounding of irrational values. What passes in error fails when the solution is checked."""
    if second is None or third is None:
        return False
    return all(abs(a - 2 * b + c) * 10**12 <= abs(a - c) for a, b, c in zip(first, second, third, strict=True))


def _solutions(system: LinearSystem, coordinates: Sequence[Coordinate], start: Point) -> Iterator[list[fmpq]]:
    """The simplest change, then the least, then ones that go ever deeper into the cone of the declared signs."""
    if not system.consistent:
        return
    yield system.sparse()
    if system.unique:
        return
    inward, weights = [], []
    for unknown, _, i, j in coordinates:
        structure = structure_of(unknown.properties)
        inward.append(int(structure.nonnegative or (structure.semidefinite and i == j)))
        weights.append(2 if structure.mirror and i != j else 1)
    reach = 1 + int(max(abs(x) for held in start.values() for m in members(held) for x in m.entries()).ceil())
    for depth in (0, 1, 30, 1000) if any(inward) else (0,):
        yield system.nearest([depth * reach * unit for unit in inward], weights)
