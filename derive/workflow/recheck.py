"""Remembers one run's results, so that the next checks only the chains that changed."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import NamedTuple

from derive.model.claims import Claim, Reading
from derive.model.results import Fix, Options, Result, Span
from derive.model.source import Edit
from derive.run import Limits
from derive.run.checking import Outcome, chains, outcomes_of

# The fields of a claim that hold offsets or closures. All others are compared as they are.
POSITIONAL = {"place", "source", "left", "right", "chain", "parses", "reading", "alternatives", "edited"}
PLAIN_FIELDS = [field.name for field in fields(Claim) if field.name not in POSITIONAL]


def moved(span: Span | None, shift: int) -> Span | None:
    return span and (span[0] + shift, span[1] + shift)


def origin(claim: Claim) -> int:
    """The offset of the claim's relation sign, from which its other offsets are measured."""
    return claim.source.line_starts[claim.place.line - 1] + claim.place.column - 1 if claim.source else 0


def placeless(reading: Reading, claim: Claim) -> Reading:
    return replace(reading, span=moved(reading.span, -origin(claim)))


def fingerprint(claim: Claim) -> Hashable:
    """The claim's text and usual reading, wherever it stands. Declarations travel in its goals."""
    sides = tuple(
        (moved(side, -origin(claim)), claim.source.text[slice(*side)])
        for side in (claim.left, claim.right)
        if side and claim.source
    )
    return sides, placeless(claim.reading, claim), *(getattr(claim, name) for name in PLAIN_FIELDS)


def dependencies(chain: Sequence[Claim], outcomes: Sequence[Outcome]) -> Iterator[object]:
    """What else the outcomes rest on: the other readings that were asked for, and the meaning of each fix."""
    for claim, (result, readings_asked) in zip(chain, outcomes, strict=True):
        if readings_asked:
            yield [placeless(reading, claim) for reading in islice(claim.alternatives(), readings_asked)]
        for fix in result.fixes:
            yield claim.edited and (edited := claim.edited(fix.edits)) and fingerprint(edited)


def relocated(outcome: Outcome, claim: Claim, shift: int) -> Outcome:
    def move(fix: Fix) -> Fix:
        return replace(fix, edits=tuple(Edit(start + shift, end + shift, text) for start, end, text in fix.edits))

    result = outcome.result
    span, fault, fixes = moved(result.span, shift), moved(result.fault, shift), tuple(map(move, result.fixes))
    return outcome._replace(result=replace(result, place=claim.place, span=span, fault=fault, fixes=fixes))


class Remembered(NamedTuple):
    origin: int
    outcomes: list[Outcome]
    dependencies: list[object]

    @classmethod
    def of(cls, chain: Sequence[Claim], outcomes: list[Outcome]) -> Remembered:
        return cls(origin(chain[0]), outcomes, list(dependencies(chain, outcomes)))

    def applied_to(self, chain: Sequence[Claim]) -> Remembered | None:
        shift = origin(chain[0]) - self.origin
        outcomes = [relocated(outcome, claim, shift) for outcome, claim in zip(self.outcomes, chain, strict=True)]
        present = Remembered.of(chain, outcomes)
        return present if present.dependencies == self.dependencies else None


class Rechecker:
    """Stands in for `check_claims`. It keeps the last run only."""

    def __init__(self) -> None:
        self.memory: dict[Hashable, Remembered] = {}
        self.rechecked = 0

    def __call__(self, claims: Sequence[Claim], options: Options, limits: Limits) -> list[Result]:
        memory: dict[Hashable, Remembered] = {}
        found: dict[int, Outcome] = {}
        changed = []
        for indices in chains(claims):
            chain = [claims[index] for index in indices]
            key = options, limits, tuple((origin(claim) - origin(chain[0]), fingerprint(claim)) for claim in chain)
            if (known := self.memory.get(key)) and (reused := known.applied_to(chain)):
                memory[key] = reused
                found.update(zip(indices, reused.outcomes, strict=True))
            else:
                changed.append((key, indices, chain))
        missing = [index for _, indices, _ in changed for index in indices]
        found.update(zip(missing, outcomes_of([claims[index] for index in missing], options, limits), strict=True))
        for key, indices, chain in changed:
            memory[key] = Remembered.of(chain, [found[index] for index in indices])
        self.memory, self.rechecked = memory, len(missing)
        return [found[index].result for index in range(len(claims))]
