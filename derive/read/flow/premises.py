"""When a relation is assumed, or is an equation to be solved, and so is no claim."""

import re

from derive.model.claims import Role
from derive.read.facts import (
    as_call,
    dotted_family,
    is_decorated,
    is_running_index,
    is_variable,
    listed_names,
    membership,
    target_of,
)
from derive.read.flow.definitions import is_new_here
from derive.read.flow.forms import ARROWS, ZEROS, has_average, has_derivative, is_range, sets_derivative_to_zero
from derive.read.flow.moments import note_moment
from derive.read.flow.passage import Passage, Spot
from derive.read.flow.sentences import PREMISE_CUES, Cue
from derive.read.meaning.chance import law_parts
from derive.read.meaning.names import CONSTANTS, IDENTITIES
from derive.read.reach import mentions
from derive.read.scope import CORRELATED, INDEX_LETTERS, Entry, index_of, is_model_body, is_name, names_in
from derive.read.syntax import Syntax, relation
from derive.read.usage import family_key
from derive.read.vocabulary import CORRELATIONS, SAMPLE_MEAN, TRANSPOSES, spelling
lazy from derive.read.flow.stated_laws import says_correlated, says_independent

_UNCORRELATED = re.compile(r"independen|uncorrel|i\.i\.d|iid")


def note_membership(passage: Passage, spot: Spot) -> None:
    space = spot.right
    for name in listed_names(spot.head):
        if (entry := membership(space)) is not None:
            passage.knowledge.describe(name, entry)
        elif space.text in ("(", "[") and space.marks == (",",):
            signs = (">", "<") if space.text == "(" else ("\\ge", "\\le")
            for sign, end in zip(signs, space.children, strict=True):
                if "\\infty" not in end.key:
                    passage.knowledge.assume(relation(sign, name, end), passing=spot.cue is Cue.CONDITION)
        elif name.key not in INDEX_LETTERS and not space.key.startswith("\\mathcal{X}"):
            passage.vague.add(name.key)
            passage.unusable = f"{name.key} lies in a set that is not understood"


def note_family_condition(passage: Passage, spot: Spot) -> None:
    """What a sentence says of every member, as `u_i^T u_j = 0` does, cannot be assumed of them all."""
    if spot.inline and spot.sign == "=" and not has_derivative(spot.left) and not has_average(spot.left):
        members = [name for name in names_in(spot.left) if is_running_index(index_of(name))]
        if not is_name(spot.left) and mentions(spot.left, set(INDEX_LETTERS)):
            passage.vague |= set(map(family_key, members))


def note_joint_moment(passage: Passage, spot: Spot) -> None:
    """Of names with laws of their own, a stated `Cov(X, Y)` or an assumed `E[XY]` says how they depend."""
    operand = spot.left.items[-1]
    is_moment = has_average(spot.left) or spelling(spot.left.items[0].core) in CORRELATIONS
    if not is_moment or len(spot.chain.links) > 1 or spot.right.key in ZEROS or "|" in operand.marks:
        return
    covariance = operand.marks == (",",) and all(map(is_name, operand.children))
    names = [name for name in names_in(operand) if not passage.entry(name.key).declared]
    if covariance or spot.cue in PREMISE_CUES:
        passage.knowledge.relate(CORRELATED, names, passing=spot.cue is Cue.CONDITION)


def is_given(passage: Passage, spot: Spot) -> bool:
    """Whether it can only be a condition on its names, such as `A u = \\lambda u`, and no mistaken identity."""
    if spot.sign != "=" or len(spot.chain.links) > 1 or spot.cue in (Cue.DENIAL, Cue.CONDITION):
        return False
    if any(has_average(side) or has_derivative(side) for side in (spot.left, spot.right)):
        return False
    left, right = ({name.key for name in names_in(side) if is_variable(name)} for side in (spot.left, spot.right))
    free = {key for key in left | right if not _is_settled(passage.entry(key))}
    if free == left | right:
        return bool((left ^ right) - TRANSPOSES - CONSTANTS.keys() - IDENTITIES)
    return any(name.key in free and is_new_here(passage, name) for name in names_in(spot.right))


def _is_settled(entry: Entry) -> bool:
    return entry.declared or entry.definition is not None


def law_role(passage: Passage, spot: Spot) -> Role | None:
    """A name without a law gets one; of anything else, a law is a claim."""
    left, law = spot.left, spot.right
    conditional = "|" in left.marks and not left.text
    names = left.children[: left.marks.index("|") + 1] if conditional else left.listed
    if (family := dotted_family(left)) is not None:
        names = (family.member,)
    if spot.position > 0 or not all(is_name(name) and is_variable(name) for name in names):
        if spot.cue not in (Cue.CONDITION, Cue.ASSUMPTION):
            return None
        passage.unusable = f"it may rest on the law of {left.key}"
        passage.vague |= {name.key for name in names_in(left)} if spot.cue is Cue.ASSUMPTION else set()
        return Role.PREMISE
    for name in names if spot.cue in (Cue.ASSUMPTION, Cue.NAMING) else ():
        # The law of a model's data only restates the model.
        if (definition := passage.entry(name.key).definition) is not None and not is_model_body(definition):
            passage.knowledge.reintroduce(name)
    if any(_has_law(passage, spot, name, conditional) for name in names):
        return None
    for name in names:
        sample = len(names) > 1 or is_running_index(index_of(name))
        independent = len(names) == 1 or spot.link.remark or says_independent(passage.words)
        if law_parts(law) is not None and independent and not (sample and says_correlated(passage.words)):
            passing, second = spot.cue is Cue.CONDITION, name.key in passage.distributed
            passage.knowledge.distribute(name, law, passing, second, family.size if family else None)
            passage.distributed.add(name.key)
        else:
            passage.vague.add(family_key(name))
    return Role.PREMISE


def _has_law(passage: Passage, spot: Spot, name: Syntax, conditional: bool) -> bool:
    entry, is_part = passage.entry(name.key), False
    if name.key not in passage.scope.entries and index_of(name) is not None:
        entry, is_part = passage.entry(name.children[0].key), True
    estimate = name.key.startswith("\\hat") and spot.cue not in (*PREMISE_CUES, Cue.NAMING)
    mean = SAMPLE_MEAN.fullmatch(name.key)
    if entry.definition is not None or estimate or (mean and passage.scope.has_sample(mean[1])):
        return True
    if entry.law is None or (entry.declared and spot.cue in (Cue.CONDITION, Cue.ASSUMPTION) and not is_part):
        return False
    restated = entry.law.key == spot.right.key
    return entry.declared or conditional or restated or (is_part and spot.cue is Cue.CONSEQUENCE)


def condition_role(passage: Passage, spot: Spot, opens: bool) -> Role | None:
    """Records the premise, if the link is one. `opens` says that a step of solving follows it."""
    left, right, knowledge, cue = spot.left, spot.right, passage.knowledge, spot.cue
    single, equates = len(spot.chain.links) == 1, spot.sign == "="
    bounds = cue is Cue.CONDITION or (cue in (*PREMISE_CUES, Cue.NAMING) and is_range(spot.chain))
    if spot.sign == "\\propto" or (spot.position > 0 and not bounds):
        return None
    if equates and note_moment(knowledge, left, right, _UNCORRELATED.search(passage.words) is not None):
        return Role.PREMISE
    if equates and passage.words and knowledge.orthonormal(left, right, cue is Cue.CONDITION):
        return Role.PREMISE
    if equates and single and sets_derivative_to_zero(left, right):
        return None if _is_at_defined_point(passage, left if right.key in ZEROS else right) else Role.EQUATION
    target = target_of(left, passage.scope)
    if equates and target is not None and passage.entry(target.key).definition is not None:
        return None
    introduced = cue in PREMISE_CUES and (single or not equates) and not _is_evaluation(passage, spot)
    if introduced or bounds or (_bounds_free_name(passage, spot) and not opens):
        knowledge.assume(spot.relation, passing=cue not in (Cue.ASSUMPTION, Cue.ASIDE, Cue.NAMING))
        return Role.PREMISE
    solved = any(is_decorated(name) and not passage.is_free(name) for side in (left, right) for name in names_in(side))
    to_solve = (opens or cue is Cue.EQUATION) and (spot.chain.joint in ARROWS or not solved)
    return Role.EQUATION if single and to_solve and not has_average(left) else None


def _bounds_free_name(passage: Passage, spot: Spot) -> bool:
    """As `n > d` does in a sentence."""
    left = spot.left
    in_prose = spot.inline and bool(passage.words) and spot.sign != "="
    return in_prose and passage.is_free(left) and left.key not in {*CONSTANTS, *passage.scope.reachable(spot.right)}


def only_computes(passage: Passage, spot: Spot) -> bool:
    """Whether it gives the value of a derivative, of a defined function or of a mean under a known law."""
    lawful = any(passage.entry(key).has_named_law for key in passage.scope.reachable(spot.left))
    target = target_of(spot.left, passage.scope) if as_call(spot.left) else None
    defined = target is not None and passage.entry(target.key).definition is not None
    return defined or (lawful and has_average(spot.left)) or (has_derivative(spot.left) and spot.right.key not in ZEROS)


def _is_evaluation(passage: Passage, spot: Spot) -> bool:
    """Whether "with" or "where" stands before something that can be computed, such as a mean under a known law."""
    lawful = any(passage.entry(key).law for key in passage.scope.reachable(spot.left))
    computed = has_derivative(spot.left) or (has_average(spot.left) and lawful)
    return spot.sign == "=" and spot.cue is not Cue.CONDITION and computed


def _is_at_defined_point(passage: Passage, derivative: Syntax) -> bool:
    groups = [node for node in derivative.walk() if node.is_bracket and all(map(is_variable, node.children))]
    return any(is_decorated(point) and not passage.is_free(point) for group in groups for point in group.children)
