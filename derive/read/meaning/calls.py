"""A head applied to its operand: built-in functions and operators, densities, and defined or unknown functions."""

from dataclasses import replace

from derive.read import vocabulary
from derive.read.meaning import densities
from derive.read.meaning.calculus import binder_value, fraction_derivative, gradient
from derive.read.meaning.chance import average, law_of_density, law_parts, law_value
from derive.read.meaning.indices import member
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.matrices import matrix_value
from derive.read.meaning.names import arity, call, known, opaque
from derive.read.meaning.runs import average_kind
from derive.read.meaning.sizes import Firmness
from derive.read.scope import call_key, call_template, function_key, is_name
from derive.read.syntax import Kind, Syntax, glued
from derive.read.vocabulary import BINDERS, CORRELATIONS, FUNCTIONS, LETTER_FUNCTIONS, OPERATORS, RECIPROCALS, spelling
from derive.tree import (
    SCALAR,
    Call,
    Expr,
    Function,
    Law,
    LawKind,
    Named,
    Operation,
    Operator,
    Power,
    Quotient,
    Symbol,
    add,
    derivative,
    multiply,
    number,
    zero,
)

ORDER_OF = frozenset(["O", "\\mathcal{O}"])
_ENTROPIES = frozenset(["h", "H", "\\mathbb{H}"])
_DIVERGENCES = frozenset(["kl", "D_{KL}", "D_{\\mathrm{KL}}", "\\mathbb{KL}"])


def apply_value(ctx: Interpreter, syntax: Syntax) -> Expr:
    head, operand, *more = syntax.children
    word = spelling(head.core)
    if head.kind is Kind.FRACTION:
        return fraction_derivative(ctx, head, operand)
    if word in ("nabla", "partial"):
        return gradient(ctx, head, operand)
    if word in BINDERS and not (word in FUNCTIONS and operand.marks):
        return binder_value(ctx, head, operand, more)
    if (meaning := _defined(ctx, head, operand)) is not None:
        return meaning
    if (meaning := _of_law(ctx, syntax)) is not None:
        return meaning
    power = head.script(Kind.SUP)
    if (meaning := _built_in(ctx, head, operand)) is None:
        return _unknown(ctx, head, operand)
    if power is not None and not power.text.isdecimal():
        raise NotUnderstood(f"{head.key} is not understood", head.span)
    return meaning if power is None else Power(ctx.square(meaning), ctx.scalar(power))


def _defined(ctx: Interpreter, head: Syntax, group: Syntax) -> Expr | None:
    if (meaning := known(ctx, call_key(head, group))) is not None:
        return meaning
    if (template := call_template(head, group)) and (entry := ctx.entry(template[0])) is not None:
        return member(ctx, template[0], entry, template[1])
    entry = ctx.entry(function_key(head))
    if entry is None or arity(entry) != len(group.children) or "|" in group.marks:
        return None
    return call(ctx, head, entry, [ctx.value(argument) for argument in group.children])


def _built_in(ctx: Interpreter, head: Syntax, group: Syntax) -> Expr | None:
    word, script, arguments = spelling(head.core), head.script(Kind.SUB), group.children
    if kind := average_kind(ctx, head, group):
        return average(ctx, kind, script, group)
    if word == "\\lambda" and script is not None and spelling(script) in vocabulary.EIGENVALUES:
        matrix = ctx.square(ctx.value(group), Firmness.LIKELY)
        return Operation(vocabulary.EIGENVALUES[spelling(script)], (matrix,))
    if word == "log" and script is not None:
        return Quotient(*(Call(Function.LOG, (ctx.scalar(part),)) for part in (group, script)))
    if script is not None:
        return None
    if word in CORRELATIONS and group.marks == (",",):
        return _correlation(ctx, group)
    if word in OPERATORS:
        return _operation(ctx, OPERATORS[word], group)
    if head.key == "B" and group.marks == (",",):
        a, b = map(ctx.scalar, arguments)
        gammas = [Call(Function.GAMMA, (argument,)) for argument in (a, b, add(a, b))]
        return Named("\\mathrm{B}(#1, #2)", (a, b), Quotient(multiply(*gammas[:2]), gammas[2]))
    function = FUNCTIONS.get(word) or RECIPROCALS.get(word) or LETTER_FUNCTIONS.get(head.key)
    if function is None or (len(arguments) > 1) != (function in (Function.MIN, Function.MAX)):
        return None
    values = tuple(ctx.scalar(argument) for argument in arguments)
    # It may be meant entry by entry, or as a function of a matrix.
    if any(value.shape != SCALAR for value in values):
        raise NotUnderstood(f"{head.key} of a vector or matrix is not understood", head.span)
    result = Call(function, values)
    return Quotient(number(1), result) if word in RECIPROCALS else result


def _correlation(ctx: Interpreter, group: Syntax) -> Expr:
    first, second = group.children
    pairs = (group.with_children(*pair) for pair in ((first, second), (first, first), (second, second)))
    joint, *spreads = (ctx.shaped(average(ctx, "covariance", None, pair), SCALAR) for pair in pairs)
    if joint.shape != SCALAR:
        raise NotUnderstood("a correlation of vectors is not understood", group.span)
    return Quotient(joint, multiply(*(Call(Function.SQRT, (spread,)) for spread in spreads)))


def _operation(ctx: Interpreter, operator: Operator, group: Syntax) -> Expr:
    if operator is Operator.DIAG and group.marks:
        diagonal = matrix_value(ctx, [Syntax(Kind.ROW, (cell,), cell.span) for cell in group.children])
        if not ctx.column(diagonal).shape.is_column:
            raise NotUnderstood("a diagonal of blocks is not understood", group.span)
        return Operation(operator, (ctx.fit(diagonal),))
    operand = ctx.value(group)
    if operator is Operator.VEC:
        ctx.sizes.factorings.append([operand.shape.columns, operand.shape.rows])
    elif operator in (Operator.TRACE, Operator.DETERMINANT):
        operand = ctx.square(operand)
    elif operator is Operator.DIAG and ctx.is_open(operand):
        operand = ctx.column(operand, Firmness.LIKELY)
    return Operation(operator, (operand,))


def _law_of(ctx: Interpreter, syntax: Syntax) -> Law | None:
    """The law that an argument spells, or that it has as a random name."""
    if law_parts(syntax) is not None:
        law: Expr | None = law_value(ctx, syntax)
    else:
        value = ctx.value(syntax) if is_name(syntax) and ctx.knows(syntax.key) else None
        law = value.law if isinstance(value, Symbol) else None
    return law if isinstance(law, Law) else None


def _of_law(ctx: Interpreter, syntax: Syntax) -> Expr | None:
    """A density such as `N(x; m, V)`, an entropy or a divergence."""
    head, group = syntax.children[:2]
    if (found := law_of_density(ctx, syntax)) is not None:
        point = ctx.shaped(ctx.value(found[1]), found[0].shape)
        law = ctx.sizes.fit(found[0])
        if not group.marks:
            if law.kind is not LawKind.NORMAL and not (isinstance(point, Symbol) and point.law == law):
                raise NotUnderstood(f"whether {found[1].key} lies in the support of its law is not known", syntax.span)
            return Named(f"{head.key}(#1)", (point,), densities.density(law, point))
        marks = ", ".join(f"#{place}" for place in range(2, len(law.parameters) + 2))
        return Named(f"{head.key}(#1; {marks})", (point, *law.parameters), densities.density(law, point))
    entropy = head.key in _ENTROPIES and not group.marks
    if not (entropy or (len(group.marks) == 1 and (spelling(head) in _DIVERGENCES or head.key in _DIVERGENCES))):
        return None
    laws = [each for argument in group.children if (each := _law_of(ctx, argument)) is not None]
    if len(laws) != len(group.children) or not ctx.sizes.unify_shapes(laws[0].shape, laws[-1].shape):
        return None
    first, last = ctx.sizes.fit(laws[0]), ctx.sizes.fit(laws[-1])
    draw = replace(ctx.fresh("x", first.shape), law=first)
    return Named(syntax.key, (), densities.entropy(first, draw) if entropy else densities.divergence(first, last, draw))


def _unknown(ctx: Interpreter, head: Syntax, group: Syntax) -> Expr:
    if head.key in ORDER_OF and ctx.choices.get("expansion"):
        return zero(ctx.open_shape())
    if head.kind is Kind.PRIME and not group.marks:
        point = ctx.scalar(group)
        inner = ctx.fresh("t", SCALAR)
        if point.shape != SCALAR:
            raise NotUnderstood(f"{head.key} of a vector is not understood", head.span)
        slot = Syntax(Kind.NAME, (), group.span, "#")
        with ctx.inside(ctx.with_locals({"#": inner})):
            body = ctx.closed(
                apply_value(ctx, Syntax(Kind.APPLY, (head.children[0], group.with_children(slot)), head.span))
            )
        return derivative(body, inner, ctx.fit(point))
    # A density or a conditional is a different function for each list of names; so is one with a bound subscript.
    scripted = any(node.key in ctx.frame.locals or node.key in ctx.frame.shadows for node in head.walk())
    if vocabulary.is_operator(head.core) or scripted or head.core.text in ("p", "q", "P", "\\pi") or "|" in group.marks:
        raise NotUnderstood(f"{call_key(head, group)} is not defined", (head.span[0], group.span[1]))
    slots = [f"#{place}{mark}" for place, mark in enumerate((*group.marks, ""), 1)]
    arguments = [ctx.value(argument) for argument in group.children]
    return opaque(ctx, glued(head.key, "(", *slots, ")"), arguments, f"the function {head.key} is not defined")
