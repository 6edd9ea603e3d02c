r"""The risk of least squares in the fixed design

The noise has any law with mean 0 and covariance $\sigma^2 I$ (Bach, Lecture 2, section 5).
The risk is the mean error on new outputs, whose noise $\eta$ is independent of the training noise $\varepsilon$.
"""

from derive import *

n, d = sizes("n", "d")
Phi = matrix(r"\Phi", n, d, "full column rank")
theta, star = vector(r"\theta", d), vector(r"\theta_*", d)
sigma = scalar(r"\sigma", "positive")
eps = random(r"\varepsilon", Moments(0, sigma**2 * I(n)))
eta = random(r"\eta", Moments(0, sigma**2 * I(n)))

y = define("y", Phi @ star + eps)
S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
P = define("P", Phi @ (Phi.T @ Phi) ** -1 @ Phi.T)
ols = define(r"\hat\theta", (Phi.T @ Phi) ** -1 @ Phi.T @ y)
risk = function(r"\mathcal{R}", theta, E(1 / n * norm(Phi @ star + eta - Phi @ theta) ** 2))

with derivation("B8", "The excess risk is a squared distance"):
    gap = Phi @ (star - theta)
    claim(risk(theta) == 1 / n * E(norm(gap) ** 2 + norm(eta) ** 2 + 2 * gap.T @ eta))
    claim(ditto == sigma**2 + 1 / n * norm(gap) ** 2, by="the noise has mean 0")
    claim(ditto == sigma**2 + norm(theta - star, S) ** 2)
    claim(argmin(risk(theta), theta) == star)
    claim(risk(star) == sigma**2)

with derivation("B9", "Bias and variance of any random vector"):
    M, C = matrix("M", d, d, "positive semidefinite"), matrix("C", d, d, "positive semidefinite")
    a, mu = vector("a", d), vector(r"\mu", d)
    u = random("u", Moments(mu, C))
    spread, bias = norm(u - E(u), M) ** 2, norm(E(u) - a, M) ** 2
    claim(E(norm(u - a, M) ** 2) == E(spread + 2 * (u - E(u)).T @ M @ (E(u) - a) + bias))
    claim(ditto == bias + E(spread), by="the cross term has mean 0")

with derivation("B10", "The estimator is unbiased, with a known variance"):
    claim(ols == star + (Phi.T @ Phi) ** -1 @ Phi.T @ eps)
    claim(E(ols) == star)
    claim(Var(ols) == (Phi.T @ Phi) ** -1 @ Phi.T @ E(eps @ eps.T) @ Phi @ (Phi.T @ Phi) ** -1)
    claim(ditto == sigma**2 / n * S**-1)

with derivation("B11", r"The excess risk is $\sigma^2 d / n$"):
    claim(E(risk(ols)) - sigma**2 == E(norm(ols - star, S) ** 2), by="B8")
    claim(ditto == tr(S @ Var(ols)), by="B9 and B10")
    claim(ditto == 1 / n * E(eps.T @ P @ eps))
    claim(ditto == sigma**2 / n * tr(P))
    claim(ditto == sigma**2 * d / n, by="B4")

with derivation("B12", "The training error is too small by twice the excess risk"):
    training = E(1 / n * norm(y - Phi @ ols) ** 2)
    claim(training == 1 / n * E(eps.T @ (I(n) - P) @ eps))
    claim(ditto == sigma**2 * (n - d) / n)
    claim(ditto == E(risk(ols)) - 2 * sigma**2 * d / n)

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum(
    "E2", r"The transpose misses $\Phi$, so an $n \times d$ matrix multiplies a row.", where="Proposition 3, line 190"
):
    printed(
        r"\mathcal{R}(\theta) = \frac{1}{n} \mathbb{E}[\|\Phi (\theta_* - \theta)\|^2 + \|\varepsilon\|^2"
        r" + 2 \Phi (\theta_* - \theta)^\top \varepsilon]"
    )
    claim(risk(theta) == 1 / n * E(norm(gap) ** 2 + norm(eps) ** 2 + 2 * gap.T @ eps))

with erratum(
    "E3", "The dimension $d$ is counted twice, so both links of the chain fail.", where="Proposition 5, line 228"
):
    printed(tr(Var(ols) @ S) == sigma**2 * d / n * tr(I(d)))
    printed(ditto == sigma**2 * d / n)
    claim(tr(Var(ols) @ S) == sigma**2 / n * tr(I(d)))
    claim(ditto == sigma**2 * d / n)

remark(
    "S2",
    r"The cross term lacks its factor 2. It is zero, so the equality holds. Line 194 has $\theta$ for $\hat\theta$.",
    where="Proposition 3, line 196",
)
remark("S3", "$Y$ stands for $y$.", where="Lines 237 and 274")
remark("S6", r"$2 \sigma^2 d / n$ is called a factor. It is a difference.", where="Section 5, line 238")
