"""Nodes that speak of entries and blocks."""

from derive import tree
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.matrix_functions import induced_norm
from derive.prove.rules.powers import absolute, tidied
from derive.prove.rules.structure import blocks, entries, explicit_size, kronecker, ones, unit, units, vec
from derive.prove.rules.sums import by_rows, over_size
from derive.prove.rules.world import World
from derive.tree import Expr, NormKind, Operator, Property, Size, Symbol
lazy from derive.prove.rules.translate import Translator


def structured_value(translator: Translator, node: Expr) -> Matrix:
    world = translator.world

    def picker(size: Size, index: Expr | None) -> Matrix:
        if index is not None and explicit_size(size):
            units(world, size)
        return world.lift(ONE) if index is None else unit(world, size, translator.tidy(index).scalar)

    match node:
        case tree.Filled(value, shape):
            return ones(world, shape.rows) * ones(world, shape.columns).T * Scalar.of(value)
        case tree.Entry(matrix, row, column):
            return picker(matrix.shape.rows, row).T * translator.value(matrix) * picker(matrix.shape.columns, column)
        case tree.Blocks(rows):
            return blocks(world, [[translator.value(block) for block in row] for row in rows])
    raise Stuck("an operator is not understood")


def entrywise_operation(world: World, operator: Operator, first: Matrix, last: Matrix) -> Matrix:
    rows, columns = first.shape
    match operator:
        case Operator.KRONECKER:
            return kronecker(world, first, last)
        case Operator.VEC:
            return vec(world, first)
        case Operator.DIAG if first.shape.is_vector:
            column = first if first.shape.is_column else first.T
            return by_rows(world, column.shape.rows, lambda e: e.T * (e.T * column))
        case Operator.DIAG:
            return by_rows(world, rows, lambda e: e.T * first * e)
    return by_rows(world, rows, lambda e: by_rows(world, columns, lambda f: (e.T * first * f) * (e.T * last * f)).T)


def vector_norm(world: World, column: Matrix, kind: NormKind) -> Scalar:
    def size(index: Scalar) -> Matrix:
        return world.lift(absolute(world, tidied(world, unit(world, column.shape.rows, index).T * column).scalar))

    is_sum = kind is NormKind.ONE or column.is_scalar
    value = over_size(world, column.shape.rows, size).scalar if is_sum else induced_norm(world, column, kind)
    world.norms[kind, column] = value
    return value


def written_out(world: World, symbol: Symbol) -> Matrix:
    """A diagonal matrix, or one of a small fixed size, in terms of its entries."""
    value, properties = world.symbol(symbol), symbol.properties
    if symbol.shape.is_square and Property.DIAGONAL in properties and world.has(min(value.terms), Property.DIAGONAL):
        return by_rows(world, symbol.shape.rows, lambda e: e.T * (e.T * value * e))
    if not all(map(explicit_size, symbol.shape)):
        return value
    grid = entries(world, value)
    for i, row in enumerate(grid):
        for j, entry in enumerate(row):
            if i != j and world.has(
                min(value.terms), Property.UPPER_TRIANGULAR if i > j else Property.LOWER_TRIANGULAR
            ):
                row[j] = entry - entry
    return blocks(world, grid)
