"""Evaluating and comparing with as much precision as it takes."""

from collections.abc import Callable
from importlib import import_module

from flint import arb

from derive.evaluate.comparison import SAFETY_FACTOR, Comparison, Truth, judge
from derive.evaluate.degree import written_bits
from derive.evaluate.evaluator import Evaluator, Point
from derive.tree import INFINITY, Expr, Negation, Relation, Sign, bare
from numeric.arithmetic import Arithmetic, bits_for
from numeric.balls import Balls
from numeric.errors import Imprecise, Unsupported
from numeric.values import Value, enclosure, entries, subtract

# Each attempt adds this many times the digits asked for, to absorb cancellation.
ESCALATION = (0, 3, 16)
SECOND_OPINION_DIGITS = 7
TOO_DEEP = "the expression is nested too deeply"


def evaluate(expression: Expr, point: Point, digits: int = 50, kind: Callable[[int, int], Arithmetic] = Balls) -> Value:
    """Exact where possible, and otherwise as accurate as `digits` asks, if more precision can make it so."""
    for times in ESCALATION:
        last = times == ESCALATION[-1]
        try:
            with kind(digits, times * digits) as arithmetic:
                value = Evaluator.at(point, arithmetic).value(expression)
                accurate = all(enclosure(x).rel_accuracy_bits() >= bits_for(digits) for x in entries(value))
        except Imprecise:
            if last:
                raise
        except RecursionError:
            raise Unsupported(TOO_DEEP) from None
        else:
            if accurate or arithmetic.estimated or arithmetic.error_probability:
                break
    return value


def compare(
    relation: Relation, point: Point, digits: int = 50, kind: Callable[[int, int], Arithmetic] = Balls
) -> Comparison:
    """What the point shows of the relation. FALSE is safe to report at any number of digits."""
    if relation.sign is Sign.DISTRIBUTED:
        result: Comparison = import_module("derive.evaluate.chance").compare_laws(relation, point, digits, kind)
        return result
    for times in ESCALATION:
        # A slip in the last digit of a constant, or one as small as a constant, must still show.
        extra = written_bits(relation) // 3 + times * digits
        try:
            result = _compare_in(arithmetic := kind(digits, extra), relation, point)
        except Imprecise:
            if times == ESCALATION[-1]:
                raise
            continue
        if result.truth is Truth.FALSE and arithmetic.estimated and result.error_probability is None:
            return _confirmed(result, _compare_in(kind(digits + SECOND_OPINION_DIGITS, extra), relation, point))
        # Numerical calculus and sampling are slow, and seldom gain from more precision.
        if result.truth is not Truth.UNKNOWN or arithmetic.error_probability or (arithmetic.estimated and times):
            break
    return result


def _compare_in(arithmetic: Arithmetic, relation: Relation, point: Point) -> Comparison:
    with arithmetic:
        evaluator = Evaluator.at(point, arithmetic)
        # A side that diverges is undefined, unless the claim itself speaks of infinity.
        side = evaluator.extended if _is_infinity(relation.left) or _is_infinity(relation.right) else evaluator.value
        try:
            return judge(relation.sign, side(relation.left), side(relation.right), arithmetic)
        except RecursionError:
            raise Unsupported(TOO_DEEP) from None


def _is_infinity(expression: Expr) -> bool:
    expression = bare(expression)
    return _is_infinity(expression.operand) if type(expression) is Negation else expression == INFINITY


def _confirmed(first: Comparison, second: Comparison) -> Comparison:
    """An estimated gap refutes only if a run with other nodes and tolerances finds the same values."""
    with Balls(second.digits or 0):
        if second.truth is Truth.FALSE and _agree(first.left, second.left) and _agree(first.right, second.right):
            return second
    return Comparison(Truth.UNKNOWN, first.left, first.right, first.sign, 0, reason="numerical estimates disagree")


def _agree(first: Value, second: Value) -> bool:
    if type(first) is float or type(second) is float:
        return type(first) is type(second) and bool(first == second)
    gaps = map(enclosure, entries(subtract(first, second)))
    return all(arb(gap.mid(), gap.rad() * SAFETY_FACTOR**0.5).contains(0) for gap in gaps)
