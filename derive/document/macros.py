"""The author's macros: what is defined at each point of a document, and a stream of tokens that expands them."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from derive.document import limits
from derive.document.events import FormulaError, Token
from derive.document.lexer import lex, lexemes
from derive.document.vocabulary import names


class Macro(NamedTuple):
    """An environment is two macros, named `\\begin{name}` and `\\end{name}`."""

    body: str
    # One for each argument: "" if required, "[" + its default if optional, or the token that ends it.
    parameters: tuple[str, ...] = ()
    opener: str = ""  # the `(` of `\def\f(#1)`
    starred: bool = False  # a star may follow the name, and changes nothing that matters here
    builtin: bool = False  # `\let` gave it the built-in meaning of its body, whatever that is redefined to


Lookup = Callable[[str], Macro | None]

# Redefinitions of these change their looks only, by means that are beyond a formula reader.
_FIXED = names(r"""
    \left \right \middle \begin \end \label \ref \eqref \tag \frac \sqrt \textcolor \color \item \input \include
    \section \subsection \subsubsection \paragraph \chapter \widebar \widecheck \overbar \bigtimes \coloneqq \[ \] \(
    \) \\ \text \mathbf \mathrm \mathcal \mathbb \boxed \underbrace \overbrace \cdot \sum \prod \int
""")
_OPERATORS = ("argmin", "argmax", "tr", "Tr", "trace", "rank", "diag", "Var", "Cov")
# What packages and notebook renderers supply, and authors therefore use without a definition.
_CUSTOMARY = {
    **{f"\\{name}": Macro(f"\\operatorname{{{name}}}") for name in _OPERATORS},
    r"\R": Macro(r"\mathbb{R}"),
    r"\E": Macro(r"\mathbb{E}"),
    r"\dd": Macro(r"\mathrm{d}"),
    r"\norm": Macro(r"\lVert#1\rVert", ("",), starred=True),
    r"\abs": Macro(r"\lvert#1\rvert", ("",), starred=True),
}


class Macros:
    """Keeps every definition with its time, so that a formula can be tokenised long after it was passed."""

    def __init__(self) -> None:
        self._history: dict[str, list[tuple[int, Macro]]] = {}
        self._pinned = _FIXED
        self._time = 0

    def __contains__(self, name: str) -> bool:
        return name in self._history

    def define(self, name: str, macro: Macro) -> None:
        if name not in self._pinned:
            self._time += 1
            self._history.setdefault(name, []).append((self._time, macro))

    def pin(self) -> None:
        """Make the definitions so far win over later ones."""
        self._pinned = self._pinned.union(self._history)

    def get(self, name: str) -> Macro | None:
        return self._history[name][-1][1] if name in self._history else None

    def snapshot(self) -> Lookup:
        history, time = self._history, self._time

        def lookup(name: str) -> Macro | None:
            versions = history.get(name)
            if versions and (count := bisect_right(versions, time, key=lambda version: version[0])):
                return versions[count - 1][1]
            return _CUSTOMARY.get(name)

        return lookup


class Stream:
    """Tokens with macros expanded on demand, as TeX does. Here `Token.word` marks a command that must not expand."""

    def __init__(self, text: str, offset: int, lookup: Lookup) -> None:
        self.lookup = lookup
        self.last_end = offset
        self._pending = lex(text, offset)[::-1]
        self._budget = limits.EXPANDED_TOKENS

    def take(self, spaces: bool = False) -> Token | None:
        """The next token that is no macro."""
        while self._pending:
            token = self._pending.pop()
            if token.text == " " and not spaces:
                continue
            if token.text[0] == "\\" and not token.word and (macro := self.lookup(token.text)):
                self.expand(token, macro)
                continue
            self.last_end = token.end
            return token
        return None

    def peek(self) -> str:
        """The next token's text, not expanded; "" at the end."""
        while self._pending and self._pending[-1].text == " ":
            self._pending.pop()
        return self._pending[-1].text if self._pending else ""

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.last_end = self._pending.pop().end
        return True

    def push(self, tokens: list[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def raw_argument(self, owner: Token) -> list[Token]:
        """The next token or the inside of the next group, not expanded."""
        if self.accept("{"):
            return self.raw_until("}", owner)
        if self.peek() in ("", "}"):
            raise FormulaError(f"{owner.text} lacks an argument", (owner.start, owner.end))
        self.last_end = self._pending[-1].end
        return [self._pending.pop()]

    def raw_option(self, owner: Token) -> list[Token] | None:
        return self.raw_until("]", owner) if self.accept("[") else None

    def raw_text(self, owner: Token) -> str:
        return "".join(token.text for token in self.raw_argument(owner)).strip()

    def raw_until(self, closer: str, owner: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while self._pending:
            token = self._pending.pop()
            if depth == 0 and token.text == closer:
                self.last_end = token.end
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise FormulaError(f"the argument of {owner.text} lacks its closing {closer}", (owner.start, owner.end))

    def expand(self, use: Token, macro: Macro) -> None:
        """Replace a use of the macro, whose name has just been taken, by its body."""
        self.last_end = use.end
        if macro.starred:
            self.accept("*")
        if macro.opener and not self.accept(macro.opener):
            raise FormulaError(f"{use.text} must be followed by {macro.opener}", (use.start, use.end))
        arguments = {f"#{n}": self._read(parameter, use) for n, parameter in enumerate(macro.parameters, 1)}
        start, end = use.start, max(use.end, self.last_end)
        body: list[Token] = []
        self._budget -= 1
        for text in lexemes(macro.body):
            tokens = arguments[text] if text in arguments else [Token(text, start, end, macro.builtin)]
            self._budget -= len(tokens)
            if self._budget < 0:
                break
            body += tokens
        if self._budget < 0:
            raise FormulaError(
                f"{use.text} expands to more than {limits.EXPANDED_TOKENS:,} tokens: is it recursive?", (start, end)
            )
        self.push(body)

    def _read(self, parameter: str, use: Token) -> list[Token]:
        if parameter.startswith("["):
            given = self.raw_option(use)
            return [Token(text, use.start, use.end) for text in lexemes(parameter[1:])] if given is None else given
        return self.raw_until(parameter, use) if parameter else self.raw_argument(use)
