"""One step under one set of choices, as goals for the checker."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from derive.document.events import FormulaError
from derive.model.claims import Goal, Reading, Variable
from derive.read.facts import as_call, is_variable
from derive.read.far_fetched import refuse_far_fetched
from derive.read.meaning.calls import ORDER_OF
from derive.read.meaning.chance import events, is_density, law_parts, law_value, split_conditions
from derive.read.meaning.expressions import Reader
from derive.read.meaning.interpreter import Setting
from derive.read.meaning.names import is_model
from derive.read.meaning.sizes import Firmness, is_unknown
from derive.read.scope import CORRELATED, INDEPENDENT, INDEPENDENT_UP_TO, Entry, keys_in
from derive.read.syntax import Kind, Syntax, run
from derive.read.usage import density_points
from derive.read.vocabulary import SIGNS, is_constant_word
from derive.tree import (
    LOEWNER_ORDERS,
    ONE,
    ORDERS,
    SCALAR,
    Conditioned,
    Derivative,
    Expr,
    Named,
    Opaque,
    Property,
    Relation,
    ShapeError,
    Sign,
    Size,
    Symbol,
    derivative,
    fresh,
    multiply,
    number,
    size_symbol,
    substitute,
    subtract,
    walk,
)
lazy from derive.printing import declaration
lazy from derive.read.dependence import changed, stated_dependence

SIZE_LETTERS = "npdmkNDKMqr"
_AVERAGE = re.compile(
    r"^(?:[EPHh]|\\math(?:bb|bf|cal)\{[EVPH]\}|\\Pr|\\langle|\\mathrm\{(?i:var|cov|corr?|pr|prob|kl)\}|D_.*KL.*)(?:_.*)?$"
)
_LOEWNER = dict(zip(ORDERS, LOEWNER_ORDERS, strict=True))


class Step(NamedTuple):
    sign: str
    left: Syntax
    right: Syntax
    head: Syntax  # the first side of its chain
    premises: tuple[Syntax, ...] = ()  # the equations that it is to follow from
    arrow: str = "\\Rightarrow"


class Attempt(NamedTuple):
    reading: Reading
    reader: Reader
    loose: frozenset[str]  # the names in the step itself that nobody declared


def attempt(step: Step, setting: Setting, choices: Mapping[str, int]) -> Attempt:
    reader = Reader(setting, {**choices, **_modes(step)})
    if not all(entry.declared for entry in setting.scope.entries.values()):
        reached = setting.scope.reachable(step.left, step.right, *step.premises)
        called = {key[0] for key in reached if key[1:2] == "(" and key[2:] != ")"}
        reached -= setting.scope.entries.keys() & {"E", "P", "H", "h"} - called
        reader.random_matters = step.sign == "\\sim" or "sections" in choices or any(map(_AVERAGE.search, reached))
    try:
        relations = _relations(reader, step)
        premises = [event for premise in step.premises for event in events(reader, premise)]
        loose = reader.undeclared
        assumptions = _assumptions(reader, step)
        relations, premises, assumptions = settled(reader, [relations, premises, assumptions])
        if len(loose) > 1 and reader.random_matters:
            change, moments = stated_dependence(reader, [*relations, *premises])
            relations, premises, assumptions = (
                [changed(relation, change) for relation in group]
                for group in (relations, premises, [*assumptions, *moments])
            )
        refuse_far_fetched(reader, loose, (step.left, step.right))
    except ShapeError as error:
        misfit = re.sub(r"\?\d+", lambda found: _unknown_name(reader, found[0]), str(error))
        return Attempt(Reading(misfit=misfit, span=error.span), reader, reader.undeclared)
    except FormulaError as error:
        return Attempt(Reading(unreadable=str(error), span=error.span), reader, reader.undeclared)
    except RecursionError:
        return Attempt(Reading(unreadable="its operators or definitions are nested too deeply"), reader, frozenset())
    if reader.obstacles and not premises and (lone := _lone_opaque(relations[0])) is not None:
        return Attempt(Reading(unreadable=reader.obstacles[lone.name], span=lone.span), reader, loose)
    goals = [Goal(relation, (*assumptions, *premises)) for relation in relations]
    if loose:
        loose &= {s.name for relation in (*relations, *premises) for s in (*relation.free, *_averaged(relation))}
    if step.arrow != "\\Rightarrow":
        backwards = [Goal(premise, (*assumptions, *relations)) for premise in premises]
        goals = backwards if step.arrow == "\\Leftarrow" and backwards else goals + backwards
    variables = _variables(reader, relations, loose)
    inferred = (*dict.fromkeys(variable.declaration for variable in variables), *_choices(reader))
    return Attempt(Reading(tuple(goals), inferred=inferred, variables=variables), reader, loose)


def _lone_opaque(relation: Relation) -> Opaque | None:
    """A term that is not understood and stands on one side only: nothing can cancel it, but a
    derivative may remove a constant of a definition."""
    left, right = ({node.name: node for node in walk(side) if isinstance(node, Opaque)} for side in relation.parts[1:])
    lone = [node for name, node in (left | right).items() if (name in left) != (name in right)]
    if any(isinstance(node, Derivative) for node in walk(relation)):
        lone = [node for node in lone if node in outside_definitions(relation)]
    return next(iter(lone), None)


def outside_definitions(expression: Expr) -> Iterator[Expr]:
    yield expression
    for child in () if isinstance(expression, Named) else expression.children:
        yield from outside_definitions(child)


def _remainders(step: Step) -> list[Syntax]:
    """The arguments of every O(...) in the step."""
    pairs = (
        pair
        for side in (step.left, step.right)
        for node in side.walk()
        for pair in zip(node.items, node.items[1:], strict=False)
    )
    return [group.unwrapped for head, group in pairs if head.key in ORDER_OF and group.is_bracket]


def _modes(step: Step) -> dict[str, int]:
    text = step.left.key + step.right.key
    constant = "onst" in text and any(is_constant_word(n) for s in (step.left, step.right) for n in s.walk())
    return {"expansion": ("O(" in text or "O}(" in text) and bool(_remainders(step)), "constants": constant}


def _relations(reader: Reader, step: Step) -> list[Relation]:
    span = min(step.left.span[0], step.right.span[0]), step.right.span[1]
    if step.sign == "\\sim":
        return [_law_relation(reader, step).at_span(span)]
    if reader.choices["expansion"] and reader.knows("O"):
        reader.choices = {**reader.choices, "expansion": 0}
    left, right = reader.value(step.left), reader.value(step.right)
    sign = SIGNS.get(step.sign, Sign.EQUAL)
    if step.sign == "\\propto":
        left, right = reader.closed(left), reader.closed(right)
    left, right = reader.alike([left, right])
    if sign in ORDERS:
        left, right = reader.closed(left), reader.closed(right)
        if left.shape == right.shape != SCALAR:
            if not left.shape.is_square:
                raise FormulaError("an order between vectors is not understood", span)
            sign = _LOEWNER[sign]
            reader.choose("order", "the order between matrices is Loewner's", "entries are compared", weak=True)
            if reader.choices.get("order"):
                raise FormulaError("an order between entries is not understood", span)
    elif sign in LOEWNER_ORDERS:
        left, right = reader.square(left), reader.square(right)
    relation = Relation(sign, reader.fit(left), reader.fit(right), span=span)
    if reader.choices["expansion"]:
        return _expansion(reader, relation, _remainders(step))
    if step.sign == "\\propto" or reader.choices["constants"]:
        return [_up_to_constant(reader, relation, step)]
    return [relation]


def _law_relation(reader: Reader, step: Step) -> Relation:
    law = law_value(reader, step.right)
    if step.left is not step.head and law_parts(step.left) is not None and step.left.text != "(":
        return Relation(Sign.DISTRIBUTED, *reader.alike([law_value(reader, step.left), law]))
    drawn, conditions = split_conditions(step.left) if step.left.marks and not step.left.text else ((step.left,), ())
    if len(drawn) > 1:
        raise FormulaError("a joint law is not understood", step.left.span)
    left: Expr = reader.shaped(reader.value(drawn[0]), law.shape)
    if not left.random and reader.undeclared:
        raise FormulaError(f"nothing in {drawn[0].key} is known to be random", step.left.span)
    if given := tuple(value for value in map(reader.value, conditions) if value.random):
        left = Conditioned(reader.fit(left), given)
    return Relation(Sign.DISTRIBUTED, reader.fit(left), reader.fit(law))


def _expansion(reader: Reader, relation: Relation, remainders: Sequence[Syntax]) -> list[Relation]:
    """Up to O(t^k), the sides and their first k - 1 derivatives agree at t = 0."""
    powers = [(r.children[0], r.children[1].key) if r.kind is Kind.SUP else (r, "1") for r in remainders]
    small = reader.scalar(powers[0][0])
    uniform = all(name.key == powers[0][0].key and power in "1234" for name, power in powers)
    if not (uniform and isinstance(small, Symbol) and relation.sign is Sign.EQUAL) or small.name in SIZE_LETTERS:
        raise FormulaError(
            f"O({remainders[0].key}) is understood only as a power of one small number", remainders[0].span
        )
    relation = reader.sizes.fit(relation)
    sides = relation.left, relation.right
    at_zero = Relation(Sign.EQUAL, *(substitute(side, {small: number(0)}) for side in sides))
    orders = range(1, min(int(power) for _, power in powers))
    slopes = [Relation(Sign.EQUAL, *(derivative(side, small, number(0), order) for side in sides)) for order in orders]
    return [*reversed(slopes), at_zero]


def _up_to_constant(reader: Reader, relation: Relation, step: Step) -> Relation:
    """The ratio or difference of the sides is the same at any two values of the variables."""
    calls = (as_call(Syntax(Kind.RUN, items[-2:], step.head.span)) for items in [step.head.items] if len(items) > 1)
    called = next(filter(None, calls), None)
    if called and not is_density(run(called)):
        names = [*split_conditions(called[1])[0]]
    else:
        written = reader.scope.reachable(step.left, step.right)
        usual = (*density_points(step.head), reader.setting.variable, *reader.usage.points)
        names = [name for name in usual if name is not None and name.key in written][:1]
    if len(names) > 1:
        way = reader.choose(
            "varying", "", *(f"only {name.key} varies" for name in names), "the first is held fixed", weak=True
        )
        names = names if not way else names[1:] if way > len(names) else [names[way - 1]]
    relation = reader.sizes.fit(relation)
    moving = (_moved_by(reader, name, reader.fit(reader.value(name))) for name in names if is_variable(name))
    varying = [symbol for symbol in moving if symbol is not None and symbol in relation.free]
    if not varying or relation.sign is not Sign.EQUAL:
        raise FormulaError("it is not clear what the constant may depend on", step.right.span)
    moved = substitute(relation, {symbol: fresh(symbol, relation.free) for symbol in varying})
    assert isinstance(moved, Relation)
    if step.sign == "\\propto":
        return Relation(Sign.EQUAL, multiply(relation.left, moved.right), multiply(moved.left, relation.right))
    return Relation(Sign.EQUAL, subtract(relation.left, moved.left), subtract(relation.right, moved.right))


def _moved_by(reader: Reader, name: Syntax, value: Expr) -> Symbol | None:
    """The symbol that makes a variable vary, also one defined as `\\tau = 1/\\sigma^2`. Data of a model stay fixed."""
    if isinstance(value, Symbol):
        return value
    if is_model(reader, reader.scope.entries.get(name.key, Entry())):
        return None
    symbols = [symbol for symbol in value.free if symbol != size_symbol(symbol.name)]
    if len(symbols) != 1 or symbols[0].shape != value.shape:
        raise FormulaError(f"it is not clear how {name.key} varies", name.span)
    return symbols[0]


def _assumptions(reader: Reader, step: Step) -> list[Relation]:
    """All that are declared, and those of the document's own premises that touch the step."""
    found: list[Relation] = []
    touched: set[str] | None = None
    for assumption in reader.scope.assumptions:
        if assumption.relation.text in (INDEPENDENT, CORRELATED, *INDEPENDENT_UP_TO.values()):
            continue
        if not assumption.declared:
            touched = touched or reader.scope.reachable(step.left, step.right) | reader.size_letters
            if touched.isdisjoint(keys_in(assumption.relation)):
                continue
            plain = assumption.relation.text != "=" and not any(node.is_bracket for node in assumption.relation.walk())
            if not plain and not reader.choose("premises", "", "with the earlier premises"):
                continue
        try:
            relations = events(reader, assumption.relation)
        except ShapeError, FormulaError:
            if assumption.declared:
                raise FormulaError(f"the assumption {assumption.relation.key} no longer fits its names") from None
            continue
        if assumption.declared or not any(isinstance(node, Opaque) for r in relations for node in walk(r)):
            found += relations
    return found


def settled(reader: Reader, groups: Sequence[Sequence[Relation]]) -> list[list[Relation]]:
    """The same relations with every size named."""
    everything = [relation for group in groups for relation in group]
    settle_sizes(reader, everything)
    return [[with_sizes(reader, relation) for relation in group] for group in groups]


def with_sizes[E: Expr](reader: Reader, expression: E) -> E:
    letters = {reader.sizes.fit(s): size_symbol(key) for key, s in reader.symbols.items() if key in reader.size_letters}
    loose = {
        s: size for s, size in letters.items() if s.shape == SCALAR and s.name in {*reader.guessed, *reader.inferred}
    }
    return cast(E, substitute(reader.fit(expression), loose))


def settle_sizes(reader: Reader, expressions: Sequence[Expr]) -> None:
    sizes = reader.sizes
    for letter in [letter for letter, firmness in sizes.firmness.items() if firmness is Firmness.SOFT]:
        if sizes.firmness_of(Size.of(letter)) is Firmness.SOFT:
            sizes.unify(Size.of(letter), ONE)
    if len(sizes.values) == len(sizes.firmness):
        return
    fitted = [reader.fit(expression) for expression in expressions]
    free = list(dict.fromkeys(symbol for expression in fitted for symbol in expression.free))
    unknown = [symbol.name for symbol in free if is_unknown(symbol.name)]
    symbols = [node for expression in fitted for node in walk(expression) if isinstance(node, Symbol)]
    shapes = {letter for symbol in symbols for size in symbol.shape for letter in size.letters}
    in_use = [s.name for s in free if s == size_symbol(s.name) and not is_unknown(s.name)]
    spare = [
        s.name
        for s in free
        if s.name in SIZE_LETTERS
        and s.shape == SCALAR
        and s.name not in shapes
        and (s.name in in_use or s.name in reader.undeclared)
    ]
    taken = {symbol.name for symbol in free} | reader.scope.entries.keys()
    for place, letter in enumerate(unknown):
        if sizes.firmness_of(Size.of(letter)) is Firmness.IMPLIED:
            declared = [key for key, entry in reader.scope.entries.items() if Property.NATURAL in entry.properties]
            names = [*dict.fromkeys([*sorted(in_use, key=lambda name: name not in shapes), *spare, *declared])][:6]
            names = names or [_new_letter(taken)]
        else:
            names = [_new_letter(taken), *spare]
        options = [
            f"the identity or zero is of size {name}" if sizes.firmness[letter] is Firmness.IMPLIED else ""
            for name in names
        ]
        name = names[reader.choose(f"size {place}", *options) if len(names) > 1 else 0]
        if sizes.firmness[letter] is not Firmness.IMPLIED and name in spare:
            spare.remove(name)  # or it would make two sizes equal that nothing says are
        reader.size_letters.add(name)
        sizes.unify(Size.of(letter), Size.of(name))


def _new_letter(taken: set[str]) -> str:
    candidates: Iterable[str] = (*"nmpqrsk", *(f"n_{{{count}}}" for count in range(1, len(taken) + 2)))
    letter = next(letter for letter in candidates if letter not in taken)
    taken.add(letter)
    return letter


def _unknown_name(reader: Reader, letter: str) -> str:
    size = reader.sizes.resolve(Size.of(letter))
    if size.letter is not None and is_unknown(size.letter):
        taken = {*reader.scope.entries, *reader.symbols, *reader.size_letters}
        reader.size_letters.add(name := _new_letter(taken))
        reader.sizes.unify(size, Size.of(name))
    return str(reader.sizes.resolve(size))


def _choices(reader: Reader) -> list[str]:
    taken = (
        a.options[min(reader.choices.get(topic, 0), len(a.options) - 1)] for topic, a in reader.ambiguities.items()
    )
    return [words for words in taken if words]


def _variables(reader: Reader, relations: Sequence[Relation], loose: frozenset[str]) -> tuple[Variable, ...]:
    if not loose:
        return ()
    symbols = dict.fromkeys(s for relation in relations for s in (*relation.free, *_averaged(relation)))
    stated = {key for key, entry in reader.inferred.items() if entry.sizes is not None and entry.members is None}
    return tuple(
        Variable(s.name, declaration(s).removeprefix("let "), s.name in stated and not s.copy)
        for s in symbols
        if s.name in loose
    )


def _averaged(relation: Relation) -> list[Symbol]:
    symbols = (symbol for node in walk(relation) for symbol in node.bound if symbol.law is not None)
    return [symbol for symbol in symbols if not symbol.copy or symbol.shape != SCALAR]
