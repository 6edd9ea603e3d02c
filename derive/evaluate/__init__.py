"""Evaluates the tree as written, at a point and in any arithmetic, and compares the sides of a relation."""

from derive.evaluate.comparison import Comparison, Truth
from derive.evaluate.evaluator import Evaluator, Point
from derive.evaluate.opaque import OPAQUE_SEED
from derive.evaluate.precision import compare, evaluate
from derive.evaluate.writing import written
from numeric.errors import Undefined, Unsupported

__all__ = [
    "OPAQUE_SEED",
    "Comparison",
    "Evaluator",
    "Point",
    "Truth",
    "Undefined",
    "Unsupported",
    "compare",
    "evaluate",
    "written",
]
