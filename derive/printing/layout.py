"""Pieces of LaTeX that know how tightly they bind, and the brackets and scripts that join them."""

import re
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

TOKEN = re.compile(r"[^\\]|\\[A-Za-z]+")
GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)")
TALL = re.compile(r"\\(frac|binom|sum|prod|int|begin|left)(?![A-Za-z])")


class Level(IntEnum):
    RELATION = 0
    SUM = 1
    INFIX = 2  # Kronecker and Hadamard products
    NEGATIVE = 3
    GREEDY = 4  # ends in an operator such as \min, which a reader may extend over a following sum
    OPEN = 5  # ends in an operator such as \sum, which takes in any following factor
    PRODUCT = 6
    FACTOR = 7  # needs brackets only under a script
    ATOM = 8


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def within(self, level: Level) -> str:
        """The text, in brackets unless it binds at least this tightly."""
        return self.text if self.level >= level else bracketed(self.text)


def bracketed(text: str, left: str = "(", right: str = ")") -> str:
    nested_bars = left.endswith("|") and "|" in text
    if nested_bars or TALL.search(text):
        return f"\\left{left} {text} \\right{right}"
    return f"{left} {text} {right}" if left[-1].isalpha() else left + text + right


def script(text: str) -> str:
    return text if TOKEN.fullmatch(text) else "{" + text + "}"


def scripted(base: Piece, mark: str, text: str) -> Piece:
    """Attach a superscript (`^`) or a subscript (`_`)."""
    outer, groups = base.text, 1
    while groups:
        outer, groups = GROUP.subn("", outer)
    ends = outer[max(outer.rfind("|"), outer.rfind("]"), outer.rfind("\\rangle")) + 1 :]
    taken = any(sign in ends for sign in ("^'" if mark == "^" else "^'_"))
    return Piece((bracketed(base.text) if taken else base.within(Level.ATOM)) + mark + script(text))


def numeral(value: Fraction) -> Piece:
    """A fraction, or a decimal where that is what an author would have typed."""
    if value < 0:
        return Piece("-" + numeral(-value).text, Level.NEGATIVE)
    if value.denominator == 1:
        return Piece(str(value))
    places = next((places for places in range(1, 30) if 10**places % value.denominator == 0), 0)
    if places and value.denominator % 5 == 0 and value.denominator > 5:
        digits = str(int(value * 10**places)).zfill(places + 1)
        return Piece(f"{digits[:-places]}.{digits[-places:]}")
    return Piece(f"\\frac{{{value.numerator}}}{{{value.denominator}}}", Level.FACTOR)
