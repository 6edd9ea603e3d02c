"""Readings of undeclared names that fit, and that no author means."""

from collections.abc import Sequence
from itertools import pairwise

from derive.document.events import FormulaError
from derive.read.meaning.interpreter import Interpreter
from derive.read.scope import Entry
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import needs_square
from derive.tree import SCALAR, ShapeError

_DIFFERENTIALS = {"d", "\\mathrm{d}", "\\delta", "\\Delta"}


def refuse_far_fetched(reader: Interpreter, loose: frozenset[str], sides: Sequence[Syntax]) -> None:
    if loose:
        _require_tall(reader, loose)
        _require_matrices(reader)
        _refuse_differentials(reader, sides)


def _require_tall(reader: Interpreter, loose: frozenset[str]) -> None:
    """A square design matrix would make many a slip true."""
    for key in sorted(loose & reader.symbols.keys() & reader.usage.tall):
        shape, stated = reader.fit(reader.symbols[key]).shape, reader.inferred.get(key, Entry())
        unsaid = stated.sizes is None and stated.form != "square" and not needs_square(stated.properties)
        if unsaid and shape.is_square and shape != SCALAR:
            raise ShapeError(f"the shapes fit only if {key} is square", reader.symbols[key].span)


def _require_matrices(reader: Interpreter) -> None:
    """Nobody transposes a number, and as one it would make many a slip true."""
    for key, value in reader.transposed.items():
        entry = reader.scope.entries.get(key, Entry())
        if reader.fit(value).shape == SCALAR and not entry.declared and entry.sizes is None:
            raise FormulaError(f"the shapes fit only if {key} is a scalar", value.span)


def _refuse_differentials(reader: Interpreter, sides: Sequence[Syntax]) -> None:
    """An undeclared `d` that always stands before something, and once before a bracket, is no factor."""
    for letter in sorted(reader.undeclared & _DIFFERENTIALS):
        parts = [part for side in sides for part in side.walk()]
        runs = (part.children for part in parts if part.kind is Kind.RUN)
        operands = [after for items in runs for item, after in pairwise(items) if item.key == letter]
        if len(operands) == sum(part.key == letter for part in parts) and any(o.core.is_bracket for o in operands):
            raise FormulaError(f"{letter} may be a differential, which is not understood", operands[0].span)
