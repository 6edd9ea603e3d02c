"""Translating the nodes that bind a variable."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import mul

from derive import tree
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.moments import average, conditioned, covariance
from derive.prove.rules.noise import bound_noise, row_law
from derive.prove.rules.powers import HALF, power, tidied
from derive.prove.rules.signs import NONNEGATIVE, POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.symbols import declare
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Noise
from derive.tree import Expr, FoldKind, LawKind, OptimumKind, Property, Symbol
lazy from derive.prove.rules import sums
lazy from derive.prove.rules.calculus import derivative
lazy from derive.prove.rules.events import exact_average
lazy from derive.prove.rules.integrals import integral
lazy from derive.prove.rules.limits import limit
lazy from derive.prove.rules.optima import extreme_ratio, optimum, optimum_between
lazy from derive.prove.rules.structure import unit
lazy from derive.prove.rules.sums import infinity
lazy from derive.prove.rules.translate import Translator

_VERBS = (
    (tree.Derivative, "Reading off the derivative"),
    (tree.Average, "Averaging term by term"),
    (tree.Limit, "Passing to the limit"),
    (tree.Optimum, "At the optimum"),
    (tree.Integral, "Integrating"),
    (Expr, "Running through the index"),
)


def bound_value(translator: Translator, node: tree.Binder | tree.Average) -> Matrix:
    world = translator.world
    if isinstance(node, tree.Average):
        value = _average(translator, node)
    else:
        if node.variable == tree.size_symbol(name := node.variable.name) and any(
            name in size.letters for part in tree.walk(node.body) for size in _sizes(part)
        ):
            raise Stuck("a bound variable is the size of a matrix")
        value = _binder(translator, node)
    if not translator.values and not isinstance(node, tree.Probability):
        world.tell(next(verb for kind, verb in _VERBS if isinstance(node, kind)) + ", $#1 = #2$.", node, value)
    return value


def _sizes(node: Expr) -> list[tree.Size]:
    count = getattr(node, "count", None)
    return [*node.shape, count] if isinstance(count, tree.Size) else list(node.shape)


def _binder(translator: Translator, node: tree.Binder) -> Matrix:
    world = translator.world

    def body(value: Scalar | Matrix) -> Matrix:
        return translator.binding({node.variable: world.lift(value) if isinstance(value, Scalar) else value}).value(
            node.body
        )

    match node:
        case tree.Derivative():
            return _derivative(translator, node)
        case tree.Limit():
            return _limit(translator, node)
        case tree.Optimum() if (inside := _optimum_inside(translator, node)) is not None:
            return inside
        case tree.Optimum():
            symbol, count = node.variable, len(world.atoms)
            variable = world.variable(
                (symbol, "optimum", len(world.guards)),
                shape=symbol.shape,
                symmetric=Property.SYMMETRIC in symbol.properties,
            )
            if variable.code >= count:
                declare(world, variable, symbol, symbol.properties)
            with world.guarding(variable.code):
                if (ratio := _ratio_optimum(translator, node, variable)) is not None:
                    return ratio
                return optimum(world, body(variable.value), variable, symbol.properties, node.kind)
    if isinstance(node, tree.Stack):
        return sums.over_size(world, node.count, lambda index: unit(world, node.count, index) * body(index))
    assert isinstance(node, tree.Integral | tree.Fold)
    low, high = _end(translator, node.low), _end(translator, node.high)
    if isinstance(node, tree.Integral):
        return integral(world, low, high, body)
    endless = high == sums.infinity(world)
    if sums.is_infinite(world, low) or (sums.is_infinite(world, high) and not (endless and node.kind is FoldKind.SUM)):
        raise Stuck("only a sum can have an infinite range, and only at its upper end")
    if node.kind is FoldKind.SUM and high - low == -ONE:
        return world.lift(ZERO, node.shape)
    if node.kind is FoldKind.SUM and not endless and (pairs := _over_pairs(translator, node, low, high)) is not None:
        return pairs
    if node.kind is FoldKind.SUM:
        return sums.summation(world, low, high, body)
    if node.kind is not FoldKind.PRODUCT:
        world.need(high - low, NONNEGATIVE)
        total, extreme = sums.summation(world, low, high, body), translator.unknown(node)
        side, inner = 1 if node.kind is FoldKind.MAX else -1, tree.bare(node.body)
        world.squares.append((extreme * (high - low + 1) - total).scalar * side)
        if isinstance(inner, tree.Norm) or (isinstance(inner, tree.Call) and inner.function is tree.Function.ABS):
            squares = sums.summation(world, low, high, lambda index: body(index) * body(index))
            world.squares += [extreme.scalar, (extreme * extreme * (high - low + 1) - squares).scalar * side]
        return extreme
    if (span := (high - low).constant) is not None and 0 <= span < sums.MAX_UNROLLED:
        return reduce(mul, (body(low + at) for at in range(int(span) + 1)))
    if not node.shape.is_scalar:
        raise Stuck("a product of matrices over an index is not understood")
    return world.lift(sums.product(world, low, high, lambda index: body(index).scalar))


def _over_pairs(translator: Translator, node: tree.Fold, low: Scalar, high: Scalar) -> Matrix | None:
    """A double sum whose inner range starts or ends at the outer index."""
    world, inner = translator.world, tree.bare(node.body)
    if not isinstance(inner, tree.Fold) or inner.kind is not FoldKind.SUM or _infinite_side(inner.high):
        return None
    if node.variable not in (*inner.low.free, *inner.high.free) or inner.variable == node.variable:
        return None
    index = world.fresh("index").value
    start, end = (translator.binding({node.variable: index}).value(limit).scalar for limit in (inner.low, inner.high))
    if start - index.scalar in (ZERO, ONE) and end - high in (ZERO, start - index.scalar):
        whole, diagonal = (low, end), start == index.scalar
    elif index.scalar - end in (ZERO, ONE) and low - start in (ZERO, index.scalar - end):
        whole, diagonal = (start, high), end == index.scalar
    else:
        return None

    def body(i: Scalar, j: Scalar) -> Matrix:
        return translator.binding({node.variable: world.lift(i), inner.variable: world.lift(j)}).value(inner.body)

    if (pairs := sums.over_triangle(world, *whole, body)) is None or not diagonal:
        return pairs
    return pairs + sums.summation(world, *whole, lambda i: body(i, i))


def _infinite_side(node: Expr) -> int:
    node = tree.bare(node)
    return 1 if node == tree.INFINITY else -_infinite_side(node.operand) if isinstance(node, tree.Negation) else 0


def _end(translator: Translator, node: Expr) -> Scalar:
    if side := _infinite_side(node):
        return infinity(translator.world) * side
    return translator.tidy(node).scalar


def _logarithms(node: Expr) -> list[Expr]:
    """The arguments of the logarithms that are outside every binder."""
    if node.bound or isinstance(node, Symbol):
        return []
    own = list(node.arguments) if isinstance(node, tree.Call) and node.function is tree.Function.LOG else []
    return own + [
        found
        for child in ((node.body,) if isinstance(node, tree.Named) else node.children)
        for found in _logarithms(child)
    ]


def _optimum_inside(translator: Translator, node: tree.Optimum) -> Matrix | None:
    """Logarithms of linear terms confine the variable to an interval, as in the likelihood of a probability."""
    world, symbol = translator.world, node.variable
    if not symbol.shape.is_scalar or symbol.properties not in (Property.NONE, Property.POSITIVE):
        return None
    arguments = [part for part in _logarithms(node.body) if symbol in part.free]
    if not arguments:
        return None
    variable = world.fresh(symbol)
    declare(world, variable, symbol, symbol.properties)
    inner = translator.binding({symbol: variable.value})
    with world.guarding(variable.code), suppress(Stuck):
        edges = [edge for part in arguments if _is_edge(edge := inner.tidy(part).scalar, variable)]
        for edge in edges:
            world.signs.learn(edge, POSITIVE)
        return optimum_between(world, inner.value(node.body), variable, edges, node.kind) if edges else None
    return None


def _is_edge(value: Scalar, variable: Atom) -> bool:
    """Linear in the variable with numbers for coefficients, so that its sign says nothing about other names."""
    return value.atoms == (variable.code,) and value.linear_in(variable.code) is not None


def _ratio_optimum(translator: Translator, node: tree.Optimum, variable: Atom) -> Matrix | None:
    if (found := tree.ratio_of_forms(node)) is None:
        return None
    world, (top, bottom, rooted) = translator.world, found
    forms = [translator.binding({node.variable: variable.value}).tidy(side) for side in (top, bottom)]
    value = extreme_ratio(world, forms[0], forms[1], variable, node.kind in (OptimumKind.MAX, OptimumKind.SUP))
    return None if value is None else world.lift(power(world, value, Scalar.of(HALF), True) if rooted else value)


def _held_fixed(translator: Translator, node: tree.Derivative) -> dict[Symbol, Matrix]:
    """Observed random symbols whose law mentions the variable: they are the ones outside the derivative."""
    moved = [symbol for symbol in node.body.random if node.variable in symbol.free and symbol != node.variable]
    return {symbol: translator.value(tree.substitute(symbol, {node.variable: node.point})) for symbol in moved}


def _derivative(translator: Translator, node: tree.Derivative) -> Matrix:
    world, point = translator.world, translator.tidy(node.point)
    variable = world.fresh(node.variable, shape=node.variable.shape)
    value = translator.binding({**_held_fixed(translator, node), node.variable: variable.value}).tidy(node.body)
    if not 0 < node.order <= 8:
        raise Stuck("the order of a derivative is above 8")
    for _ in range(node.order):
        value = derivative(world, value, variable, point, tell=not translator.values)
    return substituted(world, value, {variable.code: point}, True)


def _limit(translator: Translator, node: tree.Limit) -> Matrix:
    world, symbol = translator.world, node.variable
    side = _infinite_side(node.target)
    target = None if side else _end(translator, node.target)
    if not symbol.shape.is_scalar or (target is not None and Property.INTEGER in symbol.properties):
        raise Stuck("only a real variable can tend to a finite limit")
    sides = [side or node.side] if side or node.side else [1, -1]
    if Property.NONNEGATIVE in symbol.properties:
        if target is not None and not target and 1 in sides:
            sides = [1]
        else:
            world.need(Scalar.of(side) if target is None else target, POSITIVE)
    variable = world.fresh(symbol)
    declare(world, variable, symbol, symbol.properties)
    value = translator.binding({symbol: variable.value}).value(node.body)
    found = [tidied(world, limit(world, value, variable, target, each)) for each in sides]
    if found[0] != found[-1]:
        raise Stuck("the two sides of a limit differ")
    return found[0]


def drawn(translator: Translator, node: tree.Average, operands: Sequence[Expr]) -> tuple[list[Matrix], list[Noise]]:
    """The operands as functions of independent noises, under the node's conditions."""
    world = translator.world
    if node.given and all(row_law(symbol.law).kind is LawKind.ANY for symbol in (*node.over, *node.random)):
        return _given_arbitrary(translator, node, operands)
    arbitrary = [s for s in (*node.over, *node.random) if row_law(s.law).kind is LawKind.ANY]
    if any(s in node.over for s in arbitrary) and any(s not in node.over for s in arbitrary):
        raise Stuck("symbols of unknown laws may depend on one another")
    if any(
        other in node.over for symbol in node.random if symbol not in node.over for other in symbol.random[:-1]
    ) and any(symbol in part.free for symbol in node.random for part in operands):
        raise Stuck("a symbol is held fixed while one that its law mentions is averaged")
    observed = [translator.value(value) for value in node.observed]
    outside = [translator.values[symbol] for symbol in node.free if symbol in translator.values]
    taken = frozenset().union(*(value.free for value in outside + observed))
    inner, noises = translator, []
    for symbol in sorted(node.over, key=lambda symbol: len(symbol.random)):
        parameters = [inner.tidy(parameter) for parameter in row_law(symbol.law).parameters]
        noise, value = bound_noise(world, symbol, parameters, taken)
        inner = inner.binding({symbol: value})
        noises.append(noise)
    # Under a condition, being defined says nothing about the other values of the noises.
    with world.guarding(*[noise.atom.code for noise in noises if node.given]):
        values = [inner.tidy(part) for part in (*operands, *node.given)]
    for at, seen in enumerate(observed, len(operands)):
        moved = conditioned(world, noises, values[at], seen)
        values = [tidied(world, substituted(world, value, moved, True)) for value in values]
    return values[: len(operands)], noises


def _given_arbitrary(
    translator: Translator, node: tree.Average, operands: Sequence[Expr]
) -> tuple[list[Matrix], list[Noise]]:
    """Symbols of unknown law given others: those take their observed values, and the rest have a new unknown law."""
    seen = {tree.bare(given): translator.tidy(value) for given, value in zip(node.given, node.observed, strict=True)}
    held = sorted((symbol for symbol in node.over if symbol in seen), key=repr)
    if len(held) != len(node.given) or any(part.random and not set(part.random) <= set(node.over) for part in operands):
        raise Stuck("only symbols can be given, if their law is unknown")
    values, noises = {symbol: seen[symbol] for symbol in held}, []
    taken = frozenset().union(*(value.free for value in (*translator.values.values(), *seen.values())))
    for symbol in node.over:
        if symbol not in seen:
            noise, values[symbol] = bound_noise(translator.world, symbol, [seen[s] for s in held], taken, tuple(held))
            noises.append(noise)
    return [translator.binding(values).tidy(part) for part in operands], noises


def _towered(node: tree.Average) -> tree.Average:
    """E[E[x | y]] is E[x], if the outer mean is over all that the condition sees."""
    inner = tree.bare(node.operands[0])
    if (
        isinstance(node, tree.Expectation)
        and isinstance(inner, tree.Expectation)
        and inner.given
        and not node.given
        and inner.given == inner.observed
        and set(inner.random) <= set(node.over) & set(inner.over)
    ):
        return tree.Expectation(inner.operands, inner.over)
    return node


def _through_moments(node: tree.Average) -> Expr | None:
    """The covariance of a conditional mean, or the mean of a conditional covariance, as means that have a tower."""
    inner = tree.bare(node.operands[0])
    if node.given or not isinstance(inner, tree.Average) or not inner.given or isinstance(node, tree.Probability):
        return None
    if isinstance(node, tree.Covariance) == isinstance(inner, tree.Covariance) or any(
        row_law(symbol.law).kind is not LawKind.ANY for symbol in node.over
    ):
        return None
    spread = node if isinstance(node, tree.Covariance) else inner
    first, last = spread.operands[0], spread.operands[-1]
    product, left, right = (
        tree.Expectation((body,), spread.over, spread.given, spread.observed)
        for body in (tree.multiply(first, tree.Transpose(last)), first, last)
    )
    terms = product, tree.multiply(left, tree.Transpose(right))
    return tree.subtract(*(terms if spread is node else (tree.Expectation((term,), node.over) for term in terms)))


def _average(translator: Translator, written: tree.Average) -> Matrix:
    world = translator.world
    if (node := _towered(written)) is not written:
        world.cite(Theorem.TOWER)
    node = tree.unconditioned(node) if node.given else node
    if (moments := _through_moments(node)) is not None:
        return translator.value(moments)
    if world.by_density and (exact := exact_average(translator, node)) is not None:
        return exact
    if isinstance(node, tree.Probability):
        return _probability(translator, node)
    values, noises = drawn(translator, node, node.operands)
    if not translator.values:
        world.tell(
            "The quantity to average is $#1$." if len(values) == 1 else "The two sides are $#1$ and $#2$.", *values
        )
        for noise in noises:
            if noise.kind is LawKind.NORMAL and noise.atom.shape.is_column:
                world.tell(
                    "Here $#1$ has mean zero and covariance $#2$.",
                    noise.atom.value,
                    noise.parameters[0] * noise.parameters[1],
                )
    if isinstance(node, tree.Expectation):
        return average(world, values[0], noises, defined=True)
    return covariance(world, values[0], values[-1], noises, defined=True)


def _probability(translator: Translator, node: tree.Probability) -> Matrix:
    """The atom is P(D ≥ 0); a strict event is the complement of one."""
    world, event = translator.world, tree.bare(node.operands[0])
    if len(node.operands) > 1 or not isinstance(event, tree.Relation) or event.sign not in tree.ORDERS:
        raise Stuck("only the probability of one inequality is understood")
    (left, right), noises = drawn(translator, node, (event.left, event.right))
    margin = left - right if event.sign in (tree.Sign.AT_LEAST, tree.Sign.LESS) else right - left
    if margin:
        margin *= Scalar.of(1 / abs(margin.scalar.number))
    codes = tuple(sorted(noise.atom.code for noise in noises if noise.atom.code in margin.free))
    atom: Atom = world.atom("probability", margin, label=(0, codes))
    atom.free -= set(codes)
    return world.lift(ONE) - atom.value if event.sign in (tree.Sign.LESS, tree.Sign.GREATER) else atom.value
