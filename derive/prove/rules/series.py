"""Geometric and exponential series, with a polynomial factor."""

from __future__ import annotations

from math import comb, factorial

from flint import fmpq, fmpz

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom
from derive.prove.rules.linear import varying
from derive.prove.rules.powers import exp, merged, power
from derive.prove.rules.substitution import substituted
from derive.prove.rules.sums import MAX_UNROLLED, infinity, is_infinite
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World


def closed_series(world: World, index: Atom, core: Scalar) -> Scalar | None:
    low, high = (end.scalar for end in index.arguments)
    if not core.is_term or is_infinite(world, low):
        return None
    degree, ratio, geometric, over_gamma = 0, ONE, ONE, False
    try:
        for code, count in next(core.terms())[1]:
            atom = world.atoms[code]
            if atom is index:
                degree = count
            elif atom.kind == "gamma" and count == -1 and atom.arguments == (index.value,):
                over_gamma = True
            elif atom.kind in ("exp", "power") and (line := atom.arguments[-1].scalar.linear_in(index.code)):
                base = exp(world, ONE) if atom.kind == "exp" else atom.arguments[0].scalar
                if varying(world, line[0], [index.code]) + varying(world, line[1], [index.code]):
                    return None
                ratio *= power(world, base, line[0] * count)
                geometric *= Scalar.atom(code, count)
            else:
                return None
        if varying(world, ratio, [index.code]) or degree > MAX_UNROLLED:
            return None
        first = substituted(world, world.lift(geometric), {index.code: index.arguments[0]}).scalar
        if over_gamma:
            return (
                _exponential(world, first, merged(world, ratio), degree)
                if (low, high) == (ONE, infinity(world))
                else None
            )
        return _geometric(world, first, merged(world, ratio), degree, low, high)
    except Stuck:
        return None


def _in_falling_powers(degree: int, shift: Scalar) -> list[Scalar]:
    """The coefficients of (j + shift)^degree in 1, j, j(j - 1), ..."""
    return [
        sum(
            (shift ** (degree - k) * fmpq(comb(degree, k) * fmpz.stirling_s2(k, m)) for k in range(m, degree + 1)), ZERO
        )
        for m in range(degree + 1)
    ]


def _exponential(world: World, first: Scalar, ratio: Scalar, degree: int) -> Scalar | None:
    """Σ k^degree · first · ratio^(k - 1) / Γ(k), from k = 1."""
    if degree < -1 or (degree == -1 and not world.is_nonzero((first / ratio).denominator)):
        return None
    world.cite(Theorem.EXPONENTIAL_SERIES)
    if degree == -1:
        return first / ratio * (exp(world, ratio) - 1)
    return sum((c * ratio**m for m, c in enumerate(_in_falling_powers(degree, ONE))), ZERO) * first * exp(world, ratio)


def _geometric(world: World, first: Scalar, ratio: Scalar, degree: int, low: Scalar, high: Scalar) -> Scalar | None:
    endless = is_infinite(world, high)
    if degree < 0 or (endless and not world.is_positive(ONE - ratio * ratio)):
        return None
    share = world.divide(ONE, ONE - ratio)

    def tail(start: Scalar) -> Scalar:
        terms = enumerate(_in_falling_powers(degree, start))
        return sum((c * ratio**m * share ** (m + 1) * factorial(m) for m, c in terms), ZERO)

    world.cite(Theorem.GEOMETRIC)
    return first * (tail(low) if endless else tail(low) - power(world, ratio, high - low + 1) * tail(high + 1))
