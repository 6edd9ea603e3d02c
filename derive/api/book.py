"""What running proof scripts leaves behind."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from derive.model.claims import Claim, Transcript
from derive.model.source import Note, Place


class Kind(Enum):
    DERIVATION = auto()
    ERRATUM = auto()
    REMARK = auto()


class Step(NamedTuple):
    claim: Claim
    as_printed: bool = False  # the wrong form of an erratum, which is to fail
    by: str = ""  # the author's reason; it proves nothing


@dataclass
class Passage:
    """Steps under one id. Its words are plain text with mathematics between dollars."""

    kind: Kind
    place: Place
    id: str = ""
    title: str = ""
    where: str = ""  # in the text that is being corrected
    steps: list[Step] = field(default_factory=list)
    citations: list[Note] = field(default_factory=list)  # steps that are taken on trust


class Script(NamedTuple):
    file: str
    docstring: str
    corrected_text: str
    passages: list[Passage]


@dataclass
class Book:
    scripts: list[Script]

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for script in self.scripts for passage in script.passages]

    @cached_property
    def transcript(self) -> Transcript:
        claims = [step.claim for passage in self.passages for step in passage.steps]
        notes = [
            Note(place, f"{passage.id} cites, without a machine check: {text}".strip())
            for passage in self.passages
            for place, text in passage.citations
        ]
        return Transcript(claims, notes=notes)

    @cached_property
    def errata(self) -> list[bool]:
        """For each claim, whether it passes by failing."""
        return [step.as_printed for passage in self.passages for step in passage.steps]

    def only_errata(self) -> Book:
        kept = [s._replace(passages=[p for p in s.passages if p.kind is not Kind.DERIVATION]) for s in self.scripts]
        return replace(self, scripts=kept)
