"""Whatever is printed reads back as the same expression, up to the grouping of sums and products."""

import random as seeded
import re
from fractions import Fraction

import pytest

from derive import *  # noqa: F403
from derive import tree as t
from derive.api.loading import bundled_scripts, load_scripts
from derive.printing import declarations, latex
from derive.read import read_expression

# ruff: noqa: F405

n, d = sizes("n", "d")
a, b, i = scalar("a"), scalar(r"\sigma_0", "positive"), scalar("i", "integer")
x, star = vector("x", d), vector(r"\theta_*", d)
A, S, X = matrix("A", d, d), matrix(r"\hat\Sigma", d, d, "positive definite"), matrix("X", n, d)
u, w = random("u", Normal(0, S)), random("w", Moments(a, b**2))
f, G = function("f", x, norm(A @ x) ** 2), define("G", X.T @ X)

LEAVES = {
    "s": [a, b, n, w, pi, *map(term, (2, -3, 0.125, 0.07, Fraction(-2, 3)))],
    "v": [x, star, u, ones(d)],
    "m": [A, S, G, I(d)],
}
# For each kind (scalar, vector, matrix): the kinds of the operands, and how they combine.
RULES = {
    "s": [
        *[("ss", rule) for rule in (Term.__add__, Term.__sub__, Term.__mul__, Term.__truediv__, Term.__pow__, choose)],
        *[("s", rule) for rule in (Term.__neg__, abs, exp, log, sqrt, sin, factorial, gamma_function)],
        ("s", lambda s: E(s * w)),
        ("s", lambda s: Var(s + w)),
        *[("m", rule) for rule in (tr, det, rank, norm, lambda_max, lambda m: norm(m, kind="frobenius") ** 2)],
        *[("v", rule) for rule in (norm, f, lambda v: v[1], lambda v: norm(v, kind="1"), lambda v: E(v.T @ u))],
        ("vv", inner),
        ("vv", lambda v, z: v.T @ z),
        ("vm", lambda v, m: norm(v, m) ** 2),
        ("m", lambda m: m[1, d]),
        ("vs", lambda v, s: summation(v[i] * s, i, 1, d)),
        ("v", lambda v: product(v[i] + 1, i, 1, d)),
        ("s", lambda s: limit(s * a, a, 0, side=1)),
        ("s", lambda s: integral(s * a, a, 0, infinity)),
        ("s", lambda s: grad(s * a, a)),
        ("s", lambda s: minimum(s + f(x), x)),
        ("s", lambda s: Pr(w >= s)),
        ("s", lambda s: E(s * w, given=u)),
        ("s", lambda s: E(s * w * u[1], over=w)),
        ("mm", lambda m, k: tr(kron(m, k))),
    ],
    "v": [
        *[("vv", rule) for rule in (Term.__add__, Term.__sub__, hadamard)],
        *[("v", rule) for rule in (Term.__neg__, lambda v: E(w * v), lambda v: grad(f(x), x, at=v))],
        ("mv", Term.__matmul__),
        ("sv", Term.__mul__),
        ("vs", Term.__mul__),
        ("vs", Term.__truediv__),
        ("m", lambda m: m[:, 1]),
        ("s", lambda s: grad(s * f(x), x)),
        ("s", lambda s: argmin(s + f(x), x)),
    ],
    "m": [
        *[("mm", rule) for rule in (Term.__add__, Term.__sub__, Term.__matmul__, hadamard)],
        *[("m", rule) for rule in (Term.__neg__, pinv, lambda m: m.T, lambda m: m**-1, lambda m: m ** (1 / 2))],
        ("sm", Term.__mul__),
        ("vv", lambda v, z: v @ z.T),
        ("vv", lambda v, z: Cov(v + u, z)),
        ("v", diag),
        ("s", lambda s: hessian(s * f(x), x)),
    ],
}


def generated(kind, depth, rng):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES[kind])
    operands, rule = rng.choice(RULES[kind])
    return rule(*(generated(operand, depth - 1, rng) for operand in operands))


def outline(e):
    """The tree without what printing may change: grouping, where a sign stands, and how a number is spelled."""
    match e:
        case t.Named():
            return outline(e.body)
        case _ if (value := t.constant_value(e)) is not None:
            return signed(value < 0, abs(value))
        case t.Symbol():
            return re.sub("[{} ]", "", e.name), e.shape
        case t.Negation(operand):
            return signed(True, outline(operand))
        case t.Sum(terms):
            return "+", *spliced("+", map(outline, terms))
        case t.Product(parts):
            signs, factors = zip(*(unsigned(outline(factor)) for factor in parts), strict=True)
            return signed(sum(signs) % 2, ("*", *spliced("*", factors)))
        case t.Quotient(numerator, denominator):
            negative, top = unsigned(outline(numerator))
            return signed(negative, ("/", top, outline(denominator)))
        case t.Entry(matrix, row) if matrix.shape.is_column:
            return "entry", outline(matrix), row and outline(row)
        case t.Average():
            return type(e), outline(e.operands), frozenset(map(outline, e.over)), outline(e.given), outline(e.observed)
        case t.Expr():
            return type(e), *map(outline, e.parts)
    return tuple(map(outline, e)) if type(e) is tuple else e


def unsigned(part):
    return (True, part[1]) if isinstance(part, tuple) and part[0] == "-" else (False, part)


def signed(negative, part):
    already, magnitude = unsigned(part)
    return ("-", magnitude) if bool(negative) != already else magnitude


def spliced(head, parts):
    return [item for part in parts for item in (part[1:] if isinstance(part, tuple) and part[0] == head else [part])]


def read_back(expression, functions):
    return read_expression(latex(expression), declarations([expression], functions))[0]


@pytest.mark.parametrize("seed", range(10))
def test_random_expressions_read_back(seed):
    rng = seeded.Random(seed)
    for _ in range(40):
        expression = generated(rng.choice("ssvm"), 3, rng).expr
        assert outline(read_back(expression, [f.expr])) == outline(expression), latex(expression)


def test_the_bundled_claims_read_back():
    claims = [claim for claim in load_scripts(bundled_scripts()[:-1]).transcript.claims if claim.reading.goals]
    assert len(claims) > 150
    for claim in claims:
        relation = claim.reading.goals[0].relation
        assert outline(read_back(relation, claim.definitions)) == outline(relation), claim.statement


def test_the_outline_tells_apart_what_brackets_do():
    pairs = [(a - (b + a), a - b + a), (A @ S, S @ A), (tr(A) ** -1, tr(A**-1)), ((-a) ** 2, -(a**2))]
    assert all(outline(one.expr) != outline(other.expr) for one, other in pairs)
