"""Repairs computed from the gap between the sides of an equation: in floats, since they are only guesses."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import isclose, isfinite, prod

from derive.read.syntax import Kind
from derive.repair.anatomy import Anatomy, Site
from derive.repair.proposal import Pen, Proposal, becomes, propose
from derive.repair.ranking import slowness
from derive.repair.screen import Screen
from derive.repair.slips import combined, times
from derive.tree import SCALAR, Power, Product, Relation, ShapeError, Symbol, number

TOLERANCE = 1e-9
LARGEST_NUMBER = 1000
MAX_LETTERS = 6
PAIRED = 1.35  # only slips this common are taken to come in pairs
_POWERS = (1, -1, 2, -2, 3, -3, 4, -4)

Monomial = tuple[tuple[Symbol, int], ...]


def coefficients(anatomy: Anatomy, pen: Pen, screen: Screen) -> Iterator[Proposal]:
    """Solve for a number that is written, or for the factor that a term lacks."""
    relation = anatomy.relation
    assert relation is not None
    for site in anatomy.atoms:
        if site.has_value and not slowness(site.path) and site.syntax.kind is Kind.NUMBER:
            for power in (1, -1):
                ratio = _ratio(anatomy, screen, site, 0, power)
                value = _fraction(ratio * float(site.syntax.text)) if ratio else None
                if value and value > 0 and value.denominator == 1:
                    description = f"write {value} for {site.syntax.text}"
                    edit = pen.replace(site.span, str(value))
                    yield propose(1.6, "scale", description, site, becomes(number(value)), edit)
    letters = [s for s in relation.free if s.shape == SCALAR and not (s.copy or s.count or s.law)][:MAX_LETTERS]
    for term in anatomy.terms:
        if (
            term.body.has_value
            and not slowness(term.body.path)
            and term.role in ("side", "")
            and term.body.syntax.kind is not Kind.NUMBER
        ):
            ratios = [_ratio(anatomy, screen, term.body, place, 1) for place in range(len(screen.probes))]
            if all(ratios) and (found := _recognised(ratios, letters, screen)):
                constant, monomial = found
                latex = _spelled(constant, monomial)
                factor = Product((number(constant), *(Power(letter, number(power)) for letter, power in monomial)))
                description = f"multiply {pen.quoted(term.body, 'the marked term')} by ${latex}$"
                numeric = pen.written(term.body)[0].isdigit()
                edits = pen.wrap(term.body, latex + (r" \cdot " if numeric else " "))
                yield propose(2 + 0.1 * len(monomial), "scale", description, term.body, times(factor), *edits)


def _ratio(anatomy: Anatomy, screen: Screen, site: Site, place: int, power: int) -> float:
    """The factor at a site that closes the gap at one point, if the gap is linear in that power of it; else 0."""
    assert anatomy.relation is not None and site.node is not None
    try:
        doubled = anatomy.rewritten([(site, Product((number(Fraction(2) ** power), site.node)))])
    except ShapeError:
        return 0.0
    before, after = screen.gap(anatomy.relation, place), screen.gap(doubled, place)
    if before is None or after is None:
        return 0.0
    slopes = [b - a for a, b in zip(before, after, strict=True)]
    steepest = max(range(len(slopes)), key=lambda k: abs(slopes[k]))
    if not slopes[steepest]:
        return 0.0
    step = -before[steepest] / slopes[steepest]
    margin = TOLERANCE * max(map(abs, before))
    closes = all(abs(gap + step * slope) <= margin for gap, slope in zip(before, slopes, strict=True))
    return (1 + step) ** power if closes and abs(1 + step) > TOLERANCE else 0.0


def _fraction(value: float) -> Fraction | None:
    if not isfinite(value):
        return None
    fraction = Fraction(value).limit_denominator(LARGEST_NUMBER)
    return (
        fraction if abs(fraction.numerator) <= LARGEST_NUMBER and isclose(fraction, value, rel_tol=TOLERANCE) else None
    )


def _recognised(ratios: Sequence[float], letters: Sequence[Symbol], screen: Screen) -> tuple[Fraction, Monomial] | None:
    """The simplest positive number times powers of letters that takes these values at the screen's points."""
    values = {letter: [screen.scalar(letter, place) for place in range(len(ratios))] for letter in letters}
    usable = [letter for letter in letters if all(1e-9 < abs(value) < 1e9 for value in values[letter])]
    for count in range(min(3, len(ratios))):
        for chosen, powers in product(combinations(usable, count), product(_POWERS, repeat=count)):
            monomial = tuple(zip(chosen, powers, strict=True))
            rest = (r / prod(values[s][k] ** p for s, p in monomial) for k, r in enumerate(ratios))
            first = next(rest)
            if all(isclose(first, other, rel_tol=TOLERANCE) for other in rest) and (constant := _fraction(first)):
                return (constant, monomial) if constant > 0 else None
    return None


def _spelled(constant: Fraction, monomial: Monomial) -> str:
    def line(whole: int, sign: int) -> str:
        powers = [s.name + (f"^{abs(power)}" if abs(power) > 1 else "") for s, power in monomial if power * sign > 0]
        return " ".join([str(whole)] * (whole != 1 or not powers) + powers)

    above, below = line(constant.numerator, 1), line(constant.denominator, -1)
    return above if below == "1" else f"\\frac{{{above}}}{{{below}}}"


def pairs(
    proposals: Sequence[Proposal], relation: Relation, rewrite: Callable[[Proposal], Relation | None], screen: Screen
) -> Iterator[Proposal]:
    """Two slips in different terms: their effects on the gap add, so sorting finds the pairs."""

    def fingerprint(changed: Relation | None) -> float | None:
        gap = screen.gap(changed, 0) if changed else None
        return None if gap is None else sum(entry * (k + 2) ** 0.5 for k, entry in enumerate(gap))

    start = fingerprint(relation)
    if not start or not isfinite(start):
        return
    measured = (
        (fingerprint(rewrite(p)), p) for p in proposals if p.has_tree and p.cost < PAIRED and screen.budget.steps > 0
    )
    effects = sorted(((gap - start, p) for gap, p in measured if gap and isfinite(gap)), key=lambda pair: pair[0])
    margin = TOLERANCE * abs(start)
    for effect, first in effects:
        low = bisect_left(effects, -start - effect - margin, key=lambda pair: pair[0])
        for other, second in effects[low : low + 8]:
            apart = max(edit.end for edit in first.edits) < min(edit.start for edit in second.edits)
            alike = first.kind == second.kind or "sign" in (first.kind, second.kind)
            if apart and alike and first.side == second.side and abs(start + effect + other) <= margin:
                yield combined(first.cost + second.cost - 0.3 * (first.kind == second.kind), first, second)
