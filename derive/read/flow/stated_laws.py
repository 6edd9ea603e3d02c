"""Laws, samples and independence that a sentence states in words."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from derive.read import vocabulary
from derive.read.facts import described_law, dotted_family, is_running_index, is_variable, unknown_moments
from derive.read.flow.knowledge import Knowledge
from derive.read.flow.prose import NAMES, is_conditional, lone_expression, spaced
from derive.read.flow.sentences import SLOT, Sentence
from derive.read.meaning.chance import is_density, law_parts
from derive.read.scope import CORRELATED, INDEPENDENT, Entry, index_of, template_key
from derive.read.syntax import Kind, Syntax, bracketed
from derive.tree import LawKind

_CHANCE = re.compile(r"(?i)mean|varian|distrib|normal|gaussian|random|depend|correl|i\.?i\.?d|uniform|sample|follow")
_OBJECT = r"\b(?:mean|variance|covariance(?: matrix)?|deviation|rate|parameter|of|to|on|in|by|from|given) $"
_SUBJECT = re.compile(rf"({NAMES}) (?:(?:all|each|both) )?(be|is|are|has|have|follows?|forms?|with) ")
_CLAUSE_END = re.compile(r"\b(?:then|so|hence|thus|while|whereas|but|where|let|and that)\b|;")
_HEDGED = re.compile(r"\b(?:not|never|approximately|asymptotically|roughly|given|conditional\w*|mixture|either)\b")
_ALIKE = re.compile(r"\bi\. ?i\. ?d|\biid\b|identically distributed|random sample|independent copies")
_INDEPENDENT = re.compile(rf"(?<!linearly )(?<!conditionally )(?<!pairwise )\bindependent|{_ALIKE.pattern}")
_CORRELATED = re.compile(
    r"(?<![-a-z])(?:(?:equi|auto)?correlat|dependent(?! var)|jointly|bivariate|exchangeable)|"
    r"⟧ (?:,|and) ⟦\d+⟧ [^⟦]*\b(?:have|with) (?:a |the )?covariance(?! matri)|(?<!sample )covariance between|"
    r"not (?:\w+ )?independent|without replacement"
)
_FILLER = r"(?:(?!not |conditionally |linearly |pairwise |but )[-a-z.,]+ ){0,6}?"
_MUTUAL = re.compile(
    rf"{NAMES} (?:are|be) {_FILLER}(?:independent|i\. ?i\. ?d|iid)(?!\w| of| from| given| pairs)|"
    rf"(?:(?<!linearly )independent (?:random )?(?:variables|vectors)|independence of) {NAMES}"
)
_ONE_OF_ANOTHER = re.compile(rf"({NAMES}) {_FILLER}independent(?:ly)? (?:of|from) (?:the \w+ )?({NAMES})")
_MADE_FROM = re.compile(rf"⟦\d+⟧ (?:is|be|equals) (?:(?!independent)[-a-z]+ ){{0,5}}?(?:of|from|minus|times) {NAMES}")
_NORMAL = re.compile(r"(?<![-a-z])(?<!sub )(?<!log )(?<!inverse )(?<!truncated )(?:gaussian|normal(?:ly)?)\b")
_MEAN = re.compile(r"zero[- ]mean|mean[- ]zero|cent(?:e?red)|(?:mean|expectation|expected value)(?: vector)? ⟦(\d+)⟧")
_SPREAD = re.compile(r"unit variance|((?:co)?variance(?: matrix)?|standard deviation) ⟦(\d+)⟧")
_DRAWN = (
    r"an?|the|,|and|i\. ?i\. ?d\.?|iid|independent(?:ly)?|identically|distributed|as|according|to|random|samples?|"
    r"variables?|vectors?|observations|from|drawn|draws|each|with|common|distribution|law|of size ⟦\d+⟧"
)
_WRITTEN = re.compile(rf"(?:(?:{_DRAWN}) )*⟦(\d+)⟧")
# Words for what describes a law, and is not drawn from it.
_ABOUT_A_LAW = re.compile(
    r"\b(?:[cp]\.?d\.?f|p\.?m\.?f|density|function|quantile|percentile|point|kernel|process|measure)"
)
_IS_A_LAW = re.compile(r"(?:an?|the) (?:(?!from|with|sample)\S+ ){0,3}(?:distribution|prior|posterior|law)")
_BY_NAME = {
    LawKind.POISSON: r"poisson [a-z ]*(?:parameter|rate|mean) ⟦(\d+)⟧",
    LawKind.EXPONENTIAL: r"exponential(?:ly)? [a-z ]*rate(?: parameter)? ⟦(\d+)⟧",
    LawKind.BERNOULLI: r"bernoulli [a-z ]*(?:parameter|probability|mean) ⟦(\d+)⟧",
    LawKind.UNIFORM: r"(?<!discrete )uniform(?:ly)? [a-z ]*\b(?:on|over)(?: the interval)? ⟦(\d+)⟧",
}


class _Clause(NamedTuple):
    """What is said of a name, and the expression in each of the sentence's formulas."""

    words: str
    expressions: Sequence[Syntax | None]


def note_stated_laws(knowledge: Knowledge, sentence: Sentence) -> None:
    if len(sentence.text) > 2000:
        return
    text, expressions = spaced(sentence.text), [*map(lone_expression, sentence.formulas)]
    for found in _MADE_FROM.finditer(text):
        knowledge.relate(CORRELATED, _named(found[0], expressions), passing=is_conditional(text[: found.start()]))
    if not _CHANCE.search(text):
        return
    for start, slots, words in _predicates(text):
        # A formula with a relation says for itself what its name is.
        bare = [int(slot) for slot in SLOT.findall(slots) if not _gives_law(sentence, int(slot))]
        for subject in filter(None, (expressions[slot] for slot in bare)):
            _note_law(knowledge, subject, _Clause(words, expressions), is_conditional(text[:start]))
    if said := _CORRELATED.search(text):
        knowledge.relate(CORRELATED, _named(text, expressions), passing=is_conditional(text[: said.start()]))
        return
    for start, group in _independent_groups(text, expressions):
        knowledge.relate(INDEPENDENT, group, passing=is_conditional(text[:start]))


def _named(words: str, expressions: Sequence[Syntax | None]) -> list[Syntax]:
    written = filter(None, (expressions[int(slot)] for slot in SLOT.findall(words)))
    return [name for expression in written for name in _subjects(expression)]


def _independent_groups(text: str, expressions: Sequence[Syntax | None]) -> Iterator[tuple[int, list[Syntax]]]:
    for found in _MUTUAL.finditer(text):
        yield found.start(), _named(found[0], expressions)
    for found in _ONE_OF_ANOTHER.finditer(text):
        for pair in product(_named(found[1], expressions), _named(found[2], expressions)):
            yield found.start(), list(pair)


def says_independent(words: str) -> bool:
    return _INDEPENDENT.search(words.lower()) is not None and not says_correlated(words)


def says_correlated(words: str) -> bool:
    return _CORRELATED.search(words.lower()) is not None


def _gives_law(sentence: Sentence, slot: int) -> bool:
    return any(link.sign.text != "\\in" for chain in sentence.formulas[slot].chains for link in chain.links)


def _predicates(text: str) -> Iterator[tuple[int, str, str]]:
    """Where each subject starts, its formulas, and the words about it."""
    subjects = [found for found in _SUBJECT.finditer(text) if not re.search(_OBJECT, text[: found.start()])]
    # In "a sample from N(0, 1) with ..." the law is no new subject.
    subjects = [found for place, found in enumerate(subjects) if found[2] != "with" or not place]
    for found, following in zip(subjects, [*subjects[1:], None], strict=False):
        words = _CLAUSE_END.split(text[found.end() : following.start() if following else None])[0]
        if found[2] == "with":
            words = re.split(r"⟧|\b(?:an?|the)\b", text[: found.start()])[-1] + words
        no_draw = _ABOUT_A_LAW.search(words) or (found[2] in ("be", "is", "are") and _IS_A_LAW.match(words))
        if not (no_draw or _HEDGED.search(words) or re.search(r"\b(?:given|conditional\w*)\b", text[: found.start()])):
            yield found.start(), found[1], words


def _subjects(expression: Syntax) -> list[Syntax]:
    family = dotted_family(expression)
    return [*filter(is_variable, (family.member,) if family else expression.listed)]


def _note_law(knowledge: Knowledge, subject: Syntax, clause: _Clause, passing: bool) -> None:
    family = dotted_family(subject)
    for name in _subjects(subject):
        member = is_running_index(index_of(name))
        keys = (template_key(name), name.children[0].key) if member else (name.key,)
        entries = [knowledge.scope.entries.get(key, Entry()) for key in keys]
        settled = any(entry.declared or entry.definition for entry in entries)
        if settled or name.key.startswith(("\\hat", "\\bar")) or (member and not says_independent(clause.words)):
            continue
        shaped = bool(entries[0].sizes) or entries[0].form not in ("", "scalar")
        vector = shaped or vocabulary.is_bold(name.key) or re.search("vector|covariance", clause.words) is not None
        law = _named_law(clause, vector)
        if law is None and not any(entry.has_named_law for entry in entries):
            law = _law_of_moments(clause, name.children[0] if member else name, member, vector)
        if law is not None:
            knowledge.distribute(name, law, passing, count=family.size if family else None)


def _number(digit: str) -> Syntax:
    return Syntax(Kind.NUMBER, (), (0, 0), digit)


def _unit(vector: bool) -> Syntax:
    return Syntax(Kind.NAME, (), (0, 0), "I") if vector else _number("1")


def _named_law(clause: _Clause, vector: bool) -> Syntax | None:
    written = clause.expressions[int(found[1])] if (found := _WRITTEN.match(clause.words)) else None
    if written and not written.is_bracket and law_parts(written) and not is_density(written):
        return written
    for kind, pattern in _BY_NAME.items():
        if (found := re.search(pattern, clause.words)) and (value := clause.expressions[int(found[1])]) and not vector:
            interval = value.text in ("(", "[") and value.marks == (",",)
            if interval == (kind is LawKind.UNIFORM):
                return described_law(kind, *(value.children if interval else (value,)))
    if not _NORMAL.search(clause.words):
        return None
    if re.search(r"standard (?:gaussian|normal)", clause.words):
        return described_law(LawKind.NORMAL, _number("0"), _unit(vector))
    mean, spread = _moments(clause, vector)
    return described_law(LawKind.NORMAL, mean, spread) if mean and spread else None


def _law_of_moments(clause: _Clause, name: Syntax, member: bool, vector: bool) -> Syntax | None:
    mean, spread = _moments(clause, vector)
    # Members that are only independent may each have a law of their own.
    if not (mean and spread) and not (member and _ALIKE.search(clause.words)):
        return None
    unknown = unknown_moments(name, scalar=member and not vector)
    return described_law(LawKind.MOMENTS, mean or unknown[0], spread or unknown[1])


def _moments(clause: _Clause, vector: bool) -> tuple[Syntax | None, Syntax | None]:
    mean = spread = None
    if found := _MEAN.search(clause.words):
        mean = clause.expressions[int(found[1])] if found[1] else _number("0")
    if found := _SPREAD.search(clause.words):
        spread = clause.expressions[int(found[2])] if found[2] else _unit(vector)
        if spread and found[1] == "standard deviation":
            spread = Syntax(Kind.SUP, (spread if is_variable(spread) else bracketed(spread), _number("2")), spread.span)
    return mean, spread
