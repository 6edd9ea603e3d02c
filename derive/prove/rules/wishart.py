"""Moments of Wishart matrices and their inverses, by pairing the Gaussian rows that make them."""

from functools import reduce
from operator import mul
from typing import NamedTuple

from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.functions import digamma
from derive.prove.rules.linear import Loops, evaluated, loops_of, occurrences, pairings
from derive.prove.rules.matrices import determinant, inverse
from derive.prove.rules.powers import log_abs
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, Noise, World
from derive.tree import LawKind, Shape, Size
lazy from derive.prove.rules.sums import over_size, product

MAX_DETERMINANT_POWER = 8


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


def turned(noise: Noise) -> list[tuple[Matrix, Matrix, Matrix]]:
    """A Gaussian matrix and its transpose, each with the covariances of its rows and of its columns."""
    value, (rows, columns) = noise.atom.value, noise.parameters[:2]
    return [(value, rows, columns), (value.T, columns, rows)]


def _white(world: World, noise: Noise) -> list[tuple[Matrix, Gram]]:
    """The noise or its transpose, where that has independent Gaussian rows, with the Gram matrix of those."""
    sides = turned(noise) if noise.kind is LawKind.NORMAL else []
    return [
        (value, Gram(value.T * value, world.size(value.shape.rows), columns * rows.scalar))
        for value, rows, columns in sides
        if not any(rows.terms)
    ]


def projection_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """The span of the columns of a matrix with independent Gaussian rows points anywhere with equal chance."""
    for value, gram in _white(world, noise) if not noise.atom.shape.is_vector else ():
        letters = noise.atom.letter + (undo := inverse_letter(world, gram))
        loops = loops_of(world, core, [noise.atom.code], letters) if undo else None
        if loops is None or occurrences(world, loops, letters) != 3:
            continue
        hat = min(value.terms) + undo + min(value.T.terms)
        for at, loop in enumerate(loops):
            if (start := (loop * 2).find(hat)) >= 0:
                world.cite(Theorem.ISOTROPY)
                marked = (*loops[:at], "M" + (loop * 2)[start + 3 : start + len(loop)], *loops[at + 1 :])
                share = world.size(value.shape.columns) / world.size(value.shape.rows)
                return evaluated(world, marked, {"M": world.identity(value.shape.rows) * share})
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
    grams = [gram_of(world, noise), *(gram for _, gram in _white(world, noise))]
    means = (_of_gram(world, core, noise, gram, alone) for gram in dict.fromkeys(grams) if gram)
    return next((mean for mean in means if mean is not None), None)


def _of_gram(world: World, core: Matrix, noise: Noise, gram: Gram, alone: bool) -> Matrix | None:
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


def determinant_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """det W is det Σ times independent χ² variables with n, n - 1, ..., n - d + 1 degrees of freedom."""
    if (gram := gram_of(world, noise)) is None or not core.is_scalar or len(core.atoms) != 1 or core.scalar.bottom:
        return None
    (outer,), ((_, count),) = core.atoms, next(core.scalar.terms())[1]
    inner = outer.arguments[0].atoms[0] if outer.kind == "log" and count == 1 else outer
    if inner.kind != "determinant" or inner.arguments[0] != gram.matrix or not 0 < count <= MAX_DETERMINANT_POWER:
        return None
    size, scale = world.size(gram.matrix.shape.rows), determinant(world, gram.scale)
    if outer is inner:
        world.cite(Theorem.BARTLETT)
        moment = product(
            world, ONE, size, lambda i: reduce(mul, (gram.freedom - i + (1 + 2 * k) for k in range(count)))
        )
        world.squares.append(moment)
        return world.lift(moment * scale**count)
    if outer.arguments[0] != inner.value:
        return None
    world.need(gram.freedom - size + 1, POSITIVE)
    world.cite(Theorem.BARTLETT)
    terms = over_size(world, gram.matrix.shape.rows, lambda i: world.lift(digamma(world, (gram.freedom - i + 1) / 2)))
    return terms + world.lift(log_abs(world, scale) + log_abs(world, Scalar.of(2)) * size)
