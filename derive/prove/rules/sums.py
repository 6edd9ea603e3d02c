"""Indexed sums. One that is at most quadratic in its unit vector becomes a matrix product, by Σ eᵢ eᵢᵀ = I.

Sums and integrals are split into terms. If the whole converges and a term does not, the term's atom stands for the
value of a linear extension; closed forms are only given to terms that are shown to converge.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

from flint import fmpq_poly

from derive.prove.kernel.errors import Stuck
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.functions import gamma
from derive.prove.rules.linear import binder_atom, contracted, evaluated, linearly, loops_of, next_level, occurrences
from derive.prove.rules.powers import exp, log_abs, power, tidied, whole_part
from derive.prove.rules.signs import NONNEGATIVE, POSITIVE
from derive.prove.rules.structure import explicit_size, ones, unit, units
from derive.prove.rules.substitution import substituted
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
from derive.tree import Size
lazy from derive.prove.rules.integrals import integral
lazy from derive.prove.rules.series import closed_series

MAX_UNROLLED = 12
RANGE_STEPS = 100
Body = Callable[[Scalar], Matrix]


def infinity(world: World) -> Scalar:
    """A marker for an end of a range. It never enters a value."""
    return world.atom("infinity").value.scalar


def is_infinite(world: World, end: Scalar) -> bool:
    return any(world.atoms[code].kind == "infinity" for code in end.atoms)


@contextmanager
def ranging(world: World, kind: str, low: Scalar, high: Scalar, name: Hashable = None) -> Iterator[Atom]:
    """A variable that ranges from `low` to `high`. Nothing may be assumed of a body whose range may be empty."""
    world.spend(RANGE_STEPS)
    inside = NONNEGATIVE if kind == "sum" else POSITIVE
    inhabited = is_infinite(world, high - low) or world.signs.shows(high - low, inside)
    if not inhabited and kind == "sum":
        world.need(high - low + 1, NONNEGATIVE)
    count = len(world.atoms)
    variable = world.variable((kind, name or -count), world.lift(low), world.lift(high))
    if variable.code >= count:
        if kind == "sum":
            world.integers.add(variable.code)
        if not is_infinite(world, low) and (inhabited or kind == "sum"):
            world.signs.learn(variable.value.scalar - low, inside)
        if not is_infinite(world, high) and inhabited:
            world.signs.learn(high - variable.value.scalar, inside)
    with world.guarding(*([] if inhabited else [None])):
        yield variable


def over_size(world: World, size: Size, body: Body) -> Matrix:
    return summation(world, ONE, world.size(size), body)


def summation(world: World, low: Scalar, high: Scalar, body: Body) -> Matrix:
    if (span := (high - low).constant) is not None and 0 <= span < MAX_UNROLLED:
        return sum((body(low + at) for at in range(1, int(span) + 1)), body(low))
    endless = is_infinite(world, high)
    # The classical series count from zero or from one.
    for start in (ZERO, ONE) if endless else (ZERO,) if low != ONE else ():
        shifted = partial(lambda shift, index: body(index + shift), low - start)
        value = _unpeeled(world, start, high if endless else high - low, shifted)
        if all(atom.kind not in ("sum", "integral") for atom in value.atoms):
            return value
    if endless or world.signs.shows(high - low, NONNEGATIVE):
        if low.constant is not None and -MAX_UNROLLED < whole_part(low) < 1:
            return body(low) + summation(world, low + 1, high, body)
        if high.constant is None and 0 < whole_part(high) < MAX_UNROLLED:
            return summation(world, low, high - 1, body) + body(high)
    if endless:
        return _unpeeled(world, ONE, high, lambda index: body(index + low - 1))
    return _unpeeled(world, low, high, body)


def _unpeeled(world: World, low: Scalar, high: Scalar, body: Body) -> Matrix:
    with ranging(world, "sum", low, high) as index:
        value = tidied(world, body(index.value.scalar))
        return linearly(world, value, [index.code], lambda core: _sum_of_core(world, index, core))


def product(world: World, low: Scalar, high: Scalar, body: Callable[[Scalar], Scalar]) -> Scalar:
    """Factor by factor. A positive factor goes through its logarithm."""
    with ranging(world, "sum", low, high) as index:
        number, factors = factored(tidied(world, world.lift(body(index.value.scalar))).scalar)
        result = power(world, Scalar.of(number), high - low + 1)
        for factor, count in factors:
            offset = factor - index.value.scalar
            if index.code not in world.lift(factor).free:
                piece = power(world, factor, high - low + 1)
            elif index.code not in world.lift(offset).free and world.is_positive(low + offset):
                piece = gamma(world, high + offset + 1) / gamma(world, low + offset)
            elif index.code not in world.lift(offset).free and world.is_positive(-high - offset):
                piece = gamma(world, ONE - low - offset) / gamma(world, -high - offset)
                piece *= power(world, -ONE, high - low + 1)
            elif world.is_positive(factor):
                logarithm = world.lift(log_abs(world, factor))
                piece = exp(world, summed_again(world, index, logarithm).scalar)
            else:
                piece = remainder(world, "product", index, world.lift(factor)).scalar
            result *= power(world, piece, Scalar.of(count), True)
        return result


def log_of_product(world: World, atom: Atom) -> Scalar:
    """The product is known not to be zero, and so neither is any factor."""
    return opened(world, atom, lambda body: world.lift(log_abs(world, body.scalar, True))).scalar


def _sum_of_core(world: World, index: Atom, core: Matrix) -> Matrix:
    low, high = (end.scalar for end in index.arguments)
    if not is_infinite(world, high - low):
        for rule in (_power_sum, _contraction, _sifted, _completed):
            if (result := rule(world, index, core)) is not None:
                return result
    is_series = core.is_scalar and any(
        world.atoms[code].kind in ("exp", "power", "gamma") for code in core.scalar.atoms
    )
    if is_series and (value := closed_series(world, index, core.scalar)) is not None:
        return world.lift(value)
    if is_infinite(world, high - low):
        return remainder(world, "integral", index, core)
    return _in_first_order_seen(world, remainder(world, "sum", index, core), index, core)


def remainder(world: World, kind: str, variable: Atom, core: Matrix) -> Matrix:
    """The atom of a finite `sum` or `product`, or an `integral` or series, with its variable renamed in a fixed way."""
    level, (low, high) = next_level(world, core), variable.arguments
    assert isinstance(variable.label, tuple)
    with ranging(world, variable.label[0], low.scalar, high.scalar, level) as renamed:
        if renamed.code in core.free:
            raise Stuck("two nested variables would share a name")
        core = substituted(world, core, {variable.code: renamed.value}, True)

        def atom_of(term: Matrix) -> Matrix:
            return binder_atom(world, kind, [renamed], term, low, high, level=level)

        return atom_of(core) if kind == "product" else linearly(world, core, [renamed.code], atom_of)


def _power_sum(world: World, index: Atom, core: Matrix) -> Matrix | None:
    low, high = (end.scalar for end in index.arguments)
    degree = sum(exponent for _, term in core.scalar.terms() for _, exponent in term)
    if not core.is_scalar or not 0 <= degree <= MAX_UNROLLED or core.scalar != index.value.scalar**degree:
        return None
    if degree:
        world.cite(Theorem.FAULHABER)
    terms = enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs())
    return world.lift(sum((((high + 1) ** k - low**k) * c for k, c in terms), ZERO) / (degree + 1))


def _own_unit(world: World, index: Atom, letters: str) -> Atom | None:
    """The unit vector among the letters that the index runs through from end to end."""
    low, high = (end.scalar for end in index.arguments)
    for atom in (world.letters[letter] for letter in letters if letter != "<"):
        if (
            atom.kind == "part"
            and atom.shape.is_column
            and atom.arguments[0].scalar == index.value.scalar - low
            and world.size(atom.shape.rows) == high - low + 1
        ):
            return atom
    return None


def _contraction(world: World, index: Atom, core: Matrix) -> Matrix | None:
    words = "".join(core.terms) + "".join(str(atom.label) for atom in core.atoms if atom.kind == "trace")
    if not (unit := _own_unit(world, index, words)) or not (loops := loops_of(world, core, [index.code], unit.letter)):
        return None
    match occurrences(world, loops, unit.letter):
        case 1:
            column = ones(world, unit.shape.rows)
            marked = tuple(loop.replace(unit.letter, "M").replace(world.transposed(unit.letter), "N") for loop in loops)
            return evaluated(world, marked, {"M": column, "N": column.T})
        case 2:
            return contracted(
                world, loops, unit.letter, {"U": world.identity(unit.shape.rows), "V": world.lift(ONE)}, core
            )
    return None


def _completed(world: World, index: Atom, core: Matrix) -> Matrix | None:
    """A polynomial in one entry, summed over all but a few places at the ends, is the whole sum less those."""
    words = "".join(core.terms) + "".join(str(atom.label) for atom in core.atoms if atom.kind == "trace")
    moving = {world.letters[letter] for letter in words if index.code in world.letters[letter].free}
    if len(moving) != 1 or (own := moving.pop()).kind != "part" or not own.shape.is_column:
        return None
    low, high = (end.scalar for end in index.arguments)
    size, shift = world.size(own.shape.rows), own.arguments[0].scalar + 1 - index.value.scalar
    head, tail = (low + shift - 1).constant, (size - high - shift).constant
    if head is None or tail is None or not (head or tail) or not loops_of(world, core, [index.code], own.letter):
        return None
    if not (0 <= head < MAX_UNROLLED and 0 <= tail < MAX_UNROLLED):
        return None

    def term(place: Scalar) -> Matrix:
        return substituted(world, core, {index.code: world.lift(place - shift)}, True)

    left_out = [*(Scalar.of(k + 1) for k in range(int(head))), *(size - k for k in range(int(tail)))]
    return sum((-term(place) for place in left_out), summation(world, ONE, size, term))


def over_triangle(world: World, low: Scalar, high: Scalar, body: Callable[[Scalar, Scalar], Matrix]) -> Matrix | None:
    """The sum over all pairs i < j in the range, if the body is symmetric and is shown to be defined at every pair."""
    with world.guarding(None), suppress(Stuck):
        with ranging(world, "sum", low, high) as first, ranging(world, "sum", low, high) as second:
            if tidied(world, body(a := first.value.scalar, b := second.value.scalar) - body(b, a)):
                return None
        square = summation(world, low, high, lambda i: summation(world, low, high, lambda j: body(i, j)))
        return (square - summation(world, low, high, lambda i: body(i, i))) * (ONE / 2)
    return None


def _sifted(world: World, index: Atom, core: Matrix) -> Matrix | None:
    """A factor eᵢᵀeⱼ leaves only the term i = j."""
    (factor,) = core.terms.values()
    for code, exponent in next(factor.terms())[1]:
        word = str(world.atoms[code].label)
        if (
            world.atoms[code].kind == "trace"
            and len(word) == 2
            and exponent > 0
            and (unit := _own_unit(world, index, word))
        ):
            for other in (world.letters[letter] for letter in word):
                if other.kind == "part" and other.shape == unit.shape and index.code not in other.free:
                    place = other.arguments[0] + index.arguments[0]
                    return substituted(world, core * Scalar.atom(code, -exponent), {index.code: place}, True)
    return None


def opened(world: World, atom: Atom, around: Callable[[Matrix], Matrix]) -> Matrix:
    """A linear map of a finite sum, as the sum of the images of its terms."""
    variable, body, low, high = atom.arguments

    def image(index: Scalar) -> Matrix:
        return around(substituted(world, body, {variable.atoms[0].code: world.lift(index)}, True))

    return summation(world, low.scalar, high.scalar, image)


def inner_sum(world: World, core: Matrix, code: int) -> tuple[Atom, Callable[[Matrix], Matrix]] | None:
    """A finite sum in the core whose terms, but not its limits, depend on the variable; and the core around it."""
    ((word, factor),) = core.terms.items()
    above = [world.atoms[atom] for atom, exponent in next(factor.terms())[1] if exponent > 0]
    candidates = [*(world.letters[letter] for letter in word), *above]
    atom = next((a for a in candidates if a.kind == "sum" and code in a.free and code not in a.arguments[0].free), None)
    if atom is None:
        return None
    if not atom.letter:
        return atom, lambda body: core * Scalar.atom(atom.code, -1) * body
    at = candidates.index(atom)
    left, right = world.word(word[:at]), world.word(word[at + 1 :])
    return atom, lambda body: left * (body if word[at] == atom.letter else body.T) * right * factor


def _in_first_order_seen(world: World, own: Matrix, index: Atom, core: Matrix) -> Matrix:
    """A double sum gets one atom, whichever order it was first met in."""
    if (
        ("sum", own) not in world.aliases
        and (inner := inner_sum(world, core, index.code))
        and "swap" not in world.aliases
    ):
        atom, around = inner
        world.aliases["swap"] = own
        try:
            other = opened(world, atom, lambda body: summed_again(world, index, around(body)))
        finally:
            del world.aliases["swap"]
        single = len(other.atoms) == 1 and other.atoms[0].kind == "sum"
        world.aliases["sum", own] = world.aliases.setdefault(("sum", other), own) if single else other
    return world.aliases.get(("sum", own), own)


def summed_again(world: World, index: Atom, body: Matrix) -> Matrix:
    """The sum of a body over the range of the index."""
    low, high = (end.scalar for end in index.arguments)
    return summation(world, low, high, lambda i: substituted(world, body, {index.code: world.lift(i)}, True))


def rebound(world: World, atom: Atom, values: Mapping[int, Matrix], given: bool) -> Matrix:
    """A sum or integral with values put into its body and limits."""
    variable, body = atom.arguments[0].atoms[0], atom.arguments[1]
    low, high = (substituted(world, end, values, given).scalar for end in atom.arguments[2:])
    if not given and (atom.kind == "integral" or not variable.free.isdisjoint(values)):
        raise Stuck("a variable cannot be replaced in an integral, a series or the limits of a sum")

    def image(point: Scalar) -> Matrix:
        return substituted(world, body, {**values, variable.code: world.lift(point)}, given)

    if atom.kind == "product":
        return world.lift(product(world, low, high, lambda index: image(index).scalar))
    if variable.code in world.integers:
        return summation(world, low, high, image)
    return integral(world, low, high, image)


def by_rows(world: World, size: Size, entry: Callable[[Matrix], Matrix]) -> Matrix:
    """Σ eᵢ · entry(eᵢ), the matrix or column that has these rows."""
    if explicit_size(size):
        units(world, size)
    return over_size(world, size, lambda index: (column := unit(world, size, index)) * entry(column))
