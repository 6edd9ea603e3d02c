"""How long a formula feels, in hundredths of a name."""

from collections.abc import Sequence
from functools import lru_cache

from derive import tree as t
from derive.tree import Expr

NAME, DEFINED_NAME, NUMBER, BRACKETS, PLUS, MARK, OPERATION, BINDER = 100, 90, 60, 90, 40, 10, 20, 150
# A column of the identity is how the prover writes an index. No author does.
UNIT_VECTOR = 600


@lru_cache(maxsize=1 << 12)
def cost(node: Expr) -> int:
    match node:
        case t.Symbol() | t.Identity() | t.Filled():
            return NAME
        case t.Constant():
            return 0 if node == t.E else NAME
        case t.Number():
            return NUMBER
        case t.Entry(t.Identity()):
            return UNIT_VECTOR
        case t.Named(_, arguments):
            return DEFINED_NAME + sum(map(cost, arguments)) // 2
        case t.Entry(matrix):
            return cost(matrix) + NAME // 2
        case t.Sum(terms):
            return sum(map(cost, terms)) + PLUS * (len(terms) - 1) + PLUS * isinstance(terms[0], t.Negation)
        case t.Product(factors):
            brackets = [MARK if f.shape.is_scalar else BRACKETS for f in factors if isinstance(f, t.Sum)]
            return sum(map(cost, factors)) + sum(brackets) + _late_inverses(factors)
        case t.Operation(t.Operator.TRACE, (t.Product(factors) as product,)):
            return cost(product) + OPERATION - 2 * _late_inverses(factors)
        case t.Transpose(t.Sum() as operand):
            return cost(operand) + BRACKETS + MARK
        case t.Negation(operand) | t.Transpose(operand):
            return cost(operand) + MARK
        case t.Fold(_, body):
            return cost(body) + BINDER
        case t.Average(operands):
            return sum(map(cost, operands)) + NAME
    return sum(map(cost, node.children)) + OPERATION


def _late_inverses(factors: Sequence[Expr]) -> int:
    """Breaks ties: a textbook starts a product with its inverse, and ends a trace with it."""
    powers = [factor for factor in [f for f in factors if not f.shape.is_scalar][1:] if isinstance(factor, t.Power)]
    return sum((t.constant_value(power.exponent) or 0) < 0 for power in powers)
