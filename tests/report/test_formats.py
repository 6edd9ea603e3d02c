import json
import re
from dataclasses import replace

import pytest
from sample_reports import finding, replacing, report_saying, sample_report, span_of

from derive.model.claims import Transcript
from derive.model.source import Source
from derive.report import Report, render

EXPECTED_TEXT = r"""notes.tex:1: note: macros.tex was not found

notes.tex:4: proved: \mathbb{E}[\operatorname{tr} W^{-1}] = \frac{d}{n-d-1}
      = provided: n > d + 1

notes.tex:5: undecided: V is not declared
    5 | \[ V^\top = V \]
      |    ^^^^^^^^^^
      = needs: declare V

notes.tex:2: refuted: the sides differ
    2 | \[ \mathbb{E}[W^{-1}] = \frac{1}{n-d+1} I \]
      |                                  ^^^^^
      = read as: \mathbb{E}[W^{-1}] = \frac{1}{n-d+1} I
      = counterexample: n = 5, d = 2
      = left side: [[1/2, 0], [0, 1/2]]
      = right side: [[1/4, 0], [0, 1/4]]
      = fix (proved): write - for +
      |     \mathbb{E}[W^{-1}] = \frac{1}{n-d-1} I

To settle undecided claims:
  - declare V: 1 claim
5 claims: 2 proved, 1 tested, 1 refuted, 1 undecided.
Decided 4 of 5 (80%). Read 6 of 7 displays. Not claims: 1 definition.
"""


def report_of(*findings):
    return Report(findings, Transcript())


def test_text():
    assert render(sample_report(), "text") == EXPECTED_TEXT


def test_colour_adds_nothing_but_colour():
    coloured = render(sample_report(colour=True), "text")
    assert "\x1b[1;31mrefuted" in coloured
    assert re.sub("\x1b\\[[\\d;]*m", "", coloured) == EXPECTED_TEXT


def test_verbose_text_shows_the_evidence_and_the_context():
    text = render(sample_report(verbose=True), "text")
    for line in ("step 1: Rotate $AB$.", "cites: inverse-Wishart mean", "trials: 40, to 50 digits", "1: definition: W"):
        assert line in text


def test_the_mark_stays_under_the_fault_in_a_long_line_with_wide_characters():
    source = Source("notes.md", "word " * 200 + "矩阵\t$a = b + c$" + " word" * 200)
    text = render(report_of(finding(source, "a = b + c", "refuted", fault=span_of(source, "+ c"))), "text")
    line, marks = text.splitlines()[1:3]
    assert len(line) <= 120
    assert marks.index("^^^") == line.index("+ c") + len("矩阵")


def test_a_repeated_slip_is_shown_once_but_is_its_own_entry():
    source = Source("notes.tex", "a = b\n= c\n")
    report = report_of(finding(source, "a = b", "refuted"), finding(source, "b\n= c", "refuted", repeats_slip=True))
    text = render(report, "text")
    assert text.count(": refuted:") == 1
    assert "the next step, on line 2, fails by it too" in text
    assert render(report, "github").count("::error") == 1
    assert [entry["line"] for entry in json.loads(render(report, "json"))["results"]] == [1, 2]


def test_json():
    report = json.loads(render(sample_report(), "json"))
    wrong = report["results"][0]
    assert report["version"] == 1
    assert (wrong["file"], wrong["line"], wrong["verdict"]) == ("notes.tex", 2, "refuted")
    assert wrong["counterexample"] == {"n": "5", "d": "2"}
    assert wrong["fixes"][0]["latex"] == r"\mathbb{E}[W^{-1}] = \frac{1}{n-d-1} I"
    assert wrong["fixes"][0]["edits"] == [{"line": 2, "column": 37, "end_line": 2, "end_column": 38, "text": "-"}]
    assert report["results"][2]["conditions"] == ["n > d + 1"]
    assert report["context"] == [
        {"file": "notes.tex", "line": 1, "column": 6, "role": "definition", "statement": r"W := Z^\top Z"}
    ]
    assert report["summary"]["roles"] == {"claim": 5, "definition": 1, "premise": 0, "equation": 0}
    assert report["summary"]["needs"] == {"declare V": 1}


def test_annotations():
    error, warning, notice, *_ = render(sample_report(), "github").splitlines()
    assert error.startswith(
        "::error file=notes.tex,line=2,col=23,title=derive%3A refuted::refuted: the sides differ%0A"
    )
    assert warning.startswith("::warning file=notes.tex,line=5,")
    assert notice.endswith("::macros.tex was not found")


def test_an_annotation_does_not_take_a_cells_line_for_the_files():
    text = render(report_of(finding(Source("a,b.ipynb", "x = y", cell=3), "x = y", "refuted")), "github")
    assert text.startswith("::error file=a%2Cb.ipynb,title=derive%3A refuted in cell 3%2C line 1::")


@pytest.mark.parametrize("format", ["text", "json", "html", "github", "patch"])
@pytest.mark.parametrize(
    "text", ["::error::planted", "x\n::error::planted", " \r::error::planted", "##[error]x", "\x1b[2J\x9b\u202e\udcff"]
)
def test_users_text_stays_text(format, text):
    output = render(report_saying(text), format)
    assert output
    assert not re.search(r"^\s*::error::", output, re.MULTILINE)
    assert all(line.isprintable() for line in output.replace("\xa0", " ").split("\n"))
    assert "##[" not in output


@pytest.mark.parametrize(
    ("verdicts", "erratum", "status", "lenient"),
    [
        ([], False, 3, 0),
        (["proved", "verified", "tested"], False, 0, 0),
        (["proved", "undecided"], False, 3, 0),
        (["undecided", "refuted"], False, 1, 1),
        (["ill-formed"], False, 1, 1),
        (["refuted", "ill-formed"], True, 0, 0),
        (["proved"], True, 1, 1),
        (["undecided"], True, 3, 0),
    ],
)
def test_exit_status(verdicts, erratum, status, lenient):
    source = Source("notes.tex", "a = b")
    report = report_of(*(finding(source, "a = b", verdict)._replace(erratum=erratum) for verdict in verdicts))
    assert (report.status(), report.status(allow_undecided=True)) == (status, lenient)


def test_a_huge_statement_is_cut():
    wrong = finding(Source("notes.tex", "a = b"), "a = b", "refuted")
    huge = wrong._replace(result=replace(wrong.result, statement="(" * 100_000), source=None)
    assert len(render(report_of(huge), "text")) < 3000


def test_a_long_step_and_its_fix_are_cut_around_the_slip():
    statement = "a = " + "b + " * 60 + "2 c" + " + d" * 60
    source = Source("notes.tex", statement)
    text = render(
        report_of(finding(source, statement, "refuted", fixes=(replacing(source, statement, "2", "3"),))), "text"
    )
    assert "+ b + 3 c + d +" in text
    assert max(map(len, text.splitlines())) < 125
