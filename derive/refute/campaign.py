"""The hard search: which points are tried in which order, and whether they add up to evidence."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, cycle, islice, product

from derive.evaluate import Comparison, Truth
from derive.model.claims import Goal
from derive.refute import styles
from derive.refute.cost import MOST_STEPS
from derive.refute.findings import Findings
from derive.refute.gauge import INEQUALITIES, STRICT
from derive.refute.sample import Sample
from derive.refute.schedule import Schedule, Sizes
from derive.refute.search import ROUGH_DIGITS, Refuted, Search
from derive.refute.sizes import about_counts, is_count
from derive.refute.structure import ANY_SHAPE_FORMS, SQUARE_FORMS, structure_of
from derive.refute.styles import Style
from derive.refute.survey import LARGEST_REVEALING_SIZE
from derive.tree import (
    SCALAR,
    Call,
    Derivative,
    Expr,
    Function,
    Limit,
    Optimum,
    Relation,
    Sign,
    number,
)
lazy from derive.refute.conditions import domain_conditions, domain_of, threshold
lazy from derive.refute.descent import Push, tightness
lazy from derive.refute.sweeps import look_deeper, sweep
lazy from derive.refute.trends import follow_trends

# Budgets, in the steps of `cost`.
PHASE = 10_000
DESCENTS = 240_000
REVEALING_POINT = 400_000
WHOLE_HUNT = 4_000_000
FRUITLESS_HUNT = 700_000
FEWEST_TRIALS = 3
MOST_EXCUSES = 8

Plan = Iterable[tuple[Sizes, Style]]


class Campaign(Search):
    def __init__(self, goal: Goal, digits: int, briefly: bool = False) -> None:
        super().__init__(goal, digits)
        self.briefly = briefly
        self.schedule = Schedule(self.space)
        self.small = self.schedule.small()
        self.ordering = self.relation.sign in INEQUALITIES
        # The largest size of each count: that was wanted and allowed, and at which a generic point agreed.
        self.offered = [0] * len(self.space.rules.counts)
        self.reached = [0] * len(self.space.rules.counts)
        self.unknown = 0
        self.typical = 0.0  # the steps that a small point takes
        self.generic: dict[Sizes, bool] = {}  # whether the sides were ever defined at generic points of these sizes

    @property
    def work(self) -> float:
        return self.meter.steps

    @property
    def sampled(self) -> bool:
        return any(comparison.tolerance is not None for _, comparison in self.agreed[:4])

    @property
    def hopeless(self) -> bool:
        """After a failure that is no counterexample, a few more may still give one that is."""
        return self.excused >= (1 if self.space.survey.opaque else MOST_EXCUSES)

    def run(self, shrink: bool) -> Findings:
        try:
            self.search()
            hidden = self.agreed and self.undefined and not (self.doubt or self.briefly)
            conditions = self.conditions() if hidden else ()
        except Refuted as found:
            return self.report(found.failure, shrink)
        if not self.drawn or not any(self.space.completed(sample) for sample in self.witnesses()):
            return self.nothing_drawn()
        if obstacle := self.doubt or ("" if self.briefly and self.agreed else self.shortfall()):
            return Findings(obstacle=obstacle, conditions=conditions, admissible=self.somewhere_defined)
        return Findings(trials=self.trials(), conditions=conditions)

    def witnesses(self) -> list[Sample]:
        """One sample for each of the first few sizes, to see that the other assumptions can be met at all."""
        samples = [sample for sample, _ in self.agreed] or self.undefined or [self.last]
        return list({sample.sizes: sample for sample in samples}.values())[:6]

    def search(self) -> None:
        claim, small = self.space.claim, self.small
        if not small:
            return
        generic = zip(cycle(small), cycle(styles.GENERIC))
        self.phase(islice(generic, max(len(small), 10)), PHASE, 6)
        if self.space.own:
            self.phase(zip(self.schedule.lopsided(), cycle(styles.GENERIC)), PHASE, 4 if claim.involves_chance else 2)
        if len(self.agreed) < FEWEST_TRIALS and self.undefined:
            self.enter_domain()
        if self.hopeless or self.briefly or not self.agreed:
            return
        self.climb()
        identity = claim.rational and self.relation.sign is Sign.EQUAL and not self.space.bearing
        # Projections of each rank, and orthogonal matrices of each determinant, are families of their own.
        identity &= not any(structure_of(symbol.properties).curved for symbol in self.space.symbols)
        self.phase(zip(self.schedule.numbers(), cycle(styles.GENERIC)), PHASE * (1 if identity else 5), 4)
        if self.space.region.seeds:
            laws = 240 if self.ordering else 24
            self.phase(self.mixed(styles.GENERIC, laws), laws * PHASE / 12, 10)
        # Rational functions that agree at generic points agree at the special ones too.
        if identity:
            self.phase(self.mixed(styles.SPECIAL, 8), PHASE / 4, 0)
        else:
            self.corner()

    def enter_domain(self) -> None:
        """Where the sides are seldom defined, what their roots and logarithms need is met like an assumption."""
        region = self.space.region
        needs = domain_of(self.relation, reversed(self.space.claim.nodes))
        region.require(need for need in needs if need.sign is not Sign.UNEQUAL and not about_counts(need))
        self.phase(self.mixed(styles.GENERIC, 10), PHASE, 6)
        self.phase(zip(self.schedule.numbers(), cycle(styles.GENERIC)), PHASE, 0)
        if not self.agreed:
            self.phase(self.mixed((*styles.SPECIAL, *styles.EXTREME[:12]), 32), PHASE, 16)

    def corner(self) -> None:
        """Special points, the claim's own constants, extreme scales and sizes; then the optimiser."""
        constants, costly = self.space.survey.constants, self.space.claim.costly
        effort = 2 if self.ordering else 1
        self.phase(
            self.mixed((styles.ONES, *styles.SPECIAL), 140 * effort),
            2 * effort * PHASE,
            12 if costly else 36,
        )
        if not self.space.claim.rational and not costly:
            # Ranks of powers and the like differ only on long chains of special structure.
            sizes = self.schedule.level(min(max(self.space.claim.spelling.degree + 1, 6), LARGEST_REVEALING_SIZE))[:1]
            kinds = [styles.PATTERNED._replace(form=form) for form in (*SQUARE_FORMS[::-1], *ANY_SHAPE_FORMS)]
            self.phase(product(sizes if self.space.dimensions else (), [*kinds, *styles.SPECIAL[:3] * 4]), PHASE, 1)
        if constants:
            exact = [Style((c * factor,)) for factor in (1, -1, 2, -2) for c in constants[:4]]
            self.phase(self.mixed(exact, len(exact)), PHASE / 2, 4 if costly else 16)
            self.phase(self.mixed([styles.around(constants)], 20 + 10 * len(constants)), PHASE / 2, 2)
        self.phase(self.mixed(styles.EXTREME, 2 * len(styles.EXTREME)), effort * PHASE / 2, 3 if costly else 12)
        if (self.relation.sign in STRICT or self.relation.sign is Sign.UNEQUAL) and not costly:
            self.seek_equality()
        if self.ordering and costly:
            # Tail bounds fail at moderate thresholds, and some only once there are many entries.
            sizes = [*self.schedule.level(12)[: bool(self.space.dimensions)], self.small[0]]
            self.phase(product(sizes, styles.LEVELS), max(4 * PHASE, 32 * self.typical), 4)
        if self.ordering or constants:
            large = self.schedule.largest(PHASE * (3 if self.ordering or max(constants) > 12 else 0.5))
            tried = [styles.ONES, styles.IDENTITY, styles.SMALL, styles.HARMONIC] if self.ordering else [styles.SMALL]
            if any(assumption.sign in INEQUALITIES for assumption in self.space.bearing):
                tried += [style._replace(tight=True) for style in tried[:2]] * 2
            self.phase(product(large, tried), 30 * PHASE, 0)
        if self.ordering:
            self.tighten()
        self.cross_kinks()
        if not self.hopeless and self.work < WHOLE_HUNT:
            sweep(self)
            look_deeper(self)
        if self.ordering and not self.doubt:
            follow_trends(self)

    def mixed(self, kinds: Sequence[Style], count: int) -> Plan:
        """The styles in turn, at small sizes at which the sides can be defined."""
        usable = [sizes for sizes, defined in self.generic.items() if defined and sizes in self.small]
        usable = usable or sorted((sizes for sizes in self.generic if self.generic[sizes]), key=sum)[:4] or self.small
        weights = [1 + 3 * all(sizes[place] > 1 for place in self.space.dimensions) for sizes in usable]
        return zip(self.space.rng.choices(usable, weights, k=count), cycle(kinds))

    def phase(self, plan: Plan, budget: float, fewest: int) -> None:
        """The first `fewest` points may overrun the budget. So may all, until something agrees."""
        end = self.work + budget
        for done, (sizes, style) in enumerate(plan):
            if (
                self.doubt
                or (self.briefly and self.agreed and self.space.completed(self.agreed[-1][0]))
                or self.work > (WHOLE_HUNT if self.agreed else FRUITLESS_HUNT)
                or (done >= fewest and self.work > end)
            ):
                return
            first = max(REVEALING_POINT, 4 * self.space.steps(sizes))
            self.attempt(sizes, style, self.usual_limit(budget / 4, done < fewest) if self.agreed else first)

    def usual_limit(self, budget: float, needed: bool) -> float:
        return max(budget, (10 if needed else 3) * self.typical)

    def attempt(self, sizes: Sizes, style: Style, limit: float) -> bool:
        """Draws and tests a point, unless that is foreseen or found to take more steps than the limit."""
        foreseen, before = self.space.steps(sizes), self.work
        if foreseen > 3 * limit and self.agreed:
            return False
        self.meter.limit = min(max(limit, 5 * foreseen), MOST_STEPS)
        sample = self.space.draw(sizes, style)
        comparison = None if sample is None else self.examine(sample, style)
        long_numbers = 1 + max(style.spread, abs(style.shift)) / 30
        if sample is not None:
            self.meter.at_least(before, foreseen * long_numbers if not self.space.survey.costly else 0)
        if comparison is not None and len(self.agreed) <= 2:
            self.typical = max(self.typical, self.work - before)
        return comparison is not None and comparison.holds

    def examine(self, sample: Sample, style: Style) -> Comparison | None:
        self.last, undefined = sample, len(self.undefined)
        rough = (self.space.claim.analytic and len(self.agreed) >= 2) or style is styles.FAR
        comparison = self.test(sample, style, min(self.digits, ROUGH_DIGITS) if rough else None)
        if style.generic and (comparison is not None or len(self.undefined) > undefined):
            self.generic[sample.sizes] = self.generic.get(sample.sizes, False) or comparison is not None
        if (
            comparison is not None
            and comparison.holds
            and not sample.degenerate
            and (style.generic or self.space.bearing)
        ):
            self.reached = list(map(max, self.reached, sample.sizes, strict=True))
        if comparison is not None and comparison.truth is Truth.UNKNOWN and not style.extreme:
            self.unknown += 1
            if self.relation.sign in STRICT and comparison.digits == self.digits and not self.space.claim.costly:
                self.doubt = "the two sides are equal to all digits at some point, so the order may not be strict"
        return comparison

    def climb(self) -> None:
        """Larger sizes, up to those at which an identity of this degree can no longer hide."""
        if not self.space.dimensions:
            return
        wanted = self.wanted_size()
        for level in self.schedule.levels():
            all_failed = True
            for sizes in self.schedule.level(level):
                self.offered = list(map(max, self.offered, sizes, strict=True))
                short = any(self.reached[place] < min(wanted, sizes[place]) for place in self.space.dimensions)
                revealing = level <= self.space.survey.revealing_size and not self.space.survey.costly
                limit = REVEALING_POINT if short or revealing else self.usual_limit(2 * PHASE, level < 6)
                if self.steps_to_draw(sizes) < 2 * limit and self.work < WHOLE_HUNT and not self.hopeless:
                    tries = (styles.SMALL, styles.POSITIVE, styles.UNIT, styles.FAINT) if short else (styles.SMALL,)
                    all_failed &= not any(self.attempt(sizes, style, limit) for style in tries)
            if all_failed and self.space.survey.costly:
                return

    def steps_to_draw(self, sizes: Sizes) -> float:
        """An equation is solved by evaluating it once for each entry of an unknown."""
        widest = max(sizes[place] for place in self.space.dimensions)
        return self.space.steps(sizes) * (widest**2 / 2 if self.schedule.equations else 1)

    def wanted_size(self) -> int:
        survey = self.space.survey
        if survey.costly:
            return 2
        calculus = self.schedule.equations or survey.kinds & {Derivative, Limit, Optimum}
        return max(3, min(survey.revealing_size, 4 if calculus else 8))

    def shortfall(self) -> str:
        """Why the agreement seen is too thin to count, if it is."""
        if not self.agreed:
            return self.trouble
        if self.unknown > len(self.agreed) or (self.unknown and self.sampled):
            return self.trouble
        if len(self.agreed) < FEWEST_TRIALS and self.work < WHOLE_HUNT:
            return f"it could be tested at too few points ({len(self.agreed)})"
        if self.relation.sign is Sign.UNEQUAL and self.relation.left.shape == SCALAR and self.cross_at_integers():
            return "the sides pass each other as the integers vary, and may meet at some that were not tried"
        if all(sample.degenerate for sample, _ in self.agreed):
            return "the assumptions could be met only at special points, such as a zero matrix"
        for place in self.space.dimensions:
            if self.reached[place] < min(self.wanted_size(), self.offered[place]):
                name = self.space.rules.counts[place].name
                return f"it could be tested only up to {name} = {self.reached[place] or 1}, where an error can hide"
        return ""

    def cross_at_integers(self) -> bool:
        if not all(map(is_count, self.space.symbols)):
            return False
        gaps = [(comparison.left, comparison.right) for _, comparison in self.agreed if comparison.digits is None]
        return any(left < right for left, right in gaps) and any(left > right for left, right in gaps)

    def seek_equality(self) -> None:
        """Solves for a point at which the sides are equal, as if that were one more assumption."""
        equal = Relation(Sign.EQUAL, self.relation.left, self.relation.right)
        end = self.work + 4 * PHASE
        for sizes, style in self.mixed((styles.SMALL, styles.HANDY, styles.UNIT), 6):
            drawn = self.space.draw(sizes, style) if self.work < end and not self.hopeless else None
            sample = None if drawn is None else self.space.region.also_meeting(drawn, equal, style)
            comparison = None if sample is None else self.test(sample, styles.OPTIMISED)
            if sample is not None and comparison is not None and equal in sample.enclosed:
                # Balls cannot show an equality, but the change of sign across them has.
                tie = Comparison(Truth.FALSE, comparison.left, comparison.right, Sign.EQUAL, comparison.digits)
                failure = self.refutes(sample, tie, style) if not self.relation.random else None
                if failure is not None:
                    raise Refuted(failure)

    def tighten(self) -> None:
        """Descents from the tightest points seen at each small size, and from generic ones."""
        budget = max(DESCENTS, min(120 * self.typical, 3 * DESCENTS))
        end = self.work + budget
        for turn, sample in enumerate(self.starts()):
            if self.work > end or self.hopeless:
                return
            push = Push(self.space, sample, self.relation, relative=turn % 3 != 1)
            for found in push.run(budget / 3):
                self.test(found, styles.OPTIMISED, ROUGH_DIGITS if self.space.claim.analytic else None)
            if self.relation.sign in STRICT and not self.relation.random and push.touches():
                self.doubt = "the two sides come arbitrarily close, so the order may not be strict"

    def starts(self) -> Iterator[Sample]:
        dimensions, groups = self.space.dimensions, dict[int, list[tuple[Sample, Comparison]]]()
        for sample, comparison in self.agreed:
            sizes = [sample.sizes[place] for place in dimensions]
            if sample.sizes in self.small or max(sizes, default=0) <= 4:
                groups.setdefault(max(sizes, default=0), []).append((sample, comparison))
        queues = []
        for size in sorted(groups, key=lambda size: size or 1):
            tightest = sorted(groups[size], key=lambda pair: tightness(pair[1]))
            queue = [pair[0] for both in zip(tightest, groups[size], strict=True) for pair in both]
            queues.append(queue[:3] if size == 1 and len(groups) > 1 else queue)
        for turn in range(12):
            yield from (queue[turn] for queue in queues if turn < len(queue))

    def cross_kinks(self) -> None:
        """Visits both sides of each absolute value, minimum and maximum, however thin one of them is."""
        kinks: list[tuple[Expr, ...]] = []
        for node in self.space.claim.nodes:
            if isinstance(node, Call) and all(symbol in self.space.symbols for symbol in node.free):
                if node.function in (Function.ABS, Function.SIGN):
                    kinks.append((node.arguments[0], number(0)))
                elif node.function in (Function.MIN, Function.MAX):
                    kinks += combinations(node.arguments, 2)
        starts = [sample for sample, _ in self.agreed[:3]]
        end = self.work + 4 * PHASE
        for sample, (left, right), sign in product(starts, kinks, (Sign.AT_MOST, Sign.AT_LEAST)):
            if self.work < end and left.shape == SCALAR:
                push = Push(self.space, sample, Relation(sign, left, right), relative=sample is not starts[-1])
                for found in push.run(PHASE):
                    self.test(found, styles.OPTIMISED)

    def conditions(self) -> tuple[str, ...]:
        """A rule on sizes, pinned down by more trials; and what the parts seen to be undefined need."""
        for _ in range(6):
            defined = {sizes for sizes, ever in self.generic.items() if ever}
            rule = threshold(self.space.own, defined, self.generic.keys() - defined)
            if rule is None or rule.high - rule.low == 1:
                break
            wish = self.schedule.one_at(rule.place, (rule.low + rule.high) // 2 + (0 if rule.other is None else 2))
            self.phase(product(self.schedule.fitted([wish]), (styles.POSITIVE,)), PHASE, 1)
        sharp = (
            rule is not None
            and rule.high - rule.low == 1
            and len(self.generic) - len(defined) > (rule.other is not None)
        )
        found = domain_conditions(self.relation, self.undefined_parts)
        return (rule.spelled(self.space.rules.counts), *found) if rule is not None and sharp else tuple(found)
