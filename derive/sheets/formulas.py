"""The sheet of the formulas that hold."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from derive.api.book import Kind
from derive.model.source import InputError
from derive.printing import declaration, latex
from derive.read import read_expression
from derive.sheets.blocks import Block, Declarations, Display, Heading, Paragraph, Reference, Row, Words, joined, prose
from derive.sheets.entries import CheckedStep, Entry, Section, assumptions_of, located
from derive.sheets.evidence import as_written, assuming, names_in, setting, verdict
from derive.sheets.lines import chained
from derive.tree import Relation, ShapeError

# Equal up to a factor, a constant or a remainder.
LOOSE = re.compile(r"\\propto|∝|\b(?:const|cst)|(?<![A-Za-z\\])[Oo]\}?\s*(?:\\[A-Za-z]+\s*)?\(")


class Formula(NamedTuple):
    step: CheckedStep
    latex: str
    assumptions: tuple[Relation, ...]


def formula_blocks(sections: Sequence[Section]) -> list[Block]:
    steps = [step for section in sections for entry in section.entries for step in entry.steps if not step.as_printed]
    held = sum(step.result.verdict.holds for step in steps)
    left_out = " Those that fail or are undecided are left out." * (held < len(steps))
    blocks: list[Block] = [
        Paragraph("", [f"Steps that hold: {held} of the {len(steps)} that derive checked.{left_out}"])
    ]
    used: Counter[str] = Counter()
    for section in sections:
        if content := [block for entry in section.entries for block in entry_blocks(entry, used)]:
            introduction = [Paragraph("", section.introduction)] if section.introduction else []
            blocks += [Heading(1, section.title), *introduction, *content]
    return blocks


def entry_blocks(entry: Entry, used: Counter[str]) -> Iterator[Block]:
    passage = entry.passage
    steps = [step for step in entry.steps if step.result.verdict.holds and not step.as_printed]
    if not steps:
        return
    claims = [step.claim for step in steps]
    names = [declaration(name) for name in names_in(claims)]
    title: Words = ["Corrected"] if passage.kind is Kind.ERRATUM else prose(passage.title)
    yield Heading(2, joined(filter(None, [[passage.id or located(passage.place)], title]), ". "))
    yield Declarations(["reset", *(names if reads_back("0", names) else [])])
    yield from setting(claims)
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", passage.id) or f"line-{passage.place.line}"
    notes: dict[tuple[object, ...], Reference] = {}
    formulas = [formula for step in steps for formula in formulas_of(step)]
    for position, (assumptions, group) in enumerate(groupby(formulas, key=lambda formula: formula.assumptions)):
        rows, exact = [], True
        for formula in group:
            note = notes.setdefault(tuple(words := grounds(formula.step)), Reference([], words))
            used[stem] += 1
            note.labels.append(f"derive:{stem}:{used[stem]}")
            rows.append(Row(formula.latex, note.labels[-1]))
            exact &= not LOOSE.search(formula.latex)
        if assumptions:
            yield Paragraph("", assuming(assumptions), small=True)
        facts = [f"assume {latex(assumption)}" for assumption in assumptions]
        if not exact or not all(reads_back(row.latex, names + facts) for row in rows):
            yield Declarations(["skip"])
        elif position or facts:
            yield Declarations(["reset", *names, *facts] if position else facts)
        yield Display(chained(rows))
    yield from notes.values()
    for citation in passage.citations:
        if "$" in citation.message:
            yield Declarations(["skip"])
        yield Paragraph("Cited, not machine-checked", [*prose(citation.message), "."], small=True)


def formulas_of(step: CheckedStep) -> list[Formula]:
    """An equivalence is its two implications. A loose equation is checked through goals that no author would write."""
    if LOOSE.search(step.claim.statement):
        return [Formula(step, as_written(step.claim.statement, step.claim).latex, assumptions_of(step))]
    return [Formula(step, latex(goal.relation), goal.assumptions) for goal in step.goals]


def reads_back(formula: str, declarations: Sequence[str]) -> bool:
    """The declaration language cannot say all that is inferred from a document, such as an unknown density."""
    try:
        read_expression(formula, declarations)
    except InputError, ShapeError:
        return False
    return True


def grounds(step: CheckedStep) -> Words:
    return [*joined(filter(None, [prose(step.by), verdict(step.result)]), "; "), "."]
