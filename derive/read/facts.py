"""Statements that say what a name is. Declarations and the document's own words both come here."""

from typing import NamedTuple

from derive.read import vocabulary
from derive.read.meaning.chance import law_parts
from derive.read.meaning.names import split_shape
from derive.read.scope import (
    INDEX_LETTERS,
    Entry,
    Scope,
    call_key,
    call_template,
    function_key,
    index_of,
    is_name,
    is_square_of_name,
    template_key,
)
from derive.read.syntax import Kind, Syntax, bracketed
from derive.tree import LawKind, Property

_NUMBER_SETS = {"\\mathbb{R}": Property.NONE, "\\mathbb{N}": Property.NATURAL, "\\mathbb{Z}": Property.INTEGER}
_CONES = {"+": Property.POSITIVE_SEMIDEFINITE, "++": Property.POSITIVE_DEFINITE}
_SIGNED = {
    **dict.fromkeys(["+", "++", ">0"], Property.POSITIVE),
    **dict.fromkeys(["\\ge0", "\\ge 0", "0"], Property.NONNEGATIVE),
}


class Target(NamedTuple):
    """Where a definition is kept, and its parameters."""

    key: str
    parameters: tuple[Syntax, ...] = ()


class Family(NamedTuple):
    member: Syntax
    size: Syntax | None


def is_variable(syntax: Syntax) -> bool:
    return (is_name(syntax) or is_square_of_name(syntax)) and not vocabulary.is_operator(syntax.core)


def is_running_index(script: Syntax | None) -> bool:
    return script is not None and script.key in INDEX_LETTERS and not script.marks


def as_call(syntax: Syntax) -> tuple[Syntax, Syntax] | None:
    """The head and bracket of `f(x)`."""
    items = syntax.items
    return (items[0], items[1]) if len(items) == 2 and is_name(items[0]) and items[1].is_bracket else None


def target_of(left: Syntax, scope: Scope) -> Target | None:
    """What a definition with this left side would define."""
    if is_variable(left) or (left.kind is Kind.PRIME and is_name(left.children[0])):
        index = index_of(left)
        return Target(template_key(left), (index,)) if index and is_running_index(index) else Target(left.key)
    if (called := as_call(left)) is None:
        return None
    head, group = called
    if (template := call_template(head, group)) and is_running_index(template[1]):
        return Target(template[0], (template[1],))
    names = [argument.key for argument in group.children]
    plain = all(map(is_variable, group.children)) and len(set(names)) == len(names) and set(group.marks) <= {",", ";"}
    fixed = any(
        (entry := scope.entries.get(name)) and entry.definition and vocabulary.is_decorated_key(name) for name in names
    )
    density = head.key in ("p", "q", "P")
    return (
        Target(function_key(head), group.children) if plain and not fixed and not density else Target(call_key(*called))
    )


def is_decorated(name: Syntax) -> bool:
    """Whether it has an accent or a label, as estimates and solutions do and plain variables do not."""
    return vocabulary.is_decorated_key(name.key)


def membership(space: Syntax) -> Entry | None:
    """What `\\in` this set says."""
    if space.core.key in ("\\mathbb{S}", "\\mathbf{S}") and (size := space.script(Kind.SUP)) and is_name(size):
        cone = _CONES.get(below.key if (below := space.script(Kind.SUB)) else "")
        # With no sign it may be the sphere.
        return None if cone is None else Entry((size, size), properties=cone)
    properties = _NUMBER_SETS.get(space.core.key)
    if properties is None:
        return None
    below, above = space.script(Kind.SUB), space.script(Kind.SUP)
    if above is not None and above.key in _SIGNED and above.kind is Kind.MARK:
        below, above = above, None
    if below is not None:
        if below.key not in _SIGNED:
            return None
        properties = properties & Property.INTEGER | _SIGNED[below.key]
    return Entry(sizes=() if above is None else tuple(split_shape(above)), properties=properties)


def spelled_out(name: Syntax, body: Syntax) -> Entry | None:
    """`w = (w_1, \\dots, w_n)^\\top` defines nothing, and says what shape `w` has."""
    if len(body.items) == 2 and vocabulary.spelling(body.items[0]) == "diag" and vocabulary.is_capital(name.key):
        entries = body.items[1].unwrapped
        diagonal = spelled_out(Syntax(Kind.NAME, (), name.span, vocabulary.letter_of(name.key).lower()), entries)
        return diagonal and Entry(diagonal.sizes and diagonal.sizes * 2, "square", Property.DIAGONAL)
    core = body.core
    cells = [cell for row in core.children for cell in (row.children if core.kind is Kind.MATRIX else row.items)]
    if not (core.kind is Kind.MATRIX or core.is_bracket) or not any(cell.kind is Kind.DOTS for cell in cells):
        return None
    members = [cell for cell in cells if cell.kind is not Kind.DOTS]
    letter, last = vocabulary.letter_of(name.key).lower(), index_of(members[-1]) if members else None
    if last is None or any(index_of(m) is None or vocabulary.letter_of(m.key).lower() != letter for m in members):
        return None
    if vocabulary.is_capital(name.key) and (len(last.items) > 1 or last.marks or vocabulary.is_bold(members[0].key)):
        return Entry(form="matrix")
    return Entry((last,)) if last.kind is Kind.NAME else Entry(form="vector")


def dotted_family(syntax: Syntax) -> Family | None:
    """`x_1, \\dots, x_n` as the n members `x_i`."""
    members = [part for part in syntax.listed if part.kind is not Kind.DOTS]
    indices = [index_of(member) if is_name(member) else None for member in members]
    if not 0 < len(members) < len(syntax.listed) or None in indices or len(set(map(template_key, members))) > 1:
        return None
    first, last = indices[0], indices[-1]
    running = Syntax(Kind.NAME, (), members[0].span, "i")
    member = members[0].with_children(
        members[0].children[0], running if members[0].kind is Kind.SUB else bracketed(running)
    )
    counted = first is not None and first.key == "1" and syntax.listed[-1].kind is not Kind.DOTS
    return Family(member, last if counted else None)


def listed_names(syntax: Syntax) -> list[Syntax]:
    """The names in a list. With dots, also the `x_i` that it stands for."""
    family = dotted_family(syntax)
    return [*filter(is_variable, (*syntax.listed, *([family.member] if family else [])))]


def unknown_moments(name: Syntax, scalar: bool = False) -> list[Syntax]:
    """Names for a mean and a covariance that are not stated."""
    letters = ("\\mu", "v" if scalar else "\\Sigma")
    return [Syntax(Kind.NAME, (), name.span, f"{letter}_{{{name.key}}}") for letter in letters]


def described_law(kind: LawKind, *parameters: Syntax) -> Syntax:
    return Syntax(Kind.LAW, parameters, parameters[0].span if parameters else (0, 0), kind)


def rows_of(law: Syntax, *count: Syntax) -> Syntax:
    return Syntax(Kind.LAW, (law, *count), law.span, "rows")


def counts_in(law: Syntax) -> list[Syntax]:
    """The small letters that are a law's number of trials or its degrees of freedom."""
    kind, parameters = law_parts(law) or (LawKind.ANY, ())
    places = {LawKind.BINOMIAL: 1, LawKind.CHI_SQUARED: 1, LawKind.WISHART: 2, LawKind.FISHER: 2, LawKind.STUDENT: 1}
    return [name for name in parameters[: places.get(kind, 0)] if len(name.key) == 1 and name.key.islower()]


def law_properties(law: Syntax) -> list[tuple[Syntax, Property]]:
    """What serving as a parameter of a law, or of its density, says of a name."""
    parts = law_parts(law)
    if parts is None:
        return []
    kind, parameters = parts
    group = law.items[-1]
    if group.marks[:1] in ((";",), ("|",)):
        parameters = parameters[1:]
    if kind in (LawKind.NORMAL, LawKind.MOMENTS, LawKind.MATRIX_NORMAL):
        parameters = parameters[1:]
    elif kind in (LawKind.UNIFORM, LawKind.BINOMIAL):
        return []
    found = []
    for parameter in parameters:
        if parameter.kind is Kind.SUP and parameter.children[1].key == "-1":
            parameter = parameter.children[0].unwrapped
        names = [item.children[0] if is_square_of_name(item) else item for item in parameter.items]
        # In A S A^T nothing follows for A or S.
        if all(map(is_name, names)) and sum(vocabulary.is_capital(name.key) for name in names) <= 1:
            found += [
                (name, Property.POSITIVE_DEFINITE if vocabulary.is_capital(name.key) else Property.POSITIVE)
                for name in names
                if vocabulary.plain(name.core.key) != "I"
            ]
    return found
