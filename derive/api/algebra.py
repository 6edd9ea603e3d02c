"""Constants, and functions of scalars and matrices."""

from collections.abc import Callable, Sequence

from derive import tree as t
from derive.api.names import size_of
from derive.api.terms import Operand, Term, expression
from derive.tree import Function, Operator

pi = Term(t.PI)
infinity = Term(t.INFINITY)


def calling(function: Function) -> Callable[[Operand], Term]:
    return lambda x: Term(t.Call(function, (expression(x),)))


def operating(operator: Operator) -> Callable[[Operand], Term]:
    return lambda A: Term(t.Operation(operator, (expression(A),)))


def combining(operator: Operator) -> Callable[[Operand, Operand], Term]:
    return lambda A, B: Term(t.Operation(operator, (expression(A), expression(B))))


exp = calling(Function.EXP)
log = calling(Function.LOG)
sqrt = calling(Function.SQRT)
sin = calling(Function.SIN)
cos = calling(Function.COS)
tanh = calling(Function.TANH)
erf = calling(Function.ERF)
gamma_function = calling(Function.GAMMA)
factorial = calling(Function.FACTORIAL)

tr = operating(Operator.TRACE)
det = operating(Operator.DETERMINANT)
rank = operating(Operator.RANK)
pinv = operating(Operator.PSEUDOINVERSE)
vec = operating(Operator.VEC)
diag = operating(Operator.DIAG)
lambda_max = operating(Operator.LARGEST_EIGENVALUE)
lambda_min = operating(Operator.SMALLEST_EIGENVALUE)
kron = combining(Operator.KRONECKER)
hadamard = combining(Operator.HADAMARD)
inner = combining(Operator.INNER)


def choose(n: Operand, k: Operand) -> Term:
    """The binomial coefficient."""
    return Term(t.Call(Function.BINOMIAL, (expression(n), expression(k))))


def I(size: Operand) -> Term:  # noqa: E743
    """The identity matrix."""
    return Term(t.Identity(size_of(size)))


def ones(rows: Operand, columns: Operand = 1) -> Term:
    """A vector or matrix of ones."""
    return Term(t.Filled(1, t.Shape(size_of(rows), size_of(columns))))


def zeros(rows: Operand, columns: Operand = 1) -> Term:
    """A vector or matrix of zeros. A side of a relation, or a mean, can be a plain 0."""
    return Term(t.zero(t.Shape(size_of(rows), size_of(columns))))


def blocks(*rows: Sequence[Operand]) -> Term:
    """A matrix written out row by row, in entries or blocks: `blocks([A, B], [C, D])`."""
    return Term(t.Blocks(tuple(tuple(map(expression, row)) for row in rows)))


def norm(x: Operand, weight: Operand | None = None, kind: str = "2") -> Term:
    """`norm(v, M)**2` is vᵀMv. The kinds are "1", "2" (on a matrix, spectral), "infinity", "frobenius", "nuclear"."""
    kinds = {"1": t.NormKind.ONE, "2": t.NormKind.TWO} | {known.name.lower(): known for known in t.NormKind}
    if kind not in kinds:
        raise ValueError(f"unknown norm {kind!r}; the kinds are: {', '.join(kinds)}")
    return Term(t.Norm(expression(x), kinds[kind], None if weight is None else expression(weight)))
