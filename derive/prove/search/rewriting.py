"""Bounded completion of the facts into rewriting rules (a noncommutative Gröbner basis), with certificates."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.prove.kernel.facts import Facts, Lemma, Step
from derive.prove.kernel.scalars import ONE, Scalar
from derive.prove.kernel.words import Matrix
from derive.prove.search.floors import guessed_floors

MAX_RULES = 70
MAX_PAIRS = 500
MAX_OVERLAP = 14
MAX_RULE_TERMS = 40


class Rule(NamedTuple):
    """`matrix` is the sum of `lemma`. Its largest word is `lead`, with coefficient 1 unless that may be zero."""

    lead: str
    matrix: Matrix
    lemma: Lemma


class Completion:
    def __init__(self, ring: Facts) -> None:
        self.ring = ring
        self.rules: dict[str, Rule] = {}
        self.guarded: list[Rule] = []  # their leading coefficient may be zero, so they only apply to its multiples
        self.pairs: list[tuple[int, int, Rule, Rule, int]] = []
        self.scalar_lemmas: list[Lemma] = []
        self.seen_facts = self.made_rules = self.made_pairs = self.tried_pairs = 0
        self.unpaired: list[Rule] = []
        self.paired: list[Rule] = []
        self.ranks: dict[str, tuple[int, str]] = {}
        self.weights: dict[int, int] = {}
        self.hits: dict[str, tuple[Rule, int] | None] = {}
        self.trace_hints: dict[str, tuple[str, Lemma] | None] = {}
        self.offered: set[tuple[str, str]] = set()

    def rank(self, word: str) -> tuple[int, str]:
        if word not in self.ranks:
            self.ranks[word] = sum(map(self._weight, word)), word
        return self.ranks[word]

    def _weight(self, letter: str) -> int:
        """A letter made from a sum or product outweighs all earlier ones, so that rules eliminate it if they can."""
        atom = self.ring.letters[letter]
        if atom.code not in self.weights:
            words = [word for argument in atom.arguments for word in argument.terms if word]
            simple = not words or (len(atom.arguments[0].terms) == 1 == len(words[0]))
            self.weights[atom.code] = 1 if simple else 1 << 4 * (atom.code + 1)
        return self.weights[atom.code]

    def rewrite(self, matrix: Matrix) -> Lemma:
        self._absorb_facts()
        return self._reduce(matrix)[1]

    def _absorb_facts(self) -> None:
        while self.seen_facts < len(self.ring.facts):
            self.seen_facts += 1
            self._add(self.ring.facts[self.seen_facts - 1], (Step(ONE, "", self.seen_facts - 1, ""),))

    def _hit(self, word: str) -> tuple[Rule, int] | None:
        if word not in self.hits:
            self.ring.spend(len(self.rules) // 8)
            found = ((rule, at) for lead, rule in self.rules.items() if (at := word.find(lead)) >= 0)
            self.hits[word] = next(found, None)
        return self.hits[word]

    def _reduce(self, matrix: Matrix) -> tuple[Matrix, Lemma]:
        ring, steps = self.ring, []
        while True:
            while reducible := [(word, hit) for word in matrix.terms if (hit := self._hit(word))]:
                ring.spend(len(matrix.terms) // 2)
                word, (rule, at) = max(reducible, key=lambda found: self.rank(found[0]))
                steps.append(Step(matrix.terms[word], word[:at], rule.lemma, word[at + len(rule.lead) :]))
                matrix = self._without(matrix, steps[-1], rule)
            for rule, word in ((rule, word) for rule in self.guarded for word in matrix.terms if rule.lead in word):
                if ring.is_nonzero((factor := matrix.terms[word] / rule.matrix.terms[rule.lead]).denominator):
                    left, _, right = word.partition(rule.lead)
                    steps.append(Step(factor, left, rule.lemma, right))
                    matrix = self._without(matrix, steps[-1], rule)
                    break
            else:
                return matrix, tuple(steps)

    def _without(self, matrix: Matrix, step: Step, rule: Rule) -> Matrix:
        factor = -step.factor
        terms = ((step.left + word + step.right, factor * share) for word, share in rule.matrix.terms.items())
        return self.ring.collect(matrix.shape, self.ring.settled(terms), matrix.terms)

    def _add(self, matrix: Matrix, lemma: Lemma) -> bool:
        """Make a rule of a matrix that is the sum of the lemma, unless the rules already give it."""
        matrix, steps = self._reduce(matrix)
        if not matrix or len(matrix.terms) > MAX_RULE_TERMS:
            return False
        lemma += tuple(step._replace(factor=-step.factor) for step in steps)
        lead = max(matrix.terms, key=self.rank)
        if not lead:
            self.scalar_lemmas.append(lemma)
            return True
        self.made_rules += 1
        if (first := matrix.terms[lead]) != ONE:
            if not self.ring.is_nonzero(first):
                self.guarded.append(Rule(lead, matrix, lemma))
                return True
            matrix, lemma = matrix * (ONE / first), (Step(ONE / first, "", lemma, ""),)
        retired = [self.rules.pop(other) for other in list(self.rules) if lead in other]
        self.rules[lead] = Rule(lead, matrix, lemma)
        self.unpaired.append(self.rules[lead])
        self.hits.clear()
        self.trace_hints.clear()
        for rule in retired:
            self._add(rule.matrix, (Step(ONE, "", rule.lemma, ""),))
        return True

    def rewrite_trace(self, word: str) -> tuple[str, Lemma] | None:
        self._absorb_facts()
        if word not in self.trace_hints:
            self.trace_hints[word] = None
            for turned, rule, step in self._trace_steps(word):
                others = [step.left + other + step.right for other in rule.matrix.terms if other != rule.lead]
                ranks = [self.rank(min(self.ring.orientations(other), default="")) for other in others]
                # A word may come back to itself with another sign, as a skew-symmetric letter does.
                returns = ranks == [self.rank(word)] and -ONE not in rule.matrix.terms.values()
                if returns or all(rank < self.rank(word) for rank in ranks):
                    self.trace_hints[word] = turned, (step,)
                    break
        return self.trace_hints[word]

    def _trace_steps(self, word: str) -> Iterator[tuple[str, Rule, Step]]:
        for turned in self.ring.orientations(word) if self.rules else ():
            if self._hit(turned):
                for lead, rule in self.rules.items():
                    if (at := turned.find(lead)) >= 0:
                        yield turned, rule, Step(ONE, turned[:at], rule.lemma, turned[at + len(lead) :])

    def equations(self) -> Sequence[Lemma]:
        self._absorb_facts()
        found, self.scalar_lemmas = self.scalar_lemmas, []
        return found

    def pivots(self, equation: Scalar) -> Sequence[int]:
        """Compound atoms go first, so that no atom is replaced by something that holds it."""

        def preference(code: int) -> tuple[bool, int, int]:
            atom = self.ring.atoms[code]
            return atom.kind != "symbol", self.rank(str(atom.label))[0] if atom.kind == "trace" else 0, code

        return sorted(equation.atoms, key=preference, reverse=True)

    def floors(self, function: Scalar, atom: int) -> Sequence[Scalar]:
        return guessed_floors(function, atom)

    def widen(self, remainder: Matrix) -> bool:
        self._absorb_facts()
        return self._complete() or self._cancel_inverse(remainder) or self._offer_traces(remainder)

    def _complete(self) -> bool:
        """Resolve overlaps, shortest first, until they give some new rules."""
        wanted, found = 1 + self.made_rules // 8, 0
        while found < wanted and self.made_rules < MAX_RULES + self.seen_facts and self.tried_pairs < MAX_PAIRS:
            self._pair_new_rules()
            if not self.pairs:
                break
            _, _, first, second, shared = heapq.heappop(self.pairs)
            if self.rules.get(first.lead) is first and self.rules.get(second.lead) is second:
                self.tried_pairs += 1
                left, right = first.lead[:-shared], second.lead[shared:]
                matrix = first.matrix * self.ring.word(right) - self.ring.word(left) * second.matrix
                found += self._add(matrix, (Step(ONE, "", first.lemma, right), Step(-ONE, left, second.lemma, "")))
        return found > 0

    def _pair_new_rules(self) -> None:
        for rule in self.unpaired:
            self.paired = [other for other in (*self.paired, rule) if self.rules.get(other.lead) is other]
            for other in self.paired:
                for first, second in ((rule, other), (other, rule))[: 1 + (other is not rule)]:
                    for shared in range(1, min(len(first.lead), len(second.lead))):
                        length = len(first.lead) + len(second.lead) - shared
                        if length <= MAX_OVERLAP and first.lead.endswith(second.lead[:shared]):
                            self.made_pairs += 1
                            heapq.heappush(self.pairs, (length, self.made_pairs, first, second, shared))
        self.unpaired = []

    def _cancel_inverse(self, remainder: Matrix) -> bool:
        """If K inverts M and the rules give M R = 0, then R = K M R - (K M - I) R is a lemma."""
        ring = self.ring
        for letter in dict.fromkeys(word[0] for word in remainder.terms if word):
            atom = ring.letters[letter]
            if atom.kind == "inverse" and (key := (letter, "".join(remainder.terms))) not in self.offered:
                self.offered.add(key)
                inverted = atom.arguments[0] if letter == atom.letter else atom.arguments[0].T
                rest, steps = self._reduce(inverted * remainder)
                fact = ring.word(letter) * inverted - ring.lift(ONE, inverted.shape)
                if not rest and fact in ring.facts:
                    lemma = [step._replace(left=letter + step.left) for step in steps]
                    lemma += [Step(-c, "", ring.facts.index(fact), word) for word, c in remainder.terms.items()]
                    return self._add(remainder, tuple(lemma))
        return False

    def _offer_traces(self, remainder: Matrix) -> bool:
        """Equations between traces that no rotation orients: those of each rule, and of each place where one fits."""
        offers = [(("", lead), rule.lemma) for lead, rule in self.rules.items() if rule.matrix.shape.is_square]
        for atom in remainder.atoms:
            if atom.kind == "trace":
                offers += [((word, rule.lead), (step,)) for word, rule, step in self._trace_steps(str(atom.label))]
                offers += self._reduced_transpose(str(atom.label))
        fresh = {key: lemma for key, lemma in offers if key not in self.offered and len(self.offered) < MAX_PAIRS}
        self.offered.update(fresh)
        self.scalar_lemmas += fresh.values()
        return bool(fresh)

    def _reduced_transpose(self, word: str) -> list[tuple[tuple[str, str], Lemma]]:
        """The transpose has the same trace, but may reduce to something else, as with a skew-symmetric letter."""
        turned = self.ring.transposed(word)
        ends = int(self.ring.shape_of(word).is_scalar)
        left, middle, right = turned[:ends], turned[ends : len(word) - ends], turned[len(word) - ends :]
        steps = self._reduce(self.ring.word(middle))[1]
        lemma = tuple(step._replace(left=left + step.left, right=step.right + right) for step in steps)
        return [((word, ""), lemma)] if lemma else []
