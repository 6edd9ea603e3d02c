"""A point under construction, with what is known of how it came about."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from flint import fmpq_mat

from derive.evaluate import Point
from derive.refute.structure import Source
from derive.tree import Relation, Symbol
from numeric.roots import centre, simplest_near
lazy from derive.refute.gauge import Gauge

# An `fmpq_mat`, a tuple of them for a family, or an `arb_mat` around an irrational solution.
Held = Any


class Step(Protocol):
    """A way in which some relations were met by moving some unknowns, and can be met again."""

    @property
    def relations(self) -> tuple[Relation, ...]: ...

    @property
    def unknowns(self) -> tuple[Symbol, ...]: ...

    def replay(self, gauge: Gauge, sample: Sample) -> Sample | None: ...


class Sample(NamedTuple):
    point: Point
    sizes: tuple[int, ...]
    sources: Mapping[Symbol, tuple[Source, ...]]
    # Solving these again restores the assumptions after another symbol has moved.
    plan: tuple[Step, ...] = ()
    # An equation was met only by a special solution, such as a zero matrix.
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

    def following(self, step: Step) -> Sample:
        """With the step in its plan, in place of those that it supersedes."""
        return self._replace(plan=(*(old for old in self.plan if old.relations[-1] not in step.relations), step))

    def certified(self, equation: Relation) -> Sample:
        return self._replace(enclosed=(*self.enclosed, equation))


def midpoint(held: Held) -> Held:
    if is_exact(held):
        return held
    return fmpq_mat(held.nrows(), held.ncols(), [simplest_near(centre(x), 10**15) for x in held.entries()])


def is_exact(held: Held) -> bool:
    return type(held) is fmpq_mat or type(held) is tuple


def members(held: Held) -> tuple[fmpq_mat, ...]:
    return held if type(held) is tuple else (held,)


def like(held: Held, matrices: list[fmpq_mat]) -> Held:
    """The matrices as a family if `held` is one."""
    return tuple(matrices) if type(held) is tuple else matrices[0]


def with_member(held: Held, index: int, matrix: Held) -> Held:
    return (*held[:index], matrix, *held[index + 1 :]) if type(held) is tuple else matrix
