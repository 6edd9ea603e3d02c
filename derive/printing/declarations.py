"""What is known of a name, in words and in the declaration language."""

from collections.abc import Iterable

from derive import tree as t
from derive.printing.formulas import beside, dimensions, latex
from derive.printing.layout import script
from derive.tree import Expr, LawKind, Property, Symbol

# A property stands before those that it implies.
PROPERTY_WORDS = {
    Property.POSITIVE_DEFINITE: "positive definite",
    Property.PROJECTION: "projection",
    Property.POSITIVE_SEMIDEFINITE: "positive semidefinite",
    Property.ORTHOGONAL: "orthogonal",
    Property.ORTHONORMAL_COLUMNS: "orthonormal columns",
    Property.DIAGONAL: "diagonal",
    Property.SYMMETRIC: "symmetric",
    Property.SKEW_SYMMETRIC: "skew-symmetric",
    Property.UPPER_TRIANGULAR: "upper triangular",
    Property.LOWER_TRIANGULAR: "lower triangular",
    Property.IDEMPOTENT: "idempotent",
    Property.INVERTIBLE: "invertible",
    Property.FULL_COLUMN_RANK: "full column rank",
    Property.FULL_ROW_RANK: "full row rank",
    Property.POSITIVE: "positive",
    Property.NONNEGATIVE: "nonnegative",
    Property.NONZERO: "nonzero",
}


def describe(name: Symbol | t.Named) -> str:
    """A clause with its mathematics between dollars, such as `$S \\in \\mathbb{R}^{d \\times d}$ is symmetric`."""
    if isinstance(name, t.Named):
        return rows_clause(family) if (family := family_of(name)) else f"${latex(name)} := {latex(name.body)}$"
    if isinstance(name.law, t.Rows) and name.shape.is_column:
        return rows_clause(name)
    return clause(name, name.name) if name.count is None else family_clause(name, name.count)


def family_clause(member: Symbol, count: t.Size) -> str:
    return f"{clause(member, latex(t.Member(member, Symbol('i'))))} for $i = 1, \\dots, {count}$"


def rows_clause(stacked: Symbol) -> str:
    law = stacked.law.law if isinstance(stacked.law, t.Rows) else None
    return family_clause(
        Symbol(stacked.name, t.shape(stacked.shape.columns), stacked.properties, law), stacked.shape.rows
    )


def family_of(name: t.Named) -> Symbol | None:
    """The matrix x, if the name is only the x_i that stands for one of its rows."""
    match name.body:
        case t.Transpose(t.Entry(Symbol() as stacked)) | t.Entry(Symbol() as stacked):
            return stacked if name.name.startswith(stacked.name + "_") and name.arguments else None
    return None


def declaration(name: Symbol | t.Named) -> str:
    """The line that declares a symbol or a definition, such as `let \\theta \\in \\mathbb{R}^d`."""
    return "let " + describe(name).replace("$", "")


def declarations(expressions: Iterable[Expr], functions: Iterable[t.Named] = ()) -> list[str]:
    """The lines after which the printed expressions read back."""
    return [declaration(name) for name in vocabulary(expressions, functions)]


def vocabulary(expressions: Iterable[Expr], functions: Iterable[t.Named] = ()) -> list[Symbol | t.Named]:
    """The symbols and definitions that the expressions mention, each once and after those that it depends on.

    A call does not show how its function was defined: `functions` holds each at its own parameters.
    """
    defined = {function.name: function for function in functions}
    found: dict[str, Symbol | t.Named] = {}
    seen: set[tuple[Expr, frozenset[Symbol]]] = set()

    def visit(current: Expr, indices: frozenset[Symbol]) -> None:
        if (current, indices) in seen or current in indices:
            return
        seen.add((current, indices))
        for symbol in current.free:
            if symbol == t.size_symbol(symbol.name) and symbol not in indices:
                found.setdefault(symbol.name, symbol)
        children = current.children
        match current:
            case t.Fold() | t.Stack() | t.Integral():
                indices |= {current.variable}
            case t.Derivative():
                # It binds a twin without properties, so the symbol at which it is taken must come first.
                children = (current.point, *children)
            case t.Named(name, arguments) if defined.get(name, current) != current:
                children = (defined[name], *arguments)
        for child in children:
            visit(child, indices)
        if isinstance(current, t.Named) and (family := family_of(current)):
            found[family.name] = current
        elif isinstance(current, Symbol | t.Named) and current.name != "#1":
            found.setdefault(current.name, current)

    for expression in expressions:
        visit(expression, frozenset())
    return list(found.values())


def property_words(properties: Property) -> list[str]:
    words, said = [], Property.NONE
    for flag, word in PROPERTY_WORDS.items():
        if flag in properties and flag not in said:
            words.append(word)
            said |= flag
    return words


def clause(symbol: Symbol, name: str) -> str:
    properties = symbol.properties
    numbers = "Z" if Property.INTEGER in properties else "R"
    if Property.NATURAL in properties:
        numbers, properties = "N", properties & ~Property.NATURAL
    power = "" if symbol.shape.is_scalar else "^" + script(dimensions(symbol.shape))
    member = f"${name} \\in \\mathbb{{{numbers}}}{power}$"
    facts = ["is " + ", ".join(words)] if (words := property_words(properties)) else []
    if symbol.law is not None:
        if not (chance := law_words(symbol.law)):
            return ", ".join([f"${name} \\sim {latex(symbol.law)}$", *facts])
        facts.append(chance)
    return f"{member} {', '.join(facts)}".strip()


def law_words(law: Expr) -> str:
    """A law that has no formula, in words."""
    match law:
        case t.Law(LawKind.ANY):
            return "is random"
        case t.Law(LawKind.MOMENTS | LawKind.SECOND_MOMENT):
            return "is random " + moments(law)
        case t.Rows(t.Law(LawKind.MOMENTS | LawKind.SECOND_MOMENT) as row):
            return "has rows " + moments(row)
        case t.Rows(row):
            return f"has rows ${latex(row)}$"
    return ""


def moments(law: t.Law) -> str:
    first, last = law.parameters[0], law.parameters[-1]
    if law.kind is LawKind.SECOND_MOMENT:
        return f"with second moment ${latex(first)}$"
    return f"with mean ${beside(first, [last])}$ and covariance ${latex(last)}$"
