import importlib.util
import subprocess
import sys

import numpy as np
import pytest

from derive.api.book import Kind
from derive.api.loading import bundled_folder, load_scripts
from derive.model.results import Options, Verdict
from derive.run import check_claims

FIGURES = bundled_folder() / "figures"
needs_matplotlib = pytest.mark.skipif(not importlib.util.find_spec("matplotlib"), reason="Matplotlib is not installed")


def ids(letter, first, last):
    return {f"{letter}{number}" for number in range(first, last + 1)}


@pytest.fixture(scope="module")
def book():
    return load_scripts()


@pytest.fixture
def figures(monkeypatch):
    monkeypatch.syspath_prepend(FIGURES)
    return importlib.import_module


def test_every_result_erratum_and_remark_is_there(book):
    found = {kind: {passage.id for passage in book.passages if passage.kind is kind} for kind in Kind}
    assert found == {
        Kind.DERIVATION: ids("B", 1, 35) | ids("D", 1, 15) | ids("T", 1, 3),
        Kind.ERRATUM: ids("E", 2, 13),
        Kind.REMARK: {"E1"} | ids("S", 1, 9),
    }


def test_the_claims_hold_and_the_errata_fail_as_printed(book):
    judged = list(zip(check_claims(book.transcript.claims, Options(fixes=False)), book.errata, strict=True))
    assert not [(r.place, r.reason) for r, erratum in judged if not (r.verdict.fails if erratum else r.verdict.holds)]
    true = [result.verdict for result, erratum in judged if not erratum]
    assert true.count(Verdict.PROVED) >= 0.9 * len(true)


@needs_matplotlib
@pytest.mark.parametrize(("penalty", "expected"), [(0.001, [8.459e-5, 0.017996]), (0.1, [0.016344, 0.007906])])
def test_the_ridge_figure_draws_the_bias_and_the_variance(figures, penalty, expected):
    design = np.vander(np.linspace(-1, 1, 20), 11, increasing=True)
    assert figures("lecture").ridge_terms(design, penalty) == pytest.approx(expected, rel=1e-4)


@needs_matplotlib
def test_the_densities_of_the_risks_have_the_right_moments(figures):
    paper = figures("paper")
    moments = [[paper.STEP * density @ paper.GRID**k for k in (1, 2)] for density in paper.densities().values()]
    assert [mean for mean, _ in moments] == pytest.approx([0.6, 1, 1.4], rel=1e-3)
    assert [second - mean**2 for mean, second in moments] == pytest.approx([0.12, 0.2, 0.44], rel=1e-3)


@needs_matplotlib
def test_one_command_draws_all_figures(tmp_path):
    subprocess.run([sys.executable, FIGURES, tmp_path], check=True, capture_output=True)
    assert [picture.stat().st_size > 10_000 for picture in tmp_path.glob("*.png")] == [True] * 7
