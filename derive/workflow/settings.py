"""Settings from `derive.toml` or `[tool.derive]` in `pyproject.toml`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from derive.document.files import read_file
from derive.model.results import Options
from derive.model.source import InputError
from derive.run import Limits

FORMATS = ("text", "json", "html", "github")


class Settings(NamedTuple):
    """Each field but `origin` is a key of the file and an option of the command line, with `-` for `_`."""

    origin: Path | None = None
    format: str = "text"
    digits: int = Options.digits
    thorough: bool = False
    explain: bool = False
    fixes: bool = True
    verbose: bool = False
    allow_undecided: bool = False
    timeout: float = Limits().seconds
    jobs: int = Limits().jobs
    context: Path | None = None
    baseline: Path | None = None
    let: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @property
    def options(self) -> Options:
        return Options(self.digits, self.thorough, self.explain, self.fixes)

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.jobs)

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.origin, self.context, self.baseline) if path]

    def excludes(self, file: str | Path) -> bool:
        """Whether a pattern matches the end of the file's path, or of one of its folders within the project."""
        if not self.exclude:
            return False
        path = Path(os.path.relpath(file, self.origin.parent if self.origin else None))
        return any(
            part.match(pattern) for part in (path, *path.parents) for pattern in self.exclude if pattern.strip("./")
        )


class Rule(NamedTuple):
    expected: str
    accepts: Callable[[Any], bool]


FLAG = Rule("true or false", lambda value: isinstance(value, bool))
PATH = Rule("a path", lambda value: isinstance(value, str))
STRINGS = Rule("a list of strings", lambda value: isinstance(value, list) and all(map(PATH.accepts, value)))
RULES = {
    "format": Rule(f"one of {', '.join(FORMATS)}", lambda value: value in FORMATS),
    "digits": Rule("a whole number from 15 to 1000", lambda value: type(value) is int and 15 <= value <= 1000),
    "thorough": FLAG,
    "explain": FLAG,
    "fixes": FLAG,
    "verbose": FLAG,
    "allow-undecided": FLAG,
    "timeout": Rule("from 0.1 to 86400 seconds", lambda value: type(value) in (int, float) and 0.1 <= value <= 86400),
    "jobs": Rule("a whole number from 0 to 256", lambda value: type(value) is int and 0 <= value <= 256),
    "context": PATH,
    "baseline": PATH,
    "let": STRINGS,
    "exclude": STRINGS,
}


def find_settings(folder: Path) -> Settings:
    """The settings of the nearest file that has any, in this folder or above it."""
    folder = folder.absolute()
    for parent in (folder, *folder.parents):
        for path in (parent / "derive.toml", parent / "pyproject.toml"):
            if path.is_file() and (settings := read_settings(path)):
                return settings
    return Settings()


def read_settings(path: Path) -> Settings | None:
    """None for a `pyproject.toml` that has no `[tool.derive]`."""
    text = read_file(path)
    shared = path.name == "pyproject.toml"
    if shared and "tool.derive" not in text:  # its faults are then none of our business
        return None
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    if isinstance(tools := table.get("tool"), dict) and isinstance(tools.get("derive"), dict):
        table = tools["derive"]
    elif shared:
        return None
    return Settings(path, **{key.replace("-", "_"): setting(path, key, value) for key, value in table.items()})


def setting(path: Path, key: str, value: Any) -> Any:
    rule = RULES.get(key)
    if rule is None:
        raise InputError(f"{path}: unknown setting `{key}`; the settings are {', '.join(RULES)}")
    if not rule.accepts(value):
        raise InputError(f"{path}: `{key}` must be {rule.expected}, not {value!r}")
    if rule is PATH:
        return path.parent / value
    return tuple(value) if rule is STRINGS else value
