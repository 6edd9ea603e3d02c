"""Eigenvalues, singular values and roots of symmetric matrices. Rational eigenvalues stay exact."""

from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpq_mat, fmpq_poly

from numeric import linear
from numeric.arithmetic import Arithmetic
from numeric.errors import Undefined, Unsupported
from numeric.values import (
    Dual,
    Grid,
    Scalar,
    Value,
    add,
    as_integer,
    dimensions,
    divide,
    effort,
    enclosure,
    entries,
    filled,
    from_entries,
    identity,
    is_zero,
    level,
    map_entries,
    may_vanish,
    multiply,
    rows_of,
    sign,
    subtract,
    transpose,
)

MAX_SIZE = 64
MAX_ROOT_DEGREE = 8
CLUSTER_BITS = 200


def is_symmetric(value: Value) -> bool:
    """For inexact entries: whether it may be."""
    if type(value) is fmpq_mat:
        return value == value.transpose()
    return may_vanish(subtract(value, transpose(value)))


def definiteness(symmetric: fmpq_mat) -> int:
    """The sign of the smallest eigenvalue, by Descartes' rule, which is exact when all roots are real."""
    coefficients = (-symmetric).charpoly().coeffs()
    return -1 if any(c < 0 for c in coefficients) else sign(coefficients[0])


def _require_symmetric(value: Value) -> None:
    if dimensions(value)[0] > MAX_SIZE:
        raise Unsupported(f"eigenvalues are computed up to size {MAX_SIZE}")
    if not is_symmetric(value):
        raise Undefined("a matrix is not symmetric")


def _is_clustered(polynomial: fmpq_poly) -> bool:
    """The discriminant is the product of the squared gaps between the roots."""
    degree = polynomial.degree()
    if polynomial.numer().height_bits() < CLUSTER_BITS:
        return False
    monic = polynomial / polynomial[degree]
    sum_of_squares = arb(monic[degree - 1] ** 2 - 2 * monic[degree - 2])
    gaps = arb(monic.discriminant()) / sum_of_squares ** (degree * (degree - 1) // 2)
    return not gaps > arb(2) ** -(CLUSTER_BITS + 6 * degree**2)


def _real_roots(arithmetic: Arithmetic, polynomial: fmpq_poly) -> list[Scalar] | None:
    """None if some lie so close together that to isolate them would take seconds."""
    roots: list[Scalar] = []
    for factor, multiplicity in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots += [-factor[0] / factor[1]] * multiplicity
        elif _is_clustered(factor):
            return None
        else:
            arithmetic.spend(10 * factor.degree() ** 2)
            isolated: list[Any] = factor.complex_roots()
            roots += [arithmetic.inexact(root.real) for root, _ in isolated] * multiplicity
    return roots


def eigenvalues(arithmetic: Arithmetic, value: Value) -> list[Scalar]:
    """With multiplicity and in ascending order, as far as their balls are apart."""
    if dimensions(value) == (1, 1):
        return [value]
    if type(value) is Grid and value.level:
        own: list[Scalar] | None = max(entries(value), key=level).eigenvalues(value.rows)
        if own is not None:
            return own
    _require_symmetric(value)
    if type(value) is Dual:
        return [_moved_eigenvalue(value, at) for at in eigenvalues(arithmetic, value.value)]
    arithmetic.spend(10 + dimensions(value)[0] ** 2 * effort(value))
    found = _real_roots(arithmetic, value.charpoly()) if type(value) is fmpq_mat else None
    if found is None:
        found = arithmetic.diagonalise(rows_of(value))[0]
    return sorted(found, key=lambda x: enclosure(x).mid())


def _moved_eigenvalue(value: Dual, at: Scalar) -> Dual:
    """At a simple eigenvalue, the adjugate of A - λI is a multiple of the projection on its eigenvector."""
    shifted = subtract(value.value, multiply(at, unit := identity(dimensions(value)[0])))
    along_tangent, along_unit = (linear.determinant(Dual(value.level, shifted, d)) for d in (value.tangent, unit))
    if is_zero(along_unit) or type(along_unit) is not Dual:
        raise Undefined("a repeated eigenvalue is not differentiable")
    slope = along_tangent.tangent if type(along_tangent) is Dual and along_tangent.level == value.level else fmpq(0)
    return Dual(value.level, at, divide(slope, along_unit.tangent))


def singular_values(arithmetic: Arithmetic, value: Value) -> list[Scalar]:
    rows, columns = dimensions(value)
    if rows == columns == 1:
        return [arithmetic.function("abs", value)]
    gram = multiply(transpose(value), value) if rows >= columns else multiply(value, transpose(value))
    return [arithmetic.function("sqrt", x) for x in eigenvalues(arithmetic, gram)]


def matrix_power(arithmetic: Arithmetic, value: Value, exponent: Scalar) -> Value:
    """Any real power. One that is not an integer needs a positive semidefinite matrix."""
    if (whole := as_integer(exponent)) is not None:
        return linear.power(value, whole)
    if dimensions(value) == (1, 1):
        return arithmetic.power(value, exponent)
    _require_symmetric(value)
    if (direct := _power_by_interpolation(arithmetic, value, exponent)) is not None:
        return direct
    if type(exponent) is not fmpq or exponent.q > MAX_ROOT_DEGREE:
        raise Unsupported("this power of a matrix is not computed")
    return linear.power(_root(arithmetic, value, int(exponent.q)), int(exponent.p))


def _power_by_interpolation(arithmetic: Arithmetic, value: Value, exponent: Scalar) -> Value | None:
    """Lagrange's polynomial through the distinct eigenvalues, if the matrix is exact and they can be isolated."""
    if type(value) is not fmpq_mat or (roots := _real_roots(arithmetic, value.minpoly())) is None:
        return None
    if any(sign(root) < 0 for root in roots):
        raise Undefined("a matrix with a fractional power is not positive semidefinite")
    size = value.nrows()
    arithmetic.spend(size**3)
    weights = [arithmetic.power(root, exponent) for root in roots]
    # Newton's divided differences, then Horner's rule.
    for order in range(1, len(roots)):
        for i in reversed(range(order, len(roots))):
            weights[i] = divide(weights[i] - weights[i - 1], roots[i] - roots[i - order])
    unit, result = identity(size), filled(size, size, fmpq(0))
    for root, weight in reversed(list(zip(roots, weights, strict=True))):
        result = add(multiply(result, subtract(value, multiply(root, unit))), multiply(weight, unit))
    return result


def _root(arithmetic: Arithmetic, value: Value, degree: int) -> Value:
    if (direct := _power_by_interpolation(arithmetic, value, fmpq(1, degree))) is not None:
        return direct
    if type(value) is Dual:
        # The tangent solves dA = Σ Xⁱ dX X^(q-1-i).
        root = _root(arithmetic, value.value, degree)
        terms = [linear.kronecker(linear.power(root, i), linear.power(root, degree - 1 - i)) for i in range(degree)]
        solved = multiply(linear.inverse(reduce(add, terms)), from_entries(entries(value.tangent), 1))
        return Dual(value.level, root, from_entries(entries(solved), dimensions(value)[1]))
    values, basis = arithmetic.diagonalise(rows_of(value))
    balls = [enclosure(x) for x in values]
    if any(ball < 0 for ball in balls):
        raise Undefined("a matrix with a fractional power is not positive semidefinite")
    # Roots are operator monotone, so ‖A^p - B^p‖ ≤ ‖A - B‖^p; and ≤ ‖A - B‖ λ^(p-1) above a least eigenvalue λ.
    error, least = 2 * max(ball.rad() for ball in balls), min(ball.lower() for ball in balls)
    slack = error * least.root(degree) / least if least > error else error.root(degree) if error > 0 else error
    middles = [arithmetic.inexact(ball.mid()) if ball.mid() > 0 else fmpq(0) for ball in balls]
    roots = linear.diagonal([arithmetic.power(x, fmpq(1, degree)) for x in middles])
    noise = arithmetic.inexact(arb(0, slack))
    return map_entries(lambda x: x + noise, multiply(multiply(basis, roots), transpose(basis)))
