"""Tests a claim at points and keeps the record. The one place that accepts a counterexample is `Search.refutes`."""

from typing import NamedTuple

from derive.evaluate import Comparison, Truth, Undefined, Unsupported, compare
from derive.model.claims import Goal
from derive.model.results import Trials
from derive.refute.findings import Findings, counterexample, shown_symbols
from derive.refute.gauge import STRICT, chance
from derive.refute.sample import Sample, is_exact
from derive.refute.space import Space
from derive.refute.styles import SMALL, Style
from derive.tree import Expr, Sign
lazy from derive.printing import latex
lazy from derive.refute.shrink import Shrinker

PROBE_POINTS = 3
PROBE_DRAWS = 10
ROUGH_DIGITS = 15
SHOWN_SIZES = 8
LARGEST_SHOWN = 10**6
GIVING_UP_STEPS = 120_000
QUICK_STEPS = 3_000
SLOW_STEPS = 30_000


class Failure(NamedTuple):
    """A counterexample. `sample` holds only what bears on the claim, and `whole` all the goal's symbols."""

    sample: Sample
    whole: Sample
    comparison: Comparison
    style: Style


class Refuted(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Search:
    def __init__(self, goal: Goal, digits: int) -> None:
        self.space, self.relation, self.digits = Space(goal), goal.relation, digits
        self.agreed: list[tuple[Sample, Comparison]] = []
        self.undefined: list[Sample] = []
        self.undefined_parts: dict[object, None] = {}
        self.drawn = 0
        self.trouble = ""  # why the last comparison had no result
        self.doubt = ""  # a failure that is no counterexample
        self.excused = 0
        self.meter = self.space.meter

    @property
    def somewhere_defined(self) -> bool:
        return self.drawn > len(self.undefined)

    def compare(self, sample: Sample, digits: int) -> Comparison:
        if self.space.claim.optimises_unknown:
            raise Unsupported(f"it optimises {_spelled(self.space.claim.opaque)}, which is not known")
        return compare(self.relation, sample.point, digits, self.meter.arithmetic)

    def test(self, sample: Sample, style: Style, digits: int | None = None) -> Comparison | None:
        """Records what the point shows, and raises `Refuted` if it is a counterexample."""
        self.drawn += 1
        try:
            comparison = self.compare(sample, digits or self.digits)
        except Undefined as error:
            self.undefined.append(sample)
            self.undefined_parts[error.source] = None
            self.trouble = self.trouble or f"a side is undefined at every point tried: {error}"
            return None
        except Unsupported as error:
            self.trouble = f"it cannot be computed: {error}"
            self.meter.charge(GIVING_UP_STEPS * (not self.agreed and self.space.claim.searching))
            return None
        if comparison.holds:
            self.agreed.append((sample, comparison))
        elif comparison.truth is Truth.UNKNOWN:
            self.trouble = comparison.reason
        elif not self.has_mass(sample, style):
            return None
        elif (failure := self.refutes(sample, comparison, style)) is not None:
            raise Refuted(failure)
        elif self.space.survey.opaque or not style.extreme:
            self.doubt, self.excused = self.doubt or self.excuse(sample), self.excused + 1
        return comparison

    def refutes(self, sample: Sample, comparison: Comparison, style: Style) -> Failure | None:
        if comparison.truth is not Truth.FALSE or self.space.survey.opaque or not self.space.certifies(sample):
            return None
        whole = self.space.completed(sample)
        return None if whole is None else Failure(sample, whole, comparison, style)

    def has_mass(self, sample: Sample, style: Style) -> bool:
        """A claim about random symbols is to hold almost surely, so a failure counts only if its neighbours fail."""
        drawn = [symbol for symbol in shown_symbols(self.space) if symbol.law]
        if not any(symbol in self.relation.free for symbol in drawn):
            return True
        closed = self.space.claim.rational and self.relation.sign not in (*STRICT, Sign.UNEQUAL)
        if closed and not any(assumption.random for assumption in self.space.bearing):
            return True
        if not all(is_exact(sample.point[symbol]) for symbol in self.space.region.random):
            return style.generic
        try:
            nearby = self.space.repaired(sample.changed(chance().jittered(sample.point, self.space.rng)), None)
            return style.generic if nearby is None else self.compare(nearby, self.digits).truth is Truth.FALSE
        except Undefined, Unsupported:
            return False

    def excuse(self, sample: Sample) -> str:
        if (unknown := self.space.survey.opaque) is not None:
            return f"it depends on what {_spelled(unknown)} means, which is not known"
        if not self.space.certifies(sample):
            return "it fails at a point where the assumptions could not be checked exactly"
        return f"it fails at sizes where no point was found that meets {_spelled(self.space.unmet)}"

    def report(self, failure: Failure, shrink: bool) -> Findings:
        if shrink:
            failure = Shrinker(self, failure).run()
        return Findings(counterexample(self.space, failure.whole.point, failure.comparison), failure.whole.point)

    def nothing_drawn(self) -> Findings:
        space = self.space
        unmet = space.unmet or space.region.unmet
        if space.too_large:
            return Findings(obstacle="the sizes that it allows are too large to compute with")
        if unmet is not None:
            why = (
                f"no point was found that meets {_spelled(unmet)} and the other assumptions; they may be contradictory"
            )
        else:
            why = space.region.trouble or "no sizes were found that meet the assumptions; they may be contradictory"
        return Findings(obstacle=why, admissible=False)

    def trials(self) -> Trials:
        counts, own = self.space.rules.counts, self.space.own
        sizes = sorted({tuple(sample.sizes[place] for place in own) for sample, _ in self.agreed}, key=_by_total)
        sizes = [values for values in sizes if max(values, default=0) <= LARGEST_SHOWN] or sizes[:1]
        spread = sizes[:: len(sizes) // SHOWN_SIZES + 1]
        named = (zip(own, values, strict=True) for values in dict.fromkeys([*spread, sizes[-1]]) if values)
        comparisons = [comparison for _, comparison in self.agreed]
        return Trials(
            len(comparisons),
            tuple(", ".join(f"{counts[place].name} = {value}" for place, value in pairs) for pairs in named),
            max((c.digits for c in comparisons if c.digits is not None), default=None),
            min((c.tolerance for c in comparisons if c.tolerance is not None), default=None),
            max((c.error_probability for c in comparisons if c.error_probability is not None), default=None),
        )


def probe(goal: Goal, digits: int = 50, shrink: bool = True) -> Findings:
    """A few small generic points. Its `trials` cross-check a proof, and are too few to stand alone."""
    search = Search(goal, digits)
    try:
        for sample in search.space.stream():
            search.test(sample, SMALL, min(digits, ROUGH_DIGITS) if search.space.claim.analytic else digits)
            settled = search.drawn - len(search.undefined)
            enough = PROBE_POINTS if search.meter.steps < QUICK_STEPS else 2 if search.meter.steps < SLOW_STEPS else 1
            if search.doubt or search.drawn >= PROBE_DRAWS or settled >= enough:
                break
    except Refuted as found:
        return search.report(found.failure, shrink)
    if not search.drawn:
        return search.nothing_drawn()
    if search.doubt or not search.agreed:
        return Findings(obstacle=search.doubt or search.trouble, admissible=search.somewhere_defined)
    return Findings(trials=search.trials())


def _by_total(values: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    return sum(map(abs, values)), values


def _spelled(expression: Expr | None) -> str:
    return "the assumptions" if expression is None else latex(expression)
