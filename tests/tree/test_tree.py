import pickle

import pytest

from derive import tree as t

X, Y = t.Symbol("x"), t.Symbol("y")
NOISE = t.Symbol("e", law=t.Law(t.LawKind.NORMAL, (t.number(0), Y)))


def test_sizes_are_polynomials():
    n, d = t.Size.of("n"), t.Size.of("d")
    assert (n + d) * (n - d) == n * n - d * d
    assert (n * d + t.Size.of(1)).at({"n": 2, "d": 3}) == 7
    assert str(t.shape(n + d, 1)) == "(d + n)×1"


def test_a_misfit_is_refused_with_both_shapes():
    matrix = t.Symbol("A", t.shape("n", "d"))
    with pytest.raises(t.ShapeError, match="n×d by n×d"):
        t.multiply(matrix, matrix)


def test_a_tree_keeps_what_was_written_and_cannot_change():
    written = t.subtract(X, X)
    assert written.parts == ((X, t.Negation(X)),)
    with pytest.raises(AttributeError):
        written.terms = ()


def test_equality_ignores_spans_and_survives_pickling():
    written = t.Power(X, t.number(2), span=(3, 6))
    assert pickle.loads(pickle.dumps(written)) == written == written.at_span(None)


def test_substitution_avoids_capture():
    integral = t.Integral(X, t.multiply(X, Y), t.number(0), t.number(1))
    moved = t.substitute(integral, {Y: X})
    assert moved.free == (X,)
    assert moved.body == t.multiply(moved.variable, X)
    assert moved.variable != X


def test_substitution_reaches_into_laws():
    mean = t.substitute(t.expectation(NOISE), {Y: t.number(4)})
    assert mean.free == ()
    assert mean.over[0].law.parameters[1] == t.number(4)


def test_a_conditional_mean_is_random_in_its_condition():
    mean = t.expectation(t.multiply(NOISE, NOISE), given=(NOISE,))
    assert mean.random == (NOISE,)
    assert t.unconditioned(mean).over == ()


def test_a_derivative_uses_no_property_of_its_variable():
    symmetric = t.Symbol("S", t.shape("n", "n"), t.Property.SYMMETRIC)
    gradient = t.derivative(t.trace(symmetric), symmetric)
    assert (gradient.variable.properties, gradient.point) == (t.Property.NONE, symmetric)
