"""Pushes a point towards where an inequality is tightest, staying within the properties and assumptions."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import asinh, copysign, exp, frexp, inf, log, log1p, sinh

from flint import arb, fmpq, fmpq_mat

from derive.evaluate import Comparison, Evaluator, Point, Undefined, Unsupported
from derive.refute.cost import Meter
from derive.refute.gauge import Exhausted, ordered, possible, restored
from derive.refute.linear import Solved, is_assignment
from derive.refute.sample import Held, Sample, like, members, midpoint
from derive.refute.space import Space
from derive.refute.structure import Source, structure_of
from derive.tree import Expr, Negation, Relation, Sign, Sum, Symbol, bare
from numeric import samplers
from numeric.minimise import Descent, Vector
from numeric.roots import centre, simplest_near
from numeric.values import Value, add, dimensions, enclosure, magnitude, map_entries, subtract

MOST_PARAMETERS = 60
MARGIN_DIGITS = 20
STEPS_PER_PARAMETER = 12
_SMALLEST = fmpq(1, 10**300)
_FILLED_FROM_PART = (samplers.symmetric, samplers.skew, samplers.diagonal, samplers.upper, samplers.lower)


def signed_terms(relation: Relation) -> list[Expr]:
    """Terms whose sum is the larger side less the smaller. Their sizes are the scale on which a margin is small."""

    def spread(term: Expr, negated: bool) -> Iterator[Expr]:
        match bare(term):
            case Sum(terms):
                yield from (part for inner in terms for part in spread(inner, negated))
            case Negation(operand):
                yield from spread(operand, not negated)
            case _:
                yield Negation(term) if negated else term

    smaller, larger = ordered(relation)
    return [*spread(larger, False), *spread(smaller, True)]


def margin_of(terms: Sequence[Expr], point: Point, meter: Meter) -> tuple[float, float]:
    """How far the sum is above zero, and the size of its terms. A margin that is lost in the rounding is 0."""
    with meter.arithmetic(MARGIN_DIGITS, 0) as arithmetic:
        evaluator = Evaluator.at(point, arithmetic)
        values = [evaluator.value(term) for term in terms]
        gap, scale = reduce(add, values), sum(map(magnitude, values), arb(0))
        if dimensions(gap) != (1, 1):
            meter.charge(2 * dimensions(gap)[0] ** 3)
            gap = _least_eigenvalue(gap)
        margin = enclosure(gap)
        if margin.contains(0):
            return 0.0, 0.0
        return _float(centre(margin)), _float(centre(margin / scale))


def tightness(comparison: Comparison) -> float:
    """The relative margin of an order that holds. A tie comes last, since nothing descends from a minimum."""
    if isinstance(comparison.left, float) or isinstance(comparison.right, float):
        return inf
    gap = subtract(comparison.left, comparison.right)
    if dimensions(gap) != (1, 1):
        gap = _least_eigenvalue(gap if comparison.sign in (Sign.SUCCEEDS, Sign.SUCCEEDS_OR_EQUAL) else -gap)
    return abs(_float(centre(enclosure(gap)))) / (comparison.scale or 1.0) or inf


def _least_eigenvalue(gap: Value) -> fmpq:
    """Within a factor of the size, from two coefficients of the characteristic polynomial. Exact zeros do not count."""
    rounded = gap if type(gap) is fmpq_mat else map_entries(lambda x: centre(enclosure(x)), gap)
    coefficients = [c for c in (-(rounded + rounded.transpose()) / 2).charpoly().coeffs() if c]
    if len(coefficients) < 2:
        return fmpq(0)
    size = abs(coefficients[0] / coefficients[1])
    return -size if min(coefficients) < 0 else size


def _exact(number: float) -> fmpq:
    """To 32 bits, which keeps exact arithmetic quick and still finds a smooth minimum to 18 digits."""
    mantissa, exponent = frexp(number)
    return round(mantissa * 2**32) * fmpq(2) ** (exponent - 32)


def _float(number: fmpq) -> float:
    size = min(max(abs(number), _SMALLEST), 1 / _SMALLEST)
    return float(size if number > 0 else -size) if number else 0.0


class Chart:
    """Real coordinates around a sample. Scales are logarithmic, so that a few steps cross many powers of ten."""

    def __init__(self, space: Space, sample: Sample) -> None:
        self.space, self.sample = space, sample
        self.counts = [place for place in space.own if place not in space.dimensions]
        self.start = [asinh(min(max(sample.sizes[place], -(10**300)), 10**300)) for place in self.counts]
        self.parts: dict[Symbol, list[tuple[Source, list[tuple[int, int]], float]]] = {}
        linear = [step for step in sample.plan if isinstance(step, Solved)]
        solved = {unknown for task in linear for unknown in task.unknowns}
        assigned = {task.unknowns[0] for task in linear if is_assignment(task)}
        for symbol, sources in sample.sources.items():
            held = midpoint(sample.point[symbol])
            if symbol in assigned:
                continue
            if tuple(source.matrix for source in sources) != members(held) and symbol not in solved:
                full = min(sources[0].raw.nrows(), sources[0].raw.ncols())
                sources = tuple(Source(structure_of(symbol.properties).form, m, full) for m in members(held))
                if tuple(source.matrix for source in sources) != members(held):
                    continue
            self.parts[symbol] = [self.charted(symbol, source) for source in sources]
        self.start += [0.0 for task in linear if task.slack]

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
        plan = tuple(
            step._replace(slack=step.slack * number(exp(next(stream))))
            if isinstance(step, Solved) and step.slack
            else step
            for step in self.sample.plan
        )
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
    """One descent on the margin of an order, taken relative to its terms or as it is."""

    def __init__(self, space: Space, sample: Sample, order: Relation, relative: bool) -> None:
        self.space, self.chart, self.terms, self.relative = space, Chart(space, sample), signed_terms(order), relative
        self.end, self.margin, self.limit = self.chart.start, inf, inf

    def at(self, coordinates: Vector, largest_denominator: int = 0) -> Sample | None:
        try:
            return self.chart.sample_at(coordinates, largest_denominator)
        except OverflowError, ValueError, Exhausted:
            return None

    def objective(self, coordinates: Vector) -> float:
        meter, before = self.space.meter, self.space.meter.steps
        if before > self.limit or (sample := self.at(coordinates)) is None:
            return inf
        try:
            absolute, relative = margin_of(self.terms, sample.point, meter)
        except Undefined, Unsupported:
            return inf
        finally:
            meter.at_least(before, self.space.steps(sample.sizes))
            meter.charge(STEPS_PER_PARAMETER * (4 + len(coordinates)))
        return relative if self.relative else copysign(log1p(abs(absolute)), absolute)

    def run(self, steps: float) -> Iterator[Sample]:
        """The lowest point reached, after simple points near it, at which a strict order may be an equality."""
        if not 0 < len(self.chart.start) <= MOST_PARAMETERS:
            return
        self.limit = self.space.meter.steps + steps
        descent = Descent(self.objective, self.chart.start, 60 + 40 * len(self.chart.start), enough=0.0)
        descent.run()
        self.limit = inf
        self.end, self.margin = descent.best, descent.value
        for largest in (1, 12, 1000, 10**5, 0) if self.margin < 1e-4 else (0,):
            if (sample := self.at(self.end, largest)) is not None:
                yield sample

    def touches(self) -> bool:
        """Whether the margin all but vanishes at a minimum inside the domain, rather than towards its edge."""
        if not 0 <= self.margin < 1e-13 or any(abs(x) > 12 for x in self.end):
            return False
        # A limit that the assumptions exclude, such as 0 for x ≠ 0, is no tie.
        if self.at(self.end, 1000) is None:
            return False
        moves = [
            [x + step * (k == axis) for k, x in enumerate(self.end)]
            for axis in range(len(self.end))
            for step in (0.01, -0.01)
        ]
        rises = [self.objective(moved) for moved in moves]
        return all(self.margin <= rise < inf for rise in rises) and max(rises) > 1e-9
