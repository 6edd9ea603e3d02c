r"""Concentration of the empirical covariance

The matrix Bernstein inequality keeps $\hat\Sigma$ above $(1 - t) \Sigma$ with high probability (Bach, Lecture 2,
section 8.2). The inequality is cited, not derived. Its instances are checked for Gaussian rows, and the steps
around it for every law.
"""

from derive import *

n, d = sizes("n", "d")
t, rho, delta = scalar("t", "positive"), scalar(r"\rho", "positive"), scalar(r"\delta", "positive")
Z = random("Z", Rows(n, Normal(0, I(d))))
g = random("g", Normal(0, I(d)))

deviation = lambda_max(I(d) - 1 / n * Z.T @ Z)
tau2 = lambda_max(E((I(d) - g @ g.T) ** 2))


def tail(variance: Term) -> Term:
    return d * exp(-(n * t**2 / 2 / (variance + t / 3)))


with derivation("B31", r"Matrix Bernstein for $M_i = I - z_i z_i^\top$, each distributed as $I - g g^\top$"):
    cite(
        r"the matrix Bernstein inequality, $\mathbb{P}(\lambda_{\max}(\frac{1}{n} \sum_i M_i) \ge t) \le"
        r" d \exp(-\frac{n t^2 / 2}{\tau^2 + b t / 3})$ for independent symmetric $M_i$ of mean 0 with"
        r" $\lambda_{\max}(M_i) \le b$, and $\tau^2 = \lambda_{\max}(\frac{1}{n} \sum_i \mathbb{E}[M_i^2])$"
    )
    claim(E(I(d) - g @ g.T) == 0)
    claim(I(d) - g @ g.T << I(d), by="so $b = 1$")
    claim(Pr(deviation >= t) <= tail(tau2), by="matrix Bernstein")

with derivation("B32", "The moments of a whitened feature vector"):
    z = random("z", SecondMoment(I(d)))
    claim(E(norm(z) ** 2) == d)
    claim((I(d) - z @ z.T) ** 2 == I(d) - 2 * z @ z.T + norm(z) ** 2 * z @ z.T)
    claim(E((I(d) - z @ z.T) ** 2) == E(norm(z) ** 2 * z @ z.T) - I(d))
    claim(E(norm(g) ** 2 * g @ g.T) == (d + 2) * I(d))
    claim(ditto == (1 + 2 / d) * d * I(d), by=r"so $\rho = 1 + 2/d$")

H = matrix("H", d, d, "symmetric")

with derivation("B33", r"The tail bound, where $H = \mathbb{E}[\|z\|^2 z z^\top]$"):
    cite(r"matrix Bernstein with $\tau^2 \le \rho d$ gives the same bound for any law with $H \preceq \rho d I$")
    assume(rho * d >= d + 2)
    claim(E(norm(g) ** 2 * g @ g.T) << rho * d * I(d))
    claim(Pr(deviation >= t) <= tail(d + 1), by="B31 and B32")
    claim(ditto <= tail(rho * d))

with derivation("T3", r"The lecture uses $\tau^2 \le \rho d$, where $\rho d - 1$ would do"):
    assume(H << rho * d * I(d))
    claim(lambda_max(H - I(d)) <= rho * d - 1)

with derivation("B34", r"With probability $1 - \delta$ the deviation is below $t$"):
    assume(delta < 1, n * t**2 / (2 * rho * d + 2 * t / 3) >= log(d / delta))
    claim(tail(rho * d) <= d * exp(-log(d / delta)))
    claim(ditto == delta)

with derivation("B34", r"A deviation below $t$ bounds the trace, with $W$ for $Z^\top Z / n$"):
    Sigma, W = matrix(r"\Sigma", d, d, "positive definite"), matrix("W", d, d, "positive definite")
    S = define(r"\hat\Sigma", Sigma ** (1 / 2) @ W @ Sigma ** (1 / 2))
    assume(t < 1, lambda_max(I(d) - W) <= t)
    claim(W >> (1 - t) * I(d))
    claim(S >> (1 - t) * Sigma)
    claim(tr(Sigma @ S**-1) == tr(W**-1))
    claim(ditto <= d / (1 - t))

with derivation("B35", r"An explicit $t$, with $L$ for $\log(d / \delta)$"):
    L = scalar("L", "positive")
    enough = define("t", sqrt(2 * rho * d * L / n) + 2 * L / (3 * n))
    claim(n * enough**2 / (2 * rho * d + 2 * enough / 3) >= L)
    assume(n > 4 * L / 3, n > 8 * rho * d * L)
    claim(sqrt(2 * rho * d * L / n) < 1 / 2)
    claim(enough < 1)

errata_of("Bach, Learning theory from first principles, Lecture 2")

with erratum("E11", "The wrong tail is bounded.", where="Proposition 11, line 459"):
    printed(Pr(deviation <= t) <= tail(d + 1))
    claim(Pr(deviation >= t) <= tail(d + 1))

with erratum(
    "E12",
    r"$\tau^2$ lacks its expectation, so the bound is random. One scalar term shows it.",
    where="Proposition 11, line 461",
):
    M = define("M", random("b", Binomial(2, 1 / 2)) - 1)
    printed(Pr(M >= t) <= exp(-(t**2 / 2 / (M**2 + t / 3))))
    claim(Pr(M >= t) <= exp(-(t**2 / 2 / (E(M**2) + t / 3))))

with erratum(
    "E13",
    r"The condition on $t$ needs $2t/3$ in place of $t/3$ to bring the tail bound down to $\delta$."
    r" The conclusion survives, since $\tau^2 \le \rho d - 1$.",
    where="Section 8.2, line 471",
):
    assume(delta < 1, rho >= 1)
    printed(tail(rho * d) <= delta, n * t**2 / (2 * rho * d + t / 3) >= log(d / delta))
    assume(n * t**2 / (2 * rho * d + 2 * t / 3) >= log(d / delta))
    claim(tail(rho * d) <= delta)

remark(
    "S8",
    r"Two strict inequalities are said to be equivalent to conditions $n \ge \dots$, which need $>$.",
    where="Section 8.2, line 477",
)
