"""A formula as parsed chains."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.document import split_chains
from derive.document.events import Chain, Directive, Formula, FormulaError, Link, Token
from derive.model.source import Source
from derive.read.parser import parse
from derive.read.syntax import Kind, Syntax


class Side(NamedTuple):
    """A side that cannot be read is a MARK, with the reason in `error`."""

    syntax: Syntax
    source: Source
    span: tuple[int, int]
    error: FormulaError | None = None

    @property
    def text(self) -> str:
        return self.source.text[self.span[0] : self.span[1]]


class ParsedChain(NamedTuple):
    sides: tuple[Side | None, ...]  # None before an opening relation sign
    links: tuple[Link, ...]
    joint: str
    labels: tuple[tuple[Side, Side], ...]


class ParsedFormula(NamedTuple):
    formula: Formula
    chains: tuple[ParsedChain, ...]
    error: FormulaError | None = None

    @property
    def expressions(self) -> list[Syntax]:
        return [side.syntax for chain in self.chains for side in chain.sides if side and not side.error]

    @property
    def statements(self) -> list[Syntax]:
        """Its expressions, and each `name \\sim law` as a relation."""
        laws = [
            Syntax(Kind.RELATION, (side.syntax, side.syntax), side.span, "\\sim")
            for chain in self.chains
            if chain.links and chain.links[0].sign.text == "\\sim" and (side := chain.sides[0])
        ]
        return self.expressions + laws

    @property
    def is_read(self) -> bool:
        return self.error is None and not any(side and side.error for chain in self.chains for side in chain.sides)


def parse_side(tokens: Sequence[Token], source: Source) -> Side:
    span = min(token.start for token in tokens), max(token.end for token in tokens)
    try:
        return Side(parse(tokens), source, span)
    except FormulaError as error:
        return Side(Syntax(Kind.MARK, (), span, source.text[span[0] : span[1]]), source, span, error)


def _parse_chain(chain: Chain, source: Source) -> ParsedChain:
    sides, links = [parse_side(tokens, source) if tokens else None for tokens in chain.sides], list(chain.links)
    for place in reversed(range(1, len(sides))):
        # Dots between equals signs stand for steps that are left out.
        side, signs = sides[place], {link.sign.text for link in links[place - 1 : place + 1]}
        if side is not None and side.syntax.kind is Kind.DOTS and signs == {"="}:
            del sides[place], links[place - 1]
    labels = tuple((parse_side(name, source), parse_side(body, source)) for name, body in chain.labels if name and body)
    return ParsedChain(tuple(sides), tuple(links), chain.joint, labels)


def parse_formula(formula: Formula) -> ParsedFormula:
    try:
        chains = split_chains(formula.tokenize(formula.source.text[formula.start : formula.end], formula.start))
    except FormulaError as error:
        return ParsedFormula(formula, (), error)
    return ParsedFormula(formula, tuple(_parse_chain(chain, formula.source) for chain in chains))


def parse_part(directive: Directive, start: int, end: int) -> tuple[ParsedChain, ...]:
    """The mathematics between two offsets of a declaration. Raises FormulaError if any of it cannot be read."""
    parsed = parse_formula(Formula(directive.source, start, end, directive.tokenize, display=False))
    for error in (parsed.error, *(side.error for chain in parsed.chains for side in chain.sides if side)):
        if error is not None:
            raise error
    if not parsed.chains or not all(side for chain in parsed.chains for side in chain.sides):
        raise FormulaError("an expression is missing")
    return parsed.chains
