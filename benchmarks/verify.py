"""`grade verify` on judge_trust, against one plain pytest run for each mutant.

The baseline would take minutes, so it runs an evenly spaced sample of the mutants, and its total is
the sample's mean times their number. `verify` runs whole, with an empty cache: it also grades the
right answers twice, the stub and every known mistake, which the baseline leaves out. Its processes
can overlap, so the CPU time is given too.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.baseline import GRADE, Baseline, copy_exercise
from grader.authoring.mutants import make_mutants

SAMPLE = 6
TARGET = 10


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Elapsed seconds, and the CPU seconds of every process, which a busy machine changes less."""
    before = os.times()
    action()
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        exercise = copy_exercise(folder / "course")
        mutants = make_mutants((folder / "course/solutions/judge_trust/reference.py").read_bytes())
        baseline = Baseline(exercise, folder / "baseline")

        def plain(index: int) -> None:
            path = folder / "mutant.py"
            path.write_bytes(mutants[(2 * index + 1) * len(mutants) // (2 * SAMPLE)].source)
            if baseline.run(path) != 1:
                raise RuntimeError("the baseline did not catch a mutant")

        def verify() -> None:
            environment = {**os.environ, "GRADE_CACHE": str(folder / "cache")}
            printed = subprocess.check_output(
                [GRADE, "verify", exercise, "--json"], env=environment
            )
            [found] = json.loads(printed)["exercises"]
            if not found["mutants"]["caught"] == len(mutants) >= 30:
                raise RuntimeError("verify did not catch the same 30 or more mutants")

        # Half before and half after, so that a slow spell hits both sides.
        sample = [timed(partial(plain, index)) for index in range(0, SAMPLE, 2)]
        ours = timed(verify)
        sample += [timed(partial(plain, index)) for index in range(1, SAMPLE, 2)]
    print(f"judge_trust, {len(mutants)} mutants; pytest is estimated from {SAMPLE} of them")
    for column, label in enumerate(("elapsed", "CPU")):
        runs = [run[column] for run in sample]
        theirs = mean(runs) * len(mutants)
        print(
            f"  {label:8} verify {ours[column]:.1f} s, pytest {theirs:.0f} s "
            f"({min(runs):.1f} to {max(runs):.1f} s a mutant): "
            f"1/{theirs / ours[column]:.1f}, target 1/{TARGET}"
        )


if __name__ == "__main__":
    main()
