"""Induction on the number of terms of a sum."""

from derive import tree
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.assumptions import STRICT, margin
from derive.prove.rules.equality import vanishes
from derive.prove.rules.symbols import declare
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.translate import Translator
from derive.prove.rules.world import World
from derive.tree import Property, Relation, Sign, Symbol
lazy from derive.prove.rules.orders import holds

# The step starts this far up, so that sums which end a little below n are still written as one sum and some terms.
BASE_CASES = 3


def inductive_counts(relation: Relation) -> list[Symbol]:
    """The nonnegative integers that end a sum, and that neither size a matrix nor enter a law."""
    nodes = list(tree.walk(relation))
    ends = [s for node in nodes if isinstance(node, tree.Fold) for s in node.high.free if s in relation.free]
    sizes = [size for node in nodes for size in (*node.shape, getattr(node, "count", None)) if size is not None]
    fixed = {letter for size in sizes for letter in size.letters}
    fixed.update(symbol.name for node in nodes if isinstance(node, tree.Law) for symbol in node.free)
    wanted = Property.INTEGER | Property.NONNEGATIVE
    return [s for s in dict.fromkeys(ends) if wanted in s.properties and s.shape.is_scalar and s.name not in fixed]


def by_induction(world: World, relation: Relation) -> bool:
    """The margin is right for the first values, and from then on it stays the same, or for an order does not fall."""
    if relation.sign is Sign.UNEQUAL:
        return False
    for count in inductive_counts(relation):
        try:
            if _inductive(world, relation, count):
                world.cite(Theorem.INDUCTION)
                world.tell("It holds for the first values of $#1$, and each further step keeps it.", count)
                return True
        except Stuck:
            continue
    return False


def _inductive(world: World, relation: Relation, count: Symbol) -> bool:
    def at(value: Scalar) -> Matrix:
        translator = Translator(world, {count: world.lift(value)})
        # That the claim is defined at one value says nothing about the others.
        with world.guarding(None):
            return margin(relation, translator.value(relation.left), translator.value(relation.right))

    def is_right(value: Matrix, strict: bool) -> bool:
        return vanishes(world, value) if relation.sign is Sign.EQUAL else holds(world, value, relation.sign, strict)

    earlier = world.fresh(count)
    declare(world, earlier, tree.size_symbol(count.name), Property.NATURAL)
    start = earlier.value.scalar + (BASE_CASES - 1)
    firsts = range(int(Property.NONZERO in count.properties), BASE_CASES + 1)
    return is_right(at(start + 1) - at(start), False) and all(
        is_right(at(Scalar.of(first)), relation.sign in STRICT) for first in firsts
    )
