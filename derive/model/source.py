"""Source texts, places in them, and edits of them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class InputError(Exception):
    """A file, call or declaration that cannot be used. The message names the place and the cause."""


@dataclass(frozen=True, eq=False)
class Source:
    """A decoded file, or one notebook cell (counted from 1). Lines end in `\\n`; offsets count characters."""

    file: str
    text: str
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(self.file, line, offset - self.line_starts[line - 1] + 1, self.cell)


class Place(NamedTuple):
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int = 1
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.cell is None else f"{self.file}:cell {self.cell}:{self.line}"


class Edit(NamedTuple):
    """Replaces the characters of a source from `start` up to `end`."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit], offset: int = 0) -> str:
    """Edit a text that starts at `offset` in its source. The edits must not overlap."""
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[: start - offset] + replacement + text[end - offset :]
    return text


class Note(NamedTuple):
    """A warning or remark that is no verdict, such as a missing include."""

    place: Place
    message: str
