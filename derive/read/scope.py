"""What is known of each name at one point of a document. Definitions are kept as written and read where used."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import NOISE_LETTERS, letter_of
from derive.tree import Expr, LawKind, Property

INDEX_LETTERS = frozenset("ijkl")
# The signs of assumptions whose left side lists the names that they relate.
INDEPENDENT, CORRELATED = "\\perp", "\\not\\perp"
# Only the first, or the first two, moments of the first name are free of the others.
INDEPENDENT_UP_TO = {1: "\\perp_1", 2: "\\perp_2"}
_INDICES = re.compile(r"[-+,:\dijklmnt]+")


class Definition(NamedTuple):
    body: Syntax
    parameters: tuple[Syntax, ...] = ()
    # A premise about a name that is also used on its own (`A = QR`) applies where one of these names occurs.
    triggers: frozenset[str] | None = None
    block: int = 0  # the item or section that it was made in
    local: bool = False  # made for an example, an exercise or a special case


class Entry(NamedTuple):
    """One name. `form` is "scalar", "vector", "row", "matrix" or "square", for want of `sizes`."""

    sizes: tuple[Syntax, ...] | None = None
    form: str = ""
    properties: Property = Property.NONE
    law: Syntax | None = None
    members: Syntax | None = None  # how many, of a family
    definition: Definition | None = None
    declared: bool = False  # by a declaration, and not inferred from the document
    others: tuple[Entry, ...] = ()  # what else the document has said that it is, the latest first
    value: Expr | None = None  # handed in by a script
    section: int = 0

    @property
    def is_sample(self) -> bool:
        """Whether the text made it the vector of the members of a sample of numbers."""
        return not self.declared and self.law is not None and self.law.text == "rows"

    @property
    def has_named_law(self) -> bool:
        return self.law is not None and self.law.text not in (LawKind.ANY, LawKind.MOMENTS)


class Assumption(NamedTuple):
    relation: Syntax
    declared: bool = False


class Scope:
    """Never changed once made, so that each claim can keep its own."""

    __slots__ = ("assumptions", "entries", "former", "meanings")

    def __init__(
        self,
        entries: dict[str, Entry] | None = None,
        assumptions: tuple[Assumption, ...] = (),
        former: dict[str, Entry] | None = None,
    ) -> None:
        self.entries = entries or {}
        self.assumptions = assumptions
        self.former = former or {}  # what names meant in earlier sections, and probably no longer do
        self.meanings: dict[str, Expr] = {}  # of names that rest on declarations alone

    def with_entry(self, key: str, entry: Entry) -> Scope:
        scope = Scope({**self.entries, key: entry}, self.assumptions, self.former)
        if key not in self.entries:
            scope.meanings = dict(self.meanings)
        return scope

    def without(self, keys: Iterable[str]) -> Scope:
        gone = set(keys) & self.entries.keys()
        if not gone:
            return self
        return Scope({k: entry for k, entry in self.entries.items() if k not in gone}, self.assumptions, self.former)

    def retiring(self, keys: Iterable[str]) -> Scope:
        """With these names' meanings put aside."""
        retired = {key: self.entries[key] for key in keys}
        return Scope(self.without(retired).entries, self.assumptions, self.former | retired) if retired else self

    def with_assumptions(self, assumptions: tuple[Assumption, ...]) -> Scope:
        scope = Scope(self.entries, assumptions, self.former)
        scope.meanings = self.meanings
        return scope

    @property
    def has_declarations(self) -> bool:
        return any(entry.declared for entry in self.entries.values())

    def has_sample(self, letter: str) -> bool:
        """Whether the text gave a law to the members of this family."""
        members = self.entries.get(letter + "_{#1}", Entry())
        return self.entries.get(letter, Entry()).is_sample or (members.law is not None and not members.declared)

    def parameters(self) -> set[str]:
        """The keys that the stated laws mention."""
        return self.reachable(*(entry.law for entry in self.entries.values() if entry.law))

    def reachable(self, *expressions: Syntax, through_premises: bool = True, through_sizes: bool = True) -> set[str]:
        """The keys that the expressions mention, directly or through definitions."""
        found: set[str] = set()
        pending = list(expressions)
        while pending:
            for key in keys_in(pending.pop()):
                if key not in found:
                    found.add(key)
                    entry = self.entries.get(key)
                    if entry and entry.definition and (through_premises or entry.definition.triggers is None):
                        pending.append(entry.definition.body)
                    elif entry:
                        pending += filter(None, [entry.law, *(through_sizes and entry.sizes or ())])
        return found


def is_name(syntax: Syntax) -> bool:
    """Whether it is a letter with nothing but labels attached: `\\theta_*`, `x^{(i)}`, `w^*`."""
    if syntax.kind is Kind.SUB:
        return is_name(syntax.children[0])
    if syntax.kind is Kind.SUP:
        return is_label(syntax.children[1]) and is_name(syntax.children[0])
    return syntax.kind is Kind.NAME


def is_letter(syntax: Syntax) -> bool:
    """Whether it is a bare or primed letter, as indices are."""
    return (syntax.children[0] if syntax.kind is Kind.PRIME else syntax).kind is Kind.NAME


def is_label(superscript: Syntax) -> bool:
    if superscript.kind is Kind.MARK:
        return superscript.text not in ("+", "-", "\\prime")
    if superscript.kind is Kind.RUN:
        return all(item.kind is Kind.NAME and item.text.isupper() for item in superscript.children)
    if superscript.is_bracket:
        return superscript.unwrapped.kind in (Kind.NAME, Kind.NUMBER) or _is_shifted_name(superscript.unwrapped)
    return superscript.text.startswith("\\mathrm{")


def _is_shifted_name(syntax: Syntax) -> bool:
    return syntax.kind is Kind.SUM and len(syntax.children) == 2 and syntax.children[0].key in INDEX_LETTERS | {"t"}


def is_square_of_name(syntax: Syntax) -> bool:
    return syntax.kind is Kind.SUP and syntax.children[1].key == "2" and is_name(syntax.children[0])


def is_model_body(definition: Definition) -> bool:
    """Whether it is a signal plus noise, as in `y = X\\beta + \\varepsilon`."""
    body = definition.body
    noise = body.children[-1] if body.kind is Kind.SUM and not definition.parameters else body
    return noise is not body and is_name(noise) and letter_of(noise.key) in NOISE_LETTERS


def function_key(head: Syntax) -> str:
    return head.key + "()"


def index_of(syntax: Syntax) -> Syntax | None:
    """The `i` of `x_i` or of `x^{(i)}`."""
    if syntax.kind is Kind.SUB:
        return syntax.children[1]
    if syntax.kind is Kind.SUP and syntax.children[1].text == "(" and is_label(syntax.children[1]):
        return syntax.children[1].unwrapped
    return None


def is_indexing(script: Syntax) -> bool:
    """Whether a subscript looks like one or two indices."""
    return _INDICES.fullmatch(script.key) is not None


def is_step_count(script: Syntax) -> bool:
    """Whether a subscript may number the steps of an iteration, as in `w_{k+1}`."""
    return re.fullmatch(r"[kt](?:[-+]1)?", script.key) is not None


def template_key(syntax: Syntax) -> str:
    """The key shared by `c_i`, `c_j` and `c_1`, in which `#1` stands for the index."""
    base = syntax.children[0].key
    return base + "_{#1}" if syntax.kind is Kind.SUB else base + "^{(#1)}"


def keys_in(syntax: Syntax) -> Iterator[str]:
    """Every key under which a part of the expression might be known."""
    pending = [syntax]
    while pending:
        node = pending.pop()
        index = index_of(node)
        indexed = index is not None and is_indexing(index)
        # The theta of theta_* is no use of theta, as the x of x_i is of x.
        pending += node.children[1:] if is_name(node) and not indexed else node.children
        if node.core.kind is Kind.NAME:
            yield node.key
            yield function_key(node)
            if index is not None:
                yield template_key(node)
        elif node.text == "\\langle":
            yield node.text
        elif node.kind is Kind.RUN:
            for head, group in zip(node.children, node.children[1:], strict=False):
                if group.core.is_bracket:
                    yield call_key(head, group.core)
                    yield from (call_template(head, group.core) or ("",))[:1]


def call_key(head: Syntax, group: Syntax) -> str:
    """The key of one particular call, such as `p(y|x)`, whichever brackets it has."""
    return head.key + Syntax(Kind.GROUP, group.children, group.span, "(", group.marks).key


def call_template(head: Syntax, group: Syntax) -> tuple[str, Syntax] | None:
    """For a call such as `\\varphi(x_i)`: the key shared by all indices, and this index."""
    index = index_of(group.children[0]) if len(group.children) == 1 else None
    return None if index is None else (f"{head.key}({template_key(group.children[0])})", index)


def names_in(syntax: Syntax) -> list[Syntax]:
    """The names in an expression, each with its labels, and the letters used as indices left out."""
    if is_name(syntax):
        return [syntax]
    return [name for child in syntax.children for name in names_in(child)]
