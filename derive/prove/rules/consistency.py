"""Looking for a contradiction among the assumptions, from which anything would follow.

This is a guard, not a decision: it finds those that rewriting, signs and Z3 can see.
"""

from itertools import islice, product

from flint import fmpq

from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.rules.definite import is_invertible, matrix_signs
from derive.prove.rules.equality import remainder_of
from derive.prove.rules.signs import NONNEGATIVE, NOUGHT, POSITIVE, of_number
from derive.prove.rules.world import World
from derive.tree import Property, Relation
lazy from derive.prove.rules.smt import is_contradictory

_TRIAL_VALUES = [Scalar.of(fmpq(*value)) for value in ((1, 1), (1, 2), (100, 1), (1, 100), (2, 1), (-1, 1))]
MAX_TRIALS = 300


def require_consistent(world: World) -> None:
    sources = zip(world.facts, world.sources, strict=True)
    equations = [fact for fact, source in sources if isinstance(source, Relation) and not fact.is_scalar]
    if equations:
        # The search runs dry or finds that some identity matrix is zero, which ends the attempt.
        remainder_of(world, world.lift(ONE))
    clash = any(is_invertible(world, fact) for fact in equations if fact.shape.is_square)
    full = [letter for letter, traits in world.traits.items() if equations and traits & Property.INVERTIBLE]
    clash |= any(not world.reduced(world.word(letter)) for letter in full)
    for order in list(world.orders):
        clash |= not matrix_signs(world, world.reduced(order.matrix)) & (POSITIVE if order.strict else NONNEGATIVE)
    constraints = [*world.signs.loose, *((equation, NOUGHT) for equation in world.unsolved)]
    if constraints and not clash and not _has_witness(world, constraints):
        clash = is_contradictory(world, constraints)
    if clash:
        raise Abandoned("the assumptions contradict each other")


def _has_witness(world: World, constraints: list[tuple[Scalar, int]]) -> bool:
    """Whether a few small values of the atoms, taken as independent, meet all the constraints: Z3 is slow to load."""
    codes = sorted({code for value, _ in constraints for code in value.atoms})
    known = [(value, signs) for value, (signs, _) in world.signs.known.items() if set(value.atoms) <= set(codes)]
    choices = [
        [
            value
            for value in _TRIAL_VALUES
            if world.signs.of(value) & world.signs.of(Scalar.atom(code))
            and (code not in world.integers or world.is_integer(value))
        ]
        for code in codes
    ]
    if any(world.atoms[code].kind in ("power", "exp", "pi") for code in codes):
        return False
    for values in islice(product(*choices), MAX_TRIALS):
        point = dict(zip(codes, values, strict=True))
        if all(
            of_number(value.numerator.at(point).constant or fmpq(0)) & signs for value, signs in constraints + known
        ):
            return True
    return False
