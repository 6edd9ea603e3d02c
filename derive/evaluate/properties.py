"""Whether an exact matrix has declared properties."""

from collections.abc import Callable
from functools import cache

from flint import fmpq_mat

from derive.tree import Property
from numeric.samplers import eye
from numeric.spectral import definiteness

Test = Callable[[fmpq_mat], bool]


def _is_upper(matrix: fmpq_mat) -> bool:
    return not any(any(row[:i]) for i, row in enumerate(matrix.tolist()))


_TESTS: tuple[tuple[Property, Test], ...] = (
    (Property.INTEGER, lambda m: all(x.q == 1 for x in m.entries())),
    (Property.NONNEGATIVE, lambda m: all(x >= 0 for x in m.entries())),
    (Property.NONZERO, lambda m: all(m.entries())),
    (Property.SYMMETRIC, lambda m: m == m.transpose()),
    (Property.SKEW_SYMMETRIC, lambda m: m == -m.transpose()),
    (Property.UPPER_TRIANGULAR, _is_upper),
    (Property.LOWER_TRIANGULAR, lambda m: _is_upper(m.transpose())),
    (Property.FULL_COLUMN_RANK, lambda m: m.rank() == m.ncols()),
    (Property.FULL_ROW_RANK, lambda m: m.rank() == m.nrows()),
    (Property.IDEMPOTENT, lambda m: m.nrows() == m.ncols() and m * m == m),
    (Property.ORTHONORMAL_COLUMNS, lambda m: m.transpose() * m == eye(m.ncols(), m.ncols())),
    (Property.POSITIVE_SEMIDEFINITE, lambda m: definiteness(m) >= 0),
)


@cache
def _tests(properties: Property) -> list[Test]:
    return [test for wanted, test in _TESTS if wanted in properties]


def has_properties(matrix: fmpq_mat, properties: Property) -> bool:
    return all(test(matrix) for test in _tests(properties))
