from dataclasses import replace

import pytest
from sample_notes import FALSE, MISFIT, TRUE, UNREADABLE, notes

from derive.model.results import Options
from derive.read import read_text
from derive.run import Limits, check_claims
from derive.workflow.recheck import Rechecker

CHAIN = "A (A + B) = A A + B A = A^2 + B A"
BEFORE = notes(TRUE, FALSE, MISFIT, UNREADABLE, CHAIN)


@pytest.mark.parametrize(
    ("old", "new", "rechecked"),
    [
        ("% derive", "Some words.\n\n% derive", 0),
        (f"\\[ {FALSE}", f"\n\n\\[    {FALSE}", 0),
        (FALSE, FALSE.replace(" ", "  "), 1),
        ("A^2", "A^3", 2),
        (f"\\[ {CHAIN}", f"% derive: assume A B = B A\n\\[ {CHAIN}", 2),
        (f"\\[ {CHAIN}", f"% derive: let A, B \\in \\mathbb{{R}}^{{n \\times n}} is diagonal\n\\[ {CHAIN}", 2),
    ],
)
def test_only_what_changed_is_checked_and_the_results_are_those_of_a_fresh_run(old, new, rechecked):
    rechecker = Rechecker()
    rechecker(read_text(BEFORE, "notes.tex").claims, Options(), Limits())
    claims = read_text(BEFORE.replace(old, new), "notes.tex").claims
    assert rechecker(claims, Options(), Limits()) == check_claims(claims, Options())
    assert rechecker.rechecked == rechecked


def test_other_options_check_everything_anew():
    rechecker, claims = Rechecker(), read_text(notes(TRUE), "notes.tex").claims
    rechecker(claims, Options(), Limits())
    assert rechecker(claims, Options(explain=True), Limits())[0].proof.steps


def test_another_reading_matters_only_where_the_usual_one_fails():
    true, false = read_text(notes(TRUE, FALSE), "notes.tex").claims
    rechecker = Rechecker()
    rechecker([true, false], Options(), Limits())
    claims = [replace(claim, alternatives=lambda: [true.reading]) for claim in (true, false)]
    assert [result.verdict for result in rechecker(claims, Options(), Limits())] == ["proved", "proved"]
    assert rechecker.rechecked == 1
