"""Writes output files: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from derive.model.source import InputError


def encoded(text: str) -> bytes:
    """UTF-8, but for the bytes that a patch carries over from a file in another encoding."""
    return text.encode("utf-8", "surrogateescape")


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path}: cannot write to a folder")
    if not path.parent.is_dir():
        raise InputError(f"{path}: cannot write there, since the folder {path.parent} does not exist")
    if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path}: this file is an input, and derive never overwrites one")


def write_whole(path: Path, text: str) -> None:
    """Write all of the text, or leave the file as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or device cannot be replaced
            path.write_bytes(encoded(text))
        else:
            replace(path.resolve(), encoded(text))
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".derive-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
