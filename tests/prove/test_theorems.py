"""Each cited theorem: a claim that the prover derives from it, confirmed by the evaluator, which shares no code."""

import pytest
from prove.goals import DESIGN, POSITIVES, SQUARES, VECTORS, goal

from derive.model.results import Proof
from derive.prove import prove
from derive.prove.rules.theorems import Theorem
from derive.refute import probe

DEFINITE = r"P, S \in \mathbb{R}^{n \times n} is positive definite"
INVERTIBLE = r"A, B \in \mathbb{R}^{n \times n} is invertible"
GAUSSIAN = (DEFINITE, VECTORS, r"x \sim \mathcal{N}(u, P)")
SCALARS = (POSITIVES, r"g \sim \mathcal{N}(0, a)", r"h \sim \mathcal{N}(0, 1)")
CHI = (r"n, k \in \mathbb{N}", POSITIVES, r"Q \sim \chi^2(n)", r"R \sim \chi^2(k)")
WISHART = (r"k \in \mathbb{N}", DEFINITE, VECTORS, "assume k > n + 3", r"W \sim \mathcal{W}(k, P)")
COUNT = (*CHI[:2], r"K \sim \mathrm{Binomial}(n, 1/3)")
ROWS = (POSITIVES, r"Z \in \mathbb{R}^{n \times d} has rows \mathcal{N}(0, I_d)")

CLAIMS = [
    (Theorem.SHERMAN_MORRISON, r"(I + u v^\top)^{-1} u = \frac{u}{1 + v^\top u}", VECTORS),
    (Theorem.SCHUR, r"\det \begin{pmatrix} A & B \\ I & 0 \end{pmatrix} = \det(A) \det(-A^{-1} B)", INVERTIBLE),
    (Theorem.SYLVESTER, r"\det(I + A B) = \det(I + B A)", SQUARES),
    (Theorem.PENROSE, r"A^\top A A^{+} = A^\top", SQUARES),
    (Theorem.KRONECKER, r"(A \otimes B) \operatorname{vec}(A) = \operatorname{vec}(B A A^\top)", SQUARES),
    (Theorem.SPECTRAL, r"P + P^{-1} \succeq 2 I", DEFINITE),
    (Theorem.JACOBI, r"\nabla_A \det(A) = \det(A) A^{-\top}", INVERTIBLE),
    (Theorem.LHOPITAL, r"\lim_{s \to 0} \frac{1 - \cos(a s)}{s^2} = a^2/2", POSITIVES),
    (Theorem.CONVEX_MINIMUM, r"\arg\min_v (v^\top P v - 2 u^\top v) = P^{-1} u", DEFINITE, VECTORS),
    (Theorem.CONVEX_MINIMUM, r"\arg\min_{t > 0} (a t + b / t) = \sqrt{b / a}", POSITIVES),
    (Theorem.FAULHABER, r"\sum_{i=1}^n i^4 = n (n+1) (2n+1) (3n^2+3n-1) / 30", *CHI[:1]),
    (Theorem.GEOMETRIC, r"\sum_{k=1}^\infty k^2 (1 + a)^{-k} = (1 + a)(2 + a) / a^3", POSITIVES),
    (Theorem.EXPONENTIAL_SERIES, r"\sum_{k=0}^\infty k^2 \frac{a^k}{k!} = (a^2 + a) e^a", POSITIVES),
    (Theorem.BINOMIAL, r"\sum_{i=0}^n i \binom{n}{i} a^i = n a (1 + a)^{n-1}", *CHI[:2]),
    (Theorem.ANTIDERIVATIVE, r"\int_0^b x e^{-a x} dx = (1 - (1 + a b) e^{-a b}) / a^2", POSITIVES),
    (
        Theorem.GAUSSIAN_INTEGRAL,
        r"\int_{-\infty}^{\infty} x^2 e^{-x^2 + 2 a x} dx = \sqrt{\pi} (a^2 + 1/2) e^{a^2}",
        POSITIVES,
    ),
    (Theorem.GAMMA_INTEGRAL, r"\int_0^\infty x^a e^{-b x^2} dx = \frac{\Gamma((a+1)/2)}{2 b^{(a+1)/2}}", POSITIVES),
    (Theorem.BETA_INTEGRAL, r"\int_0^1 x^a (1 - x)^2 dx = \frac{2}{(a+1)(a+2)(a+3)}", POSITIVES),
    (
        Theorem.TWO_MOMENTS,
        r"\mathbb{E}[x^\top S x] = \operatorname{tr}(S P) + u^\top S u",
        *(DEFINITE, VECTORS, r"x \in \mathbb{R}^n is random with mean u and covariance P"),
    ),
    (Theorem.STEIN, r"\operatorname{Var}(x^\top S x) = 2 \operatorname{tr}(S P S P) + 4 u^\top S P S u", *GAUSSIAN),
    (Theorem.STEIN, r"\mathbb{E}[Z Z^\top Z Z^\top] = d (n + d + 1) I", *ROWS),
    (Theorem.GAUSSIAN_TILT, r"\mathbb{E}[g^2 e^{g}] = (a + a^2) e^{a/2}", *SCALARS),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[Q^2 / R] = \frac{n (n + 2)}{k - 2}", *CHI, "assume k > 2"),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[|g|^3] = 2 a \sqrt{2 a / \pi}", *SCALARS),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[N^3] = a^3 + 3 a^2 + a", POSITIVES, r"N \sim \mathrm{Poisson}(a)"),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[K^2] = n (n + 2) / 9", *COUNT),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[U^3] = a^3 / 4", POSITIVES, r"U \sim \mathrm{Uniform}(0, a)"),
    (
        Theorem.SCALAR_MOMENTS,
        r"\mathbb{E}[V^2] = \frac{a (a+1)}{(a+b)(a+b+1)}",
        POSITIVES,
        r"V \sim \mathrm{Beta}(a, b)",
    ),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[T^4] = \frac{3 (n+4)^2}{n (n+2)}", CHI[0], r"T \sim t_{n+4}"),
    (Theorem.SCALAR_MOMENTS, r"\mathbb{E}[V] = \frac{k + 2}{k}", CHI[0], r"V \sim F(n, k + 2)"),
    (Theorem.WISHART_MOMENTS, r"\mathbb{E}[W S W] = k (k + 1) P S P + k \operatorname{tr}(S P) P", *WISHART),
    (Theorem.INVERSE_WISHART, r"\mathbb{E}[W^{-1}] = P^{-1} / (k - n - 1)", *WISHART),
    (
        Theorem.INVERSE_WISHART,
        r"\mathbb{E}[W^{-1} P W^{-1}] = \frac{k - 1}{(k - n)(k - n - 1)(k - n - 3)} P^{-1}",
        *WISHART,
    ),
    (
        Theorem.GAUSSIAN_CONDITIONING,
        r"\mathbb{E}[g^2 \mid g + h] = \frac{a}{a+1} + \frac{a^2 (g+h)^2}{(a+1)^2}",
        *SCALARS,
    ),
    (Theorem.TOWER, r"\mathbb{E}[\mathbb{E}[g^2 \mid g + h]] = a", *SCALARS),
    (Theorem.GAUSSIAN_AFFINE, r"S x + v \sim \mathcal{N}(S u + v, S P S)", *GAUSSIAN),
    (Theorem.COCHRAN, r"(x - u)^\top P^{-1} (x - u) \sim \chi^2_n", *GAUSSIAN),
    (Theorem.GAMMA_SUM, r"Q + R \sim \chi^2_{n + k}", *CHI),
    (Theorem.WISHART_LAW, r"S W S \sim \mathcal{W}(k, S P S)", *WISHART),
    (Theorem.WISHART_RATIO, r"\frac{u^\top P^{-1} u}{u^\top W^{-1} u} \sim \chi^2_{k - n + 1}", *WISHART),
    (Theorem.RATIO_LAWS, r"\frac{Q}{Q + R} \sim \mathrm{Beta}(n/2, k/2)", *CHI),
    (
        Theorem.SAMPLE_SUM,
        r"N + M \sim \mathrm{Poisson}(a + b)",
        *(POSITIVES, r"N \sim \mathrm{Poisson}(a)", r"M \sim \mathrm{Poisson}(b)"),
    ),
    (Theorem.CHERNOFF, r"\mathbb{P}(|g| \ge t) \le 2 \exp(-\frac{t^2}{2 a})", *SCALARS),
    (Theorem.HOEFFDING, r"\mathbb{P}(K \le n / 3 - t) \le \exp(-2 t^2 / n)", *COUNT),
    (Theorem.BERNSTEIN, r"\mathbb{P}(K \ge n / 3 + t) \le \exp(-\frac{t^2 / 2}{2 n / 9 + 2 t / 9})", *COUNT),
    (Theorem.NORMS, r"|u^\top v| \le \|u\|_1 \|v\|_\infty", VECTORS),
    (Theorem.RANKS, r"\operatorname{rank}(A B) \le \operatorname{rank}(A)", SQUARES),
    (Theorem.MARKOV, r"\mathbb{P}(Q \ge t) \le n / t", *CHI),
    (Theorem.CHEBYSHEV, r"\mathbb{P}(Q \ge n + t) \le 2 n / t^2", *CHI),
    (
        Theorem.JENSEN,
        r"\mathbb{E}[\operatorname{tr}((Z^\top Z)^{-1})] \ge d / n",
        r"Z \in \mathbb{R}^{n \times d} has rows with second moment I_d",
    ),
    (
        Theorem.BERNSTEIN,
        r"\mathbb{P}(\lambda_{\max}(I - Z^\top Z / n) \ge t) \le d \exp(-\frac{n t^2 / 2}{d + 1 + t / 3})",
        *ROWS,
    ),
    (Theorem.CAUCHY_SCHWARZ, r"(u^\top v)^2 \le (u^\top P u) (v^\top P^{-1} v)", DEFINITE, VECTORS),
    (Theorem.RAYLEIGH, r"\lambda_{\max}(P + S) \le \lambda_{\max}(P) + \lambda_{\max}(S)", DEFINITE),
    (Theorem.LOEWNER, r"(P + S)^{1/2} \succeq P^{1/2}", DEFINITE),
    (Theorem.TANGENTS, r"a \log(a / b) \ge a - b", POSITIVES),
    (Theorem.LOG_DETERMINANT, r"\log\det(I + X^\top X) \le \operatorname{tr}(X^\top X)", DESIGN),
    (Theorem.SUBSTITUTION, r"\int_0^\infty e^{-(x/b)^a} dx = b \Gamma(1 + 1/a)", POSITIVES),
    (Theorem.LOGARITHMIC_SERIES, r"\sum_{k=1}^\infty \frac{1}{k (2 + a)^k} = \log\frac{2 + a}{1 + a}", POSITIVES),
    (Theorem.BINOMIAL, r"\sum_{k=0}^\infty \frac{k \Gamma(k + a)}{k! 3^k} = \frac{a \Gamma(a)}{2} (3/2)^a", POSITIVES),
    (Theorem.INDUCTION, r"\sum_{i=1}^n \frac{1}{i (i + 2)} = \frac{n (3n + 5)}{4 (n+1) (n+2)}", *CHI[:1]),
    (Theorem.DENSITIES, r"\mathbb{E}[h^2 \mid h > 0] = 1", *SCALARS),
    (Theorem.DENSITIES, r"\mathbb{P}(|g| > t) = 1 - \operatorname{erf}(t / \sqrt{2 a})", *SCALARS),
    (Theorem.ISOTROPY, r"\mathbb{E}[(u^\top z)^2 / \|z\|^2] = u^\top u / n", VECTORS, r"z \sim \mathcal{N}(0, I_n)"),
    (Theorem.BARTLETT, r"\mathbb{E}[\det W] = \det(P) \frac{k!}{(k - n)!}", *WISHART),
    (Theorem.DETERMINANT_MEANS, r"\det(P + S) \ge \det P + \det S", DEFINITE),
    (Theorem.DETERMINANT_MEANS, r"\log\det P \le n \log(\operatorname{tr}(P) / n)", DEFINITE),
    (Theorem.BESSEL, r"X (X^\top P X + a I)^{-1} X^\top \preceq P^{-1}", DESIGN, DEFINITE, POSITIVES),
    (Theorem.JENSEN, r"\frac{1}{n} \sum_{i=1}^n e^{u_i} \ge \exp(\frac{1}{n} \sum_{i=1}^n u_i)", VECTORS),
    (Theorem.RAYLEIGH, r"\max_v \frac{(u^\top v)^2}{v^\top P v} = u^\top P^{-1} u", DEFINITE, VECTORS),
    (Theorem.Z3, r"(a + b + t)^3 \ge 27 a b t", POSITIVES),
]


def test_every_theorem_has_a_claim():
    assert {theorem for theorem, *_ in CLAIMS} == set(Theorem)


@pytest.mark.parametrize("row", CLAIMS, ids=lambda row: row[0].name)
def test_theorem_is_cited_and_agrees_with_numbers(row):
    theorem, formula, *declarations = row
    claim = goal(formula, *declarations)
    proof = prove(claim)
    assert isinstance(proof, Proof), proof
    assert theorem in proof.cites
    findings = probe(claim, digits=15)
    assert findings.counterexample is None
    assert findings.trials is not None, findings.obstacle
