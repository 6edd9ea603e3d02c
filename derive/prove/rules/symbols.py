"""What a declaration says about an atom."""

from collections.abc import Hashable

from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE
from derive.prove.rules.world import Declared, World
from derive.tree import SCALAR, Law, LawKind, Property, Symbol, size_symbol

_SUPPORTS = {
    LawKind.CHI_SQUARED: Property.POSITIVE,
    LawKind.EXPONENTIAL: Property.POSITIVE,
    LawKind.GAMMA: Property.POSITIVE,
    LawKind.BETA: Property.POSITIVE,
    LawKind.FISHER: Property.POSITIVE,
    LawKind.POISSON: Property.INTEGER | Property.NONNEGATIVE,
    LawKind.BINOMIAL: Property.INTEGER | Property.NONNEGATIVE,
    LawKind.BERNOULLI: Property.INTEGER | Property.NONNEGATIVE,
    LawKind.WISHART: Property.POSITIVE_SEMIDEFINITE,
}


def properties_of(world: World, symbol: Symbol, bound: bool = False) -> Property:
    found = symbol.properties
    if isinstance(symbol.law, Law):
        found |= _SUPPORTS.get(symbol.law.kind, Property.NONE)
    return found if bound or symbol not in world.upgrades else found | world.upgrades[symbol][0]


def free_symbol(world: World, symbol: Symbol, *index: Matrix) -> Matrix:
    """The atom of a name, or with an index, of one member of a family."""
    known = len(world.atoms)
    properties = properties_of(world, symbol)
    symmetric = Property.SYMMETRIC in properties
    atom = world.atom("symbol", *index, label=symbol, shape=symbol.shape, symmetric=symmetric)
    if atom.code >= known:
        declare(world, atom, symbol, properties)
    return atom.value


def declare(world: World, atom: Atom, symbol: Symbol, properties: Property) -> None:
    if properties is Property.NONE:
        return
    value, shape = atom.value, atom.shape
    identity = world.identity(shape.columns)

    def state(wanted: Property, fact: Matrix) -> None:
        world.add_fact(fact, Declared(symbol, wanted))

    if Property.ORTHONORMAL_COLUMNS in properties:
        state(properties & Property.ORTHOGONAL, value.T * value - identity)
        if shape.is_square:
            state(properties & Property.ORTHOGONAL, value * value.T - identity)
    if Property.IDEMPOTENT in properties:
        state(Property.IDEMPOTENT, value * value - value)
    if Property.SKEW_SYMMETRIC in properties:
        state(Property.SKEW_SYMMETRIC, value.T + value)
    if shape == SCALAR:
        _declare_scalar(world, atom, symbol, properties)
        return
    if Property.NONZERO in properties and shape.is_vector:
        properties |= Property.FULL_COLUMN_RANK if shape.is_column else Property.FULL_ROW_RANK
    if Property.SYMMETRIC in properties and properties & (Property.UPPER_TRIANGULAR | Property.LOWER_TRIANGULAR):
        properties |= Property.DIAGONAL
    if Property.DIAGONAL in properties and shape.is_square:
        for letter, other in list(world.letters.items()):
            if other.shape == shape and Property.DIAGONAL in world.traits.get(letter, Property.NONE):
                state(Property.DIAGONAL, value * other.value - other.value * value)
    world.add_traits(atom.letter, properties)
    if not shape.is_square and not shape.is_vector and atom.kind == "symbol":
        gap = world.size(shape.rows) - world.size(shape.columns)
        for wanted, side in ((Property.FULL_COLUMN_RANK, ONE), (Property.FULL_ROW_RANK, -ONE)):
            if wanted in properties:
                world.signs.learn(gap * side, NONNEGATIVE, Declared(symbol, wanted))


def _declare_scalar(world: World, atom: Atom, symbol: Symbol, properties: Property) -> None:
    signs = ANY
    if Property.NONNEGATIVE in properties or Property.POSITIVE_SEMIDEFINITE in properties:
        signs &= NONNEGATIVE
    if properties & (Property.NONZERO | Property.INVERTIBLE):
        signs &= NONZERO
    if Property.INTEGER in properties:
        world.integers.add(atom.code)
    if signs != ANY:
        said = {POSITIVE: Property.POSITIVE, NONZERO: Property.NONZERO, NONNEGATIVE: Property.NONNEGATIVE}[signs]
        sources: tuple[Hashable, ...] = () if symbol == size_symbol(symbol.name) else (Declared(symbol, said),)
        world.signs.declare(atom.code, signs, *sources)
