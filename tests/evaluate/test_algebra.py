import pytest
from flint import fmpq_mat
from written_claims import compared, goal, point

from derive.evaluate import OPAQUE_SEED, Truth, Undefined, Unsupported, evaluate, written
from derive.tree import Opaque, Size, Stack, Symbol, derivative, multiply, number
from numeric.balls import Balls
from numeric.floats import Floats

DECLARATIONS = (
    r"A, B, S, P \in \mathbb{R}^{n \times n}",
    r"X \in \mathbb{R}^{n \times d}",
    r"x, y \in \mathbb{R}^n",
    r"M_i \in \mathbb{R}^{d \times d} for i = 1, \dots, d",
    r"t \in \mathbb{R}",
)
VALUES = {
    "n": 3,
    "d": 2,
    "A": [[1, 2, 0], [-1, 3, 5], [2, 2, 7]],
    "B": [[1, 2, 3], [2, 4, 6], [1, 0, 1]],
    "S": [[4, 1, 0], [1, 3, 1], [0, 1, 5]],
    "P": [[1, 1, 0], [1, 1, 0], [0, 0, 0]],
    "X": [[1, 2], [3, -4], [0, 5]],
    "x": [[2], [-3], [6]],
    "y": [[1], [0], ["1/2"]],
    "M": ([[1, 2], [3, 4]], [[0, 1], [1, 0]]),
    "t": "1/3",
}


def value_of(latex):
    expression = goal(latex, *DECLARATIONS).relation
    return written(evaluate(expression, point(expression, VALUES)))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"x^\top y", "5"),
        (r"\det(A)", "45"),
        (r"\operatorname{tr}(A^{-1})", "23/45"),
        (r"\operatorname{rank}(B)", "2"),
        (r"P^{+}", "[[1/4, 1/4, 0], [1/4, 1/4, 0], [0, 0, 0]]"),
        (r"(2 P)^{1/2}", "[[1, 1, 0], [1, 1, 0], [0, 0, 0]]"),
        (r"\lambda_{\max}(P)", "2"),
        (r"\lambda_{\min}(P)", "0"),
        (r"\|x\|_2", "7"),
        (r"\|x^\top\|_1", "11"),
        (r"\|x\|_\infty", "6"),
        (r"\|X\|_1", "11"),
        (r"\|X\|_\infty", "7"),
        (r"\|X\|_F^2", "55"),
        (r"\|P\|_*", "2"),
        (r"\|y\|_{S}^2", "21/4"),
        (r"\operatorname{vec}(X)^\top", "[[1, 3, 0, 2, -4, 5]]"),
        (r"\operatorname{diag}(y)", "[[1, 0, 0], [0, 0, 0], [0, 0, 1/2]]"),
        (r"(x \otimes y)^\top", "[[2, 0, 1, -3, 0, -3/2, 6, 0, 3]]"),
        (r"x \odot y", "[[2], [0], [3]]"),
        (r"\begin{pmatrix} X & x \end{pmatrix}", "[[1, 2, 2], [3, -4, -3], [0, 5, 6]]"),
        (r"\sum_{i=1}^n \sum_{j=i}^n A_{ij}", "18"),
        (r"\prod_{i=1}^d M_i", "[[2, 1], [4, 3]]"),
        (r"\sum_{i=2}^1 x_i", "0"),
        (r"\binom{t}{2}", "-1/9"),
        (r"\binom{3}{5}", "0"),
        (r"(8/27)^{2/3}", "4/9"),
        (r"\Gamma(5) + e^{0} + \log 1", "25"),
        (r"\sqrt{2}", "1.41421"),
    ],
)
def test_values_stay_exact_where_they_can(latex, expected):
    assert value_of(latex) == expected


@pytest.mark.parametrize("kind", [Balls, Floats])
@pytest.mark.parametrize(
    "latex",
    [
        r"B B^{+} B = B",
        r"(B^{+} B)^\top = B^{+} B",
        r"S^{1/2} S^{1/2} = S",
        r"\left((S^{1/2})^{1/2}\right)^4 = S",
        r"S^{-1/3} S^{-2/3} = S^{-1}",
        r"\left(\left(\sqrt{2} P\right)^{1/2}\right)^2 = \sqrt{2} P",
        r"\det(\sqrt{2} A) = 2 \sqrt{2} \det(A)",
        r"(\pi A)^{-1} A = \frac{1}{\pi} I",
        r"\|X\|_2^2 = \lambda_{\max}(X X^\top)",
        r"\lambda_{\min}(\pi S) = \pi \lambda_{\min}(S)",
        r"\tan(\arctan t) + \sin(\arcsin t) + \cos(\arccos t) = 3 t",
        r"\cosh(t)^2 - \sinh(t)^2 = 1",
        r"\Gamma(t) \Gamma(1 - t) = \frac{\pi}{\sin(\pi t)}",
        r"\max(\sqrt{2} \sqrt{3}, \sqrt{6}) = \sqrt{6}",
        r"\nabla_A \log \det(A) = A^{-\top}",
        r"(\nabla_B \det(B)) B^\top = 0",
        r"\nabla_x \|x\|_2 = \frac{x}{\|x\|_2}",
        r"\nabla_x^2 \exp(y^\top x) = \exp(y^\top x) y y^\top",
        r"\frac{\partial (X^\top x)}{\partial x} = X^\top",
        r"\frac{d}{dt} \operatorname{tr}\left((S + t I)^{1/2}\right) = \frac12 \operatorname{tr}((S + t I)^{-1/2})",
        r"\frac{d}{dt} \lambda_{\max}(t S) = \lambda_{\max}(S)",
        r"\frac{d}{dt} \left(t \frac{d}{dt} t^3\right) = 9 t^2",
        r"\frac{d^7}{dt^7} e^{2 t} = 128 e^{2 t}",
        r"\lim_{s \to 0} (B^\top B + s I)^{-1} B^\top = B^{+}",
        r"\lim_{s \to 0^+} \operatorname{tr}\left(P (P + s I)^{-1}\right) = 1",
        r"\arg\min_{x} \left(x^\top S x - 2 y^\top x\right) = S^{-1} y",
        r"\min_{x} \|B x - y\|^2 = \|B B^{+} y - y\|^2",
    ],
)
def test_identities_hold_in_each_arithmetic_and_fail_when_scaled(latex, kind):
    assert compared(latex, DECLARATIONS, VALUES, kind).holds
    if not latex.endswith("= 0"):
        left, right = latex.rsplit(" = ", 1)
        assert compared(rf"{left} = 1.0000001 \cdot ({right})", DECLARATIONS, VALUES, kind).truth is Truth.FALSE


@pytest.mark.parametrize(
    "latex",
    [
        r"B^{-1}",
        r"\frac{1}{y_2}",
        r"\log(y_2)",
        r"\sqrt{-t}^2",
        r"(-8)^{1/3}",
        r"\Gamma(-2)",
        r"\arcsin(2)",
        r"A^{1/2}",
        r"(-S)^{1/2}",
        r"\lambda_{\max}(A)",
        r"x_4",
        r"\nabla_y \|y\|_1",
        r"\arg\min_{x} \|B x - y\|^2",
        r"\min_{x} x^\top (-S) x",
    ],
)
def test_points_outside_the_domain_are_undefined(latex):
    with pytest.raises(Undefined):
        value_of(latex)


@pytest.mark.parametrize("latex", [r"9^{9^{9^9}}", r"\sum_{k=1}^{10^9} \frac{\sin k}{k}", r"e^{e^{e^{e^{10}}}}"])
def test_huge_work_is_refused(latex):
    with pytest.raises(Unsupported):
        value_of(latex)


def test_exact_numbers_pay_for_their_length():
    x = tower = Symbol("x")
    for _ in range(60):
        tower = multiply(tower, tower)
    with pytest.raises(Unsupported, match="budget"):
        evaluate(tower, {x: fmpq_mat([[3]])})


def test_eigenvalues_in_a_tight_cluster():
    assert compared(r"\lambda_{\max}(S + 10^{300} I) - 10^{300} = \lambda_{\max}(S)", DECLARATIONS, VALUES).holds
    assert compared(r"((S + 10^{300} I)^{1/2})^2 = 10^{300} I", DECLARATIONS, VALUES).truth is Truth.FALSE


def test_a_huge_matrix_is_refused():
    with pytest.raises(Unsupported, match="entries"):
        compared(r"\operatorname{tr}(I_n) = n", [r"n \in \mathbb{N}"], {"n": 10**9})


def test_a_shared_subtree_is_evaluated_once():
    x = tower = Symbol("x")
    for _ in range(200):
        tower = multiply(tower, tower)
    assert evaluate(tower, {x: fmpq_mat([[-1]])}) == 1


def test_a_stack_has_one_row_for_each_index():
    i = Symbol("i")
    assert written(evaluate(Stack(i, multiply(i, i), Size.of(3)), {})) == "[[1], [4], [9]]"


def test_an_opaque_function_depends_on_its_name_arguments_and_seed():
    x = Symbol("x")
    one, at = fmpq_mat([[1]]), {x: fmpq_mat([[2]])}
    value = evaluate(Opaque("f(#1)", (x,)), at)
    assert value == evaluate(Opaque("f(#1)", (number(2),)), {})
    assert value != evaluate(Opaque("g(#1)", (x,)), at)
    assert value != evaluate(Opaque("f(#1)", (x,)), {x: one})
    assert {evaluate(Opaque("c", ()), {OPAQUE_SEED: one * k}) > 0 for k in range(12)} == {True, False}
    assert evaluate(derivative(Opaque("f(#1)", (x,)), x, order=2), at) != 0
