"""Each claim of claims.tex, on numerical evidence alone."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from derive.evaluate import Truth, Undefined, Unsupported, compare
from derive.read import read_documents
from derive.refute import hunt, points

PATH = Path(__file__).with_name("claims.tex")
LABELS = {
    number: found[1]
    for number, line in enumerate(PATH.read_text().splitlines(), 1)
    if (found := re.search(r"% expect: (.+)", line))
}


@pytest.fixture(scope="module")
def goals():
    return {claim.place.line: claim.reading.goals[0] for claim in read_documents([PATH]).claims}


@pytest.mark.parametrize("line", [line for line, label in LABELS.items() if label.startswith("holds")])
def test_a_true_claim_is_confirmed_and_never_contradicted(goals, line):
    results = []
    for point in islice(points(goals[line]), 6):
        with suppress(Undefined, Unsupported):
            results.append(compare(goals[line].relation, point, digits=20))
    assert all(result.truth is not Truth.FALSE for result in results)
    may_sample = LABELS[line] == "holds"
    assert any(result.holds and (may_sample or result.error_probability is None) for result in results)


@pytest.mark.parametrize("line", [line for line, label in LABELS.items() if label == "refuted"])
def test_a_false_claim_has_a_counterexample(goals, line):
    assert hunt(goals[line], digits=20).counterexample is not None
