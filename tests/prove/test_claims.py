"""Claims by the hundred. In each file a block is some declarations, then the claims made under them."""

from pathlib import Path

import pytest
from prove.goals import goal

from derive.model.results import Proof
from derive.prove import Unproved, prove


def claims(name):
    for block in (Path(__file__).parent / name).read_text().split("\n\n"):
        lines = block.strip().split("\n")
        declarations = [line for line in lines if line.startswith(("let ", "assume "))]
        yield from (pytest.param(line, declarations, id=line[:60]) for line in lines if line not in declarations)


@pytest.mark.parametrize(("formula", "declarations"), list(claims("true_claims.txt")))
def test_true_claim_is_proved_and_explained(formula, declarations):
    proof = prove(goal(formula, *declarations), explain=True)
    assert isinstance(proof, Proof), proof
    assert all(step.count("$") % 2 == 0 and "#" not in step for step in proof.steps)


@pytest.mark.parametrize(("formula", "declarations"), list(claims("false_claims.txt")))
def test_false_or_vacuous_claim_is_not_proved(formula, declarations):
    assert isinstance(prove(goal(formula, *declarations)), Unproved)
