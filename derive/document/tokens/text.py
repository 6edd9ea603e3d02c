"""Upright names, running text and references inside a formula."""

from derive.document import vocabulary as known
from derive.document.events import FormulaError, Token
from derive.document.tokens.reader import Handler, Reader, braced
from derive.document.tokens.words import text_words, upright_words


def _upright_name(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.accept("*")
    outer, reader.upright = reader.upright, True
    argument = reader.argument(token)
    reader.upright = outer
    content = argument[1:-1]
    if content and all(part.text[1:] in known.WITH_LIMITS or part.text == " " for part in content):
        content = [part._replace(text=part.text[1:]) for part in content if part.text != " "]
    words = upright_words(content, token.start, max(token.end, argument[-1].end))
    if len(words) == 1 and words[0].text in ("arg min", "arg max"):
        words = [words[0]._replace(text=words[0].text.replace(" ", ""))]
    out += [word for word in words if word.text != " " or outer]


def _text(reader: Reader, token: Token, out: list[Token]) -> None:
    raw = reader.stream.raw_argument(token)
    end = max(token.end, reader.stream.last_end)
    inner = [part for part in raw if part.text != " "]
    if token.text == r"\textbf" and len(inner) == 1 and len(inner[0].text) == 1:
        reader.stream.push(braced(inner, token.end, end))
        reader.item(token._replace(text=r"\mathbf"), out)
        return
    if len(inner) > 2 and (inner[0].text, inner[-1].text) == ("(", ")") and any(t.text == "$" for t in inner):
        raw = raw[raw.index(inner[0]) + 1 : raw.index(inner[-1])]
    reader.stream.push([*raw, Token("}", end, end)])
    words = _running_text(reader, token)
    if len(words) == 1:
        words = [words[0]._replace(start=token.start, end=end)]
    out += words


def _running_text(reader: Reader, owner: Token) -> list[Token]:
    """Read text up to its closing brace."""
    out: list[Token] = []
    run: list[Token] = []
    depth = 0
    while token := reader.stream.take(spaces=True):
        text = known.SYNONYMS.get(token.text, token.text)
        if text in ("{", "}"):
            depth += 1 if text == "{" else -1
            if depth < 0:
                return out + text_words(run)
        elif text in known.SPACES or text in (r"\quad", "\\\\"):
            run.append(token._replace(text=" "))
        elif text in ("$", r"\("):
            out += text_words(run) + reader.until("$" if text == "$" else r"\)", token)
            run = []
        elif text[0] != "\\" or not token.text[1:].isalpha() and text not in known.SILENT:
            plain = token.text if token.text[-1] in "{}&" else token.text.removeprefix("\\")
            run.append(Token(plain, token.start, token.end))
        elif text in known.DISCARDED or text == r"\textcolor":
            reader.stream.raw_argument(token)
        elif text not in known.TEXT and text not in known.SILENT and text not in known.FONT_SWITCHES:
            out += text_words(run)
            run = []
            reader.item(Token(text, token.start, token.end), out)
    raise FormulaError(f"{owner.text} is never closed", (owner.start, owner.end))


def _text_between_rows(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.raw_argument(token)
    out.append(token._replace(text="\\\\"))


def _reference(reader: Reader, token: Token, out: list[Token]) -> None:
    reader.stream.accept("*")
    label = reader.stream.raw_text(token)
    out += [token, Token(label or "?", token.end, max(token.end, reader.stream.last_end), word=True)]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(known.UPRIGHT, _upright_name),
    **dict.fromkeys(known.TEXT, _text),
    **dict.fromkeys([r"\intertext", r"\shortintertext"], _text_between_rows),
    r"\ref": _reference,
}
