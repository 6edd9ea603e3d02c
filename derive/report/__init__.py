"""Renders one value, a `Report`, in every format."""

from importlib import import_module

from derive.report.findings import Finding, Report, Status

__all__ = ["Finding", "Report", "Status", "render"]


def render(report: Report, format: str) -> str:
    """The report as `text`, `json`, `html`, `github` or `patch`. Only that format's module is imported."""
    rendered: str = import_module(f"derive.report.{format}").render(report)
    return rendered
