from ast import literal_eval
from fractions import Fraction
from itertools import islice
from re import sub

import pytest
from flint import fmpq_mat
from refute.traps import outcome, read_traps

from derive.evaluate import Truth, compare
from derive.evaluate.properties import has_properties
from derive.model.claims import Goal
from derive.read import read_expression
from derive.refute import hunt, points, probe
from derive.tree import Opaque, Relation, Sign, Symbol, add, multiply, number

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
TALL = r"X \in \mathbb{R}^{n \times d}"
REAL = r"x, y \in \mathbb{R}"
TRAPS = list(read_traps())
# A true claim costs the whole search, so the suite takes a fixed share of each kind. traps.py runs them all.
SHARE = [
    trap
    for label, step in (("false", 2), ("true", 8), ("open", 1))
    for trap in [t for t in TRAPS if t.label == label][::step]
]


def goal(claim, *declarations):
    return Goal(*read_expression(claim, declarations))


def is_admissible(subject, point):
    plain = [s for s in subject.free if type(point[s]) is fmpq_mat]
    return all(has_properties(point[s], s.properties) for s in plain) and all(
        compare(assumption, point).holds for assumption in subject.assumptions if set(assumption.free) <= set(point)
    )


@pytest.mark.parametrize("trap", SHARE, ids=lambda trap: f"line {trap.line}")
def test_trap(trap):
    subject = trap.goal
    findings = hunt(subject, shrink=False)
    assert outcome(findings) == trap.label
    assert bool(findings.obstacle) == (trap.label == "open")
    if findings.counterexample:
        assert is_admissible(subject, findings.point)


@pytest.mark.parametrize(
    ("claim", "declarations"),
    [
        (r"\rank(A^3) = \rank(A^4)", [SQUARE]),
        (r"A^n = 0", [SQUARE, r"assume \tr(A) = 0", r"assume \tr(A^2) = 0"]),
        (r"AB = BA", [SQUARE, "assume A^2 = B^2"]),
        (r"x + y \le 1.414", [REAL, "assume x^2 + y^2 = 1"]),
        (r"\|u - v\| \le 1.9999", [r"u, v \in \mathbb{R}^n", r"assume \|u\| \le 1", r"assume \|v\| \le 1"]),
        (r"\binom{n + k}{k} \le 3^n + 3^k", [r"n, k \in \mathbb{N}"]),
        (r"\mathbb{P}(|z| \ge t) \le 2 s^2 / t", [r"s, t \in \mathbb{R} is positive", r"z \sim \mathcal{N}(0, s^2)"]),
    ],
)
def test_a_shrunk_counterexample_still_fails_and_meets_the_assumptions(claim, declarations):
    subject = goal(claim, *declarations)
    point = hunt(subject).point
    assert compare(subject.relation, point).truth is Truth.FALSE
    assert is_admissible(subject, point)


def test_a_counterexample_can_be_redone_from_its_text():
    found = probe(goal(r"A^2 \preceq B^2", SQUARE + " is positive definite", r"assume A \preceq B")).counterexample
    values = {name: literal_eval(sub(r"[-\d/]+", r"'\g<0>'", text)) for name, text in found.values}
    assert list(values) == ["n", "A", "B"] and values["n"] == "2"
    (a, b), (_, c) = ([Fraction(x) for x in row] for row in values["A"])
    (p, q), (_, r) = ([Fraction(x) for x in row] for row in values["B"])
    assert a > 0 and a * c > b * b and p >= a and r >= c and (p - a) * (r - c) >= (q - b) ** 2
    top, corner, bottom = p * p + q * q - a * a - b * b, q * (p + r) - b * (a + c), q * q + r * r - b * b - c * c
    assert top * bottom < corner**2


@pytest.mark.parametrize(
    ("claim", "declarations", "values"),
    [
        (r"\|u\|_1 \le 2 \|u\|_2", [r"u \in \mathbb{R}^n"], {"n": "5", "u": "[[1], [1], [1], [1], [1]]"}),
        (r"\tr(2 A) = \tr(A)", [SQUARE], {"n": "1", "A": "1"}),
        (r"n \le 140", [r"n, d \in \mathbb{N}", "assume n = 3 d + 100"], {"n": "142"}),
        (r"9 x^2 - 42 x + 49 > 0", [REAL], {"x": "7/3"}),
        (r"x = \sqrt{2}", [REAL, "assume x^2 = 2"], {"x": "-1.4142135623730950488"}),
    ],
)
def test_counterexamples_are_the_simplest(claim, declarations, values):
    assert dict(hunt(goal(claim, *declarations)).counterexample.values) == values


@pytest.mark.parametrize(
    "assumptions",
    [
        ["A B = B A"],
        ["A^2 = 0", "B = A^\\top"],
        [r"A^\top A = I", r"\tr(B) = 1"],
        [r"A + A^\top \succ B B^\top"],
        [r"\det(A) = 1", "n > 2"],
    ],
)
def test_points_are_exact_admissible_and_not_trivial(assumptions):
    subject = goal("A + B = B + A", SQUARE, *(f"assume {text}" for text in assumptions))
    found = list(islice(points(subject), 8))
    assert len(found) == 8 and found == list(islice(points(subject), 8))
    assert all(compare(assumption, point).truth is Truth.TRUE for assumption in subject.assumptions for point in found)
    first = [value for symbol, value in found[0].items() if not symbol.shape.is_scalar]
    assert all(matrix != matrix.transpose() for matrix in first)


def test_the_first_sizes_are_unequal_and_obey_rank_and_assumptions():
    subject = goal("X = X", TALL + " is full column rank", "assume n > d + 3")
    shapes = [next(v for s, v in point.items() if s.name == "X") for point in islice(points(subject), 10)]
    assert all(x.nrows() > x.ncols() + 3 and x.rank() == x.ncols() for x in shapes)
    assert len({(x.nrows(), x.ncols()) for x in shapes}) > 3


@pytest.mark.parametrize("search", [probe, hunt])
@pytest.mark.parametrize("assumptions", [["y > 1", "y < 0"], ["y^2 = -1"], ["n > d", "d > n"]])
def test_contradictory_assumptions_show_nothing_even_if_unrelated(search, assumptions):
    for claim in ("x + x = 2 x", "x = x + 1"):
        findings = search(goal(claim, REAL, r"n, d \in \mathbb{N}", *(f"assume {text}" for text in assumptions)))
        assert outcome(findings) == "open" and not findings.admissible and "contradictory" in findings.obstacle


def test_an_unrelated_assumption_is_met_but_not_shown():
    subject = goal("x^2 = x", REAL, TALL, r"assume X^\top X = I_d")
    findings = probe(subject)
    assert [name for name, _ in findings.counterexample.values] == ["x"]
    assert compare(subject.assumptions[0], findings.point).truth is Truth.TRUE


def test_a_claim_that_is_nowhere_defined_is_not_admissible():
    findings = hunt(goal(r"\frac{x}{y - y} = 0", REAL))
    assert outcome(findings) == "open" and not findings.admissible


def test_an_unknown_function_never_refutes():
    x = Symbol("x")
    f = Opaque("f(#1)", (x,))
    assert hunt(Goal(Relation(Sign.EQUAL, add(f, f), multiply(number(2), f)))).trials
    for subject in (
        Goal(Relation(Sign.EQUAL, f, x)),
        Goal(Relation(Sign.EQUAL, x, number(1)), (Relation(Sign.EQUAL, f, x),)),
    ):
        findings = hunt(subject)
        assert outcome(findings) == "open" and "f(x)" in findings.obstacle


def test_hidden_conditions_are_stated():
    assert hunt(goal(r"\tr(X (X^\top X)^{-1} X^\top) = d", TALL)).conditions[0] == r"n \ge d"
    assert (
        hunt(goal(r"\E[Q^{-1}] = \frac{1}{k - 2}", r"k \in \mathbb{N}", r"Q \sim \chi^2(k)")).conditions[0] == "k > 2"
    )


def test_agreement_at_size_one_alone_is_no_evidence():
    findings = hunt(goal(r"(u u^\top)^{-1} u u^\top = I", r"u \in \mathbb{R}^n"))
    assert outcome(findings) == "open" and "n = 1" in findings.obstacle


def test_a_failure_of_probability_zero_is_no_counterexample():
    assert outcome(hunt(goal("z^2 > 0", r"z \sim \mathcal{N}(0, 1)"))) == "true"
    assert outcome(hunt(goal("x^2 > 0", REAL))) == "false"


def test_two_runs_find_the_same():
    subject = goal(r"\tr(A B A) > \tr(A B B)", SQUARE + " is positive definite")
    assert hunt(subject) == hunt(subject)
