"""Integrals of waves that die away too slowly for quadrature. The error is an estimate."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from flint import fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Unsupported
from numeric.quadrature import SLOW, WORST_ERROR, Function, integrate
from numeric.summation import euler_weights
from numeric.values import (
    ONE,
    ZERO,
    Scalar,
    Value,
    add,
    dimensions,
    entries,
    from_entries,
    magnitude,
    matrix,
    multiply,
    rows_of,
    subtract,
)

OSCILLATING_DIGITS = 14
FAR_PERIODS = tuple(2**j for j in (*range(5, 24), 30, 40, 60))
FADES = (48, 41)


def integrate_oscillating(
    arithmetic: Arithmetic,
    function: Function,
    start: Scalar,
    half_period: Scalar,
    plain: Callable[[Scalar, Scalar], Value],
) -> Value:
    """From `start` to the infinity on the side of `half_period`. The sign must change with each half period.

    Euler's transformation of the series of half periods fades the integrand out. Two fades give the error.
    """
    sizes = [
        max(magnitude(function(start + half_period * fmpq(7 * far + k, 7))) for k in (1, 3)) for far in FAR_PERIODS
    ]
    if not sizes[-1] < sizes[0] / 2 or any(later > earlier for earlier, later in pairwise(sizes)):
        raise Unsupported(SLOW)
    arithmetic.digits = min(arithmetic.digits, OSCILLATING_DIGITS)
    head = plain(start, start + 2 * half_period)
    fades = [euler_weights(count) for count in FADES]

    def folded(u: Scalar) -> Value:
        values = [function(start + half_period * (u + k + 2)) for k in range(max(FADES))]
        return matrix([entries(reduce(add, map(multiply, weights, values, strict=False))) for weights in fades])

    first, second = (
        from_entries(row, dimensions(head)[1]) for row in rows_of(integrate(arithmetic, folded, ZERO, ONE))
    )
    tail, error = multiply(half_period, first), magnitude(multiply(half_period, subtract(first, second)))
    if not error < (magnitude(head) + magnitude(tail)) * WORST_ERROR**2:
        raise Unsupported(SLOW)
    return add(head, arithmetic.with_error(tail, 10 * error))
