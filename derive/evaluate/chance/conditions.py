"""Which parameters make a law valid, and what else a point must satisfy for the sake of its random symbols."""

from functools import lru_cache

from derive import tree
from derive.evaluate.comparison import Truth, judge
from derive.evaluate.evaluator import Evaluator
from derive.tree import Average, Expr, Law, LawKind, Property, Relation, Rows, Sign, Symbol, number, walk, zero
from numeric.errors import Undefined
from numeric.values import level, standard_part
lazy from derive.model.claims import Goal

ANY_LAWS = (LawKind.MOMENTS, LawKind.SECOND_MOMENT, LawKind.ANY)
_COVARIANCES = {
    LawKind.NORMAL: slice(1, 2),
    LawKind.MATRIX_NORMAL: slice(1, 3),
    LawKind.MOMENTS: slice(1, 3),
    LawKind.SECOND_MOMENT: slice(0, 1),
    LawKind.WISHART: slice(1, 2),
}


def law_of(symbol: Symbol) -> Law:
    """The law of the symbol, or of each of its rows."""
    law = tree.bare(symbol.law) if symbol.law is not None else None
    law = law.law if isinstance(law, Rows) else law
    assert isinstance(law, Law)
    return law


def averaged_in(relation: Relation) -> list[Symbol]:
    """The random symbols whose laws, not only their values, matter to a relation."""
    found = [symbol for node in walk(relation) if isinstance(node, Average) for symbol in node.over]
    if relation.sign is Sign.DISTRIBUTED:
        found += relation.left.random
    return [symbol for symbol in dict.fromkeys(found) if symbol.law is not None]


@lru_cache(1024)
def _scalar_conditions(law: Law) -> tuple[Relation, ...]:
    first, last = law.parameters[0], law.parameters[-1]

    def positive(*parameters: Expr) -> tuple[Relation, ...]:
        return tuple(Relation(Sign.GREATER, parameter, zero()) for parameter in parameters)

    match law.kind:
        case LawKind.BERNOULLI | LawKind.BINOMIAL:
            chance = Relation(Sign.AT_LEAST, last, zero()), Relation(Sign.AT_MOST, last, number(1))
            return chance + positive(*law.parameters[:-1])
        case LawKind.UNIFORM:
            return (Relation(Sign.LESS, first, last),)
        case LawKind.WISHART:
            return (Relation(Sign.GREATER, first, tree.size_expression(law.shape.rows - tree.ONE)),)
        case LawKind.CHI_SQUARED:
            return positive(first) + tuple(Relation(Sign.AT_LEAST, shift, zero()) for shift in law.parameters[1:])
        case LawKind.POISSON | LawKind.EXPONENTIAL | LawKind.GAMMA | LawKind.BETA | LawKind.STUDENT | LawKind.FISHER:
            return positive(*law.parameters)
    return ()


def require_valid(evaluator: Evaluator, law: Law) -> None:
    """Covariances are checked as they are factored. Symbolic and random parameters are taken on trust."""
    for condition in _scalar_conditions(law):
        left, right = (standard_part(evaluator.value(side)) for side in (condition.left, condition.right))
        known = not level(left) and not level(right)
        if known and judge(condition.sign, left, right, evaluator.arithmetic).truth is Truth.FALSE:
            raise Undefined(f"a parameter of a {law.kind} law is out of range")


def side_conditions(goal: Goal) -> tuple[Relation, ...]:
    """What makes the laws of its symbols valid, and that assumptions on averaged symbols hold almost surely."""
    relations, free = (goal.relation, *goal.assumptions), frozenset(goal.free)
    averaged = [symbol for relation in relations for symbol in averaged_in(relation)]
    found: list[Relation] = []
    for symbol in dict.fromkeys([*averaged, *(symbol for symbol in goal.free if symbol.law is not None)]):
        law = law_of(symbol)
        covariances = law.parameters[_COVARIANCES.get(law.kind, slice(0))]
        found += _scalar_conditions(law)
        found += [_semidefinite(covariance) for covariance in covariances if not _is_semidefinite(covariance)]
    found = [condition for condition in found if condition.free and free.issuperset(condition.free)]
    names = {symbol.name for symbol in averaged}
    for assumption in goal.assumptions:
        if assumption.sign is not Sign.DISTRIBUTED and any(symbol.name in names for symbol in assumption.random):
            found.append(Relation(Sign.EQUAL, tree.probability(assumption), number(1)))
    return tuple(dict.fromkeys(found))


def _semidefinite(matrix: Expr) -> Relation:
    return Relation(Sign.AT_LEAST if matrix.shape.is_scalar else Sign.SUCCEEDS_OR_EQUAL, matrix, zero(matrix.shape))


def _is_semidefinite(matrix: Expr) -> bool:
    """By the way it is written."""
    match matrix := tree.bare(matrix):
        case Symbol(properties=properties):
            signed = matrix.shape.is_scalar and Property.NONNEGATIVE in properties
            return signed or Property.POSITIVE_SEMIDEFINITE in properties
        case tree.Number(value):
            return value >= 0
        case tree.Power(base, exponent):
            return _is_semidefinite(base) or (base.shape.is_scalar and tree.constant_value(exponent) == 2)
        case tree.Product(factors) if sum(not factor.shape.is_scalar for factor in factors) <= 1:
            return all(map(_is_semidefinite, factors))
        case tree.Quotient() | tree.Sum():
            return all(map(_is_semidefinite, matrix.children))
    return isinstance(matrix, tree.Identity)
