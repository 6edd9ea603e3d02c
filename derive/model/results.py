"""What the checker finds. Plain data, so that it crosses processes and every report renders the same value."""

from dataclasses import dataclass
from enum import StrEnum

from derive.model.source import Edit, Place

Span = tuple[int, int]


class Verdict(StrEnum):
    PROVED = "proved"
    VERIFIED = "verified"
    TESTED = "tested"
    REFUTED = "refuted"
    ILL_FORMED = "ill-formed"
    UNDECIDED = "undecided"

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.VERIFIED, Verdict.TESTED)

    @property
    def fails(self) -> bool:
        return self in (Verdict.REFUTED, Verdict.ILL_FORMED)


@dataclass(frozen=True)
class Options:
    digits: int = 50
    thorough: bool = False  # run and report all three witnesses
    explain: bool = False  # fill `Proof.steps`
    fixes: bool = True


@dataclass(frozen=True)
class Counterexample:
    """Values by LaTeX name, sizes first. A scalar is written `-1/2`, a matrix `[[1, 0], [0, 1]]`, a law in words."""

    values: tuple[tuple[str, str], ...]
    left: str
    right: str


@dataclass(frozen=True)
class Proof:
    """The witness for all sizes. Assumptions and conditions are LaTeX or words; steps are sentences with `$...$`."""

    uses: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trials:
    """Numerical evidence. `digits` is None when every trial was exact; the last two are set by sampling."""

    count: int
    sizes: tuple[str, ...] = ()
    digits: int | None = None
    tolerance: float | None = None
    error_probability: float | None = None


@dataclass(frozen=True)
class Witness:
    """One of the three witnesses (`all sizes`, `SymPy entries`, `mpmath digits`): what it found, or why it cannot."""

    name: str
    confirms: bool
    detail: str


@dataclass(frozen=True)
class Fix:
    """A checked repair. `latex` is the whole repaired statement, in the author's own text."""

    latex: str
    verdict: Verdict
    description: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Result:
    place: Place
    statement: str
    verdict: Verdict
    reason: str
    read_as: str = ""
    span: Span | None = None  # the whole step in its source
    fault: Span | None = None  # the part to mark
    counterexample: Counterexample | None = None
    proof: Proof | None = None
    trials: Trials | None = None
    witnesses: tuple[Witness, ...] = ()
    conditions: tuple[str, ...] = ()
    inferred: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    fixes: tuple[Fix, ...] = ()
    repeats_slip: bool = False  # it fails by the same slip as the result before it, and is shown with that one
    suspect: bool = False  # undecided, but it fails as read and no likely assumption mends it
    reading: int = 0  # which reading holds: 0 is the claim's own, k its k-th alternative
    id: str = ""
