"""A report in the terms of the Language Server Protocol: diagnostics, hovers and code actions."""

import re
from collections.abc import Iterator

from lsprotocol import types
from pygls.workspace import TextDocument

from derive.model.results import Span
from derive.model.source import Source
from derive.report import Finding, Report, Status
from derive.report.details import message
from derive.report.escape import one_line

Severity = types.DiagnosticSeverity
SEVERITIES = {Status.FAILED: Severity.Error, Status.UNDECIDED: Severity.Information}


def whole_line(line: int) -> types.Range:
    return types.Range(types.Position(line - 1, 0), types.Position(line, 0))


def error_diagnostic(document: TextDocument, cause: str) -> types.Diagnostic:
    """For a document that could not be read at all: at the line that the message names, else at the top."""
    named = re.match(rf"{re.escape(document.path)}:([1-9]\d*):\s*", cause)
    line, text = (int(named[1]), cause[named.end() :]) if named else (1, cause)
    return types.Diagnostic(whole_line(line), one_line(text), Severity.Error, source="derive")


class View:
    """What a report says about one open document. Files that it includes have their own, once opened."""

    def __init__(self, document: TextDocument, report: Report) -> None:
        self.document = document
        self.report = report
        self.slips = [slip for slip in report.slips() if slip[0].result.place.file == document.path]

    def range(self, source: Source, span: Span) -> types.Range:
        def position(offset: int) -> types.Position:
            place = source.place(offset)
            before = source.text[offset - place.column + 1 : offset]
            return types.Position(place.line - 1, self.document.position_codec.client_num_units(before))

        return types.Range(*map(position, span))

    def extent(self, finding: Finding, part: Span | None = None) -> types.Range:
        span = part or finding.result.span
        return self.range(finding.source, span) if finding.source and span else whole_line(finding.result.place.line)

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        where = self.extent(finding, finding.result.fault)
        severity = SEVERITIES[finding.status]
        return types.Diagnostic(where, message(finding), severity, code=finding.result.verdict.value, source="derive")

    def diagnostics(self) -> list[types.Diagnostic]:
        return [self.diagnostic(first) for first, *_ in self.slips if first.status] + [
            types.Diagnostic(whole_line(place.line), one_line(text), Severity.Warning, source="derive")
            for place, text in self.report.transcript.notes
            if place.file == self.document.path
        ]

    def touches(self, finding: Finding, selection: types.Range) -> bool:
        extent = self.extent(finding)
        return extent.start <= selection.end and selection.start <= extent.end

    def hover(self, position: types.Position) -> types.Hover | None:
        """A side between two links belongs to both; the one whose sign is on this line comes first."""
        here = [f for slip in self.slips for f in slip if self.touches(f, types.Range(position, position))]
        if not here:
            return None
        here.sort(key=lambda finding: finding.result.place.line - 1 != position.line)
        text = "\n\n".join(map(message, here))
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text), self.extent(here[0]))

    def actions(self, selection: types.Range) -> Iterator[types.CodeAction]:
        for slip in self.slips:
            first = slip[0]
            if not (first.source and any(self.touches(finding, selection) for finding in slip)):
                continue
            for rank, fix in enumerate(fix for fix in first.result.fixes if fix.edits):
                edits = [types.TextEdit(self.range(first.source, (start, end)), text) for start, end, text in fix.edits]
                yield types.CodeAction(
                    one_line(f"{fix.description} ({fix.verdict})"),
                    types.CodeActionKind.QuickFix,
                    diagnostics=[self.diagnostic(first)] if first.status else None,
                    is_preferred=rank == 0,
                    edit=types.WorkspaceEdit(changes={self.document.uri: edits}),
                )
