"""Inverses and determinants of matrices that are written out, partitioned, diagonal, or Kronecker products."""

from collections.abc import Iterator

from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import is_invertible
from derive.prove.rules.matrices import Grid, cofactor, determinant, inverse, is_triangular, kronecker_factors, laplace
from derive.prove.rules.powers import power, tidied
from derive.prove.rules.structure import blocks, entries, explicit_size, kronecker, partition, unit
from derive.prove.rules.sums import by_rows, product
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World

MAX_EXPANDED = 5


def _grid(world: World, matrix: Matrix) -> Grid | None:
    if 0 < explicit_size(matrix.shape.rows) <= MAX_EXPANDED and all(
        world.letters[letter].kind == "part" for word in matrix.terms for letter in word
    ):
        return [[entry.scalar for entry in row] for row in entries(world, matrix)]
    return None


def pivots(world: World, matrix: Matrix) -> Iterator[tuple[Matrix, Matrix]]:
    """The parts that pick out a diagonal block and the other, both ways round, for each way the matrix is cut."""
    size = matrix.shape.rows
    if any(world.letters[word[0]].kind == "part" for word in matrix.terms if word):
        for cut in dict.fromkeys(world.cuts.get(size, ())):
            first, second = partition(world, [cut, size - cut])
            whole = [side.T * matrix * other for side in (first, second) for other in (first, second)]
            if not any(world.shapes[letter].rows == size for block in whole for word in block.terms for letter in word):
                yield from ((first, second), (second, first))


def _has_zero_corner(matrix: Matrix, first: Matrix, second: Matrix) -> bool:
    return not first.T * matrix * second or not second.T * matrix * first


def structured_inverse(world: World, matrix: Matrix) -> Matrix | None:
    """The matrix is known to be invertible."""
    if (factors := kronecker_factors(world, matrix)) and factors[0].shape.is_square:
        return kronecker(world, inverse(world, factors[0], True), inverse(world, factors[1], True))
    if grid := _grid(world, matrix):
        scale, places = world.divide(ONE, laplace(grid), True), range(len(grid))
        return blocks(world, [[world.lift(cofactor(grid, j, i) * scale) for j in places] for i in places])
    for first, second in pivots(world, matrix):
        if _has_zero_corner(matrix, first, second) or is_invertible(world, tidied(world, first.T * matrix * first)):
            world.cite(Theorem.SCHUR)
            pivot = inverse(world, first.T * matrix * first, True)
            left = second - first * pivot * (first.T * matrix * second)
            right = second.T - (second.T * matrix * first) * pivot * first.T
            return first * pivot * first.T + left * inverse(world, second.T * matrix * left, True) * right
    if _is_diagonal(world, matrix):
        return by_rows(world, matrix.shape.rows, lambda e: e.T * inverse(world, e.T * matrix * e, True))
    return None


def _is_diagonal(world: World, matrix: Matrix) -> bool:
    sums = all(world.letters[letter].kind == "sum" for word in matrix.terms for letter in word)
    return sums and by_rows(world, matrix.shape.rows, lambda e: e.T * (e.T * matrix * e)) == matrix


def structured_determinant(world: World, matrix: Matrix) -> Scalar | None:
    if (factors := kronecker_factors(world, matrix)) and factors[0].shape.is_square:
        left, right = (
            power(world, determinant(world, a), world.size(b.shape.rows)) for a, b in (factors, factors[::-1])
        )
        return left * right
    if grid := _grid(world, matrix):
        return laplace(grid)
    if is_triangular(world, matrix) or _is_diagonal(world, matrix):

        def entry(index: Scalar) -> Scalar:
            return ((column := unit(world, matrix.shape.rows, index)).T * matrix * column).scalar

        return product(world, ONE, world.size(matrix.shape.rows), entry)
    for first, second in pivots(world, matrix):
        pivot, rest = tidied(world, first.T * matrix * first), second.T * matrix * second
        if not _has_zero_corner(matrix, first, second):
            if not is_invertible(world, pivot):
                continue
            rest -= (second.T * matrix * first) * inverse(world, pivot) * (first.T * matrix * second)
        world.cite(Theorem.SCHUR)
        return determinant(world, pivot) * determinant(world, rest)
    return None
