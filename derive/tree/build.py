"""Short ways to build common nodes, and to read constants back."""

from collections.abc import Iterable
from fractions import Fraction

from derive.tree.algebra import (
    Filled,
    Negation,
    Norm,
    Number,
    Operation,
    Operator,
    Power,
    Product,
    Quotient,
    Relation,
    Sum,
)
from derive.tree.base import Expr, Property, Symbol, size_symbol
from derive.tree.binders import Derivative, Optimum, OptimumKind
from derive.tree.chance import Average, Covariance, Expectation, Law, LawKind, Probability, Rows
from derive.tree.rewrite import bare, fresh, substitute
from derive.tree.shapes import SCALAR, Shape, Size


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def zero(shape: Shape = SCALAR) -> Expr:
    return number(0) if shape == SCALAR else Filled(0, shape)


def add(*terms: Expr) -> Expr:
    return terms[0] if len(terms) == 1 else Sum(terms)


def subtract(left: Expr, right: Expr) -> Expr:
    return Sum((left, Negation(right)))


def multiply(*factors: Expr) -> Expr:
    return factors[0] if len(factors) == 1 else Product(factors)


def inverse(matrix: Expr) -> Expr:
    return Power(matrix, number(-1))


def trace(matrix: Expr) -> Expr:
    return Operation(Operator.TRACE, (matrix,))


def determinant(matrix: Expr) -> Expr:
    return Operation(Operator.DETERMINANT, (matrix,))


def derivative(body: Expr, variable: Symbol, point: Expr | None = None, order: int = 1) -> Derivative:
    """Binds a twin of the variable without properties, so that none is used before differentiating."""
    twin = Symbol(variable.name, variable.shape, copy=variable.copy)
    if twin != variable and twin in body.free:
        twin = fresh(twin, body.free)
    return Derivative(twin, substitute(body, {variable: twin}), variable if point is None else point, order)


def _random_in(expressions: Iterable[Expr]) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(symbol for expression in expressions for symbol in expression.random))


def expectation(body: Expr, given: tuple[Expr, ...] = (), over: tuple[Symbol, ...] | None = None) -> Expectation:
    return Expectation((body,), _random_in((body, *given)) if over is None else over, given, given)


def covariance(*columns: Expr, given: tuple[Expr, ...] = (), over: tuple[Symbol, ...] | None = None) -> Covariance:
    return Covariance(columns, _random_in(columns + given) if over is None else over, given, given)


def probability(*events: Relation, given: tuple[Expr, ...] = (), over: tuple[Symbol, ...] | None = None) -> Probability:
    return Probability(events, _random_in(events + given) if over is None else over, given, given)


def unconditioned(average: Average) -> Average:
    """An equal average without the conditions that only hold an independent symbol fixed."""
    conditions = list(zip(map(bare, average.given), average.observed, strict=True))
    held: dict[Symbol, Expr] = {}
    for symbol in average.over:
        value = next((value for given, value in conditions if given == symbol), None)
        informs = [other for other in average.over if other != symbol and other not in held and _informs(symbol, other)]
        if value is not None and not informs:
            held[symbol] = value
    kept = [
        (given, value) for given, value in conditions if any(s not in held for s in given.random if s in average.over)
    ]
    if len(kept) == len(conditions) and not held:
        return average
    over = tuple(symbol for symbol in average.over if symbol not in held)
    # The observed values stand outside the binder, so they are attached after the held symbols are replaced.
    inner = substitute(type(average)(average.operands, over, tuple(given for given, _ in kept)), held)
    assert isinstance(inner, Average)
    return type(average)(inner.operands, inner.over, inner.given, tuple(value for _, value in kept))


def _informs(symbol: Symbol, other: Symbol) -> bool:
    """Whether seeing `symbol` can change the law of `other`, beyond fixing a parameter of that law."""
    laws = [s.law.law if isinstance(s.law, Rows) else s.law for s in (symbol, other)]
    arbitrary = all(isinstance(law, Law) and law.kind is LawKind.ANY for law in laws)
    return arbitrary or other in symbol.free


def constant_value(expression: Expr) -> Fraction | None:
    """The value of a number written with signs and fractions, such as the exponent -1/2."""
    match bare(expression):
        case Number(value):
            return value
        case Negation(operand):
            return None if (inner := constant_value(operand)) is None else -inner
        case Quotient(numerator, denominator):
            top, bottom = constant_value(numerator), constant_value(denominator)
            return None if top is None or not bottom else top / bottom
    return None


def size_expression(size: Size) -> Expr:
    terms: list[Expr] = []
    for monomial, coefficient in sorted(size.terms, key=lambda term: term[1] < 0):
        lead = () if monomial and abs(coefficient) == 1 else (number(abs(coefficient)),)
        term = multiply(*lead, *map(size_symbol, monomial))
        terms.append(term if coefficient > 0 else Negation(term))
    return add(*terms) if terms else number(0)


def as_size(expression: Expr) -> Size | None:
    """The size that an integer polynomial in size letters spells, if it is one."""
    match expression := bare(expression):
        case Number(value) if value.denominator == 1:
            return Size.of(int(value))
        case Symbol(name) if expression == size_symbol(name):
            return Size.of(name)
        case Negation(operand):
            return None if (inner := as_size(operand)) is None else Size.of(0) - inner
        case Sum(parts) | Product(parts):
            total = Size.of(int(isinstance(expression, Product)))
            for part in parts:
                if (size := as_size(part)) is None:
                    return None
                total = total * size if isinstance(expression, Product) else total + size
            return total
    return None


def ratio_of_forms(optimum: Optimum) -> tuple[Expr, Expr, bool] | None:
    """The sides of a ratio that is optimised over all nonzero columns. Norms come squared, which the flag says."""
    body, variable = bare(optimum.body), optimum.variable
    if not isinstance(body, Quotient) or optimum.kind in (OptimumKind.ARGMIN, OptimumKind.ARGMAX):
        return None
    if variable.shape == SCALAR or not variable.shape.is_column or variable.properties & ~Property.NONZERO:
        return None
    if all(isinstance(bare(side), Norm) for side in (body.numerator, body.denominator)):
        return Power(body.numerator, number(2)), Power(body.denominator, number(2)), True
    return body.numerator, body.denominator, False
