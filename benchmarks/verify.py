"""`grade verify` on judge_trust, against one plain pytest run for each mutant.

The baseline would take minutes, so it runs an evenly spaced sample of the mutants, and its total is
the sample's mean times their number. `verify` runs whole, with an empty cache: it also grades the
right answers twice, the stub and every known mistake, which the baseline leaves out.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

from benchmarks.baseline import GRADE, Baseline, copy_exercise
from grader.authoring.mutants import make_mutants

SAMPLE = 6
TARGET = 10


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        exercise = copy_exercise(folder / "course")
        mutants = make_mutants((folder / "course/solutions/judge_trust/reference.py").read_bytes())
        baseline = Baseline(exercise, folder / "baseline")

        def plain(index: int) -> float:
            path = folder / "mutant.py"
            path.write_bytes(mutants[(2 * index + 1) * len(mutants) // (2 * SAMPLE)].source)
            began = time.perf_counter()
            if baseline.run(path) != 1:
                raise RuntimeError("the baseline did not catch a mutant")
            return time.perf_counter() - began

        # Half before and half after, so that a slow spell hits both sides.
        sample = [plain(index) for index in range(0, SAMPLE, 2)]
        began = time.perf_counter()
        printed = subprocess.check_output(
            [GRADE, "verify", exercise, "--json"],
            env={**os.environ, "GRADE_CACHE": str(folder / "cache")},
        )
        ours = time.perf_counter() - began
        sample += [plain(index) for index in range(1, SAMPLE, 2)]
    [found] = json.loads(printed)["exercises"]
    if not found["mutants"]["caught"] == len(mutants) >= 30:
        raise RuntimeError("verify did not catch the same 30 or more mutants")
    theirs = mean(sample) * len(mutants)
    print(f"judge_trust, {len(mutants)} mutants")
    print(f"  grade verify            {ours:6.1f} s")
    spread = f"{SAMPLE} runs of {min(sample):.1f} to {max(sample):.1f} s"
    print(f"  pytest for each mutant  {theirs:6.1f} s  (estimated from {spread})")
    print(f"  ratio                   1/{theirs / ours:.1f}  (target: 1/{TARGET})")


if __name__ == "__main__":
    main()
