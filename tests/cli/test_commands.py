import json
import os
import shlex
from pathlib import Path

import pytest
from sample_notes import FALSE, MISFIT, SQUARE, TRUE, UNREADABLE, notes, script

from derive.cli.arguments import COMMANDS, EXAMPLES, parse


@pytest.mark.parametrize(
    ("formulas", "status", "lenient"),
    [([TRUE], 0, 0), ([TRUE, FALSE], 1, 1), ([MISFIT, UNREADABLE], 1, 1), ([TRUE, UNREADABLE], 3, 0), ([], 3, 0)],
)
def test_exit_status(derive, formulas, status, lenient):
    Path("notes.tex").write_text(notes(*formulas))
    assert derive("check", "notes.tex").status == status
    assert derive("check", "--allow-undecided", "notes.tex").status == lenient


def test_results_are_in_document_order_and_paths_may_stand_between_options(derive):
    Path("my notes.tex").write_text(notes(FALSE, TRUE))
    Path("more.tex").write_text(notes(UNREADABLE))
    results = json.loads(derive("check", "my notes.tex", "--format", "json", "more.tex").out)["results"]
    assert [(result["file"], result["line"], result["verdict"]) for result in results] == [
        ("my notes.tex", 2, "refuted"),
        ("my notes.tex", 3, "proved"),
        ("more.tex", 2, "undecided"),
    ]


@pytest.mark.parametrize(("formula", "status"), [("-A=-(A)^1", 0), ("-A = A", 1), ("-(-A)=A", 0)])
def test_a_formula_may_start_with_a_minus(derive, formula, status):
    outcome = derive("check", "-e", formula, "--let", SQUARE)
    assert outcome.status == status
    assert "read as" in outcome.out


def test_every_formula_is_checked(derive):
    assert "2 claims: 1 proved, 1 refuted" in derive("check", "-e", FALSE, "-e", TRUE, "--let", SQUARE).out


def test_a_context_file_declares(derive):
    Path("notes.md").write_text("$$ (A B)^\\top = B A $$\n")
    Path("notes.derive").write_text(f"let {SQUARE} is symmetric\n")
    assert derive("check", "notes.md", "--context", "notes.derive").status == 0


def test_explain_and_thorough_add_their_evidence(derive):
    call = "check", "-e", TRUE, "--let", SQUARE
    assert "step 1:" not in derive(*call).out
    assert "step 1:" in derive(*call, "--explain").out
    [result] = json.loads(derive(*call, "--thorough", "--digits", "70", "--format", "json").out)["results"]
    assert [witness["confirms"] for witness in result["witnesses"]] == [True] * 3
    assert "70" in result["witnesses"][2]["detail"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("", "usage"),
        ("chek notes.tex", "invalid choice: 'chek'"),
        ("check", "either documents or -e"),
        ("check notes.tex -e x=x", "either documents or -e"),
        ("check absent.tex", "absent.tex: no such file"),
        ("check notes.tex --context absent.derive", "absent.derive: no such file"),
        ("check notes.tex --digits many", "--digits: must be a whole number"),
        ("check notes.tex --timeout nan", "--timeout: must be"),
        ("check notes.tex --diff --format json", "--diff goes with neither"),
        ("check notes.tex -o absent/report.txt", "absent does not exist"),
        ("check notes.tex -o .", "cannot write to a folder"),
        ("check -e x=x --let 'x is purple'", "purple"),
        ("prove notes.tex", "notes.tex: a proof script ends in .py"),
        ("errata notes.tex proof.py", "either documents or scripts"),
        ("simplify", "required: -e"),
    ],
)
def test_a_wrong_call_names_its_cause(derive, call, cause):
    Path("notes.tex").write_text(notes(TRUE))
    outcome = derive(*shlex.split(call))
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


@pytest.mark.parametrize("command", ["check", "errata", "latex", "init"])
@pytest.mark.parametrize("output", ["notes.tex", "macros.tex", "link.tex"])
def test_no_output_overwrites_an_input(derive, command, output):
    Path("notes.tex").write_text("\\input{macros}\n" + notes(FALSE))
    Path("macros.tex").write_text(r"\newcommand{\R}{\mathbb{R}}")
    os.link("notes.tex", "link.tex")
    before = Path(output).read_bytes()
    outcome = derive(command, "notes.tex", "-o", output)
    assert outcome.status == 2
    assert "is an input" in outcome.err
    assert Path(output).read_bytes() == before


def test_an_output_file_holds_what_would_be_printed_and_keeps_its_mode(derive):
    Path("notes.tex").write_text(notes(FALSE))
    Path("report.txt").touch(0o600)
    assert derive("check", "notes.tex", "-o", "report.txt") == (1, "", "")
    assert Path("report.txt").read_text() == derive("check", "notes.tex").out
    assert Path("report.txt").stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir()) == ["notes.tex", "report.txt"]


def test_an_interrupted_write_leaves_the_old_file(derive, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    Path("report.txt").write_text("old")
    monkeypatch.setattr(Path, "replace", interrupted)
    assert derive("check", "-e", "1 + 1 = 2", "-o", "report.txt").status == 130
    assert os.listdir() == ["report.txt"]
    assert Path("report.txt").read_text() == "old"


def test_prove_reports_ids_and_fails_on_a_false_claim(derive):
    Path("proof.py").write_text(script(holds=True))
    outcome = derive("prove", "proof.py", "--format", "json")
    assert outcome.status == 0
    assert [(result["id"], result["verdict"]) for result in json.loads(outcome.out)["results"]] == [
        ("T1", "proved"),
        ("E1", "refuted"),
        ("E1", "proved"),
    ]
    Path("proof.py").write_text(script(holds=False))
    assert derive("prove", "proof.py").status == 1


def test_sheets_in_each_form(derive):
    Path("notes.tex").write_text(notes(TRUE, FALSE))
    assert r"\begin{document}" in derive("errata", "notes.tex").out
    assert "A - B" in derive("errata", "notes.tex", "--format", "markdown").out
    fragment = derive("latex", "notes.tex", "--fragment").out
    assert "A + B" in fragment
    assert "A - B" not in fragment
    assert r"\begin{document}" not in fragment


def test_a_drafted_context_can_be_used(derive):
    Path("notes.md").write_text(f"Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n$$ {TRUE} $$\n")
    assert derive("init", "notes.md", "-o", "notes.derive").status == 0
    assert r"n \times n" in Path("notes.derive").read_text()
    assert derive("check", "notes.md", "--context", "notes.derive").status == 0


def test_a_diff_shows_the_fix_and_leaves_the_file(derive):
    text = notes(TRUE, r"(A B)^\top = B^\top A")
    Path("notes.tex").write_text(text)
    outcome = derive("check", "notes.tex", "--diff")
    assert outcome.status == 1
    assert outcome.out.startswith("--- a/notes.tex\n+++ b/notes.tex\n")
    [added] = (line[1:] for line in outcome.out.splitlines()[2:] if line.startswith("+"))
    assert derive("check", "-e", added.strip("\\[] "), "--let", SQUARE).status == 0
    assert Path("notes.tex").read_text() == text


def test_simplify_prints_only_the_form_on_standard_output(derive):
    call = "simplify", "--let", r"x \in \mathbb{R}^d", "-e"
    status, form, grounds = derive(*call, r"-\nabla_x (x^\top x)")
    assert (status, form) == (0, "-2 x\n")
    assert grounds.startswith("proved")
    assert json.loads(derive(*call, r"\nabla_x (x^\top x)", "--format", "json").out)["latex"] == "2 x"
    assert derive(*call, r"\int_0^s e^{\sin t} dt")[:2] == (3, "")
    assert derive(*call, r"x^\top + x")[:2] == (1, "")


def test_version(derive):
    assert derive("--version").out.startswith("derive 0.")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_the_help_are_valid_calls(derive, command):
    assert EXAMPLES[command] in derive(command, "--help").out
    lines = [
        line.split("|")[0].split("  (")[0] for line in EXAMPLES[command].splitlines() if line.startswith("  derive")
    ]
    assert {parse(shlex.split(line.split(";")[0])[1:]).command for line in lines} == {command}
