import pytest
from written_claims import compared

from derive.evaluate import Truth, Undefined, Unsupported

DECLARATIONS = (r"n \in \mathbb{N}", r"v \in \mathbb{R} is positive", r"a, p, t, x, y \in \mathbb{R}")
REALS = r"\int_{-\infty}^{\infty}"


def result(latex, digits=20):
    return compared(latex, DECLARATIONS, {"a": "7/10"}, digits=digits)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (r"\int_0^a (x^3 - x) \, dx", r"a^4/4 - a^2/2"),
        (r"\lim_{t \to 0} \frac{1 - \cos(a t)}{t^2}", r"a^2/2"),
        (r"\lim_{t \to 0} \frac{\tan t - \sin t}{t^3}", r"1/2"),
        (r"\lim_{x \to \infty} \left(\sqrt{x^2 + x} - x\right)", r"1/2"),
        (r"\lim_{x \to \infty} \left(\sqrt{x + 1} - \sqrt{x}\right)", r"0"),
        (r"\lim_{x \to \infty} x^{10} e^{-x}", r"0"),
        (r"\lim_{x \to 0} x \sin(1/x)", r"0"),
        (r"\lim_{x \to 0} x \Gamma(x)", r"1"),
        (r"\lim_{v \to 0} \frac{|v|}{v}", r"1"),
    ],
)
def test_exact_calculus(left, right):
    assert result(f"{left} = {right}").truth is Truth.TRUE


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (REALS + r" e^{-x^2} \, dx", r"\sqrt{\pi}"),
        (REALS + r" e^{-10^6 (x - 1000)^2} \, dx", r"\sqrt{\pi} / 1000"),
        (REALS + r" \left(e^{-(x - 70)^2} + e^{-x^2}\right) dx", r"2 \sqrt{\pi}"),
        (REALS + r" \left(10^4 e^{-10^8 (x - 7.3)^2} + e^{-x^2}\right) dx", r"2 \sqrt{\pi}"),
        (REALS + r" \frac{1}{10^{-8} + (x - 5.3)^2} \, dx", r"10^4 \pi"),
        (REALS + r" e^{-|x - a|} \, dx", r"2"),
        (REALS + r" \max(0, 10^{-4} - (x - 2.2)^2) \, dx", r"\frac{4}{3} 10^{-6}"),
        (r"\int_0^\infty x^{500} e^{-x} \, dx", r"500!"),
        (r"\int_0^\infty e^{-10^{12} x} \, dx", r"10^{-12}"),
        (r"\int_0^{10^{30}} e^{-x} \, dx", r"1"),
        (r"\int_1^\infty x^{-1.1} \, dx", r"10"),
        (r"\int_0^1 x^{-0.99} (1 - x)^{-0.9} \, dx", r"\Gamma(0.01) \Gamma(0.1) / \Gamma(0.11)"),
        (r"\int_0^{\pi/2} \log(\cos x) \, dx", r"-\frac{\pi}{2} \log 2"),
        (r"\int_0^\infty \frac{\sin x}{x} \, dx", r"\pi / 2"),
        (REALS + r" \frac{\cos(a x)}{1 + x^2} \, dx", r"\pi e^{-a}"),
        (r"\frac{d}{da} \int_0^{30 a} e^{-x^2} \, dx", r"30 e^{-900 a^2}"),
        (r"\frac{d^3}{da^3} \int_a^{a^2} e^{x} \, dx", r"(12 a + 8 a^3) e^{a^2} - e^a"),
        (r"\int_1^0 e^x \, dx", r"1 - e"),
        (r"\int_0^1 \int_0^x e^{x + y} \, dy \, dx", r"(e - 1)^2 / 2"),
        (r"\frac{d}{da} \int_{-\infty}^a e^{-x^2} \, dx", r"e^{-a^2}"),
        (r"\frac{d^2}{da^2} " + REALS + r" |x - a| e^{-x^2} \, dx", r"2 e^{-a^2}"),
        (r"\sum_{k=1}^\infty k a^k", r"\frac{a}{(1 - a)^2}"),
        (r"\sum_{k=1}^\infty k \cdot 0.999^k", r"999000"),
        (r"\sum_{k=1}^\infty \frac{1}{k^2}", r"\pi^2 / 6"),
        (r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k}", r"\log 2"),
        (r"\sum_{k=0}^\infty \frac{300^k}{k!}", r"e^{300}"),
        (r"\sum_{k=0}^\infty \binom{k}{100} 2^{-k}", r"2"),
        (r"\sum_{k=-\infty}^\infty \frac{1}{1 + k^2}", r"\pi / \tanh(\pi)"),
        (r"\prod_{k=2}^\infty \left(1 - \frac{1}{k^2}\right)", r"1/2"),
        (r"\frac{d}{da} \sum_{k=0}^\infty a^k", r"(1 - a)^{-2}"),
        (r"\lim_{n \to \infty} \left(1 + \frac{a}{n}\right)^n", r"e^a"),
        (r"\lim_{x \to 0} x^x", r"1"),
        (r"\lim_{x \to \infty} (2^x + 3^x)^{1/x}", r"3"),
        (r"\lim_{n \to \infty} \frac{n!}{\sqrt{n} (n/e)^n}", r"\sqrt{2 \pi}"),
        (r"\lim_{n \to \infty} \frac{1}{n^3} \sum_{k=1}^n k^2", r"1/3"),
        (r"\arg\min_{v} \left(v + \frac{2}{v}\right)", r"\sqrt{2}"),
        (r"\arg\min_{v} \left(v + \frac{10^{60}}{v}\right)", r"10^{30}"),
        (r"\arg\max_{p} \left(3 \log p + 7 \log(1 - p)\right)", r"0.3"),
        (r"\arg\min_{x} \left(|x - 1| + |x - 2.7| + |x - 9|\right)", r"2.7"),
        (r"\inf_{v} \exp(v^2 / 2 - 3 v)", r"e^{-4.5}"),
        (r"\inf_{v} \exp(v^2 / 2 + 3 v)", r"1"),
        (r"\frac{d}{da} \arg\min_{v} \left(v + \frac{a}{v}\right)", r"\frac{1}{2 \sqrt{a}}"),
    ],
)
def test_estimates_accept_the_value_and_reject_a_near_miss(left, right):
    assert result(f"{left} = {right}").truth is Truth.PLAUSIBLE
    assert result(rf"{left} = 1.001 \cdot \left({right}\right)").truth is Truth.FALSE


def test_a_limit_is_not_read_off_before_the_variable_outgrows_the_parameters():
    latex = r"\lim_{n \to \infty} \left(\frac{a}{1 + a}\right)^n = 0"
    assert compared(latex, DECLARATIONS, {"a": 10**100}).holds


def test_quadrature_reaches_the_digits_asked_for():
    assert result(r"\int_0^\infty \frac{x}{e^x + 1} \, dx = \frac{\pi^2}{12}", digits=80).digits == 80


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{k=0}^\infty 2^k = -1",
        r"\sum_{k=0}^\infty (-1)^k = 1/2",
        r"\sum_{k=1}^\infty k = -1/12",
        r"\int_{-1}^1 \frac{1}{x} \, dx = 0",
        r"\int_0^1 \frac{1}{(x - 0.3)^2} \, dx = 0",
        REALS + r" \frac{x}{1 + x^2} \, dx = 0",
        r"\lim_{x \to 0} \frac{|x|}{x} = 1",
        r"\lim_{x \to 0} \frac{1}{x} = \infty",
        r"\arg\min_{x} (x^2 - 1)^2 = 1",
        r"\arg\min_{x} \left(|x - 1| + |x - 3|\right) = 2",
        r"\min_{x} e^x = 0",
    ],
)
def test_no_value_is_made_up(latex):
    with pytest.raises(Undefined):
        result(latex)


@pytest.mark.parametrize(
    "latex",
    [
        r"\lim_{x \to \infty} \sin(\pi x) = 0",
        r"\lim_{n \to \infty} (-1)^n = 1",
        r"\int_0^\infty \sin x \, dx = 1",
        r"\int_0^\infty \frac{\cos x}{1 + (x - 1000)^2} \, dx = 0",
    ],
)
def test_oscillation_is_not_taken_for_convergence(latex):
    with pytest.raises((Undefined, Unsupported)):
        result(latex)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{k=1}^\infty \frac{1}{k} = \infty",
        r"\int_0^1 \frac{1}{x} \, dx = \infty",
        r"\lim_{x \to 0^+} \log x = -\infty",
        r"\sup_{x} x^3 = \infty",
    ],
)
def test_divergence_has_a_sign(latex):
    assert result(latex).holds


@pytest.mark.parametrize("body", [r"\frac{1}{x - 0.3}", r"\operatorname{sign}(x)", r"\tan(|x|)"])
def test_an_objective_with_a_pole_or_a_jump_has_no_minimum_made_up(body):
    with pytest.raises(Unsupported):
        result(rf"\inf_{{x}} {body} = 0")


def test_a_local_search_confirms_but_never_refutes():
    declarations, values = [r"x, y \in \mathbb{R}^2"], {"y": [[2], [3]]}
    least = r"\min_{x} \left(e^{x_1} + e^{x_2} - y^\top x\right) = "
    assert compared(least + r"5 - 2 \log 2 - 3 \log 3", declarations, values).truth is Truth.PLAUSIBLE
    assert compared(least + "0", declarations, values).truth is Truth.UNKNOWN
