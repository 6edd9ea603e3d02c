"""Probabilities, and means given an event, where the event is an interval or one value of a scalar variable."""

from derive import tree
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Matrix
from derive.prove.rules.assumptions import margin
from derive.prove.rules.binders import drawn
from derive.prove.rules.densities import chance_of, mass_at, mean_within, only
from derive.prove.rules.powers import tidied
from derive.prove.rules.translate import Translator
from derive.prove.rules.world import Noise
from derive.tree import Relation, Sign


def exact_average(translator: Translator, node: tree.Average) -> Matrix | None:
    world, is_chance = translator.world, isinstance(node, tree.Probability)
    conditions = [part for given in node.given if isinstance(part := tree.bare(given), Relation)]
    if len(conditions) != len(node.given) or node.given != node.observed or not (conditions or is_chance):
        return None
    events = [part for operand in node.operands if isinstance(part := tree.bare(operand), Relation)]
    plain = tree.Expectation(node.operands[:1], node.over)

    def margins(relations: list[Relation]) -> tuple[list[Matrix], list[Noise]]:
        # Under a condition, an event need not be defined at every value of the noise.
        with world.guarding(*[None] * bool(conditions)):
            sides, noises = drawn(translator, plain, [side for each in relations for side in (each.left, each.right)])
        return [margin(each, *sides[2 * at : 2 * at + 2]) for at, each in enumerate(relations)], noises

    if is_chance and not conditions and len(events) == 1 and events[0].sign is Sign.EQUAL:
        (gap,), noises = margins(events)
        return mass_at(world, gap, only(noises)) if gap.is_scalar else None
    if any(each.sign not in tree.ORDERS for each in events + conditions):
        return None
    gaps, noises = margins(events + conditions)
    if not conditions:
        return chance_of(world, gaps, noises)
    given = gaps[len(events) :]
    weight = world.divide(ONE, tidied(world, chance_of(world, given, noises)).scalar, True)
    if is_chance:
        return chance_of(world, gaps, noises) * weight
    # The operands need be defined only where the condition holds.
    with world.guarding(only(noises).atom.code):
        values, again = drawn(translator, plain, node.operands)
    if again != noises:
        raise Stuck("a variable was drawn twice")

    def mean(value: Matrix) -> Matrix:
        return mean_within(world, value, noises[0], given) * weight

    if isinstance(node, tree.Expectation):
        return mean(values[0])
    return mean(values[0] * values[-1].T) - mean(values[0]) * mean(values[-1]).T
