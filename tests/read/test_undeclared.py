"""Notes with no declarations: slips are found, and what may only be unsaid is not called a slip."""

import pytest
from read.reading_support import page, page_outcomes, results_of

from derive.read import read_documents
from derive.read.draft import draft_context

MODEL = (
    "Take the model $y = X\\beta + \\varepsilon$ with $\\varepsilon \\sim N(0, \\sigma^2 I_n)$ "
    "and an $n \\times p$ matrix $X$.\n\n"
)
ESTIMATE = "Define $\\hat\\beta = (X^T X)^{-1} X^T y$.\n\n"


def chain(*sides):
    return "$$\\begin{aligned} " + sides[0] + " &= " + " \\\\ &= ".join(sides[1:]) + " \\end{aligned}$$\n"


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        (MODEL + ESTIMATE + "Then $E[\\hat\\beta] = \\beta$.", ["holds"]),
        (MODEL + ESTIMATE + "Then $Var(\\hat\\beta) = \\sigma^2 X^T X$.", ["refuted"]),
        (MODEL + "We claim that $E[\\hat\\beta] = \\beta$.\n\n" + ESTIMATE, ["holds"]),
        (MODEL + "Let $L(\\beta) = \\|y - X\\beta\\|^2$. Then $\\nabla L(\\beta) = 2 X^T (X\\beta - y)$.", ["holds"]),
        (chain("Q", "(y - Xb)'(y - Xb)", "y'y - 2 b'X'y + b'X'Xb"), ["holds"]),
        (chain("Q", "(y - Xb)'(y - Xb)", "y'y - b'X'y + b'X'Xb"), ["refuted"]),
        (chain("Q", "(y - Xb)^T (y - Xb)", "y^T y - 2 b^T X^T y + b X^T X b"), ["ill-formed"]),
        ("Let $A$ be a symmetric matrix.\n\n" + chain("q", "x^T A y", "y^T A x"), ["holds"]),
        (
            "Let $X$ be a random vector with mean $\\mu$ and covariance $C$. Then $E[X X^T] = C + \\mu \\mu^T$.",
            ["holds"],
        ),
        ("Suppose $E[u] = 0$ and $E[u u^T] = C$. Then $E[u^T A u] = tr(A C)$.", ["holds"]),
        ("$$X \\sim \\mathrm{Poisson}(\\lambda)$$\n\nSo $$E(X^2) = \\lambda^2$$", ["refuted"]),
        ("$$Var(aX + Y) = a^2 Var(X) + Var(Y) + 2 a Cov(X, Y)$$", ["holds"]),
        ("$$\\sum_{i=1}^n (x_i - \\bar x) = 0$$", ["holds"]),
        ("The SVD is $X = U D V^T$, so $$X^T X = V D^2 V^T$$", ["holds"]),
        ("Since $Q^T Q = I$, we have $$\\|Q x\\|^2 = x^T x$$", ["holds"]),
        ("$$x \\sim N(m, C) \\Rightarrow A x \\sim N(A m, A C A^T)$$", ["holds"]),
        ("$$\\det \\begin{pmatrix} A & B \\\\ C & D \\end{pmatrix} = \\det(D) \\det(A - B D^{-1} C)$$", ["holds"]),
    ],
)
def test_decided(text, outcomes):
    assert page_outcomes(text) == outcomes


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (chain("q", "x^T V y", "y^T V x"), "holds if V is symmetric"),
        (chain("q", "x^T Q^T Q x", "x^T x + 0 \\cdot tr(Q)"), "orthonormal"),
        ("$$A B = B A$$", "holds if"),
        ("$$x^T y = 0$$", "one side"),
        (chain("v", "\\frac{1}{n} \\sum_{i=1}^n x_i^2", "s^2"), "one side"),
        ("The columns of $X$ are centred.\n\n" + chain("m", "1_n^T X b", "2 \\cdot 1_n^T X b"), "says more of X"),
        (
            chain(
                "t",
                "\\sum_{i=1}^k \\sum_{j=1}^k \\mathbf{u}_i^T \\mathbf{u}_j",
                "\\sum_{i=1}^k \\mathbf{u}_i^T \\mathbf{u}_i",
            ),
            "orthonormal",
        ),
        ("Let $P = X X^{+}$. Then $P u = u$ for all $u \\in \\mathrm{im}(X)$.", "u lies in a set"),
        ("$$\\frac{dL}{dw} = \\frac{dL}{dz} \\frac{dz}{dw}$$", "depends on"),
        ("$$E[X Y] = E[X] E[Y]$$", "independent"),
    ],
)
def test_what_may_be_unsaid_is_undecided(text, why):
    result = results_of(page(text))[-1]
    assert result.verdict == "undecided"
    assert why in result.reason


def test_a_result_shows_what_was_inferred():
    [result] = results_of(page(MODEL + ESTIMATE + "Then $E[\\hat\\beta] = \\beta$."))
    assert "X \\in \\mathbb{R}^{n \\times p}" in result.inferred


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (chain("s", "\\sum_{i=1}^n x_i y_i", "\\sum_{i=1}^n y_i x_j"), "index j is free"),
        (chain("s", "(a + b)^2", "a^2 + 2 a b + c^2"), "c is used only once"),
        ("$$(a + b = c$$", "unbalanced"),
        (
            chain(
                "q",
                "\\|y - X b\\|^2",
                "(y - X b)^T (y - X b)",
                "y^T y - 2 y^T X b + b^T X^T X b",
                "y^T y - 2 b^T X y + b^T X^T X b",
            ),
            "forces X to be square",
        ),
    ],
)
def test_warning(text, warning):
    assert any(warning in note.message for note in page(text).notes)


def test_a_draft_declares_what_is_stated_and_only_suggests_what_is_guessed(tmp_path):
    notes, context = tmp_path / "notes.md", tmp_path / "notes.derive"
    notes.write_text("Let $A$ be an $n \\times n$ matrix.\n\n$$x^T A x = x^T A^T x$$\n\n$$A^2 = A A^T$$\n")
    context.write_text(draft := draft_context(notes))
    assert "\nlet A \\in \\mathbb{R}^{n \\times n}\n" in draft
    assert "\n% let x \\in \\mathbb{R}^n\n" in draft
    assert [result.verdict for result in results_of(read_documents([notes], context))] == ["proved", "refuted"]
