"""Settles a doubt about a failing step: what is one symbol away from a step that holds is a slip."""

from dataclasses import replace

from derive.decide import decide
from derive.model.claims import Claim
from derive.model.results import Options, Result
from derive.repair.search import one_symbol_repairs


def confirmed(claim: Claim, result: Result, options: Options) -> Result:
    """The failure of a `suspect` claim if it is such a near miss, and otherwise its result as it was."""
    if claim.edited is None or not claim.parses:
        return result
    for fix in one_symbol_repairs(claim, options):
        if (mended := claim.edited(fix.edits)) is not None and mended.derives:
            return decide(replace(claim, doubt="", alternatives=tuple), options)
    return result
