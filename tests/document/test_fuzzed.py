from itertools import islice

import pytest
from document.fuzz import TARGETS, inputs
from document.outline import tokenized, tokens_of

from derive.document import snippet


@pytest.mark.parametrize("target", ["tokeniser", "macros", "splitter", "documents"])
def test_broken_input_keeps_the_promises_that_the_fuzzer_asserts(target):
    run = TARGETS[target][0]
    for text in islice(inputs(target, seed=1), 500):
        run(text)


def test_spans_stay_in_order_when_a_macro_gives_a_command_its_argument():
    formula = snippet(r"\DeclarePairedDelimiter\q() \q\underbrace", "test")
    assert all(token.start <= token.end for token in tokens_of(formula))


def test_an_escaped_brace_in_text_opens_no_group():
    assert tokenized(r"\text{\{} a \text{\&}") == r"\{ a \&"
