"""Symbolic sizes and matrix shapes."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import NamedTuple

Monomial = tuple[str, ...]


class Size(NamedTuple):
    """An integer polynomial in size letters, such as `n`, `n + p` or `m n`. Equal sizes compare equal."""

    terms: tuple[tuple[Monomial, int], ...]

    @staticmethod
    def of(value: int | str) -> Size:
        return Size((((value,), 1),)) if isinstance(value, str) else Size.collect([((), value)])

    @staticmethod
    def collect(terms: Iterable[tuple[Monomial, int]]) -> Size:
        total: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            total[monomial] = total.get(monomial, 0) + coefficient
        return Size(tuple(sorted((term for term in total.items() if term[1]), key=lambda t: (-len(t[0]), t[0]))))

    def __add__(self, other: Size) -> Size:  # type: ignore[override]
        return Size.collect(self.terms + other.terms)

    def __sub__(self, other: Size) -> Size:
        return self + Size.of(-1) * other

    def __mul__(self, other: Size) -> Size:  # type: ignore[override]
        return Size.collect((tuple(sorted(a + b)), x * y) for a, x in self.terms for b, y in other.terms)

    @property
    def letters(self) -> tuple[str, ...]:
        if len(self.terms) == 1 and len(self.terms[0][0]) < 2:
            return self.terms[0][0]
        return tuple(dict.fromkeys(letter for monomial, _ in self.terms for letter in monomial))

    @property
    def constant(self) -> int | None:
        return None if self.terms and self.terms[0][0] else self.at({})

    @property
    def letter(self) -> str | None:
        """The letter, if the size is just one."""
        match self.terms:
            case (((letter,), 1),):
                return letter
        return None

    def at(self, values: Mapping[str, int]) -> int:
        return sum(coefficient * prod(values[letter] for letter in monomial) for monomial, coefficient in self.terms)

    def __str__(self) -> str:
        text = ""
        for monomial, coefficient in sorted(self.terms, key=lambda term: term[1] < 0):
            factors = monomial if monomial and abs(coefficient) == 1 else (str(abs(coefficient)), *monomial)
            text += (" - " if coefficient < 0 else " + ") + " ".join(factors)
        return text.removeprefix(" + ").strip() or "0"


ONE = Size.of(1)


class Shape(NamedTuple):
    rows: Size
    columns: Size

    @property
    def is_scalar(self) -> bool:
        return self == SCALAR

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    @property
    def is_column(self) -> bool:
        return self.columns == ONE

    @property
    def is_vector(self) -> bool:
        return ONE in self

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    def __str__(self) -> str:
        return "×".join(f"({size})" if len(size.terms) > 1 else str(size) for size in self)


SCALAR = Shape(ONE, ONE)


def shape(rows: Size | int | str = 1, columns: Size | int | str = 1) -> Shape:
    return Shape(*(size if isinstance(size, Size) else Size.of(size) for size in (rows, columns)))


class ShapeError(ValueError):
    """Shapes that do not fit. `span` is the offending part of the source, where known."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


def require(fits: bool, message: str, *shapes: Shape) -> None:
    if not fits:
        raise ShapeError(message.format(*shapes))
