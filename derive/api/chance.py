"""Laws, and averages over random variables.

An average is over every random name in it, or over those of `over`. `given` conditions it.
"""

from collections.abc import Callable
from typing import Any

from derive import tree as t
from derive.api.names import size_of, symbol_of
from derive.api.terms import Operand, Statement, Term, expression, statement
from derive.tree import LawKind

Terms = Term | list[Term] | None


def conditions(given: Terms, over: Terms) -> dict[str, Any]:
    observed, averaged = ([names] if isinstance(names, Term) else names for names in (given, over))
    symbols = None if averaged is None else tuple(map(symbol_of, averaged))
    for symbol in symbols or ():
        if symbol.law is None:
            raise TypeError(f"cannot average over {symbol.name}, which is not random")
    return {"given": tuple(map(expression, observed or ())), "over": symbols}


def E(x: Operand, given: Terms = None, over: Terms = None) -> Term:
    """The expectation."""
    return Term(t.expectation(expression(x), **conditions(given, over)))


def Var(x: Operand, given: Terms = None, over: Terms = None) -> Term:
    """The variance; of a vector, its covariance matrix."""
    return Term(t.covariance(expression(x), **conditions(given, over)))


def Cov(x: Operand, y: Operand, given: Terms = None, over: Terms = None) -> Term:
    """The covariance of two scalars or vectors."""
    return Term(t.covariance(expression(x), expression(y), **conditions(given, over)))


def Pr(*events: Statement | str, given: Terms = None, over: Terms = None) -> Term:
    """The probability that all the events happen."""
    return Term(t.probability(*(statement(event).expr for event in events), **conditions(given, over)))


def centred(kind: LawKind, mean: Operand, covariance: Operand) -> Term:
    spread = expression(covariance)
    return Term(t.Law(kind, (expression(mean, t.shape(spread.shape.rows)), spread)))


def Normal(mean: Operand, covariance: Operand) -> Term:
    """The normal law of a scalar or vector."""
    return centred(LawKind.NORMAL, mean, covariance)


def Moments(mean: Operand, covariance: Operand) -> Term:
    """Any law with this mean and covariance: a claim must hold for them all."""
    return centred(LawKind.MOMENTS, mean, covariance)


def Rows(count: Operand, law: Term) -> Term:
    """The law of a matrix of independent rows, or of an i.i.d. sample of scalars."""
    if not isinstance(law.expr, t.Law):
        raise TypeError(f"expected the law of one row, not {law}")
    return Term(t.Rows(law.expr, size_of(count)))


def of_one(kind: LawKind) -> Callable[[Operand], Term]:
    return lambda parameter: Term(t.Law(kind, (expression(parameter),)))


def of_two(kind: LawKind) -> Callable[[Operand, Operand], Term]:
    return lambda first, second: Term(t.Law(kind, (expression(first), expression(second))))


SecondMoment = of_one(LawKind.SECOND_MOMENT)
ChiSquared = of_one(LawKind.CHI_SQUARED)
Bernoulli = of_one(LawKind.BERNOULLI)
Poisson = of_one(LawKind.POISSON)
Exponential = of_one(LawKind.EXPONENTIAL)
Student = of_one(LawKind.STUDENT)
Wishart = of_two(LawKind.WISHART)
Binomial = of_two(LawKind.BINOMIAL)
Uniform = of_two(LawKind.UNIFORM)
Gamma = of_two(LawKind.GAMMA)
Beta = of_two(LawKind.BETA)
Fisher = of_two(LawKind.FISHER)
