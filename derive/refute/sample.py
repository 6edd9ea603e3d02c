"""A point under construction, with what is known of how it came about."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import fmpq_mat

from derive.evaluate import Point
from derive.refute.structure import Source
from derive.tree import Relation, Symbol

# An `fmpq_mat`, a tuple of them for a family, or an `arb_mat` around an irrational solution.
Held = Any


class Solved(NamedTuple):
    """Relations that are linear in the unknowns (or their inverses). An inequality is met with exactly its slack."""

    relations: tuple[Relation, ...]
    unknowns: tuple[Symbol, ...]
    slack: fmpq_mat | None = None
    inverted: bool = False


class Sample(NamedTuple):
    point: Point
    sizes: tuple[int, ...]
    sources: Mapping[Symbol, tuple[Source, ...]]
    # Solving these again restores the assumptions after another symbol has moved.
    plan: tuple[Solved, ...] = ()
    # An equation was met only by making a whole matrix zero.
    degenerate: bool = False
    # Equations with an exact solution somewhere inside the balls of the point.
    enclosed: tuple[Relation, ...] = ()

    @property
    def exact(self) -> bool:
        return all(map(is_exact, self.point.values()))

    def changed(self, values: Mapping[Symbol, Held]) -> Sample:
        return self._replace(
            point={**self.point, **values},
            enclosed=tuple(r for r in self.enclosed if not any(symbol in values for symbol in r.free)),
        )


def is_exact(held: Held) -> bool:
    return type(held) is fmpq_mat or type(held) is tuple


def members(held: Held) -> tuple[fmpq_mat, ...]:
    return held if type(held) is tuple else (held,)


def like(held: Held, matrices: list[fmpq_mat]) -> Held:
    """The matrices as a family if `held` is one."""
    return tuple(matrices) if type(held) is tuple else matrices[0]


def with_member(held: Held, index: int, matrix: Held) -> Held:
    return (*held[:index], matrix, *held[index + 1 :]) if type(held) is tuple else matrix
