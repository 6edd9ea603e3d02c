from prove.goals import SQUARES, goal

from derive.decide.ladder import decide_goal
from derive.model.results import Options
from derive.prove.kernel import words


def test_a_spent_budget_falls_down_the_ladder_with_its_reason(monkeypatch):
    claim = goal(r"(I + A B)^{-1} A = A (I + B A)^{-1}", SQUARES)
    assert decide_goal(claim, Options()).verdict == "proved"
    monkeypatch.setattr(words, "MAX_STEPS", 20)
    result = decide_goal(claim, Options())
    assert result.verdict == "verified"
    assert "the budget of 20 steps is spent" in result.reason
