"""Changes of variable that bring an integral into the table."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.calculus import Differential
from derive.prove.rules.integrals import integral
from derive.prove.rules.linear import reachable, varying
from derive.prove.rules.powers import exp, log_abs, merged, power
from derive.prove.rules.signs import NONNEGATIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.sums import infinity, is_infinite
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World

MAX_CHANGES = 3


class Piece(NamedTuple):
    """Part of the range, as the image of `low < u < high` under a monotone map, with the size of its slope."""

    low: Scalar
    high: Scalar
    place: Callable[[Scalar], Scalar]
    stretch: Callable[[Scalar], Scalar] = lambda u: ONE


def by_change(world: World, core: Matrix, variable: Atom, depth: int) -> Matrix | None:
    """The integral of a core, if every piece of some change gets a closed form, and so converges."""

    def over(piece: Piece) -> Matrix:
        def body(u: Scalar) -> Matrix:
            return substituted(world, core, {variable.code: world.lift(piece.place(u))}, True) * piece.stretch(u)

        value = integral(world, piece.low, piece.high, body, depth + 1)
        if any(atom.kind == "integral" and atom not in inner for atom in value.atoms):
            raise Stuck("an integral has no closed form")
        return value

    inner = reachable(world, core)
    for pieces in _changes(world, core, variable) if depth < MAX_CHANGES else ():
        with suppress(Stuck):
            value = sum(map(over, pieces), world.lift(ZERO))
            world.cite(Theorem.SUBSTITUTION)
            return value
    return None


def _changes(world: World, core: Matrix, variable: Atom) -> Iterator[list[Piece]]:
    low, high = (end.scalar for end in variable.arguments)
    endless, codes = infinity(world), [variable.code]
    atoms = [atom for atom in reachable(world, core) if variable.code in atom.free]
    bases = [atom.arguments[0].scalar for atom in atoms if atom.kind in ("power", "log")]
    factors = [f for value in (*bases, core.scalar) for f, _ in factored(value)[1] if varying(world, f, codes)]
    exponents = [atom.arguments[0].scalar for atom in atoms if atom.kind == "exp"]
    corners = [corner for factor in factors if (corner := _vertex(world, factor, variable)) is not None]
    whole = high == endless and low == -high
    if whole:
        for rate in {rate for value in exponents if (rate := _rate(world, value, variable)) and not corners}:
            yield [Piece(ZERO, high, lambda u, r=rate: log_abs(world, u) / r, lambda u, r=rate: ONE / (u * r))]  # type: ignore[misc]
            break
    if whole or any(corners) or (corners and low):
        yield _cut(world, low, high, corners[0] if corners else ZERO)
    if (
        (low or high != ONE)
        and bases
        and not (is_infinite(world, low) or is_infinite(world, high))
        and world.is_positive(high - low)
    ):
        yield [Piece(ZERO, ONE, lambda u: low + (high - low) * u, lambda u: high - low)]
    if is_infinite(world, low) and not whole:
        yield [Piece(-high, endless, lambda u: -u)]
    if low or high != endless:
        return
    if any(atom.kind == "log" for value in exponents for atom in world.lift(value).atoms if _is_squared(value, atom)):
        yield [Piece(-high, high, lambda u: exp(world, u), lambda u: exp(world, u))]
    terms = [term for value in (*exponents, *factors) for term in _terms(world, value, variable)]
    for order in dict.fromkeys(filter(None, (_order(world, term, variable) for term in terms))):
        if order != ONE and (world.is_positive(order) or world.is_positive(-order)):
            yield [_root_of(world, order)]
    for corner in corners:
        if world.is_positive(-corner):
            yield [Piece(ZERO, ONE, lambda u, c=corner: -c * u / (ONE - u), lambda u, c=corner: -c / (ONE - u) ** 2)]  # type: ignore[misc]


def _root_of(world: World, order: Scalar) -> Piece:
    size = order if world.is_positive(order) else -order
    return Piece(
        ZERO, infinity(world), lambda u: power(world, u, ONE / order), lambda u: power(world, u, ONE / order) / u / size
    )


def _cut(world: World, low: Scalar, high: Scalar, corner: Scalar) -> list[Piece]:
    """With the corner moved to zero: both sides of it if it is inside the range."""

    def distance(end: Scalar, side: int) -> Scalar:
        return end * side if is_infinite(world, end) else (end - corner) * side

    def ray(side: int, start: Scalar, end: Scalar) -> Piece:
        return Piece(start, end, lambda u: corner + u * side)

    above, below = distance(high, 1), distance(low, -1)
    if all(end == infinity(world) or world.signs.shows(end, NONNEGATIVE) for end in (above, below)):
        return [ray(side, ZERO, end) for side, end in ((1, above), (-1, below)) if end]
    return [ray(1, -below, above)]


def _vertex(world: World, factor: Scalar, variable: Atom) -> Scalar | None:
    """The zero of a linear factor, or the vertex of a quadratic one."""
    if varying(world, factor, [variable.code]) != [variable.code]:
        return None
    line = factor.linear_in(variable.code) or factor.partial(variable.code).linear_in(variable.code)
    return -line[1] / line[0] if line and world.is_nonzero(line[0]) else None


def _rate(world: World, exponent: Scalar, variable: Atom) -> Scalar | None:
    line = exponent.linear_in(variable.code)
    steady = line and not varying(world, line[0], [variable.code])
    return line[0] if line and steady and world.is_positive(line[0]) else None


def _is_squared(value: Scalar, atom: Atom) -> bool:
    return bool(value.partial(atom.code).partial(atom.code))


def _terms(world: World, value: Scalar, variable: Atom) -> list[Scalar]:
    parts = value.collected(varying(world, value, [variable.code]))
    return [Scalar({monomial: ONE.top[0]}) for monomial in parts if monomial]


def _order(world: World, term: Scalar, variable: Atom) -> Scalar | None:
    """The q of a term that is a constant times x^q."""
    try:
        slope = Differential(world, variable, world.lift(ONE)).scalar(term)
    except Stuck:
        return None
    order = merged(world, slope * variable.value.scalar / term)
    return None if varying(world, order, [variable.code]) else order
