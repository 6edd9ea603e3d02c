"""Ellipses, expanded where the first and last terms fix the pattern and the others follow it."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.read.meaning.interpreter import NotUnderstood
from derive.read.syntax import Kind, Syntax


class Progression(NamedTuple):
    """`term` for `variable` from `low` to `high`, standing for the items from `start` up to `stop`."""

    term: Syntax
    variable: Syntax
    low: Syntax
    high: Syntax
    start: int
    stop: int


def is_dots(item: Syntax) -> bool:
    if item.kind is Kind.ROW:
        return all(is_dots(cell) or not cell.key for cell in item.children)
    return (item.children[0] if item.kind is Kind.NEGATION else item).kind is Kind.DOTS


def progression(items: Sequence[Syntax], letter: str) -> Progression:
    gaps = [place for place, item in enumerate(items) if is_dots(item)]
    if len(gaps) == 1 and 0 < gaps[0] < len(items) - 1:
        gap = gaps[0]
        index = Syntax(Kind.NAME, (), items[gap].span, letter)
        for start in range(max(0, gap - 4), gap):
            ends: list[tuple[Syntax, Syntax]] = []
            term = _generalised(items[start], items[gap + 1], index, ends)
            if len({(low.key, high.key) for low, high in ends}) != 1 or not ends[0][0].text.isdecimal():
                continue
            low, high = ends[0]
            values = (Syntax(Kind.NUMBER, (), low.span, str(int(low.text) + step)) for step in range(gap - start))
            if all(
                _filled(term, index, value).key == item.key
                for value, item in zip(values, items[start:gap], strict=True)
            ) and (high.kind is not Kind.NUMBER or int(float(high.text)) >= int(low.text) + gap - start):
                return Progression(term, index, low, high, start, gap + 2)
    raise NotUnderstood("the pattern behind the dots is not clear", items[gaps[0]].span if gaps else None)


def _generalised(first: Syntax, last: Syntax, index: Syntax, ends: list[tuple[Syntax, Syntax]]) -> Syntax:
    if first.key == last.key:
        return first
    if first.kind is Kind.NUMBER and len(first.text) == 2 and len(last.items) == 2:
        first = last.with_children(*(Syntax(Kind.NUMBER, (), first.span, digit) for digit in first.text))
    if first.children and (first.kind, first.text, len(first.children)) == (last.kind, last.text, len(last.children)):
        pairs = zip(first.children, last.children, strict=True)
        return first.with_children(*(_generalised(a, b, index, ends) for a, b in pairs))
    ends.append((first, last))
    return index


def _filled(term: Syntax, index: Syntax, value: Syntax) -> Syntax:
    if term is index:
        return value
    return term.with_children(*(_filled(child, index, value) for child in term.children)) if term.children else term
