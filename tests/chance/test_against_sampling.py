"""Exact means of random formulas against a plain simulation that shares no code with them."""

from random import Random

import numpy as np
import pytest

from derive.evaluate import Evaluator, Undefined, Unsupported
from derive.evaluate.chance.averages import exact_average
from derive.read import read_expression
from numeric.balls import Balls
from numeric.values import enclosure

SIZE = 100_000
DECLARATIONS = [
    r"x \sim \mathcal{N}(1, 2)",
    r"z \sim \mathcal{N}(0, 1)",
    r"w \sim \mathcal{N}(0, 1)",
    r"g \sim \mathrm{Gamma}(9/2, 2)",
    r"q \sim \chi^2_{11}",
    r"u \sim \mathcal{U}(-1, 2)",
    r"b \sim \mathrm{Beta}(5, 3/2)",
    r"k \sim \mathrm{Bin}(3, 1/3)",
    r"m \sim \mathrm{Poisson}(3/2)",
    r"y \sim \mathcal{N}(z, 1/g)",
]
# LaTeX and Python for the same operation.
OPERATIONS = [
    ("({0} + {1})", "({0} + {1})"),
    ("({0} - {1})", "({0} - {1})"),
    (r"({0} \cdot {1})", "({0} * {1})"),
    ("({0} - 3/4)", "({0} - 0.75)"),
    (r"(\sqrt{{2}} \cdot {0})", "(2**0.5 * {0})"),
    ("({0})^2", "({0})**2"),
    (r"\lvert {0} \rvert", "abs({0})"),
    (r"\max({0}, {1})", "np.maximum({0}, {1})"),
    (r"\exp(-({0})^2)", "np.exp(-({0})**2)"),
    (r"\exp({0} / 5)", "np.exp({0} / 5)"),
    (r"\frac{{{0}}}{{1 + ({1})^2}}", "({0} / (1 + ({1})**2))"),
    (r"\frac{{{0}}}{{q + z^2 + w^2}}", "({0} / (q + z**2 + w**2))"),
    (r"\frac{{{0}}}{{g}}", "({0} / g)"),
    (r"\sqrt{{({0})^2 + ({1})^2}}", "np.hypot({0}, {1})"),
    (r"\log(1 + ({0})^2)", "np.log1p(({0})**2)"),
    (r"\log(g \cdot b \cdot \exp({0}))", "(np.log(g * b) + {0})"),
    (r"\sin({0})", "np.sin({0})"),
]


@pytest.fixture(scope="module")
def draws():
    rng = np.random.default_rng(1)
    z, w, g = rng.normal(size=SIZE), rng.normal(size=SIZE), rng.gamma(4.5, 0.5, SIZE)
    return {
        "np": np,
        "z": z,
        "w": w,
        "g": g,
        "x": rng.normal(1, 2**0.5, SIZE),
        "y": rng.normal(z, g**-0.5),
        "q": rng.chisquare(11, SIZE),
        "u": rng.uniform(-1, 2, SIZE),
        "b": rng.beta(5, 1.5, SIZE),
        "k": rng.binomial(3, 1 / 3, SIZE) * 1.0,
        "m": rng.poisson(1.5, SIZE) * 1.0,
    }


def formula(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return (rng.choice(names),) * 2
    operands = zip(formula(rng, names, depth - 1), formula(rng, names, depth - 1), strict=True)
    return tuple(form.format(*texts) for form, texts in zip(rng.choice(OPERATIONS), operands, strict=True))


def disagreement(seed, draws):
    """In standard errors; None if there is no exact value."""
    rng = Random(seed)
    latex, python = formula(rng, rng.choice(["xz", "zw", "xzw", "gq", *"xgubm", "kz", "mu", "yz", "bk"]), 2 + seed % 2)
    if seed % 3:
        latex = rf"\mathbb{{E}}[{latex}]"
    else:
        latex, python = rf"\mathbb{{P}}({latex} \ge 7/11)", f"1.0 * ({python} >= 7 / 11)"
    try:
        with Balls(12) as arithmetic:
            node = read_expression(latex, DECLARATIONS)[0]
            value = float(enclosure(exact_average(Evaluator(arithmetic, {}), node)))
    except Undefined, Unsupported:
        return None
    sample = eval(python, draws)
    return abs(value - sample.mean()) / (sample.std() / SIZE**0.5 + 2 / SIZE)


def test_exact_means_agree_with_simulation(draws):
    found = {seed: gap for seed in range(90) if (gap := disagreement(seed, draws)) is not None}
    assert len(found) > 50
    assert not [seed for seed, gap in found.items() if not gap < 5]
