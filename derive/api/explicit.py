"""An expression as an explicit SymPy matrix, or as an mpmath value."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq, fmpq_mat

from derive import tree as t
from derive.api.terms import rational
from derive.evaluate import Point
from derive.printing import latex
from derive.verify.explicit import as_mpmath, as_sympy


def to_sympy(expression: t.Expr, sizes: Mapping[str, int]) -> Any:
    letters = {letter for symbol in expression.free for size in symbol.shape for letter in size.letters}
    if missing := sorted(letters - set(sizes)):
        raise ValueError(f"give the size of {', '.join(missing)}, as in .sympy({missing[0]}=2)")
    return as_sympy(expression, sizes)


def to_mpmath(expression: t.Expr, values: Mapping[t.Expr, Any], digits: int) -> Any:
    matrices: dict[t.Symbol, fmpq_mat] = {}
    for symbol, value in values.items():
        if not isinstance(symbol, t.Symbol):
            raise TypeError(f"only a declared name takes a value, not {latex(symbol)}")
        matrices[symbol] = exact(value)
    for symbol, matrix in list(matrices.items()):
        for size, length in zip(symbol.shape, (matrix.nrows(), matrix.ncols()), strict=True):
            if size.letter:
                matrices.setdefault(t.size_symbol(size.letter), exact(length))
    if missing := [symbol.name for symbol in expression.free if symbol not in matrices]:
        raise ValueError(f"no value is given for {', '.join(missing)}")
    require_fitting(matrices)
    point: Point = dict(matrices)
    return as_mpmath(expression, point, digits)


def exact(value: Any) -> fmpq_mat:
    """A number, a list (a column), or rows; NumPy, SymPy and mpmath matrices too."""
    value = value.tolist() if hasattr(value, "tolist") else value
    rows = value if isinstance(value, list | tuple) else [value]
    entries = [[rational(entry) for entry in (row if isinstance(row, list | tuple) else [row])] for row in rows]
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in entries])


def require_fitting(matrices: Mapping[t.Symbol, fmpq_mat]) -> None:
    sizes = {s.name: int(matrix[0, 0]) for s, matrix in matrices.items() if s == t.size_symbol(s.name)}
    for symbol, matrix in matrices.items():
        for size, length in zip(symbol.shape, (matrix.nrows(), matrix.ncols()), strict=True):
            if set(size.letters) <= set(sizes) and size.at(sizes) != length:
                given = f"{matrix.nrows()}×{matrix.ncols()}"
                raise t.ShapeError(f"{symbol.name} is {symbol.shape} with {size} = {size.at(sizes)}, not {given}")
