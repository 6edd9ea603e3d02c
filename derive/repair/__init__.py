"""Checked repairs of false and ill-formed claims, as small edits of the author's own text."""

from collections.abc import Sequence
from dataclasses import replace

from derive.decide import decide_goal
from derive.model.claims import Claim, Goal
from derive.model.results import Options, Result
from derive.repair.near_misses import confirmed
from derive.repair.ranking import Link, Surroundings
from derive.repair.search import repairs_of
from derive.tree import Relation, Sign

__all__ = ["confirmed", "with_fixes"]


def with_fixes(claims: Sequence[Claim], results: Sequence[Result], options: Options) -> list[Result]:
    """The results of the links of one chain, with `fixes`, `fault` and `repeats_slip` filled in."""
    links = [Link(*pair) for pair in zip(claims, results, strict=True)]
    mended = list(results)
    characters = sum(len(claim.statement) for claim in claims) // min(2, len(claims) or 1)
    for place, (claim, result) in enumerate(links):
        if not result.verdict.fails or mended[place].fixes or not (claim.source and claim.edited and claim.parses):
            continue
        before = links[place - 1] if place and _adjacent(claims[place - 1], claim) else None
        after = links[place + 1] if place + 1 < len(links) and _adjacent(claim, claims[place + 1]) else None
        repairs = repairs_of(claim, Surroundings(before, after, characters), options)
        fault = repairs[0].fault if repairs else None
        mended[place] = replace(mended[place], fixes=tuple(r.fix for r in repairs), fault=fault or result.fault)
        if after and after.result.verdict.fails:
            if repairs and repairs[0].next_fix:
                fixes = tuple(repair.next_fix for repair in repairs if repair.next_fix)
                mended[place + 1] = replace(after.result, fixes=fixes, fault=fault, repeats_slip=True)
            elif _one_slip(claim, after.claim, options):
                mended[place] = replace(mended[place], fault=mended[place].fault or claim.right)
                mended[place + 1] = replace(after.result, repeats_slip=True)
    return mended


def _adjacent(first: Claim, second: Claim) -> bool:
    return first.right is not None and first.right == second.left


def _one_slip(first: Claim, second: Claim, options: Options) -> bool:
    """Whether two links fail through the side between them alone."""
    if first.reading.misfit or second.reading.misfit:
        return (first.reading.misfit, first.reading.span) == (second.reading.misfit, second.reading.span)
    if len(first.reading.goals) != 1 or len(second.reading.goals) != 1:
        return False
    one, other = first.reading.goals[0], second.reading.goals[0]
    left, right = one.relation.left, other.relation.right
    if {one.relation.sign, other.relation.sign} != {Sign.EQUAL} or left.shape != right.shape:
        return False
    assumptions = tuple(dict.fromkeys(one.assumptions + other.assumptions))
    return decide_goal(Goal(Relation(Sign.EQUAL, left, right), assumptions), Options(options.digits)).verdict.holds
