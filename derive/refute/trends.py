"""Follows an inequality to ever larger sizes for as long as its margin is heading below zero."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from derive.evaluate import Comparison, Unsupported
from derive.evaluate.folds import varies_slowly
from derive.refute import styles
from derive.refute.cost import MOST_STEPS
from derive.refute.styles import Style
from derive.tree import Fold
lazy from derive.refute.campaign import Campaign

FIRST_POINTS_STEPS = 100_000
CHASE_STEPS = 3_000_000
MOST_POINTS = 12


class Margin(NamedTuple):
    gap: float
    log_ratio: float | None  # of scalar sides of one sign


def _margin(comparison: Comparison, scalar: bool) -> Margin | None:
    try:
        gap = comparison.margin
    except Unsupported:
        return None
    share = gap / (comparison.scale or 1)
    return Margin(gap, -log(1 - share) if scalar and 0 <= share < 1 else None)


def follow_trends(campaign: Campaign) -> None:
    """Each count grows alone, then all together. A trend that outruns the budget leaves the claim in doubt."""
    space = campaign.space
    growing = [place for place in space.own if place not in space.indices]
    if any(isinstance(node, Fold) and varies_slowly(node) for node in space.claim.nodes):
        wishes = (campaign.schedule.one_at(place, 10**power) for power in (6, 300) for place in growing)
        for sizes in campaign.schedule.fitted(wishes):
            campaign.attempt(sizes, styles.FAR, 4 * FIRST_POINTS_STEPS)
    if space.region.seeds or not space.claim.constants:  # another law at each point would hide any trend
        return
    plain = space.claim.costly or all(symbol.shape.is_scalar for symbol in space.symbols)
    end, unfinished = campaign.work + CHASE_STEPS, ""
    for places in [[place] for place in growing] + [growing] * (len(growing) > 1):
        for style in (styles.IDENTITY,) if plain else (styles.IDENTITY, styles.ONES):
            if not campaign.doubt and (reached := _chase(campaign, places, style, end)):
                unfinished = unfinished or f"{space.rules.counts[places[0]].name} = {reached}"
    # Only a large constant can hold off a failure for long. Without one, such a fall levels out.
    if unfinished and not campaign.doubt and any(max(c, 1 / c) >= 3 for c in space.claim.constants):
        campaign.doubt = f"its margin is still falling towards zero at {unfinished}, and larger sizes are out of reach"


def _chase(campaign: Campaign, places: list[int], style: Style, end: float) -> int:
    """The size at which a threatening trend had to be left, or 0."""
    space, seen, reached = campaign.space, list[Margin](), 0
    factor = 2 if set(places) & set(space.dimensions) else 4
    for step in range(MOST_POINTS):
        sizes = space.fit(2 * factor**step if place in places else 2 for place in space.own)
        if sizes is None or sizes[places[0]] <= reached:
            continue
        threatening = _threatens(seen)
        if len(seen) >= 3 and not threatening and not (space.claim.costly and _is_early(campaign, seen, reached)):
            return 0
        limit = (
            min(MOST_STEPS, end - campaign.work) if len(seen) >= 3 else max(FIRST_POINTS_STEPS, 10 * campaign.typical)
        )
        if limit <= 0 or not campaign.attempt(sizes, style, limit):
            break
        if (margin := _margin(campaign.agreed[-1][1], campaign.relation.left.shape.is_scalar)) is None:
            break
        seen.append(margin)
        reached = sizes[places[0]]
    return reached if _threatens(seen) and not space.bearing else 0


def _is_early(campaign: Campaign, seen: Sequence[Margin], size: int) -> bool:
    """A probability stays all but constant until the size nears a constant of the claim."""
    gap = abs(seen[-1].gap - seen[-2].gap)
    return gap < 1e-6 * abs(seen[-1].gap) and size < min(campaign.schedule.past_constants(), 200)


def _threatens(seen: Sequence[Margin]) -> bool:
    """By the difference of the sides, or by their ratio."""
    if len(seen) < 3:
        return False
    margins = [margin.gap for margin in seen[-3:]]
    ratios = [margin.log_ratio for margin in seen[-3:] if margin.log_ratio is not None]
    return _heads_below_zero(*margins) or (len(ratios) == 3 and _heads_below_zero(*ratios))


def _heads_below_zero(first: float, second: float, third: float) -> bool:
    """Whether it would end well below zero if its falls went on as a geometric series."""
    earlier, later = first - second, second - third
    if not min(earlier, later) > 1e-12 * third >= 0:
        return False
    return later >= earlier or later * later / (earlier - later) > 1.25 * third
