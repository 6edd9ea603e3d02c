"""Writes scalars, and sums of scaled terms: as a fraction of factors, or split where that is shorter."""

from collections.abc import Iterator, Sequence
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq

from derive import tree as t
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom
from derive.prove.rules.signs import ANY, NEGATIVE, POSITIVE
from derive.simplify.cost import PLUS, cost
from derive.simplify.pieces import Piece
from derive.tree import Expr, Function
lazy from derive.simplify.composer import Composer

MAX_SPLIT_TERMS = 12
HALF = Scalar.of(fmpq(1, 2))


class Term(NamedTuple):
    factor: Scalar
    body: Expr | None = None


def raised(base: Expr, count: int) -> Expr:
    if isinstance(base, t.Power) and (inner := t.constant_value(base.exponent)) is not None and inner.denominator == 1:
        base, count = base.base, count * int(inner)
    return base if count == 1 else t.Power(base, t.number(count))


def common_factor(values: Sequence[Scalar]) -> Scalar:
    """The greatest factor that all have above the line, over the least that clears their denominators."""
    numbers, parts = zip(*map(factored, values), strict=True)
    common = Scalar.of(fmpq(gcd(*(int(n.p) for n in numbers)), lcm(*(int(n.q) for n in numbers))))
    for factor in dict.fromkeys(factor for part in parts for factor, _ in part):
        common *= factor ** min(dict(part).get(factor, 0) for part in parts)
    return common


def divided(terms: Sequence[Term], scale: Scalar) -> list[Term]:
    return [Term(factor / scale, body) for factor, body in terms]


def _product(factors: Sequence[Expr]) -> Expr:
    return t.multiply(*factors) if factors else t.number(1)


def _sum(terms: Sequence[Expr]) -> Expr:
    spread = [part for term in terms for part in (term.terms if isinstance(term, t.Sum) else (term,))]
    one_first = any(isinstance(node, t.Call) or node == t.E for term in spread for node in t.walk(term))

    def place(term: Expr) -> tuple[bool, bool]:
        return isinstance(term, t.Negation), (t.constant_value(term) is not None) != one_first

    return t.add(*sorted(spread, key=place))


def _divides_denominator(divisor: Scalar, value: Scalar) -> bool:
    if (number := divisor.constant) is not None:
        return factored(value)[0].q % number.p == 0
    return not divisor.denominator.atoms and not (value.denominator / divisor).denominator.atoms


def _base(node: Expr) -> Expr:
    return node.base if isinstance(node, t.Power) else node


def _is_plain(node: Expr) -> bool:
    """Whether it reads well on a fraction's bar."""
    if isinstance(node, t.Symbol | t.Named):
        return True
    tall = isinstance(node, t.Quotient | t.Binder | t.Average | t.Operation) or not node.shape.is_scalar
    return not tall and all(map(_is_plain, node.children))


class Scalars:
    def __init__(self, composer: Composer, names: Sequence[Piece]) -> None:
        self.composer, self.world = composer, composer.world
        self.done: dict[Scalar, Expr] = {}
        self.solutions = [solution for name in names if (solution := self._solved(name))]

    def _solved(self, name: Piece) -> tuple[int, Scalar] | None:
        """An atom of a scalar piece in terms of the piece, such as eᵗ = s / (1 - s) for a sigmoid s."""
        value, stand_in = name.value.scalar, self.composer.stand_in(name)
        if (signs := self.world.signs.of(value)) != ANY:
            self.world.signs.declare(stand_in.code, signs)
        equation = (stand_in.value.scalar - value).numerator
        lines = [
            (code, line)
            for code in reversed(value.atoms)
            if self.world.atoms[code].kind != "symbol" or isinstance(name.written, t.Named)
            if (line := equation.linear_in(code))
        ]
        lines.sort(key=lambda found: (self.world.atoms[found[0]].kind == "symbol", len(found[1][0].atoms)))
        return next(((code, -intercept / slope) for code, (slope, intercept) in lines), None)

    def written(self, value: Scalar) -> Expr:
        self.world.spend(len(value.top))
        if not value:
            return t.number(0)
        if value not in self.done:
            # The plainest form stands in, should the search come back to this value.
            self.done[value] = self._expanded(value)
            expanded = [] if value.bottom else [self.done[value]]
            self.done[value] = min([*self._named(value), *expanded, *self._forms(value)], key=cost)
        return self.done[value]

    def _named(self, value: Scalar) -> Iterator[Expr]:
        for code, solution in self.solutions:
            if code in value.atoms and self.composer.has_time:
                named = value.at({code: solution})
                if self.world.is_nonzero(named.denominator):
                    yield self.written(named)

    def _expanded(self, value: Scalar) -> Expr:
        if value.bottom:
            return t.Quotient(self._expanded(value.numerator), self._expanded(value.denominator))
        terms = sorted(value.top.items(), key=lambda term: (not term[0], Scalar({term[0]: term[1]}).atoms))
        return _sum([self.scaled(Term(Scalar({monomial: number}))) for monomial, number in terms])

    def _forms(self, value: Scalar) -> Iterator[Expr]:
        number, factors = factored(value)
        if len(factors) != 1 or factors[0][1] != 1 or abs(number) != 1 or value.is_term:
            yield self.scaled(Term(value))
        if not self.composer.has_time:
            return
        if any(words := self.composer.products.words(self.world.lift(value))) and (len(words) > 1 or value.is_term):
            yield self.summed(self.composer.products.terms(self.world.lift(value)))
        elif 1 < len(value.top) <= MAX_SPLIT_TERMS:
            for code in value.atoms:
                groups = value.collected([code])
                if len(groups) > 1 and (rest := groups[min(groups)] * Scalar({min(groups): fmpq(1)})):
                    yield _sum([self.written(rest), self.written(value - rest)])

    def summed(self, terms: Sequence[Term]) -> Expr:
        """With the common factor in front, if that is shorter."""
        choices = [self.added(terms)]
        if len(terms) > 1 and (common := common_factor([term.factor for term in terms])) != ONE:
            inner = self.added(divided(terms, common))
            choices.append(self.scaled(Term(common, inner)))
        return min(choices, key=cost)

    def added(self, terms: Sequence[Term]) -> Expr:
        return _sum([self.written(term.factor) if term.body is None else self._weighted(term) for term in terms])

    def _weighted(self, term: Term) -> Expr:
        choices = [self.scaled(term)]
        if term.body is not None and term.factor.constant is None and not term.factor.is_term:
            factor = self.written(term.factor)
            sign = isinstance(factor, t.Negation)
            product = t.multiply(factor.operand if isinstance(factor, t.Negation) else factor, term.body)
            choices.append(t.Negation(product) if sign else product)
        return min(choices, key=cost)

    def scaled(self, term: Term) -> Expr:
        """A fraction of irreducible factors, then those that are too tall for it, then the body."""
        number, factors = factored(self._roots_below(term.factor))
        above, below, after = list[Expr](), list[Expr](), list[Expr]()
        exponent, radicands = ZERO, [ONE, ONE]
        for factor, count in factors:
            atom = self.world.atoms[factor.atoms[0]] if factor.is_term else None
            if atom and atom.kind == "exp":
                exponent += atom.arguments[0].scalar * count
            elif atom and self._is_root(atom) and abs(count) == 1:
                radicands[count < 0] *= atom.arguments[0].scalar
            else:
                scale = self._scale(factor, number < 0 and count % 2 == 1)
                number /= scale**count
                written = raised(self.composer.atom(atom) if atom else self.written(factor * scale), abs(count))
                (below if count < 0 else above if _is_plain(written) else after).append(written)
        if radicands[0] != ONE:
            (above if radicands[1] == ONE else after).append(self.composer.root(radicands[0] / radicands[1]))
        elif radicands[1] != ONE:
            below.append(self.composer.root(radicands[1]))
        after += [self._exp(exponent)] if exponent else []
        after += [term.body] if term.body is not None else []
        if not all(isinstance(_base(part), t.Symbol | t.Call) and _is_plain(part) for part in below):
            above += [part for part in after if part.shape.is_scalar]
            after = [part for part in after if not part.shape.is_scalar]
        above.sort(key=lambda part: isinstance(_base(part), t.Sum))
        above[:0] = [t.number(abs(int(number.p)))] * (abs(number.p) != 1)
        below[:0] = [t.number(int(number.q))] * (number.q != 1)
        front: list[Expr] = [t.Quotient(_product(above), _product(below))] if below else above
        product = _product(front + after)
        return t.Negation(product) if number < 0 else product

    def _roots_below(self, value: Scalar) -> Scalar:
        """The normal form of 1/√x is √x/x."""
        for code in value.atoms:
            atom = self.world.atoms[code]
            if atom.kind == "power" and atom.arguments[1].scalar == HALF:
                square = atom.arguments[0].scalar
                while _divides_denominator(square, value):
                    value = value * square / Scalar.atom(code, 2)
        return value

    def _is_root(self, atom: Atom) -> bool:
        """A square root that is not a norm or an absolute value."""
        if atom.kind != "power" or atom.arguments[1].scalar != HALF:
            return False
        written = self.composer.atom(atom)
        return isinstance(written, t.Call) and written.function is Function.SQRT

    def _scale(self, factor: Scalar, absorb_minus: bool) -> fmpq:
        """What gives a factor whole coefficients and its usual sign."""
        scale = fmpq(lcm(*(int(number.q) for number in factor.top.values())))
        signs, mixed = self.world.signs.of(factor), min(factor.top.values()) < 0
        return -scale if mixed and (not signs & POSITIVE or (signs & NEGATIVE and absorb_minus)) else scale

    def _exp(self, exponent: Scalar) -> Expr:
        written = self.written(exponent)
        if not exponent.bottom and cost(expanded := self._expanded(exponent)) < cost(written) + PLUS:
            written = expanded
        return t.Power(t.E, written) if _is_plain(written) else t.Call(Function.EXP, (written,))
