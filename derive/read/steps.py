"""From a step of a document to a claim, with all its plausible readings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import combinations, islice, tee
from typing import NamedTuple

from derive.document.events import Formula, Link
from derive.model.claims import Claim, Reading
from derive.model.source import Edit, Source, apply_edits
from derive.read.formulas import Side, parse_formula
from derive.read.meaning.interpreter import Setting
from derive.read.readings import Attempt, Step, attempt
from derive.read.scope import keys_in
from derive.read.syntax import Kind, Syntax
from derive.read.vocabulary import plain
from derive.tree import Average, walk
lazy from derive.read.doubts import computes, doubt_of, dropped_terms
lazy from derive.read.provisos import with_provisos
lazy from derive.read.rounding import loose_readings

MAX_READINGS = 16
SHORTEST_NEAR_MISS = 8  # parts: a shorter statement can be one symbol from a truth by chance
FORWARDS = "\\Rightarrow"
_ALWAYS_PROVISOS = ("capitals", "rows", "scale", "scale of a normal", "two", "varying", "dependence")
_COMMA_IN_NUMBER = re.compile(r"(?<![_^])\d(?:,\d{3}|\{,\}\d)")
_LAYOUT = re.compile(r"(?<!\\)%.*|\\(?:nonumber|notag)\b|\\label\{[^{}]*\}")
_ALIGNMENT = re.compile(r"(\\begin\{(\w+)\}.*?\\end\{\2\})|\\\\(?:\[[^\]]*\])?|(?<!\\)&", re.DOTALL)


class Origin(NamedTuple):
    """Where a link stands: its formula, and its place among that formula's chains and links."""

    formula: Formula
    chain: int
    link: int


class Fact(NamedTuple):
    """A statement that may be a condition and not an identity. Later steps may rest on one that is `given`."""

    relation: Syntax
    given: bool = False
    of_moments: bool = False


class Pending(NamedTuple):
    """A claim as the document's flow presents it."""

    origin: Origin
    link: Link
    left: Side
    right: Side
    step: Step
    setting: Setting
    later: bool  # a later link of a chain, or a step in solving
    key: str  # of its chain
    position: int
    doubt: str = ""
    asserted: bool = True  # false where even a near miss may be meant: a denial, a new example
    chained: bool = False  # a link of a longer chain, or a row under another
    excuse: str = ""  # what its sentence says that may make it true, if its names are not declared
    informal: bool = False  # in a text with no declarations
    vague: Set[str] = frozenset()  # names of which the text says more than was understood
    resumes: Syntax | None = None  # the last side of an earlier chain with the same left side
    follows: tuple[Syntax, ...] = ()  # the equation just before it
    nearby: Callable[[], list[Fact]] = list


def statement_text(left: Side, link: Link, right: Side) -> str:
    sign = right.source.text[link.sign.start : link.sign.end]
    sign = (
        sign
        if sign.strip() and "\\over" not in sign and "\\stackrel" not in sign and len(sign) < 14
        else link.sign.text
    )
    return " ".join(tidy(piece) for piece in (left.text, sign, right.text))


def tidy(latex: str) -> str:
    if "\\\\" in latex or "&" in latex or "%" in latex or "\\label" in latex:
        latex = _ALIGNMENT.sub(lambda found: found[1] or " ", _LAYOUT.sub("", latex))
    return " ".join(latex.split())


def claim_of(pending: Pending) -> Claim:
    left, right, source = pending.left, pending.right, pending.right.source
    base = Claim(
        source.place(pending.link.sign.start),
        statement_text(left, pending.link, right),
        Reading(),
        source,
        left.span if left.source is source else right.span,
        right.span,
        chain=pending.key,
        link=pending.position,
        parses=(left.syntax, right.syntax),
    )
    if (error := right.error or left.error) is not None:
        return replace(base, reading=Reading(unreadable=str(error), span=error.span))
    if _splits_a_number(left) or _splits_a_number(right):
        return replace(base, reading=Reading(unreadable="a comma between digits may be part of a number"))
    readings = _Readings(pending)
    first = readings.first
    doubt, names = pending.doubt, tuple(sorted(first.loose))
    for name in (name for name in names if name not in first.reader.size_letters and not doubt):
        if not pending.vague.isdisjoint([name, name + "_{#1}", name + "^{(#1)}"]):
            doubt = f"the text says more of {name} than was understood"
    if (first.loose or first.reader.looked_ahead or first.reader.obstacles) and not doubt:
        doubt, names = doubt_of(first, readings.step, pending.later or readings.step is not pending.step)
    excuse = ""
    if first.loose and not doubt:
        excuse = pending.excuse or (dropped_terms(first.reading.goals[0].relation) if first.reading.goals else "")
    names = tuple(sorted(first.loose)) if excuse else names
    return replace(
        base,
        reading=first.reading,
        alternatives=lambda: _Readings(pending).others(),
        doubt=doubt,
        excuse=excuse,
        derives=bool(first.loose) and _derives(pending, first),
        declared=not first.loose,
        needs=tuple(f"declare {name.replace('#1', 'i')}" for name in names) if doubt or excuse else (),
        effort=readings.effort,
        edited=lambda edits: _edited(pending, edits),
        definitions=tuple(map(first.reader.sizes.fit, first.reader.functions.values())) if first.reading.goals else (),
    )


def _splits_a_number(side: Side) -> bool:
    """As `10,000` and `0{,}5` do, outside brackets."""
    text, (start, end) = side.source.text, side.span
    listed = side.syntax.kind is Kind.GROUP and not side.syntax.text
    ends = (start, end) if text[start : start + 1].isdigit() or text[end - 1 : end].isdigit() else ()
    around = (text[max(0, place - 4) : place + 4] for place in ends)
    return any(_COMMA_IN_NUMBER.search(part) for part in (*around, side.text if listed else ""))


def _derives(pending: Pending, first: Attempt) -> bool:
    step = pending.step
    if step.sign not in ("=", "\\sim", "\\propto") or not pending.asserted:
        return False
    if sum(1 for side in (step.left, step.right) for _ in side.walk()) < SHORTEST_NEAR_MISS:
        return False
    return pending.later or pending.chained or not first.reading.goals or computes(first.reading.goals[0].relation)


def _edited(pending: Pending, edits: Sequence[Edit]) -> Claim | None:
    formula, chain, link = pending.origin
    if not all(formula.start <= edit.start <= edit.end <= formula.end for edit in edits):
        return None
    text = apply_edits(formula.source.text, edits)
    source = Source(formula.source.file, text, formula.source.cell)
    changed = replace(formula, source=source, end=formula.end + len(text) - len(formula.source.text))
    chains = parse_formula(changed).chains
    if chain >= len(chains) or link >= len(chains[chain].links):
        return None
    sign, left, right = (
        chains[chain].links[link],
        chains[chain].sides[link] or pending.left,
        chains[chain].sides[link + 1],
    )
    if right is None:
        return None
    head = left.syntax if pending.step.head is pending.step.left else pending.step.head
    step = pending.step._replace(sign=sign.sign.text, left=left.syntax, right=right.syntax, head=head)
    if left.syntax.key != pending.left.syntax.key:
        pending = pending._replace(resumes=None)
    return claim_of(pending._replace(origin=Origin(changed, chain, link), link=sign, left=left, right=right, step=step))


class _Readings:
    """The readings of a step, the most usual first; one whose shapes fit goes before all that do not."""

    def __init__(self, pending: Pending) -> None:
        self.pending, self.step = pending, pending.step
        self.setting = pending.setting._replace(dormant=self._dormant())
        self.usual = self.first = attempt(self.step, self.setting, {})
        self.effort = self.usual.reader.nodes
        self._made = self._new_attempts()
        if not self.usual.reading.goals and self.usual.reader.ambiguities:
            fitting = (other for other in self._attempts() if other.reading.goals and not self._proviso(other))
            self.first = next((other for other in fitting if not self._is_fallback(other)), self.usual)

            if self.first.reading.misfit and self.first.loose:
                # Shapes that fit under some reading are no error, even if that reading cannot be checked.
                unread = (other for other in self._attempts() if other.reading.unreadable and not self._proviso(other))
                self.first = next(unread, self.first)
        if self.first.reading.unreadable and pending.resumes is not None:
            resumed = self.step._replace(left=pending.resumes)
            if (other := attempt(resumed, self.setting, {})).reading.goals:
                self.step, self.usual, self.first = resumed, other, other
                self._made = self._new_attempts()

    def _dormant(self) -> frozenset[str]:
        scope = self.pending.setting.scope
        premises = {
            key: d.triggers for key, e in scope.entries.items() if (d := e.definition) and d.triggers is not None
        }
        if not premises:
            return frozenset()
        reached = scope.reachable(self.step.left, self.step.right, *self.step.premises, through_premises=False)
        return frozenset(key for key, triggers in premises.items() if reached.isdisjoint(triggers))

    def _attempts(self) -> Iterator[Attempt]:
        self._made, attempts = tee(self._made)
        return attempts

    def _new_attempts(self) -> Iterator[Attempt]:
        """One departure from the usual choices, then two."""
        departures = [
            (topic, way) for topic, a in self.usual.reader.ambiguities.items() for way in range(1, len(a.options))
        ]
        singles = list(departures)
        for topic, way in singles[:MAX_READINGS]:
            yield (other := self._counted({topic: way}))
            if other.reading.goals or not self.usual.reading.goals:
                found = [(t, w) for t, a in other.reader.ambiguities.items() for w in range(1, len(a.options))]
                departures += [departure for departure in found if departure not in departures]
        pairs = (dict(pair) for pair in combinations(departures, 2) if pair[0] in singles and pair[0][0] != pair[1][0])
        for choices in islice(pairs, max(0, MAX_READINGS - len(singles))):
            yield self._counted(choices)

    def _counted(self, choices: Mapping[str, int]) -> Attempt:
        other = attempt(self.step, self.setting, choices)
        self.effort += other.reader.nodes
        return other

    def _departures(self, other: Attempt) -> Mapping[str, int]:
        return {topic: way for topic, way in other.reader.choices.items() if way and topic in other.reader.ambiguities}

    def _is_fallback(self, other: Attempt) -> bool:
        return any(topic.startswith("version ") for topic in self._departures(other))

    def _proviso(self, other: Attempt) -> str:
        """The departures in words, if they are too far-fetched to settle the claim."""
        taken = [(other.reader.ambiguities[topic], topic, way) for topic, way in self._departures(other).items()]
        weak = any(a.weak and (not other.loose or topic in _ALWAYS_PROVISOS) for a, topic, _ in taken)
        weak |= sum(topic.startswith("version ") for _, topic, _ in taken) > 1
        vacuous = any(goal.relation.left == goal.relation.right for goal in other.reading.goals)
        words = " and ".join(a.options[min(way, len(a.options) - 1)] or "the sizes agree" for a, _, way in taken)
        return words if weak or (vacuous and "premises" not in self._departures(other)) else ""

    def others(self) -> Iterator[Reading]:
        seen = {self.first.reading.goals}
        for reading in self._candidates():
            if reading.goals and reading.goals not in seen:
                seen.add(reading.goals)
                yield reading

    def _candidates(self) -> Iterator[Reading]:
        pending, step, setting = self.pending, self.step, self.setting
        choices = self._departures(self.first)
        if step.premises and step.arrow == FORWARDS:
            yield attempt(step._replace(premises=()), setting, choices).reading
        if pending.follows:
            yield attempt(step._replace(premises=pending.follows), setting, choices).reading
        doubtful: list[Reading] = []
        for other in self._attempts():
            reading = replace(other.reading, provided=self._proviso(other), fallback=self._is_fallback(other))
            doubtful += [reading] if reading.provided else []
            yield from [] if reading.provided else [reading]
        if pending.resumes is not None:
            yield replace(attempt(step._replace(left=pending.resumes), setting, choices).reading, fallback=True)
        if pending.informal:
            doubtful += loose_readings(self.first.reading, step)
        if not self.first.loose:
            yield from doubtful
            return
        yield from self._with_local_letters()
        if self.first.reading.goals:
            recent = list(self._with_recent(choices))
            yield from (reading for reading in recent if not reading.provided)
            yield from with_provisos(self.first.reading, self.first.loose, setting.usage.ready().rectangular)
            yield from recent
        yield from doubtful

    def _with_local_letters(self) -> Iterator[Reading]:
        """A quoted lemma reuses letters with other meanings."""
        if self.pending.later or not self.first.reader.inferred:
            return
        entries = self.setting.scope.entries
        forgetful = self.setting.scope.without(key for key, entry in entries.items() if not entry.declared)
        local = attempt(self.step, self.setting._replace(scope=forgetful, ahead=lambda _: None), {})
        new = self.first.reader.guessed or self.first.reading.misfit and local.reader.guessed - entries.keys()
        yield replace(local.reading, provided="" if new else "its letters do not mean what they mean elsewhere")

    def _with_recent(self, choices: Mapping[str, int]) -> Iterator[Reading]:
        reached = self.setting.scope.reachable(self.step.left, self.step.right, *self.step.premises)
        own = {self.step.left.key, self.step.right.key, self.step.head.key} - {"0"}
        others = (fact for fact in self.pending.nearby() if own.isdisjoint(side.key for side in fact.relation.children))
        shared = set(map(plain, self.first.loose)) & set(map(plain, reached))
        related = [fact for fact in others if not shared.isdisjoint(map(plain, keys_in(fact.relation)))]
        if not any(isinstance(node, Average) for goal in self.first.reading.goals for node in walk(goal.relation)):
            related = [fact for fact in related if not fact.of_moments]
        usable = []
        for fact in sorted(related[-6:], key=lambda fact: not fact.given):
            other = self._assuming([fact], choices)
            if other.reading.goals and other.reader.obstacles.keys() <= self.first.reader.obstacles.keys():
                usable.append(fact)
                yield other.reading
        for facts in ([fact for fact in usable if fact.given], usable):
            if len(facts) > 1:
                yield self._assuming(facts, choices).reading

    def _assuming(self, facts: Sequence[Fact], choices: Mapping[str, int]) -> Attempt:
        relations = [fact.relation for fact in facts]
        step = self.step._replace(premises=(*self.step.premises, *relations), arrow=FORWARDS)
        other, words = attempt(step, self.setting, choices), " and ".join(relation.key for relation in relations)
        if all(fact.given for fact in facts):
            return other._replace(reading=replace(other.reading, inferred=(*other.reading.inferred, "given " + words)))
        return other._replace(reading=replace(other.reading, provided=words))
