"""Taking in the assumptions of a goal."""

from collections.abc import Hashable, Sequence

from derive import tree
from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import ONE, Scalar, factored
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import matrix_signs, note_invertible, note_semidefinite, primitive
from derive.prove.rules.powers import exp, log_ratio, merged
from derive.prove.rules.signs import NONNEGATIVE, NONZERO, POSITIVE
from derive.prove.rules.translate import Translator
from derive.prove.rules.world import Declared, World
from derive.tree import Property, Relation, Sign, Symbol
lazy from derive.prove.rules.structure import blocks_of

STRICT = (Sign.LESS, Sign.GREATER, Sign.PRECEDES, Sign.SUCCEEDS)
_RISING = (Sign.LESS, Sign.AT_MOST, Sign.PRECEDES, Sign.PRECEDES_OR_EQUAL)


def margin(relation: Relation, left: Matrix, right: Matrix) -> Matrix:
    """What the relation says is zero, not zero, or nonnegative."""
    return right - left if relation.sign in _RISING else left - right


def substitutions(assumptions: Sequence[Relation]) -> dict[Symbol, Relation]:
    """The assumptions that give a name a value, without circles."""
    found: dict[Symbol, Relation] = {}
    for relation in reversed(assumptions):
        name = relation.left
        if relation.sign is Sign.EQUAL and isinstance(name, Symbol) and name not in found:
            reached = list(relation.right.free)
            for symbol in reached:
                reached += [s for s in found[symbol].right.free if s not in reached] if symbol in found else []
            if name not in reached and name != tree.size_symbol(name.name):
                found[name] = relation
    return found


def replacement(world: World, symbol: Symbol) -> Matrix:
    """The value that an assumption gives the symbol, which inherits what was declared of it."""
    relation = world.replaced[symbol]
    world.uses[relation] = None
    if symbol not in world.symbols:
        guards, world.guards = world.guards, []
        world.symbols[symbol] = value = Translator(world).tidy(relation.right)
        world.guards = guards
        _inherit(world, symbol, value)
    return world.symbols[symbol]


def _inherit(world: World, symbol: Symbol, value: Matrix) -> None:
    properties = symbol.properties
    if value.is_scalar:
        for wanted, signs in ((Property.NONNEGATIVE, NONNEGATIVE), (Property.NONZERO, NONZERO)):
            if wanted in properties:
                world.signs.learn(value.scalar, signs, Declared(symbol, properties & Property.POSITIVE))
        if Property.INTEGER in properties and (number := value.scalar.constant) is not None and number.q != 1:
            raise Abandoned("the assumptions contradict each other")
    if Property.POSITIVE_SEMIDEFINITE in properties:
        _order(world, value, Property.POSITIVE_DEFINITE in properties, Declared(symbol, properties))
    for wanted, fact in (
        (Property.SYMMETRIC, lambda: value - value.T),
        (Property.SKEW_SYMMETRIC, lambda: value + value.T),
        (Property.IDEMPOTENT, lambda: value * value - value),
        (Property.ORTHONORMAL_COLUMNS, lambda: value.T * value - world.identity(value.shape.columns)),
    ):
        if wanted in properties:
            world.add_fact(fact(), Declared(symbol, wanted))  # type: ignore[no-untyped-call]
    if properties & Property.INVERTIBLE and not value.is_scalar:
        gram = value.T * value if Property.FULL_COLUMN_RANK in properties else value * value.T
        if not (gram := world.reduced(value if value.shape.is_square else gram)):
            raise Abandoned("the assumptions contradict each other")
        world.signs.learn(primitive(gram)[0], NONZERO)
        note_invertible(world, primitive(gram)[1])


def _upgrade(relation: Relation) -> tuple[Symbol, Property] | None:
    """An assumption that only gives a matrix a property, such as `A = Aᵀ` or `A ≻ 0`."""
    left, right = tree.bare(relation.left), tree.bare(relation.right)
    for name, other, rising in ((left, right, False), (right, left, True)):
        if isinstance(name, Symbol) and not name.shape.is_scalar and name.shape.is_square:
            if relation.sign is Sign.EQUAL and other == tree.Transpose(name):
                return name, Property.SYMMETRIC
            if (
                relation.sign in tree.LOEWNER_ORDERS
                and other == tree.zero(name.shape)
                and rising == (relation.sign in _RISING)
            ):
                return name, Property.POSITIVE_DEFINITE if relation.sign in STRICT else Property.POSITIVE_SEMIDEFINITE
    return None


def assume(world: World, assumptions: Sequence[Relation]) -> None:
    rest = []
    for relation in assumptions:
        if (found := _upgrade(relation)) and found[0] not in world.replaced:
            earlier = world.upgrades.get(found[0], (Property.NONE,))[0]
            world.upgrades[found[0]] = earlier | found[1], relation
            world.uses[relation] = None
        elif relation.sign is not Sign.DISTRIBUTED and relation not in world.replaced.values():
            rest.append(relation)
    translator = Translator(world)
    # Orders go first, since solving an equation may need a sign.
    for relation in sorted(rest, key=lambda relation: relation.sign is Sign.EQUAL):
        if any(tree.INFINITY in (side, *side.children) for side in (relation.left, relation.right)):
            continue
        value = margin(relation, translator.value(relation.left), translator.value(relation.right))
        if relation.sign is Sign.EQUAL:
            _equation(world, value, relation)
        elif relation.sign is not Sign.UNEQUAL:
            _order(world, value, relation.sign in STRICT, relation)
        elif value.is_scalar or not value:
            world.signs.learn(value.scalar, NONZERO, relation)
        else:
            world.signs.learn(world.trace(value.T * value), POSITIVE, relation)
    for symbol in world.replaced:
        if symbol.properties is not Property.NONE:
            replacement(world, symbol)
    world.obstacle = ""


def _order(world: World, value: Matrix, strict: bool, source: Hashable) -> None:
    if not matrix_signs(world, value) & (POSITIVE if strict else NONNEGATIVE):
        raise Abandoned("the assumptions contradict each other")
    note_semidefinite(world, value, strict, source)
    for other in _same_sign(world, value):
        world.signs.learn(other, POSITIVE if strict else NONNEGATIVE, source)
    for atom in value.atoms if value.is_scalar else ():
        # A bound on an extreme eigenvalue is one on the matrix.
        if (
            atom.kind in ("largest", "smallest")
            and (line := value.scalar.linear_in(atom.code))
            and world.is_positive(-line[0] if atom.kind == "largest" else line[0])
        ):
            matrix = atom.arguments[0]
            note_semidefinite(world, matrix * line[0] + world.lift(line[1], matrix.shape), strict, source)
        # A bound on a square root or an absolute value is one on its square.
        if (
            atom.kind == "power"
            and atom.arguments[1].scalar * 2 == ONE
            and (line := value.scalar.linear_in(atom.code))
            and world.is_positive(-line[0])
        ):
            squared = line[1] ** 2 - line[0] ** 2 * atom.arguments[0].scalar
            world.signs.learn(line[1], POSITIVE if strict else NONNEGATIVE, source)
            world.signs.learn(squared, POSITIVE if strict else NONNEGATIVE, source)
            if atom.arguments[0].scalar != (inner := _square_root(world, atom.arguments[0])).scalar:
                for side in (inner.scalar, -inner.scalar):
                    world.signs.learn(line[1] + line[0] * side, POSITIVE if strict else NONNEGATIVE, source)


def _same_sign(world: World, value: Matrix) -> list[Scalar]:
    """What taking exponentials, or logarithms, of both sides gives."""
    if not value.is_scalar:
        return []
    slopes = [value.scalar.partial(atom.code).constant for atom in value.atoms if atom.kind == "log"]
    raised = [merged(world, exp(world, value.scalar)) - 1] if slopes and all(slopes) else []
    return raised + log_ratio(world, value.scalar)


def _square_root(world: World, value: Matrix) -> Matrix:
    """The f of f², or the value itself if it is not such a square."""
    number, factors = factored(value.scalar)
    return world.lift(factors[0][0]) if number == 1 and [count for _, count in factors] == [2] else value


def _equation(world: World, value: Matrix, source: Relation) -> None:
    for other in _same_sign(world, value):
        world.add_fact(world.lift(other), source)
    world.add_fact(value, source)
    words = [word for word in value.terms if word]
    if any(size in world.cuts for size in value.shape):
        for block in blocks_of(world, value):
            world.add_fact(block, source)
    if len(words) == 1 and world.is_nonzero(value.terms[word := words[0]]):
        if not value.scalar and word == world.transposed(word) and len(word) % 2 == 0:
            world.add_fact(world.word(word[len(word) // 2 :]), source)
        # A left inverse of a square matrix is a right inverse.
        for cut in range(1, len(word)) if world.is_nonzero(value.scalar) else ():
            if world.shapes[word[cut]].rows == value.shape.rows:
                turned = world.word(word[cut:] + word[:cut]) * value.terms[word]
                world.add_fact(turned + world.lift(value.scalar, value.shape), source)
        if world.is_nonzero(value.scalar):
            world.uses[source] = None
            note_invertible(world, Matrix(world, value.shape, {word: ONE}))
    world.reduced(world.lift(ONE))
