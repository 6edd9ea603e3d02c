"""Rejects candidates at a few exact points. It only saves work: whatever passes still has to pass the whole ladder."""

from itertools import islice
from typing import NamedTuple

from derive.evaluate import Comparison, Evaluator, Point, Truth, Undefined, Unsupported, compare
from derive.evaluate.comparison import judge
from derive.model.claims import Goal
from derive.refute import hunt, points
from derive.tree import INFINITY, Probability, Relation, Sign, Symbol, bare, number
from numeric.balls import Balls
from numeric.values import Value, enclosure, entries, subtract

DIGITS = 15
DRAWS = 8
POINTS = 3
POINTS_FOR_ORDERS = 8
STEPS_FOR_ONE = 100_000
STEPS_FOR_A_LAW = 150


class Budget:
    """Counts the steps of evaluation that the repair of one claim may still take."""

    def __init__(self, steps: int) -> None:
        self.steps = steps


class _Probe(NamedTuple):
    point: Point
    evaluator: Evaluator  # keeps the values of all subtrees, so a candidate costs only what it changes


class Screen:
    def __init__(self, goal: Goal, budget: Budget, refuted: bool) -> None:
        """The points at which the goal fails come first. If it is known to be `refuted`, there is one."""
        self.budget = budget
        self.arithmetic = Balls(DIGITS)
        self.equation = goal.relation.sign is Sign.EQUAL
        wanted = POINTS if self.equation or goal.relation.sign is Sign.DISTRIBUTED else POINTS_FOR_ORDERS
        failing: list[_Probe] = []
        others: list[_Probe] = []
        for probe in map(self.probe, islice(points(goal), DRAWS)):
            if (comparison := self.compare(goal.relation, probe)) is not None:
                (others if _passes(comparison) else failing).append(probe)
            if len(failing) >= wanted or not refuted and len(failing) + len(others) >= POINTS:
                break
        if refuted and not failing and (point := hunt(goal, DIGITS, shrink=False).point):
            failing.append(self.probe(point))
        self.probes = (failing + others)[:wanted]

    def probe(self, point: Point) -> _Probe:
        with self.arithmetic:
            return _Probe(point, Evaluator.at(point, self.arithmetic))

    def covers(self, goal: Goal) -> bool:
        return bool(self.probes) and all(symbol in self.probes[0].point for symbol in goal.free)

    def compare(self, relation: Relation, probe: _Probe) -> Comparison | None:
        """None where a side has no value."""
        try:
            if relation.sign is Sign.DISTRIBUTED or INFINITY in (relation.left, relation.right):
                self.budget.steps -= STEPS_FOR_A_LAW
                return compare(relation, probe.point, DIGITS)
            left, right = self.values(relation, probe)
            with self.arithmetic:
                return judge(relation.sign, left, right, self.arithmetic)
        except Undefined, Unsupported:
            return None

    def values(self, relation: Relation, probe: _Probe) -> tuple[Value, Value]:
        self.arithmetic.steps_left = STEPS_FOR_ONE
        try:
            with self.arithmetic:
                return probe.evaluator.value(relation.left), probe.evaluator.value(relation.right)
        finally:
            self.budget.steps -= STEPS_FOR_ONE - self.arithmetic.steps_left

    def admits(self, relation: Relation) -> bool:
        agreed = not self.probes
        for probe in self.probes:
            if (comparison := self.compare(relation, probe)) is not None:
                if not _passes(comparison):
                    return False
                agreed = True
        return agreed

    def says_nothing(self, inequality: Relation) -> bool:
        """Whether it bounds a probability from above by 1 or more."""
        small, large = inequality.left, inequality.right
        if inequality.sign in (Sign.GREATER, Sign.AT_LEAST):
            small, large = large, small
        return isinstance(bare(small), Probability) and self.admits(Relation(Sign.AT_LEAST, large, number(1)))

    def slack(self, relation: Relation) -> float:
        """How loose an inequality is at its tightest point, from 0 to 1."""
        comparisons = [comparison for probe in self.probes if (comparison := self.compare(relation, probe))]
        return min((min(1.0, abs(c.margin) / (c.scale or 1.0)) for c in comparisons), default=0.0)

    def gap(self, relation: Relation, place: int) -> list[float] | None:
        """The left side less the right, entry by entry, at one of the points."""
        try:
            left, right = self.values(relation, self.probes[place])
            with self.arithmetic:
                return [float(enclosure(x).mid()) for x in entries(subtract(left, right))]
        except Undefined, Unsupported:
            return None

    def scalar(self, symbol: Symbol, place: int) -> float:
        return float(enclosure(self.probes[place].evaluator.value(symbol)).mid())


def _passes(comparison: Comparison) -> bool:
    if comparison.truth is Truth.UNKNOWN:
        return comparison.margin >= -1e-6 * comparison.scale - 2 * (comparison.tolerance or 0.0)
    return comparison.holds
