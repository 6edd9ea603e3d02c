"""What the reader and proof scripts hand to the checker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from derive.model.source import Edit, Note, Place, Source
from derive.tree import Named, Relation, Span, Symbol


@dataclass(frozen=True)
class Goal:
    """A relation that is to hold wherever the assumptions do, and it and they are defined.

    All else that was declared travels in the symbols. A free random symbol ranges over its support, except in a
    `\\sim` relation, which speaks of its law.
    """

    relation: Relation
    assumptions: tuple[Relation, ...] = ()

    @property
    def free(self) -> tuple[Symbol, ...]:
        return tuple(dict.fromkeys(symbol for part in (self.relation, *self.assumptions) for symbol in part.free))


class Variable(NamedTuple):
    """A name that nobody declared, as it was read. `stated` tells the document's own words from a guess."""

    name: str
    declaration: str
    stated: bool


@dataclass(frozen=True)
class Reading:
    """One way to understand a claim: goals that must all hold, or shapes that do not fit, or no way at all."""

    goals: tuple[Goal, ...] = ()
    misfit: str = ""
    unreadable: str = ""
    span: Span | None = None  # the part that does not fit or could not be read
    inferred: tuple[str, ...] = ()  # what was guessed rather than declared, in words
    variables: tuple[Variable, ...] = ()  # the undeclared ones
    provided: str = ""  # an unstated assumption that this reading adds, such as "V is symmetric"
    fallback: bool = False  # it settles the claim only where the first reading does not fail


@dataclass(frozen=True)
class Claim:
    """One step to check. `left` and `right` are the spans of its sides in `source`, where it has one."""

    place: Place
    statement: str
    reading: Reading
    source: Source | None = None
    left: Span | None = None
    right: Span | None = None
    # Other plausible readings, worked out only if the first does not hold.
    alternatives: Callable[[], Iterable[Reading]] = tuple
    # Why a failure would not show that the author is wrong; then `needs` says what would settle it.
    doubt: str = ""
    excuse: str = ""  # a doubt from the words around it, which bars a refutation and admits no further reading
    derives: bool = False  # an equation that the text works out, so that a near miss is a slip despite the doubt
    declared: bool = True  # whether all its variables are
    needs: tuple[str, ...] = ()
    # Links of one chain share a key, and `link` counts along it from 0.
    chain: str = ""
    link: int = 0
    # The same claim, read in the same scope after edits of the source; None if they destroy it.
    edited: Callable[[Sequence[Edit]], Claim | None] | None = None
    parses: tuple[Any, ...] = ()  # the reader's `Syntax` of each side, for repairs to edit
    effort: int = 0  # the parts that were read to find its first reading
    id: str = ""  # a script's name for it
    definitions: tuple[Named, ...] = ()  # the functions that it may call, each at its own parameters


class Role(StrEnum):
    DEFINITION = "definition"
    PREMISE = "premise"
    EQUATION = "equation"


@dataclass(frozen=True)
class Statement:
    """A relation that is not a claim."""

    place: Place
    role: Role
    statement: str


@dataclass
class Transcript:
    """All that was read from documents or scripts, in order."""

    claims: list[Claim] = field(default_factory=list)
    context: list[Statement] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # every file that was opened
    displays: int = 0
    displays_read: int = 0
