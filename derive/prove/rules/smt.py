"""Scalar inequalities by Z3, which is trusted. Atoms are real unknowns, tied together by what is known of them."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import z3
from flint import fmpq

from derive.prove.kernel.scalars import ONE, UNIT, ZERO, Scalar
from derive.prove.kernel.words import Atom
from derive.prove.rules.bounds import bounds_among
from derive.prove.rules.constants import enclosure
from derive.prove.rules.powers import tidied
from derive.prove.rules.signs import ANY, NEGATIVE, NONNEGATIVE, NOUGHT, POSITIVE
from derive.prove.rules.theorems import Theorem
from derive.prove.rules.world import World

RESOURCE_LIMIT = 400_000
BACKSTOP_MILLISECONDS = 3000
MAX_UNKNOWNS = 24
MAX_DEGREE = 24
Constraint = tuple[Scalar, int, tuple[Hashable, ...]]
_FUNCTIONS = ("power", "exp", "log")


class Problem:
    def __init__(self, world: World) -> None:
        self.world = world
        # A context of its own keeps one problem from changing the resources that the next one needs.
        self.context = z3.Context()
        self.unknowns: dict[int, Any] = {}

    def number(self, text: object) -> Any:
        return z3.RealVal(str(text), self.context)

    def polynomial(self, value: Scalar) -> Any:
        terms = [self.number(0)]
        for coefficient, term in value.terms():
            factors = [self.unknown(code) for code, count in term for _ in range(count)]
            terms.append(z3.Product(self.number(coefficient), *factors))
        return z3.Sum(*terms)

    def unknown(self, code: int) -> Any:
        if code not in self.unknowns:
            self.unknowns[code] = z3.Real(f"x{code}", self.context)
        return self.unknowns[code]

    def formula(self, value: Scalar, signs: int) -> Any:
        """A denominator is never zero, so a ratio has the sign of the product."""
        top, bottom = value.numerator, value.denominator
        term = self.polynomial(top if self.world.is_positive(bottom) else top * bottom)
        cases = ((NEGATIVE, term < 0), (NOUGHT, term == 0), (POSITIVE, term > 0))
        return z3.Or(*[case for sign, case in cases if signs & sign], self.context)

    def is_unsatisfiable(self, formulas: Iterable[Any]) -> bool:
        solver = z3.Tactic("qfnra-nlsat", self.context).solver()
        solver.set("rlimit", RESOURCE_LIMIT)
        # Z3 does not count its work on algebraic numbers, so a clock stands behind the count.
        solver.set("timeout", BACKSTOP_MILLISECONDS)
        solver.add(*formulas)
        return bool(solver.check() == z3.unsat)


def _closure(world: World, values: Iterable[Scalar]) -> list[Atom]:
    """The atoms of the values, of the functions among them, and of the assumptions that share an atom with these."""
    codes = dict.fromkeys(code for value in values for code in value.atoms)
    known = [
        value
        for value in (*world.signs.known, *world.unsolved)
        if all(not world.atoms[c].free or c in codes for c in value.atoms)
    ]
    while True:
        count = len(codes)
        for atom in [world.atoms[code] for code in codes if world.atoms[code].kind in _FUNCTIONS]:
            codes.update(dict.fromkeys(atom.arguments[0].scalar.atoms))
        for value in known:
            if not codes.keys().isdisjoint(value.atoms):
                codes.update(dict.fromkeys(value.atoms))
        if len(codes) == count:
            return [world.atoms[code] for code in codes]


def _knowledge(world: World, atoms: list[Atom]) -> Iterator[Constraint]:
    codes = {atom.code for atom in atoms}
    for value, (signs, sources) in list(world.signs.known.items()):
        if codes.issuperset(value.atoms):
            yield value, signs, sources
            if signs in (POSITIVE, NEGATIVE) and world.is_integer(value):
                yield value * (1 if signs == POSITIVE else -1) - 1, NONNEGATIVE, ()
    yield from ((equation, NOUGHT, ()) for equation in world.unsolved if codes.issuperset(equation.atoms))
    for atom in atoms:
        value = atom.value.scalar
        if (signs := world.signs.of(value)) != ANY:
            yield value, signs, ()
        if atom.code in world.solved and codes.issuperset(world.solved[atom.code].atoms):
            yield value - world.solved[atom.code], NOUGHT, ()
        if atom.kind not in ("pi", "power") and (ball := enclosure(world, value)) is not None and abs(ball) < 10**6:
            middle = Scalar.of(fmpq(round(float(ball) * 10**6), 10**6))
            if ball.rad() < 1e-9:
                yield from ((Scalar.of(fmpq(1, 10**6)) + (value - middle) * side, POSITIVE, ()) for side in (1, -1))
        match atom.kind:
            case "power" if (share := atom.arguments[1].scalar.constant) is not None and share.q <= MAX_DEGREE:
                yield value ** int(share.q) - atom.arguments[0].scalar ** int(share.p), NOUGHT, ()
            case "pi":
                yield (value * 10**5 - 314159) * (Scalar.of(314160) - value * 10**5), POSITIVE, ()
            case "probability":
                yield ONE - value, NONNEGATIVE, ()
            case "sin" | "cos":
                yield ONE - value * value, NONNEGATIVE, ()


def _transcendental(problem: Problem, atoms: list[Atom], goal: Scalar) -> Iterator[Any]:
    """Pairs (x, eˣ): each lies above the tangent at every other, and at (0, 1)."""
    world = problem.world
    points = [(ZERO, ONE)]
    for atom in atoms:
        if atom.kind == "exp":
            points.append((atom.arguments[0].scalar, atom.value.scalar))
        elif atom.kind == "log" and (signs := world.signs.of(atom.arguments[0].scalar)) in (POSITIVE, NEGATIVE):
            points.append((atom.value.scalar, atom.arguments[0].scalar * (1 if signs == POSITIVE else -1)))
    exponentials = [atom.code for atom in atoms if atom.kind == "exp"]
    for monomial in goal.collected(exponentials) if len(exponentials) > 1 else ():
        term = Scalar({monomial: UNIT})
        exponent = sum((world.atoms[code].arguments[0].scalar * k for code, k in next(term.terms())[1]), ZERO)
        points.append((exponent, term))
    points = list(dict.fromkeys(points))[:6]
    for x, y in points:
        if x == ONE:
            yield problem.formula((y * 10**5 - 271828) * (Scalar.of(271829) - y * 10**5), POSITIVE)
        for u, v in points:
            if (x, y) != (u, v):
                yield problem.formula(y - v * (x - u + 1), NONNEGATIVE)


def _is_small(atoms: list[Atom], value: Scalar) -> bool:
    degree = max((sum(abs(count) for _, count in term) for _, term in value.terms()), default=0)
    return len(atoms) <= MAX_UNKNOWNS and degree <= MAX_DEGREE


def follows(world: World, value: Scalar, wanted: int) -> bool:
    atoms = _closure(world, [value])
    extra = [(bound, NONNEGATIVE, (source,)) for bound, source in dict.fromkeys(bounds_among(world, atoms)) if bound]
    codes = {atom.code for atom in atoms}
    # A bound with several atoms that the goal does not have cannot help, and would slow Z3 down.
    extra = [bound for bound in extra if len(set(bound[0].atoms) - codes) <= 1]
    atoms = _closure(world, [value, *(bound for bound, _, _ in extra)])
    if not _is_small(atoms, value):
        return False
    problem = Problem(world)
    constraints = [*_knowledge(world, atoms), *extra]
    curves = list(_transcendental(problem, atoms, value)) if wanted in (POSITIVE, NONNEGATIVE) else []
    formulas = [problem.formula(known, signs) for known, signs, _ in constraints]
    denial = problem.formula(value, ANY & ~wanted)
    for added in ([], curves)[: 1 + bool(curves)]:
        if problem.is_unsatisfiable([denial, *formulas, *added]):
            for source in [Theorem.Z3, *[Theorem.TANGENTS] * bool(added), *(s for _, _, ss in constraints for s in ss)]:
                world.uses[source] = None
            world.tell("What remains is a statement about the sign of $#1$, which Z3 confirms.", world.lift(value))
            return True
    return False


def is_contradictory(world: World, constraints: list[tuple[Scalar, int]]) -> bool:
    constraints = [
        (tidied(world, world.lift(value)).scalar if signs != NOUGHT else value, signs) for value, signs in constraints
    ]
    atoms = _closure(world, [value for value, _ in constraints])
    if not all(_is_small(atoms, value) for value, _ in constraints):
        return False
    problem = Problem(world)
    known = [(value, signs) for value, signs, _ in _knowledge(world, atoms)]
    formulas = [problem.formula(value, signs) for value, signs in constraints + known]
    return problem.is_unsatisfiable([*formulas, *_transcendental(problem, atoms, ONE)])
