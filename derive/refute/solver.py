"""Moves a drawn point until it meets the assumptions, one after another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.evaluate import OPAQUE_SEED
from derive.model.claims import Goal
from derive.refute import linear, patterns
from derive.refute.gauge import INEQUALITIES, STRICT, Gauge, chance, possible, restored
from derive.refute.linear import Solved
from derive.refute.lines import Slide, lines_through
from derive.refute.sample import Held, Sample, is_exact, like, members
from derive.refute.sizes import is_count
from derive.refute.structure import raw_matrix, structure_of
from derive.refute.styles import Style
from derive.refute.survey import Survey
from derive.tree import ORDERS, SCALAR, Property, Relation, Sign, Symbol, Transpose
from numeric import samplers
from numeric.samplers import Form

HOPELESS = 8
LAWS_TRIED = 200
STEPS_FOR_LAWS = 40_000  # so that costly means leave the other moves some of the budget
_SLACK_SCALES = (fmpq(1), fmpq(1, 100), fmpq(1, 10**6))


class Move(NamedTuple):
    """A way to meet a relation. Lower tiers are cheaper and give more general solutions."""

    tier: int
    key: tuple[object, ...]
    candidates: Callable[[], Iterable[Sample | None]]
    special: bool = False  # its solutions are unlikely to be all that there are


class Solver:
    """It learns which moves fail on which relation, and tries those last."""

    def __init__(self, gauge: Gauge, constants: Callable[[], Sequence[fmpq]], seeds: Sequence[Symbol], rng: Random):
        self.gauge, self.constants, self.seeds, self.rng = gauge, constants, seeds, rng
        self.penalties: dict[tuple[object, ...], float] = {}
        self.proven: set[tuple[object, ...]] = set()

    def meet(self, sample: Sample, relation: Relation, met: Sequence[Relation], style: Style) -> Sample | None:
        """The sample moved so that the relation holds, and those already met still do."""
        moves = list(_Moves(self, sample, relation, met, style))
        jitter = 1 if style.generic else 2.5
        moves.sort(key=lambda m: m.tier + self.penalties.get((relation, *m.key), 0) + jitter * self.rng.random())
        fallback = None
        for move in moves:
            key = (relation, *move.key)
            if (
                fallback is not None
                and move.tier > 2
                or self.penalties.get(key, 0) > HOPELESS * (1 + self.rng.random())
            ):
                continue
            found, trivial = self.best_of(move, sample, [relation, *met])
            if found is None:
                self.penalties[key] = 0 if key in self.proven else self.penalties.get(key, 0) + 0.5
                continue
            self.penalties[key] = 0
            self.proven.add(key)
            if not (move.special or trivial):
                return found
            fallback = found._replace(degenerate=True)
            if not style.generic and self.rng.random() < 0.5:
                break
        return fallback

    def best_of(self, move: Move, sample: Sample, relations: Sequence[Relation]) -> tuple[Sample | None, bool]:
        """The first candidate that meets the relations, and whether only a trivial one did."""
        trivial = None
        for candidate in move.candidates():
            if candidate is not None and self.sound(sample, candidate, relations):
                if not _is_trivial(sample, candidate, relations[0], move.key[0] == "linear"):
                    return candidate, False
                trivial = candidate
        return trivial, True

    def sound(self, before: Sample, after: Sample, relations: Sequence[Relation]) -> bool:
        moved = {symbol for symbol, held in after.point.items() if held is not before.point[symbol]}
        anew = not moved.isdisjoint(self.seeds)
        touched = [r for r in relations if anew or r is relations[0] or not moved.isdisjoint(r.free)]
        return all(self.gauge.meets(after, relation) for relation in touched)


def _is_trivial(before: Sample, after: Sample, relation: Relation, by_elimination: bool) -> bool:
    """Whether a matrix was made zero, although another move or other values of the symbols might have allowed more."""
    unknowns = _unknowns(relation, after)
    for symbol in unknowns:
        held = after.point[symbol]
        if held is not before.point[symbol] and symbol.shape != SCALAR and is_exact(held) and not any(members(held)):
            firm = Property.INVERTIBLE, Property.NONZERO
            others = (other for other in unknowns if other != symbol)
            return not (by_elimination and all(any(p in other.properties for p in firm) for other in others))
    return False


def _unknowns(relation: Relation, sample: Sample) -> list[Symbol]:
    return [symbol for symbol in relation.free if symbol in sample.point and not is_count(symbol)]


class _Moves:
    """Every move that might meet one relation at one sample."""

    def __init__(self, solver: Solver, sample: Sample, relation: Relation, met: Sequence[Relation], style: Style):
        self.gauge, self.rng, self.constants, self.seeds = solver.gauge, solver.rng, solver.constants, solver.seeds
        self.sample, self.relation, self.style = sample, relation, style
        self.equations = [other for other in met if other.sign is Sign.EQUAL]
        self.unknowns = _unknowns(relation, sample)

    def __iter__(self) -> Iterator[Move]:
        sign = self.relation.sign
        for seed in self.seeds:
            if seed != OPAQUE_SEED and chance().needs_stand_ins(Goal(self.relation)):
                yield Move(
                    3 if any(s.shape == SCALAR for s in self.unknowns) else 1, ("law",), partial(self.other_laws, seed)
                )
        alike = [s for s in self.unknowns if s.shape == self.unknowns[-1].shape and not s.count]
        if sign is Sign.EQUAL and len(alike) > 1 and alike[0].shape != SCALAR:
            if alike[0].shape.is_column:
                yield Move(2, ("frame",), partial(self.in_one_frame, alike), special=not self.equations)
            elif alike[0].shape.is_square and all(structure_of(s.properties).curved for s in alike):
                yield Move(0, ("basis",), partial(self.in_one_basis, alike))
        for symbol in self.unknowns:
            if sign is Sign.EQUAL:
                yield from self.for_equation(symbol)
            elif sign in INEQUALITIES:
                tier = 0 if linear.is_assignment(Solved((self.relation,), (symbol,))) else 1
                yield Move(tier, ("slack", symbol), partial(self.with_slack, symbol))
                if self.style.tight and sign in ORDERS:
                    yield Move(2, ("boundary", symbol), partial(self.sliding, symbol, Slide.roots))
            if sign is not Sign.EQUAL:
                yield Move(
                    3 if self.style.tight else 1, ("inside", symbol), partial(self.sliding, symbol, Slide.inside)
                )
        if sign is Sign.EQUAL and len(self.unknowns) > 1:
            yield Move(2, ("jointly",), partial(self.solving, tuple(self.unknowns)))
            for pair in zip(self.unknowns, self.unknowns[1:], strict=False) if len(self.unknowns) > 2 else ():
                yield Move(3, ("jointly", pair), partial(self.solving, pair))

    def for_equation(self, symbol: Symbol) -> Iterator[Move]:
        first = members(self.sample.point[symbol])[0]
        rows, columns = first.nrows(), first.ncols()
        # A projection or an orthogonal matrix is seldom still one after a linear step.
        tier = 2 if structure_of(symbol.properties).curved else 0
        yield Move(tier, ("linear", symbol), partial(self.solving, (symbol,)))
        if rows == columns:
            yield Move(2, ("inverse", symbol), partial(self.solving, (symbol,), True))
        single = self.relation.left.shape == SCALAR or rows == columns == 1
        yield Move(2 if single else 5, ("root", symbol), partial(self.sliding, symbol, Slide.roots))
        if rows == columns == 1 or not is_exact(first):
            return
        square = symbol.shape.is_square
        if square and self.relation.left.shape == symbol.shape:
            # With a transpose in it, the polynomial gives the symmetric solutions only.
            tier = 3 if Transpose in Survey([self.relation]).kinds else 1
            yield Move(tier, ("polynomial", symbol), partial(self.polynomial, symbol))
        alone, structure = (symbol,), structure_of(symbol.properties)
        for form in patterns.BROAD + patterns.BROAD_SQUARE * square:
            likely = form is samplers.orthonormal and (columns == 1 or not single)
            yield Move(1 if likely else 3, (form, alone), partial(self.patterned, alone, form), single and not likely)
        yield Move(3, ("low rank", symbol), partial(self.patterned, alone, structure.form, low_rank=True))
        for form in patterns.NARROW + patterns.NARROW_SQUARE * square:
            yield Move(4, (form, alone), partial(self.patterned, alone, form), single or not symbol.properties)
        alike = tuple(other for other in self.unknowns if other.shape == symbol.shape)
        if len(alike) > 1 and symbol == alike[0] and not self.style.generic:
            for form in (*patterns.BROAD, *(patterns.BROAD_SQUARE + patterns.NARROW_SQUARE) * square):
                yield Move(2, (form, alike), partial(self.patterned, alike, form), special=True)
        for other in self.unknowns:
            if other != symbol and other.shape == symbol.shape and not (symbol.count or other.count):
                yield Move(2, ("image", symbol, other), partial(self.imitating, symbol, other))

    def placed(self, values: dict[Symbol, Held]) -> Sample | None:
        moved = self.sample.changed(values)
        return restored(self.gauge, moved, list(values)) if possible(moved.point, values) else None

    def solving(self, unknowns: tuple[Symbol, ...], inverted: bool = False) -> Iterator[Sample | None]:
        """Together with the earlier equations in these unknowns; or alone, and then those again in others."""
        earlier = tuple(other for other in self.equations if any(symbol in other.free for symbol in unknowns))
        if earlier:
            yield linear.solve(self.gauge, self.sample, Solved((*earlier, self.relation), unknowns, None, inverted))
        alone = linear.solve(self.gauge, self.sample, Solved((self.relation,), unknowns, None, inverted))
        yield self.restoring(alone, unknowns) if earlier else alone

    def restoring(self, solved: Sample | None, unknowns: tuple[Symbol, ...]) -> Sample | None:
        return None if solved is None else restored(self.gauge, solved, unknowns)

    def with_slack(self, symbol: Symbol) -> Iterator[Sample | None]:
        gap = self.gauge.gap(self.relation, self.sample.point)
        if gap is None:
            return
        size, strict = round(len(gap) ** 0.5), self.relation.sign in STRICT
        kind = (
            Property.POSITIVE if size == 1 else Property.POSITIVE_DEFINITE if strict else Property.POSITIVE_SEMIDEFINITE
        )
        style = self.style._replace(low_rank=self.style.low_rank or self.style.tight)
        drawn = structure_of(kind).draw(size, size, style, self.rng)
        if drawn is None:
            return
        scales: tuple[fmpq, ...] = _SLACK_SCALES
        if self.style.tight and (size == 1 or self.rng.random() < 0.3):
            scales = (fmpq(1, 10**12),) if strict else (fmpq(0), fmpq(1, 10**12))
        for scale in scales:
            task = Solved((self.relation,), (symbol,), drawn[0] * scale)
            yield self.restoring(linear.solve(self.gauge, self.sample, task), (symbol,))

    def sliding(
        self, symbol: Symbol, how: Callable[[Slide, Sequence[fmpq], Random], Iterator[Sample]]
    ) -> Iterator[Sample]:
        for line in lines_through(self.gauge, self.sample, symbol, self.relation, self.rng):
            yield from how(Slide(self.gauge, self.sample, self.relation, line), self.constants(), self.rng)

    def polynomial(self, symbol: Symbol) -> Iterator[Sample | None]:
        for value in patterns.polynomial_roots(self.gauge, self.sample, self.relation, symbol, self.style, self.rng):
            yield self.placed({symbol: value})

    def patterned(self, symbols: tuple[Symbol, ...], form: Form, low_rank: bool = False) -> Iterator[Sample | None]:
        """The symbols drawn from a family; then scaled, or with another symbol solved for to match."""
        point, style = self.sample.point, self.style._replace(low_rank=low_rank or self.style.low_rank)
        sources = {
            s: tuple(
                structure_of(s.properties).source(form, m.nrows(), m.ncols(), style, self.rng)
                for m in members(point[s])
            )
            for s in symbols
        }
        moved = self.placed({s: like(point[s], [source.matrix for source in sources[s]]) for s in symbols})
        if moved is None:
            return
        yield (moved := moved._replace(sources={**moved.sources, **sources}))
        if len(symbols) > 1:
            return
        if form is samplers.orthonormal:
            multiple = patterns.rescaled(self.gauge, moved, self.relation, symbols[0])
            # Balls cannot show a structure, but a multiple keeps the one that was just checked.
            if multiple is not None and (is_exact(multiple) or not structure_of(symbols[0].properties).rigid):
                scaled = self.placed({symbols[0]: multiple})
                yield None if scaled is None else scaled.certified(self.relation)
        for other in self.unknowns:
            if other not in symbols:
                yield self.restoring(linear.solve(self.gauge, moved, Solved((self.relation,), (other,))), (other,))

    def other_laws(self, seed: Symbol) -> Iterator[Sample]:
        end = self.gauge.meter.steps + STEPS_FOR_LAWS
        for _ in range(LAWS_TRIED):
            if self.gauge.meter.steps > end:
                return
            yield self.sample.changed({seed: fmpq_mat(1, 1, [self.rng.randrange(10 * LAWS_TRIED)])})

    def in_one_frame(self, vectors: Sequence[Symbol]) -> Iterator[Sample | None]:
        rows = members(self.sample.point[vectors[0]])[0].nrows()
        if rows >= len(vectors):
            frame = (
                samplers.orthonormal(raw_matrix(rows, len(vectors), self.style, self.rng), rows).transpose().tolist()
            )
            yield self.placed({v: fmpq_mat(rows, 1, column) for v, column in zip(vectors, frame, strict=True)})

    def in_one_basis(self, symbols: Sequence[Symbol]) -> Iterator[Sample | None]:
        values = patterns.commuting(self.gauge, self.sample, self.relation, symbols, self.style, self.rng)
        yield None if values is None else self.placed(dict(zip(symbols, values, strict=True)))

    def imitating(self, symbol: Symbol, other: Symbol) -> Iterator[Sample | None]:
        model = self.sample.point[other]
        if type(model) is fmpq_mat:
            yield from (self.placed({symbol: value}) for value in patterns.images(model, self.style, self.rng))
