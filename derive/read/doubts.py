"""When a step with undeclared names fails, whether that shows a slip or only that something was left unsaid."""

from __future__ import annotations

from derive.read.readings import Attempt, Step, attempt
from derive.read.scope import keys_in
from derive.tree import Average, Binder, Expr, Law, LawKind, Named, Relation, Symbol, walk


def doubt_of(first: Attempt, step: Step, later: bool) -> tuple[str, tuple[str, ...]]:
    """Why a failure would not be a refutation, and the names whose declaration would settle it."""
    reading, reader = first.reading, first.reader
    if reading.unreadable:
        return "", ()
    if reading.misfit:
        return _misfit_doubt(first, step, later)
    relations = [
        reading.goals[0].relation,
        *reading.goals[0].assumptions[len(reading.goals[0].assumptions) - len(step.premises) :],
    ]
    left, right = (_names(side) for side in (relations[0].left, relations[0].right))
    if step.premises:
        left, right = set().union(*map(_names, relations[1:])), left | right
    names = tuple(sorted((left | right) & first.loose))
    if reader.looked_ahead and not later:
        return "it rests on a meaning that the document gives only later", names
    if not names:
        return "", ()
    in_shapes = {
        letter for relation in relations for node in walk(relation) for size in node.shape for letter in size.letters
    }
    appear = (right - left - in_shapes) & first.loose
    evaluates = _evaluates(relations[0].left)
    vanish = (left - right - in_shapes) & first.loose
    if evaluates:
        vanish = (
            set()
            if not _is_constant(relations[0]) or not any(isinstance(n, Named) for n in walk(relations[0]))
            else vanish
        )
    if lone := tuple(sorted(appear or vanish)):
        return f"{', '.join(lone)} stands on one side only, and may be related to the other names", lone
    if not later and not evaluates:
        return "it may be a condition on its names rather than an identity", names
    return "", ()


def _names(expression: Expr) -> set[str]:
    averaged = (symbol for node in walk(expression) if isinstance(node, Average) for symbol in node.over)
    return {symbol.name for symbol in (*expression.free, *averaged)}


def _is_constant(relation: Relation) -> bool:
    return (
        not any(symbol.shape.is_scalar is False or symbol.law for symbol in relation.right.free)
        and not relation.right.free
    )


def _evaluates(expression: Expr) -> bool:
    """Whether it computes something fully defined: a defined name, a mean under a known law, a derivative."""
    nodes = list(walk(expression))
    if any(isinstance(node, Law) and node.kind is LawKind.ANY for node in nodes):
        return False
    computed = (Average, Named, Binder)
    return any(isinstance(node, computed) and not _is_member(node) and not _is_plain_sum(node) for node in nodes)


def _is_member(node: Expr) -> bool:
    return isinstance(node, Named) and "#1" in node.name and "(#1)" not in node.name.replace("^{(#1)}", "")


def _is_plain_sum(node: Expr) -> bool:
    return (
        isinstance(node, Binder)
        and any(isinstance(s, Symbol) and not s.shape.is_scalar for s in node.free)
        and type(node).__name__ in ("Fold", "Stack")
    )


def _misfit_doubt(first: Attempt, step: Step, later: bool) -> tuple[str, tuple[str, ...]]:
    reader = first.reader
    shapeless = {key for key in first.loose if key in reader.guessed or reader.inferred[key].sizes is None}
    if not first.loose:
        return "", ()
    fits = [
        not attempt(step._replace(sign="=", left=side, right=side, premises=()), reader.setting, {}).reading.misfit
        for side in (step.left, step.right)
    ]
    written = [set(keys_in(side)) for side in (step.left, step.right)]
    unshared = sorted(key for key in shapeless if (key in written[0]) != (key in written[1]))
    broken = [place for place in (0, 1) if not fits[place]]
    if len(broken) == 1:
        unshared = [key for key in unshared if key in written[broken[0]]]
    if later and any(fits) and not unshared and step.sign != "\\sim":
        return "", ()
    return "the shapes were inferred, not declared", tuple(unshared or sorted(first.loose))
