import pytest

from derive.decide import decide
from derive.model.results import Options
from derive.model.source import apply_edits
from derive.read import read_text
from derive.repair import with_fixes

DECLARATIONS = r"""
% derive: let a, b, c \in \mathbb{R}
% derive: let s \in \mathbb{R} is positive
% derive: let u, v \in \mathbb{R}^n
% derive: let w \in \mathbb{R}^d
% derive: let A, B \in \mathbb{R}^{n \times n}
% derive: let X \in \mathbb{R}^{n \times d}
% derive: let z \sim \mathcal{N}(0, s^2 I_n)
\newcommand{\T}{^{\mathsf T}}
"""


def checked(formula):
    text = f"{DECLARATIONS}\\[{formula}\\]"
    claims = read_text(text, "notes.tex").claims
    return text, with_fixes(claims, [decide(claim, Options()) for claim in claims], Options())


def after_first_fix(formula):
    text, results = checked(formula)
    fix = next(result for result in results if result.verdict.fails).fixes[0]
    assert fix.verdict.holds
    return apply_edits(text, fix.edits)[len(DECLARATIONS) + 2 : -2]


@pytest.mark.parametrize(
    ("left", "wrong", "right"),
    [
        ("(a - b)^2", "a^2 + 2ab + b^2", "a^2 - 2ab + b^2"),
        ("(a + b)^2", "a^2 + ab + b^2", "a^2 + 2 ab + b^2"),
        ("(a + b)^2", "a^2 + 2ab + 2 b^2", "a^2 + 2ab + b^2"),
        ("(a + b)^2", "a^2 + 2ab + b", "a^2 + 2ab + b^2"),
        ("(a + b)^2", "a^2 + 2ac + b^2", "a^2 + 2ab + b^2"),
        ("(a + b)^2", "a + 2ab + b", "a^2 + 2ab + b^2"),
        ("(a + b)^2", "a^2 + 2ab + b^2 + c", "a^2 + 2ab + b^2"),
        ("(a + 7)^2", "a^2 + 14a + 41", "a^2 + 14a + 49"),
        (r"\frac{1}{s} + \frac{1}{s}", r"\frac3s", r"\frac2s"),
        (r"e^{a} / e^{b}", "e^{a + b}", "e^{a - b}"),
        (r"1 / e^{a}", "e^a", "e^{-a}"),
        (r"\frac{a a}{s s}", "a s^{-1}", "a^2 s^{-2}"),
        ("(AB)^{-1}", "A^{-1} B^{-1}", "B^{-1} A^{-1}"),
        ("(AB)^{-1}", "B^{-1} A", "B^{-1} A^{-1}"),
        (r"(AB)\T", r"B\T A", r"B\T A\T"),
        (r"\|Xw\|^2", "w^T X X w", "w^T X^T X w"),
        (r"(Xw)^\top u", r"w^\top X^\top u^\top", r"w^\top X^\top u"),
        (r"u^\top X w", r"X w^\top u", r"(X w)^\top u"),
        (r"\operatorname{tr}(AB)", r"\sum_i \sum_j A_{ij} B_{ij}", r"\sum_i \sum_j A_{ji} B_{ij}"),
        (r"\|A\|_F^2", r"\sum_{i=1}^n \sum_{j=1}^n A_{ii}^2", r"\sum_{i=1}^n \sum_{j=1}^n A_{ji}^2"),
        (r"\sum_{k=1}^n k", r"\frac{n (n - 1)}{2}", r"\frac{n (n + 1)}{2}"),
        (r"\mathbb{E}\|z\|^2", "s^2", "n s^2"),
        (r"\nabla_w \|Xw\|^2", r"X^\top X w", r"2 X^\top X w"),
        (r"\det(A + u v^\top)", r"\det(A) (1 + v^\top u)", r"\det(A) (1 + v^\top A^{-1} u)"),
        (r"\det(c A)", r"c \det(A)", r"c^n \det(A)"),
        (r"\operatorname{tr}(A^\top A)", r"\|A\|_2^2", r"\|A\|_F^2"),
        (r"\frac{d}{da} \sin(a)", r"\sin(a)", r"\cos(a)"),
        (r"\log(s s)", r"\log s \cdot \log s", r"\log s + \log s"),
        (r"\mathbb{E}[z^\top A z]", "s^2 A", r"\operatorname{tr}(s^2 A)"),
        (r"X^\top (X X^\top + s I)^{-1}", r"(X^\top X + s)^{-1} X^\top", r"(X^\top X + s I)^{-1} X^\top"),
        (r"X^\top (X X^\top + I_n)^{-1}", r"(X^\top X + I_n)^{-1} X^\top", r"(X^\top X + I_d)^{-1} X^\top"),
        (r"\operatorname{Cov}(A z)", "s^2 A", r"s^2 A A^{\mathsf T}"),
        (r"\operatorname{tr}(I - X (X^\top X)^{-1} X^\top)", "n", "n - d"),
        (r"1 - \frac{s}{s + 1}", r"\frac{1}{s}", r"\frac{1}{s + 1}"),
        (r"\frac{a}{4} + \frac{a}{4}", r"\frac{1}{4} a", r"\frac{1}{2} a"),
        (r"a \cdot a \cdot c", "(s a)^2 c", "a^2 c"),
        (r"\mathbb{E}[(z^\top z)^2]", "3 n s^4", "s^4 n (n + 2)"),
        (r"\mathbb{E}[(z + u)^\top A (z + u)]", r"u^\top A u", r"s^2 \operatorname{tr}(A) + u^\top A u"),
        (r"\nabla_w \|X w\|^2", "2 X w", r"2 X^{\mathsf T} X w"),
    ],
)
def test_the_first_fix_undoes_the_slip(left, wrong, right):
    assert after_first_fix(f"{left} = {wrong}") == f"{left} = {right}"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (r"a^2 + b^2 \leq 2ab", r"a^2 + b^2 \ge 2ab"),
        ("a^2 > 0", r"a^2 \ge 0"),
        (r"\|u + v\| = \|u\| + \|v\|", r"\|u + v\| \le \|u\| + \|v\|"),
        (
            r"\|z - X (X^\top X)^{-1} X^\top z\|^2 / s^2 \sim \chi^2_n",
            r"\|z - X (X^\top X)^{-1} X^\top z\|^2 / s^2 \sim \chi^2_{n - d}",
        ),
        (r"2z \sim \mathcal{N}(0, 2 s^2 I)", r"2z \sim \mathcal{N}(0, 4 s^2 I)"),
    ],
)
def test_other_relations(wrong, right):
    assert after_first_fix(wrong) == right


def test_a_row_that_breaks_two_links_is_one_slip():
    text, (first, second) = checked(r"(a + b)(a - b) = a^2 - ab + ba + b^2 = a^2 - b^2")
    assert (first.repeats_slip, second.repeats_slip) == (False, True)
    assert first.fixes[0].edits == second.fixes[0].edits
    assert second.fixes[0].latex == "a^2 - ab + ba - b^2 = a^2 - b^2"
    assert text[first.fault[0] :].startswith("+ b^2")


def test_a_row_beyond_repair_is_still_one_slip():
    _, (first, second) = checked(r"a + a = \sin(c) + \cos(b) = 2a")
    assert (first.fixes, second.repeats_slip) == ((), True)


def test_two_slips_stay_two():
    _, results = checked(r"(a + b)^2 = a^2 + 3ab + b^2 = a (a + 3b) - b^2")
    assert [(result.verdict.fails, result.repeats_slip) for result in results] == [(True, False)] * 2


def test_a_fix_never_copies_the_other_side():
    _, (result,) = checked("a + b = a - b")
    assert all(fix.latex.split(" = ")[0] != fix.latex.split(" = ")[1] for fix in result.fixes)


def test_a_fix_never_multiplies_the_identity_by_the_other_side():
    _, (result,) = checked(r"A^\top A = I")
    assert all("A^\\top A" not in fix.latex.split(" = ")[1] for fix in result.fixes)


def test_a_missing_assumption_is_named():
    _, (result,) = checked(r"(A + B)^2 - A^2 = 2 A B + B^2")
    assert [(fix.description, fix.edits) for fix in result.fixes] == [("assume that $A$ and $B$ commute", ())]


def test_results_that_do_not_fail_are_left_alone():
    _, (result,) = checked("a + b = b + a")
    assert (result.fixes, result.fault) == ((), None)


def test_a_random_name_can_be_edited_under_its_expectation():
    assert after_first_fix(r"s^2 I = \mathbb{E}[-z z^\top]") == r"s^2 I = \mathbb{E}[z z^\top]"


def test_a_side_that_disagrees_with_both_neighbours_is_the_one_to_edit():
    text, (_, second) = checked(r"v + v = 2 A B u = A B^\top u + A B^\top u")
    assert r"= 2 A B^\top u =" in apply_edits(text, second.fixes[0].edits)


def test_a_value_is_not_derived_where_it_would_only_restate_the_left_side():
    _, (result,) = checked(r"(u + v)^\top A = \sin(c) v^\top B")
    assert result.fixes == ()


def test_a_long_part_is_named_without_a_mark():
    term = r"(a + b + c)^2 (a + b - c)^2 (a - b + c)^2 (a - b - c)^2 (a + 3 b)^2"
    _, (result,) = checked(f"{term} + {term} = {term}")
    assert result.fixes[0].description == "multiply the right side by $2$"
