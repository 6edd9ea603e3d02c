"""Whether a formula is safe to hand to TeX, how wide it is at most, and where it can be broken.

Users' LaTeX reaches the sheets, so this accepts a small grammar that is known to compile and nothing else.
Widths are in em and err on the wide side.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from derive.sheets import vocabulary as known

TOKEN = re.compile(r"\\(?:begin|end)\{[A-Za-z]+\}|\\[A-Za-z]+|\\.|\S", re.DOTALL)
PLAIN_TEXT = re.compile(r"\s*\{([A-Za-z0-9 .,:;()'/=+*!?-]*)\}")
LIMITS = {"\\sum", "\\prod", "\\min", "\\max", "\\inf", "\\sup", "\\lim"}
OPENERS, CLOSERS = ("(", "[", "\\langle", "\\{"), (")", "]", "\\rangle", "\\}")
SCRIPT_SCALE = 0.85
LONGEST = 5000
DEEPEST = 30
MATRIX_COLUMNS = 10  # amsmath's limit
MATRIX_ROWS = 24


class Unsafe(Exception):
    pass


class Cut(NamedTuple):
    """A relation, or the sign of a term, before which TeX can break a line."""

    offset: int
    width_before: float
    is_relation: bool
    in_brackets: bool = False


class Measure(NamedTuple):
    width: float
    cuts: tuple[Cut, ...]


@lru_cache(maxsize=1024)
def measure(latex: str) -> Measure | None:
    """None if the formula must be shown as text instead."""
    if len(latex) > LONGEST or not (latex.isascii() and latex.isprintable() and latex.strip()):
        return None
    scanner = Scanner(latex)
    try:
        return Measure(scanner.sequence({""}), tuple(scanner.cuts))
    except Unsafe:
        return None


def glyph_width(token: str) -> float:
    name = token[1:] if token.startswith("\\") else ""
    if token in ("=", "<", ">", ":") or name in known.RELATIONS:
        return 1.4
    if token in ("+", "-") or name in known.OPERATORS:
        return 1.25
    if token in known.DELIMITERS or token in (",", ";", "!", "?", "*", "~") or name in known.SPACES:
        return 0.5
    if name in known.WORDS:
        return 0.55 * len(name) + 0.3
    if name in known.WIDE or name in known.WIDER:
        return 1.65 if name in known.WIDE else 2.8
    if token.isalnum() or name in known.LETTERS:
        letter = name or token
        return 1.05 if letter in "mwMWHNX" else 0.85 if letter[0].isupper() or name == "infty" else 0.6
    raise Unsafe


class Scanner:
    def __init__(self, latex: str) -> None:
        self.latex, self.offset, self.depth = latex, 0, 0
        self.cuts: list[Cut] = []

    def peek(self) -> str:
        found = TOKEN.search(self.latex, self.offset)
        return found[0] if found else ""

    def take(self) -> str:
        if not (found := TOKEN.search(self.latex, self.offset)):
            raise Unsafe
        self.offset = found.end()
        return found[0]

    def sequence(self, ends: set[str]) -> float:
        """Up to one of the tokens `ends`, which is left in place."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unsafe
        width, brackets, bars, previous = 0.0, 0, 0, "="
        while (token := self.peek()) not in ends:
            relation = token in ("=", "<", ">") or (token[1:] in known.RELATIONS and token != "\\mid")
            if self.depth == 1 and previous not in (":", "=", *OPENERS) and (relation or token in ("+", "-")):
                inside = brackets > 0 or bars % 2 == 1
                self.cuts.append(Cut(self.offset, width, relation and not inside, inside))
            start = self.offset
            width += self.scripted()
            if token[1:] in known.SIZES:
                token = TOKEN.findall(self.latex, start, self.offset)[1]
            brackets += (token in OPENERS) - (token in CLOSERS)
            bars += token in ("|", "\\|")
            previous = "=" if relation else token
        self.depth -= 1
        return width

    def scripted(self) -> float:
        head = self.peek()
        base = 0.0 if head in ("^", "_", "'") else self.atom()
        if head in LIMITS and self.peek() in ("\\limits", "\\nolimits"):
            self.take()
        scripts: dict[str, float] = {}
        while (mark := self.peek()) in ("^", "_", "'"):
            if mark.replace("'", "^") in scripts:
                raise Unsafe
            scripts[mark.replace("'", "^")] = self.primes() if mark == "'" else self.script()
        return base + SCRIPT_SCALE * max(scripts.values(), default=0)

    def primes(self) -> float:
        width = 0.0
        while self.latex.startswith("'", self.offset) or not width:
            self.take()
            width += 0.4
        return width + (self.script() if self.latex.startswith("^", self.offset) else 0)

    def script(self) -> float:
        self.take()
        bare = self.peek()[1:] in ("mathrm", "mathbf", "mathcal", "mathsf", "mathbb", "text")
        return self.atom() if bare else self.argument()

    def argument(self) -> float:
        token = self.peek()
        if (
            token == "{"
            or (len(token) == 1 and token.isalnum())
            or token in ("+", "-", "*")
            or token[1:] in known.LETTERS
        ):
            return self.atom()
        raise Unsafe

    def until(self, end: str) -> float:
        width = self.sequence({end})
        self.take()
        return width

    def delimiter(self) -> float:
        if self.take() not in known.DELIMITERS:
            raise Unsafe
        return 0.9

    def atom(self) -> float:
        token = self.take()
        name = token[1:] if token.startswith("\\") else ""
        if token == "{":
            return self.until("}")
        if name == "left":
            return self.delimiter() + self.until("\\right") + self.delimiter()
        if name in known.SIZES:
            return self.delimiter()
        if name in known.WRAPPERS:
            return self.argument() * (1.15 if name in ("mathbf", "boldsymbol") else 1)
        if name in known.STACKS:
            return max(self.argument(), self.argument()) + (1.6 if name == "binom" else 0.3)
        if name == "sqrt":
            return self.argument() + 1.1
        if name in known.TEXTS and (text := PLAIN_TEXT.match(self.latex, self.offset)):
            self.offset = text.end()
            return sum(0.95 if letter.isupper() or letter in "mw" else 0.55 for letter in text[1])
        if name.startswith("begin{") and name[6:-1] in known.MATRICES:
            return self.matrix(token.replace("begin", "end", 1))
        return glyph_width(token)

    def matrix(self, end: str) -> float:
        columns: dict[int, float] = {}
        column, rows, separator = 0, 0, ""
        while separator != end:
            # After \\ a bracket or a star would be taken for an option.
            if separator == "\\\\" and self.peek() in ("[", "*"):
                raise Unsafe
            columns[column] = max(columns.get(column, 0), self.sequence({"&", "\\\\", end}))
            separator = self.take()
            column, rows = (column + 1, rows) if separator == "&" else (0, rows + 1)
        if len(columns) > (2 if "cases" in end else MATRIX_COLUMNS) or rows > MATRIX_ROWS:
            raise Unsafe
        return sum(columns.values()) + len(columns) + 1
