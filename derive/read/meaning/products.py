"""Products, in which a 1×1 part may act as a scalar and an unknown letter takes the shape that fits."""

from collections.abc import Sequence

from derive.read.meaning.interpreter import Interpreter
from derive.read.meaning.sizes import Firmness
from derive.read.syntax import Kind, Syntax, cover, run
from derive.tree import (
    ONE,
    SCALAR,
    Expr,
    Operation,
    Operator,
    Product,
    Quotient,
    Shape,
    ShapeError,
    Symbol,
    multiply,
    product_shape,
)

_OPERATORS = {"\\otimes": Operator.KRONECKER, "\\odot": Operator.HADAMARD, "\\circ": Operator.HADAMARD}


def product_value(ctx: Interpreter, items: Sequence[Syntax]) -> Expr:
    """The value of factors and infix signs. The Kronecker and Hadamard signs bind loosest."""
    for place in range(len(items) - 1, 0, -1):
        if items[place].kind is Kind.INFIX and (operator := _OPERATORS.get(items[place].text)):
            operands = product_value(ctx, items[:place]), product_value(ctx, items[place + 1 :])
            fitted = ctx.alike(operands) if operator is Operator.HADAMARD else tuple(map(ctx.fit, operands))
            ctx.sizes.factorings += map(list, zip(*(operand.shape for operand in fitted), strict=True))
            return Operation(operator, fitted, span=cover(items[0], items[-1]))
    factors: list[Expr] = []
    place, dotted = 0, False
    while place < len(items):
        item = items[place]
        end = next((stop for stop in range(place + 1, len(items)) if items[stop].kind is Kind.INFIX), len(items))
        if item.text in ("/", "\\div") and item.kind is Kind.INFIX:
            if end > place + 2 and ctx.choose("slash", "", "a/bc is (a/b)c"):
                end = place + 2
            numerator = multiplied(ctx, factors)
            denominator = ctx.shaped(product_value(ctx, items[place + 1 : end]), SCALAR)
            factors = [Quotient(ctx.fit(numerator), denominator, span=cover(items[0], items[end - 1]))]
        elif item.kind is Kind.INFIX:
            dotted, end = item.text == "\\cdot", place + 1
        else:
            more = [ctx.value(factor) for factor in items[place:end]]
            factors = _dot(ctx, factors, more) if dotted else factors + more
            dotted = False
        place = end
    return multiplied(ctx, factors).at_span(run(items).span)


def _dot(ctx: Interpreter, left: list[Expr], right: list[Expr]) -> list[Expr]:
    """Between two columns a dot is the inner product."""
    if all(any(f.shape.is_column and f.shape != SCALAR for f in side) for side in (left, right)):
        columns = multiplied(ctx, left), multiplied(ctx, right)
        if all(side.shape.is_column and side.shape != SCALAR for side in columns):
            return [Operation(Operator.INNER, ctx.alike(columns))]
    return left + right


def multiplied(ctx: Interpreter, factors: Sequence[Expr]) -> Expr:
    if len(factors) == 1:
        return ctx.fit(factors[0])
    done: list[Expr] = []
    shape, place = SCALAR, 0
    while place < len(factors):
        factor = ctx.fit(factors[place])
        place += 1
        if ctx.is_open(factor):
            factor = _settled(ctx, shape, factor, factors[place:])
        if SCALAR not in (shape, factor.shape) and shape.columns != factor.shape.rows:
            # In A u^T v the last two make a scalar, though A u^T alone has no meaning.
            if length := _scalar_run(ctx, factor, factors[place:]):
                factor = multiplied(ctx, factors[place - 1 : place + length])
                place += length
            elif ctx.sizes.unify(shape.columns, factor.shape.rows):
                factor = ctx.fit(factor)
        done.append(factor)
        try:
            shape = product_shape(Shape(*map(ctx.sizes.resolve, shape)), factor.shape)
        except ShapeError as error:
            spans = [part.span for part in done if part.span]
            raise ShapeError(str(error), (spans[0][0], spans[-1][1]) if spans else None) from None
    result = multiply(*map(ctx.fit, done))
    if isinstance(result, Product) and done[0].span and done[-1].span:
        return result.at_span((done[0].span[0], done[-1].span[1]))
    return result


def _settled(ctx: Interpreter, before: Shape, factor: Expr, after: Sequence[Expr]) -> Expr:
    """A letter of unknown shape is a vector after a matrix or a row, and a scalar before anything but a scalar."""
    if any(ctx.fit(later).shape != SCALAR for later in after if not ctx.is_open(later)) and before.rows != ONE:
        return ctx.shaped(factor, SCALAR)
    if before.columns != ONE and not any(
        ctx.is_open(later) or ctx.fit(later).shape.is_column and ctx.fit(later).shape != SCALAR for later in after
    ):
        if isinstance(factor, Symbol) and ctx.choose("scalar " + factor.name, "", f"{factor.name} is a scalar"):
            return ctx.shaped(factor, SCALAR)
        ctx.sizes.unify(factor.shape.rows, before.columns)
        return ctx.column(factor) if isinstance(factor, Symbol) else ctx.fit(factor)
    if before == SCALAR and all(ctx.fit(later).shape == SCALAR for later in after):
        return factor
    return ctx.shaped(factor, SCALAR)


def _scalar_run(ctx: Interpreter, first: Expr, rest: Sequence[Expr]) -> int:
    """How many more factors make a scalar with this row, if any do."""
    if first.shape.rows != ONE:
        return 0
    columns = first.shape.columns
    for length, factor in enumerate(map(ctx.fit, rest), 1):
        if factor.shape == SCALAR:
            continue
        if not ctx.sizes.unify(columns, factor.shape.rows):
            return 0
        columns = factor.shape.columns
        if columns == ONE or ctx.sizes.firmness_of(columns) is Firmness.SOFT and ctx.sizes.unify(columns, ONE):
            return length
    return 0
