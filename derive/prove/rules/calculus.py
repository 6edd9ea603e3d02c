"""Differentials of normal forms, and the gradients, Jacobians and Hessians that they give."""

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.definite import is_invertible
from derive.prove.rules.functions import cos_sin, digamma, pi
from derive.prove.rules.linear import varying
from derive.prove.rules.matrices import inverse
from derive.prove.rules.moments import average
from derive.prove.rules.powers import HALF, exp, log_abs, power, root, tidied
from derive.prove.rules.signs import NONZERO, POSITIVE
from derive.prove.rules.substitution import applied, substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Noise, World
from derive.tree import Function, LawKind, Symbol
lazy from derive.prove.rules.sums import opened


class Differential:
    """In one direction. With a `point` it holds near that point, and otherwise wherever the variable ranges."""

    def __init__(self, world: World, variable: Atom, direction: Matrix, point: Matrix | None = None) -> None:
        self.world, self.variable, self.point = world, variable, point
        self.done = {variable.code: direction}

    def _at_point(self, value: Matrix) -> Matrix:
        if self.point is None:
            return value
        return tidied(self.world, substituted(self.world, value, {self.variable.code: self.point}, True))

    def need(self, value: Scalar, signs: int) -> None:
        """A strict sign at the point holds near it as well."""
        if not self.world.signs.shows(value, signs):
            self.world.need(self._at_point(self.world.lift(value)).scalar, signs)
            self.world.need(value, signs, True)

    def matrix(self, value: Matrix) -> Matrix:
        total = value.with_coefficients(self.scalar)
        for word, factor in value.terms.items():
            if word:
                total += self.word(word) * factor
        return total

    def word(self, word: str) -> Matrix:
        world = self.world
        total = world.lift(ZERO, world.shape_of(word))
        for at, letter in enumerate(word):
            if self.variable.code in (atom := world.letters[letter]).free:
                change = self.atom(atom) if letter == atom.letter else self.atom(atom).T
                total += world.word(word[:at]) * change * world.word(word[at + 1 :])
        return total

    def scalar(self, value: Scalar) -> Scalar:
        codes = varying(self.world, value, [self.variable.code])
        return sum((value.partial(code) * self.atom(self.world.atoms[code]).scalar for code in codes), ZERO)

    def atom(self, atom: Atom) -> Matrix:
        if atom.code not in self.done:
            self.done[atom.code] = self._of_atom(atom)
        return self.done[atom.code]

    def _of_atom(self, atom: Atom) -> Matrix:
        world, arguments = self.world, atom.arguments
        match atom.kind:
            case "trace" if (change := self._of_trace_of_power(str(atom.label))) is not None:
                return change
            case "trace":
                return world.lift(world.trace(self.word(str(atom.label))))
            case "inverse":
                return -(atom.value * self.matrix(arguments[0]) * atom.value)
            case "determinant":
                if not is_invertible(world, arguments[0]) and not is_invertible(world, self._at_point(arguments[0])):
                    raise Stuck("a determinant is differentiated where its matrix may be singular")
                world.cite(Theorem.JACOBI)
                return atom.value * world.trace(inverse(world, arguments[0], True) * self.matrix(arguments[0]))
            case "kronecker" | "vec":
                changed = [
                    [*arguments[:at], self.matrix(part), *arguments[at + 1 :]] for at, part in enumerate(arguments)
                ]
                return sum((applied(world, atom, parts, False) for parts in changed), world.lift(ZERO, atom.shape))
            case "sum" if self.variable.code not in arguments[0].free:
                return opened(world, atom, self.matrix)
            case "integral" if self.variable.code in arguments[0].free:
                return self._of_moving_ends(atom)
            case "power":
                return world.lift(self._of_power(atom))
        slope = self._slope(atom, arguments[0].scalar) if len(arguments) == 1 else None
        if slope is None:
            raise Stuck("a derivative of this function is not known")
        return self.matrix(arguments[0]) * slope

    def _of_trace_of_power(self, word: str) -> Matrix | None:
        """d tr(Mᵏ) is k tr(Mᵏ⁻¹ dM). The word is a symbolic power of M, and at least one more M."""
        world = self.world
        for turned in world.orientations(word) if any(world.letters[a].kind == "iterate" for a in word) else ():
            atom, base = world.letters[turned[0]], world.word(turned[-1])
            if (atom.kind, atom.letter) == ("iterate", turned[0]) and set(turned[1:]) == {turned[-1]}:
                count = atom.arguments[1] + world.lift(Scalar.of(len(word) - 1))
                if atom.arguments[0] == base and self.variable.code not in count.free:
                    return count * world.trace(world.word(turned[:-1]) * self.matrix(base))
        return None

    def _of_moving_ends(self, atom: Atom) -> Matrix:
        """The fundamental theorem of calculus, for an integrand that does not move itself."""
        world, (place, body, *ends) = self.world, atom.arguments
        inner = place.atoms[0]
        anywhere = world.fresh("place")
        if inner.code in world.integers:
            raise Stuck("a derivative of a series is not known")
        # This fails unless the integrand is shown to be defined and differentiable on the whole line.
        plain = substituted(world, body, {inner.code: anywhere.value})
        Differential(world, anywhere, world.lift(ONE)).matrix(plain)
        if self.variable.code in plain.free:
            raise Stuck("a derivative under an integral is not known")
        total = world.lift(ZERO, atom.shape)
        for end, side in zip(ends, (-1, 1), strict=True):
            if self.variable.code in end.free:
                total += substituted(world, body, {inner.code: end}) * self.scalar(end.scalar * side)
        world.cite(Theorem.ANTIDERIVATIVE)
        return total

    def _of_power(self, atom: Atom) -> Scalar:
        world, (base, exponent) = self.world, (argument.scalar for argument in atom.arguments)
        if varying(world, exponent, [self.variable.code]):
            self.need(base, POSITIVE)
            return atom.value.scalar * self.scalar(exponent * log_abs(world, base))
        if world.is_integer(exponent) and world.is_positive(exponent):
            return exponent * power(world, base, exponent - 1) * self.scalar(base)
        self.need(base, NONZERO)
        return atom.value.scalar * exponent / base * self.scalar(base)

    def _slope(self, atom: Atom, x: Scalar) -> Scalar | None:
        world = self.world
        match atom.label if atom.kind == "call" else atom.kind:
            case "exp":
                return atom.value.scalar
            case "log":
                return world.divide(ONE, x)
            case "sin":
                return cos_sin(world, x)[0]
            case "cos":
                return -cos_sin(world, x)[1]
            case "gamma":
                return atom.value.scalar * digamma(world, x, True)
            case Function.ARCTAN:
                return world.divide(ONE, x * x + 1)
            case Function.ARCSIN:
                self.need(ONE - x * x, POSITIVE)
                return root(world, ONE - x * x, -HALF)
            case Function.ERF:
                return exp(world, -x * x) * root(world, pi(world), -HALF) * 2
        return None


def derivative(world: World, value: Matrix, variable: Atom, point: Matrix | None = None, tell: bool = False) -> Matrix:
    """By a scalar, or the gradient of a scalar, or the Jacobian of a column. The variable stays in the result."""
    if not variable.letter:
        return tidied(world, Differential(world, variable, world.lift(ONE), point).matrix(value))
    direction = world.fresh(Symbol("\\Delta", variable.shape), shape=variable.shape)
    change = Differential(world, variable, direction.value, point).matrix(value)
    if tell:
        world.tell(
            "Moving $#1$ by $#2$ changes $#3$ by $#4$, to first order.", variable.value, direction.value, value, change
        )
    # The change is linear in the direction, so a mean over white directions reads off its coefficients.
    white = Noise(direction, LawKind.NORMAL, tuple(world.identity(size) for size in variable.shape))
    return average(world, direction.value * change if value.is_scalar else change * direction.value.T, [white])
