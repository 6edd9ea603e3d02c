"""Classical inequalities between the atoms of a goal. Each gives a value that is nonnegative."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import mul

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.convexity import Bound, of_averages, of_determinants
from derive.prove.rules.definite import is_semidefinite, matrix_signs, word_signs
from derive.prove.rules.linear import bound_by, reachable
from derive.prove.rules.matrices import inverse, is_symmetric
from derive.prove.rules.matrix_functions import eigenvalue, induced_norm, rank
from derive.prove.rules.powers import absolute, log_abs, tidied
from derive.prove.rules.signs import NONNEGATIVE, POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Order, World
from derive.tree import NormKind, Relation
lazy from derive.prove.rules.moments import average
lazy from derive.prove.rules.sums import opened


def note_derived_orders(world: World, value: Matrix) -> None:
    """Orders between the inverses, roots and means in the value that follow from known ones."""
    for atom in reachable(world, value):
        if atom.kind in ("largest", "smallest"):
            gap = world.lift(atom.value.scalar, atom.arguments[0].shape) - atom.arguments[0]
            _add(world, Order(gap if atom.kind == "largest" else -gap, False, Theorem.RAYLEIGH))
    for known, strict, source in list(world.orders):
        # An assumed order between whitened matrices is one between the matrices themselves.
        for word in [word for word in known.terms if len(word) > 2 and isinstance(source, Relation)][:1]:
            if (first := world.letters[word[0]]).kind == "inverse" and first.arguments[0].atoms[0].kind == "root":
                undo = inverse(world, world.word(word[0]))
                _add(world, Order(world.reduced(undo * known * undo.T), strict, source))
    atoms = [atom for atom in reachable(world, value) if atom.letter]
    for atom in atoms:
        if atom.kind == "mean" and (floor := _jensen_floor(world, atom)) is not None:
            _add(world, Order(atom.value - floor, False, Theorem.JENSEN))
        if atom.kind == "inverse":
            _note_bessel(world, atom)
        for other in atoms if atom.kind in ("inverse", "root") else ():
            if (other.kind, other.label, other.shape) == (atom.kind, atom.label, atom.shape) and other is not atom:
                small, large = atom.arguments[0], other.arguments[0]
                if is_semidefinite(world, small) and is_semidefinite(world, large - small):
                    gap = atom.value - other.value
                    _add(world, Order(gap if atom.kind == "inverse" else -gap, False, Theorem.LOEWNER))


def _note_bessel(world: World, atom: Atom) -> None:
    """B (BᵀDB + R)⁻¹ Bᵀ ⪯ D⁻¹ for semidefinite R and definite D, which may be a multiple of the identity."""
    matrix = atom.arguments[0]
    for word, factor in matrix.terms.items():
        if len(word) < 2 or word != world.transposed(word) or not world.is_positive(factor):
            continue
        half = len(word) // 2
        side, middle = world.word(word[-half:]), word[half:-half]
        if word_signs(world, middle) == POSITIVE and is_semidefinite(world, matrix - world.word(word) * factor):
            ceiling = inverse(world, world.identity(side.shape.rows) * world.word(middle) * factor)
            _add(world, Order(ceiling - side * atom.value * side.T, False, Theorem.BESSEL))


def _add(world: World, order: Order) -> None:
    if order not in world.orders:
        world.orders.append(order)
        world.signs.forget()


def _jensen_floor(world: World, mean: Atom) -> Matrix | None:
    """E[W⁻¹] ⪰ E[W]⁻¹ for positive definite W."""
    core = mean.arguments[1]
    if len(core.atoms) == 1 and (atom := core.atoms[0]).kind == "inverse" and core == atom.value:
        centre = average(world, atom.arguments[0], [world.noises[a.code] for a in bound_by(world, mean)])
        if is_semidefinite(world, atom.arguments[0]) and matrix_signs(world, centre) == POSITIVE:
            return inverse(world, centre)
    return None


def bounds_among(world: World, atoms: Sequence[Atom]) -> Iterator[Bound]:
    words = [str(atom.label) for atom in atoms if atom.kind == "trace"]
    letters = list(dict.fromkeys(world.letters[letter] for word in words for letter in word))
    note_derived_orders(world, sum((atom.value for atom in atoms), world.lift(ZERO)))
    convex = _log_determinant, of_determinants, of_averages
    for rule in (_from_orders, _cauchy_schwarz, _quadratic_forms, _of_means, *convex, _of_norms, _of_ranks):
        try:
            for value, source in rule(world, atoms, words, letters):
                yield tidied(world, world.lift(value)).scalar, source
        except Stuck:
            continue


def _from_orders(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    """tr(H X) ≥ 0 for semidefinite H and X."""
    partners = [world.lift(ONE), *(atom.value for atom in letters if atom.shape.is_square)]
    sides = dict.fromkeys(word[cut:] for word in words if world.shape_of(word).is_scalar for cut in range(1, len(word)))
    partners += [world.word(side) * world.word(side).T for side in sides]
    for matrix, _, source in list(world.orders):
        for partner in partners:
            if (partner.is_scalar or partner.shape == matrix.shape) and is_semidefinite(world, partner):
                yield world.trace(matrix * partner), source


def _cauchy_schwarz(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    present = {atom.code for atom in atoms}
    metrics = [(world.lift(ONE), world.lift(ONE))]
    metrics += [
        (a.value, inverse(world, a.value))
        for a in letters
        if a.shape.is_square and matrix_signs(world, a.value) == POSITIVE
    ]
    for word in words:
        # With the identity as one of the two matrices.
        if not (matrix := world.word(word)).is_scalar:
            size, squares = world.size(matrix.shape.rows), world.trace(matrix.T * matrix)
            if present.issuperset(squares.atoms):
                yield size * squares - world.trace(matrix) ** 2, Theorem.CAUCHY_SCHWARZ
            if matrix_signs(world, matrix) == POSITIVE and len(word) == 1:
                yield world.trace(matrix) * world.trace(inverse(world, matrix)) - size**2, Theorem.CAUCHY_SCHWARZ
            if not world.reduced(matrix * matrix - matrix):
                yield size - world.trace(matrix), Theorem.RANKS
        elif len(word) == 3 and word == world.transposed(word) and word_signs(world, word[1]) == POSITIVE:
            side = world.word(word[2])
            opposite = side.T * inverse(world, world.word(word[1])) * side
            yield (matrix * opposite).scalar - (side.T * side).scalar ** 2, Theorem.CAUCHY_SCHWARZ
    for word in words:
        for turned in dict.fromkeys(world.orientations(word)):
            for cut in range(1, len(turned)):
                left, right = world.word(turned[:cut]), world.word(turned[cut:])
                pairs = [
                    (left * a * left.T, right.T * b * right)
                    for a, b in metrics
                    if a.is_scalar or a.shape.rows == right.shape.rows
                ]
                if cut > 1 and is_semidefinite(world, middle := world.word(turned[cut - 1])):
                    pairs.append((left * world.word(turned[: cut - 1]).T, right.T * middle * right))
                for pair in pairs:
                    first, second = (world.reduced_scalar(world.trace(side)) for side in pair)
                    if present.issuperset(first.atoms + second.atoms):
                        yield first * second - world.trace(left * right) ** 2, Theorem.CAUCHY_SCHWARZ


def _quadratic_forms(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    """tr(S P) for semidefinite P lies between the extreme eigenvalues of S times tr P."""
    extremes = [(atom, 1 if atom.kind == "largest" else -1) for atom in atoms if atom.kind in ("largest", "smallest")]
    for atom, side in extremes:
        matrix, level = atom.arguments[0], atom.value.scalar
        yield (level * world.size(matrix.shape.rows) - world.trace(matrix)) * side, Theorem.RAYLEIGH
        yield (level - eigenvalue(world, matrix, side != 1, True)) * side, Theorem.RAYLEIGH
        if is_semidefinite(world, matrix):
            yield world.trace(matrix) - level, Theorem.RAYLEIGH
            largest_of_one_word = side == 1 and len(matrix.terms) == 1  # its rank is at most each inner size
            for letter in min(matrix.terms) if largest_of_one_word else "":
                yield level * world.size(world.shapes[letter].rows) - world.trace(matrix), Theorem.RAYLEIGH
    for word in words:
        if world.shape_of(word).is_scalar and len(word) > 2:
            left, middle, right = world.word(word[0]), world.word(word[1:-1]), world.word(word[-1])
            if any(middle.T * middle in atom.arguments or middle * middle.T in atom.arguments for atom, _ in extremes):
                lengths = (left * left.T * (right.T * right)).scalar
                yield (
                    eigenvalue(world, middle.T * middle, True) * lengths - world.word(word).scalar ** 2,
                    Theorem.CAUCHY_SCHWARZ,
                )
        cyclic = [side[at:] + side[:at] for side in (word, world.transposed(word)) for at in range(len(word))]
        for turned, cut in product(dict.fromkeys(cyclic), range(1, len(word))):
            matrix, weight = world.word(turned[:cut]), world.word(turned[cut:])
            if matrix.shape.is_square and not matrix.is_scalar and is_semidefinite(world, weight):
                total, mass = world.trace(matrix * weight), world.trace(weight)
                if is_semidefinite(world, matrix):
                    yield world.trace(matrix) * mass - total, Theorem.RAYLEIGH
                for atom, side in extremes if is_symmetric(world, matrix) else ():
                    if eigenvalue(world, matrix, side == 1) == atom.value.scalar:
                        yield (atom.value.scalar * mass - total) * side, Theorem.RAYLEIGH


def _of_norms(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    for (kind, matrix), norm in list(world.norms.items()):
        # Induced norms obey the triangle inequality, and are at most multiplicative.
        if (
            not any(world.shapes[letter].is_vector for word in matrix.terms for letter in word)
            and not matrix.shape.is_vector
        ):
            ceiling = ZERO
            for word, factor in matrix.terms.items():
                ceiling += reduce(
                    mul, (induced_norm(world, world.word(a), kind) for a in word), absolute(world, factor)
                )
            yield ceiling - norm, Theorem.NORMS
    for atom in atoms:
        if atom.kind == "norm" and atom.label is NormKind.NUCLEAR:
            squares, total = world.trace(atom.arguments[0].T * atom.arguments[0]), atom.value.scalar
            gaps = [total**2 - squares, *(world.size(size) * squares - total**2 for size in atom.arguments[0].shape)]
            yield from ((gap, Theorem.NORMS) for gap in gaps)
    columns = [(kind, column, norm) for (kind, column), norm in world.norms.items() if column.shape.is_column]
    for kind, column, norm in columns:
        square, size = (column.T * column).scalar, world.size(column.shape.rows)
        if kind is NormKind.ONE:
            yield from ((gap, Theorem.NORMS) for gap in (norm**2 - square, size * square - norm**2))
        elif kind is NormKind.INFINITY:
            yield from ((gap, Theorem.NORMS) for gap in (square - norm**2, size * norm**2 - square))
            for other_kind, other, total in columns:
                if other_kind is NormKind.ONE and other.shape == column.shape:
                    inner = (other.T * column).scalar
                    gaps = [total * norm - inner, total * norm + inner, (total * norm) ** 2 - inner**2]
                    yield from (
                        (gap, Theorem.NORMS) for gap in gaps + [total - norm, size * norm - total] * (other == column)
                    )


def _of_ranks(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    for atom in atoms:
        if atom.kind == "rank":
            matrix = atom.arguments[0]
            ceilings = [world.size(size) for size in matrix.shape]
            if len(matrix.terms) > 1:
                ceilings.append(
                    sum((rank(world, Matrix(world, matrix.shape, {w: c})) for w, c in matrix.terms.items()), ZERO)
                )
            else:
                ceilings += [rank(world, world.word(letter)) for letter in min(matrix.terms)]
                ceilings += [world.size(world.shapes[letter].rows) for letter in min(matrix.terms)]
            yield from ((ceiling - atom.value.scalar, Theorem.RANKS) for ceiling in ceilings)
            word = min(matrix.terms)
            for cut in range(1, len(word)) if matrix.terms == {word: ONE} else ():
                left, right = world.word(word[:cut]), world.word(word[cut:])
                floor = rank(world, left) + rank(world, right) - world.size(right.shape.rows)
                yield atom.value.scalar - floor, Theorem.RANKS


def _of_means(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    """Cauchy–Schwarz between means, or between sums over one range."""
    binders = [atom for atom in atoms if atom.kind in ("mean", "sum") and not atom.free]
    for middle in binders:
        family = [
            atom for atom in binders if atom.kind == middle.kind and (atom.kind == "mean" or atom.label == middle.label)
        ]
        count = ONE if middle.kind == "mean" else middle.arguments[3].scalar - middle.arguments[2].scalar + 1
        totals = [(ONE, count), *((atom.arguments[1].scalar, atom.value.scalar) for atom in family)]
        if middle.kind == "sum":
            square = tidied(world, middle.arguments[1] * middle.arguments[1]).scalar
            totals.append((square, opened(world, middle, lambda body: body * body).scalar))
        totals = [(body, total) for body, total in totals if world.signs.shows(body, NONNEGATIVE)]
        for at, (first, first_total) in enumerate(totals):
            for second, second_total in totals[:at]:
                if not tidied(world, world.lift(first * second - middle.arguments[1].scalar ** 2)):
                    yield first_total * second_total - middle.value.scalar**2, Theorem.CAUCHY_SCHWARZ


def _log_determinant(world: World, atoms: Sequence[Atom], words: list[str], letters: list[Atom]) -> Iterator[Bound]:
    determinants = [(atom.arguments[0], atom.value.scalar) for atom in atoms if atom.kind == "determinant"]
    definite = [(matrix, value) for matrix, value in determinants if matrix_signs(world, matrix) == POSITIVE]
    for matrix, value in definite:
        size = matrix.shape.rows
        for other, base in [(world.identity(size), ONE), *definite]:
            if other.shape == matrix.shape and other != matrix:
                ratio = log_abs(world, value) - log_abs(world, base)
                yield world.trace(inverse(world, other) * matrix) - world.size(size) - ratio, Theorem.LOG_DETERMINANT
                if is_semidefinite(world, matrix - other):
                    yield from ((gap, Theorem.LOG_DETERMINANT) for gap in (value - base, ratio))
