"""The ladder for one goal: exact points, a proof, a hard search, symbolic entries."""

from dataclasses import replace

from derive.model.claims import Goal
from derive.model.results import Counterexample, Options, Proof, Result, Trials, Verdict, Witness
from derive.model.source import Place
from derive.printing import latex
from derive.refute import Findings, hunt, probe
lazy from derive.prove import prove
lazy from derive.verify import contradicts, mpmath_witness, symbolic_witness

NOWHERE = Place("", 0)


def decide_goal(goal: Goal, options: Options, shrink: bool = True) -> Result:
    written = latex(goal.relation)
    return replace(_climb(goal, options, shrink), statement=written, read_as=written)


def glance(goal: Goal, options: Options) -> Result:
    """Only the first exact points and a proof. Its `tested` is a hint that a full climb may pay, and no verdict."""
    findings = probe(goal, options.digits, shrink=False)
    if findings.counterexample is not None:
        return _result(Verdict.REFUTED, "", findings)
    if findings.trials is None:
        return _result(Verdict.UNDECIDED, findings.obstacle, findings)
    return _result(Verdict.PROVED if isinstance(prove(goal), Proof) else Verdict.TESTED, "", findings)


def _result(verdict: Verdict, reason: str, findings: Findings, proof: Proof | None = None) -> Result:
    conditions = proof.conditions if proof else findings.conditions if verdict.holds else ()
    trials = findings.trials if verdict.holds else None
    counterexample = findings.counterexample if verdict.fails else None
    return Result(
        NOWHERE, "", verdict, reason, counterexample=counterexample, proof=proof, trials=trials, conditions=conditions
    )


def _climb(goal: Goal, options: Options, shrink: bool) -> Result:
    findings = probe(goal, options.digits, shrink)
    if findings.counterexample is not None:
        return _result(Verdict.REFUTED, _refutation(findings.counterexample), findings)
    # With no admissible point a proof would be of no use, so the hunt for one comes first.
    hunted = not findings.admissible
    if hunted and not (findings := hunt(goal, options.digits, shrink, briefly=True)).admissible:
        return _result(Verdict.UNDECIDED, findings.obstacle, findings)
    proof = prove(goal, options.explain)
    proved = isinstance(proof, Proof)
    if findings.counterexample is None and (not proved or (findings.trials is None and not hunted)):
        findings = hunt(goal, options.digits, shrink, briefly=proved)
    if findings.counterexample is not None:
        if isinstance(proof, Proof):
            return _disagreement("a proof and a counterexample were both found", findings)
        return _result(Verdict.REFUTED, _refutation(findings.counterexample), findings)
    if not findings.admissible:
        return _result(Verdict.UNDECIDED, findings.obstacle, findings)
    if isinstance(proof, Proof) and not options.thorough:
        return _proved(proof, findings)
    if not isinstance(proof, Proof) and findings.trials is None:
        return _result(Verdict.UNDECIDED, f"{findings.obstacle}; no proof was found ({proof.reason})", findings)
    entries = symbolic_witness(goal, options.thorough)
    witnesses = [Witness("all sizes", proved, "proved" if isinstance(proof, Proof) else proof.reason), entries]
    if options.thorough:
        witnesses.append(mpmath_witness(goal, options.digits))
    if (against := next(filter(contradicts, witnesses[1:]), None)) is not None:
        return _disagreement(f"the claim passed the search, but with {against.name} it {against.detail}", findings)
    if isinstance(proof, Proof):
        result = _proved(proof, findings)
    elif entries.confirms:
        result = _result(Verdict.VERIFIED, f"{entries.detail}; not proved for all sizes: {proof.reason}", findings)
    else:
        assert findings.trials is not None
        result = _result(Verdict.TESTED, f"{_evidence(findings.trials)}; not proved: {proof.reason}", findings)
    return replace(result, witnesses=tuple(witnesses)) if options.thorough else result


def _proved(proof: Proof, findings: Findings) -> Result:
    cited = f" (cites {'; '.join(proof.cites)})" if proof.cites else ""
    return _result(Verdict.PROVED, f"holds for all sizes and values{cited}", findings, proof)


def _disagreement(what: str, findings: Findings) -> Result:
    return _result(Verdict.UNDECIDED, f"internal error, please report it: {what}", findings)


def _refutation(counterexample: Counterexample) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in counterexample.values)
    sides = f"the left side is {counterexample.left} and the right side is {counterexample.right}"
    if len(sides) > 120:
        return "it fails at the counterexample"
    return sides if not values else f"at {values} {sides}" if len(values) <= 100 else f"at the counterexample {sides}"


def _evidence(trials: Trials) -> str:
    points = f"{trials.count} point{'s' * (trials.count != 1)}"
    if trials.tolerance is not None:
        return f"agrees with sampling at {points}"
    return f"holds exactly at {points}" if trials.digits is None else f"holds to {trials.digits} digits at {points}"
