"""The report as workflow commands, which GitHub Actions shows as annotations on the lines."""

from derive.model.source import Place
from derive.report.details import message
from derive.report.escape import one_line, printable
from derive.report.excerpt import shortened
from derive.report.findings import Report, Status
from derive.report.text import summary

MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
PROPERTY_ESCAPES = MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
LEVELS = {Status.FAILED: "error", Status.UNDECIDED: "warning"}


def annotation(level: str, place: Place, title: str, text: str) -> str:
    properties = {"file": place.file}
    if place.cell is None:
        properties |= {"line": str(place.line), "col": str(place.column)}
    else:  # a cell's lines are not the file's
        title += f" in cell {place.cell}, line {place.line}"
    properties["title"] = f"derive: {title}"
    listing = ",".join(f"{key}={printable(value).translate(PROPERTY_ESCAPES)}" for key, value in properties.items())
    return f"::{level} {listing}::{shortened(text).translate(MESSAGE_ESCAPES)}"


def render(report: Report) -> str:
    lines = [
        annotation(LEVELS[first.status], first.result.place, first.result.verdict, message(first))
        for first, *_ in report.slips()
        if first.status
    ]
    lines += [annotation("notice", place, "note", one_line(text)) for place, text in report.transcript.notes]
    return "\n".join([*lines, *summary(report)]) + "\n"
