"""Joins the phrases of a formula into chains of relations."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.document import vocabulary as known
from derive.document.events import Chain, Link, Token
from derive.document.phrases import Label, Phrase, Unit, split_phrases

_CONTINUES = known.OPERATORS | known.CLOSERS | {"*", "^", "_", r"\rvert", r"\rVert"}
_MAIN_JOINTS = known.IMPLICATIONS | {"", "row", "so", "thus", "hence", "then", "therefore", "so that", "i.e."}


@dataclass
class _Draft:
    joint: str
    indented: bool
    units: list[Unit] = field(default_factory=list)
    related: bool = False

    @property
    def unfinished(self) -> bool:
        return self.units[-1].text in known.EXPECTANT

    def add(self, phrase: Phrase) -> None:
        first = phrase.units[0]
        if self.units and phrase.new_row:
            last = self.units[-1]
            # A sign at a line break is often written on both lines.
            if last.link and first.link or last.text == first.text and first.text in known.OPERATORS:
                self.units.pop()
        self.units += phrase.units
        self.related |= phrase.related

    def chains(self) -> list[Chain]:
        sides: list[list[Token]] = [[]]
        links: list[Link] = []
        labels: list[Label] = []
        for unit in self.units:
            labels += unit.labels
            if unit.link:
                links.append(unit.link)
                sides.append([])
            else:
                sides[-1] += unit.tokens
        if len(self.units) == 1 and self.units[0].tokens[0].text in (r"\begin{cases}", "{"):
            # A system of equations, or a whole statement in braces.
            inner = split_chains(sides[0][1:-1])
            if any(chain.links for chain in inner):
                return [inner[0]._replace(joint=self.joint, labels=(*inner[0].labels, *labels)), *inner[1:]]
        return [Chain(tuple(map(tuple, sides)), tuple(links), self.joint, tuple(labels))]


def _split_at_colon(phrase: Phrase) -> list[Phrase]:
    """Drop a tag such as `H_0:`, and part a quantifier from its statement. `f: X \\to Y` and `A : B = c` stay."""
    texts = [unit.text for unit in phrase.units]
    if ":" not in texts:
        return [phrase]
    colon = texts.index(":")
    before, after = phrase.units[:colon], phrase.units[colon + 1 :]
    sign = next((unit.text for unit in after if unit.link), "")
    contraction = sign == "=" and colon == 1 and texts[0].isupper() and texts[2].isupper() and texts[3] == "="
    if after and (sign in ("", r"\to") or contraction):
        return [phrase]
    related = any(unit.link for unit in before)
    if not related and (not phrase.joint or phrase.joint in known.IMPLICATIONS):
        phrase.units = after
        return [phrase]
    phrase.units, phrase.related = before, related
    return [phrase, Phrase(after, joint=",", column=phrase.column, related=bool(sign))]


class _Joiner:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.drafts: list[_Draft] = []
        self.current: _Draft | None = None
        self.main: _Draft | None = None  # what the next row may continue
        self.columns: dict[int, _Draft] = {}

    def join(self) -> list[Chain]:
        for index, phrase in enumerate(self.phrases):
            if self.current and _describes(phrase, self.current):
                self.current.units += phrase.words
            if [unit.text for unit in phrase.units] in ([], [r"\vdots"]):
                continue
            self.current = self.continued(index) or self.started(phrase)
            self.current.add(phrase)
            if phrase.related and phrase.column:
                self.columns.setdefault(phrase.column, self.current)
        return [chain for draft in self.drafts for chain in draft.chains()]

    def started(self, phrase: Phrase) -> _Draft:
        joint = phrase.joint or ("" if not self.drafts else "row" if phrase.new_row else ",")
        if phrase.new_row and phrase.words and joint not in known.IMPLICATIONS and not _leads_on(joint):
            joint = "row" if self.drafts else ""
        draft = _Draft(joint, indented=phrase.tabs > 0)
        self.drafts.append(draft)
        if phrase.new_row or joint in _MAIN_JOINTS or self.main is None or not self.main.related:
            self.main, self.columns = draft, {}
        return draft

    def continued(self, index: int) -> _Draft | None:
        """The chain that a phrase belongs to, unless it starts one."""
        phrase, current, main = self.phrases[index], self.current, self.main
        if current is None or main is None:
            return None
        first = phrase.units[0]
        if first.link:
            if phrase.new_row or phrase.tabs > 1 and current.related and not current.unfinished:
                return self.columns.get(phrase.column, main if phrase.new_row else current)
            return current
        if phrase.joint and not (phrase.new_row and phrase.words and first.text in _CONTINUES and not phrase.related):
            return None
        if phrase.punctuation and not phrase.new_row:
            if not self.is_list(index, current):
                return None
            current.units.append(phrase.punctuation)
            return current
        if current.unfinished:
            return current
        if phrase.new_row:
            return main if self.row_continues(index, main) else None
        if first.text in _CONTINUES and first.text != "-":
            return current
        if phrase.tabs and not current.related:
            return current
        return None if self.states(index) or phrase.tabs > 1 and first.text != "-" else current

    def states(self, index: int) -> bool:
        """Whether a relation comes before the next wide gap, so that the phrase is, or starts, a left side."""
        if self.phrases[index].related:
            return True
        for phrase in self.phrases[index + 1 : index + 50]:
            listed = phrase.punctuation and not phrase.wide
            if phrase.new_row or phrase.joint or not (listed or phrase.units and phrase.units[0].link):
                break
            if phrase.related:
                return True
        return False

    def row_continues(self, index: int, main: _Draft) -> bool:
        phrase = self.phrases[index]
        first = phrase.units[0]
        if first.text in _CONTINUES:
            if first.text != "-" or not main.related or not self.states(index):
                return True
            return phrase.tabs > 0 and not main.indented
        # An indented row that states nothing is the rest of a product.
        indented = phrase.tabs > 0 and (phrase.wide or not main.indented)
        return indented and main.related and not (phrase.punctuation or first.word or self.states(index))

    def is_list(self, index: int, current: _Draft) -> bool:
        """Whether the comma before a phrase stands inside a side, as in `a, b > 0` and `i = 1, \\ldots, n`."""
        phrase = self.phrases[index]
        if phrase.punctuation is None or phrase.punctuation.text == ".":
            return False
        if not current.related:
            return not phrase.wide and not (
                current.joint == r"\forall" and current is self.drafts[0] and phrase.related
            )
        if phrase.related or phrase.wide:
            return False
        first = phrase.units[0].text
        counts = first.isdigit() or first == r"\ldots" or current.units[-1].text == r"\ldots"
        return counts or not self.states(index)


def _describes(phrase: Phrase, draft: _Draft) -> bool:
    """Whether the words before a phrase end a condition, as in `if $A$ is symmetric`."""
    if not phrase.words or draft.related or draft.joint in _MAIN_JOINTS | {","}:
        return False
    return not phrase.units or phrase.new_row or phrase.words[0].word.startswith(("is ", "are "))


def _leads_on(joint: str) -> bool:
    """Whether words at a line break introduce the next row, rather than comment on the last."""
    return joint.rpartition(" ")[2] in ("where", "with", "and", "or", "for", "if", "to", "that", "all", *_MAIN_JOINTS)


def split_chains(tokens: Sequence[Token]) -> list[Chain]:
    """The statements of a formula, in the order in which they start."""
    return _Joiner([part for phrase in split_phrases(tokens) for part in _split_at_colon(phrase)]).join()
