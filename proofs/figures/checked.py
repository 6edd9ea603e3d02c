"""The formulas that the figures draw. Each is taken from its proof script and checked; none is typed again."""

from functools import cache
from pathlib import Path
from typing import Any

from derive import Statement, Term, check, claims_of


@cache
def claims(script: str) -> dict[str, list[Statement]]:
    return claims_of(Path(__file__).parent.parent / script)


@cache
def right_side(script: str, id: str, step: int = -1) -> Term:
    statement = claims(script)[id][step]
    if not (result := check(statement)):
        raise SystemExit(f"{id} does not hold, so it is not drawn:\n{result!r}")
    return statement.right


def value(formula: Term, **values: Any) -> float:
    """The formula at the values of its names, spelled in letters alone: `theta` for θ*, and `lam` for λ."""
    spelled = {"".join(filter(str.isalpha, str(name))).replace("lambda", "lam"): name for name in formula.names}
    return float(formula.mpmath({spelled[key]: values[key] for key in values if key in spelled}, digits=15))


def parameters(law: Term, **values: Any) -> list[float]:
    return [value(Term(parameter), **values) for parameter in law.expr.children]
