"""What each command does. Each imports what it needs, so that none pays for another."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from derive.cli.terminal import check_with_progress, clear_screen, show, tell, wants_colour
from derive.model.claims import Transcript
from derive.model.source import InputError
from derive.report import Report, Status, render
from derive.workflow.checking import explained, read, report_on, script_settings
from derive.workflow.files import check_destination, write_whole
from derive.workflow.settings import Settings, find_settings, read_settings
lazy from derive.api.book import Book
lazy from derive.api.loading import load_scripts
lazy from derive.read import read_formula
lazy from derive.read.draft import draft_context
lazy from derive.report.closed_form import as_json, grounds
lazy from derive.report.summary import counted
lazy from derive.run.simplifying import closed_form
lazy from derive.sheets import errata_sheet, latex_sheet
lazy from derive.workflow.baseline import updated
lazy from derive.workflow.recheck import Rechecker
lazy from derive.workflow.watch import Watcher


def run(call: Namespace) -> int:
    return reporting_errors(lambda: COMMANDS[call.command](call))


def reporting_errors(action: Callable[[], Status]) -> Status:
    try:
        return action()
    except BrokenPipeError:
        raise
    except Exception as error:
        tell(f"derive: error: {explained(error)}")
        return Status.UNUSABLE


def settings_for(call: Namespace) -> Settings:
    stored = (read_settings(call.config) or Settings()) if call.config else find_settings(Path.cwd())
    given = {key: value for key, value in vars(call).items() if key in Settings._fields}
    for key in given.keys() & {"let", "exclude"}:  # lists add to those of the file
        given[key] = (*getattr(stored, key), *given[key])
    return stored._replace(**given)


def protect(output: Path | None, inputs: Iterable[Path]) -> None:
    if output:
        check_destination(output, inputs)


def emit(call: Namespace, text: str) -> None:
    if call.output:
        write_whole(call.output, text)
    else:
        show(text)


def deliver(call: Namespace, report: Report, settings: Settings) -> Status:
    if not call.output:
        report = report._replace(terminal=sys.stdout.isatty(), colour=wants_colour())
    emit(call, render(report, settings.format))
    return report.status(settings.allow_undecided)


def documents(call: Namespace, settings: Settings) -> Transcript:
    transcript = read(call.paths, settings)
    protect(call.output, [*call.paths, *settings.files, *transcript.files])
    return transcript


def formulas(call: Namespace, settings: Settings) -> Transcript:
    protect(call.output, settings.files)
    whole = Transcript()
    for formula in call.expression:
        part = read_formula(formula, settings.let)
        whole.claims += part.claims
        whole.context += part.context
        whole.notes += part.notes
    return whole


def scripts(call: Namespace, settings: Settings) -> Book:
    book = load_scripts(call.paths)
    protect(call.output, [*settings.files, *(Path(script.file) for script in book.scripts)])
    return book


def check(call: Namespace) -> Status:
    if call.write_baseline:
        return write_baseline(call)
    if call.watch:
        watch(call)
    settings = check_settings(call)
    transcript = formulas(call, settings) if call.expression else documents(call, settings)
    return deliver(call, report_on(transcript, settings, check_with_progress), settings)


def check_settings(call: Namespace) -> Settings:
    settings = settings_for(call)
    if call.diff:
        settings = settings._replace(format="patch", fixes=True)
    return settings._replace(verbose=True, baseline=None) if call.expression else settings


def watch(call: Namespace) -> NoReturn:
    rechecker, watcher = Rechecker(), Watcher(call.paths)

    def check_again() -> Status:
        settings = check_settings(call)
        watcher.follow(settings.files)
        transcript = documents(call, settings)
        watcher.follow(transcript.files)
        report = report_on(transcript, settings, rechecker)
        if not call.output:
            clear_screen()
        status = deliver(call, report, settings)
        tell(f"Checked {rechecker.rechecked:,} of {len(report.findings):,} anew.")
        return status

    while True:
        reporting_errors(check_again)
        tell("Watching for changes; Ctrl-C stops.")
        watcher.wait()


def write_baseline(call: Namespace) -> Status:
    settings = settings_for(call)._replace(baseline=None, fixes=False)
    transcript = documents(call, settings)
    protect(call.write_baseline, [*call.paths, *settings.files, *transcript.files])
    findings = report_on(transcript, settings, check_with_progress).findings
    write_whole(call.write_baseline, updated(call.write_baseline, findings, transcript.files))
    tell(f"{call.write_baseline}: {counted(sum(bool(finding.status) for finding in findings), 'finding')} now known")
    return Status.PASSED


def prove(call: Namespace) -> Status:
    settings = script_settings(settings_for(call))
    book = scripts(call, settings)
    return deliver(call, report_on(book.transcript, settings, check_with_progress, book.errata), settings)


def sheet(call: Namespace) -> Status:
    errata = call.command == "errata"
    settings = settings_for(call)._replace(fixes=errata, thorough=False, explain=False)
    kinds = {path.suffix == ".py" for path in call.paths}
    if len(kinds) > 1:
        raise InputError("give either documents or scripts, not both")
    material: Transcript | Book
    if kinds == {False}:
        material = documents(call, settings)
        claims = material.claims
    else:
        book = scripts(call, settings)
        material = book.only_errata() if errata else book
        claims = material.transcript.claims
    results = check_with_progress(claims, settings.options, settings.limits)
    form = "fragment" if call.fragment and call.form == "latex" else call.form
    emit(call, (errata_sheet if errata else latex_sheet)(material, results, form))
    return Status.PASSED


def simplify(call: Namespace) -> Status:
    settings = settings_for(call)
    protect(call.output, settings.files)
    latex, result = closed_form(call.expression, settings.let, settings.limits)
    if call.form == "json":
        emit(call, as_json(latex, result))
    else:
        if latex:
            emit(call, latex + "\n")
        for line in grounds(result):
            tell(line)
    return Status.PASSED if latex else Status.FAILED if result.verdict.fails else Status.UNDECIDED


def init(call: Namespace) -> Status:
    if call.output:
        protect(call.output, read([call.document], Settings()).files)
    emit(call, draft_context(call.document))
    return Status.PASSED


def lsp(_: Namespace) -> Status:
    try:
        from derive.workflow.server import serve
    except ModuleNotFoundError as error:
        raise InputError(f'the language server needs {error.name}: in derive\'s folder, pip install ".[lsp]"') from None
    serve()


COMMANDS = {
    "check": check,
    "prove": prove,
    "simplify": simplify,
    "errata": sheet,
    "latex": sheet,
    "init": init,
    "lsp": lsp,
}
