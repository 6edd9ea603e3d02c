"""Putting values in place of bound variables in a normal form."""

from collections.abc import Mapping

from flint import fmpq

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules import matrices, matrix_functions
from derive.prove.rules.functions import call
from derive.prove.rules.powers import exp, log_abs, power, tidied
from derive.prove.rules.symbols import free_symbol
from derive.prove.rules.world import World
from derive.tree import Function, Symbol
lazy from derive.prove.rules import structure
lazy from derive.prove.rules.moments import averaged_again
lazy from derive.prove.rules.sums import rebound


def substituted(world: World, value: Matrix, values: Mapping[int, Matrix], given: bool = False) -> Matrix:
    """`given` says that the value is known to be defined there; otherwise that must be shown."""
    return Substitution(world, values, given).matrix(value)


class Substitution:
    def __init__(self, world: World, values: Mapping[int, Matrix], given: bool) -> None:
        self.world, self.values, self.given = world, values, given
        self.done = dict(values)

    def matrix(self, value: Matrix) -> Matrix:
        total = self.world.lift(ZERO, value.shape)
        for word, factor in value.terms.items():
            total += (self.word(word) if word else self.world.lift(ONE, value.shape)) * self.scalar(factor)
        return total

    def word(self, word: str) -> Matrix:
        product = self.world.lift(ONE)
        for letter in word:
            atom = self.world.letters[letter]
            product *= self.atom(atom) if letter == atom.letter else self.atom(atom).T
        return product

    def scalar(self, value: Scalar) -> Scalar:
        atoms = [self.world.atoms[code] for code in value.atoms]
        values = {atom.code: self.atom(atom).scalar for atom in atoms if not atom.free.isdisjoint(self.values)}
        if not values:
            return value
        self.world.spend(len(value.top))
        return self.world.divide(value.numerator.at(values), value.denominator.at(values), self.given)

    def atom(self, atom: Atom) -> Matrix:
        if atom.free.isdisjoint(self.values):
            return atom.value
        if atom.code not in self.done:
            self.done[atom.code] = self.rebuilt(atom)
        return self.done[atom.code]

    def rebuilt(self, atom: Atom) -> Matrix:
        world = self.world
        if atom.kind == "trace":
            return world.lift(world.trace(self.word(str(atom.label))))
        if atom.kind in ("sum", "integral", "product"):
            return rebound(world, atom, self.values, self.given)
        if atom.kind == "mean":
            return averaged_again(world, atom, self.values, self.given)
        return applied(world, atom, [tidied(world, self.matrix(part)) for part in atom.arguments], self.given)


def applied(world: World, atom: Atom, arguments: list[Matrix], given: bool) -> Matrix:
    """The atom's function of other arguments."""
    first, label = arguments[0], atom.label
    match atom.kind:
        case "inverse":
            return matrices.inverse(world, first, given)
        case "root" if isinstance(label, fmpq):
            return matrix_functions.matrix_root(world, first, int(label.q), given)
        case "iterate":
            return matrix_functions.symbolic_power(world, first, arguments[1].scalar)
        case "pseudoinverse":
            return matrix_functions.pseudoinverse(world, first)
        case "symbol" if isinstance(label, Symbol) and given:
            return free_symbol(world, label, first)
        case "opaque" if given:
            return world.atom(atom.kind, *arguments, label=label, shape=atom.shape).value
        case "part" | "kronecker" | "vec":
            if atom.kind == "kronecker":
                return structure.kronecker(world, *arguments)
            if atom.kind == "vec":
                return structure.vec(world, first)
            if given:
                return structure.part(world, atom.shape.rows, first.scalar, atom.shape.columns)
    return world.lift(_applied_scalar(world, atom, arguments, given))


def _applied_scalar(world: World, atom: Atom, arguments: list[Matrix], given: bool) -> Scalar:
    first = arguments[0]
    match atom.kind:
        case "determinant":
            return matrices.determinant(world, first)
        case "rank":
            return matrix_functions.rank(world, first)
        case "largest" | "smallest":
            return matrix_functions.eigenvalue(world, first, atom.kind == "largest", given)
        case "norm":
            return matrix_functions.induced_norm(world, first, atom.label)
        case "exp":
            return exp(world, first.scalar)
        case "log":
            return log_abs(world, first.scalar, given)
        case "power":
            return power(world, first.scalar, arguments[1].scalar, given)
        case "gamma" | "digamma" | "sin" | "cos":
            return call(world, Function(atom.kind), [first.scalar], given)
        case "call" if isinstance(atom.label, Function):
            return call(world, atom.label, [argument.scalar for argument in arguments], given)
    raise Stuck("a variable cannot be replaced here")
