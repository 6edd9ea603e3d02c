"""Expectations, one variable at a time.

A mean that no rule works out stays as an atom. If the whole is integrable and such a term is not, its atom stands
for the value of a positive linear extension; closed forms are only given to terms that are shown to be integrable.
"""

from collections.abc import Mapping, Sequence

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.linear import (
    Loops,
    binder_atom,
    bound_by,
    contracted,
    degrees,
    linearly,
    loops_of,
    occurrences,
    separated,
)
from derive.prove.rules.matrices import inverse
from derive.prove.rules.powers import tidied
from derive.prove.rules.substitution import substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Noise, World
from derive.tree import LawKind
lazy from derive.prove.rules.reductions import special_mean
lazy from derive.prove.rules.sums import inner_sum, opened


def average(world: World, value: Matrix, noises: Sequence[Noise], defined: bool = False) -> Matrix:
    """The mean over the noises. If it is `defined`, the conditions for it to be finite may be assumed."""
    pending = list(noises)
    while True:
        value = tidied(world, value)
        free = value.free
        if not (pending := [noise for noise in pending if noise.atom.code in free]):
            return value
        ready = leaves(pending)
        if len(ready) > 1:
            ready.sort(key=lambda noise: _difficulty(world, value, noise))
        group = [noise for noise in ready if noise.kind is LawKind.ANY] if ready[0].kind is LawKind.ANY else ready[:1]
        value = _average_over(world, value, group, defined)
        pending = [noise for noise in pending if noise not in group]


def leaves(noises: Sequence[Noise]) -> list[Noise]:
    """Those whose law is unchanged when the others are held fixed."""
    return [n for n in noises if not any(n is not other and n.atom.code in other.atom.free for other in noises)]


def _difficulty(world: World, value: Matrix, noise: Noise) -> tuple[bool, bool, str]:
    """Variables with closed forms go first, and the others in a fixed order."""
    found = degrees(world, value, [noise.atom])
    hard = found is None or (noise.kind is LawKind.MOMENTS and max(found) > 2)
    return noise.kind is LawKind.ANY, hard, repr(noise.atom.label)


def _average_over(world: World, value: Matrix, group: list[Noise], defined: bool) -> Matrix:
    codes = [noise.atom.code for noise in group]

    def is_alone() -> bool:
        """Whether one term varies, so that the whole is integrable only if that term is."""
        terms = [term for term in separated(world, value, codes) if not term[1].free.isdisjoint(codes)]
        if not defined or len(terms) != 1 or any(terms[0][0].terms) or any(terms[0][2].terms):
            return False
        return world.is_nonzero(terms[0][0].scalar)

    def image(core: Matrix) -> Matrix:
        if core.free.isdisjoint(codes):
            return core
        noise = group[0]
        has_sums = any(atom.kind == "sum" for atom in core.atoms)
        if has_sums and (inner := next(filter(None, (inner_sum(world, core, code) for code in codes)), None)):
            return opened(world, inner[0], lambda body: average(world, inner[1](body), group))
        result = None
        if noise.kind is LawKind.NORMAL:
            if (result := _paired(world, core, noise)) is not None and noise.atom.code in world.noises:
                world.cite(Theorem.STEIN)
        elif noise.kind is LawKind.MOMENTS:
            result = _two_moments(world, core, noise)
        if result is None and noise.kind is not LawKind.ANY and noise.atom.code in world.noises:
            result = special_mean(world, core, noise, is_alone())
        if result is None and noise.atom.code not in world.noises:
            raise Stuck("a differential could not be written as a gradient")
        return _standing(world, core, group) if result is None else result

    return linearly(world, value, codes, image)


def _paired(world: World, core: Matrix, noise: Noise) -> Matrix | None:
    """The mean of a polynomial core, were the variable a centred Gaussian."""
    atom, (rows, columns) = noise.atom, noise.parameters[:2]
    if not atom.letter:
        if not core.is_scalar or not (found := degrees(world, core, [atom])):
            return None
        degree = max(found)
        result = ZERO if degree % 2 else (rows.scalar * columns.scalar) ** (degree // 2)
        for odd in range(1, degree, 2):
            result *= odd
        return world.lift(result)
    if (loops := loops_of(world, core, [atom.code], atom.letter)) is None:
        return None
    if occurrences(world, loops, atom.letter) % 2:
        return world.lift(ZERO, core.shape)
    return contracted(world, loops, atom.letter, {"U": rows, "V": columns}, core)


def _two_moments(world: World, core: Matrix, noise: Noise) -> Matrix | None:
    found = degrees(world, core, [noise.atom])
    if found is None or max(found) > 2 or (spread := _paired(world, core, noise)) is None:
        return None
    world.cite(Theorem.TWO_MOMENTS)
    mean = noise.parameters[2]
    return spread + substituted(world, core, {noise.atom.code: mean}, True) if mean else spread


def _standing(world: World, core: Matrix, group: list[Noise]) -> Matrix:
    """The mean as an atom, with constant matrices taken out of its traces."""
    bound = [noise.atom for noise in group if noise.atom.code in core.free]
    codes = [atom.code for atom in bound]
    ((word, factor),) = core.terms.items()

    def varies(letter: str) -> bool:
        return not world.letters[letter].free.isdisjoint(codes)

    # The weight is what has no constant matrix to give up.
    weight, traces = factor, list[str]()
    for code, count in next(factor.terms())[1]:
        text = str((atom := world.atoms[code]).label)
        if atom.kind == "trace" and count > 0 and not (all(map(varies, text)) and world.shape_of(text).is_scalar):
            weight, traces = weight * Scalar.atom(code, -count), traces + [text] * count
    loops = (*(["<" + word] if word else []), *traces)
    if (traces or not all(map(varies, word))) and (
        result := _through_outer_product(world, loops, weight, bound, core)
    ) is not None:
        return result
    if len(traces) == 1 and not word:
        turns = [traces[0][at:] + traces[0][:at] for at in range(len(traces[0]))]
        cut, turned = max(((list(map(varies, turn)).index(True), turn) for turn in turns), key=lambda pair: pair[0])
        if (inner := world.word(turned[cut:]) * weight).terms == {turned[cut:]: weight}:
            return world.lift(world.trace(world.word(turned[:cut]) * _mean_atom(world, bound, inner)))
    return _mean_atom(world, bound, core)


def _mean_atom(world: World, bound: list[Atom], core: Matrix) -> Matrix:
    count = len(world.atoms)
    value = binder_atom(world, "mean", bound, core)
    if (
        len(world.atoms) > count
        and core.shape.is_square
        and not core.is_scalar
        and any(world.shapes[letter].is_vector for letter in min(core.terms))
    ):
        inner = average(world, world.lift(world.trace(core)), [world.noises[atom.code] for atom in bound])
        world.add_fact(world.lift(world.trace(value)) - inner)
    return value


def _through_outer_product(
    world: World, loops: Loops, weight: Scalar, bound: list[Atom], like: Matrix
) -> Matrix | None:
    """Loops that hold just two random columns x and y depend on their law through E[weight · x yᵀ] alone."""
    text = " ".join(loops)
    found = [world.letters[a] for a in text if a not in " <" and any(v.code in world.letters[a].free for v in bound)]
    if len(found) != 2 or not all(atom in bound and atom.shape.is_column for atom in found):
        return None
    first, second = sorted(found, key=lambda atom: atom.code)
    outer = _mean_atom(world, bound, first.value * second.value.T * weight)
    if first.letter in text:
        text = text.replace(first.letter, "M" + second.letter, 1)
    else:
        text = text.replace(world.transposed(first.letter), world.transposed(second.letter) + "N", 1)
    values = {"M": outer, "N": outer.T, "U": world.identity(second.shape.rows), "V": world.lift(ONE)}
    return contracted(world, tuple(text.split(" ")), second.letter, values, like)


def averaged_again(world: World, atom: Atom, values: Mapping[int, Matrix], given: bool) -> Matrix:
    """A standing mean with values put in."""
    bound = bound_by(world, atom)
    incoming = frozenset().union(*(value.free for value in values.values()))
    if not given or any(variable.code in incoming or not variable.free.isdisjoint(values) for variable in bound):
        raise Stuck("a variable cannot be replaced inside a mean")
    body = substituted(world, atom.arguments[1], values, True)
    return average(world, body, [world.noises[variable.code] for variable in bound])


def covariance(world: World, left: Matrix, right: Matrix, noises: Sequence[Noise], defined: bool = False) -> Matrix:
    left, right = tidied(world, left), tidied(world, right)
    product = average(world, left * right.T, noises, defined)
    mean = average(world, left, noises, defined)
    return tidied(world, product - mean * (mean if left == right else average(world, right, noises, defined)).T)


def conditioned(world: World, noises: Sequence[Noise], seen: Matrix, observed: Matrix) -> dict[int, Matrix]:
    """Values for the Gaussian noises that give them their law on the condition `seen = observed`."""
    involved = [noise for noise in noises if noise.atom.code in seen.free]
    plain = len(leaves(noises)) == len(noises)
    gaussian = all(noise.kind is LawKind.NORMAL and noise.atom.shape.is_column for noise in involved)
    found = degrees(world, seen, [noise.atom for noise in involved])
    if not (plain and gaussian and seen.shape.is_column and found and max(found) == 1):
        raise Stuck("the condition is not an affine function of Gaussian vectors")
    world.cite(Theorem.GAUSSIAN_CONDITIONING)
    surprise = inverse(world, covariance(world, seen, seen, involved)) * (observed - seen)
    return {n.atom.code: n.atom.value + covariance(world, n.atom.value, seen, involved) * surprise for n in involved}
