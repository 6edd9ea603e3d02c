"""Sizes that are not known yet, and their unification."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import reduce
from operator import add, mul
from typing import Any, cast

from derive.tree import ONE, SCALAR, Expr, Filled, Property, Shape, Size, Symbol, number, size_expression, size_symbol


class Firmness(IntEnum):
    """What becomes of an unknown size that nothing fixes."""

    SOFT = 0  # 1
    IMPLIED = 1  # of `I` or `0`: a size in scope
    LIKELY = 2  # a new letter
    FIRM = 3  # a new letter, and it may never become 1


def is_unknown(letter: str) -> bool:
    return letter.startswith("?")


def scalar_properties(properties: Property) -> Property:
    """What matrix properties say of a 1×1 matrix."""
    kept = properties & Property.NATURAL
    if Property.POSITIVE_SEMIDEFINITE in properties:
        kept |= Property.NONNEGATIVE
    return kept | Property.NONZERO if properties & Property.INVERTIBLE else kept


class Unknowns:
    def __init__(self) -> None:
        self.firmness: dict[str, Firmness] = {}
        self.values: dict[str, Size] = {}
        self.partitions: list[list[Size]] = []  # of block matrices: two that must fit are cut alike
        self.factorings: list[list[Size]] = []  # of Kronecker products: likewise, factor by factor
        self._fitted: dict[int, tuple[Expr, Expr]] = {}
        self._fitted_with = 0  # how many sizes were known then

    def new(self, firmness: Firmness) -> Size:
        letter = f"?{len(self.firmness)}"
        self.firmness[letter] = firmness
        return Size.of(letter)

    def resolve(self, size: Size) -> Size:
        if self.values.keys().isdisjoint(size.letters):
            return size
        if (letter := size.letter) is not None:
            return self.resolve(self.values[letter])
        result = Size.of(0)
        for monomial, coefficient in size.terms:
            term = Size.of(coefficient)
            for letter in monomial:
                term *= self.resolve(self.values[letter]) if letter in self.values else Size.of(letter)
            result += term
        return result

    def firmness_of(self, size: Size) -> Firmness | None:
        """None unless the size is one unknown."""
        return self.firmness.get(self.resolve(size).letter or "")

    def stiffen(self, size: Size, firmness: Firmness) -> None:
        if (now := self.firmness_of(size)) is not None:
            self.firmness[cast(str, self.resolve(size).letter)] = max(now, firmness)

    def unify(self, first: Size, second: Size) -> bool:
        if first == second:
            return True
        gap = self.resolve(first) - self.resolve(second)
        if len(gap.terms) > 2 and self._unify_parts(first, second, self.partitions, add):
            return True
        if len(gap.terms) == 2 and self._unify_parts(first, second, self.factorings, mul):
            return True
        occurrences = [letter for monomial, _ in gap.terms for letter in monomial]
        solvable = [
            (self.firmness[monomial[0]], monomial[0], coefficient)
            for monomial, coefficient in gap.terms
            if len(monomial) == 1 and is_unknown(monomial[0]) and abs(coefficient) == 1
            if occurrences.count(monomial[0]) == 1
        ]
        for firmness, letter, coefficient in sorted(solvable):
            value = Size.of(letter) - gap * Size.of(coefficient)
            too_small = all(weight <= 0 for _, weight in value.terms)
            subtracts_unknown = any(weight < 0 and any(map(is_unknown, monomial)) for monomial, weight in value.terms)
            if not (too_small or subtracts_unknown or (value == ONE and firmness is Firmness.FIRM)):
                self.values[letter] = value
                self.stiffen(value, firmness)
                return True
        return not gap.terms

    def _unify_parts(self, first: Size, second: Size, known: list[list[Size]], join: Callable[..., Size]) -> bool:
        def is_cut(parts: list[Size], size: Size) -> bool:
            resolved = list(map(self.resolve, parts))
            return reduce(join, resolved) == self.resolve(size) and self.resolve(size) not in resolved

        cuts = [next((parts for parts in known if is_cut(parts, size)), []) for size in (first, second)]
        return len(cuts[0]) == len(cuts[1]) > 1 and all(map(self.unify, *cuts, strict=True))

    def unify_shapes(self, first: Shape, second: Shape) -> bool:
        return first == second or (self.unify(first.rows, second.rows) and self.unify(first.columns, second.columns))

    def fit[E: Expr](self, expression: E) -> E:
        """The expression with all sizes found so far filled in."""
        if not self.values:
            return expression
        if self._fitted_with != len(self.values):
            self._fitted, self._fitted_with = {}, len(self.values)
        return cast(E, self._visit(expression))

    def _visit(self, part: Any) -> Any:
        if isinstance(part, Expr):
            if self.values.keys().isdisjoint([symbol.name for symbol in part.free]):
                return part
            if id(part) not in self._fitted:
                self._fitted[id(part)] = part, self._rebuilt(part)  # it is kept, so that its id stays its own
            return self._fitted[id(part)][1]
        if isinstance(part, Size):
            return self.resolve(part)
        if isinstance(part, Shape):
            return Shape(*map(self.resolve, part))
        return tuple(map(self._visit, part)) if type(part) is tuple else part

    def _rebuilt(self, old: Expr) -> Expr:
        if isinstance(old, Symbol) and old.name in self.values and old == size_symbol(old.name):
            return size_expression(self.resolve(Size.of(old.name)))
        new = type(old)(*map(self._visit, old.parts), span=old.span)
        if isinstance(new, Symbol) and new.shape == SCALAR:
            return replace(new, properties=scalar_properties(new.properties))
        return number(new.value).at_span(new.span) if isinstance(new, Filled) and new.shape == SCALAR else new
