r"""The minimax lower bound

No estimator beats $\sigma^2 d / n$ for every $\theta_*$: its worst risk is at least its mean risk under a Gaussian
prior, and under that prior ridge is best (Bach, Lecture 2, section 7).
"""

from derive import *

n, d = sizes("n", "d")
Phi = matrix(r"\Phi", n, d)
sigma, lam = scalar(r"\sigma", "positive"), scalar(r"\lambda", "positive")
star = random(r"\theta_*", Normal(0, sigma**2 / (n * lam) * I(d)))
eps = random(r"\varepsilon", Normal(0, sigma**2 * I(n)))

y = define("y", Phi @ star + eps)
S = define(r"\hat\Sigma", 1 / n * Phi.T @ Phi)
K = define("K", (S + lam * I(d)) ** -1)
G = define("G", (Phi.T @ Phi + n * lam * I(d)) ** -1)
ridge = define(r"\hat\theta_\lambda", G @ Phi.T @ y)
excess = norm(ridge - star, S) ** 2

with derivation("B22", "The parameter and the outputs are jointly Gaussian"):
    claim(Cov(y, star) == sigma**2 / (n * lam) * Phi)
    claim(Var(y) == sigma**2 / (n * lam) * Phi @ Phi.T + sigma**2 * I(n))
    joint = sigma**2 / (n * lam) * blocks([I(d), Phi.T], [Phi, Phi @ Phi.T + n * lam * I(n)])
    claim(blocks([star], [y]).follows(Normal(0, joint)))

with derivation("B23", "The posterior mean is the ridge estimator"):
    claim(E(star, given=y) == Cov(star, y) @ Var(y) ** -1 @ y, by="conditioning a Gaussian")
    claim(ditto == Phi.T @ (Phi @ Phi.T + n * lam * I(n)) ** -1 @ y)
    claim(ditto == ridge, by="the push-through identity")
    claim(ditto == 1 / n * K @ Phi.T @ y)

with derivation("B23", "Given $y$, no answer $a$ does better, so no estimator does"):
    a = vector("a", d)
    claim(E(norm(a - star, S) ** 2, given=y) == norm(a - ridge, S) ** 2 + E(excess, given=y), by="B9")
    claim(ditto >= E(excess, given=y))

with derivation("B24", "The Bayes risk"):
    claim(ridge - star == G @ Phi.T @ eps - n * lam * G @ star)
    claim(E(excess) == E(norm(n * lam * G @ star, S) ** 2) + E(norm(G @ Phi.T @ eps, S) ** 2), by="independence")
    claim(ditto == sigma**2 / n * (lam * tr(K**2 @ S) + tr(K**2 @ S**2)))
    claim(ditto == sigma**2 / n * tr(K @ S))

# The limit needs full column rank: in general the rank stands in place of d.
full_Phi = matrix(r"\Phi", n, d, "full column rank")
full = define(r"\hat\Sigma", 1 / n * full_Phi.T @ full_Phi)
bayes_risk = sigma**2 / n * tr((full + lam * I(d)) ** -1 @ full)

with derivation("B25", r"As the prior widens, the Bayes risk tends to $\sigma^2 d / n$"):
    claim(bayes_risk == sigma**2 / n * (d - lam * tr((full + lam * I(d)) ** -1)))
    claim(limit(bayes_risk, lam, 0, side=1) == sigma**2 * d / n)
    cite(r"a supremum is at least a mean, so each estimator's worst excess risk is at least $\sigma^2 d / n$")

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum(
    "E5",
    r"Line 351 defines an excess risk, and $\mathcal{R}^* = \sigma^2$ is then taken off it a second time."
    r" Take it off the full risk, or not at all.",
    where="Section 7, lines 351 and 385",
):
    eta = random(r"\eta", Normal(0, sigma**2 * I(n)))
    printed(E(excess) - sigma**2 == E(excess))
    claim(E(1 / n * norm(Phi @ star + eta - Phi @ ridge) ** 2) - sigma**2 == E(excess))

with erratum(
    "E6",
    "$G^2$ is $K^2 / n^2$. The factor $1 / n^2$ is lost, so both links of the chain fail.",
    where="Section 7, line 385",
):
    terms = E(norm(n * lam * G @ star, S) ** 2) + E(norm(G @ Phi.T @ eps, S) ** 2)
    noise = sigma**2 / n * tr(K**2 @ S**2)
    printed(terms == sigma**2 / (n * lam) * (n * lam) ** 2 * tr(K**2 @ S) + noise)
    printed(ditto == sigma**2 / n * tr(K @ S))
    claim(terms == sigma**2 / (n * lam) * (n * lam) ** 2 * (1 / n**2) * tr(K**2 @ S) + noise)
    claim(ditto == sigma**2 / n * tr(K @ S))

with erratum("E7", "The risk is said to tend to $d$. Only the trace does.", where="Section 7, line 387"):
    printed(limit(bayes_risk, lam, 0, side=1) == d)
    claim(limit(bayes_risk, lam, 0, side=1) == sigma**2 * d / n)

remark(
    "S5",
    r"$\Sigma$ stands for $\hat\Sigma$. $\Sigma$ itself is first defined in section 8.",
    where="Section 7, lines 351 to 377",
)
remark(
    "S9",
    r"The limit needs $\Phi$ of full column rank, which is not restated. In general its rank replaces $d$.",
    where="Section 7, lines 387 to 389",
)
