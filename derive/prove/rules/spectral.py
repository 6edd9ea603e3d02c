"""Functions of one symmetric matrix, which are bounded through a typical eigenvalue μ."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from flint import fmpq

from derive.prove.kernel.scalars import ONE, ZERO, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import word_signs
from derive.prove.rules.powers import merged, power, unmerged
from derive.prove.rules.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World
lazy from derive.prove.rules.orders import by_solver, evident

MAX_COMBINATIONS = 12


class Spectrum:
    """What is learnt about μ holds for every eigenvalue of the word `base`, which is its own transpose."""

    def __init__(self, world: World, base: str) -> None:
        self.world, self.base = world, base
        self.matrix = world.word(base)
        self.eigenvalue = world.fresh("\\mu")
        if (signs := word_signs(world, base)) != ANY:
            world.signs.declare(self.eigenvalue.code, signs)
        for order in list(world.orders):
            if order.matrix.shape == self.matrix.shape and (value := self.of_matrix(order.matrix)) is not None:
                world.signs.learn(value, POSITIVE if order.strict else NONNEGATIVE)
                world.uses[order.source] = None

    def of_matrix(self, matrix: Matrix) -> Scalar | None:
        total = ZERO
        for word, factor in matrix.terms.items():
            if (value := self.of_word(word)) is None:
                return None
            total += factor * value
        return total

    def of_word(self, word: str) -> Scalar | None:
        world, value = self.world, ONE
        while word:
            if word.startswith(self.base):
                value, word = value * self.eigenvalue.value.scalar, word[len(self.base) :]
                continue
            atom, word = world.letters[word[0]], word[1:]
            if atom.kind not in ("inverse", "root") or atom.shape != self.matrix.shape:
                return None
            if (inner := self.of_matrix(atom.arguments[0])) is None:
                return None
            if atom.kind == "inverse":
                self._note_nonzero(inner)
            value *= power(world, inner, Scalar.of(atom.label if isinstance(atom.label, fmpq) else -1), True)
        return value

    def _note_nonzero(self, value: Scalar) -> None:
        """If a semidefinite matrix has trace zero, all its eigenvalues are zero: that may be ruled out here."""
        world, total = self.world, self.world.trace(self.matrix)
        if (
            world.signs.of(self.eigenvalue.value.scalar) == NONNEGATIVE
            and total.atoms
            and total == Scalar.atom(total.atoms[0])
        ):
            roots = [
                a.code
                for a in world.lift(value).atoms
                if a.kind == "power" and a.arguments[0].scalar == total and a.arguments[1].scalar.constant
            ]
            if not value.numerator.at(dict.fromkeys([self.eigenvalue.code, *total.atoms, *roots], ZERO)):
                world.signs.learn(total, NONZERO)


def _bases(world: World, words: Iterable[str]) -> list[str]:
    """The symmetric words that the inverses and roots are taken of, and the symmetric letters."""
    inner, plain = [], []
    for atom in dict.fromkeys(world.letters[letter] for word in words for letter in word):
        if atom.kind in ("inverse", "root"):
            inside = sorted(filter(None, atom.arguments[0].terms), key=len)
            inner += (
                _bases(world, inside[:1])[:1] if world.letters[inside[0][0]].kind in ("inverse", "root") else inside[:1]
            )
        else:
            plain.append(atom.letter)
    return [word for word in dict.fromkeys(inner + plain) if word == world.transposed(word)]


def _sandwich(spectrum: Spectrum, word: str) -> tuple[str, Scalar] | None:
    """The X and f of a word Xᵀ f(S) X, with the shortest X."""
    world = spectrum.world
    for cut in range(len(word) // 2 + 1):
        side = word[len(word) - cut :]
        if word[:cut] != world.transposed(side):
            break
        if (not side or world.shape_of(side).rows == spectrum.matrix.shape.rows) and (
            value := spectrum.of_word(word[cut : len(word) - cut])
        ) is not None:
            return side, value
    return None


def has_spectrum(world: World, matrix: Matrix, wanted: int, solver: bool = False) -> bool:
    """Whether the matrix is a sum of terms Xᵀ f(S) X in which each f has the wanted signs."""
    for base in _bases(world, matrix.terms):
        spectrum = Spectrum(world, base)
        groups: dict[str, Scalar] = {}
        for word, factor in matrix.terms.items():
            if (found := _sandwich(spectrum, word)) is None:
                break
            groups[found[0]] = groups.get(found[0], ZERO) + found[1] * factor
        else:
            if wanted == POSITIVE and "" not in groups:
                continue
            needs = [(merged(world, value), NONNEGATIVE if side else wanted) for side, value in groups.items()]
            if all(evident(world, *need) or (solver and by_solver(world, *need)) for need in needs):
                world.cite(Theorem.SPECTRAL)
                world.tell(
                    "On an eigenvalue $#1$ of $#2$ the difference acts as $#3$.",
                    spectrum.eigenvalue.value,
                    spectrum.matrix,
                    world.lift(needs[0][0]),
                )
                return True
    return False


def spectral_floors(world: World, value: Scalar) -> Iterator[Scalar]:
    """Lower bounds for a value that is linear in traces tr(Xᵀ f(S) X), from lines below each f."""
    words = {code: str(world.atoms[code].label) for code in value.atoms if world.atoms[code].kind == "trace"}
    words = {code: w for code, w in words.items() if any(world.letters[a].kind in ("inverse", "root") for a in w)}
    for base in _bases(world, words.values())[:2]:
        spectrum, rest = Spectrum(world, base), value
        groups: dict[str, Scalar] = {}
        for code, word in words.items():
            forms = filter(None, (_sandwich(spectrum, turned) for turned in world.orientations(word)))
            if (found := min(forms, key=lambda form: len(form[0]), default=None)) and (line := rest.linear_in(code)):
                groups[found[0]], rest = groups.get(found[0], ZERO) + found[1] * line[0], line[1]
        mu, choices = spectrum.eigenvalue, []
        for side, function in groups.items():
            function = unmerged(world, merged(world, function))
            lines = [
                line
                for line in world.search.floors(function, mu.code)
                if world.is_nonzero(line.denominator) and evident(world, function - line, NONNEGATIVE)
            ]
            choices.append(
                [(function, line, total) for line in lines if (total := _summed(spectrum, side, line)) is not None]
            )
        for choice in islice(product(*choices), MAX_COMBINATIONS) if groups else ():
            world.cite(Theorem.SPECTRAL)
            for function, floor, _ in choice:
                world.tell(
                    "For each eigenvalue $#1$ of $#2$, $#3 \\ge #4$.",
                    mu.value,
                    spectrum.matrix,
                    world.lift(function),
                    world.lift(floor),
                )
            yield sum((total for _, _, total in choice), rest)


def _summed(spectrum: Spectrum, side: str, line: Scalar) -> Scalar | None:
    """tr(Xᵀ (a + bS) X), if the line is a + bμ."""
    world, code = spectrum.world, spectrum.eigenvalue.code
    slope, start = line.linear_in(code) or (ZERO, line)
    if code in world.lift(slope).free | world.lift(start).free:
        return None
    outer = world.word(side)
    return world.trace(outer.T * (spectrum.matrix * slope + world.lift(start, spectrum.matrix.shape)) * outer)
