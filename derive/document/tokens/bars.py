"""Settles which vertical bars and angle signs belong together."""

from dataclasses import dataclass

from derive.document.events import Token
from derive.document.vocabulary import CLOSERS, EXPECTANT, OPENERS, RELATIONS


def pair_delimiters(tokens: list[Token]) -> list[Token]:
    texts = {token.text for token in tokens}
    if r"\lvert" in texts:
        tokens = _merge_sided_bars(tokens)
    if "|" in texts:
        tokens = _merge_plain_bars(tokens)
    return _angle_brackets(tokens) if {"<", ">", ","} <= texts else tokens


def _merge_sided_bars(tokens: list[Token]) -> list[Token]:
    """Two pairs of bars with nothing between them are a norm; `||a| - |b||` is not."""
    opened: list[int] = []
    partner: dict[int, int] = {}
    for index, token in enumerate(tokens):
        if token.text == r"\lvert":
            opened.append(index)
        elif token.text == r"\rvert" and opened:
            partner[opened.pop()] = index
    merged = dict(enumerate(tokens))
    for left, right in sorted(partner.items()):
        if left in merged and partner.get(left + 1) == right - 1:
            merged[left] = Token(r"\lVert", tokens[left].start, merged.pop(left + 1).end)
            merged[right] = Token(r"\rVert", merged.pop(right - 1).start, tokens[right].end)
    return list(merged.values())


@dataclass
class _Open:
    single: bool = False
    double: bool = False


def _merge_plain_bars(tokens: list[Token]) -> list[Token]:
    """`||` is a double bar, except where it closes one absolute value and opens the next, as in `|a||b|`."""
    merged: list[Token] = []
    levels = [_Open()]
    index = 0
    while index < len(tokens):
        token, level = tokens[index], levels[-1]
        if token.text == "|":
            closes = level.single and not level.double and merged[-1].text not in EXPECTANT | {"|"}
            if not closes and index + 1 < len(tokens) and _touching_bars(token, tokens[index + 1]):
                index += 1
                token = Token(r"\|", token.start, tokens[index].end)
                level.double = not level.double
            else:
                level.single = not level.single
        elif token.text in OPENERS or token.text == "{":
            levels.append(_Open())
        elif (token.text in CLOSERS or token.text == "}") and len(levels) > 1:
            levels.pop()
        elif token.text in RELATIONS or token.text == "\\\\":
            levels[-1] = _Open()
        merged.append(token)
        index += 1
    return merged


def _touching_bars(first: Token, second: Token) -> bool:
    return second.text == "|" and (first.end >= second.start or first.end - first.start > 1)


def _angle_brackets(tokens: list[Token]) -> list[Token]:
    """`<x, y>` where an operand is due is an inner product."""
    opened, comma = None, False
    for index, token in enumerate(tokens):
        if token.text == "<" and (index == 0 or tokens[index - 1].text in EXPECTANT | {"{"}):
            opened, comma = index, False
        elif token.text == ",":
            comma = True
        elif token.text == ">" and opened is not None and comma:
            tokens[opened] = tokens[opened]._replace(text=r"\langle")
            tokens[index] = token._replace(text=r"\rangle")
            opened = None
        elif token.text in RELATIONS or token.text in ("\\\\", r"\quad"):
            opened = None
    return tokens
