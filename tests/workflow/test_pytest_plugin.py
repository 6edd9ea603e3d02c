import os
import subprocess
import sys

import pytest
from sample_notes import FALSE, TRUE, UNREADABLE, notes, script


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "notes.tex").write_text(notes(TRUE, FALSE, UNREADABLE))
    (tmp_path / "proof.py").write_text(script(holds=True))
    (tmp_path / "deploy.py").write_text("raise SystemExit('this is no proof script')")
    (tmp_path / "test_usual.py").write_text("from derive import sizes\ndef test_usual(): assert sizes")

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-v", "-p", "derive.workflow.pytest_plugin", *arguments]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
        return dict(line.split()[:2] for line in output.splitlines() if line.endswith("%]")), output

    return run


def test_nothing_is_collected_unless_asked_for(run_pytest):
    assert run_pytest()[0] == {"test_usual.py::test_usual": "PASSED"}


def test_each_claim_is_a_test(run_pytest):
    outcomes, output = run_pytest("--derive")
    assert outcomes == {
        "notes.tex::line2": "PASSED",
        "notes.tex::line3": "FAILED",
        "notes.tex::line4": "FAILED",
        "proof.py::T1": "PASSED",
        "proof.py::E1": "PASSED",
        "proof.py::E1-2": "PASSED",
        "test_usual.py::test_usual": "PASSED",
    }
    assert "left side" in output


def test_claims_run_beside_a_plugin_that_expects_test_functions(run_pytest):
    outcomes, _ = run_pytest("--derive", "-p", "pytest_lsp", "proof.py")
    assert set(outcomes.values()) == {"PASSED"}


def test_settings_excuse_known_and_undecided_claims(run_pytest, tmp_path):
    (tmp_path / "derive.toml").write_text('allow-undecided = true\nbaseline = "known.json"')
    entry = f'{{"file": "notes.tex", "statement": "{FALSE}", "verdict": "refuted"}}'.replace("\\", "\\\\")
    (tmp_path / "known.json").write_text(f'{{"version": 1, "findings": [{entry}]}}')
    assert list(run_pytest("--derive", "notes.tex")[0].values()) == ["PASSED", "XFAIL", "SKIPPED"]
