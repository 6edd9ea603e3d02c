"""Systematic passes for failures that random points miss: narrow wells, edges of the domain, and late digits."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import fmpq, fmpq_mat

from derive.evaluate import Truth, Undefined, Unsupported
from derive.refute import styles
from derive.refute.gauge import possible
from derive.refute.sample import Sample, members, midpoint
from derive.refute.search import Refuted
from derive.refute.sizes import is_count
from derive.tree import Call, Function, Integral, Power, Quotient, Relation, Sign, Sum, Symbol, bare, number
from numeric.samplers import eye
lazy from derive.refute.campaign import Campaign

SWEEP_STEPS = 100_000
LONGEST_COUNT = 1000
HALVINGS = 80
DEEP_DIGITS, DEEP_SERIES_DIGITS = 3000, 400
_SCALES = [fmpq(m) * fmpq(10) ** k for j in range(16) for k in (j, -j - 1) for m in (1, 2, 5)]
_SCALES += [fmpq(10) ** (side * power) for power in (1000, 10_000) for side in (1, -1)]


def sweep(campaign: Campaign) -> None:
    for points in (_at_plain_values, _at_zeros, _along_scalars, _along_counts, _towards_edge):
        end = campaign.work + SWEEP_STEPS
        campaign.meter.limit = SWEEP_STEPS
        for sample in points(campaign):
            if campaign.work > end or campaign.doubt:
                break
            if sample is not None:
                campaign.examine(sample, styles.OPTIMISED)


def _moved(campaign: Campaign, sample: Sample, values: dict[Symbol, fmpq_mat]) -> Sample | None:
    changed = sample.changed(values)
    if not possible(changed.point, values):
        return None
    return campaign.space.repaired(changed, list(values)) if campaign.space.bearing else changed


def _at_plain_values(campaign: Campaign) -> Iterator[Sample | None]:
    """Each name in turn as zero, the identity and minus the identity."""
    start = campaign.agreed[0][0]
    for symbol in campaign.space.symbols:
        if not is_count(symbol) and type(held := start.point[symbol]) is fmpq_mat:
            for scale in (0,) if campaign.space.claim.costly else (0, 1, -1):
                yield _moved(campaign, start, {symbol: eye(held.nrows(), held.ncols()) * scale})


def _at_zeros(campaign: Campaign) -> Iterator[Sample | None]:
    """Where a sum under an absolute value, a power or a fraction bar vanishes: each alone, and one after another."""
    space, inner = campaign.space, []
    for node in space.claim.nodes if not space.claim.costly else ():
        match node:
            case Call(Function.ABS | Function.SIGN, (part,)) | Power(part, _) | Quotient(_, part):
                inner.append(bare(part))
    sums = [s for s in dict.fromkeys(inner) if isinstance(s, Sum) and all(x in space.symbols for x in s.free)]
    start = joint = campaign.agreed[0][0]
    for part in [part for part in sums if all(symbol.shape.is_scalar for symbol in part.free) and part.shape.is_scalar]:
        for origin in [start] if joint is start else [start, joint]:
            found = space.region.also_meeting(origin, Relation(Sign.EQUAL, part, number(0)), styles.SMALL)
            if found is not None:
                values = {s: midpoint(held) for s, held in found.point.items() if held is not origin.point[s]}
                joint = _moved(campaign, origin, values) or joint
                yield joint


def _along_scalars(campaign: Campaign) -> Iterator[Sample | None]:
    """Three points in each power of ten, where a claim has one or two real numbers and nothing else."""
    scalars = [symbol for symbol in campaign.space.symbols if not is_count(symbol)]
    if (
        len(scalars) <= 2
        and all(s.shape.is_scalar and not s.count for s in scalars)
        and not campaign.space.claim.costly
    ):
        for scale, symbol, side in product(_SCALES, scalars, (1, -1)):
            yield _moved(campaign, campaign.agreed[0][0], {symbol: fmpq_mat(1, 1, [scale * side])})


def _along_counts(campaign: Campaign) -> Iterator[Sample | None]:
    """Every value in turn, where a claim has one integer and nothing else."""
    space = campaign.space
    for value in range(13, LONGEST_COUNT) if len(space.symbols) == len(space.own) == 1 else ():
        if (sizes := space.fit([value])) is not None and not space.claim.costly:
            campaign.meter.charge(space.steps(sizes))
            yield space.draw(sizes, styles.SMALL)


def _towards_edge(campaign: Campaign) -> Iterator[Sample | None]:
    """Halves the way from a point where the sides are defined to one where they are not. A mean may blow up there."""
    pairs = (
        (inside, outside)
        for outside in campaign.undefined[:3]
        for inside, _ in campaign.agreed[:12]
        if inside.sizes == outside.sizes and inside.exact and outside.exact
    )
    inside, outside = next(pairs, (None, None))
    if inside is None or outside is None or not campaign.ordering:
        return
    moving = [s for s in campaign.space.symbols if not is_count(s) and not s.count]
    for _ in range(HALVINGS if moving else 0):
        halfway = {s: (members(inside.point[s])[0] + members(outside.point[s])[0]) / 2 for s in moving}
        middle = _moved(campaign, inside, halfway)
        agreed, undefined = len(campaign.agreed), len(campaign.undefined)
        yield middle
        if middle is not None and len(campaign.agreed) > agreed:
            inside = middle
        elif middle is not None and len(campaign.undefined) > undefined:
            outside = middle
        else:
            return


def look_deeper(campaign: Campaign) -> None:
    """Sides that agree in all the digits asked for may still differ by a term such as exp(-800)."""
    claim = campaign.space.claim
    if Integral in claim.kinds or claim.involves_chance or claim.opaque or (claim.searching and not claim.analytic):
        return
    close = [sample for sample, comparison in campaign.agreed if comparison.truth is Truth.PLAUSIBLE]
    campaign.meter.limit = SWEEP_STEPS
    for sample in close[: 1 if claim.analytic else 2]:
        with suppress(Undefined, Unsupported):
            deep = campaign.compare(sample, max(campaign.digits, DEEP_SERIES_DIGITS if claim.analytic else DEEP_DIGITS))
            failure = campaign.refutes(sample, deep, styles.OPTIMISED)
            if failure is not None and campaign.has_mass(sample, styles.SMALL):
                raise Refuted(failure)
