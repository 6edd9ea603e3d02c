"""Scalars and matrices of every arithmetic, and the ring operations on them.

A scalar is an exact `fmpq`, a ball, or an `Extension` built over those. A matrix is an `fmpq_mat`, a `Grid` of any
scalars, or a `Dual` of matrices. A 1×1 matrix is always held as a scalar.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from numeric.errors import Imprecise, Undefined, Unsupported
lazy from numeric.arithmetic import Arithmetic

type Scalar = Any
type Value = Any
type Rows = list[list[Scalar]]

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MAX_ENTRIES = 100_000
_EXACT = (fmpq, fmpq_mat)
_levels = count(2)


def next_level() -> int:
    """A level above all in use. Level 0 is rationals and balls, and level 1 the numbers of another arithmetic."""
    return next(_levels)


class Extension:
    """A scalar built over those of lower levels, which are constants to it. So nested binders are never confused."""

    __slots__ = ()
    level: int

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def __neg__(self) -> Scalar:
        return self.times(-ONE)

    def __add__(self, other: Scalar) -> Scalar:
        other = fmpq(other) if type(other) is int else other
        return other.plus(self) if level(other) > self.level else self.plus(other)

    def __mul__(self, other: Scalar) -> Scalar:
        other = fmpq(other) if type(other) is int else other
        return other.times(self) if level(other) > self.level else self.times(other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def reciprocal(self) -> Scalar:
        raise Unsupported("a quotient is not a polynomial")

    def apply(self, arithmetic: Arithmetic, name: str) -> Scalar:
        raise Unsupported(f"{name} is not a polynomial")

    def raised(self, arithmetic: Arithmetic, exponent: Scalar) -> Scalar:
        """A power whose exponent is of a lower level, and not an integer."""
        return arithmetic.function("exp", exponent * arithmetic.function("log", self))

    def sign(self) -> int:
        raise Unsupported("the sign of a symbolic value is not known")

    def is_zero(self) -> bool:
        return False

    def enclosure(self) -> arb:
        raise Unsupported("a numerical method cannot run on symbolic values")

    def pivot_weight(self) -> float | None:
        """How good a divisor it is: -inf for none at all. None where division is better avoided."""
        return None

    def eigenvalues(self, rows: Rows) -> list[Scalar] | None:
        """Those of a symmetric matrix with this entry, in ascending order, if it has its own way to find them."""
        return None

    def reduced(self) -> Scalar:
        """The same value, with any cancellation carried out."""
        return self


class Grid:
    """A matrix of any scalars. Build it with `matrix`."""

    __slots__ = ("level", "rows")

    def __init__(self, rows: Rows, top: int) -> None:
        self.rows, self.level = rows, top

    def __neg__(self) -> Grid:
        return Grid([[-x for x in row] for row in self.rows], self.level)


class Dual(Extension):
    """`value + tangent ε` with ε² = 0. The parts are both scalars or both matrices, which keeps flint's speed."""

    __slots__ = ("level", "tangent", "value")

    def __init__(self, top: int, value: Value, tangent: Value) -> None:
        self.level, self.value, self.tangent = top, value, tangent

    def plus(self, other: Value) -> Value:
        return add(self, other)

    def times(self, other: Value) -> Value:
        return multiply(self, other)

    def mapped(self, linear: Callable[[Value], Value]) -> Dual:
        return Dual(self.level, linear(self.value), linear(self.tangent))

    def __neg__(self) -> Dual:
        return Dual(self.level, -self.value, -self.tangent)

    def reciprocal(self) -> Dual:
        inverse = reciprocal(self.value)
        return Dual(self.level, inverse, -(inverse * inverse * self.tangent))

    def apply(self, arithmetic: Arithmetic, name: str) -> Dual:
        slope = arithmetic.slope(name, self.value)
        return Dual(self.level, arithmetic.function(name, self.value), slope * self.tangent)

    def sign(self) -> int:
        if not (result := sign(self.value)):
            raise Undefined("a function is differentiated at a kink or at the edge of its domain")
        return result

    def is_zero(self) -> bool:
        return is_zero(self.value) and is_zero(self.tangent)


def level(value: Value) -> int:
    return getattr(value, "level", 0)


def split(value: Value, top: int) -> tuple[Value, Value | None]:
    """The value and tangent at a level. A constant has no tangent."""
    return (value.value, value.tangent) if type(value) is Dual and value.level == top else (value, None)


def tangent_of(value: Value, top: int) -> Value:
    tangent = split(value, top)[1]
    return filled(*dimensions(value), ZERO) if tangent is None else tangent


def standard_part(value: Value) -> Value:
    """The value without its tangents."""
    while type(value) is Dual:
        value = value.value
    return value


def infinitesimal_part(x: Scalar) -> Scalar:
    return Dual(x.level, infinitesimal_part(x.value), x.tangent) if type(x) is Dual else ZERO


def nesting(value: Value) -> int:
    """A bound on the power of its infinitesimal part that is not zero."""
    return 1 + max(nesting(value.value), nesting(value.tangent)) if type(value) is Dual else 0


def matrix(rows: Rows) -> Value:
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    others = [x for row in rows for x in row if type(x) is not fmpq]
    if not others:
        return fmpq_mat(rows)
    highest = max(others, key=level)
    top = level(highest)
    if type(highest) is not Dual:
        return Grid(rows, top)
    values = matrix([[split(x, top)[0] for x in row] for row in rows])
    return Dual(top, values, matrix([[tangent_of(x, top) for x in row] for row in rows]))


def from_exact(exact: fmpq_mat) -> Value:
    return exact[0, 0] if exact.nrows() == 1 and exact.ncols() == 1 else exact


def from_entries(items: Sequence[Scalar], columns: int) -> Value:
    return matrix([list(items[start : start + columns]) for start in range(0, len(items), columns)])


def dimensions(value: Value) -> tuple[int, int]:
    kind = type(value)
    if kind is fmpq_mat:
        return value.nrows(), value.ncols()
    if kind is Grid:
        return len(value.rows), len(value.rows[0])
    return dimensions(value.value) if kind is Dual else (1, 1)


def rows_of(value: Value) -> Rows:
    """Not to be changed in place."""
    kind = type(value)
    if kind is Dual:
        pairs = zip(rows_of(value.value), rows_of(value.tangent), strict=True)
        return [[Dual(value.level, x, dx) for x, dx in zip(*pair, strict=True)] for pair in pairs]
    rows: Rows = value.tolist() if kind is fmpq_mat else value.rows if kind is Grid else [[value]]
    return rows


def entries(value: Value) -> list[Scalar]:
    return value.entries() if type(value) is fmpq_mat else [x for row in rows_of(value) for x in row]


def entry(value: Value, row: int, column: int) -> Scalar:
    kind = type(value)
    if kind is fmpq_mat:
        return value[row, column]
    if kind is Dual:
        return Dual(value.level, entry(value.value, row, column), entry(value.tangent, row, column))
    return value.rows[row][column] if kind is Grid else value


def effort(value: Value) -> int:
    """About how many steps it takes to compute a value of this size. A step is a few microseconds."""
    kind = type(value)
    if kind is fmpq:
        bits = value.height_bits()
        return 1 if bits < 2000 else 1 + bits // 2000 + bits * bits // 10**7
    if kind is fmpq_mat:
        rows, columns = value.nrows(), value.ncols()
        each = max(effort(value[0, 0]), effort(value[rows - 1, columns - 1]))
        return 1 + int(rows * columns * (each - 1 + (8 + min(rows, columns)) / 256))
    if kind is Grid:
        return 1 + len(value.rows) * len(value.rows[0]) // (1 if value.level else 3)
    return effort(value.value) + effort(value.tangent) if kind is Dual else 1


def map_entries(change: Callable[[Scalar], Scalar], value: Value) -> Value:
    return matrix([[change(x) for x in row] for row in rows_of(value)])


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise Unsupported(f"a matrix has more than {MAX_ENTRIES:,} entries")


def filled(rows: int, columns: int, value: fmpq) -> Value:
    require_room(rows, columns)
    return from_exact(fmpq_mat(rows, columns, [value] * (rows * columns)) if value else fmpq_mat(rows, columns))


def unit(rows: int, columns: int, *places: tuple[int, int]) -> Value:
    """Ones at the places, and zeros elsewhere."""
    require_room(rows, columns)
    result = fmpq_mat(rows, columns)
    for place in places:
        result[place] = ONE
    return from_exact(result)


def identity(size: int) -> Value:
    require_room(size, size)
    return unit(size, size, *[(i, i) for i in range(size)])


def transpose(value: Value) -> Value:
    kind = type(value)
    if kind is fmpq_mat:
        return value.transpose()
    if kind is Grid:
        return Grid([list(column) for column in zip(*value.rows, strict=True)], value.level)
    return value.mapped(transpose) if kind is Dual else value


def add(a: Value, b: Value) -> Value:
    if type(a) in _EXACT and type(b) in _EXACT:
        return a + b
    if level(a) < level(b):
        a, b = b, a
    if type(a) is Dual:
        value, tangent = split(b, a.level)
        return Dual(a.level, add(a.value, value), a.tangent if tangent is None else add(a.tangent, tangent))
    if type(a) is not Grid and type(a) is not fmpq_mat:
        return a + b
    return matrix([[x + y for x, y in zip(*pair, strict=True)] for pair in zip(rows_of(a), rows_of(b), strict=True)])


def subtract(a: Value, b: Value) -> Value:
    return add(a, -b)


def multiply(a: Value, b: Value) -> Value:
    """The matrix product, in which either factor may be a scalar."""
    if type(a) in _EXACT and type(b) in _EXACT:
        product = a * b
        return product if type(product) is fmpq else from_exact(product)
    highest = a if level(a) >= level(b) else b
    if type(highest) is Dual:
        (x, dx), (y, dy) = split(a, highest.level), split(b, highest.level)
        if dx is None or dy is None:
            return Dual(highest.level, multiply(x, y), multiply(x, dy) if dx is None else multiply(dx, y))
        return Dual(highest.level, multiply(x, y), add(multiply(dx, y), multiply(x, dy)))
    if dimensions(a) == (1, 1):
        return a * b if dimensions(b) == (1, 1) else map_entries(lambda x: dot((a,), (x,)), b)
    if dimensions(b) == (1, 1):
        return multiply(b, a)
    if not level(highest) and min(dimensions(a)) > 2:
        return Grid((arb_mat(rows_of(a)) * arb_mat(rows_of(b))).tolist(), 0)
    columns = list(zip(*rows_of(b), strict=True))
    return matrix([[dot(row, column) for column in columns] for row in rows_of(a)])


def dot(left: Sequence[Scalar], right: Sequence[Scalar]) -> Scalar:
    """Skips exact zeros, so that they stay exact."""
    total = None
    for x, y in zip(left, right, strict=True):
        if (type(x) is not fmpq or x) and (type(y) is not fmpq or y):
            total = x * y if total is None else total + x * y
    return ZERO if total is None else total


def reciprocal(x: Scalar) -> Scalar:
    if isinstance(x, Extension):
        return x.reciprocal()
    if not sign(x):
        raise Undefined("division by zero")
    return 1 / x


def divide(value: Value, x: Scalar) -> Value:
    return multiply(value, reciprocal(x))


def sign(x: Scalar) -> int:
    if isinstance(x, Extension):
        return x.sign()
    if x > 0:
        return 1
    if x < 0:
        return -1
    if is_zero(x):
        return 0
    raise Imprecise("a value cannot be told from zero")


def is_zero(value: Value) -> bool:
    """Whether it is certainly zero."""
    if type(value) in _EXACT:
        return not value  # fmpq.is_zero() is False even for zero in python-flint 0.9
    return all(map(is_zero, entries(value))) if type(value) is Grid else bool(value.is_zero())


def as_integer(x: Scalar) -> int | None:
    """The integer that it certainly is."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    if type(x) is arb and x.is_integer() and abs(x) < 2**64:
        return int(x.fmpq().p)
    return None


def enclosure(x: Scalar) -> arb:
    """A ball around a number."""
    return x if type(x) is arb else x.enclosure() if isinstance(x, Extension) else arb(x)


def leaves(value: Value) -> Iterator[Scalar]:
    """The numbers in a value, those of its tangents included."""
    if type(value) is Dual:
        yield from leaves(value.value)
        yield from leaves(value.tangent)
    elif type(value) is Grid or type(value) is fmpq_mat:
        for x in entries(value):
            yield from leaves(x)
    else:
        yield value


def may_vanish(value: Value) -> bool:
    return all(is_zero(x) or enclosure(x).contains(0) for x in leaves(value))


def map_leaves(change: Callable[[Scalar], Scalar], value: Value) -> Value:
    if type(value) is Dual:
        return value.mapped(lambda part: map_leaves(change, part))
    if type(value) is Grid or type(value) is fmpq_mat:
        return map_entries(lambda x: map_leaves(change, x), value)
    return change(value)


def magnitude(value: Value) -> arb:
    """An exact upper bound on every number in a value."""
    if type(value) is arb:
        return value.abs_upper()
    return max(enclosure(x).abs_upper() for x in leaves(value))
