"""From a normal form back to a tree."""

from fractions import Fraction
from itertools import groupby

from flint import fmpq

from derive import tree
from derive.prove.kernel.scalars import ONE, ZERO, Scalar, factored
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.definite import primitive
from derive.prove.rules.linear import bound_by
from derive.prove.rules.signs import NEGATIVE, POSITIVE
from derive.prove.rules.world import World
from derive.tree import Expr, Function, LawKind, Operation, Operator, Property, Symbol

_OPERATORS = {
    "determinant": Operator.DETERMINANT,
    "largest": Operator.LARGEST_EIGENVALUE,
    "smallest": Operator.SMALLEST_EIGENVALUE,
    "rank": Operator.RANK,
    "pseudoinverse": Operator.PSEUDOINVERSE,
    "vec": Operator.VEC,
    "kronecker": Operator.KRONECKER,
}
_INDICES = "ijklpqrs"


def _number(value: fmpq) -> Expr:
    size: Expr = tree.number(abs(int(value.p)))
    size = size if value.q == 1 else tree.Quotient(size, tree.number(int(value.q)))
    return tree.Negation(size) if value < 0 else size


def _raised(base: Expr, count: int) -> Expr:
    if isinstance(base, tree.Power) and tree.constant_value(base.exponent) == Fraction(-1):
        base, count = base.base, -count
    return base if count == 1 else tree.Power(base, _number(fmpq(count)))


def _signed_sum(terms: list[tuple[bool, Expr]]) -> Expr:
    return tree.add(
        *[tree.Negation(term) if negative else term for negative, term in sorted(terms, key=lambda t: t[0])]
    )


def _product(factors: list[Expr]) -> Expr:
    return tree.multiply(*factors) if factors else tree.number(1)


class Writer:
    def __init__(self, world: World) -> None:
        self.world = world
        self.done: dict[int, Expr] = {}

    def matrix(self, value: Matrix) -> Expr:
        if not value:
            return tree.zero(value.shape)
        if value.is_scalar:
            return self.scalar(value.scalar)
        content, rest = primitive(value)
        if len(value.terms) > 1 and content.constant is None:
            if self.world.signs.of(content) == NEGATIVE:
                content, rest = -content, -rest
            return _signed_sum([self._scaled(content, self.matrix(rest))])
        words = sorted(value.terms, key=lambda word: (not word, len(word)))
        whole = [self.word(word) if word else tree.Identity(value.shape.rows) for word in words]
        return _signed_sum([self._scaled(value.terms[word], body) for word, body in zip(words, whole, strict=True)])

    def word(self, word: str) -> Expr:
        factors = []
        for letter, run in groupby(word):
            atom = self.world.letters[letter]
            factors.append(
                _raised(self.atom(atom) if letter == atom.letter else tree.Transpose(self.atom(atom)), len(list(run)))
            )
        return _product(factors)

    def scalar(self, value: Scalar) -> Expr:
        return _signed_sum([self._scaled(value, None)]) if value else tree.number(0)

    def _scaled(self, value: Scalar, body: Expr | None) -> tuple[bool, Expr]:
        """Whether the product is negated, and the product without its sign. Traces and sums follow the fraction."""
        number, factors = factored(value)
        above, below, after = list[Expr](), list[Expr](), list[Expr]()
        exponent = ZERO
        for factor, count in factors:
            if factor.is_term and (atom := self.world.atoms[factor.atoms[0]]).kind == "exp":
                exponent += atom.arguments[0].scalar * count
                continue
            signs, mixed = self.world.signs.of(factor), min(factor.top.values()) < 0
            if mixed and (not signs & POSITIVE or (signs & NEGATIVE and number < 0 and count % 2)):
                factor, number = -factor, -number if count % 2 else number
            written = _raised(self._polynomial(factor), abs(count))
            wide = any(
                self.world.atoms[code].kind not in ("symbol", "variable", "pi", "power") for code in factor.atoms
            )
            (below if count < 0 else after if wide else above).append(written)
        after += [tree.Call(Function.EXP, (self.scalar(exponent),))] if exponent else []
        above[:0] = [tree.number(abs(int(number.p)))] * (abs(number.p) != 1)
        below[:0] = [tree.number(int(number.q))] * (number.q != 1)
        front: list[Expr] = [tree.Quotient(_product(above), _product(below))] if below else above
        return number < 0, _product(front + after + ([] if body is None else [body]))

    def _polynomial(self, value: Scalar) -> Expr:
        terms = []
        for coefficient, term in sorted(value.terms(), key=lambda term: (not term[1], term[1])):
            factors = [_raised(self.atom(self.world.atoms[code]), count) for code, count in term]
            terms.append((coefficient < 0, _product([_number(abs(coefficient))] * (abs(coefficient) != 1) + factors)))
        return _signed_sum(terms)

    def atom(self, atom: Atom) -> Expr:
        if atom.code not in self.done:
            self.done[atom.code] = self._atom(atom)
        return self.done[atom.code]

    def _atom(self, atom: Atom) -> Expr:
        label = atom.label
        if atom.kind == "variable":
            return self._variable(atom)
        if atom.kind == "trace":
            word = str(label)
            return self.word(word) if self.world.shape_of(word).is_scalar else tree.trace(self.word(word))
        parts = tuple(map(self.matrix, atom.arguments))
        match atom.kind, label:
            case "symbol", Symbol():
                return tree.Member(label, parts[0]) if parts else label
            case "inverse", _:
                return tree.inverse(parts[0])
            case "root", fmpq():
                return tree.Power(parts[0], _number(label))
            case "iterate", _:
                return tree.Power(*parts)
            case "power", _:
                root = atom.arguments[1].scalar * 2 == ONE
                return tree.Call(Function.SQRT, parts[:1]) if root else tree.Power(*parts)
            case "log", _ if not self.world.is_positive(atom.arguments[0].scalar):
                return tree.Call(Function.LOG, (tree.Call(Function.ABS, parts),))
            case "exp" | "log" | "gamma" | "digamma" | "sin" | "cos", _:
                return tree.Call(Function(atom.kind), parts)
            case "call", Function():
                return tree.Call(label, parts)
            case "norm", tree.NormKind():
                return tree.Norm(parts[0], label)
            case "pi" | "infinity", _:
                return tree.PI if atom.kind == "pi" else tree.INFINITY
            case "ones", _:
                return tree.Filled(1, atom.shape)
            case "part", _:
                return self._part(atom)
            case "opaque", str():
                return tree.Opaque(label, parts, atom.shape)
            case "opaque", Expr():
                return tree.substitute(label, dict(zip(label.free, parts, strict=True)))
            case "unknown", Expr():
                return label
            case "optimum", tree.OptimumKind():
                return tree.Optimum(self._symbol(atom.arguments[0].atoms[0]), parts[1], label)
            case "mean" | "probability" | "sum" | "integral" | "product", _:
                return self._binder(atom, parts)
        return Operation(_OPERATORS[atom.kind], parts)

    def _part(self, atom: Atom) -> Expr:
        total, width = atom.shape
        offset = atom.arguments[0].scalar
        if width == tree.ONE:
            return tree.Entry(tree.Identity(total), None, self.scalar(offset + 1))
        before = tree.as_size(self._polynomial(offset)) if offset else tree.Size.of(0)
        assert before is not None
        pieces = [(before, tree.zero(tree.Shape(before, width))), (width, tree.Identity(width))]
        pieces.append((after := total - before - width, tree.zero(tree.Shape(after, width))))
        return tree.Blocks(tuple((piece,) for size, piece in pieces if size.terms))

    def _binder(self, atom: Atom, parts: tuple[Expr, ...]) -> Expr:
        bound = tuple(map(self._symbol, bound_by(self.world, atom)))
        if atom.kind == "mean":
            variable = atom.arguments[0].atoms[0]
            given = variable.label[2] if isinstance(variable.label, tuple) else ()
            observed = tuple(map(self.matrix, variable.arguments)) if given else ()
            return tree.Expectation(parts[1:], bound + given, given, observed)
        if atom.kind == "probability":
            return tree.Probability((tree.Relation(tree.Sign.AT_LEAST, parts[0], tree.number(0)),), bound)
        if atom.kind == "product":
            return tree.Fold(bound[0], parts[1], parts[2], parts[3], tree.FoldKind.PRODUCT)
        binder = tree.Fold if Property.INTEGER in bound[0].properties else tree.Integral
        return binder(bound[0], parts[1], parts[2], parts[3])

    def _symbol(self, variable: Atom) -> Symbol:
        assert isinstance(variable.label, tuple)
        name, number = variable.label[:2]
        if isinstance(name, Symbol):
            return name
        if name == "\\mu":
            return Symbol(
                next(
                    letter
                    for letter in (name, "\\nu", "\\omega", "s")
                    if all(letter != s.name for s in self.world.symbols) or letter == "s"
                )
            )
        taken = {symbol.name for symbol in self.world.symbols}
        integer = variable.code in self.world.integers
        names = [letter for letter in (_INDICES if integer else "xtuvwsrz") if letter not in taken] or ["\\xi"]
        level = max(number, 1) - 1
        properties = Property.INTEGER if integer else Property.NONE
        return Symbol(names[level % len(names)], variable.shape, properties, copy=level // len(names))

    def _variable(self, atom: Atom) -> Expr:
        symbol = self._symbol(atom)
        noise = self.world.noises.get(atom.code)
        if noise and noise.kind is LawKind.NORMAL:
            # A Gaussian variable is the symbol less its mean.
            law = symbol.law.law if isinstance(symbol.law, tree.Rows) else symbol.law
            assert isinstance(law, tree.Law)
            if tree.bare(mean := law.parameters[0]) != tree.zero(mean.shape):
                if isinstance(symbol.law, tree.Rows):
                    mean = tree.multiply(tree.Filled(1, tree.shape(symbol.law.count)), tree.Transpose(mean))
                return tree.subtract(symbol, mean)
        return symbol
