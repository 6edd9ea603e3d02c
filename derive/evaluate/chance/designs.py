"""Means over a matrix of centred normal rows, by Bartlett's decomposition.

Such a matrix is a uniformly random rotation of a triangular one. Where a rotation leaves a mean unchanged, or only
rotates it, the triangle can stand for the matrix, and inverses have monomial divisors.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive import tree
from derive.evaluate.chance import stand_ins
from derive.evaluate.chance.conditions import law_of
from derive.evaluate.chance.realise import Realisation
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Expr, FoldKind, Function, LawKind, NormKind, Operator, Size, Symbol, walk
from numeric.linear import trace
from numeric.samplers import eye, tabulate
from numeric.values import (
    ZERO,
    Rows,
    Value,
    dimensions,
    enclosure,
    filled,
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

Completion = Callable[[Value], Value]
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
    """A `wide` matrix has independent entries, and is decomposed as its transpose."""

    symbol: Symbol
    height: int
    covariance: Rows
    wide: bool

    def oriented(self, tall: Value) -> Value:
        return transpose(tall) if self.wide else tall

    def triangle(self, realisation: Realisation) -> Value:
        top = rows_of(transpose(realisation.bartlett_factor(fmpq(self.height), self.covariance)))
        return self.oriented(matrix(top + [[ZERO] * len(top)] * (self.height - len(top))))


def may_be_design(evaluator: Evaluator, symbol: Symbol) -> bool:
    if symbol.count or symbol.shape.is_vector:
        return False
    kind = law_of(symbol).kind
    return kind in (LawKind.NORMAL, LawKind.MATRIX_NORMAL) or stand_ins.is_normal(evaluator, symbol)


def design_of(evaluator: Evaluator, node: Average, symbol: Symbol) -> Design | None:
    law = law_of(symbol)
    related = any(other in symbol.free or symbol in other.free for other in node.over if other != symbol)
    if node.given or related:
        return None
    rows, columns = evaluator.dimensions(symbol.shape)
    *others, covariance = map(evaluator.value, law.parameters)
    if len(others) == 2:
        if not _is_multiple_of_identity(others[1]):
            return None
        covariance = multiply(rows_of(others[1])[0][0], covariance)
    if others and not is_zero(others[0]):
        return None
    if rows >= columns:
        return Design(symbol, rows, rows_of(covariance), False)
    if not _is_multiple_of_identity(covariance):
        return None
    return Design(symbol, columns, rows_of(multiply(rows_of(covariance)[0][0], identity(rows))), True)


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


def rotation_average(node: Average, design: Design, given_design: Callable[[Value], Value]) -> Completion | None:
    """What turns the mean over the triangle into the whole mean, or None if a reflection shows no symmetry."""
    if not design.wide and _is_evidently_invariant(node, design.symbol.shape.rows):
        return lambda value: value
    if any(_has_kink(part, design.symbol) for part in walk(node)):
        return None
    rng, height = Random(0), design.height
    tall = tabulate(height, len(design.covariance), lambda i, j: fmpq(rng.randint(-_RANGE, _RANGE), _RANGE))
    normal = fmpq_mat([[rng.randint(1, 2**10)] for _ in range(height)])
    reflection = eye(height, height) - normal * normal.transpose() * 2 / (normal.transpose() * normal)[0, 0]
    before, after = (given_design(design.oriented(from_exact(value))) for value in (tall, reflection * tall))
    if _agree(before, after):
        return lambda value: value
    (rows, columns), mirror = dimensions(before), from_exact(reflection)
    left = multiply(mirror, before) if rows == height else None
    if left is not None and columns == height and _agree(multiply(left, mirror), after):
        return lambda value: multiply(trace(value) * fmpq(1, height), identity(height))
    if (left is not None and _agree(left, after)) or (columns == height and _agree(multiply(before, mirror), after)):
        return lambda value: filled(rows, columns, ZERO)
    return None


def _agree(a: Value, b: Value) -> bool:
    """Exactly, or to twenty digits."""
    return all(
        is_zero(gap) or (level(gap) < 2 and enclosure(gap).contains(0) and enclosure(gap).rad() < 1e-20)
        for gap in leaves(subtract(a, b))
    )
