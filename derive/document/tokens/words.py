"""Turns upright letters and text inside a formula into word tokens."""

import re
from itertools import groupby

from derive.document.events import Token

_NAME = re.compile(r"[^\W\d_](?:[\w. ]|(?<=[^\W\d]{2})-(?=[^\W\d]))*")


def upright_words(content: list[Token], start: int, end: int) -> list[Token]:
    """What `\\mathrm{content}` from `start` to `end` stands for. Wide spaces in the content are " " tokens."""
    spelled = "".join(token.text for token in content).strip()
    if _NAME.fullmatch(spelled) and "_" not in spelled:
        return [Token(" ".join(spelled.split()), start, end, word=True)]
    tokens: list[Token] = []
    for letters, group in groupby(content, key=lambda token: token.text.isalpha()):
        run = list(group)
        if letters and len(run) > 1:
            tokens.append(Token("".join(token.text for token in run), run[0].start, run[-1].end, word=True))
        else:
            tokens += run
    return tokens


def text_words(characters: list[Token]) -> list[Token]:
    """One word for a run of text, with the punctuation around it set apart. Signs and digits stay mathematics."""
    if not any(token.text.isalpha() for token in characters):
        return [token for token in characters if token.text != " "]
    first, last = 0, len(characters)
    while characters[first].text in " ,.;:":
        first += 1
    while characters[last - 1].text in " ,;([":
        last -= 1
    spelled = " ".join("".join(token.text for token in characters[first:last]).split())
    word = Token(spelled, characters[first].start, characters[last - 1].end, word=True)
    return [token for token in (*characters[:first], word, *characters[last:]) if token.text != " "]
