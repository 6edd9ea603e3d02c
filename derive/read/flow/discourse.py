"""Follows a document from start to end, and collects its claims and its other statements."""

import re
from collections.abc import Iterator, Sequence

from derive.document.events import Break, BreakKind, Directive, Event, Formula, Prose
from derive.model.claims import Claim, Reading, Statement, Transcript
from derive.model.source import Note
from derive.read.declarations import declare
from derive.read.flow.knowledge import Knowledge
from derive.read.flow.passage import Passage
from derive.read.flow.roles import Roles
from derive.read.flow.sentences import Cue, Piece, Sentence, cues, sentences
from derive.read.flow.warnings import warnings
from derive.read.formulas import ParsedFormula
from derive.read.scope import Scope
from derive.read.steps import Pending, claim_of, tidy
from derive.read.usage import Usage, family_key
lazy from derive.read.flow.prose import descriptions, vaguely_described
lazy from derive.read.flow.stated_laws import note_stated_laws

_UNITS = re.compile(r"theorem|thm|lem|prop|pro$|cor|exa|exe|ex$|problem|question")
_EXAMPLES = re.compile(r"\b(?:exa|exe|ex\b|problem|question|solution)")
_SUPPOSING = re.compile(r"(?i)\b(?:for (?:example|instance)|e\.g\.|special case)")


def _command(piece: Piece) -> str:
    return piece.source.text[piece.start : piece.end].strip() if isinstance(piece, Directive) else ""


def _sections(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    section: list[Piece] = []
    for piece in pieces:
        if _command(piece) == "reset" or (isinstance(piece, Break) and piece.kind is BreakKind.HEADING):
            yield section
            section = []
        section.append(piece)
    yield section


class Discourse:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.knowledge = Knowledge()
        self.roles = Roles(Passage(self.knowledge, Usage(), ""))
        self.skipping = False
        self.lists: list[str] = []
        self.steps: list[Pending | Claim] = []

    def read(self, events: Sequence[Event]) -> None:
        has_prose = any(isinstance(event, Prose) and event.text.strip() for event in events)
        informal = has_prose and not any(isinstance(event, Directive) for event in events)
        for section in _sections(sentences(events)):
            formulas = [parsed for piece in section if isinstance(piece, Sentence) for parsed in piece.formulas]
            usage = Usage(expression for parsed in formulas for expression in parsed.statements)
            words = (p.text if isinstance(p, Sentence) else p.name for p in section if isinstance(p, Sentence | Break))
            self.knowledge.new_section()
            self.roles = Roles(Passage(self.knowledge, usage, " ".join(words), informal), self.roles.standalone)
            for piece in section:
                self._take(piece)
            # Only now is it known what the section says of its names later on.
            claims = [step if isinstance(step, Claim) else _guarded(step) for step in self.steps]
            self.transcript.claims += claims
            self.transcript.notes += warnings(formulas, claims, usage)
            self.steps = []

    def _take(self, piece: Piece) -> None:
        knowledge = self.knowledge
        if isinstance(piece, Sentence):
            self._sentence(piece)
        elif isinstance(piece, Note):
            self.transcript.notes.append(piece)
        elif isinstance(piece, Break):
            self._break(piece)
        elif _command(piece) == "reset":
            knowledge.scope = knowledge.lasting = Scope()
        elif _command(piece) == "skip":
            self.skipping = True
        else:
            knowledge.scope = knowledge.lasting = declare(knowledge.lasting, piece)

    def _break(self, piece: Break) -> None:
        if piece.kind is BreakKind.BEGIN:
            self.lists.append(piece.name)
        elif piece.kind is BreakKind.END and self.lists:
            self.lists.pop()
        new_unit = piece.kind is BreakKind.BEGIN and _UNITS.match(piece.name) is not None
        if new_unit or piece.kind is BreakKind.ITEM:
            self.knowledge.block += 1
            self.knowledge.unit += new_unit or "enum" in "".join(self.lists[-1:])
            self.roles.equation = ()

    def _sentence(self, sentence: Sentence) -> None:
        roles, passage, knowledge = self.roles, self.roles.passage, self.knowledge
        passage.start_sentence(sentence.text if re.search("[a-z]", sentence.text) else "")
        knowledge.in_example = bool(_EXAMPLES.search(" ".join(self.lists)) or _SUPPOSING.search(passage.words))
        found = [Cue.NONE] * len(sentence.formulas)
        if passage.words:
            for name, entry, conditional, anew, indefinite, unit in descriptions(sentence):
                if indefinite:
                    knowledge.reintroduce(name)
                knowledge.describe(name, entry, conditional, anew)
                if unit:
                    knowledge.normalise(name, conditional)
            note_stated_laws(knowledge, sentence)
            passage.vague |= {family_key(name) for name in vaguely_described(sentence)}
            found = cues(sentence)
        read: dict[int, tuple[list[Pending | Claim], list[Statement]]] = {}
        # What "where", "with" and "if" introduce also governs the formulas before it in the sentence.
        backwards = [cue in (Cue.ASIDE, Cue.CONDITION) and not self.skipping for cue in found]
        for place, cue in enumerate(found):
            # In "if A, then B, and so C for D", the last condition is no longer about B.
            if cue is Cue.CONDITION and cue in found[:place] and found[place - 1] is not cue:
                backwards[place] = False
        for place in sorted(range(len(found)), key=lambda place: not backwards[place]):
            roles.claims, roles.context = [], []
            passage.near_words = sentence.before, sentence.around(place) if passage.words else "", sentence.after
            unread = self._formula(sentence.formulas[place], found[place])
            roles.claims.sort(key=lambda pending: pending.link.sign.start)
            read[place] = [*unread, *roles.claims], [*sorted(roles.context, key=lambda statement: statement.place[1:3])]
        for place in sorted(read):
            self.steps += read[place][0]
            self.transcript.context += read[place][1]
        knowledge.scope = knowledge.lasting

    def _formula(self, parsed: ParsedFormula, cue: Cue) -> list[Claim]:
        formula = parsed.formula
        self.transcript.displays += formula.display
        self.transcript.displays_read += formula.display and parsed.is_read
        if self.skipping and (formula.display or parsed.error or any(chain.links for chain in parsed.chains)):
            self.skipping = False
            return []
        if parsed.error is not None:
            return [_unread(formula, str(parsed.error), parsed.error.span)]
        try:
            self.roles.read(parsed, cue)
        except Exception as error:  # One formula never stops the rest.
            return [_unread(formula, _internal(error))]
        return []


def _guarded(pending: Pending) -> Claim:
    try:
        return claim_of(pending)
    except Exception as error:
        return _unread(pending.origin.formula, _internal(error))


def _internal(error: Exception) -> str:
    return f"internal error, please report it ({type(error).__name__}: {error})"


def _unread(formula: Formula, reason: str, fault: tuple[int, int] | None = None) -> Claim:
    span, source = (formula.start, formula.end), formula.source
    text = tidy(source.text[formula.start : min(formula.end, formula.start + 2000)])
    return Claim(source.place(formula.start), text, Reading(unreadable=reason, span=fault), source, span, span)
