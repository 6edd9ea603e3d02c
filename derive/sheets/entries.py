"""Scripts and documents in one form: sections of entries, each a few checked steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import PurePath
from typing import NamedTuple

from derive.api.book import Book, Kind, Passage, Script, Step
from derive.model.claims import Claim, Goal, Transcript
from derive.model.results import Result
from derive.model.source import Place
from derive.sheets.blocks import Words, prose
from derive.tree import Relation


class CheckedStep(NamedTuple):
    claim: Claim
    as_printed: bool
    by: str
    result: Result

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.claim.reading.goals


class Entry(NamedTuple):
    passage: Passage
    steps: list[CheckedStep]


class Section(NamedTuple):
    title: Words
    introduction: Words
    entries: list[Entry]
    corrected_text: str = ""


def sections(material: Transcript | Book, results: Sequence[Result]) -> list[Section]:
    remaining = iter(results)

    def checked(passages: Sequence[Passage]) -> list[Entry]:
        return [Entry(p, [as_decided(step, next(remaining)) for step in p.steps]) for p in passages]

    if isinstance(material, Book):
        return [
            Section(*headed(script), checked(script.passages), script.corrected_text) for script in material.scripts
        ]
    files = groupby(material.claims, key=lambda claim: claim.place.file)
    return [Section([file], [], checked(list(chains(list(claims))))) for file, claims in files]


def as_decided(step: Step, result: Result) -> CheckedStep:
    """The step under the reading that holds, which need not be its first."""
    claim = step.claim
    if result.reading:
        claim = replace(claim, reading=next(islice(claim.alternatives(), result.reading - 1, None)))
    return CheckedStep(claim, step.as_printed, step.by, result)


def headed(script: Script) -> tuple[Words, Words]:
    """A script's title is the first line of its docstring."""
    title, _, introduction = script.docstring.strip().partition("\n")
    return prose(title) or [PurePath(script.file).name], prose(introduction.strip())


def chains(claims: Sequence[Claim]) -> Iterator[Passage]:
    for _, group in groupby(claims, key=lambda claim: claim.chain or id(claim)):
        steps = [Step(claim) for claim in group]
        yield Passage(Kind.DERIVATION, steps[0].claim.place, steps=steps)


def assumptions_of(step: CheckedStep) -> tuple[Relation, ...]:
    return tuple(dict.fromkeys(assumption for goal in step.goals for assumption in goal.assumptions))


def located(place: Place) -> str:
    return f"Line {place.line}" if place.cell is None else f"Cell {place.cell}, line {place.line}"
