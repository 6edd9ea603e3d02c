"""The one place that makes a `Proof`."""

from collections.abc import Callable
from typing import NamedTuple

from derive.model.claims import Goal
from derive.model.results import Proof
from derive.prove import report
from derive.prove.kernel.errors import Abandoned, Stuck
from derive.prove.kernel.facts import Facts, Search
from derive.prove.kernel.words import Matrix
from derive.prove.rules.assumptions import STRICT, assume, margin, substitutions
from derive.prove.rules.equality import vanishes
from derive.prove.rules.translate import Translator
from derive.prove.rules.world import World
from derive.tree import Relation, Sign
lazy from derive.prove.rules.consistency import require_consistent
lazy from derive.prove.rules.induction import by_induction
lazy from derive.prove.rules.laws import has_law
lazy from derive.prove.rules.orders import holds


class Unproved(NamedTuple):
    """No proof was found. That never means that the claim is false."""

    reason: str


class Method(NamedTuple):
    """How to read the goal: assumptions `name = value` substituted or kept as facts, and so on as `World` says."""

    substitute: bool = True
    entrywise: bool = False
    by_density: bool = False
    abstract: bool = False
    inductive: bool = False


def world_for(assumptions: tuple[Relation, ...], searcher: Callable[[Facts], Search], method: Method) -> World:
    world = World()
    world.search, world.entrywise = searcher(world), method.entrywise
    world.by_density, world.abstract = method.by_density, method.abstract
    world.replaced = substitutions(assumptions) if method.substitute else {}
    assume(world, assumptions)
    return world


def check(goal: Goal, searcher: Callable[[Facts], Search], method: Method, explain: bool = False) -> Proof | Unproved:
    """Follow the search's certificates, checking each, and say whether they establish the goal."""
    try:
        world = world_for(goal.assumptions, searcher, method)
        # A second reading knows all that the first learnt from both sides' being defined.
        for _ in range(2):
            known = len(world.facts), len(world.signs.known), len(world.regular)
            world.obstacle, world.story = "", []
            sides = _established(world, goal.relation, method.inductive)
            if sides is not None:
                world.steps = 0  # the budget starts afresh for the report
                proof = Proof(*report.leaned_on(world), report.steps(world, goal.relation, sides) if explain else ())
                if goal.assumptions:
                    require_consistent(world)
                return proof
            if known == (len(world.facts), len(world.signs.known), len(world.regular)):
                break
    except (Abandoned, Stuck) as error:
        return Unproved(str(error))
    except RecursionError:
        return Unproved("it is nested too deeply")
    return Unproved(world.obstacle or _DRY.get(goal.relation.sign, "no rule gives the inequality"))


_DRY = {Sign.EQUAL: "the two sides do not reduce to the same form", Sign.DISTRIBUTED: "no cited theorem gives this law"}


def _established(world: World, relation: Relation, inductive: bool) -> tuple[Matrix, ...] | None:
    """The normal forms of the sides, if the relation is shown to hold."""
    translator = Translator(world)
    if relation.sign is Sign.DISTRIBUTED:
        return () if has_law(translator, relation) else None
    sides = translator.value(relation.left), translator.value(relation.right)
    if inductive:
        return sides if by_induction(world, relation) else None
    difference = margin(relation, *sides)
    if relation.sign is Sign.EQUAL and vanishes(world, difference):
        return sides
    if relation.sign is Sign.EQUAL and not (difference.is_scalar and (world.unsolved or world.signs.loose)):
        return None
    return sides if holds(world, difference, relation.sign, relation.sign in STRICT) else None
