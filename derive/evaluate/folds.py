"""Sums, products and extremes over a range of integers, and matrices stacked from rows."""

from collections.abc import Callable
from math import inf

from flint import fmpq

from derive.tree import Call, Expr, Fold, FoldKind, Function, Power, Product, Quotient, Stack, Sum, bare, constant_value
from numeric.errors import Undefined, Unsupported
from numeric.values import ZERO, Value, add, entries, filled, identity, matrix, multiply
lazy from derive.evaluate.evaluator import Evaluator
lazy from numeric.summation import infinite_product, infinite_sum, long_sum

MAX_TERMS = 20_000


def fold(evaluator: Evaluator, node: Fold) -> Value:
    term = evaluator.function_of(node.variable, node.body)
    low, high = (
        end if type(end := evaluator.extended(limit)) is float else evaluator.integer(limit)
        for limit in (node.low, node.high)
    )
    if high < low or low == inf or high == -inf:
        return _empty(evaluator, node)
    if low == -inf or high == inf:
        return _endless(evaluator, node, term, low, high)
    if high - low >= MAX_TERMS and 0 <= low < MAX_TERMS // 2 and varies_slowly(node):
        return long_sum(evaluator.arithmetic, term, int(low), int(high))
    if high - low >= MAX_TERMS:
        raise Unsupported(f"{node.kind} has more than {MAX_TERMS:,} terms")
    terms = [term(fmpq(k)) for k in range(int(low), int(high) + 1)]
    match node.kind:
        case FoldKind.MAX:
            return evaluator.arithmetic.largest(terms)
        case FoldKind.MIN:
            return -evaluator.arithmetic.largest([-x for x in terms])
    return evaluator.arithmetic.combined(add if node.kind is FoldKind.SUM else multiply, terms)


def varies_slowly(node: Fold) -> bool:
    """Whether it is a sum of positive terms made of powers and logarithms, which have no peak, pole or wave."""

    def slow(part: Expr) -> bool:
        match part := bare(part):
            case Power(base, exponent):
                return slow(base) and (power := constant_value(exponent)) is not None and abs(power) <= 8
            case Sum() | Product() | Quotient() | Call(Function.SQRT):
                return all(map(slow, part.children))
            case Call(Function.LOG, (argument,)):
                return bare(argument) == node.variable
        return part == node.variable or (constant_value(part) or 0) > 0

    return node.kind is FoldKind.SUM and slow(node.body)


def _empty(evaluator: Evaluator, node: Fold) -> Value:
    if node.kind in (FoldKind.MAX, FoldKind.MIN):
        raise Undefined(f"{node.kind} is taken over nothing")
    rows, columns = evaluator.dimensions(node.shape)
    return filled(rows, columns, ZERO) if node.kind is FoldKind.SUM else identity(rows)


def _endless(evaluator: Evaluator, node: Fold, term: Callable[[Value], Value], low: float, high: float) -> Value:
    if node.kind is not FoldKind.SUM and (node.kind is not FoldKind.PRODUCT or not node.shape.is_scalar):
        raise Unsupported(f"this {node.kind} over infinitely many terms is not computed")
    total, join = (infinite_sum, add) if node.kind is FoldKind.SUM else (infinite_product, multiply)
    arithmetic = evaluator.arithmetic
    if low != -inf:
        return total(arithmetic, term, int(low))
    if high != inf:
        return total(arithmetic, lambda k: term(-k), -int(high))
    try:
        return join(total(arithmetic, term, 0), total(arithmetic, lambda k: term(-k), 1))
    except Undefined as error:
        raise Undefined(str(error)) from None  # one infinite half does not give the sign of the whole


def stack(evaluator: Evaluator, node: Stack) -> Value:
    row = evaluator.function_of(node.variable, node.body)
    return matrix([entries(row(fmpq(i + 1))) for i in range(evaluator.dimensions(node.shape)[0])])
