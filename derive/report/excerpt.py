"""The source lines of a step, cut around the part to mark."""

from itertools import takewhile
from operator import eq
from typing import NamedTuple

from derive.model.results import Span
from derive.model.source import Source
from derive.report.escape import printable

MOST_LINES = 6
WIDTH = 110  # a line that wraps in a terminal is parted from its marks
LEAST_MARGIN = 8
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
    return Line(number, *window(text, low, high))


def window(text: str, start: int, end: int) -> tuple[str, str, str]:
    """What stands before, in and after a part of a line, cut to the width."""
    before, marked, after = text[:start], text[start:end], text[end:]
    if len(text) > WIDTH:
        half = WIDTH // 2 - LEAST_MARGIN
        if len(marked) > 2 * half:
            marked = marked[:half] + ELLIPSIS + marked[len(ELLIPSIS) - half :]
        room = WIDTH - len(marked)
        before = before if len(before) <= (kept := max(room // 2, room - len(after))) else tail(before, kept)
        after = after if len(after) <= (kept := room - len(before)) else after[: kept - len(ELLIPSIS)] + ELLIPSIS
    return printable(before), printable(marked), printable(after)


def tail(text: str, length: int) -> str:
    return ELLIPSIS + text[len(ELLIPSIS) - length :]


def shared_length(a: str, b: str) -> int:
    return sum(takewhile(bool, map(eq, a, b, strict=False)))


def around_change(old: str, new: str) -> str:
    """The new text, or of a long one the part where it differs from the old."""
    start = shared_length(old, new)
    unchanged_end = shared_length(old[start:][::-1], new[start:][::-1])
    return "".join(window(new, start, len(new) - unchanged_end))


def shortened(text: str, length: int = 2000) -> str:
    return text if len(text) <= length else f"{text[:length]} {ELLIPSIS}"
