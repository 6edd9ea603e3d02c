"""Reads the arguments of a command straight from LaTeX text."""

import re

from derive.document import limits

_BLANK = re.compile(r"(?:\s|%[^\n]*)*+")
_BRACKETS = re.compile(r"\\.|%[^\n]*|[{}\]]", re.DOTALL)
_ONE_TOKEN = re.compile(r"\\(?:[a-zA-Z@]+|.)|[^{}]", re.DOTALL)
_COMMENT = re.compile(r"(\\.)|%[^\n]*", re.DOTALL)


def without_comments(text: str) -> str:
    """The text with its comments turned into spaces, so that offsets stay."""
    return _COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text) if "%" in text else text


class Cursor:
    """A position in a text. A method that does not find what it reads returns None and stays where it was."""

    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.position = position
        # Once a group has run to the limit, later ones get little room: unclosed braces must not cost quadratic time.
        self._reach = limits.FORMULA_CHARACTERS

    def match(self, pattern: re.Pattern[str]) -> str | None:
        found = pattern.match(self.text, self._after_blanks())
        if found is None:
            return None
        self.position = found.end()
        return found[0]

    def accept(self, literal: str) -> bool:
        start = self._after_blanks()
        if self.text.startswith(literal, start):
            self.position = start + len(literal)
            return True
        return False

    def group(self) -> str | None:
        return self._enclosed("{", "}")

    def option(self) -> str | None:
        return self._enclosed("[", "]")

    def argument(self) -> str | None:
        inside = self.group()
        return self.match(_ONE_TOKEN) if inside is None else inside

    def _after_blanks(self) -> int:
        blanks = _BLANK.match(self.text, self.position)
        return blanks.end() if blanks else self.position

    def _enclosed(self, opener: str, closer: str) -> str | None:
        start = self._after_blanks()
        if not self.text.startswith(opener, start):
            return None
        depth = 0
        for mark in _BRACKETS.finditer(self.text, start + 1, start + self._reach):
            if depth == 0 and mark[0] == closer:
                self.position = mark.end()
                return self.text[start + 1 : mark.start()]
            depth += (mark[0] == "{") - (mark[0] == "}")
            if depth < 0:
                return None
        self._reach = max(self._reach // 2, 500)
        return None
