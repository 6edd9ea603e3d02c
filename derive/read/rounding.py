"""What a number may loosely stand for in notes with no declarations: a rounded value, or a logarithm in bits."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.model.claims import Reading
from derive.read.readings import Step
from derive.read.syntax import Kind
from derive.tree import Call, Expr, Function, Norm, Quotient, Relation, Sign, add, multiply, number, subtract, walk

# Rounded inputs carry their errors through a step.
RELATIVE_ERROR = Fraction(1, 50)


def loose_readings(reading: Reading, step: Step) -> Iterator[Reading]:
    if len(reading.goals) != 1:
        return
    goal, parts = reading.goals[0], [*step.left.walk(), *step.right.walk()]
    relations = [(goal.relation, "")]
    if any(part.key == "\\log" for part in parts) and any(map(_is_logarithm, walk(goal.relation))):
        relations.append((goal.relation.mapped(_in_bits), "logarithms are to base 2"))
    places = [len(part.text.partition(".")[2]) for part in parts if part.kind is Kind.NUMBER and "." in part.text]
    if places and goal.relation.sign is Sign.EQUAL:
        relations += [
            (_nearly(relation, max(places)), " and ".join(filter(None, [words, "the decimals are rounded"])))
            for relation, words in relations
        ]
    for relation, words in relations[1:]:
        yield replace(reading, goals=(replace(goal, relation=relation),), provided=words)


def _is_logarithm(node: Expr) -> bool:
    return isinstance(node, Call) and node.function is Function.LOG


def _in_bits(node: Expr) -> Expr:
    node = node.mapped(_in_bits)
    return Quotient(node, Call(Function.LOG, (number(2),))) if _is_logarithm(node) else node


def _nearly(relation: Relation, places: int) -> Relation:
    def size(value: Expr) -> Expr:
        return Call(Function.ABS, (value,)) if value.shape.is_scalar else Norm(value)

    slack = add(number(Fraction(1, 10**places)), multiply(number(RELATIVE_ERROR), size(relation.right)))
    return Relation(Sign.AT_MOST, size(subtract(relation.left, relation.right)), slack)
