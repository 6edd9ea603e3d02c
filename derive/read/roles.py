"""The role of each relation in a formula: definition, premise, equation or claim."""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.document.events import Link
from derive.model.claims import Role, Statement
from derive.read import vocabulary
from derive.read.facts import Target, as_call, is_decorated, is_variable, membership, spelled_out, target_of
from derive.read.formulas import ParsedChain, ParsedFormula, Side
from derive.read.knowledge import Knowledge
from derive.read.meaning.chance import law_parts
from derive.read.meaning.interpreter import Setting
from derive.read.meaning.names import CONSTANTS, FILLINGS, IDENTITIES
from derive.read.meaning.runs import is_derivative
from derive.read.readings import Step
from derive.read.scope import (
    INDEX_LETTERS,
    Definition,
    Entry,
    Scope,
    function_key,
    index_of,
    is_model_body,
    is_name,
    keys_in,
    names_in,
)
from derive.read.sentences import Cue, cue_of
from derive.read.steps import Origin, Pending, statement_text
from derive.read.syntax import Kind, Syntax, relation
from derive.read.usage import Usage
from derive.read.vocabulary import LETTER_AVERAGES, LETTER_FUNCTIONS, SIGNS, spelling

ARROWS = ("\\Rightarrow", "\\Leftrightarrow", "\\Leftarrow")
STATEMENT_SIGNS = frozenset([*SIGNS, ":=", "=:", "\\equiv", "\\propto"])
ZEROS = ("0", "\\mathbf{0}")
_PREMISE_CUES = (Cue.DEFINITION, Cue.ASIDE, Cue.CONDITION)
MAX_RECENT = 12


class Spot(NamedTuple):
    """One link, with all that its role depends on."""

    origin: Origin
    link: Link
    left: Side
    right: Side
    chain: ParsedChain
    head: Syntax
    cue: Cue
    position: int  # along its chain, which may have begun in an earlier formula

    @property
    def sign(self) -> str:
        return self.link.sign.text

    @property
    def relation(self) -> Syntax:
        return relation(self.sign, self.left.syntax, self.right.syntax)


class Tail(NamedTuple):
    """The end of the last chain, which a formula that opens with a relation continues."""

    side: Side
    head: Syntax
    key: str
    position: int


class Roles:
    """Follows the formulas of one document in order."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.usage = Usage()
        self.claims: list[Pending] = []
        self.context: list[Statement] = []
        self.words = ""  # of the sentence at hand
        self.before_sentence = Scope()
        self.tail: Tail | None = None
        self.equation: tuple[Syntax, ...] = ()  # the last one, while it is being solved
        self.variable: Syntax | None = None
        self.ends: dict[str, Syntax] = {}  # of earlier chains, by their left side
        self.recent: tuple[Syntax, ...] = ()
        self.distributed: set[str] = set()
        self.key = ""
        self.restricted: set[str] = set()  # names said to lie in a set that is not understood
        self.section_words = ""
        self.unusable = ""  # a premise of this sentence that cannot be represented

    @property
    def scope(self) -> Scope:
        return self.knowledge.scope

    def new_section(self, usage: Usage, words: str) -> None:
        self.section_words = words
        self.usage, self.tail, self.equation, self.ends, self.recent = usage, None, (), {}, ()
        self.restricted, self.variable = set(), None

    def new_sentence(self, words: str) -> None:
        self.before_sentence, self.words, self.unusable = self.scope, words, ""

    def read(self, parsed: ParsedFormula, cue: Cue) -> None:
        chains = list(enumerate(parsed.chains))
        self.distributed.clear()
        if self.words and len(chains) == 1 and len(chains[0][1].links) > 1 and _is_range(chains[0][1]):
            cue = Cue.CONDITION if cue not in _PREMISE_CUES and not parsed.formula.display else cue
        saved = self.knowledge.scope, self.knowledge.lasting, self.knowledge.unit
        lemma = (
            len(chains) > 1
            and chains[1][1].joint in ARROWS
            and [link.sign.text for link in chains[0][1].links] == ["\\sim"]
        )
        if lemma:
            self._forget_letters(parsed)
        # A side remark such as "where ..." or "for ..." is in force for the statement before it.
        asides = [(place, chain) for place, chain in chains if place and self._cue(chain, Cue.NONE) in _PREMISE_CUES]
        main = [(place, chain) for place, chain in chains if (place, chain) not in asides] if asides else chains
        if any(chain.joint in ("subject to", "s.t.", "s.t") for _, chain in chains):
            return self._problem(parsed)
        for place, chain in asides:
            self._chain(parsed, place, chain, self._cue(chain, cue), aside=True)
        solving = self._is_solving([chain for _, chain in main], cue)
        for order, (place, chain) in enumerate(main):
            stepping = not lemma and (chain.joint in ARROWS or (solving and order > 0 and chain.joint == "row"))
            opens = not lemma and any(c.joint in ARROWS or solving for _, c in main[order + 1 : order + 2])
            own = (
                cue
                if order == 0 or (chain.joint in ("row", ",", "and") and not stepping)
                else self._cue(chain, Cue.NONE)
            )
            self._chain(parsed, place, chain, own, stepping=stepping, opens=opens)
        if lemma:
            self.knowledge.scope, self.knowledge.lasting, self.knowledge.unit = saved

    def _problem(self, parsed: ParsedFormula) -> None:
        """An optimisation problem with constraints poses a question and asserts nothing."""
        for chain in parsed.chains:
            for link, left, right in zip(chain.links, chain.sides, chain.sides[1:], strict=False):
                if left and right and link.sign.text in STATEMENT_SIGNS:
                    place = right.source.place(link.sign.start)
                    self.context.append(Statement(place, Role.PREMISE, statement_text(left, link, right)))

    def _forget_letters(self, parsed: ParsedFormula) -> None:
        """The letters of a quoted lemma are its own."""
        keys = {key for expression in parsed.expressions for key in keys_in(expression)}
        local = self.scope.without(
            key for key, entry in self.scope.entries.items() if key in keys and not entry.declared
        )
        self.knowledge.scope = self.knowledge.lasting = local
        self.knowledge.unit = -1 - self.knowledge.clock

    def _cue(self, chain: ParsedChain, inherited: Cue) -> Cue:
        if chain.joint == "\\forall" or (chain.joint == "," and _is_range(chain)):
            return Cue.CONDITION
        return (
            cue_of(chain.joint, restricts=True)
            if chain.joint[:1].isalpha() and chain.joint not in ("row", "and")
            else inherited
        )

    def _is_solving(self, chains: list[ParsedChain], cue: Cue) -> bool:
        """Whether rows with different left sides are one equation being solved."""
        rows = [chain for chain in chains if chain.links and chain.sides[0] and chain.sides[1]]
        if len(rows) < 2 or not all(chain.joint in ("row", *ARROWS) for chain in rows[1:]):
            return False
        first, last = ([side.syntax for side in chain.sides if side] for chain in (rows[0], rows[-1]))
        if (
            rows[0].links[0].sign.text in (":=", "\\sim")
            or is_variable(first[0])
            or is_variable(rows[-2].sides[0].syntax)
        ):  # type: ignore[union-attr]
            return False
        unknown = is_variable(last[0]) and any(
            name.core.key in last[0].key
            for side in first
            for name in names_in(side)
            if len(name.core.key) > 1 or name.key == last[0].key
        )
        return unknown or (_sets_derivative_to_zero(first[0], first[1]) and not _has_derivative(last[0]))

    def _chain(
        self,
        parsed: ParsedFormula,
        place: int,
        chain: ParsedChain,
        cue: Cue,
        aside: bool = False,
        stepping: bool = False,
        opens: bool = False,
    ) -> None:
        for name, body in chain.labels:
            if (target := self._definable(name.syntax)) is not None and target.key not in self.scope.entries:
                self.knowledge.define(target, body.syntax)
        for side in chain.sides:
            if side is not None and "(" in side.syntax.key and not side.error:
                self._note_densities(side.syntax)
        if not chain.links:
            return
        first, start, formula = chain.sides[0], 0, parsed.formula
        self.key = f"{formula.source.file}:{formula.source.cell}:{formula.start}:{place}"
        if first is not None:
            head = first.syntax
        elif self.tail is not None and formula.display:
            first, head, self.key, start = self.tail
        else:
            return
        sides = (first, *chain.sides[1:])
        previous = self.equation
        self.equation = () if formula.display and not aside else previous
        for number, link in enumerate(chain.links):
            left, right = sides[number], sides[number + 1]
            if left is None or right is None:
                continue
            spot = Spot(Origin(formula, place, number), link, left, right, chain, head, cue, start + number)
            if spot.sign == "\\in":
                self._membership(spot)
            elif spot.sign in STATEMENT_SIGNS:
                self._link(spot, previous, stepping, opens)
        if (last := sides[-1]) is not None and not aside:
            if formula.display:
                self.tail = Tail(last, head, self.key, start + len(chain.links))
            if all(link.sign.text in ("=", ":=", "\\propto") for link in chain.links) and not last.error:
                self.ends[head.key] = last.syntax
                if chain.links[0].sign.text != "\\propto" and (target := target_of(head, self.scope)) is not None:
                    self.knowledge.restate(target, last.syntax)

    def _membership(self, spot: Spot) -> None:
        space = spot.right.syntax
        for name in filter(is_variable, spot.head.listed):
            if (entry := membership(space)) is not None:
                self.knowledge.describe(name, entry)
            elif space.text in ("(", "[") and space.marks == (",",):
                signs = (">", "<") if space.text == "(" else ("\\ge", "\\le")
                for sign, end in zip(signs, space.children, strict=True):
                    if "\\infty" not in end.key:
                        self.knowledge.assume(relation(sign, name, end), passing=spot.cue is Cue.CONDITION)
            elif name.key not in INDEX_LETTERS and not space.key.startswith("\\mathcal{X}"):
                self.restricted.add(name.key)
                self.unusable = f"{name.key} lies in a set that is not understood"

    def _note_densities(self, syntax: Syntax) -> None:
        for node in syntax.walk():
            for head, group in zip(node.items, node.items[1:], strict=False):
                if group.is_bracket and group.marks[:1] in ((";",), ("|",)) and len(group.marks) > 1:
                    self.knowledge.note_parameters(Syntax(Kind.RUN, (head, group), node.span))

    def _link(self, spot: Spot, previous: tuple[Syntax, ...], stepping: bool, opens: bool) -> None:
        left, right = spot.left.syntax, spot.right.syntax
        if spot.cue is Cue.DENIAL:
            return self._claim(spot, doubt="the text may not assert it")
        if any(part.kind is Kind.DOTS for part in right.listed[1:]) or spot.link.remark in ("!", "set"):
            role: Role | None = Role.PREMISE if not spot.link.remark else Role.EQUATION
        elif spot.left.error or spot.right.error:
            role = Role.PREMISE if spot.cue in _PREMISE_CUES and not spot.origin.formula.display else None
            if spot.sign in ("=", ":=") and not spot.left.error and (target := self._new_target(left)) is not None:
                self.knowledge.define(target, Syntax(Kind.RUN, (right,), right.span))
        elif spot.sign == "\\sim":
            role = self._law_role(spot)
        elif stepping and spot.position == 0 and previous and not self._introduces(left, previous):
            return self._solving_step(spot, previous)
        else:
            role = self._definition_role(spot) or (
                self._condition_role(spot, opens)
                if spot.position == 0
                or spot.cue is Cue.CONDITION
                or (spot.cue in _PREMISE_CUES and _is_range(spot.chain))
                else None
            )
        if role is None:
            self._claim(spot, follows=previous if spot.position == 0 else ())
        else:
            self.context.append(
                Statement(
                    spot.right.source.place(spot.link.sign.start),
                    role,
                    statement_text(spot.left, spot.link, spot.right),
                )
            )
        if (
            spot.position == 0
            and spot.sign in SIGNS
            and spot.sign != "\\sim"
            and not (spot.left.error or spot.right.error)
        ):
            if (
                role is Role.EQUATION
                or (role in (None, Role.PREMISE) and opens)
                or (role is None and previous and len(spot.chain.links) == 1)
            ):
                self.equation = (spot.relation,)
            if role in (None, Role.EQUATION):
                self.recent = (*self.recent[-MAX_RECENT:], spot.relation)
        return None

    def _introduces(self, left: Syntax, previous: tuple[Syntax, ...]) -> bool:
        """Whether the solution gets a new name, as in "so the ridge estimate is"."""
        target = self._new_target(left)
        return (
            target is not None
            and target.key not in self.scope.reachable(*previous)
            and left.key not in self.scope.reachable(*previous)
        )

    def _solving_step(self, spot: Spot, previous: tuple[Syntax, ...]) -> None:
        left, joint = spot.left.syntax, spot.chain.joint
        step = Step(spot.sign, left, spot.right.syntax, spot.head, previous, joint == "\\Leftrightarrow")
        self._claim(spot, step, "the implication runs backwards" if joint == "\\Leftarrow" else "")
        self.equation = (spot.relation,)
        self.recent = (*self.recent[-MAX_RECENT:], spot.relation)
        if spot.sign == "=" and is_variable(left) and (target := self._new_target(left)) is not None:
            if target.key not in self.scope.reachable(spot.right.syntax):
                self.knowledge.define(target, spot.right.syntax, triggers=None if is_decorated(left) else frozenset())

    def _claim(self, spot: Spot, step: Step | None = None, doubt: str = "", follows: tuple[Syntax, ...] = ()) -> None:
        left = spot.left.syntax
        setting = Setting(
            self.scope, self.usage, self.knowledge.ahead(), self.knowledge.section, variable=self.variable
        )
        opening = spot.position == 0 and step is None
        if opening and spot.sign in ("=", ":=", "\\equiv") and not doubt:
            doubt = self._redefinition_doubt(spot)
        if self.restricted or self.unusable:
            names = {*keys_in(left), *keys_in(spot.right.syntax)} & self.restricted
            loose = sorted(key for key in names if not self.scope.entries.get(key, Entry()).declared)
            doubt = doubt or self.unusable or (f"{loose[0]} lies in a set that is not understood" if loose else "")
        self.claims.append(
            Pending(
                spot.origin,
                spot.link,
                spot.left,
                spot.right,
                step
                or Step("=" if spot.sign in (":=", "=:", "\\equiv") else spot.sign, left, spot.right.syntax, spot.head),
                setting,
                not opening,
                self.key,
                spot.position,
                doubt,
                self.ends.get(left.key) if opening else None,
                follows,
                self.recent,
            )
        )

    def _redefinition_doubt(self, spot: Spot) -> str:
        target = target_of(spot.left.syntax, self.scope)
        entry = self.scope.entries.get(target.key) if target else None
        if entry is None or entry.declared or entry.definition is None:
            return ""
        names = self.scope.reachable(spot.left.syntax, spot.right.syntax) & self.scope.entries.keys()
        declared = any(self.scope.entries[key].declared for key in names)
        nearby = entry.definition.block == self.knowledge.block and spot.sign == "=" and spot.cue is not Cue.DEFINITION
        certain = nearby and (declared or spot.cue is Cue.CONSEQUENCE)
        return "" if certain else f"it may define {spot.left.syntax.key} anew"

    def _law_role(self, spot: Spot) -> Role | None:
        left, law = spot.left.syntax, spot.right.syntax
        conditional = "|" in left.marks and not left.text
        names = left.children[: left.marks.index("|") + 1] if conditional else left.listed
        if spot.position > 0 or not all(is_name(name) and not vocabulary.is_operator(name.core) for name in names):
            if spot.cue is not Cue.CONDITION:
                return None
            self.unusable = f"it may rest on the law of {left.key}"
            return Role.PREMISE
        for name in names:
            whole = name.children[0] if index_of(name) is not None else name
            entry = self.scope.entries.get(name.key) or self.scope.entries.get(whole.key) or Entry()
            known = entry.law is not None and (entry.declared or conditional or (entry.law.key == law.key))
            estimate = name.key.startswith("\\hat") and spot.cue not in _PREMISE_CUES
            if (
                entry.definition
                or known
                or estimate
                or (whole is not name and entry.law and spot.cue is Cue.CONSEQUENCE)
            ):
                return None
        if len(names) == 1 or spot.link.remark:
            for name in names:
                if law_parts(law) is not None:
                    self.knowledge.distribute(name, law, spot.cue is Cue.CONDITION, name.key in self.distributed)
                    self.distributed.add(name.key)
        return Role.PREMISE

    def _definable(self, left: Syntax) -> Target | None:
        """What the left side would define, unless it has a meaning of its own."""
        target = target_of(left, self.scope)
        if target is None:
            return None
        if (called := as_call(left)) is None:
            built_in = left.key in CONSTANTS or left.core.key in IDENTITIES or left.core.key in FILLINGS
            squared = (
                left.kind is Kind.SUP
                and not is_name(left)
                and not is_decorated(left.children[0])
                and left.key not in self.scope.entries
            )
            whole = self.scope.entries.get(left.children[0].key) if left.children else None
            part_of_defined = (
                whole is not None
                and (whole.definition is not None or whole.declared)
                and (not is_name(left) or target.parameters or _is_entry(left, whole, self.scope))
            )
            return (
                None
                if built_in
                or squared
                or left.kind is Kind.PRIME
                or (part_of_defined and target.key not in self.scope.entries)
                else target
            )
        head, group = called
        if (
            vocabulary.is_operator(head.core)
            or head.core.text in LETTER_AVERAGES
            and (head.core.text != "P" or group.children[0].kind is Kind.RELATION)
            and head.core.text != "V"
        ):
            return None
        if (
            head.key in LETTER_FUNCTIONS
            or head.core.text == "\\lambda"
            and spelling(head.script(Kind.SUB) or head) in vocabulary.EIGENVALUES
        ):
            return None
        if law_parts(left) is not None and group.marks[:1] in ((";",), ("|",)):
            return None
        entries = self.scope.entries
        if head.key in ("h", "H") and entries.get(group.children[0].key, Entry()).law is not None:
            return None
        if target.key in entries:
            return target
        simple = all(map(is_variable, group.children)) or bool(group.marks)
        value = entries.get(head.key)
        if (
            function_key(head) in entries
            and not group.marks.count("|")
            or (value is not None and (value.declared or not simple))
        ):
            return None
        return target if simple or head.key not in self.usage.ready().values else None

    def _new_target(self, left: Syntax) -> Target | None:
        target = self._definable(left)
        return target if target and self.scope.entries.get(target.key, Entry()).definition is None else None

    def _definition_role(self, spot: Spot) -> Role | None:
        left, right = spot.left.syntax, spot.right.syntax
        if spot.sign == "=:":
            left, right = right, left
        explicit = spot.sign in (":=", "=:")
        if spot.sign not in ("=", ":=", "=:", "\\equiv", "\\propto"):
            return None
        target = (target_of(left, self.scope) if explicit else None) or self._definable(left)
        if target is None:
            return Role.DEFINITION if explicit else None
        entry = self.scope.entries.get(target.key, Entry())
        if is_name(left):
            self.knowledge.factorise(right, self.section_words)
        if is_name(left) and (shape := spelled_out(left, right)) is not None:
            self.knowledge.describe(left, shape)
            return Role.DEFINITION
        if spot.sign == "\\propto":
            return (
                Role.DEFINITION
                if spot.position == 0 and entry.definition is None and left.key not in self.ends
                else None
            )
        if target.key in self.scope.without([target.key]).reachable(right):
            return Role.DEFINITION if explicit and entry.definition is None else None
        if spot.position > 0 and not explicit and (entry != Entry() or not as_call(left) and not is_decorated(left)):
            return None
        if (
            entry.definition is not None
            and entry.definition.triggers is None
            and not self._redefines(spot, entry, explicit)
        ):
            return None
        if target.key.endswith("()"):
            self.variable = target.parameters[0]
            wanted = {parameter.core.key for parameter in target.parameters}
            bodies = (side.syntax for side in spot.chain.sides[spot.origin.link + 1 :] if side and not side.error)
            if all(link.sign.text in ("=", ":=") for link in spot.chain.links):
                right = next((body for body in bodies if wanted <= self.scope.reachable(body)), right)
        return self._bind(spot, target, left, right, explicit)

    def _redefines(self, spot: Spot, entry: Entry, explicit: bool) -> bool:
        assert entry.definition is not None
        passing = self.knowledge.lasting.entries.get(spot.left.syntax.key, Entry()).definition is None and is_name(
            spot.left.syntax
        )
        if (spot.cue is Cue.CONDITION or passing) and not spot.origin.formula.display:
            return True
        if entry.declared or entry.definition.body.key == spot.right.syntax.key:
            return False
        elsewhere = entry.definition.block != self.knowledge.block and spot.cue is not Cue.CONSEQUENCE
        return (explicit or elsewhere or spot.cue is Cue.DEFINITION) and not self._only_declared(spot)

    def _only_declared(self, spot: Spot) -> bool:
        """Whether the right side is built from the very names of the old definition, all of them declared."""
        entries, old = self.scope.entries, self.scope.reachable(spot.left.syntax)
        leaves = [
            key for key in self.scope.reachable(spot.right.syntax) & entries.keys() if not entries[key].definition
        ]
        return bool(leaves) and all(entries[key].declared and key in old for key in leaves)

    def _bind(self, spot: Spot, target: Target, left: Syntax, right: Syntax, explicit: bool) -> Role:
        """A name that was free so far is not defined by an equation but specialised."""
        value = not any(node.kind is Kind.NAME for node in right.walk()) and right.kind is not Kind.MATRIX
        inline = not spot.origin.formula.display
        passing = (spot.cue is Cue.CONDITION and inline) or (
            value and inline and not explicit and spot.cue is not Cue.DEFINITION
        )
        before = self.before_sentence.entries.get(target.key)
        plain = is_name(left) and not is_decorated(left)
        free = (
            before is not None
            and (before.declared or plain)
            and (before.definition is None or before.definition.triggers is not None)
        )
        if passing or explicit or not free:
            self.knowledge.define(target, right, passing)
            return Role.PREMISE if passing else Role.DEFINITION
        noisy = is_model_body(Definition(right))
        new = frozenset(
            name.key for name in names_in(right) if name.key not in self.before_sentence.entries and is_variable(name)
        )
        if noisy or any(self.scope.entries.get(name.key, Entry()).law for name in names_in(right)):
            self.knowledge.define(target, right)
        else:
            self.knowledge.define(
                target,
                right,
                triggers=new - {"T", "\\top"} or frozenset([target.key])
                if before and before.declared and not new
                else new - {"T", "\\top"},
            )
        return Role.PREMISE

    def _condition_role(self, spot: Spot, opens: bool) -> Role | None:
        left, right, single = spot.left.syntax, spot.right.syntax, len(spot.chain.links) == 1
        if spot.sign == "\\propto":
            return None
        if spot.sign == "=" and self.knowledge.moment(
            left, right, bool(re.search(r"independen|uncorrel|i\.i\.d|iid", self.words))
        ):
            return Role.PREMISE
        if spot.sign == "=" and self.words and self.knowledge.orthonormal(left, right, spot.cue is Cue.CONDITION):
            return Role.PREMISE
        if spot.sign == "=" and single and _sets_derivative_to_zero(left, right):
            return None if self._at_defined_point(left if right.key in ZEROS else right) else Role.EQUATION
        restated = (
            (target := target_of(left, self.scope)) is not None
            and self.scope.entries.get(target.key, Entry()).definition is not None
            and spot.sign == "="
        )
        bound = (
            is_variable(left)
            and spot.sign != "="
            and left.key not in CONSTANTS
            and self._is_free(left)
            and not spot.origin.formula.display
            and left.key not in self.scope.reachable(right)
            and bool(self.words)
        )
        if (
            spot.cue in _PREMISE_CUES
            and (single or spot.sign != "=")
            and not restated
            and not self._is_evaluation(spot)
        ) or (bound and not opens):
            self.knowledge.assume(spot.relation, passing=spot.cue is Cue.CONDITION or spot.cue not in _PREMISE_CUES)
            return Role.PREMISE
        defined = any(
            is_decorated(name) and not self._is_free(name) for side in (left, right) for name in names_in(side)
        )
        if (
            single
            and not restated
            and (opens or spot.cue is Cue.EQUATION)
            and not (defined and spot.chain.joint not in ARROWS)
            and not _has_average(left)
        ):
            return Role.EQUATION
        return None

    def _is_evaluation(self, spot: Spot) -> bool:
        """Whether a weak cue stands before something that can be computed, as in "with E[x] = 0" for a known law."""
        left = spot.left.syntax
        laws = any(self.scope.entries.get(key, Entry()).law for key in self.scope.reachable(left))
        return (
            spot.sign == "="
            and spot.cue is not Cue.CONDITION
            and (_has_derivative(left) or _has_average(left) and laws)
        )

    def _is_free(self, name: Syntax) -> bool:
        return is_variable(name) and self.scope.entries.get(name.key, Entry()).definition is None

    def _at_defined_point(self, derivative: Syntax) -> bool:
        groups = [node for node in derivative.walk() if node.is_bracket and all(map(is_variable, node.children))]
        return any(
            not self._is_free(argument) and is_decorated(argument) for group in groups for argument in group.children
        )


def _is_range(chain: ParsedChain) -> bool:
    """Whether it only bounds one letter, as `0 \\le x \\le 1` does after a density."""
    signs = {link.sign.text for link in chain.links}
    sides = [side.syntax for side in chain.sides if side]
    simple = all(len(list(side.walk())) <= 3 for side in sides) and any(map(is_variable, sides))
    return bool(signs) and signs <= {"<", ">", "\\le", "\\ge", "\\ne", "\\in"} and simple


def _is_entry(name: Syntax, whole: Entry, scope: Scope) -> bool:
    index = index_of(name)
    return (
        index is not None
        and whole.declared
        and whole.sizes != ()
        and (
            index.kind is Kind.NUMBER
            and index.text != "0"
            or all(item.key in "ijkl" or item.kind is Kind.NUMBER for part in index.listed for item in part.items)
            and index.key != "0"
        )
    )


def _has_derivative(syntax: Syntax) -> bool:
    return any(is_derivative(item) or spelling(item.core) in ("nabla", "partial") for item in syntax.items)


def _has_average(syntax: Syntax) -> bool:
    return any(spelling(node) in vocabulary.AVERAGES or node.text == "E" for node in syntax.walk())


def _sets_derivative_to_zero(left: Syntax, right: Syntax) -> bool:
    return (right.key in ZEROS and _has_derivative(left)) or (left.key in ZEROS and _has_derivative(right))
