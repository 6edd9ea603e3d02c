r"""The Gaussian design

With Gaussian rows the expectation of B27 is an inverse Wishart mean (Bach, Lecture 2, section 8.1).
"""

from derive import *

n, d = sizes("n", "d")
Sigma = matrix(r"\Sigma", d, d, "positive definite")
star, sigma = vector(r"\theta_*", d), scalar(r"\sigma", "positive")
Phi = random(r"\Phi", Rows(n, Normal(0, Sigma)))
Z = random("Z", Rows(n, Normal(0, I(d))))
eps = random(r"\varepsilon", Moments(0, sigma**2 * I(n)))

S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
ols = define(r"\hat\theta", 1 / n * S**-1 @ Phi.T @ (Phi @ star + eps))

with derivation("T2", r"The lecture asks for $n > d$, but $n \ge d$ already makes $\hat\Sigma$ invertible"):
    assume(n >= d)
    claim(Pr(det(S) > 0) == 1)

assume(n > d + 1)

with derivation("B29", "The mean of an inverse Wishart matrix"):
    claim((Z.T @ Z).follows(Wishart(n, I(d))))
    claim(E((Z.T @ Z) ** -1) == 1 / (n - d - 1) * I(d))
    claim(E(tr((Z.T @ Z) ** -1)) == tr(E((Z.T @ Z) ** -1)))
    claim(ditto == d / (n - d - 1))

with derivation("B30", "The exact excess risk"):
    claim(E(norm(ols - star, Sigma) ** 2) == sigma**2 / n * E(tr(Sigma @ S**-1)), by="B27")
    claim(ditto == sigma**2 * E(tr((Z.T @ Z) ** -1)), by="whitening the rows")
    claim(ditto == sigma**2 * d / (n - d - 1), by="B29")
    claim(ditto == sigma**2 * d / n * (1 / (1 - (d + 1) / n)))

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum(
    "E9", "The last sign of the denominator is wrong, twice. Line 441 has it right.", where="Section 8.1, line 439"
):
    printed(E((Z.T @ Z) ** -1) == 1 / (n - d + 1) * I(d))
    printed(E(tr((Z.T @ Z) ** -1)) == d / (n - d + 1))
    claim(E((Z.T @ Z) ** -1) == 1 / (n - d - 1) * I(d))
    claim(E(tr((Z.T @ Z) ** -1)) == d / (n - d - 1))

remark(
    "S7",
    r"$\operatorname{tr}(Z^\top Z)^{-1}$ means the trace of the inverse, not the inverse of the trace.",
    where="Section 8.1, lines 435 to 439",
)
