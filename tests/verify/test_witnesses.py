import pytest
import sympy
from written_claims import goal, point

from derive.verify import contradicts, mpmath_witness, symbolic_witness
from derive.verify.explicit import as_mpmath, as_sympy

SQUARE = r"\in \mathbb{R}^{n \times n}"
DECLARATIONS = (
    f"A, B {SQUARE}",
    f"S {SQUARE} is positive semidefinite",
    f"C {SQUARE} is positive definite",
    f"K {SQUARE} is skew-symmetric",
    f"R {SQUARE} is upper triangular",
    f"Q {SQUARE} is orthogonal",
    f"P {SQUARE} is projection",
    f"J {SQUARE} is idempotent",
    r"U \in \mathbb{R}^{n \times d} is orthonormal columns",
    r"X \in \mathbb{R}^{n \times d} is full column rank",
    r"x, y \in \mathbb{R}^n",
    r"w \in \mathbb{R}^d",
    r"t \in \mathbb{R}",
    r"a, b \in \mathbb{R} is positive",
)
TRUE = [
    r"X^\top (X X^\top + a I)^{-1} = (X^\top X + a I)^{-1} X^\top",
    r"\operatorname{tr}(X X^{+}) = d",
    r"x^\top K x = 0",
    r"\det(R) = \prod_{i=1}^n R_{ii}",
    r"\det(Q)^2 = 1",
    r"U^\top U = I",
    r"\|P y\|^2 = y^\top P y",
    r"(I - J)^2 = I - J",
    r"\nabla_A \log |\det A| = A^{-\top}",
    r"\arg\min_w \|X w - y\|^2 = X^{+} y",
    r"\lim_{a \to 0} (C + a I)^{-1} = C^{-1}",
    r"\log(a b / 6) = \log a + \log b - \log 2 - \log 3",
    r"\frac{1}{1 + e^{-t}} = \frac{e^t}{1 + e^t}",
    r"\sqrt{2 \pi a^2 b} = |a| \sqrt{2 b} \sqrt{\pi}",
    r"a^{t} b^{t} = (a b)^{t}",
    r"\|x\| \cdot \|x\| = x^\top x",
]
FALSE = [r"A B = B A", r"\det(Q) = 1", r"U U^\top = I", r"J^\top = J", r"\operatorname{tr}(P) = n"]


@pytest.mark.parametrize("latex", TRUE)
def test_both_witnesses_confirm_an_identity(latex):
    claim = goal(latex, *DECLARATIONS)
    assert symbolic_witness(claim).confirms
    assert mpmath_witness(claim, 50).confirms


@pytest.mark.parametrize("latex", FALSE)
def test_symbolic_entries_contradict_a_false_identity(latex):
    assert contradicts(symbolic_witness(goal(latex, *DECLARATIONS)))


@pytest.mark.parametrize(
    "latex",
    [
        r"x^\top S x \ge 0",
        r"\operatorname{rank}(A) = n",
        r"A A^{+} = I",
        r"\lim_{a \to 0} S (S + a I)^{-1} = I",
        r"\sqrt{t^2} = t",
        r"|t| = t",
        r"(t^2)^{a} = t^{2 a}",
        r"\sin(t)^2 + \cos(t)^2 = 1",
        r"\min_x \|A x - y\|^2 = 0",
    ],
)
def test_symbolic_entries_abstain_where_generic_entries_would_mislead(latex):
    witness = symbolic_witness(goal(latex, *DECLARATIONS))
    assert not witness.confirms and not contradicts(witness)


def test_an_assumed_equation_is_used_but_never_contradicted():
    assumed = (*DECLARATIONS, "assume A B = B A")
    assert symbolic_witness(goal(r"(A + B)(A - B) = A^2 - B^2", *assumed)).confirms
    witness = symbolic_witness(goal(r"A^\top B = B A^\top", *assumed))
    assert not witness.confirms and not contradicts(witness)


def test_sizes_meet_the_assumptions():
    witness = symbolic_witness(goal(r"\operatorname{tr}(I_n) = n", *DECLARATIONS, "assume n > 4"))
    assert witness.detail == "exact with symbolic entries at n = 5; n = 6; n = 7; n = 8; n = 9 (flint)"


def test_a_thorough_witness_names_sympy():
    assert "(SymPy)" in symbolic_witness(goal(TRUE[0], *DECLARATIONS), thorough=True).detail


def test_mpmath_counts_its_digits_and_finds_a_late_slip():
    assert "agree to 70 digits" in mpmath_witness(goal(r"\log(a b) = \log a + \log b", *DECLARATIONS), 70).detail
    assert contradicts(mpmath_witness(goal(r"e^{a} = e^{a + 10^{-40}}", *DECLARATIONS), 50))


def test_an_expression_becomes_a_sympy_matrix():
    explicit = as_sympy(goal(r"\frac{x^\top y}{a} + \sqrt{a} e^{t}", *DECLARATIONS).relation, {"n": 2})
    x1, x2, y1, y2, t = (sympy.Symbol(s, real=True) for s in ("x_{1,1}", "x_{2,1}", "y_{1,1}", "y_{2,1}", "t"))
    a = sympy.Symbol("a", positive=True, real=True)
    assert sympy.expand(explicit[0] - (x1 * y1 + x2 * y2) / a - sympy.sqrt(a) * sympy.exp(t)) == 0


def test_an_expression_becomes_an_mpmath_value():
    expression = goal(r"\pi x", *DECLARATIONS).relation
    value = as_mpmath(expression, point(expression, {"n": 2, "x": [[1], [2]]}), 60)
    assert str(value[0]).startswith(str(sympy.pi.evalf(70))[:60])
