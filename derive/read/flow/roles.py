"""Goes through the chains of each formula, and gives every link its role."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.document.events import Formula
from derive.model.claims import Role, Statement
from derive.read.facts import is_decorated, is_variable, target_of
from derive.read.flow.definitions import definition_role, new_target, note_label, redefinition_doubt, restates_result
from derive.read.flow.forms import ARROWS, has_average, is_range, is_solving, lists_values, sides_of, signs_of
from derive.read.flow.passage import Passage, Spot
from derive.read.flow.premises import (
    condition_role,
    is_given,
    law_role,
    note_family_condition,
    note_joint_moment,
    note_membership,
    only_computes,
)
from derive.read.flow.sentences import PREMISE_CUES, Cue, cue_of
from derive.read.formulas import ParsedChain, ParsedFormula, Side
from derive.read.meaning.interpreter import Setting
from derive.read.readings import Step
from derive.read.scope import is_name, keys_in
from derive.read.steps import Fact, Origin, Pending, statement_text
from derive.read.syntax import Kind, Syntax, relation
from derive.read.vocabulary import SIGNS
lazy from derive.read.flow.excuses import excuse_in

STATEMENT_SIGNS = frozenset([*SIGNS, ":=", "=:", "\\equiv", "\\propto"])
CONSTRAINTS = ("subject to", "s.t.", "s.t")
FACTS_BEFORE, FACTS_AFTER = 12, 2


class Tail(NamedTuple):
    """The end of the last chain, which a formula that opens with a relation continues."""

    side: Side
    head: Syntax
    key: str
    position: int


class Part(NamedTuple):
    """How a chain stands in its formula."""

    cue: Cue
    aside: bool = False  # a remark such as "where ..."
    stepping: bool = False  # it follows from the equation before it
    opens: bool = False  # the next chain follows from it
    posed: bool = False  # it belongs to a problem with constraints, which asserts nothing


class Roles:
    """For one section. It appends to `claims` and `context`."""

    def __init__(self, passage: Passage, earlier: Sequence[Fact] = ()) -> None:
        self.passage = passage
        self.claims: list[Pending] = []
        self.context: list[Statement] = []
        self.tail: Tail | None = None
        self.equation: tuple[Syntax, ...] = ()  # the last one, while it is being solved
        self.standalone = [fact._replace(given=False) for fact in earlier[-FACTS_BEFORE:]]

    def read(self, parsed: ParsedFormula, cue: Cue) -> None:
        chains, knowledge = parsed.chains, self.passage.knowledge
        if len(chains) > 1 and chains[1].joint in ARROWS and signs_of(chains[0]) == ["\\sim"]:
            with knowledge.local_letters({key for side in parsed.expressions for key in keys_in(side)}):
                for place, chain in enumerate(chains):
                    self._chain(parsed.formula, place, chain, Part(Cue.NONE))
            return
        in_prose = bool(self.passage.words) and not parsed.formula.display
        if in_prose and len(chains) == 1 and len(chains[0].links) > 1 and is_range(chains[0]):
            cue = cue if cue in PREMISE_CUES else Cue.CONDITION
        posed = any(chain.joint in CONSTRAINTS for chain in chains)
        # A remark is in force for the statement before it, so it is read first.
        asides = [place for place, chain in enumerate(chains) if place and _cue_of_joint(chain) in PREMISE_CUES]
        for place in asides:
            self._chain(parsed.formula, place, chains[place], Part(_cue_of_joint(chains[place]), True, posed=posed))
        main = [place for place in range(len(chains)) if place not in asides]
        solving = is_solving([chains[place] for place in main])
        for order, place in enumerate(main):
            chain = chains[place]
            stepping = chain.joint in ARROWS or (solving and order > 0)
            opens = any(solving or chains[following].joint in ARROWS for following in main[order + 1 : order + 2])
            listed = order == 0 or (chain.joint in ("row", ",", "and") and not stepping)
            self._chain(
                parsed.formula,
                place,
                chain,
                Part(cue if listed else _cue_of_joint(chain), False, stepping, opens, posed),
            )

    def _chain(self, formula: Formula, place: int, chain: ParsedChain, part: Part) -> None:
        passage = self.passage
        self._note_in_passing(chain)
        key = f"{formula.source.file}:{formula.source.cell}:{formula.start}:{place}"
        opening = chain.sides[0]
        start = Tail(opening, opening.syntax, key, 0) if opening else self.tail if formula.display else None
        if start is None or not chain.links:
            return
        sides, previous = (start.side, *chain.sides[1:]), self.equation
        if formula.display and not part.aside:
            self.equation = ()
        for number, (link, left, right) in enumerate(zip(chain.links, sides, sides[1:], strict=False)):
            if left is not None and right is not None:
                origin, position = Origin(formula, place, number), start.position + number
                spot = Spot(origin, link, (left, right), chain, start.head, part.cue, start.key, position)
                if spot.sign == "\\in":
                    note_membership(passage, spot)
                elif spot.sign in STATEMENT_SIGNS:
                    self._link(spot, previous, part)
        last, signs = sides[-1], signs_of(chain)
        if last is None or part.aside or part.posed:
            return
        if formula.display:
            self.tail = start._replace(side=last, position=start.position + len(signs))
        if set(signs) <= {"=", ":=", "\\propto"} and not last.error and part.cue not in (Cue.DENIAL, Cue.CONDITION):
            passage.ends[start.head.key] = last.syntax
            for name in [start.head, *sides_of(chain)[1:-1]] if "\\propto" not in signs else ():
                if (target := target_of(name, passage.scope)) is not None:
                    passage.knowledge.restate(target, last.syntax)
                    if len(signs) > 1 and is_name(name):
                        self.standalone.append(Fact(relation("=", name, last.syntax)))

    def _note_in_passing(self, chain: ParsedChain) -> None:
        """A labelled brace gives a shape or defines its label, and a density says that its parameters are valid."""
        passage = self.passage
        for name, body in chain.labels:
            if not (name.error or body.error):
                note_label(passage, name.syntax, body.syntax)
        for side in chain.sides:
            for node in side.syntax.walk() if side and "," in side.text else ():
                for head, group in zip(node.items, node.items[1:], strict=False):
                    if group.is_bracket and group.marks[:1] in ((";",), ("|",)):
                        passage.knowledge.note_parameters(Syntax(Kind.RUN, (head, group), node.span))

    def _link(self, spot: Spot, previous: tuple[Syntax, ...], part: Part) -> None:
        readable = not any(side.error for side in spot.sides)
        if readable:
            note_joint_moment(self.passage, spot)
        if readable and part.stepping and previous and spot.position == 0 and self._continues(spot, previous):
            self._solving_step(spot, previous)
            return
        role = Role.PREMISE if part.posed else self._role(spot, readable, part.opens)
        if role is None:
            self._claim(spot, follows=previous if spot.position == 0 else ())
        else:
            left, right = spot.sides
            place = right.source.place(spot.link.sign.start)
            self.context.append(Statement(place, role, statement_text(left, spot.link, right)))
        if readable and spot.position == 0 and spot.sign in SIGNS and spot.sign != "\\sim" and not part.posed:
            goes_on = role is None and bool(previous) and len(spot.chain.links) == 1 and self._is_loose(spot)
            if role is Role.EQUATION or goes_on or (part.opens and role is not Role.DEFINITION):
                self.equation = (spot.relation,)
            # A case or an assumption may be meant to last longer than it is taken to.
            supposed = role is Role.PREMISE and (spot.cue is Cue.ASSUMPTION or spot.sign != "=")
            if supposed or role is Role.EQUATION or (role is None and not only_computes(self.passage, spot)):
                given = not supposed and is_given(self.passage, spot)
                self.standalone.append(Fact(spot.relation, given, has_average(spot.left)))
            if role is not Role.DEFINITION:
                note_family_condition(self.passage, spot)

    def _role(self, spot: Spot, readable: bool, opens: bool) -> Role | None:
        passage = self.passage
        if spot.cue is Cue.DENIAL:
            return None
        if spot.link.remark in ("!", "set"):
            return Role.EQUATION
        if lists_values(spot.right):
            return Role.PREMISE
        if readable:
            if spot.sign == "\\sim":
                return law_role(passage, spot)
            return definition_role(passage, spot) or condition_role(passage, spot, opens)
        if spot.sign in ("=", ":=") and not spot.sides[0].error and (target := new_target(passage, spot.left)):
            passage.knowledge.define(target, Syntax(Kind.RUN, (spot.right,), spot.right.span))
        if spot.cue in PREMISE_CUES and spot.inline:
            passage.unusable = "a condition in its sentence could not be read"
            return Role.PREMISE
        return None

    def _is_loose(self, spot: Spot) -> bool:
        """Whether its left side is plain algebra, and so can be a condition and not the value of something."""
        return all(self.passage.entry(key).definition is None for key in keys_in(spot.left) if key.endswith(")"))

    def _continues(self, spot: Spot, previous: tuple[Syntax, ...]) -> bool:
        """Not so where the solution gets a new name, as in "so the ridge estimate is"."""
        target, known = new_target(self.passage, spot.left), self.passage.scope.reachable(*previous)
        return spot.sign != "\\sim" and (target is None or target.key in known or spot.left.key in known)

    def _solving_step(self, spot: Spot, previous: tuple[Syntax, ...]) -> None:
        passage, left = self.passage, spot.left
        self._claim(spot, premises=previous)
        self.equation = (spot.relation,)
        self.standalone.append(Fact(spot.relation))
        target = new_target(passage, left) if spot.sign == "=" and is_variable(left) else None
        if target is not None and is_decorated(left) and target.key not in passage.scope.reachable(spot.right):
            passage.knowledge.define(
                target, spot.right, triggers=frozenset() if passage.entry(target.key).declared else None
            )

    def _claim(self, spot: Spot, premises: tuple[Syntax, ...] = (), follows: tuple[Syntax, ...] = ()) -> None:
        passage, knowledge = self.passage, self.passage.knowledge
        opening = spot.position == 0 and not premises
        sign = spot.sign if spot.sign in SIGNS or spot.sign == "\\propto" else "="
        arrow = spot.chain.joint if premises and spot.chain.joint in ARROWS else ARROWS[0]
        denied = "the text may not assert it" if spot.cue is Cue.DENIAL else ""
        names_twice = spot.position == 1 and is_name(spot.head)  # as y = f(x) = ... does
        anew = redefinition_doubt(passage, spot) if opening or names_twice else ""
        if (
            premises
            and passage.entry(spot.left.key).definition
            and spot.left.key not in passage.scope.reachable(*premises)
        ):
            anew = "" if passage.entry(spot.left.key).declared else f"it may define {spot.left.key} anew"
        source = spot.sides[1].source.text
        row = source[spot.link.sign.start : min(spot.origin.formula.end, spot.sides[1].span[1] + 200)].split("\\\\")[0]
        said = any(passage.near_words) or "\\text" in row or "\\mbox" in row
        excuse, covers_near_miss = excuse_in(row, *passage.near_words) if said else ("", False)
        pending = Pending(
            origin=spot.origin,
            link=spot.link,
            left=spot.sides[0],
            right=spot.sides[1],
            step=Step(sign, spot.left, spot.right, spot.head, premises, arrow),
            setting=Setting(
                passage.scope, passage.usage, knowledge.ahead(), knowledge.section, variable=passage.variable
            ),
            later=not opening,
            key=spot.key,
            position=spot.position,
            doubt=denied or anew or passage.unusable,
            asserted=not (denied or covers_near_miss) and (not anew or restates_result(passage, spot)),
            chained=len(spot.chain.links) > 1 or (spot.chain.joint == "row" and bool(follows)),
            excuse=excuse,
            informal=passage.informal,
            vague=passage.vague,
            resumes=passage.ends.get(spot.left.key) if opening else None,
            follows=follows if self._is_loose(spot) else (),
            nearby=self._nearby(),
        )
        self.claims.append(pending)

    def _nearby(self) -> Callable[[], list[Fact]]:
        """The statements around this point; a "because" gives its reason after the step."""
        standalone, now = self.standalone, len(self.standalone)
        before = slice(max(0, now - FACTS_BEFORE), now)
        return lambda: standalone[before] + [f._replace(given=False) for f in standalone[now : now + FACTS_AFTER]]


def _cue_of_joint(chain: ParsedChain) -> Cue:
    if chain.joint == "\\forall" or (chain.joint == "," and is_range(chain)):
        return Cue.CONDITION
    return cue_of(chain.joint, restricts=True) if chain.joint[:1].isalpha() and chain.joint != "row" else Cue.NONE
