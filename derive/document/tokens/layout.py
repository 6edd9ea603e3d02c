"""Spacing, sizes, colours and boxes: what they hold is kept, and they are not."""

import re

from derive.document import vocabulary as known
from derive.document.events import FormulaError, Token
from derive.document.tokens.reader import Handler, Reader, spelled

_LENGTH = re.compile(r"\s*[-+]?\s*(?:[\d.]+\s*(?:pt|em|ex|mm|cm|in|mu|px)|[\d.]*\s*\\[a-z]*(?:skip|amount|jot))\s*")
_SIDED = {
    r"\left": {"|": r"\lvert", r"\mid": r"\lvert", r"\|": r"\lVert", "<": r"\langle"},
    r"\right": {"|": r"\rvert", r"\mid": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"},
}
_WIDE = 14  # eighteenths of a quad: this much space can part two statements


def _silent(reader: Reader, token: Token, out: list[Token]) -> None:
    """Layout with no argument."""


def _space(reader: Reader, token: Token, out: list[Token]) -> None:
    width = known.SPACES[token.text]
    while (following := reader.stream.peek()) in known.SPACES and reader.stream.accept(following):
        width += known.SPACES[following]
    if reader.upright:
        out += [token._replace(text=" ")] * (width > 3)
    elif width >= _WIDE:
        out.append(token._replace(text=r"\quad"))


def _skip(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.accept("*")
    if reader.stream.peek() == "{":
        length = reader.stream.raw_text(token)
    else:
        length = ""
        while not _LENGTH.fullmatch(length) and len(length) < 20:
            length += reader.stream.raw_text(token)
    if not length.startswith("-") and not length.endswith(("mu", "pt")):
        out.append(token._replace(text=r"\quad"))


def _row_end(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.accept("*")
    if reader.stream.peek() == "[":
        bracket = reader.stream.raw_argument(token)
        while len(bracket) < 16 and bracket[-1].text != "]" and reader.stream.peek() not in ("", "{", "}"):
            bracket += reader.stream.raw_argument(token)
        if not _LENGTH.fullmatch(spelled(bracket[1:-1])):
            reader.stream.push(bracket)
    out.append(token)


def _options(reader: Reader, token: Token) -> None:
    """Pass a star, a beamer overlay and an optional argument."""
    reader.stream.accept("*")
    if reader.stream.accept("<"):
        reader.stream.raw_until(">", token)
    reader.stream.raw_option(token)


def _discarded(reader: Reader, token: Token, out: list[Token]) -> None:
    _options(reader, token)
    if token.text.endswith("eqno") and reader.stream.accept("("):
        reader.stream.raw_until(")", token)
        return
    for _ in range(known.DISCARDED[token.text]):
        reader.stream.raw_argument(token)


def _transparent(reader: Reader, token: Token, out: list[Token]) -> None:
    _options(reader, token)
    if token.text == r"\onslide" and reader.stream.peek() != "{":
        return
    for _ in range(known.TRANSPARENT[token.text]):
        reader.stream.raw_argument(token)
    content = reader.content(token)
    if content:
        reader.emit(content[0], out)
        out += content[1:]


def _choice(reader: Reader, token: Token, out: list[Token]) -> None:
    out += reader.content(token)
    for _ in range(3):
        reader.stream.raw_argument(token)


def _delimiter(reader: Reader, token: Token, out: list[Token]) -> None:
    if reader.stream.peek() == "{":
        reader.stream.push(reader.stream.raw_argument(token))
    sign = reader.take()
    if sign is None or sign.text in reader.handlers:
        raise FormulaError(f"{token.text} lacks its bracket", (token.start, token.end))
    sign = Token(_SIDED.get(token.text, {}).get(sign.text, sign.text), token.start, sign.end)
    if token.text == r"\left":
        reader.lefts.append((sign, len(out)))
    elif token.text == r"\right" and reader.lefts:
        left, opened_at = reader.lefts.pop()
        # With one bar only, both `p(x \left| y \right.)` and `p(\left. x \right| y)` condition.
        if (left.text, sign.text) == (r"\lvert", ".") and left in out[-200:]:
            out[out.index(left, -200)] = left._replace(text="|")
        elif (left.text, sign.text) == (".", r"\rvert") and reader.stream.peek() not in ("_", "^"):
            sign = sign._replace(text="|")
        elif (left.text, sign.text) == (".", r"\rvert") and opened_at < len(out):  # evaluated at its scripts
            out.insert(opened_at, left._replace(text="["))
            sign = sign._replace(text="]")
    if sign.text != ".":
        out.append(sign)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(known.SILENT, _silent),
    **dict.fromkeys(known.SPACES, _space),
    **dict.fromkeys([r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip"], _skip),
    "\\\\": _row_end,
    **dict.fromkeys(known.DISCARDED, _discarded),
    **dict.fromkeys(known.TRANSPARENT, _transparent),
    r"\mathchoice": _choice,
    **dict.fromkeys([r"\left", r"\right", r"\middle", *known.SIZES], _delimiter),
}
