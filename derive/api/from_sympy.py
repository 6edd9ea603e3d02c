"""A SymPy expression as a tree."""

import re
from fractions import Fraction
from typing import Any

import sympy

from derive import tree as t
from derive.api.names import size_of
from derive.api.scope import names_in_scope
from derive.api.terms import Term, tree_of
from derive.tree import Expr, Function, Operator, Property, Sign

CONSTANTS = {sympy.E: t.E, sympy.pi: t.PI, sympy.oo: t.INFINITY}
FUNCTIONS = {function.value: function for function in Function} | {
    "Abs": Function.ABS,
    "Min": Function.MIN,
    "Max": Function.MAX,
    "asin": Function.ARCSIN,
    "acos": Function.ARCCOS,
    "atan": Function.ARCTAN,
}
OPERATORS = {
    "Trace": Operator.TRACE,
    "Determinant": Operator.DETERMINANT,
    "KroneckerProduct": Operator.KRONECKER,
    "HadamardProduct": Operator.HADAMARD,
}
SIGNS = {
    "==": Sign.EQUAL,
    "!=": Sign.UNEQUAL,
    "<": Sign.LESS,
    "<=": Sign.AT_MOST,
    ">": Sign.GREATER,
    ">=": Sign.AT_LEAST,
}
ASSUMPTIONS = {"integer": Property.INTEGER, "nonnegative": Property.NONNEGATIVE, "nonzero": Property.NONZERO}
ENTRY = re.compile(r"(.+)_\{(\d+),(\d+)\}")


def from_sympy(expression: Any) -> Expr:
    """A symbol is the caller's name with the same LaTeX, or an entry of one; any other is a new real name."""
    known = {name.name: name for name in names_in_scope()}
    for matrix in expression.atoms(sympy.MatrixSymbol, sympy.Identity):
        for size in sympy.Tuple(*matrix.shape).free_symbols:
            known.setdefault(sympy.latex(size), t.size_symbol(sympy.latex(size)))
    return Converter(known).tree(expression)


class Converter:
    def __init__(self, known: dict[str, t.Symbol | t.Named]) -> None:
        self.known = known

    def trees(self, expressions: Any) -> tuple[Expr, ...]:
        return tuple(map(self.tree, expressions))

    def shape(self, matrix: Any) -> t.Shape:
        return t.Shape(*(size_of(Term(self.tree(sympy.sympify(size)))) for size in matrix.shape))

    def symbol(self, symbol: Any) -> Expr:
        name = symbol.name if symbol.name in self.known else sympy.latex(symbol)
        if name in self.known:
            return self.known[name]
        if (entry := ENTRY.fullmatch(symbol.name)) and entry[1] in self.known:
            return t.Entry(self.known[entry[1]], t.number(int(entry[2])), t.number(int(entry[3])))
        if isinstance(symbol, sympy.MatrixSymbol):
            return t.Symbol(name, self.shape(symbol))
        flags = sum(flag.value for word, flag in ASSUMPTIONS.items() if symbol.assumptions0.get(word))
        return t.Symbol(name, properties=Property(flags))

    def variable(self, symbol: Any) -> t.Symbol:
        if not isinstance(variable := self.tree(symbol), t.Symbol):
            raise TypeError(f"{symbol} cannot be bound: it is no plain name")
        return variable

    def tree(self, e: Any) -> Expr:
        kind = type(e).__name__
        match e:
            case sympy.MatrixBase():
                rows = tuple(map(self.trees, e.tolist()))
                return rows[0][0] if e.shape == (1, 1) else t.Blocks(rows)
            case sympy.Symbol() | sympy.MatrixSymbol():
                return self.symbol(e)
            case _ if e in CONSTANTS:
                return CONSTANTS[e]
            case sympy.Rational():
                return tree_of(Fraction(e.p, e.q))
            case sympy.Float():
                return tree_of(float(e))
            case sympy.Add():
                return t.Sum(self.trees(e.args if e.is_Matrix else e.as_ordered_terms()))
            case sympy.MatMul():
                return t.Product(self.trees(e.args))
            case sympy.Mul() | sympy.Pow() | sympy.core.numbers.NegativeInfinity():
                return self.product(e)
            case sympy.MatPow():
                return t.Power(self.tree(e.base), self.tree(e.exp))
            case sympy.Transpose():
                return t.Transpose(self.tree(e.arg))
            case sympy.Identity():
                return t.Identity(self.shape(e).rows)
            case sympy.ZeroMatrix() | sympy.OneMatrix():
                return t.Filled(int(kind == "OneMatrix"), self.shape(e))
            case sympy.Rel():
                return t.Relation(SIGNS[e.rel_op], *self.trees(e.args))
            case sympy.Sum() | sympy.Product() | sympy.Integral() if all(len(limits) == 3 for limits in e.limits):
                return self.folded(e)
            case sympy.Derivative():
                body = self.tree(e.expr)
                for variable, order in e.variable_count:
                    body = t.derivative(body, self.variable(variable), order=int(order))
                return body
            case sympy.Limit(args=(body, variable, target, direction)):
                side = 0 if target.is_infinite else {"+": 1, "-": -1, "+-": 0}[str(direction)]
                return t.Limit(self.variable(variable), self.tree(body), self.tree(target), side)
            case _ if kind == "MatrixElement":
                return t.Entry(self.tree(e.parent), self.tree(e.i + 1), self.tree(e.j + 1))
            case _ if kind in OPERATORS and len(e.args) <= 2:
                return t.Operation(OPERATORS[kind], self.trees(e.args))
            case _ if kind in FUNCTIONS and type(e) is getattr(sympy, kind, None):
                return t.Call(FUNCTIONS[kind], self.trees(e.args))
        raise TypeError(f"derive has no counterpart of SymPy's {kind} in {e}")

    def product(self, e: Any) -> Expr:
        if e.could_extract_minus_sign() and e.as_coeff_Mul()[0] < 0:
            return t.Negation(self.tree(-e))
        numerator, denominator = sympy.fraction(e, exact=True)
        if denominator != 1:
            return t.Quotient(self.tree(numerator), self.tree(denominator))
        if e.is_Mul:
            return t.Product(self.trees(e.as_ordered_factors()))
        if e.exp == sympy.S.Half:
            return t.Call(Function.SQRT, (self.tree(e.base),))
        return t.Power(self.tree(e.base), self.tree(e.exp))

    def folded(self, e: Any) -> Expr:
        body = self.tree(e.function)
        for variable, *ends in e.limits:
            parts = (self.variable(variable), body, self.tree(ends[0]), self.tree(ends[1]))
            kind = t.FoldKind.SUM if isinstance(e, sympy.Sum) else t.FoldKind.PRODUCT
            body = t.Integral(*parts) if isinstance(e, sympy.Integral) else t.Fold(*parts, kind)
        return body
