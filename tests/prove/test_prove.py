"""What `prove` reports, what it refuses, and where it stops."""

import os
import subprocess
import sys

import pytest
from prove.goals import DESIGN, POSITIVES, SQUARES, VECTORS, goal

from derive import tree
from derive.model.claims import Goal
from derive.model.results import Proof
from derive.printing import latex
from derive.prove import Unproved, normal_form, prove
from derive.prove.kernel import words
from derive.read import read_expression

WISHART = r"n \in \mathbb{N}", r"W \sim \mathcal{W}(n, I_d)"
NOISE = r"\sigma \in \mathbb{R} is positive", r"\eta \in \mathbb{R}^n is random with mean 0 and covariance \sigma^2 I_n"


def test_hidden_condition_of_an_inverse_wishart_mean():
    proof = prove(goal(r"\mathbb{E}[\operatorname{tr}(W^{-1})] = \frac{d}{n - d - 1}", *WISHART))
    assert "n > d + 1" in proof.conditions


def test_inverse_that_is_not_declared_is_a_condition():
    proof = prove(goal("A (A + B)^{-1} + B (A + B)^{-1} = I", SQUARES))
    assert proof.conditions == (r"A + B \text{ is invertible}",)


def test_only_the_assumptions_that_were_used_are_reported():
    proof = prove(goal(r"A^2 B = B A^2", SQUARES, VECTORS, "assume A B = B A", r"assume A u = v"))
    assert proof.uses == ("A B = B A",)
    proof = prove(goal(r"X^{+} X = I", DESIGN))
    assert proof.uses == ("X is of full column rank",)


def test_steps_come_on_request_and_show_the_mean_and_the_rewriting():
    claim = goal(r"\mathbb{E}[\|X (X^\top X)^{-1} X^\top \eta\|^2] = \sigma^2 d", DESIGN, *NOISE)
    assert prove(claim).steps == ()
    steps = " ".join(prove(claim, explain=True).steps)
    assert "Averaging" in steps
    assert r"(X^\top X)^{-1}" in steps


@pytest.mark.parametrize(
    ("formula", "declarations"),
    [
        ("2 x = 10", (r"x \in \mathbb{R}", "assume x > 1", "assume x < 0")),
        ("x^2 + 2 < 2 x", (r"x \in \mathbb{R}", "assume x^2 - 2 x + 2 < 0")),
        ("A + A = 2 A", (SQUARES, "assume A B - B A = I")),
        ("A^3 = 0", (r"A \in \mathbb{R}^{n \times n} is invertible", "assume A^2 = 0")),
    ],
)
def test_contradictory_assumptions_prove_nothing(formula, declarations):
    assert prove(goal(formula, *declarations)) == Unproved("the assumptions contradict each other")


def test_a_scalar_is_cancelled_only_if_it_is_not_zero():
    claim = "A + A = 0", SQUARES
    assert isinstance(prove(goal(*claim, r"\lambda \in \mathbb{R}", r"assume \lambda A = 0")), Unproved)
    assert isinstance(prove(goal(*claim, r"\lambda \in \mathbb{R} is nonzero", r"assume \lambda A = 0")), Proof)


def test_fourth_moments_need_a_law():
    formula = r"\operatorname{Var}(\eta^\top \eta) = 2 n \sigma^4"
    assert isinstance(prove(goal(formula, *NOISE)), Unproved)
    assert isinstance(prove(goal(formula, NOISE[0], r"\eta \sim \mathcal{N}(0, \sigma^2 I_n)")), Proof)


def test_opaque_term_is_an_unknown_function_of_its_arguments():
    x, y = tree.Symbol("x"), tree.Symbol("y")

    def equal(left, right):
        return prove(
            Goal(tree.Relation(tree.Sign.EQUAL, tree.Opaque("f(#1)", (left,)), tree.Opaque("f(#1)", (right,))))
        )

    assert isinstance(equal(tree.add(x, y), tree.add(y, x)), Proof)
    assert isinstance(equal(x, y), Unproved)


def test_unknown_laws_obey_linearity_and_nothing_more():
    x, y = (tree.Symbol(name, law=tree.Law(tree.LawKind.ANY, (tree.number(0),))) for name in "xy")
    mean, product = tree.expectation, tree.multiply(x, y)

    def equal(left, right):
        return isinstance(prove(Goal(tree.Relation(tree.Sign.EQUAL, left, right))), Proof)

    assert equal(tree.covariance(x, y), tree.subtract(mean(product), tree.multiply(mean(x), mean(y))))
    assert equal(mean(product, given=(y,)), tree.multiply(y, mean(x, given=(y,))))
    assert not equal(mean(product), tree.multiply(mean(x), mean(y)))
    assert not equal(mean(x, given=(y,)), mean(x))


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (r"\mathbb{E}[(z^\top A z)^{200}] = 3", "steps is spent"),
        (r"(A + B)^{40} = A^{40}", "steps is spent"),
        (r"A^{100000} = A", "exponent"),
        (r"(a + b + t)^{100000} = a", "too large"),
    ],
)
def test_hostile_claim_ends_with_its_budget(formula, reason):
    assert reason in prove(goal(formula, SQUARES, POSITIVES, r"z \sim \mathcal{N}(0, I_n)")).reason


def test_spent_budget_is_the_reason(monkeypatch):
    claim = goal(r"(I + A B)^{-1} A = A (I + B A)^{-1}", SQUARES)
    assert isinstance(prove(claim), Proof)
    monkeypatch.setattr(words, "MAX_STEPS", 20)
    assert prove(claim) == Unproved("the budget of 20 steps is spent")


def test_runs_agree_whatever_the_hash_seed_and_leave_z3_unloaded():
    script = (
        "import sys; from derive.prove import prove; from derive.read import read_formula\n"
        "for formula in sys.argv[3:]:\n"
        "    print(prove(read_formula(formula, sys.argv[1:3]).claims[0].reading.goals[0], explain=True))\n"
        "print('z3' in sys.modules)"
    )
    formulas = r"X (X^\top X + a I)^{-1} X^\top \preceq I", r"\frac{a b}{(a + b)^2} \le \frac14"
    command = [sys.executable, "-c", script, DESIGN, POSITIVES, *formulas]
    first, second = (
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}, text=True) for seed in "12"
    )
    assert first == second
    assert first.count("Proof(") == 2
    assert first.endswith("False\n")


@pytest.mark.parametrize(
    ("formula", "declarations", "expected"),
    [
        (r"\mathbb{E}[\operatorname{tr}(W^{-1})]", WISHART, r"\frac{d}{n - d - 1}"),
        (r"\arg\min_w \|u - X w\|^2", (DESIGN, VECTORS, r"w \in \mathbb{R}^d"), r"(X^\top X)^{-1} X^\top u"),
        (r"\nabla_u (u^\top A v)", (SQUARES, VECTORS), "A v"),
        (r"\lim_{s \to \infty} \frac{a s}{b s + 1}", (POSITIVES,), r"\frac{a}{b}"),
    ],
)
def test_normal_form_is_a_tree(formula, declarations, expected):
    assert latex(normal_form(*read_expression(formula, declarations))) == expected
