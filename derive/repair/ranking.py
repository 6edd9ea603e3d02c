"""How likely each proposal is in its chain, and in which order the proposals are worth trying."""

from collections.abc import Iterable
from typing import NamedTuple

from derive.model.claims import Claim
from derive.model.results import Result, Verdict
from derive.repair.proposal import Proposal
from derive.tree import INFINITY, Average, Derivative, Expr, Fold, Integral, Limit, Optimum

# Authors work from left to right, and a side that agrees with its other neighbour is probably right.
LEFT_SIDE = 0.5
UPSETS_NEIGHBOUR = 0.6
# E[x²] = μ² can be mended by writing μ for x, but the author wanted to know E[x²].
ANOTHER_QUESTION = 0.8
# Of evaluation steps, about how many a reading of one character takes as long as.
STEPS_TO_READ = 2
_KEEP_SHAPES = ("sign", "scale")


class Link(NamedTuple):
    claim: Claim
    result: Result


class Surroundings(NamedTuple):
    """The links that share a claim's left and right side, and the length of the chain, which each edit reads again."""

    before: Link | None
    after: Link | None
    characters: int

    @property
    def reading_steps(self) -> int:
        return STEPS_TO_READ * (self.characters + 100)

    @property
    def right_agrees(self) -> bool:
        return self.after is not None and self.after.result.verdict.holds


class Turn(NamedTuple):
    """`order` is the proposal's cost, and more if it is slow to try."""

    order: float
    proposal: Proposal


def ranked(proposals: Iterable[Proposal], claim: Claim, around: Surroundings) -> list[Turn]:
    misfit = claim.reading.span if claim.reading.misfit else None
    if misfit and all(side.span[0] > misfit[0] or side.span[1] < misfit[1] for side in claim.parses):
        misfit = None  # the sides fit in themselves, and not with each other
    before = around.before.result.verdict if around.before else Verdict.UNDECIDED
    # A left side that disagrees with both its neighbours is the first suspect.
    left = 0.0 if before.fails else LEFT_SIDE + UPSETS_NEIGHBOUR * before.holds
    handicaps = left, UPSETS_NEIGHBOUR * around.right_agrees
    rereading = 0.2 + around.characters / 1000 if claim.reading.goals else 0.0
    turns = []
    for proposal in proposals:
        if claim.reading.misfit and proposal.kind in _KEEP_SHAPES:
            continue
        if misfit:
            extra = 0.0 if proposal.fault[0] <= misfit[1] and misfit[0] <= proposal.fault[1] else 1.0
        else:
            extra = 0.0 if proposal.kind == "relation" else handicaps[proposal.side]
        extra += ANOTHER_QUESTION * (around.before is None and _changes_the_question(proposal))
        delay = slowness(proposal.changes[0][0].path) if proposal.has_tree else rereading
        turns.append(Turn(proposal.cost + extra + delay, proposal._replace(cost=proposal.cost + extra)))
    return in_order(turns)


def _changes_the_question(proposal: Proposal) -> bool:
    outer = (node for site, _ in proposal.changes for node in site.path[:-1])
    asked = any(isinstance(node, Average | Optimum | Derivative | Integral | Limit) for node in outer)
    return asked and proposal.side == 0 and proposal.kind in ("name", "factor", "term")


def in_order(turns: Iterable[Turn]) -> list[Turn]:
    return sorted(turns, key=lambda turn: turn.order)


def slowness(path: tuple[Expr, ...]) -> float:
    """What an edit at the end of this path makes the evaluator do again."""
    delay = 0.0
    for node in path[:-1]:
        if isinstance(node, Integral | Limit) or isinstance(node, Fold) and node.high == INFINITY:
            delay += 1
        elif isinstance(node, Average | Optimum):
            delay += 0.5
    return delay
