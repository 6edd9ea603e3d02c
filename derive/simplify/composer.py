"""Writes a normal form in the shortest way that a bounded search finds."""

from collections.abc import Iterator, Sequence

from derive import tree as t
from derive.prove.express import Writer
from derive.prove.kernel.scalars import ONE, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.structure import units
from derive.prove.rules.world import World
from derive.simplify.cost import cost
from derive.simplify.inverses import inverse_pieces
from derive.simplify.pieces import Piece, ratio
from derive.simplify.products import Products
from derive.simplify.scalars import HALF, Scalars, Term, common_factor, divided
from derive.tree import Expr, Function

SEARCH_STEPS = 40_000
MAX_WRITTEN_OUT = 6


def _is_small(size: t.Size) -> bool:
    return size.constant is not None and size.constant <= MAX_WRITTEN_OUT


class Composer(Writer):
    """A `Writer` that searches, for the whole and for the argument of each function in it."""

    def __init__(self, world: World, pieces: Sequence[Piece]) -> None:
        super().__init__(world)
        self.last_step = world.steps + SEARCH_STEPS
        self.pieces = [piece for piece in pieces if not piece.value.is_scalar]
        self.made: dict[Atom, list[Piece]] = {}
        self.products = Products(self)
        # The user's aᵀx is not to come back as xᵀa.
        self.inner_products = {p.value: p.written for p in pieces if isinstance(p.written, t.Product)}
        self.scalars = Scalars(self, [piece for piece in pieces if piece.value.is_scalar])

    @property
    def has_time(self) -> bool:
        return self.world.steps < self.last_step

    def matrix(self, value: Matrix) -> Expr:
        if not value:
            return t.zero(value.shape)
        if value.is_scalar:
            return self.scalar(value.scalar)
        if all(map(_is_small, value.shape)) and any(atom.kind == "part" for atom in value.atoms):
            return self._written_out(value)
        return self.scalars.summed(self.products.terms(value))

    def _written_out(self, value: Matrix) -> Expr:
        rows, columns = (units(self.world, size) for size in value.shape)
        grid = [[self.world.reduced(row.T * value * column).scalar for column in columns] for row in rows]
        common = common_factor([entry for line in grid for entry in line if entry] or [ONE])
        choices = [
            self.scalars.scaled(
                Term(scale, t.Blocks(tuple(tuple(self.scalar(x / scale) for x in line) for line in grid)))
            )
            for scale in (ONE, common, -common)
        ]
        return min(choices, key=cost)

    def scalar(self, value: Scalar) -> Expr:
        return self.scalars.written(value)

    def atom(self, atom: Atom) -> Expr:
        if atom.code not in self.done and atom.kind == "power" and atom.arguments[1].scalar == HALF:
            self.done[atom.code] = self.root(atom.arguments[0].scalar)
        if atom.kind == "trace" and atom.value in self.inner_products:
            return self.inner_products[atom.value]
        return super().atom(atom)

    def root(self, value: Scalar) -> Expr:
        number, factors = factored(value)
        if number == 1 and [count for _, count in factors] == [2]:
            return t.Call(Function.ABS, (self.scalar(factors[0][0]),))
        match written := self.scalar(value):
            case t.Power(t.Norm() as norm, t.Number(2)):
                return norm
        return t.Call(Function.SQRT, (written,))

    def stand_in(self, piece: Piece) -> Atom:
        """A new atom that is written as the piece."""
        atom = self.world.atom("piece", label=piece.written)
        self.done[atom.code] = piece.written
        return atom

    def letter(self, letter: str) -> Piece:
        atom = self.world.letters[letter]
        piece = Piece(self.atom(atom), atom.value)
        return piece if letter == atom.letter else piece.T

    def own_piece(self, value: Matrix) -> Piece | None:
        """The cheapest of the user's pieces that is a multiple of the value."""
        multiples = (side for piece in self.pieces for side in (piece, piece.T) if ratio(value, side.value))
        return next((piece for piece in multiples if self.world.is_nonzero(ratio(value, piece.value))), None)

    def factor(self, value: Matrix) -> Piece:
        """A multiple of the value, without a scalar in front and with few minus signs."""
        if value.shape.is_vector and not value.shape.is_column:
            return self.factor(value.T).T
        terms = self.products.terms(value)
        common = common_factor([term.factor for term in terms])
        common = common if self.world.is_nonzero(common) else ONE
        choices = [Piece(self.scalars.added(divided(terms, s)), value * (ONE / s)) for s in (common, -common)]
        own = self.own_piece(value)
        return min([own, *choices] if own else choices, key=lambda piece: cost(piece.written))

    def pieces_for(self, word: str) -> list[Piece]:
        """The cheapest piece for each value that may help to spell the word."""
        made = [piece for letter in dict.fromkeys(word) for piece in self._made_of(self.world.letters[letter])]
        entries = [*self._entries(word), *self._entries(self.world.transposed(word))]
        best: dict[Matrix, Piece] = {}
        both = [*self.pieces, *made, *entries]
        for piece in sorted([*both, *(piece.T for piece in both)], key=lambda piece: cost(piece.written)):
            if piece.value:
                known = best.setdefault(piece.value, piece)
                best[piece.value] = known if known.undo else known._replace(undo=piece.undo)
        return sorted(best.values(), key=lambda piece: -len(piece.value.terms))

    def _made_of(self, atom: Atom) -> list[Piece]:
        if atom not in self.made:
            self.made[atom] = []
            if atom.kind == "inverse":
                self.made[atom] = list(inverse_pieces(self, atom.arguments[0], atom.value))
        return self.made[atom]

    def _entries(self, word: str) -> Iterator[Piece]:
        """A letter times a column of the identity, as a column of that letter."""
        for letter, unit in zip(word, word[1:], strict=False):
            match self.letter(unit).written:
                case t.Entry(t.Identity(), None, index):
                    matrix = self.letter(letter).written
                    row = isinstance(matrix, t.Transpose) and t.Transpose(t.Entry(matrix.operand, index, None))
                    yield Piece(row or t.Entry(matrix, None, index), self.world.word(letter + unit))
