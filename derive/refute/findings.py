"""What a search hands back, and how a counterexample is written down."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.evaluate import Comparison, Point, written
from derive.model.results import Counterexample, Trials
from derive.refute.gauge import chance
from derive.refute.sample import Held, is_exact
from derive.refute.sizes import is_count
from derive.refute.space import Space
from derive.tree import Conditioned, Sign, Symbol, bare
from numeric.values import matrix

IRRATIONAL_DIGITS = 20


class Findings(NamedTuple):
    """A counterexample and its point; or trials; or neither, and the obstacle in words."""

    counterexample: Counterexample | None = None
    point: Point | None = None
    trials: Trials | None = None
    obstacle: str = ""
    conditions: tuple[str, ...] = ()
    # Whether some point met all the assumptions without leaving a side undefined. The sides may be out of reach.
    admissible: bool = True


def counterexample(space: Space, point: Point, comparison: Comparison) -> Counterexample:
    """Sizes first. Symbols of assumptions that have nothing to do with the claim are left out."""
    relation = space.goal.relation
    shown = sorted(shown_symbols(space), key=lambda symbol: not is_count(symbol))
    values = [row for symbol in shown for row in _rows(symbol, point[symbol])]
    if space.survey.involves_chance:
        values += chance().describe_laws(relation, point)
    return Counterexample(tuple(values), *comparison.sides())


def shown_symbols(space: Space) -> list[Symbol]:
    """A claim about a law does not depend on the draws, but for those that it conditions on."""
    relation = space.goal.relation
    if relation.sign is not Sign.DISTRIBUTED:
        return space.symbols
    left = bare(relation.left)
    parts = [relation.right, *space.bearing, *(left.given if isinstance(left, Conditioned) else ())]
    return [symbol for symbol in space.symbols if not symbol.law or any(symbol in part.free for part in parts)]


def _rows(symbol: Symbol, held: Held) -> Iterator[tuple[str, str]]:
    if type(held) is tuple:
        stem = f"{{{symbol.name}}}" if "_" in symbol.name else symbol.name
        yield from ((f"{stem}_{{{index}}}", written(member)) for index, member in enumerate(held, 1))
    else:
        yield symbol.name, written(held if is_exact(held) else matrix(held.tolist()), IRRATIONAL_DIGITS)
