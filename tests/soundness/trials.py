"""Puts generated claims to the prover and, apart from it, to the exact evaluator."""

from itertools import count, islice
from random import Random
from typing import NamedTuple

from derive.evaluate import Truth, Undefined, Unsupported, compare
from derive.model.claims import Goal
from derive.model.results import Proof
from derive.printing import declarations, latex
from derive.prove import prove
from derive.refute import points, probe
from soundness.instances import true_claim
from soundness.mutations import mutated

DIGITS = 15
FURTHER_POINTS = 6


class Trial(NamedTuple):
    seed: int
    kind: str
    goal: Goal
    mutant: bool
    proved: bool
    finding: str  # of the evaluator: "false", "true" at all points tried, or "unknown"

    def __str__(self):
        parts = (self.goal.relation, *self.goal.assumptions)
        context = [*declarations(parts), *(f"assume {latex(part)}" for part in parts[1:])]
        return f"seed {self.seed}: -e '{latex(parts[0])}' " + " ".join(f"--let '{line}'" for line in context)


def fails_at(relation, point):
    try:
        return compare(relation, point, DIGITS).truth is Truth.FALSE
    except Undefined, Unsupported:
        return False


def finding(goal, harder):
    found = probe(goal, DIGITS, shrink=False)
    if found.counterexample:
        return "false"
    if harder and any(fails_at(goal.relation, point) for point in islice(points(goal), FURTHER_POINTS)):
        return "false"
    return "true" if found.trials else "unknown"


def trials(first_seed=0, prover=prove):
    """Endless, and no claim twice. One seed in five leaves its claim true."""
    seen = set()
    for seed in count(first_seed):
        rng = Random(seed)
        kind, truth = true_claim(rng)
        goal = mutated(rng, truth) if seed % 5 else truth
        if hash(goal) not in seen:
            seen.add(hash(goal))
            mutant, proved = goal != truth, isinstance(prover(goal), Proof)
            yield Trial(seed, kind, goal, mutant, proved, finding(goal, harder=proved and mutant))
