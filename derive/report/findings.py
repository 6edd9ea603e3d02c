"""What a run found, and what that means for its exit status."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from derive.model.claims import Transcript
from derive.model.results import Result, Verdict
from derive.model.source import Source


class Status(IntEnum):
    PASSED = 0
    FAILED = 1
    UNUSABLE = 2
    UNDECIDED = 3


class Finding(NamedTuple):
    result: Result
    source: Source | None = None
    erratum: bool = False  # a script says that it fails as printed
    known: bool = False  # it is listed in the baseline

    @property
    def status(self) -> Status:
        verdict = self.result.verdict
        if self.known:
            return Status.PASSED
        if verdict is Verdict.UNDECIDED:
            return Status.UNDECIDED
        return Status.PASSED if verdict.fails == self.erratum else Status.FAILED


class Report(NamedTuple):
    findings: Sequence[Finding]
    transcript: Transcript
    verbose: bool = False  # claims that pass are shown in full
    terminal: bool = False
    colour: bool = False

    def status(self, allow_undecided: bool = False) -> Status:
        statuses = {finding.status for finding in self.findings}
        if Status.FAILED in statuses:
            return Status.FAILED
        if not allow_undecided and (Status.UNDECIDED in statuses or not statuses):
            return Status.UNDECIDED
        return Status.PASSED

    def slips(self) -> Iterator[list[Finding]]:
        """The findings in order, with those that fail by one slip together."""
        group: list[Finding] = []
        for finding in self.findings:
            if group and not (finding.result.repeats_slip and finding.known == group[0].known):
                yield group
                group = []
            group.append(finding)
        if group:
            yield group
