"""Inequalities of convexity between the atoms of a goal: Jensen's, and those of determinants."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from derive.prove.kernel.scalars import ONE, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.definite import is_semidefinite, matrix_signs
from derive.prove.rules.linear import bound_by
from derive.prove.rules.matrices import determinant
from derive.prove.rules.powers import exp, log_abs, power
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
lazy from derive.prove.rules.moments import average
lazy from derive.prove.rules.sums import summed_again

Bound = tuple[Scalar, Hashable]


def _mean_like(world: World, atom: Atom, value: Scalar) -> Scalar:
    """The mean of another value over the same variables as a mean atom, or over the same range as a sum."""
    if atom.kind == "mean":
        return average(world, world.lift(value), [world.noises[a.code] for a in bound_by(world, atom)]).scalar
    count = atom.arguments[3].scalar - atom.arguments[2].scalar + 1
    return world.divide(summed_again(world, bound_by(world, atom)[0], world.lift(value)).scalar, count)


def of_averages(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    for atom in atoms:
        if atom.kind in ("mean", "sum") and not atom.free and not atom.letter:
            yield from _jensen(world, atom.arguments[1].scalar, partial(_mean_like, world, atom))


def _jensen(world: World, body: Scalar, mean: Callable[[Scalar], Scalar]) -> Iterator[Bound]:
    def spread(first: Scalar, second: Scalar) -> Scalar:
        return mean(first * second) - mean(first) * mean(second)

    number, factors = factored(body)
    if number != 1:
        return
    yield spread(body, body), Theorem.JENSEN
    if all(count % 2 == 0 for _, count in factors):
        half = ONE
        for factor, count in factors:
            half *= factor ** (count // 2)
        yield spread(half, half), Theorem.JENSEN
    if [count for _, count in factors] == [1, 1]:
        (first, _), (second, _) = factors
        yield spread(first, first) * spread(second, second) - spread(first, second) ** 2, Theorem.CAUCHY_SCHWARZ
    if len(factors) == 1 and factors[0][0].is_term:
        atom, count = world.atoms[factors[0][0].atoms[0]], factors[0][1]
        if atom.kind == "exp":
            yield mean(body) - exp(world, mean(atom.arguments[0].scalar) * count), Theorem.JENSEN
        elif atom.kind == "log" and count == 1 and world.is_positive(inner := atom.arguments[0].scalar):
            yield log_abs(world, mean(inner)) - mean(body), Theorem.JENSEN
    if all(count < 0 for _, count in factors) and world.is_positive(body):
        yield mean(body) * mean(ONE / body) - 1, Theorem.JENSEN


def of_determinants(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    for atom in atoms:
        if atom.kind != "determinant" or not is_semidefinite(world, matrix := atom.arguments[0]):
            continue
        value, size = atom.value.scalar, world.size(matrix.shape.rows)
        yield power(world, world.trace(matrix) / size, size) - value, Theorem.DETERMINANT_MEANS
        if matrix_signs(world, matrix) == POSITIVE:
            ceiling = log_abs(world, world.trace(matrix) / size) * size
            yield ceiling - log_abs(world, value), Theorem.DETERMINANT_MEANS
        word = min(matrix.terms)
        parts = (first := Matrix(world, matrix.shape, {word: matrix.terms[word]})), matrix - first
        if parts[1] and all(is_semidefinite(world, part) for part in parts):
            a, b = (determinant(world, part) for part in parts)
            yield value - a - b, Theorem.DETERMINANT_MEANS
            if world.is_positive(a * b):
                floor = log_abs(world, a * b) / 2 + log_abs(world, Scalar.of(2)) * size
                yield log_abs(world, value) - floor, Theorem.DETERMINANT_MEANS
