"""Linear algebra that needs no roots, over every arithmetic."""

from collections.abc import Callable
from functools import cache, reduce
from math import inf

from flint import arb, arb_mat, fmpq, fmpq_mat

from numeric.errors import Imprecise, Undefined, Unsupported
from numeric.values import (
    ONE,
    ZERO,
    Dual,
    Extension,
    Grid,
    Rows,
    Scalar,
    Value,
    add,
    dimensions,
    dot,
    entries,
    entry,
    from_entries,
    identity,
    is_zero,
    leaves,
    level,
    map_leaves,
    matrix,
    multiply,
    reciprocal,
    require_room,
    rows_of,
    standard_part,
    transpose,
)

MAX_EXACT_BITS = 200_000
MAX_EXPONENT_BITS = 4096
MAX_SYMBOLIC_EXPONENT = 1000
MAX_SIZE_BY_MINORS = 12
SINGULAR = "a matrix is singular"


def trace(value: Value) -> Scalar:
    return reduce(add, [entry(value, i, i) for i in range(dimensions(value)[0])])


def inner(a: Value, b: Value) -> Scalar:
    if dimensions(a)[1] == 1:
        return multiply(transpose(a), b)
    return trace(multiply(transpose(a), b)) if type(a) is Dual or type(b) is Dual else dot(entries(a), entries(b))


def hadamard(a: Value, b: Value) -> Value:
    return from_entries([x * y for x, y in zip(entries(a), entries(b), strict=True)], dimensions(a)[1])


def kronecker(a: Value, b: Value) -> Value:
    left, right = rows_of(a), rows_of(b)
    require_room(len(left) * len(right), len(left[0]) * len(right[0]))
    return matrix([[x * y for x in outer for y in row] for outer in left for row in right])


def diagonal(items: list[Scalar]) -> Value:
    require_room(len(items), len(items))
    return matrix([[x if i == j else ZERO for j in range(len(items))] for i, x in enumerate(items)])


def power(base: Value, exponent: int, longest: int = MAX_EXACT_BITS) -> Value:
    """An exact power that would be too long falls to balls."""
    if exponent < 0:
        base, exponent = inverse(base), -exponent
    if exponent == 1:
        return base
    if exponent == 0:
        return identity(dimensions(base)[0])
    if exponent.bit_length() > MAX_EXPONENT_BITS:
        raise Unsupported("an exponent is too large")
    if type(base) is fmpq and base.height_bits() <= 1:
        return base if exponent % 2 else base * base
    if type(base) is fmpq or exponent > 4:
        bits = max(x.height_bits() if type(x) is fmpq else 0 for x in leaves(base)) + dimensions(base)[0] - 1
        if bits * exponent > (longest if exponent > 4 else MAX_EXACT_BITS):
            base = map_leaves(lambda x: arb(x) if type(x) is fmpq and x else x, base)
        if exponent > MAX_SYMBOLIC_EXPONENT and any(level(x) > 1 for x in leaves(base)):
            raise Unsupported("an exponent is too large")
    if type(base) is fmpq or type(base) is fmpq_mat:
        return base**exponent if exponent < 2**31 else base  # only zero stays exact under such an exponent
    result = base
    for bit in bin(exponent)[3:]:
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return result


def inverse(value: Value) -> Value:
    if type(value) is fmpq_mat:
        try:
            return value.inv()
        except ZeroDivisionError:
            raise Undefined(SINGULAR) from None
    if type(value) is Dual:
        base = inverse(value.value)
        return Dual(value.level, base, -multiply(multiply(base, value.tangent), base))
    if type(value) is not Grid:
        return reciprocal(value)
    rows, size = value.rows, len(value.rows)
    if not value.level:
        try:
            return matrix(arb_mat(rows).inv().tolist())
        except ZeroDivisionError:
            raise Imprecise("a matrix cannot be told from a singular one") from None
    if any(_pivot_weight(x) is None for x in entries(value)):
        return _inverse_by_minors(rows)
    reduced, pivots = _eliminate([row + extra for row, extra in zip(rows, rows_of(identity(size)), strict=True)], size)
    if len(pivots) < size:
        raise Undefined(SINGULAR)
    return matrix([row[size:] for row in reduced])


def determinant(value: Value) -> Scalar:
    if type(value) is fmpq_mat:
        return value.det()
    if dimensions(value) == (1, 1):
        return value
    if not level(value):
        return arb_mat(value.rows).det()
    if type(value) is Dual and type(standard_part(value)) is fmpq_mat and standard_part(value).det():
        base = determinant(value.value)
        return Dual(value.level, base, base * trace(multiply(inverse(value.value), value.tangent)))
    rows = rows_of(value)
    everything = tuple(range(len(rows)))
    return _minors(rows)(everything, everything)


def _minors(rows: Rows) -> Callable[[tuple[int, ...], tuple[int, ...]], Scalar]:
    """Laplace's expansion with shared minors. It never divides, so it suits polynomials."""
    if len(rows) > MAX_SIZE_BY_MINORS:
        raise Unsupported("a symbolic determinant is too large")

    @cache
    def minor(kept: tuple[int, ...], columns: tuple[int, ...]) -> Scalar:
        if not kept:
            return ONE
        total = ZERO
        for place, column in enumerate(columns):
            if not is_zero(x := rows[kept[0]][column]):
                term = x * minor(kept[1:], columns[:place] + columns[place + 1 :])
                total = total - term if place % 2 else total + term
        return total.reduced() if isinstance(total, Extension) else total

    return minor


def _inverse_by_minors(rows: Rows) -> Value:
    minor, everything = _minors(rows), tuple(range(len(rows)))
    if is_zero(whole := minor(everything, everything)):
        raise Undefined(SINGULAR)
    scale = reciprocal(whole)
    without = [everything[:i] + everything[i + 1 :] for i in everything]
    signed = (scale, -scale)
    return matrix([[minor(without[j], without[i]) * signed[(i + j) % 2] for j in everything] for i in everything])


def _pivot_weight(x: Scalar) -> float | None:
    if type(x) is Dual:
        return _pivot_weight(x.value)
    if isinstance(x, Extension):
        return x.pivot_weight()
    return float(abs(arb(x)).log()) if x > 0 or x < 0 else -inf


def _eliminate(rows: Rows, width: int) -> tuple[Rows, list[int]]:
    """Gauss–Jordan on the first `width` columns: the reduced rows and the columns that had a pivot."""
    rows, pivots = list(rows), list[int]()
    for column in range(width):
        top = len(pivots)
        weights: dict[int, float] = {}
        for i in range(top, len(rows)):
            if (weight := _pivot_weight(rows[i][column])) is None:
                raise Unsupported("the rank of a symbolic matrix depends on its entries")
            weights[i] = weight
        if max(weights.values(), default=-inf) == -inf:
            if all(is_zero(standard_part(rows[i][column])) for i in weights):
                continue
            raise Imprecise("a pivot cannot be told from zero")
        best = max(weights, key=weights.__getitem__)
        rows[top], rows[best] = rows[best], rows[top]
        scale = reciprocal(rows[top][column])
        rows[top] = lead = [ONE if j == column else x * scale for j, x in enumerate(rows[top])]
        for i, row in enumerate(rows):
            if i != top and not (type(row[column]) is fmpq and row[column] == 0):
                factor = -row[column]
                rows[i] = [ZERO if j == column else x + dot((factor,), (lead[j],)) for j, x in enumerate(row)]
        pivots.append(column)
    return rows, pivots


def independent_columns(value: Value) -> list[int]:
    value = standard_part(value)
    if type(value) is fmpq_mat:
        reduced, count = value.rref()
        return [next(j for j, x in enumerate(row) if x) for row in reduced.tolist()[:count]]
    return _eliminate(rows_of(value), dimensions(value)[1])[1]


def rank(value: Value) -> int:
    if type(value) is fmpq_mat:
        return value.rank()
    count = len(independent_columns(value))
    if type(value) is Dual and count < min(dimensions(value)):
        raise Unsupported("the derivative at a matrix without full rank is not computed")
    return count


def full_rank_pseudoinverse(value: Value) -> Value:
    rows, columns = dimensions(value)
    if rows == columns:
        return inverse(value)
    if rows < columns:
        return transpose(full_rank_pseudoinverse(transpose(value)))
    return multiply(inverse(multiply(transpose(value), value)), transpose(value))


def pseudoinverse(value: Value) -> Value:
    """Moore–Penrose: Rᵀ (Cᵀ A Rᵀ)⁻¹ Cᵀ, with C and R bases of the columns and of the rows of A."""
    count = rank(value)
    if count == min(dimensions(value)):
        return full_rank_pseudoinverse(value)
    flipped = transpose(value)
    if count == 0:
        return multiply(ZERO, flipped)
    left = transpose(columns_of(value, independent_columns(value)))
    right = columns_of(flipped, independent_columns(flipped))
    return multiply(multiply(right, inverse(multiply(multiply(left, value), right))), left)


def columns_of(value: Value, chosen: list[int]) -> Value:
    return matrix([[row[j] for j in chosen] for row in rows_of(value)])
