"""What `derive simplify` says about the form that it found."""

from derive.model.results import Result
from derive.report.details import ground_details
from derive.report.findings import Finding
from derive.report.json import dumped, result_entry


def grounds(result: Result) -> list[str]:
    return [f"{result.verdict}: {result.reason}", *(f"  {label}: {text}" for label, text in ground_details(result))]


def as_json(latex: str | None, result: Result) -> str:
    return dumped({"latex": latex, "results": [result_entry(Finding(result))], "context": []})
