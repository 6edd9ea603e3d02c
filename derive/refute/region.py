"""The values that some symbols may take under some assumptions, at given sizes."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import lcm
from random import Random

from flint import fmpq_mat

from derive.evaluate import OPAQUE_SEED, Point, Undefined, Unsupported
from derive.evaluate.degree import degree
from derive.refute.gauge import INEQUALITIES, Exhausted, Gauge, chance, possible, restored
from derive.refute.sample import Sample
from derive.refute.sizes import is_count
from derive.refute.structure import SQUARE_FORMS, Source, relative, special_form, structure_of
from derive.refute.styles import Style
from derive.refute.survey import Survey
from derive.tree import Power, Relation, Sign, Symbol, bare, constant_value, walk
lazy from derive.refute.linear import Solved, solve
lazy from derive.refute.solver import Solver

ATTEMPTS = 4
EVALUATIONS_PER_POINT = 900
LAW_CHOICES = 1000


def _rooted(assumptions: Sequence[Relation]) -> dict[Symbol, int]:
    """The matrices whose roots the assumptions take. Drawn as powers, they let those be checked exactly."""
    found: dict[Symbol, int] = {}
    for node in (node for relation in assumptions for node in walk(relation) if isinstance(node, Power)):
        base, exponent = bare(node.base), constant_value(node.exponent)
        if isinstance(base, Symbol) and not base.shape.is_scalar and exponent and 1 < exponent.denominator <= 4:
            found[base] = lcm(found.get(base, 1), exponent.denominator)
    return found


class Region:
    """`symbols` come each after those that its law mentions. `seeds` choose stand-in laws and unknown functions."""

    def __init__(
        self, symbols: Sequence[Symbol], assumptions: Sequence[Relation], seeds: Sequence[Symbol], rng: Random
    ) -> None:
        self.fixed = [symbol for symbol in symbols if not symbol.law and not is_count(symbol)]
        self.random = [symbol for symbol in symbols if symbol.law]
        self.seeds, self.rng = seeds, rng
        # Equations go first, and of them those that leave the least choice of what to solve for.
        self.assumptions = sorted(assumptions, key=lambda r: (r.sign is not Sign.EQUAL, len(r.free)))
        self.opaque = {r for r in assumptions if OPAQUE_SEED in seeds and Survey([r]).opaque}
        self.rooted = _rooted(assumptions)
        self.gauge = Gauge()
        self.draws = 0
        self.unmet: Relation | None = None
        self.trouble = ""

    @cached_property
    def solver(self) -> Solver:
        survey = Survey(self.assumptions)
        return Solver(self.gauge, lambda: survey.constants, self.seeds, self.rng)

    def require(self, relations: Iterable[Relation]) -> None:
        self.assumptions += relations
        self.__dict__.pop("solver", None)

    def draw(self, counts: Sequence[Symbol], sizes: tuple[int, ...], style: Style) -> Sample | None:
        """A point that meets the assumptions, and if possible not just by making a matrix zero."""
        self.gauge.allow(EVALUATIONS_PER_POINT)
        start: Point = {count: fmpq_mat(1, 1, [size]) for count, size in zip(counts, sizes, strict=True)}
        letters = {c.name: size for c, size in zip(counts, sizes, strict=True) if not c.copy}
        fallback = None
        for _ in range(ATTEMPTS if self.assumptions or self.random else 1):
            try:
                sample = self.attempt(Sample(dict(start), sizes, {}), letters, style)
            except Exhausted:
                break
            if sample is not None and not (sample.degenerate and style.generic):
                return sample
            fallback = sample or fallback
            style = style._replace(low_rank=sample is not None or not style.low_rank)
        return fallback

    def attempt(self, sample: Sample, letters: dict[str, int], style: Style) -> Sample | None:
        self.draws += 1
        for seed in self.seeds:
            choice = self.draws if seed == OPAQUE_SEED or style.generic else self.rng.randrange(8 + self.draws)
            sample.point[seed] = fmpq_mat(1, 1, [choice % LAW_CHOICES])
        met: list[Relation] = []
        # A law can be drawn from only once its parameters are valid.
        for symbols, random in ((self.fixed, False), (self.random, True)):
            if not all(self.fill(sample, symbol, letters, style) for symbol in symbols):
                return None
            for relation in self.assumptions:
                if bool(relation.random) == random:
                    earlier, self.unmet = self.unmet, relation  # it stays if the budget ends here
                    if (moved := self.meeting(sample, relation, met, style)) is None:
                        return None
                    sample, self.unmet = moved, earlier
        return sample

    def also_meeting(self, sample: Sample, relation: Relation, style: Style) -> Sample | None:
        self.gauge.allow(EVALUATIONS_PER_POINT // 3)
        try:
            return self.meeting(sample, relation, list(self.assumptions), style)
        except Exhausted:
            return None

    def meeting(self, sample: Sample, relation: Relation, met: list[Relation], style: Style) -> Sample | None:
        """What cannot be computed is passed over here. That widens the search, and no refutation survives it."""
        if relation.sign is Sign.DISTRIBUTED:
            return sample
        if relation in self.opaque:
            return self.assigned(sample, relation)
        holds = self.gauge.meets(sample, relation)
        if holds is None:
            return sample
        if not holds or (style.tight and relation.sign in INEQUALITIES and self.rng.random() < 0.7):
            moved = self.solver.meet(sample, relation, met, style)
            if moved is None and not holds:
                return None
            sample = moved or sample
        met.append(relation)
        return sample

    def assigned(self, sample: Sample, relation: Relation) -> Sample:
        """An equation about an unknown function is used only where it is linear in a symbol outside that function."""
        for symbol in relation.free if relation.sign is Sign.EQUAL and not Survey([relation]).searching else ():
            degrees = [degree(side, frozenset([symbol])) for side in (relation.left, relation.right)]
            if not is_count(symbol) and all(bound in (0, 1) for bound in degrees):
                solved = solve(self.gauge, sample, Solved((relation,), (symbol,)))
                if solved is not None and (repaired := restored(self.gauge, solved, [symbol])) is not None:
                    return repaired
        return sample

    def fill(self, sample: Sample, symbol: Symbol, letters: dict[str, int], style: Style) -> bool:
        """Gives the symbol a value in the style. A random one takes it only if its law allows."""
        point, structure = sample.point, structure_of(symbol.properties)
        rows, columns = symbol.shape.rows.at(letters), symbol.shape.columns.at(letters)
        count = symbol.count.at(letters) if symbol.count else 1
        if min(rows, columns, count) < 1:
            return False
        drawn = [self.special(point, symbol, rows, columns, style) for _ in range(count)] if style.special else []
        drawn = [(drawn and drawn[k]) or structure.draw(rows, columns, style, self.rng) for k in range(count)]
        pairs = [pair for pair in drawn if pair]
        if len(pairs) < count:
            self.trouble = f"no value of {symbol.name} has all its declared properties"
            return False
        if symbol in self.rooted:
            raised = [(matrix ** self.rooted[symbol], source) for matrix, source in pairs]
            pairs = raised if all(structure.admits(matrix) for matrix, _ in raised) else pairs
        point[symbol] = tuple(matrix for matrix, _ in pairs) if symbol.count else pairs[0][0]
        if not symbol.law or possible(point, [symbol]):
            sample.sources[symbol] = tuple(source for _, source in pairs)  # type: ignore[index]
            return True
        try:
            point[symbol] = chance().draw(symbol, point, self.rng)
        except (Undefined, Unsupported) as error:
            self.trouble = f"{symbol.name} cannot be drawn: {error}"
            return False
        return possible(point, [symbol])

    def special(
        self, point: Point, symbol: Symbol, rows: int, columns: int, style: Style
    ) -> tuple[fmpq_mat, Source] | None:
        if self.rng.random() >= style.special:
            return None
        if style.form in SQUARE_FORMS and rows != columns:
            return None
        structure = structure_of(symbol.properties)
        models = [held for other, held in point.items() if other.shape == symbol.shape and other not in self.seeds]
        for _ in range(1 if style.form else 4):
            model = self.rng.choice(models) if models and not style.form and self.rng.random() < 0.4 else None
            if type(model) is fmpq_mat:
                matrix = relative(model, self.rng)
                source = Source(structure.form, matrix, min(rows, columns))
            else:
                form = style.form or special_form(rows, columns, self.rng)
                source = structure.source(form, rows, columns, style, self.rng)
                matrix = source.matrix
            if structure.admits(matrix):
                return matrix, source
        return None
