"""A claim as terms and factors: each with its place in the author's text and, if it has one, its node in the tree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from derive.model.claims import Claim, Goal
from derive.model.source import Edit
from derive.read.scope import is_name
from derive.read.syntax import Kind, Syntax, cover, run
from derive.read.vocabulary import BINDERS, TRANSPOSES, is_operator, spelling
from derive.tree import SCALAR, Expr, Named, Relation, Span, Symbol
from derive.tree.base import expressions_in, field_names, map_expressions
from derive.tree.shapes import require

MAX_FACTORS = 300
# These fields name a symbol, and may hold the very node that stands for one of its uses.
_DECLARING = ("over", "variable", "family")


class Site(NamedTuple):
    """`path` leads from the relation down to the node; it is empty where only reading again shows an edit's effect."""

    syntax: Syntax
    side: int
    path: tuple[Expr, ...] = ()

    @property
    def span(self) -> Span:
        return self.syntax.span

    @property
    def node(self) -> Expr | None:
        return self.path[-1] if self.path else None

    @property
    def has_value(self) -> bool:
        """Whether a change of the node changes the tree's value. An argument of a definition shows shapes only."""
        return bool(self.path) and Named not in map(type, self.path[:-1])

    @property
    def maybe_scalar(self) -> bool:
        return not self.path or self.path[-1].shape == SCALAR

    @property
    def maybe_matrix(self) -> bool:
        return self.path[-1].shape != SCALAR if self.path else self.syntax.kind is not Kind.NUMBER

    @property
    def maybe_square(self) -> bool:
        return not self.path or self.path[-1].shape.is_square


class Factor(NamedTuple):
    """`base` is the site under a power or a transpose, and `script` that exponent (None for a prime)."""

    site: Site
    base: Site | None = None
    script: Syntax | None = None

    @property
    def transposed(self) -> bool:
        return self.base is not None and (self.script is None or self.script.key in TRANSPOSES)


class Term(NamedTuple):
    """A product with its sign. `before` is the term to its left, and `role` says what the sum of them is part of."""

    site: Site
    body: Site
    factors: tuple[Factor, ...]
    before: Term | None
    alone: bool
    role: str  # "side", "exponent", "limit", or ""

    @property
    def negative(self) -> bool:
        return self.site.syntax.kind is Kind.NEGATION


class Anatomy:
    def __init__(self, claim: Claim) -> None:
        assert claim.source is not None
        self.text = claim.source.text
        self.sides: tuple[Syntax, ...] = claim.parses
        goals = claim.reading.goals
        self.relation: Relation | None = goals[0].relation if len(goals) == 1 else None
        self.paths = _paths(self.relation) if self.relation else {}
        # Where shapes do not fit there is no tree, but a side may have one when it is set against 0.
        self.left_goal = goals[0] if self.relation else _without(claim, claim.right)
        known = self.left_goal or _without(claim, claim.left)
        self.symbols = known.relation.free if known else ()
        self.terms: list[Term] = []
        self.factors: list[Factor] = []
        self.atoms: list[Site] = []  # names and numbers
        self.indices: list[Site] = []  # subscripts of names
        self.relations: list[Site] = []  # inside a side, as in a probability
        # A left side that was carried over from another cell or file has no span of its own here.
        for side in (1,) if claim.left == claim.right else (1, 0):
            self.expression(self.sides[side], side, (), "side")

    def site(self, syntax: Syntax, side: int, outer: tuple[Expr, ...] = ()) -> Site:
        return Site(syntax, side, self.paths.get(syntax.span, outer))

    def expression(self, syntax: Syntax, side: int, outer: tuple[Expr, ...], role: str = "") -> None:
        """`outer` is the node of the brackets around it, which the tree does not tell from their content."""
        if syntax.kind is Kind.RELATION:
            self.relations.append(self.site(syntax, side))
            for child in syntax.children[role == "limit" :]:
                self.expression(child, side, (), role)
            return
        parts = syntax.children if syntax.kind is Kind.SUM else (syntax,)
        before = None
        for part in parts:
            if len(self.factors) > MAX_FACTORS:
                return
            site = self.site(part, side, outer if len(parts) == 1 else ())
            body = self.site(part.children[0], side) if part.kind is Kind.NEGATION else site
            items = list(self.grouped(body.syntax.items))
            whole = len(items) == 1 and items[0].span == body.span
            factors = tuple(self.factor(body if whole else self.site(item, side)) for item in items[:MAX_FACTORS])
            before = Term(site, body, factors, before, len(parts) == 1, role)
            self.terms.append(before)

    def grouped(self, items: tuple[Syntax, ...]) -> Iterator[Syntax]:
        """The factors of a run: a function goes with its argument, and a sum with all that follows it."""
        place = 0
        while place < len(items):
            head, end = items[place], place + 1
            if head.span not in self.paths:
                ends = (stop for stop in range(end + 1, len(items) + 1) if cover(head, items[stop - 1]) in self.paths)
                if spelling(head.core) in BINDERS:
                    end = next(ends, len(items))
                elif end < len(items) and (is_operator(head.core) or cover(head, items[end]) in self.paths):
                    end = next(ends, end + 1)
            if head.kind is not Kind.INFIX:
                yield run(items[place:end])
            place = end

    def factor(self, site: Site) -> Factor:
        syntax = site.syntax
        factor = Factor(site)
        if syntax.kind in (Kind.SUP, Kind.PRIME) and not is_name(syntax):
            script = syntax.children[1] if syntax.kind is Kind.SUP else None
            factor = Factor(site, self.site(syntax.children[0], site.side), script)
            if script and not factor.transposed:
                self.expression(script, site.side, (), "exponent")
        self.factors.append(factor)
        self.inside(factor.base or site)
        return factor

    def inside(self, site: Site) -> None:
        syntax, side = site.syntax, site.side
        if syntax.kind is Kind.RUN:
            head, *operand = syntax.children
            if spelling(head.core) in BINDERS or spelling(head.core) == r"\chi":
                for kind in (Kind.SUB, Kind.SUP):
                    if (script := head.script(kind)) and (kind is Kind.SUP or script.kind is not Kind.NAME):
                        self.expression(script, side, (), "limit")
            if len(operand) == 1 and operand[0].is_bracket:
                self.inside(self.site(operand[0], side))
            elif len(operand) == 1 and operand[0].core.is_bracket:  # a power of the function's value
                self.factor(Site(operand[0], side))
            elif operand:
                self.expression(run(operand), side, ())
        elif syntax.kind is Kind.NUMBER or is_name(syntax):
            if not is_operator(syntax.core):
                self.atoms.append(site)
            if index := syntax.script(Kind.SUB):
                self.indices.append(self.site(index, side))
                if index.span in self.paths and (index.kind is Kind.SUM or spelling(syntax.core) == r"\chi"):
                    self.expression(index, side, (), "limit")
        elif syntax.kind in (Kind.SUB, Kind.SUP, Kind.PRIME, Kind.FACTORIAL):
            self.inside(self.site(syntax.children[0], side))
            if syntax.kind is not Kind.PRIME and syntax.children[-1].span in self.paths:
                self.expression(syntax.children[-1], side, (), "limit")
        else:
            plain = (
                syntax.kind is Kind.GROUP and len(syntax.children) == 1 and (syntax.is_bracket or syntax.text == "{")
            )
            for child in syntax.children:
                if child.kind is Kind.ROW:
                    self.inside(Site(child, side))
                else:
                    self.expression(child, side, site.path if plain else ())

    def rewritten(self, changes: Sequence[tuple[Site, Expr]]) -> Relation:
        """The relation with other nodes at some sites. Raises ShapeError if they do not fit."""
        assert self.relation is not None
        replacements = {id(site.node): node for site, node in changes}
        ancestors = {id(node) for site, _ in changes for node in site.path}
        return self.relation.mapped(lambda child: _replaced(child, replacements, ancestors))


def _without(claim: Claim, side: Span | None) -> Goal | None:
    half = claim.edited([Edit(*side, "0")]) if claim.edited and side else None
    return half.reading.goals[0] if half and half.reading.goals else None


def _replaced(node: Expr, replacements: Mapping[int, Expr], ancestors: set[int]) -> Expr:
    if id(node) not in ancestors:
        return node
    if id(node) in replacements:
        return replacements[id(node)]
    parts = (
        part if name in _DECLARING else map_expressions(part, lambda child: _replaced(child, replacements, ancestors))
        for name, part in zip(field_names(node), node.parts, strict=True)
    )
    changed = type(node)(*parts)
    if isinstance(node, Named) and isinstance(changed, Named):
        for old, new in zip(node.arguments, changed.arguments, strict=True):
            require(old.shape == new.shape, "an argument is {}, not {}", old.shape, new.shape)
    return changed


def _paths(relation: Relation) -> dict[Span, tuple[Expr, ...]]:
    """The outermost node of each span. Definitions and laws were written elsewhere, so they are not entered."""
    paths: dict[Span, tuple[Expr, ...]] = {}
    seen: set[int] = set()
    pending: list[tuple[Expr, ...]] = [(relation.left,), (relation.right,)]
    while pending:
        path = pending.pop()
        node = path[-1]
        if id(node) in seen:
            continue
        seen.add(id(node))
        if node.span:
            paths.setdefault(node.span, path)
        if isinstance(node, Named):
            pending += [(*path, argument) for argument in node.arguments]
        elif not isinstance(node, Symbol):
            values = (part for name, part in zip(field_names(node), node.parts, strict=True) if name not in _DECLARING)
            pending += [(*path, child) for child in expressions_in(tuple(values))]
    return paths
