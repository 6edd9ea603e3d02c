"""Means that are not of polynomials: each rule reduces one to the mean under a simpler law."""

from __future__ import annotations

from contextlib import suppress

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.linear import bound_by, reachable
from derive.prove.rules.moments import average
from derive.prove.rules.noise import bound_noise, sample_law
from derive.prove.rules.powers import HALF, root, tidied
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.substitution import substituted
from derive.prove.rules.wishart import wishart_mean
from derive.prove.rules.world import Noise, World
from derive.tree import Law, LawKind, Symbol, number


def special_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """If the core is `alone` in a mean that is defined, its own mean may be assumed to be finite."""
    for rule in (_scalar, wishart_mean, _by_length, _by_entry):
        with suppress(Stuck):
            if (result := rule(world, core, noise, alone)) is not None:
                return result
    return None


def _scalar(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    if noise.atom.letter or noise.kind in (LawKind.NORMAL, LawKind.MOMENTS):
        return None
    from derive.prove.rules.scalar_laws import scalar_mean

    return scalar_mean(world, core, noise, alone)


def _new_noise(world: World, kind: LawKind, parameters: list[Matrix]) -> tuple[Noise, Matrix]:
    law = Law(kind, tuple(number(0) for _ in parameters))
    return bound_noise(world, Symbol("s", law=law, copy=1 + len(world.atoms)), parameters, frozenset())


def _worked_out(world: World, value: Matrix, noise: Noise, alone: bool) -> Matrix:
    result = average(world, value, [noise], alone)
    if noise.atom in reachable(world, result):
        raise Stuck("a mean has no closed form")
    return result


def _by_length(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """A white Gaussian vector is its length, whose square is a scaled χ², times an independent direction."""
    atom = noise.atom
    if (
        noise.kind is not LawKind.NORMAL
        or not atom.shape.is_column
        or any(noise.parameters[0].terms)
        or not core.is_scalar
    ):
        return None
    world.need(variance := noise.parameters[0].scalar * noise.parameters[1].scalar, POSITIVE)
    square, value = _new_noise(world, LawKind.CHI_SQUARED, [world.lift(world.size(atom.shape.rows))])
    length = root(world, value.scalar * variance, HALF)
    if not atom.letter:
        halves = [substituted(world, core, {atom.code: world.lift(length * side)}, True) for side in (1, -1)]
        return (_worked_out(world, halves[0], square, alone) + _worked_out(world, halves[1], square, alone)) * (ONE / 2)
    if any(atom.letter in str(a.label) and len(str(a.label)) > 2 for a in reachable(world, core) if a.kind == "trace"):
        return None
    direction = world.fresh("direction", shape=atom.shape)
    world.add_fact(direction.value.T * direction.value - world.lift(ONE))
    radial = tidied(world, substituted(world, core, {atom.code: direction.value * length}, True))
    return None if direction.code in radial.free else _worked_out(world, radial, square, alone)


def _by_entry(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """A function of one entry of a vector has the mean that the entry's own law gives it."""
    atom, inside = noise.atom, reachable(world, core)
    entries = [a for a in inside if a.kind == "trace" and atom.code in a.free]
    if not atom.letter or not atom.shape.is_column or len(entries) != 1 or len(word := str(entries[0].label)) != 2:
        return None
    unit, own = sorted((world.letters[letter] for letter in word), key=lambda other: other is atom)
    direct = any(
        world.letters[letter] is atom
        for a in inside
        for part in (core, *a.arguments)
        for w in part.terms
        for letter in w
    )
    if (
        own is not atom
        or unit.kind != "part"
        or direct
        or atom.code in unit.free
        or any(a.code in unit.free for a in _bound_inside(world, inside))
    ):
        return None
    if noise.kind is LawKind.NORMAL:
        spread = unit.value.T * noise.parameters[0] * unit.value * noise.parameters[1]
        entry, value = _new_noise(world, LawKind.NORMAL, [spread - spread, spread])
    elif sample := sample_law(noise):
        entry, value = _new_noise(world, sample[0], list(map(world.lift, sample[1])))
    else:
        return None
    return _worked_out(world, substituted(world, core, {atom.code: unit.value * value}, True), entry, alone)


def _bound_inside(world: World, atoms: list[Atom]) -> list[Atom]:
    return [
        variable
        for atom in atoms
        if atom.kind in ("sum", "product", "integral", "mean")
        for variable in bound_by(world, atom)
    ]
