"""Limits: exact through Laurent series where there is one, and otherwise estimated from values near the target."""

from collections.abc import Callable
from itertools import pairwise

from flint import arb, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent, Imprecise, Undefined, Unsupported
from numeric.series import Expansion, NoExpansion, Ramified, TooShort
from numeric.values import (
    Scalar,
    Value,
    dimensions,
    divide,
    enclosure,
    leaves,
    magnitude,
    map_entries,
    map_leaves,
    multiply,
    sign,
    standard_part,
    subtract,
)

Function = Callable[[Value], Value]

SERIES_LENGTHS = (3, 6, 12, 24)
MAX_RAMIFICATION = 12
# The distances 2^-k at which a function without a series is sampled; the first few are exact rationals.
HALVINGS = tuple(16 << j for j in range(13))
MAX_EXACT_HALVINGS = 1024
USEFUL_ACCURACY = 1e-10
RICHARDSON_NODES = tuple(range(23, 200, 9))
MAX_EXTRAPOLATED_BITS = 32
NO_LIMIT = "no limit could be estimated"


def is_obstacle(error: Exception) -> bool:
    """Whether another method may be tried. Other kinds of Unsupported belong to whoever raised them."""
    return type(error) is Unsupported or isinstance(error, Imprecise | NoExpansion)


def limit_from_above(arithmetic: Arithmetic, function: Function, scale_bits: int = 0) -> Value:
    """Of function(t) as t falls to 0. Samples count only once t is well below 2^-scale_bits."""
    try:
        return _by_series(arithmetic, function, scale_bits)
    except Unsupported as error:
        if arithmetic.symbolic or not is_obstacle(error):
            raise

    def near(k: int) -> Scalar:
        # An odd factor that changes with k keeps the samples out of step with any period.
        factor = fmpq(1009 + 2 * k.bit_length() ** 2, 997)
        return factor / 2**k if k <= MAX_EXACT_HALVINGS else arithmetic.inexact(arb(factor) * arb((1, -k)))

    return _by_samples(arithmetic, lambda k: function(near(k)), HALVINGS, scale_bits)


def limit_of_sequence(arithmetic: Arithmetic, term: Function, scale_bits: int) -> Value:
    """Of term(n) as the integer n grows."""
    try:
        return _by_series(arithmetic, lambda t: term(t.reciprocal()), scale_bits)
    except Divergent:
        raise
    except (Undefined, Unsupported) as error:
        if arithmetic.symbolic or not (isinstance(error, Undefined) or is_obstacle(error)):
            raise
    try:
        exponents = tuple(k for k in HALVINGS if k <= 2 * MAX_EXACT_HALVINGS)
        return _by_samples(arithmetic, lambda k: term(fmpq(2**k + k.bit_length())), exponents, scale_bits)
    except Unsupported as error:
        if type(error) is not Unsupported:
            raise
    if scale_bits > MAX_EXTRAPOLATED_BITS:
        raise Unsupported(NO_LIMIT)
    return extrapolated(arithmetic, {n: term(fmpq(n)) for n in RICHARDSON_NODES})


def _by_series(arithmetic: Arithmetic, function: Function, scale_bits: int) -> Value:
    ramification, lengths = 1, list(SERIES_LENGTHS)
    while True:
        expansion = Expansion(arithmetic, lengths[0] * ramification, scale_bits=scale_bits)
        try:
            return _constant_terms(expansion, function(expansion.monomial(ramification)))
        except TooShort:
            if not (lengths := lengths[1:]):
                raise
        except Ramified as error:
            if (ramification := ramification * error.degree) > MAX_RAMIFICATION:
                raise
        except Divergent as error:
            if error.source is not None:
                error.sign = 0
            raise


def _constant_terms(expansion: Expansion, value: Value) -> Value:
    def constant_term(x: Scalar) -> Scalar:
        series = expansion.series(x)
        if series.start < 0:
            side = sign(series.leading)
            raise Divergent("a limit is infinite", side if dimensions(value) == (1, 1) else 0)
        return expansion.coefficient(series, 0)

    return map_entries(constant_term, value)


def _by_samples(
    arithmetic: Arithmetic, sample: Callable[[int], Value], exponents: tuple[int, ...], scale_bits: int
) -> Value:
    """Each sample is at the square of the distance of the last, so a power law shows as steps that collapse."""
    values: list[Value] = []
    steps: list[arb] = []
    obstacle = Unsupported(NO_LIMIT)
    for k in exponents:
        try:
            value = sample(k)
        except Unsupported as error:
            if not is_obstacle(error):
                raise
            obstacle = error
            break
        if values:
            step = magnitude(subtract(value, values[-1]))
            if steps and radius(value) > max(steps[-1], magnitude(value) * USEFUL_ACCURACY**2):
                obstacle = Imprecise(NO_LIMIT)
                break
            steps.append(step)
        values.append(value)
    if len(steps) >= 2 and exponents[len(steps)] > 2 * scale_bits:
        blur = 4 * max(radius(value) for value in values[-3:])
        size = max(magnitude(values[-1]), min(magnitude(values[0]), arb(1)))
        if steps[-1] <= max(steps[-2] / 1000, blur) and steps[-1] <= size * USEFUL_ACCURACY:
            return arithmetic.with_error(values[-1], 2 * steps[-1])
    if side := _runs_away(values):
        arithmetic.estimated = True
        raise Divergent("a limit is infinite", side)
    raise obstacle


def radius(value: Value) -> arb:
    return max(enclosure(x).rad() for x in leaves(value))


def _runs_away(values: list[Value]) -> int:
    if len(values) < 3 or dimensions(values[0]) != (1, 1):
        return 0
    last = [enclosure(standard_part(value)) for value in values[-4:]]
    side = 1 if last[-1] > 0 else -1
    steps = [side * (b - a) for a, b in pairwise(last)]
    return side if abs(last[-1]) > 1000 and steps[0] > 0 and all(b > 1.5 * a for a, b in pairwise(steps)) else 0


def extrapolated(arithmetic: Arithmetic, values: dict[int, Value]) -> Value:
    """The limit of a sequence that has settled, or is a power series in 1/n, by Neville's scheme."""
    nodes = list(values)
    column = [map_leaves(lambda x: arithmetic.inexact(enclosure(x)), value) for value in values.values()]
    best, least = column[-1], magnitude(subtract(column[-1], column[len(column) // 2]))
    size = max(map(magnitude, column))
    for order in range(1, len(nodes) - 2):
        spans = zip(nodes, nodes[order:], strict=False)
        column = [
            divide(subtract(multiply(fmpq(n), b), multiply(fmpq(m), a)), fmpq(n - m))
            for (m, n), (a, b) in zip(spans, pairwise(column), strict=True)
        ]
        if (error := max(magnitude(subtract(column[-1], other)) for other in column[-3:-1])) < least:
            best, least = column[-1], error
    if not least <= size * USEFUL_ACCURACY**1.5:
        raise Unsupported(NO_LIMIT)
    return arithmetic.with_error(best, 100 * least)
