"""Makes a counterexample small enough to redo on paper. Passes only propose; `Shrinker.failure_at` judges."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from math import log2, sqrt

from flint import fmpq, fmpq_mat

from derive.evaluate import Undefined, Unsupported
from derive.refute.cost import USUAL_STEPS
from derive.refute.findings import counterexample
from derive.refute.gauge import possible
from derive.refute.sample import Held, Sample, is_exact, like, members, with_member
from derive.refute.search import ROUGH_DIGITS, Failure, Search
from derive.refute.sizes import is_count
from derive.refute.structure import structure_of
from derive.refute.styles import BITS, HALVES, HANDY, ONES, SMALL, TINY, Style
from derive.tree import Symbol
from numeric.roots import simplest_near, to_multiple
from numeric.samplers import eye, tabulate

STEPS = 150_000
FEWEST_OFFERS = 24
SIMPLEST_LAWS = 24
LARGEST_EDITED = 64
_DIGITS = {k: 1 + (k < 0) / 2 + log2(abs(k)) if k else 0.0 for k in range(-9, 10)}
_DENOMINATORS = (1, 2, 4, 10, 30, 100, 1000, 10**4, 10**6, 10**9)


class Spent(Exception):
    """The shrinker's budget is used up."""


def _weight(whole: int) -> float:
    """Trailing zeros cost little: 10000 is easier to work with than 9973."""
    if whole.bit_length() > 2000:
        return whole.bit_length()
    text = str(whole)
    return log2(int(text.rstrip("0"))) + 3.5 * sqrt(len(text) - len(text.rstrip("0")))


def difficulty(number: fmpq) -> float:
    if number.q == 1 and -10 < number < 10:
        return _DIGITS[int(number.p)]
    return 1 + (number < 0) / 2 + _weight(abs(int(number.p))) + 1.5 * _weight(int(number.q))


def simplicity(sample: Sample) -> tuple[bool, int, float]:
    exact = [matrix for held in sample.point.values() if is_exact(held) for matrix in members(held)]
    total = sum(abs(size) + (size < 1) for size in sample.sizes)
    return not sample.exact, total, sum(difficulty(x) for matrix in exact for x in matrix.entries())


class Shrinker:
    def __init__(self, search: Search, failure: Failure) -> None:
        self.search, self.space, self.best = search, search.space, failure
        self.key = simplicity(failure.sample)
        self.symbols = [symbol for symbol in self.space.symbols if not is_count(symbol)]
        self.meter, self.start, self.offers = search.meter, search.meter.steps, 0
        self.meter.limit = max(USUAL_STEPS, 4 * self.space.steps(failure.sample.sizes))
        # A gap that shows only in late digits needs them all.
        comparison = failure.comparison
        wide = self.space.claim.analytic and abs(comparison.margin) > 1e-6 * comparison.scale
        self.digits = min(search.digits, ROUGH_DIGITS) if wide else max(search.digits, comparison.digits or 0)

    @property
    def sample(self) -> Sample:
        return self.best.sample

    @property
    def work(self) -> float:
        return self.meter.steps - self.start

    def run(self) -> Failure:
        with suppress(Spent):
            self.round_everything()
            self.try_smallest_sizes()
            self.lower_sizes()
            self.redraw_simply()
            for _ in range(3):
                before = self.key
                self.simplify_sources()
                self.simplify_matrices()
                self.simplify_entries()
                if self.key == before:
                    break
        self.simplify_laws()
        return self.best

    def redraw_simply(self) -> None:
        """Entries tied by a structure or an assumption seldom simplify one by one, so small ones are drawn afresh."""
        structures = [structure_of(symbol.properties) for symbol in self.symbols]
        tied = self.space.bearing or any(s.curved or s.semidefinite for s in structures)
        kinds = (ONES, BITS, TINY, HANDY, HALVES)
        tight = tuple(kind._replace(tight=True) for kind in kinds[1:4])
        for style in kinds + (kinds[1:4] + tight) * 4 if tied and self.key[2] > 12 else kinds[:3]:
            if self.redraw(self.sample.sizes, (style,)) and self.key[2] <= 12:
                return

    def offer(self, candidate: Sample | None) -> bool:
        if candidate is None:
            return False
        self.offers += 1
        self.meter.charge(self.space.steps(candidate.sizes))
        if self.work > STEPS * (1 if self.offers > FEWEST_OFFERS else 5):
            raise Spent
        if (key := simplicity(candidate)) >= self.key:
            return False
        if (failure := self.failure_at(candidate)) is not None:
            self.best, self.key = failure, key
        return failure is not None

    def failure_at(self, candidate: Sample) -> Failure | None:
        try:
            comparison = self.search.compare(candidate, self.digits)
        except Undefined, Unsupported:
            return None
        failure = self.search.refutes(candidate, comparison, self.best.style)
        return failure if failure is not None and self.search.has_mass(candidate, TINY) else None

    def offer_values(self, values: dict[Symbol, Held]) -> bool:
        changed = self.sample.changed(values)
        if not possible(changed.point, values) or self.work > STEPS:
            return False
        return self.offer(self.space.repaired(changed, list(values)[:1]) if self.space.bearing else changed)

    def redraw(self, sizes: tuple[int, ...], styles: tuple[Style, ...]) -> bool:
        """It leaves half of the budget to the passes that edit."""
        return any(self.offer(self.space.draw(sizes, style)) for style in styles if self.work < STEPS / 2)

    def try_smallest_sizes(self) -> None:
        space = self.space
        wishes = islice(product(*(range(1, min(abs(self.sample.sizes[place]), 4) + 1) for place in space.own)), 256)
        fits = dict.fromkeys(space.fit(wish) for wish in sorted(wishes, key=sum)[:12])
        for sizes in sorted((sizes for sizes in fits if sizes is not None), key=sum):
            if sum(sizes) >= self.key[1] and self.sample.exact:
                return
            special = (TINY, BITS, self.best.style) * (5 if sum(sizes) > len(sizes) else 1)
            styles = (ONES, SMALL) if self.best.style.generic else (ONES, SMALL, *special)
            if self.offer(self.resized(sizes)) or self.redraw(sizes, styles):
                return

    def lower_sizes(self) -> None:
        """Lowers all counts together, then each alone, by steps that halve."""
        own = self.space.own
        for places in ([own] if len(own) > 1 else []) + [[place] for place in own]:
            step = max(abs(self.sample.sizes[place]) for place in places) // 2
            while step:
                old = self.sample.sizes
                sizes = self.space.fit(old[k] - step * (k in places) * (1 if old[k] > 0 else -1) for k in own)
                lowered = (
                    sizes is not None
                    and sum(map(abs, sizes)) < sum(map(abs, old))
                    and (self.offer(self.resized(sizes)) or self.redraw(sizes, (ONES, self.best.style)))
                )
                step = step if lowered else step // 2

    def resized(self, sizes: tuple[int, ...]) -> Sample | None:
        """The leading part of every matrix and family."""
        counts = self.space.rules.counts
        letters = {count.name: size for count, size in zip(counts, sizes, strict=True)}
        values: dict[Symbol, Held] = {c: fmpq_mat(1, 1, [size]) for c, size in zip(counts, sizes, strict=True)}
        for symbol in self.symbols:
            held = self.sample.point[symbol]
            rows, columns = (size.at(letters) for size in symbol.shape)
            kept = members(held)[: symbol.count.at(letters) if symbol.count else 1]
            if not (is_exact(held) and 0 < rows <= kept[0].nrows() and 0 < columns <= kept[0].ncols()):
                return None
            if symbol.count and len(kept) != symbol.count.at(letters):
                return None
            values[symbol] = like(held, [tabulate(rows, columns, lambda i, j, m=m: m[i, j]) for m in kept])  # type: ignore[misc]
        cropped = self.sample.changed(values)._replace(sizes=sizes, sources={}, plan=())
        return cropped if possible(cropped.point, self.symbols) else None

    def round_everything(self) -> None:
        """All at once, since an optimiser's entries may lie in a valley that no single one can move along."""
        exact = {s: self.sample.point[s] for s in self.symbols if is_exact(self.sample.point[s])}
        numbers = [x for held in exact.values() for matrix in members(held) for x in matrix.entries()]
        if not numbers or max(x.height_bits() for x in numbers) < 20:
            return
        top = max(map(abs, numbers))
        for largest in _DENOMINATORS:
            for scale in (fmpq(1), 1 / top, None):
                values = {symbol: self.rounded(symbol, scale, largest) for symbol in exact}
                if self.offer_values(values):
                    return

    def rounded(self, symbol: Symbol, scale: fmpq | None, largest: int) -> Held:
        """With no scale, each symbol has its own. A curved structure is rounded before it is formed."""
        held, sources = self.sample.point[symbol], self.sample.sources.get(symbol, ())

        def tidy(matrix: fmpq_mat, scale: fmpq | None) -> fmpq_mat:
            factor = scale or 1 / (max(map(abs, matrix.entries())) or fmpq(1))
            return _mapped(matrix * factor, lambda x: simplest_near(x, largest))

        if structure_of(symbol.properties).curved and sources:
            return like(held, [source._replace(raw=tidy(source.raw, fmpq(1))).matrix for source in sources])
        return like(held, [tidy(matrix, scale) for matrix in members(held)])

    def simplify_laws(self) -> None:
        """Of the first stand-in laws under which the claim fails, takes the one that is shortest to write down."""

        def length(failure: Failure) -> int:
            found = counterexample(self.space, failure.whole.point, failure.comparison)
            return sum(len(text) for _, text in found.values) + len(found.left) + len(found.right)

        for seed in self.space.region.seeds:
            end, options = self.work + STEPS, [self.best]
            for candidate in self.with_other_laws(seed):
                if self.work < end and (failure := self.failure_at(candidate)) is not None:
                    options.append(failure)
            self.best = min(options, key=length)

    def with_other_laws(self, seed: Symbol) -> Iterator[Sample]:
        """A law must take the value that its symbol has here, so another value may allow a much simpler one."""
        drawn = {s: held for s in self.space.region.random if type(held := self.sample.point[s]) is fmpq_mat}
        rescaled = [{s: held * k} for s, held in drawn.items() for k in (2, fmpq(1, 2), 3)]
        rescaled += [{s: held * 2 for s, held in drawn.items()}] * (len(drawn) > 1)
        for choice in range(SIMPLEST_LAWS):
            for values in [{}, *rescaled] if choice < 2 else [{}]:
                yield self.sample.changed({seed: fmpq_mat(1, 1, [choice]), **values})

    def matrices(self) -> Iterator[tuple[Symbol, int]]:
        for symbol in self.symbols:
            if is_exact(self.sample.point[symbol]):
                yield from ((symbol, index) for index in range(len(members(self.sample.point[symbol]))))

    def replace(self, symbol: Symbol, index: int, matrix: fmpq_mat) -> bool:
        held = self.sample.point[symbol]
        self.meter.charge(4 * matrix.nrows() * matrix.ncols())
        if self.work > 2 * STEPS:
            raise Spent
        if sum(map(difficulty, matrix.entries())) >= sum(map(difficulty, members(held)[index].entries())):
            return False
        return self.offer_values({symbol: with_member(held, index, matrix)})

    def simplify_sources(self) -> None:
        """Edits the raw matrix of which a Gram matrix, a rotation or a projection was formed."""
        for symbol, sources in self.sample.sources.items():
            structure, source = structure_of(symbol.properties), sources[0]
            held = self.sample.point[symbol]
            if not (structure.curved or structure.semidefinite) or type(held) is not fmpq_mat or source.matrix != held:
                continue
            for place in islice(product(range(source.raw.nrows()), range(source.raw.ncols())), LARGEST_EDITED // 4):
                for simpler in _simpler_than(source.raw[place])[:5]:
                    edited = source._replace(raw=fmpq_mat(source.raw))
                    edited.raw[place] = simpler
                    if self.replace(symbol, 0, edited.matrix):
                        source = edited
                        break

    def simplify_matrices(self) -> None:
        for symbol, index in self.matrices():
            matrix = members(self.sample.point[symbol])[index]
            rows, columns = matrix.nrows(), matrix.ncols()
            whole, largest = fmpq_mat(matrix.numer_denom()[0]), max(map(abs, matrix.entries())) or fmpq(1)
            simple = (matrix * 0, eye(rows, columns), tabulate(rows, columns, lambda i, j: 1), whole, matrix / largest)
            any(self.replace(symbol, index, candidate) for candidate in (simple if rows * columns > 1 else ()))

    def simplify_entries(self) -> None:
        for symbol, index in self.matrices():
            first, structure = members(self.sample.point[symbol])[index], structure_of(symbol.properties)
            for i, j in islice(structure.directions(first.nrows(), first.ncols()), LARGEST_EDITED):
                matrix = members(self.sample.point[symbol])[index]
                for simpler in _simpler_than(matrix[i, j]):
                    if self.replace(symbol, index, structure.nudged(matrix, i, j, simpler - matrix[i, j])):
                        break


def _mapped(matrix: fmpq_mat, change: Callable[[fmpq], fmpq]) -> fmpq_mat:
    return fmpq_mat(matrix.nrows(), matrix.ncols(), [change(x) for x in matrix.entries()])


def _simpler_than(number: fmpq) -> list[fmpq]:
    """Small numbers, roundings, and powers of ten on the way to 1, the simplest first."""
    found = [fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(1, 2), fmpq(-2), abs(number)]
    if number.height_bits() > 2:
        decade = int((number.p.bit_length() - number.q.bit_length()) * 0.30103)
        sign = 1 if number > 0 else -1
        found += [sign * fmpq(10) ** power for power in (decade // 4, decade // 2, decade - 1, decade, decade + 1)]
        found += [to_multiple(number, fmpq(10) ** (decade - kept)) for kept in (0, 1, 2, 4)]
        found += [fmpq(number.floor()), fmpq(number.ceil()), *(simplest_near(number, d) for d in _DENOMINATORS)]
    bar = difficulty(number)
    return sorted((x for x in dict.fromkeys(found) if difficulty(x) < bar), key=difficulty)
