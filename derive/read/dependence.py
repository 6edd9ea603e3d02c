"""Whether the random names of a step are independent, where no declaration says."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

from derive.read import vocabulary
from derive.read.meaning.interpreter import Interpreter
from derive.read.scope import CORRELATED, INDEPENDENT, INDEPENDENT_UP_TO, Entry
from derive.tree import (
    SCALAR,
    Average,
    Covariance,
    Expr,
    Filled,
    Law,
    LawKind,
    Named,
    Negation,
    Number,
    Power,
    Product,
    Property,
    Quotient,
    Relation,
    Shape,
    Sign,
    Sum,
    Symbol,
    Transpose,
    covariance,
    expectation,
    size_symbol,
    walk,
)

Change = dict[Symbol, Symbol]


def stated_dependence(reader: Interpreter, relations: Sequence[Relation]) -> tuple[Change, list[Relation]]:
    """The symbols with the laws that the text warrants, and what is still known of those that lose theirs.

    A law makes its symbol independent of all others. That is customary among named laws, and for noise. It does not
    follow from a stated mean, and is not meant where the author computes with the covariance.
    """
    nodes = list(dict.fromkeys(node for relation in relations for node in walk(relation)))
    symbols = [node for node in nodes if isinstance(node, Symbol) and node.law and node.name in reader.undeclared]
    names = _names(symbols)
    if len(names) < 2:
        return {}, []
    correlated = any(len(names.intersection(group)) > 1 for group in _groups(reader, CORRELATED))
    independent = [set(group) for group in _groups(reader, INDEPENDENT)]
    for order, sign in INDEPENDENT_UP_TO.items():
        independent += [set(group) for group in _groups(reader, sign) if _joint_order(nodes, group[0]) <= order]
    if not correlated and any(names <= group for group in independent):
        return {s: _with_unknown_moments(s) for s in symbols if _kind(s) is LawKind.ANY and s.shape.is_column}, []
    mentioned = {parent for symbol in symbols if symbol.law for parent in symbol.law.random}
    stated = [s for s in symbols if reader.inferred.get(s.name, Entry()).law and _kind(s) is not LawKind.ANY]
    lawful = [s for s in stated if s not in mentioned and s.law and not s.law.random]
    if not (correlated or any(map(_is_between_names, nodes))):
        lawful = [symbol for symbol in lawful if not _is_customary(symbol, symbols, independent)]
    if not lawful or reader.choose("dependence", "", f"{', '.join(sorted(names))} are independent", weak=True):
        return {}, []
    reader.weakened |= {s.name for s in lawful if _kind(s) is not LawKind.MOMENTS or _has_fixed_spread(s)}
    change = {s: replace(s, law=Law(LawKind.ANY, (Filled(0, s.shape),))) for s in lawful}
    written = {s for relation in relations for s in changed(relation, change).free}
    moments = []
    for symbol in lawful:
        elsewhere = written | {s for other in lawful if other.name != symbol.name and other.law for s in other.law.free}
        moments += _moments(symbol, change[symbol], elsewhere)
    return change, moments


def changed[E: Expr](expression: E, change: Change) -> E:
    """Bound or free alike: it is the same name, with more or less known of it."""
    done: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node not in done:
            done[node] = (change.get(node, node) if isinstance(node, Symbol) else node).mapped(visit)
        return done[node]

    return expression.mapped(visit) if change else expression


def _names(symbols: Iterable[Symbol]) -> set[str]:
    return {symbol.name for symbol in symbols}


def _kind(symbol: Symbol) -> LawKind | None:
    """None for a sample."""
    return symbol.law.kind if isinstance(symbol.law, Law) else None


def _groups(reader: Interpreter, sign: str) -> list[list[str]]:
    said = (assumption.relation for assumption in reader.scope.assumptions if assumption.relation.text == sign)
    return [[name.key for name in relation.children[0].children] for relation in said]


def _joint_order(nodes: Sequence[Expr], name: str) -> float:
    """The highest moment of a name that is taken together with other random names."""
    joint = (node for node in nodes if isinstance(node, Average) and _names(node.over) - {name})
    return max((_order_in(average, name) for average in joint), default=0)


def _order_in(average: Average, name: str) -> float:
    first, last = (_degree(operand, name) for operand in (average.operands[0], average.operands[-1]))
    return first + last if isinstance(average, Covariance) else first


def _degree(node: Expr, name: str) -> float:
    if name not in _names(node.random):
        return 0
    match node:
        case Symbol():
            return 1
        case Product(factors):
            return sum(_degree(factor, name) for factor in factors)
        case Power(base, Number(exponent)) if exponent > 0 and exponent.denominator == 1:
            return int(exponent) * _degree(base, name)
        case Quotient(top, bottom) if not _degree(bottom, name):
            return _degree(top, name)
        case Sum() | Negation() | Transpose() | Named():
            return max(_degree(child, name) for child in node.children)
    return inf


def _is_customary(symbol: Symbol, symbols: Sequence[Symbol], independent: Sequence[set[str]]) -> bool:
    """Whether a reader would take it to be independent of the others."""
    unsaid = [s for s in symbols if s.name != symbol.name and not any({s.name, symbol.name} <= g for g in independent)]
    lawless = [s for s in unsaid if _kind(s) is LawKind.ANY]
    if _kind(symbol) is LawKind.MOMENTS:
        return not lawless if _is_noise(symbol) else all(map(_is_noise, unsaid))
    return not any(s.name.startswith("\\hat") or not _is_noise(symbol) for s in lawless)


def _is_noise(symbol: Symbol) -> bool:
    return vocabulary.letter_of(symbol.name) in vocabulary.NOISE_LETTERS


def _is_between_names(node: Expr) -> bool:
    """As `Cov(X, Y)` is, and `Cov(X, X + Y)` is not."""
    if not isinstance(node, Covariance) or len(node.operands) != 2:
        return False
    first, second = (_names(operand.random) for operand in node.operands)
    return bool(first and second) and first.isdisjoint(second)


def _with_unknown_moments(symbol: Symbol) -> Symbol:
    square = Shape(symbol.shape.rows, symbol.shape.rows)
    sign = Property.NONNEGATIVE if square == SCALAR else Property.POSITIVE_SEMIDEFINITE
    moments = Symbol(f"m_{{{symbol.name}}}", symbol.shape), Symbol(f"C_{{{symbol.name}}}", square, sign)
    return replace(symbol, law=Law(LawKind.MOMENTS, moments))


def _has_fixed_spread(symbol: Symbol) -> bool:
    """The search finds no law with a given number for its variance, so that is not assumed."""
    spread = symbol.law.parameters[-1] if isinstance(symbol.law, Law) else symbol
    return all(free == size_symbol(free.name) for free in spread.free)


def _moments(old: Symbol, new: Symbol, elsewhere: set[Symbol]) -> list[Relation]:
    """Its mean and covariance, unless they are names that nothing else uses."""
    if not isinstance(old.law, Law) or old.law.kind not in (LawKind.NORMAL, LawKind.MOMENTS):
        return []
    pairs = [*zip((expectation(new), covariance(new)), old.law.parameters, strict=True)]
    pairs = pairs[:1] if _has_fixed_spread(old) else pairs
    return [Relation(Sign.EQUAL, a, b) for a, b in pairs if not isinstance(b, Symbol) or b in elsewhere]
