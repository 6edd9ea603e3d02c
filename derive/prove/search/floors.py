"""Guessing lines that lie below a rational function, from its values at zero and at its stationary points."""

from derive.prove.kernel.scalars import ZERO, Scalar, factored


def _values(function: Scalar, atom: int) -> list[Scalar]:
    lines = [factor.linear_in(atom) for factor, count in factored(function.partial(atom))[1] if count > 0]
    points = [-line[1] / line[0] for line in lines if line] + [ZERO]
    return [function.at({atom: point}) for point in points if function.denominator.at({atom: point})]


def guessed_floors(function: Scalar, atom: int) -> list[Scalar]:
    variable = Scalar.atom(atom)
    floors = [ZERO, *_values(function, atom)]
    if function.denominator.at({atom: ZERO}):
        start = function.at({atom: ZERO})
        floors += [start + slope * variable for slope in _values((function - start) / variable, atom)]
    return list(dict.fromkeys(floors))
