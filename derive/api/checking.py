"""Checking one statement on the spot."""

from derive.api.scope import caller, functions_in_scope
from derive.api.terms import Statement, SymPyExpression, statement
from derive.model.claims import Claim, Goal, Reading
from derive.model.results import Options, Result
from derive.model.source import Place
from derive.printing import latex
from derive.tree import Relation, ShapeError
lazy from derive.decide import decide
lazy from derive.sheets import verdict_in_markdown

Relational = Statement | str | SymPyExpression


class Checked(Result):
    """A result that is true only if the claim holds, so that it can be asserted."""

    def __bool__(self) -> bool:
        return self.verdict.holds

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.statement}\n  {self.reason}"

    def _repr_markdown_(self) -> str:
        return verdict_in_markdown(self)


def here() -> Place:
    frame = caller()
    return Place(frame.f_code.co_filename, frame.f_lineno)


def relations(facts: tuple[Relational, ...]) -> tuple[Relation, ...]:
    return tuple(relation for fact in map(statement, facts) for relation in (*fact.assumptions, fact.expr))


def claim_of(relation: Relational, assumptions: tuple[Relation, ...]) -> Claim:
    try:
        stated = statement(relation)
    except ShapeError as misfit:
        return Claim(here(), str(relation), Reading(misfit=str(misfit)))
    goal = Goal(stated.expr, assumptions + stated.assumptions)
    return Claim(here(), latex(stated.expr), Reading((goal,)), definitions=functions_in_scope())


def decided(claim: Claim, options: Options) -> Checked:
    return Checked(**vars(decide(claim, options)))


def check(
    relation: Relational, *assuming: Relational, digits: int = 50, thorough: bool = False, explain: bool = False
) -> Checked:
    """Check a relation now: `check(tr(A @ B) == tr(B @ A)).verdict`."""
    return decided(claim_of(relation, relations(assuming)), Options(digits, thorough, explain, fixes=False))
