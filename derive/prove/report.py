"""What a proof leaned on, and its steps, in words. Nothing here bears on whether the claim is proved."""

from collections.abc import Hashable, Iterator, Sequence

from derive import tree
from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Matrix
from derive.prove.rules.powers import merged, tidied
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, Declared, World
from derive.tree import Expr, Property, Relation, Sign
lazy from derive.printing import declaration, latex
lazy from derive.prove.express import Writer

MAX_SHOWN_STEPS = 5
_WORDS = (
    (Property.PROJECTION, "a projection"),
    (Property.POSITIVE_DEFINITE, "positive definite"),
    (Property.POSITIVE_SEMIDEFINITE, "positive semidefinite"),
    (Property.ORTHOGONAL, "orthogonal"),
    (Property.ORTHONORMAL_COLUMNS, "orthonormal in its columns"),
    (Property.DIAGONAL, "diagonal"),
    (Property.IDEMPOTENT, "idempotent"),
    (Property.SKEW_SYMMETRIC, "skew-symmetric"),
    (Property.SYMMETRIC, "symmetric"),
    (Property.UPPER_TRIANGULAR, "upper triangular"),
    (Property.LOWER_TRIANGULAR, "lower triangular"),
    (Property.INVERTIBLE, "invertible"),
    (Property.FULL_COLUMN_RANK, "of full column rank"),
    (Property.FULL_ROW_RANK, "of full row rank"),
    (Property.POSITIVE, "positive"),
    (Property.NONNEGATIVE, "nonnegative"),
    (Property.NONZERO, "nonzero"),
)


def _latex(world: World, part: Expr | Matrix) -> str:
    if isinstance(part, Matrix):
        part = Writer(world).matrix(part.with_coefficients(lambda factor: merged(world, factor)))
    return latex(part)


def _filled(world: World, sentence: Condition) -> str:
    text = sentence.template
    for at, part in enumerate(sentence.parts, 1):
        text = text.replace(f"#{at}", _latex(world, part))
    return text


def _sources(world: World) -> list[str]:
    sources: list[Hashable] = [*world.uses, *(world.sources[fact] for fact in sorted(world.applied))]
    declared: dict[tree.Symbol, Property] = {}
    for source in sources:
        if isinstance(source, Declared) and source.symbol in world.symbols:
            used = source.property
            if source.symbol.shape.is_square and used & Property.INVERTIBLE:
                used |= Property.INVERTIBLE
            declared[source.symbol] = declared.get(source.symbol, Property.NONE) | used
    for symbol in world.symbols:
        if Property.SYMMETRIC in symbol.properties and not symbol.shape.is_scalar:
            declared[symbol] = declared.get(symbol, Property.NONE) | Property.SYMMETRIC
    lines = []
    for symbol, used in declared.items():
        words, said = [], Property.NONE
        for wanted, word in _WORDS:
            if wanted in used & symbol.properties and wanted not in said:
                words.append(word)
                said |= wanted
        lines += [f"{symbol.name} is {' and '.join(words)}"] * bool(words)
    if laws := [
        n.atom.label[0] for n in world.noises.values() if isinstance(n.atom.label, tuple) and not n.atom.label[0].copy
    ]:
        lines += [declaration(symbol).removeprefix("let ") for symbol in dict.fromkeys(laws)]
    return lines + [_latex(world, source) for source in dict.fromkeys(sources) if isinstance(source, Relation)]


def leaned_on(world: World) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The assumptions used, the theorems cited, and the conditions for the claim to be defined."""
    uses = tuple(_sources(world))
    conditions = tuple(dict.fromkeys(_filled(world, condition) for condition in list(world.conditions)))
    cites = dict.fromkeys(source for source in (*world.cites, *world.uses) if isinstance(source, Theorem))
    return uses, tuple(map(str, cites)), conditions


def _equation(world: World, fact: Matrix, lead: str | None = None) -> tuple[Matrix, Matrix]:
    """A fact with its leading word on the left, or else with its constant on the right."""
    left = (
        {lead: fact.terms[lead]}
        if lead in fact.terms and lead is not None
        else {w: c for w, c in fact.terms.items() if w or len(fact.terms) == 1}
    )
    return Matrix(world, fact.shape, left), Matrix(world, fact.shape, left) - fact


def _rewriting(world: World, name: str, value: Matrix) -> Iterator[Condition]:
    """How one side reaches its normal form: the words one rule at a time, and then the traces."""
    for step in world.search.rewrite(value)[:MAX_SHOWN_STEPS] if world.facts else ():
        rule = world.expanded([step._replace(factor=ONE, left="", right="")])
        lead = next((word for word in rule.terms if word and step.left + word + step.right in value.terms), None)
        value -= world.expanded([step])
        yield Condition(f"Since $#1 = #2$, the {name} side becomes $#3$.", (*_equation(world, rule, lead), value))
    traces = [atom for atom in value.atoms if atom.code in world.solved][:MAX_SHOWN_STEPS]
    for atom in traces:
        how = "Rotating and rewriting" if atom.kind == "trace" else "By the assumptions"
        yield Condition(how + ", $#1 = #2$.", (atom.value, world.reduced(atom.value)))


def steps(world: World, relation: Relation, sides: Sequence[Matrix]) -> tuple[str, ...]:
    story = []
    applied = [(world.facts[at], world.sources[at]) for at in sorted(world.applied)]
    for at, (fact, source) in enumerate(applied[: 2 * MAX_SHOWN_STEPS]):
        if fact.T not in [earlier for earlier, _ in applied[:at]]:
            story.append(
                Condition(("By assumption" if source else "By definition") + ", $#1 = #2$.", _equation(world, fact))
            )
    story += world.story if relation.sign is Sign.EQUAL else []
    worked_out = [sentence.parts[0] for sentence in world.story if sentence.parts]
    named = list(zip(("left", "right"), (relation.left, relation.right), sides, strict=False))
    for name, side, value in named:
        if tree.bare(side) not in worked_out and _latex(world, side) != _latex(world, value):
            story.append(Condition(f"Multiplied out, the {name} side is $#1$.", (value,)))
        story += _rewriting(world, name, value) if relation.sign is Sign.EQUAL else []
    story += (
        [Condition("So both sides are $#1$.", (tidied(world, sides[1]),))]
        if relation.sign is Sign.EQUAL
        else world.story
    )
    return tuple(dict.fromkeys(_filled(world, sentence) for sentence in story))
