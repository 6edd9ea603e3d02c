"""All that one attempt at a proof knows, and the record of what it leaned on."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.facts import Facts
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.signs import ANY, NONZERO, POSITIVE, Signs
from derive.prove.rules.theorems import Theorem
from derive.tree import SCALAR, Expr, LawKind, Property, Relation, Shape, Size, Symbol, size_symbol
lazy from derive.prove.rules.structure import fuse, structured_trace
lazy from derive.prove.rules.symbols import free_symbol


class Declared(NamedTuple):
    """A property of a symbol, as the source of a fact."""

    symbol: Symbol
    property: Property


class Condition(NamedTuple):
    """Something that holds because the claim is defined: a template for the LaTeX of `parts`."""

    template: str
    parts: tuple[Expr | Matrix, ...]


class Order(NamedTuple):
    """A matrix that is known to be positive semidefinite, or definite if `strict`."""

    matrix: Matrix
    strict: bool
    source: Hashable


class Noise(NamedTuple):
    """A bound random variable. A Gaussian one is centred, and has the covariances of its rows and of its columns."""

    atom: Atom
    kind: LawKind
    parameters: tuple[Matrix, ...]


class World(Facts):
    def __init__(self) -> None:
        super().__init__()
        self.signs = Signs(self)
        self.traits: dict[str, Property] = {}
        self.regular: set[Matrix] = set()
        self.orders: list[Order] = []
        self.squares: list[Scalar] = []  # nonnegative by their origin; learnt only when an inequality is at stake
        self.integers: set[int] = set()
        self.upgrades: dict[Symbol, tuple[Property, Hashable]] = {}
        self.symbols: dict[Symbol, Matrix] = {}
        self.aliases: dict[Hashable, Matrix] = {}  # values already given to other forms of a determinant or a sum
        self.cuts: dict[Size, list[Size]] = {}  # where block matrices of each size end their first block
        self.noises: dict[int, Noise] = {}
        self.opening: set[str] = set()  # pairs of letters that are being fused
        self.norms: dict[tuple[Hashable, Matrix], Scalar] = {}  # those met so far, but for the Euclidean
        self.replaced: dict[Symbol, Relation] = {}  # assumptions `name = value` that are used by substituting
        # Nothing may be assumed about a guarded variable, and under the guard None nothing at all.
        self.guards: list[int | None] = []
        self.entrywise = False  # whether small and diagonal matrices are written out in their entries
        self.by_density = False  # whether probabilities are worked out, and not kept for tail bounds
        self.abstract = False  # whether defined names for sums are taken as unknowns
        self.obstacle = ""
        self.uses: dict[Hashable, None] = {}
        self.cites: dict[Theorem, None] = {}
        self.conditions: dict[Condition, None] = {}
        self.story: list[Condition] = []

    def cite(self, theorem: Theorem) -> None:
        self.cites[theorem] = None

    def tell(self, template: str, *parts: Expr | Matrix) -> None:
        self.story.append(Condition(template, parts))

    def size(self, size: Size) -> Scalar:
        total = ZERO
        for monomial, coefficient in size.terms:
            term = Scalar.of(coefficient)
            for letter in monomial:
                term *= self.symbol(size_symbol(letter)).scalar
            total += term
        return total

    def identity(self, size: Size) -> Matrix:
        return self.lift(ONE, Shape(size, size))

    def symbol(self, symbol: Symbol) -> Matrix:
        if symbol not in self.symbols:
            self.symbols[symbol] = free_symbol(self, symbol)
        return self.symbols[symbol]

    def variable(self, name: Hashable, *arguments: Matrix, shape: Shape = SCALAR, symmetric: bool = False) -> Atom:
        """A bound variable. What is learnt about it holds at almost all of the values that its binder gives it."""
        atom = self.atom("variable", *arguments, label=name, shape=shape, symmetric=symmetric)
        atom.free |= {atom.code}
        return atom

    def fresh(self, name: Hashable, *arguments: Matrix, shape: Shape = SCALAR) -> Atom:
        return self.variable((name, len(self.atoms)), *arguments, shape=shape)

    def has(self, letter: str, wanted: Property) -> bool:
        if wanted not in self.traits.get(letter, Property.NONE):
            return False
        label = self.letters[letter].label
        if isinstance(label, Symbol):
            flipped = letter != self.letters[letter].letter
            declared = _transposed(wanted) if flipped else wanted
            if declared in label.properties:
                self.uses[Declared(label, declared)] = None
            elif label in self.upgrades:
                self.uses[self.upgrades[label][1]] = None
        return True

    def add_traits(self, letter: str, traits: Property) -> None:
        if self.shapes[letter].is_square and traits & Property.INVERTIBLE:
            traits |= Property.INVERTIBLE
        for side, added in ((letter, traits), (self.transposed(letter), _transposed(traits))):
            self.traits[side] = self.traits.get(side, Property.NONE) | added
        self.signs.forget()

    def is_nonzero(self, value: Scalar) -> bool:
        return self.signs.shows(value, NONZERO)

    def is_positive(self, value: Scalar) -> bool:
        return self.signs.shows(value, POSITIVE)

    def is_integer(self, value: Scalar) -> bool:
        return value.bottom is None and all(
            c.q == 1 and all(k > 0 and atom in self.integers for atom, k in term) for c, term in value.terms()
        )

    def equate(self, old: Scalar, new: Scalar) -> None:
        if old != new and (known := self.signs.recorded(old)) != ANY:
            self.signs.learn(new, known)

    def grant(self, value: Matrix, given: Condition | bool) -> None:
        """For a condition on `value` that could not be shown: go on only if the claim's being defined gives it."""
        if not given:
            raise Stuck("a side condition could not be shown")
        if self.guards and (None in self.guards or not value.free.isdisjoint(self.guards)):
            raise Stuck("part of it may be undefined on part of its range")
        if isinstance(given, Condition) and not value.free:
            self.conditions[given] = None

    @contextmanager
    def guarding(self, *codes: int | None) -> Iterator[None]:
        outer, self.guards = self.guards, [*self.guards, *codes]
        try:
            yield
        finally:
            self.guards = outer

    def need(self, value: Scalar, signs: int, given: Condition | bool = False) -> None:
        """Make sure of a sign: by showing it, or if it is `given` by the claim's being defined, by assuming it."""
        if not self.signs.shows(value, signs):
            self.grant(self.lift(value), given)
            if not self.signs.of(value) & signs:
                raise Abandoned("it is not defined anywhere")
            self.signs.learn(value, signs)

    def divide(self, top: Scalar, bottom: Scalar, given: Condition | bool = False) -> Scalar:
        self.need(bottom, NONZERO, given)
        return top / bottom

    def fuse(self, left: str, right: str) -> Matrix | None:
        return fuse(self, left, right)

    def structured_trace(self, word: str) -> Scalar | None:
        return structured_trace(self, word)


def _transposed(traits: Property) -> Property:
    kept = traits & (Property.POSITIVE_SEMIDEFINITE | Property.POSITIVE | Property.IDEMPOTENT)
    for one, other in (
        (Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK),
        (Property.UPPER_TRIANGULAR, Property.LOWER_TRIANGULAR),
    ):
        kept |= (other if one in traits else Property.NONE) | (one if other in traits else Property.NONE)
    return kept | Property.ORTHOGONAL if Property.ORTHOGONAL in traits else kept
