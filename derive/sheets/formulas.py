"""The sheet of the formulas that hold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.api.book import Kind
from derive.printing import declaration, latex
from derive.sheets.blocks import Block, Display, Heading, Paragraph, Reference, Row, Words, joined, prose
from derive.sheets.entries import CheckedStep, Entry, Section, assumptions_of, located
from derive.sheets.evidence import assuming, names_in, phrase, setting, verdict
from derive.sheets.lines import chained


def formula_blocks(sections: Sequence[Section]) -> list[Block]:
    steps = [step for section in sections for entry in section.entries for step in entry.steps if not step.as_printed]
    held = sum(step.result.verdict.holds for step in steps)
    left_out = f" The other {len(steps) - held} fail or are undecided, and are left out." * (held < len(steps))
    blocks: list[Block] = [Paragraph("", [f"Of {len(steps)} steps that derive checked, {held} hold.{left_out}"])]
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
    title: Words = ["Corrected"] if passage.kind is Kind.ERRATUM else prose(passage.title)
    yield Heading(2, joined(filter(None, [[passage.id or located(passage.place)], title]), ". "))
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", passage.id) or f"line-{passage.place.line}"
    yield from setting([step.claim for step in steps])
    notes: dict[tuple[object, ...], Reference] = {}
    for assumptions, group in groupby(steps, key=assumptions_of):
        run, rows = list(group), []
        for step in run:
            words = grounds(step)
            note = notes.setdefault(tuple(words), Reference([], words))
            for goal in step.goals:
                used[stem] += 1
                note.labels.append(f"derive:{stem}:{used[stem]}")
                rows.append(Row(latex(goal.relation), note.labels[-1]))
        if assumptions:
            yield Paragraph("", assuming(assumptions), small=True)
        names = map(declaration, names_in([step.claim for step in run]))
        yield Display(chained(rows), ("reset", *names, *(f"assume {latex(assumption)}" for assumption in assumptions)))
    yield from notes.values()
    for citation in passage.citations:
        yield Paragraph("Cited, not machine-checked", [*prose(citation.message), "."], small=True)


def grounds(step: CheckedStep) -> Words:
    reason = [[*prose(step.by)]] if step.by else []
    guessed = [["taking it that ", *joined(map(phrase, step.result.inferred), ", ")]] if step.result.inferred else []
    return [*joined([*reason, verdict(step.result), *guessed], "; "), "."]
