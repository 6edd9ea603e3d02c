"""Binding random symbols to variables, with what their laws say."""

from collections.abc import Sequence

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.definite import is_semidefinite, matrix_signs, note_semidefinite
from derive.prove.rules.signs import NONNEGATIVE, POSITIVE
from derive.prove.rules.symbols import declare, properties_of
from derive.prove.rules.world import Noise, World
from derive.tree import ONE as UNIT_SIZE
from derive.tree import Law, LawKind, Property, Rows, Shape, Symbol, expectation
lazy from derive.prove.rules.scalar_laws import moment
lazy from derive.prove.rules.structure import ones

_MATRIX_LAWS = (LawKind.NORMAL, LawKind.MATRIX_NORMAL, LawKind.MOMENTS, LawKind.SECOND_MOMENT, LawKind.WISHART)


def row_law(law: object) -> Law:
    found = law.law if isinstance(law, Rows) else law
    if not isinstance(found, Law):
        raise Stuck("a law is not understood")
    return found


def note_valid(world: World, kind: LawKind, parameters: Sequence[Matrix]) -> None:
    """A law is defined only where its parameters are valid."""
    if kind in _MATRIX_LAWS:
        for spread in parameters[kind is not LawKind.SECOND_MOMENT :]:
            uses = dict(world.uses)
            if not is_semidefinite(world, spread):
                world.grant(spread, True)
                note_semidefinite(world, spread)
            world.uses = uses
        return
    values = [parameter.scalar for parameter in parameters]
    if kind in (LawKind.BERNOULLI, LawKind.BINOMIAL):
        world.need(values[-1], NONNEGATIVE, True)
        world.need(ONE - values[-1], NONNEGATIVE, True)
    elif kind is LawKind.UNIFORM:
        world.need(values[1] - values[0], POSITIVE, True)
    elif kind in (LawKind.POISSON, LawKind.CHI_SQUARED):
        world.need(values[0], NONNEGATIVE, True)
    elif kind is not LawKind.ANY:
        for value in values:
            world.need(value, POSITIVE, True)


def _two_moments(world: World, symbol: Symbol, law: Law, parameters: list[Matrix]) -> tuple[Matrix, Matrix]:
    """The mean and covariance of one draw of the law."""
    if law.kind in (LawKind.NORMAL, LawKind.MOMENTS):
        return parameters[0], parameters[1]
    if law.kind is LawKind.SECOND_MOMENT:
        draw = expectation(Symbol(symbol.name, law.shape, law=law, copy=symbol.copy))
        mean = world.atom("unknown", *parameters, label=draw, shape=law.shape).value
        return mean, parameters[0] - mean * mean.T
    first, second = (moment(world, law.kind, [p.scalar for p in parameters], order) for order in (1, 2))
    return world.lift(first), world.lift(second - first * first)


def bound_noise(
    world: World, symbol: Symbol, parameters: list[Matrix], taken: frozenset[int], given: tuple[Symbol, ...] = ()
) -> tuple[Noise, Matrix]:
    """A variable for the symbol that is not among `taken`, and the symbol's value in terms of it.

    A symbol of unknown law may be `given` others, and then the parameters are their values.
    """
    law, shape = row_law(symbol.law), symbol.shape
    if symbol.count is not None or (isinstance(symbol.law, Rows) and law.kind is LawKind.WISHART):
        raise Stuck("a family of random matrices is not understood")
    note_valid(world, law.kind, parameters)
    kind, mean = law.kind, world.lift(ZERO, shape)
    if kind is LawKind.MATRIX_NORMAL:
        kind, mean, parameters = LawKind.NORMAL, parameters[0], parameters[1:]
    elif kind is not LawKind.ANY and (isinstance(symbol.law, Rows) or kind in _MATRIX_LAWS[:4]):
        centre, spread = _two_moments(world, symbol, law, parameters)
        sides = [spread, world.lift(ONE)]
        if isinstance(symbol.law, Rows):
            sides = [world.identity(shape.rows), spread]
            if centre:
                mean = ones(world, shape.rows) * centre.T
        else:
            mean = centre
        if kind is not LawKind.NORMAL:
            # The law's own parameters stay, since means beyond the second depend on them.
            kind, sides, mean = LawKind.MOMENTS, [*sides, mean, *parameters], world.lift(ZERO, shape)
        parameters = sides
    elif kind is LawKind.WISHART and shape == Shape(UNIT_SIZE, UNIT_SIZE):
        rate = world.divide(ONE, parameters[1].scalar * 2)
        kind, parameters = LawKind.GAMMA, [world.lift(parameters[0].scalar / 2), world.lift(rate)]
    properties = Property.NONE if kind is LawKind.NORMAL else properties_of(world, symbol, bound=True)
    symmetric, copy = Property.SYMMETRIC in properties, 0
    while (atom := world.variable((symbol, copy, given), *parameters, shape=shape, symmetric=symmetric)).code in taken:
        copy += 1
    if atom.code not in world.noises:
        world.noises[atom.code] = Noise(atom, kind, tuple(parameters))
        declare(world, atom, symbol, properties)
        if kind is LawKind.NORMAL and not shape.is_vector and not shape.is_scalar:
            _note_rank(world, atom, parameters)
        if kind is LawKind.BETA:
            world.signs.learn(ONE - Scalar.atom(atom.code), POSITIVE)
    return world.noises[atom.code], mean + atom.value


def _note_rank(world: World, atom: Atom, covariances: list[Matrix]) -> None:
    """A Gaussian matrix with a density has full rank almost surely."""
    gap = world.size(atom.shape.rows) - world.size(atom.shape.columns)
    for wanted, side in ((Property.FULL_COLUMN_RANK, gap), (Property.FULL_ROW_RANK, -gap)):
        if world.signs.shows(side, NONNEGATIVE) and all(matrix_signs(world, c) == POSITIVE for c in covariances):
            world.add_traits(atom.letter, wanted)


def scalar_law(noise: Noise) -> tuple[LawKind, list[Scalar]]:
    """The law of the noise, or of each entry if it is an independent sample from one of the usual scalar laws."""
    law = noise.atom.label[0].law if isinstance(noise.atom.label, tuple) else None
    if noise.kind is LawKind.MOMENTS and isinstance(law, Rows) and law.law.kind not in _MATRIX_LAWS:
        return law.law.kind, [parameter.scalar for parameter in noise.parameters[3:]]
    return noise.kind, [parameter.scalar for parameter in noise.parameters]
