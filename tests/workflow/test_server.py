import sys

import pytest
import pytest_lsp
from lsprotocol import types
from sample_notes import FALSE, TRUE, notes

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "derive", "lsp"]), scope="module", loop_scope="module"
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    """An open document that was never saved."""

    def __init__(self, client, path):
        self.client, self.uri, self.version = client, path.as_uri(), 0
        self.identifier = types.TextDocumentIdentifier(self.uri)

    def type(self, text):
        self.version += 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "latex", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            versioned = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))

    async def diagnostics(self):
        await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(self.client.diagnostics[self.uri])

    async def hover(self, line, character):
        params = types.HoverParams(self.identifier, types.Position(line, character))
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value


@pytest.fixture
def buffer(client, tmp_path):
    return Buffer(client, tmp_path / "my notes.tex")


async def test_diagnostics_follow_the_typing_and_only_changes_are_checked(buffer):
    buffer.type(notes(TRUE, FALSE))
    [wrong] = await buffer.diagnostics()
    assert (wrong.range.start.line, wrong.severity, wrong.code) == (2, types.DiagnosticSeverity.Error, "refuted")
    assert "left side" in wrong.message
    buffer.type("\n" + notes(TRUE, "A + B = B + A"))
    assert await buffer.diagnostics() == []
    assert buffer.client.log_messages[-1].message == "my notes.tex: checked 1 of 2 anew"


async def test_hover_gives_the_verdict_of_the_latest_text(buffer):
    buffer.type(notes(FALSE))
    buffer.type(notes(TRUE))
    assert (await buffer.hover(1, 6)).startswith("proved")
    assert await buffer.hover(0, 3) is None


async def test_a_code_action_mends_the_slip_in_utf_16_positions(buffer):
    declaration, line = notes().strip(), f"😀😀 \\[ {FALSE} \\]"
    buffer.type(f"{declaration}\r\n{line}\r\n")
    [wrong] = await buffer.diagnostics()
    params = types.CodeActionParams(buffer.identifier, wrong.range, types.CodeActionContext([wrong]))
    best, *_ = await buffer.client.text_document_code_action_async(params)
    assert best.is_preferred
    units = line.encode("utf-16-le")
    for edit in sorted(best.edit.changes[buffer.uri], key=lambda edit: -edit.range.start.character):
        start, end = 2 * edit.range.start.character, 2 * edit.range.end.character
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    buffer.type(f"{declaration}\n{units.decode('utf-16-le')}")
    assert await buffer.diagnostics() == []
    assert (await buffer.hover(1, 12)).startswith("proved")


async def test_a_bad_declaration_is_marked_until_the_document_closes(buffer):
    buffer.type("\n\n% derive: let x is purple\n")
    [error] = await buffer.diagnostics()
    assert error.range.start.line == 2
    assert "purple" in error.message
    buffer.client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.identifier))
    assert await buffer.diagnostics() == []
