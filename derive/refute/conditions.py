"""Puts into words where a side was undefined."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from derive.printing import latex
from derive.tree import SCALAR, Call, Expr, Function, Power, Quotient, Relation, Symbol, constant_value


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
    needs = (_need(part) for part in parts if isinstance(part, Expr) and set(part.free) <= set(claim.free))
    return list(dict.fromkeys(latex(need[0]) + need[1] for need in needs if need is not None))


def _need(node: Expr) -> tuple[Expr, str] | None:
    match node:
        case Quotient(_, denominator) if denominator.free:
            return denominator, " \\ne 0"
        case Power(base, exponent) if base.free and (power := constant_value(exponent)) is not None:
            scalar = base.shape == SCALAR
            if power.denominator != 1:
                signs = (" > 0", " \\succ 0") if power < 0 else (" \\ge 0", " \\succeq 0")
                return base, signs[not scalar]
            return (base, " \\ne 0" if scalar else " \\text{ is invertible}") if power < 0 else None
        case Call(Function.LOG | Function.SQRT as function, (argument,)):
            return argument, " > 0" if function is Function.LOG else " \\ge 0"
    return None
