import random
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from derive.api.loading import load_scripts
from derive.decide import decide
from derive.model.claims import Claim, Reading, Transcript
from derive.model.results import Counterexample, Fix, Options, Result, Verdict
from derive.model.source import Place
from derive.read import read_text
from derive.sheets import errata_sheet, latex_sheet, tex
from derive.sheets import vocabulary as known
from derive.sheets.blocks import Display, Math, Paragraph, Row
from derive.sheets.measure import measure

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

NOTES = r"""
\newcommand{\tr}{\operatorname{tr}} \newcommand{\T}{^\top}
% derive: let A, B \in \mathbb{R}^{n \times n}
% derive: let x \in \mathbb{R}^n
% derive: let f(x) := \|A x\|^2
\begin{align} f(2 x) &= 4 x\T A\T A x \\ &\ge 0 \end{align}
\[ (A B)\T = A\T B\T \]
% derive: assume A B = B A
\[ (A + B)^2 = A^2 + 2 A B + B^2 \]
"""
SCRIPT = """from derive import *
a = scalar("a")
with erratum("E10", "The sign of $a$ is lost.", where="Page 2"):
    printed(sqrt(a**2) == a)
    claim(sqrt(a**2) == {})
with erratum("E9", "Not an error at all."):
    printed(a + a == 2 * a)
    claim(a == a)
with derivation("B1", "Trusted"):
    claim(a**2 >= 0, by="a square")
    cite("a deep theorem")
remark("S1", "A 100% harmless slip.")
"""
HOSTILE = [
    r"\input{/etc/hostname}",
    r"\immediate\write18{touch ran}",
    r"x^^5cinput{a}",
    r"\text{\input a}",
    r"} \end{document} $ % # &",
    "<script>alert(1)</script> [a](javascript:b) -->",
    "θ ≤ ∞ é 漢 \x00 \n::error::x",
    "w" * 400,
]


def checked(material):
    claims = getattr(material, "transcript", material).claims
    return material, [decide(claim, Options()) for claim in claims]


def compiles(source, folder):
    (folder / "sheet.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode", "sheet.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.findall("Overfull.*|.*multiply defined", done.stdout)


def hostile_findings():
    claims = [Claim(Place(text, 1), text, Reading()) for text in HOSTILE]
    results = [
        Result(
            claim.place,
            text,
            Verdict.REFUTED,
            text,
            counterexample=Counterexample(((text, text),), text, f"${text}$"),
            fixes=(Fix(text, Verdict.PROVED, f"${text}$ {text}"),),
        )
        for claim, text in zip(claims, HOSTILE, strict=True)
    ]
    return Transcript(claims), results


@pytest.mark.parametrize(("form", "name"), [("latex", "a.tex"), ("fragment", "a.tex"), ("markdown", "a.md")])
def test_the_formulas_that_hold_read_back_and_no_other_is_printed(form, name):
    sheet = latex_sheet(*checked(read_text(NOTES, "notes.tex")), form)
    assert r"A^\top B^\top" not in sheet and "A B = B A" in sheet
    assert ("documentclass" in sheet) == (form == "latex")
    _, again = checked(read_text(sheet, name))
    assert all(result.verdict.holds for result in again)
    assert {result.read_as for result in checked(read_text(NOTES, "notes.tex"))[1] if result.verdict.holds} <= {
        result.read_as for result in again
    }


def test_a_claim_is_printed_under_the_reading_that_holds():
    sheet = latex_sheet(
        *checked(read_text("% derive: let a, b, c \\in \\mathbb{R}\n$$a/bc = \\frac{a c}{b}$$", "n.tex"))
    )
    assert r"\frac{a}{b} c" in sheet and r"\frac{a}{b c}" not in sheet


def test_an_erratum_of_a_document_is_typeset_without_its_macros():
    sheet = errata_sheet(*checked(read_text(NOTES, "notes.tex")), "markdown")
    assert "Line 7" in sheet and r"(A B)^\top = A^\top B^\top" in sheet and "left side is" in sheet
    assert "Line 6" not in sheet


def script_sheet(folder, sheet, correction):
    (folder / "proof.py").write_text(SCRIPT.format(correction))
    return sheet(*checked(load_scripts([folder])), "markdown")


def test_only_what_the_check_bears_out_is_called_an_erratum(tmp_path):
    sheet = script_sheet(tmp_path, errata_sheet, "abs(a)")
    assert "confirms 1 error" in sheet and "= |a|" in sheet
    assert sheet.index("E9") < sheet.index("Not confirmed") < sheet.index("E10. Page 2")
    assert "S1 (not machine-checked)" in sheet


def test_a_correction_that_fails_is_on_neither_sheet(tmp_path):
    assert "does not pass its check" in script_sheet(tmp_path, errata_sheet, "7 * a")
    assert all("7 a" not in script_sheet(tmp_path, sheet, "7 * a") for sheet in (errata_sheet, latex_sheet))


def test_a_wrong_form_is_never_a_checked_formula_and_a_citation_is_marked(tmp_path):
    sheet = script_sheet(tmp_path, latex_sheet, "abs(a)")
    assert "a + a" not in sheet and "Cited, not machine-checked.* a deep theorem" in sheet


def test_hostile_text_stays_text_in_latex():
    sheet = errata_sheet(*hostile_findings())
    assert not re.search(r"\\input|\\write|\\immediate|\^\^|^::", sheet, re.MULTILINE)
    assert sheet.count(r"\end{document}") == 1


def test_hostile_text_stays_text_in_markdown():
    page = MarkdownIt().render(errata_sheet(*hostile_findings(), "markdown"))
    assert "<script" not in page and "<a " not in page and "alert" in page


@needs_tex
def test_hostile_text_compiles(tmp_path):
    compiles(errata_sheet(*hostile_findings()), tmp_path)


@needs_tex
def test_long_formulas_stay_on_the_page(tmp_path):
    terms = " + ".join(f"W_{{{k}}} M^\\top" for k in range(14))
    rows = [f"x = {terms} + {terms}", f"\\frac{{{terms}}}{{2}} \\le ({terms})", f"f({terms} + {terms} + {terms}) = 0"]
    blocks = [Display([Row(row, f"r{k}")]) for k, row in enumerate(rows)] + [Paragraph("", [Math(row)]) for row in rows]
    compiles(tex.document("Long", blocks), tmp_path)


def test_a_long_sum_in_tall_brackets_is_broken_and_not_shrunk():
    sheet = tex.fragment([Display([Row(f"y = \\exp\\left( {' + '.join(['a b c'] * 40)} \\right)")])])
    assert sheet.count("\\\\\n") > 2 and "resizebox" not in sheet and "texttt" not in sheet


@needs_tex
def test_whatever_passes_for_safe_compiles(tmp_path):
    groups = (getattr(known, name) for name in dir(known) if name.isupper() and name not in ("DELIMITERS", "MATRICES"))
    commands = sorted("\\" + name for group in groups for name in group)
    common = [*"{{{}}}^^__'xy2+=&[*", r"\left(", r"\right)", r"\\", r"\begin{pmatrix}", r"\end{pmatrix}", "{x}", "{y}"]
    rng = random.Random(0)
    pools = [common, common, commands, sorted(known.DELIMITERS)]
    soups = {" ".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(1, 7))) for _ in range(12000)}
    safe = [soup for soup in sorted(soups) + [command + "{x}{y}" for command in commands] if measure(soup)]
    assert len(safe) > 1000
    blocks = [block for soup in safe for block in (Paragraph("", [Math(soup)]), Display([Row("a = b"), Row(soup)]))]
    compiles(tex.document("Soup", blocks), tmp_path)


@needs_tex
def test_the_bundled_sheets_compile(tmp_path):
    book = load_scripts()
    compiles(errata_sheet(*checked(book.only_errata())), tmp_path)
    # The layout is under test here; tests/proofs checks the claims.
    assumed = [Result(claim.place, claim.statement, Verdict.PROVED, "") for claim in book.transcript.claims]
    compiles(latex_sheet(book, assumed), tmp_path)


def test_an_expansion_is_printed_as_written_and_not_as_it_was_checked():
    expansion = r"(1 + t)^3 = 1 + 3 t + O(t^2)"
    sheet = latex_sheet(*checked(read_text(f"% derive: let t \\in \\mathbb{{R}}\n\\[{expansion}\\]", "n.tex")), "latex")
    assert expansion in sheet and "partial" not in sheet


def test_an_equivalence_is_printed_as_two_implications():
    notes = "% derive: let a, b \\in \\mathbb{R}\n\\[2 a - 2 b = 0 \\Leftrightarrow a = b\\]"
    sheet = latex_sheet(*checked(read_text(notes, "n.tex")), "markdown")
    assert re.findall("Assume (.*)", sheet) == ["$2 a - 2 b = 0$.", "$a = b$."]
