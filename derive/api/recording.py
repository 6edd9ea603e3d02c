"""The statements of a proof script.

Under `derive prove` they are recorded, to be checked afterwards. Anywhere else each is checked as it is made.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from derive.api.book import Kind, Passage, Step
from derive.api.checking import Relational, claim_of, decided, here, relations
from derive.api.scope import failing_line
from derive.api.terms import Comparable, Operand, Statement, Term
from derive.model.claims import Claim, Reading
from derive.model.results import Options
from derive.model.source import Note, Place
from derive.tree import Expr, Relation, ShapeError, Sign


@dataclass
class Recorder:
    deferred: bool = False
    passages: list[Passage] = field(default_factory=list)
    current: Passage | None = None
    assumptions: tuple[Relation, ...] = ()
    last_side: Expr | None = None
    corrected_text: str = ""

    def passage(self, place: Place) -> Passage:
        """The open passage, or for a statement that stands alone a new one, named after its script."""
        return self.current or self.start(Passage(Kind.DERIVATION, place, PurePath(place.file).stem))

    def start(self, passage: Passage) -> Passage:
        if self.deferred:
            self.passages.append(passage)
        return passage

    def add(self, step: Step) -> None:
        passage = self.passage(step.claim.place)
        passage.steps.append(step._replace(claim=replace(step.claim, id=passage.id)))
        goals = step.claim.reading.goals
        self.last_side = goals[0].relation.right if goals else None
        if not self.deferred:
            result = decided(passage.steps[-1].claim, Options(fixes=False))
            if not (result.verdict.fails if step.as_printed else result.verdict.holds):
                expected = "an erratum should fail as printed, but is " if step.as_printed else ""
                raise AssertionError(expected + repr(result))

    def add_misfit(self, error: ShapeError) -> None:
        """Record the line that raised as an ill-formed claim."""
        place, line = failing_line(error)
        self.add(Step(Claim(place, line, Reading(misfit=f"{error}; what follows it in its block was not run"))))


RECORDER = ContextVar("recorder", default=Recorder())  # noqa: B039 (an interactive session shares one)


class Ditto(Comparable):
    """The right side of the last claim, as the left side of the next: `claim(ditto <= bound)`."""

    def related(self, sign: Sign, other: Operand) -> Statement:
        if (side := RECORDER.get().last_side) is None:
            raise ValueError("ditto needs a well-formed claim before it, in the same block")
        return Term(side).related(sign, other)


ditto = Ditto()


def claim(relation: Relational, by: str = "") -> None:
    """A step that must hold. `by` gives the reader your reason; the check does not rely on it."""
    recorder = RECORDER.get()
    recorder.add(Step(claim_of(relation, recorder.assumptions), by=by))


def printed(relation: Relational, *assuming: Relational) -> None:
    """The wrong form of an erratum, which must fail. Give an ill-formed one as LaTeX."""
    recorder = RECORDER.get()
    if recorder.current is None or recorder.current.kind is not Kind.ERRATUM:
        raise ValueError("printed() belongs inside `with erratum(...)`")
    recorder.add(Step(claim_of(relation, recorder.assumptions + relations(assuming)), as_printed=True))


def assume(*facts: Relational) -> None:
    """Assume relations until the end of the block, or outside any block until the end of the script."""
    RECORDER.get().assumptions += relations(facts)


def cite(step: str) -> None:
    """A step, in words, that rests on a theorem and is not machine-checked. Reports and sheets say so."""
    RECORDER.get().passage(here()).citations.append(Note(here(), step))


def errata_of(text: str) -> None:
    """Name the text that this script's errata and remarks correct. It heads them on the errata sheet."""
    RECORDER.get().corrected_text = text


def remark(id: str, text: str, where: str = "") -> None:
    """A remark for the errata sheet, where it is marked as not machine-checked."""
    RECORDER.get().start(Passage(Kind.REMARK, here(), id, text, where))


def derivation(id: str, title: str = "") -> AbstractContextManager[None]:
    """A block of claims under one id: `with derivation("B4", "The hat matrix"): ...`."""
    return opened(Passage(Kind.DERIVATION, here(), id, title))


def erratum(id: str, why: str, where: str = "") -> AbstractContextManager[None]:
    """A block with the wrong form of a statement, in printed(), and its correction, in claim()."""
    return opened(Passage(Kind.ERRATUM, here(), id, why, where))


@contextmanager
def opened(passage: Passage) -> Iterator[None]:
    recorder = RECORDER.get()
    if recorder.current is not None:
        raise ValueError(f"{passage.id} starts inside {recorder.current.id}: blocks do not nest")
    outer = recorder.assumptions
    recorder.current, recorder.last_side = recorder.start(passage), None
    try:
        yield
        if passage.kind is Kind.ERRATUM and {step.as_printed for step in passage.steps} != {True, False}:
            raise ValueError(f"the erratum {passage.id} needs both printed() and a correction in claim()")
    except ShapeError as error:
        if not recorder.deferred:
            raise
        recorder.add_misfit(error)
    finally:
        recorder.current, recorder.assumptions, recorder.last_side = None, outer, None
