"""When no small edit helps: the value of the left side, worked out afresh."""

from collections.abc import Iterator

from derive import tree as t
from derive.model.claims import Claim, Goal
from derive.printing import latex
from derive.repair.proposal import Pen, Proposal
from derive.simplify.cost import cost
from derive.simplify.forms import closed_forms

DERIVED = 2.25
MAX_LENGTH = 200
# A side with nothing to work out must shrink to this share, or its "value" is the same side in other words.
SHRINKS_TO = 0.6


def derived_values(claim: Claim, goal: Goal, pen: Pen) -> Iterator[Proposal]:
    """`goal` has the claim's left side; its right side is ignored."""
    left, span = goal.relation.left, claim.parses[1].span
    if goal.relation.sign is not t.Sign.EQUAL:
        return
    names = [node for node in t.walk(goal.relation.right) if isinstance(node, t.Named) and not node.arguments]
    for form in closed_forms(left, goal.assumptions, names)[0][:1]:
        progress = _work_in(form) < _work_in(left) or cost(form) < SHRINKS_TO * cost(left)
        if progress and len(text := latex(form)) <= MAX_LENGTH:
            text = text.replace(r"^\top", pen.transpose)
            description = f"write ${text}$, the value of the left side, on the right"
            yield Proposal(DERIVED, "derived", description, (pen.replace(span, text),), span, 1)


def _work_in(expression: t.Expr) -> int:
    return sum(isinstance(node, t.Binder | t.Average) for node in t.walk(expression))
