"""One attempt at an average in a ring of random scalars, outcome by outcome for the symbols that are enumerated."""

from collections.abc import Hashable
from math import prod
from typing import NamedTuple

from flint import fmpq

from derive.evaluate.chance.events import indicator
from derive.evaluate.chance.likelihoods import likelihood, observations
from derive.evaluate.chance.realise import Realisation, finite_guard
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Probability, Relation, Symbol, bare
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.probability.finite import FiniteLaw
from numeric.probability.gaussian import conditioning
from numeric.probability.laws import Binomial, ScalarLaw
from numeric.probability.means import mean
from numeric.probability.noise import Noise, Ring
from numeric.values import ONE, ZERO, Scalar, Value, add, as_integer, divide, entries, is_zero, map_entries, sign
lazy from derive.evaluate.chance.designs import Design

MAX_OUTCOMES = 1024
OUTCOME_STEPS = 12


class Method(NamedTuple):
    capacity: int
    terms: int
    absolute: bool
    guarded: frozenset[Symbol]  # Gaussian designs, as long as they may turn out to need Bartlett's decomposition
    enumerated: frozenset[Hashable] = frozenset()
    triangular: Design | None = None


class _Branch:
    """A ring in which the enumerated variables take the outcomes that `path` numbers."""

    def __init__(self, ring: Ring, enumerated: frozenset[Hashable], path: list[int]) -> None:
        self.ring, self.enumerated, self.path, self.owns = ring, enumerated, path, ring.owns
        self.weight: Scalar = ONE
        self.options: list[int] = []

    def _pick(self, options: int) -> int:
        self.options.append(options)
        if prod(self.options) > MAX_OUTCOMES:
            raise Unsupported(f"there are more than {MAX_OUTCOMES} outcomes to add up")
        return self.path[len(self.options) - 1] if len(self.options) <= len(self.path) else 0

    def uniform(self, options: int) -> int:
        self.weight = self.weight * fmpq(1, options)
        return self._pick(options)

    def draw(self, law: ScalarLaw, guard: Hashable = None) -> Scalar:
        if guard not in self.enumerated or not isinstance(law, Binomial):
            return self.ring.draw(law, guard)
        if (trials := as_integer(law.trials)) is None:
            raise Unsupported("a number of trials is not known")
        count = self._pick(trials + 1)
        self.weight = self.weight * law.mass(trials, count)
        return fmpq(count)

    def draw_vector(self, law: FiniteLaw, guard: Hashable) -> list[Scalar]:
        if guard not in self.enumerated:
            return self.ring.draw_vector(law, guard)
        chance, vector = law.outcomes[self._pick(len(law.outcomes))]
        self.weight = self.weight * chance
        return vector

    def next_path(self) -> list[int] | None:
        path = self.path + [0] * (len(self.options) - len(self.path))
        while path and path[-1] + 1 == self.options[len(path) - 1]:
            path.pop()
        return [*path[:-1], path[-1] + 1] if path else None


def attempt(evaluator: Evaluator, node: Average, method: Method) -> Value:
    """`node` is an expectation or a probability, with its symbols in the order of their dependence."""
    total, mass = None, ZERO
    seen = {symbol: evaluator.value(value) for symbol, value in observations(node).items()} if node.given else {}
    path: list[int] | None = []
    while path is not None:
        evaluator.arithmetic.spend(OUTCOME_STEPS)
        ring = Ring(evaluator.arithmetic, method.capacity, method.terms)
        branch = _Branch(ring, method.enumerated, path)
        realisation, outer, symbols = Realisation(ring.arithmetic, branch, method.guarded), evaluator, node.over
        if design := method.triangular:
            outer = evaluator.bind(
                {design.symbol: design.triangle(realisation, branch.uniform(len(design.rotations) or 1))}
            )
            symbols = tuple(symbol for symbol in symbols if symbol != design.symbol)
        scope = realisation.scope(outer, symbols, seen)
        weight = branch.weight
        if node.given and not is_zero(weight):
            branch.weight = prod((likelihood(scope, *observation) for observation in seen.items()), start=weight)
            scope, weight = _conditioned(evaluator, scope, node, branch)
        if not is_zero(weight):
            if isinstance(node, Probability):
                value = prod((indicator(ring, scope, event) for event in node.operands), start=ONE)
            else:
                value = scope.value(node.operands[0])
            part = _weighted_mean(ring, value, weight, method.absolute)
            total = part if total is None else add(total, part)
            mass = mass + mean(ring, weight) if node.given else mass
        path = branch.next_path()
    if total is None or (node.given and is_zero(mass)):
        raise Undefined("the condition is impossible")
    return divide(total, mass) if node.given else total


def _weighted_mean(ring: Ring, value: Value, weight: Scalar, absolute: bool) -> Value:
    try:
        return map_entries(lambda x: mean(ring, x * weight, absolute), value)
    except Divergent as divergence:
        positive = (
            ring.owns(value)
            and isinstance(value, Noise)
            and type(weight) is fmpq
            and not ring.derived(value.top, value.bottom)
        )
        positive = positive and all(map(ring.has_positive_terms, (value.top, value.bottom)))
        raise Divergent(str(divergence), int(positive)) from None


def _conditioned(evaluator: Evaluator, scope: Evaluator, node: Average, branch: _Branch) -> tuple[Evaluator, Scalar]:
    """Discrete conditions and events weight a branch. Linear ones move the normal variables."""
    ring, weight, pending = branch.ring, branch.weight, []
    events = [given for given in node.given if isinstance(bare(given), Relation)]
    for given, observed in zip(node.given, node.observed, strict=True):
        if given in events:
            continue
        mixed = any(s in node.over and finite_guard(evaluator, s) in branch.enumerated for s in given.random)
        for statistic, value in zip(_flat(scope.value(given)), _flat(evaluator.value(observed)), strict=True):
            if not ring.owns(statistic := ring.lowered(statistic)):
                if not is_zero(gap := statistic - value) and sign(gap):
                    return scope, ZERO
            elif mixed or any(map(ring.has_random_parameters, range(len(ring.variables)))):
                ring.require_unguarded(statistic.top, statistic.bottom)
                raise Unsupported("a condition mixes discrete and continuous variables")
            else:
                pending.append((statistic, value))
    values = {symbol: scope.known[symbol] for symbol in node.over}
    while pending:
        moved = conditioning(ring, *pending.pop())
        pending = [(ring.substitute(statistic, moved), value) for statistic, value in pending]
        values = {symbol: _moved(ring, value, moved) for symbol, value in values.items()}
        weight = ring.substitute(weight, moved)
    scope = evaluator.bind(values)
    return scope, prod((indicator(ring, scope, event) for event in events), start=weight)


def _flat(value: Value) -> list[Scalar]:
    return [x for member in value for x in entries(member)] if type(value) is tuple else entries(value)


def _moved(ring: Ring, value: Value, moved: dict[int, Scalar]) -> Value:
    if type(value) is tuple:
        return tuple(_moved(ring, member, moved) for member in value)
    return map_entries(lambda x: ring.collapsed(ring.substitute(x, moved)), value)
