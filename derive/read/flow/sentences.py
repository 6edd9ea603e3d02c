"""A document's events as sentences, and the words that introduce each formula."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.document.events import Break, BreakKind, Directive, Event, Formula, Prose
from derive.model.source import Note
from derive.read.formulas import ParsedFormula, parse_formula

OPEN, CLOSE = "⟦", "⟧"
SLOT = re.compile(OPEN + r"(\d+)" + CLOSE)
NEARBY = 500  # characters: words further from a formula are not about it
_ABBREVIATIONS = (r"i\.e", r"e\.g", r"s\.t", r"\.i\.d", r"w\.r\.t", r"\b[Ee]q", r"\b[Ee]qs", r"\bcf", r"\bFig")
_END = re.compile("[.?!]" + "".join(rf"(?<!{short}\.)" for short in _ABBREVIATIONS) + r"(?=\s+[^a-z\s]|\s*$)")


class Sentence(NamedTuple):
    """`text` has ⟦k⟧ in place of its k-th formula."""

    text: str
    formulas: tuple[ParsedFormula, ...]
    before: str = ""  # the text of its neighbours
    after: str = ""

    def around(self, place: int) -> str:
        """The text on both sides of a formula, up to the next displays."""
        here = self.text.find(f"{OPEN}{place}{CLOSE}")
        start, end = max(0, here - NEARBY), here + NEARBY
        for slot in SLOT.finditer(self.text, start, end):
            if self.formulas[int(slot[1])].formula.display and slot.start() > here:
                return self.text[start : slot.start()]
            if self.formulas[int(slot[1])].formula.display and slot.start() < here:
                start = slot.end()
        return self.text[start:end]


Piece = Sentence | Directive | Break | Note


def sentences(events: Sequence[Event]) -> Iterator[Piece]:
    """Those with formulas, and all that stands between sentences."""
    pieces = list(_pieces(events))
    texts = ["", *(piece.text if isinstance(piece, Sentence) else "" for piece in pieces), ""]
    for place, piece in enumerate(pieces):
        if not isinstance(piece, Sentence):
            yield piece
        elif piece.formulas:
            before, after = (
                text if len(text) < NEARBY and re.search("[a-z]", text) else "" for text in texts[place : place + 3 : 2]
            )
            yield piece._replace(before=before, after=after)


def _pieces(events: Sequence[Event]) -> Iterator[Piece]:
    text, formulas, paused = "", list[ParsedFormula](), False

    def finished() -> Iterator[Sentence]:
        nonlocal text, formulas
        if text.strip():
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
    NAMING = auto()  # define, denote: before a name only
    ASSUMPTION = auto()  # let, assume: from here on
    ASIDE = auto()  # where, with: may also explain what stands before it
    CONDITION = auto()  # if, for: for this sentence
    DENIAL = auto()  # it is not true that
    EQUATION = auto()  # setting this to zero


PREMISE_CUES = (Cue.ASSUMPTION, Cue.ASIDE, Cue.CONDITION)


def _cue(*words: str, within: int | None = None) -> str:
    """Any of the words; with `within`, no further than that many words from the formula."""
    near = "" if within is None else rf"(?=(?:\s+\S+){{0,{within}}}\s*:?\s*$)"
    return rf"\b(?:{'|'.join(words)})(?!\w){near}"


_CUES = [
    (Cue.EQUATION, _cue("(?:to|equals?) zero", "solv(?:e|es|ing)", "conditions?", "satisf(?:y|ies|ying)", "equations")),
    (Cue.EQUATION, _cue("requires?", "constraints?", "roots? of", "impos(?:e|ing)", "need", "want", "must")),
    (Cue.CONDITION, _cue("if", "iff", "when", "whenever", "provided", "unless", "as long as", "case", within=2)),
    (Cue.CONDITION, _cue("subject to", "s\\.t\\.", "for", "for (?:all|any|each|every|some)", "at", "from", within=0)),
    (Cue.ASSUMPTION, _cue("let(?! us)", "assum(?:e|es|ing|ptions?)", "suppos(?:e|ing)", "writing", within=8)),
    (Cue.NAMING, _cue("consider", "defin(?:e|ed|ing|ition)", "denot(?:e|ed|es|ing)", "set(?:ting)?", "put", "model")),
    (Cue.NAMING, _cue("tak(?:e|ing)", "choos(?:e|ing)", "choice", "substitut(?:e|ing)", "introduc(?:e|ing)", "let")),
    (Cue.ASIDE, _cue("where", "with", "here", within=3)),
    (Cue.CONSEQUENCE, _cue("ha(?:ve|s)", "gets?", "obtain(?:s|ed)?", "finds?", "see", "hence", "thus", "therefore")),
    (Cue.CONSEQUENCE, _cue("then", "so", "giv(?:e|es|ing)", "yield(?:s|ing)?", "becomes?", "impl(?:y|ies)", "follows")),
    (Cue.CONSEQUENCE, _cue("shows?", "prove", "verify", "note", "notice", "observe", "recall", "holds?", "since")),
    (Cue.CONSEQUENCE, _cue("because", "fact", "know", "(?:re)?written", "expressed", "equals?", "reduces?", "leads?")),
    (Cue.CONSEQUENCE, _cue("simplif(?:y|ies|ied)", "us(?:ed|ing)", "arrive", "expand(?:s|ing)?", "calculate")),
    (Cue.CONSEQUENCE, _cue("claim", "compute", "conclude", "derive", "developed", "evaluated", "obtains as", "result")),
]
_DENIAL = re.compile(
    r"(?:\bnot|n't|\bnever)(?: \w+){0,3} (?:true|case|hold|follow|imply|mean|have|write|conclude|say|claim|assume)\b"
    r"[^.;]{0,20}$|\b(?:wrong|false|incorrect(?:ly)?|mistake|tempting|tempted|whether)\b[^.;]{0,40}$"
)
_LISTS = re.compile(r"\s*,?\s*(and|or|as well as|i\.e\. ?,?)?\s*")
_GOES_ON = re.compile(r"\s*(,|and\b)")
_IF_CLAUSE = re.compile(r"\b[Ii]f\b.*?\bthen\b")


def cue_of(words: str, restricts: bool = False) -> Cue:
    """The last cue in the words before a formula. "Such that" is one only after a name that it `restricts`."""
    words = words.lower()
    if not words.strip():
        return Cue.NONE
    if _DENIAL.search(words):
        return Cue.DENIAL
    if re.search(r"\b(?:such that|s\.t\.)\W*$", words):
        return Cue.ASSUMPTION if restricts else Cue.CONSEQUENCE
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
    supposed = {int(slot) for clause in _IF_CLAUSE.findall(sentence.text) for slot in SLOT.findall(clause)}
    for place, parsed in enumerate(sentence.formulas):
        words, previous = parts[place], sentence.formulas[place - 1] if place else None
        # In "for n > 1, X = Y" the second formula is what is said, not a second condition.
        concludes = words.strip() == "," and found[-1:] == [Cue.CONDITION]
        required = concludes and re.search(r"(?:such|assume|suppose) that,? for \w+\s*$", parts[place - 1])
        concludes &= not _GOES_ON.match(parts[place + 1])
        listed = _LISTS.fullmatch(words) and not concludes and (not parsed.formula.display or "and" in words)
        if place in supposed:
            found.append(Cue.CONDITION)
        elif required:
            found.append(Cue.ASSUMPTION)
        elif previous is not None and listed:
            found.append(found[-1])
        else:
            found.append(cue_of(words, restricts=previous is not None and _names_something(previous)))
    return found


def _names_something(parsed: ParsedFormula) -> bool:
    equates = any(chain.links and chain.links[0].sign.text == "=" for chain in parsed.chains)
    return not parsed.formula.display and not equates
