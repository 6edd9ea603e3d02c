"""One link of a chain, and what is known of the text around it."""

from typing import NamedTuple

from derive.document.events import Link
from derive.read.facts import is_variable
from derive.read.flow.knowledge import Knowledge
from derive.read.flow.sentences import Cue
from derive.read.formulas import ParsedChain, Side
from derive.read.scope import Entry, Scope
from derive.read.steps import Origin
from derive.read.syntax import Syntax, relation
from derive.read.usage import Usage


class Spot(NamedTuple):
    origin: Origin
    link: Link
    sides: tuple[Side, Side]
    chain: ParsedChain
    head: Syntax  # the first side of the chain
    cue: Cue
    key: str  # of the chain
    position: int  # along the chain, which may have begun in an earlier formula

    @property
    def sign(self) -> str:
        return self.link.sign.text

    @property
    def left(self) -> Syntax:
        return self.sides[0].syntax

    @property
    def right(self) -> Syntax:
        return self.sides[1].syntax

    @property
    def relation(self) -> Syntax:
        return relation(self.sign, self.left, self.right)

    @property
    def inline(self) -> bool:
        return not self.origin.formula.display


class Passage:
    """One section, as far as it has been read."""

    def __init__(self, knowledge: Knowledge, usage: Usage, words: str, informal: bool = False) -> None:
        self.knowledge, self.usage, self.section_words = knowledge, usage, words
        self.informal = informal  # the document has prose, and no declaration
        self.variable: Syntax | None = None  # of the function last defined
        self.ends: dict[str, Syntax] = {}  # of earlier chains, by their left side
        self.vague: set[str] = set()  # names of which more is said than is understood
        self.start_sentence("")

    def start_sentence(self, words: str) -> None:
        self.words = words
        self.near_words = ("", "", "")  # the sentence before, the words around the formula, the sentence after
        self.before_sentence = self.scope
        self.unusable = ""  # a premise of this sentence that cannot be represented
        self.distributed: set[str] = set()  # names that it has given a law

    @property
    def scope(self) -> Scope:
        return self.knowledge.scope

    def entry(self, key: str) -> Entry:
        return self.scope.entries.get(key, Entry())

    def is_free(self, name: Syntax) -> bool:
        return is_variable(name) and self.entry(name.key).definition is None
