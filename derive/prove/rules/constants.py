"""Balls around values that depend on no name, such as log 2 or exp(π√163)."""

from flint import arb, ctx

from derive.prove.kernel.scalars import Scalar
from derive.prove.kernel.words import Atom, Ring
from derive.tree import Function

BITS = 512
_FUNCTIONS = {
    "exp": arb.exp,
    "log": lambda x: abs(x).log(),
    "sin": arb.sin,
    "cos": arb.cos,
    "gamma": arb.gamma,
    "digamma": arb.digamma,
    Function.ERF: arb.erf,
    Function.ARCTAN: arb.atan,
    Function.ARCSIN: arb.asin,
}


def enclosure(ring: Ring, value: Scalar) -> arb | None:
    with ctx.workprec(BITS):
        ball = _of_scalar(ring, value)
    return ball if ball.is_finite() else None


def _of_scalar(ring: Ring, value: Scalar) -> arb:
    """Not a number, if some atom is not a known constant."""
    balls = {code: _of_atom(ring, ring.atoms[code]) for code in value.atoms}
    total = arb(0)
    for coefficient, term in value.terms():
        part = arb(coefficient)
        for code, count in term:
            part *= balls[code] ** count
        total += part
    return total / _of_scalar(ring, Scalar(value.bottom)) if value.bottom else total


def _of_atom(ring: Ring, atom: Atom) -> arb:
    if atom.kind == "pi":
        return arb.pi()
    function = _FUNCTIONS.get(str(atom.label) if atom.kind == "call" else atom.kind)
    balls = [_of_scalar(ring, part.scalar) for part in atom.arguments] if function or atom.kind == "power" else []
    if not balls or not all(ball.is_finite() for ball in balls):
        return arb("nan")
    return function(balls[0]) if function else balls[0] ** balls[1]
