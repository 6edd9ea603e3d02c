"""A sheet before it is written in any format. Nothing in it is escaped or trusted yet."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Commands of other packages, as amsmath spells them.
SYNONYMS = {"\\bm": "\\boldsymbol", "\\mathds": "\\mathbb", "\\mathscr": "\\mathcal", "\\displaystyle": ""}


class Math(NamedTuple):
    latex: str


Words = list[str | Math]


class Heading(NamedTuple):
    level: int
    words: Words


class Paragraph(NamedTuple):
    label: str
    words: Words
    small: bool = False


class Row(NamedTuple):
    """A formula, or the next link of the chain above it: then it starts with its relation."""

    latex: str
    label: str = ""
    after: str = ""  # for such a link, its left side


class Display(NamedTuple):
    rows: list[Row]


class Declarations(NamedTuple):
    """Comments with which `derive check` reads the sheet back."""

    lines: list[str]


class Reference(NamedTuple):
    """What is said of some labelled rows."""

    labels: list[str]
    words: Words


Block = Heading | Paragraph | Display | Declarations | Reference


def numbering(blocks: Iterable[Block]) -> dict[str, int]:
    labels = [row.label for block in blocks if isinstance(block, Display) for row in block.rows if row.label]
    return {label: number for number, label in enumerate(labels, 1)}


def standard(latex: str) -> str:
    return re.sub(r"\\[A-Za-z]+", lambda command: SYNONYMS.get(command[0], command[0]), latex)


def prose(text: str) -> Words:
    """Text with its mathematics between dollars."""
    parts = re.split(r"\$([^$]+)\$", text)
    return [Math(standard(part)) if index % 2 else part for index, part in enumerate(parts) if part]


def joined(parts: Iterable[Words], separator: str) -> Words:
    return [word for part in parts for word in (separator, *part)][1:]
