"""Operators that bind a declared name: derivatives, limits, optima, sums and integrals."""

from collections.abc import Callable

from derive import tree as t
from derive.api.names import symbol_of
from derive.api.terms import Operand, Term, expression


def grad(body: Operand, x: Term, at: Operand | None = None, order: int = 1) -> Term:
    """The derivative, gradient or Jacobian in `x`, taken at `x` itself or `at` another point."""
    point = None if at is None else expression(at, x.expr.shape)
    return Term(t.derivative(expression(body), symbol_of(x), point, order))


def hessian(body: Operand, x: Term, at: Operand | None = None) -> Term:
    """The second derivative of a scalar."""
    return grad(body, x, at, order=2)


def limit(body: Operand, x: Term, to: Operand, side: int = 0) -> Term:
    """The limit from above (`side=1`), from below (-1) or both, within the values that `x` may take."""
    return Term(t.Limit(symbol_of(x), expression(body), expression(to), side))


def integral(body: Operand, x: Term, low: Operand, high: Operand) -> Term:
    """The integral over a scalar `x`."""
    return Term(t.Integral(symbol_of(x), expression(body), expression(low), expression(high)))


def optimising(kind: t.OptimumKind) -> Callable[[Operand, Term], Term]:
    return lambda body, x: Term(t.Optimum(symbol_of(x), expression(body), kind))


def folding(kind: t.FoldKind) -> Callable[[Operand, Term, Operand, Operand], Term]:
    return lambda body, i, low, high: Term(
        t.Fold(symbol_of(i), expression(body), expression(low), expression(high), kind)
    )


argmin = optimising(t.OptimumKind.ARGMIN)
argmax = optimising(t.OptimumKind.ARGMAX)
minimum = optimising(t.OptimumKind.MIN)
maximum = optimising(t.OptimumKind.MAX)

summation = folding(t.FoldKind.SUM)
product = folding(t.FoldKind.PRODUCT)
largest = folding(t.FoldKind.MAX)
smallest = folding(t.FoldKind.MIN)
