"""Signs of a typing slip that are no verdict on any step."""

from collections import Counter
from collections.abc import Iterator, Sequence

from derive.model.claims import Claim
from derive.model.source import Note
from derive.read.formulas import ParsedFormula
from derive.read.reach import mentions
from derive.read.scope import INDEX_LETTERS, is_indexing, is_name
from derive.read.syntax import Kind
from derive.read.usage import Usage
from derive.read.vocabulary import needs_square
from derive.tree import SCALAR


def warnings(formulas: Sequence[ParsedFormula], claims: Sequence[Claim], usage: Usage) -> Iterator[Note]:
    """For one section."""
    yield from _unbalanced(formulas)
    for claim in claims:
        yield from _free_indices(claim)
    if loose := [claim for claim in claims if claim.reading.variables]:
        yield from _used_once(formulas, loose)
        yield from _forced_square(loose, usage.ready())


def _unbalanced(formulas: Sequence[ParsedFormula]) -> Iterator[Note]:
    for side in (side for parsed in formulas for chain in parsed.chains for side in chain.sides):
        if side and side.error and str(side.error).startswith("unbalanced"):
            yield Note(side.source.place((side.error.span or side.span)[0]), str(side.error))


def _free_indices(claim: Claim) -> Iterator[Note]:
    """An index that no sum binds on the right side, and that the left side does not have."""
    if len(claim.parses) != 2 or not any("\\sum" in side.key or "\\prod" in side.key for side in claim.parses):
        return
    left, right = claim.parses
    scripts = {node.children[1] for node in right.walk() if node.kind is Kind.SUB and is_name(node)}
    for letter in sorted(INDEX_LETTERS):
        indexes = any(letter in script.key and is_indexing(script) for script in scripts)
        if indexes and mentions(right, {letter}) and not mentions(left, {letter}):
            yield Note(claim.place, f"the index {letter} is free on the right side only")


def _used_once(formulas: Sequence[ParsedFormula], claims: Sequence[Claim]) -> Iterator[Note]:
    expressions = (expression for parsed in formulas for expression in parsed.expressions)
    uses = Counter(node.key for expression in expressions for node in expression.walk() if is_name(node))
    for claim in claims:
        for variable in claim.reading.variables:
            if claim.link and not variable.stated and uses.pop(variable.name, 0) == 1:
                yield Note(claim.place, f"{variable.name} is used only once in its section")


def _forced_square(claims: Sequence[Claim], usage: Usage) -> Iterator[Note]:
    for name in sorted(usage.rectangular):
        uses = [
            (c, s) for c in claims for s in c.reading.goals[0].relation.free if s.name == name and s.shape != SCALAR
        ]
        square = [claim for claim, symbol in uses if symbol.shape.is_square and not needs_square(symbol.properties)]
        # One side takes part in two links.
        one_side = len(square) == 1 or (len(square) == 2 and square[0].right == square[1].left)
        if one_side and sum(not symbol.shape.is_square for _, symbol in uses) > 1:
            yield Note(square[0].place, f"this line alone forces {name} to be square")
