"""One set of laws, run over every kind of scalar."""

import random

import pytest
from flint import arb, fmpq

from numeric import linear, spectral
from numeric.balls import Balls
from numeric.floats import Floats
from numeric.rings import FlintRing, SympyRing
from numeric.series import Expansion
from numeric.symbolic import Symbolic
from numeric.values import (
    Dual,
    add,
    entries,
    identity,
    is_zero,
    matrix,
    may_vanish,
    multiply,
    next_level,
    sign,
    subtract,
    transpose,
)

KINDS = ["exact", "balls", "floats", "flint", "sympy", "duals", "nested duals", "series"]


@pytest.fixture(params=KINDS)
def scalars(request):
    """A source of random matrices, and a test for zero."""
    kind, rng = request.param, random.Random(1)
    arithmetic = {
        "floats": Floats,
        "flint": lambda: Symbolic(FlintRing(2)),
        "sympy": lambda: Symbolic(SympyRing(2)),
    }.get(kind, Balls)()
    with arithmetic:
        inner, outer, expansion = next_level(), next_level(), Expansion(arithmetic, 5)
        symbols = [arithmetic.variable(), arithmetic.variable()] if arithmetic.symbolic else []

        def rational():
            return fmpq(rng.randint(-30, 30), rng.randint(1, 4))

        def scalar():
            if kind in ("balls", "floats"):
                return rational() * arithmetic.pi()
            if kind == "series":
                return rational() + rational() * expansion.monomial(1)
            if kind.endswith("duals"):
                first = Dual(inner, rational(), rational())
                return first if kind == "duals" else Dual(outer, first, rational())
            return rational() + rational() * rng.choice(symbols) if symbols else rational()

        def vanishes(value):
            if kind == "series":
                return all(is_zero(expansion.coefficient(x, k)) for x in entries(value) for k in range(4))
            return all(map(is_zero, entries(value))) if symbols else may_vanish(value)

        yield (lambda rows, columns: matrix([[scalar() for _ in range(columns)] for _ in range(rows)])), vanishes


def test_trace_is_cyclic_but_products_do_not_commute(scalars):
    sample, vanishes = scalars
    a, b = sample(3, 3), sample(3, 3)
    assert vanishes(linear.trace(multiply(a, b)) - linear.trace(multiply(b, a)))
    assert not vanishes(subtract(multiply(a, b), multiply(b, a)))


def test_inverse_and_determinant(scalars):
    sample, vanishes = scalars
    a, b = sample(3, 3), sample(3, 3)
    assert vanishes(subtract(multiply(a, linear.inverse(a)), identity(3)))
    assert vanishes(linear.determinant(multiply(a, b)) - linear.determinant(a) * linear.determinant(b))


def test_plain_integers_mix_with_every_scalar(scalars):
    sample, vanishes = scalars
    x = sample(1, 1)
    assert vanishes(2 * (x + 1) - x - x - 2)


def test_a_row_times_a_column_is_a_scalar(scalars):
    sample, vanishes = scalars
    u, v = sample(3, 1), sample(3, 1)
    update = add(identity(3), multiply(u, transpose(v)))
    assert vanishes(linear.determinant(update) - multiply(transpose(v), u) - fmpq(1))


def test_kronecker_products_multiply_by_parts(scalars):
    sample, vanishes = scalars
    a, b, c, d = sample(2, 3), sample(1, 2), sample(3, 2), sample(2, 2)
    product = multiply(linear.kronecker(a, b), linear.kronecker(c, d))
    assert vanishes(subtract(product, linear.kronecker(multiply(a, c), multiply(b, d))))


def test_an_exact_zero_has_a_sign():
    assert is_zero(fmpq(0)) and sign(fmpq(0)) == 0


@pytest.mark.parametrize("seed", range(20))
def test_penrose_conditions_at_low_rank(seed):
    rng = random.Random(seed)
    left, right = (
        matrix([[fmpq(rng.randint(-1, 1)) for _ in range(c)] for _ in range(r)]) for r, c in ((4, 2), (2, 3))
    )
    a = left * right
    b = linear.pseudoinverse(a)
    assert a * b * a == a and b * a * b == b
    assert spectral.is_symmetric(a * b) and spectral.is_symmetric(b * a)


@pytest.mark.parametrize("seed", range(10))
def test_eigenvalues_of_balls_enclose_those_of_the_exact_matrix(seed):
    rng = random.Random(seed)
    factor = matrix([[fmpq(rng.randint(-3, 3)) for _ in range(2)] for _ in range(5)])
    gram = factor * factor.transpose()
    with Balls() as arithmetic:
        found = spectral.eigenvalues(arithmetic, multiply(arb.pi(), gram))
        for ball, exact in zip(found, spectral.eigenvalues(arithmetic, gram), strict=True):
            assert ball.overlaps(arb.pi() * exact) and ball.rad() < 1e-50
