"""True claims by construction: a listed truth, with expressions put for its names, inside a random context."""

from functools import cache

from derive import tree as t
from derive.model.claims import Goal
from derive.tree import Property, Sign
from soundness.listed import goal_of, listed


@cache
def truths():
    return [(kind, goal_of(line)) for kind, line in listed("truths.txt")]


@cache
def names(shape, properties=Property.NONE):
    """The names of the truths that have this shape and at least these properties, and are not random."""
    symbols = dict.fromkeys(symbol for _, goal in truths() for symbol in goal.free)
    return [s for s in symbols if s.shape == shape and properties in s.properties and s.law is None]


def is_size(symbol):
    return symbol.name in ("n", "d")


def replaced(goal, values):
    return Goal(t.substitute(goal.relation, values), tuple(t.substitute(a, values) for a in goal.assumptions))


def expression(rng, shape, properties=Property.NONE):
    """A small expression with this shape and these properties, or None if there is no name for one."""
    if not (pool := names(shape, properties)):
        return None
    one, other = rng.choice(pool), rng.choice(pool)
    positive, real = rng.choice(names(t.SCALAR, Property.POSITIVE)), rng.choice(names(t.SCALAR))
    choices = [one, one]
    if properties in (Property.NONE, Property.SYMMETRIC):
        choices += [t.add(one, other), t.subtract(one, other), t.Negation(one), t.multiply(real, one)]
    if properties in (Property.POSITIVE, Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE):
        choices += [t.add(one, other), t.multiply(positive, one), t.inverse(one), t.Power(one, t.number(2))]
    if properties in (Property.NONE, Property.INVERTIBLE, Property.ORTHOGONAL) and shape.is_square:
        choices += [t.multiply(one, other), t.inverse(one), one if shape.is_scalar else t.Transpose(one)]
    if properties in (Property.NONE, Property.SYMMETRIC, Property.POSITIVE_SEMIDEFINITE) and shape.is_square:
        factor = rng.choice(names(t.shape(shape.rows, rng.choice([1, "n", "d"]))) or pool)
        choices += [t.multiply(factor, t.Transpose(factor))]
    if properties is Property.NONE and shape.is_scalar:
        matrix, vector = rng.choice(names(t.shape("n", "n"))), rng.choice(names(t.shape("n")))
        choices += [t.number(rng.randrange(4)), t.trace(matrix), t.multiply(t.Transpose(vector), vector)]
    elif properties is Property.NONE and (squares := names(t.Shape(shape.rows, shape.rows))):
        choices += [t.multiply(rng.choice(squares), one)]
    return rng.choice(choices)


def instance(rng, goal):
    """Puts expressions for up to three names. Bound names are left out of it."""
    bound = {symbol.name for node in t.walk(goal.relation) for symbol in node.bound}
    free = [s for s in goal.free if s.law is None and not is_size(s) and s.name not in bound]
    if goal.assumptions:  # points that meet long assumptions on matrices are slow to find
        free = [s for s in free if all(other.shape.is_scalar for other in goal.free)]
    values = {}
    for symbol in rng.sample(free, min(len(free), rng.randint(1, 3))):
        value = expression(rng, symbol.shape, symbol.properties)
        if not any(s.name in bound for s in value.free):
            values[symbol] = value
    return replaced(goal, values)


def in_context(rng, goal):
    """Does the same to both sides, in a way that keeps the relation."""
    sign, shape = goal.relation.sign, goal.relation.left.shape
    term, factor = expression(rng, shape), rng.choice(names(t.SCALAR, Property.POSITIVE))
    contexts = [lambda side: side] * 3
    if sign is not Sign.DISTRIBUTED:
        contexts += [lambda side: t.multiply(factor, side)]
        contexts += [lambda side: t.add(side, term)] if term else []
    if sign is Sign.EQUAL and term:
        contexts += [lambda side: t.multiply(t.Transpose(term), side)]
    if sign is Sign.EQUAL and shape.is_square and not shape.is_scalar:
        contexts += [t.trace]
    return Goal(goal.relation.mapped(rng.choice(contexts)), goal.assumptions)


def true_claim(rng):
    kind, goal = rng.choice(truths())
    return kind, in_context(rng, instance(rng, goal))
