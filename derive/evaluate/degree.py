"""What can be read off an expression without evaluating it: its symbols, its degree, its constants."""

from functools import lru_cache

from derive import tree
from derive.tree import Expr, FoldKind, Function, NormKind, Operator, Symbol, bare, constant_value, walk

CACHED_NODES = 20_000
MAX_WRITTEN_BITS = 6000


@lru_cache(CACHED_NODES)
def symbols_of(expression: Expr) -> frozenset[Symbol]:
    return frozenset(expression.free)


@lru_cache(CACHED_NODES)
def degree(expression: Expr, symbols: frozenset[Symbol]) -> int | None:
    """A bound on the total degree in the entries of the symbols, or None if it is not evidently a polynomial."""
    if symbols.isdisjoint(symbols_of(expression)):
        return 0

    def total(*factors: Expr, times: int = 1) -> int | None:
        degrees = [degree(factor, symbols) for factor in factors]
        return None if None in degrees else times * sum(d or 0 for d in degrees)

    def highest(*terms: Expr) -> int | None:
        degrees = [degree(term, symbols) for term in terms]
        return None if None in degrees else max(d or 0 for d in degrees)

    def given(*constants: Expr | None) -> bool:
        return all(part is None or symbols.isdisjoint(symbols_of(part)) for part in constants)

    match expression:
        case Symbol():
            return 1 if expression in symbols else None
        case tree.Named(body=part) | tree.Negation(part) | tree.Transpose(part):
            return total(part)
        case tree.Sum() | tree.Blocks():
            return highest(*expression.children)
        case tree.Product(factors):
            return total(*factors)
        case tree.Quotient(numerator, denominator) if given(denominator):
            return total(numerator)
        case tree.Power(base, exponent) if (count := constant_value(exponent)) is not None and count >= 0:
            if count.denominator != 1:
                return None
            if count % 2 == 0 and (factors := _factors_of_square(bare(base))):
                return total(*factors, times=int(count) // 2)
            return total(base, times=int(count))
        case tree.Operation(Operator.TRACE | Operator.VEC | Operator.DIAG, operands):
            return total(*operands)
        case tree.Operation(Operator.KRONECKER | Operator.HADAMARD | Operator.INNER, operands):
            return total(*operands)
        case tree.Entry(whole, row, column) if given(row, column):
            return total(whole)
        case tree.Member(family, index) if given(index):
            return total(family)
        case tree.Fold(_, body, low, high, FoldKind.SUM) | tree.Integral(_, body, low, high) if given(low, high):
            return total(body)
        case tree.Stack(_, body):
            return total(body)
        case tree.Expectation(operands) if given(*expression.over, *expression.given, *expression.observed):
            return total(*operands)
        case tree.Covariance(operands) if given(*expression.over, *expression.given, *expression.observed):
            return total(operands[0], operands[-1])
    return None


def _factors_of_square(expression: Expr) -> tuple[Expr, ...]:
    match expression:
        case tree.Norm(operand, _, weight) if weight is not None:
            return operand, operand, weight
        case tree.Norm(operand, kind) if kind is NormKind.FROBENIUS or (
            kind is NormKind.TWO and operand.shape.is_vector
        ):
            return operand, operand
        case tree.Call(Function.ABS, (operand,)):
            return operand, operand
    return ()


@lru_cache(1024)
def written_bits(expression: Expr) -> int:
    """The length of the longest number, or power of a number, that is written in it."""
    longest = 0
    for part in walk(expression):
        base, count = part, 1
        if type(part) is tree.Power and (exponent := constant_value(part.exponent)) is not None:
            base, count = part.base, abs(int(exponent)) + 1
        if type(base) is tree.Number:
            longest = max(longest, count * max(base.value.numerator.bit_length(), base.value.denominator.bit_length()))
    return min(longest, MAX_WRITTEN_BITS)
