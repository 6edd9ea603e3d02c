"""The commonest slips, each undone by one small edit: a sign, a number, a transpose, a power, a name, an index."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, pairwise

from derive.model.source import Edit
from derive.read.reach import bound_names
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import FOLDS, letter_of, spelling
from derive.repair.anatomy import Anatomy, Factor, Site, Term
from derive.repair.proposal import Change, Pen, Proposal, becomes, propose
from derive.tree import (
    Expr,
    Negation,
    Power,
    Product,
    Property,
    Relation,
    Sign,
    Symbol,
    Transpose,
    bare,
    inverse,
    number,
    size_symbol,
)

_SIGN = re.compile(r"\\(?:[lg]eq?(?:slant)?|(?:prec|succ)(?:eq|curlyeq)?|neq?)(?![a-zA-Z])|[<>≤≥⪯⪰]")
# The reversed sign, then the weak one.
_OTHER_SIGNS = {
    Sign.LESS: (Sign.GREATER, Sign.AT_MOST),
    Sign.GREATER: (Sign.LESS, Sign.AT_LEAST),
    Sign.AT_MOST: (Sign.AT_LEAST,),
    Sign.AT_LEAST: (Sign.AT_MOST,),
    Sign.PRECEDES: (Sign.SUCCEEDS, Sign.PRECEDES_OR_EQUAL),
    Sign.SUCCEEDS: (Sign.PRECEDES, Sign.SUCCEEDS_OR_EQUAL),
    Sign.PRECEDES_OR_EQUAL: (Sign.SUCCEEDS_OR_EQUAL,),
    Sign.SUCCEEDS_OR_EQUAL: (Sign.PRECEDES_OR_EQUAL,),
}
_MAX_NAMES = 12
_MAX_MATRICES = 8
_MAX_SIZES = 4


def times(factor: Expr) -> Callable[[Expr], Expr]:
    return lambda node: Product((factor, node))


def single_slips(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    for term in anatomy.terms:
        # Of two edits that both hold, the outer one is the easier to read.
        yield from (p._replace(cost=p.cost + 0.01 * (term.role != "side")) for p in _sign(term, pen))
        if term.role not in ("exponent", "limit") or len(term.factors) > 1:
            yield from _factors(term, pen)
            yield from _order(term, pen)
            yield from _whole_power(term, pen)
        if term.role != "limit":
            for factor in term.factors if term.role != "exponent" else ():
                yield from _transpose(factor, pen)
                yield from _power(factor, pen)
    yield from _opposite_side(anatomy, pen)
    yield from _numbers(anatomy, pen)
    yield from _names(anatomy, pen)
    yield from _indices(anatomy, pen)
    yield from _relations(anatomy, pen)


def _sign(term: Term, pen: Pen) -> Iterator[Proposal]:
    site, signs = term.site, pen.signs(term)
    what = pen.quoted(term.body, "the marked term")
    if term.role == "limit" and term.alone or term.body.syntax.key == "0":
        return
    if signs:
        new = "-" if not term.negative else "+" if term.before else ""
        # Dropping the sign of ^{-1} would leave ^{1}; `_power` takes the whole exponent off.
        if term.role != "exponent" or site.syntax.key != "-1":
            old = "-" if term.negative else "+"
            description = (
                f"write ${new}$ for the ${old}$ before {what}" if new else f"drop the minus sign before {what}"
            )
            edits = (pen.replace((at, at + 1), new) for at in signs)
            yield propose(1, "sign", description, site, Negation, *edits)._replace(fault=(signs[-1], signs[-1] + 1))
    elif not term.before:
        yield propose(1.15, "sign", f"put a minus sign before {what}", site, Negation, *pen.wrap(site, "-"))


def _opposite_side(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    terms = [term for term in anatomy.terms if term.role == "side" and term.site.side == 1]
    flips = [proposal for term in terms for proposal in _sign(term, pen)]
    if len(flips) > 1:
        whole = reduce(partial(combined, 1.45), flips)
        yield whole._replace(description="change the sign of every term on the right")


def _factors(term: Term, pen: Pen) -> Iterator[Proposal]:
    for place, (site, _, _) in enumerate(term.factors):
        if not site.maybe_square or site.syntax.key in ("0", "1"):
            continue
        if len(term.factors) > 1:
            constant = all(part.kind is not Kind.NAME for part in site.syntax.walk())
            cost = 1.05 if constant else 1.35 if site.syntax.kind is Kind.NAME else 1.7
            within = pen.quoted(term.body, "")
            description = f"drop the factor {pen.quoted(site, 'that is marked')}" + f" from {within}" * bool(within)
            edits = pen.drop(term, place), *pen.spare_brackets(term, place)
            yield propose(cost, "scale" if constant else "factor", description, site, becomes(number(1)), *edits)
        elif term.alone and not term.role and site.syntax.kind is Kind.NAME and not site.maybe_matrix:
            yield propose(1.4, "factor", f"write 1 for {pen.quoted(site)}", site, becomes(number(1)), pen.drop(term, 0))
    first = term.factors[0].site.syntax if term.factors else None
    if first and first.core.kind is not Kind.NUMBER and term.role != "limit":
        # In a fraction the number goes above or below the line, and those are terms too.
        offset = 0.1 * (first.kind is Kind.FRACTION) + 0.05 * (term.role != "side")
        for latex, value in (("2", Fraction(2)), (r"\frac{1}{2}", Fraction(1, 2))):
            description = f"multiply {pen.quoted(term.body, 'the marked term')} by ${latex}$"
            edits = pen.wrap(term.body, latex + " ")
            yield propose(
                1.3 + offset + 0.15 * (value < 1), "scale", description, term.body, times(number(value)), *edits
            )


def _order(term: Term, pen: Pen) -> Iterator[Proposal]:
    matrices = [factor for factor in term.factors if factor.site.maybe_matrix][:_MAX_MATRICES]
    for (place, first), (later, second) in combinations(enumerate(matrices), 2):
        a, b = first.site, second.site
        mirrored = (first.base or a).syntax.key == (second.base or b).syntax.key
        if a.syntax.key != b.syntax.key and (later == place + 1 or a.syntax.kind is b.syntax.kind or mirrored):
            changes = ((a, lambda _, b=b: b.path[-1]), (b, lambda _, a=a: a.path[-1]))
            edits = pen.replace(a.span, pen.written(b)), pen.replace(b.span, pen.written(a))
            description = f"swap {pen.quoted(a, 'the marked factor')} and {pen.quoted(b, 'the next factor')}"
            cost = 1.4 if mirrored else 1.5 if later == place + 1 else 1.7
            yield Proposal(cost, "order", description, edits, (a.span[0], b.span[1]), a.side, changes)
        both = [*_transpose(first, pen), *_transpose(second, pen)]
        if len(both) == 2 and later == place + 1 and not mirrored:
            yield combined(1.6, *both)


def combined(cost: float, first: Proposal, second: Proposal) -> Proposal:
    span = min(first.fault[0], second.fault[0]), max(first.fault[1], second.fault[1])
    changes = first.changes + second.changes if first.changes and second.changes else ()
    description = f"{first.description}, and {second.description}"
    return Proposal(cost, "pair", description, first.edits + second.edits, span, first.side, changes)


def _transpose(factor: Factor, pen: Pen) -> Iterator[Proposal]:
    site = factor.site
    node = bare(site.node) if site.node else None
    if not site.maybe_matrix or isinstance(node, Symbol) and Property.SYMMETRIC in node.properties:
        return
    what = pen.quoted(factor.base if factor.base and factor.transposed else site, "the marked factor")
    if factor.transposed:
        yield propose(1, "transpose", f"drop the transpose of {what}", site, Transpose, pen.lower(factor))
    elif factor.script and re.fullmatch(r"-(?:1|T|\\top)", factor.script.key):
        mark = pen.transpose.strip("^{}") if pen.transpose.startswith("^") else r"\top"
        mark += "}" * mark.count("{")
        edit = pen.replace(factor.script.span, "-" + mark if factor.script.key == "-1" else "-1")
        yield propose(1.2, "transpose", f"transpose {what}", site, Transpose, edit)
    else:
        cost = 1.1 if site.syntax.core.kind is Kind.NAME else 1.2
        yield propose(cost, "transpose", f"transpose {what}", site, Transpose, *pen.raise_by(site, pen.transpose))


def _power(factor: Factor, pen: Pen) -> Iterator[Proposal]:
    site, base, script = factor
    if base and script and not factor.transposed:
        what = pen.quoted(base, "the marked factor")
        if script.key in ("-T", r"-\top"):
            edit = pen.replace(script.span, pen.written(script)[1:])
            yield propose(1.1, "power", f"drop the inverse of {what}", site, inverse, edit)
        else:
            name = "inverse" if script.key == "-1" else "exponent"
            yield propose(1.02, "power", f"drop the {name} of {what}", site, becomes(base.node), pen.lower(factor))
        return
    if site.syntax.kind is Kind.NUMBER or not site.maybe_square:
        return
    what = pen.quoted(site, "the marked factor")
    compound = 0.3 * (site.syntax.kind in (Kind.RUN, Kind.FRACTION)) + 0.1 * factor.transposed
    inverting = 1.1 if site.maybe_matrix or site.syntax.is_bracket else 1.4
    yield propose(inverting + compound, "power", f"invert {what}", site, inverse, *pen.raise_by(site, "^{-1}"))
    yield propose(1.2 + compound, "power", f"square {what}", site, _squared, *pen.raise_by(site, "^2"))


def _whole_power(term: Term, pen: Pen) -> Iterator[Proposal]:
    """A square that every factor of a product lacks, or has too many."""
    for ratio, verb in ((Fraction(2), "square"), (Fraction(1, 2), "halve the exponent of")):
        parts = []
        for factor in term.factors:
            site, base, script = factor
            old = script.key if script else "1"
            if factor.transposed or not site.maybe_square or not re.fullmatch(r"-?\d{1,2}", old):
                return
            new = int(old) * ratio
            if new.denominator == 1 and site.syntax.kind is not Kind.NUMBER:
                edits = pen.raise_by(site, "^2") if script is None else (pen.replace(script.span, str(new)),)
                change = becomes(Power(base.node, number(new))) if base and base.node else _squared
                parts.append(propose(0, "", "", site, change, *((pen.lower(factor),) if new == 1 else edits)))
        if len(parts) == len(term.factors) > 1:
            description = f"{verb} each factor of {pen.quoted(term.body, 'the marked term')}"
            yield reduce(partial(combined, 1.55), parts)._replace(description=description)


def _squared(node: Expr) -> Expr:
    return Power(node, number(2))


def _numbers(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    # A coefficient or exponent of 1 is not written: those edits drop the number.
    silent = {f.site.span for term in anatomy.terms for f in term.factors if len(term.factors) > 1}
    silent |= {term.site.span for term in anatomy.terms if term.role == "exponent" and term.alone}
    limits = {term.site.span for term in anatomy.terms if term.role == "limit" and term.alone}
    for site in anatomy.atoms:
        if site.span in limits and site.syntax.kind is Kind.NAME:
            description = f"write 1 for {pen.quoted(site)}"
            yield propose(1.4, "factor", description, site, becomes(number(1)), pen.replace(site.span, "1"))
        if site.syntax.kind is Kind.NUMBER and site.syntax.text.isdecimal():
            old = int(site.syntax.text)
            for rank, new in enumerate(dict.fromkeys((old - 1, old + 1, 2 * old, old // 2 if old % 2 == 0 else old))):
                if new >= (site.span not in limits) and new != old and not (new <= 1 and site.span in silent):
                    edit = pen.replace(site.span, str(new))
                    cost = 1.1 + 0.02 * rank + 0.05 * (old == 1)  # 1/4 is mended to 1/2, not to 2/4
                    yield propose(cost, "scale", f"write {new} for {old}", site, becomes(number(new)), edit)


def known_names(anatomy: Anatomy, pen: Pen) -> list[tuple[str, Expr | None]]:
    """The names of the claim, as written, and then those that it mentions through definitions and shapes."""
    names: dict[str, tuple[str, Expr | None]] = {}
    for site in anatomy.atoms:
        if site.syntax.kind is not Kind.NUMBER and (site.path or site.syntax.key not in names and not anatomy.paths):
            names.setdefault(site.syntax.key, (pen.written(site), site.node))
    for symbol in anatomy.symbols:
        if not symbol.copy and not symbol.count:
            names.setdefault(symbol.name, (symbol.name, symbol))
    return list(names.values())[:_MAX_NAMES]


def size_letters(anatomy: Anatomy) -> list[Symbol]:
    return [symbol for symbol in anatomy.symbols if symbol == size_symbol(symbol.name)][:_MAX_SIZES]


def _names(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    names = known_names(anatomy, pen)
    letters = {pen.written(site): letter_of(site.syntax.key) for site in anatomy.atoms}
    for site in anatomy.atoms:
        old = pen.written(site)
        for latex, node in names:
            if latex == old or site.node and node and (site.node == node or site.node.shape != node.shape):
                continue
            akin = letters.get(latex, letter_of(latex)) == letters[old]
            cost = 1.9 if site.syntax.kind is Kind.NUMBER else 1.25 if akin else 1.5
            description = f"write ${latex}$ for {pen.quoted(site)}"
            yield propose(cost, "name", description, site, becomes(node), pen.replace(site.span, latex))


def _indices(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    """Subscripts are often part of a name, so these are judged by reading the claim again."""
    marks = [
        (site, span)
        for site in anatomy.indices
        for span in ((at, at + 1) for at in range(*site.span))
        if re.fullmatch(r"[a-z0-9, ]{1,5}", pen.written(site)) and pen.text[span[0]].isalnum()
    ]
    bound = [
        name.key
        for side in anatomy.sides
        for part in side.walk()
        if spelling(part.core) in FOLDS
        for name in bound_names(part)
    ]
    # The subscript of an identity is a size.
    sizes = [symbol.name for symbol in size_letters(anatomy) if len(symbol.name) == 1]
    used = dict.fromkeys([*(pen.text[start] for _, (start, _) in marks), *bound, *sizes])
    for site, span in marks:
        old = pen.text[span[0]]
        for new in dict.fromkeys([*used, *("12" if old.isdigit() else "")]):
            if new != old and new.isdigit() == old.isdigit():
                yield propose(1.2, "index", f"write the index ${new}$ for ${old}$", site, None, Edit(*span, new))
    for (site, first), (other, second) in pairwise(marks):
        a, b = pen.text[first[0]], pen.text[second[0]]
        if site is other and a != b:
            yield propose(
                1.2, "index", f"swap the indices ${a}$ and ${b}$", site, None, Edit(*first, b), Edit(*second, a)
            )


def _relations(anatomy: Anatomy, pen: Pen) -> Iterator[Proposal]:
    signs: list[tuple[str, Sequence[Syntax], Site | None]] = [
        (s.syntax.text, s.syntax.children, s) for s in anatomy.relations
    ]
    if anatomy.relation:
        signs.insert(0, (anatomy.relation.sign, anatomy.sides, None))
    for text, (left, right), site in signs:
        found = _SIGN.search(pen.text, left.span[1], right.span[0])
        if found and text in _OTHER_SIGNS:
            span = found.span()
            for sign, cost in zip(_OTHER_SIGNS[Sign(text)], (1.1, 0.9), strict=False):
                changes: tuple[Change, ...] = ((site, partial(_with_sign, sign)),) if site else ()
                description = f"write ${sign.value}$ for ${found[0]}$"
                yield Proposal(cost, "relation", description, (pen.replace(span, sign.value),), span, 1, changes)


def _with_sign(sign: Sign, node: Expr) -> Expr:
    return Relation(sign, node.left, node.right) if isinstance(node, Relation) else node
