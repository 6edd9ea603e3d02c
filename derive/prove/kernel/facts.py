"""Known equations, and the check of certificates that rewrite with them.

A fact is a matrix that is zero. A certificate is a sum of `factor · left · fact · right`, which is zero as well if
each factor is defined. The search proposes such sums; this module expands them itself and subtracts them.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.kernel.words import Matrix, Ring
from derive.tree import Shape


class Step(NamedTuple):
    """`fact` is the number of a fact, or a lemma: the steps whose sum it is."""

    factor: Scalar
    left: str
    fact: int | tuple[Step, ...]
    right: str


Lemma = tuple[Step, ...]


class Search(Protocol):
    def rewrite(self, matrix: Matrix) -> Lemma:
        """Steps to subtract from the matrix, to make it simpler."""

    def rewrite_trace(self, word: str) -> tuple[str, Lemma] | None:
        """A word with the same trace, and steps to subtract from it."""

    def equations(self) -> Sequence[Lemma]:
        """New square lemmas whose traces are worth solving."""

    def pivots(self, equation: Scalar) -> Sequence[int]:
        """The atoms to solve the equation for, best first."""

    def floors(self, function: Scalar, atom: int) -> Sequence[Scalar]:
        """Guesses at lines below a rational function of a nonnegative atom."""

    def widen(self, remainder: Matrix) -> bool:
        """Work harder on the remainder; False when there is nothing more to try."""


class Facts(Ring):
    search: Search

    def __init__(self) -> None:
        super().__init__()
        self.facts: list[Matrix] = []
        self.sources: list[Hashable] = []
        self.applied: dict[int, None] = {}  # the facts that checked steps have used
        self.solved: dict[int, Scalar] = {}
        self.unsolved: list[Scalar] = []
        self._lemmas: dict[int, tuple[Lemma, Matrix]] = {}
        self._solving = False

    def is_nonzero(self, value: Scalar) -> bool:
        raise NotImplementedError

    def equate(self, old: Scalar, new: Scalar) -> None:
        """Carry over what is known about the sign of a value to an equal one."""
        raise NotImplementedError

    def add_fact(self, fact: Matrix, source: Hashable = None) -> None:
        for version in (fact, fact.T):
            if version and version not in self.facts:
                self.facts.append(version)
                self.sources.append(source)

    def expanded(self, steps: Iterable[Step]) -> Matrix:
        """The sum of the steps, which is zero wherever the facts hold."""
        total: Matrix | None = None
        for factor, left, source, right in steps:
            if (factor.bottom or factor.atoms) and not self.is_nonzero(factor.denominator):
                raise Abandoned("a certificate divides by something that may be zero")
            fact = self._fact(source)
            before = self.shape_of(left) if left else Shape(fact.shape.rows, fact.shape.rows)
            after = self.shape_of(right) if right else Shape(fact.shape.columns, fact.shape.columns)
            if fact.shape != (before.columns, after.rows):
                raise Abandoned("a certificate has a step whose shapes do not fit")
            terms = self.settled((left + word + right, factor * share) for word, share in fact.terms.items())
            part = self.collect(Shape(before.rows, after.columns), terms)
            total = part if total is None else total + part
        if total is None:
            raise Abandoned("a certificate has an empty lemma")
        return total

    def _fact(self, source: int | Lemma) -> Matrix:
        if isinstance(source, int):
            if not 0 <= source < len(self.facts):
                raise Abandoned("a certificate cites a fact that does not exist")
            self.applied[source] = None
            return self.facts[source]
        if id(source) not in self._lemmas:
            self._lemmas[id(source)] = source, self.expanded(source)
        return self._lemmas[id(source)][1]

    def reduced(self, matrix: Matrix) -> Matrix:
        """An equal matrix, as simple as the search can make it for now."""
        if not self.facts:
            return matrix
        if steps := self.search.rewrite(matrix):
            matrix -= self.expanded(steps)
        self._solve_equations()
        return matrix.with_coefficients(self.reduced_scalar)

    def reduced_scalar(self, value: Scalar) -> Scalar:
        while values := {code: new for code in value.atoms if (new := self._reduced_atom(code)) is not None}:
            self.spend(len(value.top))
            self.equate(value.denominator, value.denominator.at(values))
            value = value.at(values)
        return value

    def _reduced_atom(self, code: int) -> Scalar | None:
        atom = self.atoms[code]
        if code not in self.solved and atom.kind == "trace" and (hint := self.search.rewrite_trace(str(atom.label))):
            word, steps = hint
            if word not in self.orientations(str(atom.label)):
                raise Abandoned("a certificate changes a trace")
            self._solve(self.trace(self.expanded(steps)), [code])
        return self.solved.get(code)

    def _solve_equations(self) -> None:
        if not self._solving:
            self._solving = True
            for lemma in self.search.equations():
                if not (fact := self.expanded(lemma)).shape.is_square:
                    raise Abandoned("a certificate takes the trace of a matrix that is not square")
                equation = self.reduced_scalar(self.trace(fact)).numerator
                if equation and self.is_nonzero(equation):
                    raise Abandoned("the assumptions contradict each other")
                if equation and not self._solve(equation, self.search.pivots(equation)):
                    self.unsolved.append(equation)
            self._solving = False

    def _solve(self, equation: Scalar, pivots: Sequence[int]) -> bool:
        """Record what `equation = 0` says about the first atom whose slope is surely not zero."""
        for code in pivots:
            if (line := equation.linear_in(code)) and (line[0] == ONE or self.is_nonzero(line[0])):
                self.solved[code] = value = -line[1] / line[0]
                self.equate(Scalar.atom(code), value)
                return True
        return False
