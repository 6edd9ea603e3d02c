"""A list of known findings, so that a run fails only on new ones. It holds no line numbers, so lines may move."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from derive.document.files import read_file
from derive.model.results import Verdict
from derive.model.source import InputError
from derive.report import Finding

FORMAT_VERSION = 1


class Entry(NamedTuple):
    file: str  # relative to the baseline's folder
    statement: str
    verdict: str

    @property
    def key(self) -> tuple[str, str, bool]:
        """Spacing does not matter, but a claim that was only undecided is news once it fails."""
        return self.file, "".join(self.statement.split()), self.verdict == Verdict.UNDECIDED


def relative_name(file: str | Path, baseline: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(file), baseline.parent.resolve())).as_posix()


def entry_of(finding: Finding, baseline: Path) -> Entry:
    result = finding.result
    return Entry(relative_name(result.place.file, baseline), " ".join(result.statement.split()), result.verdict)


def read_entries(path: Path) -> list[Entry]:
    if not path.exists():
        raise InputError(f"{path}: no such baseline; create it with --write-baseline")
    try:
        content = json.loads(read_file(path))
        if content["version"] > FORMAT_VERSION:
            raise InputError(f"{path}: this baseline was written by a later release of derive")
        return [Entry(*(str(item[field]) for field in Entry._fields)) for item in content["findings"]]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not a baseline file: {error.msg}") from None
    except KeyError, TypeError, RecursionError:
        raise InputError(f"{path}: not a baseline file: it needs `version` and a list of `findings`") from None


def marked(findings: Sequence[Finding], path: Path) -> list[Finding]:
    """The findings, with those of the baseline marked as known. An entry excuses one finding only."""
    unused = Counter(entry.key for entry in read_entries(path))

    def mark(finding: Finding) -> Finding:
        if finding.status and unused[key := entry_of(finding, path).key]:
            unused[key] -= 1
            return finding._replace(known=True)
        return finding

    return [mark(finding) for finding in findings]


def updated(path: Path, findings: Sequence[Finding], files: Sequence[Path]) -> str:
    """The baseline's new text: these findings for the files that were read, the old entries for other files."""
    checked = {relative_name(file, path) for file in files}
    old = read_entries(path) if path.is_file() and path.stat().st_size else []
    kept = [entry for entry in old if entry.file not in checked and (path.parent / entry.file).exists()]
    entries = sorted(kept + [entry_of(finding, path) for finding in findings if finding.status])
    return json.dumps({"version": FORMAT_VERSION, "findings": [entry._asdict() for entry in entries]}, indent=2) + "\n"
