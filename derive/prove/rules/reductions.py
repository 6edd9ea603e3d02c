"""Means that are not of polynomials: each rule reduces one to the mean under a simpler law."""

from contextlib import suppress

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.calculus import derivative
from derive.prove.rules.definite import is_semidefinite
from derive.prove.rules.linear import bound_by, degrees, reachable
from derive.prove.rules.matrices import determinant, inverse
from derive.prove.rules.moments import average
from derive.prove.rules.noise import bound_noise, scalar_law
from derive.prove.rules.powers import HALF, exp, merged, power, root, tidied
from derive.prove.rules.signs import POSITIVE
from derive.prove.rules.substitution import Substitution, applied, substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.wishart import determinant_mean, projection_mean, wishart_mean
from derive.prove.rules.world import Condition, Noise, World
from derive.tree import Law, LawKind, Symbol, number
lazy from derive.prove.rules.densities import mean_within
lazy from derive.prove.rules.laws import is_chi_squared
lazy from derive.prove.rules.scalar_laws import gamma_parameters, scalar_mean
lazy from derive.prove.rules.structure import kronecker, ones, vec


def special_mean(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """If the core is `alone` in a mean that is defined, its own mean may be assumed to be finite."""
    matrices = _of_product, wishart_mean, projection_mean, determinant_mean
    for rule in (
        _scalar,
        _tilted,
        _wave,
        *matrices,
        _by_length,
        _by_entry,
        _by_form,
        _of_chi_squared,
        _by_direction,
        _by_density,
    ):
        with suppress(Stuck):
            if (result := rule(world, core, noise, alone)) is not None:
                return result
    return None


def _scalar(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    if noise.atom.letter or noise.kind in (LawKind.NORMAL, LawKind.MOMENTS):
        return None
    return scalar_mean(world, core, noise, alone)


def _tilted(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """A polynomial times the exponential of a concave quadratic has a mean under another Gaussian law."""
    ((word, rest),), exponent, atom = core.terms.items(), ZERO, noise.atom
    for code, count in next(rest.terms())[1]:
        if world.atoms[code].kind == "exp":
            exponent, rest = exponent + world.atoms[code].arguments[0].scalar * count, rest * Scalar.atom(code, -count)
    tilt, polynomial = world.lift(exponent), Matrix(world, core.shape, {word: rest})
    found = degrees(world, tilt, [atom])
    if noise.kind is not LawKind.NORMAL or not found or max(found) > 2 or degrees(world, polynomial, [atom]) is None:
        return None
    origin, scale = {atom.code: world.lift(ZERO, atom.shape)}, ONE
    start = substituted(world, tilt, origin)
    if max(found) == 2:
        if not atom.shape.is_column:
            return None
        gradient = derivative(world, tilt, atom)
        curvature, spread = -derivative(world, gradient, atom), noise.parameters[0] * noise.parameters[1]
        change = world.identity(atom.shape.rows) + spread * curvature
        if change.is_scalar:
            world.need(change.scalar, POSITIVE, alone and Condition("#1 > 0", (change,)))
        elif not is_semidefinite(world, curvature):
            return None
        scale = power(world, determinant(world, change), Scalar.of(-HALF), True)
        noise = Noise(atom, noise.kind, (tidied(world, inverse(world, change, True) * spread), world.lift(ONE)))
        tilt = start + substituted(world, gradient, origin).T * atom.value
    world.cite(Theorem.GAUSSIAN_TILT)
    linear = tilt - start
    moved = atom.value + average(world, atom.value * linear, [noise])
    scale *= exp(world, start.scalar + average(world, linear * linear, [noise]).scalar / 2)
    return average(world, substituted(world, polynomial, {atom.code: moved}, True), [noise]) * scale


def _wave(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    atom = core.atoms[0]
    if noise.kind is not LawKind.NORMAL or atom.kind not in ("sin", "cos") or core != atom.value:
        return None
    if degrees(world, angle := atom.arguments[0], [noise.atom]) != {1}:
        return None
    world.cite(Theorem.GAUSSIAN_TILT)
    return world.lift(exp(world, -average(world, angle * angle, [noise]).scalar / 2) if atom.kind == "cos" else ZERO)


def _of_product(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """The mean passes into vec, and into a Kronecker product of columns or with one constant factor."""
    if len(word := min(core.terms)) != 1 or (atom := world.letters[word]).kind not in ("vec", "kronecker"):
        return None
    first, last = atom.arguments[0] * core.terms[word], atom.arguments[-1]
    if atom.kind == "vec" or atom.shape.is_column:
        mean = vec(world, average(world, first if atom.kind == "vec" else last * first.T, [noise]))
    elif noise.atom.code not in last.free:
        mean = kronecker(world, average(world, first, [noise]), last)
    elif noise.atom.code not in atom.arguments[0].free:
        mean = kronecker(world, atom.arguments[0], average(world, last * core.terms[word], [noise]))
    else:
        return None
    return mean if word == atom.letter else mean.T


def _of_chi_squared(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """Powers and logarithms of a quadratic form that is a multiple of a χ² variable."""
    if not core.is_scalar or noise.kind is not LawKind.NORMAL:
        return None
    number, factors = factored(core.scalar)
    atoms = [world.atoms[factor.atoms[0]] if factor.is_term else None for factor, _ in factors]
    outer = [atom if atom and atom.kind in ("power", "log") else None for atom in atoms]
    inner = [atom.arguments[0].scalar if atom else factor for atom, (factor, _) in zip(outer, factors, strict=True)]
    if any((each / inner[0]).constant is None for each in inner):
        return None
    if degrees(world, form := world.lift(inner[0]), [noise.atom]) != {2} or any(
        noise.atom.code in atom.arguments[-1].free for atom in outer if atom and atom.kind == "power"
    ):
        return None
    mean = average(world, form, [noise]).scalar
    scale = world.divide(average(world, form * form, [noise]).scalar - mean * mean, mean * 2)
    freedom = world.divide(mean, scale)
    if not is_chi_squared(world, form.scalar / scale, [noise], freedom, ZERO):
        return None
    square, value = _new_noise(world, LawKind.CHI_SQUARED, [world.lift(freedom)])
    result = Scalar.of(number)
    for atom, each, (_, count) in zip(outer, inner, factors, strict=True):
        argument = value * (scale * (each / inner[0]))
        result *= (applied(world, atom, [argument, *atom.arguments[1:]], True) if atom else argument).scalar ** count
    return _worked_out(world, world.lift(result), square, alone)


def _by_direction(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """A homogeneous polynomial in a white Gaussian vector, times a function of its length."""
    ((word, radial),), atom, polynomial = core.terms.items(), noise.atom, ONE
    if not atom.letter or not atom.shape.is_column:
        return None
    square = (atom.value.T * atom.value).scalar
    for code, count in next(radial.terms())[1]:
        if world.atoms[code].kind == "trace" and count > 0 and code not in square.atoms:
            polynomial, radial = polynomial * Scalar.atom(code, count), radial * Scalar.atom(code, -count)
    angular = Matrix(world, core.shape, {word: polynomial})
    if not (found := degrees(world, angular, [atom])) or found == {0} or radial == ONE:
        return None
    size = root(world, square, HALF * max(found))
    top, bottom = (_by_length(world, world.lift(merged(world, part)), noise, False) for part in (radial * size, size))
    if top is None or bottom is None:
        return None
    world.cite(Theorem.ISOTROPY)
    return average(world, angular, [noise]) * world.divide(top.scalar, bottom.scalar)


def _by_density(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    return None if noise.atom.letter or not core.is_scalar else mean_within(world, core, noise)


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
    elif (sample := scalar_law(noise))[0] is not LawKind.MOMENTS:
        entry, value = _new_noise(world, sample[0], list(map(world.lift, sample[1])))
    else:
        return None
    return _worked_out(world, substituted(world, core, {atom.code: unit.value * value}, True), entry, alone)


def _by_form(world: World, core: Matrix, noise: Noise, alone: bool) -> Matrix | None:
    """A function of one linear form of a Gaussian vector, or of the total of a sample, is one of a new variable."""
    atom, inside = noise.atom, reachable(world, core)
    forms = [a for a in inside if a.kind == "trace" and atom.code in a.free]
    words = [word for part in (core, *(part for a in inside for part in a.arguments)) for word in part.terms]
    if len(forms) != 1 or _bound_inside(world, inside):
        return None
    if degrees(world, form := forms[0].value, [atom]) != {1} or any(atom.code in world.word(w).free for w in words):
        return None
    if noise.kind is LawKind.NORMAL:
        statistic, value = _new_noise(world, LawKind.NORMAL, [world.lift(ZERO), world.lift(ONE)])
        value *= power(world, average(world, form * form, [noise]).scalar, Scalar.of(HALF), True)
    elif atom.shape.is_column and form == ones(world, atom.shape.rows).T * atom.value:
        statistic, value = _total(world, noise)
    else:
        return None
    replacing = Substitution(world, {atom.code: atom.value}, True)
    replacing.done[forms[0].code] = value
    return _worked_out(world, replacing.matrix(core), statistic, alone and noise.kind is not LawKind.NORMAL)


def _total(world: World, sample: Noise) -> tuple[Noise, Matrix]:
    (kind, numbers), count = scalar_law(sample), world.size(sample.atom.shape.rows)
    if law := gamma_parameters(kind, numbers):
        kind, numbers, theorem = LawKind.GAMMA, list(law), Theorem.GAMMA_SUM
    elif kind in (LawKind.BERNOULLI, LawKind.BINOMIAL, LawKind.POISSON):
        kind, numbers = (LawKind.BINOMIAL, [ONE, *numbers]) if kind is LawKind.BERNOULLI else (kind, numbers)
        theorem = Theorem.SAMPLE_SUM
    else:
        raise Stuck("the law of a total is not known")
    world.cite(theorem)
    return _new_noise(world, kind, list(map(world.lift, [numbers[0] * count, *numbers[1:]])))


def _bound_inside(world: World, atoms: list[Atom]) -> list[Atom]:
    return [
        variable
        for atom in atoms
        if atom.kind in ("sum", "product", "integral", "mean")
        for variable in bound_by(world, atom)
    ]
