"""Plants one-symbol slips in the steps of documents that hold, and counts how many are found and undone.

    python benchmarks/planted_slips.py DOCUMENT... [--per-claim 2] [--seed 0] [--list]

Each slip is planted in a copy of the text in memory, and the whole copy is read again. The planting shares no code with
the repairs. Exits 1 if a slip that changes the value of a side of an equation still holds.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from derive.decide import decide
from derive.model.claims import Claim, Goal
from derive.model.results import Options, Result
from derive.model.source import Edit, Source, apply_edits
from derive.read import read_documents, read_text
from derive.read.syntax import Kind, Syntax
from derive.refute import probe
from derive.repair import with_fixes
from derive.run import check_claims
from derive.run.checking import decided
from derive.run.pool import Failure, Limits, Pool
from derive.tree import SCALAR, Named, Relation, Shape, Sign, Span, Symbol, walk

KINDS = ("sign", "factor", "transpose", "inverse", "power", "index")
IN_CHAIN, ALONE = "in a chain", "in a lone statement"
OPTIONS = Options()
LIMITS = Limits(jobs=1)


class Slip(NamedTuple):
    kind: str
    edit: Edit


class Outcome(NamedTuple):
    """`name` is harmless, STILL HOLDS, missed, reported or restored."""

    name: str
    detail: str = ""
    seconds: float | None = None


def slips_in(claim: Claim, text: str) -> Iterator[Slip]:
    nodes = (node for goal in claim.reading.goals for node in walk(goal.relation))
    shapes = {node.span: node.shape for node in nodes if isinstance(node, Symbol | Named) and node.span}
    parts = [part for side in claim.parses for part in side.walk()]
    scripts = [part.children[1] for part in parts if part.kind in (Kind.SUB, Kind.SUP)]
    letters = sorted({letter for script in scripts for letter in script.key if script.key.isalpha()} & set("ijkl"))
    for part in parts:
        # What a macro writes cannot be mistyped at this place.
        if all(child.span != part.span for child in part.children):
            in_script = any(script.span[0] <= part.span[0] < script.span[1] for script in scripts)
            yield from _slips_at(part, text, shapes, letters, in_script)


def _slips_at(
    part: Syntax, text: str, shapes: dict[Span, Shape], letters: list[str], in_script: bool
) -> Iterator[Slip]:
    if part.kind is Kind.SUM:
        for before, term in zip(part.children, part.children[1:], strict=False):
            signs = list(re.compile("[-+]").finditer(text, before.span[1], term.span[0] + 1))
            if len(signs) == 1:
                yield Slip("sign", Edit(*signs[0].span(), "+" if signs[0][0] == "-" else "-"))
            body = term.children[0] if term.kind is Kind.NEGATION else term
            if not in_script and body.items[0].core.kind is not Kind.NUMBER:
                yield Slip("factor", Edit(body.span[0], body.span[0], "2 "))
    elif part.kind is Kind.RUN and part.children[0].kind is Kind.NUMBER and part.children[1].kind is not Kind.INFIX:
        yield Slip("factor", Edit(*part.children[0].span, ""))
    elif part.kind is Kind.FRACTION and part.children[1].key == "2":
        yield Slip("factor", Edit(*part.children[1].span, "4"))
    elif part.kind in (Kind.SUP, Kind.PRIME):
        base, script = part.children[0], part.children[-1]
        kind = {"T": "transpose", "\\top": "transpose", "-1": "inverse", "2": "power"}.get(script.key)
        if (kind or part.kind is Kind.PRIME) and base.span[1] < part.span[1] and not base.text.startswith("\\sum"):
            yield Slip(kind or "transpose", Edit(base.span[1], part.span[1], ""))
        if kind == "power":
            yield Slip("power", Edit(*script.span, "3"))
    elif part.kind is Kind.SUB and part.core.kind is Kind.NAME:
        start, end = part.children[1].span
        if re.fullmatch("[ijkl12]{1,2}", text[start:end]):
            old = text[end - 1]
            for new in "12" if old.isdigit() else letters:
                if new != old:
                    yield Slip("index", Edit(end - 1, end, new))
    if part.kind is Kind.RUN and not in_script:
        for item, before in zip(part.children, ("", *(child.key for child in part.children)), strict=False):
            differential = before in ("d", "\\partial")
            if (
                (shape := shapes.get(item.span))
                and not differential
                and item.kind in (Kind.NAME, Kind.SUB)
                and not item.script(Kind.SUP)
            ):
                end = item.span[1]
                if shape != SCALAR:
                    yield Slip("transpose", Edit(end, end, "^\\top "))
                if shape.is_square:
                    yield (
                        Slip("power", Edit(end, end, "^2 "))
                        if shape == SCALAR
                        else Slip("inverse", Edit(end, end, "^{-1}"))
                    )


def keeps_meaning(original: Claim, planted: Claim) -> bool:
    """Whether each side keeps its value, as when a symmetric matrix is transposed. An inequality may just stay true."""
    if len(original.reading.goals) != len(planted.reading.goals):
        return False
    for old, new in zip(original.reading.goals, planted.reading.goals, strict=True):
        if old.relation.sign is not Sign.EQUAL:
            return probe(new, shrink=False).counterexample is None
        for a, b in ((old.relation.left, new.relation.left), (old.relation.right, new.relation.right)):
            if (
                a.shape != b.shape
                or probe(Goal(Relation(Sign.EQUAL, a, b), old.assumptions), shrink=False).counterexample
            ):
                return False
    return True


def restores(original: Claim, planted: Claim, result: Result) -> bool:
    fixed = planted.edited(result.fixes[0].edits) if planted.edited and result.fixes else None
    if fixed is None:
        return False
    same_text = [side.key for side in fixed.parses] == [side.key for side in original.parses]
    return same_text or fixed.reading.goals == original.reading.goals


def outcome_of(slip: Slip, original: Claim, source: Source) -> Outcome:
    text = apply_edits(source.text, [slip.edit])
    claims = [claim for claim in read_text(text, source.file).claims if claim.place.file == source.file]
    same_line = [claim for claim in claims if claim.place.line == original.place.line and claim.link == original.link]
    planted = min(same_line, key=lambda claim: abs(claim.place.column - original.place.column), default=None)
    start = slip.edit.start
    if planted is None or planted.left and planted.right and not planted.left[0] - 9 <= start <= planted.right[1] + 9:
        return Outcome("missed", "it is no longer taken for a claim")
    chain = [claim for claim in claims if claim is planted or claim.chain and claim.chain == planted.chain]
    chain = [claim for claim in chain if abs(claim.link - planted.link) <= 2]
    place = next(index for index, claim in enumerate(chain) if claim is planted)
    results = [decided(claim, OPTIONS, decide).result for claim in chain]
    if results[place].verdict.holds:
        return Outcome("harmless" if keeps_meaning(original, planted) else "STILL HOLDS", planted.statement)
    if not results[place].verdict.fails:
        return Outcome("missed", f"{planted.statement}\n    {results[place].reason}")
    started = time.process_time()
    result = with_fixes(chain, results, OPTIONS)[place]
    seconds = time.process_time() - started
    advice = result.fixes[0].description if result.fixes else "no fix"
    name = "restored" if restores(original, planted, result) else "reported"
    return Outcome(name, f"{planted.statement}\n    {result.verdict}: {advice}", seconds)


def planted_in(source: Source, claims: list[Claim], per_claim: int, seed: int) -> Iterator[tuple[Claim, Slip, Outcome]]:
    planted = []
    for claim, result in zip(claims, check_claims(claims, Options(fixes=False), LIMITS), strict=True):
        if result.verdict.holds:
            chance = random.Random(f"{seed} {claim.statement}")
            by_kind = defaultdict(list)
            for slip in slips_in(claim, source.text):
                by_kind[slip.kind].append(slip)
            kinds = chance.sample(sorted(by_kind), min(per_claim, len(by_kind)))
            planted += [(claim, chance.choice(by_kind[kind])) for kind in kinds]
    with Pool[int, Outcome](lambda index: outcome_of(planted[index][1], planted[index][0], source), LIMITS) as pool:
        for index, answer in pool.answers(range(len(planted))):
            yield *planted[index], Outcome("missed", answer.reason) if isinstance(answer, Failure) else answer


def row(name: str, counts: Counter[str]) -> str:
    harmful = counts.total() - counts["harmless"]
    reported, restored = counts["reported"] + counts["restored"], counts["restored"]
    shares = (f"{count} ({count / max(harmful, 1):.0%})" for count in (reported, restored))
    return f"| {name} | {counts.total()} | {counts['harmless']} | {counts['STILL HOLDS']} | {' | '.join(shares)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", nargs="+", type=Path)
    parser.add_argument("--per-claim", type=int, default=2, help="slips in each step, of different kinds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="show each slip that is not restored")
    arguments = parser.parse_args()
    claims = read_documents(arguments.documents).claims
    sources = {claim.source.file: claim.source for claim in claims if claim.source and claim.source.cell is None}
    counts: dict[str, Counter[str]] = {name: Counter() for name in (*KINDS, IN_CHAIN, ALONE, "all")}
    seconds = []
    for source in sources.values():
        claims = [claim for claim in read_text(source.text, source.file).claims if claim.place.file == source.file]
        long_chains = {claim.chain for claim in claims if claim.chain and claim.link > 0}
        for claim, slip, outcome in planted_in(source, claims, arguments.per_claim, arguments.seed):
            for name in (slip.kind, IN_CHAIN if claim.chain in long_chains else ALONE, "all"):
                counts[name][outcome.name] += 1
            seconds += [] if outcome.seconds is None else [outcome.seconds]
            if outcome.name == "STILL HOLDS" or arguments.list and outcome.name not in ("restored", "harmless"):
                start, end, new = slip.edit
                change = f"{source.text[max(0, start - 12) : start]}«{source.text[start:end]}→{new}»"
                print(f"{claim.place}: {outcome.name}: {slip.kind} {change!r}\n    {outcome.detail}", flush=True)
    print("| slip | planted | harmless | still holds | reported on its line | first fix restores it |")
    print("| --- " * 6 + "|")
    print(*(row(*named) for named in counts.items()), sep="\n")
    if seconds:
        median, mean = 1000 * statistics.median(seconds), 1000 * statistics.mean(seconds)
        print(f"\nCPU time for the fixes of one slip: median {median:.0f} ms, mean {mean:.0f} ms")
    return int(counts["all"]["STILL HOLDS"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
