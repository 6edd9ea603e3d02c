"""Reads a file as text, however it was saved."""

from pathlib import Path

lazy from charset_normalizer import from_bytes

from derive.document import limits
from derive.model.source import InputError

LATEX = (".tex", ".ltx")
MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".txt")
NOTEBOOK = (".ipynb",)
SUFFIXES = LATEX + MARKDOWN + NOTEBOOK


def clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_file(path: Path) -> str:
    """The file's text, with `\\n` for line ends."""
    limit = limits.NOTEBOOK_BYTES if path.suffix.lower() in NOTEBOOK else limits.FILE_BYTES
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    if len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit // 1_000_000} MB")
    text = data.decode(errors="replace")
    if "\ufffd" in text or "\0" in text:
        encodings = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"] if "\0" in text else ["utf_8", "cp1252", "latin_1"]
        best = from_bytes(data, cp_isolation=encodings, threshold=1.0).best()
        text = "\0" if best is None else str(best)
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file: it holds NUL bytes")
    return clean(text)
