r"""Ordinary least squares

The algebra of the estimator, before any noise (Bach, Learning theory from first principles, Lecture 2,
sections 2 to 4).
"""

from derive import *

n, d = sizes("n", "d")
Phi = matrix(r"\Phi", n, d, "full column rank")
y = vector("y", n)
theta = vector(r"\theta", d)

S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
risk = function(r"\hat{\mathcal{R}}", theta, 1 / n * norm(y - Phi @ theta) ** 2)
ols = define(r"\hat\theta", (Phi.T @ Phi) ** -1 @ Phi.T @ y)
P = define("P", Phi @ (Phi.T @ Phi) ** -1 @ Phi.T)

with derivation("B1", "The empirical risk is a quadratic"):
    claim(risk(theta) == 1 / n * (y - Phi @ theta).T @ (y - Phi @ theta))
    claim(ditto == 1 / n * (norm(y) ** 2 - 2 * theta.T @ Phi.T @ y + theta.T @ Phi.T @ Phi @ theta))

with derivation("B2", "Its gradient and Hessian"):
    claim(grad(risk(theta), theta) == 2 / n * Phi.T @ (Phi @ theta - y))
    claim(ditto == 2 / n * (Phi.T @ Phi @ theta - Phi.T @ y))
    claim(hessian(risk(theta), theta) == 2 * S)

with derivation("B3", "The normal equations and their solution"):
    claim(Phi.T @ Phi @ ols == Phi.T @ y)
    claim(grad(risk(theta), theta, at=ols) == 0)
    claim(risk(theta) == risk(ols) + norm(theta - ols, S) ** 2, by="completing the square")
    claim(argmin(risk(theta), theta) == ols)
    claim(ditto == 1 / n * S**-1 @ Phi.T @ y)

with derivation("B4", r"The fitted values are the orthogonal projection of $y$ on the columns of $\Phi$"):
    claim(Phi @ ols == P @ y)
    claim(P.T == P)
    claim(P**2 == P)
    claim(P @ Phi == Phi)
    claim(tr(P) == tr((Phi.T @ Phi) ** -1 @ Phi.T @ Phi), by="the trace is cyclic")
    claim(ditto == d)
    u = vector("u", n)
    assume(Phi.T @ u == 0)
    claim(P @ u == 0)

with derivation("B5", "A QR factorisation leaves one triangular system"):
    Q = matrix("Q", n, d, "orthonormal columns")
    R = matrix("R", d, d, "upper triangular", "invertible")
    claim((Q @ R).T @ (Q @ R) == R.T @ R)
    assume(Phi == Q @ R)
    claim(R.T @ R @ ols == R.T @ Q.T @ y, by="the normal equations")
    claim(R @ ols == Q.T @ y)

with derivation("B6", "Gradient descent has one fixed point"):
    gamma = scalar(r"\gamma", "positive")
    claim(ols - gamma * grad(risk(theta), theta, at=ols) == ols)
    claim(gamma * grad(risk(theta), theta) == 2 * gamma * S @ (theta - ols))
    assume(theta - gamma * grad(risk(theta), theta) == theta)
    claim(theta == ols)

with derivation("B7", r"Gaussian maximum likelihood, with $v$ for $\sigma^2$"):
    v = scalar("v", "positive")
    cost = function("L", [theta, v], norm(y - Phi @ theta) ** 2 / (2 * v) + n / 2 * log(v))
    claim(argmin(cost(theta, v), theta) == ols)
    claim(grad(cost(ols, v), v) == n * (v - risk(ols)) / (2 * v**2))
    assume(risk(ols) > 0)
    claim(argmin(cost(ols, v), v) == risk(ols))

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum(
    "E4",
    "For $d > n$ the solutions of the normal equations are called a linear subspace, but a multiple of one is no"
    " solution. They form an affine subspace.",
    where="Section 6, line 259",
):
    wide = matrix(r"\Phi", n, d, "full row rank")
    shortest = define(r"\theta_0", wide.T @ (wide @ wide.T) ** -1 @ y)
    c, w = scalar("c"), vector("w", d)
    assume(d > n)
    printed(wide.T @ wide @ (c * shortest) == wide.T @ y)
    claim(wide.T @ wide @ (shortest + w - wide.T @ (wide @ wide.T) ** -1 @ wide @ w) == wide.T @ y)

remark(
    "E1",
    "Solving by QR is said to cost $O(d^3)$. Every row has to be read, and the cost is $O(n d^2)$.",
    where="Section 3.3, line 126",
)
remark("S1", "The sum that defines the norm runs to $d$, but the vector has $n$ entries.", where="Section 2, line 71")
