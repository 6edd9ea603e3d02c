"""The one interpreter of the tree: scopes, the cache of shared subtrees, and the choice of a rule for each node."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from flint import fmpq, fmpq_mat

from derive import tree
from derive.evaluate import algebra, folds, opaque
from derive.evaluate.degree import symbols_of
from derive.tree import Expr, Property, Shape, Size, Symbol, size_symbol
from numeric.arithmetic import Arithmetic
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.values import Value, as_integer, dimensions, effort, from_exact, matrix, require_room

Point = dict[Symbol, fmpq_mat | tuple[fmpq_mat, ...]]


class Evaluator:
    """Gives values to expressions in one scope. A family is bound to a tuple of values."""

    __slots__ = ("arithmetic", "bound", "known", "parent")
    arithmetic: Arithmetic

    def __init__(self, arithmetic: Arithmetic, values: Mapping[Symbol, Value], parent: Evaluator | None = None) -> None:
        self.arithmetic, self.parent = arithmetic, parent
        self.known: dict[Expr, Value] = dict(values)  # type: ignore[arg-type]
        self.bound = frozenset(values)

    @classmethod
    def at(cls, point: Point, arithmetic: Arithmetic) -> Evaluator:
        def lifted(symbol: Symbol, given: Any) -> Value:
            if type(given) is tuple:
                return tuple(lifted(symbol, member) for member in given)
            exact = from_exact(given) if type(given) is fmpq_mat else matrix(given.tolist())
            value = arithmetic.lift(exact)
            return exact if value is exact or Property.INTEGER in symbol.properties else value

        return cls(arithmetic, {symbol: lifted(symbol, given) for symbol, given in point.items()})

    def bind(self, values: Mapping[Symbol, Value]) -> Evaluator:
        return Evaluator(self.arithmetic, values, self)

    def function_of(self, variable: Symbol, body: Expr) -> Callable[[Value], Value]:
        return lambda x: Evaluator(self.arithmetic, {variable: x}, self).value(body)

    def value(self, expression: Expr) -> Value:
        found = self.known.get(expression)
        if found is not None:
            return found
        if self.parent is not None and self.bound.isdisjoint(symbols_of(expression)):
            found = self.parent.value(expression)
        else:
            try:
                found = _RULES[type(expression)](self, expression)
            except Undefined as error:
                _attribute(error, expression)
                raise
            self.arithmetic.spend(effort(found))
        self.known[expression] = found
        return found

    def find(self, symbol: Symbol) -> Value | None:
        found = self.known.get(symbol)
        return self.parent.find(symbol) if found is None and self.parent is not None else found

    def integer(self, expression: Expr) -> int:
        return _whole(self.value(expression))

    def extended(self, expression: Expr) -> Value:
        """The value, which may be the float `inf` or `-inf`."""
        try:
            return self.value(expression)
        except Divergent as divergence:
            if not divergence.sign:
                raise
            return divergence.sign * float("inf")

    def size(self, size: Size) -> int:
        return size.at({letter: _whole(self.value(size_symbol(letter))) for letter in size.letters})

    def dimensions(self, shape: Shape) -> tuple[int, int]:
        rows, columns = self.size(shape.rows), self.size(shape.columns)
        if rows < 1 or columns < 1:
            raise Undefined("a matrix is empty at these sizes")
        require_room(rows, columns)
        return rows, columns


def _whole(value: Value) -> int:
    if (whole := as_integer(value)) is None:
        if type(value) is fmpq:
            raise Undefined("an index, a size or a limit of a sum is not an integer")
        raise Unsupported("an index, a size or a limit of a sum is not known to be an integer")
    return whole


def _attribute(error: Undefined, expression: Expr) -> None:
    """An infinity passes through names and minus signs. Anything else built on it is merely undefined."""
    if error.source is None:
        error.source = expression
    elif isinstance(error, Divergent) and type(expression) is not tree.Named:
        error.sign = -error.sign if type(expression) is tree.Negation else 0


def _symbol(evaluator: Evaluator, symbol: Symbol) -> Value:
    """Reached only when the symbol has no value, or when its size or law mentions a bound name."""
    found = evaluator.find(symbol)
    if found is None:
        raise Unsupported(f"{symbol.name} has no value here")
    if type(found) is not tuple and dimensions(found) != evaluator.dimensions(symbol.shape):
        raise Unsupported(f"the size of {symbol.name} varies")
    return found


def _no_value(evaluator: Evaluator, expression: Expr) -> Value:
    raise Unsupported("a law or a relation is not a number")


def _on_demand(module: str, name: str) -> Callable[[Evaluator, Any], Value]:
    """A rule that is imported when it is first needed."""
    return lambda evaluator, node: getattr(import_module("derive.evaluate." + module), name)(evaluator, node)


_RULES: dict[type[Expr], Callable[[Evaluator, Any], Value]] = {
    **algebra.RULES,
    Symbol: _symbol,
    tree.Opaque: opaque.opaque,
    tree.Fold: folds.fold,
    tree.Stack: folds.stack,
    tree.Derivative: _on_demand("derivatives", "derivative"),
    tree.Integral: _on_demand("integrals", "integral"),
    tree.Limit: _on_demand("limits", "limit"),
    tree.Optimum: _on_demand("optima", "optimum"),
    **dict.fromkeys((tree.Expectation, tree.Covariance, tree.Probability), _on_demand("chance", "average")),
    **dict.fromkeys((tree.Law, tree.Rows, tree.Conditioned, tree.Relation), _no_value),
}
