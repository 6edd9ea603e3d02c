import shutil
import subprocess
from pathlib import Path

import pytest
from sample_reports import finding, replacing

from derive.model.claims import Transcript
from derive.model.source import Source
from derive.report import Report, render
from derive.workflow.files import encoded

TEXT = "Théorème\n$x = x + 1$\nand\n$y = 2 y$"
MENDED = "Théorème\n$x = x + 0$\nand\n$y = 1 y$"


def patch_for(source, *changes):
    findings = [
        finding(source, text, "refuted", fixes=(replacing(source, text, *change),)) for text, *change in changes
    ]
    return render(Report(findings, Transcript()), "patch")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]])
@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [
        ("notes.tex", "utf-8", "\n"),
        ("my notes.tex", "utf-8-sig", "\r\n"),
        ("é.tex", "latin-1", "\n"),
        ('a"\n::error.tex', "utf-8", "\n"),
    ],
)
def test_the_patch_applies_and_keeps_every_other_byte(tool, name, encoding, newline):
    if not shutil.which(tool[0]):
        pytest.skip(f"needs {tool[0]}")
    Path(name).write_text(TEXT, encoding, newline=newline)
    patch = patch_for(Source(name, TEXT), ("x = x + 1", "1", "0"), ("y = 2 y", "2", "1"))
    subprocess.run(tool, input=encoded(patch), check=True, capture_output=True)
    assert Path(name).read_bytes() == MENDED.replace("\n", newline).encode(encoding)


def test_of_two_fixes_that_overlap_the_second_is_a_comment():
    Path("notes.tex").write_text(TEXT, "utf-8")
    patch = patch_for(Source("notes.tex", TEXT), ("x = x + 1", "1", "0"), ("x = x + 1", "+ 1", "- 0"))
    assert patch.startswith("# notes.tex:2: refuted: write - 0 for + 1: x = x - 0\n--- a/notes.tex\n")
    assert "\n+$x = x + 0$\n" in patch


def test_a_fix_in_a_notebook_is_a_comment():
    patch = patch_for(Source("notes.ipynb", TEXT, cell=2), ("x = x + 1", "1", "0"))
    assert patch == "# notes.ipynb:cell 2:2: refuted: write 0 for 1: x = x + 0\n"
