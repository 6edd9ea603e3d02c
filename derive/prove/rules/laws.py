"""Claims about laws. Noises that a rule does not use are held fixed; the law found must not depend on them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive import tree
from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.binders import drawn
from derive.prove.rules.calculus import derivative
from derive.prove.rules.equality import vanishes
from derive.prove.rules.linear import degrees
from derive.prove.rules.matrices import inverse
from derive.prove.rules.moments import average, covariance, leaves
from derive.prove.rules.noise import note_valid, row_law, scalar_law
from derive.prove.rules.powers import tidied
from derive.prove.rules.scalar_laws import gamma_parameters
from derive.prove.rules.signs import NONNEGATIVE
from derive.prove.rules.structure import ones
from derive.prove.rules.substitution import substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.translate import Translator
from derive.prove.rules.wishart import gram_of, inverse_letter, turned
from derive.prove.rules.world import Noise, World
from derive.tree import Expr, LawKind, Relation
lazy from derive.prove.rules.densities import has_density
lazy from derive.prove.rules.derived_laws import has_derived_law


def has_law(translator: Translator, relation: Relation) -> bool:
    world, left, right = translator.world, tree.bare(relation.left), tree.bare(relation.right)
    law = row_law(right)
    parameters = [translator.tidy(parameter) for parameter in law.parameters]
    if isinstance(left, tree.Law | tree.Rows):
        left = tree.fresh(tree.Symbol("X", left.shape, law=left), relation.free)
        given: tuple[Expr, ...] = tuple(dict.fromkeys(relation.random))
    else:
        left, given = (left.operand, left.given) if isinstance(left, tree.Conditioned) else (left, ())
        if not set(right.random) <= {symbol for part in given for symbol in part.random}:
            given += tuple(symbol for symbol in right.random if symbol not in given)
    note_valid(world, law.kind, parameters)
    node = tree.unconditioned(tree.expectation(left, given))
    (value,), noises = drawn(translator, node, node.operands)
    if isinstance(right, tree.Rows) and law.kind is LawKind.NORMAL:
        mean = ones(world, right.count) * parameters[0].T
        return is_gaussian(world, value, noises, mean, world.identity(right.count), parameters[1])
    if isinstance(symbol := tree.bare(left), tree.Symbol) and not given and type(symbol.law) is type(right):
        own = row_law(symbol.law)
        if (
            own.kind is law.kind
            and len(own.parameters) == len(parameters)
            and len(symbol.random) == 1
            and all(vanishes(world, translator.value(a) - b) for a, b in zip(own.parameters, parameters, strict=True))
        ):
            return True
    if isinstance(right, tree.Rows):
        return False
    match law.kind:
        case LawKind.NORMAL:
            return is_gaussian(world, value, noises, parameters[0], parameters[1], world.lift(ONE))
        case LawKind.MATRIX_NORMAL:
            return is_gaussian(world, value, noises, *parameters)
        case LawKind.MOMENTS:
            moments = average(world, value, noises), covariance(world, value, value, noises)
            return all(vanishes(world, own - stated) for own, stated in zip(moments, parameters, strict=True))
        case LawKind.WISHART if not value.is_scalar:
            return _is_wishart(world, value, noises, parameters[0].scalar, parameters[1])
    numbers = [parameter.scalar for parameter in parameters]
    if len(noises) == 1 and noises[0].kind is not LawKind.NORMAL and value.is_scalar:
        cites = dict(world.cites)
        with suppress(Stuck):
            if has_density(world, value.scalar, noises[0], law.kind, numbers):
                return True
        world.cites = cites
    if law.kind is LawKind.CHI_SQUARED:
        return is_chi_squared(world, value.scalar, noises, numbers[0], sum(numbers[1:], ZERO))
    if gamma := gamma_parameters(law.kind, numbers):
        return is_chi_squared(world, value.scalar * gamma[1] * 2, noises, gamma[0] * 2, ZERO)
    return has_derived_law(world, value.scalar, noises, law.kind, numbers)


def _gaussian_sets(world: World, value: Matrix, noises: Sequence[Noise], degree: int) -> Iterator[list[Noise]]:
    """Large sets of Gaussian noises in which the value is a polynomial of at most this degree."""
    gaussians = [noise for noise in leaves(noises) if noise.kind is LawKind.NORMAL and noise.atom.code in value.free]
    seen: list[set[int]] = []
    for order in (gaussians[::-1], gaussians):
        chosen: list[Noise] = []
        for noise in order:
            found = degrees(world, value, [other.atom for other in (*chosen, noise)])
            chosen += [noise] if found and max(found) <= degree else []
        if (codes := {noise.atom.code for noise in chosen}) not in seen:
            seen.append(codes)
            yield chosen


def is_gaussian(
    world: World, value: Matrix, noises: Sequence[Noise], mean: Matrix, rows: Matrix, columns: Matrix
) -> bool:
    probes = [world.lift(ONE)] * 2
    if not value.shape.is_column:
        probes = [world.fresh("probe", shape=tree.shape(value.shape.columns)).value for _ in probes]
    for chosen in _gaussian_sets(world, value, noises, 1):
        centre = average(world, value, chosen)
        spread = covariance(world, value * probes[0], value * probes[1], chosen)
        if vanishes(world, centre - mean) and vanishes(world, spread - rows * (probes[0].T * columns * probes[1])):
            world.cite(Theorem.GAUSSIAN_AFFINE)
            world.tell("It is an affine function of Gaussian variables, with mean $#1$.", mean)
            if value.shape.is_column:
                world.tell("Its covariance is $#1$, which is the stated one.", spread)
            return True
    return False


def is_chi_squared(world: World, value: Scalar, noises: Sequence[Noise], freedom: Scalar, shift: Scalar) -> bool:
    for noise in leaves(noises):
        if share := _share_of(world, value, noise):
            value, freedom = tidied(world, world.lift(value - share[0])).scalar, freedom - share[1]
    form = world.lift(value)
    for chosen in _gaussian_sets(world, form, noises, 2):
        # For Q = zᵀAz this is zᵀAΣAz, so it equals Q when AΣ is idempotent.
        squared = ZERO
        for noise in chosen:
            slope = derivative(world, form, noise.atom)
            squared += world.trace(slope.T * noise.parameters[0] * slope * noise.parameters[1]) / 4
        centre = substituted(world, form, {n.atom.code: world.lift(ZERO, n.atom.shape) for n in chosen})
        gaps = (
            world.lift(squared) - form,
            centre - world.lift(shift),
            average(world, form, chosen) - world.lift(freedom + shift),
        )
        if all(vanishes(world, gap) for gap in gaps):
            if chosen:
                world.cite(Theorem.COCHRAN)
                world.tell(
                    "It is quadratic in Gaussians; its matrix times their covariance is idempotent, with trace $#1$.",
                    world.lift(freedom),
                )
            return True
    return not shift and any(_is_wishart_ratio(world, value, noise, freedom) for noise in leaves(noises))


def _share_of(world: World, value: Scalar, noise: Noise) -> tuple[Scalar, Scalar] | None:
    """All that the value has of a gamma variable or sample, or a Wishart matrix, if that is χ²; and its freedom."""
    if noise.kind is LawKind.WISHART:
        weight = derivative(world, world.lift(value), noise.atom)
        weight = (weight + weight.T) * (ONE / 2)
        share, product = world.trace(weight * noise.atom.value), weight * noise.parameters[1]
        if noise.atom.code in weight.free or not vanishes(world, product * product - product):
            return None
        freedom, theorem = noise.parameters[0].scalar * world.trace(product), Theorem.COCHRAN
    elif law := gamma_parameters(*scalar_law(noise)):
        share = (ones(world, noise.atom.shape.rows).T * noise.atom.value).scalar * law[1] * 2
        freedom, theorem = world.size(noise.atom.shape.rows) * law[0] * 2, Theorem.GAMMA_SUM
    else:
        return None
    if noise.atom.code in tidied(world, world.lift(value - share)).free:
        return None
    world.cite(theorem)
    return share, freedom


def _is_wishart_ratio(world: World, value: Scalar, noise: Noise, freedom: Scalar) -> bool:
    """aᵀΣ⁻¹a / aᵀW⁻¹a is χ² with n - d + 1 degrees of freedom, for any a that does not depend on W."""
    if not (gram := gram_of(world, noise)) or not (letter := inverse_letter(world, gram)):
        return False
    for atom in (world.atoms[code] for code in value.denominator.atoms):
        before, found, after = str(atom.label).partition(letter) if atom.kind == "trace" else ("", "", "")
        if found and after and before == world.transposed(after) and (side := world.word(after)).shape.is_column:
            expected = side.T * inverse(world, gram.scale, True) * side
            count = gram.freedom - world.size(side.shape.rows) + 1
            if noise.atom.code not in side.free and vanishes(world, atom.value * value - expected):
                world.cite(Theorem.WISHART_RATIO)
                return vanishes(world, world.lift(count - freedom))
    return False


def _is_wishart(world: World, value: Matrix, noises: Sequence[Noise], freedom: Scalar, scale: Matrix) -> bool:
    """The value is c·AᵀWA for a Wishart W, or AᵀZᵀPZA for Gaussian Z with P times its row covariance idempotent."""
    ways = [
        (n, way) for n in leaves(noises) for way in (turned(n) if n.kind is LawKind.NORMAL else [(n.atom.value,) * 3])
    ]
    for noise, (matrix, rows, _) in ways:
        letter = min(matrix.terms)
        if not letter or not value or letter not in (word := min(value.terms)):
            continue
        side = world.word(word.rpartition(letter)[2])
        if noise.kind is LawKind.WISHART:
            weight, count = world.lift(value.terms[word]), noise.parameters[0].scalar
            rebuilt = side.T * noise.atom.value * side * weight
            if not world.signs.shows(weight.scalar, NONNEGATIVE):
                continue
        elif noise.kind is LawKind.NORMAL:
            inside = {w.partition(world.transposed(letter))[2].rpartition(letter)[0]: c for w, c in value.terms.items()}
            weight = Matrix(world, rows.shape, inside)
            if noise.atom.code in weight.free or any(w and world.shape_of(w) != weight.shape for w in inside):
                continue
            rebuilt = side.T * matrix.T * weight * matrix * side
            product = weight * rows
            count, size = freedom, world.trace(product)
            if not (world.is_positive(freedom) and world.signs.shows(size, NONNEGATIVE) and weight == weight.T):
                continue
            if not vanishes(world, product * product * freedom - product * size) or not world.is_nonzero(size):
                continue
        else:
            continue
        if noise.atom.code not in side.free | weight.free and rebuilt == value:
            world.cite(Theorem.WISHART_LAW)
            gaps = world.lift(count - freedom), average(world, value, [noise]) - scale * freedom
            return world.is_nonzero(freedom) and all(vanishes(world, gap) for gap in gaps)
    return False
