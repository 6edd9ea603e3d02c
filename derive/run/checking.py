"""Checks many claims: in order, within limits, and on all cores when that pays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.model.claims import Claim
from derive.model.results import Options, Result, Verdict
from derive.run.pool import Failure, Limits, Pool

DEFAULT_LIMITS = Limits()


class Request(NamedTuple):
    """Claims to decide, or with their results a chain to mend: apart, so that a lost search loses no verdict."""

    indices: list[int]
    results: list[Result] | None = None


def check_claims(
    claims: Sequence[Claim],
    options: Options,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[], object] = lambda: None,
) -> list[Result]:
    """One result for each claim. `progress` is called once for each, as it is decided."""
    from derive.decide import decide

    def serve(request: Request) -> list[Result]:
        part = [claims[index] for index in request.indices]
        if request.results is None:
            return [decide(claim, options) for claim in part]
        from derive.repair import with_fixes

        return with_fixes(part, request.results, options)

    results: dict[int, Result] = {}
    with Pool(serve, limits) as pool:
        for index, answer in pool.answers([Request([index]) for index in range(len(claims))]):
            results[index] = abandoned(claims[index], answer) if isinstance(answer, Failure) else answer[0]
            progress()
        faulty = [links for links in chains(claims) if options.fixes and any(results[i].verdict.fails for i in links)]
        for number, answer in pool.answers([Request(links, [results[i] for i in links]) for links in faulty]):
            links = faulty[number]
            mended = [unmended(results[i], answer) for i in links] if isinstance(answer, Failure) else answer
            results.update(zip(links, mended, strict=True))
    return [results[index] for index in range(len(claims))]


def chains(claims: Sequence[Claim]) -> list[list[int]]:
    """The indices of each chain's links. A claim outside any chain stands alone."""
    groups: dict[object, list[int]] = {}
    for index, claim in enumerate(claims):
        groups.setdefault((claim.source, claim.chain) if claim.chain else index, []).append(index)
    return list(groups.values())


def abandoned(claim: Claim, failure: Failure) -> Result:
    span = (claim.left[0], claim.right[1]) if claim.left and claim.right else None
    return Result(claim.place, claim.statement, Verdict.UNDECIDED, failure.reason, span=span, id=claim.id)


def unmended(result: Result, failure: Failure) -> Result:
    return replace(result, reason=f"{result.reason}; no fixes: {failure.reason}") if result.verdict.fails else result
