"""Draw the figures of both texts: `python proofs/figures FOLDER`. Needs the `figures` extra."""

from argparse import ArgumentParser
from pathlib import Path

import matplotlib.style
import numpy as np
from lecture import bias_and_variance, excess_risk, fits
from matplotlib.figure import Figure
from paper import loss_bound, loss_moments, risk_densities, test_risk_bound

FIGURES = [fits, excess_risk, bias_and_variance, risk_densities, test_risk_bound, loss_moments, loss_bound]
STYLE = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "font.size": 9}

parser = ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="where the pictures go")
parser.add_argument("--format", default="png", choices=["png", "svg", "pdf"])
call = parser.parse_args()
call.folder.mkdir(parents=True, exist_ok=True)

with matplotlib.style.context(["tableau-colorblind10", STYLE]):
    for draw in FIGURES:
        figure = Figure(figsize=(8, 3.2), layout="constrained")
        draw(figure, np.random.default_rng(0))
        path = call.folder / f"{draw.__name__.replace('_', '-')}.{call.format}"
        figure.savefig(path, dpi=100)
        print(path)
