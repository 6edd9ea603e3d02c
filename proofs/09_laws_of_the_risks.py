r"""The laws of the training, true and test risks

A fixed design with Gaussian noise, after Duraisamy, "Basic" Generalization Error Bounds for Least Squares Regression
with Well-specified Models (arXiv 2109.09647), section 2. The formulas are reconstructed from the paper's prose and
were not compared with its printed ones, so nothing here is an erratum of it.
"""

from derive import *

n, m = sizes("n", "m")
A, star = matrix("A", n, m, "full column rank"), vector(r"\theta_*", m)
sigma, delta = scalar(r"\sigma", "positive"), scalar(r"\delta", "positive")
eps = random(r"\varepsilon", Normal(0, sigma**2 * I(n)))
eta = random(r"\eta", Normal(0, sigma**2 * I(n)))
assume(n > m)

y, new_y = define("y", A @ star + eps), define(r"\tilde{y}", A @ star + eta)
P = define("P", A @ (A.T @ A) ** -1 @ A.T)
ols = define(r"\hat\theta", (A.T @ A) ** -1 @ A.T @ y)
training = define(r"R_{\text{train}}", 1 / n * norm(y - A @ ols) ** 2)
true = define(r"R_{\text{true}}", 1 / n * norm(y - A @ star) ** 2)
test = define(r"R_{\text{test}}", 1 / n * norm(new_y - A @ ols) ** 2)

with derivation("D2", "Residuals and estimator are linear in the noise"):
    claim(y - A @ ols == (I(n) - P) @ eps)
    claim(new_y - A @ ols == eta - P @ eps)
    claim(ols.follows(Normal(star, sigma**2 * (A.T @ A) ** -1)))

with derivation("D3", "The training risk"):
    claim(training == 1 / n * eps.T @ (I(n) - P) @ eps)
    claim((n / sigma**2 * training).follows(ChiSquared(n - m)), by="Cochran's theorem")
    claim(training.follows(Gamma((n - m) / 2, n / (2 * sigma**2))), by="in shape and rate")
    claim(E(training) == sigma**2 * (n - m) / n)
    claim(Var(training) == 2 * sigma**4 * (n - m) / n**2)

with derivation("D4", "The true risk"):
    claim((n / sigma**2 * true).follows(ChiSquared(n)))
    claim(true.follows(Gamma(n / 2, n / (2 * sigma**2))))
    claim(E(true) == sigma**2)
    claim(Var(true) == 2 * sigma**4 / n)

with derivation("D5", "The test risk is a sum of two independent chi-squared terms"):
    inside, outside = P @ (eta - eps), (I(n) - P) @ eta
    claim(test == 1 / n * (norm(inside) ** 2 + norm(outside) ** 2))
    claim(Cov(inside, outside) == 0, by="so these Gaussians are independent")
    claim((norm(inside) ** 2 / (2 * sigma**2)).follows(ChiSquared(m)))
    claim((norm(outside) ** 2 / sigma**2).follows(ChiSquared(n - m)))
    claim((1 / n * norm(inside) ** 2).follows(Gamma(m / 2, n / (4 * sigma**2))))
    claim((1 / n * norm(outside) ** 2).follows(Gamma((n - m) / 2, n / (2 * sigma**2))))
    claim(E(test) == sigma**2 * (n + m) / n)
    claim(Var(test) == sigma**4 * (2 * n + 6 * m) / n**2)

with derivation("D6", "Neither simpler law fits it: one has too little variance, the other too large a mean"):
    Q, Q_n = random("Q", ChiSquared(n + m)), random(r"\tilde{Q}", ChiSquared(n))
    claim(E(n / sigma**2 * test) == E(Q))
    claim(Var(n / sigma**2 * test) == Var(Q) + 4 * m)
    claim(E(n / sigma**2 * test) < E(2 * Q_n))

with derivation("D7", "A bound on the test risk"):
    threshold = sigma**2 / n * (n + m + sqrt((2 * n + 6 * m) / delta))
    claim(E(test) + sqrt(Var(test) / delta) == threshold, by="D5")
    claim(Pr(test > threshold) <= delta, by="Chebyshev's inequality")
