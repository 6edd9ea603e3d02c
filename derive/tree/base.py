"""What every node of the tree shares, and the names at its leaves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cache, cached_property, lru_cache
from typing import Any, ClassVar, Self, dataclass_transform

from derive.tree.shapes import SCALAR, Shape, Size

Span = tuple[int, int]


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def node[T](cls: type[T]) -> type[T]:
    """A dataclass with one shared constructor: generating methods for each class would double the start-up time."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    record: Any = dataclass(init=False, eq=False, repr=False)(cls)
    names: tuple[str, ...] = record.__match_args__

    def initialise(self: Any, *parts: Any, span: Span | None = None, **named: Any) -> None:
        if len(parts) < len(names):
            parts += tuple([named.pop(name) if name in named else getattr(cls, name) for name in names[len(parts) :]])
        if named or len(parts) > len(names):
            raise TypeError(f"{cls.__name__} takes {', '.join(names)}")
        state = self.__dict__
        state.update(zip(names, parts, strict=True), span=span, parts=parts, _hash=hash((cls, parts)))
        state["shape"] = self.checked_shape()

    record.__init__ = initialise
    return cls


@node
class Expr:
    """An immutable, shaped expression, as written. Equality is structural and ignores spans.

    A binder lists its variables in `bound`, and in `scoped` the fields in which they are bound.
    """

    span: Span | None = field(default=None, kw_only=True)
    shape: Shape = field(init=False)
    parts: tuple[Any, ...] = field(init=False)
    _hash: int = field(init=False)
    scoped: ClassVar[tuple[str, ...]] = ()

    def checked_shape(self) -> Shape:
        return SCALAR

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a tree cannot be changed")

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and other._hash == self._hash and self.parts == other.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes of strings differ between processes, so the cached one must not travel.
        return type(self), self.parts

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.parts))})"

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return ()

    @cached_property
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

    @cached_property
    def free(self) -> tuple[Symbol, ...]:
        """The free symbols, size letters included, each after those that its shape and law mention."""
        found = self.find_free()
        return tuple(dict.fromkeys(found) if len(found) > 1 else found)

    def find_free(self) -> list[Symbol]:
        found = [*_size_symbols(self.shape)]
        if not self.scoped:
            for child in self.children:
                found += child.free
            return found
        for name, part in zip(field_names(self), self.parts, strict=True):
            hidden = self.bound if name in self.scoped else ()
            found += [symbol for child in expressions_in((part,)) for symbol in child.free if symbol not in hidden]
        return found

    @property
    def random(self) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol in self.free if symbol.law is not None)


def field_names(expression: Expr) -> tuple[str, ...]:
    return expression.__match_args__


def expressions_in(parts: tuple[Any, ...]) -> list[Expr]:
    found: list[Expr] = []
    for part in parts:
        if isinstance(part, Expr):
            found.append(part)
        elif type(part) is tuple:
            found += expressions_in(part)
    return found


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

    def find_free(self) -> list[Symbol]:
        return [*map(size_symbol, self.count.letters if self.count else ()), *super().find_free(), self]

    def __repr__(self) -> str:
        return self.name + "′" * self.copy


@cache
def size_symbol(letter: str) -> Symbol:
    """The one symbol that stands for a letter of a `Size`."""
    return Symbol(letter, SCALAR, Property.NATURAL)


@lru_cache(maxsize=4096)
def _size_symbols(shape: Shape) -> tuple[Symbol, ...]:
    return tuple(size_symbol(letter) for size in shape for letter in size.letters)
