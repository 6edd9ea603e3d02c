"""Settles a doubt about a failing step: what is one symbol away from a step that holds is a slip."""

from dataclasses import replace

from derive.decide import decide
from derive.model.claims import Claim
from derive.model.results import Options, Result
from derive.repair.search import one_symbol_repairs
from derive.tree import Opaque, walk


def confirmed(claim: Claim, result: Result, options: Options) -> Result:
    """The failure of a `suspect` claim if it is such a near miss, and otherwise its result as it was."""
    if claim.edited is None or not claim.parses:
        return result
    for fix in one_symbol_repairs(claim, options):
        mended = claim.edited(fix.edits)
        if mended is not None and mended.derives and not _has_unknown_term(mended):
            return decide(replace(claim, doubt="", excuse="", alternatives=tuple), options)
    return result


def _has_unknown_term(claim: Claim) -> bool:
    """Such a term takes any shape, and so lets an edit fit by chance."""
    return any(isinstance(node, Opaque) for goal in claim.reading.goals for node in walk(goal.relation))
