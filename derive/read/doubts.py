"""When a step with undeclared names fails, whether that shows a slip or only that something was left unsaid."""

from collections import Counter
from itertools import permutations

from derive.read.reach import mentions
from derive.read.readings import SIZE_LETTERS, Attempt, Step, attempt, outside_definitions
from derive.read.scope import INDEX_LETTERS
from derive.read.scope import Entry as Known
from derive.read.syntax import Kind
from derive.tree import (
    Average,
    Binder,
    Derivative,
    Entry,
    Expr,
    Fold,
    Integral,
    Law,
    LawKind,
    Limit,
    Named,
    Optimum,
    Relation,
    Sign,
    Stack,
    Sum,
    Symbol,
    Transpose,
    add,
    walk,
)
lazy from derive.printing import latex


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
    if reader.looked_back and not later and names:
        return "it rests on a definition from an earlier section", names
    if reader.weakened:
        return f"the joint law of {', '.join(sorted(reader.weakened))} and the other names is not known", names
    if not names:
        return "", ()
    averaged = {symbol.name for node in walk(relations[0]) if isinstance(node, Average) for symbol in node.over}
    unaveraged = {s.name for s in relations[0].random if reader.inferred.get(s.name, Known()).law is None}
    if constant := min(averaged & unaveraged & first.loose, default=None):
        return f"{constant} may be a constant", (constant,)
    uses = Counter(name for name, _ in {(symbol.name, symbol.shape) for symbol in relations[0].free} if name in names)
    if total := next((name for name in sorted(uses) if uses[name] > 1), None):
        return f"{total} may be related to the {total}_i", (total,)
    in_shapes = {
        letter for relation in relations for node in walk(relation) for size in node.shape for letter in size.letters
    }
    appear = (right - left - in_shapes) & first.loose
    evaluates = _evaluates(relations[0].left, first.loose)
    # What is computed need not depend on all that goes into it; but a bare constant on the right may be imposed.
    written = outside_definitions(relations[0].left)
    imposed = not relations[0].right.free and not any(isinstance(node, Average | Binder) for node in written)
    vanish = (left - right - in_shapes) & first.loose if imposed or not evaluates else set()
    if lone := tuple(sorted(appear or vanish)):
        verb = "stands" if len(lone) == 1 else "stand"
        return f"{', '.join(lone)} {verb} on one side only, and may be related to the other names", lone
    if repeated := _repeated_indices(step) - in_shapes:
        return f"the repeated index {', '.join(sorted(repeated))} may be summed over", names
    spare = (left | right) & first.loose & set(SIZE_LETTERS) - in_shapes
    if len(spare) > 1 and len(in_shapes - {*reader.scope.entries, *left, *right}) > 1:
        return f"it is not said which sizes {' and '.join(sorted(spare))} are", names
    if not later and not evaluates:
        return "it may be a condition on its names rather than an identity", names
    return "", ()


def dropped_terms(relation: Relation) -> str:
    """A step that only leaves out terms may say that they vanish."""
    left, right = (Counter(side.terms if isinstance(side, Sum) else [side]) for side in relation.children)
    if relation.sign is Sign.EQUAL and right < left and (gone := add(*(left - right).elements())).free:
        return f"{latex(gone)} may be 0"
    return ""


def computes(relation: Relation) -> bool:
    """Whether a side works something out: a defined name, a mean, a derivative, or the law of an expression."""
    works = (Average, Named, Derivative, Integral, Limit, Optimum)
    return relation.sign is Sign.DISTRIBUTED or any(isinstance(node, works) for node in walk(relation))


def _repeated_indices(step: Step) -> set[str]:
    """Those that are free on one side only, and twice in one product, as in Einstein's convention."""
    found = set()
    for side, other in permutations((step.left, step.right)):
        lone = {key for key in INDEX_LETTERS if mentions(side, {key}) and not mentions(other, {key})}
        for product in side.walk() if lone else ():
            scripts = filter(None, (item.script(Kind.SUB) for item in product.items))
            uses = Counter(node.key for script in scripts for node in script.walk())
            found |= {key for key in lone if uses[key] > 1}
    return found


def _names(expression: Expr) -> set[str]:
    averaged = (symbol for node in walk(expression) if isinstance(node, Average) for symbol in node.over)
    return {symbol.name for symbol in (*expression.free, *averaged)}


def _evaluates(expression: Expr, loose: frozenset[str]) -> bool:
    """Whether it only computes what is fully defined: a defined name, a mean under a known law, a derivative."""
    if any(isinstance(node, Law) and node.kind is LawKind.ANY for node in walk(expression)):
        return False
    pending, computes = [expression], False
    while pending:
        node = pending.pop()
        if isinstance(node, Named) and isinstance(node.body, Entry | Transpose) and node.arguments:
            pending.append(node.body)
        elif isinstance(node, Average | Named | Binder) and not _sums_entries(node):
            computes = True
        elif isinstance(node, Symbol) and node.name in loose and not node.shape.is_scalar:
            return False
        else:
            pending += node.children
    return computes


def _sums_entries(node: Expr) -> bool:
    return isinstance(node, Fold | Stack) and any(not symbol.shape.is_scalar for symbol in node.free)


def _misfit_doubt(first: Attempt, step: Step, later: bool) -> tuple[str, tuple[str, ...]]:
    """Inferred shapes count once the other side, which fits, has borne them out."""
    reader, sides = first.reader, (step.left, step.right)
    if not first.loose:
        unread = bool(reader.obstacles and reader.inferred)
        return "part of what the document defines was not understood" if unread else "", ()
    alone = [attempt(step._replace(sign="=", left=s, right=s, premises=()), reader.setting, {}) for s in sides]
    borne_out = {name for one in alone if one.reading.goals for name in one.reader.undeclared}
    shapeless = {key for key in first.loose if key not in reader.inferred or reader.inferred[key].sizes is None}
    if all(one.reading.goals for one in alone):
        borne_out = set(alone[0].reader.undeclared & alone[1].reader.undeclared)
    unproven = sorted(shapeless - borne_out)
    computed = bool(alone[0].reading.goals) and _evaluates(alone[0].reading.goals[0].relation.left, first.loose)
    if (later or computed) and borne_out and not unproven and step.sign != "\\sim" and not reader.obstacles:
        return "", ()
    return "the shapes were inferred, not declared", tuple(unproven or sorted(first.loose))
