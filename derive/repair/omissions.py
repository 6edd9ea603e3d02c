"""Rarer slips, with many more candidates: something left out, something too many, or one slip made throughout."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product

from derive.model.source import Edit
from derive.read.syntax import Kind, run
from derive.repair.anatomy import Anatomy, Site, Term
from derive.repair.proposal import Pen, Proposal, becomes, propose
from derive.repair.slips import combined, known_names, size_letters, times
from derive.tree import (
    SCALAR,
    Average,
    Call,
    Expr,
    Function,
    Negation,
    Power,
    Product,
    Property,
    Span,
    Sum,
    Symbol,
    Transpose,
    expectation,
    inverse,
    number,
)

_MAX_PIECES = 8


def omissions(anatomy: Anatomy, pen: Pen, slips: Sequence[Proposal]) -> Iterator[Proposal]:
    names = known_names(anatomy, pen)
    for term in anatomy.terms:
        yield from _surplus(term, pen)
        yield from _brackets(term, pen)
    yield from _exchanged_names(anatomy, pen)
    yield from _throughout(anatomy, slips)
    if anatomy.paths:
        yield from _offsets(anatomy, pen)
        yield from _missing_factors(anatomy, pen, names)
        yield from _missing_terms(anatomy, pen, names)
        yield from _missing_operators(anatomy, pen)
        yield from _missing_exponents(anatomy, pen)


def _surplus(term: Term, pen: Pen) -> Iterator[Proposal]:
    what, signs = pen.quoted(term.body, "that is marked"), pen.signs(term)
    if term.before and signs:
        edit = Edit(term.before.site.span[1], term.site.span[1], "")
        cost = 1.4 if term.body.syntax.kind is Kind.NUMBER else 1.8
        yield propose(cost, "term", f"drop the term {what}", term.site, times(number(0)), edit)
        if not term.negative and term.body.node and (term.body.maybe_scalar or term.before.body.maybe_scalar):
            changes = ((term.before.site, times(term.body.node)), (term.site, times(number(0))))
            edit = Edit(term.before.site.span[1], term.body.span[0], " ")
            span = signs[0], signs[0] + 1
            yield Proposal(2, "term", f"drop the $+$ before the term {what}", (edit,), span, term.site.side, changes)
    if term.before and not term.before.before and signs:
        first = term.before.site
        edit = Edit(first.span[0], (term.site if term.negative else term.body).span[0], "")
        yield propose(
            1.9, "term", f"drop the term {pen.quoted(first, 'that is marked')}", first, times(number(0)), edit
        )


def _brackets(term: Term, pen: Pen) -> Iterator[Proposal]:
    """A transpose or an inverse that was meant for more of the product than it stands on."""
    for place, factor in enumerate(term.factors):
        if factor.base and (factor.transposed or factor.script and factor.script.key == "-1"):
            for first in term.factors[max(0, place - 3) : place]:
                if first.site.maybe_matrix:
                    start, end = first.site.span[0], factor.base.span[1]
                    whole = pen.quoted(run([first.site.syntax, factor.base.syntax]), "the marked product")
                    verb = "transpose" if factor.transposed else "invert"
                    description = f"{verb} all of {whole}, not only {pen.quoted(factor.base, 'its last factor')}"
                    edits = Edit(start, start, "("), Edit(end, end, ")")
                    # Where shapes do not fit, brackets are as likely to be missing as a transpose.
                    cost = 2.0 if factor.site.path else 1.45
                    yield Proposal(cost, "brackets", description, edits, (start, factor.site.span[1]), first.site.side)


def _exchanged_names(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    for side in (1, 0):
        uses: dict[str, list[Site]] = {}
        for site in anatomy.atoms:
            if site.side == side and site.syntax.kind is not Kind.NUMBER:
                uses.setdefault(site.syntax.key, []).append(site)
        for ones, others in combinations(list(uses.values())[:_MAX_PIECES], 2):
            moves = [(site, others[0]) for site in ones] + [(site, ones[0]) for site in others]
            edits = tuple(pen.replace(site.span, pen.written(new)) for site, new in moves)
            changes = tuple((site, change) for site, new in moves if (change := becomes(new.node)))
            description = f"exchange {pen.quoted(ones[0])} and {pen.quoted(others[0])}"
            span = min(edit.start for edit in edits), max(edit.end for edit in edits)
            yield Proposal(1.9, "name", description, edits, span, side, changes if len(changes) == len(moves) else ())


def _throughout(anatomy: Anatomy, slips: Sequence[Proposal]) -> Iterator[Proposal]:
    """The same edit at the same factor of two neighbouring terms."""
    by_site: dict[Span, list[Proposal]] = {}
    for slip in slips:
        if slip.kind in ("power", "transpose"):
            by_site.setdefault(slip.fault, []).append(slip)
    for term in anatomy.terms:
        if term.before and len(term.factors) == len(term.before.factors):
            for one, other in zip(term.before.factors, term.factors, strict=True):
                for a, b in product(by_site.get(one.site.span, ()), by_site.get(other.site.span, ())):
                    if [edit.text.strip() for edit in a.edits] == [edit.text.strip() for edit in b.edits]:
                        yield combined(a.cost + 0.7, a, b)


def _plus(addend: Expr, node: Expr) -> Expr:
    return Sum((node, addend))


def _offsets(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    """Off by one, or a size that lacks another: n for n - d."""
    last = {term.site.span for term in anatomy.terms if not term.negative}
    counts = {term.site.span for term in anatomy.terms if term.role in ("limit", "exponent")}
    # In `n - 1` the number is edited instead.
    offset = {t.before.site.span for t in anatomy.terms if t.before and t.body.syntax.kind is Kind.NUMBER}
    sizes = size_letters(anatomy)
    for site in anatomy.atoms:
        if site.maybe_scalar and site.syntax.kind is not Kind.NUMBER and site.span not in offset:
            others = [size for size in sizes if size != site.node] if site.node in sizes else []
            steps = [("1", number(1)), *((size.name, size) for size in others)]
            for (name, size), sign in product(steps, "-+"):
                latex, step = f" {sign} {name}", size if sign == "+" else Negation(size)
                edits = pen.wrap(site, "", latex) if site.span in last else pen.wrap(site, "(", latex + ")")
                description = f"write ${pen.written(site)}{latex}$ for {pen.quoted(site)}"
                cost = 1.6 if site.span in counts else 1.8
                yield propose(cost, "offset", description, site, partial(_plus, step), *edits)


def _missing_exponents(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    """A scalar that leaves a determinant or a product takes the size with it."""
    for (site, base, _), size in product(anatomy.factors, size_letters(anatomy)):
        if site.path and site.maybe_scalar and base is None and site.node != size and site.syntax.key != "1":
            description = f"raise {pen.quoted(site, 'the marked factor')} to the power ${size.name}$"
            edits = pen.raise_by(site, "^" + size.name)
            yield propose(2, "power", description, site, partial(_raised, size), *edits)


def _raised(exponent: Expr, node: Expr) -> Expr:
    return Power(node, exponent)


def _pieces(anatomy: Anatomy, pen: Pen, names: list[tuple[str, Expr | None]]) -> list[tuple[str, Expr]]:
    """What an author may have left out: the factors and names that stand elsewhere in the claim."""
    found = {node: latex for latex, node in names if node is not None}
    for factor in anatomy.factors:
        if factor.site.node and factor.base and len(pen.written(factor.site)) < 40:
            found.setdefault(factor.site.node, pen.written(factor.site))
    for latex, node in names:
        if node and node.shape.is_square and node.shape != SCALAR and "^" not in latex:
            found.setdefault(inverse(node), latex + "^{-1}")
            if not (isinstance(node, Symbol) and Property.SYMMETRIC in node.properties):
                found.setdefault(Transpose(node), latex + pen.transpose)
    # With one side put into the other, a claim would hold for no reason.
    sides = (anatomy.relation.left, anatomy.relation.right) if anatomy.relation else ()
    return [(latex, node) for node, latex in found.items() if node not in sides]


def _after(factor: Expr, node: Expr) -> Expr:
    return Product((node, factor))


def _missing_factors(anatomy: Anatomy, pen: Pen, names: list[tuple[str, Expr | None]]) -> Iterator[Proposal]:
    pieces = _pieces(anatomy, pen, names)
    scalars = [piece for piece in pieces if piece[1].shape == SCALAR][:_MAX_PIECES]
    squares = [piece for piece in pieces if piece[1].shape != SCALAR and piece[1].shape.is_square][:_MAX_PIECES]
    for term in anatomy.terms:
        if not term.body.path or not term.factors or term.role == "limit" or term.body.syntax.key in ("0", "1"):
            continue
        what = pen.quoted(term.body, "the marked term")
        first = term.factors[0].site
        fraction = first.syntax.kind is Kind.FRACTION
        for latex, node in scalars:
            numeric = first.syntax.kind is Kind.NUMBER
            edits = pen.wrap(first, "", " " + latex) if numeric else pen.wrap(term.body, latex + " ")
            cost = 1.8 + 0.1 * fraction
            yield propose(cost, "factor", f"multiply {what} by ${latex}$", term.body, times(node), *edits)
            if not fraction and not numeric and term.role == "side":
                edits = pen.wrap(term.body, f"\\frac{{1}}{{{latex}}} ")
                yield propose(1.9, "factor", f"divide {what} by ${latex}$", term.body, times(inverse(node)), *edits)
        matrices = [factor.site for factor in term.factors if factor.site.path and factor.site.maybe_matrix]
        for latex, node in squares:
            for site in matrices:
                if site.node and site.node.shape.rows == node.shape.rows:
                    description = f"put ${latex}$ before {pen.quoted(site, 'the marked factor')}"
                    yield propose(2, "matrix", description, site, times(node), *pen.wrap(site, latex + " "))
            for site in matrices[-1:]:
                if site.node and site.node.shape.columns == node.shape.rows:
                    description = f"put ${latex}$ after {pen.quoted(site, 'the marked factor')}"
                    yield propose(
                        2, "matrix", description, site, partial(_after, node), *pen.wrap(site, "", " " + latex)
                    )


def _missing_terms(anatomy: Anatomy, pen: Pen, names: list[tuple[str, Expr | None]]) -> Iterator[Proposal]:
    pieces = {node: latex for latex, node in _pieces(anatomy, pen, names)}
    for term in anatomy.terms:
        if term.body.node and term.body.syntax.kind is not Kind.NUMBER and not (term.alone and term.role == "side"):
            pieces.setdefault(term.body.node, pen.written(term.body))
    for latex, node in names:
        if node and node.shape.is_column and node.shape != SCALAR:
            pieces[Product((node, Transpose(node)))] = f"{latex} {latex}{pen.transpose}"
    pieces[number(1)] = "1"
    followed = {term.before.site.span for term in anatomy.terms if term.before}
    for term in anatomy.terms:
        site, inner = term.site, term.role != "side"
        if site.span in followed or not site.node or inner and (term.role or not site.side):
            continue
        if any(isinstance(node, Average) for node in site.path[:-1]):
            continue  # a constant goes beside a mean, not into it
        present = {other.body.node for other in _back_from(term)}
        where = f" after {pen.quoted(site, 'the marked term')}" * inner
        for node, latex in pieces.items():
            if node not in present and site.node.shape == node.shape and "&" not in latex:
                for sign, addend in (("+", node), ("-", Negation(node))):
                    edits = pen.wrap(site, "", f" {sign} {latex}")
                    description = f"add the term ${sign} {latex}${where}"
                    yield propose(2.2 + 0.03 * inner, "term", description, site, partial(_plus, addend), *edits)


def _back_from(term: Term | None) -> Iterator[Term]:
    while term:
        yield term
        term = term.before


def _missing_operators(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    for term in anatomy.terms:
        for site in dict.fromkeys([term.body, *(factor.site for factor in term.factors)]):
            what = pen.quoted(site)
            if site.node and site.node.random and term.role == "side":
                edits = pen.wrap(site, r"\mathbb{E}\left[", r"\right]")
                cost = 1.6 + 0.1 * (site is not term.body or len(term.factors) > 1)
                yield propose(cost, "mean", f"take the expectation of {what}", site, expectation, *edits)
            if site.path and site.maybe_scalar and site.syntax.kind is not Kind.NUMBER and term.role in ("side", ""):
                for function, name, marks in (
                    (Function.SQRT, "square root", (r"\sqrt{", "}")),
                    (Function.LOG, "logarithm", (r"\log\left(", r"\right)")),
                    (Function.ABS, "absolute value", (r"\left|", r"\right|")),
                ):
                    edits = pen.wrap(site, *marks)
                    yield propose(2.1, "function", f"take the {name} of {what}", site, partial(_call, function), *edits)


def _call(function: Function, node: Expr) -> Expr:
    return Call(function, (node,))
