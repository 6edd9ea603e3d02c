import json
from pathlib import Path

import pytest
from sample_notes import FALSE, MISFIT, SQUARE, TRUE, UNREADABLE, notes


@pytest.fixture
def course(derive):
    Path("course").mkdir()
    Path("course/one.tex").write_text(notes(TRUE, FALSE, UNREADABLE))
    Path("course/two.tex").write_text(notes(MISFIT))
    assert derive("check", "course", "--write-baseline", "known.json").status == 0


def test_known_findings_pass_after_lines_move_and_from_another_folder(derive, course, monkeypatch):
    Path("course/one.tex").write_text("A new opening.\n\n" + notes(UNREADABLE, FALSE.replace(" ", "\n  ")))
    monkeypatch.chdir("course")
    outcome = derive("check", ".", "--baseline", "../known.json")
    assert outcome.status == 0
    assert "In the baseline: 3. New: 0." in outcome.out


@pytest.mark.parametrize("added", [FALSE, MISFIT])
def test_a_new_finding_fails_even_if_its_twin_is_known(derive, course, added):
    Path("course/one.tex").write_text(notes(FALSE, added))
    outcome = derive("check", "course", "--baseline", "known.json")
    assert outcome.status == 1
    assert "one.tex:3:" in outcome.out
    assert "one.tex:2:" not in outcome.out


def test_writing_a_baseline_keeps_the_entries_of_other_files(derive, course):
    Path("course/one.tex").write_text(notes(TRUE))
    derive("check", "course/one.tex", "--write-baseline", "known.json")
    assert json.loads(Path("known.json").read_text()) == {
        "version": 1,
        "findings": [{"file": "course/two.tex", "statement": MISFIT, "verdict": "ill-formed"}],
    }


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize("content", ["my thesis", "[]", '{"version": 1, "findings": [3]}', '{"version": 2}'])
def test_another_file_is_neither_taken_for_a_baseline_nor_overwritten(derive, option, content):
    Path("notes.tex").write_text(notes(FALSE))
    Path("other.json").write_text(content)
    outcome = derive("check", "notes.tex", option, "other.json")
    assert outcome.status == 2
    assert outcome.err.startswith("derive: error: other.json:")
    assert Path("other.json").read_text() == content


@pytest.mark.parametrize(("name", "table"), [("derive.toml", ""), ("pyproject.toml", "[tool.derive]\n")])
def test_settings_are_found_above_and_yield_to_options(derive, course, monkeypatch, name, table):
    Path(name).write_text(f'{table}format = "json"\nbaseline = "known.json"\n', "utf-8-sig", newline="\r\n")
    Path("course/pyproject.toml").write_text("not even [ TOML")
    monkeypatch.chdir("course")
    outcome = derive("check", "two.tex")
    assert outcome.status == 0
    assert json.loads(outcome.out)["results"][0]["known"]
    assert derive("check", "two.tex", "--format", "text").out.startswith("1 claim")


def test_declarations_of_the_settings_and_of_the_call_add_up(derive):
    Path("mine.toml").write_text(f"let = ['{SQUARE}']")
    assert derive("check", "-e", "A B A = A A B", "--config", "mine.toml", "--let", "assume A B = B A").status == 0


@pytest.mark.parametrize(("pattern", "claims"), [("two.tex", 3), ("o*.tex", 1), ("course", 0), ("ourse", 4)])
def test_excluded_files_are_left_out(derive, course, pattern, claims):
    assert len(json.loads(derive("check", ".", "--exclude", pattern, "--format", "json").out)["results"]) == claims


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("digits = ", "not valid TOML"),
        ("digit = 60", "unknown setting `digit`"),
        ("digits = true", "`digits` must be a whole number"),
        ('let = "x"', "`let` must be a list"),
    ],
)
def test_a_bad_setting_names_its_file_and_cause(derive, content, cause):
    Path("derive.toml").write_text(content)
    outcome = derive("check", "-e", "1 = 1")
    assert outcome.status == 2
    assert f"derive.toml: {cause}" in outcome.err
