"""Puts into words where a side was undefined."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from derive.printing import latex
from derive.tree import (
    SCALAR,
    Call,
    Expr,
    Function,
    Operation,
    Operator,
    Power,
    Quotient,
    Relation,
    Sign,
    Symbol,
    constant_value,
    determinant,
    zero,
)


class Threshold(NamedTuple):
    """Sides were undefined up to `low` and defined from `high`, in the count at `place` less the one at `other`."""

    place: int
    other: int | None
    low: int
    high: int

    def spelled(self, counts: Sequence[Symbol]) -> str:
        name = counts[self.place].name
        if self.other is None:
            return f"{name} > {self.low}"
        other = counts[self.other].name
        if self.low == -1:
            return f"{name} \\ge {other}"
        return f"{name} > {other}" + (f" {'+' if self.low > 0 else '-'} {abs(self.low)}" if self.low else "")


def threshold(own: Sequence[int], defined: set[tuple[int, ...]], undefined: set[tuple[int, ...]]) -> Threshold | None:
    """A rule on one count, or on the difference of two, that tells the two sets of sizes apart."""
    if not defined or not undefined:
        return None
    pairs: list[tuple[int, int | None]] = [*((place, None) for place in own), *permutations(own, 2)]
    for place, other in pairs:
        low = max(sizes[place] - (0 if other is None else sizes[other]) for sizes in undefined)
        high = min(sizes[place] - (0 if other is None else sizes[other]) for sizes in defined)
        if low < high:
            return Threshold(place, other, low, high)
    return None


def domain_conditions(claim: Relation, parts: Iterable[object]) -> list[str]:
    """What the parts that had no value need of their operands, where that can be said in the claim's own names."""
    return list(dict.fromkeys(map(_spelled, domain_of(claim, parts))))


def domain_of(claim: Relation, parts: Iterable[object]) -> list[Relation]:
    needs = (_need(part) for part in parts if isinstance(part, Expr) and set(part.free) <= set(claim.free))
    return [need for need in needs if need is not None and need.left.free]


def _spelled(need: Relation) -> str:
    singular = (
        need.sign is Sign.UNEQUAL and isinstance(need.left, Operation) and need.left.operator is Operator.DETERMINANT
    )
    return latex(need.left.children[0]) + " \\text{ is invertible}" if singular else latex(need)


def _need(node: Expr) -> Relation | None:
    match node:
        case Quotient(_, denominator):
            return Relation(Sign.UNEQUAL, denominator, zero())
        case Power(base, exponent) if (power := constant_value(exponent)) is not None:
            scalar = base.shape == SCALAR
            if power.denominator != 1:
                signs = (Sign.GREATER, Sign.SUCCEEDS) if power < 0 else (Sign.AT_LEAST, Sign.SUCCEEDS_OR_EQUAL)
                return Relation(signs[not scalar], base, zero(base.shape))
            return Relation(Sign.UNEQUAL, base if scalar else determinant(base), zero()) if power < 0 else None
        case Call(Function.LOG | Function.SQRT as function, (argument,)):
            return Relation(Sign.GREATER if function is Function.LOG else Sign.AT_LEAST, argument, zero())
    return None
