"""Whether verdicts stay the same while every core is busy: python -m benchmarks.steadiness"""

import os
import subprocess
import sys

from benchmarks.baseline import ROOT
from grader.course import load_exercise
from grader.local import open_grader
from grader.submission.reading import read_submission

ROUNDS = 100


def main() -> None:
    exercise = load_exercise(ROOT / "exercises/judge_trust")
    files = [exercise.reference, exercise.solutions_folder / "mistakes/tie_counts_as_match.py"]
    spin = [sys.executable, "-c", "while True: pass"]
    hogs = [subprocess.Popen(spin) for _ in range(os.cpu_count() or 1)]
    try:
        for file in files:
            seen = set()
            for _ in range(ROUNDS // len(files)):
                with open_grader(exercise) as grader:
                    report = grader.grade(read_submission(exercise, file)).report
                seen.add(tuple(check.verdict for check in report.checks))
            print(f"{report.file}: {len(seen)} set(s) of verdicts in {ROUNDS // len(files)} runs")
    finally:
        for hog in hogs:
            hog.kill()


if __name__ == "__main__":
    main()
