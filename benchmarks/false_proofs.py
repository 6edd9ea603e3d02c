"""Make each claim of the bundled scripts false in turn, and count the verdicts. Each should be `refuted`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive import tree as t
from derive.api.loading import load_scripts
from derive.model.claims import Claim, Reading
from derive.model.results import Options
from derive.printing import latex
from derive.run import check_claims
from derive.tree import Relation, Sign

OPPOSITE = {
    Sign.LESS: Sign.AT_LEAST,
    Sign.AT_MOST: Sign.GREATER,
    Sign.GREATER: Sign.AT_MOST,
    Sign.AT_LEAST: Sign.LESS,
    Sign.PRECEDES_OR_EQUAL: Sign.SUCCEEDS,
    Sign.SUCCEEDS_OR_EQUAL: Sign.PRECEDES,
}


def falsified(relation: Relation) -> Iterator[Relation]:
    """An order is turned round, a random variable doubled, and an equation put off by 1 and by a thousandth."""
    sign, left, right = relation.sign, relation.left, relation.right
    if sign in OPPOSITE:
        yield Relation(OPPOSITE[sign], left, right)
    elif isinstance(left, t.Conditioned):
        yield Relation(sign, t.Conditioned(t.add(left.operand, left.operand), left.given), right)
    elif sign is Sign.DISTRIBUTED:
        yield Relation(sign, t.add(left, left), right)
    else:
        yield Relation(sign, left, t.add(right, t.number(1) if right.shape.is_scalar else t.Filled(1, right.shape)))
        if right != t.zero(right.shape):
            yield Relation(sign, left, t.multiply(t.number(Fraction(1001, 1000)), right))


def false_claims() -> Iterator[Claim]:
    book = load_scripts()
    for claim, erratum in zip(book.transcript.claims, book.errata, strict=True):
        for goal in () if erratum else claim.reading.goals:
            for relation in falsified(goal.relation):
                yield replace(claim, statement=latex(relation), reading=Reading((replace(goal, relation=relation),)))


if __name__ == "__main__":
    results = check_claims(list(false_claims()), Options(thorough=True, fixes=False))
    missed = [result for result in results if not result.verdict.fails]
    for result in missed:
        print(f"{result.place}: {result.verdict}: {result.statement}\n  {result.reason}")
    print(dict(Counter(str(result.verdict) for result in results)))
    raise SystemExit(bool(missed))
