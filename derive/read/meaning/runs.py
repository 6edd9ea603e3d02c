"""Items written side by side: which are operators, calls or factors, and what each operator takes."""

from collections.abc import Sequence

from derive.read import vocabulary
from derive.read.meaning.interpreter import Interpreter, NotUnderstood
from derive.read.meaning.names import CONSTANTS, IDENTITIES, arity
from derive.read.reach import bound_names, is_differential, mentions
from derive.read.scope import call_key, call_template, function_key, index_of, is_indexing, is_name, template_key
from derive.read.syntax import BARE, Kind, Syntax, bracketed, cover, run
from derive.read.vocabulary import AVERAGES, BINDERS, LAWS, LETTER_AVERAGES, LETTER_FUNCTIONS, spelling


def applied(head: Syntax, operand: Syntax, *more: Syntax) -> Syntax:
    return Syntax(Kind.APPLY, (head, operand, *more), cover(head, (operand, *more)[-1]))


def is_d(item: Syntax) -> bool:
    return item.core.text in ("d", "\\partial") and item.script(Kind.SUB) is None


def is_derivative(item: Syntax) -> bool:
    """Whether it is a fraction such as dy/dx."""
    if item.kind is not Kind.FRACTION:
        return False
    top, bottom = (part.items for part in item.children)
    return is_d(top[0]) and (len(bottom) > 1 and is_d(bottom[0]) or top[0].core.text == "\\partial")


def average_kind(ctx: Interpreter, head: Syntax, following: Syntax | None) -> str | None:
    """ "mean", "covariance" or "probability", if the name is that operator here."""
    core = head.core
    kind = AVERAGES.get(spelling(core)) or LETTER_AVERAGES.get(core.text)
    if kind is None or following is None or ctx.knows(function_key(head)):
        return None
    if core.text not in LETTER_AVERAGES:
        return None if ctx.knows(core.text) else kind
    group = following.core
    if kind == "probability":
        return kind if group.is_bracket and group.children[0].kind is Kind.RELATION else None
    if core.marks or core.text == "\\mathbf{E}" and group.text == "[":
        return kind
    stated = ctx.scope.entries.get(core.text)
    if kind == "covariance" or (stated is not None and (stated.declared or group.text != "[")):
        return None
    return kind if group.is_bracket or (group.text == "\\|" and core.text not in ctx.usage.transposed) else None


def structured(ctx: Interpreter, items: Sequence[Syntax]) -> list[Syntax]:
    """The factors and infix signs of a run, with each operator applied to its operand."""
    result: list[Syntax] = []
    rest = _slashed_derivative([part for item in items for part in _as_letters(ctx, item)])
    while rest:
        first, rest = _next_factor(ctx, rest[0], rest[1:])
        result.append(first)
    return result


def _as_letters(ctx: Interpreter, item: Syntax) -> list[Syntax]:
    """The `tr` of `2tr\\lambda` is a product, where `t` and `r` are names."""
    letters = item.text[len("\\mathrm{") : -1] if BARE in item.marks else ""
    if not letters or not all(ctx.knows(letter) or letter in ctx.usage.values for letter in letters):
        return [item]
    if not ctx.choose("word " + letters, "", f"{letters} is a product"):
        return [item]
    return [Syntax(Kind.NAME, (), item.span, letter) for letter in letters]


def _slashed_derivative(items: list[Syntax]) -> list[Syntax]:
    for place, item in enumerate(items[:-2]):
        if item.text == "/" and is_d(items[place + 1]) and is_name(items[place + 2].core):
            start = next((s for s in range(place - 1) if items[s].core.text == items[place + 1].core.text), None)
            if start is not None:
                parts = run(items[start:place]), run(items[place + 1 : place + 3])
                return [*items[:start], Syntax(Kind.FRACTION, parts, cover(*parts), "\\frac"), *items[place + 3 :]]
    return items


def _next_factor(ctx: Interpreter, head: Syntax, rest: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    if not rest or rest[0].kind is Kind.INFIX or head.kind is Kind.INFIX:
        return head, rest
    word, following = spelling(head.core), rest[0]
    if is_derivative(head):
        return _derivative(ctx, head, rest)
    if head.core.kind is not Kind.NAME:
        return head, rest
    if word == "int":
        return _integral(head, rest)
    if word in BINDERS and (head.script(Kind.SUB) is not None or not following.core.marks):
        return _binder(ctx, head, rest)
    if word in ("nabla", "partial"):
        return _derivative(ctx, head, rest)
    average = average_kind(ctx, head, following)
    if average or (vocabulary.is_operator(head.core) and word not in AVERAGES and not ctx.knows(function_key(head))):
        return _operator(ctx, head, rest, average == "mean")
    if following.core.is_bracket and _is_call(ctx, head, following.core):
        return following.with_core(applied(head, following.core)), rest[1:]
    return head, rest


def _starts_operator(ctx: Interpreter, items: Sequence[Syntax]) -> bool:
    following = items[1] if len(items) > 1 else None
    return (
        vocabulary.is_operator(items[0].core) or is_derivative(items[0]) or bool(average_kind(ctx, items[0], following))
    )


def _following_product(ctx: Interpreter, rest: list[Syntax], to_next_operator: bool) -> tuple[Syntax, list[Syntax]]:
    factors: list[Syntax] = []
    while (
        rest and rest[0].kind is not Kind.INFIX and not (factors and to_next_operator and _starts_operator(ctx, rest))
    ):
        first, rest = _next_factor(ctx, rest[0], rest[1:])
        factors.append(first)
    return Syntax(Kind.GROUP, (run(factors),), cover(factors[0], factors[-1]), "{"), rest


def _operator(ctx: Interpreter, head: Syntax, rest: list[Syntax], mean: bool) -> tuple[Syntax, list[Syntax]]:
    following, group = rest[0], rest[0].core
    if not (group.is_bracket or (group.text == "{" and group.kind is Kind.GROUP)):
        operand, after = _following_product(ctx, rest, to_next_operator=True)
        divided = len(after) > 1 and after[0].text == "/" and spelling(head.core) in vocabulary.FUNCTIONS
        if divided and ctx.choose("slash after " + head.key, "", f"{head.key} takes the whole fraction", weak=True):
            operand, after = bracketed(run([*operand.children[0].items, *after[:2]]), "{"), after[2:]
        return applied(head, operand), after
    exponent = following.script(Kind.SUP)
    continued = len(rest) > 1 and (
        rest[1].core.is_bracket or following is not group and not _starts_operator(ctx, rest[1:])
    )
    compound = group.text == "(" and len(group.children) == 1 and not is_name(group.children[0])
    if compound and (following is not group or continued) and (not mean or group.children[0].kind is Kind.SUM):
        inverted = spelling(head.core) in ("tr", "trace") and exponent is not None and exponent.key == "-1"
        inside = f"{head.key} also takes what follows its bracket"
        options = (inside, f"the power is that of the {head.key}") if inverted else ("", inside)
        if ctx.choose(f"reach of {head.key}{following.key}", *options, weak=not inverted) != inverted:
            operand, after = _following_product(ctx, rest, to_next_operator=True)
            return applied(head, operand), after
    return following.with_core(applied(head, group)), rest[1:]


def _derivative(ctx: Interpreter, head: Syntax, rest: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    if head.kind is Kind.FRACTION and len(head.children[0].items) > 1:
        top, bottom = head.children
        if len(top.items) == 2 and rest[0].is_bracket and _is_call(ctx, top.items[1], rest[0]):
            return head.with_children(run([*top.items, rest[0]]), bottom), rest[1:]
        return head, rest
    first, after = _next_factor(ctx, rest[0], rest[1:])
    # A bracket or a call ends the operand of a bare gradient, as in the transposed gradient of J times h.
    called = first.core.kind is Kind.APPLY and not vocabulary.is_operator(first.core.children[0].core)
    bare_function = ctx.knows(function_key(first.core)) and not ctx.knows(first.core.key)
    if (called or bare_function or first.is_bracket) and (head.kind is Kind.NAME or first is not first.core or after):
        more = bool(after) and after[0].kind is not Kind.INFIX or first is not first.core
        transposed = (
            first.kind is Kind.PRIME or first.kind is Kind.SUP and first.children[1].key in vocabulary.TRANSPOSES
        )
        outside_first = (
            transposed or head.kind is Kind.NAME or first.is_bracket and bool(after) and _starts_operator(ctx, after)
        )
        if (
            not more
            or ctx.choose(f"reach of {head.key}{first.key}", "", f"another reach of {head.key}") != outside_first
        ):
            return first.with_core(applied(head, first.core)), after
    elif first.kind is Kind.APPLY and after and ctx.choose(f"reach of {head.key}", "", f"{head.key} takes {first.key}"):
        return applied(head, first), after
    operand, after = _following_product(ctx, rest, to_next_operator=False)
    return applied(head, operand), after


def _binder(ctx: Interpreter, head: Syntax, rest: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    keys = {name.key for name in bound_names(head)}
    end = len(rest)
    for place in range(1, len(rest)):
        divides = rest[place].kind is Kind.INFIX or spelling(rest[place].core) in BINDERS
        if keys and divides and rest[place - 1].kind is not Kind.INFIX:
            inner = any(spelling(item.core) in BINDERS for item in rest[:place])
            if not inner and not vocabulary.is_operator(rest[place - 1].core) and not mentions(run(rest[place:]), keys):
                end = place
                break
    if spelling(head.core) == "prod" and keys and not ctx.scope.has_declarations:
        last = max((place for place, item in enumerate(rest[:end], 1) if mentions(item, keys)), default=end)
        closed = rest[last - 1].is_bracket or rest[last - 1].kind is Kind.FRACTION
        if last < end and closed and ctx.choose("reach of products", "", "a product ends with its last indexed factor"):
            end = last
    return applied(head, bracketed(run(rest[:end]), "{")), rest[end:]


def _integral(head: Syntax, rest: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    waiting = 1
    for place, item in enumerate(rest[:-1]):
        waiting += spelling(item.core) == "int"
        # A plain d among the factors is a differential only if nothing later can be.
        later = sum(map(is_differential, rest[place + 1 : -1]))
        if is_differential(item) and (item.marks or later < waiting):
            waiting -= 1
            if not waiting:
                body = run(rest[:place]) if place else Syntax(Kind.NUMBER, (), item.span, "1")
                return applied(head, bracketed(body, "{"), rest[place + 1]), rest[place + 2 :]
    top = rest[0].children[0].items if rest[0].kind is Kind.FRACTION else ()
    if len(top) > 1 and is_differential(top[-2]):
        above = run(top[:-2]) if top[:-2] else Syntax(Kind.NUMBER, (), top[0].span, "1")
        return applied(head, bracketed(rest[0].with_children(above, rest[0].children[1]), "{"), top[-1]), rest[1:]
    raise NotUnderstood("the integral has no differential", head.span)


def _is_call(ctx: Interpreter, head: Syntax, group: Syntax) -> bool:
    key, argument = head.key, group.children[0]
    template = call_template(head, group)
    if ctx.knows(call_key(head, group)) or (template is not None and ctx.knows(template[0])):
        return True
    function = ctx.entry(function_key(head))
    if function is not None and arity(function) == len(group.children):
        declared_value = (stated := ctx.scope.entries.get(key)) is not None and stated.definition is None
        return not (declared_value and ctx.choose("call " + key, "", f"{key} is a factor", weak=True))
    if head.kind is Kind.PRIME:
        core = head.core
        return ctx.knows(function_key(core)) or (
            core.key in vocabulary.FUNCTION_LETTERS and core.key not in ctx.usage.values
        )
    if head.kind is Kind.SUP and head.children[1].key == "-1" and not ctx.knows((base := head.children[0]).key):
        return ctx.knows(function_key(base)) or base.key in ("f", "g", "h")
    if not is_name(head) and not (head.kind is Kind.SUP and spelling(head.core) in LAWS and group.marks):
        return False
    if group.marks or argument.kind is Kind.RELATION:
        return True
    script = head.script(Kind.SUB)
    if head.core.text == "\\lambda" and script is not None and spelling(script) in vocabulary.EIGENVALUES:
        return not ctx.knows(key)
    stated = ctx.scope.entries.get(key)
    if stated is None and (index := index_of(head)) is not None and is_indexing(index):
        stated = ctx.scope.entries.get(template_key(head)) or ctx.scope.entries.get(head.children[0].key)
    if key in ctx.frame.locals or key in ctx.frame.shadows or (stated is not None and stated.declared):
        return False
    if key in LETTER_FUNCTIONS and stated is None and key not in ctx.usage.values:
        return True
    lone = is_name(argument) or argument.kind is Kind.NUMBER
    if lone and key not in CONSTANTS or head.core.text.startswith("\\mathrm"):
        return stated is None or stated.definition is None or not ctx.choose("call " + key, "", f"{key} is a factor")
    return not (stated is not None or key in ctx.usage.values or key in CONSTANTS or head.core.text in IDENTITIES)
