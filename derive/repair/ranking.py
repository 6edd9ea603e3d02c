"""How likely each proposal is in its chain, and in which order the proposals are worth trying."""

from collections.abc import Iterable
from typing import NamedTuple

from derive.model.claims import Claim
from derive.model.results import Result
from derive.repair.proposal import Proposal
from derive.tree import INFINITY, Average, Expr, Fold, Integral, Limit, Optimum

# Authors work from left to right, and a side that agrees with its other neighbour is probably right.
LEFT_SIDE = 0.5
UPSETS_NEIGHBOUR = 0.6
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


class Turn(NamedTuple):
    """`order` is the proposal's cost, and more if it is slow to try."""

    order: float
    proposal: Proposal


def ranked(proposals: Iterable[Proposal], claim: Claim, around: Surroundings) -> list[Turn]:
    misfit = claim.reading.span if claim.reading.misfit else None
    if misfit and all(side.span[0] > misfit[0] or side.span[1] < misfit[1] for side in claim.parses):
        misfit = None  # the sides fit in themselves, and not with each other
    agrees = [link is not None and link.result.verdict.holds for link in (around.before, around.after)]
    handicaps = LEFT_SIDE + UPSETS_NEIGHBOUR * agrees[0], UPSETS_NEIGHBOUR * agrees[1]
    rereading = 0.2 + around.characters / 1000 if claim.reading.goals else 0.0
    turns = []
    for proposal in proposals:
        if claim.reading.misfit and proposal.kind in _KEEP_SHAPES:
            continue
        if misfit:
            extra = 0.0 if proposal.fault[0] <= misfit[1] and misfit[0] <= proposal.fault[1] else 1.0
        else:
            extra = 0.0 if proposal.kind == "relation" else handicaps[proposal.side]
        delay = slowness(proposal.changes[0][0].path) if proposal.has_tree else rereading
        turns.append(Turn(proposal.cost + extra + delay, proposal._replace(cost=proposal.cost + extra)))
    return in_order(turns)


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
