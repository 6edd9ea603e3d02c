"""The report for a terminal, in the manner of a compiler: silent on what is right, exact about what is not."""

import unicodedata
from collections.abc import Iterator, Sequence

from derive.report.details import Detail, conditions, details, headline, listed
from derive.report.escape import leading, one_line, printable
from derive.report.excerpt import excerpt, shortened
from derive.report.findings import Finding, Report, Status
from derive.report.summary import coverage_lines, needs_lines, verdict_line

BOLD, FAINT = "1", "2"
COLOURS = {Status.PASSED: "1;32", Status.FAILED: "1;31", Status.UNDECIDED: "1;33"}


def width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class Writer:
    def __init__(self, colour: bool) -> None:
        self.colour = colour

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text

    def heading(self, finding: Finding, text: str) -> str:
        result = finding.result
        name = f"{one_line(result.id)}: " if result.id else ""
        place = self.paint(f"{leading(str(result.place))}:", BOLD)
        return f"{place} {name}{self.paint(result.verdict, COLOURS[finding.status])}: {shortened(text)}"

    def step(self, finding: Finding) -> Iterator[str]:
        result, code = finding.result, COLOURS[finding.status]
        gutter = self.paint(f"{'|':>7}", FAINT)
        mark = result.fault or result.span
        if not (finding.source and mark):
            yield f"{gutter} {shortened(one_line(result.statement))}"
            return
        for number, before, marked, after in excerpt(finding.source, result.span or mark, mark):
            yield f"{self.paint(f'{number:>5} |', FAINT)} {before}{self.paint(marked, code)}{after}"
            if marked and not result.verdict.holds:
                yield f"{gutter} {' ' * width(before)}{self.paint('^' * width(marked), code)}"

    def detail(self, detail: Detail) -> str:
        label = self.paint(f"{printable(detail.label)}:", BOLD) if detail.label else "   "
        return (
            f"{self.paint(f'''{"=" if detail.label else "|":>7}''', FAINT)} {label} {shortened(one_line(detail.text))}"
        )

    def slip(self, findings: Sequence[Finding]) -> Iterator[str]:
        first, *repeats = findings
        yield self.heading(first, headline(first))
        yield from self.step(first)
        quoted = None if first.source else Detail("read as", first.result.statement)
        yield from (self.detail(detail) for detail in details(first.result) if detail != quoted)
        for repeat in repeats:
            yield self.detail(
                Detail("same slip", f"the next step, on line {repeat.result.place.line}, fails by it too")
            )

    def proviso(self, finding: Finding) -> Iterator[str]:
        yield self.heading(finding, one_line(finding.result.statement))
        yield from map(self.detail, listed("provided", conditions(finding.result)))


def blocks(report: Report) -> Iterator[Iterator[str]]:
    writer = Writer(report.colour)
    slips, transcript = list(report.slips()), report.transcript
    yield (f"{leading(str(place))}: note: {shortened(one_line(text))}" for place, text in transcript.notes)
    if report.verbose:
        yield (f"{leading(str(s.place))}: {s.role}: {shortened(one_line(s.statement))}" for s in transcript.context)
        yield from map(writer.slip, slips)
    else:
        conditional = (first for first, *_ in slips if first.result.verdict.holds and conditions(first.result))
        yield (line for finding in conditional for line in writer.proviso(finding))
        # What is wrong comes last, where it is still on the screen.
        for status in (Status.UNDECIDED, Status.FAILED):
            yield from (writer.slip(slip) for slip in slips if slip[0].status is status)
    yield summary(report)


def summary(report: Report) -> Iterator[str]:
    if len(report.findings) > 1 and (needs := list(needs_lines(report))):
        yield "To settle undecided claims:"
        yield from (f"  - {line}" for line in needs)
    yield Writer(report.colour).paint(verdict_line(report), COLOURS[report.status()])
    yield from coverage_lines(report)


def render(report: Report) -> str:
    return "\n\n".join(filter(None, map("\n".join, blocks(report)))) + "\n"
