r"""Ridge regression

Bias and variance for a design of any rank (Bach, Lecture 2, section 6).
"""

from derive import *

n, d = sizes("n", "d")
Phi = matrix(r"\Phi", n, d)
theta, star = vector(r"\theta", d), vector(r"\theta_*", d)
sigma, lam = scalar(r"\sigma", "positive"), scalar(r"\lambda", "positive")
eps = random(r"\varepsilon", Moments(0, sigma**2 * I(n)))
eta = random(r"\eta", Moments(0, sigma**2 * I(n)))

y = define("y", Phi @ star + eps)
S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
K = define("K", (S + lam * I(d)) ** -1)
ridge = define(r"\hat\theta_\lambda", 1 / n * K @ Phi.T @ y)
risk = function(r"\mathcal{R}", theta, E(1 / n * norm(Phi @ star + eta - Phi @ theta) ** 2))

with derivation("B13", "The ridge estimator in closed form"):
    cost = 1 / n * norm(y - Phi @ theta) ** 2 + lam * norm(theta) ** 2
    claim(grad(cost, theta) == 2 * (S + lam * I(d)) @ (theta - ridge))
    claim(hessian(cost, theta) >> 2 * lam * I(d))
    claim(argmin(cost, theta) == ridge)

with derivation("B14", "It shrinks the true parameter"):
    claim(E(ridge) == 1 / n * K @ Phi.T @ Phi @ star)
    claim(ditto == K @ S @ star)
    claim(ditto == star - lam * K @ star)

with derivation("B15", "Its excess risk is a bias plus a variance"):
    B = define("B", norm(E(ridge) - star, S) ** 2)
    V = define("V", E(norm(ridge - E(ridge), S) ** 2))
    claim(E(risk(ridge)) - sigma**2 == B + V, by="B8 and B9")
    claim(B == norm(lam * K @ star, S) ** 2, by="B14")
    claim(ditto == lam**2 * star.T @ K**2 @ S @ star)
    claim(V == 1 / n**2 * E(tr(Phi.T @ eps @ eps.T @ Phi @ K @ S @ K)))
    claim(ditto == sigma**2 / n * tr(S**2 @ K**2))

with derivation("B21", r"The penalty $\theta^\top \Lambda \theta$ (an exercise; the lecture prints no answer)"):
    Lam = matrix(r"\Lambda", d, d, "positive definite")
    J = define("J", (S + Lam) ** -1)
    general = define(r"\hat\theta_\Lambda", 1 / n * J @ Phi.T @ y)
    claim(argmin(1 / n * norm(y - Phi @ theta) ** 2 + theta.T @ Lam @ theta, theta) == general)
    claim(general - star == 1 / n * J @ Phi.T @ eps - J @ Lam @ star)
    claim(E(risk(general)) - sigma**2 == star.T @ Lam @ J @ S @ J @ Lam @ star + sigma**2 / n * tr(S @ J @ S @ J))

errata_of("Bach, Learning theory from first principles, Lecture 2")

remark("S4", r"$\Sigma_\lambda$ is never defined. It is $\hat\Sigma + \lambda I$.", where="Proposition 7, line 274")
