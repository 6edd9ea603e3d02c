"""The counts that close a report."""

from collections import Counter
from collections.abc import Iterator

from derive.model.claims import Role
from derive.model.results import Verdict
from derive.report.escape import one_line
from derive.report.findings import Report, Status

NEEDS_SHOWN = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict_counts(report: Report) -> dict[str, int]:
    counts = Counter(finding.result.verdict for finding in report.findings)
    return {verdict.value: counts[verdict] for verdict in Verdict}


def role_counts(report: Report) -> dict[str, int]:
    counts = Counter(statement.role for statement in report.transcript.context)
    return {"claim": len(report.findings)} | {role.value: counts[role] for role in Role}


def decided_count(report: Report) -> int:
    return sum(finding.result.verdict is not Verdict.UNDECIDED for finding in report.findings)


def needs_counts(report: Report) -> dict[str, int]:
    """How many undecided claims wait for each thing, the most wanted first."""
    undecided = (finding.result for finding in report.findings if finding.result.verdict is Verdict.UNDECIDED)
    return dict(Counter(need for result in undecided for need in dict.fromkeys(result.needs)).most_common())


def verdict_line(report: Report) -> str:
    if not report.findings:
        return "No claim was found."
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdict_counts(report).items() if count)
    return f"{counted(len(report.findings), 'claim')}: {counts}."


def coverage_lines(report: Report) -> Iterator[str]:
    findings, transcript = report.findings, report.transcript
    if errata := sum(finding.erratum and finding.status is Status.PASSED for finding in findings):
        yield f"Errata that fail as printed, as they should: {errata:,}."
    if known := sum(finding.known for finding in findings):
        yield f"In the baseline: {known:,}. New: {sum(bool(finding.status) for finding in findings):,}."
    sentences = []
    if len(findings) > 1:
        decided = decided_count(report)
        sentences.append(f"Decided {decided:,} of {len(findings):,} ({100 * decided // len(findings)}%).")
    if transcript.displays > 1 or transcript.displays > transcript.displays_read:
        sentences.append(f"Read {transcript.displays_read:,} of {counted(transcript.displays, 'display')}.")
    if roles := [counted(count, role) for role, count in role_counts(report).items() if count and role != "claim"]:
        sentences.append(f"Not claims: {', '.join(roles)}.")
    if sentences:
        yield " ".join(sentences)


def needs_lines(report: Report) -> Iterator[str]:
    needs = list(needs_counts(report).items())
    yield from (f"{one_line(need)}: {counted(count, 'claim')}" for need, count in needs[:NEEDS_SHOWN])
    if len(needs) > NEEDS_SHOWN:
        yield f"and {len(needs) - NEEDS_SHOWN:,} more"
