"""What two values show about a relation, and how surely."""

from enum import Enum, auto
from math import inf, log

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.writing import abridged
from derive.tree import LOEWNER_ORDERS, Sign
from numeric import spectral
from numeric.arithmetic import Arithmetic
from numeric.balls import Balls
from numeric.values import (
    HALF,
    Scalar,
    Value,
    add,
    enclosure,
    entries,
    level,
    magnitude,
    map_entries,
    multiply,
    subtract,
    transpose,
)

# A gap counts against an estimated error only when it is this many times wider.
SAFETY_FACTOR = 10**6
# Numerical calculus may fall short of the digits asked for, but not of these.
FEWEST_DIGITS = 10
MAX_SHOWN_DIGITS = 400

_DESCENDING = (Sign.GREATER, Sign.AT_LEAST, Sign.SUCCEEDS, Sign.SUCCEEDS_OR_EQUAL)
_STRICT = (Sign.LESS, Sign.GREATER, Sign.PRECEDES, Sign.SUCCEEDS)
_EQUATIONS = (Sign.EQUAL, Sign.UNEQUAL)


class Truth(Enum):
    TRUE = auto()  # by exact numbers, or by balls that lie apart
    PLAUSIBLE = auto()  # as far as the digits or the samples show
    FALSE = auto()
    UNKNOWN = auto()


class Comparison:
    """A relation at one point. A side is a value, an infinite float, or words. `digits` is None if all was exact."""

    __slots__ = ("digits", "error_probability", "left", "reason", "right", "sign", "tolerance", "truth")

    def __init__(
        self,
        truth: Truth,
        left: Value,
        right: Value,
        sign: Sign | None = None,
        digits: int | None = None,
        tolerance: float | None = None,
        error_probability: float | None = None,
        reason: str = "",
    ) -> None:
        self.truth, self.left, self.right, self.sign, self.digits = truth, left, right, sign, digits
        self.tolerance, self.error_probability, self.reason = tolerance, error_probability, reason

    def __repr__(self) -> str:
        return f"Comparison({self.truth.name}, {self.sides()}, digits={self.digits})"

    @property
    def holds(self) -> bool:
        return self.truth is Truth.TRUE or self.truth is Truth.PLAUSIBLE

    @property
    def _has_numbers(self) -> bool:
        return not isinstance(self.left, str | float) and not isinstance(self.right, str | float)

    @property
    def margin(self) -> float:
        """How far inside (positive) or outside (negative) the relation the point lies."""
        if self.sign is None or not self._has_numbers:
            return inf if self.holds else -inf if self.truth is Truth.FALSE else 0.0
        with Balls(self.digits or 15) as arithmetic:
            gap = _gap(self.sign, self.left, self.right)
            if self.sign in _EQUATIONS:
                distance = _float(max(abs(enclosure(x).mid()) for x in entries(gap)))
                return -distance if self.sign is Sign.EQUAL else distance
            if not spectral.is_symmetric(gap):
                return -_float(magnitude(subtract(gap, transpose(gap))))
            return _float(enclosure(_smallest_eigenvalue(arithmetic, gap)))

    @property
    def scale(self) -> float:
        return _float(max(magnitude(self.left), magnitude(self.right))) if self._has_numbers else 1.0

    def sides(self) -> tuple[str, str]:
        """With as many digits as it takes to see that they differ."""
        shown = [{inf: "\\infty", -inf: "-\\infty"}[x] if type(x) is float else x for x in (self.left, self.right)]
        digits = 6
        if self._has_numbers:
            with Balls(self.digits or 15):
                gaps = [enclosure(x).abs_lower() for x in entries(subtract(self.left, self.right))]
                if max(gaps) > 0:
                    hidden = _decades(max(magnitude(self.left), magnitude(self.right)) / max(gaps))
                    digits = min(max(digits, hidden + 3), MAX_SHOWN_DIGITS)
        return abridged(shown[0], digits), abridged(shown[1], digits)


def _float(ball: arb) -> float:
    """The midpoint, kept from overflow and from underflow to zero."""
    middle = ball.mid()
    size = min(max(abs(float(middle)), 1e-300), 1e300)
    return size if middle > 0 else -size if middle < 0 else 0.0


def _decades(ratio: arb) -> int:
    return int(max(-1e9, min(1e9, float(ratio.mid().log()) / log(10))))


def _gap(sign: Sign, left: Value, right: Value) -> Value:
    return subtract(left, right) if sign in _DESCENDING else subtract(right, left)


def _smallest_eigenvalue(arithmetic: Arithmetic, gap: Value) -> Scalar:
    return -arithmetic.largest(spectral.eigenvalues(arithmetic, -multiply(HALF, add(gap, transpose(gap)))))


def _surely(holds: bool) -> Truth:
    return Truth.TRUE if holds else Truth.FALSE


def judge(sign: Sign, left: Value, right: Value, arithmetic: Arithmetic) -> Comparison:
    """Compares two values at the precision at hand. They may be infinite floats."""
    if type(left) is float or type(right) is float:
        stand_ins = [fmpq(1 if x > 0 else -1) if type(x) is float else fmpq(0) for x in (left, right)]
        truth = _exact_truth(sign, _gap(sign, *stand_ins))
        if not arithmetic.estimated:
            return Comparison(truth, left, right, sign)
        return Comparison(Truth.PLAUSIBLE if truth is Truth.TRUE else truth, left, right, sign, FEWEST_DIGITS)
    if level(left) or level(right):
        left, right = (map_entries(lambda x: enclosure(x) if level(x) else x, side) for side in (left, right))
    gap = _gap(sign, left, right)
    if (type(gap) is fmpq or type(gap) is fmpq_mat) and not arithmetic.estimated and not arithmetic.error_probability:
        return Comparison(_exact_truth(sign, gap), left, right, sign)
    return _judge_balls(sign, left, right, gap, arithmetic)


def _exact_truth(sign: Sign, gap: fmpq | fmpq_mat) -> Truth:
    if sign in _EQUATIONS:
        return _surely(bool(gap) == (sign is Sign.UNEQUAL))
    if isinstance(gap, fmpq_mat):
        if not spectral.is_symmetric(gap):
            return Truth.FALSE
        gap = fmpq(spectral.definiteness(gap))
    return _surely(gap > 0 if sign in _STRICT else gap >= 0)


def _judge_balls(sign: Sign, left: Value, right: Value, gap: Value, arithmetic: Arithmetic) -> Comparison:
    """Reduces the relation to numbers that must vanish, and at most one that must not be negative."""
    vanishing, slack = entries(gap), None
    if sign not in _EQUATIONS:
        loewner = sign in LOEWNER_ORDERS and len(vanishing) > 1
        vanishing = entries(subtract(gap, transpose(gap))) if loewner else []
        slack = enclosure(_smallest_eigenvalue(Balls(arithmetic.digits), gap))
    balls = [enclosure(x) for x in vanishing]
    radius = max(ball.rad() for ball in (balls if slack is None else [*balls, slack]))
    scale = max(enclosure(x).abs_lower() for x in entries(left) + entries(right))
    digits = arithmetic.digits
    if radius > 0:
        digits = max(0, min(digits, _decades((scale if scale > 0 else arb(1)) / radius)))
    sampled = arithmetic.error_probability is not None
    close = sampled or digits >= (min(FEWEST_DIGITS, arithmetic.digits) if arithmetic.estimated else arithmetic.digits)
    safety = SAFETY_FACTOR if arithmetic.estimated and not sampled else 1

    def apart(ball: arb) -> bool:
        return abs(ball.mid()) > safety * ball.rad()

    exact = all(ball.is_zero() for ball in balls)
    if any(map(apart, balls)):
        truth = _surely(sign is Sign.UNEQUAL)
    elif slack is None and exact:
        truth = _surely(sign is Sign.EQUAL)
    elif not all(ball.contains(0) for ball in balls):
        truth = Truth.UNKNOWN
    elif slack is not None and (apart(slack) or slack.is_zero()):
        truth = _surely(slack > 0 or (slack.is_zero() and sign not in _STRICT))
        if truth is Truth.TRUE and not exact:
            truth = Truth.PLAUSIBLE
    elif close and sign is not Sign.UNEQUAL and sign not in _STRICT and not (slack is not None and slack < 0):
        truth = Truth.PLAUSIBLE
    else:
        truth = Truth.UNKNOWN

    reason = "the two sides cannot be told apart at this precision"
    if truth is Truth.TRUE and (arithmetic.estimated or sampled):
        truth = Truth.PLAUSIBLE
    elif truth is Truth.FALSE and not arithmetic.may_refute:
        truth, reason = Truth.UNKNOWN, "sampling or a local search disagrees with it, which does not refute it"
    return Comparison(
        truth,
        left,
        right,
        sign,
        digits,
        _float(radius) if sampled else None,
        arithmetic.error_probability,
        reason if truth is Truth.UNKNOWN else "",
    )
