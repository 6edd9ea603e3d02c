"""The parts from which a compact form is put together, most of them the user's own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from derive import tree as t
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.facts import Facts
from derive.prove.kernel.scalars import ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.translate import Translator
from derive.simplify.cost import cost
from derive.simplify.work import is_closed
from derive.tree import Expr

MAX_PIECES = 60
_WORTH_KEEPING = (t.Named, t.Sum, t.Power, t.Call, t.Norm, t.Operation, t.Entry, t.Fold, t.Covariance)


class Piece(NamedTuple):
    """An expression with its normal form. A product of pieces has `factors`, and an inverse the matrix to `undo` it."""

    written: Expr
    value: Matrix
    factors: tuple[Piece, ...] = ()
    undo: Matrix | None = None

    def times(self, other: Piece) -> Piece:
        world = self.value.ring
        assert isinstance(world, Facts)
        return Piece(t.multiply(self.written, other.written), world.reduced(self.value * other.value), (self, other))

    @property
    def T(self) -> Piece:
        if self.value == (flipped := self.value.T):
            return self
        if self.factors:
            return self.factors[1].T.times(self.factors[0].T)
        match self.written:
            case t.Transpose(operand):
                return Piece(operand, flipped)
        return Piece(t.Transpose(self.written), flipped)


def ratio(top: Matrix, bottom: Matrix) -> Scalar:
    """The scalar by which two nonzero matrices differ, if they do, and otherwise zero."""
    if top.shape != bottom.shape or top.terms.keys() != bottom.terms.keys():
        return ZERO
    factor = top.terms[min(top.terms)] / bottom.terms[min(top.terms)]
    return factor if bottom * factor == top else ZERO


def parts_of(request: Expr, translator: Translator, names: Sequence[Expr] = ()) -> list[Piece]:
    """The defined names and the request's own subexpressions that need no working out, cheapest first."""
    known = set(request.free)
    found = [
        part
        for part in dict.fromkeys([*_candidates(request), *names])
        if part != request and all(symbol in known for symbol in part.free) and is_closed(part)
    ]
    pieces = []
    for part in sorted(found, key=cost)[:MAX_PIECES]:
        # Under a guard nothing is assumed, so a part that may be undefined is left out.
        with suppress(Stuck), translator.world.guarding(None):
            pieces.append(Piece(part, translator.tidy(part)))
    return [piece for piece in pieces if piece.value]


def _candidates(request: Expr) -> Iterator[Expr]:
    nodes = list(t.walk(request))
    for node in nodes:
        if isinstance(node, _WORTH_KEEPING) or (isinstance(node, t.Product) and node.shape.is_scalar):
            yield node
        if isinstance(node, t.Derivative) and node.point != node.variable:
            yield from _candidates(t.substitute(node.body, {node.variable: node.point}))
    unknown = [node for node in nodes if isinstance(node, t.Symbol) and node.law and node.shape.is_column]
    for at, first in enumerate(unknown):
        yield t.covariance(first)
        yield from (t.covariance(first, second) for second in unknown[at + 1 :])
