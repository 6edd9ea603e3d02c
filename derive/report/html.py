"""The report as one page that works offline. It holds no script: the filter is a style rule."""

import re
from difflib import SequenceMatcher
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.report import details, mathml, summary
from derive.report.escape import one_line, printable
from derive.report.excerpt import excerpt, shortened
from derive.report.findings import Report, Status

# A letter keeps its font, so that dropping \bm{A} from \bm{A}\bm{Q} does not mark `A}\bm{`.
_UNIT = r"\\[A-Za-z]+(?:\{\\?[A-Za-z]+\})?|."


def changes(before: str, after: str) -> tuple[Markup, Markup]:
    """Both texts, with what a fix removes and what it adds marked."""
    old, new = (re.findall(_UNIT, shortened(one_line(text))) for text in (before, after))
    removed = added = Markup()
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        was, now = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        removed += Markup("<del>{}</del>").format(was) if was and kind != "equal" else was
        added += Markup("<ins>{}</ins>").format(now) if now and kind != "equal" else now
    return removed, added


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("derive.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "typeset": mathml.typeset,
        "mathml": mathml.mathml,
        "sentence": mathml.sentence,
        "phrase": mathml.phrase,
        "value": mathml.value,
        "line": lambda text: shortened(one_line(str(text))),
    }
    numbers = {id(finding): number for number, finding in enumerate(report.findings, 1)}
    files = groupby(report.slips(), key=lambda slip: printable(slip[0].result.place.file))
    return environment.get_template("report.html").render(
        report=report,
        files=[(file, list(slips)) for file, slips in files],
        wrong=[first for first, *_ in report.slips() if first.status is Status.FAILED],
        anchor=lambda finding: f"claim-{numbers[id(finding)]}",
        details=details,
        summary=summary,
        excerpt=excerpt,
        changes=changes,
    )
