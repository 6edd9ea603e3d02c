"""The witness of digits: mpmath evaluates both sides at points that meet the assumptions."""

from itertools import islice

from derive.evaluate import Comparison, Point, Truth, Undefined, Unsupported, compare, written
from derive.model.claims import Goal
from derive.model.results import Witness
from derive.tree import Sign
from derive.verify.outcomes import abstention, contradiction
lazy from derive.refute import points
lazy from numeric.floats import Floats

NAME = "mpmath digits"
WANTED_POINTS = 4
MAX_POINTS = 24
MAX_OBSTACLES = 6


def mpmath_witness(goal: Goal, digits: int = 50) -> Witness:
    if goal.relation.sign is Sign.DISTRIBUTED:
        return abstention(NAME, "a law is not a number")
    agreed: list[Comparison] = []
    reason, obstacles = "no point was found that meets the assumptions", 0
    for point in islice(points(goal), MAX_POINTS):
        try:
            comparison = compare(goal.relation, point, digits, Floats)
            # Floats guess at exact zeros, as in a rank, so only balls can confirm that a claim fails.
            if comparison.truth is Truth.FALSE and compare(goal.relation, point, digits).truth is Truth.FALSE:
                return contradiction(NAME, _shown(point, comparison))
        except (Undefined, Unsupported) as error:
            reason = str(error)
            obstacles += isinstance(error, Unsupported)
        else:
            if comparison.error_probability is not None:
                return abstention(NAME, "a mean is known only by sampling")
            if comparison.holds:
                agreed.append(comparison)
            else:
                reason = comparison.reason or "floats and balls disagree"
        if len(agreed) == WANTED_POINTS or obstacles == MAX_OBSTACLES:
            break
    if not agreed:
        return abstention(NAME, reason)
    where = f"{len(agreed)} points" if len(agreed) > 1 else "1 point"
    if all(comparison.digits is None for comparison in agreed):
        return Witness(NAME, True, f"holds exactly at {where}")
    if goal.relation.sign is not Sign.EQUAL:
        return Witness(NAME, True, f"holds at {where}, computed with {digits} digits")
    reached = min(comparison.digits for comparison in agreed if comparison.digits is not None)
    return Witness(NAME, True, f"the sides agree to {reached} digits at {where}")


def _shown(point: Point, comparison: Comparison) -> str:
    values = [
        f"{symbol.name} = {', '.join(map(written, value if type(value) is tuple else (value,)))}"
        for symbol, value in point.items()
    ]
    left, right = comparison.sides()
    return f"at {'; '.join(values) or 'its only point'}: the left side is {left} and the right side is {right}"
