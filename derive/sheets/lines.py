"""Breaking the rows of a display into lines that fit the page."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.sheets.blocks import Row
from derive.sheets.measure import Cut, measure

# In em, as `measure` counts them: the 345 pt line of the standard article class, less room for a number.
LINE = 34.5
INDENT = 2.0
SMALLEST_SCALE = 0.5


class Line(NamedTuple):
    left: str
    right: str
    label: str = ""
    too_wide: bool = False


def fits(latex: str) -> bool:
    """Whether it is safe, and can be broken and shrunk to the page without becoming illegible."""
    return measure(latex) is not None and all(width * SMALLEST_SCALE < LINE for _, width in chunks(latex))


def chunks(latex: str) -> list[tuple[str, float]]:
    """The parts between cuts, with their widths. Brackets are cut into only where they are wider than a line."""
    measured = measure(latex)
    assert measured is not None
    every = [Cut(0, 0, False), *measured.cuts, Cut(len(latex), measured.width, False)]
    outer = [cut for cut in every if not cut.in_brackets]
    wide = [range(a.offset, b.offset) for a, b in pairwise(outer) if b.width_before - a.width_before > LINE]
    cuts = [cut for cut in every if not cut.in_brackets or any(cut.offset in part for part in wide)]
    return [(latex[a.offset : b.offset].strip(), b.width_before - a.width_before) for a, b in pairwise(cuts)]


def loosened(row: Row) -> Row:
    """No line breaks between \\left and \\right, so a row that needs such a break gets brackets of a fixed size."""
    if measure(row.latex) is None or all(width <= LINE for _, width in chunks(row.latex)):
        return row
    return row._replace(latex=re.sub(r"\\(l)eft(?![a-z])|\\(r)ight(?![a-z])", r"\\Big\1\2", row.latex))


def sides(row: Row) -> tuple[str, str, float]:
    """The left side, the rest, and the left side's width."""
    measured = measure(row.latex)
    assert measured is not None
    cut = next((cut for cut in measured.cuts if cut.is_relation), None)
    if row.after or cut is None:
        return "", row.latex, 0
    return row.latex[: cut.offset].strip(), row.latex[cut.offset :].strip(), cut.width_before


def chained(rows: Sequence[Row]) -> list[Row]:
    """A row whose left side repeats the end of the row above becomes its next link."""
    linked, last_side = [], None
    for row in rows:
        left, rest, _ = sides(row) if fits(row.latex) else ("", "", 0)
        linked.append(Row(rest, row.label, after=left) if left == last_side else row)
        last_side = rest.partition(" ")[2] or None
    return linked


def aligned_lines(rows: Sequence[Row]) -> list[Line]:
    """The rows must fit. They are aligned at their relations if all then fit, and otherwise at the margin."""
    split = [sides(row) for row in rows]
    hang = max(width for _, _, width in split)
    widest = max(sum(width for _, width in chunks(right)) for _, right, _ in split)
    if hang + widest <= LINE:
        return [Line(left, right, row.label) for row, (left, right, _) in zip(rows, split, strict=True)]
    return [line for row in rows for line in broken(row)]


def broken(row: Row) -> Iterator[Line]:
    left, right, _ = sides(row)
    whole = sum(width for _, width in chunks(row.latex)) <= LINE and not row.after
    lines = [line for side in ([row.latex] if whole else [left, right]) if side for line in filled(side)]
    for number, (text, width) in enumerate(lines, 1):
        indent = "\\quad " if number > 1 or row.after else ""
        yield Line("", indent + text, row.label if number == len(lines) else "", width + bool(indent) > LINE)


def filled(latex: str) -> Iterator[tuple[str, float]]:
    text, used = "", 0.0
    for chunk, width in chunks(latex):
        if text and used + width + INDENT > LINE:
            yield text, used
            text, used = "", 0
        text, used = f"{text} {chunk}".strip(), used + width
    yield text, used
