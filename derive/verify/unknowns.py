"""Matrices of symbolic entries that have the declared properties."""

from functools import reduce

from derive.evaluate.subspaces import LINEAR_PROPERTIES, basis
from derive.tree import Property
from numeric import linear
from numeric.symbolic import Symbolic
from numeric.values import (
    ONE,
    ZERO,
    Value,
    add,
    entries,
    filled,
    identity,
    matrix,
    multiply,
    rows_of,
    subtract,
    transpose,
)


def component_count(properties: Property, rows: int, columns: int) -> int:
    """Orthogonal matrices come in two families, by determinant, and idempotent ones in one for each rank."""
    if Property.ORTHONORMAL_COLUMNS in properties:
        return 2 if rows == columns else 1
    return rows + 1 if Property.IDEMPOTENT in properties else 1


def is_curved(properties: Property) -> bool:
    return Property.ORTHONORMAL_COLUMNS in properties or Property.IDEMPOTENT in properties


def fits(properties: Property, rows: int, columns: int) -> bool:
    too_wide = Property.FULL_COLUMN_RANK in properties and columns > rows
    return not too_wide and not (Property.FULL_ROW_RANK in properties and rows > columns)


def linear_unknown(field: Symbolic, properties: Property, rows: int, columns: int) -> Value:
    terms = [multiply(field.variable(), direction) for direction in basis(properties, rows, columns)]
    return reduce(add, terms, filled(rows, columns, ZERO))


def unknown(field: Symbolic, properties: Property, rows: int, columns: int, component: int) -> Value:
    """Its values come arbitrarily near to every matrix of that component which has the properties."""
    if Property.ORTHONORMAL_COLUMNS in properties:
        return _orthonormal(field, rows, columns, reflected=bool(component))
    if Property.IDEMPOTENT in properties:
        return _idempotent(field, rows, component, Property.SYMMETRIC in properties)
    value = linear_unknown(field, properties & LINEAR_PROPERTIES, rows, columns)
    if Property.POSITIVE in properties and not properties & LINEAR_PROPERTIES:
        for x in entries(value):
            field.declare_positive(x)
    elif Property.NONZERO in properties and rows == columns == 1:
        field.declare_nonzero(value)
    return value


def declare_rank(field: Symbolic, properties: Property, value: Value, rows: int, columns: int) -> None:
    if properties & Property.INVERTIBLE and not is_curved(properties):
        tall = value if rows >= columns else transpose(value)
        field.declare_nonzero(linear.determinant(value if rows == columns else multiply(transpose(tall), tall)))


def _orthonormal(field: Symbolic, rows: int, columns: int, reflected: bool) -> Value:
    """Cayley's transform of a skew-symmetric matrix whose last block is zero."""
    upper = [[field.variable() if i < j and i < columns else ZERO for j in range(rows)] for i in range(rows)]
    skew = subtract(matrix(upper), transpose(matrix(upper)))
    rotation = subtract(multiply(2 * ONE, linear.inverse(add(identity(rows), skew))), identity(rows))
    return matrix([[-row[0] if reflected else row[0], *row[1:columns]] for row in rows_of(rotation)])


def _idempotent(field: Symbolic, size: int, rank: int, symmetric: bool) -> Value:
    if rank == 0:
        return filled(size, size, ZERO)

    def span() -> Value:
        return matrix(rows_of(identity(rank)) + [[field.variable() for _ in range(rank)] for _ in range(size - rank)])

    image = span()
    across = transpose(image if symmetric else span())
    return multiply(multiply(image, linear.inverse(multiply(across, image))), across)
