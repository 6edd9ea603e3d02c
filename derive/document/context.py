"""Places the declarations of a context file among a document's events."""

import re
from collections import defaultdict
from pathlib import Path

from derive.document.definitions import take_definitions
from derive.document.events import Break, BreakKind, Directive, Event, Formula
from derive.document.files import read_file
from derive.document.macros import Macros
from derive.document.timeline import Timeline, trimmed
from derive.document.tokens import tokenizer
from derive.model.source import InputError, Source

_LINE = re.compile(r"^[^\S\n]*(?:%+[^\S\n]*(?=derive:))?(?:derive:)?([^\n]*)", re.MULTILINE)
_AT_LINE = re.compile(r"(?:cell\s+(?P<cell>\d{1,9})\s*)?(?:line\s+(?P<line>\d{1,9}))?(?:\s+of\s+(?P<file>.+))?")


class ContextFile:
    """Its macros are defined at once, and win over the document's."""

    def __init__(self, path: Path, macros: Macros) -> None:
        self.source = Source(str(path), read_file(path))
        self._text = take_definitions(self.source.text, macros)
        macros.pin()

    def merged_with(self, timeline: Timeline) -> list[Event]:
        spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
        index = 0
        for line in _LINE.finditer(self._text):
            start, end = trimmed(self._text, *line.span(1))
            words = self._text[start:end]
            if re.match(r"at\b", words):
                try:
                    index = _find(words[2:].strip(), timeline)
                except LookupError as error:
                    raise InputError(f"{self.source.place(start)}: {error.args[0]}") from None
            elif words and not words.startswith("#"):
                spans[index].append((start, end))
        # Built backwards, since a declaration is read with the macros of the formula that follows it.
        tokenize = tokenizer(timeline.macros)
        events: list[Event] = []
        for index in range(len(timeline.events), -1, -1):
            for event in timeline.events[index : index + 1]:
                tokenize = event.tokenize if isinstance(event, Formula) else tokenize
                events.append(event)
            events += [Directive(self.source, start, end, tokenize) for start, end in reversed(spans.get(index, []))]
        return events[::-1]


def _find(place: str, timeline: Timeline) -> int:
    """The index of the event that a place stands before."""
    kind, name = (*place.split(None, 1), "", "")[:2]
    if kind == "label" and name:
        if name not in timeline.labels:
            raise LookupError(f"the document has no label {name}")
        return timeline.labels[name]
    if kind == "heading" and name:
        return _find_heading(name, timeline)
    found = _AT_LINE.fullmatch(place)
    if found is None or not (found["cell"] or found["line"]):
        raise LookupError("a place is written `at line 12`, `at label NAME` or `at heading TITLE`")
    return _find_line(int(found["line"] or 1), int(found["cell"]) if found["cell"] else None, found["file"], timeline)


def _find_heading(title: str, timeline: Timeline) -> int:
    headings = [
        (index, " ".join(event.name.casefold().split()))
        for index, event in enumerate(timeline.events)
        if isinstance(event, Break) and event.kind == BreakKind.HEADING
    ]
    wanted = " ".join(title.casefold().split())
    exact = [index for index, name in headings if wanted in (name, name.lstrip("0123456789. "))]
    matches = exact or [index for index, name in headings if wanted in name]
    if not matches:
        raise LookupError(f"the document has no heading {title}")
    return matches[0] + 1


def _find_line(line: int, cell: int | None, file: str | None, timeline: Timeline) -> int:
    sources = [source for source in timeline.sources if not file or Path(source.file).match(file)]
    source = next((source for source in sources if source.cell == cell), None)
    if source is None:
        if not sources:
            raise LookupError(f"the document includes no file {file}")
        raise LookupError(
            f"the document has no Markdown cell {cell}" if cell else "a place in a notebook is `at cell 3 line 2`"
        )
    if not 1 <= line <= len(source.line_starts):
        raise LookupError(f"{source.file} has no line {line}")
    offset = source.line_starts[line - 1]
    own = [(index, end) for index, (owner, end) in enumerate(timeline.ends) if owner is source]
    return next((index for index, end in own if end > offset), own[-1][0] + 1 if own else len(timeline.events))
