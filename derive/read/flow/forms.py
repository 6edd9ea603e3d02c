"""Kinds of statement that can be told from how they are written."""

from collections.abc import Sequence

from derive.read.facts import is_variable
from derive.read.formulas import ParsedChain
from derive.read.meaning.runs import is_derivative
from derive.read.scope import names_in
from derive.read.syntax import Kind, Syntax
from derive.read.usage import is_bracketed_mean
from derive.read.vocabulary import AVERAGES, spelling

ARROWS = ("\\Rightarrow", "\\Leftrightarrow", "\\Leftarrow")
ZEROS = ("0", "\\mathbf{0}")


def signs_of(chain: ParsedChain) -> list[str]:
    return [link.sign.text for link in chain.links]


def sides_of(chain: ParsedChain) -> list[Syntax]:
    return [side.syntax for side in chain.sides if side]


def has_derivative(syntax: Syntax) -> bool:
    return any(is_derivative(item) or spelling(item.core) in ("nabla", "partial") for item in syntax.items)


def has_average(syntax: Syntax) -> bool:
    return any(spelling(node) in AVERAGES or node.text == "E" or is_bracketed_mean(node) for node in syntax.walk())


def sets_derivative_to_zero(left: Syntax, right: Syntax) -> bool:
    return (right.key in ZEROS and has_derivative(left)) or (left.key in ZEROS and has_derivative(right))


def lists_values(right: Syntax) -> bool:
    """Whether it is like the `1, \\dots, n` of a range."""
    items = right.listed if right.marks else [item for part in right.listed for item in part.items]
    starts_with_number = items[0].kind is Kind.NUMBER or bool(right.marks)
    return starts_with_number and any(item.items[0].kind is Kind.DOTS for item in items[1:])


def is_range(chain: ParsedChain) -> bool:
    """Whether it only bounds one letter, as `0 \\le x \\le 1` does after a density."""
    signs, sides = set(signs_of(chain)), sides_of(chain)
    bounds = bool(signs) and signs <= {"<", ">", "\\le", "\\ge", "\\ne", "\\in"}
    return bounds and any(map(is_variable, sides)) and all(is_variable(s) or len(list(s.walk())) <= 2 for s in sides)


def is_solving(chains: Sequence[ParsedChain]) -> bool:
    """Whether rows with different left sides are one equation being solved."""
    rows = [chain for chain in chains if chain.links and all(chain.sides[:2])]
    if len(rows) < 2 or any(chain.joint not in ("row", *ARROWS) for chain in rows[1:]):
        return False
    first, solved = sides_of(rows[0]), sides_of(rows[-1])[0]
    if signs_of(rows[0])[0] in (":=", "\\sim") or is_variable(first[0]) or is_variable(sides_of(rows[-2])[0]):
        return False
    if sets_derivative_to_zero(*first[:2]):
        return not has_derivative(solved)
    # The solution may get a hat or a label that the unknown did not have.
    names = [name for side in first for name in names_in(side)]
    return is_variable(solved) and any(n.key == solved.key or len(n.key) > 1 and n.key in solved.key for n in names)
