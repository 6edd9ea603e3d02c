"""The `derive` command."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

INTERRUPTED = 128 + signal.SIGINT
PIPE_CLOSED = 141
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def start() -> int:
    """`main` as a whole process, which spends most of a short run on imports and may tune its collector for that."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()  # the collections at exit would walk every module
    return status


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
