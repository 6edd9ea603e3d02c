from derive.decide import decide
from derive.model.results import Options
from derive.read import read_formula, read_text
from derive.run.checking import decided


def outcome(result):
    return "holds" if result.verdict.holds else result.verdict.value


def results_of(transcript):
    return [decided(claim, Options(fixes=False), decide).result for claim in transcript.claims]


def formula_outcomes(formula, declarations):
    return [outcome(result) for result in results_of(read_formula(formula, declarations))]


def page(text, name="notes.md"):
    return read_text(text, name)


def page_outcomes(text, name="notes.md"):
    return [outcome(result) for result in results_of(page(text, name))]


def roles(text, name="notes.md"):
    return [statement.role.value for statement in page(text, name).context]
