"""Geometric, exponential and binomial series, with a polynomial factor."""

from math import comb, factorial

from flint import fmpq, fmpz

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom
from derive.prove.rules.functions import falling, gamma
from derive.prove.rules.linear import varying
from derive.prove.rules.powers import exp, log_abs, merged, power
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.sums import MAX_UNROLLED, is_infinite
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World


def closed_series(world: World, index: Atom, core: Scalar) -> Scalar | None:
    low, high = (end.scalar for end in index.arguments)
    if not core.is_term:
        return None
    degree, ratio, geometric, gammas = 0, ONE, ONE, set()
    rising: Scalar | None = None  # the c of a factor Γ(j + c), with j counted from zero
    try:
        for code, count in next(core.terms())[1]:
            atom = world.atoms[code]
            if atom is index:
                degree = count
            elif atom.kind == "gamma" and count == -1:
                gammas.add(atom.arguments[0].scalar)
            elif atom.kind == "gamma" and count == 1 and rising is None:
                rising = atom.arguments[0].scalar - index.value.scalar + low
            elif atom.kind in ("exp", "power") and (line := atom.arguments[-1].scalar.linear_in(index.code)):
                base = exp(world, ONE) if atom.kind == "exp" else atom.arguments[0].scalar
                if varying(world, line[0], [index.code]) + varying(world, line[1], [index.code]):
                    return None
                ratio *= power(world, base, line[0] * count)
                geometric *= Scalar.atom(code, count)
            else:
                return None
        ratio, place = merged(world, ratio), index.value.scalar - low + 1
        if varying(world, ratio, [index.code]) or degree > MAX_UNROLLED:
            return None
        first = substituted(world, world.lift(geometric), {index.code: index.arguments[0]}).scalar
        if rising is not None:
            fits = gammas == {place} and is_infinite(world, high) and not varying(world, rising, [index.code])
            return _negative_binomial(world, first, ratio, degree, low, rising) if fits and degree >= 0 else None
        if not gammas:
            return _geometric(world, first, ratio, degree, low, high)
        if gammas == {place} and is_infinite(world, high):
            return _exponential(world, first, ratio, degree, low)
        if gammas == {place, high - index.value.scalar + 1} and degree >= 0:
            return _binomial(world, first, ratio, degree, low, high - low)
    except Stuck:
        pass
    return None


def _in_falling_powers(degree: int, shift: Scalar) -> list[Scalar]:
    """The coefficients of (j + shift)^degree in 1, j, j(j - 1), ..."""
    return [
        sum(
            (shift ** (degree - k) * fmpq(comb(degree, k) * fmpz.stirling_s2(k, m)) for k in range(m, degree + 1)), ZERO
        )
        for m in range(degree + 1)
    ]


def _exponential(world: World, first: Scalar, ratio: Scalar, degree: int, low: Scalar) -> Scalar | None:
    """Σ (j + low)^degree · first · ratio^j / j!"""
    if degree < -1 or (degree == -1 and not (low == ONE and world.is_nonzero((first / ratio).denominator))):
        return None
    world.cite(Theorem.EXPONENTIAL_SERIES)
    if degree == -1:
        return first / ratio * (exp(world, ratio) - 1)
    return sum((c * ratio**m for m, c in enumerate(_in_falling_powers(degree, low))), ZERO) * first * exp(world, ratio)


def _binomial(world: World, first: Scalar, ratio: Scalar, degree: int, low: Scalar, count: Scalar) -> Scalar:
    """Σ (j + low)^degree · first · ratio^j / (j! (count - j)!)"""
    terms = enumerate(_in_falling_powers(degree, low))
    total = sum((c * falling(count, m) * ratio**m * power(world, ratio + 1, count - m) for m, c in terms if c), ZERO)
    world.cite(Theorem.BINOMIAL)
    return world.divide(first * total, gamma(world, count + 1))


def _negative_binomial(world: World, first: Scalar, ratio: Scalar, degree: int, low: Scalar, start: Scalar) -> Scalar:
    """Σ (j + low)^degree · first · ratio^j · Γ(j + start) / j!"""
    for value in (start, ONE - ratio, ONE + ratio):
        world.need(value, POSITIVE)
    terms = enumerate(_in_falling_powers(degree, low))
    world.cite(Theorem.BINOMIAL)
    parts = (c * ratio**m * gamma(world, start + m) * power(world, ONE - ratio, -start - m) for m, c in terms)
    return first * sum(parts, ZERO)


def _geometric(world: World, first: Scalar, ratio: Scalar, degree: int, low: Scalar, high: Scalar) -> Scalar | None:
    endless = is_infinite(world, high)
    if endless and not world.is_positive(ONE - ratio * ratio):
        return None
    if degree == -1 and endless and low == ONE and ratio and world.is_nonzero((first / ratio).denominator):
        world.cite(Theorem.LOGARITHMIC_SERIES)
        return -first / ratio * log_abs(world, ONE - ratio, True)
    if degree < 0:
        return None
    share = world.divide(ONE, ONE - ratio)

    def tail(start: Scalar) -> Scalar:
        terms = enumerate(_in_falling_powers(degree, start))
        return sum((c * ratio**m * share ** (m + 1) * factorial(m) for m, c in terms), ZERO)

    world.cite(Theorem.GEOMETRIC)
    return first * (tail(low) if endless else tail(low) - power(world, ratio, high - low + 1) * tail(high + 1))
