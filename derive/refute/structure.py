"""What declared properties ask of a matrix: how to draw one, how to tell one, and how it may move."""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.evaluate.properties import has_properties
from derive.refute.styles import HANDY, SMALL, Style
from derive.tree import Property
from numeric import samplers
from numeric.samplers import Form, eye, identity_form, tabulate

ATTEMPTS = 12


def _zero(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return raw * 0


class Source(NamedTuple):
    """How a matrix was made, so that an optimiser can make its neighbours."""

    form: Form
    raw: fmpq_mat
    rank: int

    @property
    def matrix(self) -> fmpq_mat:
        return self.form(self.raw, self.rank)


class Structure:
    """Get one with `structure_of`."""

    def __init__(self, properties: Property) -> None:
        has = properties.__contains__
        self.properties = properties
        self.integer, self.nonnegative = has(Property.INTEGER), has(Property.NONNEGATIVE)
        self.upper, self.lower = has(Property.UPPER_TRIANGULAR), has(Property.LOWER_TRIANGULAR)
        self.mirror = -1 if has(Property.SKEW_SYMMETRIC) else int(has(Property.SYMMETRIC))
        self.semidefinite = has(Property.POSITIVE_SEMIDEFINITE)
        self.idempotent, self.orthonormal = has(Property.IDEMPOTENT), has(Property.ORTHONORMAL_COLUMNS)
        self.full_rank = bool(properties & Property.INVERTIBLE)
        self.diagonal = self.upper + self.lower + abs(self.mirror) > 1
        self.only_signs = properties in Property.POSITIVE
        self.curved = self.idempotent or self.orthonormal
        self.rigid = self.curved or self.integer
        # Each rank of a projection, and each signature of a reflection, is a family of its own.
        self.any_rank = (self.idempotent and not self.full_rank) or (self.orthonormal and self.mirror == 1)
        self.core = self._core()
        plain = not (self.integer or self.nonnegative or self.upper or self.lower)
        self.form: Form = self.core if plain else self._masked

    def _core(self) -> Form:
        triangular, entrywise = self.upper or self.lower, self.integer or self.nonnegative
        if self.mirror == -1 and (
            triangular or self.nonnegative or self.idempotent or Property.SYMMETRIC in self.properties
        ):
            return _zero
        if self.orthonormal:
            if self.idempotent or self.semidefinite or triangular:
                return identity_form if self.idempotent or self.semidefinite else samplers.signs
            if self.mirror:
                return samplers.reflection if self.mirror == 1 else samplers.complex_structure
            return samplers.permutation if entrywise else samplers.orthonormal
        if self.idempotent:
            if self.diagonal or (self.mirror and entrywise) or self.nonnegative:
                return samplers.selection
            return samplers.projection if self.mirror else samplers.idempotent
        if self.diagonal:
            return samplers.diagonal
        if triangular:
            return samplers.upper if self.upper else samplers.lower
        if self.mirror:
            return samplers.gram if self.semidefinite else samplers.symmetric if self.mirror == 1 else samplers.skew
        return samplers.general

    def _masked(self, raw: fmpq_mat, rank: int) -> fmpq_mat:
        unsigned = self.nonnegative or (self.diagonal and self.semidefinite)

        def entry(i: int, j: int) -> fmpq | int:
            if (self.upper and i > j) or (self.lower and i < j):
                return 0
            value = abs(raw[i, j]) if unsigned else raw[i, j]
            return fmpq(value.ceil() if value > 0 else value.floor()) if self.integer else value

        return self.core(tabulate(raw.nrows(), raw.ncols(), entry), rank)

    def admits(self, matrix: fmpq_mat) -> bool:
        return has_properties(matrix, self.properties)

    def draw(self, rows: int, columns: int, style: Style, rng: Random) -> tuple[fmpq_mat, Source] | None:
        if (self.mirror or self.idempotent) and rows != columns:
            return None
        form = self.form
        if style.definite and rows == columns > 1 and self.core in (samplers.general, samplers.symmetric):
            form = samplers.gram
        for attempt in range(ATTEMPTS):
            source = self.source(form, rows, columns, style, rng)
            if attempt >= ATTEMPTS // 3:
                # The style is too poor for the properties, as all ones is for full rank.
                richer = HANDY if attempt < ATTEMPTS // 2 else SMALL
                raw = source.raw + eye(rows, columns) if attempt % 2 == 0 else raw_matrix(rows, columns, richer, rng)
                source = Source(self.form, raw, source.rank if self.any_rank else min(rows, columns))
            if self.admits(matrix := source.matrix):
                return matrix, source
        return None

    def source(self, form: Form, rows: int, columns: int, style: Style, rng: Random) -> Source:
        raw, rank = raw_matrix(rows, columns, style, rng), min(rows, columns)
        if self.any_rank or form in PARTIAL_FORMS:
            middle = style.generic and rank > 1
            rank = rng.randint(max(1, rank // 2 - 1), min(rank - 1, rank // 2 + 1)) if middle else rng.randint(0, rank)
        elif style.low_rank and rank > 1 and not self.orthonormal and not self.idempotent:
            low = rng.choice((1, rank - 1, rng.randint(1, rank)))
            if self.full_rank:
                raw = samplers.general(raw, low) + raw * fmpq(1, 10 ** rng.choice((1, 3)))
            else:
                rank = low
        return Source(form, raw, rank)

    def directions(self, rows: int, columns: int) -> Iterator[tuple[int, int]]:
        """The entries that can be set freely within the linear part of the structure."""
        for i in range(rows):
            for j in range(columns):
                below, above = self.upper or self.mirror, self.lower or self.diagonal
                if not ((i > j and below) or (i < j and above) or (i == j and self.mirror == -1)):
                    yield i, j

    def add_to(self, matrix: fmpq_mat, i: int, j: int, amount: fmpq | int) -> None:
        matrix[i, j] += amount
        if self.mirror and i != j:
            matrix[j, i] += self.mirror * amount

    def nudged(self, matrix: fmpq_mat, i: int, j: int, amount: fmpq | int) -> fmpq_mat:
        result = fmpq_mat(matrix)
        self.add_to(result, i, j, amount)
        return result


PARTIAL_FORMS = (samplers.projection, samplers.idempotent, samplers.involution, samplers.reflection, samplers.selection)


@cache
def structure_of(properties: Property) -> Structure:
    return Structure(properties)


def raw_matrix(rows: int, columns: int, style: Style, rng: Random) -> fmpq_mat:
    raw = fmpq_mat(rows, columns, rng.choices(style.pool, k=rows * columns))
    if style.spread or style.shift:
        raw *= fmpq(10) ** (style.shift + rng.randint(-style.spread, style.spread))
    return raw if style.denominator == 1 else raw / style.denominator


ANY_SHAPE_FORMS: tuple[Form, ...] = (
    _zero,
    identity_form,
    lambda raw, rank: eye(raw.nrows(), raw.ncols()) * raw[0, 0],
    lambda raw, rank: tabulate(raw.nrows(), raw.ncols(), lambda i, j: 1),
    lambda raw, rank: tabulate(raw.nrows(), raw.ncols(), lambda i, j: raw[0, 0]),
    lambda raw, rank: tabulate(raw.nrows(), raw.ncols(), lambda i, j: i + j + 1),
    samplers.diagonal,
    samplers.upper,
    samplers.permutation,
)
SQUARE_FORMS: tuple[Form, ...] = (
    samplers.symmetric,
    samplers.skew,
    samplers.gram,
    samplers.orthonormal,
    samplers.projection,
    samplers.nilpotent(2),
    lambda raw, rank: -eye(raw.nrows(), raw.ncols()),
    lambda raw, rank: tabulate(raw.nrows(), raw.ncols(), lambda i, j: int(j == i + 1)),
)


def special_form(rows: int, columns: int, rng: Random) -> Form:
    return rng.choice(ANY_SHAPE_FORMS + SQUARE_FORMS if 1 < rows == columns <= 16 else ANY_SHAPE_FORMS)


def relative(matrix: fmpq_mat, rng: Random) -> fmpq_mat:
    """The same matrix, a multiple, a near neighbour, or its transpose or inverse."""
    rows, columns, kind = matrix.nrows(), matrix.ncols(), rng.randrange(8)
    if kind == 0:
        return matrix + eye(rows, columns) * fmpq(rng.choice((-1, 1)), 1000)
    if kind == 1 and rows == columns and matrix.rank() == rows:
        return matrix.inv()
    if kind == 2 and rows == columns:
        return matrix.transpose()
    return matrix * rng.choice((1, 1, 1, -1, 2, fmpq(1, 2)))
