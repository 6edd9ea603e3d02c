"""The admissible points of a goal. Assumptions that do not bear on the claim are met apart, once for each size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import cycle, islice
from random import Random

from flint import fmpq_mat

from derive.evaluate import OPAQUE_SEED, Point, Truth, Undefined, Unsupported, compare
from derive.model.claims import Goal
from derive.refute.cost import MOST_STEPS, USUAL_STEPS, Cost
from derive.refute.gauge import DIGITS, Exhausted, chance, possible, restored
from derive.refute.region import Region
from derive.refute.sample import Sample
from derive.refute.sizes import SizeRules, about_counts, implied_rules, is_count, rank_rules
from derive.refute.styles import FRACTIONS, GENERIC, HANDY, POSITIVE, SMALL, SPECIAL, UNIT, Style
from derive.refute.survey import Survey
from derive.tree import Average, Entry, Member, Norm, Power, Relation, Symbol, bare, number, size_symbol

SEED = 20
ALWAYS_AFFORDABLE = 8
PATIENCE = 12
STEPS_PER_SYMBOL = 25
EVALUATIONS_PER_REPAIR = 300


class Space:
    """The region of the claim's own symbols, the rules on sizes, and the groups of assumptions that stand aside."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.rng = goal, Random(SEED)
        self.claim = Survey([goal.relation])
        whole = Survey([goal.relation, *goal.assumptions]) if goal.assumptions else self.claim
        assumptions = list(dict.fromkeys(goal.assumptions))
        if whole.involves_chance:
            assumptions += [r for r in chance().side_conditions(goal) if r not in assumptions]
        free = _free([goal.relation, *assumptions])
        rules = [*filter(about_counts, assumptions), *implied_rules(whole.nodes, free), *rank_rules(assumptions)]
        self.rules = SizeRules(tuple(filter(is_count, free)), tuple(dict.fromkeys(rules)))

        others = [relation for relation in assumptions if not about_counts(relation)]
        self.bearing = _connected([goal.relation], others)
        self.symbols = _free([goal.relation, *self.bearing])
        self.survey = Survey([goal.relation, *self.bearing]) if self.bearing else self.claim
        self.own = [place for place, count in enumerate(self.rules.counts) if count in self.symbols]
        self.region = Region(self.symbols, self.bearing, _seeds(self.survey), self.rng)

        self.meter = self.region.gauge.meter

        self.asides: list[tuple[Relation, ...]] = []
        # What mentions an unknown function can always be met, by the choice of that function.
        others = [r for r in others if r not in self.bearing and not (whole.opaque and Survey([r]).opaque)]
        while others:
            group = (others[0], *_connected(others[:1], others[1:]))
            others = [relation for relation in others if relation not in group]
            self.asides.append(group)
        self.unmet: Relation | None = None
        self.too_large = False

    @cached_property
    def cost(self) -> Cost:
        return Cost(self.survey.relations)

    @cached_property
    def dimensions(self) -> list[int]:
        """The places of the counts that size a matrix or a family."""
        shapes = dict.fromkeys(node.shape for node in self.survey.nodes)
        sizes = [*(size for shape in shapes for size in shape), *(s.count for s in self.symbols if s.count)]
        letters = {size_symbol(letter) for size in sizes for letter in size.letters}
        return [place for place in self.own if self.rules.counts[place] in letters]

    @cached_property
    def indices(self) -> list[int]:
        """The places of the counts that pick out an entry or a member."""
        used = {
            bare(index) for node in self.survey.nodes if isinstance(node, Entry | Member) for index in node.children[1:]
        }
        return [place for place in self.own if self.rules.counts[place] in used]

    def steps(self, sizes: Sequence[int]) -> float:
        return self.cost.at({self.rules.counts[place]: sizes[place] for place in self.own})

    def fit(self, wish: Iterable[int], apart: bool = False) -> tuple[int, ...] | None:
        """Allowed sizes near a wish for the claim's own counts. Other counts give way first, then indices."""
        values = [1] * len(self.rules.counts)
        for place, value in zip(self.own, wish, strict=False):
            values[place] = value
        if self.rules.rules:
            for held in dict.fromkeys((tuple(self.own), tuple(self.dimensions))):
                if (sizes := self.rules.fit(values, apart, held)) is not None:
                    return sizes
        return self.rules.fit(values, apart)

    def draw(self, sizes: tuple[int, ...], style: Style) -> Sample | None:
        """A point for the claim and the assumptions that bear on it."""
        small = max(sizes, default=0) <= ALWAYS_AFFORDABLE and all(map(_is_small, self.symbols))
        if not small and self.steps(sizes) > MOST_STEPS:
            self.too_large = True
            return None
        sample = self.region.draw(self.rules.counts, sizes, style)
        self.meter.charge(STEPS_PER_SYMBOL * len(self.symbols))
        return sample

    def completed(self, sample: Sample) -> Sample | None:
        """With values for the symbols of the other assumptions too, if these allow the claim's sizes."""
        if not self.asides:
            return sample
        private = [place for place in range(len(sample.sizes)) if place not in self.own]
        top = max(sample.sizes, default=1)
        for value in (None, 2, top, top + 1) if private else (None,):
            wish = [value if value and place in private else size for place, size in enumerate(sample.sizes)]
            sizes = self.rules.fit(wish, False, tuple(self.own))
            if sizes is not None and (rest := self.aside_points(sizes)) is not None:
                own = {s: held for s, held in sample.point.items() if not is_count(s) or s not in rest}
                return sample._replace(point={**rest, **own})
        return None

    def aside_points(self, sizes: tuple[int, ...]) -> Point | None:
        values = dict(zip(self.rules.counts, sizes, strict=True))
        found = _counts_only(self.rules.counts, sizes)
        for group in self.asides:
            counts = tuple(filter(is_count, _free(group)))
            point = _aside_point(group, counts, tuple(values[count] for count in counts))
            if point is None:
                self.unmet = group[-1]
                return None
            found.update({symbol: held for symbol, held in point.items() if not is_count(symbol)})
        return found

    def certifies(self, sample: Sample) -> bool:
        """Whether every size, property and assumption that bears on the claim is certainly respected."""
        if not (self.rules.allow(sample.sizes) and possible(sample.point, self.symbols)):
            return False
        try:
            return all(r in sample.enclosed or self.surely(r, sample.point) for r in self.bearing)
        except Undefined, Unsupported:
            return False

    def surely(self, relation: Relation, point: Point) -> bool:
        truth, sides = compare(relation, point, DIGITS, self.meter.arithmetic).truth, relation.children
        if truth is Truth.PLAUSIBLE and all(isinstance(bare(side), Norm) for side in sides):
            # Balls cannot show that two norms are equal, but their squares are rational.
            truth = compare(Relation(relation.sign, *(Power(side, number(2)) for side in sides)), point).truth
        return truth is Truth.TRUE

    def repaired(self, sample: Sample, moved: Sequence[Symbol] | None) -> Sample | None:
        """A changed sample that meets the assumptions again: the symbols that were solved for follow the others."""
        if self.certifies(sample):
            return sample
        if not sample.plan:
            return None
        self.region.gauge.allow(EVALUATIONS_PER_REPAIR)
        try:
            solved = restored(self.region.gauge, sample, moved)
        except Exhausted:
            return None
        return solved if solved is not None and self.certifies(solved) else None

    def small_sizes(self) -> Iterator[tuple[int, ...] | None]:
        """Without end: unequal sizes in both orders, then others at random. None where no fit was found."""
        count = len(self.own)
        yield self.fit(islice(cycle((3, 2, 4)), count), apart=True)
        yield self.fit(islice(cycle((2, 3, 1) if count > 1 else (2,)), count), apart=True)
        yield self.fit(islice(cycle((4, 1, 2)), count), apart=True)
        for turn in cycle(range(12)):
            yield self.fit([self.rng.randint(1, 3 + turn // 2) for _ in range(count)], apart=turn % 2 == 0)

    def stream(self) -> Iterator[Sample]:
        """Complete samples, generic ones first. It ends when many draws in a row have failed."""
        styles = cycle((SMALL, FRACTIONS, UNIT, POSITIVE, HANDY, *GENERIC, *SPECIAL[:4]))
        misses, last_found = 0, self.meter.steps
        for sizes, style in zip(self.small_sizes(), styles, strict=False):
            sample = None if sizes is None else self.draw(sizes, style)
            sample = None if sample is None else self.completed(sample)
            misses = 0 if sample else misses + 1
            if sample is not None:
                yield sample
                last_found = self.meter.steps
            elif misses >= PATIENCE or self.meter.steps > last_found + USUAL_STEPS:
                return


def points(goal: Goal) -> Iterator[Point]:
    """Exact points that meet every declaration and assumption: the same ones on every run, small and generic first.

    Without end, unless such points are hard to find; then there may be none.
    """
    space, misses = Space(goal), 0
    for sample in space.stream():
        usable = sample.exact and (not space.bearing or space.survey.opaque is not None or space.certifies(sample))
        misses = 0 if usable else misses + 1
        if usable:
            yield sample.point
        elif misses >= PATIENCE:
            return


def _free(relations: Iterable[Relation]) -> list[Symbol]:
    return list(dict.fromkeys(symbol for relation in relations for symbol in relation.free))


def _is_small(symbol: Symbol) -> bool:
    return all(len(size.terms) == 1 and size.terms[0][1] <= ALWAYS_AFFORDABLE for size in symbol.shape)


@lru_cache(maxsize=1024)
def _ties(relation: Relation) -> frozenset[Symbol]:
    """The symbols through which it bears on others. Counts do so only where there is nothing else."""
    ties = [symbol for symbol in relation.free if not is_count(symbol)]
    survey = Survey([relation])
    if survey.costly and (seeds := [seed for seed in _seeds(survey) if seed != OPAQUE_SEED]):
        # A stand-in law takes in its symbol's own value, so that value cannot be chosen apart from it.
        ties += [*seeds, *(symbol for node in survey.nodes if isinstance(node, Average) for symbol in node.over)]
    return frozenset(ties or (relation.free if survey.opaque else ()))


def _connected(start: list[Relation], others: list[Relation]) -> list[Relation]:
    """Those of the others that a chain of shared symbols ties to the start."""
    reached, found, new = set[Symbol](), set[Relation](), start if others else []
    while new:
        reached.update(_free(new), *map(_ties, new))
        new = [relation for relation in others if relation not in found and not reached.isdisjoint(_ties(relation))]
        found.update(new)
    return [relation for relation in others if relation in found]


def _seeds(survey: Survey) -> list[Symbol]:
    seeds = [OPAQUE_SEED] if survey.opaque else []
    if survey.involves_chance and chance().needs_stand_ins(Goal(survey.relations[0], tuple(survey.relations[1:]))):
        seeds.append(chance().LAW_CHOICE)
    return seeds


def _counts_only(counts: Sequence[Symbol], sizes: Sequence[int]) -> Point:
    return {count: fmpq_mat(1, 1, [size]) for count, size in zip(counts, sizes, strict=True)}


@lru_cache(maxsize=512)
def _aside_point(group: tuple[Relation, ...], counts: tuple[Symbol, ...], sizes: tuple[int, ...]) -> Point | None:
    """Cached, because the claims of a document share their assumptions."""
    survey = Survey(group)
    if Cost(group).at(dict(zip(counts, sizes, strict=True))) > MOST_STEPS:
        return None
    region = Region(_free(group), group, _seeds(survey), Random(SEED))
    region.gauge.meter.limit = USUAL_STEPS / 3
    samples = (region.draw(counts, sizes, style) for style in (HANDY, SMALL, UNIT))
    return next((sample.point for sample in samples if sample is not None), None)
