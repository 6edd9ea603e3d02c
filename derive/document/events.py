"""What a document is made of, in reading order, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from derive.model.source import Note, Source


class Token(NamedTuple):
    """A piece of mathematics after macros are expanded and spellings unified.

    `text` is one character (a letter, a digit, a sign, a brace), one command, or `\\begin{matrix}` and the like. With
    `word` it is upright text instead: the `tr` of `\\operatorname{tr}`, the `T` of `\\mathrm{T}`, the `for all` of
    `\\text{for all}`. A token from a macro's body has the span of the whole use; one from its argument keeps its own.
    """

    text: str
    start: int
    end: int
    word: bool = False


class FormulaError(ValueError):
    """Mathematics that cannot be read, or is past a limit. It costs that formula only."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


# Tokenises LaTeX that starts at an offset, with the macros in force at one point of a document.
Tokenizer = Callable[[str, int], list[Token]]


@dataclass(frozen=True)
class Formula:
    """Mathematics from `start` to `end`. A row environment such as `align` is included, `$` signs are not."""

    source: Source
    start: int
    end: int
    tokenize: Tokenizer
    display: bool
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Directive:
    """A declaration, from after `derive:` to the end of its line."""

    source: Source
    start: int
    end: int
    tokenize: Tokenizer


@dataclass(frozen=True)
class Prose:
    """The words between two other events, without markup; a link is its text, a reference is `(ref LABEL)`."""

    text: str


class BreakKind(StrEnum):
    PARAGRAPH = "paragraph"
    ITEM = "item"
    BEGIN = "begin"
    END = "end"
    HEADING = "heading"


@dataclass(frozen=True)
class Break:
    """`name` is an environment's name (`itemize` for Markdown's lists too) or a heading's title."""

    kind: BreakKind
    name: str = ""


Event = Formula | Directive | Prose | Break | Note


class Link(NamedTuple):
    """A relation sign in a chain, with the labels that it cites and any other text set above it (`iid`, `def`)."""

    sign: Token
    cites: tuple[str, ...] = ()
    remark: str = ""


class Chain(NamedTuple):
    """Sides joined by relations; a lone expression has one side and no link.

    The first side is empty where a formula opens with a relation. `joint` is what stands between this chain and the
    one before it in the formula: "", "row", ",", "\\Rightarrow", "\\Leftarrow", "\\Leftrightarrow", "\\forall", or
    words in lower case ("where", "for", "and", "subject to"). `labels` holds each `\\underbrace{a}_{:= K}` as (K, a).
    """

    sides: tuple[tuple[Token, ...], ...]
    links: tuple[Link, ...]
    joint: str = ""
    labels: tuple[tuple[tuple[Token, ...], tuple[Token, ...]], ...] = ()
