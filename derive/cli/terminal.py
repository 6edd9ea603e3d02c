"""What goes to the standard streams. Colour and progress appear on a terminal only."""

import os
import sys
from collections.abc import Sequence

lazy from tqdm import tqdm

from derive.model.claims import Claim
from derive.model.results import Options, Result
from derive.report.escape import leading
from derive.run import Limits, check_claims
from derive.workflow.files import encoded

# A run of fewer claims is usually over before the bar's library has loaded.
CLAIMS_FOR_PROGRESS = 25


def supports_escapes() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    return supports_escapes() and not os.environ.get("NO_COLOR")


def show(text: str) -> None:
    sys.stdout.flush()
    remaining = memoryview(encoded(text))
    while remaining:  # an unbuffered stream may take only a part
        remaining = remaining[sys.stdout.buffer.write(remaining) :]
    sys.stdout.buffer.flush()


def clear_screen() -> None:
    if supports_escapes():
        show("\x1b[H\x1b[2J")


def tell(text: str) -> None:
    print(leading(text), file=sys.stderr)


def check_with_progress(claims: Sequence[Claim], options: Options, limits: Limits) -> list[Result]:
    if len(claims) < CLAIMS_FOR_PROGRESS or not sys.stderr.isatty():
        return check_claims(claims, options, limits)
    tqdm.monitor_interval = 0  # no thread, since workers are forked from here
    with tqdm(total=len(claims), desc="checking", unit=" claims", leave=False, delay=0.3, miniters=1) as bar:
        return check_claims(claims, options, limits, bar.update)
