"""Walking a tree, and substitution that avoids capture."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from derive.tree.algebra import Named
from derive.tree.base import Expr, Symbol, field_names, map_expressions


def walk(expression: Expr) -> Iterator[Expr]:
    """Each distinct node once, parents first, through definitions and laws."""
    seen: set[Expr] = set()
    pending = [expression]
    while pending:
        current = pending.pop()
        if current not in seen:
            seen.add(current)
            yield current
            pending.extend(reversed(current.children))


def fresh(symbol: Symbol, avoid: Iterable[Symbol]) -> Symbol:
    """A copy of the symbol, with the same properties and law, that differs from all in `avoid`."""
    copies = [other.copy for other in avoid if other.name == symbol.name]
    return replace(symbol, copy=max([symbol.copy, *copies]) + 1)


def substitute(expression: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Put values in place of free symbols, in laws too. Size letters inside shapes are left alone."""
    values = {symbol: value for symbol, value in values.items() if symbol != value}
    done: dict[int, Expr] = {}

    def visit(current: Expr) -> Expr:
        if not any(symbol in values for symbol in current.free):
            return current
        if isinstance(current, Symbol) and current in values:
            return values[current]
        if id(current) not in done:
            done[id(current)] = under_binder(current) if current.bound else current.mapped(visit)
        return done[id(current)]

    def under_binder(binder: Expr) -> Expr:
        inner = {s: value for s, value in values.items() if s in binder.free and s not in binder.bound}
        incoming = [symbol for value in inner.values() for symbol in value.free]
        taken = [*incoming, *binder.free, *binder.bound]
        for variable in binder.bound:
            # Its law may change here, and must not turn it into another symbol's twin.
            moved = variable.mapped(lambda law: substitute(law, inner))
            if moved in incoming or (moved != variable and moved in taken):
                inner[variable] = renamed = fresh(moved, taken)
                taken.append(renamed)
        parts = [
            map_expressions(part, (lambda child: substitute(child, inner)) if name in binder.scoped else visit)
            for name, part in zip(field_names(binder), binder.parts, strict=True)
        ]
        return type(binder)(*parts, span=binder.span)

    return visit(expression) if values else expression


def unfolded(expression: Expr) -> Expr:
    """The expression with every definition replaced by its body."""
    done: dict[Expr, Expr] = {}

    def visit(current: Expr) -> Expr:
        if current not in done:
            done[current] = visit(current.body) if isinstance(current, Named) else current.mapped(visit)
        return done[current]

    return visit(expression)


def bare(expression: Expr) -> Expr:
    """The expression without the names around its top node."""
    while isinstance(expression, Named):
        expression = expression.body
    return expression
