"""Finding proof scripts and running them, to collect their claims."""

import linecache
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import CodeType, ModuleType

from derive.api.book import Book, Script
from derive.api.recording import RECORDER, Recorder
from derive.api.scope import failing_line
from derive.api.terms import Statement
from derive.model.source import InputError
from derive.tree import ShapeError

MODULE = "__proof__"


def bundled_folder() -> Path:
    package = Path(__file__).parent.parent
    installed = package / "bundled_proofs"
    return installed if installed.is_dir() else package.parent / "proofs"


def load_scripts(paths: Sequence[Path] = ()) -> Book:
    """Run the scripts, or with no path the bundled ones. Their claims are collected, not checked."""
    files = [file for path in paths for file in scripts_at(path)] if paths else bundled_scripts()
    return Book([run_script(file) for file in dict.fromkeys(files)])


def claims_of(script: Path | str) -> dict[str, list[Statement]]:
    """Run a script and return its steps by id, unchecked, without the wrong forms of its errata."""
    found: dict[str, list[Statement]] = {}
    book = load_scripts([Path(script)])
    for claim, wrong in zip(book.transcript.claims, book.errata, strict=True):
        for goal in () if wrong else claim.reading.goals:
            found.setdefault(claim.id, []).append(Statement(goal.relation, goal.assumptions))
    return found


def bundled_scripts() -> list[Path]:
    folder = bundled_folder()
    near = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return sorted(near.glob("[!_]*.py"))


def scripts_at(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        for child in sorted(path.glob("[!._]*")):
            if (child.is_dir() and holds_scripts(child)) or (child.is_file() and child.suffix == ".py"):
                yield from scripts_at(child)
    elif path.suffix == ".py":
        yield path
    else:
        raise InputError(f"{path}: a proof script ends in .py; documents are for `derive check`")


def holds_scripts(folder: Path) -> bool:
    """Programs, virtual environments and links are not searched."""
    return not (folder.is_symlink() or (folder / "__main__.py").exists() or (folder / "pyvenv.cfg").exists())


def compiled(path: Path) -> CodeType:
    try:
        return compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (SyntaxError, ValueError) as error:
        if b"\0" in path.read_bytes():
            raise InputError(f"{path}: not text that Python can read; save it as UTF-8") from error
        raise InputError(f"{path}:{getattr(error, 'lineno', None) or 1}: {error.args[0]}") from error


def run_script(path: Path) -> Script:
    code, recorder, module = compiled(path), Recorder(deferred=True), ModuleType(MODULE)
    module.__file__ = str(path)
    linecache.checkcache(str(path))
    token = RECORDER.set(recorder)
    try:
        with importing_beside(module), redirect_stdout(sys.stderr):
            exec(code, vars(module))
    except ShapeError as error:
        recorder.add_misfit(error)
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{failing_line(error)[0]}: {cause}") from error
    finally:
        RECORDER.reset(token)
    return Script(str(path), module.__doc__ or "", recorder.corrected_text, recorder.passages)


@contextmanager
def importing_beside(script: ModuleType) -> Iterator[None]:
    """Let a script import its neighbours, and forget them afterwards so that the next run sees any edit."""
    folder = Path(str(script.__file__)).resolve().parent
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    sys.modules[MODULE] = script
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        del sys.modules[MODULE]
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]
