"""The witness of symbolic entries: at a few small sizes, the two sides are the same rational function."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import groupby, islice, product
from math import prod
from operator import itemgetter

from flint import fmpq_mat

from derive import tree
from derive.evaluate import Evaluator, Point, Truth, Undefined, Unsupported, compare, written
from derive.model.claims import Goal
from derive.model.results import Witness
from derive.tree import Property, Sign, Symbol, walk
from derive.verify import unknowns
from derive.verify.outcomes import abstention, contradiction
from numeric.balls import Balls
from numeric.rings import FlintRing, Polynomial, SympyRing
from numeric.symbolic import SYMBOLIC_BUDGET, Symbolic
from numeric.values import Value, entries, subtract

NAME = "SymPy entries"
WANTED_SIZES, MOST_SIZES = 3, 6
MAX_SIZES_TRIED = 12
MAX_OBSTACLES = 3
AFFORDABLE, CHEAP = SYMBOLIC_BUDGET // 16, SYMBOLIC_BUDGET // 200
MAX_CANDIDATES = 4096
MAX_VARIABLES = 200
MAX_COMPONENTS = 20
SPARE_VARIABLES = 48


class Outcome(Enum):
    IDENTITY = auto()
    DIFFERENT = auto()
    NOT_EVIDENT = auto()


def symbolic_witness(goal: Goal, thorough: bool = False) -> Witness:
    """flint's polynomials do the work. If `thorough`, SymPy's repeat it at the smallest sizes."""
    if goal.relation.sign is not Sign.EQUAL:
        return abstention(NAME, "the claim is not an equation")
    confirmed: list[tuple[str, str]] = []
    reason, obstacles = "no small sizes meet the assumptions", 0
    for sizes in islice(_small_sizes(goal), MAX_SIZES_TRIED):
        where = (
            ", ".join(f"{symbol.name} = {written(value)}" for symbol, value in sizes.items()) or "the declared sizes"
        )
        try:
            (outcome, spent), ring = _check(goal, sizes, FlintRing), FlintRing.name
        except Undefined as error:
            reason = f"at small sizes, {error}"
            continue
        except (Unsupported, RecursionError) as error:
            reason, obstacles = str(error), obstacles + 1
            if confirmed or obstacles == MAX_OBSTACLES:
                break
            continue
        if thorough and outcome is Outcome.IDENTITY and _worth_sympy(confirmed, spent):
            with suppress(Unsupported):
                outcome, ring = _check(goal, sizes, SympyRing)[0], SympyRing.name
        if outcome is Outcome.DIFFERENT:
            return contradiction(NAME, f"at {where}: the sides are different rational functions")
        if outcome is Outcome.NOT_EVIDENT:
            return abstention(NAME, "the sides are not the same as rational functions, so more is needed")
        confirmed.append((where, ring))
        # A claim can hold by accident at small sizes, so more of them are tried while they are cheap.
        if len(confirmed) == MOST_SIZES or spent > (AFFORDABLE if len(confirmed) < WANTED_SIZES else CHEAP):
            break
    if not confirmed:
        return abstention(NAME, reason)
    groups = [f"{'; '.join(where for where, _ in group)} ({ring})" for ring, group in groupby(confirmed, itemgetter(1))]
    return Witness(NAME, True, "exact with symbolic entries at " + " and at ".join(groups))


def _worth_sympy(confirmed: list[tuple[str, str]], spent: int) -> bool:
    """Always at the first size, and at the second if that is cheap."""
    return not confirmed or (len(confirmed) == 1 and confirmed[0][1] == SympyRing.name and spent < CHEAP)


def _small_sizes(goal: Goal) -> Iterator[Point]:
    """Values of the integers that meet the assumptions on them alone. Distinct values above 1 show the most."""
    integers = [s for s in goal.free if Property.INTEGER in s.properties and s.shape.is_scalar and s.count is None]
    shaping = {letter for part in walk(goal.relation) for size in part.shape for letter in size.letters}
    is_size = [symbol.name in shaping for symbol in integers]
    highest = max(2, min(9, int(MAX_CANDIDATES ** (1 / max(len(integers), 1)))))

    def cost(values: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
        sizes = [value for value, counts in zip(values, is_size, strict=True) if counts]
        return sum(values) + 4 * sizes.count(1) + 2 * (len(sizes) - len(set(sizes))) + values.count(1), values

    conditions = [assumption for assumption in goal.assumptions if set(assumption.free) <= set(integers)]
    for values in sorted(islice(product(range(highest, 0, -1), repeat=len(integers)), MAX_CANDIDATES), key=cost):
        sizes: Point = {symbol: fmpq_mat([[value]]) for symbol, value in zip(integers, values, strict=True)}
        with suppress(Undefined, Unsupported):
            scope = Evaluator.at(sizes, Balls())
            fitting = all(unknowns.fits(s.properties, *scope.dimensions(s.shape)) for s in goal.free)
            if fitting and all(compare(condition, sizes).truth is Truth.TRUE for condition in conditions):
                yield sizes


def _check(goal: Goal, sizes: Point, ring: type[FlintRing | SympyRing]) -> tuple[Outcome, int]:
    """In every component of the declared matrices where the claim is defined. Also gives the steps spent."""
    scope = Evaluator.at(sizes, Balls())
    members = [
        (symbol, *scope.dimensions(symbol.shape))
        for symbol in goal.free
        if symbol not in sizes
        for _ in range(min(scope.size(symbol.count), MAX_VARIABLES + 1) if symbol.count else 1)
    ]
    counts = [unknowns.component_count(symbol.properties, rows, columns) for symbol, rows, columns in members]
    variables = sum(max(r, c) ** 2 if unknowns.is_curved(s.properties) else r * c for s, r, c in members)
    if variables > MAX_VARIABLES or prod(counts) > MAX_COMPONENTS:
        raise Unsupported("there are too many symbolic entries")
    polynomials = ring(variables + spare_variables(goal.relation, *goal.assumptions))
    budget, undefined, defined = SYMBOLIC_BUDGET, Undefined(), False
    for components in product(*map(range, counts)):
        field = Symbolic(polynomials, budget)
        try:
            with field:
                outcome = _outcome(goal, sizes, field, list(zip(members, components, strict=True)))
            if outcome is not Outcome.IDENTITY:
                return outcome, 0
            defined = True
        except Undefined as error:
            undefined = error
        budget = field.steps_left
    if not defined:
        raise undefined
    return Outcome.IDENTITY, SYMBOLIC_BUDGET - budget


def spare_variables(*expressions: tree.Expr) -> int:
    """Room for the values that are not rational functions. It slows polynomials, so it is left out if it can be."""
    for part in (part for expression in expressions for part in walk(expression)):
        if isinstance(part, tree.Call | tree.Norm | tree.Constant | tree.Opaque | tree.Average):
            return SPARE_VARIABLES
        if isinstance(part, tree.Power) and ((k := tree.constant_value(part.exponent)) is None or k.denominator != 1):
            return SPARE_VARIABLES
    return 0


def _outcome(goal: Goal, sizes: Point, field: Symbolic, members: list[tuple[tuple[Symbol, int, int], int]]) -> Outcome:
    values: dict[Symbol, Value] = {}
    needs_ranks = any(isinstance(part, tree.Limit | tree.Optimum) for part in walk(goal.relation))
    for (symbol, rows, columns), component in members:
        value = unknowns.unknown(field, symbol.properties, rows, columns, component)
        values[symbol] = (*values.get(symbol, ()), value) if symbol.count else value
        if needs_ranks:
            unknowns.declare_rank(field, symbol.properties, value, rows, columns)
    evaluator = Evaluator.at(sizes, field).bind(values)
    gaps = entries(subtract(evaluator.value(goal.relation.left), evaluator.value(goal.relation.right)))
    curved = [symbol.properties for symbol in values if unknowns.is_curved(symbol.properties)]
    if all(field.vanishes(gap, []) for gap in gaps):
        return Outcome.IDENTITY
    # A parametrisation leaves out a thin set, and the solutions of an equation might all lie in it.
    equations = [] if curved else _equations(goal, evaluator, field)
    if equations and all(field.vanishes(gap, equations) for gap in gaps):
        return Outcome.IDENTITY
    plain = (Property.ORTHONORMAL_COLUMNS, Property.ORTHOGONAL, Property.IDEMPOTENT, Property.PROJECTION)
    constrained = any(not set(assumption.free) <= set(sizes) for assumption in goal.assumptions)
    if field.atoms or constrained or any(properties not in plain for properties in curved) or _is_narrowed(goal):
        return Outcome.NOT_EVIDENT
    return Outcome.DIFFERENT


def _equations(goal: Goal, evaluator: Evaluator, field: Symbolic) -> list[Polynomial]:
    found: list[Polynomial] = []
    for assumption in goal.assumptions:
        if assumption.sign is Sign.EQUAL:
            with suppress(Undefined, Unsupported):
                gap = subtract(evaluator.value(assumption.left), evaluator.value(assumption.right))
                found += [numerator for x in entries(gap) if (numerator := field.as_ratio(x).numerator)]
    return found


def _is_narrowed(goal: Goal) -> bool:
    """Whether the points that count may be too few to tell rational functions apart."""
    clashing = Property.SKEW_SYMMETRIC | Property.NONNEGATIVE
    if any(symbol.law is not None or clashing in symbol.properties for symbol in goal.free):
        return True
    return any(isinstance(part, tree.Optimum) for part in walk(goal.relation))
