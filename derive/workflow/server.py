"""The language server. It checks what the editor holds, saved or not, and never writes a file."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from derive.read import read_text
from derive.report import Report
from derive.workflow.checking import explained, report_on
from derive.workflow.editing import View, error_diagnostic
from derive.workflow.recheck import Rechecker
from derive.workflow.settings import find_settings

PAUSE_IN_TYPING = 0.25


def check_text(text: str, path: str, rechecker: Rechecker) -> Report:
    settings = find_settings(Path(path).parent)
    return report_on(read_text(text, path, settings.context, settings.let), settings, rechecker)


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls would also break lines at a form feed as it applies a change.
        super().__init__("derive", version("derive-check"), types.TextDocumentSyncKind.Full)
        self.checker = ThreadPoolExecutor(max_workers=1)
        self.recheckers: dict[str, Rechecker] = {}
        self.checks: dict[str, asyncio.Task[View | None]] = {}

    def schedule(self, uri: str, delay: float = 0) -> None:
        if outdated := self.checks.get(uri):
            outdated.cancel()
        self.checks[uri] = asyncio.create_task(self.check(uri, delay))

    async def check(self, uri: str, delay: float) -> View | None:
        await asyncio.sleep(delay)
        document = self.workspace.get_text_document(uri)
        rechecker = self.recheckers.setdefault(uri, Rechecker())
        try:
            report = await asyncio.wrap_future(
                self.checker.submit(check_text, document.source, document.path, rechecker)
            )
        except Exception as error:
            view, diagnostics = None, [error_diagnostic(document, explained(error))]
        else:
            view = View(document, report)
            diagnostics = view.diagnostics()
            counts = f"{document.filename}: checked {rechecker.rechecked} of {len(report.findings)} anew"
            self.window_log_message(types.LogMessageParams(types.MessageType.Log, counts))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, document.version))
        return view

    async def view(self, uri: str) -> View | None:
        """The view of the present text, so that no edit is ever offered for an older one."""
        while check := self.checks.get(uri):
            await asyncio.wait([check])
            if self.checks.get(uri) is check:
                return check.result()
        return None


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.schedule(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    server.schedule(params.text_document.uri, PAUSE_IN_TYPING)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(_: types.DidSaveTextDocumentParams) -> None:
    for uri in list(server.checks):  # the others may take macros or declarations from it
        server.schedule(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    if check := server.checks.pop(uri, None):
        check.cancel()
    server.recheckers.pop(uri, None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    view = await server.view(params.text_document.uri)
    return view.hover(params.position) if view else None


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    view = await server.view(params.text_document.uri)
    return list(view.actions(params.range)) if view else []


def serve() -> NoReturn:
    server.start_io()
    os._exit(0)  # without waiting for a check in progress, whose workers end as their pipes close
