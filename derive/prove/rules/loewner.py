"""Showing that a matrix is positive semidefinite or definite, by taking away matrices that are."""

from collections.abc import Hashable, Iterator
from itertools import islice

from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Matrix
from derive.prove.rules.bounds import note_derived_orders
from derive.prove.rules.definite import matrix_signs, word_signs
from derive.prove.rules.equality import remainder_of, vanishes
from derive.prove.rules.matrices import inverse, is_symmetric
from derive.prove.rules.powers import tidied
from derive.prove.rules.signs import ANY, NONNEGATIVE, POSITIVE, SAID
from derive.prove.rules.spectral import has_spectrum
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import ONE as UNIT_SIZE
lazy from derive.prove.rules.blocks import pivots
lazy from derive.prove.rules.orders import shown

MAX_TERMS = 16
MAX_DEPTH = 3
MAX_BRANCHES = 4


def is_definite(world: World, matrix: Matrix, wanted: int, solver: bool = False) -> bool:
    """Whether the matrix is symmetric, with eigenvalues of the wanted signs."""
    if matrix.is_scalar:
        return shown(world, matrix.scalar, wanted)
    note_derived_orders(world, matrix)
    if _plainly(world, matrix, wanted) or _by_subtracting(world, matrix, wanted, MAX_DEPTH):
        return True
    if world.cuts and _by_schur(world, matrix, wanted):
        return True
    if (reduced := remainder_of(world, matrix)) != matrix and (
        _plainly(world, reduced, wanted) or _by_subtracting(world, reduced, wanted, MAX_DEPTH)
    ):
        return True
    if (
        len(reduced.terms) <= MAX_TERMS
        and vanishes(world, reduced - reduced.T)
        and _by_own_square(world, reduced, wanted)
    ):
        return True
    return solver and has_spectrum(world, matrix, wanted, solver)


def _by_schur(world: World, matrix: Matrix, wanted: int) -> bool:
    for first, second in pivots(world, matrix) if is_symmetric(world, matrix) else ():
        pivot, corner, rest = (
            tidied(world, a.T * matrix * b) for a, b in ((first, first), (first, second), (second, second))
        )
        if is_definite(world, pivot, POSITIVE if corner else wanted):
            world.cite(Theorem.SCHUR)
            if is_definite(world, rest - corner.T * inverse(world, pivot, True) * corner if corner else rest, wanted):
                return True
    return False


def _plainly(world: World, matrix: Matrix, wanted: int) -> bool:
    if not matrix_signs(world, matrix) & ~wanted:
        if matrix:
            world.tell(f"Each term of $#1$ is semidefinite, so its eigenvalues are {SAID[wanted]}.", matrix)
        return True
    return has_spectrum(world, matrix, wanted)


def _by_subtracting(world: World, matrix: Matrix, wanted: int, depth: int) -> bool:
    if not depth or len(matrix.terms) > MAX_TERMS:
        return False
    for part, source in islice(_semidefinite_parts(world, matrix), MAX_BRANCHES):
        start, rest = len(world.story), world.reduced(matrix - part)
        world.tell("The matrix $#1$ is positive semidefinite; take it away.", part)
        if not matrix_signs(world, rest) & ~wanted or _by_subtracting(world, rest, wanted, depth - 1):
            world.uses[source] = None
            return True
        del world.story[start:]
    return False


def _semidefinite_parts(world: World, matrix: Matrix) -> Iterator[tuple[Matrix, Hashable]]:
    """Semidefinite matrices that share a term with this one: congruences of known orders, and completed squares."""
    for word in sorted(matrix.terms, key=len, reverse=True):
        factor = matrix.terms[word]
        if word != world.transposed(word):
            continue
        for cut in range(len(word) // 2 + 1):
            outer, middle = world.word(word[len(word) - cut :]), word[cut : len(word) - cut]
            for known, _, source in list(world.orders):
                if middle in known.terms and known.shape.rows == (outer.shape.rows if cut else matrix.shape.rows):
                    ratio = factor / known.terms[middle]
                    if world.is_nonzero(ratio.denominator) and world.signs.shows(ratio, NONNEGATIVE):
                        yield outer.T * known * outer * ratio, source
        half = len(word) // 2
        side, middle = word[len(word) - half :], word[half : len(word) - half]
        if word_signs(world, word) != ANY and world.is_positive(factor) and len(middle + side):
            crossing = {
                w.removesuffix(middle + side): c / factor for w, c in matrix.terms.items() if w.endswith(middle + side)
            }
            if len(crossing) > 1:
                row = Matrix(world, matrix.shape._replace(columns=world.shape_of(middle + side).rows), crossing)
                yield row * world.word(middle) * row.T * factor, None
        elif half and world.shapes[side[0]].rows == UNIT_SIZE and world.signs.shows(-factor, NONNEGATIVE):
            row = world.word(side)
            yield (world.lift((row * row.T).scalar, matrix.shape) - row.T * row) * -factor, Theorem.CAUCHY_SCHWARZ
    for known, _, source in list(world.orders):
        for letter in dict.fromkeys(word[0] for word in known.terms if len(word) > 2 and known.shape == matrix.shape):
            if world.letters[letter].kind == "inverse":
                undo = inverse(world, world.word(letter))
                yield undo * known * undo.T, source


def _by_own_square(world: World, matrix: Matrix, wanted: int) -> bool:
    """A symmetric M is semidefinite if cM is M N M, for a semidefinite N, plus something semidefinite."""
    letters = [world.word(atom.letter) for atom in matrix.atoms if atom.shape == matrix.shape]
    weights = [world.lift(ONE), *(inverse(world, a) for a in letters if matrix_signs(world, a) == POSITIVE)]
    scales = [s for factor in matrix.terms.values() for s in (factor, -factor) if world.is_positive(s)]
    for weight in weights:
        for scale in dict.fromkeys([*scales, ONE]):
            start, gap = len(world.story), remainder_of(world, matrix * scale - matrix * weight * matrix)
            world.tell(
                "The matrix $M = #1$ is symmetric, and $#2$ times it is $M N M + #3$ with $N = #4$.",
                matrix,
                world.lift(scale),
                gap,
                world.identity(matrix.shape.rows) * weight,
            )
            if _plainly(world, gap, wanted):
                return True
            del world.story[start:]
    return False
