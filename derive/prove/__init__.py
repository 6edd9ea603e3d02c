"""Proofs for all sizes: an untrusted search, and a kernel that checks its certificates."""

from collections.abc import Iterator, Sequence

from derive.model.claims import Goal
from derive.model.results import Proof
from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.verdict import Method, Unproved, check, world_for
from derive.prove.rules.assumptions import substitutions
from derive.prove.rules.powers import tidied
from derive.prove.rules.translate import Translator, names_a_sum
from derive.prove.search.rewriting import Completion
from derive.tree import Expr, Fold, Property, Relation, Sign, walk
lazy from derive.prove.express import Writer
lazy from derive.prove.rules.induction import inductive_counts

__all__ = ["Unproved", "normal_form", "prove"]


def prove(goal: Goal, explain: bool = False) -> Proof | Unproved:
    failures = []
    for method in _methods(goal):
        if isinstance(outcome := check(goal, Completion, method, explain), Proof):
            return outcome
        failures.append(outcome)
        if "contradict" in outcome.reason:
            return outcome
    return failures[0]


def _methods(goal: Goal) -> Iterator[Method]:
    yield Method()
    if substitutions(goal.assumptions):
        yield Method(substitute=False)
    matrices = [symbol for symbol in goal.free if not symbol.shape.is_scalar]
    if any(
        s.properties & (Property.UPPER_TRIANGULAR | Property.LOWER_TRIANGULAR)
        or not s.shape.rows.letters + s.shape.columns.letters
        for s in matrices
    ):
        yield Method(entrywise=True)
    nodes = list(walk(goal.relation))
    if any(isinstance(node, Relation) for node in nodes[1:]):
        yield Method(by_density=True)
    if any(isinstance(node, Fold) and node.high.free for node in nodes) and inductive_counts(goal.relation):
        yield Method(inductive=True)
    if goal.relation.sign not in (Sign.EQUAL, Sign.DISTRIBUTED) and any(map(names_a_sum, nodes)):
        yield Method(abstract=True)


def normal_form(expression: Expr, assumptions: Sequence[Relation] = ()) -> Expr | None:
    """The expression with its means, derivatives, limits and optima worked out, and reduced by the assumptions.

    It is a candidate, to be checked like any claim. None if a budget is spent or the expression is never defined.
    """
    try:
        world = world_for(tuple(assumptions), Completion, Method())
        Translator(world).value(expression)
        return Writer(world).matrix(tidied(world, Translator(world).value(expression)))
    except Abandoned, Stuck, RecursionError:
        return None
