"""The densities of the named laws, and the entropy and divergence that they define."""

from fractions import Fraction

from derive.read.meaning.interpreter import NotUnderstood
from derive.tree import (
    PI,
    SCALAR,
    Call,
    Expr,
    Function,
    Law,
    LawKind,
    Negation,
    Power,
    Quotient,
    Symbol,
    Transpose,
    add,
    determinant,
    expectation,
    inverse,
    multiply,
    number,
    size_expression,
    subtract,
    trace,
)

ONE, TWO, HALF = number(1), number(2), number(Fraction(1, 2))


def _call(function: Function, *arguments: Expr) -> Expr:
    return Call(function, arguments)


def _gamma(shape: Expr) -> Expr:
    return _call(Function.GAMMA, shape)


def density(law: Law, x: Expr) -> Expr:
    """The density, or the probability of the value, on the law's support."""
    match law.kind, law.parameters:
        case LawKind.NORMAL, (mean, spread):
            gap = subtract(x, mean)
            volume = spread if spread.shape == SCALAR else determinant(spread)
            scale = multiply(Power(multiply(TWO, PI), size_expression(spread.shape.rows)), volume)
            exponent = Negation(multiply(HALF, multiply(Transpose(gap), inverse(spread), gap)))
            return Quotient(_call(Function.EXP, exponent), _call(Function.SQRT, scale))
        case LawKind.MATRIX_NORMAL, (mean, rows, columns):
            gap, (n, p) = subtract(x, mean), map(size_expression, x.shape)
            volumes = Power(determinant(columns), n), Power(determinant(rows), p)
            scale = multiply(Power(multiply(TWO, PI), multiply(n, p)), *volumes)
            distance = trace(multiply(inverse(columns), Transpose(gap), inverse(rows), gap))
            return Quotient(_call(Function.EXP, Negation(multiply(HALF, distance))), _call(Function.SQRT, scale))
        case LawKind.GAMMA, (shape, rate):
            decay = _call(Function.EXP, Negation(multiply(rate, x)))
            return Quotient(multiply(Power(rate, shape), Power(x, subtract(shape, ONE)), decay), _gamma(shape))
        case LawKind.EXPONENTIAL, (rate,):
            return multiply(rate, _call(Function.EXP, Negation(multiply(rate, x))))
        case LawKind.CHI_SQUARED, (freedom,):
            return density(Law(LawKind.GAMMA, (multiply(HALF, freedom), HALF)), x)
        case LawKind.BETA, (a, b):
            kernel = multiply(Power(x, subtract(a, ONE)), Power(subtract(ONE, x), subtract(b, ONE)))
            return Quotient(multiply(_gamma(add(a, b)), kernel), multiply(_gamma(a), _gamma(b)))
        case LawKind.POISSON, (rate,):
            weight = multiply(Power(rate, x), _call(Function.EXP, Negation(rate)))
            return Quotient(weight, _call(Function.FACTORIAL, x))
        case LawKind.BERNOULLI, (p,):
            return multiply(Power(p, x), Power(subtract(ONE, p), subtract(ONE, x)))
        case LawKind.BINOMIAL, (n, p):
            return multiply(_call(Function.BINOMIAL, n, x), Power(p, x), Power(subtract(ONE, p), subtract(n, x)))
        case LawKind.STUDENT, (freedom,):
            half = multiply(HALF, add(freedom, ONE))
            scale = multiply(_call(Function.SQRT, multiply(freedom, PI)), _gamma(multiply(HALF, freedom)))
            return Quotient(
                multiply(_gamma(half), Power(add(ONE, Quotient(Power(x, TWO), freedom)), Negation(half))), scale
            )
        case LawKind.FISHER, (top, bottom):
            a, b = multiply(HALF, top), multiply(HALF, bottom)
            total = add(multiply(top, x), bottom)
            slope = Quotient(multiply(top, bottom), Power(total, TWO))
            return multiply(density(Law(LawKind.BETA, (a, b)), Quotient(multiply(top, x), total)), slope)
    raise NotUnderstood(f"the density of the {law.kind} law is not known")


def _log_density(law: Law, x: Expr) -> Expr:
    if law.kind is LawKind.UNIFORM:
        return Negation(_call(Function.LOG, subtract(law.parameters[1], law.parameters[0])))
    return _call(Function.LOG, density(law, x))


def entropy(law: Law, draw: Symbol) -> Expr:
    """In nats; `draw` is a fresh symbol with that law."""
    return Negation(expectation(_log_density(law, draw), over=(draw,)))


def divergence(law: Law, other: Law, draw: Symbol) -> Expr:
    """Kullback and Leibler's, of two laws with one support; `draw` is a fresh symbol with the first."""
    if law.kind is not other.kind or law.kind in (LawKind.UNIFORM, LawKind.BINOMIAL):
        raise NotUnderstood("the divergence of laws whose supports may differ is not understood")
    return expectation(subtract(_log_density(law, draw), _log_density(other, draw)), over=(draw,))
