"""Finds where a piece of mathematics ends, in LaTeX and in Markdown alike."""

import re

from derive.document.cursor import Cursor
from derive.document.macros import Macros
from derive.document.vocabulary import CASES, MATRICES, ROWS

CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_MARK = re.compile(
    r"\\(?:begin|end)\s*\{[^{}\n]*\}|\\(?:[a-zA-Z]+|.)|%[^\n]*|\$\$?|\n[ \t]*(?=\n)",
    re.DOTALL,
)
_TEXT = re.compile(r"\\(?:text[a-z]*|[mhf]box|intertext|tag|footnote)")


def is_mathematics(environment: str) -> bool:
    name = environment.rstrip("*")
    return name != "subequations" and (name in ROWS or name in MATRICES or name in CASES)


def find_closer(
    cursor: Cursor, opener: str, closer: str, macros: Macros, comments: bool = True
) -> tuple[int, int] | None:
    """The span of the first closer after the cursor. Inline mathematics ends with its paragraph at the latest."""
    text, position = cursor.text, cursor.position
    start = position
    while mark := _MARK.search(text, position):
        found, position = "".join(mark[0].split()), mark.end()
        macro = macros.get(found)
        if found == closer or macro and closer != "$" and _only_closes(macro.body, closer):
            return mark.span()
        if found == "$$" and closer == "$":
            return mark.start(), mark.start() + 1
        if found == opener or not found and opener in ("$", r"\("):
            break
        if found.startswith("%") and not comments:
            position = mark.start() + 1
        elif _TEXT.fullmatch(found):  # it may hold mathematics of its own
            cursor.position = position
            cursor.group()
            position, cursor.position = cursor.position, start
    return None


def _only_closes(body: str, closer: str) -> bool:
    """Whether a macro is the second half of a pair such as `\\be` and `\\ee`."""
    return body.count(closer) == 1 and closer.replace(r"\end", r"\begin") not in body.replace(closer, "")
