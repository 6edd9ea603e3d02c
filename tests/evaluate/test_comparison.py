import pytest
from flint import arb, ctx, fmpq
from written_claims import compared

from derive.evaluate import Truth, Undefined
from derive.evaluate.comparison import judge
from derive.tree import Sign
from numeric.balls import Balls

MATRICES = [r"A, B \in \mathbb{R}^{2 \times 2}"]


@pytest.mark.parametrize(
    ("latex", "truth"),
    [
        (r"0.1 + 0.2 = 0.3", Truth.TRUE),
        (r"\sqrt{2} \sqrt{3} = \sqrt{6}", Truth.PLAUSIBLE),
        (r"\sqrt{2} \sqrt{3} \le \sqrt{6}", Truth.PLAUSIBLE),
        (r"\sqrt{2} \sqrt{3} < \sqrt{6}", Truth.UNKNOWN),
        (r"\sqrt{2} \sqrt{3} \ne \sqrt{6}", Truth.UNKNOWN),
        (r"\sqrt{4} < 2", Truth.FALSE),
        (r"\pi \ne 22/7", Truth.TRUE),
        (r"e^{\pi \sqrt{163}} = 640320^3 + 744", Truth.FALSE),
        (r"e^{\pi \sqrt{163}} < 640320^3 + 744", Truth.TRUE),
        (r"\sqrt{1 + 10^{400}} - 10^{200} = 0", Truth.FALSE),
        (r"\pi + 10^{-300} = \pi", Truth.FALSE),
        (r"(e^{300} + \pi) - e^{300} = 3", Truth.FALSE),
        (r"(e^{300} + \pi) - e^{300} = \pi", Truth.PLAUSIBLE),
        (r"e^{-1000} = 0", Truth.FALSE),
        (r"\sin(\pi) = 0", Truth.PLAUSIBLE),
        (r"\lim_{x \to 0} e^x = \infty", Truth.FALSE),
        (r"\lim_{x \to 0^+} \frac{1}{x} = \infty", Truth.TRUE),
        (r"\lim_{x \to 0^-} \frac{1}{x} = \infty", Truth.FALSE),
        (r"-\lim_{x \to 0^+} \frac{1}{x} = -\infty", Truth.TRUE),
        (r"\sum_{k=1}^\infty 2^{-k} < \infty", Truth.PLAUSIBLE),
    ],
)
def test_truth(latex, truth):
    assert compared(latex).truth is truth


def test_a_divergent_side_is_undefined_beside_a_number():
    with pytest.raises(Undefined):
        compared(r"\lim_{x \to 0} \frac{1}{x^2} = 0")


@pytest.mark.parametrize(
    ("latex", "b", "truth", "margin"),
    [
        (r"A \preceq B", [[2, 1], [1, 2]], Truth.TRUE, 0),
        (r"A \prec B", [[2, 1], [1, 2]], Truth.FALSE, 0),
        (r"B \succ A", [[3, 0], [0, 4]], Truth.TRUE, 2),
        (r"A \preceq B", [[2, 2], [2, 2]], Truth.FALSE, -1),
        (r"A \preceq B", [[9, 1], [0, 9]], Truth.FALSE, -1),
        (r"\pi A \preceq \pi B", [[2, 1], [1, 2]], Truth.PLAUSIBLE, 0),
        (r"\pi A \preceq B", [[3, 0], [0, 4]], Truth.FALSE, -0.14159265),
    ],
)
def test_loewner_order(latex, b, truth, margin):
    comparison = compared(latex, MATRICES, {"A": [[1, 0], [0, 1]], "B": b})
    assert comparison.truth is truth
    assert comparison.margin == pytest.approx(margin)


def test_a_margin_keeps_its_sign_beyond_the_range_of_floats():
    assert compared(r"10^{-400} \le 0").margin < 0 < compared(r"10^{400} \ge 0").margin


def test_sides_are_written_with_enough_digits_to_differ():
    assert compared(r"e^{\pi \sqrt{163}} = 640320^3 + 744").sides() == (
        "262537412640768743.99999999999925",
        "262537412640768744",
    )


def test_an_estimated_error_refutes_only_a_far_wider_gap():
    with Balls() as arithmetic:
        estimate = arithmetic.with_error(fmpq(1), arb(1e-20))
        assert judge(Sign.EQUAL, estimate, 1 + fmpq(1, 10**17), arithmetic).truth is Truth.UNKNOWN
        assert judge(Sign.EQUAL, estimate, 1 + fmpq(1, 10**9), arithmetic).truth is Truth.FALSE


@pytest.mark.parametrize(("may_refute", "far"), [(True, Truth.FALSE), (False, Truth.UNKNOWN)])
def test_sampling_reports_its_tolerance_and_error_probability(may_refute, far):
    with Balls() as arithmetic:
        arithmetic.note_sampling(1e-9, may_refute)
        near = judge(Sign.EQUAL, arb(1.01, 0.05), fmpq(1), arithmetic)
        assert (near.truth, near.error_probability) == (Truth.PLAUSIBLE, 1e-9)
        assert near.tolerance == pytest.approx(0.05)
        assert judge(Sign.EQUAL, arb(2, 0.05), fmpq(1), arithmetic).truth is far


def test_the_precision_of_flint_is_restored():
    before = ctx.prec
    with pytest.raises(Undefined):
        compared(r"\log(-\pi) = 0", digits=300)
    assert ctx.prec == before
