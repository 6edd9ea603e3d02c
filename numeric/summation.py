"""Long and infinite sums. Errors are estimates; terms far out decide convergence, so nothing is continued."""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import accumulate, pairwise
from math import comb

from flint import arb, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.landmarks import attempt, side_of
from numeric.limits import RICHARDSON_NODES, extrapolated, is_obstacle
from numeric.values import (
    Value,
    add,
    dimensions,
    enclosure,
    leaves,
    magnitude,
    map_leaves,
    multiply,
    subtract,
)
lazy from numeric.quadrature import integrate

Function = Callable[[Value], Value]

FIRST_BLOCK, ACCELERATION_BLOCK, LAST_BLOCK = 32, 256, 8192
FAR, FARTHER = 2**40, 2**80
TAIL_ORDER, LONG_ORDER = 40, 16
USEFUL_ACCURACY = 1e-14
SLOW = "a series converges too slowly to be summed"


def infinite_product(arithmetic: Arithmetic, factor: Function, first: int) -> Value:
    """The early factors may have any sign."""
    head = reduce(multiply, [factor(fmpq(first + k)) for k in range(FIRST_BLOCK)])
    try:
        tail = infinite_sum(arithmetic, lambda k: arithmetic.function("log", factor(k)), first + FIRST_BLOCK)
    except Divergent:
        raise Unsupported("an infinite product tends to zero or diverges") from None
    return head * arithmetic.function("exp", tail)


def infinite_sum(arithmetic: Arithmetic, term: Function, first: int) -> Value:
    if arithmetic.symbolic:
        raise Unsupported("an infinite sum is not a rational function of the entries")
    arithmetic.start_estimating()

    def rounded(k: Value) -> Value:
        return map_leaves(lambda x: arithmetic.inexact(arb(x)) if type(x) is fmpq else x, term(k + first))

    @cache
    def probe(k: int) -> list[Value]:
        """Two neighbouring terms, where they can be computed."""
        return [value for j in (k, k + 1) if (value := attempt(rounded, fmpq(j))) is not None]

    terms = [rounded(fmpq(k)) for k in range(FIRST_BLOCK)]
    tolerance = arb(10) ** -(arithmetic.digits + 2)
    _require_convergence(arithmetic, probe(FAR), probe(FARTHER))
    while True:
        count, sizes = len(terms), [magnitude(value) for value in terms]
        total, peak = reduce(add, terms), max(sizes)
        # Where the terms cancel, the sum is smaller than they are, and needs more of them.
        negligible = max(min(peak, magnitude(total)) * tolerance, peak * arb(2) ** -arithmetic.bits).mid()
        later = (count * far for far in (2, 8, 2**10, 2**20))
        if max(sizes[-count // 4 :]) * count <= negligible and all(
            magnitude(value) * k <= negligible for k in later for value in probe(k)
        ):
            return arithmetic.with_error(total, negligible)
        falling = max(sizes[-8:]) < max(sizes[count // 2 - 8 : count // 2])
        slow = count >= LAST_BLOCK or max(sizes[-8:]) > peak * tolerance ** fmpq(1, 8)
        ripe = count >= ACCELERATION_BLOCK and falling and (slow or _is_power_law(probe(FAR)))
        if ripe and (result := _accelerated(arithmetic, rounded, terms, bool(probe(FAR)))) is not None:
            return result
        if count >= LAST_BLOCK or (count > ACCELERATION_BLOCK and falling and _is_power_law(probe(FAR))):
            raise Unsupported(SLOW)
        terms += [rounded(fmpq(k)) for k in range(count, 2 * count)]


def _is_power_law(far: list[Value]) -> bool:
    return not far or max(map(magnitude, far)) > arb(2) ** -4000


def _alternates(terms: list[Value]) -> bool:
    pairs = ((x, y) for a, b in pairwise(terms) for x, y in zip(leaves(a), leaves(b), strict=False))
    return all(side_of(x) * side_of(y) <= 0 for x, y in pairs)


def _require_convergence(arithmetic: Arithmetic, far: list[Value], farther: list[Value]) -> None:
    if len(far) < 2 or len(farther) < 2:
        return
    least = max(enclosure(x).abs_lower() for value in farther for x in leaves(value))
    sides = {side_of(value) if dimensions(value) == (1, 1) else 0 for value in far + farther}
    one_signed = all(side_of(x) * side_of(y) > 0 for pair in (far, farther) for x, y in _leaf_pairs(pair))
    decay = FAR / FARTHER if one_signed else 1
    if least > max(map(magnitude, far)) * decay * 0.9:
        arithmetic.estimated = True
        raise Divergent("a series diverges", sides.pop() if len(sides) == 1 else 0)


def _leaf_pairs(pair: list[Value]) -> list[tuple[Value, Value]]:
    return [(x, y) for x, y in zip(*map(leaves, pair), strict=False) if side_of(x) or side_of(y)]


def _accelerated(arithmetic: Arithmetic, term: Function, terms: list[Value], reaches_far: bool) -> Value | None:
    """Each method runs from two places, and their difference is part of the error."""
    partial, count = list(accumulate(terms, add)), len(terms)
    try:
        if _alternates(terms[count // 2 :]):
            first, second = (
                reduce(add, map(multiply, euler_weights(end), terms, strict=False)) for end in (count, count - 15)
            )
        elif reaches_far:
            first, second = _by_gregory(arithmetic, term, terms, partial)
        else:
            return extrapolated(arithmetic, {n: partial[n] for n in RICHARDSON_NODES})
    except (Undefined, Unsupported) as error:
        if isinstance(error, Unsupported) and not is_obstacle(error):
            raise
        return None
    gap = magnitude(subtract(first, second))
    return arithmetic.with_error(first, 10 * gap) if gap < magnitude(partial[-1]) * USEFUL_ACCURACY else None


@lru_cache(16)
def euler_weights(count: int) -> list[fmpq]:
    """Euler's transformation of an alternating series, as weights on its terms that fade from 1 to 0."""
    order = 2 * count // 3
    fade = accumulate(fmpq(comb(order, i), 2**order) for i in range(order))
    return [fmpq(1)] * (count - order) + [1 - lost for lost in fade]


@cache
def _gregory_coefficients() -> list[fmpq]:
    """Those of x / log(1 + x)."""
    found = [fmpq(1)]
    for n in range(1, TAIL_ORDER + 1):
        found.append(sum((found[n - k] * fmpq((-1) ** (k + 1), k + 1) for k in range(1, n + 1)), fmpq(0)))
    return found


def _by_gregory(arithmetic: Arithmetic, term: Function, terms: list[Value], partial: list[Value]) -> list[Value]:
    """The tail is the integral of the term, corrected by its differences."""
    sums, late = [], len(terms) - TAIL_ORDER
    tail, early = integrate(arithmetic, term, fmpq(late), None), late - 23
    for start, area in ((late, tail), (early, add(tail, integrate(arithmetic, term, fmpq(early), fmpq(late))))):
        total, differences = add(partial[start - 1], area), terms[start : start + TAIL_ORDER]
        for coefficient in _gregory_coefficients()[1:]:
            total = add(total, multiply(coefficient, differences[0]))
            differences = [subtract(b, a) for a, b in pairwise(differences)]
        sums.append(total)
    return sums


def long_sum(arithmetic: Arithmetic, term: Function, first: int, last: int) -> Value:
    """An integral, corrected at both ends. The term must vary slowly, as powers and logarithms of the index do."""
    if arithmetic.symbolic:
        raise Unsupported("a sum is too long to write out")
    arithmetic.start_estimating()

    def rounded(k: int) -> Value:
        return term(arithmetic.inexact(arb(k)))

    def correction(terms: list[Value]) -> Value:
        total = multiply(fmpq(0), terms[0])
        for coefficient in _gregory_coefficients()[1 : len(terms) + 1]:
            total = add(total, multiply(coefficient, terms[0]))
            terms = [subtract(b, a) for a, b in pairwise(terms)]
        return total

    def stretched(u: Value) -> Value:
        return multiply(k := arithmetic.function("exp", u), term(k))

    start = max(first, 0) + ACCELERATION_BLOCK
    head = reduce(add, [term(fmpq(k)) for k in range(first, start)])
    area = integrate(arithmetic, stretched, *(arithmetic.function("log", fmpq(end)) for end in (start, last)))
    ends = [rounded(start + k) for k in range(LONG_ORDER)], [rounded(last - k) for k in range(LONG_ORDER)]
    fine, coarse = (add(correction(ends[0][:order]), correction(ends[1][:order])) for order in (LONG_ORDER, -4))
    return arithmetic.with_error(reduce(add, (head, area, fine)), 10 * magnitude(subtract(fine, coarse)))
