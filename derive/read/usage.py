"""What the way a section uses its letters says of those that nobody declared."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from derive.read import vocabulary
from derive.read.reach import bound_names, is_differential
from derive.read.scope import index_of, is_name, is_square_of_name, names_in, template_key
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import AVERAGES, CORRELATIONS, FOLDS, TRANSPOSES, spelling


def family_key(name: Syntax) -> str:
    return name.key if index_of(name) is None else template_key(name)


def untransposed(syntax: Syntax) -> Syntax | None:
    transposes = syntax.kind is Kind.PRIME or (syntax.kind is Kind.SUP and syntax.children[1].key in TRANSPOSES)
    return syntax.children[0] if transposes else None


def gram_of(first: Syntax, second: Syntax) -> Syntax | None:
    """The `X` of `X^T X` or of `X X^T`."""
    for name, other in ((first, second), (second, first)):
        if is_name(name) and (base := untransposed(other)) is not None and base.key == name.key:
            return name
    return None


def density_points(syntax: Syntax) -> Iterator[Syntax]:
    """The `x` of each `N(x; m, V)`."""
    for head, group in (pair for node in syntax.walk() for pair in pairwise(node.items)):
        if (
            spelling(head.core) in vocabulary.LAWS
            and group.marks[:1] in ((";",), ("|",))
            and is_name(group.children[0])
        ):
            yield group.children[0]


def is_bracketed_mean(syntax: Syntax) -> bool:
    return syntax.text == "\\langle" and not syntax.marks


class Usage:
    """Sets of keys. It is gathered on first use, since declared documents never ask."""

    def __init__(self, expressions: Iterable[Syntax] = ()) -> None:
        self.expressions = list(expressions)
        self.gathered = False
        self.transposed: set[str] = set()  # so a vector or a matrix
        self.rectangular: set[str] = set()  # written beside its own transpose, as nobody writes a symmetric matrix
        self.tall: set[str] = set()  # inverted only as in (X^T X)^{-1}, so not square
        self._square: set[str] = set()
        self.scalars: set[str] = set()
        self.sizes: set[str] = set()
        self.indices: set[str] = set()  # written beside i, j or k in a subscript
        self.functions: set[str] = set()
        self.integrated: set[str] = set()
        self.values: Counter[str] = Counter()  # used with no bracket after it
        self.families: set[str] = set()  # summed over
        self.random: set[str] = set()
        self.writes_transposes = False  # with a T, so that a prime is something else
        self._averaged: list[set[str]] = []
        self._first_uses: dict[str, Syntax] = {}
        self._outside: set[str] = set()

    def ready(self) -> Usage:
        if not self.gathered:
            self.gathered = True
            nodes = [node for expression in self.expressions for node in expression.walk()]
            self.writes_transposes = any(n.kind is Kind.SUP and n.children[1].key in TRANSPOSES for n in nodes)
            for expression in self.expressions:
                # A name that is only mentioned in a sentence is not thereby shown to be a constant or a value.
                mentioned = all(map(is_name, expression.listed))
                self._visit(expression, frozenset(), averaged=mentioned, called=mentioned)
            for node in nodes:
                self._note_bound_letters(node)
            self.tall -= self._square
            for function in self.functions:
                del self.values[function]
            for names in sorted(self._averaged, key=len):
                if not any(name in self.random or name.upper() in self.random for name in names):
                    noise = {name for name in names if vocabulary.letter_of(name) in ("\\epsilon", "\\varepsilon")}
                    self.random |= names - self._outside or noise
            for member in [node for node in nodes if node.key in self.random and index_of(node) is not None]:
                if template_key(member) in self.families:
                    self.random |= {template_key(member), member.children[0].key}
        return self

    @cached_property
    def points(self) -> list[Syntax]:
        return [point for expression in self.expressions for point in density_points(expression)]

    def first_use(self, key: str) -> Syntax | None:
        if not self._first_uses:
            nodes = [node for expression in self.expressions for node in expression.walk()]
            self._first_uses = {node.key: node for node in reversed(nodes) if is_name(node)}
        return self._first_uses.get(key)

    def _note_bound_letters(self, syntax: Syntax) -> None:
        if syntax.kind is Kind.SUB and len(letters := [item.key for item in syntax.children[1].items]) == 2:
            if not set(letters).isdisjoint("ijk"):
                self.indices |= {key for key in letters if len(key) == 1 and key.islower()} - self.values.keys()
        elif syntax.kind is Kind.RUN and any(spelling(item.core) == "int" for item in syntax.children):
            products = [syntax, *(item.children[0] for item in syntax.children if item.kind is Kind.FRACTION)]
            self.integrated |= {name.key for p in products for d, name in pairwise(p.items) if is_differential(d)}

    def _visit(self, syntax: Syntax, indices: frozenset[str], averaged: bool, called: bool = False) -> None:
        if is_name(syntax):
            self._visit_name(syntax, indices, averaged, called)
            return
        if syntax.marks == (":",) and not syntax.text and is_name(syntax.children[0]):  # as in f: X -> Y
            self.functions.add(syntax.children[0].key)
            return
        self._note_operands(syntax)
        if syntax.kind is Kind.RELATION and syntax.text == "\\sim" and is_name(syntax.children[0]):
            self.random.add(syntax.children[0].key)
        opens_average = is_bracketed_mean(syntax)
        if opens_average:
            self._note_average(syntax)
        for place, child in enumerate(syntax.children):
            following = syntax.children[place + 1 : place + 2] if syntax.kind is Kind.RUN else ()
            if spelling(child.core) in FOLDS:
                indices |= {name.key for name in bound_names(child)}
                if (limit := child.script(Kind.SUP)) is not None:
                    self.sizes |= {name.key for name in names_in(limit)}
                continue
            inside = opens_average or (
                syntax.kind is Kind.RUN and place > 0 and _averages(syntax.children[place - 1], child)
            )
            if inside and not opens_average:
                self._note_average(child.core if child.core.is_bracket else child)
            before_bracket = bool(following) and following[0].core.is_bracket
            self._visit(child, indices, averaged or inside, before_bracket or (called and syntax.kind is Kind.PRIME))

    def _visit_name(self, name: Syntax, indices: frozenset[str], averaged: bool, called: bool) -> None:
        if not called:
            self.values[name.key] += 1
        if spelling(name.core) in vocabulary.BINDERS:
            self.values.update(bound.key for bound in bound_names(name))
        if not averaged:
            self._outside.add(name.key)
        if (index := index_of(name)) is not None:
            if vocabulary.plain(name.children[0].key) in ("I", "0"):
                self.sizes |= {size.key for size in names_in(index)}
            elif any(node.key in indices for node in index.walk()):
                self.families.add(template_key(name))

    def _note_operands(self, syntax: Syntax) -> None:
        first = syntax.children[0] if syntax.children else syntax
        for pair in zip(syntax.items, syntax.items[1:], strict=False):
            if (name := gram_of(*pair)) is not None:
                self.rectangular.add(name.key)
        if syntax.kind is Kind.SUP and syntax.children[1].key not in TRANSPOSES:
            factors = first.unwrapped.items
            self._square.add((untransposed(first.unwrapped) or first.unwrapped).key)
            if syntax.children[1].key == "-1" and len(factors) > 1 and (name := gram_of(factors[0], factors[-1])):
                self.tall.add(name.key)
        if syntax.kind is Kind.SUP and syntax.children[1].key in TRANSPOSES:
            self._note_transposed(first)
        elif syntax.kind is Kind.PRIME and not self.writes_transposes:
            if first.key not in vocabulary.FUNCTION_LETTERS:
                self._note_transposed(first)
        elif syntax.text == "\\|" and syntax.kind is Kind.GROUP:
            self._note_transposed(first)
        elif syntax.kind is Kind.FRACTION and not first.key.startswith(("\\partial", "d")):
            self._note_scalars(syntax.children[1])
        elif syntax.kind is Kind.SUP:
            self._note_scalars(syntax.children[1])
            if is_square_of_name(syntax) and not vocabulary.is_capital(first.key):
                self._note_scalars(first)

    def _note_transposed(self, operand: Syntax) -> None:
        for term in _terms(operand):
            last = term.items[-1]
            if is_name(last):
                self.transposed |= {last.key, family_key(last)}
            elif last.is_bracket and len(last.children) == 1 and not (len(term.items) > 1 and is_name(last.unwrapped)):
                self._note_transposed(last)

    def _note_scalars(self, operand: Syntax) -> None:
        for term in _terms(operand):
            if all(item.kind is Kind.NUMBER or is_name(item) or is_square_of_name(item) for item in term.items):
                self.scalars |= {name.key for name in names_in(term)}

    def _note_average(self, operand: Syntax) -> None:
        for part in operand.children[:2] if operand.marks[:1] == (",",) else operand.children[:1] or (operand,):
            names = {name.key for name in names_in(part) if not vocabulary.is_operator(name.core)}
            self.random |= names if is_name(part) else set()
            self._averaged.append(names - {"E", "T", "e", "\\top"})


def _averages(head: Syntax, operand: Syntax) -> bool:
    return spelling(head.core) in (*AVERAGES, *CORRELATIONS) or (head.core.text == "E" and operand.core.is_bracket)


def _terms(syntax: Syntax) -> list[Syntax]:
    syntax = syntax.unwrapped
    terms = syntax.children if syntax.kind is Kind.SUM else (syntax,)
    return [term.children[0] if term.kind is Kind.NEGATION else term for term in terms]
