"""Measures assumptions at a point, within a budget of evaluations."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib import import_module
from types import ModuleType

from derive.evaluate import Point, Undefined, Unsupported, compare, evaluate
from derive.refute.cost import Meter
from derive.refute.sample import Sample, is_exact, members
from derive.refute.structure import structure_of
from derive.tree import LOEWNER_ORDERS, ORDERS, Expr, Relation, Sign, Symbol, subtract
from numeric.values import Scalar, entries

DIGITS = 50
FEWEST_STEPS = 60_000
STRICT = (Sign.LESS, Sign.GREATER, Sign.PRECEDES, Sign.SUCCEEDS)
INEQUALITIES = ORDERS + LOEWNER_ORDERS
_DESCENDING = (Sign.GREATER, Sign.AT_LEAST, Sign.SUCCEEDS, Sign.SUCCEEDS_OR_EQUAL)


class Exhausted(Exception):
    """The evaluations allowed for one point are spent."""


def chance() -> ModuleType:
    return import_module("derive.evaluate.chance")


def ordered(relation: Relation) -> tuple[Expr, Expr]:
    """The side that is to be smaller, then the other."""
    return (relation.right, relation.left) if relation.sign in _DESCENDING else (relation.left, relation.right)


@lru_cache(maxsize=1024)
def _gap(relation: Relation) -> Expr:
    smaller, larger = ordered(relation)
    return subtract(larger, smaller)


class Gauge:
    def __init__(self) -> None:
        self.meter = Meter()
        self.evaluations_left = 0
        self.last_step = 0.0

    def allow(self, evaluations: int) -> None:
        """And as many steps in all as the meter allows one evaluation."""
        self.evaluations_left = evaluations
        self.last_step = self.meter.steps + max(self.meter.limit, FEWEST_STEPS)

    def spend(self) -> None:
        self.evaluations_left -= 1
        if self.evaluations_left < 0 or self.meter.steps > self.last_step:
            raise Exhausted

    def values(self, expression: Expr, point: Point, digits: int = 20) -> list[Scalar] | None:
        self.spend()
        try:
            return entries(evaluate(expression, point, digits, self.meter.arithmetic))
        except Undefined, Unsupported:
            return None

    def gap(self, relation: Relation, point: Point, digits: int = 20) -> list[Scalar] | None:
        """The entries of the larger side less the smaller; None where they cannot be had."""
        return self.values(_gap(relation), point, digits)

    def meets(self, sample: Sample, relation: Relation) -> bool | None:
        """None if it cannot be computed. True includes what holds only as far as the digits show."""
        if relation in sample.enclosed:
            return True
        self.spend()
        try:
            return compare(relation, sample.point, DIGITS, self.meter.arithmetic).holds
        except Undefined:
            return False
        except Unsupported:
            return None


def possible(point: Point, changed: Iterable[Symbol]) -> bool:
    """Whether the changed symbols have their declared properties, and every random one is still in its support."""
    changed = tuple(changed)
    for symbol in changed:
        structure = structure_of(symbol.properties)
        if is_exact(point[symbol]) and not all(map(structure.admits, members(point[symbol]))):
            return False
    touched = (symbol for symbol in point if symbol.law and any(other in symbol.free for other in changed))
    try:
        return all(chance().in_support(symbol, point) for symbol in touched)
    except Undefined, Unsupported:
        return False


def restored(gauge: Gauge, sample: Sample, moved: Sequence[Symbol] | None) -> Sample | None:
    """Solves again what the moved symbols disturb, without moving them; with None, the whole plan."""
    disturbed = set(sample.point if moved is None else moved)
    for step in sample.plan:
        mentioned = (symbol for relation in step.relations for symbol in relation.free)
        if not disturbed.isdisjoint(mentioned) and not any(unknown in (moved or ()) for unknown in step.unknowns):
            if (solved := step.replay(gauge, sample)) is None:
                return None
            sample = solved
            disturbed.update(step.unknowns)
    return sample
