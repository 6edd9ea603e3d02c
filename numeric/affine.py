"""Chosen solutions of an exact linear system that may have many."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat


class LinearSystem:
    """`Σ xⱼ columns[j] = target`, reduced once. Ask for solutions only if it is `consistent`."""

    def __init__(self, columns: Sequence[Sequence[fmpq]], target: Sequence[fmpq]) -> None:
        self.count = count = len(columns)
        flat = [value for column in (*columns, target) for value in column]
        reduced, rank = fmpq_mat(count + 1, len(target), flat).transpose().rref()
        self.rows = reduced.tolist()[:rank]
        self.pivots = [next(j for j, value in enumerate(row) if value) for row in self.rows]
        self.consistent = count not in self.pivots

    @property
    def unique(self) -> bool:
        return len(self.pivots) == self.count

    def sparse(self) -> list[fmpq]:
        """The solution that is zero in every free unknown."""
        solution = [fmpq(0)] * self.count
        for pivot, row in zip(self.pivots, self.rows, strict=True):
            solution[pivot] = row[-1]
        return solution

    def nearest(self, centre: Sequence[int], weights: Sequence[int]) -> list[fmpq]:
        """The solution that minimises `Σ weights[j] (xⱼ - centre[j])²`."""
        start, rank = fmpq_mat(self.count, 1, list(centre)), len(self.rows)
        left = fmpq_mat(rank, self.count, [value for row in self.rows for value in row[:-1]])
        weighted = [value / weight for row in self.rows for value, weight in zip(row, weights, strict=False)]
        spread = fmpq_mat(rank, self.count, weighted).transpose()
        missing = fmpq_mat(rank, 1, [row[-1] for row in self.rows]) - left * start
        return (start + spread * (left * spread).solve(missing)).entries()
