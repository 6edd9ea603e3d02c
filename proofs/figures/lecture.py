"""The lecture's experiments: polynomial regression on [-1, 1], with the truth x² - 1/2 and Gaussian noise."""

import numpy as np
from checked import right_side, value
from matplotlib.figure import Figure
from numpy.polynomial.polynomial import polyval, polyvander
from numpy.random import Generator

SIGMA = 0.25
REPLICATIONS = 32


def truth(degree: int) -> np.ndarray:
    return np.pad([-0.5, 0, 1], (0, degree - 2))


def sample(n: int, degree: int, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, outputs, and the least-squares coefficients."""
    x = rng.uniform(-1, 1, n)
    y = polyval(x, truth(degree)) + SIGMA * rng.standard_normal(n)
    return x, y, np.linalg.lstsq(polyvander(x, degree), y)[0]


def fits(figure: Figure, rng: Generator) -> None:
    grid = np.linspace(-1, 1, 200)
    for axes, n in zip(figure.subplots(1, 3, sharey=True), (10, 100, 1000), strict=True):
        x, y, fitted = sample(n, 5, rng)
        axes.plot(x, y, "+", color="0.65", markersize=4)
        axes.plot(grid, polyval(grid, truth(5)), label="truth")
        axes.plot(grid, polyval(grid, fitted), label="least squares, degree 5")
        axes.set(title=f"n = {n}", xlabel="x", ylim=(-1.3, 1.5))
    figure.axes[0].set_ylabel("y")
    figure.axes[-1].legend(loc="upper center")


def excess_risk(figure: Figure, rng: Generator) -> None:
    formula = right_side("02_fixed_design.py", "B11")
    sizes = np.geomspace(20, 1000, 12).astype(int)
    nodes, weights = np.polynomial.legendre.leggauss(6)

    def risks(n: int) -> tuple[float, float]:
        x, _, fitted = sample(n, 5, rng)
        error = fitted - truth(5)
        return np.mean(polyval(x, error) ** 2), weights @ polyval(nodes, error) ** 2 / 2

    means = np.array([np.mean([risks(n) for _ in range(REPLICATIONS)], axis=0) for n in sizes])
    titles = ("Fixed design: at the same inputs", "Random design: at new inputs")
    for axes, title, simulated in zip(figure.subplots(1, 2, sharey=True), titles, means.T, strict=True):
        axes.loglog(sizes, [value(formula, sigma=SIGMA, n=n, d=6) for n in sizes], label=f"${formula}$ (B11)")
        axes.loglog(sizes, simulated, "o", label=f"mean of {REPLICATIONS} replications")
        axes.set(title=title, xlabel="n")
    figure.axes[0].set_ylabel("excess risk")
    figure.axes[0].legend()


def ridge_terms(design: np.ndarray, penalty: float) -> list[float]:
    """The bias and the variance."""
    values = {"Phi": design, "theta": truth(design.shape[1] - 1), "sigma": SIGMA, "lam": penalty, "n": len(design)}
    return [value(right_side("03_ridge.py", "B15", step), **values) for step in (2, -1)]


def bias_and_variance(figure: Figure, rng: Generator) -> None:
    n, degree, draws = 20, 10, 2000
    design = polyvander(np.linspace(-1, 1, n), degree)
    signal = design @ truth(degree)
    outputs = signal[:, None] + SIGMA * rng.standard_normal((n, draws))

    def simulated(penalty: float) -> tuple[float, float]:
        fitted = design @ np.linalg.solve(design.T @ design + n * penalty * np.eye(degree + 1), design.T @ outputs)
        return np.mean((fitted.mean(axis=1) - signal) ** 2), np.mean(fitted.var(axis=1))

    penalties = np.geomspace(1e-5, 10, 49)
    exact = np.array([ridge_terms(design, penalty) for penalty in penalties])
    sampled = np.array([simulated(penalty) for penalty in penalties[::4]])
    axes = figure.subplots()
    for name, weights in (("bias", (1, 0)), ("variance", (0, 1)), ("excess risk", (1, 1))):
        (line,) = axes.semilogx(penalties, exact @ weights, label=name)
        axes.semilogx(penalties[::4], sampled @ weights, "o", color=line.get_color())
    axes.set(title=f"Ridge with degree {degree} on {n} points: B15 (lines) and {draws:,} draws (dots)", xlabel="λ")
    axes.legend()
