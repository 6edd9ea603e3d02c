"""Laws, samples and independence as sentences state them."""

from pathlib import Path

import pytest
from read.reading_support import page, page_outcomes, results_of

SET_UPS = [line.split(" | ") for line in Path(__file__).with_name("set_ups.txt").read_text().splitlines()[1:]]
MEANS = r"Let $E[X] = \mu$ and $E[Y] = \nu$. "
NORMALS = r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$"
EXOGENOUS = "The mean $E[X]$ is finite. Let $E[u | X] = 0$"
SAMPLE = r"Let $X_1, \dots, X_n \sim N(\mu, \sigma^2)$. "


def last_outcome(words, statement):
    return page_outcomes(f"{words} Then $$q = {statement}$$")[-1]


@pytest.mark.parametrize(("words", "left", "true", "false"), SET_UPS)
def test_a_set_up_in_words_decides_the_step(words, left, true, false):
    assert [last_outcome(words, f"{left} = {right}") for right in (true, false)] == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("words", "statement"),
    [
        (MEANS, "Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)"),
        (MEANS, r"Cov(X, Y) = E[XY] - \mu \nu"),
        (MEANS + "Assume that $X$ and $Y$ are independent.", r"E[XY] = \mu \nu"),
        (NORMALS + ".", "Var(X + Y) = 2"),
        (EXOGENOUS + ".", "E[X^2 u] = 0"),
        (r"Let $e_i \sim N(0, 1)$, and $c$ the sample covariance between $x$ and $y$.", r"E[\sum_{i=1}^n e_i^2] = n"),
        (EXOGENOUS + " and $Var(u | X) = s^2$.", "E[X^2 u^2] = E[X^2] s^2"),
        (NORMALS + ", with $Cov(X, Y) = 0$.", "Var(X + Y) = 2"),
        ("Let $T = 2 a$.\n\n# Later\n\nTake $T \\sim N(0, 1)$.", "Var(T) = 1"),
        (r"Let $X \sim N(0, 1)$ be independent of $Y$.", "Var(X + Y) = 1 + Var(Y)"),
        ("Take independent random variables $X$ and $Y$.", "E[XY] = E[X] E[Y]"),
        (SAMPLE, r"Var(\bar X) = Var(X) / n"),
        (SAMPLE + r"Let $Y_1, \dots, Y_m \sim N(0, 1)$.", r"Var(\bar X - \bar Y) = \sigma^2 / n + 1 / m"),
        (r"Let $y = \beta x + u$ with $E[u | x] = 0$.", r"Cov(x, y) = \beta Var(x)"),
        (r"Let $X \sim Bin(n, p)$.", "E[X] = n p"),
    ],
)
def test_what_the_words_warrant_holds(words, statement):
    assert last_outcome(words, statement) == "holds"


@pytest.mark.parametrize(
    ("words", "statement"),
    [
        (MEANS, "Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)"),
        (MEANS, "Var(X + Y) = Var(X) + Var(Y)"),
        (NORMALS + ".", "Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)"),
        (NORMALS + " be perfectly correlated.", "Var(X + Y) = 4"),
        *(
            (NORMALS + words, f"Var(X - Y) = {value}")
            for words in (
                ", with $Cov(X, Y) = 1/2$.",
                ". Their joint law has $Corr(X, Y) = 1/2$.",
                ", with $E[XY] = 1/2$.",
                " have covariance $1/2$.",
                ", where $Y$ is a noisy copy of $X$.",
            )
            for value in (1, 2)
        ),
        (NORMALS + " be correlated.", "Var(X + Y) = 2"),
        ("If $X$ and $Y$ are independent, then $E[XY] = E[X] E[Y]$.", "Var(X - Y) = Var(X) + Var(Y)"),
        (r"Let $y = \beta x + u$ with $E[u] = 0$.", r"Cov(x, y) = \beta Var(x)"),
        (r"Let $X_1, \dots, X_n$ be independent.", r"Var(\sum_{i=1}^n X_i) = \sum_{i=1}^n Var(X_i)"),
        (r"Let $X_1, \dots, X_n \sim N(0, 1)$ be exchangeable.", r"Var(\sum_{i=1}^n X_i) = n"),
        (SAMPLE, "Cov(X_i, X_j) = 0"),
        (EXOGENOUS + ".", "E[X^2 u^2] = E[X^2] E[u^2]"),
        (EXOGENOUS + " and $Var(u | X) = s^2$.", "E[X^2 u^4] = E[X^2] E[u^4]"),
        (r"Let $X \sim N(0, 1)$, and let $Y$ be any random variable.", "E[XY] = E[X] E[Y]"),
        (r"Let $\varepsilon \sim N(0, I)$.", r"E[\hat{y}^T \varepsilon] = 0"),
        ("Let $X$ and $Y$ be independent, and $Z$ another random variable.", "E[XZ] = E[X] E[Z]"),
        ("Suppose $X$ is independent of $Y$ but not of $Z$.", "E[XZ] = E[X] E[Z]"),
        ("Both $X$ and $Y$ are independent of $Z$.", "E[XY] = E[X] E[Y]"),
        ("Regress $Y$ on the independent variable $X$.", "E[XY] = E[X] E[Y]"),
        ("Let $X$ and $Y$ be conditionally independent.", "E[XY] = E[X] E[Y]"),
        ("Let $C$ be the cross-covariance matrix.", "x^T C y = y^T C x"),
        ("Here $z$ is a quantile of the $N(0, 1)$ distribution.", "E[z] = z"),
        (r"Here $F$ is a normal distribution with mean $0$ and variance $1$.", "E[F^2] = 1"),
        (r"The average $Z$ is approximately standard normal.", "E[Z^4] = 3"),
    ],
)
def test_what_the_words_leave_open_is_undecided(words, statement):
    assert last_outcome(words, statement) == "undecided"


def test_the_law_of_a_sample_mean_is_a_claim():
    assert page_outcomes(SAMPLE + r"Then $$\bar X \sim N(\mu, \sigma^2 / n)$$") == ["holds"]
    assert page_outcomes(SAMPLE + r"Then $$\bar X \sim N(\mu, \sigma^2)$$") == ["refuted"]


def test_a_counterexample_meets_what_an_apposition_states():
    text = r"The prior is $P$, a positive definite matrix. $$q = (P^{-1} x)^T = x^T P$$"
    (result,) = results_of(page(text))
    assert any("positive definite" in words for words in result.inferred)
