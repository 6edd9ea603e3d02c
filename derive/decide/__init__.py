"""Gives each claim its verdict."""

from derive.decide.ladder import decide_goal
from derive.decide.readings import decide

__all__ = ["decide", "decide_goal"]
