"""The state of one attempt to read one claim: its scope, its guesses, and its choices between readings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from derive.document.events import FormulaError
from derive.read.meaning.sizes import Firmness, Unknowns
from derive.read.scope import Entry, Scope, is_name
from derive.read.syntax import Kind, Syntax
from derive.read.usage import Usage
from derive.read.vocabulary import is_operator
from derive.tree import ONE, SCALAR, Expr, Filled, Named, Number, Shape, Size, Symbol

MAX_NODES = 50_000


class NotUnderstood(FormulaError):
    """A subterm with no known meaning. It can still stand as an opaque symbol."""


class Setting(NamedTuple):
    """All that a formula is read against. `ahead` finds what the document says later of a name still unknown."""

    scope: Scope
    usage: Usage
    ahead: Callable[[str], Entry | None] = lambda _: None
    section: int = 0
    dormant: frozenset[str] = frozenset()  # premises that do not concern this formula
    variable: Syntax | None = None  # of the function last defined: what a bare gradient is taken by


class Ambiguity(NamedTuple):
    """The readings of one spelling, in words, the usual one first. A weak one alone never settles a claim."""

    options: tuple[str, ...]
    weak: bool


class Frame(NamedTuple):
    locals: Mapping[str, Expr]  # seen only where they are written
    shadows: Mapping[str, Expr]  # also seen inside the definitions used there
    meanings: dict[str, Expr]


class Interpreter(ABC):
    def __init__(self, setting: Setting, choices: Mapping[str, int]) -> None:
        self.setting, self.scope, self.choices = setting, setting.scope, choices
        self.sizes = Unknowns()
        self.root = self.frame = Frame({}, {}, {})
        self.ambiguities: dict[str, Ambiguity] = {}
        self.symbols: dict[str, Symbol] = {}
        self.guessed: set[str] = set()  # names of which nothing is said anywhere
        self.inferred: dict[str, Entry] = {}  # names known from the document, not from a declaration
        self.families: set[str] = set()  # those of them whose members are used
        self.weakened: set[str] = set()  # names whose law was put aside, as they may depend on others
        self.looked_ahead = self.looked_back = False
        self.size_letters: set[str] = set()
        self.transposed: dict[str, Expr] = {}  # the bold or capital names that are written transposed
        self.extents: dict[Symbol, Size] = {}  # how far each index runs
        self.opaque_shapes: dict[str, Shape] = {}
        self.obstacles: dict[str, str] = {}  # why each opaque term is opaque
        self.dummies: dict[str, Symbol] = {}  # the variable of each opaque sum or integral
        self.functions: dict[str, Named] = {}
        self.unfolding: list[str] = []
        self.averaging = 0
        self.random_matters = True
        self.assumed = 0  # counts guesses and choices, so that a meaning that rests on none can be kept
        self.nodes = 0
        self.copies = 0

    @abstractmethod
    def value(self, syntax: Syntax) -> Expr:
        """The meaning of a parse."""

    @property
    def usage(self) -> Usage:
        self.assumed += 1
        return self.setting.usage.ready()

    @property
    def undeclared(self) -> frozenset[str]:
        """The variables met so far that no declaration speaks of."""
        return frozenset(
            [*self.guessed, *self.families, *(key for key in self.inferred if key in self.symbols or "#" in key)]
        )

    def choose(self, topic: str, *options: str, weak: bool = False) -> int:
        self.assumed += 1
        self.ambiguities.setdefault(topic, Ambiguity(options, weak))
        return min(self.choices.get(topic, 0), len(options) - 1)

    def entry(self, key: str) -> Entry | None:
        entry = self.scope.entries.get(key)
        if entry is not None and entry.declared and not entry.others:
            return entry
        if entry is None or not (entry.declared or entry.definition or entry.law):
            if key in self.scope.former and self._sections() == 1:
                entry = self.scope.former[key]
            later = self.setting.ahead(key)
            useful = later is not None and (entry is None or later.definition is not None or later.law is not None)
            useful &= entry is None or entry is not self.scope.former.get(key)
            if useful and not self.choose("ahead", "", "names do not yet have the meaning given to them later"):
                entry, self.looked_ahead = later, True
        if entry is None:
            return None
        if entry.others:
            versions = (entry, *entry.others)
            entry = versions[self.choose("version " + key, "", *[f"{key} as stated elsewhere"] * len(entry.others))]
        if not entry.declared and entry.section < self.setting.section:
            if self._sections() == 2:
                return None
            self.looked_back |= entry.definition is not None
        self.assumed += 1
        if not entry.declared:
            self.inferred[key] = entry
        return entry

    def _sections(self) -> int:
        ways = "", "letters mean what they did in earlier sections", "letters do not mean what they did earlier"
        return self.choose("sections", *ways)

    def knows(self, key: str) -> bool:
        return key in self.frame.locals or key in self.frame.shadows or self.entry(key) is not None

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def with_locals(self, names: Mapping[str, Expr]) -> Frame:
        return self.frame._replace(locals={**self.frame.locals, **names})

    def with_shadows(self, names: Mapping[str, Expr]) -> Frame:
        if not names:
            return self.frame
        visible = {key: value for key, value in self.frame.locals.items() if key not in names}
        return Frame(visible, {**self.frame.shadows, **names}, {})

    def size(self, syntax: Syntax) -> Size:
        """A size as written in a shape."""
        syntax = syntax.unwrapped
        if syntax.kind is Kind.NUMBER and syntax.text.isdecimal() and int(syntax.text):
            return Size.of(int(syntax.text))
        if syntax.kind is Kind.NEGATION:
            return Size.of(0) - self.size(syntax.children[0])
        if syntax.kind in (Kind.SUM, Kind.RUN):
            result = Size.of(int(syntax.kind is Kind.RUN))
            for part in syntax.children:
                if part.text != "\\cdot":
                    result = result * self.size(part) if syntax.kind is Kind.RUN else result + self.size(part)
            return result
        if syntax.kind is Kind.SUP and syntax.children[1].key == "2":
            return self.size(syntax.children[0]) * self.size(syntax.children[0])
        if not is_name(syntax) or is_operator(syntax.core) or syntax.key == "\\mathrm{dim}":
            raise NotUnderstood(f"{syntax.key} is not a size", syntax.span)
        entry = self.scope.entries.get(syntax.key)
        if entry and entry.definition and syntax.key not in self.unfolding:
            with suppress(NotUnderstood), self.unfold(syntax.key):  # a size such as r = rank(A) stays a letter
                return self.size(entry.definition.body)
        equal = (topic.split(" = ") for topic, way in self.choices.items() if way and " = " in topic)
        letter = next((pair[1] for pair in equal if pair[0] == syntax.key), syntax.key)
        self.size_letters.add(letter)
        return Size.of(letter)

    @contextmanager
    def unfold(self, key: str) -> Iterator[None]:
        if key in self.unfolding:
            raise NotUnderstood(f"{key.removesuffix('()')} is defined through itself")
        self.unfolding.append(key)
        try:
            yield
        finally:
            self.unfolding.pop()

    def fit(self, expression: Expr) -> Expr:
        return self.sizes.fit(expression)

    def open_shape(self, firmness: Firmness = Firmness.SOFT) -> Shape:
        return Shape(self.sizes.new(firmness), self.sizes.new(firmness))

    def is_open(self, expression: Expr) -> bool:
        """Whether nothing yet tells if it is a scalar."""
        return all(self.sizes.firmness_of(size) is Firmness.SOFT for size in expression.shape)

    def shaped(self, expression: Expr, shape: Shape) -> Expr:
        """Gives it the shape if it can take it; if not, the node that needs the shape complains."""
        if isinstance(expression, Number) and not expression.value and shape != SCALAR:
            return self.fit(Filled(0, shape, span=expression.span))
        self.sizes.unify_shapes(expression.shape, shape)
        return self.fit(expression)

    def scalar(self, syntax: Syntax) -> Expr:
        return self.shaped(self.value(syntax), SCALAR)

    def closed(self, expression: Expr) -> Expr:
        """An expression of which nothing is known is taken for a scalar."""
        return self.shaped(expression, SCALAR) if self.is_open(expression) else self.fit(expression)

    def square(self, expression: Expr, firmness: Firmness = Firmness.SOFT) -> Expr:
        rows, columns = expression.shape
        stated = any(symbol.name in self.inferred and symbol.shape == expression.shape for symbol in expression.free)
        if not self.sizes.unify(rows, columns) and stated and rows.letter and columns.letter:
            self.choose(f"{columns} = {rows}", "", f"{columns} = {rows}")
        self.sizes.stiffen(rows, firmness)
        return self.fit(expression)

    def column(self, expression: Expr, firmness: Firmness = Firmness.SOFT) -> Expr:
        self.sizes.unify(expression.shape.columns, ONE)
        self.sizes.stiffen(expression.shape.rows, firmness)
        return self.fit(expression)

    def alike(self, expressions: Sequence[Expr]) -> tuple[Expr, ...]:
        """Of one shape, where they can be; a written 0 takes the shape of the others."""
        model = next((e for e in expressions if not isinstance(e, Number) or e.value), expressions[0])
        return tuple(map(self.fit, [self.shaped(expression, model.shape) for expression in expressions]))

    def fresh(self, name: str, shape: Shape) -> Symbol:
        self.copies += 1
        return Symbol(name, shape, copy=self.copies)
