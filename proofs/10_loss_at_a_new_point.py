r"""The loss at a new point

A Gaussian design with Gaussian noise, after Duraisamy (arXiv 2109.09647), section 3. The formulas are reconstructed
from the paper's prose and were not compared with its printed ones, so nothing here is an erratum of it.
"""

from derive import *

n, m = sizes("n", "m")
Sigma, star = matrix(r"\Sigma", m, m, "positive definite"), vector(r"\theta_*", m)
sigma, delta = scalar(r"\sigma", "positive"), scalar(r"\delta", "positive")
Phi, x = random(r"\Phi", Rows(n, Normal(0, Sigma))), random("x", Normal(0, Sigma))
eps, eta = random(r"\varepsilon", Normal(0, sigma**2 * I(n))), random(r"\eta", Normal(0, sigma**2))
W = random("W", Wishart(n, I(m)))

ols = define(r"\hat\theta", (Phi.T @ Phi) ** -1 @ Phi.T @ (Phi @ star + eps))
loss = define(r"\ell", (x.T @ star + eta - x.T @ ols) ** 2)
q = define("q", x.T @ (Phi.T @ Phi) ** -1 @ x)


def mean(m: Term) -> Term:
    return sigma**2 * (n - 1) / (n - m - 1)


def variance(m: Term) -> Term:
    return 2 * sigma**4 * (n - 1) * ((n - 4) * (n - m) + 3) / ((n - m - 1) ** 2 * (n - m - 3))


with derivation("D10", "A Gaussian fourth moment"):
    a, C = vector("a", m), matrix("C", m, m, "positive semidefinite")
    u = random("u", Normal(a, C))
    claim(E(norm(u) ** 4) == Var(norm(u) ** 2) + E(norm(u) ** 2) ** 2)
    claim(ditto == 2 * tr(C**2) + 4 * a.T @ C @ a + (tr(C) + a.T @ a) ** 2)

with derivation("D8", "Given the features, the loss is a scaled chi-squared"):
    assume(n >= m)
    claim(loss == (eta - x.T @ (Phi.T @ Phi) ** -1 @ Phi.T @ eps) ** 2)
    claim(E(loss, given=[Phi, x]) == sigma**2 * (1 + q))
    claim((loss / (sigma**2 * (1 + q))).given(Phi, x).follows(ChiSquared(1)))

with derivation("D9", "The leverage $q$ is a ratio of independent chi-squared variables"):
    assume(n > m + 1)
    claim((Phi.T @ Phi).follows(Wishart(n, Sigma)))
    claim((x.T @ Sigma**-1 @ x).follows(ChiSquared(m)))
    claim((x.T @ Sigma**-1 @ x / q).given(x).follows(ChiSquared(n - m + 1)), by="whatever $x$ is")
    claim(E(W**-1) == 1 / (n - m - 1) * I(m))
    claim(E(q) == E(tr(W**-1)))
    claim(ditto == m / (n - m - 1))

with derivation("D1", "The mean loss"):
    assume(n > m + 1)
    claim(E(loss) == sigma**2 * (1 + E(q)), by="D8")
    claim(ditto == sigma**2 * (1 + m / (n - m - 1)), by="D9")
    claim(ditto == mean(m))

with derivation("D11", "Second moments of the inverse Wishart law"):
    assume(n > m + 3)
    c = define("c", (n - m) * (n - m - 1) * (n - m - 3))
    claim(E(tr(W**-2)) == m * (n - 1) / c)
    claim(E(tr(W**-1) ** 2) == m * (m * (n - m - 2) + 2) / c)
    claim(E(q**2) == 2 * E(tr(W**-2)) + E(tr(W**-1) ** 2), by="D10")
    claim(ditto == m * (m + 2) / ((n - m - 1) * (n - m - 3)))

with derivation("D12", "The variance of the loss"):
    assume(n > m + 3)
    claim(E(loss**2) == 3 * sigma**4 * E((1 + q) ** 2), by="D8")
    claim(ditto == 3 * sigma**4 * (n - 1) * (n - 3) / ((n - m - 1) * (n - m - 3)), by="D9 and D11")
    claim(Var(loss) == variance(m))

with derivation("D13", "A bound on the loss"):
    assume(n > m + 3)
    threshold = E(loss) + sqrt(Var(loss) / delta)
    claim(threshold == mean(m) + sqrt(variance(m) / delta), by="D1 and D12")
    claim(Pr(loss > threshold) <= delta, by="Chebyshev's inequality")

with derivation("D14", r"Many samples and $m = \alpha n$ features"):
    alpha = scalar(r"\alpha", "positive")
    assume(alpha < 1)
    claim(limit(mean(alpha * n), n, infinity) == sigma**2 / (1 - alpha))
    claim(limit(variance(alpha * n), n, infinity) == 2 * sigma**4 / (1 - alpha) ** 2)

with derivation("D15", "Many samples and a fixed number of features"):
    claim(limit(mean(m), n, infinity) == sigma**2)
    claim(limit(variance(m), n, infinity) == 2 * sigma**4)
    claim(limit(mean(m) + sqrt(variance(m) / delta), n, infinity) == sigma**2 * (1 + sqrt(2 / delta)))
