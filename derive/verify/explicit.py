"""Any expression as an object of SymPy or of mpmath. Both raise `Undefined` or `Unsupported`, with the reason."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq, fmpq_mat
lazy import sympy

from derive.evaluate import Evaluator, Point, Unsupported, evaluate
from derive.evaluate.subspaces import basis
from derive.tree import Expr, Property, Symbol
from derive.verify.entries import MAX_VARIABLES, spare_variables
from derive.verify.unknowns import linear_unknown
from numeric.balls import Balls
from numeric.rings import FlintRing, Polynomial
from numeric.symbolic import SYMBOLIC_BUDGET, Atom, Symbolic
from numeric.values import Scalar, Value, dimensions, entries, rows_of
lazy from numeric.floats import Floats

_SYMPY_NAMES = {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}


def as_mpmath(expression: Expr, point: Point, digits: int = 50) -> Any:
    """An `mpf` or an `mpmath.matrix`, in a context of its own with at least that many digits."""
    value, floats = evaluate(expression, point, digits, Floats), Floats(digits)
    rows = [[floats.mp.mpf(floats.number(x).value) for x in row] for row in rows_of(value)]
    return rows[0][0] if dimensions(value) == (1, 1) else floats.mp.matrix(rows)


def as_sympy(expression: Expr, sizes: Mapping[str, int]) -> Any:
    """A `sympy.Matrix` in real symbols such as `A_{1,2}` (a family's index comes first), valid for generic entries.

    Symmetric and triangular matrices have that form. Other properties, such as orthogonality, are not built in.
    """
    point: Point = {s: fmpq_mat([[sizes[s.name]]]) for s in expression.free if s.name in sizes and s.shape.is_scalar}
    scope = Evaluator.at(point, Balls())
    members = [
        (symbol, member, *scope.dimensions(symbol.shape))
        for symbol in expression.free
        if symbol not in point
        for member in (range(1, scope.size(symbol.count) + 1)[: MAX_VARIABLES + 1] if symbol.count else (0,))
    ]
    if (count := sum(rows * columns for *_, rows, columns in members)) > MAX_VARIABLES:
        raise Unsupported(f"there are more than {MAX_VARIABLES} symbolic entries")
    values: dict[Symbol, Value] = {}
    with Symbolic(FlintRing(count + spare_variables(expression)), 10 * SYMBOLIC_BUDGET, generic=True) as field:
        translation = _Translation(field)
        for symbol, member, rows, columns in members:
            value = linear_unknown(field, symbol.properties, rows, columns)
            values[symbol] = (*values.get(symbol, ()), value) if member else value
            translation.name_entries(symbol, member, rows, columns)
        result = Evaluator.at(point, field).bind(values).value(expression)
        for atom in field.atoms:
            translation.meanings.append(translation.atom(atom))
        return sympy.Matrix([[translation.scalar(x) for x in row] for row in rows_of(result)])


class _Translation:
    """`meanings` holds the SymPy expression of each variable of the ring, in the order in which they were taken."""

    def __init__(self, field: Symbolic) -> None:
        self.field, self.sympy, self.meanings = field, sympy, list[Any]()

    def name_entries(self, symbol: Symbol, member: int, rows: int, columns: int) -> None:
        signs = {"positive": Property.POSITIVE, "nonnegative": Property.NONNEGATIVE, "integer": Property.INTEGER}
        facts = {fact: True for fact, flag in signs.items() if flag in symbol.properties}
        for direction in basis(symbol.properties, rows, columns):
            i, j = divmod(next(place for place, x in enumerate(entries(direction)) if x), columns)
            indices = [member] * bool(member) + [i + 1, j + 1] * (not symbol.shape.is_scalar)
            name = f"{symbol.name}_{{{','.join(map(str, indices))}}}" if indices else symbol.name
            self.meanings.append(self.sympy.Symbol(name, real=True, **facts))

    def atom(self, atom: Atom) -> Any:
        sympy, arguments = self.sympy, [self.scalar(x) for x in atom.arguments]
        if atom.name == "pi":
            return sympy.pi
        if atom.name == "log|":
            return sympy.log(sympy.Abs(arguments[0]))
        if atom.name.startswith("digamma"):
            return sympy.polygamma(atom.name.count("'"), arguments[0])
        if " " in atom.name:
            return sympy.Function(atom.name)(*arguments[1:])
        return getattr(sympy, _SYMPY_NAMES.get(atom.name, atom.name))(*arguments)

    def scalar(self, x: Scalar) -> Any:
        ratio = self.field.as_ratio(x).reduced()
        below = [self.polynomial(self.field.factors[place]) ** k for place, k in ratio.denominator.items()]
        return self.polynomial(ratio.numerator) / self.sympy.Mul(*below)

    def polynomial(self, polynomial: Polynomial) -> Any:
        def term(monomial: tuple[int, ...], coefficient: fmpq) -> Any:
            powers = [self.meanings[place] ** k for place, k in enumerate(monomial) if k]
            return self.sympy.Mul(self.sympy.Rational(int(coefficient.p), int(coefficient.q)), *powers)

        return self.sympy.Add(*(term(*pair) for pair in self.field.ring.terms(polynomial)))
