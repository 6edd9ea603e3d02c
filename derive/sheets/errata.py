"""The errata sheet."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.api.book import Kind, Passage
from derive.model.results import Fix, Verdict
from derive.sheets.blocks import Block, Display, Heading, Paragraph, Words, joined, prose
from derive.sheets.entries import CheckedStep, Entry, Section, assumptions_of, located
from derive.sheets.evidence import VERDICTS, as_written, assuming, failure, setting, verdict
from derive.sheets.lines import chained


def errata_blocks(sections: Sequence[Section]) -> list[Block]:
    entries = [entry for section in sections for entry in section.entries]
    found = [(section, slips(section)) for section in sections]
    count = sum(map(is_confirmed, entries)) + sum(len(groups) for _, groups in found)
    blocks: list[Block] = [Paragraph("", [summary(count, entries)])]
    for text in dict.fromkeys(section.corrected_text for section in sections):
        about = [entry for section in sections if section.corrected_text == text for entry in section.entries]
        if marked := list(marked_blocks(sorted(about, key=natural_order))):
            blocks += [Heading(1, prose(text)), *marked] if text else marked
    for section, groups in found:
        if groups:
            blocks += [Heading(1, section.title), *(block for group in groups for block in slip_blocks(group))]
    return blocks


def marked_blocks(entries: Sequence[Entry]) -> Iterator[Block]:
    for entry in entries:
        if entry.passage.kind is Kind.ERRATUM:
            yield from erratum_blocks(entry)
    if remarks := [entry.passage for entry in entries if entry.passage.kind is Kind.REMARK]:
        yield Heading(2, ["Remarks"])
        yield from map(remark_block, remarks)


def natural_order(entry: Entry) -> list[tuple[str, int]]:
    return [(word, int(digits or 0)) for word, digits in re.findall(r"(\D*)(\d{0,9})", entry.passage.id)]


def summary(count: int, entries: Sequence[Entry]) -> str:
    verdicts = [step.result.verdict for entry in entries for step in entry.steps]
    errors = "no error" if not count else "1 error" if count == 1 else f"{count} errors"
    undecided = verdicts.count(Verdict.UNDECIDED)
    caveat = f" It could not decide {undecided} of them, so there may be more." * bool(undecided)
    return f"derive confirms {errors} in the {len(verdicts)} steps that it was given.{caveat}"


def is_confirmed(erratum: Entry) -> bool:
    return any(step.as_printed and step.result.verdict.fails for step in erratum.steps)


def heading(passage: Passage) -> Words:
    return joined(([part] for part in (passage.id, passage.where) if part), ". ")


def erratum_blocks(entry: Entry) -> Iterator[Block]:
    """An erratum of a script. Its words are the script's, and only what the check bears out is called checked."""
    yield Heading(2, heading(entry.passage))
    yield from setting([step.claim for step in entry.steps])
    wrong = [step for step in entry.steps if step.as_printed]
    yield from formulas("As printed", wrong)
    yield Paragraph("Why it is wrong" if is_confirmed(entry) else "Not confirmed", prose(entry.passage.title))
    yield from {repr(reason): reason for reason in map(why, wrong)}.values()
    right = [step for step in entry.steps if not step.as_printed]
    if not all(step.result.verdict.holds for step in right):
        yield Paragraph("Correction", ["The script's correction does not pass its check, and is left out."])
    elif right:
        yield from formulas("Correction", right)
        yield Paragraph("", ["The correction is ", *verdict(*(step.result for step in right)), "."], small=True)


def formulas(label: str, steps: Sequence[CheckedStep]) -> Iterator[Block]:
    for assumptions, group in groupby(steps, key=assumptions_of):
        yield Paragraph(label, assuming(assumptions))
        yield Display(chained([as_written(step.claim.statement, step.claim) for step in group]))


def why(step: CheckedStep) -> Paragraph:
    result = step.result
    if result.verdict.fails:
        return Paragraph("Counterexample" if result.counterexample else result.verdict.capitalize(), failure(result))
    return Paragraph("No counterexample", [f"As printed it is {result.verdict}: ", *prose(result.reason), "."])


def slips(section: Section) -> list[list[CheckedStep]]:
    """The failing claims that no script has marked, those of one slip together."""
    groups: list[list[CheckedStep]] = []
    for entry in section.entries:
        for step in entry.steps:
            if entry.passage.kind is Kind.DERIVATION and step.result.verdict.fails:
                if not (step.result.repeats_slip and groups):
                    groups.append([])
                groups[-1].append(step)
    return groups


def slip_blocks(steps: Sequence[CheckedStep]) -> Iterator[Block]:
    first = steps[0]
    yield Heading(2, [". ".join(filter(None, [first.claim.id, located(first.claim.place)]))])
    yield from setting([step.claim for step in steps])
    yield from formulas("As printed", steps)
    yield why(first)
    if not first.result.fixes:
        yield Paragraph("Correction", ["derive found none that it could check."])
    for position, fix in enumerate(first.result.fixes):
        yield from fix_blocks("Or" if position else "Correction", first, fix)


def fix_blocks(label: str, step: CheckedStep, fix: Fix) -> Iterator[Block]:
    description = fix.description[:1].upper() + fix.description[1:].rstrip(".")
    yield Paragraph(label, [*prose(description), f" ({VERDICTS[fix.verdict]})."])
    yield Display([as_written(fix.latex, step.claim.edited(fix.edits) if step.claim.edited else None)])


def remark_block(remark: Passage) -> Paragraph:
    label = ", ".join(filter(None, [remark.id, remark.where]))
    return Paragraph(f"{label} (not machine-checked)", prose(remark.title))
