"""Definite integrals of powers, exponentials and logarithms of the variable."""

from collections.abc import Callable
from math import comb, prod
from typing import NamedTuple

from flint import fmpq

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.functions import call, digamma, falling, gamma, pi
from derive.prove.rules.linear import linearly, varying
from derive.prove.rules.powers import HALF, exp, log_abs, merged, power, root, scalar_atom, tidied
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.sums import MAX_UNROLLED, infinity, is_infinite, ranging, remainder
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, World
from derive.tree import Function
lazy from derive.prove.rules.changes import by_change


class Kernel(NamedTuple):
    """scale · x^power · (1 - x)^complement · exp(slope x + square x²) · log(x)^logs"""

    scale: Scalar
    power: Scalar
    complement: Scalar
    slope: Scalar
    square: Scalar
    logs: int


def kernel_of(world: World, core: Scalar, variable: Atom) -> Kernel | None:
    x = variable.value.scalar
    log_x, log_rest = scalar_atom(world, "log", x), scalar_atom(world, "log", x - 1)
    number, factors = factored(core)
    scale, exponent, whole, whole_rest, logs = Scalar.of(number), ZERO, 0, 0, 0
    for factor, count in factors:
        atom = world.atoms[factor.atoms[0]]
        if factor == x:
            whole = count
        elif factor == x - 1:
            whole_rest, scale = count, scale * (-1) ** (count % 2)
        elif factor == log_x and count > 0:
            logs = count
        elif factor.is_term and atom.kind == "exp":
            exponent += atom.arguments[0].scalar * count
        elif factor.is_term and atom.kind == "power" and world.is_positive(atom.arguments[0].scalar):
            exponent += log_abs(world, atom.arguments[0].scalar) * atom.arguments[1].scalar * count
        else:
            return None
    shares = exponent.collected(varying(world, exponent, [variable.code]))
    found = [shares.pop(max(term.top), ZERO) for term in (log_x, log_rest, x, x * x, ONE)]
    if shares or any(varying(world, share, [variable.code]) for share in found):
        return None
    if (found[0] and not world.is_positive(x)) or (found[1] and not world.is_positive(ONE - x)):
        return None
    return Kernel(scale * exp(world, found[4]), found[0] + whole, found[1] + whole_rest, found[2], found[3], logs)


def gamma_integral(world: World, shape: Scalar, rate: Scalar, logs: int, alone: bool = False) -> Scalar:
    """∫ x^(shape - 1) exp(-rate x) log(x)^logs over the positive numbers, which diverges unless both are positive."""
    if logs > 1:
        raise Stuck("an integral has a power of a logarithm")
    for value in (shape, rate):
        world.need(value, POSITIVE, alone and Condition("#1 > 0", (world.lift(value),)))
    plain = gamma(world, shape) * power(world, rate, -shape)
    return plain * (digamma(world, shape) - log_abs(world, rate)) if logs else plain


def beta_integral(world: World, left: Scalar, right: Scalar, logs: int) -> Scalar:
    """∫ x^(left - 1) (1 - x)^(right - 1) log(x)^logs from 0 to 1."""
    if logs > 1:
        raise Stuck("an integral has a power of a logarithm")
    plain = world.divide(gamma(world, left) * gamma(world, right), gamma(world, left + right))
    return plain * (digamma(world, left) - digamma(world, left + right)) if logs else plain


def integral(world: World, low: Scalar, high: Scalar, body: Callable[[Scalar], Matrix], depth: int = 0) -> Matrix:
    """`depth` counts the changes of variable that led here."""
    if low == high or high == -infinity(world) or low == infinity(world):
        raise Stuck("an integral runs backwards or nowhere")
    with ranging(world, "integral", low, high) as variable:

        def image(core: Matrix) -> Matrix:
            kernel = kernel_of(world, core.scalar, variable) if core.is_scalar else None
            try:
                if kernel and (value := _closed(world, kernel, low, high)) is not None:
                    return world.lift(kernel.scale * value)
            except Stuck:
                pass
            if core.is_scalar and (changed := by_change(world, core, variable, depth)) is not None:
                return changed
            return remainder(world, "integral", variable, core)

        whole = tidied(world, body(variable.value.scalar))
        value = linearly(world, whole, [variable.code], image)
        # Partial fractions may have split it into terms that diverge.
        if whole.is_scalar and whole.scalar.bottom and sum(atom.kind == "integral" for atom in value.atoms) > 1:
            return changed if (changed := by_change(world, whole, variable, depth)) is not None else value
        return value


def _closed(world: World, kernel: Kernel, low: Scalar, high: Scalar) -> Scalar | None:
    _, exponent, complement, slope, square, logs = kernel
    number = exponent.constant
    order = int(number) if number is not None and number.q == 1 and 0 <= number <= MAX_UNROLLED else None
    if high == infinity(world) and low == -high and order is not None and not (complement or logs):
        world.need(-square, POSITIVE)
        world.cite(Theorem.GAUSSIAN_INTEGRAL)
        variance = ONE / (-square * 2)
        mean = slope * variance
        terms = (
            mean ** (order - k) * variance ** (k // 2) * (comb(order, k) * prod(range(1, k, 2)))
            for k in range(0, order + 1, 2)
        )
        return sum(terms, ZERO) * root(world, pi(world) * variance * 2, HALF) * exp(world, slope * mean / 2)
    if high == infinity(world) and not low and not complement and not (slope and square):
        world.cite(Theorem.GAMMA_INTEGRAL)
        if square:
            return gamma_integral(world, (exponent + 1) / 2, -square, logs) * fmpq(1, 2 ** (logs + 1))
        return gamma_integral(world, exponent + 1, -slope, logs)
    if order is not None and square and not (complement or logs):
        return _by_error_function(world, order, slope, square, low, high)
    if order is not None and not (complement or square or logs or is_infinite(world, low)):
        return _by_antiderivative(world, order, slope, low, high)
    if not low and high == ONE and not (slope or square):
        world.cite(Theorem.BETA_INTEGRAL)
        return beta_integral(world, exponent + 1, complement + 1, logs)
    if logs <= 1 and not (complement or square or slope or is_infinite(world, low)):
        ends = [_power_primitive(world, exponent + 1, end, logs) for end in (low, high)]
        world.cite(Theorem.ANTIDERIVATIVE)
        return ends[1] - ends[0]
    return None


def _by_error_function(world: World, order: int, slope: Scalar, square: Scalar, low: Scalar, high: Scalar) -> Scalar:
    """Of x^order · exp(slope x + square x²), by parts down to order 0."""
    world.need(-square, POSITIVE)
    rate, centre = root(world, -square, HALF), -slope / square / 2

    def antiderivative(x: Scalar) -> Scalar:
        endless = is_infinite(world, x)
        area = x / infinity(world) if endless else call(world, Function.ERF, [merged(world, rate * (x - centre))])
        earlier, value = ZERO, area * root(world, pi(world), HALF) / rate / 2 * exp(world, slope * centre / 2)
        for k in range(order):
            edge = ZERO if endless else x**k * exp(world, slope * x + square * x * x)
            earlier, value = value, centre * value + (edge - earlier * k) / square / 2
        return value

    world.cite(Theorem.GAUSSIAN_INTEGRAL)
    return antiderivative(high) - antiderivative(low)


def _power_primitive(world: World, exponent: Scalar, end: Scalar, logs: int) -> Scalar:
    """An antiderivative of x^(exponent - 1) log(x)^logs, at an end of a range of positive numbers."""
    if not end or is_infinite(world, end):
        world.need(-exponent if end else exponent, POSITIVE)
        return ZERO
    world.need(end, POSITIVE)
    if not exponent:
        return log_abs(world, end) ** (logs + 1) / (logs + 1)
    plain = world.divide(power(world, end, exponent), exponent)
    return plain * (log_abs(world, end) - ONE / exponent) if logs else plain


def _by_antiderivative(world: World, order: int, slope: Scalar, low: Scalar, high: Scalar) -> Scalar:
    """Of x^order · exp(slope x)."""

    def antiderivative(x: Scalar) -> Scalar:
        if is_infinite(world, x):
            world.need(-slope, POSITIVE)
            return ZERO
        if not slope:
            return x ** (order + 1) / (order + 1)
        step = world.divide(-ONE, slope)
        terms = (falling(Scalar.of(order), k) * x ** (order - k) * step ** (k + 1) for k in range(order + 1))
        return -sum(terms, ZERO) * exp(world, slope * x)

    value = antiderivative(high) - antiderivative(low)
    world.cite(Theorem.ANTIDERIVATIVE)
    return value
