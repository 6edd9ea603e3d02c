"""Derives one closed form, within the same limits as a claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.model.results import Result, Verdict
from derive.model.source import InputError, Place
from derive.printing import latex
from derive.read import read_expression
from derive.run.pool import Failure, Limits, Pool
from derive.simplify import simplify
from derive.tree import Named, ShapeError

PLACE = Place("-e", 1)


def _defined_names(declarations: Sequence[str]) -> Iterator[Named]:
    """Whoever defines a matrix or a number expects to see it in the answer, even if the question does not use it."""
    for head, sign, _ in (text.strip().removeprefix("let ").partition(":=") for text in declarations):
        with suppress(InputError, ShapeError):
            if sign and isinstance(name := read_expression(head, declarations)[0], Named) and not name.arguments:
                yield name


def closed_form(expression: str, declarations: Sequence[str], limits: Limits) -> tuple[str | None, Result]:
    """The form as LaTeX with the result of checking it, or None with the reason."""
    try:
        expr, assumptions = read_expression(expression, declarations)
    except ShapeError as misfit:
        return None, Result(PLACE, expression, Verdict.ILL_FORMED, str(misfit))

    def serve(_: None) -> tuple[str | None, Result]:
        form, result = simplify(expr, assumptions, list(_defined_names(declarations)))
        return None if form is None else latex(form), replace(result, place=PLACE)

    with Pool(serve, limits) as pool:
        [(_, answer)] = pool.answers([None])
    if isinstance(answer, Failure):
        return None, Result(PLACE, expression, Verdict.UNDECIDED, answer.reason)
    return answer
