"""Keeps the user's indices in the answer, where the prover would turn sums into matrix products."""

from derive import tree as t
from derive.tree import Expr


def termwise(expression: Expr) -> Expr:
    """The same expression with a derivative or a mean moved inside sums and past constant factors."""
    if not isinstance(expression, t.Derivative | t.Expectation):
        return expression
    operand = expression.body if isinstance(expression, t.Derivative) else expression.operands[0]

    def of(part: Expr) -> Expr:
        return termwise(expression.mapped(lambda child: part if child is operand else child))

    def varies(part: Expr) -> bool:
        return any(symbol in part.free for symbol in expression.bound)

    match t.bare(operand):
        case t.Sum() | t.Negation() as linear:
            return linear.mapped(of)
        case t.Fold(index, body, low, high, t.FoldKind.SUM) if not varies(low) and not varies(high):
            return t.Fold(index, of(body), low, high)
        case t.Product((first, *rest)) if rest and first.shape.is_scalar and not varies(first):
            return t.multiply(first, of(t.multiply(*rest)))
        case t.Quotient(top, bottom) if not varies(bottom):
            return t.multiply(t.Quotient(t.number(1), bottom), of(top))
    return expression


def _factors(node: Expr) -> tuple[bool, list[Expr]]:
    """Whether the node is negated, and its factors."""
    match node:
        case t.Negation(operand):
            negated, factors = _factors(operand)
            return not negated, factors
        case t.Product(parts) if all(part.shape.is_scalar for part in parts[:-1]):
            signs, groups = zip(*map(_factors, parts), strict=True)
            return sum(signs) % 2 == 1, [factor for group in groups for factor in group]
    return False, [node]


def tidied_sum(node: Expr) -> Expr:
    """Signs and constant scalars go before a sum, and terms that are zero go."""
    if isinstance(node, t.Sum):
        return t.add(*[term for term in node.terms if term != t.zero(node.shape)] or [t.zero(node.shape)])
    negated, factors = _factors(node.body if isinstance(node, t.Fold) else node)
    if any(factor == t.zero(factor.shape) for factor in factors):
        return t.zero(node.shape)
    if isinstance(node, t.Fold):
        outside = [f for f in factors[:-1] if f.shape.is_scalar and node.variable not in f.free]
        body = t.multiply(*[factor for factor in factors[:-1] if factor not in outside], factors[-1])
        factors = [*outside, t.Fold(node.variable, body, node.low, node.high, node.kind)]
    return t.Negation(t.multiply(*factors)) if negated else t.multiply(*factors)


def unindexed(expression: Expr) -> set[Expr]:
    """The symbols that stand somewhere without an index."""
    parents = [node for node in t.walk(expression) if not isinstance(node, t.Entry | t.Average)]
    inside = [part for node in t.walk(expression) if isinstance(node, t.Average) for part in node.operands]
    return {expression, *inside, *(child for node in parents for child in node.children)} & set(expression.free)


def indexed_only(expression: Expr) -> set[Expr]:
    return {node.matrix for node in t.walk(expression) if isinstance(node, t.Entry)} - unindexed(expression)


def in_indices(form: Expr, request: Expr) -> Expr:
    """Who writes only xᵢ and yᵢ expects Σ xᵢ yᵢ, and not xᵀy."""
    vectors = indexed_only(request)
    indices = [node.variable for node in t.walk(request) if isinstance(node, t.Fold) and node.variable not in form.free]
    if not vectors or not indices:
        return form

    def entry(column: Expr) -> Expr | None:
        if column in vectors and column.shape.is_column:
            return t.Entry(column, indices[0], t.number(1))
        match column:
            case t.Filled(1):
                return t.number(1)
            case t.Product((*scalars, last)) if all(s.shape.is_scalar for s in scalars) and (inner := entry(last)):
                return _times(*scalars, inner)
            case t.Sum() | t.Negation() if all(map(entry, column.children)):
                return column.mapped(lambda part: entry(part) or part)
        return None

    def total(column: Expr, body: Expr) -> Expr:
        return t.Fold(indices[0], body, t.number(1), t.size_expression(column.shape.rows))

    def visit(node: Expr) -> Expr:
        match node:
            case t.Product((t.Transpose(u), v)) if node.shape.is_scalar and (a := entry(u)) and (b := entry(v)):
                return total(u, t.Power(a, t.number(2)) if a == b else _times(a, b))
            case t.Power(t.Norm(u, t.NormKind.TWO, None), t.Number(2)) if a := entry(u):
                return total(u, t.Power(a, t.number(2)))
        return node if isinstance(node, t.Symbol | t.Binder | t.Named) else node.mapped(visit)

    return visit(form)


def _times(*factors: Expr) -> Expr:
    return t.multiply(*[factor for factor in factors if factor != t.number(1)] or [t.number(1)])
