"""The linear space of matrices that a declaration allows."""

from derive.tree import Property
from numeric.values import Value, subtract, unit

LINEAR_PROPERTIES = Property.DIAGONAL | Property.SKEW_SYMMETRIC


def basis(properties: Property, rows: int, columns: int) -> list[Value]:
    """Heeds only the linear properties: symmetric, skew-symmetric and triangular."""
    symmetric, skew = Property.SYMMETRIC in properties, Property.SKEW_SYMMETRIC in properties
    upper, lower = Property.UPPER_TRIANGULAR in properties, Property.LOWER_TRIANGULAR in properties
    mirrored = symmetric or skew
    found = []
    for i in range(rows):
        for j in range(i if upper or mirrored else 0, columns):
            if (j > i and (lower or (upper and mirrored))) or (skew and (symmetric or i == j)):
                continue
            one = unit(rows, columns, (i, j), *([(j, i)] if symmetric else []))
            found.append(subtract(one, unit(rows, columns, (j, i))) if skew else one)
    return found
