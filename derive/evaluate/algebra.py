"""The rules for nodes that bind nothing."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import fmpq

from derive import tree
from derive.tree import Expr, Function, NormKind, Operator, Property, bare
from numeric import linear, spectral
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.values import (
    ONE,
    Scalar,
    Value,
    add,
    as_integer,
    dimensions,
    divide,
    entries,
    entry,
    filled,
    from_entries,
    identity,
    matrix,
    multiply,
    require_room,
    rows_of,
    transpose,
)
lazy from derive.evaluate.evaluator import Evaluator


def _constant(evaluator: Evaluator, node: tree.Constant) -> Scalar:
    if node == tree.INFINITY:
        raise Divergent("infinity is not a number", 1)
    return evaluator.arithmetic.pi() if node == tree.PI else evaluator.arithmetic.function("exp", ONE)


def _power(evaluator: Evaluator, node: tree.Power) -> Value:
    arithmetic, base, exponent = evaluator.arithmetic, bare(node.base), evaluator.value(node.exponent)
    if type(base) is tree.Constant and base == tree.E:
        return arithmetic.function("exp", exponent)
    whole = as_integer(exponent)
    if whole is None:
        return spectral.matrix_power(arithmetic, evaluator.value(base), exponent)
    if whole % 2 == 0 and (square := _square(evaluator, base)) is not None:
        return linear.power(square, whole // 2)
    return linear.power(evaluator.value(base), whole, arithmetic.exact_bits)


def _square(evaluator: Evaluator, node: Expr) -> Scalar | None:
    """The square of a norm, an absolute value or a root, where it can be had without taking a root."""
    if type(node) is tree.Norm:
        if node.weight is not None:
            vector = evaluator.value(node.operand)
            return linear.inner(vector, multiply(evaluator.value(node.weight), vector))
        euclidean = node.kind in (NormKind.TWO, NormKind.NUCLEAR) and node.operand.shape.is_vector
        if euclidean or node.kind is NormKind.FROBENIUS:
            operand = evaluator.value(node.operand)
            return linear.inner(operand, operand)
    elif type(node) is tree.Call and node.function is Function.ABS:
        return linear.power(evaluator.value(node.arguments[0]), 2)
    elif type(node) is tree.Call and node.function is Function.SQRT:
        evaluator.value(node)  # for its domain
        return evaluator.value(node.arguments[0])
    return None


def _norm(evaluator: Evaluator, node: tree.Norm) -> Scalar:
    arithmetic = evaluator.arithmetic
    if (square := _square(evaluator, node)) is not None:
        return arithmetic.function("sqrt", square)
    operand = evaluator.value(node.operand)
    if node.kind in (NormKind.TWO, NormKind.NUCLEAR):
        singular = spectral.singular_values(arithmetic, operand)
        return arithmetic.largest(singular) if node.kind is NormKind.TWO else reduce(add, singular)
    if node.operand.shape.is_vector:
        operand = from_entries(entries(operand), 1)
    lines = rows_of(transpose(operand) if node.kind is NormKind.ONE else operand)
    return arithmetic.largest([reduce(add, [arithmetic.function("abs", x) for x in line]) for line in lines])


def _call(evaluator: Evaluator, node: tree.Call) -> Scalar:
    arithmetic, arguments = evaluator.arithmetic, [evaluator.value(argument) for argument in node.arguments]
    match node.function:
        case Function.BINOMIAL:
            return arithmetic.binomial(*arguments)
        case Function.MAX:
            return arithmetic.largest(arguments)
        case Function.MIN:
            return -arithmetic.largest([-x for x in arguments])
    return arithmetic.function(node.function.value, arguments[0])


def _has_full_rank(expression: Expr) -> bool:
    """By declaration, which symbolic entries cannot show."""
    match bare(expression):
        case tree.Symbol(properties=properties):
            return bool(properties & Property.INVERTIBLE)
        case tree.Transpose(operand):
            return _has_full_rank(operand)
    return False


def _operation(evaluator: Evaluator, node: tree.Operation) -> Value:
    arithmetic, operator = evaluator.arithmetic, node.operator
    first = evaluator.value(node.operands[0])
    if operator in _BINARY:
        return _BINARY[operator](first, evaluator.value(node.operands[1]))
    match operator:
        case Operator.TRACE:
            return linear.trace(first)
        case Operator.DETERMINANT:
            return linear.determinant(first)
        case Operator.LARGEST_EIGENVALUE:
            return arithmetic.largest(spectral.eigenvalues(arithmetic, first))
        case Operator.SMALLEST_EIGENVALUE:
            return -arithmetic.largest(spectral.eigenvalues(arithmetic, -first))
        case Operator.VEC:
            return from_entries(entries(transpose(first)), 1)
        case Operator.DIAG if node.operands[0].shape.is_vector:
            return linear.diagonal(entries(first))
        case Operator.DIAG:
            return matrix([[entry(first, i, i)] for i in range(dimensions(first)[0])])
    declared = arithmetic.symbolic and _has_full_rank(node.operands[0])
    if operator is Operator.RANK:
        return fmpq(min(dimensions(first)) if declared else linear.rank(first))
    return linear.full_rank_pseudoinverse(first) if declared else linear.pseudoinverse(first)


_BINARY = {Operator.KRONECKER: linear.kronecker, Operator.HADAMARD: linear.hadamard, Operator.INNER: linear.inner}


def _position(evaluator: Evaluator, index: Expr, count: int) -> int:
    position = evaluator.integer(index)
    if not 1 <= position <= count:
        raise Undefined("an index is out of range")
    return position - 1


def _entry(evaluator: Evaluator, node: tree.Entry) -> Value:
    whole = evaluator.value(node.matrix)
    rows, columns = (
        range(count) if index is None else (_position(evaluator, index, count),)
        for index, count in zip((node.row, node.column), dimensions(whole), strict=True)
    )
    return matrix([[entry(whole, i, j) for j in columns] for i in rows])


def _member(evaluator: Evaluator, node: tree.Member) -> Value:
    family = evaluator.value(node.family)
    if type(family) is not tuple:
        raise Unsupported(f"{node.family.name} is not given as a family")
    return family[_position(evaluator, node.index, len(family))]


def _blocks(evaluator: Evaluator, node: tree.Blocks) -> Value:
    rows = [
        [x for piece in pieces for x in piece]
        for blocks in node.rows
        for pieces in zip(*(rows_of(evaluator.value(block)) for block in blocks), strict=True)
    ]
    require_room(len(rows), len(rows[0]))
    return matrix(rows)


RULES: dict[type[Expr], Callable[[Evaluator, Any], Value]] = {
    tree.Number: lambda _, node: fmpq(node.value.numerator, node.value.denominator),
    tree.Constant: _constant,
    tree.Identity: lambda evaluator, node: identity(evaluator.dimensions(node.shape)[0]),
    tree.Filled: lambda evaluator, node: filled(*evaluator.dimensions(node.shape), fmpq(node.value)),
    tree.Named: lambda evaluator, node: evaluator.value(node.body),
    tree.Sum: lambda evaluator, node: evaluator.arithmetic.combined(add, [*map(evaluator.value, node.terms)]),
    tree.Negation: lambda evaluator, node: -evaluator.value(node.operand),
    tree.Product: lambda evaluator, node: evaluator.arithmetic.combined(
        multiply, [*map(evaluator.value, node.factors)]
    ),
    tree.Quotient: lambda evaluator, node: divide(evaluator.value(node.numerator), evaluator.value(node.denominator)),
    tree.Power: _power,
    tree.Transpose: lambda evaluator, node: transpose(evaluator.value(node.operand)),
    tree.Call: _call,
    tree.Operation: _operation,
    tree.Norm: _norm,
    tree.Entry: _entry,
    tree.Member: _member,
    tree.Blocks: _blocks,
}
