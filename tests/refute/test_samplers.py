from itertools import combinations
from random import Random

import pytest
from flint import fmpq_mat

from derive.refute import styles
from derive.refute.structure import structure_of
from derive.tree import Property as P
from numeric import samplers

NAMED = [
    P.INTEGER, P.NONNEGATIVE, P.NONZERO, P.SYMMETRIC, P.SKEW_SYMMETRIC, P.UPPER_TRIANGULAR, P.LOWER_TRIANGULAR,
    P.IDEMPOTENT, P.INVERTIBLE, P.POSITIVE_SEMIDEFINITE, P.POSITIVE_DEFINITE, P.DIAGONAL, P.ORTHOGONAL, P.PROJECTION,
]  # fmt: skip
SHAPING = (P.SKEW_SYMMETRIC, P.UPPER_TRIANGULAR, P.LOWER_TRIANGULAR, P.DIAGONAL)


def draws(properties, rows, columns, style=styles.SMALL, count=20):
    rng = Random(1)
    found = (structure_of(properties).draw(rows, columns, style, rng) for _ in range(count))
    return [pair[0] for pair in found if pair]


def is_impossible(properties):
    """At size 4: a structure with zeros in it has no nonzero entries, and a skew one that must vanish has no rank."""
    if P.NONZERO in properties:
        return any(shaping in properties for shaping in SHAPING)
    vanishes = P.SYMMETRIC | P.UPPER_TRIANGULAR | P.LOWER_TRIANGULAR | P.IDEMPOTENT | P.NONNEGATIVE
    return P.SKEW_SYMMETRIC in properties and bool(properties & vanishes) and P.INVERTIBLE in properties


@pytest.mark.parametrize(("first", "second"), list(combinations(NAMED, 2)))
def test_every_pair_of_properties_is_drawn_unless_it_is_impossible(first, second):
    assert bool(draws(first | second, 4, 4)) != is_impossible(first | second)


@pytest.mark.parametrize("style", [*styles.GENERIC, *styles.SPECIAL, *styles.EXTREME[-3:], styles.ONES])
def test_every_style_respects_the_definitions(style):
    def drawn(properties, rows=3, columns=3):
        found = draws(properties, rows, columns, style, 4)
        assert found
        return found

    assert all(q.transpose() * q == samplers.eye(2, 2) for q in drawn(P.ORTHONORMAL_COLUMNS, 4, 2))
    assert all(p * p == p == p.transpose() for p in drawn(P.PROJECTION))
    assert all(x.rank() == 2 for x in drawn(P.FULL_ROW_RANK, 2, 5))
    for s in drawn(P.POSITIVE_DEFINITE):
        minors = [samplers.tabulate(k, k, lambda i, j, s=s: s[i, j]).det() for k in (1, 2, 3)]
        assert s == s.transpose() and min(minors) > 0


def test_draws_reach_every_component():
    assert {q.det() for q in draws(P.ORTHOGONAL, 3, 3)} == {1, -1}
    assert {p.rank() for p in draws(P.PROJECTION, 3, 3, styles.LOW_RANK, 40)} == {0, 1, 2, 3}
    assert {s.rank() for s in draws(P.POSITIVE_SEMIDEFINITE, 3, 3, styles.LOW_RANK, 40)} == {1, 2, 3}
    assert any(e != e.transpose() for e in draws(P.IDEMPOTENT, 3, 3))


def test_forms_for_equations_are_not_trivial():
    raw = fmpq_mat(4, 4, [3, -1, 4, 1, 5, 9, -2, 6, 5, 3, -5, 8, 9, 7, 9, 3])
    cube, turn, normal = samplers.nilpotent(3)(raw, 4), samplers.involution(raw, 2), samplers.normal(raw, 4)
    assert cube**2 and not (cube**3)
    assert turn**2 == samplers.eye(4, 4) and turn != turn.transpose()
    assert normal * normal.transpose() == normal.transpose() * normal
    assert normal not in (normal.transpose(), -normal.transpose())
