"""A candidate repair, and the ways to write one in the author's own style."""

import re
from collections.abc import Callable
from typing import NamedTuple

from derive.model.source import Edit
from derive.read.syntax import Kind, Syntax, glued
from derive.repair.anatomy import Anatomy, Factor, Site, Term
from derive.tree import Expr, Span

Change = tuple[Site, Callable[[Expr], Expr]]
_ONE_TOKEN = re.compile(r".|\\[a-zA-Z]+")
_TRANSPOSE = re.compile(r"\^(\{\s*)?(?:\\top|\\intercal|T|\\math(?:rm|sf)(?:\{T\}| T))(?(1)\s*\})")
_NEARBY = 2000  # characters in which the author's way to write a transpose is looked for
_QUOTED_LENGTH = 60


class Proposal(NamedTuple):
    """`cost` is about 1 for the commonest slips. `changes` do to the tree what `edits` do to the text."""

    cost: float
    kind: str
    description: str
    edits: tuple[Edit, ...]
    fault: Span
    side: int
    changes: tuple[Change, ...] = ()

    @property
    def has_shapes(self) -> bool:
        return bool(self.changes) and all(site.path for site, _ in self.changes)

    @property
    def has_tree(self) -> bool:
        return bool(self.changes) and all(site.has_value for site, _ in self.changes)


def propose(
    cost: float, kind: str, description: str, site: Site, change: Callable[[Expr], Expr] | None, *edits: Edit
) -> Proposal:
    return Proposal(cost, kind, description, edits, site.span, site.side, ((site, change),) if change else ())


def becomes(node: Expr | None) -> Callable[[Expr], Expr] | None:
    return None if node is None else lambda _: node


class Pen:
    """Writes edits that keep the LaTeX valid."""

    def __init__(self, anatomy: Anatomy) -> None:
        self.text = anatomy.text
        self.sides = {anatomy.sides[0].span: "the left side", anatomy.sides[1].span: "the right side"}
        self.bases = [f.base.syntax for f in anatomy.factors if f.base and f.site.path and f.base.syntax.is_bracket]
        marks = (self.text[f.base.span[1] : f.site.span[1]] for f in anatomy.factors if f.base and f.transposed)
        own = next((mark for mark in marks if mark.startswith(("^", "'", "ᵀ", "\\"))), None)
        end = anatomy.sides[1].span[1]
        nearby = [found[0] for found in _TRANSPOSE.finditer(self.text, max(0, end - _NEARBY), end)]
        self.transpose: str = own or (nearby[-1] if nearby else r"^\top")

    def written(self, part: Site | Syntax) -> str:
        return self.text[part.span[0] : part.span[1]]

    def quoted(self, part: Site | Syntax, otherwise: str = "the marked part") -> str:
        """A long part goes by its side or its first factors, since an errata sheet marks nothing."""
        if latex := self.short(part.span):
            return f"${latex}$"
        if not otherwise:
            return ""
        if part.span in self.sides:
            return self.sides[part.span]
        items = (part.syntax if isinstance(part, Site) else part).items
        starts = (self.short((part.span[0], item.span[1])) for item in reversed(items[:-1]))
        return next((f"${start} \\cdots$" for start in starts if start), otherwise)

    def short(self, span: Span) -> str:
        latex = " ".join(self.text[span[0] : span[1]].split())
        return latex if len(latex) <= _QUOTED_LENGTH and "&" not in latex else ""

    def before(self, offset: int) -> str:
        return self.text[max(0, offset - 24) : offset]

    def is_bare_argument(self, span: Span) -> bool:
        return re.search(r"(?:[_^]|\\[dt]?frac\s*\w?|\\sqrt)\s*$", self.before(span[0])) is not None

    def replace(self, span: Span, latex: str) -> Edit:
        start, end = span
        if end > start and self.is_bare_argument(span) and not _ONE_TOKEN.fullmatch(latex):
            latex = "{" + latex + "}"
        before, after = self.before(start), self.text[end : end + 1]
        joined = glued(before, latex, after)
        return Edit(start, end, joined[len(before) : len(joined) - len(after)])

    def wrap(self, site: Site, opening: str, closing: str = "") -> tuple[Edit, ...]:
        start, end = site.span
        if self.is_bare_argument(site.span):
            return (self.replace(site.span, opening + self.written(site) + closing),)
        return tuple(self.replace((at, at), latex) for at, latex in ((start, opening), (end, closing)) if latex)

    def raise_by(self, site: Site, script: str) -> tuple[Edit, ...]:
        """Attach a superscript, with brackets where the factor could not take one."""
        syntax = site.syntax
        crowded = syntax.script(Kind.SUP) or syntax.script(Kind.PRIME) or syntax.kind in (Kind.RUN, Kind.FRACTION)
        return self.wrap(site, "(", ")" + script) if crowded else self.wrap(site, "", script)

    def lower(self, factor: Factor) -> Edit:
        """Take off the superscript, but not a subscript that was written after it."""
        assert factor.base is not None
        script = factor.script
        if script and factor.base.span[1] > script.span[0]:
            return Edit(self.text.rfind("^", factor.site.span[0], script.span[0]), self.after_braces(script), "")
        return self.replace((factor.base.span[1], factor.site.span[1]), "")

    def after_braces(self, script: Syntax) -> int:
        return script.span[1] + (not self.is_bare_argument(script.span))

    def drop(self, term: Term, place: int, neutral: str = "1") -> Edit:
        """Take a factor out of its product, with the dot or space that joined it."""
        start, end = term.factors[place].site.span
        if len(term.factors) == 1 or self.text[end : end + 3].lstrip().startswith("/"):
            return self.replace((start, end), neutral)
        other = term.factors[place + 1 if place + 1 < len(term.factors) else place - 1].site.span
        gap = (end, other[0]) if other[0] >= end else (other[1], start)
        if re.fullmatch(r"(?:\s|\\[,;:! ]|\\cdot|\\times|/)*", self.text[gap[0] : gap[1]]):
            start, end = min(start, gap[0]), max(end, gap[1])
        return self.replace((start, end), "")

    def spare_brackets(self, term: Term, dropped: int) -> tuple[Edit, ...]:
        """Take off the brackets of a power in which one letter is left."""
        start, end = term.site.span
        rest = [factor.site.syntax.kind for place, factor in enumerate(term.factors) if place != dropped]
        for base in self.bases if rest == [Kind.NAME] and not term.negative else ():
            if [child.span for child in base.children] == [term.site.span]:
                space = " " * self.before(base.span[0])[-1:].isalpha()
                return Edit(base.span[0], start, space), Edit(end, base.span[1], "")
        return ()

    def signs(self, term: Term) -> list[int]:
        """Where a term's sign stands: twice, if it is repeated at a line break."""
        start = term.before.site.span[1] if term.before else term.site.span[0]
        return [start + found.start() for found in re.finditer("[-+−]", self.text[start : term.body.span[0]])]
