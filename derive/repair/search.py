"""Finds the repairs of one claim: likelier slips first, each screened at points and then checked in full."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

from derive.decide import decide, decide_goal
from derive.model.claims import Claim, Goal, Reading
from derive.model.results import Fix, Options
from derive.model.source import Edit
from derive.repair.anatomy import Anatomy
from derive.repair.assumptions import Stronger, likely_goals, other_goals
from derive.repair.derived import DERIVED, derived_values
from derive.repair.omissions import omissions
from derive.repair.operators import inequalities, operator_slips
from derive.repair.proposal import Pen, Proposal
from derive.repair.ranking import UPSETS_NEIGHBOUR, Surroundings, Turn, in_order, ranked
from derive.repair.screen import Budget, Screen
from derive.repair.slips import single_slips
from derive.repair.solving import coefficients, pairs
from derive.tree import LOEWNER_ORDERS, ORDERS, Relation, ShapeError, Sign, Span

MAX_FIXES = 3
STEPS = 100_000
STEPS_FOR_ANOTHER_READING = 20_000
STEPS_TO_REWRITE = 10
STEPS_FOR_A_PART = 2
LADDERS = 8
OTHER_READINGS = 2
TIGHTEST_OF = 12
# A repair that costs this much more than the best is no real alternative.
SPREAD = 0.35
LIKELY = 1.6  # below this cost, single slips are tried before any omission is
ONE_SYMBOL = ("sign", "scale", "transpose", "power", "index")
UNSTATED = 1.75  # an assumption left unsaid is rarer than a slip on either side


class Repair(NamedTuple):
    cost: float
    kind: str
    fix: Fix
    fault: Span | None
    next_fix: Fix | None = None  # the same edits, as they mend the next link


def _is_copy(claim: Claim) -> bool:
    """Whether the sides are the same, so that the claim says nothing."""
    if claim.parses and claim.parses[0].unwrapped.key == claim.parses[1].unwrapped.key:
        return True
    return any(goal.relation.left == goal.relation.right for goal in claim.reading.goals)


def _other_readings(claim: Claim) -> Iterator[Reading]:
    yield from islice((r for r in claim.alternatives() if not (r.provided or r.fallback)), OTHER_READINGS)


def repairs_of(claim: Claim, around: Surroundings, options: Options) -> list[Repair]:
    """Best first. The claim fails under every reading, so the author's may be any of them."""
    repairs = _Search(claim, around, options, STEPS, any_reading=bool(claim.reading.misfit)).run()
    if not any(repair.fix.edits for repair in repairs):
        for reading in _other_readings(claim):
            search = _Search(replace(claim, reading=reading), around, options, STEPS_FOR_ANOTHER_READING, True)
            if (others := search.run()) and others[0].fix.edits:
                return others
    return repairs


def one_symbol_repairs(claim: Claim, options: Options) -> Iterator[Fix]:
    """Those that change only a sign, a number, a transpose, a power or an index."""
    around = Surroundings(None, None, len(claim.statement))
    for reading in chain([claim.reading], _other_readings(claim)):
        first = reading is claim.reading and not reading.misfit
        search = _Search(replace(claim, reading=reading), around, options, STEPS_FOR_ANOTHER_READING, not first)
        slips = single_slips(search.anatomy, search.pen)
        search.try_all(search.ranked(slip for slip in slips if slip.kind in ONE_SYMBOL))
        yield from (repair.fix for repair in search.found)


class _Search:
    def __init__(self, claim: Claim, around: Surroundings, options: Options, steps: int, any_reading: bool) -> None:
        """Without `any_reading`, an edited claim is screened only as it is first read."""
        self.claim, self.around, self.any_reading = claim, around, any_reading
        self.options = Options(options.digits, fixes=False)
        self.anatomy = Anatomy(claim)
        self.pen = Pen(self.anatomy)
        self.budget = Budget(steps)
        self.ladders = LADDERS
        self.goal = claim.reading.goals[0] if self.anatomy.relation else None
        self.screen = Screen(self.goal, self.budget, refuted=True) if self.goal else None
        self.other_screens: list[tuple[Goal, Screen]] = []
        self.found: list[Repair] = []
        self.tried: set[object] = set()

    def run(self) -> list[Repair]:
        slips = list(single_slips(self.anatomy, self.pen))
        turns = self.ranked(slips)
        self.try_all([turn for turn in turns if turn.order < LIKELY])
        if not self.found:
            self.found += islice(self.assumed(likely_goals, UNSTATED), 1)
        if not self.settled(LIKELY):
            rarer = self.ranked([*omissions(self.anatomy, self.pen, slips), *operator_slips(self.anatomy, self.pen)])
            self.try_all(in_order(turns + rarer))
        if self.goal and self.screen and self.screen.equation and self.screen.probes:
            if not self.settled(2):
                self.try_all(self.ranked(coefficients(self.anatomy, self.pen, self.screen)))
            if not self.found:
                self.try_all(self.ranked(pairs(slips, self.goal.relation, self.rewritten, self.screen)))
        if not self.found:
            self.found += islice(self.assumed(other_goals, DERIVED), 1)
        if not self.settled(DERIVED) and self.anatomy.left_goal and not self.around.right_agrees:
            self.last_resort(derived_values(self.claim, self.anatomy.left_goal, self.pen))
        if not self.found and self.goal and self.screen and self.screen.probes:
            self.last_resort(p for p, sign in inequalities(self.anatomy, self.pen) if self.is_tight(sign))
        self.found.sort(key=lambda repair: repair.cost)
        return [repair for repair in self.found if repair.cost <= self.found[0].cost + SPREAD][:MAX_FIXES]

    def last_resort(self, proposals: Iterable[Proposal]) -> None:
        """These are few, so they are tried even if the budget is spent."""
        for proposal in proposals:
            self.ladders = max(self.ladders, 1)
            if repair := self.checked(proposal):
                self.found.append(repair)

    def is_tight(self, sign: Sign) -> bool:
        """Whether the equation may hold as this inequality, and not by a mile."""
        assert self.goal is not None and self.screen is not None
        relation = Relation(sign, self.goal.relation.left, self.goal.relation.right)
        return self.screen.admits(relation) and self.screen.slack(relation) < 1

    def settled(self, cost: float) -> bool:
        """Whether nothing of this cost could still be offered."""
        return bool(self.found) and cost > min(repair.cost for repair in self.found) + SPREAD

    def ranked(self, proposals: Iterable[Proposal]) -> list[Turn]:
        return ranked(proposals, self.claim, self.around)

    def try_all(self, turns: list[Turn]) -> None:
        survivors = self.screened(turns)
        bounds = self.goal is not None and self.goal.relation.sign in ORDERS + LOEWNER_ORDERS
        for proposal in self.tightest(survivors) if bounds else (proposal for proposal, _ in survivors):
            if self.is_wanted(proposal) and (repair := self.checked(proposal)):
                self.found.append(repair)

    def tightest(self, survivors: Iterable[tuple[Proposal, Relation]]) -> list[Proposal]:
        """Many edits make an inequality true. The author's keeps its letters, says something, and is tight."""
        assert self.goal is not None and self.screen is not None
        letters = set(self.goal.relation.free)
        kept = [
            proposal._replace(cost=proposal.cost + (proposal.kind != "relation") * self.screen.slack(relation))
            for proposal, relation in islice(survivors, TIGHTEST_OF)
            if letters <= set(relation.free) and not self.screen.says_nothing(relation)
        ]
        return sorted(kept, key=lambda proposal: proposal.cost)

    def is_wanted(self, proposal: Proposal) -> bool:
        """A second repair of the same kind is nearly always the first one in other words."""
        redundant = any(repair.kind == proposal.kind and repair.cost <= proposal.cost for repair in self.found)
        return not (redundant or self.settled(proposal.cost))

    def screened(self, turns: list[Turn]) -> Iterator[tuple[Proposal, Relation]]:
        for order, proposal in turns:
            # What is slow to try is worth it only while nothing as likely has been found.
            if self.budget.steps < 0 or not self.ladders or order > LIKELY and self.settled(order):
                return
            if self.is_wanted(proposal) and proposal.edits not in self.tried:
                self.tried.add(proposal.edits)
                if relation := self.survivor(proposal):
                    yield proposal, relation

    def survivor(self, proposal: Proposal) -> Relation | None:
        if self.screen and proposal.has_shapes:
            relation = self.rewritten(proposal)
            if relation is None or proposal.has_tree:
                return relation if relation and self.screen.admits(relation) else None
        edited = self.edited(self.claim, proposal.edits)
        return self.admitted(edited) if edited and edited.reading.goals else None

    def admitted(self, edited: Claim) -> Relation | None:
        for reading in chain([edited.reading], _other_readings(edited) if self.any_reading else ()):
            if all(self.screen_for(goal).admits(goal.relation) for goal in reading.goals):
                return reading.goals[0].relation
        return None

    def rewritten(self, proposal: Proposal) -> Relation | None:
        self.budget.steps -= STEPS_TO_REWRITE
        try:
            return self.anatomy.rewritten([(site, change(site.path[-1])) for site, change in proposal.changes])
        except ShapeError:
            return None

    def edited(self, claim: Claim, edits: Sequence[Edit]) -> Claim | None:
        ordered = sorted(edits)
        if claim.edited is None or any(a.end > b.start for a, b in pairwise(ordered)):
            return None
        self.budget.steps -= self.around.reading_steps
        edited = claim.edited(ordered)
        self.budget.steps -= STEPS_FOR_A_PART * edited.effort if edited else 0
        return None if edited is None or _is_copy(edited) else edited

    def screen_for(self, goal: Goal) -> Screen:
        known = [(self.goal, self.screen)] if self.goal and self.screen else []
        for other, screen in known + self.other_screens:
            if other.assumptions == goal.assumptions and screen.covers(goal):
                return screen
        self.other_screens.append((goal, Screen(goal, self.budget, refuted=False)))
        return self.other_screens[-1][1]

    def fix(self, claim: Claim, proposal: Proposal) -> Fix | None:
        """The edits as a fix of a claim, if the claim that they make holds."""
        edited = self.edited(claim, proposal.edits)
        if edited is None or not edited.reading.goals or (claim.link, edited.reading.goals) in self.tried:
            return None
        self.tried.add((claim.link, edited.reading.goals))
        verdict = decide(edited, self.options).verdict
        edits = tuple(sorted(proposal.edits))
        return Fix(edited.statement, verdict, proposal.description, edits) if verdict.holds else None

    def checked(self, proposal: Proposal) -> Repair | None:
        if not self.ladders:
            return None
        self.ladders -= 1
        if (fix := self.fix(self.claim, proposal)) is None:
            return None
        following = self.around.after
        if following is None or not following.result.verdict.fails:
            return Repair(proposal.cost, proposal.kind, fix, proposal.fault)
        next_fix = self.fix(following.claim, proposal) if proposal.side == 1 else None
        cost = proposal.cost + UPSETS_NEIGHBOUR * (next_fix is None)
        return Repair(cost, proposal.kind, fix, proposal.fault, next_fix)

    def assumed(self, strengthen: Callable[[Goal], Stronger], cost: float) -> Iterator[Repair]:
        for words, goal in strengthen(self.goal) if self.goal and self.goal.relation.sign is not Sign.UNEQUAL else ():
            screen = Screen(goal, self.budget, refuted=False)
            if screen.probes and screen.admits(goal.relation) and self.ladders > 0:
                self.ladders -= 1
                verdict = decide_goal(goal, self.options, shrink=False).verdict
                if verdict.holds:
                    latex = f"{self.claim.statement} \\quad \\text{{if {words}}}"
                    yield Repair(cost, "assumption", Fix(latex, verdict, f"assume that {words}"), None)
