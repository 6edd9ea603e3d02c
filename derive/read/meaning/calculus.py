"""Sums, integrals, limits, minimisers and derivatives."""

from collections.abc import Sequence
from dataclasses import replace

from derive.read.meaning.domains import is_whole_support, linear_functional, weighted_mean
from derive.read.meaning.indices import index_symbol, note_whole_numbers
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.names import binding, call, split_shape
from derive.read.meaning.runs import is_d, structured
from derive.read.meaning.sizes import Firmness
from derive.read.reach import bound_names
from derive.read.scope import function_key, index_of, is_letter, is_name, is_square_of_name
from derive.read.syntax import Kind, Syntax, run
from derive.read.usage import gram_of
from derive.read.vocabulary import FOLDS, OPTIMA, TRANSPOSES, spelling
from derive.tree import (
    INFINITY,
    ONE,
    SCALAR,
    Derivative,
    Entry,
    Expr,
    Fold,
    FoldKind,
    Integral,
    Limit,
    Member,
    Negation,
    Norm,
    Number,
    Optimum,
    Power,
    Product,
    Property,
    Quotient,
    Shape,
    Symbol,
    Transpose,
    add,
    as_size,
    bare,
    derivative,
    fresh,
    multiply,
    number,
    size_expression,
    substitute,
    walk,
)

_SETS = {"\\mathbb{R}": Property.NONE, "\\mathbb{R}_+": Property.POSITIVE, "\\mathbb{R}^+": Property.POSITIVE}
_BESIDE_ZERO = {">": Property.POSITIVE, "\\ge": Property.NONNEGATIVE, "\\ne": Property.NONZERO}
_SCRIPTS = (Kind.SUB, Kind.SUP)


def binder_value(ctx: Interpreter, head: Syntax, body: Syntax, more: Sequence[Syntax]) -> Expr:
    word = spelling(head.core)
    if word == "int":
        return _integral(ctx, head, body, more[0])
    if word == "lim":
        return _limit(ctx, head, body)
    ranges = _ranges(head) if word in FOLDS else None
    if ranges is not None:
        return folded(ctx, FOLDS[word], ranges, body)
    if word in OPTIMA:
        return _optimum(ctx, head, body)
    reason, script = f"the range of {head.key} is not understood", head.script(Kind.SUB)
    if word != "sum" or script is None or script.kind is not Kind.RELATION or len(bound_names(head)) != 1:
        raise NotUnderstood(reason, head.span)
    name, domain = bound_names(head)[0], script.children[1]
    if script.text == "\\in" and domain.text == "\\{" and _lists_numbers(domain):
        return add(*ctx.alike([_at_member(ctx, name, member, body) for member in domain.children]))
    mean = weighted_mean(ctx, name, body, True) if script.text == "\\in" and is_whole_support(domain, name) else None
    return mean or linear_functional(ctx, head, name, body, reason)


def _lists_numbers(domain: Syntax) -> bool:
    keys = {member.key for member in domain.children}
    return len(keys) == len(domain.children) and all(key.removeprefix("-").isdecimal() for key in keys)


def _at_member(ctx: Interpreter, name: Syntax, member: Syntax, body: Syntax) -> Expr:
    with binding(ctx, name, SCALAR) as (symbol, _):
        value = ctx.fit(ctx.value(body))
    if (variable := ctx.sizes.fit(symbol)) not in value.free or any(name.key == n.key for n in _indices_in(body)):
        raise NotUnderstood(f"how the terms depend on {name.key} is not known", name.span)
    return substitute(value, {variable: ctx.value(member)})


def _indices_in(syntax: Syntax) -> list[Syntax]:
    return [part for node in syntax.walk() if (index := index_of(node)) is not None for part in index.walk()]


Range = tuple[Syntax, Syntax | None, Syntax | None]


def _ranges(head: Syntax) -> list[Range] | None:
    """Each index with its first and last value, where written."""
    script, high = head.script(Kind.SUB), head.script(Kind.SUP)
    if script is None:
        return None
    if high is not None and high.kind is Kind.RELATION and high.text == "=":
        high = high.children[1]
    *leading, last = script.listed
    names, low = bound_names(head), None
    if any(part.kind is Kind.DOTS for part in leading) and leading[0].text == "=":
        names, low, high = [leading[0].children[0]], leading[0].children[1], last
    elif any(part.kind is Kind.RELATION for part in leading):
        return None
    elif last.kind is Kind.RELATION:
        left, right = last.children
        if last.text == "=" or (last.text == "\\ge" and right.kind is Kind.NUMBER):
            low = right
        elif last.text == "\\le" and left.text == "\\le":
            low, high = left.children[0], right
        elif last.text == "\\in" and right.text == "\\{" and any(p.kind is Kind.DOTS for p in right.children):
            low, high = right.children[0], right.children[-1]
        else:
            return None
    if spelling(head.core) in OPTIMA and high is None and not (low is None and names[0].key in "ijk"):
        return None
    return [(name, low, high) for name in names] if all(map(is_letter, names)) else None


def folded(ctx: Interpreter, kind: FoldKind, ranges: Sequence[Range], body: Syntax) -> Expr:
    if not ranges:
        return ctx.value(body)
    name, first, last = ranges[0]
    for limit in filter(None, (first, last)):
        note_whole_numbers(ctx, limit)
    low = number(1) if first is None else ctx.scalar(first)
    high = None if last is None else ctx.scalar(last)
    if any(limit is not None and limit.shape != SCALAR for limit in (low, high)):
        raise NotUnderstood(f"a limit of {name.key} is not a number", name.span)
    extent = None if high is None else as_size(high)
    index = index_symbol(ctx, name.key, extent if extent is not None and extent.letters else None)
    with ctx.inside(ctx.with_locals({name.key: index})):
        term = folded(ctx, kind, ranges[1:], body)
    if kind is not FoldKind.SUM:
        term = ctx.closed(term)
    if high is None:
        if not any(isinstance(node, Entry | Member) for node in walk(term)):
            raise NotUnderstood(f"the last value of {name.key} is not given", name.span)
        high = size_expression(ctx.extents[index])
    return ctx.fit(Fold(index, ctx.fit(term), low, high, kind))


def _rebound(ctx: Interpreter, symbol: Symbol, body: Expr, properties: Property) -> tuple[Symbol, Expr]:
    """The variable with just these properties, and the body in terms of it."""
    symbol, body = ctx.sizes.fit(symbol), ctx.fit(body)
    twin = replace(symbol, properties=properties)
    if twin != symbol and twin in body.free:
        twin = fresh(twin, body.free)
    return twin, substitute(body, {symbol: twin})


def _integral(ctx: Interpreter, head: Syntax, body: Syntax, name: Syntax) -> Expr:
    below, above = head.script(Kind.SUB), head.script(Kind.SUP)
    everywhere = below is not None and above is not None and (below.key, above.key) == ("-\\infty", "\\infty")
    whole = everywhere or (above is None and is_whole_support(below, name))
    if whole and (mean := weighted_mean(ctx, name, body, counting=False)) is not None:
        return mean
    if below is not None and above is not None:
        low, high = ctx.scalar(below), ctx.scalar(above)
    elif below is not None and below.key in _SETS:
        low, high = number(0) if _SETS[below.key] else Negation(INFINITY), INFINITY
    else:
        return linear_functional(ctx, head, name, body, "the limits of the integral are not given as numbers")
    if name.is_bracket:
        raise NotUnderstood(f"the differential of {name.key} is not understood", name.span)
    with binding(ctx, name, None if ctx.knows(name.key) else SCALAR) as (symbol, _):
        integrand = ctx.closed(ctx.value(body))
    if ctx.closed(symbol).shape != SCALAR:
        raise NotUnderstood("only integrals in one dimension are understood", head.span)
    return Integral(*_rebound(ctx, symbol, integrand, Property.NONE), low, high)


def _limit(ctx: Interpreter, head: Syntax, body: Syntax) -> Expr:
    script = head.script(Kind.SUB)
    if script is None or script.text not in ("\\to", "\\downarrow", "\\uparrow"):
        raise NotUnderstood("the limit does not say what tends to what", head.span)
    name, target = script.children
    side = {"\\downarrow": 1, "\\uparrow": -1}.get(script.text, 0)
    if target.kind in (Kind.SUP, Kind.SUB) and target.children[1].key in ("+", "-"):
        side, target = 1 if target.children[1].key == "+" else -1, target.children[0]
    end = ctx.scalar(target)
    with binding(ctx, name, SCALAR) as (symbol, _):
        value = ctx.fit(ctx.value(body))
    symbol = ctx.sizes.fit(symbol)
    if (
        symbol not in value.free
        and ctx.guessed
        or any(name.key in s.shape.rows.letters + s.shape.columns.letters for s in value.free)
    ):
        raise NotUnderstood(f"how the expression depends on {name.key} is not known", head.span)
    # A declared sign says from where the variable comes, unless the limit itself says so.
    return Limit(*_rebound(ctx, symbol, value, Property.NONE if side < 0 else symbol.properties), end, side)


def _optimum(ctx: Interpreter, head: Syntax, body: Syntax) -> Expr:
    script = head.script(Kind.SUB)
    if script is None and (function := _defined_call(ctx, body)) is not None and len(function[2]) == 1:
        script = function[2][0]
    if script is None:
        raise NotUnderstood(f"{head.key} does not name its variable", head.span)
    name, domain, shape, on_sphere = script, None, None, False
    if script.kind is Kind.RELATION:
        name, bound = script.children
        if bound.key in ("0", "\\mathbf{0}") and script.text in _BESIDE_ZERO:
            domain = _BESIDE_ZERO[script.text]
        elif (script.text, bound.key) == ("=", "1") and (unit := _measured_vector(name)) and "arg" not in head.key:
            name, domain, on_sphere = unit, Property.NONZERO, True
        elif script.text == "\\in" and (
            bound.key in _SETS or bound.core.key == "\\mathbb{R}" and bound.kind is Kind.SUP
        ):
            domain = _SETS.get(bound.key, Property.NONE)
            sizes = [] if bound.key in _SETS else [ctx.size(size) for size in split_shape(bound.children[1])]
            shape = Shape(*[*sizes, ONE, ONE][:2])
        else:
            raise NotUnderstood(f"the constraint {script.key} is not understood", script.span)
    with binding(ctx, name, shape) as (symbol, _):
        objective = ctx.scalar(body)
    if ctx.closed(symbol) not in ctx.fit(objective).free:
        raise NotUnderstood(f"how the objective depends on {name.key} is not known", head.span)
    if on_sphere:
        ctx.column(symbol)
        objective = _on_unit_sphere(ctx.fit(objective), ctx.sizes.fit(symbol))
    properties = ctx.sizes.fit(symbol).properties if domain is None else domain
    return Optimum(*_rebound(ctx, symbol, objective, properties), OPTIMA[spelling(head.core)])


def _on_unit_sphere(objective: Expr, x: Symbol) -> Expr:
    """Its value at x scaled to length 1: for a norm or a quadratic form, as the ratio that has a known optimum."""
    scales = {1: Norm(x), 2: multiply(Transpose(x), x)}
    scale = scales.get(_homogeneity(objective, x) or 0)
    return substitute(objective, {x: Quotient(x, Norm(x))}) if scale is None else Quotient(objective, scale)


def _homogeneity(node: Expr, x: Symbol) -> int | None:
    if x not in node.free or node == x:
        return int(node == x)
    match node:
        case Transpose(inner) | Negation(inner) | Norm(inner, weight=None):
            return _homogeneity(inner, x)
        case Power(base, Number(2)):
            return _homogeneity(Product((base, base)), x)
        case Product(factors):
            degrees = [_homogeneity(factor, x) for factor in factors]
            return None if None in degrees else sum(filter(None, degrees))
    return None


def _measured_vector(length: Syntax) -> Syntax | None:
    """The `x` of `\\|x\\|`, `\\|x\\|_2^2` or `x^\\top x`."""
    if length.core.text == "\\|" and all(script.key == "2" for script in filter(None, map(length.script, _SCRIPTS))):
        return length.core.children[0]
    return gram_of(*length.items) if len(length.items) == 2 and is_name(length.items[1]) else None


def _order(d: Syntax) -> int:
    power = d.script(Kind.SUP)
    if power is not None and not (power.text.isdecimal() and 0 < int(power.text) < 10):
        raise NotUnderstood(f"the order of {d.key} is not understood", d.span)
    return 1 if power is None else int(power.text)


def fraction_derivative(ctx: Interpreter, fraction: Syntax, operand: Syntax | None) -> Expr:
    (d, *top), bottom = fraction.children[0].items, fraction.children[1].items
    body = operand if operand is not None else run(top) if top else None
    if body is None or len(bottom) % 2 or not all(map(is_d, bottom[::2])):
        raise NotUnderstood(f"the derivative {fraction.key} is not understood", fraction.span)
    order, names = _order(d), list(bottom[1::2])
    if order > 1 and len(names) == 1 and names[0].kind is Kind.SUP and names[0].children[1].key == str(order):
        names = [names[0].children[0]] * order
    if len(names) != order:
        raise NotUnderstood(f"the orders in {fraction.key} do not agree", fraction.span)
    plain = [name.children[0] if _is_transposed(name) else name.unwrapped for name in names]
    if len({name.key for name in plain}) > 1:
        inner = fraction.with_children(d.core, run([d.core, names[-1]]))
        outer = fraction.with_children(d.core, run([d.core, names[0]]))
        if order != 2:
            raise NotUnderstood("mixed derivatives beyond the second are not understood", fraction.span)
        return fraction_derivative(ctx, outer, Syntax(Kind.APPLY, (inner, body), fraction.span))
    result, by_vector = differentiated(ctx, plain[0], body, order, Firmness.SOFT)
    if by_vector and order == 1:
        turned = _is_transposed(names[0]) and result.shape.is_column
        way = ctx.choose("layout", "", "a gradient is a row", "a Jacobian has one column for each output")
        if turned or way == (1 if result.shape.is_column else 2):
            return Transpose(result)
    return result


def _is_transposed(name: Syntax) -> bool:
    return name.kind is Kind.PRIME or (name.kind is Kind.SUP and name.children[1].key in TRANSPOSES)


def gradient(ctx: Interpreter, head: Syntax, body: Syntax) -> Expr:
    name = head.script(Kind.SUB)
    if name is None and (function := _defined_call(ctx, body)) is not None:
        parameters = function[1]
        name = parameters[0] if len(parameters) == 1 else None
    elif name is None:
        called = structured(ctx, body.unwrapped.items)
        unknown = len(called) == 1 and called[0].kind is Kind.APPLY and is_name(called[0].children[1].unwrapped)
        name = called[0].children[1].unwrapped if unknown else ctx.setting.variable
    if name is None:
        raise NotUnderstood("the gradient does not name its variable", head.span)
    firmness = Firmness.LIKELY if spelling(head.core) == "nabla" else Firmness.SOFT
    return differentiated(ctx, name, body, _order(head), firmness, at_argument=head.script(Kind.SUB) is None)[0]


def _defined_call(ctx: Interpreter, body: Syntax) -> tuple[Syntax, tuple[Syntax, ...], tuple[Syntax, ...]] | None:
    """The head, parameters and arguments, if the body is just a call of a defined function."""
    factors = structured(ctx, body.unwrapped.items)
    head = factors[0].children[0] if factors[0].kind is Kind.APPLY else factors[0]
    entry = ctx.entry(function_key(head)) if len(factors) == 1 else None
    if entry is None or entry.definition is None or (head is factors[0] and ctx.knows(head.key)):
        return None
    parameters = entry.definition.parameters
    arguments = parameters if head is factors[0] else factors[0].children[1].children
    return (head, parameters, arguments) if len(arguments) == len(parameters) else None


def differentiated(
    ctx: Interpreter, name: Syntax, body: Syntax, order: int, firmness: Firmness, at_argument: bool = False
) -> tuple[Expr, bool]:
    """The derivative, and whether its variable is a vector."""
    if (function := _defined_call(ctx, body)) is not None and name.key in [p.key for p in function[1]]:
        head, parameters, arguments = function
        place = [parameter.key for parameter in parameters].index(name.key)
        # Of f at another point, this is the derivative evaluated there; through the variable itself, a chain rule.
        if (
            at_argument
            or not any(node.key == name.key for argument in arguments for node in argument.walk())
            or arguments[place].key == name.key
        ):
            values = [ctx.value(argument) for argument in arguments]
            inner = ctx.fresh("{" + name.key + "}" if is_square_of_name(name) else name.key, values[place].shape)
            entry = ctx.entry(function_key(head))
            assert entry is not None
            value = call(ctx, head, entry, [inner if p == place else v for p, v in enumerate(values)])
            return _derivative(ctx, value, inner, values[place], order, firmness)
    meaning = bare(ctx.value(name)) if index_of(name) is not None else None
    if isinstance(meaning, Entry) and isinstance(meaning.matrix, Symbol) and meaning.row and meaning.column:
        return _by_entry(ctx, meaning.matrix, meaning, ctx.value(body), order), False
    with binding(ctx, name) as (symbol, point):
        value = ctx.value(body)
    return _derivative(ctx, value, symbol, point, order, firmness)


def _derivative(
    ctx: Interpreter, body: Expr, symbol: Symbol, point: Expr, order: int, firmness: Firmness
) -> tuple[Expr, bool]:
    if ctx.is_open(symbol):
        ctx.column(symbol, firmness) if firmness else ctx.closed(symbol)
    body, symbol = ctx.closed(body), ctx.sizes.fit(symbol)
    if symbol not in body.free and ctx.undeclared:
        raise NotUnderstood(f"how the expression depends on {symbol.name} is not known")
    if symbol.shape != SCALAR and body.shape != SCALAR and not (symbol.shape.is_column and body.shape.is_column):
        raise NotUnderstood(f"the derivative of {body.shape} by {symbol.shape} has no agreed layout")
    return derivative(body, symbol, ctx.fit(point), order), symbol.shape.is_column and symbol.shape != SCALAR


def _by_entry(ctx: Interpreter, whole: Symbol, entry: Entry, body: Expr, order: int) -> Expr:
    body, whole = ctx.closed(body), ctx.sizes.fit(whole)
    for _ in range(order):
        full = _derivative(ctx, body, whole, whole, 1, Firmness.SOFT)[0]
        assert isinstance(full, Derivative)
        body = Entry(full, entry.row, entry.column) if body.shape == SCALAR else Entry(full, None, entry.row)
    return body
