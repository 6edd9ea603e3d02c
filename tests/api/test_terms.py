import doctest
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import derive
from derive import *  # noqa: F403
from derive import tree as t

# ruff: noqa: F405

n, d = sizes("n", "d")
Phi, y = matrix(r"\Phi", n, d, "full column rank"), vector("y", n)
A, B, s = matrix("A", d, d), matrix("B", d, d), scalar(r"\sigma", "positive")
eps = random(r"\varepsilon", Normal(0, s**2 * I(n)))
P = define("P", Phi @ (Phi.T @ Phi) ** -1 @ Phi.T)


def test_the_package_imports_the_api_only_on_use():
    code = "import sys, derive; from derive import tree; assert 'derive.api' not in sys.modules; derive.tr"
    subprocess.run([sys.executable, "-c", code + "; assert 'sympy' not in sys.modules"], check=True)


def test_the_example_in_the_package_runs():
    assert doctest.testmod(derive) == (0, 4)


@pytest.mark.parametrize(
    ("built", "written"),
    [
        (1 / n * Phi.T @ Phi, r"\frac{1}{n} \Phi^\top \Phi"),
        (A - 2 * B + A @ B, "A - 2 B + A B"),
        (-2 * s * A, r"-2 \sigma A"),
        (tr(P) - d, r"\operatorname{tr}(P) - d"),
        (E(norm(y - eps) ** 2), r"\mathbb{E}\|y - \varepsilon\|^2"),
        ((A + s * I(d)) ** -1, r"(A + \sigma I)^{-1}"),
        (y[1] * A[1, d], "y_1 A_{1d}"),
    ],
)
def test_operators_build_the_tree_that_the_reader_does(built, written):
    assert built.expr == parse(written).expr


def test_latex_is_an_operand_and_sees_local_names():
    local = matrix("C", d, d, "symmetric")
    assert check(local.T == "C")
    assert check(r"\operatorname{tr}(P) = d").verdict == "proved"
    assert check(parse("Q Q^T = I", r"Q \in \mathbb{R}^{k \times k} is orthogonal"))


def test_a_false_claim_is_falsy_and_shows_its_counterexample():
    result = check(A @ B == B @ A)
    assert not result and result.verdict == "refuted"
    assert "pmatrix" in result._repr_markdown_()
    assert check(A @ B @ A == B @ A @ A, A @ B == B @ A)


def test_a_relation_has_no_truth_value():
    with pytest.raises(TypeError, match="one relation at a time"):
        check(tr(A) == tr(B) == tr(A))


def test_a_float_is_the_fraction_that_was_typed():
    assert [term(value).expr.value for value in (1 / 3, 0.333, 1e-20)] == [
        Fraction(1, 3),
        Fraction(333, 1000),
        Fraction(1, 10**20),
    ]


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: A * B, t.ShapeError, "the matrix product is @"),
        (lambda: Phi @ Phi, t.ShapeError, "n×d by n×d"),
        (lambda: y[0], IndexError, "count from 1"),
        (lambda: matrix("M", n, d, "symmetric"), t.ShapeError, "cannot be symmetric"),
        (lambda: matrix("M", d, d, "symetric"), ValueError, "unknown property"),
        (lambda: vector("v", s), t.ShapeError, "no size"),
        (lambda: grad(tr(A), A.T), TypeError, "declared name"),
        (lambda: check(tr(A)), TypeError, "expected a relation"),
        (lambda: check(1 == 1), TypeError, "already judged"),
        (lambda: function("f", y, y)(A), t.ShapeError, "takes n×1"),
        (lambda: P.sympy(n=2), ValueError, "size of d"),
        (lambda: (s * P).mpmath({Phi: [[1], [2]]}), ValueError, "no value is given for .sigma"),
        (lambda: (P @ y).mpmath({Phi: [[1], [2]], y: [1, 2, 3]}), t.ShapeError, "not 3×1"),
        (lambda: term(sympy.zeta(sympy.Symbol("z"))), TypeError, "zeta"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_terms_render_in_jupyter():
    assert (tr(P) == d)._repr_latex_() == r"$\displaystyle \operatorname{tr}(P) = d$"


def test_an_explicit_sympy_matrix_has_the_right_entries_and_converts_back():
    explicit, (first, second) = P.sympy(n=2, d=1), Phi.sympy(n=2, d=1)
    assert sympy.cancel(explicit[0, 1] - first * second / (first**2 + second**2)) == 0
    M = matrix("M", 2, 2)
    assert check(det(M) == M.sympy().det())
    assert not check(det(M) == M.sympy().per())


def test_mpmath_values_have_the_digits_asked_for():
    assert P.mpmath({Phi: np.array([[1.0], [2.0]])})[0, 1] == pytest.approx(0.4)
    value = sqrt(s).mpmath({s: 2}, digits=60)
    with mpmath.workdps(70):
        assert abs(value - mpmath.sqrt(2)) < 1e-59


X, Y = (sympy.MatrixSymbol(name, *[sympy.Symbol("k")] * 2) for name in "XY")
z, r, j = sympy.Symbol("z"), sympy.Symbol("r", positive=True), sympy.Symbol("j", integer=True)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sympy.Trace(X * Y.T), sympy.Trace(Y * X.T)),
        (sympy.Determinant(X.I), 1 / sympy.Determinant(X)),
        ((z - 1) ** 2 / (2 * r), sympy.expand((z - 1) ** 2 / (2 * r))),
        (sympy.sqrt(r**2 + 2 * r + 1), r + 1),
        (sympy.Derivative(sympy.exp(-(z**2)), z), -2 * z * sympy.exp(-(z**2))),
        (sympy.Integral(sympy.exp(-r * z), (z, 0, sympy.oo)), 1 / r),
        (sympy.Sum(j * z, (j, 1, 4)), 10 * z),
        (sympy.Limit(sympy.sin(z) / z, z, 0), sympy.Integer(1)),
    ],
)
def test_sympy_expressions_keep_their_meaning(left, right):
    assert check(term(left) == right)
    assert check(term(left) == 2 * right).verdict == "refuted"
