"""Inequalities. Each rule replaces the margin by something that is no larger; cheap rules go first, and Z3 last."""

from collections.abc import Iterator

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, UNIT, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import is_invertible, matrix_signs
from derive.prove.rules.equality import remainder_of, under_one_binder
from derive.prove.rules.matrices import inverse, left_quotient
from derive.prove.rules.powers import HALF, learn_squares, log_ratio, merged, tidied, unmerged
from derive.prove.rules.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, NOUGHT, POSITIVE, SAID
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import Sign
lazy from derive.prove.rules.bounds import bounds_among
lazy from derive.prove.rules.loewner import is_definite
lazy from derive.prove.rules.smt import follows
lazy from derive.prove.rules.spectral import spectral_floors
lazy from derive.prove.rules.tails import tail_bounds

MAX_DEPTH = 4
MAX_SQUARED = 12


def holds(world: World, margin: Matrix, sign: Sign, strict: bool) -> bool:
    if sign is Sign.UNEQUAL and not margin.is_scalar:
        return shown(world, world.trace(margin.T * margin), POSITIVE)
    wanted = NOUGHT if sign is Sign.EQUAL else NONZERO if sign is Sign.UNEQUAL else POSITIVE if strict else NONNEGATIVE
    if not margin.is_scalar:
        return _is_definite(world, margin, wanted, solver=True)
    return shown(world, margin.scalar, wanted) or by_solver(world, margin.scalar, wanted)


def _is_definite(world: World, matrix: Matrix, wanted: int, solver: bool = False) -> bool:
    return is_definite(world, matrix, wanted, solver)


def evident(world: World, value: Scalar, wanted: int) -> bool:
    return world.signs.shows(value, wanted) or world.signs.shows(unmerged(world, value), wanted)


def shown(world: World, value: Scalar, wanted: int, depth: int = MAX_DEPTH) -> bool:
    """Whether the value has the wanted signs, without Z3."""
    if not evident(world, value, wanted):
        learn_squares(world)
        value = remainder_of(world, world.lift(value)).scalar
    if evident(world, value, wanted):
        if depth == MAX_DEPTH or value:
            world.tell(f"What remains is $#1$, which is {SAID[wanted]} by the signs of its parts.", world.lift(value))
        return True
    if not depth or wanted not in (POSITIVE, NONNEGATIVE):
        return False
    for rule in (
        _by_tail_bound,
        _by_logarithms,
        _by_eigenvalue,
        _by_spectrum,
        _by_square,
        _by_terms,
        _by_bound,
        _by_squaring,
    ):
        start, cites = len(world.story), dict(world.cites)
        try:
            for smaller in rule(world, value, wanted):
                if shown(world, smaller, wanted, depth - 1):
                    return True
                del world.story[start:]
        except Stuck:
            del world.story[start:]
        world.cites = cites
    return False


def by_solver(world: World, value: Scalar, wanted: int) -> bool:
    value = tidied(world, world.lift(value)).scalar
    if follows(world, value, wanted):
        return True
    try:
        reduced = [*_by_logarithms(world, value, wanted)] if wanted in (POSITIVE, NONNEGATIVE) else []
        for bounded in _by_tail_bound(world, value, wanted) if wanted in (POSITIVE, NONNEGATIVE) else ():
            bounded = tidied(world, world.lift(bounded)).scalar
            reduced += [*_by_logarithms(world, bounded, wanted)] or [bounded]
    except Stuck:
        return False
    return any(follows(world, smaller, wanted) for smaller in reduced)


def _by_tail_bound(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    for atom in (world.atoms[code] for code in value.atoms):
        if atom.kind == "probability" and (line := value.linear_in(atom.code)):
            if world.signs.shows(line[0], NONPOSITIVE):
                yield from (line[1] + line[0] * bound for bound in tail_bounds(world, atom, 1))
            elif world.signs.shows(line[0], NONNEGATIVE):
                yield from (line[1] + line[0] * (ONE - bound) for bound in tail_bounds(world, atom, -1))


def _by_logarithms(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    for difference in log_ratio(world, value):
        world.tell("Both sides are positive, so compare their logarithms.")
        yield difference


def _by_squaring(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    """For a ≥ 0, a - b is positive or nonnegative if a² - b² is. Here a or b holds all the square roots."""
    roots = [a.code for a in world.lift(value).atoms if a.kind == "power" and a.arguments[1].scalar.constant == HALF]
    if roots and not value.bottom and len(value.top) <= MAX_SQUARED:
        terms = [cofactor * Scalar({monomial: UNIT}) for monomial, cofactor in value.collected(roots).items()]
        larger = sum((term for term in terms if world.signs.shows(term, NONNEGATIVE)), ZERO)
        if larger and larger != value:
            world.tell("Since $#1 \\ge 0$, it is enough to compare squares.", world.lift(larger))
            yield larger**2 - (larger - value) ** 2


def _by_bound(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    """Take away a multiple of a classical inequality, if that cancels a term and settles it."""
    if world.norms or any(
        world.atoms[code].kind not in ("symbol", "power", "exp", "log", "variable") for code in value.atoms
    ):
        for bound, source in bounds_among(world, world.lift(value).atoms):
            for ratio in _ratios(world, value, bound):
                if world.signs.shows(ratio, NONNEGATIVE) and evident(
                    world, rest := merged(world, value - bound * ratio), wanted
                ):
                    world.uses[source] = None
                    world.tell("It is known that $#1 \\ge 0$.", world.lift(bound))
                    yield rest


def _ratios(world: World, value: Scalar, bound: Scalar) -> list[Scalar]:
    compound = [code for code in bound.atoms if world.atoms[code].kind != "symbol"]
    own, terms = value.collected(compound), bound.collected(compound)
    ratios = dict.fromkeys(own[monomial] / terms[monomial] for monomial in terms if monomial in own)
    return [ratio for ratio in ratios if world.is_nonzero(ratio.denominator)]


def _by_eigenvalue(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    """c - λmax(A) and c + λmin(A) are the least eigenvalues of cI - A and cI + A."""
    for atom in (world.atoms[code] for code in value.atoms):
        if (
            atom.kind in ("largest", "smallest")
            and (line := value.linear_in(atom.code))
            and world.signs.shows(line[0], NONPOSITIVE if atom.kind == "largest" else NONNEGATIVE)
            and _is_definite(world, atom.arguments[0] * line[0] + world.lift(line[1], atom.arguments[0].shape), wanted)
        ):
            world.cite(Theorem.RAYLEIGH)
            yield ONE


def _by_spectrum(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    if any(world.atoms[code].kind == "trace" for code in value.atoms):
        yield from spectral_floors(world, value)


def _by_square(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    """xᵀHx + 2bᵀx + c is at least c - bᵀH⁻¹b, and at least c if b is zero and H is semidefinite."""
    products = [(code, word) for code in value.atoms if (word := _inner_product(world, code))]
    for letter in dict.fromkeys(word[-1] for _, word in products if word[0] == world.transposed(word[-1])):
        size = world.shapes[letter].rows
        hessian, slope, rest = world.identity(size) * ZERO, world.word(letter) * ZERO, value
        for code, word in products:
            word = word if word[-1] == letter else world.transposed(word)
            if word[-1] == letter and (line := rest.linear_in(code)):
                rest = line[1]
                if word[0] == world.transposed(letter):
                    middle = world.identity(size) * world.word(word[1:-1])
                    hessian += (middle + middle.T) * (line[0] / 2)
                else:
                    slope += world.word(word[:-1]).T * (line[0] / 2)
        hessian = tidied(world, hessian)
        if not slope and _is_definite(world, hessian, NONNEGATIVE):
            world.tell("The quadratic form with matrix $#1$ is nonnegative, and is dropped.", hessian)
            yield rest
        elif slope and not matrix_signs(world, hessian) & ~NONNEGATIVE and is_invertible(world, hessian):
            world.tell(
                "Complete the square in $#1$, whose matrix $#2$ is positive definite, and drop it.",
                world.word(letter),
                hessian,
            )
            yield rest - (slope.T * inverse(world, hessian) * slope).scalar
        elif slope and (shift := left_quotient(world, hessian, slope)) and _is_definite(world, hessian, NONNEGATIVE):
            world.tell(
                "Complete the square in $#1$, whose matrix $#2$ is semidefinite, and drop it.",
                world.word(letter),
                hessian,
            )
            yield rest - (slope.T * shift).scalar


def _inner_product(world: World, code: int) -> str:
    atom = world.atoms[code]
    return str(atom.label) if atom.kind == "trace" and world.shape_of(str(atom.label)).is_scalar else ""


def _by_terms(world: World, value: Scalar, wanted: int) -> Iterator[Scalar]:
    """A finite sum or a mean of nonnegative terms."""
    if (
        wanted == NONNEGATIVE
        and all(world.atoms[code].kind != "integral" for code in value.atoms)
        and (body := under_one_binder(world, value)) is not None
    ):
        world.tell("Compare term by term.")
        yield body
