"""Which files make up a LaTeX project: what a file includes, and which file includes it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from derive.document.cursor import without_comments
from derive.document.files import LATEX, SUFFIXES, read_file
from derive.model.source import InputError

QUARTO_INCLUDE = r"\{\{<\s*include\s+(?P<included>[^\n>]+?)\s*>\}\}"
_INCLUDE = re.compile(
    r"\\(?:input|include|subfile)(?:\s*\{([^{}]*)\}|[ \t]+([^\s{}\\]+))|\\(?:sub)?import\*?\{([^{}]*)\}\{([^{}]*)\}"
)
_NAMED_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(.+)|\\documentclass\[([^\]]+)\]\{subfiles\}", re.IGNORECASE)
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__", "_build", "_site", "_book")
_ROOT_LEVELS = 3  # folders searched for a chapter's root: its own, and two above
_ROOT_CANDIDATES = 200  # in each


def locate(name: str, folders: Iterable[Path], suffixes: Sequence[str]) -> Path | None:
    """The file that an include names. Only documents are ever opened, so a document cannot quote any other file."""
    name = name.strip().strip('"')
    names = [name] if name.lower().endswith(tuple(suffixes)) else [name + suffixes[0]]
    paths = (os.path.normpath(folder / candidate) for folder in folders for candidate in names)
    return next((Path(path) for path in paths if os.path.isfile(path)), None)


@lru_cache(maxsize=1024)
def _outline(path: Path, modified: int) -> tuple[bool, tuple[str, ...]]:
    """Whether a file is a root, and the names that it includes."""
    try:
        text = read_file(path)
    except InputError:
        return False, ()
    if path.suffix.lower() not in LATEX:
        return False, tuple(re.findall(QUARTO_INCLUDE, text))
    text = without_comments(text)
    names = tuple(a or b or os.path.join(folder, file) for a, b, folder, file in _INCLUDE.findall(text))
    return r"\documentclass" in text, names


def _outline_of(path: Path) -> tuple[bool, tuple[str, ...]]:
    return _outline(path, path.stat().st_mtime_ns) if path.is_file() else (False, ())


def _included(root: Path) -> set[Path]:
    """Every file that is read along with this one."""
    found: set[Path] = set()
    pending = [root]
    while pending:
        path = pending.pop()
        for name in _outline_of(path)[1]:
            child = locate(name, (root.parent, path.parent), LATEX if root.suffix.lower() in LATEX else SUFFIXES)
            if child and child.resolve() not in found:
                found.add(child.resolve())
                pending.append(child)
    return found - {root.resolve()}


def find_root(path: Path, text: str) -> Path | None:
    """The file whose preamble a chapter relies on."""
    if named := _NAMED_ROOT.search(text):
        return locate(named[1] or named[2], [path.parent], LATEX)
    if r"\documentclass" in text or not path.is_file():
        return None
    for level in range(_ROOT_LEVELS):
        folder = Path(os.path.normpath(path.parent.joinpath(*[".."] * level)))
        for candidate in sorted(islice(folder.glob("*.tex"), _ROOT_CANDIDATES)):
            if _outline_of(candidate)[0] and path.resolve() in _included(candidate):
                return candidate
    return None


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file())


def find_documents(paths: Sequence[Path]) -> list[Path]:
    """The files to read: folders are expanded, and a file that another one includes is left to that one."""
    documents: dict[Path, Path] = {}
    for path in paths:
        if os.path.isdir(path):
            found = sorted(_walk(path))
            if not found:
                raise InputError(f"{path}: the folder holds no document ({', '.join(SUFFIXES)})")
        elif not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        elif path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path}: not a kind of document that derive reads ({', '.join(SUFFIXES)})")
        else:
            found = [path]
        for document in found:
            documents.setdefault(document.resolve(), document)
    if len(documents) > 1:
        for key, document in list(documents.items()):
            if key in documents:  # of files that include each other, the first stays
                for child in _included(document):
                    documents.pop(child, None)
    return list(documents.values())
