"""Writes a sum of words as few and short products of pieces.

The longest word is spelt with pieces that each contain a part of it. Multiplied out, such a product also accounts
for other words: (Ax - b)xᵀ spells Axxᵀ, and takes bxᵀ with it. What remains is written in the same way.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from derive import tree as t
from derive.prove.kernel.scalars import Scalar
from derive.prove.kernel.words import Matrix
from derive.simplify.cost import NAME, cost
from derive.simplify.pieces import Piece
from derive.simplify.scalars import Term, raised
lazy from derive.simplify.composer import Composer

MAX_SPELLINGS = 120
MAX_WORDS = 16
BRANCHES = 3

Words = dict[str, Scalar]


class Products:
    """The words of a scalar are those of its traces and inner products."""

    def __init__(self, composer: Composer) -> None:
        self.composer, self.world = composer, composer.world
        self.values: dict[tuple[Piece, ...], Matrix] = {}
        self.done: dict[Matrix, list[Term]] = {}

    def words(self, value: Matrix) -> Words:
        if not value.is_scalar:
            return value.terms
        traces = [code for code in value.scalar.atoms if self.world.atoms[code].kind == "trace"]
        if not set(traces).isdisjoint(value.scalar.denominator.atoms):
            return {"": value.scalar}
        groups = value.scalar.collected(traces)
        words, rest = {}, value.scalar
        for code in traces:
            (monomial,) = Scalar.atom(code).top
            if monomial in groups:
                words[str(self.world.atoms[code].label)] = groups[monomial]
                rest -= groups[monomial] * Scalar.atom(code)
        return {**words, "": rest} if rest else words

    def terms(self, value: Matrix) -> list[Term]:
        if value not in self.done:
            self.done[value] = self._terms(value)
        return self.done[value]

    def _terms(self, value: Matrix) -> list[Term]:
        if not (words := self.words(value)):
            return []
        if not (pivot := max(words, key=len)):
            return [Term(words[""], None if value.is_scalar else t.Identity(value.shape.rows))]
        steps: dict[Matrix, tuple[int, Term]] = {}
        for product in self._candidates(value, words, pivot):
            whole = self._value(product, value.is_scalar)
            if not (share := self.words(whole).get(pivot)):
                continue
            factor = words[pivot] / share
            rest = value - whole * factor
            left = self.words(rest)
            if len(left) < len(words) and self.world.is_nonzero(factor.denominator):
                body = self._written(product, value.is_scalar)
                weight = cost(self.composer.scalars.added([Term(factor, body)]))
                guess = weight + sum(2 * NAME * (len(word) + 1) for word in left)
                if rest not in steps or guess < steps[rest][0]:
                    steps[rest] = guess, Term(factor, body)
        if not steps:
            return [Term(factor, self._plain(word, value)) for word, factor in words.items()]
        best = sorted(steps, key=lambda rest: steps[rest][0])[: BRANCHES if self.composer.has_time else 1]
        choices = [[steps[rest][1], *self.terms(rest)] for rest in best]
        return min(choices, key=lambda terms: cost(self.composer.scalars.summed(terms)))

    def _plain(self, word: str, whole: Matrix) -> t.Expr | None:
        if not word:
            return None if whole.is_scalar else t.Identity(whole.shape.rows)
        return self._written(tuple(map(self.composer.letter, word)), whole.is_scalar)

    def _candidates(self, value: Matrix, words: Words, pivot: str) -> Iterator[tuple[Piece, ...]]:
        yield tuple(map(self.composer.letter, pivot))
        if not self.composer.has_time or len(words) > MAX_WORDS:
            return
        pieces = self.composer.pieces_for(pivot)
        cyclic = value.is_scalar and not self.world.shape_of(pivot).is_scalar
        for piece in pieces:
            if piece.value.shape == value.shape or (cyclic and piece.value.shape.is_square):
                yield (piece,)
            if piece.undo and piece.value.shape.columns == value.shape.rows and not value.is_scalar:
                yield from self._over(piece, piece.undo, value)
        turns = self.world.orientations(pivot) if value.is_scalar else [pivot]
        for word in dict.fromkeys(turns[: len(pivot)] if cyclic else turns):
            yield from self._spellings(word, pieces)
            for factor in self._common_factors(word, words, value.is_scalar):
                own = [factor, factor.T]
                yield from (p for p in self._spellings(word, own + pieces) if any(piece in own for piece in p))

    def _over(self, inverse: Piece, undo: Matrix, value: Matrix) -> Iterator[tuple[Piece, ...]]:
        """The whole on a common denominator, if that leaves none in the numerator."""
        own = {atom for atom in inverse.value.atoms if atom.kind == "inverse"} - set(undo.atoms)
        if own and (numerator := self.world.reduced(undo * value)) and own.isdisjoint(numerator.atoms):
            yield inverse, self.composer.factor(numerator)

    def _spellings(self, word: str, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, ...]]:
        usable = [(part, piece) for piece in pieces for part in piece.value.terms if part and part in word]
        usable += [(letter, self.composer.letter(letter)) for letter in dict.fromkeys(word)]
        usable = list(dict.fromkeys(usable))

        def spelt(rest: str) -> Iterator[tuple[Piece, ...]]:
            if not rest:
                yield ()
            for part, piece in usable:
                if rest.startswith(part):
                    yield from ((piece, *tail) for tail in spelt(rest[len(part) :]))

        return (product for product in islice(spelt(word), MAX_SPELLINGS) if self.composer.has_time)

    def _common_factors(self, word: str, words: Words, scalar: bool) -> Iterator[Piece]:
        """The sums that stand between a start and an end which the word shares with others."""
        world, seen = self.world, set[frozenset[str]]()
        cuts = [(start, end) for start in range(len(word) + 1) for end in range(len(word) + 1 - start) if start or end]
        for start, end in sorted(cuts, key=sum, reverse=True):
            head, tail, middles = word[:start], word[len(word) - end :], dict[str, str]()
            for other in words:
                for turned in world.orientations(other) if scalar and other else (other,):
                    fits = len(turned) >= start + end and turned.startswith(head) and turned.endswith(tail)
                    if fits and (not scalar or world.shape_of(turned) == world.shape_of(word)):
                        middles.setdefault(other, turned[start : len(turned) - end])
            if len(middles) < 2 or (frozenset(middles) in seen and head != world.transposed(tail)):
                continue
            seen.add(frozenset(middles))
            if (shape := world.shape_of(max(middles.values(), key=len))).is_scalar:
                continue
            factors = [{middle: words[other] for other, middle in middles.items()}]
            if scalar:
                # In a square, each cross term stands for itself and its transpose.
                halved = {m: words[o] / (1 if o == world.transposed(o) else 2) for o, m in middles.items()}
                factors.append(halved)
            yield from dict.fromkeys(self.composer.factor(Matrix(world, shape, terms)) for terms in factors)

    def _product(self, pieces: tuple[Piece, ...]) -> Matrix:
        if pieces not in self.values:
            value = pieces[-1].value
            self.values[pieces] = self.world.reduced(self._product(pieces[:-1]) * value) if pieces[1:] else value
        return self.values[pieces]

    def _value(self, pieces: tuple[Piece, ...], scalar: bool) -> Matrix:
        value = self._product(pieces)
        return self.world.reduced(self.world.lift(self.world.trace(value))) if scalar else value

    def _written(self, pieces: tuple[Piece, ...], scalar: bool) -> t.Expr:
        half = pieces[len(pieces) // 2 :]
        mirrored = [piece.value.T for piece in reversed(half)] == [piece.value for piece in pieces[: len(pieces) // 2]]
        if scalar and mirrored and half[-1].value.shape.is_column and not any(p.undo for p in half):
            return t.Power(t.Norm(self._written(half, False)), t.number(2))
        factors = self._gathered([part for piece in pieces for part in piece.factors or (piece,)])
        if not scalar or t.multiply(*factors).shape.is_scalar:
            return t.multiply(*factors)
        return min((t.trace(t.multiply(*factors[at:], *factors[:at])) for at in range(len(factors))), key=cost)

    def _gathered(self, pieces: list[Piece]) -> list[t.Expr]:
        """Equal factors as one power, where they commute with what stands between them."""
        runs: list[list[Piece]] = []
        for piece in pieces:
            for run in reversed(runs):
                if run[0].value == piece.value and piece.value.shape.is_square:
                    run.append(piece)
                    break
                if not self._commute(run[0], piece):
                    runs.append([piece])
                    break
            else:
                runs.append([piece])
        return [raised(run[0].written, len(run)) for run in runs]

    def _commute(self, first: Piece, second: Piece) -> bool:
        if not (first.value.shape.is_square and first.value.shape == second.value.shape):
            return False
        return self._product((first, second)) == self._product((second, first))
