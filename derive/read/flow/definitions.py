"""When an equation defines its left side, defines it anew, or only restates it."""

from derive.model.claims import Role
from derive.read import vocabulary
from derive.read.facts import Target, as_call, is_decorated, is_variable, spelled_out, target_of
from derive.read.flow.forms import signs_of
from derive.read.flow.passage import Passage, Spot
from derive.read.flow.sentences import Cue
from derive.read.meaning.chance import is_density, law_parts
from derive.read.meaning.names import CONSTANTS, FILLINGS, IDENTITIES, split_shape
from derive.read.scope import (
    Definition,
    Entry,
    function_key,
    index_of,
    is_indexing,
    is_model_body,
    is_name,
    is_step_count,
    names_in,
)
from derive.read.syntax import Kind, Syntax, bracketed, run
from derive.read.usage import untransposed
from derive.read.vocabulary import (
    EIGENVALUES,
    LETTER_AVERAGES,
    LETTER_FUNCTIONS,
    TRANSPOSES,
    is_constant_word,
    spelling,
)
from derive.tree import Property

_EXPLICIT = (":=", "=:")
_NAMING = (Cue.NAMING, Cue.ASSUMPTION)


def definable(passage: Passage, left: Syntax) -> Target | None:
    """What the left side would define, unless it has a meaning of its own."""
    target = target_of(left, passage.scope)
    if target is None or target.key in passage.scope.entries:
        return target
    called = as_call(left)
    return None if (_call_has_meaning(passage, *called, left) if called else _has_meaning(passage, left)) else target


def new_target(passage: Passage, left: Syntax) -> Target | None:
    target = definable(passage, left)
    return target if target and passage.entry(target.key).definition is None else None


def note_label(passage: Passage, label: Syntax, term: Syntax) -> None:
    """What stands under a term is its shape, or a new name for it."""
    if len(sizes := split_shape(label.unwrapped)) == 2:
        turned = untransposed(term)
        if is_variable(turned or term):
            passage.knowledge.describe(turned or term, Entry(tuple(sizes[:: -1 if turned else 1])))
    elif (target := definable(passage, label)) is not None and target.key not in passage.scope.entries:
        taken = passage.scope.reachable(term) | passage.usage.ready().sizes
        if target.key not in taken:
            passage.knowledge.define(target, term)


def _has_meaning(passage: Passage, name: Syntax) -> bool:
    if name.key in CONSTANTS or name.core.key in IDENTITIES or name.core.key in FILLINGS or name.kind is Kind.PRIME:
        return True
    if not name.children:
        return False
    base, whole = name.children[0], passage.entry(name.children[0].key)
    if not is_name(name):
        return not is_decorated(base) or whole.definition is not None or whole.declared
    index = index_of(name)
    if index is None or not is_indexing(index) or index.key == "0" or (is_step_count(index) and index.children):
        return False
    return (whole.declared and whole.sizes != ()) or (whole.definition is not None and index.key in "ijkl")


def _call_has_meaning(passage: Passage, head: Syntax, group: Syntax, whole: Syntax) -> bool:
    letter, argument = head.core.text, group.children[0]
    average = LETTER_AVERAGES.get(letter) == "mean" or (letter == "P" and argument.kind is Kind.RELATION)
    eigenvalue = letter == "\\lambda" and spelling(head.script(Kind.SUB) or head) in EIGENVALUES
    density = law_parts(whole) is not None and group.marks[:1] in ((";",), ("|",))
    entropy = head.key in ("h", "H") and passage.entry(argument.key).law is not None
    entropy |= all(law_parts(part) is not None for part in group.children) and not is_name(argument)
    if spelling(head) in vocabulary.CORRELATIONS:  # a text may define it, for variables of which nothing is known
        return not all(is_variable(part) and not passage.entry(part.key).declared for part in group.children)
    if vocabulary.is_operator(head.core) or head.key in LETTER_FUNCTIONS or average or eigenvalue or density or entropy:
        return True
    if function_key(head) in passage.scope.entries and "|" not in group.marks:
        return True
    if all(map(is_variable, group.children)) or group.marks:
        return passage.entry(head.key).declared
    return head.key in passage.scope.entries or head.key in passage.usage.ready().values


def definition_role(passage: Passage, spot: Spot) -> Role | None:
    """Records the definition, if the link is one."""
    if spot.sign not in ("=", *_EXPLICIT, "\\equiv", "\\propto"):
        return None
    left, right = (spot.right, spot.left) if _names_its_left(passage, spot) else _without_logarithm(passage, spot)
    scope, explicit = passage.scope, spot.sign in _EXPLICIT
    target = (target_of(left, scope) if explicit else None) or definable(passage, left)
    if target is None:
        return Role.DEFINITION if explicit else None
    entry = passage.entry(target.key)
    if spot.sign == "\\propto":
        opening = spot.position == 0 and entry.definition is None and left.key not in passage.ends
        return Role.DEFINITION if opening else None
    in_blocks = _lists_own_blocks(left, right)
    if in_blocks and entry.definition is None:
        passage.knowledge.partition(entry, right.core)
    if is_name(left):
        passage.knowledge.factorise(right, passage.section_words)
        if (shape := spelled_out(left, right)) is not None:
            passage.knowledge.describe(left, shape)
            return Role.DEFINITION
    is_size = Property.NATURAL in entry.properties
    if target.key in scope.without([target.key]).reachable(right, through_sizes=is_size) and not in_blocks:
        return Role.DEFINITION if explicit and entry.definition is None and not entry.declared else None
    if (
        spot.position > 0
        and left is spot.left
        and not explicit
        and (entry != Entry() or not (as_call(left) or is_decorated(left)))
    ):
        return None
    if (
        entry.definition
        and entry.definition.triggers is None
        and not _redefines(passage, spot, entry, entry.definition)
    ):
        return None
    if target.key.endswith("()"):
        passage.variable = target.parameters[0]
        right = (_body_with_parameters(passage, spot, target) if left is spot.left else None) or right
    if spot.cue is not Cue.CONDITION:
        _note_density(passage, left, right)
    return _bind(passage, spot, target, right)


def _names_its_left(passage: Passage, spot: Spot) -> bool:
    """Whether the right side is a name that first appears here, for the expression before it."""
    name = spot.right
    if spot.sign not in ("=", "\\equiv") or not is_name(name) or definable(passage, spot.left) and not spot.position:
        return spot.sign == "=:"
    distinctive = spot.sign == "\\equiv" or (is_decorated(name) and index_of(name) is None) or "\\hat" in name.key
    asserted = spot.cue is not Cue.EQUATION and not passage.scope.has_declarations
    return distinctive and asserted and is_new_here(passage, name)


def is_new_here(passage: Passage, name: Syntax) -> bool:
    """Whether nothing is known of the name, and its section has not used it before."""
    target = definable(passage, name) if is_variable(name) and name.key not in TRANSPOSES else None
    return target is not None and target.key not in passage.scope.entries and passage.usage.first_use(name.key) is name


def _without_logarithm(passage: Passage, spot: Spot) -> tuple[Syntax, Syntax]:
    """`\\log L(b) = r` defines a new function `L` as `\\exp r`."""
    head, *rest = spot.left.items
    if spelling(head) in ("log", "ln") and len(rest) == 2 and spot.sign == "=" and spot.position == 0:
        called = run(rest)
        if as_call(called) and new_target(passage, called) and not any(map(is_constant_word, spot.right.walk())):
            return called, run([Syntax(Kind.NAME, (), head.span, "\\exp"), bracketed(spot.right)])
    return spot.left, spot.right


def _lists_own_blocks(name: Syntax, body: Syntax) -> bool:
    """As `x = (x_1; x_2)` does."""
    cells = [cell for row in body.core.children for cell in row.children] if body.core.kind is Kind.MATRIX else []
    scripts = [cell.script(Kind.SUB) if cell.core.key == name.key else None for cell in cells]
    return bool(cells) and all(script is not None and script.kind is Kind.NUMBER for script in scripts)


def _note_density(passage: Passage, left: Syntax, right: Syntax) -> None:
    """`p(x) = N(x; m, V)` gives `x` its law."""
    called = as_call(left)
    if called is not None and called[0].key == "p" and not called[1].marks and is_density(right):
        name, entry = called[1].children[0], passage.entry(called[1].children[0].key)
        if name.key == right.items[-1].children[0].key and is_name(name) and not (entry.law or entry.definition):
            passage.knowledge.distribute(name, right)


def _body_with_parameters(passage: Passage, spot: Spot, target: Target) -> Syntax | None:
    """In `RSS(b) = e^T e = (y - X b)^T (y - X b)`, only the last side says how it depends on `b`."""
    if not set(signs_of(spot.chain)) <= {"=", ":="}:
        return None
    wanted = {parameter.core.key for parameter in target.parameters}
    bodies = (side.syntax for side in spot.chain.sides[spot.origin.link + 1 :] if side and not side.error)
    return next((body for body in bodies if wanted <= passage.scope.reachable(body)), None)


def _redefines(passage: Passage, spot: Spot, entry: Entry, old: Definition) -> bool:
    knowledge = passage.knowledge
    for_now = is_name(spot.left) and knowledge.lasting.entries.get(spot.left.key, Entry()).definition is None
    if spot.inline and (spot.cue is Cue.CONDITION or for_now):
        return True
    if entry.declared or old.body.key == spot.right.key or _has_same_declared_names(passage, spot):
        return False
    reused = bool(old.parameters) or not vocabulary.is_distinctive(spot.left.key)
    outdated = reused and entry.section < knowledge.section
    elsewhere = old.block != knowledge.block and spot.cue is not Cue.CONSEQUENCE
    return spot.sign in _EXPLICIT or outdated or elsewhere or spot.cue in _NAMING


def _has_same_declared_names(passage: Passage, spot: Spot) -> bool:
    """Whether the right side is built from the very names of the old definition, all of them declared."""
    entries, old = passage.scope.entries, passage.scope.reachable(spot.left)
    leaves = [key for key in passage.scope.reachable(spot.right) & entries.keys() if not entries[key].definition]
    return bool(leaves) and all(entries[key].declared and key in old for key in leaves)


def redefinition_doubt(passage: Passage, spot: Spot) -> str:
    """For a claim whose left side is a name that the document has defined."""
    target = target_of(spot.left, passage.scope)
    entry = passage.entry(target.key) if target else Entry()
    if entry.declared or entry.definition is None or spot.sign not in ("=", ":=", "\\equiv"):
        return ""
    declared = any(passage.entry(key).declared for key in passage.scope.reachable(spot.left, spot.right))
    nearby = entry.definition.block == passage.knowledge.block and spot.sign == "=" and spot.cue not in _NAMING
    nearby &= spot.position == 0
    return "" if nearby and (declared or spot.cue is Cue.CONSEQUENCE) else f"it may define {spot.left.key} anew"


def restates_result(passage: Passage, spot: Spot) -> bool:
    """Whether a name defined just before comes again with a long formula, and so not as another example."""
    target = target_of(spot.left, passage.scope)
    definition = passage.entry(target.key).definition if target else None
    if definition is None or definition.block != passage.knowledge.block or spot.cue in _NAMING:
        return False
    return is_decorated(spot.left.items[0]) and len({name.key for name in names_in(spot.right)} - TRANSPOSES) > 1


def _bind(passage: Passage, spot: Spot, target: Target, body: Syntax) -> Role:
    """A name that was free so far is not defined by an equation, but specialised."""
    explicit, earlier = spot.sign in _EXPLICIT, passage.before_sentence.entries
    numeric = body.kind is not Kind.MATRIX and not any(node.kind is Kind.NAME for node in body.walk())
    passing = spot.inline and (spot.cue is Cue.CONDITION or (numeric and not explicit and spot.cue not in _NAMING))
    before = earlier.get(target.key)
    was_free = before is not None and (before.definition is None or before.definition.triggers is not None)
    was_free &= before is not None and (before.declared or target.key not in passage.scope.former)
    plain = is_name(spot.left) and not is_decorated(spot.left)
    if passing or explicit or before is None or not was_free or not (before.declared or plain):
        passage.knowledge.define(target, body, passing)
        return Role.PREMISE if passing else Role.DEFINITION
    names = [name.key for name in names_in(body) if is_variable(name) and name.key not in TRANSPOSES]
    if is_model_body(Definition(body)) or any(passage.entry(name).law for name in names):
        passage.knowledge.define(target, body)
    else:
        new = [name for name in names if name not in earlier]
        passage.knowledge.define(target, body, triggers=frozenset(new or [target.key] * before.declared))
    return Role.PREMISE
