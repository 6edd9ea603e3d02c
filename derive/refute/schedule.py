"""The sizes at which a claim is tried, chosen from its degree and its constants."""

from collections.abc import Iterable, Sequence
from itertools import islice, product

from derive.refute.space import Space
from derive.refute.structure import structure_of
from derive.refute.styles import POWERS_OF_TEN
from derive.tree import Call, Fold, Property, Sign

Sizes = tuple[int, ...]
GRID_POINTS = 27
LARGEST_DIMENSION = 20_000


class Schedule:
    """Every method gives distinct allowed sizes."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.width = len(space.own)
        self.equations = any(relation.sign is Sign.EQUAL for relation in space.bearing)

    def fitted(self, wishes: Iterable[Sequence[int]]) -> list[Sizes]:
        return [sizes for sizes in dict.fromkeys(map(self.space.fit, wishes)) if sizes is not None]

    def one_at(self, place: int, value: int, rest: int = 2) -> list[int]:
        return [value if other == place else rest for other in self.space.own]

    def small(self) -> list[Sizes]:
        """All up to 3, or a sample of them, after the unequal ones."""
        rng = self.space.rng
        grid: Iterable[Sequence[int]] = product((2, 1, 3), repeat=self.width)
        if 3**self.width > GRID_POINTS:
            grid = [[1] * self.width, *([rng.randint(1, 3) for _ in range(self.width)] for _ in range(GRID_POINTS))]
        first = [sizes for sizes in islice(self.space.small_sizes(), 3) if sizes is not None]
        return list(dict.fromkeys([*first, *self.fitted(grid)]))

    def lopsided(self) -> list[Sizes]:
        """One count well above the others, where means of inverses exist."""
        own = self.space.own
        return self.fitted(self.one_at(p, top, rest) for top, rest in ((8, 2), (6, 1), (11, 3)) for p in own)

    def level(self, size: int) -> list[Sizes]:
        """Every dimension at least this size: rising, falling and, since equations may force it, equal."""
        places = self.space.own
        steps = [[k % 3 for k in range(len(places))], [(len(places) - 1 - k) % 3 for k in range(len(places))]]
        if self.equations or len(places) > 2:
            steps.append([0] * len(places))
        indices = [self.space.rng.randint(1, size) for _ in places]
        sized = [place in self.space.dimensions for place in places]
        return self.fitted(
            [size + extra if wide else index for extra, wide, index in zip(step, sized, indices, strict=True)]
            for step in steps
        )

    def levels(self) -> list[int]:
        """Rank and corank must both be large where a projection or an equation splits the space."""
        revealing = self.space.survey.revealing_size
        split = self.equations or any(structure_of(s.properties).any_rank for s in self.space.symbols)
        past = [int(c) + 1 for c in self.space.claim.constants if c.q == 1 and 6 < c < 24][:3]
        return sorted(
            {4, 5, 6, 7, max(revealing, 4), revealing + 1 if revealing > 3 else 4, *past, *[2 * revealing] * split}
            - {2}
        )

    def numbers(self) -> list[Sizes]:
        """For counts that size no matrix: every small value, huge ones, and those at the claim's constants."""
        whole = [int(value.floor()) for c in self.space.survey.constants for value in (c, 1 / c, c * c, c / 2)]
        near = [value + step for value in whole if value > 12 for step in (0, 1, -1)]
        huge = [k * 10**power for power in POWERS_OF_TEN[:11] for k in (3, 10)]
        values = [*range(13), 16, 17, 24, 25, 32, 41, 64, *near[:3], *huge, *near[3:36]]
        rng, own, dimensions = self.space.rng, self.space.own, self.space.dimensions
        free = [place for place in own if place not in dimensions and place not in self.space.indices]
        wishes = []
        for value in values:
            for place in free:
                signed = Property.NONNEGATIVE not in self.space.rules.counts[place].properties
                wishes += [self.one_at(place, v, rng.randint(1, 3)) for v in ((value, -value) if signed else (value,))]
            if len(free) > 1:
                half = rng.choice(free)
                wishes.append([value // 2 if place == half else value if place in free else 2 for place in own])
                wishes.append([value + rng.randint(0, value // 4) if place in free else 2 for place in own])
        return self.fitted(wishes)

    def past_constants(self) -> int:
        """A size beyond which no constant of the claim can stand in for it, for its root or for its logarithm."""
        claim = self.space.survey
        height = max((int(max(c.p, c.q)) for c in claim.constants), default=1)
        slow_growth = height > 2 and claim.kinds & {Call, Fold}
        return min(LARGEST_DIMENSION, max(16, 2 * height**2, 3 ** min(height, 10) if slow_growth else 0))

    def largest(self, steps: float) -> list[Sizes]:
        """Each dimension alone, and all together, growing past the constants as far as so many steps allow."""
        dimensions, top, found = self.space.dimensions, self.past_constants(), []
        for places in [[place] for place in dimensions] + [dimensions] * (len(dimensions) > 1):
            ladder, value = [], 8
            while value <= top + top // 4:
                sizes = self.space.fit([value if place in places else 2 for place in self.space.own])
                if sizes is None or self.space.steps(sizes) > steps:
                    break
                ladder.append(sizes)
                value += value // 4
            # The evaluator may yet refuse the largest, so some on the way are kept.
            found += ladder[::-5]
        return sorted(dict.fromkeys(found), key=self.space.steps)
