"""The report for programs. Within a format version, keys are added but never changed or removed."""

import json
from dataclasses import asdict
from typing import Any

from derive.model.results import Fix, Span
from derive.model.source import Place, Source
from derive.report.details import conditions
from derive.report.findings import Finding, Report
from derive.report.summary import decided_count, needs_counts, role_counts, verdict_counts

FORMAT_VERSION = 1


def place_entry(place: Place) -> dict[str, Any]:
    return {key: value for key, value in place._asdict().items() if value is not None}


def range_entry(source: Source, span: Span) -> dict[str, int]:
    start, end = map(source.place, span)
    return {"line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column}


def fix_entry(fix: Fix, source: Source | None) -> dict[str, Any]:
    edits = [range_entry(source, (start, end)) | {"text": text} for start, end, text in fix.edits] if source else []
    return {"latex": fix.latex, "verdict": fix.verdict, "description": fix.description, "edits": edits}


def result_entry(finding: Finding) -> dict[str, Any]:
    result, source = finding.result, finding.source
    example = result.counterexample
    where_present = {
        "id": result.id,
        "range": source and result.span and range_entry(source, result.span),
        "fault": source and result.fault and range_entry(source, result.fault),
        "sides": example and {"left": example.left, "right": example.right},
        "proof": result.proof and asdict(result.proof),
        "trials": result.trials and asdict(result.trials),
        "witnesses": [asdict(witness) for witness in result.witnesses],
        "repeats_slip": result.repeats_slip,
        "erratum": finding.erratum,
        "known": finding.known,
    }
    return {
        **place_entry(result.place),
        "verdict": result.verdict,
        "statement": result.statement,
        "reason": result.reason,
        "read_as": result.read_as,
        "counterexample": example and dict(example.values),
        "fixes": [fix_entry(fix, source) for fix in result.fixes],
        "conditions": conditions(result),
        "inferred": result.inferred,
        "needs": result.needs,
        **{key: value for key, value in where_present.items() if value},
    }


def dumped(content: dict[str, Any]) -> str:
    """A document of the current version. Each item of a list has a line, which keeps large reports quick to write."""

    def member(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    members = (f'  "{key}": {member(value)}' for key, value in {"version": FORMAT_VERSION, **content}.items())
    # A CI runner would take `##[` for a command, even inside a string.
    return "{\n" + ",\n".join(members).replace("##[", "##\\u005b") + "\n}\n"


def render(report: Report) -> str:
    transcript = report.transcript
    return dumped(
        {
            "results": [result_entry(finding) for finding in report.findings],
            "context": [place_entry(s.place) | {"role": s.role, "statement": s.statement} for s in transcript.context],
            "notes": [place_entry(place) | {"message": message} for place, message in transcript.notes],
            "summary": {
                "verdicts": verdict_counts(report),
                "roles": role_counts(report),
                "decided": decided_count(report),
                "displays": transcript.displays,
                "displays_read": transcript.displays_read,
                "needs": needs_counts(report),
            },
        }
    )
