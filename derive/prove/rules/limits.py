"""Limits, by continuity and l'Hôpital's rule, as a positive variable t falls to zero."""

from __future__ import annotations

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, powers
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.calculus import derivative
from derive.prove.rules.linear import reachable, varying
from derive.prove.rules.powers import merged
from derive.prove.rules.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from derive.prove.rules.substitution import Substitution, applied, substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import Function

MAX_LHOPITAL = 6
_CONTINUOUS = (
    *("inverse", "root", "determinant", "largest", "smallest", "norm", "kronecker", "vec"),
    *("exp", "log", "power", "gamma", "digamma", "sin", "cos", Function.ARCTAN, Function.ARCSIN, Function.ERF),
)


def limit(world: World, value: Matrix, variable: Atom, target: Scalar | None, side: int) -> Matrix:
    """From one side of the target, or with no target towards the infinity of that side's sign."""
    small = world.fresh("small")
    world.signs.declare(small.code, POSITIVE)
    step = small.value.scalar
    path = {variable.code: world.lift(ONE / step * side if target is None else target + step * side)}
    for atom in reachable(world, value):
        if atom.kind == "power" and variable.code in atom.free:
            _learn_eventual_sign(world, substituted(world, atom.arguments[0], path, True).scalar, small)
    return Approach(world, small).matrix(substituted(world, value, path, True))


def _learn_eventual_sign(world: World, value: Scalar, small: Atom) -> None:
    """For small t, a polynomial in t has the sign of its lowest term."""
    for part in (value.numerator, value.denominator):
        if varying(world, part, [small.code]) == [small.code]:
            terms = part.collected([small.code])
            if (signs := world.signs.of(terms[min(terms)])) in (POSITIVE, NEGATIVE):
                world.signs.learn(part, signs)


class Approach(Substitution):
    """Each function is applied to the limits of its arguments, where it must be shown to be defined."""

    def __init__(self, world: World, small: Atom) -> None:
        super().__init__(world, {small.code: world.lift(ZERO)}, False)
        self.small = small

    def scalar(self, value: Scalar) -> Scalar:
        world = self.world
        value = merged(world, value)
        top, bottom = value.numerator, value.denominator
        for _ in range(MAX_LHOPITAL):
            codes = varying(world, top, [self.small.code]) + varying(world, bottom, [self.small.code])
            values = {code: self.atom(world.atoms[code]).scalar for code in codes}
            above, below = (merged(world, part.at(values)) for part in (top, bottom))
            if above or below:
                return world.divide(above, below)
            world.cite(Theorem.LHOPITAL)
            top, bottom = (derivative(world, world.lift(part), self.small).scalar for part in (top, bottom))
            top, bottom = top.numerator * bottom.denominator, bottom.numerator * top.denominator
            self._need_slope(bottom)
        raise Stuck("a limit is still indeterminate after l'Hôpital's rule")

    def _need_slope(self, slope: Scalar) -> None:
        """The rule needs a denominator whose derivative is not zero for small t."""
        _learn_eventual_sign(self.world, slope, self.small)
        self.world.need(slope, NONZERO)

    def rebuilt(self, atom: Atom) -> Matrix:
        world = self.world
        if atom.kind == "trace":
            return super().rebuilt(atom)
        if (atom.label if atom.kind == "call" else atom.kind) not in _CONTINUOUS:
            raise Stuck("a function in a limit is not known to be continuous")
        first = atom.arguments[0].scalar
        if (
            atom.kind == "exp"
            and first.is_term
            and varying(world, first, [self.small.code]) == [self.small.code]
            and dict(powers(max(first.top)))[self.small.code] < 0
            and world.signs.shows(first, NEGATIVE)
        ):
            return world.lift(ZERO)
        arguments = [self.matrix(argument) for argument in atom.arguments]
        if atom.kind == "power":
            world.need(arguments[0].scalar, POSITIVE if atom.arguments[1].scalar.constant is None else NONNEGATIVE)
        return applied(world, atom, arguments, False)
