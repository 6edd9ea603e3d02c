"""The rule for integrals. The tree shows the quadrature where the integrand has kinks and separate bumps."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import combinations, pairwise

from flint import fmpq

from derive import tree
from derive.evaluate.degree import degree, symbols_of
from derive.tree import Expr, Function, Integral, Symbol, constant_value, walk
from numeric.arithmetic import Arithmetic
from numeric.differentiation import settle_root
from numeric.errors import Undefined, Unsupported
from numeric.landmarks import End, grid, rational, roots
from numeric.limits import is_obstacle
from numeric.quadrature import SLOW, integrate, integrate_polynomial
from numeric.values import ONE, ZERO, Dual, Scalar, Value, add, divide, is_zero, multiply
lazy from derive.evaluate.evaluator import Evaluator
lazy from numeric.oscillation import integrate_oscillating

MAX_EXACT_DEGREE = 40
MAX_FEATURES = 60
NESTED_DIGITS = 11

Probe = Callable[[Scalar], Value]


def integral(evaluator: Evaluator, node: Integral) -> Value:
    arithmetic, function = evaluator.arithmetic, evaluator.function_of(node.variable, node.body)
    low, high = evaluator.extended(node.low), evaluator.extended(node.high)
    if type(low) is not float and type(high) is not float:
        bound = degree(node.body, frozenset((node.variable,)))
        if bound is not None and bound <= MAX_EXACT_DEGREE:
            return integrate_polynomial(function, bound, low, high)
    elif type(low) is type(high) and low == high:
        raise Undefined("both limits of an integral are the same infinity")
    if arithmetic.symbolic:
        raise Unsupported("this integral is not a rational function of the entries")
    backwards = (type(low) is float and low > 0) or (type(high) is float and high < 0)
    start, stop = (None if type(end) is float else end for end in ((high, low) if backwards else (low, high)))
    if any(type(part) is Integral and node.variable in symbols_of(part) for part in walk(node.body)):
        arithmetic.digits = min(arithmetic.digits, NESTED_DIGITS)
    features = _Features(node.variable)
    features.collect(evaluator, node.body, False)
    if len(features.kinks) + len(features.bumps) > MAX_FEATURES:
        raise Unsupported("an integrand has too many kinks and peaks")
    ends = [None if end is None else rational(end) for end in (start, stop)]
    if ends[0] is not None and ends[1] is not None and ends[0] > ends[1]:
        ends.reverse()
    breaks = list(_breaks(features.kinks, *ends))
    integrand = (lambda x: -function(x)) if backwards else function
    plain = partial(integrate, arithmetic, integrand, breaks=breaks, parts=features.bumps)
    try:
        return plain(start, stop)
    except Unsupported as error:
        if not is_obstacle(error) or not features.phases or breaks or (start is not None and stop is not None):
            raise
    return _oscillating(arithmetic, integrand, features.phases[0], plain, (start, stop))


def _oscillating(
    arithmetic: Arithmetic,
    integrand: Probe,
    phase: Probe,
    plain: Callable[[Scalar, Scalar], Value],
    ends: tuple[Scalar | None, Scalar | None],
) -> Value:
    frequency = phase(ONE) - phase(ZERO)
    if type(frequency) is Dual or is_zero(frequency):
        raise Unsupported(SLOW)
    half_period = divide(arithmetic.pi(), arithmetic.function("abs", frequency))
    middle = next(end for end in (*ends, ZERO) if end is not None)
    tails = [
        multiply(side, integrate_oscillating(arithmetic, integrand, middle, side * half_period, plain))
        for side, end in zip((-ONE, ONE), ends, strict=True)
        if end is None
    ]
    return reduce(add, tails)


def _breaks(kinks: list[Probe], low: End, high: End) -> Iterator[Scalar]:
    """Inner kinks come first, and the search for the next crowds around them."""
    known: set[fmpq] = set()
    for kink in kinks:
        points = sorted(known.union(*(grid(a, b, 32) for a, b in pairwise([low, *sorted(known), high]))))
        for place in roots(kink, points):
            known.add(place)
            # A jump that moves with a parameter adds to the derivative by that parameter.
            yield settle_root(kink, place)


class _Features:
    """Of an integrand: functions that vanish at its kinks, terms that may hide a narrow peak, and phases of waves."""

    def __init__(self, variable: Symbol) -> None:
        self.variable = variable
        self.kinks: list[Probe] = []
        self.bumps: list[Probe] = []
        self.phases: list[Probe] = []
        self.seen: set[tuple[Evaluator, Expr, bool]] = set()

    def collect(self, scope: Evaluator, node: Expr, added: bool) -> None:
        if self.variable not in symbols_of(node) or (scope, node, added) in self.seen:
            return
        self.seen.add((scope, node, added))
        if isinstance(node, tree.Fold):
            self._collect_terms(scope, node)
        elif not node.bound and not isinstance(node, Symbol):
            for child in (node.body,) if isinstance(node, tree.Named) else node.children:
                self.collect(scope, child, added or isinstance(node, tree.Sum | tree.Blocks))
            self.kinks += [scope.function_of(self.variable, kink) for kink in _kinks(node)]
            if isinstance(node, tree.Call) and node.function in (Function.SIN, Function.COS):
                self.phases += [scope.function_of(self.variable, node.arguments[0])] * self._is_linear(
                    node.arguments[0]
                )
            if added and self._may_peak(node):
                self.bumps.append(scope.function_of(self.variable, node))
        elif isinstance(node, tree.Derivative) and node.point == self.variable:
            self.collect(scope, tree.substitute(node.body, {node.variable: node.point}), added)

    def _collect_terms(self, scope: Evaluator, node: tree.Fold) -> None:
        if self.variable in symbols_of(node.low) | symbols_of(node.high):
            return
        if type(scope.extended(node.low)) is not float and type(scope.extended(node.high)) is not float:
            for k in range(scope.integer(node.low), scope.integer(node.high) + 1)[: MAX_FEATURES + 1]:
                self.collect(scope.bind({node.variable: fmpq(k)}), node.body, True)

    def _is_linear(self, node: Expr) -> bool:
        return degree(node, frozenset((self.variable,))) == 1

    def _may_peak(self, node: Expr) -> bool:
        match node:
            case tree.Call(Function.EXP):
                return True
            case tree.Quotient(_, denominator):
                return self.variable in symbols_of(denominator)
            case tree.Power(_, exponent):
                return (value := constant_value(exponent)) is None or value < 0
        return False


def _kinks(node: Expr) -> list[Expr]:
    match node:
        case tree.Call(Function.ABS | Function.SIGN, (argument,)):
            return [argument]
        case tree.Call(Function.MIN | Function.MAX, arguments):
            return [tree.subtract(a, b) for a, b in combinations(arguments, 2)]
        case tree.Call(Function.FLOOR, (argument,)):
            return [tree.Call(Function.SIN, (tree.multiply(tree.PI, argument),))]
        case tree.Norm(operand) if operand.shape.is_scalar:
            return [operand]
    return []
