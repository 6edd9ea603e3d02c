"""Values at given points, the laws that stand in, and the values of free random symbols."""

from random import Random

import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.evaluate import Truth, Undefined, Unsupported, compare, evaluate
from derive.evaluate.chance import LAW_CHOICE, describe_laws, draw, in_support, jittered, side_conditions
from derive.model.claims import Goal
from derive.printing import latex
from derive.read import read_expression
from numeric.balls import Balls
from numeric.probability.laws import Gamma
from numeric.quadrature import integrate

WISHART = [r"W \sim \mathcal{W}(n, I_d)"]
NORMAL = [r"z \sim \mathcal{N}(0, 1)", r"w \sim \mathcal{N}(0, 1)"]
NOISE = [r"\eta \in \mathbb{R} is random with mean 0 and covariance 1"]


def read(text, declarations, **values):
    """The expression, and a point that has the values named."""
    expression, _ = read_expression(text, [r"n, d \in \mathbb{N}", *declarations])
    exact = {name: fmpq_mat(x if isinstance(x, list) else [[x]]) for name, x in values.items()}
    symbols = {symbol.name: symbol for symbol in expression.free} | {"choice": LAW_CHOICE}
    return expression, {symbols[name]: value for name, value in exact.items()}


@pytest.mark.parametrize(("n", "d"), [(3, 1), (4, 2), (9, 3), (1000, 4)])
def test_the_mean_trace_of_an_inverse_wishart_matrix(n, d):
    assert evaluate(*read(r"\mathbb{E}[\operatorname{tr}(W^{-1})]", WISHART, n=n, d=d)) == fmpq(d, n - d - 1)


def test_it_has_fifty_digits_from_quadrature_alone(monkeypatch):
    def by_quadrature(law, arithmetic, order):
        density = law.density(arithmetic)
        return integrate(arithmetic, lambda x: x**order * density(x), fmpq(0), None)

    monkeypatch.setattr(Gamma, "moment", by_quadrature)
    value = evaluate(*read(r"\mathbb{E}[\operatorname{tr}(W^{-1})]", WISHART, n=9, d=3), digits=55)
    with Balls(60):
        assert type(value) is arb and abs(value - fmpq(3, 5)) < 1e-50


@pytest.mark.parametrize(
    ("text", "declarations", "values"),
    [
        (r"\mathbb{E}[W^{-1}]", WISHART, {"n": 3, "d": 2}),
        (r"\mathbb{E}[W^{-2}]", WISHART, {"n": 5, "d": 2}),
        (r"\mathbb{E}[z/w]", NORMAL, {}),
        (r"\mathbb{E}[(z - w)/(z + w)]", NORMAL, {}),
        (r"\mathbb{E}[z/(z^2 + w^2)^2]", NORMAL, {}),
        (r"\mathbb{E}[1/(z + 3)]", NORMAL, {}),
        (r"\mathbb{E}[e^{z^2/2}]", NORMAL, {}),
        (r"\mathbb{E}[e^{z w}]", NORMAL, {}),
        (r"\mathbb{E}[\log(z + 100)]", NORMAL, {}),
        (r"\mathbb{E}[T]", [r"T \sim t_1"], {}),
        (r"\mathbb{E}[1/N]", [r"N \sim \mathrm{Poisson}(50)"], {}),
        (r"\mathbb{E}[J]", [r"J \sim \mathrm{Bern}(3/2)"], {}),
    ],
)
def test_a_mean_that_does_not_exist_is_undefined(text, declarations, values):
    with pytest.raises(Undefined):
        evaluate(*read(text, declarations, **values))


def test_an_undeclared_moment_needs_a_choice_of_law():
    assert evaluate(*read(r"\mathbb{E}[(\eta + 1)^2]", NOISE)) == 2
    with pytest.raises(Unsupported):
        evaluate(*read(r"\mathbb{E}[\eta^3]", NOISE))
    third = {str(evaluate(*read(r"\mathbb{E}[\eta^3]", NOISE, choice=choice))) for choice in range(12)}
    assert "0" in third and len(third) > 6


def test_a_law_is_named_only_where_it_matters():
    words = "2 with probability 1/5, -1/2 with probability 4/5"
    assert describe_laws(*read(r"\mathbb{E}[\eta^3] = 0", NOISE, choice=1)) == ((r"law of \eta", words),)
    assert describe_laws(*read(r"\mathbb{E}[\eta^2] = 0", NOISE, choice=1)) == ()


@pytest.mark.parametrize("choice", range(6))
def test_the_value_of_a_symbol_is_an_outcome_of_its_law(choice):
    assert evaluate(*read(r"\mathbb{P}(\eta = 7) + 0 \eta", NOISE, choice=choice, **{r"\eta": 7})) > 0


def test_a_sampled_probability_states_its_tolerance():
    result = compare(*read(r"\mathbb{P}(z w > 0) = 1/2", NORMAL))
    assert result.truth is Truth.PLAUSIBLE and 0.02 < result.tolerance < 0.03 and result.error_probability == 1e-9


def test_sampling_does_not_refute_without_light_tails():
    assert compare(*read(r"\mathbb{E}[\log(1 + e^{z w})] = 5", NORMAL)).truth is Truth.UNKNOWN
    assert compare(*read(r"\mathbb{E}[\sqrt{1 + z^2 w^2}] = 5", NORMAL)).truth is Truth.FALSE


def test_rounding_decides_no_event():
    with pytest.raises(Unsupported):
        evaluate(*read(r"\mathbb{P}((10^{30} + z w) - 10^{30} > 0)", NORMAL))


SINGULAR = r"\begin{pmatrix} 1 & 1 \\ 1 & 1 \end{pmatrix}"


@pytest.mark.parametrize(
    ("law", "impossible"),
    [
        (rf"x \sim \mathcal{{N}}(0, {SINGULAR})", [[1], [2]]),
        (rf"x \in \mathbb{{R}}^{{2 \times 2}} has rows with second moment {SINGULAR}", [[1, 1], [0, 1]]),
        (r"x \sim \mathcal{W}(3, I_2)", [[1, 1], [1, 1]]),
        (r"x \sim \chi^2_3", 0),
        (r"x \sim \mathrm{Beta}(2, 3)", 1),
        (r"x \sim \mathcal{U}(1, \pi)", 4),
        (r"x \sim \mathrm{Bin}(3, 1/2)", 4),
        (r"x \sim \mathrm{Bern}(1)", 0),
        (r"x \sim \mathrm{Poisson}(2)", fmpq(1, 2)),
    ],
)
def test_draws_lie_in_the_support(law, impossible):
    symbol, point = read("x", [law], x=impossible)
    assert not in_support(symbol, point)
    for seed in range(8):
        point = {symbol: draw(symbol, {}, Random(seed))}
        assert in_support(symbol, point) and in_support(symbol, jittered(point, Random(seed)))


def test_jitter_leaves_a_null_set():
    relation, point = read(r"z^2 > 0", NORMAL, z=0)
    assert not compare(relation, point).holds and compare(relation, jittered(point, Random(0))).holds


def test_an_assumption_on_an_averaged_symbol_is_to_hold_almost_surely():
    declarations = [r"p \in \mathbb{R}", r"J \sim \mathrm{Bern}(p)", "assume J < 1"]
    conditions = side_conditions(Goal(*read_expression(r"\mathbb{E}[J] = 0", declarations)))
    assert [latex(condition) for condition in conditions[:2]] == [r"p \ge 0", r"p \le 1"]
    chance = conditions[0].left
    assert [compare(conditions[2], {chance: fmpq_mat([[p]])}).holds for p in (0, fmpq(1, 2))] == [True, False]


def test_an_irrational_value_can_be_in_the_support():
    symbol, _ = read("W", [r"W \sim \mathcal{W}(3, I_2)"])
    assert in_support(symbol, {symbol: arb_mat([[arb(2).sqrt(), 0], [0, 1]])})
