"""Typesets LaTeX as MathML, which browsers draw with no script and no network."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from derive.report.escape import one_line, printable

LONGEST_FORMULA = 4000
# The converter passes text, links and styles through unescaped, so its tree is written out here, from these alone.
TAGS = re.compile(
    "m(i|n|o|text|space|row|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style|phantom)"
)
ATTRIBUTES = re.compile(
    "accent|columnalign|displaystyle|fence|form|linethickness|mathvariant|movablelimits|stretchy|width"
)
VALUES = re.compile(r"[\w. -]{1,40}")
OPERATORS = re.compile(r"\\(arg|Pr)(?![A-Za-z])")  # of LaTeX, but unknown to the converter
WORDS = re.compile(r"((?:(?<!\S)(?:[A-Za-z][a-z-]+|a)[,;:.]?(?:\s+|$))+)")
MATRIX = re.compile(r"\[(\[[^\[\]]*\](, )?)+\]")


class UnknownCommand(ValueError):
    """The author's own macro, most likely."""


def written(element: Element) -> str:
    text = unescape(element.text or "")
    if re.match(r"\\[A-Za-z]", text):
        raise UnknownCommand(text)
    tag = element.tag if TAGS.fullmatch(element.tag) else "mrow"
    kept = ((key, value) for key, value in element.items() if ATTRIBUTES.fullmatch(key) and VALUES.fullmatch(value))
    attributes = "".join(f' {key}="{value}"' for key, value in kept)
    return f"<{tag}{attributes}>{escape(printable(text))}{''.join(map(written, element))}</{tag}>"


@lru_cache(maxsize=4096)
def mathml(latex: str) -> Markup | None:
    """None for what cannot be typeset faithfully."""
    if not 0 < len(latex) <= LONGEST_FORMULA:
        return None
    latex = OPERATORS.sub(r"\\operatorname{\1}", latex)
    try:
        return Markup(f'<math displaystyle="true">{written(convert_to_element(latex))}</math>')
    except Exception:  # the converter's errors share no base class
        return None


def typeset(latex: str) -> Markup:
    return mathml(latex) or Markup("<code>{}</code>").format(one_line(latex))


def words(text: str) -> Markup:
    """Words, with any bare LaTeX between them typeset."""
    parts = WORDS.split(text)
    formulas = ("\\" in part and part.count("{") == part.count("}") and mathml(part) for part in parts)
    return Markup().join(
        formula + " " if formula else printable(part) for part, formula in zip(parts, formulas, strict=True)
    )


def sentence(text: str) -> Markup:
    """Words, with what stands between `$` signs typeset."""
    parts = re.split(r"\$([^$]+)\$", text)
    return Markup().join(typeset(part) if index % 2 else words(part) for index, part in enumerate(parts))


def phrase(text: str) -> Markup:
    """Either words or bare LaTeX, as assumptions and values may be."""
    is_latex = "$" not in text and not re.search(r"(?<![\\{A-Za-z])[A-Za-z]{2,} ", text + " ")
    return typeset(text) if is_latex else sentence(text)


def value(text: str) -> Markup:
    """A value of a counterexample, with `[[1, 0], [0, 1]]` drawn as a matrix."""
    if not MATRIX.fullmatch(text):
        return phrase(text) if "\\" in text else sentence(text.replace("-", "−") if text[-1:].isdigit() else text)
    rows = (row.split(", ") for row in re.findall(r"\[([^\[\]]*)\]", text))
    cells = (Markup().join(Markup("<td>{}</td>").format(value(entry)) for entry in row) for row in rows)
    return Markup('<table class="matrix">{}</table>').format(Markup().join(map(Markup("<tr>{}</tr>").format, cells)))
