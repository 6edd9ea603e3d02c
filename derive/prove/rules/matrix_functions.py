"""Powers, roots, pseudo-inverses, ranks, extreme eigenvalues and norms of matrices."""

from collections.abc import Hashable

from flint import fmpq

from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import (
    has_full_column_rank,
    is_invertible,
    is_semidefinite,
    note_semidefinite,
    primitive,
)
from derive.prove.rules.matrices import argument_of, function_of, inverse, is_symmetric, kronecker_factors, unconjugated
from derive.prove.rules.powers import HALF, absolute, power, root, tidied, whole_part
from derive.prove.rules.signs import NONNEGATIVE, NONPOSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, World
from derive.tree import NormKind, Property
lazy from derive.prove.rules.structure import kronecker

MAX_POWER = 64


def matrix_power(world: World, matrix: Matrix, exponent: fmpq, given: Condition | bool = False) -> Matrix:
    if abs(exponent.p) > MAX_POWER or exponent.q > MAX_POWER:
        raise Abandoned(f"the exponent of a matrix is above {MAX_POWER}")
    if exponent.q != 1:
        matrix = matrix_root(world, matrix, int(exponent.q), given)
    if exponent < 0:
        matrix = inverse(world, matrix, given)
    result = world.identity(matrix.shape.rows)
    for _ in range(abs(int(exponent.p))):
        result *= matrix
    return result


def symbolic_power(world: World, matrix: Matrix, exponent: Scalar) -> Matrix:
    """A letter for the least power that is surely not negative, times the rest."""
    if (number := exponent.constant) is not None:
        return matrix_power(world, matrix, number)
    matrix, whole = tidied(world, matrix), whole_part(exponent)
    spare = next(
        (k for k in range(min(whole + 2, MAX_POWER), -1, -1) if world.signs.shows(exponent - k, NONNEGATIVE)), None
    )
    if spare is None or not world.is_integer(exponent):
        raise Stuck("the exponent of a matrix is not known to be a natural number")
    if not any(matrix.terms):
        return world.lift(power(world, matrix.scalar, exponent), matrix.shape)
    if turned := unconjugated(world, matrix):
        return turned[0] * symbolic_power(world, turned[1], exponent) * turned[2]
    symmetric, count = is_symmetric(world, matrix), world.lift(exponent - spare)
    if (turned_over := world.interned.get(("iterate", None, (matrix.T, count), matrix.shape))) is not None:
        value = turned_over.value.T
    else:
        value = world.atom("iterate", matrix, count, shape=matrix.shape, symmetric=symmetric).value
    world.add_fact(value * matrix - matrix * value)
    return value * matrix_power(world, matrix, fmpq(spare))


def matrix_root(world: World, matrix: Matrix, order: int, given: Condition | bool) -> Matrix:
    matrix = tidied(world, matrix)
    if not is_semidefinite(world, matrix):
        world.grant(matrix, given)
        note_semidefinite(world, matrix)
    if not matrix:
        return matrix
    content, rest = primitive(matrix)
    if world.is_positive(content) and content != ONE:
        return matrix_root(world, rest, order, True) * root(world, content, fmpq(1, order))
    if matrix.terms.keys() == {""}:
        return world.lift(power(world, content, Scalar.of(fmpq(1, order)), True), matrix.shape)
    if (
        len(word := min(rest.terms)) == len(rest.terms) == 1
        and content == ONE
        and world.letters[word].kind == "inverse"
    ):
        return inverse(world, matrix_root(world, argument_of(world, word), order, True), True)
    if (factors := kronecker_factors(world, matrix)) and all(is_semidefinite(world, factor) for factor in factors):
        return kronecker(world, *(matrix_root(world, factor, order, True) for factor in factors))
    if turned := unconjugated(world, matrix, orthogonal=True):
        return turned[0] * matrix_root(world, turned[1], order, True) * turned[2]
    if (
        content == ONE
        and len(rest.terms) == 1
        and word == word[: len(word) // order] * order
        and is_semidefinite(world, base := world.word(word[: len(word) // order]))
    ):
        return base
    count = len(world.atoms)
    atom = world.atom("root", matrix, label=fmpq(1, order), shape=matrix.shape, symmetric=True)
    if atom.code >= count:
        world.add_fact(matrix_power(world, atom.value, fmpq(order)) - matrix)
        world.add_fact(atom.value * matrix - matrix * atom.value)
    if is_invertible(world, matrix):
        world.add_traits(atom.letter, Property.INVERTIBLE)
    return atom.value


def pseudoinverse(world: World, matrix: Matrix) -> Matrix:
    matrix = tidied(world, matrix)
    if not matrix:
        return matrix.T
    if matrix.shape.is_square and is_invertible(world, matrix):
        return inverse(world, matrix)
    if is_invertible(world, gram := world.reduced(matrix.T * matrix)):
        return inverse(world, gram) * matrix.T
    if is_invertible(world, gram := world.reduced(matrix * matrix.T)):
        return matrix.T * inverse(world, gram)
    if matrix.is_scalar:
        return world.atom("pseudoinverse", matrix).value
    world.cite(Theorem.PENROSE)
    if len(matrix.terms) == 1 and any(world.shapes[letter].is_vector for letter in min(matrix.terms)):
        size = world.reduced_scalar(world.trace(matrix.T * matrix))
        if world.is_nonzero(size):  # it has rank one
            return matrix.T * (ONE / size)
    if factors := kronecker_factors(world, matrix):
        return kronecker(world, *(pseudoinverse(world, factor) for factor in factors))
    if (
        len(word := min(matrix.terms)) == len(matrix.terms) == 1
        and world.letters[word].kind == "pseudoinverse"
        and world.is_nonzero(matrix.terms[word])
    ):
        return argument_of(world, word) * (ONE / matrix.terms[word])
    word = min(matrix.terms)
    if matrix.terms == {word: ONE} and len(word) % 2 == 0 and word == world.transposed(word):
        half = pseudoinverse(world, world.word(word[len(word) // 2 :]))
        return half * half.T
    value, atom = function_of(world, "pseudoinverse", matrix)
    if atom:
        world.add_fact(matrix * value * matrix - matrix)
        world.add_fact(value * matrix * value - value)
        world.add_fact(matrix * value - (matrix * value).T)
        world.add_fact(value * matrix - (value * matrix).T)
    return value


def rank(world: World, matrix: Matrix) -> Scalar:
    matrix = tidied(world, matrix)
    if not matrix:
        return ZERO
    if matrix.shape.is_square and is_invertible(world, matrix):
        return world.size(matrix.shape.rows)
    if matrix.shape.is_square and not tidied(world, matrix * matrix - matrix):
        return world.trace(matrix)
    if factors := kronecker_factors(world, matrix):
        return rank(world, factors[0]) * rank(world, factors[1])
    if ("pseudoinverse", None, (matrix,), matrix.shape.transposed) in world.interned:
        return world.trace(matrix * pseudoinverse(world, matrix))
    if world.is_nonzero(primitive(matrix)[0]):
        matrix = primitive(matrix)[1]
    if list(matrix.terms.values()) == [ONE] and (word := min(matrix.terms)):
        for side in (word, world.transposed(word)):
            if has_full_column_rank(world, side[0]):
                return rank(world, world.word(side[1:])) if side[1:] else world.size(world.shapes[side].columns)
        if len(word) % 2 == 0 and word == world.transposed(word):
            return rank(world, world.word(word[: len(word) // 2]))
    return world.atom("rank", min(matrix, matrix.T, key=lambda side: sorted(side.terms))).value.scalar


def eigenvalue(world: World, matrix: Matrix, largest: bool, given: Condition | bool = False) -> Scalar:
    matrix = tidied(world, matrix)
    if not is_symmetric(world, matrix):
        world.grant(matrix, given)
        world.add_fact(matrix - matrix.T)
    if world.facts and len(matrix.terms) <= 2 and not world.reduced(matrix * matrix - matrix):
        ones = world.reduced_scalar(world.trace(matrix))
        if world.is_positive(ones if largest else world.size(matrix.shape.rows) - ones):
            return ONE if largest else ZERO
    shift = matrix.scalar
    if not (matrix := matrix - world.lift(shift, matrix.shape)):
        return shift
    if turned := unconjugated(world, matrix, orthogonal=True):
        return shift + eigenvalue(world, turned[1], largest, True)
    content, rest = primitive(matrix)
    signed = world.signs.shows(content, NONNEGATIVE) or world.signs.shows(content, NONPOSITIVE)
    if not signed or not (rest == rest.T or world.is_nonzero(content)):
        content, rest = ONE, matrix
    return shift + content * _extreme(world, rest, largest == world.signs.shows(content, NONNEGATIVE))


def _extreme(world: World, matrix: Matrix, largest: bool) -> Scalar:
    word = min(matrix.terms)
    if matrix.terms == {word: ONE} and is_semidefinite(world, matrix):
        if len(word) == 1 and world.letters[word].kind == "inverse":
            return world.divide(ONE, eigenvalue(world, argument_of(world, word), not largest, True))
        if (factors := kronecker_factors(world, matrix)) and all(is_semidefinite(world, f) for f in factors):
            return eigenvalue(world, factors[0], largest, True) * eigenvalue(world, factors[1], largest, True)
        half = word[len(word) // 2 :]
        if word == half * 2 and is_semidefinite(world, world.word(half)):
            return eigenvalue(world, world.word(half), largest, True) ** 2
        if largest and len(word) % 2 == 0 and word == world.transposed(word):
            # XᵀX and XXᵀ share their largest eigenvalue.
            other = world.reduced(world.word(half + word[: len(half)]))
            if (len(min(other.terms, default="")), min(other.terms, default="")) < (len(word), word) and len(
                other.terms
            ) == 1:
                return other.scalar if other.is_scalar else eigenvalue(world, other, True, True)
    return world.atom("largest" if largest else "smallest", matrix).value.scalar


def induced_norm(world: World, matrix: Matrix, kind: Hashable) -> Scalar:
    if not (matrix := tidied(world, matrix)):
        return ZERO
    if kind is NormKind.TWO:
        return power(world, eigenvalue(world, matrix.T * matrix, True), Scalar.of(HALF), True)
    if kind is NormKind.NUCLEAR and is_semidefinite(world, matrix):
        return world.trace(matrix)
    content, rest = primitive(matrix)
    return absolute(world, content) * world.atom("norm", rest, label=kind).value.scalar
