"""Limits, by continuity and l'Hôpital's rule, as a positive variable t falls to zero."""

from contextlib import suppress

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, UNIT, ZERO, Monomial, Scalar, powers
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.calculus import Differential, derivative
from derive.prove.rules.definite import is_invertible, is_semidefinite, note_invertible
from derive.prove.rules.equality import vanishes
from derive.prove.rules.linear import reachable, varying
from derive.prove.rules.matrices import inverse
from derive.prove.rules.matrix_functions import pseudoinverse
from derive.prove.rules.powers import log_abs, merged, power
from derive.prove.rules.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from derive.prove.rules.substitution import Substitution, applied, substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import Function, shape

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
    value, approach = substituted(world, value, path, True), Approach(world, small)
    for atom in reachable(world, value):
        if atom.kind == "determinant" and small.code in atom.free:
            with suppress(Stuck):
                if is_invertible(world, approach.matrix(atom.arguments[0])):
                    note_invertible(world, atom.arguments[0])
    try:
        return approach.matrix(value)
    except Stuck:
        if (regular := _without_poles(world, value, small)) is not None:
            with suppress(Stuck):
                return Approach(world, small).matrix(regular)
        if value.is_scalar:
            raise
    # The terms may diverge one by one; then take the limit of the form aᵀ M b for any a and b.
    left, right = (world.fresh("probe", shape=shape(size)) for size in value.shape)
    form = world.lift(approach.scalar((left.value.T * value * right.value).scalar))
    return derivative(world, derivative(world, form, left), right)


def _without_poles(world: World, value: Matrix, small: Atom) -> Matrix | None:
    """For semidefinite S, (S + cI)⁻¹ is (I - SS⁺)/c + S⁺(I + cS⁺)⁻¹, in which the pole at c = 0 may cancel."""

    def polar(factor: Scalar) -> Scalar:
        terms = factor.collected([small.code]).items()
        return sum((share * Scalar({monomial: UNIT}) for monomial, share in terms if monomial < 0), ZERO)

    replacing = Substitution(world, {small.code: small.value}, True)
    for atom in reachable(world, value):
        if atom.kind == "inverse" and small.code in atom.free:
            shift, unit = atom.arguments[0].scalar, world.identity(atom.shape.rows)
            rest = atom.arguments[0] - unit * shift
            if small.code not in rest.free and world.is_positive(shift) and is_semidefinite(world, rest):
                undo = pseudoinverse(world, rest)
                regular = undo * inverse(world, unit + undo * shift, True)
                replacing.done[atom.code] = (unit - rest * undo) * (ONE / shift) + regular
    if len(replacing.done) == 1:
        return None
    value = replacing.matrix(value)
    poles = value.with_coefficients(polar)
    # Rewriting what is left would divide by c again.
    return value - poles if vanishes(world, poles) else None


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
        world, value = self.world, merged(self.world, value)
        top, bottom = value.numerator, value.denominator
        codes = varying(world, bottom, [self.small.code])
        # Dividing through by the term of the denominator that dominates makes both parts converge.
        for monomial in dict.fromkeys([0, *bottom.collected(codes)]):
            scale = Scalar({monomial: UNIT})
            with suppress(Stuck):
                if world.is_nonzero(scale):
                    return world.divide(self._termwise(top / scale), self._termwise(bottom / scale))
        for _ in range(MAX_LHOPITAL):
            above, below = self._termwise(top), self._termwise(bottom)
            if above or below:
                return world.divide(above, below)
            world.cite(Theorem.LHOPITAL)
            top, bottom = map(Differential(world, self.small, world.lift(ONE)).scalar, (top, bottom))
        raise Stuck("a limit is still indeterminate after l'Hôpital's rule")

    def _termwise(self, value: Scalar) -> Scalar:
        world, total = self.world, ZERO
        if value.bottom and varying(world, Scalar(value.bottom), [self.small.code]):
            return world.divide(self._termwise(value.numerator), self._termwise(value.denominator))
        for monomial, factor in value.collected(varying(world, value, [self.small.code])).items():
            total += factor * self._of_term(monomial)
        return merged(world, total)

    def _of_term(self, monomial: Monomial) -> Scalar:
        """The term is something convergent times exp(Σ cₖ/tᵏ) · t^power · log(t)^logs."""
        world, t = self.world, self.small.value.scalar
        log_t = log_abs(world, t)
        steady, exponent, logs = ONE, ZERO, 0
        for code, count in powers(monomial):
            atom = world.atoms[code]
            first = atom.arguments[0].scalar if atom.arguments else ZERO
            if atom is self.small:
                exponent += log_t * count
            elif atom.value.scalar == log_t:
                logs = count
            elif atom.kind == "power" and first == t:
                exponent += log_t * atom.arguments[1].scalar * count
            elif atom.kind == "exp" and first.is_term and self._is_unbounded(first, log_t):
                exponent += first * count
            else:
                steady *= power(world, self.atom(atom).scalar, Scalar.of(count))
        if not exponent and not logs:
            return steady
        rates = exponent.collected(varying(world, exponent, [self.small.code]))
        poles = [rate for rate in rates if rate != max(log_t.top)]
        if poles or rates:
            world.need(-rates[min(poles)] if poles else rates[max(log_t.top)], POSITIVE)
        elif logs > 0:
            raise Stuck("a logarithm diverges in a limit")
        return ZERO

    def _is_unbounded(self, term: Scalar, log_t: Scalar) -> bool:
        """Whether the term is a constant times log t, or times a negative power of t."""
        (part,) = term.collected(varying(self.world, term, [self.small.code]))
        return part == max(log_t.top) or (part < 0 and len(powers(part)) == 1 and powers(part)[0][0] == self.small.code)

    def rebuilt(self, atom: Atom) -> Matrix:
        world = self.world
        if atom.kind == "trace":
            return super().rebuilt(atom)
        if (atom.label if atom.kind == "call" else atom.kind) not in _CONTINUOUS:
            raise Stuck("a function in a limit is not known to be continuous")
        arguments = [self.matrix(argument) for argument in atom.arguments]
        if atom.kind == "power":
            world.need(arguments[0].scalar, POSITIVE if atom.arguments[1].scalar.constant is None else NONNEGATIVE)
        return applied(world, atom, arguments, False)
