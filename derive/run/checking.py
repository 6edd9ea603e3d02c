"""Checks many claims: in order, within limits, and on all cores when that pays."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.model.claims import Claim
from derive.model.results import Options, Result, Verdict
from derive.run.pool import Failure, Limits, Pool

DEFAULT_LIMITS = Limits()


def check_claims(
    claims: Sequence[Claim],
    options: Options,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[], object] = lambda: None,
) -> list[Result]:
    """One result for each claim. `progress` is called once for each, as it is decided."""
    from derive.decide import decide

    results: dict[int, Result] = {}
    with Pool[int, Result](lambda index: decide(claims[index], options), limits) as pool:
        for index, answer in pool.answers(range(len(claims))):
            results[index] = abandoned(claims[index], answer) if isinstance(answer, Failure) else answer
            progress()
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
