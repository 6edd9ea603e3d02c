"""Reads a LaTeX file into events."""

import os
import re
from contextlib import suppress
from pathlib import Path

from derive.document import vocabulary as known
from derive.document.cursor import Cursor
from derive.document.definitions import DEFINERS, read_definition
from derive.document.delimiters import CLOSERS, find_closer, is_mathematics
from derive.document.events import BreakKind, Directive, Formula
from derive.document.files import LATEX
from derive.document.macros import Macro
from derive.document.project import find_root, locate
from derive.document.timeline import Timeline
from derive.model.source import Note, Source

_MARK = re.compile(r"%[^\n]*|\$\$?|\\(?:[a-zA-Z@]+|.)|\n(?:[^\S\n]*\n)+|[{}~&]", re.DOTALL)
_CONDITIONAL = re.compile(r"%[^\n]*|\\newif\s*\\[a-zA-Z@]+|\\(?:[a-zA-Z@]+|.)", re.DOTALL)
_NOT_CONDITIONALS = (r"\iff", r"\ifthenelse", r"\iftoggle", r"\ifbool", r"\ifdef", r"\ifstrequal")
_OVERLAY = re.compile(r"<[\w\s,+|@.()-]*>")
_BARE_NAME = re.compile(r"[^\s{}\\%]+")
_OPENS = re.compile(r"\s*(?:\\begin\s*\{([^{}]*)\}|(\\\[|\$\$?|\\\(|\\ensuremath))")
_PLAIN = re.compile(r"(?:[\w\s.,'-]|\\xspace)*")

_HEADINGS = known.names(
    r"\part \chapter \section \subsection \subsubsection \paragraph \subparagraph \frametitle \exercise"
)
_UNREAD_ENVIRONMENTS = known.names("""
    verbatim Verbatim lstlisting minted comment alltt tikzpicture picture pspicture tikzcd axis filecontents
    thebibliography algorithmic Sinput Soutput
""")
# Their arguments give positions and widths.
_LAID_OUT = known.names(
    "figure table tabular tabularx minipage column columns frame vbframe enumerate itemize multicols textblock"
)
_REFERENCES = known.names(r"\ref \eqref \cref \Cref \autoref \vref")
# Commands whose arguments are not the author's words, and how many they have.
_UNREAD_ARGUMENTS = dict.fromkeys(
    known.names(r"""
    \cite \citep \citet \citealp \includegraphics \vspace \hspace \color \textcolor \colorbox \index \bibliography
    \bibliographystyle \pageref \href \documentclass \newif \tikzset \hypersetup \scalebox \pagestyle \todo
"""),
    1,
) | dict.fromkeys(known.names(r"\setlength \setcounter \addtolength \resizebox \texorpdfstring \newtheorem"), 2)
_SPOKEN = {"~": " ", "&": " ", "{": "", "}": "", r"\%": "%", r"\&": "&", r"\$": "$", r"\_": "_", r"\#": "#"}
_SPOKEN |= {r"\ldots": "...", r"\dots": "...", r"\-": "", r"\'": "", r"\"": "", r"\`": "", r"\^": ""}


def plain_title(latex: str) -> str:
    return " ".join(re.sub(r"\\label\{[^{}]*\}|\\(?:text\w+|emph)|[{}]", "", latex).replace("~", " ").split())


class _ChapterReached(Exception):
    """A root file has been read as far as the chapter that needs its macros."""


def read_latex(source: Source, timeline: Timeline) -> None:
    path = Path(source.file)
    root = find_root(path, source.text)
    if root and root.resolve() != path.resolve():
        before = Timeline(path, timeline.macros)
        if root_source := before.enter(root, str(root), source, 0):
            with suppress(_ChapterReached):
                _Scanner(root_source, before, root.parent, stop_at=path.resolve()).scan()
        timeline.files = before.files
    _Scanner(source, timeline, (root or path).parent).scan()


class _Scanner:
    def __init__(self, source: Source, timeline: Timeline, folder: Path, stop_at: Path | None = None) -> None:
        self.source = source
        self.timeline = timeline
        self.folder = folder
        self.stop_at = stop_at
        self.cursor = Cursor(source.text)
        self.first_event = len(timeline.events)
        self.lookahead = 2 * len(source.text)  # commands that searches for a \fi may pass, in all
        self.dead_branches: dict[int, int] = {}  # from the end of an \else to the end of its \fi

    def scan(self) -> None:
        cursor, text = self.cursor, self.source.text
        while mark := _MARK.search(text, cursor.position):
            self.say(text[cursor.position : mark.start()], mark.start())
            cursor.position = mark.end()
            self.read(mark[0], mark.start())
        self.say(text[cursor.position :], len(text))
        self.timeline.flush()

    def say(self, words: str, end: int | None = None) -> None:
        self.timeline.say(words, self.source, self.cursor.position if end is None else end)

    def pause(self, kind: BreakKind, name: str = "") -> None:
        self.timeline.pause(kind, name, self.source, self.cursor.position)

    def read(self, mark: str, start: int) -> None:
        cursor = self.cursor
        if mark[0] == "%":
            self.timeline.comment(self.source, start)
        elif mark[0] == "\n" or mark == r"\par":
            self.timeline.pause(BreakKind.PARAGRAPH, "", self.source, start + 1)
        elif mark in CLOSERS:
            self.delimited(mark, start, CLOSERS[mark], display=mark in ("$$", r"\["))
        elif mark in DEFINERS:
            read_definition(mark, cursor, self.timeline.macros)
        elif mark == r"\begin":
            self.begin((cursor.group() or "").strip(), start)
        elif mark == r"\end":
            self.end((cursor.group() or "").strip())
        elif mark in (r"\input", r"\include", r"\subfile"):
            self.include(cursor.group() or cursor.match(_BARE_NAME) or "", start)
        elif mark == r"\IfFileExists":  # so its absence is no news
            if locate(cursor.group() or "", [self.folder], LATEX) is None:
                cursor.group()
        elif mark in (r"\import", r"\subimport"):
            self.include(os.path.join(cursor.group() or "", cursor.group() or ""), start)
        elif mark in (r"\usepackage", r"\RequirePackage"):
            self.packages(start)
        elif macro := self.timeline.macros.get(mark):
            self.use(mark, macro, start)
        elif mark.startswith(r"\if") or mark in (r"\else", r"\endinput"):
            self.conditional(mark)
        else:
            self.markup(mark)

    def markup(self, mark: str) -> None:
        cursor = self.cursor
        if mark in _HEADINGS:
            self.heading()
        elif mark == r"\item":
            cursor.match(_OVERLAY)
            self.pause(BreakKind.ITEM)
        elif mark == r"\label":
            self.timeline.label(cursor.group() or "")
        elif mark in _REFERENCES:
            self.say(f"(ref {(cursor.group() or '').strip()})")
        elif mark in (r"\verb", r"\lstinline", r"\url"):
            self.verbatim()
        elif mark == r"\ensuremath" and (inside := cursor.group()):
            self.timeline.formula(self.source, cursor.position - 1 - len(inside), cursor.position - 1, display=False)
        elif mark in _UNREAD_ARGUMENTS:
            cursor.accept("*")
            for _ in range(_UNREAD_ARGUMENTS[mark]):
                while cursor.option() is not None:
                    pass
                cursor.argument()
        elif mark == "\\\\":
            if self.source.text.startswith("[", cursor.position):
                cursor.option()
            self.say(" ")
        else:
            self.say(_SPOKEN.get(mark, "" if mark in known.TEXT else " "))

    def heading(self) -> None:
        self.cursor.accept("*")
        self.cursor.match(_OVERLAY)
        self.cursor.option()
        self.pause(BreakKind.HEADING, plain_title(self.cursor.group() or ""))

    def verbatim(self) -> None:
        text, start = self.source.text, self.cursor.position
        start += text.startswith("*", start)
        fence = text[start : start + 1].replace("{", "}")
        end = text.find(fence, start + 1, start + 1000)
        if end >= 0 and "\n" not in text[start:end]:
            self.cursor.position = end + 1

    def delimited(self, opener: str, start: int, closer: str, display: bool, whole: bool = False) -> None:
        """Mathematics from the cursor to a closer; with `whole`, the delimiters are part of it."""
        inside = self.cursor.position
        span = find_closer(self.cursor, opener, closer, self.timeline.macros)
        if span is None:
            self.timeline.unclosed(self.source, start, inside)
            return
        self.cursor.position = span[1]
        self.timeline.formula(self.source, *((start, span[1]) if whole else (inside, span[0])), display)

    def begin(self, name: str, start: int) -> None:
        opener, closer = f"\\begin{{{name}}}", f"\\end{{{name}}}"
        macro = self.timeline.macros.get(opener)
        if is_mathematics(name) or macro and _opens_mathematics(macro.body):
            self.delimited(opener, start, closer, display=name != "math", whole=True)
        elif name.rstrip("*") in _UNREAD_ENVIRONMENTS:
            end = self.source.text.find(closer, self.cursor.position)
            if end < 0:
                self.timeline.note(f"{opener} is never closed, so the rest of the file is not read", self.source, start)
            self.cursor.position = len(self.source.text) if end < 0 else end + len(closer)
        elif name == "document":
            self.timeline.keep(self.first_event, (Directive, Note, Formula))
        else:
            self.pause(BreakKind.BEGIN, name.rstrip("*"))
            self.cursor.match(_OVERLAY)
            if self.source.text.startswith("[", self.cursor.position) and name.rstrip("*") in _LAID_OUT:
                self.cursor.option()
            if self.source.text.startswith("{", self.cursor.position):
                if "frame" in name:
                    self.heading()
                elif name.rstrip("*") in _LAID_OUT:
                    self.cursor.group()

    def end(self, name: str) -> None:
        if name == "document":
            self.cursor.position = len(self.source.text)
        else:
            self.pause(BreakKind.END, name.rstrip("*"))

    def use(self, name: str, macro: Macro, start: int) -> None:
        """The author's macro outside mathematics: it may open a display, hold one, or hide its argument."""
        body = macro.body
        if opening := _opens_mathematics(body):
            display = opening not in ("$", r"\(", r"\ensuremath")
            if opening == r"\ensuremath" or _closes(body, opening):
                self.arguments(macro)
                self.timeline.formula(self.source, start, self.cursor.position, display)
            else:
                closer = CLOSERS.get(opening, f"\\end{{{opening}}}")
                self.delimited(name, start, closer, display, whole=True)
        elif macro.parameters and any(heading + "{#" in body for heading in _HEADINGS):
            self.heading()
        elif "#" not in body:
            self.arguments(macro)
            self.say(body.replace(r"\xspace", " ") if _PLAIN.fullmatch(body) else " ")

    def arguments(self, macro: Macro) -> None:
        for parameter in macro.parameters:
            self.cursor.option() if parameter.startswith("[") else self.cursor.argument()

    def conditional(self, mark: str) -> None:
        """Skip what TeX certainly skips. Where a switch decides, as for solutions, both branches are read."""
        cursor = self.cursor
        if mark == r"\endinput":
            if self.source.text.endswith("\n" + mark, 0, cursor.position):
                cursor.position = len(self.source.text)
        elif mark == r"\else":
            cursor.position = self.dead_branches.get(cursor.position, cursor.position)
        elif mark == r"\iffalse" or mark == r"\if" and cursor.accept("0"):
            cursor.position = self.branch_end(cursor.position, (r"\else", r"\fi"))
        elif mark == r"\iftrue" or mark == r"\ifdefined" and (cursor.argument() or "") in self.timeline.macros:
            middle = self.branch_end(cursor.position, (r"\else", r"\fi"))
            if self.source.text.endswith(r"\else", 0, middle):
                self.dead_branches[middle] = self.branch_end(middle, (r"\fi",))

    def branch_end(self, start: int, closers: tuple[str, ...]) -> int:
        depth = 0
        for mark in _CONDITIONAL.finditer(self.source.text, start):
            self.lookahead -= 1
            if self.lookahead < 0:
                break
            if depth == 0 and mark[0] in closers:
                return mark.end()
            depth += (mark[0].startswith(r"\if") and mark[0] not in _NOT_CONDITIONALS) - (mark[0] == r"\fi")
        return start

    def include(self, name: str, start: int) -> None:
        path = locate(name, (self.folder, Path(self.source.file).parent), (*LATEX, ".sty"))
        if path and path.resolve() == self.stop_at:
            raise _ChapterReached
        if path or not name.endswith((".tikz", ".pgf", ".pdf_tex", ".pdf_t", ".pstex_t", ".bbl")):
            self.read_file(path, name, start)

    def packages(self, start: int) -> None:
        self.cursor.option()
        for name in (self.cursor.group() or "").split(","):
            if path := locate(name, (self.folder, Path(self.source.file).parent), (".sty",)):
                self.timeline.flush()
                first = len(self.timeline.events)
                self.read_file(path, name, start)
                self.timeline.keep(first, (Directive,))

    def read_file(self, path: Path | None, name: str, start: int) -> None:
        if included := self.timeline.enter(path, name, self.source, start):
            _Scanner(included, self.timeline, self.folder, self.stop_at).scan()
            self.timeline.open_files.pop()


def _opens_mathematics(body: str) -> str:
    """The delimiter or environment with which a macro's body starts mathematics, if it does."""
    found = _OPENS.match(body)
    if found is None or found[1] is not None and found[1].rstrip("*") not in known.DISPLAYS:
        return ""
    return found[1] or found[2]


def _closes(body: str, opening: str) -> bool:
    return CLOSERS.get(opening, f"\\end{{{opening}}}") in body.strip()[len(opening) :]
