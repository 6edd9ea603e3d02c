"""Goals and points from LaTeX, for the tests of the evaluator and of the witnesses."""

from fractions import Fraction

from flint import fmpq, fmpq_mat

from derive.evaluate import compare
from derive.model.claims import Goal
from derive.read import read_expression
from numeric.balls import Balls


def goal(latex, *declarations):
    return Goal(*read_expression(latex, declarations))


def exact(value):
    if isinstance(value, tuple):
        return tuple(map(exact, value))
    rows = value if isinstance(value, list) else [[value]]
    return fmpq_mat([[fmpq(*Fraction(str(x)).as_integer_ratio()) for x in row] for row in rows])


def point(expression, values):
    return {symbol: exact(values[symbol.name]) for symbol in expression.free if symbol.name in values}


def compared(latex, declarations=(), values=None, kind=Balls, digits=50):
    relation = goal(latex, *declarations).relation
    return compare(relation, point(relation, values or {}), digits, kind)
