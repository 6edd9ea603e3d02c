"""Stated means and variances, as what is known of a name whose law is not."""

from collections.abc import Callable

from derive.read import vocabulary
from derive.read.facts import described_law, is_running_index, unknown_moments
from derive.read.flow.knowledge import Knowledge
from derive.read.scope import INDEPENDENT_UP_TO, Entry, index_of, is_name, is_square_of_name, template_key
from derive.read.syntax import Kind, Syntax, bracketed, run
from derive.read.vocabulary import AVERAGES, LETTER_AVERAGES, TRANSPOSES, spelling
from derive.tree import LawKind, Property

MEAN, VARIANCE, RAW_SECOND = 1, 2, 3


def note_moment(knowledge: Knowledge, left: Syntax, value: Syntax, independent: bool) -> bool:
    """Takes `E[x] = m` or `Var(x) = S`, and says whether it did."""
    entries = knowledge.scope.entries
    found = _moment_of(left, lambda name: any(entries.get(k, Entry()).law for k in knowledge.scope.reachable(name)))
    if found is None:
        return False
    name, order = found
    if (mean := vocabulary.SAMPLE_MEAN.fullmatch(name.key)) and knowledge.scope.has_sample(mean[1]):
        return False
    if given := left.items[1].children[1:]:
        knowledge.relate(INDEPENDENT_UP_TO[min(order, VARIANCE)], [name, *given], passing=False)
    keys = [name.children[0].key, template_key(name)] if index_of(name) and name.key not in entries else []
    if any(is_running_index(index_of(node)) for node in value.walk()) and is_running_index(index_of(name)):
        return False
    for key in keys:
        law = entries.get(key, Entry()).law
        if law is not None and (law.text == "rows" or (key == keys[1] and law.text == LawKind.MOMENTS)):
            # The members of a sample share their moments.
            return _store(knowledge, key, name.children[0], order, value)
    wholes = [entries.get(key, Entry()) for key in (*keys, *map(vocabulary.bold, keys))]
    if any(whole.declared or whole.definition or whole.has_named_law for whole in wholes):
        return False
    if is_running_index(index_of(name)):
        if (order > MEAN and not independent) or template_key(name) in entries or vocabulary.is_bold(name.key):
            return False
        filler = Syntax(Kind.NAME, (), value.span, "\\mathbf{1}" if order == MEAN else "I")
        name, value = name.children[0], value if value.key == "0" else run([bracketed(value), filler])
    return _store(knowledge, name.key, name, order, value)


def _store(knowledge: Knowledge, key: str, name: Syntax, order: int, value: Syntax) -> bool:
    old = knowledge.scope.entries.get(key, Entry())
    sample = old.law if old.law is not None and old.law.text == "rows" else None
    law = sample.children[0] if sample else old.law
    if old.definition or old.declared or key.startswith("\\hat") or Entry(law=law).has_named_law:
        return False
    unknown = unknown_moments(name, scalar=sample is not None)
    moments = list(law.children if law and law.text == LawKind.MOMENTS else unknown)
    place = min(order, VARIANCE) - 1
    uncentred = order == RAW_SECOND and moments[0].key not in ("0", "\\mathbf{0}")
    if moments[place].key != unknown[place].key or uncentred or any(map(_is_average, value.walk())):
        return False
    if name.key in knowledge.scope.reachable(value):
        return False
    moments[place] = value
    knowledge.store(unknown[1].key, Entry(properties=Property.POSITIVE_SEMIDEFINITE))
    law = described_law(LawKind.MOMENTS, *moments)
    knowledge.store(key, old._replace(law=sample.with_children(law, *sample.children[1:]) if sample else law))
    knowledge.note_parameters(law)
    return True


def _is_average(syntax: Syntax) -> bool:
    return spelling(syntax.core) in AVERAGES or syntax.core.text == "E"


def _moment_of(left: Syntax, has_law: Callable[[Syntax], bool]) -> tuple[Syntax, int] | None:
    head, *rest = left.items
    kind = AVERAGES.get(spelling(head.core)) or (head.core.text == "E" and LETTER_AVERAGES["E"])
    if len(rest) != 1 or kind not in ("mean", "covariance") or rest[0].marks[:1] not in ((), ("|",)):
        return None
    # Given only names that have no law, a conditional moment is a moment.
    operand, *given = rest[0].children if rest[0].marks else (rest[0].unwrapped,)
    if not all(is_name(name) and not has_law(name) for name in given):
        return None
    if is_name(operand):
        return operand, MEAN if kind == "mean" else VARIANCE
    first, last = operand.items[0], operand.items[-1]
    outer = len(operand.items) == 2 and last.children[:1] and last.children[0].key == first.key
    if kind == "mean" and outer and (last.kind is Kind.PRIME or last.children[-1].key in TRANSPOSES):
        return first, RAW_SECOND
    return (operand.children[0], RAW_SECOND) if kind == "mean" and is_square_of_name(operand) else None
