"""Draws admissible points of a goal, and searches them for a counterexample."""

from derive.model.claims import Goal
from derive.refute.findings import Findings
from derive.refute.search import probe
from derive.refute.space import points
lazy from derive.refute.campaign import Campaign

__all__ = ["Findings", "hunt", "points", "probe"]


def hunt(goal: Goal, digits: int = 50, shrink: bool = True, briefly: bool = False) -> Findings:
    """The hard search, for a goal that has no proof. Its `trials` are evidence enough for `tested`.

    `briefly` stops at the first point that agrees, which like the probe's can only cross-check a proof.
    """
    return Campaign(goal, digits, briefly).run(shrink)
