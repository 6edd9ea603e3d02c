"""The tree as LaTeX that reads back as the same claim."""

from derive.printing.declarations import declaration, declarations, describe, vocabulary
from derive.printing.formulas import latex

__all__ = ["declaration", "declarations", "describe", "latex", "vocabulary"]
