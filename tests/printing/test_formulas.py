from fractions import Fraction

import pytest

from derive import *  # noqa: F403
from derive import tree as t
from derive.printing import declaration, declarations, latex

# ruff: noqa: F405

n, d = sizes("n", "d")
A, B, X = matrix("A", d, d), matrix("B", d, d), matrix("X", n, d)
x, y, star = vector("x", d), vector("y", d), vector(r"\theta_*", d)
a, b, i = scalar("a"), scalar("b"), scalar("i", "integer")
u, w = random("u", Normal(0, I(d))), random("w", Normal(0, 1))
f = function("f", x, norm(x) ** 2)

EXAMPLES = {
    "a + b - a": a + (b + -a),
    "a - (a + b)": a - (a + b),
    "-(-a)": -Term(t.Negation(a.expr)),
    "a (-b)": a * -b,
    "(-a)^2": (-a) ** 2,
    r"2 \cdot 3": term(2) * 3,
    r"2 \cdot \frac{1}{2}": term(2) * Fraction(1, 2),
    "0.687 a": 0.687 * a,
    "A B x": A @ (B @ x),
    r"A (x^\top y)": A * (x.T @ y),
    r"x^\top y A": x.T @ y * A,
    r"(A^{-1})^\top": (A**-1).T,
    r"\theta_*^\top": star.T,
    r"(\theta_*)_i": star[i],
    "A^{-1/2}": A ** (-1 / 2),
    r"\frac{a/2}{b + a/3}": a / 2 / (b + a / 3),
    r"(\operatorname{tr}(A))^{-1}": tr(A) ** -1,
    r"\operatorname{tr}(A^{-1})": tr(A**-1),
    r"b \log a": b * log(a),
    r"\log(a) b": log(a) * b,
    r"\left| |a| - b \right|": abs(abs(a) - b),
    r"\|x\|_A^2": norm(x, A) ** 2,
    r"\|A\|_2": norm(A),
    r"(A B) \otimes A": kron(A @ B, A),
    r"X_{i, :}": X[i, :],
    r"A_{i + 1, 2}": A[i + 1, 2],
    r"\sum_{i=1}^d x_i + a": summation(x[i], i, 1, d) + a,
    r"\left( \sum_{i=1}^d x_i \right) + i": summation(x[i], i, 1, d) + i,
    r"\left( \sum_{i=1}^d x_i \right) a": summation(x[i], i, 1, d) * a,
    r"(\min_x f(x)) + a": minimum(f(x), x) + a,
    r"\lim_{a \to 0^+} (a + b)": limit(a + b, a, 0, side=1),
    r"\nabla f(y)": grad(f(x), x, at=y),
    r"\mathbb{E}_w[w u]": E(w * u, over=w),
    r"\mathbb{E}[w u \mid u]": E(w * u, given=u),
    r"u \sim \mathcal{N}(0, I_d)": u.follows(Normal(0, I(d))),
    "A x = 0": A @ x == 0,
}


@pytest.mark.parametrize("expected", EXAMPLES)
def test_prints_as_an_author_would(expected):
    assert str(EXAMPLES[expected]) == expected


def test_a_bound_index_is_renamed_when_its_letter_is_taken():
    inner = t.fresh(i.expr, [i.expr])
    total = t.Fold(inner, t.Entry(A.expr, i.expr, inner), t.number(1), d.expr)
    assert latex(total) == r"\sum_{j=1}^d A_{ij}"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (n, r"let n \in \mathbb{N}"),
        (scalar("s", "positive"), r"let s \in \mathbb{R} is positive"),
        (
            matrix("S", d, d, "symmetric", "positive definite"),
            r"let S \in \mathbb{R}^{d \times d} is positive definite",
        ),
        (matrix("S", d, d, "symmetric", "invertible"), r"let S \in \mathbb{R}^{d \times d} is symmetric, invertible"),
        (w, r"let w \sim \mathcal{N}(0, 1)"),
        (random("z", Moments(0, A)), r"let z \in \mathbb{R}^d is random with mean 0 and covariance A"),
        (random("Z", Rows(n, SecondMoment(A))), r"let Z \in \mathbb{R}^{n \times d} has rows with second moment A"),
        (f, r"let f(x) := \|x\|^2"),
    ],
)
def test_declarations(name, expected):
    assert declaration(name.expr) == expected


def test_a_function_is_declared_at_its_parameter_and_not_at_its_argument():
    lines = declarations([f(2 * y).expr], [f.expr])
    assert r"let f(x) := \|x\|^2" in lines
    assert lines.index(r"let x \in \mathbb{R}^d") < lines.index(r"let f(x) := \|x\|^2")
