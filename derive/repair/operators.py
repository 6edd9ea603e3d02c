"""Slips in an operator: the wrong one of a pair, a norm of the wrong kind, or one that a shape shows to be missing."""

from collections.abc import Iterator
from itertools import pairwise

from derive.model.source import Edit
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import spelling
from derive.repair.anatomy import Anatomy, Site
from derive.repair.proposal import Pen, Proposal, propose
from derive.tree import Sign

_PAIRS = [
    ("sin", "cos"),
    ("sinh", "cosh"),
    ("min", "max"),
    ("inf", "sup"),
    ("argmin", "argmax"),
    ("sum", "prod"),
    ("log", "exp"),
    ("tr", "det"),
    (r"\mathbb{E}", "var"),
]
_OTHER = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}, "ln": "exp", "trace": "det"}
_LATEX = {
    "argmin": r"\arg\min",
    "argmax": r"\arg\max",
    "tr": r"\operatorname{tr}",
    "var": r"\operatorname{Var}",
    r"\mathbb{E}": r"\mathbb{E}",
}
_NORMS = ("2", "F", "1")
_BARS = (r"\|", r"\lVert")


def operator_slips(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    for side in (1, 0):
        for part in anatomy.sides[side].walk():
            yield from _other_operator(part, side, pen)
    if anatomy.paths:
        yield from _sums_for_products(anatomy, pen)
    else:
        yield from _missing_shapes(anatomy, pen)


def inequalities(anatomy: Anatomy, pen: Pen) -> Iterator[tuple[Proposal, Sign]]:
    """An equation that is true only as a bound, as Jensen's and the triangle inequality are."""
    relation, (left, right) = anatomy.relation, anatomy.sides
    at = pen.text.rfind("=", left.span[1], right.span[0])
    # Any two numbers are in some order.
    if relation and relation.sign is Sign.EQUAL and relation.left.shape.is_scalar and relation.free and at >= 0:
        for sign in (Sign.AT_MOST, Sign.AT_LEAST):
            edit = pen.replace((at, at + 1), sign.value)
            yield Proposal(3, "relation", f"write ${sign.value}$ for $=$", (edit,), (at, at + 1), 1), sign


def _other_operator(part: Syntax, side: int, pen: Pen) -> Iterator[Proposal]:
    if other := _OTHER.get(spelling(part)):
        latex = _LATEX.get(other, "\\" + other)
        description = f"write ${latex}$ for {pen.quoted(part)}"
        yield propose(1.65, "operator", description, Site(part, side), None, pen.replace(part.span, latex))
    if part.kind is Kind.SUB and part.core.kind is Kind.GROUP and part.core.text in _BARS:
        kind = part.children[1]
        for new in _NORMS if kind.key in (*_NORMS, r"\infty") else ():
            if new != kind.key:
                description = f"write ${new}$ for the norm's subscript {pen.quoted(kind)}"
                yield propose(1.6, "operator", description, Site(kind, side), None, pen.replace(kind.span, new))


def _sums_for_products(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    """log(ab) as log a · log b."""
    for term in anatomy.terms:
        for (first, _, _), (second, _, _) in pairwise(term.factors):
            if first.syntax.kind is second.syntax.kind is Kind.RUN and first.maybe_scalar and second.maybe_scalar:
                description = f"write $+$ between {pen.quoted(first)} and {pen.quoted(second, 'the next factor')}"
                yield propose(2.1, "term", description, term.body, None, Edit(first.span[1], second.span[0], " + "))


def _missing_shapes(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    """A scalar among matrices lacks its identity, and a matrix among scalars its trace."""
    for term in anatomy.terms:
        if term.role in ("side", "") and not (term.alone and term.role == ""):
            what = pen.quoted(term.body, "the marked term")
            yield propose(1.5, "matrix", f"put $I$ after {what}", term.body, None, *pen.wrap(term.body, "", " I"))
            edits = pen.wrap(term.body, r"\operatorname{tr}(", ")")
            yield propose(1.6, "function", f"take the trace of {what}", term.body, None, *edits)
