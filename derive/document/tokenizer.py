"""Turns the LaTeX of a formula into tokens: macros expanded, layout dropped, one spelling for each thing."""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.document import limits
from derive.document import vocabulary as known
from derive.document.bars import pair_delimiters
from derive.document.definitions import take_definitions
from derive.document.events import FormulaError, Token, Tokenizer
from derive.document.lexer import as_latex, lexemes
from derive.document.macros import Lookup, Macros, Stream
from derive.document.words import text_words, upright_words

_LENGTH = re.compile(r"\s*[-+]?\s*(?:[\d.]+\s*(?:pt|em|ex|mm|cm|in|mu|px)|[\d.]*\s*\\[a-z]*(?:skip|amount|jot))\s*")
_DEFINES = re.compile(r"def(?:n|inition)?\.?|\\Delta|\\triangle|\\vartriangle", re.IGNORECASE)
_SIDED = {
    r"\left": {"|": r"\lvert", r"\mid": r"\lvert", r"\|": r"\lVert", "<": r"\langle"},
    r"\right": {"|": r"\rvert", r"\mid": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"},
}
_EXTREMA = {"arg", "min", "max", "argmin", "argmax", "sup", "inf", "lim", "limsup", "liminf", "plim", "sum", "prod"}
_EXTREMA |= {"minimize", "maximize", "minimise", "maximise", "E", "mathbb"}
_WIDE = 14  # eighteenths of a quad: this much space can part two statements


def tokenizer(macros: Macros) -> Tokenizer:
    """Tokenises with the macros as they are now, whatever is defined later."""
    lookup = macros.snapshot()

    def tokenize(text: str, offset: int) -> list[Token]:
        if len(text) > limits.FORMULA_CHARACTERS:
            raise FormulaError(f"the formula is longer than {limits.FORMULA_CHARACTERS:,} characters")
        return _Reader(take_definitions(text, Macros()), offset, lookup).read()

    return tokenize


def _braced(content: list[Token], start: int, end: int) -> list[Token]:
    return [Token("{", start, start), *content, Token("}", end, end)]


def _spelled(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def _is_sign(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].text in known.RELATIONS | known.IMPLICATIONS


class _Reader:
    """Each handler takes a command and appends what it stands for to `out`, the tokens of the group being read."""

    def __init__(self, text: str, offset: int, lookup: Lookup) -> None:
        self.stream = Stream(text, offset, lookup)
        self.depth = 0
        self.upright = False
        self.lefts: list[Token] = []

    def read(self) -> list[Token]:
        return pair_delimiters([token for token in self.until("", None) if token.text != " "])

    def until(self, closer: str, opener: Token | None) -> list[Token]:
        """Read up to the closer and consume it."""
        out: list[Token] = []
        switches: list[tuple[int, Token]] = []
        while token := self.take():
            if token.text == closer:
                break
            if token.text in known.FONT_SWITCHES or token.text in (r"\over", r"\choose"):
                switches.append((len(out), token))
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
        if handler := _HANDLERS.get(token.text):
            self.nested(handler, token, out)
        else:
            self.emit(token, out)

    def nested(self, handler: _Handler, token: Token, out: list[Token]) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise FormulaError(f"the formula is nested more than {limits.NESTING} deep", (token.start, token.end))
        handler(self, token, out)
        self.depth -= 1

    def emit(self, token: Token, out: list[Token]) -> None:
        if out and (sign := known.DIGRAPHS.get((out[-1].text, token.text))):
            token = Token(sign, out.pop().start, token.end)
        elif token.text == "." and out and out[-1].text == r"\ldots" and out[-1].end - out[-1].start == 2:
            token = Token(r"\ldots", out.pop().start, token.end)
        elif token.text == "." and out and out[-1].text == "." and out[-1].end == token.start:
            token = Token(r"\ldots", out.pop().start, token.end)
        out.append(token)

    def argument(self, owner: Token) -> list[Token]:
        """The next argument, in braces. Braces that the author did not write have empty spans."""
        following = self.stream.peek()
        if (macro := self.stream.lookup(following)) and not macro.parameters and not macro.builtin:
            use = self.stream.raw_argument(owner)
            if self.stream.peek() != "{" or macro.body.rstrip().endswith("}") or len(lexemes(macro.body)) > 1:
                use = _braced(use, use[0].start, use[0].end)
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
        return _braced(content, content[0].start, content[-1].end)

    def content(self, owner: Token) -> list[Token]:
        return self.argument(owner)[1:-1]

    def switched(self, switch: Token, before: list[Token], after: list[Token]) -> list[Token]:
        """Apply a command that acts on the rest of its group."""
        end = after[-1].end if after else switch.end
        font = known.FONT_SWITCHES.get(switch.text)
        if font == r"\mathrm":
            return before + upright_words(after, switch.start, end)
        if font:
            return [*before, switch._replace(text=font), *_braced(after, switch.end, end)]
        start = before[0].start if before else switch.start
        command = Token(r"\frac" if switch.text == r"\over" else r"\binom", start, start)
        return [command, *_braced(before, start, switch.start), *_braced(after, switch.end, end)]

    def group(self, token: Token, out: list[Token]) -> None:
        first = self.stream.peek()
        content = self.until("}", token)
        end = self.stream.last_end
        if first in known.FONT_SWITCHES and content and (len(content) == 1 or content[-1].text == "}"):
            content[0] = content[0]._replace(start=token.start)
            content[-1] = content[-1]._replace(end=end)
            out += content
        elif not content and self.stream.peek() not in ("^", "_"):
            return
        elif len(content) == 1 and (_is_sign(content) or content[0].text in known.OPERATORS | {",", ":", "|"}):
            self.emit(Token(content[0].text, token.start, end), out)
        elif first == r"\color" or first in known.STYLES:
            out += content
        else:
            out += [token, *content, Token("}", end - (token.end - token.start == 1), end)]

    def stray(self, token: Token, out: list[Token]) -> None:
        raise FormulaError(f"{token.text} closes nothing", (token.start, token.end))

    def silent(self, token: Token, out: list[Token]) -> None:
        """Layout with no argument."""

    def space(self, token: Token, out: list[Token]) -> None:
        width = known.SPACES[token.text]
        while (following := self.stream.peek()) in known.SPACES and self.stream.accept(following):
            width += known.SPACES[following]
        if self.upright:
            out += [token._replace(text=" ")] * (width > 3)
        elif width >= _WIDE:
            out.append(token._replace(text=r"\quad"))

    def skip(self, token: Token, out: list[Token]) -> None:
        self.stream.accept("*")
        if self.stream.peek() == "{":
            length = self.stream.raw_text(token)
        else:
            length = ""
            while not _LENGTH.fullmatch(length) and len(length) < 20:
                length += self.stream.raw_text(token)
        if not length.startswith("-") and not length.endswith(("mu", "pt")):
            out.append(token._replace(text=r"\quad"))

    def row_end(self, token: Token, out: list[Token]) -> None:
        self.stream.accept("*")
        if self.stream.peek() == "[":
            bracket = self.stream.raw_argument(token)
            while len(bracket) < 16 and bracket[-1].text != "]" and self.stream.peek() not in ("", "{", "}"):
                bracket += self.stream.raw_argument(token)
            if not _LENGTH.fullmatch(_spelled(bracket[1:-1])):
                self.stream.push(bracket)
        out.append(token)

    def options(self, token: Token) -> None:
        """Pass a star, a beamer overlay and an optional argument."""
        self.stream.accept("*")
        if self.stream.accept("<"):
            self.stream.raw_until(">", token)
        self.stream.raw_option(token)

    def discarded(self, token: Token, out: list[Token]) -> None:
        self.options(token)
        if token.text.endswith("eqno") and self.stream.accept("("):
            self.stream.raw_until(")", token)
            return
        for _ in range(known.DISCARDED[token.text]):
            self.stream.raw_argument(token)

    def transparent(self, token: Token, out: list[Token]) -> None:
        self.options(token)
        if token.text == r"\onslide" and self.stream.peek() != "{":
            return
        for _ in range(known.TRANSPARENT[token.text]):
            self.stream.raw_argument(token)
        content = self.content(token)
        if content:
            self.emit(content[0], out)
            out += content[1:]

    def choice(self, token: Token, out: list[Token]) -> None:
        out += self.content(token)
        for _ in range(3):
            self.stream.raw_argument(token)

    def delimiter(self, token: Token, out: list[Token]) -> None:
        if self.stream.peek() == "{":
            self.stream.push(self.stream.raw_argument(token))
        sign = self.take()
        if sign is None or sign.text in _HANDLERS:
            raise FormulaError(f"{token.text} lacks its bracket", (token.start, token.end))
        sign = Token(_SIDED.get(token.text, {}).get(sign.text, sign.text), token.start, sign.end)
        if token.text == r"\left":
            self.lefts.append(sign)
        elif token.text == r"\right" and self.lefts:
            left = self.lefts.pop()
            # With one bar only, both `p(x \left| y \right.)` and `p(\left. x \right| y)` condition.
            if (left.text, sign.text) == (r"\lvert", ".") and left in out[-200:]:
                out[out.index(left, -200)] = left._replace(text="|")
            elif (left.text, sign.text) == (".", r"\rvert") and self.stream.peek() not in ("_", "^"):
                sign = sign._replace(text="|")
        if sign.text != ".":
            out.append(sign)

    def script(self, token: Token, out: list[Token]) -> None:
        argument = self.argument(token)
        if len(argument) == 3 and argument[0].start == argument[0].end:
            out += [token, argument[1]]
        elif len(argument) > 2:
            out += [token, *argument]

    def decoration(self, token: Token, out: list[Token]) -> None:
        argument = self.argument(token)
        # Bold text and bold twice over are still one name.
        redundant = token.text == r"\mathbf" == argument[1].text and len(argument) == 6
        out += argument[1:-1] if redundant or len(argument) == 2 else [token, *argument]

    def fraction(self, token: Token, out: list[Token]) -> None:
        out += [token, *self.argument(token), *self.argument(token)]

    def root(self, token: Token, out: list[Token]) -> None:
        out.append(token)
        if self.stream.peek() == "[":
            bracket = self.stream.raw_argument(token)[0]
            out += [bracket, *self.until("]", bracket), Token("]", self.stream.last_end - 1, self.stream.last_end)]
        if self.stream.peek() == "(":  # as in √(a + b)
            radicand = self.stream.raw_argument(token)
            while sum((part.text == "(") - (part.text == ")") for part in radicand):
                radicand += [
                    *self.stream.raw_until(")", token),
                    Token(")", self.stream.last_end - 1, self.stream.last_end),
                ]
            self.stream.push([radicand[0]._replace(text="{"), *radicand[1:-1], radicand[-1]._replace(text="}")])
        out += self.argument(token)

    def upright_name(self, token: Token, out: list[Token]) -> None:
        self.stream.accept("*")
        outer, self.upright = self.upright, True
        argument = self.argument(token)
        self.upright = outer
        content = argument[1:-1]
        if content and all(part.text[1:] in _EXTREMA or part.text == " " for part in content):
            content = [part._replace(text=part.text[1:]) for part in content if part.text != " "]
        words = upright_words(content, token.start, max(token.end, argument[-1].end))
        if len(words) == 1 and words[0].text in ("arg min", "arg max"):
            words = [words[0]._replace(text=words[0].text.replace(" ", ""))]
        out += [word for word in words if word.text != " " or outer]

    def text(self, token: Token, out: list[Token]) -> None:
        raw = self.stream.raw_argument(token)
        end = max(token.end, self.stream.last_end)
        inner = [part for part in raw if part.text != " "]
        if token.text == r"\textbf" and len(inner) == 1 and len(inner[0].text) == 1:
            self.stream.push(_braced(inner, token.end, end))
            return self.decoration(token._replace(text=r"\mathbf"), out)
        if len(inner) > 2 and (inner[0].text, inner[-1].text) == ("(", ")") and any(t.text == "$" for t in inner):
            raw = raw[raw.index(inner[0]) + 1 : raw.index(inner[-1])]
        self.stream.push([*raw, Token("}", end, end)])
        words = self.running_text(token)
        if len(words) == 1:
            words = [words[0]._replace(start=token.start, end=end)]
        out += words

    def running_text(self, owner: Token) -> list[Token]:
        """Read text up to its closing brace."""
        out: list[Token] = []
        run: list[Token] = []
        depth = 0
        while token := self.stream.take(spaces=True):
            text = known.SYNONYMS.get(token.text, token.text)
            if text in ("{", "}"):
                depth += 1 if text == "{" else -1
                if depth < 0:
                    return out + text_words(run)
            elif text in known.SPACES or text in (r"\quad", "\\\\"):
                run.append(token._replace(text=" "))
            elif text in ("$", r"\("):
                out += text_words(run) + self.until("$" if text == "$" else r"\)", token)
                run = []
            elif text[0] != "\\" or not token.text[1:].isalpha() and text not in known.SILENT:
                run.append(Token(token.text.removeprefix("\\"), token.start, token.end))
            elif text in known.DISCARDED or text == r"\textcolor":
                self.stream.raw_argument(token)
            elif text not in known.TEXT and text not in known.SILENT and text not in known.FONT_SWITCHES:
                out += text_words(run)
                run = []
                self.item(Token(text, token.start, token.end), out)
        raise FormulaError(f"{owner.text} is never closed", (owner.start, owner.end))

    def text_between_rows(self, token: Token, out: list[Token]) -> None:
        self.stream.raw_argument(token)
        out.append(token._replace(text="\\\\"))

    def reference(self, token: Token, out: list[Token]) -> None:
        self.stream.accept("*")
        label = self.stream.raw_text(token)
        out += [token, Token(label or "?", token.end, max(token.end, self.stream.last_end), word=True)]

    def remark(self, command: Token, note: list[Token], sign: Token, out: list[Token]) -> None:
        sign = Token(sign.text, command.start, max(command.end, self.stream.last_end))
        if sign.text == "=" and _DEFINES.fullmatch(_spelled(note)):
            out.append(sign._replace(text=":="))
        else:
            out += [command._replace(text=known.REMARK), *_braced(note, sign.start, sign.start), sign]

    def stacked(self, token: Token, out: list[Token]) -> None:
        note, base = self.argument(token), self.argument(token)
        inner = base[1:-1]
        if _is_sign(inner) or inner and inner[0].text == known.REMARK:
            self.remark(token, note[1:-1], inner[-1], out)
        elif inner and inner[0].text.lstrip("\\") in _EXTREMA and (inner[0].text != "E" or inner[0].word):
            out += [*inner, token._replace(text="_" if token.text == r"\underset" else "^"), *note]
        elif token.text == r"\underset" or len(note) > 3:
            self.annotated(token, base, note[1:-1], out)
        else:  # one sign above a letter is an accent
            out += [token, *note, *base]

    def arrow(self, token: Token, out: list[Token]) -> None:
        self.stream.raw_option(token)
        sign = {r"\xrightarrow": r"\to", r"\xlongequal": "="}.get(token.text, "\\" + token.text[2:])
        self.remark(token, self.content(token), token._replace(text=sign), out)

    def brace(self, token: Token, out: list[Token]) -> None:
        self.stream.raw_option(token)
        base = self.argument(token)
        self.stream.accept(r"\limits")
        note = self.content(token) if self.stream.accept("_" if "under" in token.text else "^") else []
        if _is_sign(base[1:-1]):
            self.remark(token, note, base[1], out)
        else:
            self.annotated(token, base, note, out)

    def annotated(self, command: Token, base: list[Token], note: list[Token], out: list[Token]) -> None:
        inner = base[1:-1]
        base = [Token("{", command.start, base[0].end), *inner, Token("}", base[-1].start, self.stream.last_end)]
        if inner and (inner[0].text in known.OPERATORS or inner[-1].text in known.OPERATORS):
            out += inner  # in braces, `a \underbrace{- b}` would be a product
            return
        if len(note) > 1 and note[0].text in (":=", "=:", r"\equiv"):
            out += [command._replace(text=known.NAMED), *_braced(note[1:], note[1].start, note[-1].end)]
        elif len(note) > 1 and note[-1].text == ":=":
            out += [command._replace(text=known.NAMED), *_braced(note[:-1], note[0].start, note[-2].end)]
        out += base

    def substack(self, token: Token, out: list[Token]) -> None:
        out += [part._replace(text=",") if part.text == "\\\\" else part for part in self.content(token)]

    def environment_name(self, token: Token) -> str | None:
        """The name after `\\begin` or `\\end`, without its star; None if it was the author's and has been expanded."""
        name = self.stream.raw_text(token)
        if macro := self.stream.lookup(f"{token.text}{{{name}}}"):
            self.stream.expand(token._replace(end=max(token.end, self.stream.last_end)), macro)
            return None
        return name.rstrip("*")

    def environment(self, token: Token, out: list[Token]) -> None:
        name = self.environment_name(token)
        if name is None:
            return
        if self.stream.peek() == "[" and name not in known.DISPLAYS - {"empheq"}:
            bracket = self.stream.raw_argument(token)
            if name == "empheq" or self.stream.peek() in ("t", "b", "c", "r", "l") and name not in known.CASES:
                option = self.stream.raw_until("]", token)
                if len(option) > 1 and name != "empheq":
                    self.stream.push([*bracket, *option, Token("]", self.stream.last_end - 1, self.stream.last_end)])
            else:
                self.stream.push(bracket)
        if name in known.WITH_ARGUMENT:
            self.stream.raw_argument(token)
        begin = Token(f"\\begin{{{name}}}", token.start, max(token.end, self.stream.last_end))
        body: list[Token] = []
        closer = None
        while closer is None:
            body += self.until(r"\end", begin)
            start = self.stream.last_end - len(r"\end")
            end = Token(r"\end", max(start, begin.start), self.stream.last_end)
            closer = self.environment_name(end)
        if closer != name:
            raise FormulaError(f"{begin.text} is closed by \\end{{{closer}}}", (begin.start, begin.end))
        while body and body[-1].text == "\\\\":
            body.pop()
        self.laid_out(name, begin, body, end._replace(end=max(end.end, self.stream.last_end)), out)

    def laid_out(self, name: str, begin: Token, body: list[Token], end: Token, out: list[Token]) -> None:
        before = out[-1].text if out else ""
        if before == r"\{" and name in known.ROWS | {"array", "matrix"} and self.closing(".", end):
            name, begin = "cases", begin._replace(start=out.pop().start)
        elif name == "array" and before in ("(", "[") and self.closing(")" if before == "(" else "]", end):
            name, begin = "matrix", begin._replace(start=out.pop().start)
        elif name == "array":
            name = (
                "aligned" if any(token.text in known.RELATIONS - {r"\in"} for token in _outermost(body)) else "matrix"
            )
        end = end._replace(end=max(end.end, self.stream.last_end))
        if name in known.ROWS:
            out += body
            return
        kind = "matrix" if name in known.MATRICES else "cases" if name in known.CASES else name
        tokens = [begin._replace(text=f"\\begin{{{kind}}}"), *body, end._replace(text=f"\\end{{{kind}}}")]
        if bar := {"vmatrix": "vert", "Vmatrix": "Vert"}.get(name):
            tokens = [begin._replace(text=f"\\l{bar}"), *tokens, end._replace(text=f"\\r{bar}")]
        out += tokens

    def closing(self, bracket: str, owner: Token) -> bool:
        """Consume the bracket, with its `\\right`, if it comes next."""
        while (following := self.stream.peek()) in known.SPACES or following == r"\!":
            self.stream.accept(following)
        size = self.stream.raw_argument(owner) if following == r"\right" or following in known.SIZES else []
        if (size or bracket != ".") and self.stream.accept(bracket):
            if following == r"\right":
                del self.lefts[-1:]
            return True
        self.stream.push(size)
        return False


def _outermost(tokens: list[Token]) -> list[Token]:
    outer, depth = [], 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            outer.append(token)
    return outer


_Handler = Callable[[_Reader, Token, list[Token]], None]
_HANDLERS: dict[str, _Handler] = {
    name: handler
    for handler, names in (
        (_Reader.group, ["{"]),
        (_Reader.stray, ["}", r"\end"]),
        (_Reader.silent, known.SILENT),
        (_Reader.space, known.SPACES),
        (_Reader.skip, [r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"]),
        (_Reader.row_end, ["\\\\"]),
        (_Reader.discarded, known.DISCARDED),
        (_Reader.transparent, known.TRANSPARENT),
        (_Reader.choice, [r"\mathchoice"]),
        (_Reader.delimiter, [r"\left", r"\right", r"\middle", *known.SIZES]),
        (_Reader.script, ["^", "_"]),
        (_Reader.decoration, known.DECORATIONS),
        (_Reader.fraction, [r"\frac", r"\binom"]),
        (_Reader.root, [r"\sqrt"]),
        (_Reader.upright_name, known.UPRIGHT),
        (_Reader.text, known.TEXT),
        (_Reader.text_between_rows, [r"\intertext", r"\shortintertext"]),
        (_Reader.reference, [r"\ref"]),
        (_Reader.stacked, [r"\overset", r"\underset"]),
        (_Reader.arrow, [r"\xrightarrow", r"\xleftarrow", r"\xRightarrow", r"\xLeftrightarrow", r"\xlongequal"]),
        (_Reader.brace, [r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"]),
        (_Reader.substack, [r"\substack"]),
        (_Reader.environment, [r"\begin"]),
    )
    for name in names
}
