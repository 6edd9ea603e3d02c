"""Automatic differentiation of functions of values, in whatever arithmetic they run."""

from collections.abc import Callable
from functools import partial
from math import factorial

from flint import fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Undefined, Unsupported
from numeric.values import (
    ONE,
    Dual,
    Scalar,
    Value,
    dimensions,
    divide,
    entries,
    from_entries,
    infinitesimal_part,
    map_entries,
    matrix,
    multiply,
    nesting,
    next_level,
    tangent_of,
    transpose,
    unit,
)
lazy from numeric.series import Expansion

Function = Callable[[Value], Value]
MAX_NESTED_ORDER = 4
MAX_ORDER = 40


def along(function: Function, direction: Value, point: Value) -> Value:
    """The directional derivative."""
    top = next_level()
    return tangent_of(function(Dual(top, point, direction)), top)


def directions(point: Value) -> list[Value]:
    rows, columns = dimensions(point)
    return [unit(rows, columns, (i, j)) for i in range(rows) for j in range(columns)]


def derivative(arithmetic: Arithmetic, function: Function, point: Scalar, order: int) -> Value:
    """Nested dual numbers cost 2^order, so high orders are read from a Taylor series."""
    if order <= MAX_NESTED_ORDER:
        for _ in range(order):
            function = partial(along, function, ONE)
        return function(point)
    if order > MAX_ORDER:
        raise Unsupported(f"derivatives are computed up to order {MAX_ORDER}")
    expansion = Expansion(arithmetic, 2 * order + 2, smooth=True)
    taylor = function(point + expansion.monomial(1))
    return multiply(fmpq(factorial(order)), map_entries(lambda x: expansion.coefficient(x, order), taylor))


def gradient(function: Function, point: Value) -> Value:
    return from_entries([along(function, d, point) for d in directions(point)], dimensions(point)[1])


def jacobian(function: Function, point: Value) -> Value:
    return transpose(matrix([entries(along(function, d, point)) for d in directions(point)]))


def hessian(function: Function, point: Value) -> Value:
    basis = directions(point)
    lower = [[along(partial(along, function, d), e, point) for e in basis[: i + 1]] for i, d in enumerate(basis)]
    return matrix([[lower[max(i, j)][min(i, j)] for j in range(len(basis))] for i in range(len(basis))])


def settle_root(function: Function, root: Scalar) -> Scalar:
    """Gives a simple root the tangents that it has by the implicit function theorem, if the function has any."""
    try:
        residual = function(root)
    except Undefined:
        return root
    for _ in range(nesting(residual)):
        root = root - divide(infinitesimal_part(function(root)), along(function, ONE, root))
    return root
