"""Rows, matrices and cases."""

from derive.document import vocabulary as known
from derive.document.events import FormulaError, Token
from derive.document.tokens.reader import Handler, Reader


def _environment_name(reader: Reader, token: Token) -> str | None:
    """The name after `\\begin` or `\\end`, without its star; None if it was the author's and has been expanded."""
    name = reader.stream.raw_text(token)
    if macro := reader.stream.lookup(f"{token.text}{{{name}}}"):
        reader.stream.expand(token._replace(end=max(token.end, reader.stream.last_end)), macro)
        return None
    return name.rstrip("*")


def _environment(reader: Reader, token: Token, out: list[Token]) -> None:
    name = _environment_name(reader, token)
    if name is None:
        return
    if reader.stream.peek() == "[" and name not in known.DISPLAYS - {"empheq"}:
        bracket = reader.stream.raw_argument(token)
        if name == "empheq" or reader.stream.peek() in ("t", "b", "c", "r", "l") and name not in known.CASES:
            option = reader.stream.raw_until("]", token)
            if len(option) > 1 and name != "empheq":
                reader.stream.push([*bracket, *option, Token("]", reader.stream.last_end - 1, reader.stream.last_end)])
        else:
            reader.stream.push(bracket)
    if name in known.WITH_ARGUMENT:
        reader.stream.raw_argument(token)
    begin = Token(f"\\begin{{{name}}}", token.start, max(token.end, reader.stream.last_end))
    body: list[Token] = []
    closer = None
    while closer is None:
        body += reader.until(r"\end", begin)
        start = reader.stream.last_end - len(r"\end")
        end = Token(r"\end", max(start, begin.start), reader.stream.last_end)
        closer = _environment_name(reader, end)
    if closer != name:
        raise FormulaError(f"{begin.text} is closed by \\end{{{closer}}}", (begin.start, begin.end))
    while body and body[-1].text == "\\\\":
        body.pop()
    _laid_out(reader, name, begin, body, end._replace(end=max(end.end, reader.stream.last_end)), out)


def _laid_out(reader: Reader, name: str, begin: Token, body: list[Token], end: Token, out: list[Token]) -> None:
    before = out[-1].text if out else ""
    if before == r"\{" and name in known.ROWS | {"array", "matrix"} and _closing(reader, ".", end):
        name, begin = "cases", begin._replace(start=out.pop().start)
    elif name == "array" and before in ("(", "[") and _closing(reader, ")" if before == "(" else "]", end):
        name, begin = "matrix", begin._replace(start=out.pop().start)
    elif name == "array":
        name = "aligned" if any(token.text in known.RELATIONS - {r"\in"} for token in _outermost(body)) else "matrix"
    end = end._replace(end=max(end.end, reader.stream.last_end))
    if name in known.ROWS:
        out += body
        return
    kind = "matrix" if name in known.MATRICES else "cases" if name in known.CASES else name
    tokens = [begin._replace(text=f"\\begin{{{kind}}}"), *body, end._replace(text=f"\\end{{{kind}}}")]
    if bar := {"vmatrix": "vert", "Vmatrix": "Vert"}.get(name):
        tokens = [begin._replace(text=f"\\l{bar}"), *tokens, end._replace(text=f"\\r{bar}")]
    out += tokens


def _closing(reader: Reader, bracket: str, owner: Token) -> bool:
    """Consume the bracket, with its `\\right`, if it comes next."""
    while (following := reader.stream.peek()) in known.SPACES or following == r"\!":
        reader.stream.accept(following)
    size = reader.stream.raw_argument(owner) if following == r"\right" or following in known.SIZES else []
    if (size or bracket != ".") and reader.stream.accept(bracket):
        if following == r"\right":
            del reader.lefts[-1:]
        return True
    reader.stream.push(size)
    return False


def _outermost(tokens: list[Token]) -> list[Token]:
    outer, depth = [], 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            outer.append(token)
    return outer


HANDLERS: dict[str, Handler] = {
    r"\begin": _environment,
}
