"""The rule for limits: which way the variable moves, and from which sides."""

from flint import fmpq

from derive.evaluate.degree import written_bits
from derive.tree import Fold, Limit, Property, walk
from numeric.errors import Divergent, Undefined, Unsupported
from numeric.limits import limit_from_above, limit_of_sequence
from numeric.values import Value, is_zero, leaves, may_vanish, reciprocal, sign, subtract
lazy from derive.evaluate.evaluator import Evaluator

SIDES_DIFFER = "the limits from the two sides differ"


def limit(evaluator: Evaluator, node: Limit) -> Value:
    arithmetic, function = evaluator.arithmetic, evaluator.function_of(node.variable, node.body)
    if not node.variable.shape.is_scalar:
        raise Unsupported("a limit in a vector or a matrix is not computed")
    target, properties = evaluator.extended(node.target), node.variable.properties
    if type(target) is float:
        side = 1 if target > 0 else -1
        if Property.INTEGER in properties or _counts_terms(node):
            return limit_of_sequence(arithmetic, lambda n: function(side * n), _scale_bits(evaluator, node))
        return limit_from_above(arithmetic, lambda t: function(side * reciprocal(t)), _scale_bits(evaluator, node))
    if Property.INTEGER in properties:
        raise Unsupported("an integer cannot tend to a finite value")
    sides = (node.side,) if node.side else (1, -1)
    if Property.NONNEGATIVE in properties and (is_zero(target) or (not arithmetic.symbolic and sign(target) < 0)):
        if not is_zero(target) or node.side < 0:
            raise Undefined("the variable of a limit cannot come near its target")
        sides = (1,)
    outcomes = [_one_sided(evaluator, node, target, side) for side in sides]
    # A side on which the body is not defined does not count.
    reached = [outcome for outcome in outcomes if type(outcome) is not Undefined] or outcomes[:1]
    first, last = reached[0], reached[-1]
    if isinstance(first, Undefined) or isinstance(last, Undefined):
        same = first is last or (type(first) is Divergent is type(last) and first.sign == last.sign)
        raise first if same else Undefined(SIDES_DIFFER)
    if first is not last and not may_vanish(subtract(first, last)):
        raise Undefined(SIDES_DIFFER)
    return first


def _one_sided(evaluator: Evaluator, node: Limit, target: Value, side: int) -> Value | Undefined:
    function = evaluator.function_of(node.variable, node.body)
    try:
        return limit_from_above(
            evaluator.arithmetic, lambda t: function(target + side * t), _scale_bits(evaluator, node)
        )
    except Undefined as error:
        return error


def _scale_bits(evaluator: Evaluator, node: Limit) -> int:
    """The length of the numbers in the body. A function may seem to have settled until its variable outgrows them."""
    total = written_bits(node)
    for symbol in node.free:
        found = evaluator.find(symbol)
        members = () if found is None else found if type(found) is tuple else (found,)
        total += max((x.height_bits() for value in members for x in leaves(value) if type(x) is fmpq), default=0)
    return total


def _counts_terms(node: Limit) -> bool:
    folds = (part for part in walk(node.body) if isinstance(part, Fold))
    return any(node.variable in (*fold.low.free, *fold.high.free) for fold in folds)
