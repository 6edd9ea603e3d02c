r"""The random design

The rows of $\Phi$ are independent, with any law whose second moment is $\Sigma$ (Bach, Lecture 2, section 8).
An expectation here may be infinite; each claim speaks of the laws for which it is finite.
"""

from derive import *

n, d = sizes("n", "d")
Sigma = matrix(r"\Sigma", d, d, "positive definite")
theta, star = vector(r"\theta", d), vector(r"\theta_*", d)
sigma = scalar(r"\sigma", "positive")
Phi = random(r"\Phi", Rows(n, SecondMoment(Sigma)))
eps = random(r"\varepsilon", Moments(0, sigma**2 * I(n)))

S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
ols = define(r"\hat\theta", 1 / n * S**-1 @ Phi.T @ (Phi @ star + eps))
excess = norm(ols - star, Sigma) ** 2

with derivation("B26", r"The excess risk at a new point is a distance in the norm of $\Sigma$"):
    phi, eta = random(r"\varphi", SecondMoment(Sigma)), random(r"\eta", Moments(0, sigma**2))
    claim(E((phi.T @ star + eta - phi.T @ theta) ** 2) == E((phi.T @ (star - theta)) ** 2) + E(eta**2))
    claim(ditto == norm(theta - star, Sigma) ** 2 + sigma**2)

with derivation("B27", "The expected excess risk of least squares"):
    claim(ols == star + 1 / n * S**-1 @ Phi.T @ eps)
    claim(E(excess) == 1 / n**2 * E(tr(Sigma @ S**-1 @ Phi.T @ eps @ eps.T @ Phi @ S**-1)))
    claim(ditto == sigma**2 / n**2 * E(tr(Sigma @ S**-1 @ Phi.T @ Phi @ S**-1)), by="the noise is independent")
    claim(ditto == sigma**2 / n * E(tr(Sigma @ S**-1)))

with derivation("B28", "A random design is never better than a fixed one"):
    Z = random("Z", Rows(n, SecondMoment(I(d))))
    claim(E(Z.T @ Z) == n * I(d))
    claim(E(tr((Z.T @ Z) ** -1)) >= tr(E(Z.T @ Z) ** -1), by="Jensen's inequality")
    claim(ditto == d / n)

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum(
    "E8", "The expectation is dropped, so a constant is equated with a random value.", where="Proposition 10, line 427"
):
    before = 1 / n**2 * E(tr(Sigma @ S**-1 @ Phi.T @ E(eps @ eps.T) @ Phi @ S**-1))
    printed(before == sigma**2 / n**2 * tr(Sigma @ S**-1 @ Phi.T @ Phi @ S**-1))
    claim(before == sigma**2 / n**2 * E(tr(Sigma @ S**-1 @ Phi.T @ Phi @ S**-1)))

with erratum(
    "E10",
    "This is the mean of the excess risk over the noise."
    " The bound that holds with high probability is a bound on that mean, not on the risk itself.",
    where="Section 8.2, lines 449 and 475",
):
    printed(excess == sigma**2 / n * tr(Sigma @ S**-1))
    claim(E(excess, given=Phi) == sigma**2 / n * tr(Sigma @ S**-1))
