"""A sheet as LaTeX for pdflatex."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.report.escape import one_line, printable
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
from derive.sheets.lines import LINE, Line, aligned_lines, chunks, fits, loosened
from derive.sheets.vocabulary import GREEK

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,graphicx}
\usepackage[a4paper,margin=2.8cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{3pt}
\allowdisplaybreaks[1]
\begin{document}
"""
SIGNS = {
    "×": r"\times",
    "−": "-",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "±": r"\pm",
    "∞": r"\infty",
    "→": r"\to",
    "·": r"\cdot",
    "′": "'",
    "ᵀ": r"^\top",
    "²": "^2",
    "λ": r"\lambda",
    "<": "<",
    ">": ">",
    "|": "|",
}
PUNCTUATION = {"‘": "`", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---", "…": "...", "%": r"\%", "&": r"\&"}
# The default font encoding can build these from a letter and an accent.
ACCENTED = set("àáâãäåçèéêëìíîïñòóôõöøùúûüýÿßæœčšžłÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝÆŒČŠŽŁ")
LONGEST_WORD = 16


def document(title: str, blocks: Sequence[Block]) -> str:
    # Alone, the sheet knows its own numbers, and so needs only one run of pdflatex.
    numbers = numbering(blocks)
    text = re.sub(r"\\eqref\{(.*?)\}", lambda reference: f"({numbers[reference[1]]})", body(blocks))
    return f"{PREAMBLE}{{\\LARGE {title}\\par}}\\bigskip\n\n{text}\\end{{document}}\n"


def fragment(blocks: Sequence[Block]) -> str:
    return "% Needs \\usepackage{amsmath,amssymb,graphicx}.\n" + body(blocks)


def body(blocks: Sequence[Block]) -> str:
    # No blank line comes before a display, where it would leave an empty line on the page.
    text = "".join(("\n" if isinstance(b, Display | Declarations) else "\n\n") + written(b) for b in blocks)
    return f"\\begingroup\\raggedright{text}\n\\par\\endgroup\n"


def written(block: Block) -> str:
    match block:
        case Heading(level, words):
            return f"\\{'section' if level == 1 else 'subsubsection'}*{{{sentence(words)}}}"
        case Paragraph(label, words, small):
            text = (f"\\emph{{{escaped(label)}.}} " if label else "") + sentence(words)
            return f"{{\\small {text}}}" if small else text
        case Reference(labels, words):
            numbers = ", ".join(f"\\eqref{{{label}}}" for label in labels)
            return f"{{\\small {numbers}{': ' * bool(numbers)}{sentence(words)}\\par}}"
        case Declarations(lines):
            return "\n".join(f"% derive: {printable(line)}" for line in lines)
        case Display(rows):
            return "\n".join(displayed(rows))


def character(char: str) -> str:
    if char in SIGNS:
        return f"${SIGNS[char]}$"
    if char in '\\{}$#^_~"':
        return f"\\texttt{{\\symbol{{{ord(char)}}}}}"
    if char.isascii() or char in ACCENTED or char in PUNCTUATION:
        return PUNCTUATION.get(char, char)
    *script, letter = unicodedata.name(char, "?").lower().split()
    letter = letter.capitalize() if "capital" in script else letter
    return f"$\\{letter}$" if script[:1] == ["greek"] and letter in GREEK else f"[U+{ord(char):04X}]"


def escaped(text: str) -> str:
    """Text that stays text, and in which a long word can break."""
    text = re.sub(r'"([^"]*)"', "“\\1”", text) if "\\" not in text else text
    words = printable(unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))).split(" ")
    return " ".join(("\\allowbreak{}" if len(word) > LONGEST_WORD else "").join(parts(word)) for word in words)


def parts(word: str) -> Iterator[str]:
    for part in re.findall(r"[^/]{1,12}/?|/", word):
        yield "".join(map(character, part))


def as_source(latex: str) -> str:
    return "\\texttt{" + re.sub(r"\\texttt\{(\\symbol\{\d+\})\}", r"\1", escaped(latex.strip())) + "}"


def shrunk(latex: str, room: str, style: str = "") -> str:
    return f"\\resizebox{{\\ifdim\\width>{room} {room}\\else\\width\\fi}}{{!}}{{${style}{latex}$}}"


def inline(latex: str) -> str:
    if not fits(latex := one_line(latex)):
        return as_source(latex)
    if all(width < LINE - 4 for _, width in chunks(latex)):
        return f"${latex}$"
    return " ".join(shrunk("{}" + chunk, "0.95\\linewidth") for chunk, _ in chunks(latex))


def sentence(words: Words) -> str:
    return "".join(inline(word.latex) if isinstance(word, Math) else escaped(word) for word in words)


def displayed(rows: Sequence[Row]) -> Iterator[str]:
    for typeset, group in groupby(map(loosened, rows), key=lambda row: fits(row.latex)):
        if typeset:
            yield alignment(aligned_lines(list(group)))
        else:
            for row in group:
                number = (
                    f" \\hfill\\refstepcounter{{equation}}\\label{{{row.label}}}(\\theequation)" if row.label else ""
                )
                yield f"\\begin{{quote}}\\raggedright {as_source(row.latex)}{number}\\end{{quote}}"


def alignment(lines: Sequence[Line]) -> str:
    numbered = any(line.label for line in lines)
    name = ("align" if len(lines) > 1 else "equation") + ("" if numbered else "*")
    rows = []
    for left, right, label, too_wide in lines:
        right = shrunk(right, "0.88\\linewidth", "\\displaystyle ") if too_wide else right
        mark = f" \\label{{{label}}}" if label else " \\notag" * numbered
        # Empty braces keep a leading bracket from being read as an option of the line break.
        rows.append(f"  {'{}' * left.startswith('[')}{left} {'&' * (len(lines) > 1)}{right}{mark}")
    return f"\\begin{{{name}}}\n" + " \\\\\n".join(rows) + f"\n\\end{{{name}}}"
