"""Each spelling with a claim that holds and a near twin that does not, so that a misreading cannot pass."""

import pytest
from read.reading_support import formula_outcomes, results_of

from derive.read import read_formula

NAMES = [
    r"A, B \in \mathbb{R}^{n \times n}",
    r"S \in \mathbb{R}^{n \times n} is positive definite",
    r"X \in \mathbb{R}^{n \times d} is full column rank",
    r"u, v \in \mathbb{R}^n",
    r"w \in \mathbb{R}^d",
    r"a, b, c, t \in \mathbb{R} is positive",
    r"s \in \mathbb{R}",
    r"\sigma \in \mathbb{R} is positive",
    r"z \sim \mathcal{N}(u, S)",
    r"g \sim N(s, \sigma^2)",
    r"f(w) := \|u - X w\|^2",
]
TWINS = [
    (r"(AB)' = B'A'", r"(AB)' = A'B'"),
    (r"(AB)^T = B^\mathrm{T} A^{\intercal}", r"(AB)^T = B A^T"),
    (r"(S A)^{-\top} = S^{-1} A^{-T}", r"(S A)^{-\top} = S^{-1} A^{-1}"),
    (r"a(b + c) = ab + ac", r"a(b + c) = ab + c"),
    (r"u_1 (a + b) = a u_1 + b u_1", r"u_1 (a + b) = a u_1 + b"),
    (r"a/bc = \frac{a}{b} \frac{1}{c}", r"a/b \cdot c = \frac{a}{bc}"),
    (r"\log ab = \ln a + \log b", r"\log a + b = \log(a + b)"),
    (r"\log a \log b = \log(b) \log(a)", r"\log a \log b = \log(a \log b)"),
    (r"\sin^2 s + \cos^2 s = 1", r"\sin s^2 + \cos^2 s = 1"),
    (r"\log_2 8 = 3", r"\log_{10} 8 = 3"),
    (r"|AB| = |A||B|", r"|-A| = |A|"),
    (r"|s|^2 = s^2", r"|s| = s + 0"),
    (r"||u||^2 = u \cdot u", r"||u|| = \langle u, u \rangle"),
    (r"\|u\|_S^2 = u^T S u", r"\|u\|_S = u^T S u"),
    (r"\|A\|^2 = tr(A^T A)", r"\|A\|_2^2 = tr(A^T A)"),
    (r"A u^T v = (v^T u) A", r"A u^T v = A^T u^T v"),
    (r"\sum_i u_i v_i = u^T v", r"\sum_{i=2}^n u_i v_i = u^T v"),
    (r"\sum_{i=1}^n u_i + v_i = \mathbf{1}_n^T (u + v)", r"\sum_{i=1}^n u_i + a = \mathbf{1}_n^T u + n a"),
    (r"\sum_{i,j} A_{ij} B_{ij} = tr(A^T B)", r"\sum_{i,j} A_{ij} B_{ij} = tr(A B)"),
    (r"\prod_{i=1}^n a \prod_{j=1}^d b = a^n b^d", r"\prod_{i=1}^n a \cdot b = (a b)^{n+1}"),
    (r"u_1 v_1 + \dots + u_n v_n = u^T v", r"u_1^2 + u_2^2 + \cdots + u_n^2 = u^T v"),
    (r"1 + 2 + \dots + n = \binom{n+1}{2}", r"1 + 2 + \dots + n = \binom{n}{2}"),
    (r"2 (u_1, \ldots, u_n)^T = u + u", r"2 (u_1, \ldots, u_n)^T = u + v"),
    (r"\nabla f(w) = 2 X^T (X w - u)", r"\nabla f(w) = X^T (X w - u)"),
    (r"\frac{\partial}{\partial u} u^T A u = u^T (A + A^T)", r"\frac{\partial}{\partial u} u^T A u = 2 A u"),
    (r"\frac{d^2}{ds^2} s^3 = 6 s", r"\frac{d^2}{ds^2} s^3 = 3 s^2"),
    (
        r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{2\sigma^2}",
        r"\frac{d}{d\sigma^2} \sigma^4 = 4\sigma^3",
    ),
    (
        r"\frac{\partial^2 (a^2 b)}{\partial a \partial b} = 2 a",
        r"\frac{\partial^2 (a^2 b)}{\partial a \partial b} = 2 b",
    ),
    (r"\int_0^1 a x + b \, dx = a/2 + b", r"\int_0^1 a x \, dx + b = (a + b)/2"),
    (r"E[g]^2 = s^2", r"\mathbb{E} g^2 = s^2"),
    (r"\langle z z^T \rangle = S + u u^T", r"\langle z z^T \rangle = S"),
    (r"Var(A z) = A S A^T", r"\mathrm{cov}(A z, z) = S A^T"),
    (r"h(g) = \frac12 \log(2 \pi e \sigma^2)", r"h(g) = \frac12 \log(2 \pi \sigma^2)"),
    (
        r"\mathrm{KL}(N(0, a) \| N(0, b)) = \frac12 (a/b - 1 + \log\frac{b}{a})",
        r"\mathrm{KL}(N(0, a) \| N(0, b)) = \frac12 (b/a - 1 + \log\frac{a}{b})",
    ),
    (r"\int_0^\infty x \mathrm{Gam}(x; a, b) dx = a/b", r"\int_0^\infty x \mathrm{Gam}(x; a, b) dx = a + b"),
    (r"(S + t A)^{-1} = S^{-1} - t S^{-1} A S^{-1} + O(t^2)", r"(S + t A)^{-1} = S^{-1} + t S^{-1} A S^{-1} + O(t^2)"),
    (r"e^t = 1 + t + O(t^2)", r"e^t = 1 + t + O(t^3)"),
    (r"f(w) = w^T X^T X w - 2 u^T X w + \text{const}", r"f(w) = w^T X^T X w - u^T X w + \text{const}"),
    (r"f(w) \propto a \|X w - u\|^2", r"f(w) \propto \|X w\|^2"),
    (r"2 s + a = b \Leftrightarrow s = (b - a)/2", r"2 s + a = b \Leftrightarrow s = (b + a)/2"),
    (r"2 s = 4 \Rightarrow s^2 = 4", r"2 s = 4 \Leftrightarrow s^2 = 4"),
    (r"s^2 = 4 \Leftarrow 2 s = 4", r"s^2 = 4 \Rightarrow s = 2"),
    (r"\int_a^b \frac{dt}{t} = \ln t \big|_a^b", r"\int_a^b \frac{dt}{t} = \ln t \big|_b^a"),
    (r"\max_{\|v\| = 1} v^T S v = \lambda_{\max}(S)", r"\min_{v^T v = 1} v^T S v = \lambda_{\max}(S)"),
    (r"\max_{w \ne 0} \frac{\|X w\|}{\|w\|} = \|X\|_2", r"\max_{\|w\|_2 = 1} \|X w\|^2 = \|X\|_2"),
    (r"\prod_{i=1}^n (u_i) a = a^n \prod_{i=1}^n u_i", r"\prod_{i=1}^n (u_i) a = a \prod_{i=1}^n u_i"),
    (r"\psi'(a) = \psi'(a + 1) + 1/a^2", r"\psi'(a) = \psi'(a + 1) - 1/a^2"),
    (r"d = \operatorname{tr}(X (X^T X)^{-1} X^T)", r"n = \operatorname{tr}(X (X^T X)^{-1} X^T)"),
]


@pytest.mark.parametrize(("true", "false"), TWINS)
def test_spelling(true, false):
    assert formula_outcomes(true, NAMES) == ["holds"]
    assert formula_outcomes(false, NAMES) == ["refuted"]


@pytest.mark.parametrize("formula", [r"X u = u", r"X^T X + I_n = X^T X", r"u v = v u", r"\operatorname{tr}(X) = 0"])
def test_a_misfit_names_both_shapes(formula):
    [result] = results_of(read_formula(formula, NAMES))
    assert result.verdict == "ill-formed"
    assert "×" in result.reason


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (r"a + \foo{b} = a", r"\foo"),
        (r"(a + b = b + a", "unbalanced"),
        (r"a \pm b = a + b", r"\pm"),
        (r"\exp(A) = I + A", "matrix"),
        (r"h(a) + a = a", "h"),
        ("(" * 100 + "a" + ")" * 100 + " = a", "nested"),
        (r"\sin " * 500 + "a = a", "operators"),
        ("a" + "/a" * 500 + " = a", "operators"),
    ],
)
def test_what_is_not_understood_is_undecided(formula, cause):
    [result] = results_of(read_formula(formula, NAMES))
    assert result.verdict == "undecided"
    assert cause in result.reason


def test_an_unknown_term_can_prove_a_step_but_not_refute_one():
    assert formula_outcomes(r"2 (\phi(s) + a) = 2 \phi(s) + 2 a", NAMES) == ["holds"]
    assert formula_outcomes(r"2 \phi(s) = \phi(2 s)", NAMES) == ["undecided"]


def test_an_expectation_binds_a_fresh_copy():
    names = [
        r"x \sim \mathcal{N}(0, 1)",
        r"m \in \mathbb{R}",
        r"R(m) := \mathbb{E}[(x - m)^2]",
    ]
    assert formula_outcomes(r"\mathbb{E}[R(x)] = 2", names) == ["holds"]
    assert formula_outcomes(r"\mathbb{E}[R(x)] = 0", names) == ["refuted"]


def test_a_reading_that_only_copies_the_other_side_settles_nothing():
    assert formula_outcomes(r"a/bc = (a/b)c", NAMES) != ["refuted"]
    assert formula_outcomes(r"\log(ab)^2 = 2 \log(ab)", NAMES) == ["undecided"]


def test_plain_letters_that_spell_an_operator_may_be_names():
    names = [r"t, r, \lambda \in \mathbb{R}"]
    assert formula_outcomes(r"2tr\lambda = 2 \lambda r t", names) == ["holds"]
    assert formula_outcomes(r"2tr\lambda = \lambda r t", names) == ["refuted"]
