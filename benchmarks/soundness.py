"""Put generated claims to the prover and to the exact evaluator. No claim may be both proved and false."""

import gc
import sys
from argparse import ArgumentParser
from collections import Counter
from itertools import islice
from pathlib import Path
from time import process_time

from derive.prove.kernel import words

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from soundness.trials import trials  # noqa: E402

COLUMNS = ("claims", "true", "true, proved", "false", "false, proved", "unknown", "unknown, proved")


def table(counts: Counter[tuple[str, str]]) -> str:
    kinds = [*sorted({kind for kind, _ in counts} - {"all"}), "all"]
    rows = [("kind", *COLUMNS), ("---",) * (len(COLUMNS) + 1)]
    rows += [(kind, *(f"{counts[kind, column]:,}" for column in COLUMNS)) for kind in kinds]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=5000, help="the prover's budget, which false claims can use up")
    call = parser.parse_args()
    words.MAX_STEPS = call.steps
    gc.set_threshold(100_000)
    counts: Counter[tuple[str, str]] = Counter()
    for done, trial in enumerate(islice(trials(call.first_seed), call.claims), 1):
        columns = ["claims", trial.finding] + [f"{trial.finding}, proved"] * trial.proved
        counts.update((kind, column) for kind in (trial.kind, "all") for column in columns)
        if trial.finding == "false" and (trial.proved or not trial.mutant):
            print("proved and refuted:" if trial.proved else "true and refuted:", trial, flush=True)
            counts["all", "faults"] += 1
        if done % 1000 == 0 or done == call.claims:
            print(f"\nUp to seed {trial.seed}, in {process_time():.0f} s of CPU:\n{table(counts)}", flush=True)
    raise SystemExit(bool(counts["all", "faults"]))
