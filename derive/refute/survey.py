"""What the form of a claim says about where it could fail."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from derive.tree import (
    SCALAR,
    Average,
    Call,
    Constant,
    Derivative,
    Expr,
    Fold,
    FoldKind,
    Integral,
    Law,
    Limit,
    Named,
    Norm,
    NormKind,
    Number,
    Opaque,
    Operation,
    Operator,
    Optimum,
    Power,
    Probability,
    Product,
    Relation,
    Sign,
    Sum,
    Symbol,
    bare,
    constant_value,
    walk,
)

_KINKED = (Operator.RANK, Operator.PSEUDOINVERSE, Operator.LARGEST_EIGENVALUE, Operator.SMALLEST_EIGENVALUE)
_MANY = 10**6
LARGEST_REVEALING_SIZE = 12


class Spelling(NamedTuple):
    """Bounds on an expression multiplied out: the matrix factors in its longest term, and its number of terms."""

    degree: int
    terms: int


class Survey:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = relations
        self.nodes = list(dict.fromkeys(node for relation in relations for node in walk(relation)))
        self.kinds = {type(node) for node in self.nodes}

    @property
    def opaque(self) -> Opaque | None:
        return next(node for node in self.nodes if isinstance(node, Opaque)) if Opaque in self.kinds else None

    @cached_property
    def optimises_unknown(self) -> bool:
        """The function that stands in for an unknown one has no optimum worth searching for."""
        optima = [node for node in self.nodes if isinstance(node, Optimum)] if Opaque in self.kinds else []
        return any(isinstance(part, Opaque) for node in optima for part in walk(node.body))

    @cached_property
    def involves_chance(self) -> bool:
        return any(issubclass(kind, Law | Average) for kind in self.kinds)

    @cached_property
    def analytic(self) -> bool:
        """Whether a side needs quadrature, a series or sampling, so that one point may cost milliseconds."""
        if self.kinds & {Integral, Probability} or any(r.sign is Sign.DISTRIBUTED for r in self.relations):
            return True
        return any(isinstance(node, Fold) and isinstance(bare(node.high), Constant) for node in self.nodes)

    @cached_property
    def costly(self) -> bool:
        return self.analytic or any(issubclass(kind, Average) for kind in self.kinds)

    @cached_property
    def searching(self) -> bool:
        """Whether a numerical method may run long before it gives up."""
        return self.costly or bool(self.kinds & {Limit, Optimum})

    @cached_property
    def rational(self) -> bool:
        """Whether the sides are rational functions of the entries. Those that agree generically agree everywhere."""
        if self.kinds & {Call, Limit, Optimum, Integral, Probability, Opaque}:
            return False
        squared = {bare(node.base) for node in self.nodes if isinstance(node, Power) and _is_even(node.exponent)}
        for node in self.nodes:
            match node:
                case Norm(kind=kind) if node not in squared or not _is_quadratic(node.operand, kind):
                    return False
                case Operation(operator) if operator in _KINKED:
                    return False
                case Power(_, exponent) if (value := constant_value(exponent)) is None or value.denominator != 1:
                    return False
                case Fold(kind=FoldKind.MAX | FoldKind.MIN):
                    return False
        return not self.analytic

    @cached_property
    def constants(self) -> list[fmpq]:
        """The positive numbers that are written, other than 1, with powers such as 10^{-30} worked out."""
        found: dict[fmpq, None] = {}
        for node in self.nodes:
            value = constant_value(node)
            if isinstance(node, Power):
                base, exponent = constant_value(node.base), constant_value(node.exponent)
                if base and exponent and exponent.denominator == 1 and abs(exponent) <= 1000:
                    value = base ** int(exponent)
            if value and abs(value) != 1 and max(abs(value.numerator), value.denominator).bit_length() < 4000:
                found[fmpq(abs(value.numerator), value.denominator)] = None
        return list(found)[:24]

    @cached_property
    def spelling(self) -> Spelling:
        done: dict[Expr, Spelling] = {}

        def spell(node: Expr) -> Spelling:
            if node not in done:
                done[node] = _spelling(node, [] if isinstance(node, Symbol) else [spell(c) for c in node.children])
            return done[node]

        return _either(map(spell, self.relations))

    @property
    def revealing_size(self) -> int:
        """A size at which a false polynomial identity of this form no longer hides.

        What holds at size n alone follows from the Cayley-Hamilton theorem, so it has degree and terms to spare.
        """
        return min(self.spelling.degree + 1, self.spelling.terms + 3, LARGEST_REVEALING_SIZE)


def _is_even(exponent: Expr) -> bool:
    value = constant_value(exponent)
    return value is not None and value % 2 == 0


def _is_quadratic(operand: Expr, kind: NormKind) -> bool:
    return kind is NormKind.FROBENIUS or (kind is NormKind.TWO and operand.shape.is_vector)


def _either(parts: Iterable[Spelling]) -> Spelling:
    degrees, terms = zip(*parts, strict=True)
    return Spelling(max(degrees), min(sum(terms), _MANY))


def _spelling(node: Expr, parts: Sequence[Spelling]) -> Spelling:
    match node:
        case Symbol() | Number():
            return Spelling(int(node.shape != SCALAR), 1)
        case Named():
            return parts[-1]
        case Derivative():
            return Spelling(parts[1].degree, min(parts[1].terms * max(parts[1].degree, 1), _MANY))
        case Product() | Operation(Operator.KRONECKER | Operator.HADAMARD | Operator.INNER):
            terms = 1
            for part in parts:
                terms = min(terms * part.terms, _MANY)
            return Spelling(sum(part.degree for part in parts), terms)
        case Power(base, exponent):
            times = max(1, min(64, abs(round(constant_value(exponent) or 2))))
            degree = parts[0].degree // 2 if isinstance(bare(base), Norm) else parts[0].degree
            return Spelling(degree * times, min(parts[0].terms ** times, _MANY))
        case Norm():
            return Spelling(2 * parts[0].degree, min(parts[0].terms ** 2, _MANY))
        case Sum() | Relation():
            return _either(parts)
    return Spelling(max((p.degree for p in parts), default=0), max((p.terms for p in parts), default=1))
