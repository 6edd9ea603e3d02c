"""Remembers one run's results, so that the next checks only the chains that changed."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.model.claims import Claim, Reading
from derive.model.results import Fix, Options, Result, Span
from derive.model.source import Edit
from derive.run import Limits, check_claims
from derive.run.checking import chains


def moved(span: Span | None, shift: int) -> Span | None:
    return span and (span[0] + shift, span[1] + shift)


def origin(claim: Claim) -> int:
    """The offset of the claim's relation sign, from which its other offsets are measured."""
    return claim.source.line_starts[claim.place.line - 1] + claim.place.column - 1 if claim.source else 0


def fingerprint(claim: Claim) -> Hashable:
    """All that a verdict depends on, wherever the claim stands. Declarations travel in its goals."""
    shift = -origin(claim)

    def placeless(reading: Reading) -> Reading:
        return replace(reading, span=moved(reading.span, shift))

    readings = tuple(map(placeless, (claim.reading, *claim.alternatives())))
    sides = tuple(
        (moved(side, shift), claim.source.text[slice(*side)])
        for side in (claim.left, claim.right)
        if side and claim.source
    )
    return claim.statement, sides, readings, claim.doubt, claim.needs


def fixes_fingerprint(claims: Sequence[Claim], results: Sequence[Result]) -> Hashable:
    """A fix may bring in a name that the claim does not mention, and so depend on more declarations."""
    edited = (
        claim.edited(fix.edits)
        for claim, result in zip(claims, results, strict=True)
        for fix in result.fixes
        if claim.edited
    )
    return tuple(claim and fingerprint(claim) for claim in edited)


def relocated(result: Result, claim: Claim, shift: int) -> Result:
    def move(fix: Fix) -> Fix:
        return replace(fix, edits=tuple(Edit(start + shift, end + shift, text) for start, end, text in fix.edits))

    span, fault = moved(result.span, shift), moved(result.fault, shift)
    return replace(result, place=claim.place, span=span, fault=fault, fixes=tuple(map(move, result.fixes)))


class Remembered(NamedTuple):
    origin: int
    results: list[Result]
    fixes: Hashable

    def applied_to(self, chain: Sequence[Claim]) -> list[Result] | None:
        shift = origin(chain[0]) - self.origin
        results = [relocated(result, claim, shift) for result, claim in zip(self.results, chain, strict=True)]
        return results if fixes_fingerprint(chain, results) == self.fixes else None


class Rechecker:
    """Stands in for `check_claims`. It keeps the last run only."""

    def __init__(self) -> None:
        self.memory: dict[Hashable, Remembered] = {}
        self.rechecked = 0

    def __call__(self, claims: Sequence[Claim], options: Options, limits: Limits) -> list[Result]:
        results: dict[int, Result] = {}
        keyed = []
        for indices in chains(claims):
            chain = [claims[index] for index in indices]
            key = options, limits, tuple((origin(claim) - origin(chain[0]), fingerprint(claim)) for claim in chain)
            keyed.append((key, indices, chain))
            if (known := self.memory.get(key)) and (reused := known.applied_to(chain)):
                results.update(zip(indices, reused, strict=True))
        changed = [index for index in range(len(claims)) if index not in results]
        results.update(zip(changed, check_claims([claims[index] for index in changed], options, limits), strict=True))
        self.rechecked = len(changed)
        self.memory = {}
        for key, indices, chain in keyed:
            found = [results[index] for index in indices]
            self.memory[key] = Remembered(origin(chain[0]), found, fixes_fingerprint(chain, found))
        return [results[index] for index in range(len(claims))]
