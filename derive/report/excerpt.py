"""The source lines of a step, cut around the part to mark."""

from __future__ import annotations

from typing import NamedTuple

from derive.model.results import Span
from derive.model.source import Source
from derive.report.escape import printable

MOST_LINES = 6
MARGIN = 100  # characters kept on each side of the mark
LONGEST_MARK = 240
ELLIPSIS = "..."


class Line(NamedTuple):
    number: int
    before: str
    marked: str
    after: str


def excerpt(source: Source, span: Span, mark: Span) -> list[Line]:
    """The lines of the span; of a long one, those from just before the mark."""
    start, end = min(span[0], mark[0]), max(span[1], mark[1])
    first, last = source.place(start).line, source.place(max(start, end - 1)).line
    first = max(first, min(source.place(mark[0]).line - 1, last - MOST_LINES + 1))
    return [cut(source, number, mark) for number in range(first, min(last + 1, first + MOST_LINES))]


def cut(source: Source, number: int, mark: Span) -> Line:
    starts = source.line_starts
    start = starts[number - 1]
    text = source.text[start : starts[number] - 1 if number < len(starts) else None].rstrip()
    indent = len(text) - len(text.lstrip())
    low, high = (max(indent, offset - start) for offset in mark)
    before, marked, after = text[:low], text[low:high], text[high:]
    if len(before) > MARGIN:
        before = ELLIPSIS + before[-MARGIN:]
    if len(marked) > LONGEST_MARK:
        marked = f"{marked[:MARGIN]} {ELLIPSIS} {marked[-MARGIN:]}"
    if len(after) > MARGIN:
        after = after[:MARGIN] + ELLIPSIS
    return Line(number, printable(before), printable(marked), printable(after))


def shortened(text: str, length: int = 2000) -> str:
    return text if len(text) <= length else f"{text[:length]} {ELLIPSIS}"
