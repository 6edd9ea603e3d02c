"""Showing that a normal form is zero."""

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import is_invertible
from derive.prove.rules.matrices import inverse
from derive.prove.rules.powers import merged, tidied
from derive.prove.rules.world import World
from derive.tree import Property, shape


def remainder_of(world: World, value: Matrix) -> Matrix:
    """An equal matrix, as simple as the search can make it within its budget; empty if it is shown to be zero."""
    while True:
        value = tidied(world, value).with_coefficients(lambda factor: ZERO if _is_zero(world, factor) else factor)
        if not value or not world.facts or not world.search.widen(value):
            return value


def vanishes(world: World, value: Matrix) -> bool:
    if not (value := remainder_of(world, value)):
        return True
    if _offer_inverses(world) and not (value := remainder_of(world, value)):
        return True
    if value.is_scalar or len(value.terms) > 12:
        return False
    if any(atom.kind in ("sum", "part", "ones") for atom in value.atoms):
        left, right = (world.fresh("probe", shape=shape(size)) for size in value.shape)
        if not remainder_of(world, left.value.T * value * right.value):
            return True
    # Over the reals, a matrix is zero if the sum of the squares of its entries is.
    assumed = any(world.sources) or any(atom.kind == "pseudoinverse" for atom in value.atoms)
    return assumed and not remainder_of(world, world.lift(world.trace(value.T * value)))


def _offer_inverses(world: World) -> bool:
    """Give the search the inverses that can cancel a factor in an assumed equation."""
    count = len(world.facts)
    assumed = "".join("".join(fact.terms) for fact, source in zip(world.facts, world.sources, strict=True) if source)
    for letter in dict.fromkeys(assumed):
        if world.letters[letter].kind == "symbol" and Property.FULL_COLUMN_RANK in world.traits.get(
            letter, Property.NONE
        ):
            matrix = world.word(letter)
            if is_invertible(world, gram := matrix if matrix.shape.is_square else matrix.T * matrix):
                inverse(world, gram)
    return len(world.facts) > count


def _is_zero(world: World, value: Scalar) -> bool:
    top = value.numerator
    if any(world.atoms[code].kind in ("power", "exp", "sin") for code in top.atoms) and not (top := merged(world, top)):
        return True
    for equation in world.unsolved:
        if (equation := world.reduced_scalar(equation)) and world.is_nonzero((top / equation).denominator):
            return True
    try:
        body = under_one_binder(world, top)
    except Stuck:
        return False
    return body is not None and not tidied(world, world.lift(body))


def under_one_binder(world: World, value: Scalar) -> Scalar | None:
    """The f of `value = Σ f`, `∫ f` or `E f`, if the value is linear in such atoms over one variable."""
    binders = [world.atoms[code] for code in value.atoms if world.atoms[code].kind in ("sum", "integral", "mean")]
    if not binders:
        return None
    first, body, free = binders[-1], ZERO, world.lift(value).free
    # A variable set free earlier must not be taken for this one, nor for a noise that this one depends on.
    if first.arguments[0].atoms[0].code in free or (first.kind == "mean" and not free.isdisjoint(world.noises)):
        return None
    for atom in binders:
        if (atom.kind, atom.label) == (first.kind, first.label):
            if not (line := value.linear_in(atom.code)):
                return None
            body, value = body + line[0] * atom.arguments[1].scalar, line[1]
    if value and first.kind == "sum":
        value = world.divide(value, first.arguments[3].scalar - first.arguments[2].scalar + 1)
    return None if value and first.kind == "integral" else body + value
