"""Declaring names. Each name is given as its LaTeX."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from derive import tree as t
from derive.api.terms import Operand, Printable, Term, expression
from derive.printing import latex
from derive.printing.declarations import PROPERTY_WORDS

PROPERTIES = {word: flag for flag, word in PROPERTY_WORDS.items()} | {"integer": t.Property.INTEGER}


def size_of(value: Operand) -> t.Size:
    tree = t.size_symbol(value) if isinstance(value, str) and value.isalpha() else expression(value)
    size = t.as_size(tree)
    if size is None or (size.constant is not None and size.constant < 1):
        raise t.ShapeError(f"{latex(tree)} is no size: use sizes(), positive integers, and their sums and products")
    return size


def symbol_of(value: Term) -> t.Symbol:
    if not isinstance(tree := expression(value), t.Symbol):
        raise TypeError(f"expected a declared name, not {latex(tree)}")
    return tree


def sizes(*names: str) -> tuple[Term, ...]:
    """Integers from 1 up that can size a matrix: `n, d = sizes("n", "d")`."""
    return tuple(Term(t.size_symbol(name)) for name in names)


def matrix(name: str, rows: Operand, columns: Operand, *properties: str) -> Term:
    """Any real matrix with these properties, such as "symmetric" or "full column rank"."""
    for word in properties:
        if word not in PROPERTIES:
            raise ValueError(f"unknown property {word!r}; the properties are: {', '.join(PROPERTIES)}")
    flags = reduce(or_, (PROPERTIES[word] for word in properties), t.Property.NONE)
    shape = t.Shape(size_of(rows), size_of(columns))
    if not shape.is_square and any(square in flags for square in SQUARE_ONLY):
        raise t.ShapeError(f"{name} is {shape}, so it cannot be {', '.join(properties)}")
    return Term(t.Symbol(name, shape, flags))


SQUARE_ONLY = (t.Property.SYMMETRIC, t.Property.SKEW_SYMMETRIC, t.Property.IDEMPOTENT, t.Property.INVERTIBLE)


def vector(name: str, length: Operand, *properties: str) -> Term:
    """Any real column vector."""
    return matrix(name, length, 1, *properties)


def scalar(name: str, *properties: str) -> Term:
    """Any real number, or any that is "positive", "nonnegative", "nonzero" or "integer"."""
    return matrix(name, 1, 1, *properties)


def random(name: str, law: Term) -> Term:
    """A random variable, independent of all others but those that its law mentions."""
    if not isinstance(tree := expression(law), t.Law | t.Rows):
        raise TypeError(f"expected a law, such as Normal(0, 1), not {latex(tree)}")
    return Term(t.Symbol(name, tree.shape, law=tree))


def define(name: str, body: Operand) -> Term:
    """A name for an expression. It means the expression and prints as the name."""
    return Term(t.Named(name, (), expression(body)))


@dataclass(frozen=True, eq=False, repr=False)
class Function(Printable):
    """A defined function. Call it on terms. `expr` is its value at its own parameters."""

    expr: t.Named

    def __call__(self, *arguments: Operand) -> Term:
        parameters = [symbol for symbol in self.expr.arguments if isinstance(symbol, t.Symbol)]
        if len(arguments) != len(parameters):
            raise TypeError(f"{self} takes {len(parameters)} arguments, not {len(arguments)}")
        values = {p: expression(argument, p.shape) for p, argument in zip(parameters, arguments, strict=True)}
        for parameter, value in values.items():
            if value.shape != parameter.shape:
                raise t.ShapeError(f"{self} takes {parameter.shape} for {parameter.name}, not {value.shape}")
        return Term(t.Named(self.expr.name, tuple(values.values()), t.substitute(self.expr.body, values)))


def function(name: str, parameters: Term | list[Term], body: Operand) -> Function:
    """A function of declared names: `R = function("R", theta, norm(y - Phi @ theta)**2)`.

    An expectation in the body binds its variables, so the argument is independent of them.
    """
    symbols = tuple(map(symbol_of, parameters if isinstance(parameters, list) else [parameters]))
    slots = ", ".join(f"#{position}" for position in range(1, len(symbols) + 1))
    return Function(t.Named(name if "#" in name else f"{name}({slots})", symbols, expression(body)))
