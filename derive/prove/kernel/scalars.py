"""Rational functions of numbered atoms, in lowest terms, so that zero is decided by representation."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive.prove.kernel.errors import Abandoned

# A monomial packs one signed exponent for each atom into an integer, so that multiplying is adding.
Monomial = int
Polynomial = dict[Monomial, fmpq]
WIDTH = 48
MAX_EXPONENT = 2000
MAX_PRODUCT = 200_000
MAX_BITS = 100_000
UNIT = fmpq(1)


@lru_cache(maxsize=1 << 15)
def powers(monomial: Monomial) -> tuple[tuple[int, int], ...]:
    """Each atom of the monomial with its exponent."""
    found = []
    while monomial:
        atom = ((monomial & -monomial).bit_length() - 1) // WIDTH
        exponent = ((monomial >> atom * WIDTH) + (1 << WIDTH - 1)) % (1 << WIDTH) - (1 << WIDTH - 1)
        if abs(exponent) > MAX_EXPONENT:
            raise Abandoned(f"an exponent is above {MAX_EXPONENT}")
        found.append((atom, exponent))
        monomial -= exponent << atom * WIDTH
    return tuple(found)


def packed(exponents: Iterable[tuple[int, int]]) -> Monomial:
    return sum(exponent << atom * WIDTH for atom, exponent in exponents)


def _plus(left: Polynomial, right: Polynomial) -> Polynomial:
    result = dict(left)
    for monomial, coefficient in right.items():
        if monomial not in result:
            result[monomial] = coefficient
        elif value := result[monomial] + coefficient:
            result[monomial] = value
        else:
            del result[monomial]
    return result


def _times(left: Polynomial | None, right: Polynomial | None) -> Polynomial:
    if left is None or right is None:
        return left if left is not None else right if right is not None else {0: UNIT}
    if len(left) == 1 or len(right) == 1:
        return {a + b: x * y for a, x in left.items() for b, y in right.items()}
    if len(left) * len(right) > MAX_PRODUCT:
        raise Abandoned(f"a product has more than {MAX_PRODUCT} terms")
    result: Polynomial = {}
    for a, x in left.items():
        for b, y in right.items():
            result[a + b] = result[a + b] + x * y if a + b in result else x * y
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def _content(polynomial: Polynomial) -> Monomial:
    """The monomial that leaves no negative exponent and no common atom when divided out."""
    terms = [dict(powers(monomial)) for monomial in polynomial]
    return packed((atom, min(term.get(atom, 0) for term in terms)) for atom in set().union(*terms))


def _to_flint(*polynomials: Polynomial) -> tuple[list[int], list[fmpq_mpoly]]:
    atoms = sorted({atom for polynomial in polynomials for monomial in polynomial for atom, _ in powers(monomial)})
    context = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")

    def exponents(monomial: Monomial) -> tuple[int, ...]:
        found = dict(powers(monomial))
        return tuple([found.get(atom, 0) for atom in atoms])

    return atoms, [context.from_dict({exponents(m): c for m, c in polynomial.items()}) for polynomial in polynomials]


def _from_flint(atoms: list[int], polynomial: fmpq_mpoly) -> Polynomial:
    return {packed(zip(atoms, map(int, exponents), strict=True)): c for exponents, c in polynomial.terms()}


def _lowest_terms(top: Polynomial, bottom: Polynomial) -> Scalar:
    if len(bottom) > 1 and len(top) > 1:
        above, below = _content(top), _content(bottom)
        atoms, (a, b) = _to_flint(_times(top, {-above: UNIT}), _times(bottom, {-below: UNIT}))
        if not (common := a.gcd(b)).is_constant():
            top = _times(_from_flint(atoms, a / common), {above: UNIT})
            bottom = _times(_from_flint(atoms, b / common), {below: UNIT})
    scale = {-_content(bottom): 1 / bottom[max(bottom)]}
    return Scalar(_times(top, scale), _times(bottom, scale) if top and len(bottom) > 1 else None)


class Scalar:
    """`top` may have negative exponents. `bottom`, if there is one, is monic and no atom divides it.

    Division here is formal: whoever divides must know that the divisor is not zero.
    """

    __slots__ = ("_atoms", "bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial | None = None) -> None:
        self.top, self.bottom = top, bottom
        self._atoms: tuple[int, ...] | None = None

    @staticmethod
    def of(value: int | fmpq) -> Scalar:
        return Scalar({0: fmpq(value)} if value else {})

    @staticmethod
    def atom(code: int, exponent: int = 1) -> Scalar:
        return Scalar({exponent << code * WIDTH: UNIT})

    def __bool__(self) -> bool:
        return bool(self.top)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scalar) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(frozenset(self.top))

    def __add__(self, other: Scalar | int) -> Scalar:
        other = Scalar.of(other) if isinstance(other, int) else other
        if self.bottom == other.bottom:
            top = _plus(self.top, other.top)
            return Scalar(top) if self.bottom is None else _lowest_terms(top, self.bottom)
        top = _plus(_times(self.top, other.bottom), _times(other.top, self.bottom))
        if self.bottom is None or other.bottom is None:
            return Scalar(top, self.bottom or other.bottom)
        return _lowest_terms(top, _times(self.bottom, other.bottom))

    def __neg__(self) -> Scalar:
        return Scalar({monomial: -coefficient for monomial, coefficient in self.top.items()}, self.bottom)

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self + -other

    def __mul__(self, other: Scalar | int | fmpq) -> Scalar:
        other = other if isinstance(other, Scalar) else Scalar.of(other)
        if other is ONE or self is ONE:
            return self if other is ONE else other
        top = _times(self.top, other.top)
        if (self.bottom is None and other.bottom is None) or not top:
            return Scalar(top)
        if self.is_term or other.is_term:
            return Scalar(top, self.bottom or other.bottom)
        return _lowest_terms(top, _times(self.bottom, other.bottom))

    def __truediv__(self, other: Scalar | int) -> Scalar:
        other = Scalar.of(other) if isinstance(other, int) else other
        if not other:
            raise Abandoned("it divides by zero")
        return self * _lowest_terms(other.bottom or {0: UNIT}, other.top)

    def __pow__(self, exponent: int) -> Scalar:
        bits = max((c.height_bits() for c in self.top.values()), default=0)
        if abs(exponent) > MAX_EXPONENT or abs(exponent) * bits > MAX_BITS:
            raise Abandoned("a power is too large")
        base, result = self if exponent >= 0 else ONE / self, ONE
        for bit in bin(abs(exponent))[2:]:
            result = result * result * base if bit == "1" else result * result
        return result

    @property
    def is_term(self) -> bool:
        return self.bottom is None and len(self.top) == 1

    @property
    def constant(self) -> fmpq | None:
        return fmpq(0) if not self.top else self.top.get(0) if self.is_term else None

    @property
    def number(self) -> fmpq:
        """What to divide by to leave coprime integer coefficients on top, the leading one positive."""
        size = reduce(fmpq.gcd, self.top.values(), fmpq(0))
        return size if self.top[max(self.top)] > 0 else -size

    @property
    def atoms(self) -> tuple[int, ...]:
        if self._atoms is None:
            self._atoms = tuple(
                sorted({a for part in (self.top, self.bottom or ()) for m in part for a, _ in powers(m)})
            )
        return self._atoms

    @property
    def denominator(self) -> Scalar:
        poles = packed((atom, -exponent) for atom, exponent in powers(_content(self.top)) if exponent < 0)
        return Scalar(_times(self.bottom, {poles: UNIT}))

    @property
    def numerator(self) -> Scalar:
        return Scalar(self.top) * Scalar(self.top).denominator

    def terms(self) -> Iterator[tuple[fmpq, tuple[tuple[int, int], ...]]]:
        """The terms of `top`."""
        return ((coefficient, powers(monomial)) for monomial, coefficient in self.top.items())

    def collected(self, atoms: Iterable[int]) -> dict[Monomial, Scalar]:
        """The cofactor of each monomial in the given atoms. `bottom` goes to the cofactors whatever it holds."""
        chosen = set(atoms)
        groups: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in self.top.items():
            part = packed(power for power in powers(monomial) if power[0] in chosen)
            groups.setdefault(part, {})[monomial - part] = coefficient
        return {part: _lowest_terms(top, self.bottom) if self.bottom else Scalar(top) for part, top in groups.items()}

    def linear_in(self, atom: int) -> tuple[Scalar, Scalar] | None:
        """The slope and the intercept, if it is a polynomial of degree one in the atom."""
        groups, first = self.collected([atom]), packed([(atom, 1)])
        if first not in groups or set(groups) - {0, first} or atom in Scalar(self.bottom or {}).atoms:
            return None
        return groups[first], groups.get(0, ZERO)

    def at(self, values: Mapping[int, Scalar]) -> Scalar:
        """With values in place of atoms."""
        if not any(atom in values for atom in self.atoms):
            return self
        result = ZERO
        for monomial, cofactor in Scalar(self.top).collected(values).items():
            for atom, exponent in powers(monomial):
                cofactor = cofactor * values[atom] ** exponent
            result = result + cofactor
        return result / Scalar(self.bottom).at(values) if self.bottom else result

    def partial(self, atom: int) -> Scalar:
        step = packed([(atom, 1)])

        def slope(part: Polynomial) -> Scalar:
            return Scalar({m - step: c * k for m, c in part.items() for a, k in powers(m) if a == atom})

        if self.bottom is None:
            return slope(self.top)
        return (slope(self.top) - self * slope(self.bottom)) / Scalar(self.bottom)


ZERO, ONE = Scalar.of(0), Scalar.of(1)


@lru_cache(maxsize=1 << 12)
def factored(value: Scalar) -> tuple[fmpq, tuple[tuple[Scalar, int], ...]]:
    """A number, and irreducible polynomials whose `number` is 1, with their exponents."""
    if not value:
        return fmpq(0), ()
    content = _content(value.top)
    factors = [(Scalar.atom(atom), exponent) for atom, exponent in powers(content)]
    for part, side in ((_times(value.top, {-content: UNIT}), 1), (value.bottom or {}, -1)):
        if len(part) > 1:
            uses = [power for monomial in part for power in powers(monomial)]
            atoms = [atom for atom, _ in uses]
            pieces = [(part, 1)]
            if not any(exponent == 1 and atoms.count(atom) == 1 for atom, exponent in uses):
                atoms, (whole,) = _to_flint(part)
                pieces = [(_from_flint(atoms, piece), int(count)) for piece, count in whole.factor()[1]]
            factors += [(Scalar(piece) * (1 / Scalar(piece).number), side * count) for piece, count in pieces]
    number = value.top[max(value.top)]
    for factor, exponent in factors:
        number /= factor.top[max(factor.top)] ** exponent
    return number, tuple(factors)
