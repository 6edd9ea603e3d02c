"""Derives closed forms. The prover works the expression out, a search shortens it, and the ladder checks it."""

from collections.abc import Sequence

from derive.decide import decide_goal
from derive.decide.ladder import NOWHERE
from derive.model.claims import Goal
from derive.model.results import Options, Result, Verdict
from derive.printing import latex
from derive.simplify.forms import closed_forms
from derive.tree import Expr, Relation, Sign

__all__ = ["simplify"]


def simplify(
    expression: Expr, assumptions: Sequence[Relation] = (), names: Sequence[Expr] = ()
) -> tuple[Expr | None, Result]:
    """The shortest form found that holds, with the result of checking it; or None, with the reason.

    The form may use the definitions in the expression, and those in `names`.
    """
    if isinstance(expression, Relation):
        return None, _undecided(expression, "it is a relation: give one side to simplify, or the whole to check")
    forms, obstacle = closed_forms(expression, tuple(assumptions), names)
    for form in forms:
        result = decide_goal(Goal(Relation(Sign.EQUAL, expression, form), tuple(assumptions)), Options(), shrink=False)
        if result.verdict.holds:
            return form, result
        obstacle = f"the form that was found did not pass its check: {result.reason}"
    return None, _undecided(expression, obstacle)


def _undecided(expression: Expr, reason: str) -> Result:
    return Result(NOWHERE, latex(expression), Verdict.UNDECIDED, reason)
