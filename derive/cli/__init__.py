"""The `derive` command."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence

INTERRUPTED = 128 + signal.SIGINT
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # Everything is imported in here, so that Ctrl-C is quiet from the first moment.
    try:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        from derive.cli.arguments import parse

        call = parse(sys.argv[1:] if arguments is None else arguments)

        from derive.cli.commands import run

        return run(call)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The interpreter would meet the closed pipe again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
