"""Bayes' rule, for a condition that observes a symbol whose law has random parameters."""

from math import prod

from derive.evaluate.chance import stand_ins
from derive.evaluate.chance.conditions import law_of
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Expr, LawKind, Symbol, bare
from numeric.arithmetic import Arithmetic
from numeric.probability.gaussian import factored
from numeric.values import HALF, ONE, ZERO, Rows, Scalar, Value, divide, dot

_WITH_LIKELIHOOD = (LawKind.POISSON, LawKind.EXPONENTIAL, LawKind.GAMMA, LawKind.BERNOULLI, LawKind.BINOMIAL)


def observations(node: Average) -> dict[Symbol, Expr]:
    """The conditions to be met by a weight. Those among jointly normal symbols are met exactly in another way."""

    def is_weighted(symbol: Symbol) -> bool:
        law = law_of(symbol)
        parents = [parent for parent in law.random if parent in node.over]
        if law.kind is not LawKind.NORMAL:
            fixed_trials = law.kind is not LawKind.BINOMIAL or not law.parameters[0].random
            return bool(parents) and law.kind in _WITH_LIKELIHOOD and fixed_trials
        random_spread = any(parent in law.parameters[1].free for parent in parents)
        return random_spread or any(law_of(parent).kind is not LawKind.NORMAL for parent in parents)

    conditions = zip(map(bare, node.given), node.observed, strict=True)
    return {s: value for s, value in conditions if isinstance(s, Symbol) and s in node.over and is_weighted(s)}


def likelihood(scope: Evaluator, symbol: Symbol, value: Value) -> Scalar:
    """Up to a factor that is free of the parameters."""
    law, arithmetic, draws = law_of(symbol), scope.arithmetic, stand_ins.as_draws(symbol, value)
    if law.kind is LawKind.NORMAL:
        return _normal(arithmetic, *stand_ins.declared_moments(scope, law), draws)
    first, last = scope.value(law.parameters[0]), scope.value(law.parameters[-1])
    call, power = arithmetic.function, arithmetic.power

    def density(x: Scalar) -> Scalar:
        if law.kind is LawKind.POISSON:
            return power(last, x)
        if law.kind is LawKind.EXPONENTIAL:
            return last
        if law.kind is LawKind.GAMMA:
            return divide(power(last * x, first), call("gamma", first))
        return power(last, x) * power(ONE - last, (first if law.kind is LawKind.BINOMIAL else ONE) - x)

    weight = prod((density(x) for (x,) in draws), start=ONE)
    if law.kind in (LawKind.BERNOULLI, LawKind.BINOMIAL):
        return weight
    return weight * call("exp", -last * sum((ONE if law.kind is LawKind.POISSON else x for (x,) in draws), ZERO))


def _normal(arithmetic: Arithmetic, mean: list[Scalar], covariance: Rows, draws: Rows) -> Scalar:
    (lower, variances), weight, exponent = factored(covariance), ONE, ZERO
    for draw in draws:
        residuals: list[Scalar] = []
        for x, centre, row, variance in zip(draw, mean, lower, variances, strict=True):
            residuals.append(x - centre - dot(row[: len(residuals)], residuals))
            exponent = exponent - divide(residuals[-1] * residuals[-1] * HALF, variance)
            weight = weight * arithmetic.power(variance, -HALF)
    return weight * arithmetic.function("exp", exponent)
