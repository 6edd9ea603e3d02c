"""What is set above or below a sign or a term: reasons, limits and labels."""

import re

from derive.document import vocabulary as known
from derive.document.events import Token
from derive.document.tokens.reader import Handler, Reader, braced, is_sign, spelled

_DEFINES = re.compile(r"def(?:n|inition)?\.?|\\Delta|\\triangle|\\vartriangle", re.IGNORECASE)


def _remark(reader: Reader, command: Token, note: list[Token], sign: Token, out: list[Token]) -> None:
    sign = Token(sign.text, command.start, max(command.end, reader.stream.last_end))
    if sign.text == "=" and _DEFINES.fullmatch(spelled(note)):
        out.append(sign._replace(text=":="))
    else:
        out += [command._replace(text=known.REMARK), *braced(note, sign.start, sign.start), sign]


def _stacked(reader: Reader, token: Token, out: list[Token]) -> None:
    note, base = reader.argument(token), reader.argument(token)
    inner = base[1:-1]
    if is_sign(inner) or inner and inner[0].text == known.REMARK:
        _remark(reader, token, note[1:-1], inner[-1], out)
    elif inner and inner[0].text.lstrip("\\") in known.WITH_LIMITS and (inner[0].text != "E" or inner[0].word):
        out += [*inner, token._replace(text="_" if token.text == r"\underset" else "^"), *note]
    elif token.text == r"\underset" or len(note) > 3:
        _annotated(reader, token, base, note[1:-1], out)
    else:  # one sign above a letter is an accent
        out += [token, *note, *base]


def _arrow(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.raw_option(token)
    sign = {r"\xrightarrow": r"\to", r"\xlongequal": "="}.get(token.text, "\\" + token.text[2:])
    _remark(reader, token, reader.content(token), token._replace(text=sign), out)


def _brace(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.raw_option(token)
    base = reader.argument(token)
    reader.stream.accept(r"\limits")
    note = reader.content(token) if reader.stream.accept("_" if "under" in token.text else "^") else []
    if is_sign(base[1:-1]):
        _remark(reader, token, note, base[1], out)
    else:
        _annotated(reader, token, base, note, out)


def _may_name(note: list[Token], term: list[Token]) -> bool:
    """Whether a label may be the term's name or shape, and not a count of its parts, its order or a relation."""
    counts = re.fullmatch(r"[a-z]?", spelled(note)) or any(token.text == r"\ldots" for token in term)
    is_call = "(" in spelled(note) and r"\times" not in spelled(note)
    return not (counts or is_call) and not any(is_sign([token]) for token in note)


def _annotated(reader: Reader, command: Token, base: list[Token], note: list[Token], out: list[Token]) -> None:
    inner = base[1:-1]
    base = [Token("{", command.start, base[0].end), *inner, Token("}", base[-1].start, reader.stream.last_end)]
    if inner and (inner[0].text in known.OPERATORS or inner[-1].text in known.OPERATORS):
        out += inner  # in braces, `a \underbrace{- b}` would be a product
        return
    if len(note) > 1 and note[0].text in (":=", "=:", r"\equiv"):
        out += [command._replace(text=known.NAMED), *braced(note[1:], note[1].start, note[-1].end)]
    elif len(note) > 1 and note[-1].text == ":=":
        out += [command._replace(text=known.NAMED), *braced(note[:-1], note[0].start, note[-2].end)]
    elif _may_name(note, inner):
        out += [command._replace(text=known.NAMED), *braced(note, note[0].start, note[-1].end)]
    out += base


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys([r"\overset", r"\underset"], _stacked),
    **dict.fromkeys([r"\xrightarrow", r"\xleftarrow", r"\xRightarrow", r"\xLeftrightarrow", r"\xlongequal"], _arrow),
    **dict.fromkeys([r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"], _brace),
}
