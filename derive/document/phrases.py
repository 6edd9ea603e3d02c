"""Cuts a formula's tokens into phrases at everything that might part two statements, and drops its comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from derive.document import vocabulary as known
from derive.document.events import Link, Token

ROW = "\\\\"
_LAYOUT = (ROW, "&", r"\quad")
_PUNCTUATION = (",", ";", ".")
_CONNECTIVES = known.names("""
    where with for and or if when whenever while since because as by so thus hence then therefore given provided
    assuming using such subject s.t. st i.e. e.g. iff implies otherwise else whereas but let from yields gives
    subjectto forall that which
""")
_JOINTS = {"s.t.": "subject to", "s.t": "subject to", "st": "subject to", "subjectto": "subject to"}
_JOINTS |= {"iff": r"\Leftrightarrow", "if and only if": r"\Leftrightarrow", "implies": r"\Rightarrow"}
_JOINTS |= {"forall": "for all", r"\because": "because", r"\land": "and", r"\wedge": "and"}
_EQUATION_NUMBER = re.compile(r"[A-Z]?\.?[\d.]+[a-z]?|\*+|\\dagger|[ivx]{2,4}")

Label = tuple[tuple[Token, ...], tuple[Token, ...]]


class Unit(NamedTuple):
    """A token outside all brackets, or a whole bracketed group, whose `text` is then empty, as a word's is."""

    text: str
    tokens: tuple[Token, ...]
    link: Link | None = None
    labels: tuple[Label, ...] = ()

    @property
    def word(self) -> str:
        return self.tokens[0].text if self.tokens[0].word else ""


@dataclass
class Phrase:
    """Mathematics with no separator in it, and what came between it and the phrase before."""

    units: list[Unit] = field(default_factory=list)
    new_row: bool = False
    tabs: int = 0
    wide: bool = False
    punctuation: Unit | None = None
    joint: str = ""
    words: list[Unit] = field(default_factory=list)  # the text that `joint` was made from
    column: int = 0  # how many `&` stand in its row before its first relation
    related: bool = False


def _partners(tokens: Sequence[Token]) -> dict[int, int]:
    """Where each opening bracket closes. One that is never closed has no entry, and so hides no relation."""
    partners: dict[int, int] = {}
    groups: list[tuple[int, list[int]]] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
        text = "" if token.word else token.text
        if text == "{" or text.startswith("\\begin{"):
            groups.append((index, opened))
            opened = []
        elif (text == "}" or text.startswith("\\end{")) and groups:
            start, opened = groups.pop()
            partners[start] = index
        elif text in known.OPENERS:
            opened.append(index)
        elif text in known.CLOSERS and opened:
            partners[opened.pop()] = index
        elif (text in known.RELATIONS or text == known.REMARK) and index and tokens[index - 1].text in (ROW, "&"):
            opened = []
    return partners


def _cleaned(tokens: Sequence[Token], partners: dict[int, int], start: int, end: int) -> Unit:
    """A group without its layout, remarks and labels."""
    kept: list[Token] = []
    labels: list[Label] = []
    grids = 0
    index = start
    while index < end:
        token = tokens[index]
        grids += token.text.startswith("\\begin{") - token.text.startswith("\\end{")
        if token.text in (known.REMARK, known.NAMED) and index + 1 in partners:
            name_end = partners[index + 1]
            if token.text == known.NAMED and name_end + 1 in partners:
                named = _cleaned(tokens, partners, name_end + 2, partners[name_end + 1])
                labels.append((tuple(tokens[index + 2 : name_end]), named.tokens))
            index = name_end
        elif token.text not in _LAYOUT or grids and token.text != r"\quad":
            broken = index > start and tokens[index - 1].text in _LAYOUT and not grids
            if not (broken and kept and token.text in known.OPERATORS and kept[-1].text == token.text):
                kept.append(token)
        index += 1
    return Unit("", tuple(kept), labels=tuple(labels))


def _link(sign: Token, note: Sequence[Token]) -> Link:
    cited = [index + 1 for index, token in enumerate(note[:-1]) if token.text == r"\ref"]
    rest = [token for index, token in enumerate(note) if index not in cited and token.text not in (r"\ref", "{", "}")]
    remark = "".join(token.text for token in rest).strip(", ")
    cites = tuple(label.strip() for index in cited for label in note[index].text.split(","))
    if not cites and re.fullmatch(r"\([\d.]+\)", remark):
        return Link(sign, (remark[1:-1],))
    return Link(sign, cites, "iid" if _is_iid(remark) else remark.strip("(),") if cites else remark)


def _is_iid(text: str) -> bool:
    return re.sub(r"\W", "", text).lower() == "iid"


def _units(tokens: Sequence[Token]) -> list[Unit]:
    partners = _partners(tokens)
    units: list[Unit] = []
    note: Sequence[Token] = ()
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.text == known.REMARK and index + 1 in partners:
            note = tokens[index + 2 : partners[index + 1]]
            index = partners[index + 1]
        elif token.text == known.NAMED or index in partners:
            end = partners.get(partners.get(index + 1, index) + 1, index) if index not in partners else partners[index]
            units.append(_cleaned(tokens, partners, index, end + 1))
            index = end
        elif token.text == r"\ref":
            units.append(Unit(r"\quad", (token,)))
            index += 1
        else:
            text = "" if token.word else token.text
            units.append(Unit(text, (token,), _link(token, note) if text in known.RELATIONS else None))
            note = ()
        index += 1
    return [unit for unit in units if unit.tokens]


class _Cutter:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.pending = _units(tokens)[::-1]
        self.phrases = [Phrase()]
        self.last: Unit | None = None  # the latest unit of mathematics
        self.related = False
        self.tabs = 0

    def cut(self) -> list[Phrase]:
        while self.pending:
            self.read(self.pending.pop())
        return self.phrases

    def gap(self) -> Phrase:
        """The phrase whose opening gap is being read."""
        if self.phrases[-1].units:
            self.phrases.append(Phrase())
        return self.phrases[-1]

    @property
    def operand_due(self) -> bool:
        return self.last is not None and self.last.text in known.EXPECTANT

    @property
    def spaced(self) -> bool:
        phrase = self.phrases[-1]
        return not phrase.units and bool(phrase.wide or phrase.tabs or phrase.punctuation or phrase.joint)

    def ahead(self) -> list[Unit]:
        """The rest of the row, as far as any rule looks, without its layout."""
        units = []
        for unit in self.pending[:-200:-1]:
            if unit.text == ROW:
                break
            if unit.text not in _LAYOUT:
                units.append(unit)
        return units

    def read(self, unit: Unit) -> None:
        text = unit.text
        if text == ROW:
            gap = self.gap()
            gap.new_row, gap.tabs, gap.wide, self.tabs = True, 0, False, 0
        elif text == "&":
            if not self.aligns_relation():
                self.gap().tabs += 1
            self.tabs += 1
        elif text == r"\quad":
            self.gap().wide = True
        elif text in _PUNCTUATION and not self.is_decimal_point(unit):
            self.gap().punctuation = unit
        elif text in known.IMPLICATIONS or text in (r"\forall", r"\because") or self.is_spaced_connective(unit):
            self.gap().joint = r"\Rightarrow" if text == r"\to" else _JOINTS.get(text, text)
            self.last = None
        elif unit.word and self.is_prose(unit.word):
            self.prose(unit)
        elif text in ("|", r"\|", r"\mid", r"\rvert", "/") and self.opens_comment(text):
            while self.pending and self.pending[-1].text != ROW:
                self.pending.pop()
        elif not (unit.tokens[0].text in "([" and len(unit.tokens) > 2 and self.unwrap_aside(unit)):
            phrase = self.phrases[-1]
            if unit.link and not phrase.related:
                phrase.column, phrase.related, self.related = self.tabs, True, True
            phrase.units.append(unit)
            self.last = unit

    def aligns_relation(self) -> bool:
        """Whether an `&` only lines up the relation sign next to it."""
        units = self.phrases[-1].units
        return bool(units) and (units[-1].link is not None or bool(self.pending) and self.pending[-1].link is not None)

    def is_decimal_point(self, unit: Unit) -> bool:
        return unit.text == "." and bool(self.pending) and self.pending[-1].text.isdigit()

    def is_spaced_connective(self, unit: Unit) -> bool:
        """An arrow or a wedge that stands apart, between two statements."""
        if unit.text not in (r"\to", r"\land", r"\wedge"):
            return False
        phrase = self.phrases[-1]
        apart = not phrase.units and (phrase.wide or phrase.new_row or self.last is None)
        return apart and any(other.link for other in self.ahead())

    def is_prose(self, word: str) -> bool:
        """Whether a word is the author speaking, rather than a name such as `tr` or `test error`."""
        adjacent = self.phrases[-1].units
        if adjacent and self.operand_due and (adjacent[-1].text in "^_" or not self.pending):
            return False
        first = word.strip("([,:").partition(" ")[0]
        connective = first.lower() in _CONNECTIVES and first[1:].islower()
        if not connective and " " not in word and not self.spaced and word[-1] not in ":)" and not _is_iid(word):
            return False
        ahead = [unit for unit in self.ahead() if unit.text not in _PUNCTUATION]
        if connective or word.endswith(":"):
            return True
        if self.operand_due or ahead and (ahead[0].link or ahead[0].text in known.EXPECTANT):
            return False
        if self.last is None and not ahead:
            return False
        apart = bool(self.pending) and self.pending[-1].text in (r"\quad", "&")
        return " " in word or word[0] == "(" or len(word) > 2 and (not ahead or apart)

    def prose(self, unit: Unit) -> None:
        if _is_iid(unit.word):
            for phrase in self.phrases[-3:]:
                phrase.units = [
                    part._replace(link=part.link._replace(remark="iid")) if part.link and part.text == r"\sim" else part
                    for part in phrase.units
                ]
            self.gap().wide = True
            return
        gap = self.gap()
        gap.words.append(unit)
        words = unit.word.lower().strip("()[],: ")
        if gap.joint not in known.IMPLICATIONS:
            gap.joint = _JOINTS.get(words, words)

    def opens_comment(self, bar: str) -> bool:
        """A bar at a row's end, before the reason for the step."""
        if not self.related or self.operand_due:
            return False
        ahead = self.ahead()
        if bar == "/":
            return self.spaced and bool(ahead) and ahead[0].text == "/"
        if sum(unit.text == bar for unit in ahead) % 2 or not ahead:
            return False
        phrase = self.phrases[-1]
        if self.spaced:
            return bool(phrase.wide or phrase.tabs) and not (phrase.new_row and ahead[0].text in known.OPERATORS)
        side = takewhile(lambda unit: unit.link is None, reversed(phrase.units))
        unopened = sum(unit.text in (bar, r"\lvert", r"\rvert") for unit in side) % 2 == 0
        speaks = len(ahead[0].word) > 3 or ahead[0].text in (r"\cdot", ":", r"\times")
        return unopened and speaks and phrase.related and not any(unit.text == r"\sim" for unit in ahead)

    def unwrap_aside(self, unit: Unit) -> bool:
        """Deal with a bracket that holds an equation's number, a reason or a side condition."""
        if self.operand_due:
            return False
        inside = unit.tokens[1:-1]
        ends_phrase = not self.pending or self.pending[-1].text in (*_LAYOUT, *_PUNCTUATION)
        speaks = (
            inside[0].text == r"\ref" or inside[0].word and (" " in inside[0].text or inside[0].text in _CONNECTIVES)
        )
        opens_row = not self.phrases[-1].units and (self.last is None or self.phrases[-1].new_row)
        if not ends_phrase or not (self.spaced or opens_row or speaks and self.related):
            return False
        if _EQUATION_NUMBER.fullmatch("".join(token.text for token in inside)):
            return self.spaced and not opens_row or bool(self.pending) and self.pending[-1].text == r"\quad"
        units = _units(inside)
        if self.last is None or not (speaks or any(part.link for part in units) or all(part.word for part in units)):
            return False
        gap = self.gap()
        gap.wide = True
        gap.joint = gap.joint or "for"
        self.pending += reversed(units)
        return True


def split_phrases(tokens: Sequence[Token]) -> list[Phrase]:
    """The last phrase may have no units: it is then the closing punctuation or comment."""
    return _Cutter(tokens).cut()
