"""The first fix for each slip, as a patch for `git apply` or `patch -p1`."""

import codecs
import os
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path

from derive.model.source import Edit, Source, apply_edits
from derive.report.escape import leading, one_line, printable
from derive.report.findings import Finding, Report, Status

# Patch tools work on bytes and lines, so UTF-16 is beyond them.
ENCODINGS = ("utf-8", "cp1252", "latin-1")
BOM = codecs.BOM_UTF8.decode()


class Patch:
    """Edits of one file, to be written in that file's own encoding and line endings."""

    def __init__(self, source: Source, stored: str, encoding: str) -> None:
        self.source = source
        self.stored = stored
        self.encoding = encoding
        self.edits: set[Edit] = set()

    @classmethod
    def of(cls, source: Source) -> Patch | None:
        """None where the source is not simply a file's lines: a notebook cell, say, or a formula from the shell."""
        if source.cell is None and os.path.isfile(source.file):
            content = Path(source.file).read_bytes()
            for encoding in ENCODINGS:
                stored = content.decode(encoding, "replace")
                if stored.removeprefix(BOM).replace("\r\n", "\n") == source.text:
                    return cls(source, stored, encoding)
        return None

    def add(self, edits: Sequence[Edit]) -> bool:
        """Take all the edits, unless one touches an earlier fix."""
        new = set(edits) - self.edits
        if any(a.start <= b.end and b.start <= a.end for a in new for b in self.edits):
            return False
        self.edits |= new
        return True

    def stored_edits(self) -> Iterator[Edit]:
        shifts = [int(self.stored.startswith(BOM))]
        for line in self.stored.split("\n"):
            shifts.append(shifts[-1] + line.endswith("\r"))
        newline = "\r\n" if "\r\n" in self.stored else "\n"
        for start, end, text in self.edits:
            start, end = (offset + shifts[self.source.place(offset).line - 1] for offset in (start, end))
            yield Edit(start, end, text.replace("\n", newline))

    def lines(self, terminal: bool) -> Iterator[str]:
        before, after = map(split_lines, (self.stored, apply_edits(self.stored, self.stored_edits())))
        name = Path(os.path.relpath(self.source.file)).as_posix()
        yield f"--- {quoted(f'a/{name}')}\n+++ {quoted(f'b/{name}')}\n"
        for line in list(unified_diff(before, after))[2:]:
            if terminal:
                yield printable(line.rstrip("\r\n")) + "\n"
            else:
                yield line.encode(self.encoding, "replace").decode("utf-8", "surrogateescape")
                yield "" if line.endswith("\n") else "\n\\ No newline at end of file\n"


def split_lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def quoted(name: str) -> str:
    if printable(name) == name and not {'"', "\\"} & set(name):
        return f"{name}\t" if " " in name else name
    plain = set(range(32, 127)) - set(b'"\\[')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'


def comment(finding: Finding) -> str:
    result = finding.result
    advice = f"{result.fixes[0].description}: {result.fixes[0].latex}" if result.fixes else "no fix was found"
    return f"# {leading(str(result.place))}: {result.verdict}: {one_line(advice)}\n"


def render(report: Report) -> str:
    """A slip that a patch cannot mend gets a comment at the top, which patch tools pass over."""
    patches: dict[tuple[str, int | None], Patch | None] = {}
    comments = []
    for finding, *_ in report.slips():
        if finding.status is not Status.FAILED:
            continue
        source, fixes = finding.source, finding.result.fixes
        if source and fixes and fixes[0].edits:
            if (key := (source.file, source.cell)) not in patches:
                patches[key] = Patch.of(source)
            if (patch := patches[key]) and patch.add(fixes[0].edits):
                continue
        comments.append(comment(finding))
    return "".join(comments + [line for patch in patches.values() if patch for line in patch.lines(report.terminal)])
