"""Python's operators over the tree."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, NoReturn, Protocol, Union

from derive import tree as t
from derive.printing import latex
from derive.tree import Expr, Sign
lazy from derive.api.explicit import to_mpmath, to_sympy
lazy from derive.api.from_sympy import from_sympy
lazy from derive.api.scope import parse


class SymPyExpression(Protocol):
    @property
    def free_symbols(self) -> Any: ...


# A string is LaTeX.
Operand = Union["Term", int, float, Fraction, str, SymPyExpression]


class Printable:
    expr: Expr

    def __str__(self) -> str:
        return latex(self.expr)

    def __repr__(self) -> str:
        return f"<{self}>"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self}$"

    def __bool__(self) -> NoReturn:
        # Python would otherwise keep only the last link of `a == b == c`, and pass any `assert a == b`.
        raise TypeError("a formula has no truth value: pass it to claim() or check(), one relation at a time")


@dataclass(frozen=True, eq=False, repr=False)
class Statement(Printable):
    """A relation between two terms, to claim, check or assume."""

    expr: t.Relation
    assumptions: tuple[t.Relation, ...] = ()

    @property
    def left(self) -> Term:
        return Term(self.expr.left)

    @property
    def right(self) -> Term:
        return Term(self.expr.right)


class Comparable:
    def related(self, sign: Sign, other: Operand) -> Statement:
        raise NotImplementedError

    def __eq__(self, other: Operand) -> Statement:  # type: ignore[override]
        return self.related(Sign.EQUAL, other)

    def __ne__(self, other: Operand) -> Statement:  # type: ignore[override]
        return self.related(Sign.UNEQUAL, other)

    def __lt__(self, other: Operand) -> Statement:
        return self.related(Sign.LESS, other)

    def __le__(self, other: Operand) -> Statement:
        return self.related(Sign.AT_MOST, other)

    def __gt__(self, other: Operand) -> Statement:
        return self.related(Sign.GREATER, other)

    def __ge__(self, other: Operand) -> Statement:
        return self.related(Sign.AT_LEAST, other)

    def __lshift__(self, other: Operand) -> Statement:
        """`A << B` says that B - A is positive semidefinite."""
        return self.related(Sign.PRECEDES_OR_EQUAL, other)

    def __rshift__(self, other: Operand) -> Statement:
        return self.related(Sign.SUCCEEDS_OR_EQUAL, other)

    def follows(self, law: Term) -> Statement:
        """That it has this law."""
        return self.related(Sign.DISTRIBUTED, law)

    __hash__ = object.__hash__


def binary(build: Callable[[Expr, Expr], Expr]) -> tuple[Callable[[Term, Operand], Term], ...]:
    """An operator's method, and its reflection."""
    return (
        lambda self, other: Term(build(self.expr, expression(other))),
        lambda self, other: Term(build(expression(other), self.expr)),
    )


def plus(left: Expr, right: Expr) -> Expr:
    return t.Sum((*left.terms, right) if isinstance(left, t.Sum) else (left, right))


def times(left: Expr, right: Expr) -> Expr:
    if isinstance(left, t.Negation):
        return t.Negation(times(left.operand, right))
    return t.Product((*left.factors, right) if isinstance(left, t.Product) else (left, right))


def scaled(left: Expr, right: Expr) -> Expr:
    if not (left.shape.is_scalar or right.shape.is_scalar):
        raise t.ShapeError(f"* needs a scalar, not {left.shape} and {right.shape}: the matrix product is @")
    return times(left, right)


class Term(Printable, Comparable):
    """A scalar, vector or matrix expression, kept as written. `expr` is its tree.

    `@` is the matrix product, `*` scales, `A**-1` is the inverse, and indices count from 1.
    """

    def __init__(self, expr: Expr) -> None:
        self.expr = expr

    __add__, __radd__ = binary(plus)
    __sub__, __rsub__ = binary(lambda left, right: plus(left, t.Negation(right)))
    __mul__, __rmul__ = binary(scaled)
    __matmul__, __rmatmul__ = binary(times)
    __truediv__, __rtruediv__ = binary(t.Quotient)
    __pow__, __rpow__ = binary(t.Power)
    __iter__ = None
    __array_ufunc__ = None

    def __neg__(self) -> Term:
        return Term(t.Negation(self.expr))

    def __abs__(self) -> Term:
        return Term(t.Call(t.Function.ABS, (self.expr,)))

    @property
    def T(self) -> Term:
        return Term(t.Transpose(self.expr))

    @property
    def names(self) -> tuple[Term, ...]:
        """The declared names on which its value depends, sizes included."""
        return tuple(map(Term, self.expr.free))

    def __getitem__(self, key: Operand | tuple[Operand | slice, Operand | slice]) -> Term:
        """An entry `x[i]` or `A[i, j]`, a row `A[i, :]` or a column `A[:, j]`."""
        if not isinstance(key, tuple):
            if not self.expr.shape.is_vector:
                raise t.ShapeError(f"a {self.expr.shape} matrix takes two indices")
            key = (key, 1) if self.expr.shape.is_column else (1, key)
        if any(isinstance(index, slice) and index != slice(None) for index in key):
            raise ValueError("the only slice is a whole row or column, written :")
        row, column = (None if isinstance(index, slice) else expression(index) for index in key)
        if any(index is not None and t.constant_value(index) == 0 for index in (row, column)):
            raise IndexError("indices count from 1")
        return Term(t.Entry(self.expr, row, column))

    def related(self, sign: Sign, other: Operand) -> Statement:
        return Statement(t.Relation(sign, self.expr, expression(other, self.expr.shape)))

    def given(self, *conditions: Operand) -> Term:
        """The left side of a claim about a conditional law: `x.given(y).follows(law)`."""
        return Term(t.Conditioned(self.expr, tuple(map(expression, conditions))))

    def sympy(self, **sizes: int) -> Any:
        """An explicit SymPy matrix with symbolic entries, at the given sizes: `P.sympy(n=3, d=2)`."""
        return to_sympy(self.expr, sizes)

    def mpmath(self, values: Mapping[Term, Any] | None = None, digits: int = 50) -> Any:
        """An mpmath number or matrix: `P.mpmath({Phi: [[1], [2]]})`. Sizes follow from the values."""
        return to_mpmath(self.expr, {name.expr: value for name, value in (values or {}).items()}, digits)


def rational(value: Any) -> Fraction:
    """A float is taken for the short fraction or decimal that gave it, so that Python's 1/3 is a third."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    short = Fraction(float(value)).limit_denominator(10**6)
    return short if float(short) == value else Fraction(str(value))


def tree_of(value: Operand | Statement) -> Expr:
    if isinstance(value, Printable):
        return value.expr
    if isinstance(value, str):
        return parse(value).expr
    if hasattr(value, "free_symbols"):
        return from_sympy(value)
    if isinstance(value, bool) or not isinstance(value, Rational | float):
        raise TypeError(f"expected a term, a number, LaTeX or a SymPy expression, not {value!r}")
    size = t.INFINITY if abs(value) == math.inf else t.number(abs(rational(value)))
    return t.Negation(size) if value < 0 else size


def expression(value: Operand, shape: t.Shape = t.SCALAR) -> Expr:
    """The tree of an operand. A plain 0 takes the given shape."""
    tree = tree_of(value)
    if isinstance(tree, t.Relation):
        raise TypeError(f"expected an expression, not the relation {latex(tree)}")
    return t.zero(shape) if tree == t.zero() else tree


def term(value: Operand) -> Term:
    """A number, a LaTeX string or a SymPy expression as a term."""
    return Term(expression(value))


def statement(value: Statement | str | SymPyExpression) -> Statement:
    if isinstance(value, str):
        value = parse(value)  # type: ignore[assignment]
    if isinstance(value, Statement):
        return value
    if isinstance(value, bool):
        raise TypeError(f"Python or SymPy has already judged this relation {value}: wrap one side in term()")
    if not isinstance(tree := tree_of(value), t.Relation):
        raise TypeError(f"expected a relation, not the expression {latex(tree)}")
    return Statement(tree)
