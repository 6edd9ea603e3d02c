from itertools import islice

import pytest

from derive.model.results import Proof
from derive.prove import Unproved, prove
from derive.prove.kernel import words
from soundness.listed import goal_of, listed
from soundness.trials import trials


@pytest.fixture
def small_budget(monkeypatch):
    """False claims use up whatever they are given."""
    monkeypatch.setattr(words, "MAX_STEPS", 5000)


def proved_and_false(found):
    return [str(trial) for trial in found if trial.proved and trial.finding == "false"]


@pytest.mark.usefixtures("small_budget")
def test_no_false_claim_is_proved_and_no_true_claim_is_refuted():
    found = list(islice(trials(), 400))
    assert proved_and_false(found) == []
    assert [str(trial) for trial in found if trial.finding == "false" and not trial.mutant] == []
    # The trials show nothing unless both sides have work to do.
    assert sum(trial.proved for trial in found) > 200
    assert sum(trial.finding == "false" for trial in found) > 80


def test_a_prover_that_says_yes_to_everything_is_caught():
    assert proved_and_false(islice(trials(prover=lambda goal: Proof()), 30))


@pytest.mark.usefixtures("small_budget")
def test_a_prover_that_takes_every_value_for_positive_is_caught(monkeypatch):
    monkeypatch.setattr("derive.prove.rules.signs.Signs.shows", lambda *_: True)
    assert any(proved_and_false([trial]) for trial in islice(trials(), 200))


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize("line", [line for _, line in listed("falsehoods.txt")])
def test_a_claim_that_fails_through_a_side_condition_is_not_proved(line):
    assert isinstance(prove(goal_of(line)), Unproved)
