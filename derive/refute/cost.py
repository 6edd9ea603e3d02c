"""The work of one evaluation, foreseen from the tree. A step is about a microsecond of a typical computer."""

from collections.abc import Mapping, Sequence

from derive.evaluate.folds import MAX_TERMS, varies_slowly
from derive.tree import (
    LOEWNER_ORDERS,
    Average,
    Binder,
    Call,
    Constant,
    Derivative,
    Expr,
    Fold,
    Integral,
    Limit,
    Norm,
    NormKind,
    Operation,
    Operator,
    Optimum,
    Power,
    Probability,
    Product,
    Relation,
    Shape,
    Stack,
    Symbol,
    as_size,
    bare,
    constant_value,
    size_symbol,
)
from numeric.balls import Balls

Sizes = Mapping[Symbol, int]
# No point that costs more is ever drawn.
MOST_STEPS = 2_400_000
USUAL_STEPS = 300_000
STEPS_PER_NODE = 6
STEPS_PER_EVALUATION = 50

_REPEATS: dict[type[Expr], int] = {Integral: 400, Limit: 15, Optimum: 15}
_SPECTRAL = (Operator.LARGEST_EIGENVALUE, Operator.SMALLEST_EIGENVALUE)
_ELIMINATING = (Operator.DETERMINANT, Operator.RANK, Operator.PSEUDOINVERSE)


class Meter:
    """Counts the work that evaluations really do, and holds each to a limit. Pass `arithmetic` as their `kind`."""

    def __init__(self) -> None:
        self.limit: float = USUAL_STEPS
        self._settled = 0.0
        self._running: tuple[Balls, int] | None = None

    @property
    def steps(self) -> float:
        running = self._running
        return self._settled + (0 if running is None else (running[1] - running[0].steps_left) * STEPS_PER_NODE)

    def charge(self, steps: float) -> None:
        self._settled += steps

    def arithmetic(self, digits: int, extra: int) -> Balls:
        budget = int(self.limit / STEPS_PER_NODE)
        self._settled = self.steps + STEPS_PER_EVALUATION
        self._running = Balls(digits, extra, budget), budget
        return self._running[0]

    def at_least(self, since: float, foreseen: float) -> None:
        """The evaluator counts a product of matrices as one step, however large they are."""
        self.charge(max(0.0, since + foreseen - self.steps))


class Cost:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self.uses: dict[tuple[Expr, tuple[Expr, ...]], None] = {}
        self.known: dict[tuple[int, ...], float] = {}
        pending: list[tuple[Expr, tuple[Expr, ...]]] = [(relation, ()) for relation in relations]
        while pending:
            node, around = pending.pop()
            # What does not mention a bound name is computed once, outside its binder.
            around = tuple(binder for binder in around if any(symbol in node.free for symbol in binder.bound))
            if (node, around) not in self.uses:
                self.uses[node, around] = None
                pending += [(child, (*around, node) if node.bound else around) for child in node.children]

    def at(self, sizes: Sizes) -> float:
        key = tuple(sizes.values())
        if key not in self.known:
            measure = _Measure(sizes)
            total = 30.0
            for node, around in self.uses:
                steps = measure.own(node)
                for binder in around:
                    steps *= measure.repeats(binder)
                total += steps
            self.known[key] = total
        return self.known[key]


class _Measure:
    def __init__(self, sizes: Sizes) -> None:
        self.sizes = {symbol: min(abs(value), 10**9) for symbol, value in sizes.items()}
        self.extents: dict[Shape, tuple[int, int]] = {}

    def extent(self, shape: Shape) -> tuple[int, int]:
        if shape not in self.extents:
            values = {letter: self.sizes.get(size_symbol(letter), 3) for size in shape for letter in size.letters}
            self.extents[shape] = max(shape.rows.at(values), 1), max(shape.columns.at(values), 1)
        return self.extents[shape]

    def entries(self, node: Expr) -> int:
        rows, columns = self.extent(node.shape)
        return rows * columns

    def whole(self, node: Expr) -> int:
        """About how large an integer expression is."""
        if (value := constant_value(node)) is not None:
            return min(int(abs(value)), 10**9)
        if (size := as_size(node)) is not None:
            return abs(size.at({letter: self.sizes.get(size_symbol(letter), 0) for letter in size.letters})) or self.top
        return max((self.sizes.get(symbol, 0) for symbol in node.free), default=0) or self.top

    @property
    def top(self) -> int:
        return max(self.sizes.values(), default=3)

    def repeats(self, binder: Expr) -> float:
        match binder:
            case Fold(high=high):
                if isinstance(bare(high), Constant):
                    return 300
                return 1000 if (terms := self.whole(high)) > 2 * MAX_TERMS and varies_slowly(binder) else terms + 1
            case Stack():
                return self.extent(binder.shape)[0]
            case Derivative(variable=variable, order=order):
                return float(3 * self.entries(variable)) ** min(order, 2)
            case Average(over=over):
                return 2 + sum(map(self.entries, over)) ** 2 / 2
        assert isinstance(binder, Binder)
        return _REPEATS[type(binder)] * self.entries(binder.variable) ** 2

    def own(self, node: Expr) -> float:
        entries = self.entries(node)
        match node:
            case Symbol(count=count):
                members, side = self.extent(Shape(count, count))[0] if count else 1, min(self.extent(node.shape))
                return 1 + members * (entries + (side**3 / 10 + side**4 / 100 if node.properties else 0))
            case Product(factors):
                inner = max(min(self.extent(factor.shape)) for factor in factors)
                return 4 + len(factors) * (1 + max(entries, *map(self.entries, factors)) * (0.1 + inner / 40))
            case Power(base, exponent):
                size, power = self.extent(base.shape)[0], constant_value(exponent)
                if power is not None and power.denominator != 1 and size > 1:
                    return 300 + 10 * size**3
                growth = self.whole(exponent) / 100 if size > 1 and exponent.free else 0
                return 5 + size**3 * (0.2 + size / 20 + growth)
            case Operation(operator, (operand, *_)) if operator in _SPECTRAL + _ELIMINATING:
                size = max(self.extent(operand.shape))
                return 100 + 5 * size**3 if operator in _SPECTRAL else 5 + size**3 * (0.1 + size / 40)
            case Norm(operand, kind):
                spectral = kind in (NormKind.TWO, NormKind.NUCLEAR) and not operand.shape.is_vector
                return 100 + 5 * max(self.extent(operand.shape)) ** 3 if spectral else 8 + self.entries(operand)
            case Call():
                return 12
            case Probability():
                return 500
            case Average():
                return 200
            case Relation(sign, left):
                side = self.extent(left.shape)[0]
                return 5 + self.entries(left) + (side**3 / 5 + side**4 / 50 if sign in LOEWNER_ORDERS else 0)
        return 3 + entries / 5
