"""How far to the right a sum, limit, minimum or integral reaches, and which names it binds."""

from collections.abc import Iterator

from derive.read.syntax import Kind, Syntax, bracketed, run, total
from derive.read.vocabulary import BINDERS, plain, spelling


def bound_names(binder: Syntax) -> list[Syntax]:
    """The variables in a binder's subscript: `i` in `i=1`, `\\theta` in `\\theta \\in \\mathbb{R}^d`."""
    script = binder.script(Kind.SUB)
    if script is None or spelling(binder.core) == "int":
        return []
    names: list[Syntax] = []
    for part in script.listed:
        while part.kind is Kind.RELATION:
            left, right = part.children
            part = right if left.kind is Kind.NUMBER else left
        names += part.items
    return names


def is_differential(item: Syntax) -> bool:
    return item.kind is Kind.NAME and item.text == "d"


def mentions(syntax: Syntax, keys: set[str]) -> bool:
    """Whether one of the names occurs free."""
    return any(node.key in keys for node in _free_nodes(syntax, keys))


def _free_nodes(syntax: Syntax, keys: set[str]) -> Iterator[Syntax]:
    if syntax.core.kind is Kind.NAME:
        yield syntax
    for child in syntax.children:
        if syntax.kind is Kind.RUN and spelling(child.core) in BINDERS:
            keys = keys - {name.key for name in bound_names(child)}
        yield from (node for node in _free_nodes(child, keys) if node.key in keys)


def widen_binders(terms: list[Syntax]) -> list[Syntax]:
    """A binder takes the next product, and also the terms after it that hold its variable."""
    position = 0
    while position < len(terms) - 1:
        term = terms[position]
        negated = term.kind is Kind.NEGATION
        items = (term.children[0] if negated else term).items
        for place, item in enumerate(items[:-1]):
            if spelling(item.core) in BINDERS and (
                count := _terms_taken(item, items[place + 1 :], terms[position + 1 :])
            ):
                taken = [run(items[place + 1 :]), *terms[position + 1 : position + 1 + count]]
                tail: tuple[Syntax, ...] = ()
                if spelling(item.core) == "int":
                    taken[-1], tail = _without_differential(taken[-1])
                whole = run((*items[: place + 1], bracketed(total(widen_binders(taken)), "{"), *tail))
                terms[position : position + 1 + count] = [term.with_children(whole) if negated else whole]
                break
        position += 1
    return terms


def _last_items(term: Syntax) -> tuple[Syntax, ...]:
    return (term.children[0] if term.kind is Kind.NEGATION else term).items


def _without_differential(term: Syntax) -> tuple[Syntax, tuple[Syntax, ...]]:
    items = _last_items(term)
    body = run(items[:-2])
    return term.with_children(body) if term.kind is Kind.NEGATION else body, items[-2:]


def _terms_taken(binder: Syntax, operand: tuple[Syntax, ...], later: list[Syntax]) -> int:
    word = spelling(binder.core)
    if word == "int":
        if any(map(is_differential, operand)):
            return 0
        ends = (len(items) > 2 and is_differential(items[-2]) for items in map(_last_items, later))
        return next((count for count, end in enumerate(ends, 1) if end), 0)
    keys = {name.key for name in bound_names(binder)}
    # Brackets around the whole operand say where it ends, but for an index, which means nothing outside.
    keys |= {plain(key) for key in keys}
    if not keys or (word not in ("sum", "prod", "argmin", "argmax") and len(operand) == 1 and operand[0].is_bracket):
        return 0
    return max((count for count, term in enumerate(later, 1) if mentions(term, keys)), default=0)
