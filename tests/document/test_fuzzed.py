from itertools import islice

import pytest
from document.fuzz import TARGETS, inputs


@pytest.mark.parametrize("target", ["tokeniser", "macros", "splitter", "documents"])
def test_broken_input_keeps_the_promises_that_the_fuzzer_asserts(target):
    run = TARGETS[target][0]
    for text in islice(inputs(target, seed=1), 500):
        run(text)
