"""Rank and definiteness that show in the form of a matrix, and the signs of atoms that follow."""

from collections.abc import Hashable

from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, product, total
from derive.prove.rules.world import Order, World
from derive.tree import Property


def primitive(matrix: Matrix) -> tuple[Scalar, Matrix]:
    """The common scalar factor, and the rest, whose coefficients are coprime polynomials. The matrix is not zero."""
    content = matrix.terms[min(matrix.terms)]
    for factor in matrix.terms.values():
        if factor is not content:
            content /= (factor / content).denominator
    return content, matrix if content == ONE else matrix * (ONE / content)


def has_full_column_rank(world: World, word: str) -> bool:
    return all(world.has(letter, Property.FULL_COLUMN_RANK) for letter in word)


def word_signs(world: World, word: str, by_rank: bool = True) -> int:
    """The possible signs of the eigenvalues, if the word is Xᵀ X or Xᵀ A X with a semidefinite letter A."""
    if word != world.transposed(word):
        return ANY
    half = len(word) // 2
    signs = _letter_signs(world, word[half]) if len(word) % 2 else POSITIVE
    if signs == POSITIVE and half and not (by_rank and has_full_column_rank(world, word[-half:])):
        signs = NONNEGATIVE
    if signs == NONNEGATIVE and Matrix(world, world.shape_of(word), {word: ONE}) in world.regular:
        return POSITIVE
    return signs


def _letter_signs(world: World, letter: str) -> int:
    atom = world.letters[letter]
    if atom.kind in ("inverse", "root", "pseudoinverse"):
        signs = matrix_signs(world, atom.arguments[0])
        return signs & NONZERO if atom.kind == "inverse" and signs != ANY else signs
    if atom.kind in ("mean", "sum"):
        return product(matrix_signs(world, atom.arguments[1]), NONNEGATIVE)
    if atom.kind == "kronecker":
        return product(*(matrix_signs(world, factor) for factor in atom.arguments))
    if world.has(letter, Property.POSITIVE_DEFINITE):
        return POSITIVE
    return NONNEGATIVE if world.has(letter, Property.POSITIVE_SEMIDEFINITE) else ANY


def _termwise(world: World, matrix: Matrix, by_rank: bool = False) -> int:
    """Ranks are looked at last, so that a proof lists one only if it needs it."""
    signs = NOUGHT
    for word, factor in matrix.terms.items():
        if (part := word_signs(world, word, by_rank)) == ANY or (scale := world.signs.of(factor)) & NONZERO == NONZERO:
            return ANY
        world.signs.shows(factor, scale)
        signs = total(signs, product(part, scale))
    return signs if by_rank or signs in (ANY, POSITIVE, NEGATIVE) else _termwise(world, matrix, True)


def matrix_signs(world: World, matrix: Matrix) -> int:
    """The possible signs of the eigenvalues. Any answer but ANY also says that the matrix is symmetric."""
    if matrix.is_scalar:
        return world.signs.of(matrix.scalar)
    signs = _termwise(world, matrix)
    for known, strict, source in world.orders if signs != POSITIVE else ():
        for word in [word for word in known.terms if word in matrix.terms] if known.shape == matrix.shape else ():
            ratio = matrix.terms[word] / known.terms[word]
            if world.is_nonzero(ratio.denominator) and (scale := world.signs.of(ratio)) & NONZERO != NONZERO:
                own = product(scale, POSITIVE if strict else NONNEGATIVE)
                if signs & ~(found := total(own, _termwise(world, matrix - known * ratio))):
                    signs &= found
                    world.uses[source] = None
    if signs not in (ANY, POSITIVE) and matrix and primitive(matrix)[1] in world.regular:
        return signs & NONZERO if world.is_nonzero(primitive(matrix)[0]) else signs
    return signs


def is_semidefinite(world: World, matrix: Matrix) -> bool:
    return not matrix_signs(world, matrix) & ~NONNEGATIVE


def is_invertible(world: World, matrix: Matrix) -> bool:
    if not matrix or matrix.is_scalar:
        return world.is_nonzero(matrix.scalar)
    content, rest = primitive(matrix)
    if not world.is_nonzero(content):
        return False
    if len(rest.terms) == 1 and has_full_column_rank(world, min(rest.terms)):
        return True
    return rest in world.regular or rest.T in world.regular or matrix_signs(world, rest) & ~NONZERO == 0


def note_invertible(world: World, matrix: Matrix) -> None:
    """Record that a primitive matrix is invertible."""
    world.regular.add(matrix)
    if len(matrix.terms) == 1 and (word := min(matrix.terms)):
        world.add_traits(word[0], Property.FULL_ROW_RANK)
        world.add_traits(word[-1], Property.FULL_COLUMN_RANK)
    world.signs.forget()


def note_nonzero(world: World, atom: Atom) -> None:
    if atom.kind == "determinant":
        note_invertible(world, atom.arguments[0])
    elif atom.kind == "power" and atom.arguments[1].scalar.constant is not None:
        world.signs.learn(atom.arguments[0].scalar, POSITIVE)


def note_semidefinite(world: World, matrix: Matrix, strict: bool = False, source: Hashable = None) -> None:
    if matrix.is_scalar:
        world.signs.learn(matrix.scalar, POSITIVE if strict else NONNEGATIVE, *([source] if source else []))
    else:
        world.add_fact(matrix - matrix.T, source)
        world.orders.append(Order(matrix, strict, source))
        world.signs.forget()


def _trace_signs(world: World, word: str) -> int:
    if len(word) > 1 and world.shape_of(word).is_scalar:
        if word[0] == world.transposed(word[-1]) and len(word) > 2 and world.orders:
            inner = matrix_signs(world, world.word(word[1:-1]))
            return word_signs(world, word) & product(inner, NONNEGATIVE)
        return word_signs(world, word)
    signs = ANY
    for turned in world.orientations(word)[: len(word)]:
        for cut in range(len(word)):
            # The trace of a product of two semidefinite matrices has the product of their signs.
            if (first := word_signs(world, turned[:cut])) != ANY and (rest := word_signs(world, turned[cut:])) != ANY:
                signs &= product(first, rest)
    return signs


def atom_signs(world: World, atom: Atom) -> int:
    arguments = atom.arguments
    match atom.kind:
        case "trace":
            return _trace_signs(world, str(atom.label))
        case "exp" | "pi":
            return POSITIVE
        case "power":
            base = world.signs.of(arguments[0].scalar)
            if arguments[1].scalar.constant is not None:
                return NONNEGATIVE if base & ~NONZERO else POSITIVE
            return base | POSITIVE if not base & ~NONNEGATIVE else ANY if base & ~NONZERO else NONZERO
        case "log" if world.is_positive(arguments[0].scalar):
            return world.signs.of(arguments[0].scalar - 1)
        case "log" if world.is_positive(-arguments[0].scalar):
            return world.signs.of(-arguments[0].scalar - 1)
        case "gamma":
            return POSITIVE if world.is_positive(arguments[0].scalar) else NONZERO
        case "determinant":
            signs = matrix_signs(world, arguments[0])
            known = signs if signs in (POSITIVE, NONNEGATIVE) else ANY
            return known & NONZERO if is_invertible(world, arguments[0]) else known
        case "largest" | "smallest":
            return matrix_signs(world, arguments[0])
        case "norm" | "rank" | "probability":
            return NONNEGATIVE
        case "mean" | "sum":
            signs = world.signs.of(arguments[1].scalar)
            if atom.kind == "sum" and not world.is_positive(arguments[3].scalar - arguments[2].scalar + 1):
                signs = product(signs, NONNEGATIVE)
            return ANY if signs & NONZERO == NONZERO else signs
    return ANY
