"""The paper's experiments, with unit noise. Its sizes are not known, so these are chosen here."""

from math import lgamma

import numpy as np
from checked import parameters, right_side, value
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.random import Generator

RISKS, LOSS = "09_laws_of_the_risks.py", "10_loss_at_a_new_point.py"
DRAWS = 100_000
N, M = 10, 4
STEP = 0.002
GRID = np.arange(STEP, 8, STEP)
LEVELS = np.linspace(0.005, 0.97, 60)


def gamma_density(shape: float, rate: float) -> np.ndarray:
    return np.exp(shape * np.log(rate) + (shape - 1) * np.log(GRID) - rate * GRID - lgamma(shape))


def densities() -> dict[str, np.ndarray]:
    training, true, inside, outside = (
        gamma_density(*parameters(right_side(RISKS, id, step), n=N, m=M, sigma=1))
        for id, step in (("D3", 2), ("D4", 1), ("D5", 4), ("D5", 5))
    )
    test = np.convolve(np.pad(inside, (1, 0)), outside)[: len(GRID)] * STEP
    return {"training (D3)": training, "true (D4)": true, "test (D5)": test}


def sampled_risks(rng: Generator) -> list[np.ndarray]:
    design = rng.standard_normal((N, M))
    noise, new_noise = rng.standard_normal((2, N, DRAWS))
    fitted = design @ np.linalg.lstsq(design, noise)[0]
    return [np.mean(residual**2, axis=0) for residual in (noise - fitted, noise, new_noise - fitted)]


def sampled_losses(n: int, m: int, rng: Generator) -> np.ndarray:
    """A hundred new points for each of many fits. The loss does not depend on θ* or Σ, so they are 0 and I."""
    fits = DRAWS // 100
    fitted = np.linalg.pinv(rng.standard_normal((fits, n, m))) @ rng.standard_normal((fits, n, 1))
    return ((rng.standard_normal((fits, 100, 1)) - rng.standard_normal((fits, 100, m)) @ fitted) ** 2).ravel()


def risk_densities(figure: Figure, rng: Generator) -> None:
    axes = figure.subplots()
    for (name, density), draws in zip(densities().items(), sampled_risks(rng), strict=True):
        counts, edges = np.histogram(draws, bins=40, range=(0, 4))
        (line,) = axes.plot(GRID, density, label=name)
        axes.plot(edges[:-1] + np.diff(edges) / 2, counts / DRAWS / np.diff(edges), ".", color=line.get_color())
    title = f"Risks for n = {N}, m = {M}: their laws (lines) and {DRAWS:,} draws (dots)"
    axes.set(title=title, xlabel="risk", ylabel="density", xlim=(0, 4))
    axes.legend()


def plot_bound(axes: Axes, draws: np.ndarray, script: str, id: str, n: int, m: int) -> None:
    threshold = right_side(script, id, 0)
    bounds = [value(threshold, n=n, m=m, sigma=1, delta=1 - level) for level in LEVELS]
    axes.plot(bounds, LEVELS, label=f"Chebyshev's bound ({id})")
    axes.plot(np.quantile(draws, LEVELS[::-3]), LEVELS[::-3], "o", markersize=4, label=f"{DRAWS:,} draws")
    axes.set(title=f"n = {n}, m = {m}", ylabel="probability of at most this value", ylim=(0, 1.02))


def test_risk_bound(figure: Figure, rng: Generator) -> None:
    axes = figure.subplots()
    plot_bound(axes, sampled_risks(rng)[-1], RISKS, "D7", N, M)
    axes.plot(GRID, np.cumsum(densities()["test (D5)"]) * STEP, color="C1", label="its law (D5)")
    for name, shape, rate, dashes in (("χ²(n + m) / n", (N + M) / 2, N / 2, "--"), ("2 χ²(n) / n", N / 2, N / 4, ":")):
        axes.plot(GRID, np.cumsum(gamma_density(shape, rate)) * STEP, dashes, color="0.4", label=f"{name} (D6)")
    axes.set(xlabel="test risk", xlim=(0, 5.5))
    axes.legend()


def loss_moments(figure: Figure, rng: Generator) -> None:
    m, sizes = 10, np.arange(22, 101)
    draws = [sampled_losses(n, m, rng) for n in sizes[::6]]
    panels = (("Mean", "D1", np.mean), ("Variance", "D12", np.var))
    for axes, (name, id, statistic) in zip(figure.subplots(1, 2), panels, strict=True):
        axes.plot(sizes, [value(right_side(LOSS, id), n=n, m=m, sigma=1) for n in sizes], label=id)
        axes.plot(sizes[::6], [statistic(losses) for losses in draws], "o", label=f"{DRAWS:,} draws")
        axes.set(title=f"{name} of the loss at a new point, m = {m}", xlabel="n")
        axes.legend()


def loss_bound(figure: Figure, rng: Generator) -> None:
    for axes, (n, m) in zip(figure.subplots(1, 2), ((20, 5), (60, 10)), strict=True):
        plot_bound(axes, sampled_losses(n, m, rng), LOSS, "D13", n, m)
        axes.set_xlabel("loss at a new point")
        axes.legend(loc="lower right")
