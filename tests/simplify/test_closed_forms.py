import pytest

import derive.simplify
from derive import tree as t
from derive.model.results import Verdict
from derive.read import read_expression
from derive.run import Limits
from derive.run.simplifying import closed_form

FIXED_DESIGN = [
    r"\Phi \in \mathbb{R}^{n \times d} is full column rank",
    r"\theta, \theta_* \in \mathbb{R}^d",
    r"\sigma, \lambda \in \mathbb{R} is positive",
    r"\varepsilon \in \mathbb{R}^n is random with mean 0 and covariance \sigma^2 I_n",
    r"y := \Phi \theta_* + \varepsilon",
    r"let S := \frac{1}{n} \Phi^\top \Phi",
    r"R(\theta) := \mathbb{E}[\frac{1}{n} \|y - \Phi\theta\|^2]",
    r"u := \arg\min_\theta \|y - \Phi\theta\|^2",
    r"v := \arg\min_\theta (\frac{1}{n} \|y - \Phi\theta\|^2 + \lambda \|\theta\|^2)",
]
BAYES = [
    r"X \in \mathbb{R}^{n \times d}",
    r"\sigma, \tau \in \mathbb{R} is positive",
    r"w \sim \mathcal{N}(0, \tau^2 I_d)",
    r"y \sim \mathcal{N}(X w, \sigma^2 I_n)",
]
GAUSSIAN_DESIGN = [r"Z \in \mathbb{R}^{n \times d} has rows \mathcal{N}(0, I_d)"]
ALGEBRA = [r"A, B, X \in \mathbb{R}^{n \times n}", r"a, x \in \mathbb{R}^n"]
SAMPLE = [r"\mu \in \mathbb{R}", r"x_i \in \mathbb{R} for i = 1, \dots, n"]
COIN = [r"p \in \mathbb{R}", r"n, k \in \mathbb{N}", "assume k < n"]


def simplified(expression, declarations):
    return closed_form(expression, declarations, Limits())


@pytest.mark.parametrize(
    ("model", "expression", "form"),
    [
        (FIXED_DESIGN, r"\mathbb{E}[R(u)] - \sigma^2", r"\frac{\sigma^2 d}{n}"),
        (FIXED_DESIGN[:3] + [r"y \in \mathbb{R}^n", FIXED_DESIGN[7]], "u", r"(\Phi^\top \Phi)^{-1} \Phi^\top y"),
        (FIXED_DESIGN, r"\mathbb{E}[v] - \theta_*", r"-\lambda (S + \lambda I_d)^{-1} \theta_*"),
        (
            FIXED_DESIGN,
            r"\mathbb{E}[R(v)] - \sigma^2",
            r"\lambda^2 \theta_*^\top (S + \lambda I_d)^{-2} S \theta_*"
            r" + \frac{\sigma^2}{n} \operatorname{tr}(S^2 (S + \lambda I_d)^{-2})",
        ),
        (BAYES, r"\mathbb{E}[w \mid y]", r"\left( X^\top X + \frac{\sigma^2}{\tau^2} I_d \right)^{-1} X^\top y"),
        (
            BAYES,
            r"\operatorname{Cov}(w \mid y)",
            r"\sigma^2 \left( X^\top X + \frac{\sigma^2}{\tau^2} I_d \right)^{-1}",
        ),
        (GAUSSIAN_DESIGN, r"\mathbb{E}[\operatorname{tr}((Z^\top Z)^{-1})]", r"\frac{d}{n - d - 1}"),
        (ALGEBRA, r"\nabla_X \|A X - B\|_F^2", r"2 A^\top (A X - B)"),
        (ALGEBRA, r"\nabla_x x^\top A x", r"(A + A^\top) x"),
        (ALGEBRA, r"\nabla_x \log(1 + \exp(-a^\top x))", r"-\frac{1}{1 + \exp(a^\top x)} a"),
        (SAMPLE, r"\arg\min_\mu \sum_{i=1}^n (x_i - \mu)^2", r"\frac{1}{n} \sum_{i=1}^n x_i"),
        (SAMPLE, r"\frac{\partial}{\partial \mu} \sum_{i=1}^n (x_i - \mu)^2", r"2 \sum_{i=1}^n (\mu - x_i)"),
        ([r"x \in \mathbb{R}"], r"\lim_{n \to \infty} (1 + x/n)^n", "e^x"),
    ],
)
def test_the_form_is_the_one_in_the_textbook(model, expression, form):
    found, result = simplified(expression, model)
    assert (found, result.verdict) == (form, Verdict.PROVED)


def test_the_hidden_condition_is_reported():
    _, result = simplified(r"\mathbb{E}[(Z^\top Z)^{-1}]", GAUSSIAN_DESIGN)
    assert result.conditions == ("n > d + 1",)


def test_a_stationary_point_is_given_only_as_the_right_kind_of_optimum():
    likelihood = r"_p (k \log p + (n - k) \log(1 - p))"
    assert simplified(r"\arg\max" + likelihood, COIN)[0] == r"\frac{k}{n}"
    assert simplified(r"\arg\min" + likelihood, COIN)[0] is None


def test_a_moment_that_the_law_leaves_open_has_no_form():
    form, result = simplified(r"\mathbb{E}\|\varepsilon\|^4", FIXED_DESIGN)
    assert (form, result.verdict) == (None, Verdict.UNDECIDED)


def test_a_wrong_candidate_is_never_returned(monkeypatch):
    expression, _ = read_expression(r"\nabla_x (a^\top x)", ALGEBRA)
    monkeypatch.setattr(derive.simplify, "closed_forms", lambda *_: ([t.zero(expression.shape)], ""))
    form, result = derive.simplify.simplify(expression)
    assert form is None
    assert "did not pass its check" in result.reason
