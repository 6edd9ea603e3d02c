"""Reports built by hand, so that formats are tested apart from the checker."""

from derive.model.claims import Role, Statement, Transcript
from derive.model.results import Counterexample, Fix, Proof, Result, Trials, Verdict
from derive.model.source import Edit, Note, Place, Source
from derive.report import Finding, Report

TEXT = r"""\[ W := Z^\top Z \]
\[ \mathbb{E}[W^{-1}] = \frac{1}{n-d+1} I \]
\[ \operatorname{tr}(AB) = \operatorname{tr}(BA) \]
\[ \mathbb{E}[\operatorname{tr} W^{-1}] = \frac{d}{n-d-1} \]
\[ V^\top = V \]
\[ \Gamma(x + 1) = x \Gamma(x) \]
"""


def span_of(source, text):
    start = source.text.index(text)
    return start, start + len(text)


def finding(source, statement, verdict, reason="because", **fields):
    span = span_of(source, statement)
    place = source.place(source.text.index("=", span[0]))
    return Finding(Result(place, statement, Verdict(verdict), reason, span=span, **fields), source)


def replacing(source, statement, old, new):
    start = span_of(source, statement)[0] + statement.index(old)
    edit = Edit(start, start + len(old), new)
    return Fix(statement.replace(old, new, 1), Verdict.PROVED, f"write {new} for {old}", (edit,))


def sample_report(**style):
    source = Source("notes.tex", TEXT)
    wrong = r"\mathbb{E}[W^{-1}] = \frac{1}{n-d+1} I"
    findings = [
        finding(
            source,
            wrong,
            "refuted",
            "the sides differ",
            read_as=wrong,
            fault=span_of(source, "n-d+1"),
            counterexample=Counterexample((("n", "5"), ("d", "2")), "[[1/2, 0], [0, 1/2]]", "[[1/4, 0], [0, 1/4]]"),
            fixes=(replacing(source, wrong, "+", "-"),),
        ),
        finding(
            source, r"\operatorname{tr}(AB) = \operatorname{tr}(BA)", "proved", proof=Proof(steps=("Rotate $AB$.",))
        ),
        finding(
            source,
            r"\mathbb{E}[\operatorname{tr} W^{-1}] = \frac{d}{n-d-1}",
            "proved",
            proof=Proof(cites=("inverse-Wishart mean",), conditions=("n > d + 1",)),
        ),
        finding(source, r"V^\top = V", "undecided", "V is not declared", needs=("declare V",)),
        finding(source, r"\Gamma(x + 1) = x \Gamma(x)", "tested", trials=Trials(40, digits=50)),
    ]
    transcript = Transcript(
        context=[Statement(Place("notes.tex", 1, 6), Role.DEFINITION, r"W := Z^\top Z")],
        notes=[Note(Place("notes.tex", 1), "macros.tex was not found")],
        displays=7,
        displays_read=6,
    )
    return Report(findings, transcript, **style)


def report_saying(text):
    """A report with the text wherever a user's words can reach."""
    source = Source(text, f"{text} = {text}\n")
    place = Place(text, 1)
    result = Result(
        place,
        text,
        Verdict.REFUTED,
        text,
        read_as=rf"\text{{{text}}} \href{{{text}}}{{x}} \style{{{text}}}{{y}} \color{{{text}}} z",
        span=(0, len(source.text) - 1),
        counterexample=Counterexample(((text, text),), f"[[{text}]]", f"${text}$"),
        proof=Proof((text,), (text,), (text,), (f"${text}$",)),
        needs=(text,),
        fixes=(Fix(text + " x", Verdict.PROVED, text),),
        id=text,
    )
    undecided = Result(place, text, Verdict.UNDECIDED, text, needs=(text,))
    transcript = Transcript(context=[Statement(place, Role.PREMISE, text)], notes=[Note(place, text)])
    return Report([Finding(result, source), Finding(undecided)], transcript, verbose=True)
