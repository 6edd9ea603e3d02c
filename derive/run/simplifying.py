"""Derives one closed form, within the same limits as a claim."""

from collections.abc import Sequence
from dataclasses import replace

from derive.model.results import Result, Verdict
from derive.model.source import Place
from derive.printing import latex
from derive.read import read_expression
from derive.run.pool import Failure, Limits, Pool
from derive.simplify import simplify
from derive.tree import ShapeError

PLACE = Place("-e", 1)


def closed_form(expression: str, declarations: Sequence[str], limits: Limits) -> tuple[str | None, Result]:
    """The form as LaTeX with the result of checking it, or None with the reason."""
    try:
        expr, assumptions = read_expression(expression, declarations)
    except ShapeError as misfit:
        return None, Result(PLACE, expression, Verdict.ILL_FORMED, str(misfit))

    def serve(_: None) -> tuple[str | None, Result]:
        form, result = simplify(expr, assumptions)
        return None if form is None else latex(form), replace(result, place=PLACE)

    with Pool(serve, limits) as pool:
        [(_, answer)] = pool.answers([None])
    if isinstance(answer, Failure):
        return None, Result(PLACE, expression, Verdict.UNDECIDED, answer.reason)
    return answer
