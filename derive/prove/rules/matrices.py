"""Inverses and determinants."""

from collections.abc import Hashable, Iterator

from flint import fmpq

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import FIRST_FUSING, Atom, Matrix
from derive.prove.rules.definite import is_invertible, note_invertible, primitive
from derive.prove.rules.powers import power, tidied
from derive.prove.rules.signs import NONZERO
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, World
from derive.tree import ONE as UNIT_SIZE
from derive.tree import Property
lazy from derive.prove.rules.blocks import structured_determinant, structured_inverse

MAX_RANK = 3
Grid = list[list[Scalar]]


def argument_of(world: World, letter: str, position: int = 0) -> Matrix:
    """An argument of the letter's atom, transposed if the letter is."""
    atom = world.letters[letter]
    return atom.arguments[position] if letter == atom.letter else atom.arguments[position].T


def kronecker_factors(world: World, matrix: Matrix) -> tuple[Matrix, Matrix] | None:
    if len(word := min(matrix.terms)) == len(matrix.terms) == 1 and world.letters[word].kind == "kronecker":
        world.cite(Theorem.KRONECKER)
        return argument_of(world, word, 0) * matrix.terms[word], argument_of(world, word, 1)
    return None


def is_symmetric(world: World, matrix: Matrix) -> bool:
    return matrix == matrix.T or not world.reduced(matrix - matrix.T)


def function_of(world: World, kind: str, matrix: Matrix, label: Hashable = None) -> tuple[Matrix, Atom | None]:
    """The letter of a function that commutes with transposing, and its atom if that is new."""
    shape = matrix.shape.transposed
    if (known := world.interned.get((kind, label, (matrix.T,), matrix.shape))) is not None:
        return known.value.T, None
    count = len(world.atoms)
    symmetric = shape.is_square and is_symmetric(world, matrix)
    atom = world.atom(kind, matrix, label=label, shape=shape, symmetric=symmetric)
    if atom.code < count:
        return atom.value, None
    # Functions of commuting matrices commute; completion could not show it without dividing.
    for other in world.atoms[: atom.code] if symmetric else ():
        if (
            other.kind in ("inverse", "root")
            and other.shape == shape
            and matrix * other.arguments[0] == other.arguments[0] * matrix
        ):
            world.add_fact(atom.value * other.value - other.value * atom.value)
    return atom.value, atom


def _square_pieces(world: World, word: str) -> list[str]:
    size, pieces = world.shape_of(word).rows, [""]
    for letter in word:
        pieces[-1] += letter
        if world.shapes[letter].columns == size:
            pieces.append("")
    return pieces[:-1]


def _low_rank(world: World, matrix: Matrix) -> tuple[Matrix, list[tuple[Matrix, Matrix]]]:
    """B and a few columns u and rows v with `matrix = B + Σ u v`, where B has no outer product."""
    base, rows = dict(matrix.terms), dict[str, dict[str, Scalar]]()
    for word in matrix.terms:
        for cut, letter in enumerate(word[:-1], 1):
            if world.shapes[letter].columns == UNIT_SIZE:
                rows.setdefault(word[:cut], {})[word[cut:]] = base.pop(word)
    columns: dict[Matrix, Matrix] = {}
    for left, terms in rows.items():
        column = world.word(left)
        content, row = primitive(Matrix(world, column.shape.transposed, terms))
        columns[row] = columns.get(row, column * ZERO) + column * content
    return Matrix(world, matrix.shape, base), [(column, row) for row, column in columns.items()]


def unconjugated(world: World, matrix: Matrix, orthogonal: bool = False) -> tuple[Matrix, Matrix, Matrix] | None:
    """A letter T, a shorter N and the inverse of T, with `matrix = T N T⁻¹`."""
    for letter in dict.fromkeys(word[0] for word in matrix.terms if len(word) > 2):
        turn = world.word(letter)
        if world.has(letter, Property.ORTHOGONAL):
            back = turn.T
        elif not orthogonal and turn.shape.is_square and is_invertible(world, turn):
            lasts = [world.word(word[-1]) for word in matrix.terms if word.startswith(letter)]
            if not any(
                last.shape == turn.shape and world.reduced(last * turn) == world.identity(turn.shape.rows)
                for last in lasts
            ):
                continue
            back = inverse(world, turn)
        else:
            continue
        inner = world.reduced(back * matrix * turn)
        if sum(map(len, inner.terms)) < sum(map(len, matrix.terms)):
            return turn, inner, back
    return None


def _is_structured(matrix: Matrix) -> bool:
    return all(word[0] >= FIRST_FUSING and word[-1] >= FIRST_FUSING for word in matrix.terms if word)


def is_triangular(world: World, matrix: Matrix) -> bool:
    sides = Property.UPPER_TRIANGULAR, Property.LOWER_TRIANGULAR
    return any(all(world.has(letter, side) for word in matrix.terms for letter in word) for side in sides)


def inverse(world: World, matrix: Matrix, given: Condition | bool = False) -> Matrix:
    matrix = tidied(world, matrix)
    if matrix.is_scalar or not matrix:
        return world.lift(world.divide(ONE, matrix.scalar, given))
    if not is_invertible(world, matrix):
        world.grant(matrix, given)
    content, matrix = primitive(matrix)
    world.need(content, NONZERO, True)
    note_invertible(world, matrix)
    return _inverse(world, matrix) * (ONE / content)


def _inverse(world: World, matrix: Matrix) -> Matrix:
    word = min(matrix.terms)
    if len(matrix.terms) == 1:
        if not word:
            return matrix
        if len(pieces := _square_pieces(world, word)) > 1:
            rest = world.word(word[len(pieces[0]) :])
            return inverse(world, rest, True) * inverse(world, world.word(pieces[0]), True)
        if len(word) == 1 and world.letters[word].kind == "inverse":
            return argument_of(world, word)
        if len(word) == 1 and world.has(word, Property.ORTHOGONAL):
            return matrix.T
    if _is_structured(matrix) and (result := structured_inverse(world, matrix)) is not None:
        return result
    if turned := unconjugated(world, matrix):
        return turned[0] * inverse(world, turned[1], True) * turned[2]
    base, outer = _low_rank(world, matrix)
    if len(outer) == 1 and is_invertible(world, base):
        base, (column, row) = inverse(world, base), outer[0]
        world.cite(Theorem.SHERMAN_MORRISON)
        scale = world.divide(ONE, tidied(world, row * base * column).scalar + 1, True)
        return base - base * column * row * base * scale
    value, atom = function_of(world, "inverse", matrix)
    if atom:
        world.add_traits(atom.letter, Property.INVERTIBLE)
        world.add_fact(value * matrix - world.identity(matrix.shape.rows))
        world.add_fact(matrix * value - world.identity(matrix.shape.rows))
    return value


def left_quotient(world: World, matrix: Matrix, target: Matrix) -> Matrix | None:
    """An X with `matrix · X = target`, if the words of the target show one."""
    lead = max(matrix.terms, key=len, default="")
    if not lead or not world.is_nonzero(scale := matrix.terms[lead]):
        return None
    rests = {word.removeprefix(lead): factor / scale for word, factor in target.terms.items() if word.startswith(lead)}
    found = Matrix(world, target.shape, rests)
    return found if "" not in rests and not tidied(world, matrix * found - target) else None


def determinant(world: World, matrix: Matrix) -> Scalar:
    matrix = tidied(world, matrix)
    if matrix.is_scalar or not matrix:
        return matrix.scalar
    content, matrix = primitive(matrix)
    return power(world, content, world.size(matrix.shape.rows)) * _determinant(world, matrix)


def _determinant(world: World, matrix: Matrix) -> Scalar:
    word = min(matrix.terms)
    if len(matrix.terms) == 1:
        if not word:
            return ONE
        if len(pieces := _square_pieces(world, word)) > 1:
            return determinant(world, world.word(pieces[0])) * determinant(world, world.word(word[len(pieces[0]) :]))
        if len(word) == 1 and (atom := world.letters[word]).kind in ("inverse", "root"):
            exponent = atom.label if isinstance(atom.label, fmpq) else fmpq(-1)
            return power(world, determinant(world, atom.arguments[0]), Scalar.of(exponent), True)
    if len(matrix.terms) == 1 == len(word) and (atom := world.letters[word]).kind == "iterate":
        return power(world, determinant(world, atom.arguments[0]), atom.arguments[1].scalar)
    structured = _is_structured(matrix) or (world.entrywise and is_triangular(world, matrix))
    if structured and (result := structured_determinant(world, matrix)) is not None:
        return result
    if turned := unconjugated(world, matrix):
        return determinant(world, turned[1])
    if (result := _by_low_rank(world, matrix)) is not None:
        world.cite(Theorem.SYLVESTER)
        return result
    if world.facts and (result := _of_idempotent(world, matrix)) is not None:
        return result
    forms = [(ONE, matrix), (ONE, matrix.T), *_pivoted(world, matrix)]
    if len(matrix.terms) == 2 and matrix.scalar:
        # Square factors can be rotated whatever the multiple of the identity.
        pieces = _square_pieces(world, other := max(matrix.terms))
        turns = [world.word("".join(pieces[at:] + pieces[:at])) * matrix.terms[other] for at in range(1, len(pieces))]
        forms += [(ONE, turn + world.lift(matrix.scalar, matrix.shape)) for turn in turns]
    known = [
        world.aliases["determinant", key] * factor for factor, key in forms if ("determinant", key) in world.aliases
    ]
    value = known[0] if known else world.atom("determinant", matrix).value
    if len(set(known)) > 1 or not any(atom.arguments in ((matrix,), (matrix.T,)) for atom in value.atoms):
        world.cite(Theorem.SYLVESTER)
    for equal in known:
        world.add_fact(equal - value)
    for factor, key in forms:
        world.aliases.setdefault(("determinant", key), value * world.divide(ONE, factor, True))
    if len(word) == len(matrix.terms) == 1 and world.has(word, Property.ORTHOGONAL):
        world.add_fact(value * value - world.lift(ONE))
    return value.scalar


def _of_idempotent(world: World, matrix: Matrix) -> Scalar | None:
    """aI + bP has the eigenvalue a + b as often as the trace of P says, and otherwise a."""
    word, shift = max(matrix.terms), matrix.scalar
    if len(matrix.terms) != 2 or not world.is_nonzero(shift) or world.reduced(world.word(word * 2) - world.word(word)):
        return None
    count = world.reduced_scalar(world.trace(world.word(word)))
    try:
        return power(world, shift, world.size(matrix.shape.rows) - count) * power(
            world, shift + matrix.terms[word], count
        )
    except Stuck:
        return None


def _by_low_rank(world: World, matrix: Matrix) -> Scalar | None:
    base, outer = _low_rank(world, matrix)
    if len(outer) == 1 and base.terms.keys() == {""}:
        shifted = base.scalar + (outer[0][1] * outer[0][0]).scalar
        return power(world, base.scalar, world.size(matrix.shape.rows) - 1) * shifted
    if not 0 < len(outer) <= MAX_RANK or not is_invertible(world, base):
        return None
    undo = inverse(world, base)
    grid = [
        [(row * undo * column).scalar + int(i == j) for j, (column, _) in enumerate(outer)]
        for i, (_, row) in enumerate(outer)
    ]
    return determinant(world, base) * laplace(grid)


def cofactor(grid: Grid, row: int, column: int) -> Scalar:
    minor = [line[:column] + line[column + 1 :] for line in grid[:row] + grid[row + 1 :]]
    return -laplace(minor) if (row + column) % 2 else laplace(minor)


def laplace(grid: Grid) -> Scalar:
    return sum((entry * cofactor(grid, 0, at) for at, entry in enumerate(grid[0]) if entry), ZERO) if grid else ONE


def _pivoted(world: World, matrix: Matrix) -> Iterator[tuple[Scalar, Hashable]]:
    """Other forms of a determinant: det(B + R) = det(B) det(I + B⁻¹R), which rotating B⁻¹R does not change."""
    parts = [{word: factor} for word, factor in matrix.terms.items()]
    parts += [
        {word: matrix.terms[word] for word in atom.arguments[0].terms}
        for atom in world.atoms
        if atom.kind == "inverse" and len(atom.arguments[0].terms) > 1
        if atom.arguments[0].terms.keys() <= matrix.terms.keys()
    ]
    for terms in parts:
        if len(terms) < len(matrix.terms) and is_invertible(world, base := Matrix(world, matrix.shape, terms)):
            factor, undo = determinant(world, base), inverse(world, base)
            for rest in (world.reduced(undo * (matrix - base)), world.reduced((matrix - base) * undo)):
                rest = _shortest_rotation(world, rest)
                if len(rest.terms) == 1 and (word := min(rest.terms)):
                    yield factor, (rest.terms[word], min(world.orientations(word)))
                else:
                    yield from ((factor, world.identity(rest.shape.rows) + side) for side in (rest, rest.T))


def _shortest_rotation(world: World, matrix: Matrix) -> Matrix:
    if len(matrix.terms) == 1 and (word := min(matrix.terms)):
        for turned in world.orientations(word):
            shorter = world.reduced(world.word(turned)) * matrix.terms[word]
            if len(shorter.terms) == 1 and 0 < len(min(shorter.terms)) < len(word):
                return _shortest_rotation(world, shorter)
    return matrix
