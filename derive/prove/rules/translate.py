"""From a tree to its normal form. What the tree needs in order to be defined is assumed on the way, and recorded."""

from collections.abc import Mapping
from functools import reduce
from operator import mul

from flint import fmpq

from derive import tree
from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules import matrices, matrix_functions
from derive.prove.rules.definite import is_semidefinite
from derive.prove.rules.functions import call, pi
from derive.prove.rules.powers import exp, power, tidied
from derive.prove.rules.signs import NONNEGATIVE
from derive.prove.rules.symbols import free_symbol
from derive.prove.rules.world import Condition, World
from derive.tree import Expr, Function, NormKind, Operator, Symbol
lazy from derive.prove.rules.assumptions import replacement
lazy from derive.prove.rules.binders import bound_value
lazy from derive.prove.rules.entries import entrywise_operation, structured_value, vector_norm, written_out
lazy from derive.prove.rules.loewner import is_definite

_DOMAINS = {Function.LOG: "#1 > 0", Function.SQRT: "#1 \\ge 0", Function.FACTORIAL: "#1 \\ge 0"}


class Translator:
    """`values` holds the bound symbols in scope."""

    def __init__(self, world: World, values: Mapping[Symbol, Matrix] | None = None) -> None:
        self.world, self.values = world, values or {}
        self.done: dict[Expr, Matrix] = {}

    def binding(self, values: Mapping[Symbol, Matrix]) -> Translator:
        return Translator(self.world, {**self.values, **values})

    def tidy(self, node: Expr) -> Matrix:
        return tidied(self.world, self.value(node))

    def value(self, node: Expr) -> Matrix:
        if (result := self.done.get(node)) is None:
            try:
                result = self._translated(node)
            except Stuck as stuck:
                # An atom would hide from a guard that the node may be undefined.
                if self.world.guards:
                    raise
                self.world.obstacle = self.world.obstacle or str(stuck)
                result = self.unknown(node)
            for factor in result.terms.values():
                self.world.spend(len(factor.atoms))
            self.done[node] = result
        return result

    def unknown(self, node: Expr) -> Matrix:
        """The node as an unknown function of its free symbols."""
        parts = [self.value(symbol) for symbol in node.free]
        return self.world.atom("opaque", *parts, label=tree.unfolded(node), shape=node.shape).value

    def _translated(self, node: Expr) -> Matrix:
        world = self.world
        match node:
            case Symbol():
                return self.values[node] if node in self.values else self._free(node)
            case tree.Named() if world.abstract and names_a_sum(node) and self.values.keys().isdisjoint(node.free):
                return self._abstracted(node)
            case tree.Named():
                return self.value(node.body)
            case tree.Number(value):
                return world.lift(Scalar.of(fmpq(value.numerator, value.denominator)))
            case tree.Product(factors):
                return reduce(mul, map(self.value, factors))
            case tree.Sum(terms):
                return sum(map(self.value, terms[1:]), self.value(terms[0]))
            case tree.Negation(operand):
                return -self.value(operand)
            case tree.Transpose(operand):
                return self.value(operand).T
            case tree.Quotient(top, bottom):
                return self.value(top) * world.divide(ONE, self.tidy(bottom).scalar, Condition("#1 \\ne 0", (bottom,)))
            case tree.Power(base, exponent):
                return self._power(base, self.tidy(exponent).scalar)
            case tree.Identity(size):
                return world.identity(size)
            case tree.Filled(0, shape):
                return world.lift(ZERO, shape)
            case tree.Constant():
                if node == tree.INFINITY:
                    raise Abandoned("an infinite value is not understood")
                return world.lift(pi(world) if node == tree.PI else exp(world, ONE))
            case tree.Call(function, arguments):
                given = Condition(_DOMAINS[function], arguments) if function in _DOMAINS else True
                return world.lift(call(world, function, [self.tidy(argument).scalar for argument in arguments], given))
            case tree.Operation(operator, operands):
                return self._operation(operator, operands)
            case tree.Norm():
                return self._norm(node, ONE)
            case tree.Opaque(name, arguments, shape):
                return world.atom("opaque", *map(self.tidy, arguments), label=name, shape=shape).value
            case tree.Member(family, index) if family not in self.values:
                return free_symbol(world, family, self.tidy(index))
            case tree.Binder() | tree.Average():
                return bound_value(self, node)
        return structured_value(self, node)

    def _abstracted(self, node: tree.Named) -> Matrix:
        """An unknown column or semidefinite matrix. What holds for all of them holds for this one."""
        world, value = self.world, self.value(node.body)
        if not node.shape.is_column and not (node.shape.is_square and is_definite(world, value, NONNEGATIVE)):
            return value
        atom = world.atom("unknown", label=node, shape=node.shape, symmetric=node.shape.is_square)
        if node.shape.is_square:
            world.add_traits(atom.letter, tree.Property.POSITIVE_SEMIDEFINITE)
        return atom.value

    def _free(self, symbol: Symbol) -> Matrix:
        world = self.world
        if symbol in world.replaced:
            return replacement(world, symbol)
        if world.entrywise and not symbol.shape.is_scalar:
            return written_out(world, symbol)
        return world.symbol(symbol)

    def _power(self, base: Expr, exponent: Scalar) -> Matrix:
        world, inner, number = self.world, tree.bare(base), exponent.constant
        whole = number is not None and number.q == 1
        if isinstance(inner, tree.Norm):
            return self._norm(inner, exponent)
        if base.shape.is_scalar:
            if whole and number is not None and number >= 0:
                return world.lift(self.tidy(base).scalar ** int(number))
            condition = Condition("#1 \\ne 0" if whole else "#1 \\ge 0", (base,)) if number is not None else True
            return world.lift(power(world, self.tidy(base).scalar, exponent, condition))
        if number is None:
            return matrix_functions.symbolic_power(world, self.value(base), exponent)
        if number == -1 and len(factors := _square_factors(inner)) > 1:
            return reduce(mul, (self._power(factor, exponent) for factor in reversed(factors)))
        text = "#1 \\text{ is invertible}" if whole else "#1 \\succeq 0" if number > 0 else "#1 \\succ 0"
        return matrix_functions.matrix_power(world, self.value(base), number, Condition(text, (base,)))

    def _norm(self, node: tree.Norm, exponent: Scalar) -> Matrix:
        world, value = self.world, self.tidy(node.operand)
        if node.kind is NormKind.FROBENIUS or (value.shape.is_vector and node.kind is NormKind.TWO):
            weighted = value if node.weight is None else self.value(node.weight) * value
            square = tidied(world, world.lift(world.trace(value.T * weighted))).scalar
            if node.weight is None or is_semidefinite(world, self.value(node.weight)):
                world.squares.append(square)
            size, exponent = square, exponent / 2
        elif node.weight is not None:
            raise Stuck("only the Euclidean norm can have a weight")
        elif value.shape.is_vector:
            size = vector_norm(world, value if value.shape.is_column else value.T, node.kind)
        else:
            size = matrix_functions.induced_norm(world, value, node.kind)
            if node.kind is not NormKind.NUCLEAR:
                world.norms[node.kind, value] = size
        given = Condition("#1 \\ne 0", (node,)) if not world.is_positive(exponent) else True
        return world.lift(power(world, size, exponent, given))

    def _operation(self, operator: Operator, operands: tuple[Expr, ...]) -> Matrix:
        world, first = self.world, self.value(operands[0])
        match operator:
            case Operator.TRACE:
                return world.lift(world.trace(first))
            case Operator.INNER:
                return world.lift(world.trace(first.T * self.value(operands[1])))
            case Operator.DETERMINANT:
                factors = _square_factors(tree.bare(operands[0]))
                sized = world.identity(first.shape.rows)
                return world.lift(reduce(mul, (matrices.determinant(world, sized * self.value(f)) for f in factors)))
            case Operator.LARGEST_EIGENVALUE | Operator.SMALLEST_EIGENVALUE:
                given = Condition("#1 \\text{ is symmetric}", operands)
                return world.lift(
                    matrix_functions.eigenvalue(world, first, operator is Operator.LARGEST_EIGENVALUE, given)
                )
            case Operator.RANK:
                return world.lift(matrix_functions.rank(world, first))
            case Operator.PSEUDOINVERSE:
                return matrix_functions.pseudoinverse(world, first)
        return entrywise_operation(world, operator, first, self.value(operands[-1]))


def names_a_sum(node: Expr) -> bool:
    """Whether it is a name for a sum of matrices in which no other such name occurs."""
    if not isinstance(node, tree.Named) or not isinstance(node.body, tree.Sum) or node.shape.is_scalar:
        return False
    return not any(isinstance(part, tree.Named) and isinstance(part.body, tree.Sum) for part in tree.walk(node.body))


def _square_factors(node: Expr) -> tuple[Expr, ...]:
    """The factors of a product of square matrices and scalars, which invert and take determinants one by one."""
    if isinstance(node, tree.Product) and all(factor.shape.is_square for factor in node.factors):
        return node.factors
    return (node,)
