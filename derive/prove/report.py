"""What a proof leaned on, and its steps, in words. Nothing here bears on whether the claim is proved."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from derive import tree
from derive.prove.kernel.words import Matrix
from derive.prove.rules.powers import tidied
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import Condition, Declared, World
from derive.tree import Expr, Property, Relation, Sign

MAX_SHOWN_FACTS = 6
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
_VERBS = (
    (tree.Derivative, "Differentiating"),
    (tree.Average, "Averaging over one variable at a time"),
    (tree.Limit, "Passing to the limit"),
    (tree.Optimum, "At the optimum"),
    (tree.Integral, "Integrating"),
    (Expr, "Summing"),
)


def _latex(world: World, part: Expr | Matrix) -> str:
    from derive.printing import latex

    if isinstance(part, Matrix):
        from derive.prove.express import Writer

        part = Writer(world).matrix(part)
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
        if isinstance(source, Declared):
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
    return lines + [_latex(world, source) for source in dict.fromkeys(sources) if isinstance(source, Relation)]


def leaned_on(world: World) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The assumptions used, the theorems cited, and the conditions for the claim to be defined."""
    uses = tuple(_sources(world))
    conditions = tuple(dict.fromkeys(_filled(world, condition) for condition in list(world.conditions)))
    cites = dict.fromkeys(source for source in (*world.cites, *world.uses) if isinstance(source, Theorem))
    return uses, tuple(map(str, cites)), conditions


def steps(world: World, relation: Relation, sides: Sequence[Matrix]) -> tuple[str, ...]:
    story = [
        Condition(f"{next(verb for kind, verb in _VERBS if isinstance(node, kind))}, $#1 = #2$.", (node, value))
        for node, value in world.worked_out.items()
        if not isinstance(node, tree.Probability)
    ]
    for name, side, value in zip(("left", "right"), (relation.left, relation.right), sides, strict=False):
        if tree.bare(side) not in world.worked_out and _latex(world, side) != _latex(world, value):
            story.append(Condition(f"Multiplied out, the {name} side is $#1$.", (value,)))
    facts = [world.facts[at] for at in sorted(world.applied)]
    facts = [fact for at, fact in enumerate(facts) if fact.T not in facts[:at]][:MAX_SHOWN_FACTS]
    for fact in facts:
        constant = world.lift(-fact.scalar, fact.shape) if len(fact.terms) > 1 else fact - fact
        story.append(Condition("Rewrite with $#1 = #2$.", (fact + constant, constant)))
    story += world.story
    if relation.sign is Sign.EQUAL:
        story.append(Condition("Both sides are then $#1$.", (tidied(world, sides[1]),)))
    return tuple(_filled(world, sentence) for sentence in story)
