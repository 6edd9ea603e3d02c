r"""Choosing the ridge penalty

How the bias and variance of B15 move with $\lambda$, and a bound free of the dimension (Bach, Lecture 2, section 6).
Both depend on the design only through the positive semidefinite matrix $\hat\Sigma$.
"""

from derive import *

n, d = sizes("n", "d")
S = matrix(r"\hat\Sigma", d, d, "positive semidefinite")
star = vector(r"\theta_*", d)
sigma, lam = scalar(r"\sigma", "positive"), scalar(r"\lambda", "positive")
mu = scalar(r"\mu", "nonnegative")
i, j = scalar("i", "integer"), scalar("j", "integer")


def bias(S: Term) -> Term:
    return lam**2 * star.T @ (S + lam * I(d)) ** -2 @ S @ star


def variance(S: Term) -> Term:
    return sigma**2 / n * tr(S**2 @ (S + lam * I(d)) ** -2)


B, V = function("B", lam, bias(S)), function("V", lam, variance(S))
best = define(r"\lambda^*", sigma * sqrt(tr(S)) / (norm(star) * sqrt(n)))

with derivation("B16", "The bias rises and the variance falls"):
    claim(B(lam) <= B(lam + mu))
    claim(V(lam) >= V(lam + mu))
    claim(limit(B(lam), lam, infinity) == star.T @ S @ star)
    claim(limit(V(lam), lam, infinity) == 0)

with derivation("B16", "Without a penalty, ridge is least squares"):
    Phi, y = matrix(r"\Phi", n, d, "full column rank"), vector("y", n)
    full = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
    claim(limit(bias(full), lam, 0, side=1) == 0)
    claim(limit(variance(full), lam, 0, side=1) == sigma**2 * d / n)
    claim(limit(1 / n * (full + lam * I(d)) ** -1 @ Phi.T @ y, lam, 0, side=1) == (Phi.T @ Phi) ** -1 @ Phi.T @ y)

with derivation("B17", "The degrees of freedom, from the eigenvalues"):
    U, D = matrix("U", d, d, "orthogonal"), matrix("D", d, d, "diagonal", "positive semidefinite")
    spectral = define(r"\hat\Sigma", U @ D @ U.T)
    claim(tr(spectral**2 @ (spectral + lam * I(d)) ** -2) == tr(D**2 @ (D + lam * I(d)) ** -2))
    claim(ditto == summation(D[j, j] ** 2 / (D[j, j] + lam) ** 2, j, 1, d))

with derivation("B18", "Bounds on the bias and the variance"):
    claim(mu * lam / (mu + lam) ** 2 <= 1 / 2)
    claim(lam * (S + lam * I(d)) ** -2 @ S << 1 / 2 * I(d), by="the same for each eigenvalue")
    claim(B(lam) <= lam / 2 * norm(star) ** 2)
    claim(V(lam) <= sigma**2 * tr(S) / (2 * lam * n))

with derivation("B19", "The penalty that minimises the bound"):
    bound = function("U", lam, lam / 2 * norm(star) ** 2 + sigma**2 * tr(S) / (2 * lam * n))
    assume(norm(star) > 0, tr(S) > 0)
    claim(argmin(bound(lam), lam) == best)
    claim(B(best) + V(best) <= bound(best), by="B18")
    claim(ditto == sigma * norm(star) * sqrt(tr(S)) / sqrt(n))

with derivation("B20", "The trace is at most the largest squared norm of a feature vector"):
    design = matrix(r"\Phi", n, d)
    claim(tr(1 / n * design.T @ design) == 1 / n * summation(norm(design[i, :]) ** 2, i, 1, n))
    claim(ditto <= largest(norm(design[i, :]) ** 2, i, 1, n))

with derivation("T1", "Proposition 8 is true but loose: its bound can be halved"):
    claim(1 / 4 - mu * lam / (mu + lam) ** 2 == (mu - lam) ** 2 / (4 * (mu + lam) ** 2))
    claim(lam * (S + lam * I(d)) ** -2 @ S << 1 / 4 * I(d))
    assume(norm(star) > 0, tr(S) > 0)
    claim(B(best) + V(best) <= sigma * norm(star) * sqrt(tr(S)) / (2 * sqrt(n)))
