"""From a file, or a string on the command line, to events."""

import re
from pathlib import Path

from derive.document.context import ContextFile
from derive.document.definitions import take_definitions
from derive.document.events import Directive, Event, Formula, Tokenizer
from derive.document.files import LATEX, NOTEBOOK, clean, read_file
from derive.document.latex import read_latex
from derive.document.macros import Macros
from derive.document.timeline import Timeline, trimmed
from derive.document.tokens import tokenizer
from derive.model.source import Source
lazy from derive.document.markdown import read_markdown
lazy from derive.document.notebook import read_notebook


def read_events(
    path: Path, context: Path | None = None, text: str | None = None, opened: list[Path] | None = None
) -> list[Event]:
    """The events of a document and its includes.

    `text` stands in for the file's content; the suffix is the format. Every file used is appended to `opened`.
    """
    text = read_file(path) if text is None else clean(text)
    macros = Macros()
    context_file = ContextFile(context, macros) if context else None
    timeline = Timeline(path, macros)
    # The Markdown library is imported on demand, since it takes longer to load than a LaTeX file takes to read.
    if path.suffix.lower() in NOTEBOOK:
        read_notebook(str(path), text, timeline)
    else:
        timeline.sources.append(Source(str(path), text))
        if path.suffix.lower() in LATEX:
            read_latex(timeline.sources[0], timeline)
        else:
            read_markdown(timeline.sources[0], timeline)
    if opened is not None:
        opened += [*timeline.files, context] if context else timeline.files
    return context_file.merged_with(timeline) if context_file else timeline.events


def snippet(text: str, name: str) -> Formula:
    """A formula given by itself, with or without `$` signs. It may define macros."""
    source, macros = Source(name, clean(text)), Macros()
    take_definitions(source.text, macros)
    start = len(source.text) - len(source.text.lstrip("$ \n"))
    return Formula(source, start, max(start, len(source.text.rstrip("$ \n"))), tokenizer(macros), display=True)


def directive(text: str, name: str, tokenize: Tokenizer | None = None) -> Directive:
    """A declaration given by itself, read with the macros of `tokenize`."""
    source = Source(name, clean(text))
    prefix = re.match(r"[\s%]*derive:", source.text)
    span = trimmed(source.text, prefix.end() if prefix else 0, len(source.text))
    return Directive(source, *span, tokenize or tokenizer(Macros()))
