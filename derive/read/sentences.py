"""A document's events as sentences, and the words that introduce each formula."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.document.events import Break, BreakKind, Directive, Event, Formula, Prose
from derive.model.source import Note
from derive.read.formulas import ParsedFormula, parse_formula

OPEN, CLOSE = "⟦", "⟧"
SLOT = re.compile(OPEN + r"(\d+)" + CLOSE)
_ABBREVIATION = (
    r"(?<!i\.e)(?<!e\.g)(?<!s\.t)(?<!\.i\.d)(?<!w\.r\.t)(?<!\b[Ee]q)(?<!\b[Ee]qs)(?<!\bcf)(?<!\bFig)(?<!\bresp)"
)
_END = re.compile(_ABBREVIATION + r"[.?!](?=\s+[^a-z\s]|\s*$)")


class Sentence(NamedTuple):
    """`text` has ⟦k⟧ in place of its k-th formula."""

    text: str
    formulas: tuple[ParsedFormula, ...]


Piece = Sentence | Directive | Break | Note


def sentences(events: Sequence[Event]) -> Iterator[Piece]:
    text, formulas, paused = "", list[ParsedFormula](), False

    def finished() -> Iterator[Sentence]:
        nonlocal text, formulas
        if formulas:
            yield Sentence(" ".join(text.split()), tuple(formulas))
        text, formulas = "", []

    for event in events:
        after_display = bool(formulas) and formulas[-1].formula.display and text.rstrip().endswith(CLOSE)
        if isinstance(event, Prose):
            if not event.text.strip():
                continue
            if (paused or after_display) and re.match(r"\W*[A-Z0-9]", event.text):
                yield from finished()
            *complete, rest = _END.split(event.text.replace(OPEN, "[").replace(CLOSE, "]"))
            for part in complete:
                text += " " + part
                yield from finished()
            text += " " + rest if paused or not rest.startswith("-") else rest
            paused = False
        elif isinstance(event, Formula):
            if after_display or (paused and not event.display):
                yield from finished()
            text += f" {OPEN}{len(formulas)}{CLOSE}"
            formulas.append(parse_formula(event))
            paused = False
        elif isinstance(event, Break) and event.kind is BreakKind.PARAGRAPH:
            paused = True
        elif isinstance(event, Note):
            yield event
        else:
            yield from finished()
            yield event
    yield from finished()


class Cue(Enum):
    NONE = auto()
    CONSEQUENCE = auto()  # hence, we obtain
    DEFINITION = auto()  # let, define: from here on
    ASIDE = auto()  # where, with: may also explain what stands before it
    CONDITION = auto()  # if, for: for this sentence
    EQUATION = auto()  # setting this to zero


_NEAR = r"(?:\s+\S+){0,%d}\s*:?\s*$"
_CUES = [
    (
        Cue.EQUATION,
        r"\b(?:(?:to|equal|equals) zero|solv(?:e|es|ing)|conditions?|satisf(?:y|ies|ying)|equations|requires?|constraints?|roots? of)\b",
    ),
    (
        Cue.CONDITION,
        r"\b(?:if|when|whenever|provided|unless|subject to|s\.t\.|as long as|in (?:the )?case)(?= that\s*$|\s+and only if|"
        + _NEAR % 2
        + ")",
    ),
    (Cue.CONDITION, r"\b(?:for|at|from|forall)(?=(?: (?:all|any|each|every|some|large|small))?\s*$)"),
    (
        Cue.DEFINITION,
        r"\b(?:let|lets|assum(?:e|es|ing|ption|ptions)|suppose|consider|defin(?:e|ed|ing|ition)|denot(?:e|ed|es|ing)|set|setting|put|take|taking|choos(?:e|ing)|choice|substitut(?:e|ing)|introduc(?:e|ing)|model)\b",
    ),
    (Cue.ASIDE, r"\b(?:where|with|here)(?=" + _NEAR % 3 + ")"),
    (
        Cue.CONSEQUENCE,
        r"\b(?:ha(?:ve|s)|gets?|obtains?|obtained|finds?|see|hence|thus|therefore|then|so|gives?|giving|yield(?:s|ing)?|becomes?|impl(?:y|ies)|follows|shows?|prove|verify|note|notice|observe|recall|holds?|since|because|fact|know|rewritten|written|expressed|equals?|equal to|simplif(?:y|ies|ied)|reduces?|leads?|used|using|arrive|expand(?:s|ing)?|calculate|compute)\b",
    ),
]


def cue_of(words: str, restricts: bool = False) -> Cue:
    """The last cue in the words before a formula. "Such that" is one only after a name that it `restricts`."""
    words = words.lower()
    if not words.strip():
        return Cue.NONE
    if re.search(r"\b(?:such that|s\.t\.)\W*$", words):
        return Cue.DEFINITION if restricts else Cue.CONSEQUENCE
    found = [
        (match.end(), -rank, cue) for rank, (cue, pattern) in enumerate(_CUES) for match in re.finditer(pattern, words)
    ]
    if any(cue is Cue.EQUATION for _, _, cue in found) and re.search(r"\bzero\b|\bsolv", words):
        return Cue.EQUATION
    return max(found, key=lambda hit: hit[:2])[2] if found else Cue.NONE


def cues(sentence: Sentence) -> list[Cue]:
    """The cue of each formula. In a list such as "let A, B and C", all share one."""
    found: list[Cue] = []
    parts = SLOT.split(sentence.text)[::2]
    for place, parsed in enumerate(sentence.formulas):
        words, previous = parts[place], sentence.formulas[place - 1] if place else None
        inline_before = previous is not None and not previous.formula.display
        bare_comma = (
            words.strip() == "," and found[-1:] == [Cue.CONDITION] and not re.match(r"\s*(,|and\b)", parts[place + 1])
        )
        listed = re.fullmatch(r"\s*,?\s*(and|or|as well as)?\s*", words) and not bare_comma
        if previous is not None and listed and (not parsed.formula.display or "and" in words):
            found.append(found[-1])
        else:
            restricts = (
                inline_before and not any(chain.links and chain.links[0].sign.text == "=" for chain in previous.chains)
                if previous
                else False
            )
            found.append(cue_of(words, restricts))
    return found
