"""What every node of the tree shares, and the names at its leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from derive.tree.shapes import SCALAR, Shape, Size

Span = tuple[int, int]
T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@node
class Expr:
    """An immutable, shaped expression, as written. Equality is structural and ignores spans.

    A binder lists its variables in `bound`, and in `scoped` the fields in which they are bound.
    """

    span: Span | None = field(default=None, kw_only=True)
    shape: Shape = field(init=False)
    parts: tuple[Any, ...] = field(init=False)
    scoped: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        state = self.__dict__
        state["parts"] = parts = tuple([state[name] for name in field_names(self)])
        state["shape"] = self.checked_shape()
        state["_hash"] = hash((type(self), parts))

    def checked_shape(self) -> Shape:
        return SCALAR

    def __hash__(self) -> int:
        return self.__dict__["_hash"]  # type: ignore[no-any-return]

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and hash(other) == hash(self) and self.parts == other.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes of strings differ between processes, so the cached one must not travel.
        return type(self), self.parts

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.parts))})"

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return tuple(expressions_in(self.parts))

    def mapped(self, change: Callable[[Expr], Expr]) -> Self:
        """The same node over changed children. It pays no heed to binding: see `substitute`."""
        parts = map_expressions(self.parts, change)
        return self if parts == self.parts else type(self)(*parts, span=self.span)

    def at_span(self, span: Span | None) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, span=span)
        return twin

    @property
    def free(self) -> tuple[Symbol, ...]:
        """The free symbols, size letters included, each after those that its shape and law mention."""
        state = self.__dict__
        if "_free" not in state:
            state["_free"] = tuple(dict.fromkeys(self.find_free()))
        return state["_free"]  # type: ignore[no-any-return]

    def find_free(self) -> Iterator[Symbol]:
        yield from (size_symbol(letter) for size in self.shape for letter in size.letters)
        for name, part in zip(field_names(self), self.parts, strict=True):
            hidden = self.bound if name in self.scoped else ()
            for child in expressions_in(part):
                yield from (symbol for symbol in child.free if symbol not in hidden)

    @property
    def random(self) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol in self.free if symbol.law is not None)


def field_names(expression: Expr) -> tuple[str, ...]:
    return expression.__match_args__


def expressions_in(part: object) -> Iterator[Expr]:
    if isinstance(part, Expr):
        yield part
    elif type(part) is tuple:
        for item in part:
            yield from expressions_in(item)


def map_expressions(part: Any, change: Callable[[Expr], Expr]) -> Any:
    if isinstance(part, Expr):
        return change(part)
    if type(part) is tuple:
        return tuple([map_expressions(item, change) for item in part])
    return part


class Property(Flag):
    """What a declaration says of a name. A property includes those it implies; test with `in`.

    The signs and INTEGER apply to each entry. A property that is not built in as a flag, such as full rank of an
    invertible matrix, is left to whoever needs it.
    """

    NONE = 0
    INTEGER = auto()
    NONNEGATIVE = auto()
    NONZERO = auto()
    SYMMETRIC = auto()
    SKEW_SYMMETRIC = auto()
    FULL_COLUMN_RANK = auto()
    FULL_ROW_RANK = auto()
    UPPER_TRIANGULAR = auto()
    LOWER_TRIANGULAR = auto()
    IDEMPOTENT = auto()
    _SEMIDEFINITE = auto()
    _ORTHONORMAL = auto()

    POSITIVE = NONNEGATIVE | NONZERO
    NATURAL = INTEGER | POSITIVE
    INVERTIBLE = FULL_COLUMN_RANK | FULL_ROW_RANK
    POSITIVE_SEMIDEFINITE = SYMMETRIC | _SEMIDEFINITE
    POSITIVE_DEFINITE = POSITIVE_SEMIDEFINITE | INVERTIBLE
    DIAGONAL = UPPER_TRIANGULAR | LOWER_TRIANGULAR | SYMMETRIC
    ORTHONORMAL_COLUMNS = _ORTHONORMAL | FULL_COLUMN_RANK
    ORTHOGONAL = ORTHONORMAL_COLUMNS | INVERTIBLE
    PROJECTION = POSITIVE_SEMIDEFINITE | IDEMPOTENT


@node
class Symbol(Expr):
    """A name together with all that was declared of it. `name` is its LaTeX.

    With a `law` it is random, and independent of other symbols given those that the law mentions. `copy` tells
    apart fresh copies of a bound name. With a `count` it is a family of that many matrices (independent, if random),
    used through `Member`; a family of scalars or vectors is the rows of a vector or matrix instead.
    """

    name: str
    declared_shape: Shape = SCALAR
    properties: Property = Property.NONE
    law: Expr | None = None
    count: Size | None = None
    copy: int = 0

    def checked_shape(self) -> Shape:
        return self.declared_shape

    def find_free(self) -> Iterator[Symbol]:
        yield from map(size_symbol, self.count.letters if self.count else ())
        yield from super().find_free()
        yield self

    def __repr__(self) -> str:
        return self.name + "′" * self.copy


@cache
def size_symbol(letter: str) -> Symbol:
    """The one symbol that stands for a letter of a `Size`."""
    return Symbol(letter, SCALAR, Property.NATURAL)
