"""Turns the LaTeX of a formula into tokens: macros expanded, layout dropped, one spelling for each thing."""

from derive.document import limits
from derive.document.definitions import take_definitions
from derive.document.events import FormulaError, Token, Tokenizer
from derive.document.macros import Macros
from derive.document.tokens import environments, layout, remarks, structure, text
from derive.document.tokens.bars import pair_delimiters
from derive.document.tokens.reader import Reader

_HANDLERS = layout.HANDLERS | structure.HANDLERS | text.HANDLERS | remarks.HANDLERS | environments.HANDLERS


def tokenizer(macros: Macros) -> Tokenizer:
    """Tokenises with the macros as they are now, whatever is defined later."""
    lookup = macros.snapshot()

    def tokenize(latex: str, offset: int) -> list[Token]:
        if len(latex) > limits.FORMULA_CHARACTERS:
            raise FormulaError(f"the formula is longer than {limits.FORMULA_CHARACTERS:,} characters")
        tokens = Reader(take_definitions(latex, Macros()), offset, lookup, _HANDLERS).until("", None)
        tokens = pair_delimiters([token for token in tokens if token.text != " "])
        # A token that was joined from a macro's argument and its body may have their ends in the wrong order.
        return [t if t.start <= t.end else t._replace(start=t.end, end=t.start) for t in tokens]

    return tokenize
