"""Walks the expanded tokens of a formula, and hands each command to its handler."""

from collections.abc import Callable, Mapping

from derive.document import limits
from derive.document import vocabulary as known
from derive.document.events import FormulaError, Token
from derive.document.lexer import as_latex, lexemes
from derive.document.macros import Lookup, Stream
from derive.document.tokens.words import upright_words

# Takes a command, reads its arguments, and appends what it stands for to the tokens of the group being read.
Handler = Callable[["Reader", Token, list[Token]], None]


def braced(content: list[Token], start: int, end: int) -> list[Token]:
    return [Token("{", start, start), *content, Token("}", end, end)]


def spelled(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def is_sign(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].text in known.RELATIONS | known.IMPLICATIONS


class Reader:
    def __init__(self, text: str, offset: int, lookup: Lookup, handlers: Mapping[str, Handler]) -> None:
        self.stream = Stream(text, offset, lookup)
        self.handlers = handlers
        self.depth = 0
        self.upright = False  # inside \mathrm, where spaces part words
        self.lefts: list[tuple[Token, int]] = []  # each \left that awaits its \right, and where it stands

    def until(self, closer: str, opener: Token | None) -> list[Token]:
        """Read up to the closer and consume it."""
        out: list[Token] = []
        switches: list[tuple[int, Token]] = []
        while token := self.take():
            if token.text == closer:
                break
            if token.text in known.FONT_SWITCHES or token.text in (r"\over", r"\choose"):
                switches.append((len(out), token))
                self.check_depth(len(switches), token)
            else:
                self.item(token, out)
        else:
            if opener:
                raise FormulaError(f"{opener.text} is never closed", (opener.start, opener.end))
        for index, switch in reversed(switches):
            out = self.switched(switch, out[:index], out[index:])
        return out

    def take(self) -> Token | None:
        while (token := self.stream.take()) and not token.text.isascii():
            latex = as_latex(token.text)
            if latex == token.text:
                return token
            self.stream.push([Token(text, token.start, token.end, True) for text in lexemes(latex)])
        if token and (token.word or token.text in known.SYNONYMS):
            return Token(known.SYNONYMS.get(token.text, token.text), token.start, token.end)
        return token

    def item(self, token: Token, out: list[Token]) -> None:
        if handler := self.handlers.get(token.text):
            self.nested(handler, token, out)
        else:
            self.emit(token, out)

    def nested(self, handler: Handler, token: Token, out: list[Token]) -> None:
        self.depth += 1
        self.check_depth(0, token)
        handler(self, token, out)
        self.depth -= 1

    def check_depth(self, more: int, token: Token) -> None:
        if self.depth + more > limits.NESTING:
            raise FormulaError(f"the formula is nested more than {limits.NESTING} deep", (token.start, token.end))

    def emit(self, token: Token, out: list[Token]) -> None:
        if out and (sign := known.DIGRAPHS.get((out[-1].text, token.text))):
            token = Token(sign, out.pop().start, token.end)
        elif token.text == "." and out and out[-1].text in (".", r"\ldots") and 0 < token.start - out[-1].start <= 2:
            token = Token(r"\ldots", out.pop().start, token.end)
        out.append(token)

    def argument(self, owner: Token) -> list[Token]:
        """The next argument, in braces. Braces that the author did not write have empty spans."""
        following = self.stream.peek()
        if (macro := self.stream.lookup(following)) and not macro.parameters and not macro.builtin:
            use = self.stream.raw_argument(owner)
            if self.stream.peek() != "{" or macro.body.rstrip().endswith("}") or len(lexemes(macro.body)) > 1:
                use = braced(use, use[0].start, use[0].end)
            self.stream.push(use)
        content: list[Token] = []
        while not content:
            token = self.take()
            if token is None or token.text in ("}", "&", "\\\\", r"\end"):
                raise FormulaError(f"{owner.text} lacks an argument", (owner.start, owner.end))
            if token.text == "{":
                content = self.until("}", token)
                end = self.stream.last_end
                return [token, *content, Token("}", end - (token.end - token.start == 1), end)]
            self.item(token, content)
        return braced(content, content[0].start, content[-1].end)

    def content(self, owner: Token) -> list[Token]:
        return self.argument(owner)[1:-1]

    def switched(self, switch: Token, before: list[Token], after: list[Token]) -> list[Token]:
        """Apply a command that acts on the rest of its group."""
        end = after[-1].end if after else switch.end
        font = known.FONT_SWITCHES.get(switch.text)
        if font == r"\mathrm":
            return before + upright_words(after, switch.start, end)
        if font:
            return [*before, switch._replace(text=font), *braced(after, switch.end, end)]
        start = before[0].start if before else switch.start
        command = Token(r"\frac" if switch.text == r"\over" else r"\binom", start, start)
        return [command, *braced(before, start, switch.start), *braced(after, switch.end, end)]
