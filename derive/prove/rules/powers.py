"""Powers, roots, exponentials and logarithms of scalars.

The atom `power` is a root of a nonnegative base, or a power of a base whose sign is unknown. The atom `log` is the
logarithm of an absolute value, so that splitting a product needs no signs.
"""

from flint import fmpq, fmpz

from derive.prove.kernel.scalars import ONE, UNIT, ZERO, Scalar, factored, powers
from derive.prove.kernel.words import Matrix
from derive.prove.rules.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE
from derive.prove.rules.world import Condition, World
lazy from derive.prove.rules.sums import log_of_product

HALF = fmpq(1, 2)
MAX_SPLIT = 64


def scalar_atom(world: World, kind: str, *arguments: Scalar, label: object = None) -> Scalar:
    return world.atom(kind, *map(world.lift, arguments), label=label).value.scalar


def whole_part(value: Scalar) -> int:
    """The floor of the constant term."""
    return 0 if value.bottom or 0 not in value.top else int(value.top[0].floor())


def _primes(number: fmpq) -> list[tuple[Scalar, int]]:
    def of(integer: fmpz) -> list[tuple[fmpz, int]]:
        return list(integer.factor()) if integer.bit_length() <= 64 else list(integer.factor_smooth(16))

    return [
        (Scalar.of(fmpq(p)), side * int(k)) for part, side in ((number.p, 1), (number.q, -1)) for p, k in of(abs(part))
    ]


def exp(world: World, value: Scalar) -> Scalar:
    if value.bottom:
        flipped = value.top[max(value.top)] < 0
        return scalar_atom(world, "exp", -value if flipped else value) ** (-1 if flipped else 1)
    result = ONE
    for monomial, coefficient in value.top.items():
        unit = Scalar({monomial: fmpq(1)})
        if unit.atoms and (atom := world.atoms[unit.atoms[0]]).kind == "log" and unit == atom.value.scalar:
            result *= root(world, atom.arguments[0].scalar ** 2, coefficient / 2)
        elif abs(coefficient) > MAX_SPLIT:
            result *= scalar_atom(world, "exp", unit * abs(coefficient)) ** (1 if coefficient > 0 else -1)
        else:
            whole = int(coefficient.floor())
            result *= scalar_atom(world, "exp", unit) ** whole if whole else ONE
            result *= scalar_atom(world, "exp", unit * (coefficient - whole)) if coefficient != whole else ONE
    return result


def log_abs(world: World, value: Scalar, given: Condition | bool = False) -> Scalar:
    world.need(value, NONZERO, given)
    number, factors = factored(value)
    total = ZERO
    for factor, exponent in (*_primes(number), *factors):
        atom = world.atoms[factor.atoms[0]] if factor.is_term and factor.atoms else None
        if atom and atom.kind == "exp":
            total += atom.arguments[0].scalar * exponent
        elif atom and atom.kind == "product":
            total += log_of_product(world, atom) * exponent
        elif atom and atom.kind == "power" and world.is_nonzero(atom.arguments[0].scalar):
            total += log_abs(world, atom.arguments[0].scalar) * atom.arguments[1].scalar * exponent
        else:
            total += scalar_atom(world, "log", factor) * exponent
    return total


def absolute(world: World, value: Scalar) -> Scalar:
    return root(world, value * value, HALF)


def _simple_root(world: World, base: Scalar, exponent: fmpq) -> Scalar:
    """Of a nonnegative base that is not to be split further."""
    if base.is_term and len(base.atoms) == 1 and base == (atom := world.atoms[base.atoms[0]]).value.scalar:
        if atom.kind == "exp":
            return exp(world, atom.arguments[0].scalar * exponent)
        if atom.kind == "power" and (inner := atom.arguments[1].scalar.constant) is not None:
            return _simple_root(world, atom.arguments[0].scalar, inner * exponent)
    whole = int(exponent.floor())
    return base**whole * (scalar_atom(world, "power", base, Scalar.of(exponent - whole)) if exponent != whole else ONE)


def root(world: World, base: Scalar, exponent: fmpq) -> Scalar:
    """A rational power of a base that is nonnegative, and not zero if the exponent is negative."""
    if not base:
        return ZERO
    number, factors = factored(base)
    rest = Scalar.of(1 if number > 0 else -1)
    strict = [(prime, fmpq(count)) for prime, count in _primes(number)]
    weak: list[tuple[Scalar, fmpq]] = []
    for factor, count in factors:
        if world.signs.shows(factor, NONNEGATIVE):
            piece = factor, fmpq(count)
        elif world.signs.shows(factor, NONPOSITIVE):
            piece, rest = (-factor, fmpq(count)), rest * (-1) ** (count % 2)
        elif count % 2 == 0:
            piece = factor * factor, fmpq(count, 2)
        else:
            rest *= factor**count
            continue
        (strict if world.is_nonzero(factor) else weak).append(piece)
    if rest != ONE:
        # Where a factor is zero, the others may have any sign: so it stays under the same root.
        for piece_base, count_left in weak:
            rest *= piece_base ** int(count_left)
        weak = [(rest, fmpq(1))]
    result = ONE
    for piece_base, share in strict + weak:
        result *= _simple_root(world, piece_base, share * exponent)
    return result


def power(world: World, base: Scalar, exponent: Scalar, given: Condition | bool = False) -> Scalar:
    if (number := exponent.constant) is not None:
        if number.q != 1:
            world.need(base, NONNEGATIVE if number > 0 else POSITIVE, given)
            return root(world, base, number)
        if number < 0:
            world.need(base, NONZERO, given)
        return base ** int(number)
    if world.is_positive(base):
        return exp(world, exponent * log_abs(world, base))
    if not world.is_integer(exponent):
        if not (world.signs.shows(base, NONNEGATIVE) and world.is_positive(exponent)):
            world.grant(world.lift(base), given)
        return _unsigned_power(world, base, exponent)
    if not world.is_nonzero(base) and not world.signs.shows(exponent, NONNEGATIVE):
        world.grant(world.lift(base), given)
    if not base:
        return _unsigned_power(world, base, exponent)
    number, factors = factored(base)
    result = power(world, Scalar.of(abs(number)), exponent) * (
        _unsigned_power(world, -ONE, exponent) if number < 0 else 1
    )
    for factor, count in factors:
        piece = power if world.is_positive(factor) else _unsigned_power
        result *= piece(world, factor, exponent) ** count
    return result


def _unsigned_power(world: World, base: Scalar, exponent: Scalar) -> Scalar:
    if (number := exponent.constant) is not None:
        return base ** int(number) if number.q == 1 else _simple_root(world, base, number)
    whole = whole_part(exponent)
    if base == -ONE and world.is_integer(exponent):
        odd = Scalar({monomial: fmpq(1) for monomial, c in exponent.top.items() if monomial and c.p % 2})
        return base**whole * (scalar_atom(world, "power", base, odd) if odd else ONE)
    if world.is_nonzero(base):
        return base**whole * scalar_atom(world, "power", base, exponent - whole)
    # At a zero base the exponent must stay nonnegative, so only that much of it can leave.
    spare = (
        next((k for k in range(whole + 2, 0, -1) if world.signs.shows(exponent - k, NONNEGATIVE)), 0)
        if whole < MAX_SPLIT
        else 0
    )
    if not spare and world.is_positive(exponent) and not base:
        return ZERO
    return base**spare * scalar_atom(world, "power", base, exponent - spare)


def merged(world: World, value: Scalar) -> Scalar:
    """The same value with the powers of each base, and the exponentials, multiplied out in every term."""
    for _ in range(8):
        special = [code for code in value.atoms if world.atoms[code].kind in ("exp", "power", "sin")]
        if not special:
            break
        new = _merged_terms(world, Scalar(value.top), special)
        if value.bottom:
            new = world.divide(new, _merged_terms(world, Scalar(value.bottom), special), True)
        if new == value:
            break
        value = new
    return value


def _merged_terms(world: World, value: Scalar, special: list[int]) -> Scalar:
    total = ZERO
    for monomial, term in value.collected(special).items():
        world.spend(len(term.top))
        exponential = ZERO
        bases: dict[Scalar, Scalar] = {}
        for code, count in powers(monomial):
            atom = world.atoms[code]
            first = atom.arguments[0].scalar
            if atom.kind == "exp":
                exponential += first * count
            elif atom.kind == "power" and (count > 0 or world.is_nonzero(first)):
                bases[first] = bases.get(first, ZERO) + atom.arguments[1].scalar * count
            elif atom.kind == "sin" and count > 1:
                term *= (ONE - scalar_atom(world, "cos", first) ** 2) ** (count // 2) * Scalar.atom(code) ** (count % 2)
            else:
                term *= Scalar.atom(code, count)
        for base, exponent in bases.items():
            term *= _unsigned_power(world, base, exponent)
        total += term * exp(world, exponential)
    return total


def tidied(world: World, value: Matrix) -> Matrix:
    """As simple as the facts and the laws of exponents make it."""
    value = world.reduced(value).with_coefficients(lambda factor: merged(world, factor))
    return world.reduced(value) if world.facts and any(a.kind in ("power", "exp") for a in world.atoms) else value


def unmerged(world: World, value: Scalar) -> Scalar:
    """The same value with each atom that has a square root here written as its square, so that it factors."""
    roots = [world.atoms[code] for code in value.atoms if world.atoms[code].kind == "power"]
    squares = {
        base.atoms[0]: atom.value.scalar**2
        for atom in roots
        if atom.arguments[1].scalar.constant == HALF and (base := atom.arguments[0].scalar).atoms
        if base == Scalar.atom(base.atoms[0])
    }
    return value.at(squares)


def learn_squares(world: World) -> None:
    while world.squares:
        world.signs.learn(tidied(world, world.lift(world.squares.pop())).scalar, NONNEGATIVE)


def log_ratio(world: World, value: Scalar) -> list[Scalar]:
    """log a - log b, which has the same sign, if the value is a - b for positive terms with exponentials."""
    codes = [code for code in value.atoms if world.atoms[code].kind == "exp"]
    if codes and not value.bottom and len(groups := value.collected(codes)) == 2:
        first, second = (cofactor * Scalar({monomial: UNIT}) for monomial, cofactor in groups.items())
        for larger, smaller in ((first, -second), (second, -first)):
            if world.is_positive(larger) and world.is_positive(smaller):
                return [log_abs(world, larger) - log_abs(world, smaller)]
    return []
