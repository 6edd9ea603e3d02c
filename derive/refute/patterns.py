"""Candidate solutions of equations that are not linear: whole families of matrices, each drawn generically.

Nothing here reads the equation. A candidate is kept if the equation turns out to hold at it.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from derive.evaluate.degree import degree
from derive.refute.gauge import Gauge
from derive.refute.linear import ENCLOSURE_DIGITS
from derive.refute.sample import Held, Sample, members
from derive.refute.structure import raw_matrix, structure_of
from derive.refute.styles import Style
from derive.tree import Relation, Symbol
from numeric import samplers
from numeric.balls import Balls
from numeric.samplers import Form, eye, tabulate

MOST_DEGREE = 12

# A broad family is all the solutions of some equation. A narrow one is a last resort, or suits declared properties.
BROAD: tuple[Form, ...] = (samplers.orthonormal, samplers.orthogonal_columns)
BROAD_SQUARE: tuple[Form, ...] = (samplers.normal, samplers.involution, samplers.symmetric, samplers.skew)
NARROW: tuple[Form, ...] = (samplers.permutation, samplers.selection, samplers.diagonal)
NARROW_SQUARE: tuple[Form, ...] = (
    samplers.projection,
    samplers.reflection,
    samplers.gram,
    *map(samplers.nilpotent, (2, 4)),
)


def polynomial_roots(
    gauge: Gauge, sample: Sample, relation: Relation, symbol: Symbol, style: Style, rng: Random
) -> Iterator[fmpq_mat]:
    """Matrices with p(A) = 0, where p is what the equation says of multiples of the identity."""
    value, bound = sample.point[symbol], _degree(relation, symbol)
    if type(value) is not fmpq_mat or bound is None or not 1 < bound <= MOST_DEGREE:
        return
    size, count = value.nrows(), bound + 1
    gaps = [gauge.gap(relation, {**sample.point, symbol: eye(size, size) * t}) for t in range(count)]
    heights = [gap[0] for gap in gaps if gap is not None and type(gap[0]) is fmpq]
    if len(heights) < count or not any(heights):
        return
    coefficients = tabulate(count, count, lambda t, k: t**k).solve(fmpq_mat(count, 1, heights))
    factors = fmpq_poly(coefficients.entries()).factor()[1]
    raw = raw_matrix(size, size, style, rng)
    if blocks := _blocks(factors, size, style.generic, rng):
        yield samplers.similar_to(blocks, raw)
    if roots := [-factor[0] / factor[1] for factor, _ in factors if factor.degree() == 1]:
        rng.shuffle(roots)
        spectrum = [roots[i] if i < len(roots) and style.generic else rng.choice(roots) for i in range(size)]
        basis, core = samplers.orthonormal(raw, size), samplers.with_diagonal(size, size, spectrum)
        yield basis * core * basis.transpose()
        yield core


def commuting(
    gauge: Gauge, sample: Sample, relation: Relation, symbols: Sequence[Symbol], style: Style, rng: Random
) -> list[fmpq_mat] | None:
    """Projections or reflections with common eigenvectors, whose eigenvalues meet the equation one by one."""
    size = members(sample.point[symbols[0]])[0].nrows()
    spectra = [(0, 1) if structure_of(symbol.properties).idempotent else (1, -1) for symbol in symbols]
    fitting = []
    for values in islice(product(*spectra), 16):
        multiples = {symbol: eye(size, size) * value for symbol, value in zip(symbols, values, strict=True)}
        gap = gauge.gap(relation, {**sample.point, **multiples})
        if gap is not None and all(x == 0 for x in gap):
            fitting.append(values)
    if not fitting:
        return None
    rng.shuffle(fitting)
    chosen = [fitting[i] if i < len(fitting) and style.generic else rng.choice(fitting) for i in range(size)]
    basis = samplers.orthonormal(raw_matrix(size, size, style, rng), size)
    return [basis * samplers.with_diagonal(size, size, d) * basis.transpose() for d in zip(*chosen, strict=True)]


def _blocks(factors: list[tuple[fmpq_poly, int]], size: int, generic: bool, rng: Random) -> list[fmpq_mat]:
    """Companion matrices of powers of the factors that fill the size: if generic, of each in turn and the longest."""
    blocks: list[fmpq_mat] = []
    order = rng.sample(factors, len(factors))
    while size:
        fitting = [(factor, times) for factor, times in order if factor.degree() <= size]
        if not fitting:
            return []
        factor, times = fitting[len(blocks) % len(fitting)] if generic else rng.choice(fitting)
        times = min(times, size // factor.degree())
        blocks.append(_companion(factor ** (times if generic else rng.randint(1, times))))
        size -= blocks[-1].nrows()
    return blocks


def _companion(polynomial: fmpq_poly) -> fmpq_mat:
    size = polynomial.degree()
    return tabulate(size, size, lambda i, j: int(j == i + 1) - (i == size - 1) * polynomial[j] / polynomial[size])


def rescaled(gauge: Gauge, sample: Sample, relation: Relation, symbol: Symbol) -> fmpq_mat | arb_mat | None:
    """The multiple of the symbol that solves an even quadratic equation such as XᵀX = n I, exactly or in a ball."""
    value: Held = sample.point[symbol]
    if _degree(relation, symbol) != 2 or type(value) is not fmpq_mat:
        return None
    zero, one, mirrored = (gauge.gap(relation, {**sample.point, symbol: value * t}) for t in (0, 1, -1))
    if zero is None or one is None or any(type(x) is not fmpq for x in zero + one) or one != mirrored:
        return None
    square = zero[0] / (zero[0] - one[0]) if zero[0] != one[0] else fmpq(0)
    if square <= 0 or any(a + square * (b - a) for a, b in zip(zero, one, strict=True)):
        return None
    if square.p.is_square() and square.q.is_square():
        return value * square.sqrt()
    with Balls(ENCLOSURE_DIGITS):
        return arb_mat(value) * arb(square).sqrt()


def _degree(relation: Relation, symbol: Symbol) -> int | None:
    left, right = (degree(side, frozenset([symbol])) for side in (relation.left, relation.right))
    return None if left is None or right is None else max(left, right)


def images(other: fmpq_mat, style: Style, rng: Random) -> Iterator[fmpq_mat]:
    """Matrices that share with the other its norm, its Gram matrix or its spectrum; the other itself comes last."""
    rows, columns = other.nrows(), other.ncols()
    left, right = (samplers.orthonormal(raw_matrix(size, size, style, rng), size) for size in (rows, columns))
    yield from (left * other * right, left * other, other * right)
    if rows == columns:
        yield from (left * other * left.transpose(), other.transpose())
    yield from (-other, other)
