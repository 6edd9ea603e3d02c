"""From what was read to a report, in the same way for the command line, the editor and pytest."""

from collections.abc import Callable, Sequence
from pathlib import Path

from derive.document import find_documents
from derive.model.claims import Claim, Transcript
from derive.model.results import Options, Result
from derive.model.source import InputError
from derive.report import Finding, Report
from derive.run import Limits, check_claims
from derive.run.pool import internal_error
from derive.workflow.settings import Settings
lazy from derive.read import read_documents
lazy from derive.workflow.baseline import marked

Checker = Callable[[Sequence[Claim], Options, Limits], list[Result]]


def read(paths: Sequence[Path], settings: Settings) -> Transcript:
    if not settings.exclude:
        return read_documents(paths, settings.context, settings.let)
    documents = [path for path in find_documents(paths) if not settings.excludes(path)]
    transcript = read_documents(documents, settings.context, settings.let)
    # An excluded file that another includes still lends its macros and declarations.
    transcript.claims = [claim for claim in transcript.claims if not settings.excludes(claim.place.file)]
    return transcript


def report_on(
    transcript: Transcript, settings: Settings, checker: Checker = check_claims, errata: Sequence[bool] = ()
) -> Report:
    claims = transcript.claims
    results = checker(claims, settings.options, settings.limits)
    findings = list(
        map(Finding, results, (claim.source for claim in claims), errata or [False] * len(claims), strict=True)
    )
    if settings.baseline:
        findings = marked(findings, settings.baseline)
    return Report(findings, transcript, verbose=settings.verbose or settings.explain or settings.thorough)


def script_settings(settings: Settings) -> Settings:
    """A script's claims get all three witnesses. They have no text to fix, and mark their errata themselves."""
    return settings._replace(thorough=True, fixes=False, baseline=None)


def explained(error: Exception) -> str:
    """Why a whole run could not go on."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError):
        return str(error)
    return "out of memory" if isinstance(error, MemoryError) else internal_error(error)
