"""Reads the lists of claims beside this file."""

import re
from functools import cache
from pathlib import Path

from derive.model.claims import Goal
from derive.read import read_expression

WORD = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]")


@cache
def lines(name):
    return [line for line in Path(__file__).with_name(name).read_text().splitlines() if line and line[0] != "#"]


def listed(name):
    """Each claim of the file, after its kind."""
    for line in lines(name):
        if line.startswith("["):
            kind = line.strip("[]")
        else:
            yield kind, line


def needed(text):
    """Only the declarations that the text leans on, since reading them all for each claim is slow."""
    kept = []
    for declaration in reversed(lines("names.txt")):
        if set(WORD.findall(re.split(r" \\in | \\sim ", declaration)[0][4:])) & set(WORD.findall(text)):
            kept.insert(0, declaration)
            text += declaration
    return kept


def goal_of(line):
    claim, *assumptions = line.split(" ; ")
    return Goal(*read_expression(claim, needed(line) + [f"assume {assumption}" for assumption in assumptions]))
