"""Steps that rest on words, on rounding or on a vanishing term are not slips; the same steps without that are."""

from pathlib import Path

import pytest
from read.reading_support import formula_outcomes, page, page_outcomes, results_of

PASSAGES = Path(__file__).with_name("meant_as_true.txt").read_text().splitlines()[1:]


@pytest.mark.parametrize("text", PASSAGES)
def test_a_passage_that_is_right_raises_no_alarm(text):
    results = results_of(page(text))
    assert not [result.statement for result in results if result.verdict.fails or "internal error" in result.reason]


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("We get", "refuted"),
        ("By the product rule,", "refuted"),
        ("The result is given by", "refuted"),
        ("By orthogonality,", "undecided"),
        ("Ignoring constants,", "undecided"),
        ("Assume that all vectors are centred. Then", "undecided"),
    ],
)
def test_only_a_reason_that_may_add_an_assumption_excuses(words, outcome):
    assert page_outcomes(words + r" $$q = (a + b)^T (a + b) = a^T a + b^T b$$") == [outcome]


def test_a_reason_does_not_excuse_a_near_miss():
    text = r"By orthogonality, $$q = (a + b)^T (a + b) = a^T a - 2 a^T b + b^T b$$"
    assert page_outcomes(text) == ["refuted"]


def test_a_reason_does_not_excuse_declared_names():
    text = r"<!-- derive: let a, b \in \mathbb{R} -->" + "\n\nIgnoring constants, $$(a + b)^2 = a^2 + b^2$$"
    assert page_outcomes(text) == ["refuted"]


@pytest.mark.parametrize(
    "step",
    ["Var(X) = E[X^2] + E[X]^2", r"\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 + n \bar x^2"],
)
def test_zero_means_do_not_excuse_a_slip_in_the_term_of_a_mean(step):
    assert page_outcomes(f"So $$q = {step}$$") == ["refuted"]


def test_a_dropped_term_is_named():
    (result,) = results_of(page(r"So $$q = a^T a + 2 a^T b + b^T b = a^T a + b^T b$$"))
    assert result.reason == r"it fails as read, but 2 a^\top b may be 0"


@pytest.mark.parametrize(("value", "outcome"), [("0.693", "undecided"), ("0.69", "undecided"), ("0.639", "refuted")])
def test_prose_may_round(value, outcome):
    assert page_outcomes(rf"Numerically, $$q = \ln 2 = {value}$$") == [outcome]


def test_decimals_are_exact_in_a_formula_alone_and_beside_declarations():
    assert formula_outcomes(r"\ln 2 = 0.693", []) == ["refuted"]
    assert page_outcomes(r"<!-- derive: let x \in \mathbb{R} -->" + "\n\nSo $$\\ln 2 = 0.693$$") == ["refuted"]


@pytest.mark.parametrize("formula", ["10,000 / 2 = 5000", r"2 \cdot 5000 = 10,000", r"0{,}5 \cdot 2 = 1"])
def test_a_number_with_a_comma_is_not_half_read(formula):
    assert formula_outcomes(formula, []) == ["undecided"]


def test_a_differential_is_not_read_as_a_factor():
    assert page_outcomes(r"So $$q = d(x^2) = x \, dx$$") == ["undecided"]
    assert page_outcomes(r"So $$q = d(d + 1) = d^2 + d$$") == ["holds"]


def test_words_far_from_a_step_are_no_excuse():
    text = "Ignoring constants " + "and going on " * 50 + r"$$q = (a + b)^T (a + b) = a^T a + b^T b$$"
    assert page_outcomes(text) == ["refuted"]
