"""Expectations, covariances and probabilities: the choice of a method, from exact moments down to sampling."""

from functools import lru_cache, reduce

from derive import tree
from derive.evaluate.chance import designs
from derive.evaluate.chance.conditions import law_of
from derive.evaluate.chance.events import occurrences
from derive.evaluate.chance.exact import Method, attempt
from derive.evaluate.chance.realise import Realisation, finite_guard
from derive.evaluate.chance.stand_ins import LawNeeded
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Covariance, Expectation, LawKind, Probability, Symbol
from numeric.errors import Imprecise, Unsupported
from numeric.probability.polynomials import TERM_BUDGET, Crowded, Guarded, TooLong
from numeric.values import Value, map_entries, multiply, next_level, subtract, transpose
lazy from numeric.probability.sampling import Sampler, quietly

CAPACITIES = (16, 48, 160, 640, 2048)


def average(evaluator: Evaluator, node: Average) -> Value:
    if isinstance(node, Covariance):
        product, first, second = _moments_of_covariance(node)
        means = evaluator.value(first), transpose(evaluator.value(second))
        return subtract(evaluator.value(product), multiply(*means))
    floor = next_level()
    try:
        return exact_average(evaluator, node)
    except Unsupported as error:
        outer = isinstance(error, Guarded) and error.ring.level < floor
        # Smaller sizes give this mean exactly, which is worth more than an estimate here.
        too_long = isinstance(error, TooLong) and not isinstance(node, Probability)
        if is_final(error, evaluator) or outer or too_long or evaluator.arithmetic.symbolic or _prepared(node).given:
            raise
    return _sampled(evaluator, _prepared(node))


def is_final(error: Unsupported, evaluator: Evaluator) -> bool:
    """Whether no other method would fare better."""
    return isinstance(error, Imprecise | LawNeeded) or evaluator.arithmetic.steps_left < 0


@lru_cache(1024)
def _moments_of_covariance(node: Covariance) -> tuple[Expectation, ...]:
    first, second = node.operands[0], node.operands[-1]
    bodies = tree.multiply(first, tree.Transpose(second)), first, second
    return tuple(Expectation((body,), node.over, node.given, node.observed) for body in bodies)


@lru_cache(1024)
def _prepared(node: Average) -> Average:
    """Without idle conditions and symbols, and with each symbol after those that its law mentions."""
    if any(symbol.law is None for symbol in node.over):
        raise Unsupported("an average is taken over a name that has no law")
    if node.given and sum(law_of(symbol).kind is LawKind.ANY for symbol in node.over) < 2:
        node = tree.unconditioned(node)
    mentioned = {symbol for part in node.operands + node.given for symbol in part.free}
    over = sorted((symbol for symbol in node.over if symbol in mentioned), key=lambda symbol: len(symbol.random))
    return type(node)(node.operands, tuple(over), node.given, node.observed)


def exact_average(evaluator: Evaluator, node: Average, absolute: bool = True, terms: int = TERM_BUDGET) -> Value:
    """An expectation or a probability without sampling. Each attempt that fails says what the next one needs."""
    node, floor, capacities = _prepared(node), next_level(), iter(CAPACITIES)
    method = Method(
        next(capacities), terms, absolute, frozenset(s for s in node.over if designs.may_be_design(evaluator, s))
    )
    while True:
        try:
            return attempt(evaluator, node, method)
        except Crowded as crowded:
            if crowded.ring.level < floor:
                raise
            if (capacity := next(capacities, None)) is None:
                raise TooLong from None
            method = method._replace(capacity=capacity)
        except Guarded as refusal:
            if refusal.ring.level < floor:
                raise
            refused = [symbol for symbol in node.over if symbol in refusal.guards and symbol in method.guarded]
            if not refused:
                method = method._replace(enumerated=method.enumerated | refusal.guards)
                continue
            design = _design(evaluator, node, refused[0]) if len(refused) == 1 else None
            method = method._replace(guarded=frozenset(), triangular=design)
        except Unsupported as error:
            finite = frozenset(finite_guard(evaluator, symbol) for symbol in node.over) - {None}
            if (
                is_final(error, evaluator)
                or finite <= method.enumerated
                or (isinstance(error, TooLong) and method.triangular)
            ):
                raise
            method = method._replace(enumerated=finite)


@lru_cache(256)
def _without(node: Average, symbol: Symbol) -> Average:
    return type(node)(node.operands, tuple(other for other in node.over if other != symbol))


def _design(evaluator: Evaluator, node: Average, symbol: Symbol) -> designs.Design | None:
    def given_design(value: Value) -> Value:
        return exact_average(evaluator.bind({symbol: value}), _without(node, symbol))

    found = (
        designs.with_rotations(node, design, given_design) for design in designs.candidates(evaluator, node, symbol)
    )
    return next(filter(None, found), None)


def _sampled(evaluator: Evaluator, node: Average) -> Value:
    sampler = Sampler(evaluator.arithmetic, seed=0)
    with quietly():
        scope = Realisation(evaluator.arithmetic, sampler).scope(evaluator, node.over)
        if not isinstance(node, Probability):
            return map_entries(sampler.mean, scope.value(node.operands[0]))
        surely, possibly = zip(*(occurrences(sampler, scope, event) for event in node.operands), strict=True)
        return sampler.probability(reduce(lambda a, b: a & b, surely), reduce(lambda a, b: a & b, possibly))
