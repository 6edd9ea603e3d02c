"""Pushes a point towards where an inequality is tightest, staying within the properties and assumptions."""

from __future__ import annotations

from collections.abc import Iterator
from math import asinh, copysign, exp, inf, log, log1p, sinh

from flint import fmpq, fmpq_mat

from derive.evaluate import Truth, Undefined, Unsupported, compare
from derive.refute.gauge import Exhausted, ordered, possible
from derive.refute.linear import is_assignment, restored
from derive.refute.sample import Held, Sample, is_exact, like, members
from derive.refute.search import ROUGH_DIGITS
from derive.refute.space import Space
from derive.refute.structure import Source, structure_of
from derive.tree import SCALAR, Expr, Negation, Relation, Sign, Sum, Symbol, add, bare, constant_value, zero
from numeric import samplers
from numeric.minimise import Descent, Vector
from numeric.roots import simplest_near

MOST_PARAMETERS = 60
_FILLED_FROM_PART = (samplers.symmetric, samplers.skew, samplers.diagonal, samplers.upper, samplers.lower)


def balanced(relation: Relation) -> Relation:
    """The same order with subtracted terms moved across, so that the size of its sides measures the margin."""
    sides: tuple[list[Expr], list[Expr]] = [], []

    def collect(term: Expr, side: int) -> None:
        match bare(term):
            case Sum(terms):
                for inner in terms:
                    collect(inner, side)
            case Negation(operand):
                collect(operand, 1 - side)
            case _ if constant_value(term) != 0:
                sides[side].append(term)

    for side, term in enumerate(ordered(relation)):
        collect(term, side)
    smaller, larger = (add(*terms) if terms else zero(relation.left.shape) for terms in sides)
    return Relation(Sign.AT_MOST if relation.left.shape == SCALAR else Sign.PRECEDES_OR_EQUAL, smaller, larger)


def _exact(number: float) -> fmpq:
    return fmpq(*number.as_integer_ratio())


def _float(number: fmpq) -> float:
    return copysign(min(max(float(abs(number)), 1e-300), 1e300), -1 if number < 0 else 1) if number else 0.0


class Chart:
    """Real coordinates around a sample. Scales are logarithmic, so that a few steps cross many powers of ten."""

    def __init__(self, space: Space, sample: Sample) -> None:
        self.space, self.sample = space, sample
        self.counts = [place for place in space.own if place not in space.dimensions]
        self.start = [asinh(min(max(sample.sizes[place], -(10**300)), 10**300)) for place in self.counts]
        self.parts: dict[Symbol, list[tuple[Source, list[tuple[int, int]], float]]] = {}
        solved = {unknown for task in sample.plan for unknown in task.unknowns}
        assigned = {task.unknowns[0] for task in sample.plan if is_assignment(task)}
        for symbol, sources in sample.sources.items():
            held = sample.point[symbol]
            if not is_exact(held) or symbol in assigned:
                continue
            if tuple(source.matrix for source in sources) != members(held) and symbol not in solved:
                full = min(sources[0].raw.nrows(), sources[0].raw.ncols())
                sources = tuple(Source(structure_of(symbol.properties).form, m, full) for m in members(held))
                if tuple(source.matrix for source in sources) != members(held):
                    continue
            self.parts[symbol] = [self.charted(symbol, source) for source in sources]
        self.slack = [task for task in sample.plan if task.slack]
        self.start += [0.0] * len(self.slack)

    def charted(self, symbol: Symbol, source: Source) -> tuple[Source, list[tuple[int, int]], float]:
        raw, structure = source.raw, structure_of(symbol.properties)
        rows, columns = raw.nrows(), raw.ncols()
        size = _float(max(map(abs, raw.entries()))) or 1.0
        if rows == columns == 1:
            size = min(size, 1.0)
            positive = structure.nonnegative and raw[0, 0] != 0
            self.start.append(log(abs(_float(raw[0, 0]))) if positive else asinh(_float(raw[0, 0]) / size))
            return source, [], 0.0 if positive else size
        places = [(i, j) for i in range(rows) for j in range(columns)]
        if structure.core in _FILLED_FROM_PART and source.form is structure.form and source.rank == min(rows, columns):
            places = list(structure.directions(rows, columns))
        self.start += [log(size), *(_float(raw[place]) / size for place in places)]
        return source, places, size

    def sample_at(self, coordinates: Vector, largest_denominator: int = 0) -> Sample | None:
        """With a denominator, every number is the simplest one nearby."""

        def number(value: float) -> fmpq:
            return simplest_near(_exact(value), largest_denominator) if largest_denominator else _exact(value)

        stream, sizes = iter(coordinates), list(self.sample.sizes)
        values: dict[Symbol, Held] = {}
        for place in self.counts:
            sizes[place] = round(sinh(next(stream)))
            values[self.space.rules.counts[place]] = fmpq_mat(1, 1, [sizes[place]])
        if self.counts and not self.affordable(sizes):
            return None
        sources = dict(self.sample.sources)
        for symbol, parts in self.parts.items():
            made = []
            for source, places, size in parts:
                raw, first = source.raw * 0, next(stream)
                if not places:
                    raw[0, 0] = number(size * sinh(first) if size else exp(first))
                for i, j in places:
                    raw[i, j] = number(exp(first) * next(stream))
                made.append(source._replace(raw=raw))
            sources[symbol] = tuple(made)
            values[symbol] = like(self.sample.point[symbol], [source.matrix for source in made])
        factors = {task: number(exp(next(stream))) for task in map(id, self.slack)}
        plan = tuple(t._replace(slack=t.slack * factors[id(t)]) if t.slack else t for t in self.sample.plan)
        moved = self.sample.changed(values)._replace(sizes=tuple(sizes), sources=sources, plan=plan)
        return self.settled(moved) if possible(moved.point, values) else None

    def affordable(self, sizes: list[int]) -> bool:
        return self.space.rules.allow(sizes) and self.space.steps(sizes) < 5 * self.space.steps(self.sample.sizes)

    def settled(self, sample: Sample) -> Sample | None:
        gauge = self.space.region.gauge
        gauge.allow(400)
        solved = restored(gauge, sample, None)
        return solved if solved and all(gauge.meets(solved, r) is not False for r in self.space.bearing) else None


class Push:
    """One descent on the margin of a `balanced` order, taken relative to its sides or as it is."""

    def __init__(self, space: Space, sample: Sample, target: Relation, relative: bool) -> None:
        self.chart, self.target, self.relative = Chart(space, sample), target, relative
        self.end, self.margin, self.evaluations = self.chart.start, inf, 0

    def at(self, coordinates: Vector, largest_denominator: int = 0) -> Sample | None:
        try:
            return self.chart.sample_at(coordinates, largest_denominator)
        except (OverflowError, ValueError, Exhausted):
            return None

    def objective(self, coordinates: Vector) -> float:
        self.evaluations += 1
        if (sample := self.at(coordinates)) is None:
            return inf
        try:
            comparison = compare(self.target, sample.point, ROUGH_DIGITS)
        except (Undefined, Unsupported):
            return inf
        # A margin that is lost in the rounding has no sign.
        margin = max(comparison.margin, 0.0) if comparison.truth is not Truth.FALSE else min(comparison.margin, -1e-300)
        if self.relative:
            return (
                min(margin / (comparison.scale or 1.0), -1e-300) if margin < 0 else margin / (comparison.scale or 1.0)
            )
        return copysign(log1p(abs(margin)), margin)

    def run(self, budget: int) -> Iterator[Sample]:
        """The lowest point reached, after simple points near it, at which a strict order may be an equality."""
        if not 0 < len(self.chart.start) <= MOST_PARAMETERS:
            return
        descent = Descent(self.objective, self.chart.start, budget, enough=0.0)
        descent.run()
        self.end, self.margin = descent.best, descent.value
        for largest in (1, 12, 1000, 10**5, 0) if self.margin < 1e-4 else (0,):
            if (sample := self.at(self.end, largest)) is not None:
                yield sample

    def touches(self) -> bool:
        """Whether the margin all but vanishes at a minimum inside the domain, rather than towards its edge."""
        if not 0 <= self.margin < 1e-13 or any(abs(x) > 12 for x in self.end):
            return False
        moves = [
            [x + step * (k == axis) for k, x in enumerate(self.end)]
            for axis in range(len(self.end))
            for step in (0.01, -0.01)
        ]
        rises = [self.objective(moved) for moved in moves]
        return all(self.margin <= rise < inf for rise in rises) and max(rises) > 1e-9
