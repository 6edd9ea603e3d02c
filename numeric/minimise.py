"""Local minimisation without derivatives. It only proposes points: it promises no minimum."""

from collections.abc import Callable, Sequence
from math import inf, isfinite

Vector = list[float]


class Descent:
    """Powell's direction set with rough line searches, which follows narrow curved valleys.

    The objective is infinite outside its domain. The descent stops below `enough`, when it stalls, or after
    `budget` evaluations; `best` and `value` then hold the lowest point seen.
    """

    def __init__(self, objective: Callable[[Vector], float], start: Sequence[float], budget: int, enough: float):
        self.objective, self.budget, self.enough = objective, budget, enough
        self.best, self.value = list(start), inf
        self.at(self.best)

    @property
    def finished(self) -> bool:
        return self.budget <= 0 or self.value < self.enough

    def at(self, point: Vector) -> float:
        if self.finished:
            return inf
        self.budget -= 1
        value = self.objective(point)
        if value < self.value:
            self.best, self.value = point, value
        return value

    def run(self) -> None:
        count = len(self.best)
        directions = [[0.5 * (i == j) for i in range(count)] for j in range(count)]
        stalls = 0
        while isfinite(self.value) and not self.finished and stalls < 3:
            start, before = self.best, self.value
            directions = [self.along(direction) for direction in directions]
            moved = [new - old for new, old in zip(self.best, start, strict=True)]
            if count > 1 and any(moved):
                # The axes stay, so that the set never collapses; the latest few net moves join them.
                directions = [*directions[:count], *directions[count:][-min(count, 4) :], self.along(moved)]
            stalls = stalls + 1 if before - self.value <= 1e-9 * abs(before) else 0

    def along(self, direction: Vector) -> Vector:
        """Descends on a line, and returns the direction rescaled to the step that suits it."""
        origin, level = self.best, self.value

        def value(step: float) -> float:
            return self.at([x + step * d for x, d in zip(origin, direction, strict=True)])

        a, fa, b, fb = 0.0, level, 1.0, value(1.0)
        if fb >= fa:
            a, fa, b, fb = b, fb, a, fa
        c = 2 * b - a
        fc = value(c)
        while fc < fb:
            a, fa, b, fb, c = b, fb, c, fc, c + 2 * (c - b)
            fc = value(c)
        step = _vertex(a, fa, b, fb, c, fc)
        if step != b and value(step) < fb:
            b = step
        return [d * (b if abs(b) > 0.1 else 0.1) for d in direction]


def _vertex(a: float, fa: float, b: float, fb: float, c: float, fc: float) -> float:
    """The lowest point of the parabola through three points, or a step towards an end that is out of the domain."""
    if not (isfinite(fa) and isfinite(fc)):
        return (b + (a if isfinite(fc) else c)) / 2
    left, right = (b - a) * (fb - fc), (b - c) * (fb - fa)
    return b if left == right else b - ((b - a) * left - (b - c) * right) / (2 * (left - right))
