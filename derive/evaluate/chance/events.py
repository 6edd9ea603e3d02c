"""Whether a relation between random quantities holds: as an exact indicator, or draw by draw."""

from functools import reduce
from math import prod

from derive.evaluate.evaluator import Evaluator
from derive.tree import LOEWNER_ORDERS, Expr, Relation, Sign, bare
from numeric import spectral
from numeric.errors import Unsupported
from numeric.probability.noise import Ring
from numeric.probability.polynomials import Constant
from numeric.values import ONE, ZERO, Scalar, entries, subtract
lazy from numeric.probability.sampling import Array, Sampler

_ASCENDING = (Sign.LESS, Sign.AT_MOST, Sign.PRECEDES, Sign.PRECEDES_OR_EQUAL)
_STRICT = (Sign.LESS, Sign.GREATER, Sign.PRECEDES, Sign.SUCCEEDS)


def _gaps(scope: Evaluator, event: Expr) -> tuple[Sign, list[Scalar]]:
    """For an equation the numbers that it makes zero, and for an order the one that it keeps from being negative."""
    event = bare(event)
    if not isinstance(event, Relation) or event.sign is Sign.DISTRIBUTED:
        raise Unsupported("an event is an equation or an inequality")
    left, right = scope.value(event.left), scope.value(event.right)
    gap = subtract(right, left) if event.sign in _ASCENDING else subtract(left, right)
    return event.sign, spectral.eigenvalues(scope.arithmetic, gap)[:1] if event.sign in LOEWNER_ORDERS else entries(gap)


def indicator(ring: Ring, scope: Evaluator, event: Expr) -> Scalar:
    sign, gaps = _gaps(scope, event)
    if sign in (Sign.EQUAL, Sign.UNEQUAL):
        equal = prod((_vanishing(ring, gap) for gap in gaps), start=ONE)
        return equal if sign is Sign.EQUAL else ONE - equal
    if sign in _STRICT or _is_never_zero(ring, gaps[0]):
        return ring.call("step", gaps[0])
    return ONE - ring.call("step", -gaps[0])


def _vanishing(ring: Ring, x: Scalar) -> Scalar:
    return ZERO if _is_never_zero(ring, x) else ONE - ring.call("step", x) - ring.call("step", -x)


def _is_never_zero(ring: Ring, x: Scalar) -> bool:
    """Almost surely, as a polynomial with rational coefficients in variables that have a density."""
    if not ring.owns(x) or ring.derived(x.top) or not ring.is_continuous(x.top):
        return False
    return not any(isinstance(ring.variables[index], Constant) for index in ring.used(x.top))


def occurrences(sampler: Sampler, scope: Evaluator, event: Expr) -> tuple[Array, Array]:
    """The draws in which it surely occurs, and those in which rounding lets it."""
    sign, gaps = _gaps(scope, event)
    negative, zero, positive = zip(*(sampler.samples(gap).signs() for gap in gaps), strict=True)
    if sign in (Sign.EQUAL, Sign.UNEQUAL):
        can_hold, can_fail = reduce(lambda a, b: a & b, zero), reduce(lambda a, b: a | b, negative + positive)
        if sign is Sign.UNEQUAL:
            can_hold, can_fail = can_fail, can_hold
    elif sign in _STRICT:
        can_hold, can_fail = positive[0], negative[0] | zero[0]
    else:
        can_hold, can_fail = positive[0] | zero[0], negative[0]
    return ~can_fail, can_hold
