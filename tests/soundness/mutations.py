"""Small changes that usually make a true claim false: slips in the formula, and weaker premises."""

from dataclasses import replace
from fractions import Fraction

from derive import tree as t
from derive.model.claims import Goal
from derive.prove import normal_form
from derive.tree import LawKind, Property, Sign
from soundness.instances import is_size, names, replaced

WEAKER = {
    Property.POSITIVE: (Property.NONNEGATIVE, Property.NONZERO),
    Property.NATURAL: (Property.INTEGER, Property.POSITIVE, Property.INTEGER | Property.NONNEGATIVE),
    Property.POSITIVE_DEFINITE: (Property.POSITIVE_SEMIDEFINITE, Property.SYMMETRIC | Property.INVERTIBLE),
    Property.POSITIVE_SEMIDEFINITE: (Property.SYMMETRIC,),
    Property.PROJECTION: (Property.IDEMPOTENT, Property.POSITIVE_SEMIDEFINITE),
    Property.ORTHOGONAL: (Property.INVERTIBLE,),
    Property.ORTHONORMAL_COLUMNS: (Property.FULL_COLUMN_RANK,),
    Property.FULL_COLUMN_RANK: (Property.FULL_ROW_RANK,),
    Property.DIAGONAL: (Property.SYMMETRIC, Property.UPPER_TRIANGULAR),
}
FUNCTIONS = [t.Function(name) for name in ("exp", "log", "sqrt", "abs", "sin", "cos", "sign")]


def slips(rng, node):
    """Expressions of the node's shape that a hand might write for it."""
    yield t.Negation(node)
    if node.shape.is_square:
        yield t.Power(node, t.number(rng.choice([-1, 2, Fraction(1, 2)])))
        yield t.Call(rng.choice(FUNCTIONS), (node,)) if node.shape.is_scalar else t.Transpose(node)
    match node:
        case t.Number(value):
            yield from (t.number(value + 1), t.number(value - 1), t.number(value / 2))
        case t.Symbol() if pool := names(node.shape):
            yield from rng.choices(pool, k=3)
        case t.Sum(parts) | t.Product(parts) if len(parts) > 1:
            at = rng.randrange(len(parts) - 1)
            yield type(node)(parts[:at] + parts[at + 1 :])
            yield type(node)((*parts[:at], parts[at + 1], parts[at], *parts[at + 2 :]))
        case t.Negation(inner) | t.Transpose(inner) | t.Power(inner) | t.Call(_, (inner,)):
            yield from (inner, inner)
        case t.Quotient(top, bottom):
            yield t.multiply(top, bottom)
        case t.Optimum():
            yield replace(node, kind=rng.choice(list(t.OptimumKind)))


def with_slip(rng, node):
    """The node with one part changed. Bound variables and laws are left as they are."""
    inner = [child for child in node.children if child not in node.bound]
    if isinstance(node, t.Relation | t.Law) or (inner and not isinstance(node, t.Symbol) and rng.random() < 0.7):
        chosen = rng.choice(inner)
        changed = with_slip(rng, chosen)
        return node.mapped(lambda child: changed if child is chosen else child)
    return rng.choice(list(slips(rng, node)))


def other_sign(rng, relation):
    if relation.sign is Sign.DISTRIBUTED:
        return relation
    orders = t.ORDERS if relation.left.shape.is_scalar else t.LOEWNER_ORDERS
    return replace(relation, sign=rng.choice([Sign.EQUAL, Sign.UNEQUAL, *orders]))


def slip(rng, goal):
    return replace(goal, relation=with_slip(rng, goal.relation))


def wrong_sign(rng, goal):
    return replace(goal, relation=other_sign(rng, goal.relation))


def weaker_name(rng, goal):
    """Forgets part of what was declared of one name: a property, or that its law is normal."""
    weaker = [
        (symbol, replace(symbol, name=f"\\tilde{{{symbol.name}}}", properties=properties))
        for symbol in goal.free
        if symbol.properties and not is_size(symbol)
        for properties in (Property.NONE, *WEAKER.get(symbol.properties, ()))
    ]
    weaker += [
        (node, replace(node, law=replace(node.law, kind=LawKind.MOMENTS)))
        for node in t.walk(goal.relation)
        if isinstance(node, t.Symbol) and isinstance(node.law, t.Law) and node.law.kind is LawKind.NORMAL
    ]
    if not weaker:
        return slip(rng, goal)
    old, new = rng.choice(weaker)
    if old in goal.free:
        return replaced(goal, {old: new})

    def renamed(node):
        return new if node == old else node.mapped(renamed)

    return replace(goal, relation=renamed(goal.relation))


def weaker_assumption(rng, goal):
    if not goal.assumptions:
        return weaker_name(rng, goal)
    kept = list(goal.assumptions)
    changed = kept.pop(rng.randrange(len(kept)))
    instead = [other_sign(rng, changed)] if changed.left.shape.is_scalar and rng.random() < 0.5 else []
    return Goal(goal.relation, (*kept, *instead))


def own_answer(rng, goal):
    """Claims that a changed left side equals the prover's own normal form of it, so that any wrong rule shows."""
    goal = rng.choice([slip, weaker_name])(rng, goal)
    left = goal.relation.left
    form = normal_form(left, goal.assumptions)
    return goal if form is None else Goal(t.Relation(Sign.EQUAL, left, form), goal.assumptions)


def mutated(rng, goal):
    while True:
        mutation = rng.choice([slip, slip, wrong_sign, weaker_name, weaker_assumption, own_answer])
        try:
            return mutation(rng, goal)
        except t.ShapeError:
            continue
