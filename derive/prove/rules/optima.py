"""Minimisers of convex quadratics, and of scalar functions whose derivative changes sign once."""

from flint import fmpq

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored, powers
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.calculus import derivative
from derive.prove.rules.definite import is_invertible, is_semidefinite, matrix_signs, primitive
from derive.prove.rules.equality import vanishes
from derive.prove.rules.linear import degrees, separated, varying
from derive.prove.rules.matrices import inverse, left_quotient
from derive.prove.rules.matrix_functions import eigenvalue, matrix_power, pseudoinverse
from derive.prove.rules.powers import exp, learn_squares, log_abs, power, tidied
from derive.prove.rules.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, World
from derive.tree import OptimumKind, Property

_POINTS = (OptimumKind.ARGMIN, OptimumKind.ARGMAX)


def _sense(kind: OptimumKind) -> Scalar:
    return Scalar.of(1 if kind in (OptimumKind.MIN, OptimumKind.INF, OptimumKind.ARGMIN) else -1)


def optimum(world: World, objective: Matrix, variable: Atom, properties: Property, kind: OptimumKind) -> Matrix:
    """The objective is defined for every value with these properties."""
    sense, wants_point = _sense(kind), kind in _POINTS
    cost = tidied(world, objective * sense)
    try:
        if variable.letter and properties is Property.NONE:
            point = _of_quadratic(world, cost, variable, wants_point)
        elif not variable.letter and properties in (Property.NONE, Property.POSITIVE):
            point = _of_scalar(world, cost, variable, properties is Property.POSITIVE, wants_point)
        else:
            raise Stuck("the minimum is constrained")
    except Stuck:
        return _standing(world, cost, variable, kind, sense)
    world.cite(Theorem.CONVEX_MINIMUM)
    return point if wants_point else substituted(world, objective, {variable.code: point}, True)


def extreme_ratio(world: World, top: Matrix, bottom: Matrix, variable: Atom, largest: bool) -> Scalar | None:
    """Of two quadratic forms xᵀAx / xᵀBx with B definite: an extreme eigenvalue of B^(-1/2) A B^(-1/2)."""
    if any(degrees(world, form, [variable]) != {2} for form in (top, bottom)):
        return None
    above, below = (
        derivative(world, derivative(world, form, variable), variable) * (ONE / 2) for form in (top, bottom)
    )
    if matrix_signs(world, below) != POSITIVE:
        return None
    world.cite(Theorem.RAYLEIGH)
    whitening = matrix_power(world, below, fmpq(-1, 2))
    return eigenvalue(world, whitening * above * whitening, largest, True)


def _standing(world: World, cost: Matrix, variable: Atom, kind: OptimumKind, sense: Scalar) -> Matrix:
    """An atom, which neither a constant term nor a positive factor changes."""
    terms = [(left, core) for left, core, _ in separated(world, cost, [variable.code]) if variable.code in core.free]
    moving = sum((left * core for left, core in terms), world.lift(ZERO))
    scale = min(terms, key=lambda term: max(term[1].scalar.top))[0].scalar if terms else ZERO
    scale = scale if world.is_positive(scale) else -scale if world.is_positive(-scale) else ONE
    wants_point = kind in (OptimumKind.ARGMIN, OptimumKind.ARGMAX)
    label = OptimumKind.ARGMIN if wants_point else OptimumKind.INF
    atom = world.atom(
        "optimum",
        variable.value,
        moving * (ONE / scale),
        label=label,
        shape=variable.shape if wants_point else cost.shape,
    )
    atom.free -= {variable.code}
    return atom.value if wants_point else (atom.value * scale + cost - moving) * sense


def _of_quadratic(world: World, cost: Matrix, variable: Atom, unique: bool) -> Matrix:
    if max(degrees(world, cost, [variable]) or {0}) != 2:
        raise Stuck("the objective is not quadratic")
    gradient = derivative(world, cost, variable)
    start = substituted(world, gradient, {variable.code: world.lift(ZERO, variable.shape)})
    if any(not word.endswith(variable.letter) for word in (gradient - start).terms) and not variable.shape.is_vector:
        return _of_transpose(world, cost, variable, unique)
    if variable.shape.is_column:
        hessian = derivative(world, gradient, variable)
    else:
        terms = {word.removesuffix(variable.letter): factor for word, factor in (gradient - start).terms.items()}
        hessian = Matrix(world, world.identity(variable.shape.rows).shape, terms)
    if (
        variable.code in hessian.free
        or hessian * variable.value + start != gradient
        or not is_semidefinite(world, hessian)
    ):
        raise Stuck("the objective is not shown to be convex")
    world.tell(
        "The gradient of the objective is $#1$, and its Hessian $#2$ is positive semidefinite.", gradient, hessian
    )
    if not unique and not is_invertible(world, hessian):
        return _stationary_point(world, hessian, start)
    # A convex quadratic has exactly one minimiser only if its Hessian is invertible.
    condition = unique and Condition("#1 \\text{ is invertible}", (primitive(hessian)[1],))
    return -(inverse(world, hessian, condition) * start)


def _of_transpose(world: World, cost: Matrix, variable: Atom, unique: bool) -> Matrix:
    """Where the Hessian acts on the rows of the variable."""
    if isinstance(variable.label, tuple) and variable.label[0] == "transpose":
        raise Stuck("the objective is not shown to be convex")
    turned = world.fresh("transpose", shape=variable.shape.transposed)
    with world.guarding(turned.code):
        return _of_quadratic(world, substituted(world, cost, {variable.code: turned.value.T}), turned, unique).T


def _stationary_point(world: World, hessian: Matrix, start: Matrix) -> Matrix:
    """One solution of `hessian · x + start = 0`: read off if the Hessian is a factor, else by its pseudo-inverse."""
    if (point := left_quotient(world, hessian, -start)) is not None:
        return point
    point = -(pseudoinverse(world, hessian) * start)
    if not vanishes(world, hessian * point + start):
        raise Stuck("the objective is not shown to be bounded below")
    return point


def optimum_between(world: World, objective: Matrix, variable: Atom, edges: list[Scalar], kind: OptimumKind) -> Matrix:
    """Of a scalar that ranges over the interval where the edges, which are linear in it, are positive."""
    cost = tidied(world, objective * _sense(kind))
    point = _of_scalar(world, cost, variable, world.is_positive(variable.value.scalar), False)
    for edge in edges:
        world.need(edge.at({variable.code: point.scalar}), POSITIVE)
    world.cite(Theorem.CONVEX_MINIMUM)
    return point if kind in _POINTS else substituted(world, objective, {variable.code: point}, True)


def _through_function(world: World, crossing: Scalar, variable: Atom, positive: bool) -> Matrix | None:
    """The zero of a·log x + b or a·exp x + b with a > 0, which rises through all the values that it needs."""
    x, moving = variable.value.scalar, varying(world, crossing, [variable.code])
    if len(moving) != 1 or not (line := crossing.linear_in(moving[0])) or not world.is_positive(line[0]):
        return None
    inner, level = Scalar.atom(moving[0]), -line[1] / line[0]
    if positive and inner == log_abs(world, x):
        return world.lift(exp(world, level))
    if not positive and inner == exp(world, x) and world.is_positive(level):
        return world.lift(log_abs(world, level))
    return None


def _of_scalar(world: World, cost: Matrix, variable: Atom, positive: bool, unique: bool) -> Matrix:
    """The derivative is a positive function times a·xᵏ + b with a ≥ 0, so it changes sign once, from minus to plus."""
    slope = derivative(world, cost, variable).scalar
    learn_squares(world)
    number, factors = factored(slope)
    crossing = Scalar.of(number)
    for factor, count in factors:
        if not varying(world, factor, [variable.code]) or not (
            world.is_positive(factor**count) or world.is_positive(-(factor**count))
        ):
            crossing *= factor**count
        elif not world.is_positive(factor**count):
            crossing = -crossing
    if (point := _through_function(world, crossing, variable, positive)) is not None:
        return point
    terms = crossing.collected([variable.code])
    offset = terms.pop(0, ZERO)
    if (
        len(terms) != 1
        or varying(world, crossing, [variable.code]) != [variable.code]
        or variable.code in crossing.denominator.atoms
    ):
        raise Stuck("the derivative may change sign more than once")
    ((monomial, rise),) = terms.items()
    degree = powers(monomial)[0][1]
    if degree > 1 and not positive:
        raise Stuck("the derivative may change sign more than once")
    world.need(rise, NONNEGATIVE)
    if positive:
        world.need(offset, NONPOSITIVE)
    world.tell("The derivative of the objective is $#1$, which changes sign once.", world.lift(slope))
    # With exactly one minimiser, the function is neither constant nor monotone.
    world.need(rise, POSITIVE, unique and Condition("#1 > 0", (world.lift(rise),)))
    if positive:
        world.need(-offset, POSITIVE, unique and Condition("#1 > 0", (world.lift(-offset),)))
    return world.lift(power(world, -offset / rise, Scalar.of(fmpq(1, degree))))
