"""Groups, scripts, fractions, roots, fonts and accents, each with its arguments made explicit."""

from derive.document import vocabulary as known
from derive.document.events import FormulaError, Token
from derive.document.tokens.reader import Handler, Reader, is_sign


def _group(reader: Reader, token: Token, out: list[Token]) -> None:
    first = reader.stream.peek()
    content = reader.until("}", token)
    end = reader.stream.last_end
    if first in known.FONT_SWITCHES and content and (len(content) == 1 or content[-1].text == "}"):
        content[0] = content[0]._replace(start=token.start)
        content[-1] = content[-1]._replace(end=end)
        out += content
    elif not content and reader.stream.peek() not in ("^", "_"):
        return
    elif len(content) == 1 and (is_sign(content) or content[0].text in known.OPERATORS | {",", ":", "|"}):
        reader.emit(Token(content[0].text, token.start, end), out)
    elif first == r"\color" or first in known.STYLES:
        out += content
    else:
        out += [token, *content, Token("}", end - (token.end - token.start == 1), end)]


def _stray(reader: Reader, token: Token, out: list[Token]) -> None:
    raise FormulaError(f"{token.text} closes nothing", (token.start, token.end))


def _script(reader: Reader, token: Token, out: list[Token]) -> None:
    argument = reader.argument(token)
    if len(argument) == 3 and argument[0].start == argument[0].end:
        out += [token, argument[1]]
    elif len(argument) > 2:
        out += [token, *argument]


def _decoration(reader: Reader, token: Token, out: list[Token]) -> None:
    argument = reader.argument(token)
    # Bold text and bold twice over are still one name.
    redundant = token.text == r"\mathbf" == argument[1].text and len(argument) == 6
    out += argument[1:-1] if redundant or len(argument) == 2 else [token, *argument]


def _fraction(reader: Reader, token: Token, out: list[Token]) -> None:
    out += [token, *reader.argument(token), *reader.argument(token)]


def _root(reader: Reader, token: Token, out: list[Token]) -> None:
    out.append(token)
    if reader.stream.peek() == "[":
        bracket = reader.stream.raw_argument(token)[0]
        out += [bracket, *reader.until("]", bracket), Token("]", reader.stream.last_end - 1, reader.stream.last_end)]
    if reader.stream.peek() == "(":  # as in √(a + b)
        radicand = reader.stream.raw_argument(token)
        depth = 1
        while depth:
            part = reader.stream.raw_until(")", token)
            depth += sum(inner.text == "(" for inner in part) - 1
            radicand += [*part, Token(")", reader.stream.last_end - 1, reader.stream.last_end)]
        reader.stream.push([radicand[0]._replace(text="{"), *radicand[1:-1], radicand[-1]._replace(text="}")])
    out += reader.argument(token)


def _substack(reader: Reader, token: Token, out: list[Token]) -> None:
    out += [part._replace(text=",") if part.text == "\\\\" else part for part in reader.content(token)]


HANDLERS: dict[str, Handler] = {
    "{": _group,
    **dict.fromkeys(["}", r"\end"], _stray),
    **dict.fromkeys(["^", "_"], _script),
    **dict.fromkeys(known.DECORATIONS, _decoration),
    **dict.fromkeys([r"\frac", r"\binom"], _fraction),
    r"\sqrt": _root,
    r"\substack": _substack,
}
