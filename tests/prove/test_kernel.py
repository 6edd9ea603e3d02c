"""The kernel against a search that lies, and its arithmetic against fractions."""

import random
from fractions import Fraction

import pytest
from flint import fmpq
from prove.goals import DESIGN, SQUARES, goal

from derive.model.results import Proof
from derive.prove.kernel.facts import Step
from derive.prove.kernel.scalars import ONE, Scalar, factored
from derive.prove.kernel.verdict import Method, Unproved, check
from derive.prove.search.rewriting import Completion

PROJECTION = r"X (X^\top X)^{-1} X^\top"
IDEMPOTENCE = goal(f"({PROJECTION})^2 = {PROJECTION}", DESIGN)
TRACE = goal(rf"\operatorname{{tr}}({PROJECTION}) = d", DESIGN)


def tampering(change):
    class Tamperer(Completion):
        def rewrite(self, matrix):
            return tuple(change(step) for step in super().rewrite(matrix))

    return Tamperer


def test_honest_certificates_are_accepted():
    assert isinstance(check(IDEMPOTENCE, tampering(lambda step: step), Method()), Proof)
    assert isinstance(check(TRACE, Completion, Method()), Proof)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda step: step._replace(fact=99), "does not exist"),
        (lambda step: step._replace(fact=-1), "does not exist"),
        (lambda step: step._replace(fact=()), "empty lemma"),
        (lambda step: step._replace(left=step.left * 2), "do not fit"),
        (lambda step: step._replace(left=step.right, right=step.left), "do not fit"),
        (lambda step: step._replace(factor=step.factor * 2), "do not reduce"),
        (lambda step: step._replace(factor=-step.factor), "do not reduce"),
    ],
)
def test_tampered_certificate_is_rejected(change, reason):
    outcome = check(IDEMPOTENCE, tampering(change), Method())
    assert isinstance(outcome, Unproved)
    assert reason in outcome.reason


def test_certificate_may_not_divide_by_what_may_be_zero():
    class Divider(Completion):
        def rewrite(self, matrix):
            ((word, factor),) = self.ring.facts[0].terms.items()
            return (Step(matrix.terms[word] / factor, "", 0, ""),) if word in matrix.terms else ()

    claim = goal("A + A = 0", SQUARES, r"\lambda \in \mathbb{R}", r"assume \lambda A = 0")
    assert check(claim, Divider, Method()) == Unproved("a certificate divides by something that may be zero")
    positive = goal("A + A = 0", SQUARES, r"\lambda \in \mathbb{R} is positive", r"assume \lambda A = 0")
    assert isinstance(check(positive, Divider, Method()), Proof)


def test_equation_is_not_solved_for_an_atom_whose_slope_may_be_zero():
    class Eager(Completion):
        def pivots(self, equation):
            return equation.atoms

    claim = goal("x + 1 = 1", r"x, y \in \mathbb{R}", "assume x y = 0")
    assert isinstance(check(claim, Eager, Method()), Unproved)


def test_wrong_floor_of_an_eigenvalue_function_is_not_believed():
    class Hopeful(Completion):
        def floors(self, function, atom):
            return [Scalar.of(5)]

    claim = goal(r"\operatorname{tr}((X^\top X + I)^{-1}) \ge d", DESIGN)
    assert isinstance(check(claim, Hopeful, Method()), Unproved)


@pytest.mark.parametrize("seed", range(40))
def test_random_certificates_never_prove_a_false_claim(seed):
    rng = random.Random(seed)

    class Babbler(Completion):
        def rewrite(self, matrix):
            def word():
                return "".join(rng.choices(list(self.ring.letters), k=rng.randrange(3)))

            facts = range(len(self.ring.facts))
            return tuple(Step(Scalar.of(rng.choice((1, -1))), word(), rng.choice(facts), word()) for _ in range(2))

    claim = goal("A B = B A", SQUARES, "assume A^2 = B^2")
    assert isinstance(check(claim, Babbler, Method()), Unproved)


@pytest.mark.parametrize("seed", range(60))
def test_rational_functions_compute_like_fractions(seed):
    rng = random.Random(seed)
    point = {code: fmpq(rng.randrange(1, 10**6), rng.randrange(1, 10**6)) for code in (0, 1, 7)}
    pool = [(Scalar.atom(code), value) for code, value in point.items()] + [(Scalar.of(2), fmpq(2))]
    for _ in range(9):
        (a, x), (b, y) = rng.choice(pool), rng.choice(pool)
        pool.append(rng.choice([(a + b, x + y), (a - b, x - y), (a * b, x * y), *([(a / b, x / y)] if y else [])]))
    (a, x), (b, y) = pool[-2:]
    assert b.at({code: Scalar.of(value) for code, value in point.items()}).constant == y
    assert (a + b) - a == b
    assert b.numerator / b.denominator == b
    assert not x or (a * b) / a == b
    number, factors = factored(b)
    rebuilt = Scalar.of(number)
    for factor, exponent in factors:
        rebuilt *= factor**exponent
    assert rebuilt == b


def test_partial_derivative_of_a_quotient():
    x = Scalar.atom(3)
    slope = (x / (x * x + ONE)).partial(3).at({3: Scalar.of(2)}).constant
    assert Fraction(int(slope.p), int(slope.q)) == Fraction(-3, 25)
