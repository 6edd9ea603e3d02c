"""Times derive as whole processes, beside a SymPy script for the same claims, and prints Markdown tables.

Each part runs only if its files are given. Linux only, since memory is read from /proc.
"""

import argparse
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from many_claims import document

from derive.decide import decide
from derive.model.results import Options
from derive.read import read_documents

Command = Sequence[str | Path]

DERIVE = Path(sys.executable).with_name("derive")
SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
EASY_FORMULA = ["-e", r"(AB)^\top = B^\top A^\top", "--let", SQUARE]
EXPECTATION = ["-e", r"\mathbb{E}[x^\top A x]", "--let", SQUARE, "--let", r"x \sim \mathcal{N}(0, I_n)"]
# An installed package has its bytecode, as SymPy does; a checkout gets it in the first, untimed run.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
LONG_RUN_SECONDS = 10


class Cost(NamedTuple):
    wall: float
    processor: float
    megabytes: float


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def megabytes_in_use(pid: int | str) -> float:
    """Of a process and its workers together, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        return own + sum(map(megabytes_in_use, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return 0


def cost(command: Command, watch_memory: bool = False) -> Cost:
    start, used, peak = time.perf_counter(), processor_seconds(), 0.0
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while watch_memory and process.poll() is None:
        peak = max(peak, megabytes_in_use(process.pid))
        time.sleep(0.1)
    if process.wait() not in (0, 1, 3):
        sys.exit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, processor_seconds() - used, peak)


def median_costs(commands: dict[str, Command], runs: int) -> dict[str, Cost]:
    """The commands take turns, so that a busy spell falls on all alike. One that takes long is timed once."""
    first = {name: cost(command) for name, command in commands.items()}
    samples = {name: [first[name]] if first[name].wall > LONG_RUN_SECONDS else [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            if first[name].wall <= LONG_RUN_SECONDS:
                samples[name].append(cost(command))
    return {name: Cost(*map(statistics.median, zip(*costs, strict=True))) for name, costs in samples.items()}


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def heading(*titles: str) -> str:
    return f"\n{row(*titles)}\n{row('---', *['---:'] * (len(titles) - 1))}"


def commands_for(call: argparse.Namespace) -> tuple[dict[str, Command], dict[str, str]]:
    """The commands by name, and for some of them the name of the one to compare with."""
    commands: dict[str, Command] = {
        '`python -c "import sympy"`': [sys.executable, "-c", "import sympy"],
        "`check -e`, one easy formula": [DERIVE, "check", *EASY_FORMULA],
    }
    rivals = {"`check -e`, one easy formula": '`python -c "import sympy"`'}
    if call.sympy_script:
        commands["the SymPy script"] = [sys.executable, call.sympy_script]
    if call.claims:
        commands["`check`, the script's claims"] = [DERIVE, "check", call.claims]
        commands["`check --no-fixes`, the script's claims"] = [DERIVE, "check", call.claims, "--no-fixes"]
    if call.lecture:
        lecture = [call.lecture, *(["--context", call.context] if call.context else [])]
        commands["`check`, the lecture"] = [DERIVE, "check", *lecture]
        commands["`check --no-fixes`, the lecture"] = [DERIVE, "check", *lecture, "--no-fixes"]
    if call.sympy_script:
        rivals |= {name: "the SymPy script" for name in commands if name.startswith("`check") and name not in rivals}
    if call.lecture:
        commands |= {f"`{name}`, the lecture": [DERIVE, name, *lecture] for name in ("errata", "latex")}
        commands["`init`, the lecture"] = [DERIVE, "init", call.lecture]
    commands["`simplify`, the mean of a quadratic form"] = [DERIVE, "simplify", *EXPECTATION]
    commands |= {f"`{name}`, the bundled proofs": [DERIVE, name] for name in ("prove", "errata", "latex")}
    return commands, rivals


def process_table(call: argparse.Namespace) -> Iterator[str]:
    commands, rivals = commands_for(call)
    costs = median_costs(commands, call.runs)
    yield heading("whole process", "wall (s)", "processor (s)", "times as fast")
    for name, (wall, processor, _) in costs.items():
        gain = f"{costs[rivals[name]].wall / wall:.1f} × {rivals[name]}" if name in rivals else ""
        yield row(name, f"{wall:.2f}", f"{processor:.2f}", gain)


def claim_table(paths: Sequence[Path]) -> Iterator[str]:
    start = time.process_time()
    claims = [claim for path in paths for claim in read_documents([path]).claims]
    reading = (time.process_time() - start) / len(claims)
    times = []
    for claim in claims:
        start = time.process_time()
        decide(claim, Options())
        times.append(1000 * (reading + time.process_time() - start))
    figures = statistics.median(times), statistics.quantiles(times, n=10)[-1], max(times)
    yield heading("in the API, read and decided", "median (ms)", "9th decile (ms)", "slowest (ms)")
    yield row(f"{len(claims):,} claims", *(f"{figure:.1f}" for figure in figures))


def scaling_table(counts: Sequence[int]) -> Iterator[str]:
    yield heading("distinct claims", "wall (s)", "processor (s)", "wall for a claim (ms)", "peak memory (MB)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "claims.tex")
        for count in counts:
            path.write_text(document(count))
            wall, processor, megabytes = cost([DERIVE, "check", path, "--format", "json"], watch_memory=True)
            yield row(f"{count:,}", f"{wall:.1f}", f"{processor:.1f}", f"{1000 * wall / count:.2f}", f"{megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=Path, help="a document")
    parser.add_argument("--sympy-script", type=Path, help="a SymPy script that settles the same claims")
    parser.add_argument("--lecture", type=Path, help="a real document")
    parser.add_argument("--context", type=Path, help="its context file")
    parser.add_argument("--cases", type=Path, nargs="+", help="documents whose claims are timed one by one")
    parser.add_argument("--counts", type=int, nargs="*", default=[1000, 3000, 10000], help="of generated claims")
    parser.add_argument("--runs", type=int, default=5, help="of each command; 0 leaves the commands out")
    call = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    print(f"Python {platform.python_version()}, {platform.machine()}, {cores} cores, load {os.getloadavg()[0]:.1f}.")
    for wanted, table in (
        (call.runs, process_table(call)),
        (call.cases, claim_table(call.cases)),
        (call.counts, scaling_table(call.counts)),
    ):
        for line in table if wanted else ():
            print(line, flush=True)


if __name__ == "__main__":
    main()
