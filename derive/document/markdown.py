"""Reads Markdown into events. markdown-it finds the blocks; it keeps no offsets inside them, so the rest is scanned."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token as Block
from mdit_py_plugins.front_matter import front_matter_plugin

from derive.document.cursor import Cursor
from derive.document.definitions import DEFINERS, read_definition, take_definitions
from derive.document.delimiters import CLOSERS, find_closer, is_mathematics
from derive.document.events import BreakKind
from derive.document.files import MARKDOWN
from derive.document.project import QUARTO_INCLUDE, locate
from derive.document.timeline import Timeline
from derive.model.source import Source

_MARK = re.compile(
    rf"""(?P<comment><!--)
    |(?P<math>\$\$?|\\\\?[(\[])
    |\\begin\{{(?P<environment>[^{{}}\n]*)\}}
    |(?:\\(?:eq)?ref\{{|(?:\{{eq\}}|:eqref:)`|@(?=eq-))(?P<reference>[^\s{{}}`]*\w)[}}`]?
    |\{{math\}}`(?P<role>[^`]+)`
    |(?P<code>`+)
    |{QUARTO_INCLUDE}
    |^[ \t]*:::+(?P<division>[^\n]*)
    |(?P<command>\\[a-zA-Z]+)
    |\\(?P<escaped>.)
    |(?P<markup>\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?\)|</?[a-zA-Z][\w-]*(?:\s[^<>$]*)?/?>|!?\[|\]|\*+|\b_+|_+\b
        |^[^\S\n]*(?:>[^\S\n]*|(?:[-+]|\d+[.)]|\#+)[^\S\n]+)+|&nbsp;)
    """,
    re.VERBOSE | re.MULTILINE,
)
_DIRECTIVE = re.compile(r"^(?:[^\S\n]|>)*derive[^\S\n]*:([^\n]*)", re.MULTILINE)
_LABEL_AFTER = re.compile(
    r"[ \t]*(?:\{#([^\s{}]+)[^{}\n]*\}|\(([\w:.-]+)\)[ \t]*$)|\s*:eqlabel:`([^`\n]+)`", re.MULTILINE
)
_FENCE_OPTION = re.compile(r"[ \t>]*:([\w-]+):([^\n]*)\n")
_NUMBERED_TITLE = re.compile(r"\d+(?:\.\d+)* [A-Z][^\n$]{2,80}(?<![.,:;])")
# MyST fences that hold prose.
_PROSE_FENCE = re.compile(
    r"\{(?:prf:)?(note|tip|hint|warning|important|attention|caution|admonition|seealso|margin|sidebar|dropdown|exercise"
    r"|solution|proof|theorem|lemma|definition|corollary|proposition|remark|example|assumption|property|observation)\}"
)
_FENCE_DEPTH = 10


class _Landmark(NamedTuple):
    """A block's edge. The text from `start` to `end` is not prose; `kind` is a BreakKind, "math" or "code"."""

    start: int
    end: int
    kind: str
    name: str = ""


@cache
def _block_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(front_matter_plugin).disable(["reference", "html_block"])
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser


def read_markdown(source: Source, timeline: Timeline) -> None:
    _Scanner(source, timeline).scan()


class _Scanner:
    def __init__(self, source: Source, timeline: Timeline) -> None:
        self.source = source
        self.timeline = timeline
        self.cursor = Cursor(source.text)
        self.divisions: list[str] = []

    def offset(self, line: int) -> int:
        starts = self.source.line_starts
        return starts[line] if line < len(starts) else len(self.source.text)

    def landmarks(self, text: str, first_line: int, depth: int) -> Iterator[_Landmark]:
        blocks = _block_parser().parse(text.replace("\u00a0", " "))
        list_ends: list[int] = []
        for index, block in enumerate(blocks):
            if block.type.endswith("list_close"):
                end = list_ends.pop()
                yield _Landmark(end, end, BreakKind.END, "itemize")
            if block.map is None:
                continue
            start, end = (self.offset(first_line + line) for line in block.map)
            if block.type.endswith("list_open"):
                list_ends.append(end)
                yield _Landmark(start, start, BreakKind.BEGIN, "itemize")
            elif block.type == "list_item_open":
                yield _Landmark(start, start, BreakKind.ITEM)
            elif block.type in ("heading_open", "paragraph_open"):
                title = blocks[index + 1].content
                # A lone `=` inside a display looks like the underlining of a heading.
                heading = block.type == "heading_open" and "$$" not in title and r"\begin" not in title
                if heading or block.level == 0 and _NUMBERED_TITLE.fullmatch(title):
                    yield _Landmark(start, end, BreakKind.HEADING, re.sub(r"\s*\{[#.-][^{}]*\}$|\*", "", title))
                else:
                    yield _Landmark(start, start, BreakKind.PARAGRAPH)
            elif block.type == "fence":
                yield from self.fence(block, first_line + block.map[0] + 1, start, end, depth)
            elif block.type == "front_matter" and self.source.cell in (None, 1):
                take_definitions(block.content, self.timeline.macros)
                yield _Landmark(start, end, "code")
            elif block.type == "hr" or block.type == "code_block" and not re.search(r"\$\$|\\begin\{", block.content):
                yield _Landmark(start, end, "code")

    def fence(self, block: Block, line: int, start: int, end: int, depth: int) -> Iterator[_Landmark]:
        inside, inside_end = self.offset(line), self.offset(line + block.content.count("\n"))
        info, label = block.info.strip(), ""
        while option := _FENCE_OPTION.match(self.source.text, inside, inside_end):
            label = option[2].strip() if option[1] in ("label", "name") else label
            inside = option.end()
        if info in ("math", "{math}"):
            yield _Landmark(start, inside, "code")
            yield _Landmark(inside, inside_end, "math", label)
            yield _Landmark(inside_end, end, "code")
        elif (prose := _PROSE_FENCE.match(info)) and depth < _FENCE_DEPTH:
            yield _Landmark(start, inside, BreakKind.BEGIN, prose[1])
            yield from self.landmarks(block.content, line, depth + 1)
            yield _Landmark(inside_end, end, BreakKind.END, prose[1])
        else:
            if info in ("{=latex}", "{=tex}"):
                take_definitions(block.content, self.timeline.macros)
            yield _Landmark(start, end, "code")

    def scan(self) -> None:
        cursor, lists = self.cursor, []
        for landmark in self.landmarks(self.source.text, 0, 0):
            self.inline(landmark.start)
            # What looks like a block inside a display or a comment, such as a row that starts with `+`, is none.
            real = cursor.position <= landmark.start
            if landmark.name == "itemize" and landmark.kind == BreakKind.BEGIN:
                lists.append(real)
            elif landmark.name == "itemize" and landmark.kind == BreakKind.END:
                real = lists.pop()
            if real:
                cursor.position = max(cursor.position, landmark.end)
                self.block(landmark)
        self.inline(len(self.source.text))
        self.timeline.pause(BreakKind.PARAGRAPH, "", self.source, len(self.source.text))

    def block(self, landmark: _Landmark) -> None:
        start, end, kind, name = landmark
        if kind == "math":
            self.timeline.formula(self.source, start, end, True, (name,) if name else (), self.quotations(start))
        elif kind != "code":
            self.timeline.pause(BreakKind(kind), name, self.source, max(end, start + (kind != BreakKind.END)))

    def inline(self, end: int) -> None:
        cursor, text = self.cursor, self.source.text
        while cursor.position < end and (mark := _MARK.search(text, cursor.position, end)):
            self.timeline.say(text[cursor.position : mark.start()], self.source, mark.start())
            cursor.position = mark.end()
            self.read(mark, end)
        if cursor.position < end:
            words = text[cursor.position : end]
            self.timeline.say(words, self.source, cursor.position + len(words.rstrip()))
            cursor.position = end

    def read(self, mark: re.Match[str], block_end: int) -> None:
        cursor, timeline, text = self.cursor, self.timeline, self.source.text
        if mark["comment"]:
            self.comment(mark.start())
        elif mark["math"]:
            self.delimited(mark["math"], mark.start())
        elif mark["environment"] and is_mathematics(mark["environment"]):
            if span := find_closer(cursor, mark[0], f"\\end{{{mark['environment']}}}", timeline.macros):
                self.formula(mark.start(), span[1], span[1], display=True)
            else:
                timeline.unclosed(self.source, *mark.span())
        elif mark["role"]:
            timeline.formula(self.source, *mark.span("role"), display=False)
        elif mark["reference"]:
            timeline.say(f"(ref {mark['reference']})", self.source, mark.end())
        elif mark["code"]:
            end = text.find(mark[0], mark.end(), block_end)
            cursor.position = mark.end() if end < 0 else end + len(mark[0])
        elif mark["included"]:
            self.include(mark["included"], mark.start())
        elif mark["division"] is not None:
            self.division(mark["division"], mark.end())
        elif mark["command"] in DEFINERS:
            read_definition(mark[0], cursor, timeline.macros)
        elif mark["command"] or mark["escaped"]:
            timeline.say(mark["command"] or mark["escaped"], self.source, mark.end())
        elif mark[0].startswith(("<", "&")):
            timeline.say(" ", self.source, mark.end())

    def comment(self, start: int) -> None:
        inside = self.cursor.position
        end = self.source.text.find("-->", inside)
        if end < 0:
            self.timeline.note("<!-- is never closed, so the rest of the file is not read", self.source, start)
            self.cursor.position = len(self.source.text)
            return
        for found in _DIRECTIVE.finditer(self.source.text[inside:end]):
            self.timeline.directive(self.source, inside + found.start(1), inside + found.end(1))
        self.cursor.position = end + len("-->")

    def delimited(self, opener: str, start: int) -> None:
        text, inside = self.source.text, self.cursor.position
        if opener.startswith("\\\\"):  # `\\(` is how some site generators need `\(` to be written
            found = re.compile(re.escape("\\" + CLOSERS[opener[1:]])).search(text, inside, inside + 2000)
            span = found.span() if found else None
        else:
            span = find_closer(self.cursor, opener, CLOSERS[opener], self.timeline.macros, comments=opener == "$$")
        if span is None and opener == "$$":
            self.timeline.unclosed(self.source, start, inside)
        elif span is None or not _is_formula(opener, text[inside : span[0]], text[span[1] : span[1] + 1]):
            self.timeline.say(opener[-1], self.source, inside)
        else:
            ticks = text[inside] == "`" == text[span[0] - 1] and span[0] - inside > 1  # GitHub's $`...`$
            self.formula(inside + ticks, span[0] - ticks, span[1], display=opener == "$$" or opener[-1] == "[")

    def formula(self, start: int, end: int, after: int, display: bool) -> None:
        label = _LABEL_AFTER.match(self.source.text, after) if display else None
        self.cursor.position = label.end() if label else after
        labels = (label[1] or label[2] or label[3],) if label else ()
        quoted = self.quotations(start) if self.source.text.find("\n", start, end) >= 0 else 0
        self.timeline.formula(self.source, start, end, display, labels, quoted)

    def quotations(self, offset: int) -> int:
        line_start = self.offset(self.source.place(offset).line - 1)
        before = self.source.text[line_start : line_start + 80]
        return before[: len(before) - len(before.lstrip("> \t"))].count(">")

    def division(self, attributes: str, end: int) -> None:
        """Quarto's and MyST's `:::` blocks."""
        if name := re.search(r"(?:prf:)?([a-zA-Z]+)", attributes):
            self.divisions.append(name[1])
            self.timeline.pause(BreakKind.BEGIN, name[1], self.source, end)
        elif self.divisions:
            self.timeline.pause(BreakKind.END, self.divisions.pop(), self.source, end)

    def include(self, name: str, start: int) -> None:
        path = locate(name, [Path(self.source.file).parent], (*MARKDOWN, ".tex"))
        if included := self.timeline.enter(path, name, self.source, start):
            read_markdown(included, self.timeline)
            self.timeline.open_files.pop()


def _is_formula(opener: str, inside: str, after: str) -> bool:
    """Tells mathematics from prices, as in `$5 or $6`, and from escaped brackets, as in `\\[1\\]`."""
    if opener == "$":
        return not (
            inside[:1].isdigit() and (after.isdigit() or inside[-1] == " " and not re.search(r"[\\=^_]", inside))
        )
    return opener[-1] != "[" or re.search(r"[\\=<>^_+≤≥]", inside) is not None
