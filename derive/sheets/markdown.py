"""A sheet as Markdown, with mathematics between dollars."""

import html
import re
from collections.abc import Iterator, Sequence

from derive.report.escape import leading, one_line, printable
from derive.sheets.blocks import (
    Block,
    Declarations,
    Display,
    Heading,
    Math,
    Paragraph,
    Reference,
    Row,
    Words,
    numbering,
)
from derive.sheets.measure import measure


def document(title: str, blocks: Sequence[Block]) -> str:
    return f"# {title}\n\n{fragment(blocks)}"


def fragment(blocks: Sequence[Block]) -> str:
    numbers = numbering(blocks)
    return "\n\n".join(written(block, numbers) for block in blocks) + "\n"


def written(block: Block, numbers: dict[str, int]) -> str:
    match block:
        case Heading(level, words):
            return f"{'#' * (level + 1)} {sentence(words)}"
        case Paragraph(label, words):
            return f"*{escaped(label)}.* {sentence(words)}" if label else leading(sentence(words))
        case Reference(labels, words):
            return ", ".join(f"({numbers[label]})" for label in labels) + ": " + sentence(words)
        case Declarations(lines):
            return "\n".join(f"<!-- derive: {inert(line)} -->" for line in lines)
        case Display(rows):
            return "\n\n".join(displayed(rows, numbers))


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]$#|~])", r"\\\1", html.escape(printable(re.sub(r"\s+", " ", text)), quote=False))


def inert(latex: str) -> str:
    """The same formula, in which a renderer that knows no mathematics finds no tag, link or end of a comment."""
    return re.sub(r"(<|\](?=\()|-(?=!?>))(?! )", r"\1 ", one_line(latex))


def as_source(latex: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", latex)), default=0) + 1)
    return f"{fence} {one_line(latex)} {fence}"


def inline(latex: str) -> str:
    return f"${inert(latex)}$" if measure(one_line(latex)) else as_source(latex)


def sentence(words: Words) -> str:
    return "".join(inline(word.latex) if isinstance(word, Math) else escaped(word) for word in words)


def displayed(rows: Sequence[Row], numbers: dict[str, int]) -> Iterator[str]:
    for row in rows:
        if measure(row.latex):
            tag = f" \\tag{{{numbers[row.label]}}}" if row.label else ""
            yield f"$$ {inert(row.after + ' ' + row.latex)}{tag} $$"
        else:
            yield as_source(row.latex) + (f" ({numbers[row.label]})" if row.label else "")
