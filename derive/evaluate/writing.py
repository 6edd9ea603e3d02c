"""Values as a counterexample shows them."""

from flint import arb, fmpq

from numeric.balls import Balls
from numeric.values import Scalar, Value, enclosure, rows_of

SHORT_BITS = 100


def written(value: Value, digits: int = 6) -> str:
    """Rationals are exact however long, so that a point can be replayed."""
    return _written(value, digits, None)


def abridged(value: Value, digits: int) -> str:
    """Rationals that are too long to read become decimals."""
    return _written(value, digits, max(SHORT_BITS, 4 * digits))


def _written(value: Value, digits: int, longest: int | None) -> str:
    if isinstance(value, str):
        return value
    rows = [[_number(x, digits, longest) for x in row] for row in rows_of(value)]
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    return "[" + ", ".join("[" + ", ".join(row) + "]" for row in rows) + "]"


def _number(x: Scalar, digits: int, longest: int | None) -> str:
    if type(x) is fmpq and (longest is None or x.height_bits() <= longest):
        return str(x)
    with Balls(digits):
        ball: arb = enclosure(x)
        if ball.contains(0):
            return "0"
        known = max(1, int(ball.rel_accuracy_bits() * 0.301))
        mantissa, mark, exponent = ball.mid().str(min(digits, known), radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent
