r"""Five results, derived again by SymPy

At small sizes SymPy starts from the premises alone, solves and integrates. Each step then compares the closed form,
on the left, with what SymPy found.
"""

from functools import cache

import sympy
from sympy import Matrix, oo

from derive import *

sigma, lam = scalar(r"\sigma", "positive"), scalar(r"\lambda", "positive")
noise, penalty = (sigma**2).sympy()[0], lam.sympy()[0]


def stationary_point(cost: sympy.Expr, unknowns: Matrix) -> Matrix:
    (solution,) = sympy.linsolve(list(cost.diff(unknowns)), *unknowns)
    return Matrix(solution)


@cache
def normal_moment(order: int) -> sympy.Expr:
    x = sympy.Symbol("x", real=True)
    return sympy.integrate(x**order * sympy.exp(-(x**2) / 2), (x, -oo, oo)) / sympy.sqrt(2 * sympy.pi)


def mean(polynomial: sympy.Expr, variables: Matrix, variance: sympy.Expr) -> sympy.Expr:
    """Integrates against independent centred normal densities, one variable and one power at a time."""
    top, bottom = sympy.fraction(sympy.together(polynomial))
    for x in variables:
        top = sum(c * normal_moment(k) * variance ** (k // 2) for (k,), c in sympy.Poly(top, x).terms())
    return sympy.factor(top / bottom)


with derivation("B3", "The normal equations, solved for three points and two features"):
    Phi, y, theta = matrix(r"\Phi", 3, 2, "full column rank"), vector("y", 3), vector(r"\theta", 2)
    solution = stationary_point((norm(y - Phi @ theta) ** 2).sympy()[0], theta.sympy())
    claim((Phi.T @ Phi) ** -1 @ Phi.T @ y == define(r"\theta_{\text{SymPy}}", solution))

with derivation("B4", "The trace of the map from outputs to fitted values"):
    hat_matrix = (Phi.sympy() * solution).jacobian(y.sympy())
    claim(tr(Phi @ (Phi.T @ Phi) ** -1 @ Phi.T) == sympy.cancel(hat_matrix.trace()))

with derivation("B15", "Ridge bias and variance, integrated for two points and two features"):
    Phi, star, eps = matrix(r"\Phi", 2, 2), vector(r"\theta_*", 2), vector(r"\varepsilon", 2)
    S = define(r"\hat\Sigma", 1 / 2 * Phi.T @ Phi)
    cost = 1 / 2 * norm(Phi @ star + eps - Phi @ theta) ** 2 + lam * norm(theta) ** 2
    ridge = stationary_point(cost.sympy()[0], theta.sympy())
    centre = ridge.applyfunc(lambda entry: mean(entry, eps.sympy(), noise))
    offset, spread = (centre - star.sympy()).applyfunc(sympy.factor), (ridge - centre).applyfunc(sympy.factor)
    B = define(r"B_{\text{SymPy}}", (offset.T * S.sympy() * offset)[0])
    V = define(r"V_{\text{SymPy}}", mean((spread.T * S.sympy() * spread)[0], eps.sympy(), noise))
    claim(lam**2 * star.T @ (S + lam * I(2)) ** -2 @ S @ star == B)
    claim(sigma**2 / 2 * tr(S**2 @ (S + lam * I(2)) ** -2) == V)

# The minimax argument for two points and one feature. Its one premise is the joint log-density, up to a constant.
Phi, y, star = matrix(r"\Phi", 2, 1, "full column rank"), vector("y", 2), scalar(r"\theta_*")
S = define(r"\hat\Sigma", 1 / 2 * Phi.T @ Phi)
log_density = (-(norm(y - Phi * star) ** 2 + 2 * lam * star**2) / (2 * sigma**2)).sympy()[0]
parameter, outputs = star.sympy()[0], y.sympy()
ridge = (Phi.T @ Phi + 2 * lam) ** -1 * Phi.T @ y


@cache
def tilted_moment(order: int) -> sympy.Lambda:
    """The moment of the density proportional to exp(bx - ax²), as a function of a and b."""
    x, a, b = sympy.Symbol("x", real=True), sympy.Symbol("a", positive=True), sympy.Symbol("b", real=True)
    mass = sympy.simplify(sympy.integrate(sympy.exp(b * x - a * x**2), (x, -oo, oo)))
    return sympy.Lambda((a, b), sympy.simplify(mass.diff(b, order) / mass))


def posterior_mean(polynomial: sympy.Expr) -> sympy.Expr:
    quadratic, linear, _ = sympy.Poly(log_density, parameter).all_coeffs()
    terms = sympy.Poly(polynomial, parameter).terms()
    return sympy.factor(sum(c * tilted_moment(k)(-quadratic, linear) for (k,), c in terms))


with derivation("B22", "The joint covariance is minus the inverse Hessian of the log-density"):
    covariance = (-sympy.hessian(log_density, [parameter, *outputs])).inv().applyfunc(sympy.factor)
    claim(sigma**2 / (2 * lam) * blocks([1, Phi.T], [Phi, Phi @ Phi.T + 2 * lam * I(2)]) == covariance)

with derivation("B23", "The posterior mean, and the answer with the least posterior loss"):
    answer = sympy.Symbol("a", real=True)
    loss = S.sympy()[0] * (answer - parameter) ** 2
    (best,) = stationary_point(posterior_mean(loss), Matrix([answer]))
    claim(ridge == posterior_mean(parameter))
    claim(ridge == sympy.factor(best), by="the stationary point of the posterior loss")
    claim(2 * S == sympy.factor(posterior_mean(loss).diff(answer, 2)), by="its second derivative")
    claim(2 * S > 0, by="so it is the minimum, for every $y$")

with derivation("B24", "The Bayes risk, integrated over the noise and the prior"):
    errors = eps.sympy()
    observed = dict(zip(outputs, Phi.sympy() * parameter + errors, strict=True))
    over_noise = mean(loss.subs(answer, best.subs(observed)), errors, noise)
    bayes_risk = mean(over_noise, Matrix([parameter]), noise / (2 * penalty))
    claim(sigma**2 / 2 * (S + lam) ** -1 * S == bayes_risk)

with derivation("B25", "Its limit"):
    claim(limit(sigma**2 / 2 * (S + lam) ** -1 * S, lam, 0, side=1) == sympy.limit(bayes_risk, penalty, 0))

with derivation("B29", "The inverse Wishart mean for $n = 6$ and $d = 2$, integrated in Cholesky coordinates"):
    a, c, b = *sympy.symbols("a c", positive=True), sympy.Symbol("b", real=True)
    gram = Matrix([[a, 0], [b, c]]) * Matrix([[a, b], [0, c]])
    jacobian = Matrix([gram[0, 0], gram[1, 0], gram[1, 1]]).jacobian([a, b, c]).det()
    density = sympy.factor(gram.det()) ** sympy.Rational(6 - 2 - 1, 2) * sympy.exp(-gram.trace() / 2) * jacobian
    weighted, mass = (
        sympy.integrate(sympy.expand(f * density), (a, 0, oo), (c, 0, oo), (b, -oo, oo))
        for f in (sympy.factor(gram.inv().trace()), 1)
    )
    claim(E(tr(random("W", Wishart(6, I(2))) ** -1)) == weighted / mass)
    x = scalar("x", "positive")
    chi_squared_5 = x ** (3 / 2) * exp(-x / 2) / (term(2) ** (5 / 2) * gamma_function(5 / 2))
    claim(ditto == 2 * integral(chi_squared_5 / x, x, 0, infinity), by="each diagonal entry is an inverse chi-squared")
