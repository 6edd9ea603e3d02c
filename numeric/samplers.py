"""Exact rational matrices with a given structure.

Each form maps a raw matrix to a structured one of the same shape, and a generic raw matrix to a generic one of its
kind. So drawing is filling the raw matrix at random, and optimising within a structure is moving its entries.
`rank` is an upper bound, reached when the raw matrix is generic; forms whose rank is fixed ignore it.
"""

from collections.abc import Callable, Sequence

from flint import fmpq, fmpq_mat

Form = Callable[[fmpq_mat, int], fmpq_mat]


def tabulate(rows: int, columns: int, entry: Callable[[int, int], fmpq | int]) -> fmpq_mat:
    return fmpq_mat(rows, columns, [entry(i, j) for i in range(rows) for j in range(columns)])


def with_diagonal(rows: int, columns: int, values: Sequence[fmpq | int]) -> fmpq_mat:
    result = fmpq_mat(rows, columns)
    for i, value in enumerate(values):
        result[i, i] = value
    return result


def eye(rows: int, columns: int) -> fmpq_mat:
    return with_diagonal(rows, columns, [1] * min(rows, columns))


def _diagonal_of(raw: fmpq_mat) -> list[fmpq]:
    return [raw[i, i] for i in range(min(raw.nrows(), raw.ncols()))]


def _selector(raw: fmpq_mat, rank: int) -> list[int]:
    """Ones where the diagonal has its `rank` largest entries, so that every placement of them occurs."""
    values = _diagonal_of(raw)
    chosen = set(sorted(range(len(values)), key=values.__getitem__)[::-1][:rank])
    return [int(i in chosen) for i in range(len(values))]


def _signs_of(raw: fmpq_mat) -> list[int]:
    return [-1 if value < 0 else 1 for value in _diagonal_of(raw)]


def _is_full(raw: fmpq_mat, rank: int) -> bool:
    return rank >= min(raw.nrows(), raw.ncols())


def general(raw: fmpq_mat, rank: int) -> fmpq_mat:
    if _is_full(raw, rank):
        return raw
    rows, columns = raw.nrows(), raw.ncols()
    left = tabulate(rows, rank, lambda i, j: raw[i, j])
    return left * tabulate(rank, columns, lambda i, j: raw[rows - 1 - i, columns - 1 - j])


def identity_form(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return eye(raw.nrows(), raw.ncols())


def symmetric(raw: fmpq_mat, rank: int) -> fmpq_mat:
    size = raw.nrows()
    if _is_full(raw, rank):
        return tabulate(size, size, lambda i, j: raw[i, j] if i <= j else raw[j, i])
    signs = [-1 if raw[i, size - 1] < 0 else 1 for i in range(rank)]
    return raw * with_diagonal(size, size, signs) * raw.transpose()


def skew(raw: fmpq_mat, rank: int) -> fmpq_mat:
    size = raw.nrows()
    if _is_full(raw, rank):
        return tabulate(size, size, lambda i, j: raw[i, j] if i < j else -raw[j, i] if i > j else 0)
    return raw * _quarter_turns(size, rank) * raw.transpose()


def _quarter_turns(size: int, rank: int) -> fmpq_mat:
    return tabulate(size, size, lambda i, j: j - i if i // 2 == j // 2 < rank // 2 else 0)


def gram(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Positive semidefinite."""
    factor = raw if _is_full(raw, rank) else tabulate(raw.nrows(), rank, lambda i, j: raw[i, j])
    return factor * factor.transpose()


def diagonal(raw: fmpq_mat, rank: int) -> fmpq_mat:
    values = [value * kept for value, kept in zip(_diagonal_of(raw), _selector(raw, rank), strict=True)]
    return with_diagonal(raw.nrows(), raw.ncols(), values)


def upper(raw: fmpq_mat, rank: int) -> fmpq_mat:
    kept = _selector(raw, rank)
    return tabulate(raw.nrows(), raw.ncols(), lambda i, j: raw[i, j] if i <= j and kept[i] else 0)


def lower(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return upper(raw.transpose(), rank).transpose()


def signs(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return with_diagonal(raw.nrows(), raw.ncols(), _signs_of(raw))


def selection(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Diagonal, of zeros and ones."""
    return with_diagonal(raw.nrows(), raw.ncols(), _selector(raw, rank))


def permutation(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Distinct signed columns of the identity."""
    order, flips = sorted(range(raw.nrows()), key=lambda i: raw[i, 0]), _signs_of(raw)
    return tabulate(raw.nrows(), raw.ncols(), lambda i, j: flips[j] if j < len(flips) and order[j] == i else 0)


def orthonormal(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Orthonormal columns, or rows if it is wide: a Cayley transform with signs, which reach both determinants."""
    rows, columns = raw.nrows(), raw.ncols()
    if rows < columns:
        return orthonormal(raw.transpose(), rank).transpose()
    below = tabulate(rows, rows, lambda i, j: raw[i, j] if j < min(i, columns) else 0)
    turn, unit = below - below.transpose(), eye(rows, rows)
    return (unit + turn).solve((unit - turn) * signs(raw, rank))


def orthogonal_columns(raw: fmpq_mat, rank: int) -> fmpq_mat:
    columns = raw.ncols()
    return orthonormal(raw, rank) * with_diagonal(columns, columns, [abs(raw[0, j]) for j in range(columns)])


def projection(raw: fmpq_mat, rank: int) -> fmpq_mat:
    size = raw.nrows()
    if _is_full(raw, rank):
        return eye(size, size)
    span = tabulate(size, rank, lambda i, j: raw[i, j])
    if rank == 0 or span.rank() < rank:
        return selection(raw, rank)
    return span * (span.transpose() * span).solve(span.transpose())


def reflection(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Symmetric and orthogonal, with `rank` eigenvalues of 1."""
    return 2 * projection(raw, rank) - eye(raw.nrows(), raw.ncols())


def complex_structure(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Skew-symmetric and, at even sizes, orthogonal."""
    basis = orthonormal(raw, rank)
    return basis * _quarter_turns(raw.nrows(), raw.nrows()) * basis.transpose()


def normal(raw: fmpq_mat, rank: int) -> fmpq_mat:
    """Commutes with its transpose, and from size 2 is neither symmetric nor skew."""
    size, basis = raw.nrows(), orthonormal(raw, rank)
    stretch = with_diagonal(size, size, [raw[0, i - i % 2] for i in range(size)])
    speed = with_diagonal(size, size, [raw[i - i % 2, size - 1] for i in range(size)])
    return basis * (stretch + speed * _quarter_turns(size, size)) * basis.transpose()


def _conjugated(core: fmpq_mat, raw: fmpq_mat) -> fmpq_mat:
    """In a basis of determinant 1, which keeps integers whole and a triangular raw matrix triangular."""
    size = raw.nrows()
    left = tabulate(size, size, lambda i, j: raw[i, j] if i > j else int(i == j))
    basis = left * tabulate(size, size, lambda i, j: raw[i, j] if i < j else int(i == j))
    return basis * core * basis.inv()


def idempotent(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return _conjugated(selection(raw, rank), raw)


def involution(raw: fmpq_mat, rank: int) -> fmpq_mat:
    return 2 * idempotent(raw, rank) - eye(raw.nrows(), raw.ncols())


def nilpotent(index: int) -> Form:
    """Its power `index` is zero, and its blocks are as long as that allows."""

    def form(raw: fmpq_mat, rank: int) -> fmpq_mat:
        size = raw.nrows()
        return _conjugated(tabulate(size, size, lambda i, j: raw[i, i] if j == i + 1 and j % index else 0), raw)

    return form


def similar_to(blocks: Sequence[fmpq_mat], raw: fmpq_mat) -> fmpq_mat:
    """The direct sum of square blocks, in a generic basis."""
    core, corner = fmpq_mat(raw.nrows(), raw.nrows()), 0
    for block in blocks:
        for i in range(block.nrows()):
            for j in range(block.nrows()):
                core[corner + i, corner + j] = block[i, j]
        corner += block.nrows()
    return _conjugated(core, raw)
