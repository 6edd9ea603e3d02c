"""Collects the events of one document, and remembers where each stood."""

import re
from pathlib import Path

from derive.document import limits
from derive.document.cursor import without_comments
from derive.document.definitions import take_definitions
from derive.document.events import Break, BreakKind, Directive, Event, Formula, FormulaError, Prose, Token, Tokenizer
from derive.document.files import read_file
from derive.document.macros import Macros
from derive.document.tokens import tokenizer
from derive.model.source import InputError, Note, Source

_PARAGRAPH = Break(BreakKind.PARAGRAPH)
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}|\\q?quad\s*\((\d[\d.]*)\)")
_DIRECTIVE = re.compile(r"%+[^\S\n]*derive[^\S\n]*:([^\n]*)")


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span of a declaration, without white space and a closing comment."""
    line = without_comments(text[start:end]).rstrip()
    return start + len(line) - len(line.lstrip()), start + len(line)


class Timeline:
    def __init__(self, path: Path, macros: Macros) -> None:
        self.macros = macros
        self.events: list[Event] = []
        self.ends: list[tuple[Source, int]] = []  # for each event
        self.labels: dict[str, int] = {}  # the index of the event that each stands before
        self.sources: list[Source] = []
        self.files = [path]
        self.open_files = [path.resolve()]
        self._seen = set(self.open_files)
        self._words: list[str] = []
        self._words_end: tuple[Source, int] | None = None

    def say(self, words: str, source: Source, end: int) -> None:
        self._words.append(words)
        if words and not words.isspace():
            self._words_end = source, end

    def flush(self) -> None:
        if self._words_end:
            words = " ".join("".join(self._words).split())
            if words[0].islower() and self.events[-1:] == [_PARAGRAPH] and _is_display(self.events[-2:-1]):
                del self.events[-1], self.ends[-1]
            self.events.append(Prose(words))
            self.ends.append(self._words_end)
        self._words, self._words_end = [], None

    def add(self, event: Event, source: Source, end: int) -> None:
        self.flush()
        self.events.append(event)
        self.ends.append((source, end))

    def pause(self, kind: BreakKind, name: str, source: Source, end: int) -> None:
        self.flush()
        if kind != BreakKind.PARAGRAPH or self.events and not isinstance(self.events[-1], Break):
            self.add(Break(kind, name), source, end)

    def keep(self, start: int, kinds: tuple[type, ...]) -> None:
        """Of the events from an index on, keep these kinds only."""
        self.flush()
        kept = [index for index in range(start, len(self.events)) if isinstance(self.events[index], kinds)]
        self.events[start:] = [self.events[index] for index in kept]
        self.ends[start:] = [self.ends[index] for index in kept]
        self.labels = {label: index for label, index in self.labels.items() if index < start}

    def label(self, name: str) -> None:
        self.labels.setdefault(name.strip(), len(self.events))

    def note(self, message: str, source: Source, offset: int) -> None:
        self.add(Note(source.place(offset), message), source, offset + 1)

    def directive(self, source: Source, start: int, end: int) -> None:
        self.add(Directive(source, *trimmed(source.text, start, end), tokenizer(self.macros)), source, end)

    def comment(self, source: Source, start: int) -> None:
        """Take the declaration from the LaTeX comment at an offset, if it is one."""
        if found := _DIRECTIVE.match(source.text, start):
            self.directive(source, *found.span(1))

    def formula(
        self, source: Source, start: int, end: int, display: bool, labels: tuple[str, ...] = (), quoted: int = 0
    ) -> None:
        """`quoted` counts the Markdown quotations around it, whose `>` are no relations."""
        text = source.text[start:end]
        for found in _DIRECTIVE.finditer(text):
            self.comment(source, start + found.start())
        text = without_comments(take_definitions(text, self.macros))
        if not text.strip():
            return
        labels += tuple((found[1] or found[2] or "").strip() for found in _LABEL.finditer(text))
        self.flush()
        postponed = self._resume_sentence() if display else []
        for label in labels:
            self.label(label)
        tokenize = _unquoting(tokenizer(self.macros), quoted) if quoted else tokenizer(self.macros)
        self.add(Formula(source, start, end, tokenize, display, labels), source, end)
        for event in postponed:
            self.add(event, source, end)

    def _resume_sentence(self) -> list[Event]:
        """Take back the breaks between an unfinished sentence and its display: Markdown needs blank lines there."""
        start = len(self.events)
        while start and self.events[start - 1] in (_PARAGRAPH, Break(BreakKind.END, "itemize")):
            start -= 1
        before = self.events[start - 1] if start else None
        if not isinstance(before, Prose) or before.text.endswith((".", "!", "?")):
            return []
        postponed = [event for event in self.events[start:] if event != _PARAGRAPH]
        del self.events[start:], self.ends[start:]
        return postponed

    def unclosed(self, source: Source, start: int, end: int) -> None:
        """Mathematics that opens here and never closes is a formula that cannot be read."""
        tokenize = tokenizer(self.macros)

        def refuse(text: str, offset: int) -> list[Token]:
            if text != source.text[start:end]:  # a declaration that borrows this formula's macros
                return tokenize(text, offset)
            raise FormulaError(f"{text} is never closed", (start, end))

        self.add(Formula(source, start, end, refuse, display=True), source, end)

    def enter(self, path: Path | None, name: str, source: Source, offset: int) -> Source | None:
        """Open an included file, which the caller pops from `open_files`; or say why not. None is read twice."""
        if path is None:
            self.note(f"the included file {name} was not found", source, offset)
        elif path.resolve() in self.open_files:
            self.note(f"{name} includes itself", source, offset)
        elif len(self.open_files) > limits.INCLUDE_DEPTH:
            self.note(f"{name} is not read: includes nest more than {limits.INCLUDE_DEPTH} deep", source, offset)
        elif path.resolve() not in self._seen:
            self._seen.add(path.resolve())
            try:
                included = Source(str(path), read_file(path))
            except InputError as error:
                self.note(str(error), source, offset)
                return None
            self.add(_PARAGRAPH, source, offset + 1)
            self.open_files.append(path.resolve())
            self.sources.append(included)
            self.files.append(path)
            return included
        return None


def _is_display(events: list[Event]) -> bool:
    return any(isinstance(event, Formula) and event.display for event in events)


def _unquoting(tokenize: Tokenizer, depth: int) -> Tokenizer:
    marks = re.compile(rf"(?<=\n)(?:[ \t]*>){{1,{depth}}}")
    return lambda text, offset: tokenize(marks.sub(lambda found: " " * len(found[0]), text), offset)
