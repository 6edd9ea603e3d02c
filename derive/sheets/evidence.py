"""What a sheet says about one result: the formula, its assumptions, its verdict, its counterexample."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import tree as t
from derive.model.claims import Claim
from derive.model.results import Counterexample, Result, Verdict
from derive.printing import describe, latex, vocabulary
from derive.report.details import conditions, describe_trials
from derive.report.escape import one_line
from derive.sheets.blocks import Block, Display, Math, Paragraph, Row, Words, joined, prose, standard
from derive.sheets.measure import measure

LONGEST_DEFINITION = 400
VERDICTS = {
    Verdict.PROVED: "proved for all sizes",
    Verdict.VERIFIED: "verified with symbolic entries at small sizes",
    Verdict.TESTED: "tested numerically",
}
# What an author's own text holds for the sake of its layout.
LAYOUT = re.compile(r"\\(?:label|tag)\*?\{[^{}]*\}|\\(?:nonumber|notag)\b")
ALIGNMENT = re.compile(r"(\\begin\{(\w*matrix|cases)\}.*?\\end\{\2\})|\\\\(?:\[\w+\])?|(?<!\\)&")
# A run of words that stands outside braces.
WORDS = re.compile(r" ((?:a )?[A-Za-z][a-z'-]+,?(?: (?:a )?[A-Za-z][a-z'-]+,?)*) (?![^{]*\})")


def as_written(text: str, claim: Claim | None) -> Row:
    """The author's own text if it can be typeset without their macros; else the formula as it was read."""
    tidy = one_line(ALIGNMENT.sub(lambda found: found[1] or " ", LAYOUT.sub("", one_line(text))))
    tidy = standard(tidy)
    if measure(tidy) is None and claim is not None and len(claim.reading.goals) == 1:
        printed = latex(claim.reading.goals[0].relation)
        return Row(printed if measure(printed) else tidy)
    return Row(tidy)


def phrase(text: str) -> Words:
    """A condition from a result, in which words and LaTeX may alternate with or without dollars."""
    if "$" in text:
        return prose(text)
    parts = WORDS.split(f" {text} ")
    return joined(
        ([part] if index % 2 else [Math(part.strip())] for index, part in enumerate(parts) if part.strip()), " "
    )


def value(text: str) -> Words:
    """A value of a counterexample, such as `-1/2`, `[[1, 0], [0, 1]]` or a law in words."""
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text) if " with " not in text else text
    if found := re.fullmatch(r"\[\[([^a-z]*?(?:cdot[^a-z]*?)*)\]\]", text):
        rows = (row.replace(",", " &") for row in found[1].split("], ["))
        return [Math("\\begin{pmatrix} " + " \\\\ ".join(rows) + " \\end{pmatrix}")]
    return phrase(text)


def assignment(name: str, text: str) -> Words:
    words, of, symbol = name.rpartition(" of ")
    if of:
        return [f"the {words}{of}", Math(symbol), f" being {text}"]
    shown = value(text)
    return (
        [Math(f"{name} = {shown[0].latex}")]
        if len(shown) == 1 and isinstance(shown[0], Math)
        else [Math(name), " = ", *shown]
    )


def counterexample(example: Counterexample) -> Words:
    values = [assignment(name, text) for name, text in example.values]
    start: Words = ["With ", *joined(values, ", "), ", the"] if values else ["The"]
    return [*start, " left side is ", *value(example.left), " and the right side is ", *value(example.right), "."]


def failure(result: Result) -> Words:
    if result.counterexample:
        return counterexample(result.counterexample)
    return prose(result.reason[:1].upper() + result.reason[1:].rstrip(".") + ".")


def verdict(*results: Result) -> Words:
    """How the weakest of some claims holds, with all that they rest on."""
    weakest = max(results, key=lambda result: list(VERDICTS).index(result.verdict))
    parts: list[Words] = [[VERDICTS[weakest.verdict]]]
    if weakest.verdict is Verdict.TESTED and weakest.trials:
        parts[0].append(f" (trials: {describe_trials(replace(weakest.trials, sizes=()))})")
    provided = [condition for result in results for condition in conditions(result)]
    cited = [theorem for result in results if result.proof for theorem in result.proof.cites]
    if provided:
        parts.append([", provided ", *joined(map(phrase, dict.fromkeys(provided)), " and ")])
    if cited:
        parts.append([" (cites: ", *joined(map(prose, dict.fromkeys(cited)), "; "), ")"])
    return joined(parts, "")


def names_in(claims: Sequence[Claim]) -> list[t.Symbol | t.Named]:
    goals = [goal for claim in claims for goal in claim.reading.goals]
    relations = [relation for goal in goals for relation in (goal.relation, *goal.assumptions)]
    return vocabulary(relations, [function for claim in claims for function in claim.definitions])


def clause(name: t.Symbol | t.Named) -> str:
    if len(text := describe(name)) > LONGEST_DEFINITION:
        return f"${latex(name)}$ is too long to print"
    return re.sub(r"\$ is (?=full|orthonormal)", "$ has ", text)


def setting(claims: Sequence[Claim]) -> Iterator[Paragraph]:
    """What is known of each name in these claims. Names of which only the same set is known share a clause."""
    subjects: dict[str, list[str]] = {}
    for name in names_in(claims):
        if name != t.size_symbol(name.name):
            text = clause(name)
            plain = re.fullmatch(r"\$([^$]*?)( \\in \\mathbb[^$]*\$)", text) if isinstance(name, t.Symbol) else None
            subjects.setdefault(plain[2] if plain else text, []).extend([plain[1]] if plain else [])
    clauses = [prose(f"${', '.join(names)}{rest}" if names else rest) for rest, names in subjects.items()]
    if clauses:
        inferred = any(claim.reading.inferred for claim in claims)
        yield Paragraph(
            "Setting, partly inferred" if inferred else "Setting", [*joined(clauses, "; "), "."], small=True
        )


def assuming(assumptions: Sequence[t.Relation]) -> Words:
    return ["Assume ", *joined(([Math(latex(a))] for a in assumptions), " and "), "."] if assumptions else []


def result_blocks(result: Result) -> list[Block]:
    said = [*verdict(result), "."] if result.verdict.holds else failure(result)
    steps = (Paragraph("", prose(step)) for step in (result.proof.steps if result.proof else ()))
    return [Display([as_written(result.statement, None)]), Paragraph(result.verdict.capitalize(), said), *steps]
