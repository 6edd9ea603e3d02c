import pytest
from read.reading_support import formula_outcomes, page_outcomes

from derive.model.source import InputError
from derive.read import read_formula, read_text

CASES = [
    ([r"let k \in \mathbb{Z}"], r"k^2 \ge k", r"k^2 > k"),
    ([r"x \in \mathbb{R} is nonnegative"], r"\sqrt{x^2} = x", r"2 x > 0"),
    ([r"x \in \mathbb{R}_{+}"], r"2 x > 0", r"2 x > 1"),
    ([r"S \in \mathbb{R}^{d \times d} is symmetric, invertible"], r"S^{-T} S = I", r"S \succeq 0"),
    ([r"P \in \mathbb{R}^{d \times d} is an orthogonal projection"], r"P^T P = P", r"P^T P = I"),
    (
        [r"x_i \in \mathbb{R}^d for i = 1, \dots, n"],
        r"\operatorname{tr}(\sum_{i=1}^n x_i x_i^T) = \sum_{i=1}^n \|x_i\|^2",
        r"\|\sum_{i=1}^n x_i\|^2 = \sum_{i=1}^n \|x_i\|^2",
    ),
    (
        [r"p \in \mathbb{R}", r"x_i \sim \mathrm{Bern}(p) for i = 1, \dots, n"],
        r"\mathrm{Var}(\sum_{i=1}^n x_i) = n p (1 - p)",
        r"\mathrm{Var}(\sum_{i=1}^n x_i) = n^2 p (1 - p)",
    ),
    (
        [r"M_i \in \mathbb{R}^{d \times d} is symmetric for i = 1, \dots, n"],
        r"(\sum_i M_i)^T = \sum_i M_i",
        r"(\sum_i M_i)^2 = \sum_i M_i^2",
    ),
    (
        [
            r"S \in \mathbb{R}^{d \times d} is positive definite",
            r"X \in \mathbb{R}^{n \times d} has rows with second moment S",
        ],
        r"\mathbb{E}[X^T X] = n S",
        r"\mathbb{E}[X] = 0",
    ),
    ([r"S \in \mathbb{R}^{d \times d} is positive definite", r"W \sim \mathcal{W}(S, n)"], r"E[W] = n S", r"E[W] = S"),
    ([r"X \in \mathbb{R} is random, nonnegative"], r"E[X] \ge 0", r"E[X^2] = E[X]^2"),
    ([r"a, b \in \mathbb{R}", r"assume 0 < a < b"], r"a^2 < b^2", r"a^2 < b"),
    ([r"a \in \mathbb{R}", r"b := 2 a", r"a := 3"], r"b + 1 = 7", r"b + 1 = 6"),
]


@pytest.mark.parametrize(("declarations", "true", "false"), CASES)
def test_declaration(declarations, true, false):
    assert formula_outcomes(true, declarations) == ["holds"]
    assert formula_outcomes(false, declarations) == ["refuted"]


def test_a_name_declared_again_leaves_its_assumptions_behind():
    assert formula_outcomes(r"|a| = a", [r"a \in \mathbb{R}", "assume a > 1", r"a \in \mathbb{R}"]) == ["refuted"]


def test_skip_and_reset():
    text = "% derive: let a \\in \\mathbb{R}\n% derive: skip\n$2 a = a$\n$3 a = a$\n% derive: reset\n$3 a = a$\n"
    assert page_outcomes(text, "notes.tex") == ["refuted", "undecided"]


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        (r"let A \in \mathbb{R}^{n \times n} is shiny", "shiny"),
        (r"let A \in \mathbb{R}^{n \times d} is symmetric", "square"),
        (r"let z \in \mathbb{C}", "not one of"),
        (r"lett x \in \mathbb{R}", "lett"),
        (r"let x := x + 1", "through itself"),
        (r"let x \sim \mathrm{Zipf}(2)", "law"),
        (r"let x", "say what x is"),
        (r"assume n", "relation"),
        (r"let f(x) := (x", "unbalanced"),
    ],
)
def test_a_bad_declaration_names_its_place_and_cause(declaration, cause):
    with pytest.raises(InputError, match=f"notes.tex:2: .*{cause}"):
        read_text(f"\n% derive: {declaration}\n$1 = 1$\n", "notes.tex")


def test_a_definition_whose_shapes_do_not_fit_is_refused():
    with pytest.raises(InputError, match="n×d by n×d"):
        read_formula("1 = 1", [r"X \in \mathbb{R}^{n \times d}", "G := X X"])
