"""What a document has said of its names so far, and how each new statement changes that."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from derive.read import vocabulary
from derive.read.facts import Target, described_law, is_running_index, is_variable, law_properties, rows_of
from derive.read.meaning.chance import law_parts
from derive.read.scope import (
    Assumption,
    Definition,
    Entry,
    Scope,
    index_of,
    is_model_body,
    is_name,
    is_square_of_name,
    keys_in,
    names_in,
    template_key,
)
from derive.read.syntax import Kind, Syntax, run
from derive.read.usage import gram_of, untransposed
from derive.tree import LawKind, Property

MAX_VERSIONS = 3
MAX_PREMISES = 12
RECENT_SECTIONS = 8  # for so long, the ended meaning of a name is still tried
_SIGNED = {">": Property.POSITIVE, "\\ge": Property.NONNEGATIVE}


class Knowledge:
    """`scope` is in force now; `lasting` is what will be left of it when the sentence ends."""

    def __init__(self) -> None:
        self.scope = self.lasting = Scope()
        self.block = 0  # counts list items and sections
        self.unit = 0  # counts exercises, theorems and sections
        self.section = self.clock = 0
        self.in_example = False
        self.history: dict[str, list[tuple[int, int, Entry]]] = {}

    def change(self, edit: Callable[[Scope], Scope], passing: bool) -> None:
        same = self.scope is self.lasting
        self.scope = edit(self.scope)
        if not passing:
            self.lasting = self.scope if same else edit(self.lasting)

    def store(self, key: str, entry: Entry, passing: bool = False) -> None:
        entry = entry._replace(section=self.section)
        self.change(lambda scope: scope.with_entry(key, entry), passing)
        self.clock += 1
        lasting = entry.definition is None or (entry.definition.triggers is None and not _is_plain(key))
        if lasting and not passing and not entry.declared:
            self.history.setdefault(key, []).append((self.clock, self.unit, entry))

    @contextmanager
    def local_letters(self, keys: set[str]) -> Iterator[None]:
        """The letters of a quoted lemma are its own."""
        saved = self.scope, self.lasting, self.unit
        inferred = [key for key, entry in self.scope.entries.items() if key in keys and not entry.declared]
        self.scope = self.lasting = self.scope.without(inferred)
        self.unit = -1 - self.clock
        try:
            yield
        finally:
            self.scope, self.lasting, self.unit = saved

    def ahead(self) -> Callable[[str], Entry | None]:
        """Finds what will first be said of a name from now on, within this theorem or exercise."""
        history, now, unit = self.history, self.clock, self.unit

        def find(key: str) -> Entry | None:
            later = [entry for clock, where, entry in history.get(key, ()) if clock > now and where == unit]
            return next((entry for entry in later if entry.definition or entry.law), later[0] if later else None)

        return find

    def new_section(self) -> None:
        """Premises end with their section, and so do the meanings of names that are soon reused. Shapes stay."""
        self.block, self.unit, self.section = self.block + 1, self.unit + 1, self.section + 1
        scope = self.lasting.with_assumptions(tuple(a for a in self.lasting.assumptions if a.declared))
        ended = {key: entry for key, entry in scope.entries.items() if not _outlasts_section(key, entry, scope)}
        recent = {key: entry for key, entry in scope.former.items() if self.section - entry.section <= RECENT_SECTIONS}
        recent |= {key: entry for key, entry in ended.items() if not _is_special_case(entry)}
        scope = Scope(scope.without(ended).entries, scope.assumptions, recent)
        for key, entry in ended.items():
            premise = entry.definition is not None and entry.definition.triggers is not None
            if premise or entry.sizes is not None or entry.form:
                law = entry.law if premise else None
                scope = scope.with_entry(key, entry._replace(definition=None, law=law, others=()))
        self.scope = self.lasting = scope

    def reintroduce(self, name: Syntax) -> None:
        """For "a symmetric matrix A": it is not the A of an earlier section."""
        old = self.scope.entries.get(name.key)
        if old is not None and not old.declared and old.section < self.section:
            self.change(lambda scope: scope.retiring(scope.entries.keys() & {name.key}), passing=False)

    def describe(self, name: Syntax, said: Entry, passing: bool = False, anew: bool = False) -> None:
        """Adds what the prose or an `\\in` says of a name. Declarations win."""
        indexed = is_running_index(index_of(name))
        if indexed and said.law is not None and said.law.text != LawKind.ANY and not vocabulary.is_bold(name.key):
            return self.distribute(name, said.law, passing)
        if indexed and (said.sizes == () or (said.form == "scalar" and said.sizes is None)):
            return None
        key = template_key(name) if indexed else name.key
        old = self.scope.entries.get(key, Entry())
        if old.declared or vocabulary.plain(name.core.key) == "I" or (indexed and self._is_declared(name.children[0])):
            return None
        resized = None not in (old.sizes, said.sizes) and _spelled(old) != _spelled(said)
        if anew or (old.section < self.section and said.sizes is not None and (resized or not old.definition)):
            old = Entry()
        elif resized:
            old = Entry(properties=old.properties & Property.ORTHONORMAL_COLUMNS)
        sizes = old.sizes if said.sizes is None else said.sizes
        properties = old.properties | said.properties
        if (
            sizes is not None
            and vocabulary.needs_square(properties)
            and len(sizes)
            and len({*_spelled(Entry(sizes))}) != len(sizes) - 1
        ):
            properties &= ~Property.POSITIVE_DEFINITE & Property.NATURAL | old.properties
        law = old.law if said.law is None or (said.law.text == LawKind.ANY and old.law) else said.law
        self.store(key, old._replace(sizes=sizes, form=said.form or old.form, properties=properties, law=law), passing)
        if said.law is not None:
            self.note_parameters(said.law)
        return self._note_sizes(said.sizes or (), passing)

    def _note_sizes(self, sizes: Sequence[Syntax], passing: bool) -> None:
        for letter in (letter for size in sizes for letter in names_in(size)):
            if letter.key not in self.scope.entries:
                self.store(letter.key, Entry((), properties=Property.NATURAL), passing)

    def _is_declared(self, name: Syntax) -> bool:
        return self.scope.entries.get(name.key, Entry()).declared

    def note_parameters(self, law: Syntax) -> None:
        for name, properties in law_properties(law):
            old = self.scope.entries.get(name.key, Entry())
            if old.definition is None and old.law is None and properties not in old.properties:
                scalar = old.sizes == () or old.form == "scalar"
                self.describe(name, Entry(properties=Property.POSITIVE if scalar else properties))

    def distribute(
        self, name: Syntax, law: Syntax, passing: bool = False, second: bool = False, count: Syntax | None = None
    ) -> None:
        """Gives a name, or `count` members, a law. A `second` law in one formula is an alternative to the first."""
        key = name.key
        if count is not None:
            self._note_sizes([count], passing)
        if is_running_index(index_of(name)):
            parts = law_parts(law)
            varies = any(is_running_index(index_of(node)) for node in law.walk())
            vector = (
                vocabulary.is_bold(key)
                or parts is None
                or bool(self.scope.entries.get(template_key(name), Entry()).sizes)
                or any(vocabulary.is_capital(n.key) for p in parts[1] for n in names_in(p))
            )
            if varies:
                law = described_law(LawKind.ANY)
            if vector or name.kind is Kind.SUP:
                key = template_key(name)
            else:
                key = name.children[0].key
                law = law if varies else rows_of(law, *filter(None, [count]))
        old = self.scope.entries.get(key, Entry())
        members = count if count and "#" in key else old.members
        new = Entry(old.sizes, old.form, old.properties & Property.NATURAL, law, members)
        known = old.law is not None and old.law.text != LawKind.ANY and old.law.key != law.key
        if second and known:
            new = old._replace(others=(new,))
        elif known and not old.declared:
            new = new._replace(others=(old._replace(others=()),))
        self.store(key, new._replace(declared=old.declared and self._all_declared(law)), passing)
        self.note_parameters(law.children[0] if law.text == "rows" else law)

    def _all_declared(self, law: Syntax) -> bool:
        parts = law_parts(law)
        names = [name for parameter in parts[1] for name in names_in(parameter)] if parts else []
        return all(self._is_declared(name) or name.core.key == "I" for name in names)

    def orthonormal(self, left: Syntax, right: Syntax, passing: bool) -> bool:
        """Takes `Q^T Q = I` for a free, undeclared `Q` as what is known of it."""
        name = gram_of(*left.items) if len(left.items) == 2 else None
        if name is None or vocabulary.plain(right.core.key) != "I" or not vocabulary.is_capital(name.key):
            return False
        entry = self.scope.entries.get(name.key, Entry())
        by_columns = name is left.items[1]
        if entry.declared or entry.definition or not (by_columns or Property.ORTHONORMAL_COLUMNS in entry.properties):
            return False
        properties = Property.ORTHONORMAL_COLUMNS if by_columns else Property.ORTHOGONAL
        if properties in entry.properties:
            return False
        self.describe(name, Entry(properties=properties), passing)
        return True

    def normalise(self, name: Syntax, passing: bool) -> None:
        if not (self._is_declared(name) or is_running_index(index_of(name))):
            top, one = Syntax(Kind.NAME, (), name.span, "\\top"), Syntax(Kind.NUMBER, (), name.span, "1")
            square = run([Syntax(Kind.SUP, (name, top), name.span), name])
            self.assume(Syntax(Kind.RELATION, (square, one), name.span, "="), passing)

    def factorise(self, product: Syntax, words: str) -> None:
        """The factors of a decomposition that the sentence calls by name have their usual properties."""
        factors = [untransposed(item) or item for item in product.items]
        if not all(is_name(factor) and vocabulary.is_capital(factor.key) for factor in factors):
            return
        letters = [vocabulary.letter_of(factor.key) for factor in factors]
        three = len(factors) == 3 and factors[2] is not product.items[2]
        columns, properties = Property.ORTHONORMAL_COLUMNS, []
        if letters == ["Q", "R"] and "QR" in words:
            properties = [columns, Property.NONE]
        elif three and letters[0] != letters[2] and re.search("SVD|[Ss]ingular [Vv]alue", words):
            properties = [columns, Property.DIAGONAL, columns]
        elif three and factors[0].key == factors[2].key and re.search("[Ee]igen|[Ss]pectral", words):
            properties = [Property.ORTHOGONAL, Property.DIAGONAL, Property.ORTHOGONAL]
        for factor, stated in zip(factors, properties, strict=False):
            self.reintroduce(factor)
            if stated and self.scope.entries.get(factor.key, Entry()).definition is None:
                self.describe(factor, Entry(properties=stated))

    def partition(self, whole: Entry, blocks: Syntax) -> None:
        """The blocks of a symmetric matrix mirror each other, and those on its diagonal share its definiteness."""
        rows = [row.children for row in blocks.children]
        if Property.SYMMETRIC not in whole.properties or any(len(row) != len(rows) for row in rows):
            return
        for place, row in enumerate(rows):
            self.describe(row[place], Entry(form="square", properties=whole.properties & Property.POSITIVE_DEFINITE))
            for block, above in zip(row[:place], rows, strict=False):
                if is_name(block) and is_name(mirror := above[place]) and block.key != mirror.key:
                    top = Syntax(Kind.NAME, (), mirror.span, "\\top")
                    self.define(Target(block.key), Syntax(Kind.SUP, (mirror, top), mirror.span))

    def define(
        self, target: Target, body: Syntax, passing: bool = False, triggers: frozenset[str] | None = None
    ) -> None:
        old = self.scope.entries.get(target.key, Entry())
        definition = Definition(body, target.parameters, triggers, self.block, self.in_example)
        if old.definition is None:
            new = old._replace(definition=definition, law=None if triggers is None else old.law)
        else:
            kept = old if old.definition.triggers is not None else Entry()
            new = kept._replace(definition=definition, others=(old._replace(others=()), *old.others)[:MAX_VERSIONS])
        if target.key.endswith("()"):
            calls = [key for key in self.scope.entries if key.startswith(target.key[:-1]) and key != target.key]
            self.change(lambda scope: scope.without(key for key in calls if not scope.entries[key].declared), passing)
        self.store(target.key, new._replace(declared=new.declared and triggers is not None), passing)

    def restate(self, target: Target, body: Syntax) -> None:
        """Keeps another expression that the document has equated with a defined name."""
        old = self.scope.entries.get(target.key)
        if old is None or old.definition is None or old.declared or body.kind is Kind.MARK:
            return
        known = {entry.definition.body.key for entry in (old, *old.others) if entry.definition}
        reached = self.scope.reachable(body)
        at_one_point = target.key.endswith("()") and reached.isdisjoint(name.key for name in target.parameters)
        if body.key not in known and target.key not in reached and not at_one_point:
            other = old._replace(definition=old.definition._replace(body=body, parameters=target.parameters), others=())
            entry = old._replace(others=(other, *old.others)[:MAX_VERSIONS])
            self.change(lambda scope: scope.with_entry(target.key, entry), passing=False)

    def relate(self, sign: str, names: Sequence[Syntax], passing: bool) -> None:
        """Keeps that some names, or the families of some members, are independent or correlated."""
        if len(names) < 2:
            return
        wholes = tuple(name.children[0] if is_running_index(index_of(name)) else name for name in names)
        group = Syntax(Kind.GROUP, wholes, (0, 0), "", (",",) * (len(wholes) - 1))
        self.change(partial(_assuming, relation=Syntax(Kind.RELATION, (group, group), (0, 0), sign)), passing)

    def assume(self, relation: Syntax, passing: bool) -> None:
        left, right = relation.children
        if relation.text in ("<", "\\le") and left.key == "0":
            relation = Syntax(Kind.RELATION, (right, left), relation.span, ">" if relation.text == "<" else "\\ge")
            left, right = right, left
        for name in left.listed:
            entry = self.scope.entries.get(name.key, Entry())
            signed = relation.text in _SIGNED and right.key == "0" and is_variable(name) and not is_square_of_name(name)
            if signed and not (entry.declared or entry.definition or vocabulary.is_capital(name.key) or index_of(name)):
                self.describe(name, Entry(form="scalar", properties=_SIGNED[relation.text]), passing)
            else:
                self.change(partial(_assuming, relation=relation.with_children(name, right)), passing)


def _is_special_case(entry: Entry) -> bool:
    definition = entry.definition
    if definition is None:
        return False
    return definition.triggers is not None or (definition.local and not is_model_body(definition))


def _outlasts_section(key: str, entry: Entry, scope: Scope) -> bool:
    """Plain small letters and functions are soon reused; other names usually keep their meaning."""
    if entry.definition is None:
        return entry.declared or entry.law is None or vocabulary.letter_of(key) in vocabulary.NOISE_LETTERS
    if _is_special_case(entry):
        return False
    name = key.removesuffix("()")
    distinctive = vocabulary.is_distinctive(name) and (name == key or vocabulary.is_decorated_key(name))
    if entry.declared or distinctive or is_model_body(entry.definition):
        return True
    return any(scope.entries[used].declared for used in scope.entries.keys() & keys_in(entry.definition.body))


def _is_plain(key: str) -> bool:
    return not (vocabulary.is_decorated_key(key) or vocabulary.is_capital(key))


def _assuming(scope: Scope, relation: Syntax) -> Scope:
    declared = [a for a in scope.assumptions if a.declared]
    # A new condition on the same left side is another case, and replaces the old one.
    kept = [
        a
        for a in scope.assumptions
        if not a.declared
        and (a.relation.children[0].key != relation.children[0].key or a.relation.span[1] >= relation.span[0] - 40)
    ]
    return scope.with_assumptions((*declared, *kept[-MAX_PREMISES:], Assumption(relation)))


def _spelled(entry: Entry) -> list[str]:
    return [size.key for size in entry.sizes or () if size.key != "1"]
