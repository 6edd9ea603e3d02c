"""Checks many claims: in order, within limits, and on all cores when that pays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.model.claims import Claim, Reading
from derive.model.results import Options, Result, Verdict
from derive.run.pool import Failure, Limits, Pool
lazy from derive.repair import confirmed, with_fixes

DEFAULT_LIMITS = Limits()


class Outcome(NamedTuple):
    result: Result
    readings_asked: int = 0  # how many alternative readings the verdict asked for, and so may depend on


class Request(NamedTuple):
    """Claims to decide, or with their outcomes a chain to mend: apart, so that a lost search loses no verdict."""

    indices: list[int]
    outcomes: list[Outcome] | None = None


def check_claims(
    claims: Sequence[Claim],
    options: Options,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[], object] = lambda: None,
) -> list[Result]:
    """One result for each claim. `progress` is called once for each, as it is decided."""
    return [outcome.result for outcome in outcomes_of(claims, options, limits, progress)]


def outcomes_of(
    claims: Sequence[Claim], options: Options, limits: Limits, progress: Callable[[], object] = lambda: None
) -> list[Outcome]:
    from derive.decide import decide  # before the first fork, so that the workers share it

    def serve(request: Request) -> list[Outcome]:
        part = [claims[index] for index in request.indices]
        if request.outcomes is None:
            return [decided(claim, options, decide) for claim in part]
        return mended(part, request.outcomes, options)

    found: dict[int, Outcome] = {}
    with Pool(serve, limits) as pool:
        # Notes get harder towards their end, and a slow claim taken last would leave the other cores idle.
        order = range(len(claims))[::-1]
        for number, answer in pool.answers([Request([index]) for index in order]):
            index = order[number]
            found[index] = abandoned(claims[index], answer) if isinstance(answer, Failure) else answer[0]
            progress()
        faulty = [
            links for links in chains(claims) if options.fixes and any(found[i].result.verdict.fails for i in links)
        ]
        for number, answer in pool.answers([Request(links, [found[i] for i in links]) for links in faulty]):
            links = faulty[number]
            outcomes = [unmended(found[i], answer) for i in links] if isinstance(answer, Failure) else answer
            found.update(zip(links, outcomes, strict=True))
    return [found[index] for index in range(len(claims))]


def chains(claims: Sequence[Claim]) -> list[list[int]]:
    """The indices of each chain's links. A claim outside any chain stands alone."""
    groups: dict[object, list[int]] = {}
    for index, claim in enumerate(claims):
        groups.setdefault((claim.source, claim.chain) if claim.chain else index, []).append(index)
    return list(groups.values())


def decided(claim: Claim, options: Options, decide: Callable[[Claim, Options], Result]) -> Outcome:
    asked = 0

    def counted_alternatives() -> Iterator[Reading]:
        nonlocal asked
        asked += 1
        for reading in claim.alternatives():
            yield reading
            asked += 1

    counted = replace(claim, alternatives=counted_alternatives)
    result = decide(counted, options)
    return Outcome(confirmed(counted, result, options) if result.suspect else result, asked)


def mended(chain: Sequence[Claim], outcomes: Sequence[Outcome], options: Options) -> list[Outcome]:
    results = with_fixes(chain, [outcome.result for outcome in outcomes], options)
    return [outcome._replace(result=result) for outcome, result in zip(outcomes, results, strict=True)]


def abandoned(claim: Claim, failure: Failure) -> Outcome:
    span = (claim.left[0], claim.right[1]) if claim.left and claim.right else None
    return Outcome(Result(claim.place, claim.statement, Verdict.UNDECIDED, failure.reason, span=span, id=claim.id))


def unmended(outcome: Outcome, failure: Failure) -> Outcome:
    result = outcome.result
    if not result.verdict.fails:
        return outcome
    return outcome._replace(result=replace(result, reason=f"{result.reason}; no fixes: {failure.reason}"))
