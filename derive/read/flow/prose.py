"""Shapes, properties and laws that a sentence states in words. Rules only, so that each verdict can be explained."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.read import vocabulary
from derive.read.facts import described_law, is_variable, listed_names
from derive.read.flow.sentences import SLOT, Sentence
from derive.read.formulas import ParsedFormula
from derive.read.meaning.names import split_shape
from derive.read.scope import Entry, names_in
from derive.read.syntax import Syntax
from derive.tree import LawKind, Property

_PHRASES = [
    (r"(?:positive|non-?negative)[ -]semi-?definite|non-?negative[ -]definite|\bpsd\b", Property.POSITIVE_SEMIDEFINITE),
    (r"positive[ -]definite|\bspd\b", Property.POSITIVE_DEFINITE),
    (r"(?<!cross[ -])(?:covariance|precision|scale) (?:matri|structure)", Property.POSITIVE_DEFINITE),
    (r"(?<![-a-z])(?<!cross )covariance $", Property.POSITIVE_SEMIDEFINITE),
    (r"(?:skew|anti)-?symmetric", Property.SKEW_SYMMETRIC),
    (r"(?<![-a-z])symmetric|\bhessian(?: matrix)? ?$", Property.SYMMETRIC),
    (r"(?<![-a-z])invertible|non-?singular", Property.INVERTIBLE),
    (r"(?<![-a-z])(?<!block )diagonal(?! (?:el|en))", Property.DIAGONAL),
    (r"orthonormal columns|orthonormal (?:basis|matri)", Property.ORTHONORMAL_COLUMNS),
    (r"ortho(?:gonal|normal)(?! (?:to|proj|col|row|vec|comp|basis))", Property.ORTHOGONAL),
    (r"idempotent", Property.IDEMPOTENT),
    (r"orthogonal projection", Property.PROJECTION),
    (r"upper[ -]triangular", Property.UPPER_TRIANGULAR),
    (r"lower[ -]triangular", Property.LOWER_TRIANGULAR),
    (r"full[ -]column[ -]rank", Property.FULL_COLUMN_RANK),
    (r"full[ -]row[ -]rank", Property.FULL_ROW_RANK),
]
_SIGNS = [
    (r"positive integer|natural number", Property.NATURAL),
    (r"\binteger", Property.INTEGER),
    (r"(?<![-a-z])positive(?![ -](?:semi|def))", Property.POSITIVE),
    (r"non-?negative(?![ -](?:semi|def))", Property.NONNEGATIVE),
]
_FORMS = [
    (r"\bsquare matri", "square"),
    (r"\bmatri(?:x|ces)\b", "matrix"),
    (r"\brow[ -]vectors?\b", "row"),
    (r"(?<!row[ -])\b(?:eigen)?vectors?\b", "vector"),
    (r"\b(?:scalars?|(?:real )?numbers?|random variables?|integers?|eigenvalues?)\b", "scalar"),
]
STRUCTURE = re.compile(
    r"eigenvec|(?:are|is) (?:mutually |pairwise )?orthogonal(?! (?:proj|matr))|orthogonal (?:to|vectors)|orthonormal "
    r"(?:vec|basis|set)|cent(?:e?red|ering)|standardi[sz]ed|normali[sz]ed|unit (?:vec|norm|length)|sums? to|stochastic "
    r"matri|binary|indicator|one-hot|permutation|commute|rotation|constant regressor|nilpotent|Toeplitz|circulant"
)
# These tell only of the names that stand alone beside them.
TRAITS = re.compile(
    r"unbiased|symmetric (?:about|around)|adds? up to|convex combination|probabilities|proportions|simplex|"
    r"(?:Bernoulli|Rademacher)(?: random)? var|whiten|stationary|martingale|exogen"
)
_LINKING = "and|or|of|is|are|be|with|where|that|to|in|by|for|as|if|then|on|the|an?|from|between"
_WORD = rf"(?:(?!(?:{_LINKING})\b)[\w-]+|«\d+»(?:-\w+)?)"
NAMES = r"⟦\d+⟧(?:(?: ,| , and| and) ⟦\d+⟧)*"
_BEFORE = re.compile(rf"((?:{_WORD} ){{1,7}})({NAMES})")
_JOINING = r"and(?! ⟦| the| an?\b)|with(?= ortho| full)|of(?= full| size| dimension)|,(?= [a-z]+(?: ,| and| matri))"
_AFTER = re.compile(
    rf"({NAMES}) (?:(?:is|are|be|denotes?|has|have|as)(?: also| both| assumed| to| be)* (?:(?:an?|the|of) )?"
    r"|an? |, an? (?=[^⟦,]*(?:,|$)))"
    rf"((?:(?:{_WORD}|{_JOINING})(?: |$)){{1,10}})"
)
_INDEFINITE = re.compile(rf"\b(?:an?|any|every|some|all) +(?:{_WORD} )*$")


class Description(NamedTuple):
    name: Syntax
    entry: Entry
    conditional: bool  # said under an "if": true for this sentence only
    anew: bool  # "let X be": whatever X was is forgotten
    indefinite: bool = False  # "a matrix X": not the X of an earlier section
    unit: bool = False  # a vector of length 1


def lone_expression(parsed: ParsedFormula) -> Syntax | None:
    """The formula's one expression, or the subject of its one statement."""
    side = parsed.chains[0].sides[0] if parsed.chains and not parsed.formula.display else None
    return side.syntax if side and not side.error else None


def spaced(text: str) -> str:
    return " ".join(re.sub(r"([,;:()*])", r" \1 ", text).lower().split())


def is_conditional(before: str) -> bool:
    """Whether what follows these words holds for its sentence only."""
    supposed = re.search(r"\b(?:if|when|whenever|whether|unless)\b(?!.*\bthen\b)", before)
    return bool(supposed or re.search(r"\b(?:show|prove|verify|check)\b", before))


def descriptions(sentence: Sentence) -> Iterator[Description]:
    if len(sentence.text) < 12 or len(sentence.text) > 2000:
        return
    subjects = [lone_expression(parsed) for parsed in sentence.formulas]
    sizes: dict[str, tuple[Syntax, ...]] = {}

    def marked(found: re.Match[str]) -> str:
        subject = subjects[int(found[1])]
        dimensional = re.match(r" ?-(?:dimensional|vector)", sentence.text[found.end() :])
        if subject is None or not (dimensional or len(split_shape(subject.unwrapped)) == 2):
            return found[0]
        sizes[found[1]] = tuple(split_shape(subject.unwrapped))
        return f"«{found[1]}»"

    text = spaced(SLOT.sub(marked, sentence.text)).replace("» -", "»-")
    phrases = [(found, found[1], found[2]) for found in _BEFORE.finditer(text)]
    phrases += [
        (found, found[2], found[1])
        for found in _AFTER.finditer(text)
        if not re.search(r"\b(?:of|by|to|in|on|with) (?:the \w+ )?$", text[: found.start()])
    ]
    for found, phrase, slots in phrases:
        before = text[: found.start()] + " "
        indefinite = found.re is _BEFORE and _INDEFINITE.search(before + phrase) is not None
        for slot in SLOT.findall(slots):
            for name in listed_names(subject) if (subject := subjects[int(slot)]) else ():
                if (entry := _described(name, phrase, sizes, found.re is _BEFORE)) != Entry():
                    anew = re.search(r"\blet\s*$", before) is not None
                    unit = entry.form == "vector" and re.search(r"\bunit(?:[ -](?:norm|length))? vector", phrase)
                    yield Description(name, entry, is_conditional(before), anew, indefinite, bool(unit))


def vaguely_described(sentence: Sentence) -> Iterator[Syntax]:
    """The names in a sentence that speaks of a structure for which there is no property."""
    if STRUCTURE.search(sentence.text):
        for subject in filter(None, map(lone_expression, sentence.formulas)):
            yield from (name for name in names_in(subject) if not vocabulary.is_operator(name.core))
    elif TRAITS.search(sentence.text):
        alone = (lone_expression(parsed) for parsed in sentence.formulas if not any(c.links for c in parsed.chains))
        yield from (name for subject in filter(None, alone) for name in subject.listed if is_variable(name))


def _described(name: Syntax, phrase: str, sizes: dict[str, tuple[Syntax, ...]], before: bool) -> Entry:
    if re.search(r"\b(?:not|no|never|non)\b(?!-(?:neg|sing|zero))", phrase):
        return Entry()
    # The noun nearest the name is the one that names it.
    nouns = [
        (found.end(), -rank, form)
        for rank, (pattern, form) in enumerate(_FORMS)
        for found in re.finditer(pattern, phrase)
    ]
    if before:
        nouns = [noun for noun in nouns if noun[0] >= len(phrase.strip()) - 1]
    form = max(nouns)[2] if nouns else ""
    shape = next((sizes[slot] for slot in re.findall(r"«(\d+)»", phrase)), None)
    if before and not form and not phrase.rstrip().endswith(("»", "dimensional", "vector", "symmetric", "definite")):
        shape = None
    if (
        before
        and not form
        and shape is None
        and not re.search(r"(?:positive|definite|symmetric|invertible|negative|covariance|hessian) $", phrase)
    ):
        return Entry()
    capital = vocabulary.is_capital(name.key) or form in ("matrix", "square")
    table = (
        _PHRASES if capital and form not in ("vector", "row", "scalar") else _SIGNS if form in ("", "scalar") else []
    )
    properties = Property.NONE
    for pattern, implied in table:
        properties |= implied if re.search(pattern, phrase) else Property.NONE
    if shape is not None and len(shape) == 1 and form in ("matrix", "row"):
        shape = None
    if shape is not None and len(shape) == 2 and shape[0].key != shape[1].key and vocabulary.needs_square(properties):
        properties = Property.ORTHONORMAL_COLUMNS if Property.ORTHOGONAL in properties else Property.NONE
    if form == "scalar" and "random variable" in phrase and shape is None and vocabulary.is_bold(name.key):
        form = ""
    law = described_law(LawKind.ANY) if re.search(r"\brandom (?:var|vec|mat)", phrase) else None
    return Entry(shape, form, properties, law)
