"""What the words around a step say that no formula captures, and that may make it true."""

import re
from functools import lru_cache
from typing import NamedTuple

from derive.read.flow.prose import STRUCTURE, TRAITS

_LOOSELY = re.compile(
    r"(?i)\b(?:drop|ignor|omit|neglect|discard|approximat)\w*|\b(?:up to|(?:first|second|leading)[ -]order|modulo)\b|"
    r"\b(?:for (?:large|small)|(?:large|small) enough|sufficiently|in the limit)\b"
)
# Rules of algebra and calculus, which add no assumption.
_RULES = (
    r"(?:the |its |this )?(?:\w+ )?(?:definitions?|linearity|rules?|cyclic\w*|expan\w+|substitut\w+|rearrang\w+|"
    r"differentiat\w+|multiply\w*|dividing|completing|taking|properties|property|identity|formula)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:since|because|us(?:es|ing)|(?<!e[dn] )by(?! ⟦)|under|due to|thanks to) "
    rf"(?!⟦\d+⟧ ?(?:[,:]|and |we |$)|the fact that ⟦|\(|eq|{_RULES})|"
    r"\b(?:vanish\w*|orthogonal\w*|orthonormal\w*|in th(?:e|is)(?: \w+){0,2} case)\b|^[^⟦]* (?:is|are) [^⟦]*, so\b"
)
# What these say can be worth exactly one symbol.
_ONE_SYMBOL = re.compile(
    r"(?i)\b(?:balanced|equal \w+s|common \w+|(?:are|the) same|are (?:all )?(?:equal|identical)|binary|indicators?)\b|"
    r"\b(?:is|are|either) ⟦\d+⟧ or ⟦\d+⟧"
)
_SETS_UP = re.compile(r"(?i)\b(?:assum|suppos|let\b|take\b|consider|each\b|all\b|without loss)")
_LOOKS_BACK = re.compile(r"(?i)\b(?:steps?|equalit(?:y|ies)|(?:last|second|third|final) line|this (?:holds|follows))\b")
_REMARK = re.compile(r"\\(?:text\w*|mbox)\s*\{([^{}]*)\}")


class Excuse(NamedTuple):
    words: str = ""
    covers_near_miss: bool = False


@lru_cache(maxsize=16)
def excuse_in(row: str, before: str, own: str, after: str) -> Excuse:
    """From the source of the step's row, its own sentence, and those on either side."""
    remarks = " ".join(remark for remark in _REMARK.findall(row) if " " in remark.strip())
    words = " ".join([own, remarks, after if _LOOKS_BACK.search(after) else ""])
    setting = f"{words} {before if _SETS_UP.search(before) else ''}"
    covers = _ONE_SYMBOL.search(setting) is not None
    if found := _LOOSELY.search(words):
        return Excuse(f'the text says "{found[0]}", so it may not be meant exactly', covers)
    if covers or _REASON.search(words) or STRUCTURE.search(setting) or TRAITS.search(setting):
        return Excuse("the text gives a reason in words", covers)
    return Excuse()
