"""A stand-in for a subterm that is not understood: a smooth rational function, picked by its name."""

from itertools import count
from zlib import crc32

from flint import fmpq

from derive.tree import SCALAR, Opaque, Property, Symbol
from numeric.values import ONE, Scalar, Value, divide, dot, entries, from_entries
lazy from derive.evaluate.evaluator import Evaluator

# A point may give this an integer, to pick another function for every name.
OPAQUE_SEED = Symbol("the choice of unknown functions", SCALAR, Property.INTEGER)


def opaque(evaluator: Evaluator, node: Opaque) -> Value:
    arguments = [ONE, *(x for argument in node.arguments for x in entries(evaluator.value(argument)))]
    rows, columns = evaluator.dimensions(node.shape)
    if evaluator.arithmetic.symbolic:
        unknown = evaluator.arithmetic.unknown
        return from_entries([unknown(f"{node.name} {i}", arguments) for i in range(rows * columns)], columns)
    evaluator.arithmetic.spend(rows * columns * len(arguments))
    seed, draws = f"{node.name} {evaluator.find(OPAQUE_SEED)}", count()

    def weight() -> fmpq:
        # A checksum alone is linear in its input, so it is squared.
        return fmpq(2 * (crc32(f"{next(draws)} {seed}".encode()) ** 2 % 1_000_003 % 200) - 199, 64)

    def one_entry() -> Scalar:
        a, b, c, d, e = (dot([weight() for _ in arguments], arguments) for _ in range(5))
        return divide(a + b * c * d, ONE + e * e)

    return from_entries([one_entry() for _ in range(rows * columns)], columns)
