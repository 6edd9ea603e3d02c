"""Reads traps.txt. Run as a script, it searches every trap and prints those that come out wrong, then the totals."""

from collections import Counter
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

from derive.model.claims import Goal
from derive.read import read_expression
from derive.refute import hunt


class Trap(NamedTuple):
    line: int
    label: str
    claim: str
    declarations: list[str]

    @property
    def goal(self):
        return Goal(*read_expression(self.claim, self.declarations))


def read_traps():
    declarations = []
    for number, line in enumerate(Path(__file__).with_suffix(".txt").read_text().splitlines(), 1):
        label, _, rest = line.partition(" ")
        if label == "given":
            declarations = rest.split("; ")
        elif label in ("true", "false", "open"):
            yield Trap(number, label, rest, declarations)


def outcome(findings):
    return "false" if findings.counterexample else "true" if findings.trials else "open"


if __name__ == "__main__":
    totals, seconds = Counter(), {}
    for trap in read_traps():
        goal, start = trap.goal, process_time()
        found = outcome(hunt(goal))
        seconds.setdefault((found, goal.relation.sign == "="), []).append(process_time() - start)
        totals[trap.label, found] += 1
        if found != trap.label:
            print(f"line {trap.line}: {trap.label}, but found {found}: {trap.claim}", flush=True)
    for (label, found), count in sorted(totals.items()):
        print(f"{count} {label} found {found}")
    for (found, equation), times in sorted(seconds.items()):
        kind = "equations" if equation else "others"
        print(f"{found} {kind}: median {1000 * median(times):.0f} ms, most {max(times):.1f} s")
