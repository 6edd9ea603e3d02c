import os
import signal

import pytest
from sample_notes import FALSE, MISFIT, TRUE, UNREADABLE, notes

import derive.decide
from derive.model.results import Options
from derive.read import read_text
from derive.run import Limits, check_claims, checking, pool


def claims_of(*formulas):
    return read_text(notes(*formulas), "notes.tex").claims


def test_the_results_do_not_depend_on_the_workers(monkeypatch):
    claims = claims_of(*[TRUE, FALSE, MISFIT, UNREADABLE] * 3)
    ticks = []
    alone = check_claims(claims, Options(), Limits(jobs=1), lambda: ticks.append(1))
    assert [result.verdict for result in alone] == ["proved", "refuted", "ill-formed", "undecided"] * 3
    assert len(ticks) == len(claims)
    monkeypatch.setattr(pool, "SOLO_SECONDS", 0)
    assert check_claims(claims, Options(), Limits(jobs=3)) == alone
    monkeypatch.delattr(os, "fork", raising=False)
    assert check_claims(claims, Options()) == alone


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs workers")
def test_a_death_costs_one_undecided_claim(monkeypatch):
    decide = derive.decide.decide

    def fatal_on_line_3(claim, options):
        return os.kill(os.getpid(), signal.SIGKILL) if claim.place.line == 3 else decide(claim, options)

    monkeypatch.setattr(derive.decide, "decide", fatal_on_line_3)
    results = check_claims(claims_of(TRUE, TRUE, FALSE), Options())
    assert [(result.place.line, result.verdict) for result in results] == [
        (2, "proved"),
        (3, "undecided"),
        (4, "refuted"),
    ]
    assert results[1].reason == "the process that ran the check died"


def test_fixes_are_searched_for_on_request_and_a_lost_search_keeps_the_verdict(monkeypatch):
    claims = claims_of(FALSE)
    assert check_claims(claims, Options())[0].fixes[0].verdict.holds
    assert check_claims(claims, Options(fixes=False))[0].fixes == ()
    monkeypatch.setattr(checking, "with_fixes", lambda *_: 1 // 0)
    [result] = check_claims(claims, Options())
    assert result.verdict == "refuted"
    assert "no fixes: internal error" in result.reason
