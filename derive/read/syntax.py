"""The untyped parse of a formula. It settles brackets and scripts, and leaves all that needs declarations."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from derive.tree import Span


class Kind(IntEnum):
    NUMBER = auto()
    NAME = auto()  # a letter with its fonts and accents, an upright word, or a command
    MARK = auto()  # text that is no expression, such as the star of a subscript
    SUB = auto()
    SUP = auto()
    PRIME = auto()
    FACTORIAL = auto()
    GROUP = auto()  # `text` is the opening bracket ("" for a bare list), `marks` the separators
    SUM = auto()
    NEGATION = auto()
    RUN = auto()  # items side by side, with INFIX items between some
    INFIX = auto()
    FRACTION = auto()
    ROOT = auto()
    BINOMIAL = auto()
    MATRIX = auto()  # of ROWs
    ROW = auto()
    RELATION = auto()
    DOTS = auto()
    APPLY = auto()  # a head and its operand; made from a RUN once declarations are known
    LAW = auto()  # a law described in words: `text` is its kind, or "rows"


CLOSERS = {
    "(": ")",
    "[": "]",
    "\\{": "\\}",
    "{": "}",
    "|": "|",
    "\\|": "\\|",
    "\\lvert": "\\rvert",
    "\\lVert": "\\rVert",
    "\\langle": "\\rangle",
    "\\lfloor": "\\rfloor",
    "": "",
}
BRACKETS = ("(", "[", "\\{")
BARE = "bare"  # marks a word written in plain letters, which may be their product
POSTFIX = (Kind.SUB, Kind.SUP, Kind.PRIME, Kind.FACTORIAL)
_ONE_TOKEN = re.compile(r".|\\[a-zA-Z]+")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


class Syntax:
    __slots__ = ("_key", "children", "kind", "marks", "span", "text")

    def __init__(
        self, kind: Kind, children: tuple[Syntax, ...], span: Span, text: str = "", marks: tuple[str, ...] = ()
    ) -> None:
        self.kind, self.children, self.span, self.text, self.marks = kind, children, span, text, marks
        self._key: str | None = None if children else text

    @property
    def key(self) -> str:
        """Canonical LaTeX: the same for all spellings of one thing."""
        if self._key is None:
            self._key = _spell(self)
        return self._key

    def __repr__(self) -> str:
        return self.key

    def with_children(self, *children: Syntax) -> Syntax:
        return Syntax(self.kind, children, self.span, self.text, self.marks)

    def walk(self) -> Iterator[Syntax]:
        pending = [self]
        while pending:
            current = pending.pop()
            yield current
            pending.extend(reversed(current.children))

    @property
    def core(self) -> Syntax:
        """What the scripts and primes are attached to."""
        current = self
        while current.kind in POSTFIX:
            current = current.children[0]
        return current

    def with_core(self, core: Syntax) -> Syntax:
        if self.kind not in POSTFIX:
            return core
        inner, *script = self.children
        span = min(core.span[0], self.span[0]), self.span[1]
        return Syntax(self.kind, (inner.with_core(core), *script), span)

    def script(self, kind: Kind) -> Syntax | None:
        current = self
        while current.kind in POSTFIX:
            if current.kind is kind:
                return current.children[-1]
            current = current.children[0]
        return None

    @property
    def items(self) -> tuple[Syntax, ...]:
        return self.children if self.kind is Kind.RUN else (self,)

    @property
    def listed(self) -> tuple[Syntax, ...]:
        return self.children if self.kind is Kind.GROUP and not self.text else (self,)

    @property
    def is_bracket(self) -> bool:
        return self.kind is Kind.GROUP and self.text in BRACKETS

    @property
    def unwrapped(self) -> Syntax:
        """Without the brackets around a single expression."""
        current = self
        while (current.is_bracket or current.text == "{") and len(current.children) == 1:
            current = current.children[0]
        return current


def cover(first: Syntax, last: Syntax) -> Span:
    return min(first.span[0], last.span[0]), max(first.span[1], last.span[1])


def run(items: Sequence[Syntax]) -> Syntax:
    return items[0] if len(items) == 1 else Syntax(Kind.RUN, tuple(items), cover(items[0], items[-1]))


def total(terms: list[Syntax]) -> Syntax:
    return terms[0] if len(terms) == 1 else Syntax(Kind.SUM, tuple(terms), cover(terms[0], terms[-1]))


def bracketed(inner: Syntax, opener: str = "(") -> Syntax:
    return Syntax(Kind.GROUP, (inner,), inner.span, opener)


def relation(sign: str, left: Syntax, right: Syntax) -> Syntax:
    return Syntax(Kind.RELATION, (left, right), cover(left, right), sign)


def glued(*pieces: str) -> str:
    """Joins LaTeX, with a space only where a command would swallow a letter."""
    text = ""
    for piece in pieces:
        text += " " + piece if piece[:1].isalpha() and _ENDS_IN_COMMAND.search(text[-16:]) else piece
    return text


def _spell(syntax: Syntax) -> str:
    parts = [child.key for child in syntax.children]
    match syntax.kind:
        case Kind.SUB | Kind.SUP:
            script = parts[1] if _ONE_TOKEN.fullmatch(parts[1]) else "{" + parts[1] + "}"
            return parts[0] + ("_" if syntax.kind is Kind.SUB else "^") + script
        case Kind.PRIME:
            return parts[0] + "'"
        case Kind.FACTORIAL:
            return parts[0] + "!"
        case Kind.GROUP:
            inner = [piece for pair in zip(parts, (*syntax.marks, ""), strict=True) for piece in pair]
            return glued(syntax.text, *inner, CLOSERS[syntax.text])
        case Kind.SUM:
            return parts[0] + "".join(part if part.startswith("-") else "+" + part for part in parts[1:])
        case Kind.NEGATION:
            return "-" + parts[0]
        case Kind.FRACTION | Kind.BINOMIAL:
            return f"{syntax.text}{{{parts[0]}}}{{{parts[1]}}}"
        case Kind.ROOT:
            return "\\sqrt" + "".join(f"[{degree}]" for degree in parts[1:]) + "{" + parts[0] + "}"
        case Kind.MATRIX:
            return "\\begin{pmatrix} " + " \\\\ ".join(parts) + " \\end{pmatrix}"
        case Kind.ROW:
            return " & ".join(parts)
        case Kind.RELATION:
            return f"{parts[0]} {syntax.text} {parts[1]}"
        case Kind.LAW:
            return f"{syntax.text}({', '.join(parts)})"
    return glued(*parts)
