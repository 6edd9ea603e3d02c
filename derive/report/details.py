"""A result's evidence as labelled lines, shared by every format that people read."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.model.results import Result, Trials
from derive.report.escape import one_line
from derive.report.excerpt import around_change
from derive.report.findings import Finding


class Detail(NamedTuple):
    label: str
    text: str


def conditions(result: Result) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.conditions + (result.proof.conditions if result.proof else ())))


def listed(label: str, items: tuple[str, ...]) -> list[Detail]:
    return [Detail(label, "; ".join(items))] if items else []


def describe_trials(trials: Trials) -> str:
    parts = [f"{trials.count:,}"]
    if trials.tolerance is None:
        parts.append("exact" if trials.digits is None else f"to {trials.digits} digits")
    else:
        parts.append(f"sampled, tolerance {trials.tolerance:.2g}")
    if trials.error_probability is not None:
        parts.append(f"error probability {trials.error_probability:.2g}")
    if any(trials.sizes):
        parts.append("at " + "; ".join(trials.sizes))
    return ", ".join(parts)


def counterexample_details(result: Result) -> list[Detail]:
    """Nothing for a counterexample so small that the reason gives all of it."""
    example = result.counterexample
    if example is None:
        return []
    values = ", ".join(f"{name} = {value}" for name, value in example.values)
    parts = [Detail("counterexample", values), Detail("left side", example.left), Detail("right side", example.right)]
    return [] if all(part.text in result.reason for part in parts) else [part for part in parts if part.text]


def grounds(result: Result) -> Iterator[tuple[str, tuple[str, ...]]]:
    """What the verdict rests on, but for a counterexample. A list may be empty."""
    yield "provided", conditions(result)
    yield "inferred", result.inferred
    yield "needs", result.needs
    if result.proof:
        yield "uses", result.proof.uses
        yield "cites", result.proof.cites
    if result.trials and not result.verdict.fails:
        yield "trials", (describe_trials(result.trials),)
    for witness in result.witnesses:
        yield witness.name, (f"{'yes' if witness.confirms else 'no'}: {witness.detail}",)


def ground_details(result: Result) -> list[Detail]:
    return [detail for label, items in grounds(result) for detail in listed(label, items)]


def details(result: Result) -> Iterator[Detail]:
    if result.read_as:
        yield Detail("read as", result.read_as)
    yield from counterexample_details(result)
    yield from ground_details(result)
    for number, step in enumerate(result.proof.steps if result.proof else (), 1):
        yield Detail(f"step {number}", step)
    for fix in result.fixes:
        yield Detail(f"fix ({fix.verdict})", fix.description)
        yield Detail("", around_change(one_line(result.statement), one_line(fix.latex)))


def remark(finding: Finding) -> str:
    """Why the verdict does not count as it usually would."""
    if finding.known:
        return "in the baseline"
    if finding.erratum:
        return "an erratum, as expected" if finding.result.verdict.fails else "marked as an erratum, so it should fail"
    return ""


def headline(finding: Finding) -> str:
    result = finding.result
    return one_line(f"{result.reason} ({aside})" if (aside := remark(finding)) else result.reason)


def message(finding: Finding) -> str:
    """The whole finding in plain lines, for a reader who already sees its place."""
    lines = [f"{finding.result.verdict}: {headline(finding)}"]
    lines += [
        f"{label}: {one_line(text)}" if label else f"  {one_line(text)}" for label, text in details(finding.result)
    ]
    return "\n".join(lines)
