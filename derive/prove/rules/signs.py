"""Cheap reasoning about signs. A set of possible signs is a bit mask."""

from collections.abc import Hashable

from flint import fmpq

from derive.prove.kernel.errors import Abandoned
from derive.prove.kernel.scalars import Scalar, factored
lazy from derive.prove.rules.constants import enclosure
lazy from derive.prove.rules.definite import atom_signs, note_nonzero
lazy from derive.prove.rules.world import World

NEGATIVE, NOUGHT, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = NEGATIVE | NOUGHT, NEGATIVE | POSITIVE, NOUGHT | POSITIVE, 7


_TRANSCENDENTAL = frozenset(("pi", "power", "exp", "log", "sin", "cos", "gamma", "digamma", "call"))
MAX_COMPLETED = 10
SAID = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", NONZERO: "not zero", NOUGHT: "zero"}


def negated(signs: int) -> int:
    return signs & NOUGHT | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def product(left: int, right: int) -> int:
    return (left | right) & NOUGHT | (right if left & POSITIVE else 0) | (negated(right) if left & NEGATIVE else 0)


def raised(signs: int, exponent: int) -> int:
    signs = signs if exponent % 2 else signs & NOUGHT | (POSITIVE if signs & NONZERO else 0)
    # A denominator is never zero.
    return signs if exponent > 0 else signs & NONZERO or NONZERO


def total(left: int, right: int) -> int:
    either = (left | right) & NONZERO
    return ANY if either == NONZERO else either | left & right & NOUGHT


def of_number(value: fmpq) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NOUGHT


class Signs:
    def __init__(self, world: World) -> None:
        self.world = world
        self.known: dict[Scalar, tuple[int, tuple[Hashable, ...]]] = {}  # of products of factors, with sources
        # Atoms written through nonnegative slack, as n = d + 2 + s after n > d + 1, so that more sums show their sign.
        self.shifts: dict[int, Scalar] = {}
        self.shift_sources: dict[int, tuple[Hashable, ...]] = {}
        self.loose: list[tuple[Scalar, int]] = []  # assumptions that no shift accounts for: they may contradict
        self._cache: dict[Scalar, tuple[int, tuple[Hashable, ...]]] = {}
        self._trail: list[Hashable] = []

    def forget(self) -> None:
        self._cache.clear()

    def shows(self, value: Scalar, signs: int) -> bool:
        start = len(self._trail)
        shown = not self.of(value) & ~signs
        if shown:
            self.world.uses.update(dict.fromkeys(self._trail[start:]))
        del self._trail[start:]
        return shown

    def of(self, value: Scalar) -> int:
        if (number := value.constant) is not None:
            return of_number(number)
        if value not in self._cache:
            start = len(self._trail)
            self.world.spend(len(value.top))
            self._cache[value] = ANY, ()
            signs = self._work_out(value)
            self._cache[value] = signs, tuple(self._trail[start:])
            return signs
        signs, sources = self._cache[value]
        self._trail += sources
        return signs

    def recorded(self, value: Scalar) -> int:
        """What was declared or learnt, with no reasoning."""
        number, factors = factored(value)
        signs = of_number(number)
        for factor, exponent in factors:
            signs = product(signs, raised(self.known.get(factor, (ANY,))[0], exponent))
        return signs

    def _lookup(self, value: Scalar) -> int:
        first = value.number
        signs, sources = self.known.get(value * (1 / first), (ANY, ()))
        self._trail += sources
        return signs if first > 0 else negated(signs)

    def _work_out(self, value: Scalar) -> int:
        if not value.is_term and all(self.world.atoms[code].kind in _TRANSCENDENTAL for code in value.atoms):
            ball = enclosure(self.world, value)
            if ball is not None and (ball > 0 or ball < 0):
                return POSITIVE if ball > 0 else NEGATIVE
        if value.is_term and value == Scalar.atom(value.atoms[0]):
            signs = self._lookup(value)
            if signs not in (POSITIVE, NEGATIVE):
                signs &= atom_signs(self.world, self.world.atoms[value.atoms[0]])
            return signs if signs in (POSITIVE, NEGATIVE) else signs & self._shifted_signs(value)
        if value.bottom is None and (quick := self._termwise(value)) in (POSITIVE, NEGATIVE):
            return quick
        number, factors = factored(value)
        if len(factors) == 1 and factors[0][1] == 1 and not value.is_term:
            return self._of_irreducible(value)
        signs = of_number(number)
        for factor, exponent in factors:
            signs = product(signs, raised(self.of(factor), exponent))
        return signs & self._lookup(value) & (ANY if value.bottom else self._termwise(value))

    def _termwise(self, value: Scalar) -> int:
        signs = NOUGHT
        for coefficient, term in value.terms():
            part = of_number(coefficient)
            for atom, exponent in term:
                part = product(part, raised(self.of(Scalar.atom(atom)), exponent))
            if (signs := total(signs, part)) == ANY:
                break
        return signs

    def _shifted_signs(self, value: Scalar) -> int:
        if not any(atom in self.shifts for atom in value.atoms):
            return ANY
        if (signs := self._termwise(value.at(self.shifts))) != ANY:
            self._trail += [source for atom in value.atoms for source in self.shift_sources.get(atom, ())]
        return signs

    def _of_irreducible(self, value: Scalar) -> int:
        signs = self._termwise(value) & self._lookup(value) & self._shifted_signs(value)
        atoms = self.world.atoms
        for other, (known, sources) in list(self.known.items()):
            if signs in (POSITIVE, NEGATIVE):
                break
            # It may be a multiple of a known polynomial, plus terms of the same sign.
            if len(other.top) == 1 or other.bottom or any(atoms[a].free and a not in value.atoms for a in other.atoms):
                continue
            for shared in [m for m in other.top if m in value.top]:
                self.world.spend(len(value.top))
                ratio = value.top[shared] / other.top[shared]
                rest = value - other * ratio
                found = total(product(of_number(ratio), known), self._termwise(rest) & self._shifted_signs(rest))
                if signs & ~found:
                    signs &= found
                    self._trail += sources
        return signs if signs in (POSITIVE, NEGATIVE) else signs & self._by_square(value)

    def _by_square(self, value: Scalar) -> int:
        """a x² + b x + c with a number a is a square times a, plus its value at the vertex."""
        for code in value.atoms if len(value.top) <= MAX_COMPLETED and not value.bottom else ():
            line = value.partial(code).linear_in(code)
            if line and line[1] and line[0].constant and code not in value.denominator.atoms:
                rest = value.at({code: -line[1] / line[0]})
                return total(of_number(line[0].constant) | NOUGHT, self.of(rest))
        return ANY

    def declare(self, code: int, signs: int, *sources: Hashable) -> None:
        """The sign of a new atom."""
        self.known[Scalar.atom(code)] = signs, sources
        self.forget()
        if signs == POSITIVE and code in self.world.integers:
            self.shifts[code] = self._slack(NONNEGATIVE) + 1

    def _slack(self, signs: int) -> Scalar:
        atom = self.world.atom("slack", label=len(self.world.atoms))
        self.known[atom.value.scalar] = signs, ()
        return atom.value.scalar

    def learn(self, value: Scalar, signs: int, *sources: Hashable) -> None:
        if not (before := self.of(value)) & signs:
            raise Abandoned("the assumptions contradict each other")
        if not before & ~signs:
            return
        number, factors = factored(value)
        signs, rest = product(signs, of_number(number)), []
        for factor, exponent in factors:
            if not signs & NOUGHT or exponent < 0:
                self._record(factor, NONZERO, sources)
            known = raised(self.of(factor), exponent)
            if known in (POSITIVE, NEGATIVE):
                signs = product(signs, known)
            else:
                rest.append((factor, exponent))
        if signs != NONZERO and rest:
            whole = Scalar.of(1)
            for factor, exponent in rest:
                whole *= factor ** (2 - exponent % 2)
            absorbed = len(rest) == 1 and rest[0][1] % 2 and self._shift(whole, signs, sources)
            self._record(whole, signs, sources)
            if len(rest) == 2 and not signs & POSITIVE and rest[0][1] * rest[1][1] % 2:
                # Of two factors with opposite signs, the larger is the positive one.
                for (larger, _), (smaller, _) in (rest, rest[::-1]):
                    if self.of(larger - smaller) == POSITIVE:
                        self.learn(larger, negated(signs), *sources)
                        self.learn(smaller, signs, *sources)
                        return
            if sources and not absorbed:
                self.loose.append((whole, signs))

    def _record(self, value: Scalar, signs: int, sources: tuple[Hashable, ...]) -> None:
        known, earlier = self.known.get(value, (ANY, ()))
        if known & ~signs:
            self.known[value] = known & signs, earlier + sources
            self.forget()
            if value.is_term and not signs & NOUGHT:
                note_nonzero(self.world, self.world.atoms[value.atoms[0]])

    def _shift(self, value: Scalar, signs: int, sources: tuple[Hashable, ...]) -> bool:
        """Solve `value = slack` for an atom, if that keeps what is known about the atom's sign evident."""
        if signs & NEGATIVE:
            value, signs = -value, negated(signs)
        if signs == POSITIVE and self.world.is_integer(value):
            value, signs = value - 1, NONNEGATIVE
        shifted = value.at(self.shifts)
        for code in reversed(shifted.atoms):
            line = shifted.linear_in(code)
            if line is None or (slope := line[0].constant) is None:
                continue
            own = self.of(Scalar.atom(code))
            if own == ANY or (slope > 0 and not own & NEGATIVE and not self._termwise(line[1]) & POSITIVE):
                solution = {code: (self._slack(signs) - line[1]) / line[0]}
                sources += tuple(source for atom in value.atoms for source in self.shift_sources.get(atom, ()))
                for atom, old in [*self.shifts.items(), (code, Scalar.atom(code))]:
                    if code in old.atoms:
                        self.shifts[atom] = old.at(solution)
                        self.shift_sources[atom] = tuple(dict.fromkeys(self.shift_sources.get(atom, ()) + sources))
                self.forget()
                return all(self.world.atoms[atom].kind == "symbol" for atom in value.atoms)
        return False
