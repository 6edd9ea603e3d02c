"""The `let` and `assume` declarations."""

import re
from collections.abc import Sequence

from derive.document.events import Directive, FormulaError
from derive.model.source import InputError
from derive.read import vocabulary
from derive.read.facts import counts_in, described_law, is_variable, membership, rows_of, target_of
from derive.read.formulas import ParsedChain, parse_part
from derive.read.meaning.chance import events
from derive.read.meaning.expressions import Reader
from derive.read.meaning.indices import family_symbol
from derive.read.meaning.interpreter import Setting
from derive.read.scope import Assumption, Definition, Entry, Scope, index_of, keys_in, names_in, template_key
from derive.read.syntax import Kind, Syntax, relation
from derive.read.usage import Usage
from derive.read.vocabulary import PROPERTIES, SIGNS
from derive.tree import SCALAR, LawKind, Property, ShapeError

_CLAUSE = re.compile(r"(?<![\\\w])(is|are|has|have|for)\s")
_RANDOM = re.compile(r"random(?:\s+with\s+(?:mean\s(.+?)\sand\s+(?:co)?variance\s(.+)|second moment\s(.+)))?$")
_RANDOM_AMONG_PROPERTIES = re.compile(
    r"(?:(?P<before>[a-z ,-]+?)(?:,| and)\s*)?(?P<random>random(?: with .+)?)(?:(?:,| and)\s*(?P<after>[a-z ,-]+))?"
)
_ROWS = re.compile(r"rows\s+(?:with\s+(?:mean\s(.+?)\sand\s+(?:co)?variance\s(.+)|second moment\s(.+))|(.+))$")
_SYNONYMS = {"nonsingular": "invertible", "non-negative": "nonnegative", "non-zero": "nonzero"}


def declare(scope: Scope, directive: Directive) -> Scope:
    """The scope after one declaration. Raises InputError, with the place and the cause, for a bad one."""
    text = directive.source.text[directive.start : directive.end]
    keyword = re.match(r"\s*(let|assume)(?![a-zA-Z])", text)
    start = directive.start + (keyword.end() if keyword else 0)
    try:
        if keyword and keyword[1] == "assume":
            return _assume(scope, parse_part(directive, start, directive.end))
        if not keyword and re.match(r"\s*[a-z]{3,}\b(?![(\[])", text):
            raise FormulaError(f"'{text.split()[0]}' is not one of let, assume, skip, reset and at")
        return _Let(scope, directive, start).declared()
    except (FormulaError, ShapeError, RecursionError) as error:
        place = directive.source.place(directive.start)
        raise InputError(f"{place}: bad declaration '{text.strip()[:200]}': {error}") from None


def _reader(scope: Scope, *expressions: Syntax) -> Reader:
    return Reader(Setting(scope, Usage(expressions)), {})


def _assume(scope: Scope, chains: Sequence[ParsedChain]) -> Scope:
    assumptions = list(scope.assumptions)
    for chain in chains:
        sides = [side.syntax for side in chain.sides if side]
        if not chain.links:
            raise FormulaError("an assumption needs a relation, such as n > d")
        for link, left, right in zip(chain.links, sides, sides[1:], strict=False):
            if link.sign.text not in SIGNS or link.sign.text == "\\sim":
                raise FormulaError(f"{link.sign.text} cannot be assumed; a shape or a law is declared with let")
            for name in left.listed:
                assumed = relation(link.sign.text, name, right)
                events(_reader(scope, assumed), assumed)
                assumptions.append(Assumption(assumed, declared=True))
    return scope.with_assumptions(tuple(assumptions))


class _Let:
    def __init__(self, scope: Scope, directive: Directive, start: int) -> None:
        self.scope, self.directive = scope, directive
        text = directive.source.text
        end = start + len(text[start : directive.end].rstrip(" \t."))
        cuts = [
            found
            for found in _CLAUSE.finditer(text, start, end)
            if text.count("{", start, found.start()) == text.count("}", start, found.start())
        ]
        stops = [found.start() for found in cuts] + [end]
        self.chains = parse_part(directive, start, stops[0])
        self.clauses = [(found[1], found.end(), stop) for found, stop in zip(cuts, stops[1:], strict=True)]

    def expression(self, start: int, end: int) -> Syntax:
        chains = parse_part(self.directive, start, end)
        if len(chains) > 1 or chains[0].links or chains[0].sides[0] is None:
            raise FormulaError(f"'{self.directive.source.text[start:end].strip()}' is not one expression")
        return chains[0].sides[0].syntax

    def declared(self) -> Scope:
        for chain in self.chains:
            sides = [side.syntax for side in chain.sides if side]
            signs = [link.sign.text for link in chain.links]
            if signs[:1] in ([":="], ["="], ["\\equiv"]):
                if len(signs) > 1 or any(word != "for" for word, _, _ in self.clauses):
                    raise FormulaError("a definition is one name, :=, and one expression")
                self.define(*sides)
            else:
                self.introduce(sides[0].listed, self.stated(signs, sides[1:]))
        return self.scope

    def stated(self, signs: Sequence[str], objects: Sequence[Syntax]) -> Entry:
        entry = Entry(declared=True)
        for sign, target in zip(signs, objects, strict=True):
            if sign == "\\in" and (member := membership(target)) is not None:
                entry = entry._replace(sizes=member.sizes, properties=member.properties)
            elif sign == "\\sim":
                entry = entry._replace(law=target)
            elif sign in (">", "\\ge") and target.key == "0":
                entry = entry._replace(sizes=(), properties=Property.POSITIVE if sign == ">" else Property.NONNEGATIVE)
            elif sign == "\\in":
                raise FormulaError(f"the set {target.key} is not one of R, N, Z, R^n and R^{{n \\times d}}")
            else:
                raise FormulaError(f"let takes \\in, := or \\sim; for {sign} write assume")
        for word, start, end in self.clauses:
            entry = self.with_clause(entry, word, start, end)
        return entry

    def with_clause(self, entry: Entry, word: str, start: int, end: int) -> Entry:
        text = self.directive.source.text
        end = start + len(text[start:end].rstrip(" ,"))
        if word == "for":
            chain = parse_part(self.directive, start, end)[0]
            values = chain.sides[-1].syntax.unwrapped.children if chain.sides[-1] else ()
            if len(chain.links) != 1 or len(values) < 3 or values[0].key != "1" or values[-2].kind is not Kind.DOTS:
                raise FormulaError("a range is written for i = 1, \\dots, n")
            return entry._replace(members=values[-1])
        if mixed := _RANDOM_AMONG_PROPERTIES.fullmatch(text, start, end):
            before, after = (mixed[part] or "" for part in ("before", "after"))
            entry = _with_properties(entry, ",".join(filter(None, [before, after])))
            start, end = mixed.span("random")
        rows = _ROWS.match(text, start, end)
        if found := rows or _RANDOM.match(text, start, end):
            parts = [self.expression(*found.span(k)) for k, part in enumerate(found.groups(), 1) if part]
            kind = LawKind.MOMENTS if found[1] else LawKind.SECOND_MOMENT if found[3] else LawKind.ANY
            law = parts[0] if rows and rows[4] else described_law(kind, *parts)
            if rows and len(entry.sizes or ()) != 2:
                raise FormulaError("rows need a shape such as \\mathbb{R}^{n \\times d}")
            return entry._replace(law=rows_of(law, entry.sizes[0]) if rows and entry.sizes else law)
        return _with_properties(entry, text[start:end])

    def introduce(self, names: Sequence[Syntax], entry: Entry) -> None:
        for name in names:
            if not is_variable(name) and name.kind is not Kind.PRIME:
                raise FormulaError(f"{name.key} is not a name")
            if entry.members is not None and index_of(name) is None:
                raise FormulaError(f"{name.key} has no index to range over")
            key = name.key if entry.members is None else template_key(name)
            stated = entry
            if entry.sizes is None and entry.law is None:
                earlier = self.scope.entries.get(key)
                if earlier is None or earlier.definition or not self.clauses:
                    raise FormulaError(f"say what {name.key} is, with \\in, := or \\sim")
                stated = earlier._replace(properties=earlier.properties | entry.properties, declared=True)
            for size in (*(stated.sizes or ()), *filter(None, [stated.members])):
                self.imply_sizes(size)
            for count in counts_in(stated.law) if stated.law else ():
                if count.key not in self.scope.entries:
                    self.imply_sizes(count)
            self.store(key, stated)
            reader = _reader(self.scope, *filter(None, [stated.law]))
            value = reader.value(name) if entry.members is None else family_symbol(reader, key, stated)
            if vocabulary.needs_square(stated.properties) and entry.members is None and not value.shape.is_square:
                raise ShapeError(f"{name.key} is {value.shape}, and such a matrix must be square")
            if stated.properties & Property.POSITIVE and value.shape != SCALAR and len(stated.sizes or ()) == 2:
                raise FormulaError("for a matrix write positive definite or positive semidefinite")
            for letter in sorted(reader.size_letters):
                self.imply_sizes(Syntax(Kind.NAME, (), name.span, letter))

    def imply_sizes(self, size: Syntax) -> None:
        for letter in names_in(size):
            earlier = self.scope.entries.get(letter.key)
            if earlier is None or not (
                earlier.declared and (earlier.definition or Property.NATURAL in earlier.properties)
            ):
                self.scope = self.scope.with_entry(letter.key, Entry((), properties=Property.NATURAL, declared=True))

    def define(self, left: Syntax, body: Syntax) -> None:
        target = target_of(left, Scope())
        if target is None:
            raise FormulaError(f"{left.key} is neither a name nor a function of names")
        if left.items[0].key in ("p", "q", "P") and left.kind is Kind.RUN and not left.items[1].marks.count("|"):
            target = target._replace(key=left.items[0].key + "()", parameters=left.items[1].children)
        if target.key in self.scope.without([target.key]).reachable(body):
            raise FormulaError(f"{left.key} is defined through itself")
        self.store(target.key, Entry(definition=Definition(body, target.parameters), declared=True))
        reader = _reader(self.scope, body)
        reader.value(left)

    def store(self, key: str, entry: Entry) -> None:
        """A name that is declared again leaves behind what was assumed of it, unless it is still just a size."""
        earlier = self.scope.entries.get(key)
        if earlier is not None and earlier.declared and Property.NATURAL not in earlier.properties & entry.properties:
            kept = tuple(a for a in self.scope.assumptions if key not in keys_in(a.relation))
            self.scope = self.scope.with_assumptions(kept)
        self.scope = self.scope.with_entry(key, entry)


def _with_properties(entry: Entry, phrases: str) -> Entry:
    for phrase in re.split(r",\s*(?:and\s+)?|\s+and\s+", phrases):
        entry = entry._replace(properties=entry.properties | _properties(phrase))
    return entry


def _properties(phrase: str) -> Property:
    rest = " ".join(phrase.lower().replace("semi-definite", "semidefinite").replace("positive-", "positive ").split())
    rest = re.sub(r"^(?:an?|of) | matrix$", "", _SYNONYMS.get(rest, rest))
    found = Property.NONE
    while rest:
        word = next((word for word in PROPERTIES if (rest + " ").startswith(word + " ")), None)
        if word is None:
            raise FormulaError(f"'{phrase.strip()}' is not a property; these are: {', '.join(PROPERTIES)}")
        found, rest = found | PROPERTIES[word], rest[len(word) :].strip()
    return Property.PROJECTION if found == Property.ORTHOGONAL | Property.PROJECTION else found
