"""Waits for a save. Comparing a few files' stamps misses no save made during a check, and works on network drives."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from derive.document import find_documents
from derive.model.source import InputError

POLL_SECONDS = 0.1

Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Watcher:
    """Watches the given files, the documents in the given folders, and every file that it is told to follow."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self.stamps: dict[Path, Stamp] = {}
        self.stamps = self.current()

    def follow(self, files: Iterable[Path]) -> None:
        self.stamps = {file: stamp(file) for file in files} | self.stamps

    def current(self) -> dict[Path, Stamp]:
        named = [path for path in self.paths if not path.is_dir()]
        with suppress(InputError, OSError):  # the check says what is missing
            named += find_documents(self.paths)
        return {file: stamp(file) for file in (*named, *self.stamps)}

    def wait(self) -> None:
        """Return once something has changed and then kept still, since editors save in several steps."""
        checked = self.stamps
        while True:
            time.sleep(POLL_SECONDS)
            before, self.stamps = self.stamps, self.current()
            if checked != self.stamps == before:
                return
