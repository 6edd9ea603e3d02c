"""Exact rationals that fall to balls only where a value is irrational or too long."""

from collections.abc import Callable
from itertools import combinations

from flint import acb, arb, arb_mat, ctx, fmpq

from numeric.arithmetic import Arithmetic
from numeric.errors import Imprecise, Unsupported
from numeric.values import Rows, Scalar, Value, as_integer, enclosure, matrix, sign

MAX_SWEEPS = 30

_FUNCTIONS: dict[str, Callable[[arb], arb]] = {
    "exp": arb.exp,
    "log": arb.log,
    # Wherever the root is defined, the true value is in the nonnegative part of its ball.
    "sqrt": lambda x: x.nonnegative_part().sqrt(),
    "abs": abs,
    "sin": arb.sin,
    "cos": arb.cos,
    "tan": arb.tan,
    "arcsin": arb.asin,
    "arccos": arb.acos,
    "arctan": arb.atan,
    "sinh": arb.sinh,
    "cosh": arb.cosh,
    "tanh": arb.tanh,
    "erf": arb.erf,
    "gamma": arb.gamma,
    "digamma": arb.digamma,
}


class Balls(Arithmetic):
    """Every ball contains the true value, unless `estimated` is set."""

    def inexact(self, ball: arb) -> arb:
        return ball

    def pi(self) -> arb:
        return arb.pi()

    def irrational(self, name: str, x: Scalar) -> Scalar:
        ball = enclosure(x)
        if name == "sign":
            return fmpq(sign(ball))
        if name == "floor":
            if (whole := as_integer(ball.floor())) is None:
                raise Imprecise("a value cannot be told from an integer")
            return fmpq(whole)
        result = _FUNCTIONS[name](ball) if name in _FUNCTIONS else acb(ball).polygamma(name.count("'")).real
        if result.is_finite():
            return result
        if ball.abs_lower() > 2**64:
            raise Unsupported("a number is too large")
        raise Imprecise(f"{name} is taken too near the edge of its domain")

    def diagonalise(self, rows: Rows) -> tuple[list[Scalar], Value]:
        """Rotations of the midpoints propose a basis; Weyl's inequality then bounds each eigenvalue."""
        given, size = arb_mat([[enclosure(x) for x in row] for row in rows]), len(rows)
        self.spend(4 * size**3)
        basis = _jacobi(((given + given.transpose()) / 2).mid().tolist())
        defect = _entry_sum(basis.transpose() * basis - 1)
        basis = arb_mat([[x + arb(0, defect) for x in row] for row in basis.tolist()])  # now holds an orthogonal one
        rotated = basis.transpose() * given * basis
        middles = [rotated[i, i].mid() for i in range(size)]
        for i in range(size):
            rotated[i, i] -= middles[i]
        error = arb(0, _entry_sum(rotated))
        return [middle + error for middle in middles], matrix(basis.tolist())


def _entry_sum(balls: arb_mat) -> arb:
    return sum((x.abs_upper() for x in balls.entries()), arb(0)).abs_upper()


def _jacobi(rows: list[list[arb]]) -> arb_mat:
    size = len(rows)
    work, basis = arb_mat(rows), arb_mat(size, size) + 1
    negligible = _entry_sum(work) * arb(2) ** (8 - ctx.prec)
    for _ in range(MAX_SWEEPS):
        settled = True
        for i, j in combinations(range(size), 2):
            if abs(work[i, j]) > negligible:
                settled = False
                ratio = ((work[j, j] - work[i, i]) / (2 * work[i, j])).mid()
                tangent = (1 if ratio >= 0 else -1) / (abs(ratio) + (1 + ratio * ratio).sqrt())
                cosine = (1 + tangent * tangent).rsqrt()
                rotation = arb_mat(size, size) + 1
                rotation[i, i] = rotation[j, j] = cosine
                rotation[i, j], rotation[j, i] = tangent * cosine, -tangent * cosine
                work, basis = (rotation.transpose() * work * rotation).mid(), (basis * rotation).mid()
        if settled:
            break
    return basis
