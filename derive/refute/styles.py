"""The kinds of point that the search draws."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from numeric.samplers import Form, identity_form, tabulate


class Style(NamedTuple):
    """Raw entries are members of `pool` over `denominator`."""

    pool: Sequence[int | fmpq]
    denominator: int = 1
    low_rank: bool = False  # or nearly so, where full rank is declared
    spread: int = 0  # each symbol is scaled by its own power of ten, up to this one either way
    shift: int = 0  # all symbols are scaled by this power of ten
    special: float = 0  # the chance that a symbol is zero, the identity, a twin of another, nilpotent ...
    form: Form | None = None  # the special form that every symbol takes, where its properties allow
    definite: bool = False  # square matrices are positive definite, which roots and covariances need
    tight: bool = False  # inequalities are met on their boundary
    generic: bool = False  # nothing but the assumptions makes the point special

    @property
    def extreme(self) -> bool:
        return max(self.spread, abs(self.shift)) > 1


_SMALL = (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7)
_TINY = (-1, 0, 0, 1, 1)

SMALL = Style(_SMALL, generic=True)
FRACTIONS = Style(range(-23, 24, 2), 14, generic=True)
FINE = Style(range(-1499, 1500, 2), 514, generic=True)
UNIT = Style(range(1, 37), 37, definite=True, generic=True)
POSITIVE = Style(range(4, 24), 3, definite=True, generic=True)
# Small enough for a series in a matrix to converge.
FAINT = Style(_SMALL, 200, generic=True)
GENERIC = (SMALL, FRACTIONS, FINE, UNIT, POSITIVE)

ONES = Style((1,))
BITS = Style((0, 1))
TINY = Style(_TINY)
HANDY = Style((-2, -1, 0, 1, 1, 2, 2, 3))
HALVES = Style((-2, -1, 1, 1, 2, 3, 4), 2)
IDENTITY = Style((1,), special=1, form=identity_form)
HARMONIC = Style(
    (1,), special=1, form=lambda raw, rank: tabulate(raw.nrows(), raw.ncols(), lambda i, j: fmpq(10_000 // (i + j + 1)))
)
LEVELS = tuple(Style((value,), 4) for value in (8, 4, 2, 12, 1, 20))
# Stands for the points of an optimiser, which may be of any scale.
OPTIMISED = Style(_SMALL, spread=2)

# For counts so large that sums over them are estimated.
FAR = Style(_SMALL, spread=2)
LOW_RANK = Style(_SMALL, low_rank=True)
TIGHT = Style(_SMALL, tight=True)
PATTERNED = Style(_SMALL, special=1)
SPECIAL = (
    TINY,
    LOW_RANK,
    Style(_SMALL, special=0.6),
    Style(_SMALL, shift=-1),
    TIGHT,
    Style(_SMALL, spread=1),
    Style(_SMALL, shift=1),
    Style(_SMALL, shift=-2),
    BITS,
    Style(range(-9, 10), 7, low_rank=True, tight=True),
    Style(_TINY, special=0.5, tight=True),
    Style(_SMALL, spread=3),
    PATTERNED,
    Style(range(-9, 0), 2),
    Style((-1, 1)),
    Style((0, 0, 0, 1, -1, 2, 1000, fmpq(1, 1000))),
    Style(range(1, 10), low_rank=True, spread=1, definite=True),
    Style(range(980, 1021), 1000),
    HANDY,
)
POWERS_OF_TEN = (1, 2, 3, 4, 6, 9, 13, 19, 28, 40, 60, 90, 130, 200, 300)
EXTREME = tuple(
    style
    for power in POWERS_OF_TEN
    for style in (Style(_SMALL, shift=power), Style(_SMALL, shift=-power), Style(_SMALL, spread=power))
)


def around(constants: Sequence[fmpq]) -> Style:
    """Entries at, beside and beyond the numbers that a claim mentions."""
    near = [v for c in constants for v in (c, c, c, c + 1, c - 1, 1 / c, c / 2, 2 * c, c * c + 1)]
    return Style([*near, *(-value for value in near), *[0, 1] * len(constants)])
