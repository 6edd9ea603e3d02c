"""What the text around a step lends to it, for how long, and when a doubt gives way."""

import pytest
from read.reading_support import page, page_outcomes, results_of, roles

from derive.model.source import Edit

NORMAL = r"Let $X \sim N(\mu, \sigma^2)$. "
NOISE = (
    r"The model is $y = X\beta + \varepsilon$, with $E[\varepsilon | X] = 0$, $Var(\varepsilon | X) = \sigma^2 I_n$. "
)
BLOCKS = (
    r"Let $C$ be a covariance matrix. Write $$C = \begin{pmatrix} C_{11} & C_{12} \\ C_{21} & C_{22} \end{pmatrix}$$"
)


@pytest.mark.parametrize(
    ("setting", "true", "false"),
    [
        (NORMAL, r"E[X^2] = \int_{\mathcal{X}} x^2 f_X(x) dx", r"E[X^2] = \int_{\mathcal{X}} x f_X(x) dx"),
        (
            r"Let $X \sim \mathrm{Gam}(a, b)$. ",
            r"\int_{-\infty}^{\infty} x \, \mathrm{Gam}(x; a, b) dx = a/b",
            r"\int_{-\infty}^{\infty} x \, \mathrm{Gam}(x; a, b) dx = a/b^2",
        ),
        (
            r"Let $X \sim \mathrm{Poiss}(\lambda)$. ",
            r"\sum_{x \in \mathcal{X}} x f_X(x) = \lambda",
            r"\sum_{x \in \mathcal{X}} x f_X(x) = 2 \lambda",
        ),
        ("", r"s = \sum_{x \in \{0, 1\}} (a + x) = 2a + 1", r"s = \sum_{x \in \{0, 1\}} (a + x) = a + 1"),
        ("", r"\int_0^a x^2 dx = \left[ \frac{x^3}{3} \right]_0^a", r"\int_0^a x^2 dx = \frac{x^3}{2} \Big|_0^a"),
        ("", r"\left. \frac{d}{dt} e^{a t} \right|_{t=0} = a", r"\left. \frac{d}{dt} e^{a t} \right|_{t=0} = 2 a"),
        (NOISE, r"E[\varepsilon \varepsilon' | X] = \sigma^2 I_n", r"E[\varepsilon' \varepsilon | X] = \sigma^2"),
        (r"Let $h \sim N(h; m, C)$. ", r"E[A h] = A m", r"E[A h] = 2 A m"),
        (r"The prior is $p(w) = N(w | m, C)$. ", r"E[w] = m", r"E[w] = -m"),
        (
            r"Put $\log L(b) = -n b^2$. ",
            r"\frac{d}{db} \log L(b) = -2 n b",
            r"\frac{d}{db} \log L(b) = -n b",
        ),
        (
            r"Put $a_{ij} = u_i u_j$. ",
            r"s = \sum_{i=1}^n \sum_{j=1}^n a_{ij} = (\sum_{i=1}^n u_i)^2",
            r"s = \sum_{i=1}^n \sum_{j=1}^n a_{ij} = \sum_{i=1}^n u_i^2",
        ),
        (
            r"The SVD is $\underset{n \times p}{X} = U \underset{p \times p}{D} V'$. ",
            r"t = tr(D^2) = \sum_{i=1}^p d_i^2",
            r"t = tr(D^2) = \sum_{i=1}^p d_i^3",
        ),
        (
            BLOCKS,
            r"s = u^T C_{12} v + v^T C_{21} u = 2 u^T C_{12} v",
            r"s = u^T C_{12} v + v^T C_{21} u = u^T C_{12} v",
        ),
        (
            "",
            r"K = (A \otimes B) (C \otimes D) = (A C) \otimes (B D)",
            r"K = (A \otimes B) (C \otimes D) = 2 (A C) \otimes (B D)",
        ),
        (
            r"Let $\mathbf{w}$ be a row vector. ",
            r"s = \|\mathbf{w}\|^2 = \mathbf{w} \mathbf{w}^T",
            r"s = \|\mathbf{w}\|^2 = 2 \mathbf{w} \mathbf{w}^T",
        ),
        (
            r"Let $X \sim \mathrm{Poiss}(\lambda)$, and $\ell(\lambda) = X \log \lambda - \lambda$. ",
            r"\frac{d \ell(\lambda)}{d \lambda} = X / \lambda - 1",
            r"\frac{d \ell(\lambda)}{d \lambda} = X / \lambda + 1",
        ),
        (NORMAL, r"h(X) = -E[\ln p(x)]", r"h(X) = E[\ln p(x)]"),
        (NORMAL, r"s = E(a X) + E(\mu) = a E(X) + \mu", r"s = E(a X) + E(\mu) = a E(X) - \mu"),
        (
            "",
            r"-\log N(x | m, s^2) = \frac{(x - m)^2}{2 s^2} + \text{const} = \frac{x^2 - 2 x m}{2 s^2} + \text{const}",
            r"-\log N(x | m, s^2) = \frac{(x - m)^2}{2 s^2} + \text{const} = \frac{x^2 - x m}{2 s^2} + \text{const}",
        ),
        ("", r"s = Tr X'AX = tr AXX'", r"s = Tr X'AX = 2 tr AXX'"),
        ("", r"s = (X^{'} X)^{'} = X' X", r"s = (X^{'} X)^{'} = 2 X' X"),
        (
            r"Put $\Lambda = \mathrm{diag}(\lambda_1, \dots, \lambda_n)$. ",
            r"s = \det \Lambda = \prod_{i=1}^n \lambda_i",
            r"s = \det \Lambda = \sum_{i=1}^n \lambda_i",
        ),
        (
            r"Let $z \sim N(0, I_n)$. ",
            r"E[z] = \begin{pmatrix} 0 \\ \vdots \\ 0 \end{pmatrix}",
            r"E[z] = \begin{pmatrix} 1 \\ \vdots \\ 1 \end{pmatrix}",
        ),
        (
            "",
            r"s = \prod_{i=1}^n (c y_i) \, b = c^n \prod_{i=1}^n (y_i) \, b",
            r"s = \prod_{i=1}^n (c y_i) \, b = c \prod_{i=1}^n (y_i) \, b",
        ),
        (
            r"Let $s(b) = \|y - X b\|^2$ and $\hat{b} = \arg\min s(b)$. ",
            r"X^T X \hat{b} = X^T y",
            r"v = X^T X \hat{b} = 2 X^T y",
        ),
        (NORMAL, r"Corr(X, 2X + 1) = 1", r"Corr(X, 1 - X) = 1"),
        ("", r"s = (a + b)^2 = \dots = a^2 + 2ab + b^2", r"s = (a + b)^2 = \dots = a^2 + ab + b^2"),
    ],
)
def test_a_step_and_its_false_twin(setting, true, false):
    assert page_outcomes(f"{setting}\n\nThen $${true}$$")[-1] == "holds"
    assert page_outcomes(f"{setting}\n\nThen $${false}$$")[-1] == "refuted"


def test_a_step_inside_an_integral_over_a_set_is_proved_but_never_refuted():
    start = r"$$J = \int_A c \, (x + 1)^2 g(x) \, dx = c \int_A "
    assert page_outcomes(start + r"(x^2 + 2x + 1) g(x) \, dx$$") == ["holds"]
    assert page_outcomes(start + r"(x^2 + 1) g(x) \, dx$$") == ["undecided"]
    assert page_outcomes(r"$$J = \int_A x \, g(x) \, dx = x \int_A g(x) \, dx$$") == ["undecided"]
    assert page_outcomes(r"Let $h(i) = \sum_{j \ne i} a_j$. Then $$h(1) = h(2)$$") == ["undecided"]


def test_a_step_may_rest_on_an_earlier_condition_but_not_on_a_mistaken_identity():
    condition = r"We know that $$A u = \lambda u$$ Then $$s = v^T A u = \lambda v^T u$$"
    first, second = results_of(page(condition))
    assert (first.verdict, second.verdict) == ("undecided", "proved")
    assert r"given Au = \lambda u" in second.inferred
    assert "holds" not in page_outcomes(r"We know that $$(AB)^T = A^T B^T$$ Then $$s = x^T (AB)^T x = x^T A^T B^T x$$")


def test_a_special_case_ends_with_its_section():
    example = "# One\n\nFor example, take $W = 2 I_n$.\n\n# Two\n\n$$s = x^T W x = 2 x^T x$$"
    assert page_outcomes(example) == ["undecided"]


def test_a_description_does_not_revive_an_old_definition():
    text = "# One\n\nLet $v = a - b$.\n\n# Two\n\nFor the vector $v$ we have $$s = v^T v = \\|v\\|^2$$"
    [claim] = page(text).claims
    assert [symbol.name for symbol in claim.reading.goals[0].free if not symbol.shape.is_scalar] == ["v"]


@pytest.mark.parametrize(
    "text",
    [
        r"$$\frac{d}{dx_k} (x^T A x) = \frac{d}{dx_k} x_i A_{ij} x_j$$",
        r"$$s = u^T u = \|u\|^2 > 0$$",
        r"$$s = \sum_{i,j} c_i c_j u_i^T u_j = \sum_i c_i^2 u_i^T u_i$$ as $u_i^T u_j = 0$ if $i \ne j$.",
        r"Let $g(X) = X^T$ for a matrix $X$. Then $$Z = g^{-1}(Y) = Y^T$$",
        r"$$s = \sum_{i=1}^n |w_i| x_i^2 = \sum_{i=1}^n w_i x_i^2$$",
        r"$$y = f(x) = w^T x + b$$ If we append a one to $x$, then $$y = f(x) = w^T x$$",
        r"In the model $y = x' \beta + e$ we need $$E[x x'] = 0$$",
        r"Take $$f(x, y) = x^2 + y^2 + 2xy$$ Compare $$f(x, y) = x^2 - y^2 + 2xy$$",
        r"Let $f(t) = |t|$. The case $t < 0$ is next. Then $$\frac{d}{dt} f(t) = -1$$",
        r"Let $W$ be a symmetric matrix. $$V^{-1} = W^T W \Leftrightarrow W = V^{-1/2}$$",
    ],
)
def test_what_may_be_meant_is_no_slip(text):
    outcomes = page_outcomes(text)
    assert "undecided" in outcomes and not {"refuted", "ill-formed"} & set(outcomes)


def test_a_near_miss_is_a_slip_although_the_text_leaves_a_doubt():
    doubt = "The columns of $X$ are centred.\n\n$$s = (y - X b)^T (y - X b) = "
    assert page_outcomes(doubt + "y^T y + 2 b^T X^T y + b^T X^T X b$$") == ["refuted"]
    assert page_outcomes(doubt + "y^T y + b^T X^T X b$$") == ["undecided"]


def test_a_design_matrix_is_not_taken_for_square():
    residual = r"Let $\hat{e} = y - X (X^T X)^{-1} X^T y$. Then "
    assert page_outcomes(residual + r"$$X^T \hat{e} = 0$$") == ["holds"]
    assert page_outcomes(residual + r"$$X \hat{e} = 0$$") != ["holds"]


def test_a_moment_of_a_declared_entry_is_a_claim():
    wishart = r"<!-- derive: let W \sim \mathcal{W}(n, I_d) -->" + "\n\n"
    assert page_outcomes(wishart + r"$Var(W_{11}) = 2n$, and not so: $Var(W_{11}) = n$") == ["holds", "refuted"]


def test_a_new_name_at_the_end_of_a_chain_is_defined_by_it():
    text = r"$$(X^T X)^{-1} X^T y = \hat\beta$$ Then $$X^T X \hat\beta = X^T y$$"
    assert (roles(text), page_outcomes(text)) == (["definition"], ["holds"])


def test_a_fix_of_a_left_side_does_not_resume_the_old_chain():
    text = r"$$a^2 - b^2 = (a - b)(a + b)$$ So $$a^2 - b^2 = (a + b)(a - b)$$"
    claim = page(text).claims[1]
    edited = claim.edited([Edit(claim.left[0], claim.left[0], "2")])
    assert not any(reading.fallback for reading in edited.alternatives())


def test_a_later_condition_does_not_replace_the_one_that_a_claim_stands_under():
    text = r"If $t > c$, then $\lim_{x \to \infty} e^{x (t - c)} = \infty$, and so it diverges for $t \ge c$."
    assert page_outcomes(text) == ["holds"]


@pytest.mark.parametrize(
    "text",
    [
        # Only a square X would make the residual vanish.
        r"Let $\hat{e} = y - X (X^T X)^{-1} X^T y$. $$s = n + \hat{e}^T \hat{e} = n - \hat{e}^T \hat{e}$$",
        r"Let $t = 1/s^2$ and $g(b, t) = t \, e^{-t b^2}$. Then $$g(b, t) \propto t^2 e^{-t b^2}$$",
        r"Let $B(\hat{u}) := 2 \hat{u}$. Then $B(\hat{v}) = 0$, and $$s = B(\hat{u}) + 1 = 2 B(\hat{u}) + 1$$",
        # Only a 1×1 U would let the shapes fit.
        r"Let $\mathbf{U}$ be invertible. $$s = \|\mathbf{U}^T \mathbf{v}^T\| = \|\mathbf{U}^T \mathbf{v}\|$$",
        # The subscript keeps the mean off t.
        r"Let $t \sim N(0, 1)$ and $d^{(i)} \sim N(0, 1)$ for $i = 1, \dots, n$. "
        r"$$s = E_d[\sum_{i=1}^n (1 - t + d^{(i)})^2] = E_d[\sum_{i=1}^n (1 + t + d^{(i)})^2]$$",
    ],
)
def test_no_far_fetched_reading_makes_a_slip_hold(text):
    assert page_outcomes(text)[-1] != "holds"
