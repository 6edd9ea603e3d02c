import json
from pathlib import Path

import pytest
from document.outline import mathematics, outline, read, tokens_of

from derive.document import directive, read_events
from derive.document.events import Formula, FormulaError
from derive.model.source import InputError


def formulas(text, name):
    return [event for event in read_events(Path(name), text=text) if isinstance(event, Formula)]


def test_latex_structure():
    text = r"""\documentclass{beamer} \usetheme{Plain}
\begin{document}
\section*{The \emph{risk}}
By~\eqref{eq:a}, 5\% of \textbf{all} \cite[p. 3]{book} $x$-values. % not $y$

% derive: let x > 0 % why
\begin{itemize} \item<2-> \(a\) \end{itemize}
\end{document} $z$"""
    assert read(text) == [
        "<heading The risk>",
        "By (ref eq:a), 5% of all",
        "$x",
        "-values.",
        "<paragraph>",
        "derive: let x > 0",
        "<begin itemize>",
        "<item>",
        "$a",
        "<end itemize>",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a$$b$ $$c$$ \[d\] \begin{equation*}e\end{equation*}", ["$a", "$b", "$$c", "$$d", "$$e"]),
        (r"$a \text{ if $b$}$", ["$a [if] b"]),
        (r"For \$1 \verb|$| \url{a%b$} \\[2pt] $a$", ["$a"]),
        (r"\begin{verbatim}$x$\end{verbatim} \begin{tikzpicture}$y$\end{tikzpicture}", []),
        (r"\iffalse $x$ \ifx\a\b $y \iff y$ \fi $z$ \else $a$ \fi", ["$a"]),
        (r"\def\a{1} \ifdefined\a \else \def\a{2} \fi $\a$", ["$1"]),
        (r"\def\a{1} $\a$ \def\a{2} $\a$", ["$1", "$2"]),
        (r"\newcommand{\hide}[1]{} \hide{$x$} $a$", ["$a"]),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a = b \ee $c$", ["$$a = b", "$c"]),
        (r"\newcommand{\al}[1]{\begin{align}#1\end{align}} \al{a &= b \\ &= c}", ["$$a = b = c"]),
        (r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} a \end{eq}", ["$$a"]),
        (r"\newcommand{\x}{\ensuremath{y}} Let \x be", ["$y"]),
        ("\\begin{align} a % derive: skip\n \\end{align}", ["derive: skip", "$$a"]),
    ],
)
def test_latex_mathematics(text, expected):
    assert mathematics(read(text)) == expected


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
def test_an_unclosed_display_costs_only_itself(name):
    broken, whole = formulas("\\begin{align} a\n\n\\begin{align} b \\end{align}", name)
    with pytest.raises(FormulaError, match="never closed"):
        tokens_of(broken)
    assert outline([whole]) == ["$$b"]


def test_markdown_structure():
    text = """---
title: $no$
---
# The *risk* {#sec-risk}

See [this](http://a/b_(c)) and `$code$`, from $5 to $6, by @eq-a.

<!-- derive: let x > 0 -->
- so that

$$
a
=
b
+ c
$$

where $d$

```python
"$no$"
```

    $no$
"""
    assert read(text, "notes.qmd") == [
        "<heading The risk>",
        "See this and , from $5 to $6, by (ref eq-a).",
        "<paragraph>",
        "derive: let x > 0",
        "<begin itemize>",
        "<item>",
        "so that",
        "$$a = b+c",
        "<end itemize>",
        "where",
        "$d",
        "<paragraph>",
    ]


def test_blank_lines_around_a_display_do_not_end_its_sentence():
    assert read("Let\n\n$$a$$\n\nwhere b.\n\n$$c$$\n\nThen", "n.md")[:7] == [
        *("Let", "$$a", "where b."),
        *("<paragraph>", "$$c", "<paragraph>", "Then"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> $$\n> a\n> > b\n> $$", ["$$a > b"]),
        ("$\\newcommand{\\x}{y}$ $\\x$", ["$y"]),
        ("\\newcommand{\\x}{y}\n\n$\\x$", ["$y"]),
        ("```{math}\n:label: a\n\nx = y\n```", ["$$x = y"]),
        ("````{prf:theorem} Name\n:label: t\n$a$\n```{math}\nb\n```\n````", ["$a", "$$b"]),
        ("```{code-cell} python\n$a$\n```\n```{r}\nx$a$b\n```", []),
        ("<!-- $a$\n\n$$b$$ -->", []),
        ("\\(a\\) \\[b = c\\] \\[1\\] $`d`$ {math}`e` $ f $", ["$a", "$$b = c", "$d", "$e", "$f"]),
        ("<div>\n$$a < b > c$$\n</div>", ["$$a < b > c"]),
    ],
)
def test_markdown_mathematics(text, expected):
    assert mathematics(read(text, "notes.md")) == expected


@pytest.mark.parametrize("name", ["n.md", "n.tex"])
def test_non_breaking_spaces_are_spaces(name):
    text = "# A b\n\n<!-- derive: skip -->\n% derive: skip\n\n- so $a = b$ and\n\n``` python\n$c$\n```"
    assert read(text.replace(" ", "\u00a0"), name) == read(text, name)


def test_labels():
    text = "$$a$$ {#eq-a}\n\n$$b$$ (b)\n\n$$ \\label{c} c \\tag{3}$$\n\n```{math}\n:label: d\nd\n```\n$$e \\quad (5)$$"
    assert [formula.labels for formula in formulas(text, "n.md")] == [("eq-a",), ("b",), ("c", "3"), ("d",), ("5",)]


def test_a_notebook_has_a_source_for_each_cell():
    cells = [("markdown", "$\\def\\x{y}$"), ("code", ["'$no$'"]), ("markdown", ["Then\n", "$\\x$"])]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    (formula,) = formulas(text, "n.ipynb")
    assert str(formula.source.place(formula.start)) == "n.ipynb:cell 3:2"
    assert outline([formula]) == ["$y"]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', '{"worksheets": []}', "[" * 100_000], ids=len)
def test_a_broken_notebook_is_an_input_error(text):
    with pytest.raises(InputError, match="n.ipynb.*notebook"):
        read(text, "n.ipynb")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "latin-1", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["Voilà, déjà:\n$a × b = c²$\n", "é $µ$\n", "Then $x\u00a0= y$ holds.\n"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, newline, text):
    path = tmp_path / "my notes.tex"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert outline(read_events(path)) == read(text)


def test_a_binary_file_is_refused(tmp_path):
    path = tmp_path / "picture.tex"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 20)
    with pytest.raises(InputError, match="not a text file"):
        read_events(path)


def test_a_huge_file_is_refused(tmp_path):
    path = tmp_path / "huge.tex"
    path.write_bytes(b"x" * 20_000_001)
    with pytest.raises(InputError, match="20 MB"):
        read_events(path)


def test_a_declaration_from_the_command_line():
    assert outline([directive(" % derive: let x > 0 ", "--let")]) == ["derive: let x > 0"]
