"""Moments of Wishart matrices and their inverses, by pairing the Gaussian rows that make them."""

from typing import NamedTuple

from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.linear import Loops, evaluated, loops_of, occurrences, pairings
from derive.prove.rules.matrices import inverse
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, Noise, World
from derive.tree import LawKind, Shape, Size


class Gram(NamedTuple):
    """A matrix with the law Wishart(freedom, scale)."""

    matrix: Matrix
    freedom: Scalar
    scale: Matrix


def gram_of(world: World, noise: Noise) -> Gram | None:
    """The Wishart matrix that the noise is, or that its independent Gaussian rows make."""
    value = noise.atom.value
    if noise.kind is LawKind.WISHART:
        return Gram(value, noise.parameters[0].scalar, noise.parameters[1])
    if noise.kind is LawKind.NORMAL and not any((rows := noise.parameters[0]).terms):
        return Gram(value.T * value, world.size(value.shape.rows), noise.parameters[1] * rows.scalar)
    return None


def inverse_letter(world: World, gram: Gram) -> str:
    atom = world.interned.get(("inverse", None, (gram.matrix,), gram.matrix.shape))
    return atom.letter if atom else ""


def _by_cycles(world: World, loops: Loops, letter: str, scale: Matrix, like: Matrix) -> dict[int, Matrix]:
    """Write the letter as YᵀY and pair the Ys. The terms are sorted by their number of loops round Y's rows."""
    rows = world.atom("rows", shape=Shape(Size.of(2), scale.shape.rows)).letter
    loops = tuple(loop.replace(letter, world.transposed(rows) + rows) for loop in loops)
    terms: dict[int, Matrix] = {}
    for joined, count in pairings(world, loops, rows).items():
        kept = tuple(loop for loop in joined if loop.strip("U"))
        cycles, term = len(joined) - len(kept), evaluated(world, kept, {"V": scale}) * Scalar.of(count)
        terms[cycles] = terms.get(cycles, world.lift(ZERO, like.shape)) + term
    return terms


def wishart_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    if (gram := gram_of(world, noise)) is None:
        return None
    code, total = noise.atom.code, world.lift(ZERO, core.shape)
    if noise.kind is LawKind.WISHART and (loops := loops_of(world, core, [code], noise.atom.letter)):
        world.cite(Theorem.WISHART_MOMENTS)
        terms = _by_cycles(world, loops, noise.atom.letter, gram.scale, core)
        return sum((term * gram.freedom**cycles for cycles, term in terms.items()), total)
    if not (letter := inverse_letter(world, gram)) or not (loops := loops_of(world, core, [code], letter)):
        return None
    if (degree := occurrences(world, loops, letter)) > 2:
        return None
    size = world.size(gram.matrix.shape.rows)
    gap = gram.freedom - size
    # A positive term diverges together with the moment, since the least eigenvector points anywhere.
    positive = core.terms == {letter * degree: ONE} or all(world.is_positive(atom.value.scalar) for atom in core.atoms)
    condition = Condition("#1 > #2", (world.lift(gram.freedom), world.lift(size + (2 * degree - 1))))
    world.need(gap - (2 * degree - 1), POSITIVE, alone and positive and condition)
    world.conditions[condition] = None
    world.cite(Theorem.INVERSE_WISHART)
    if degree == 1:
        weights = {1: world.divide(ONE, gap - 1)}
    else:
        crossed = world.divide(ONE, gap * (gap - 1) * (gap - 3))
        weights = {1: crossed, 2: crossed * (gap - 2)}
    terms = _by_cycles(world, loops, letter, inverse(world, gram.scale, True), core)
    return sum((term * weights[cycles] for cycles, term in terms.items()), total)
