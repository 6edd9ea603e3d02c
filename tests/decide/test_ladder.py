import pytest

from derive.decide import decide, ladder
from derive.model.results import Options, Proof
from derive.prove import Unproved
from derive.read import read_formula

SQUARE = [r"A, B \in \mathbb{R}^{n \times n}"]


def checked(formula, declarations=SQUARE, **options):
    [claim] = read_formula(formula, declarations).claims
    return decide(claim, Options(**options))


@pytest.fixture
def no_proofs(monkeypatch):
    monkeypatch.setattr(ladder, "prove", lambda *_: Unproved("the budget was spent"))


def test_without_a_proof_a_claim_falls_down_the_ladder_with_the_reason(no_proofs):
    exact = checked(r"(A B)^T = B^T A^T")
    numerical = checked(r"\|A B\|_2 \le \|A\|_2 \|B\|_2")
    assert (exact.verdict, numerical.verdict) == ("verified", "tested")
    assert "the budget was spent" in exact.reason
    assert numerical.trials.count > 0


def test_a_proof_is_not_believed_against_a_counterexample(monkeypatch):
    monkeypatch.setattr(ladder, "prove", lambda *_: Proof())
    assert checked(r"A B = B A").verdict == "refuted"


def test_contradictory_assumptions_prove_nothing():
    assert checked(r"x + x = 2 x", [r"x \in \mathbb{R}", "assume x > 1", "assume x < 0"]).verdict == "undecided"


def test_a_claim_that_is_nowhere_defined_does_not_hold():
    assert checked(r"(A - A)^{-1} = (A - A)^{-1}").verdict == "undecided"


def test_a_thorough_check_reports_three_witnesses():
    witnesses = checked(r"(A B)^T = B^T A^T", thorough=True).witnesses
    assert [witness.confirms for witness in witnesses] == [True, True, True]


def test_two_runs_agree():
    assert checked(r"(A + B)^2 = A^2 + 2 A B + B^2") == checked(r"(A + B)^2 = A^2 + 2 A B + B^2")
