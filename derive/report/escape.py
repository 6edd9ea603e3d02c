"""Keeps users' text from acting on a terminal or on a CI runner that reads the output."""

import re

# Controls, line separators, marks that reorder text, undecodable bytes of file names, and the bracket of `##[error]`.
ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|(?<=##)\\[")


def printable(text: str) -> str:
    """One line, with each active character spelled out."""
    return ACTIVE.sub(lambda match: spelled(ord(match[0])), text.replace("\t", " "))


def spelled(code: int) -> str:
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def leading(text: str) -> str:
    """Text that is to open a line, where GitHub Actions would take `::` for a command."""
    return re.sub(r"^\s*:(?=:)", lambda _: spelled(ord(":")), printable(text))
