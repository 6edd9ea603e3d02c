"""The other functions of scalars."""

from math import factorial

from flint import fmpq

from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.rules.powers import HALF, MAX_SPLIT, absolute, exp, log_abs, power, root, scalar_atom, whole_part
from derive.prove.rules.signs import NONNEGATIVE, NONZERO, POSITIVE
from derive.prove.rules.world import Condition, World
from derive.tree import Function

MAX_FACTORIAL = 2000
_ODD = (Function.ARCTAN, Function.ARCSIN, Function.ERF, Function.SIGN)


def pi(world: World) -> Scalar:
    return scalar_atom(world, "pi")


def _to_base_point(world: World, value: Scalar, given: Condition | bool) -> tuple[Scalar, list[tuple[Scalar, int]]]:
    """A point that is a whole number from `value`, and each x of the steps x → x + 1 between them, with its direction.

    Stepping up never meets a pole of Γ. Stepping down is safe as long as the point stays positive.
    """
    if not world.is_positive(value):
        world.grant(world.lift(value), given)
    whole = whole_part(value)
    if abs(whole) > MAX_SPLIT:
        return value, []
    rest = value - whole
    base = next((k for k in range(max(whole, 1) + 1) if world.is_positive(rest + k)), max(whole, 3))
    steps = [(rest + k, 1) for k in range(base, whole)] + [(rest + k, -1) for k in range(whole, base)]
    for point, _ in steps:
        world.need(point, NONZERO, True)
    return rest + base, steps


def gamma(world: World, value: Scalar, given: Condition | bool = False) -> Scalar:
    if (number := value.constant) is not None and number.q == 1 and 0 < number <= MAX_FACTORIAL:
        return Scalar.of(factorial(int(number) - 1))
    base, steps = _to_base_point(world, value, given)
    result = root(world, pi(world), HALF) if base.constant == HALF else scalar_atom(world, "gamma", base)
    for point, direction in steps:
        result *= point**direction
    return result


def digamma(world: World, value: Scalar, given: Condition | bool = False) -> Scalar:
    base, steps = _to_base_point(world, value, given)
    return sum((ONE / point * direction for point, direction in steps), scalar_atom(world, "digamma", base))


def falling(value: Scalar, count: int) -> Scalar:
    result = ONE
    for step in range(count):
        result *= value - step
    return result


def _binomial(world: World, top: Scalar, bottom: Scalar, given: Condition | bool) -> Scalar:
    if (count := bottom.constant) is not None and count.q == 1 and 0 <= count <= MAX_SPLIT:
        return falling(top, int(count)) / factorial(int(count))
    if world.signs.shows(bottom, NONNEGATIVE) and world.signs.shows(top - bottom, NONNEGATIVE):
        return gamma(world, top + 1) / gamma(world, bottom + 1) / gamma(world, top - bottom + 1)
    world.grant(world.lift(top + bottom * top), given)
    return scalar_atom(world, "call", top, bottom, label=Function.BINOMIAL)


def cos_sin(world: World, angle: Scalar) -> tuple[Scalar, Scalar]:
    if not angle:
        return ONE, ZERO
    monomial = max(angle.top)
    coefficient = angle.top[monomial]
    if coefficient < 0:
        cos, sin = cos_sin(world, -angle)
        return cos, -sin
    if (turns := (angle / pi(world) * 2).constant) is not None and turns.q == 1:
        return ((ONE, ZERO), (ZERO, ONE), (-ONE, ZERO), (ZERO, -ONE))[int(turns) % 4]
    if angle.bottom or (angle.is_term and not 1 < coefficient <= 8):
        return scalar_atom(world, "cos", angle), scalar_atom(world, "sin", angle)
    first = Scalar({monomial: fmpq(1) if angle.is_term else coefficient})
    (a, b), (c, d) = cos_sin(world, first), cos_sin(world, angle - first)
    return a * c - b * d, b * c + a * d


def _arctan(world: World, value: Scalar) -> Scalar:
    if value == ONE:
        return pi(world) / 4
    if world.is_positive(value) and len(value.denominator.atoms) > len(value.numerator.atoms):
        return pi(world) / 2 - _arctan(world, ONE / value)
    return scalar_atom(world, "call", value, label=Function.ARCTAN)


def call(world: World, function: Function, arguments: list[Scalar], given: Condition | bool = False) -> Scalar:
    value = arguments[0]
    if function in _ODD and (not value or value.top[max(value.top)] < 0):
        return -call(world, function, [-value], given) if value else ZERO
    match function:
        case Function.EXP:
            return exp(world, value)
        case Function.LOG:
            world.need(value, POSITIVE, given)
            return log_abs(world, value)
        case Function.SQRT:
            return power(world, value, Scalar.of(HALF), given)
        case Function.ABS:
            return absolute(world, value)
        case Function.SIGN if world.is_nonzero(value):
            return world.divide(value, absolute(world, value), True)
        case Function.FLOOR if world.is_integer(value) or value.constant is not None:
            return value if value.constant is None else Scalar.of(whole_part(value))
        case Function.COS | Function.SIN:
            return cos_sin(world, value)[function is Function.SIN]
        case Function.TAN:
            cos, sin = cos_sin(world, value)
            return world.divide(sin, cos, given)
        case Function.ARCTAN:
            return _arctan(world, value)
        case Function.ARCSIN:
            world.need(ONE - value * value, NONNEGATIVE, given)
        case Function.ARCCOS:
            return pi(world) / 2 - call(world, Function.ARCSIN, arguments, given)
        case Function.SINH | Function.COSH | Function.TANH:
            up, down = exp(world, value), exp(world, -value)
            if function is Function.TANH:
                return world.divide(up - down, up + down)
            return (up - down if function is Function.SINH else up + down) / 2
        case Function.GAMMA:
            return gamma(world, value, given)
        case Function.DIGAMMA:
            return digamma(world, value, given)
        case Function.FACTORIAL:
            if world.is_integer(value):
                world.need(value, NONNEGATIVE, given)
            return gamma(world, value + 1, given)
        case Function.BINOMIAL:
            return _binomial(world, value, arguments[1], given)
        case Function.MIN | Function.MAX:
            if len(arguments) > 6:
                raise Abandoned("a minimum or maximum has more than 6 arguments")
            for other in arguments[1:]:
                value = (value + other + absolute(world, value - other) * (1 if function is Function.MAX else -1)) / 2
            return value
    return scalar_atom(world, "call", value, label=function)
