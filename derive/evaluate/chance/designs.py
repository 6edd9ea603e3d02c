"""Means over a matrix of centred normal rows, by Bartlett's decomposition.

Such a matrix is a uniformly random rotation of a triangular one. Where the rotation does not matter, or a few
rotations can stand for all, the triangle can stand for the matrix, and inverses have monomial divisors.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive import tree
from derive.evaluate.chance import stand_ins
from derive.evaluate.chance.conditions import law_of
from derive.evaluate.chance.realise import Realisation
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Expr, FoldKind, Function, LawKind, NormKind, Operator, Size, Symbol, walk
from numeric.samplers import eye, tabulate
from numeric.values import (
    ZERO,
    Rows,
    Scalar,
    Value,
    add,
    dimensions,
    enclosure,
    entries,
    from_exact,
    identity,
    is_zero,
    leaves,
    level,
    matrix,
    multiply,
    rows_of,
    subtract,
    transpose,
)

MAX_ROTATED_HEIGHT = 7
_RANGE = 2**30  # of the entries of the matrix at which a symmetry is tested
_WITH_BASIS = (Operator.VEC, Operator.DIAG, Operator.KRONECKER, Operator.HADAMARD)
_BASIS_FREE = (
    tree.Named
    | tree.Sum
    | tree.Negation
    | tree.Product
    | tree.Quotient
    | tree.Power
    | tree.Transpose
    | tree.Identity
    | Average
)
_KINKED = (Function.ABS, Function.SIGN, Function.FLOOR, Function.MIN, Function.MAX)


class Design(NamedTuple):
    """A `wide` matrix has independent entries, and is decomposed as its transpose.

    With a `mean`, the average row is drawn apart, and only the deviations from it are rotated.
    """

    symbol: Symbol
    height: int
    covariance: Rows
    wide: bool
    mean: list[Scalar] | None = None
    rotations: tuple[fmpq_mat, ...] = ()

    def oriented(self, tall: Value) -> Value:
        return transpose(tall) if self.wide else tall

    def triangle(self, realisation: Realisation, rotation: int) -> Value:
        if self.mean is not None:
            return self._around_average(realisation, self.mean)
        top = rows_of(transpose(realisation.bartlett_factor(fmpq(self.height), self.covariance)))
        tall = matrix(top + [[ZERO] * len(top)] * (self.height - len(top)))
        return self.oriented(multiply(self.rotations[rotation], tall) if self.rotations else tall)

    def _around_average(self, realisation: Realisation, mean: list[Scalar]) -> Value:
        """Helmert's contrasts carry the triangle. Their lengths go into its variances, which avoids roots."""
        height, width = self.height, len(mean)
        contrasts = tabulate(height, width, lambda i, j: 1 if i <= j else -i if i == j + 1 else 0)
        shrinkage = [fmpq(1, (j + 1) * (j + 2)) for j in range(width)]
        factor = realisation.bartlett_factor(fmpq(height - 1), self.covariance, shrinkage)
        average = realisation.normal_vectors(mean, rows_of(multiply(fmpq(1, height), matrix(self.covariance))), 1)
        return add(matrix(average * height), multiply(from_exact(contrasts), transpose(factor)))


def may_be_design(evaluator: Evaluator, symbol: Symbol) -> bool:
    if symbol.count or symbol.shape.is_vector:
        return False
    kind = law_of(symbol).kind
    return kind in (LawKind.NORMAL, LawKind.MATRIX_NORMAL) or stand_ins.is_normal(evaluator, symbol)


def candidates(evaluator: Evaluator, node: Average, symbol: Symbol) -> Iterator[Design]:
    related = any(other in symbol.free or symbol in other.free for other in node.over if other != symbol)
    if node.given or related:
        return
    rows, columns = evaluator.dimensions(symbol.shape)
    *others, covariance = map(evaluator.value, law_of(symbol).parameters)
    if len(others) == 2:
        if not _is_multiple_of_identity(others[1]):
            return
        covariance = multiply(rows_of(others[1])[0][0], covariance)
    if not others or is_zero(others[0]):
        if rows >= columns:
            yield Design(symbol, rows, rows_of(covariance), False)
        elif _is_multiple_of_identity(covariance):
            yield Design(symbol, columns, rows_of(multiply(rows_of(covariance)[0][0], identity(rows))), True)
    if len(others) == 1 and rows > columns:
        yield Design(symbol, rows, rows_of(covariance), False, entries(others[0]))


def _is_multiple_of_identity(square: Value) -> bool:
    return is_zero(subtract(square, multiply(rows_of(square)[0][0], identity(dimensions(square)[0]))))


@lru_cache(256)
def _is_evidently_invariant(node: Average, size: Size) -> bool:
    """Whether vectors of this size are only ever combined in ways that know no basis, and none is fixed."""
    if size.letter is None:
        return False

    def has_size(part: Expr) -> bool:
        return any(size.letter in side.letters for side in part.shape)

    def is_basis_free(part: Expr) -> bool:
        if any(side != size and size.letter in side.letters for side in part.shape):
            return False
        match part:
            case Symbol():
                return part in node.over and part not in node.free and not part.count
            case tree.Rows(law):
                return law.kind is LawKind.NORMAL and not has_size(law) and law.parameters[0] == tree.zero(law.shape)
            case tree.Law(kind):
                return kind is LawKind.NORMAL
            case tree.Filled(value):
                return value == 0
            case tree.Norm(kind=kind):
                return kind not in (NormKind.ONE, NormKind.INFINITY)
            case tree.Operation(operator):
                return operator not in _WITH_BASIS
        return isinstance(part, _BASIS_FREE)

    touched = (part for part in walk(node) if has_size(part) or any(map(has_size, part.children)))
    return not has_size(node) and all(map(is_basis_free, touched))


def _has_kink(part: Expr, symbol: Symbol) -> bool:
    """Only an analytic function shows its symmetry at one generic point."""
    if isinstance(part, tree.Probability):
        return symbol in part.free or symbol in part.over
    kinked = (
        (isinstance(part, tree.Call) and part.function in _KINKED)
        or (isinstance(part, tree.Norm) and part.kind in (NormKind.ONE, NormKind.INFINITY))
        or (isinstance(part, tree.Fold) and part.kind in (FoldKind.MAX, FoldKind.MIN))
        or isinstance(part, tree.Optimum)
    )
    return kinked and symbol in part.free


def with_rotations(node: Average, design: Design, given_design: Callable[[Value], Value]) -> Design | None:
    """The design with rotations whose average is as good as that over all, or None if a reflection shows otherwise."""
    if not design.wide and design.mean is None and _is_evidently_invariant(node, design.symbol.shape.rows):
        return design
    if any(_has_kink(part, design.symbol) for part in walk(node)):
        return None
    rng, height = Random(0), design.height
    tall = tabulate(height, len(design.covariance), lambda i, j: fmpq(rng.randint(-_RANGE, _RANGE), _RANGE))
    normal = fmpq_mat([[rng.randint(1, 2**10)] for _ in range(height)])
    if design.mean is not None:
        normal[0, 0] -= sum(normal.entries())
    reflected = tall - normal * (normal.transpose() * tall) * 2 / (normal.transpose() * normal)[0, 0]

    def total(value: fmpq_mat, rotations: Sequence[fmpq_mat]) -> Value:
        return reduce(add, [given_design(design.oriented(from_exact(rotation * value))) for rotation in rotations])

    if _agree(*(total(value, [eye(height, height)]) for value in (tall, reflected))):
        return design
    if height > MAX_ROTATED_HEIGHT or design.mean is not None:
        return None
    rotations = _signed_shifts(height)
    symmetric = _agree(total(tall, rotations), total(reflected, rotations))
    return design._replace(rotations=rotations) if symmetric else None


def _signed_shifts(size: int) -> tuple[fmpq_mat, ...]:
    """Cyclic shifts with the signs of a Hadamard matrix: R and R M Rᵀ have the same means as for a uniform rotation."""

    def rotation(shift: int, signs: int) -> fmpq_mat:
        return tabulate(size, size, lambda i, j: (i == (j + shift) % size) * (-1) ** (signs & (j + 1)).bit_count())

    return tuple(rotation(shift, signs) for shift in range(size) for signs in range(2 ** size.bit_length()))


def _agree(a: Value, b: Value) -> bool:
    """Exactly, or to twenty digits."""
    return all(
        is_zero(gap) or (level(gap) < 2 and enclosure(gap).contains(0) and enclosure(gap).rad() < 1e-20)
        for gap in leaves(subtract(a, b))
    )
