"""Matrices as sums of words with scalar coefficients.

A letter is one character and a word a string. A row times a column is a scalar, so it leaves the word and becomes a
trace atom in the coefficient. Every atom stands for a value that is defined wherever the claim is.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator

from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.tree import ONE as UNIT_SIZE
from derive.tree import SCALAR, Shape, Size, product_shape

MAX_STEPS = 150_000
GCD_STEPS = 8  # a term over a polynomial denominator costs this much more
MAX_ATOMS = 1500
MAX_WORD = 200

# Letters that can fuse with a neighbour have the higher codes. ASCII is left free for markers.
_FIRST_PLAIN, FIRST_FUSING = "\u1000", "\u4000"


class Atom:
    """An indivisible value: `kind` applied to `arguments`. `free` holds the bound variables that it depends on."""

    __slots__ = ("arguments", "code", "free", "kind", "label", "letter", "shape", "value")
    value: Matrix

    def __init__(self, kind: str, label: Hashable, arguments: tuple[Matrix, ...], shape: Shape, code: int) -> None:
        self.kind, self.label, self.arguments, self.shape, self.code = kind, label, arguments, shape, code
        self.free: frozenset[int] = frozenset()
        self.letter = ""


class Matrix:
    """A 1×1 matrix has only the empty word, which elsewhere is the identity."""

    __slots__ = ("ring", "shape", "terms")

    def __init__(self, ring: Ring, shape: Shape, terms: dict[str, Scalar]) -> None:
        self.ring, self.shape, self.terms = ring, shape, terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Matrix) and self.terms == other.terms and self.shape == other.shape

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Matrix) -> Matrix:
        if self.shape != other.shape:
            raise Abandoned(f"cannot add {self.shape} and {other.shape}")
        return self.ring.collect(self.shape, other.terms.items(), self.terms)

    def __neg__(self) -> Matrix:
        return Matrix(self.ring, self.shape, {word: -factor for word, factor in self.terms.items()})

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def __mul__(self, other: Matrix | Scalar) -> Matrix:
        if isinstance(other, Scalar):
            return self.with_coefficients(lambda factor: factor * other)
        if other.is_scalar or self.is_scalar:
            return self * other.scalar if other.is_scalar else other * self.scalar
        products = ((a + b, x * y) for a, x in self.terms.items() for b, y in other.terms.items())
        return self.ring.collect(product_shape(self.shape, other.shape), self.ring.settled(products))

    def with_coefficients(self, change: Callable[[Scalar], Scalar]) -> Matrix:
        self.ring.spend(sum(len(factor.top) for factor in self.terms.values()))
        return Matrix(self.ring, self.shape, {word: new for word, old in self.terms.items() if (new := change(old))})

    @property
    def is_scalar(self) -> bool:
        return not any(self.terms) and self.shape == SCALAR

    @property
    def scalar(self) -> Scalar:
        """The coefficient of the empty word."""
        return self.terms.get("", ZERO)

    @property
    def T(self) -> Matrix:
        flipped = {self.ring.transposed(word): factor for word, factor in self.terms.items()}
        return Matrix(self.ring, self.shape.transposed, flipped)

    @property
    def atoms(self) -> list[Atom]:
        ring = self.ring
        found = [ring.letters[letter] for word in self.terms for letter in word]
        found += [ring.atoms[code] for factor in self.terms.values() for code in factor.atoms]
        return list(dict.fromkeys(found))

    @property
    def free(self) -> frozenset[int]:
        return frozenset().union(*(atom.free for atom in self.atoms))


class Ring:
    """The atoms of one attempt at a proof, and the products and traces of their words."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.interned: dict[Hashable, Atom] = {}
        self.letters: dict[str, Atom] = {}
        self.shapes: dict[str, Shape] = {}
        self.flips: dict[int, int] = {}
        self.steps = 0
        self._forms: dict[int, str] = {}  # whether each letter is a column, a row or a matrix
        self._settled: dict[str, dict[str, Scalar] | None] = {"": None}
        self._traces: dict[str, Scalar] = {}

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Abandoned(f"the budget of {MAX_STEPS} steps is spent")

    def atom(
        self,
        kind: str,
        *arguments: Matrix,
        label: Hashable = None,
        shape: Shape = SCALAR,
        symmetric: bool = False,
        fusing: bool = False,
    ) -> Atom:
        key = kind, label, arguments, shape
        if key not in self.interned:
            if len(self.atoms) >= MAX_ATOMS:
                raise Abandoned(f"the budget of {MAX_ATOMS} atoms is spent")
            atom = self.interned[key] = Atom(kind, label, arguments, shape, len(self.atoms))
            self.atoms.append(atom)
            atom.free = frozenset().union(*(argument.free for argument in arguments))
            if shape == SCALAR:
                atom.value = self.lift(Scalar.atom(atom.code))
            else:
                atom.letter = self._letter(atom, shape, fusing)
                flipped = atom.letter if symmetric else self._letter(atom, shape.transposed, fusing)
                self.flips.update({ord(atom.letter): ord(flipped), ord(flipped): ord(atom.letter)})
                atom.value = Matrix(self, shape, {atom.letter: ONE})
        return self.interned[key]

    def _letter(self, atom: Atom, shape: Shape, fusing: bool) -> str:
        letter = chr(ord(FIRST_FUSING if fusing else _FIRST_PLAIN) + len(self.letters))
        self.letters[letter], self.shapes[letter] = atom, shape
        self._forms[ord(letter)] = "c" if shape.columns == UNIT_SIZE else "r" if shape.rows == UNIT_SIZE else "m"
        return letter

    def lift(self, value: Scalar, shape: Shape = SCALAR) -> Matrix:
        """The scalar times the identity; with zero, the zero matrix of any shape."""
        return Matrix(self, shape, {"": value} if value else {})

    def transposed(self, word: str) -> str:
        return word[::-1].translate(self.flips)

    def shape_of(self, word: str) -> Shape:
        """The shape of a word that is not empty, after checking that its letters fit."""
        if word not in self.shapes:
            shapes = [self.shapes[letter] for letter in word]
            if any(a.columns != b.rows for a, b in zip(shapes, shapes[1:], strict=False)):
                raise Abandoned("the letters of a word do not fit")
            self.shapes[word] = Shape(shapes[0].rows, shapes[-1].columns)
        return self.shapes[word]

    def word(self, word: str) -> Matrix:
        """The product of the letters. No letters give the scalar 1, which multiplies like any identity."""
        return self.collect(self.shape_of(word) if word else SCALAR, self.settled([(word, ONE)]))

    def collect(
        self, shape: Shape, terms: Iterable[tuple[str, Scalar]], start: dict[str, Scalar] | None = None
    ) -> Matrix:
        total = dict(start or ())
        for word, factor in terms:
            self.spend(len(factor.top) * (GCD_STEPS if factor.bottom else 1))
            if value := total[word] + factor if word in total else factor:
                total[word] = value
            else:
                total.pop(word, None)
        return Matrix(self, shape, total)

    def settled(self, terms: Iterable[tuple[str, Scalar]]) -> Iterator[tuple[str, Scalar]]:
        """The same terms, with neighbours fused and inner products moved to the coefficients."""
        for word, factor in terms:
            if word not in self._settled:
                self._settled[word] = self._settle(word)
            if (parts := self._settled[word]) is None:
                yield word, factor
            else:
                yield from ((part, factor * share) for part, share in parts.items())

    def _settle(self, word: str) -> dict[str, Scalar] | None:
        if len(word) > MAX_WORD:
            raise Abandoned(f"a product has more than {MAX_WORD} factors")
        if max(word) >= FIRST_FUSING:
            for at in range(len(word) - 1):
                if min(word[at : at + 2]) >= FIRST_FUSING and (fused := self.fuse(word[at], word[at + 1])) is not None:
                    return (self.word(word[:at]) * fused * self.word(word[at + 2 :])).terms
        forms = word.translate(self._forms)
        if (start := forms.find("r")) >= 0 and (end := forms.find("c", start) + 1):
            value = self._trace_atom(min(word[start:end], self.transposed(word[start:end])))
            return (self.word(word[:start] + word[end:]) * value).terms
        return None

    def orientations(self, word: str) -> list[str]:
        """The words with the same trace: rotations, and those of the transpose. An inner product is not rotated."""
        turns = range(1 if word[:1].translate(self._forms) == "r" else len(word))
        return [side[at:] + side[:at] for side in (word, self.transposed(word)) for at in turns]

    def trace(self, matrix: Matrix) -> Scalar:
        total = ZERO
        for word, factor in matrix.terms.items():
            if word and word not in self._traces:
                self._traces[word] = self._trace_word(word)
            total += factor * (self._traces[word] if word else self.size(matrix.shape.rows))
        return total

    def _trace_word(self, word: str) -> Scalar:
        if (row := word.translate(self._forms).find("r")) >= 0:
            return self.word(word[row:] + word[:row]).scalar
        if (
            len(word) > 1
            and min(word[0], word[-1]) >= FIRST_FUSING
            and (fused := self.fuse(word[-1], word[0])) is not None
        ):
            return self.trace(fused * self.word(word[1:-1]))
        return self._trace_atom(min(self.orientations(word)))

    def _trace_atom(self, word: str) -> Scalar:
        if max(word) >= FIRST_FUSING and (value := self.structured_trace(word)) is not None:
            return value
        atom = self.atom("trace", label=word)
        atom.free = frozenset().union(*(self.letters[letter].free for letter in word))
        return atom.value.scalar

    def size(self, size: Size) -> Scalar:
        raise NotImplementedError

    def fuse(self, left: str, right: str) -> Matrix | None:
        """The product of two fusing letters, such as blocks or Kronecker factors, where a rule gives it."""
        raise NotImplementedError

    def structured_trace(self, word: str) -> Scalar | None:
        raise NotImplementedError
