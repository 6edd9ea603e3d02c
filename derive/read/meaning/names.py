"""Names: declared, defined, built in, indexed, or guessed from how they are used."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from derive.read import vocabulary
from derive.read.meaning.interpreter import Frame, Interpreter, NotUnderstood
from derive.read.meaning.sizes import Firmness, is_unknown, scalar_properties
from derive.read.scope import Definition, Entry, function_key, is_model_body, is_name, is_square_of_name, names_in
from derive.read.syntax import Kind, Syntax
from derive.tree import (
    INFINITY,
    ONE,
    PI,
    SCALAR,
    Call,
    E,
    Expr,
    Filled,
    Function,
    Identity,
    Law,
    LawKind,
    Named,
    Opaque,
    Power,
    Property,
    Rows,
    Shape,
    ShapeError,
    Symbol,
    number,
    size_symbol,
    substitute,
)

IDENTITIES = frozenset(["I", "\\mathbf{I}", "\\mathbb{I}", "\\mathrm{Id}"])
FILLINGS = {"\\mathbf{0}": 0, "\\mathbf{1}": 1, "\\mathbb{1}": 1, "\\vec{0}": 0, "\\vec{1}": 1}
CONSTANTS = {"e": E, "\\pi": PI, "\\infty": INFINITY}
_COMMANDS = re.compile(r"\\mathrm\{[^{}]*\}|\\[a-zA-Z]+")
_ACCENT = re.compile(r"\\(?:hat|tilde|bar|check)\{(.*)\}")


def known(ctx: Interpreter, key: str) -> Expr | None:
    """The meaning of a key that is bound, declared or defined."""
    frame = ctx.frame
    for table in (frame.locals, frame.shadows):
        if key in table:
            return ctx.fit(table[key])
    indices = {name: value for name, value in frame.locals.items() if name in _COMMANDS.sub("", key)[1:]}
    if indices and (entry := ctx.entry(key)) is not None and entry.definition is not None:
        # Its definition, as that of a_{ij}, is for every value of the indices in its name.
        return _meaning(ctx, key, entry, indices)
    if not frame.shadows and key in ctx.scope.meanings:
        return ctx.scope.meanings[key]
    if key not in frame.meanings:
        before = ctx.assumed
        if (entry := ctx.entry(key)) is None:
            return None
        frame.meanings[key] = meaning = _meaning(ctx, key, entry)
        if before == ctx.assumed and not frame.shadows and not any(is_unknown(s.name) for s in meaning.free):
            ctx.scope.meanings[key] = meaning
    else:
        ctx.assumed += 1
    return ctx.fit(frame.meanings[key])


def _meaning(ctx: Interpreter, key: str, entry: Entry, indices: Mapping[str, Expr] = frozendict()) -> Expr:
    if entry.value is not None:
        return entry.value
    definition = entry.definition
    if definition is None:
        return variable(ctx, key, entry)
    if definition.triggers is not None:
        ctx.assumed += 1
    if key in ctx.setting.dormant and not ctx.choose("premises", "", "with the earlier premises"):
        return variable(ctx, key, entry)
    frame = ctx.root if is_model(ctx, entry) else ctx.frame
    with ctx.inside(frame._replace(locals=indices)), ctx.unfold(key):
        body = ctx.value(definition.body)
    if entry.sizes is not None or entry.form:
        body = ctx.shaped(body, shape_of(ctx, key, entry))
    return Named(key, (), ctx.fit(body))


def is_model(ctx: Interpreter, entry: Entry) -> bool:
    """Whether it is like `y = X\\beta + \\varepsilon`: data, which stay fixed when the parameter varies."""
    definition = entry.definition
    if entry.declared or definition is None or definition.body.kind is not Kind.SUM:
        return False
    last = ctx.scope.entries.get(definition.body.children[-1].key, Entry())
    return last.definition is None and (
        is_model_body(definition) or (last.law is not None and not definition.parameters)
    )


def variable(ctx: Interpreter, key: str, entry: Entry | None = None) -> Symbol:
    """The symbol for a name that has no definition."""
    if key not in ctx.symbols:
        if entry is None:
            ctx.guessed.add(key)
        entry = entry or Entry()
        if not entry.declared and not entry.law and entry.sizes in (None, ()) and key in ctx.usage.sizes:
            ctx.size_letters.add(key)
            ctx.symbols[key] = size_symbol(key)
        else:
            shape, law = (
                shaped_law(ctx, key, entry) if ctx.random_matters or entry.declared else _lawless(ctx, key, entry)
            )
            properties = scalar_properties(entry.properties) if shape == SCALAR else entry.properties
            ctx.symbols[key] = Symbol(key, shape, properties, law)
    return ctx.sizes.fit(ctx.symbols[key])


def _lawless(ctx: Interpreter, key: str, entry: Entry) -> tuple[Shape, Expr | None]:
    """In plain algebra a law says no more than a shape, unless it also bounds the values."""
    try:
        shape, law = shaped_law(ctx, key, entry)
    except ShapeError, NotUnderstood:
        return shape_of(ctx, key, entry), None
    kind = law.law.kind if isinstance(law, Rows) else law.kind if isinstance(law, Law) else None
    return shape, None if kind in (LawKind.NORMAL, LawKind.MATRIX_NORMAL, LawKind.MOMENTS, LawKind.ANY) else law


def shaped_law(ctx: Interpreter, key: str, entry: Entry) -> tuple[Shape, Expr | None]:
    if entry.law is None or entry.law.text == LawKind.ANY:
        shape = shape_of(ctx, key, entry)
        random = entry.law is not None or (not entry.declared and _seems_random(ctx, key))
        return shape, Law(LawKind.ANY, (Filled(0, shape),)) if random else None
    with ctx.inside(ctx.root), ctx.unfold(key):
        law = ctx.value(Syntax(Kind.LAW, (entry.law,), entry.law.span, "of"))
    if entry.sizes is not None or entry.form or not entry.declared:
        shape = shape_of(ctx, key, entry)
        if not ctx.sizes.unify_shapes(shape, law.shape) and entry.sizes is not None:
            raise ShapeError(f"{key} is {shape} and its law is {ctx.fit(law).shape}")
    law = ctx.fit(law)
    return law.shape, law


def _seems_random(ctx: Interpreter, key: str) -> bool:
    """Whether it is averaged somewhere. A parameter of a law stays fixed even so, as in `E(\\mu) = \\mu`."""
    estimate = ctx.averaging > 0 and key.startswith("\\hat")
    return (estimate or key in ctx.usage.random) and key not in ctx.scope.parameters()


def shape_of(ctx: Interpreter, key: str, entry: Entry) -> Shape:
    if entry.sizes is not None:
        return Shape(*[*map(ctx.size, entry.sizes), ONE, ONE][:2])
    form = entry.form or _guess_form(ctx, key)
    if vocabulary.needs_square(entry.properties) and form != "scalar":
        size = ctx.sizes.new(Firmness.LIKELY if form else Firmness.SOFT)
        return Shape(size, size)
    match form:
        case "scalar":
            return SCALAR
        case "vector":
            return Shape(ctx.sizes.new(Firmness.FIRM), ONE)
        case "row":
            return Shape(ONE, ctx.sizes.new(Firmness.FIRM))
        case "square":
            size = ctx.sizes.new(Firmness.FIRM)
            return Shape(size, size)
        case "matrix":
            return Shape(ctx.sizes.new(Firmness.FIRM), ctx.sizes.new(Firmness.LIKELY))
        case "capital":
            return ctx.open_shape(Firmness.LIKELY)
    return ctx.open_shape()


def _guess_form(ctx: Interpreter, key: str) -> str:
    usage, capital = ctx.usage, vocabulary.is_capital(key)
    relatives = [key]
    if accent := _ACCENT.match(key):
        relatives.append(accent[1])
    if vocabulary.is_bold(key) or any(relative in usage.transposed for relative in relatives):
        return "matrix" if capital else "row" if ctx.choose("rows", "", "the vectors are rows", weak=True) else "vector"
    if key in usage.scalars or key in usage.sizes:
        return "scalar"
    if capital and key in usage.random and not usage.transposed:
        return "scalar"
    if capital:
        return "scalar" if ctx.choose("capitals", "", "the capital letters are scalars", weak=True) else "capital"
    return "scalar" if ctx.choices.get("scalar " + key) else ""


def built_in(ctx: Interpreter, name: Syntax) -> Expr | None:
    key = name.key
    if key in CONSTANTS and (key != "e" or key not in ctx.setting.usage.ready().transposed):
        return CONSTANTS[key]
    unit = FILLINGS.get(key) == 1 and not ctx.scope.has_declarations
    if key in IDENTITIES or (unit and ctx.choose("one", "", f"{key} is the identity", weak=True)):
        return Identity(ctx.sizes.new(Firmness.IMPLIED))
    if key in FILLINGS:
        columns = ONE if FILLINGS[key] else ctx.sizes.new(Firmness.SOFT)
        return Filled(FILLINGS[key], Shape(ctx.sizes.new(Firmness.IMPLIED), columns))
    if name.kind is not Kind.SUB:
        return None
    base, script = name.children
    filling = FILLINGS.get(base.key, {"0": 0, "1": 1}.get(base.key))
    if filling is None and base.key not in IDENTITIES:
        return None
    parts = [part for part in script.listed for part in split_shape(part)]
    if len(parts) == 1 and filling == 0 and len(script.items) == 2:
        parts = list(script.items)
    sizes = [ctx.size(part) for part in parts]
    return Identity(sizes[0]) if filling is None else Filled(filling, Shape(*[*sizes, ONE][:2]))


def split_shape(syntax: Syntax) -> list[Syntax]:
    """The sizes in `n \\times d`, where each may be a sum with no brackets."""
    terms = syntax.children if syntax.kind is Kind.SUM else (syntax,)
    for place, term in enumerate(terms):
        for cut, item in enumerate(term.items):
            if item.text == "\\times":
                rows = (*terms[:place], Syntax(Kind.RUN, term.items[:cut], term.span))
                columns = (Syntax(Kind.RUN, term.items[cut + 1 :], term.span), *terms[place + 1 :])
                return [Syntax(Kind.SUM, rows, syntax.span), Syntax(Kind.SUM, columns, syntax.span)]
    return [syntax]


def other_font(ctx: Interpreter, key: str) -> str | None:
    """The bold name for a plain one and the reverse, where the author may have meant the same thing."""
    twin = vocabulary.plain(key) if vocabulary.is_bold(key) else vocabulary.bold(key)
    related = twin != key and (ctx.knows(twin) or (twin in ctx.usage.values and vocabulary.is_bold(twin)))
    return twin if related and ctx.choose("fonts", "", "bold and plain letters are the same names") else None


@contextmanager
def binding(ctx: Interpreter, name: Syntax, shape: Shape | None = None) -> Iterator[tuple[Symbol, Expr]]:
    """Makes a name a bound variable. Gives its symbol, and what the name means outside.

    Where it can, it binds the name's own symbol, so that definitions which mention the name vary with it.
    """
    if is_square_of_name(name) and not ctx.knows(name.key):
        root = name.children[0]
        outer: Expr = Power(ctx.scalar(root), number(2))
        square = replace(ctx.fresh("{" + name.key + "}", SCALAR), properties=Property.POSITIVE)
        with ctx.inside(ctx.with_shadows({name.key: square, root.key: Call(Function.SQRT, (square,))})):
            yield square, outer
        return
    if not (is_name(name) or is_square_of_name(name)):
        raise NotUnderstood(f"{name.key} is not a variable", name.span)
    outer = ctx.value(name)
    fits = shape is None or ctx.sizes.unify_shapes(outer.shape, shape)
    outer = ctx.fit(outer)
    if not fits and isinstance(outer, Symbol) and name.key not in ctx.guessed and name.key not in ctx.inferred:
        raise ShapeError(f"the argument {name.key} is {outer.shape}, not {shape}")
    if fits and isinstance(outer, Symbol) and outer.law is None and not _held_by_model(ctx, name.key):
        yield outer, outer
        return
    symbol = ctx.fresh(name.key, outer.shape if shape is None else shape)
    with ctx.inside(ctx.with_shadows({name.key: symbol})):
        yield symbol, outer


def _held_by_model(ctx: Interpreter, key: str) -> bool:
    """Whether data depend on the name. In plain algebra they stay fixed while it varies."""
    inferred = [entry for entry in ctx.scope.entries.values() if not entry.declared]
    sources = [entry.definition.body for entry in inferred if entry.definition and is_model(ctx, entry)]
    sources += [entry.law for entry in inferred if entry.law and not ctx.random_matters]
    return any(name.key == key for source in sources for name in names_in(source))


def call(ctx: Interpreter, head: Syntax, entry: Entry, arguments: Sequence[Expr]) -> Expr:
    """A defined function at the given arguments."""
    pattern = head.key + "(" + ", ".join(f"#{place}" for place in range(1, len(arguments) + 1)) + ")"
    if isinstance(entry.value, Named):
        generic, parameters = entry.value, entry.value.arguments
    else:
        assert entry.definition is not None
        with ctx.inside(ctx.frame._replace(locals={})), ctx.unfold(function_key(head)):
            parameters, body = _body_at(ctx, entry, entry.definition, arguments, ())
        generic = Named(pattern, tuple(map(ctx.fit, parameters)), ctx.fit(body))
        ctx.functions.setdefault(pattern, generic)
    values = {p: ctx.fit(a) for p, a in zip(generic.arguments, arguments, strict=True) if isinstance(p, Symbol)}
    if not entry.declared and (idle := [p for p, a in values.items() if p != a and p not in generic.body.free]):
        raise NotUnderstood(f"how {head.key} depends on {idle[0].name} is not known", head.span)
    return substitute(generic, values)


def _body_at(
    ctx: Interpreter, entry: Entry, definition: Definition, arguments: Sequence[Expr], bound: tuple[Expr, ...]
) -> tuple[tuple[Expr, ...], Expr]:
    if len(bound) == len(arguments):
        return bound, ctx.value(definition.body)
    parameter, argument = definition.parameters[len(bound)], ctx.fit(arguments[len(bound)])
    if not entry.declared and argument.random and ctx.value(parameter).random:
        # A function of a random variable, such as a variance, must see the argument inside its averages.
        with ctx.inside(Frame({}, {**ctx.frame.shadows, parameter.key: argument}, {})):
            return _body_at(ctx, entry, definition, arguments, (*bound, Named("#1", (argument,), argument)))
    with binding(ctx, parameter, argument.shape) as (symbol, _):
        return _body_at(ctx, entry, definition, arguments, (*bound, symbol))


def arity(entry: Entry) -> int:
    if isinstance(entry.value, Named):
        return len(entry.value.arguments)
    return len(entry.definition.parameters) if entry.definition else 0


def opaque(ctx: Interpreter, name: str, arguments: Sequence[Expr], reason: str) -> Expr:
    ctx.assumed += 1
    ctx.obstacles.setdefault(name, reason)
    if name not in ctx.opaque_shapes:
        ctx.opaque_shapes[name] = ctx.open_shape()
    return ctx.fit(Opaque(name, tuple(arguments), ctx.opaque_shapes[name]))


def opaque_term(ctx: Interpreter, syntax: Syntax, reason: str) -> Expr:
    """An unknown function of every name that is written in the term, indices included."""
    return opaque(ctx, syntax.key, written_values(ctx, syntax), reason)


def written_values(ctx: Interpreter, syntax: Syntax) -> list[Expr]:
    arguments: dict[str, Expr] = {}
    for node in syntax.walk():
        if is_name(node) and node.key not in arguments and not vocabulary.is_operator(node.core):
            try:
                arguments[node.key] = ctx.value(node)
            except NotUnderstood, ShapeError:
                continue
    return [argument for argument in arguments.values() if not isinstance(argument, Identity | Filled)]
