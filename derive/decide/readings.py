"""A claim holds under its first plausible reading that does, and fails only if they all do."""

from dataclasses import replace

from derive.decide.ladder import NOWHERE, decide_goal, glance
from derive.model.claims import Claim, Reading
from derive.model.results import Options, Result, Verdict

_STRONGEST_FIRST = (Verdict.PROVED, Verdict.VERIFIED, Verdict.TESTED, Verdict.UNDECIDED, Verdict.REFUTED)
MAX_UNDECIDED_READINGS = 4


def decide(claim: Claim, options: Options) -> Result:
    result = _decide_reading(claim.reading, options, shrink=not claim.doubt)
    if not result.verdict.holds:
        result = _reconsidered(claim, result, options)
    span = (claim.left[0], claim.right[1]) if claim.left and claim.right else None
    return replace(result, place=claim.place, statement=claim.statement, span=span, id=claim.id)


def _decide_reading(reading: Reading, options: Options, shrink: bool) -> Result:
    if reading.misfit:
        return Result(NOWHERE, "", Verdict.ILL_FORMED, reading.misfit, fault=reading.span)
    if not reading.goals:
        return Result(NOWHERE, "", Verdict.UNDECIDED, reading.unreadable, fault=reading.span)
    results: list[Result] = []
    for goal in reading.goals:
        results.append(decide_goal(goal, options, shrink))
        if results[-1].verdict.fails:
            break
    return replace(max(results, key=_weakness), inferred=reading.inferred)


def _glanced(reading: Reading, options: Options) -> Result:
    return max((glance(goal, options) for goal in reading.goals), key=_weakness)


def _weakness(result: Result) -> int:
    return _STRONGEST_FIRST.index(result.verdict)


def _reconsidered(claim: Claim, first: Result, options: Options) -> Result:
    unsettled: list[tuple[Reading, Result]] = []
    conflict: Result | None = None
    for place, reading in enumerate(claim.alternatives(), 1):
        if reading.provided and (conflict or not first.verdict.fails):
            break
        if reading.fallback and first.verdict.fails and claim.declared and not claim.doubt:
            continue
        # Under a doubt nothing is refuted outright, so a reading is worth a hard search only if it seems to hold.
        other = _glanced(reading, options) if claim.doubt else None
        blocks_a_slip = other is not None and other.verdict is Verdict.TESTED and claim.derives
        if other is None or blocks_a_slip or (other.verdict.holds and not reading.provided):
            other = _decide_reading(reading, options, shrink=False)
        if other.verdict.holds:
            if reading.provided:
                sure = other.verdict is Verdict.PROVED or not claim.doubt
                words = f"{'holds' if sure else 'it may hold'} if {reading.provided}"
                return _undecided(first, words, (words,))
            if reading.fallback and first.verdict.fails and not claim.doubt:
                conflict = _undecided(first, "it agrees with one earlier line and not with another", claim.needs)
                continue
            return replace(other, reading=place)
        if not other.verdict.fails and not reading.fallback:
            unsettled.append((reading, other))
            if len(unsettled) == MAX_UNDECIDED_READINGS:
                break
    if conflict or not first.verdict.fails:
        return conflict or replace(first, needs=claim.needs)
    if claim.doubt or claim.excuse:
        why = claim.doubt or claim.excuse
    elif unsettled:
        reading, other = unsettled[0]
        which = f"it may hold if {reading.provided}" if reading.provided else "another reading is not settled"
        why = f"{which}: {other.reason}"
    else:
        return first
    as_read = "the shapes do not fit as read" if first.verdict is Verdict.ILL_FORMED else "it fails as read"
    suspect = claim.derives and not claim.declared and len(unsettled) < MAX_UNDECIDED_READINGS
    return replace(_undecided(first, f"{as_read}, but {why}", claim.needs), suspect=suspect)


def _undecided(first: Result, reason: str, needs: tuple[str, ...]) -> Result:
    return replace(first, verdict=Verdict.UNDECIDED, reason=reason, needs=needs, counterexample=None)
