import json
import subprocess
import sys

import pytest

from derive import claim, claims_of, derivation, ditto, matrix, sizes, tr
from derive.api.loading import load_scripts
from derive.model.source import InputError

SETUP = """from derive import *
n, d = sizes("n", "d")
A, B = matrix("A", n, d), matrix("B", d, n)
"""
ERRATUM = """with erratum("E1", "why"):
    printed({})
    claim(tr(A @ B) == tr(B @ A))
"""


def script(folder, body, name="proof.py"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(SETUP + body)
    return path


def prove(path):
    done = subprocess.run([sys.executable, "-m", "derive", "prove", path, "--format", "json"], capture_output=True)
    return done.returncode, [(r["id"], r["line"], r["verdict"]) for r in json.loads(done.stdout)["results"]]


def test_steps_keep_their_id_line_and_assumptions(tmp_path):
    body = """with derivation("X1"):
    assume(n > d)
    claim(tr(A @ B) == tr(B @ A))
    claim(ditto <= tr(B @ A) + n - d)
claim(n >= 1)
"""
    claims = load_scripts([script(tmp_path, body)]).transcript.claims
    assert [(c.id, c.place.line, len(c.reading.goals[0].assumptions)) for c in claims] == [
        ("X1", 6, 1),
        ("X1", 7, 1),
        ("proof", 8, 0),
    ]
    assert claims[1].statement == r"\operatorname{tr}(B A) \le \operatorname{tr}(B A) + n - d"


@pytest.mark.parametrize(
    ("body", "status", "verdicts"),
    [
        ("print('noise')\nclaim(tr(A @ B) == tr(B @ A))", 0, [("proof", 5, "proved")]),
        ("claim(tr(A @ B) == 0)", 1, [("proof", 4, "refuted")]),
        (
            "with derivation('X'):\n    claim(A @ A == A)\nclaim(A == A)",
            1,
            [("X", 5, "ill-formed"), ("proof", 6, "proved")],
        ),
        ("C = A @ A", 1, [("proof", 4, "ill-formed")]),
        (ERRATUM.format("'A B = B A'"), 0, [("E1", 5, "ill-formed"), ("E1", 6, "proved")]),
        (ERRATUM.format("A == A"), 1, [("E1", 5, "proved"), ("E1", 6, "proved")]),
    ],
)
def test_exit_status(tmp_path, body, status, verdicts):
    assert prove(script(tmp_path, body)) == (status, verdicts)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("claim(C == A)", "proof.py:4: NameError: name 'C'"),
        ("claim(", "proof.py:4: '\\(' was never closed"),
        ("def f():\n    1 / 0\nf()", "proof.py:5: ZeroDivisionError"),
        ("raise SystemExit(0)", "proof.py:4: SystemExit"),
        ("claim(ditto == 1)", "ditto needs"),
        ("printed(A == A)", "inside `with erratum"),
        ("with erratum('E1', 'why'):\n    printed(n == d)", "needs both"),
        ("with derivation('X'), derivation('Y'):\n    pass", "do not nest"),
        (r"claim(r'A \frac = ')", "proof.py:4: "),
    ],
)
def test_a_script_that_cannot_run_is_reported_with_its_line(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        load_scripts([script(tmp_path, body)])


def test_a_script_in_utf16_is_refused_with_the_cause(tmp_path):
    (tmp_path / "wide.py").write_text(SETUP, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_scripts([tmp_path])


def test_a_folder_is_searched_but_for_private_files_and_programs(tmp_path):
    for name in ("a.py", "part/b.py", "_private.py", "tool/c.py", "tool/__main__.py"):
        script(tmp_path, f"with derivation({name!r}):\n    claim(n >= 1)", name)
    assert [claim.id for claim in load_scripts([tmp_path]).transcript.claims] == ["a.py", "part/b.py"]


def test_a_script_imports_its_neighbours_afresh(tmp_path):
    path = script(tmp_path, "from _model import k\nclaim(n >= k)")
    for k in (1, 22):
        (tmp_path / "_model.py").write_text(f"k = {k}")
        assert str(claims_of(path)["proof"][0].right) == str(k)


def test_outside_the_command_a_claim_is_checked_at_once():
    (d,) = sizes("d")
    A = matrix("A", d, d)
    with derivation("X"):
        claim(tr(A) == tr(A.T))
        with pytest.raises(AssertionError, match="refuted"):
            claim(ditto == 0)
