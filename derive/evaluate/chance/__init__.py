"""Means, probabilities and laws at a point, and values for random symbols."""

from derive.evaluate.chance.averages import average
from derive.evaluate.chance.conditions import side_conditions
from derive.evaluate.chance.distributions import compare_laws
from derive.evaluate.chance.stand_ins import LAW_CHOICE, describe_laws, needs_stand_ins
from derive.evaluate.chance.support import draw, in_support, jittered

__all__ = [
    "LAW_CHOICE",
    "average",
    "compare_laws",
    "describe_laws",
    "draw",
    "in_support",
    "jittered",
    "needs_stand_ins",
    "side_conditions",
]
