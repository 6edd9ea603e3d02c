"""What is left to work out in an expression."""

from collections.abc import Iterator

from derive import tree as t
from derive.tree import Expr, LawKind


def unsettled(expression: Expr) -> Iterator[Expr]:
    """Finite sums may stay, and so may the means of symbols whose laws do not settle them."""
    return filter(_is_work, t.walk(expression))


def is_closed(expression: Expr) -> bool:
    return next(unsettled(expression), None) is None


def _is_work(node: Expr) -> bool:
    if isinstance(node, t.Average):
        return not all(_has_open_law(symbol, node) for symbol in node.over)
    if isinstance(node, t.Fold):
        return t.INFINITY in t.walk(node.high)
    return isinstance(node, t.Derivative | t.Limit | t.Optimum | t.Integral)


def _has_open_law(symbol: t.Symbol, average: t.Average) -> bool:
    law = symbol.law.law if isinstance(symbol.law, t.Rows) else symbol.law
    if not isinstance(law, t.Law):
        return False
    # A covariance is what such a law states, so it never needs to stand.
    stated = law.kind in (LawKind.MOMENTS, LawKind.SECOND_MOMENT) and not isinstance(average, t.Covariance)
    return law.kind is LawKind.ANY or stated
