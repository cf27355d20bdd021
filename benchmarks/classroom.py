"""Grade a class, against one plain pytest process a submission on the same cores.

`python -m benchmarks.classroom` runs every part but `scale`. Name parts to run only those.
"""

import csv
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import click
import psutil

from benchmarks.baseline import GRADE, ROOT, Baseline, copy_exercise
from grader.exercise import load_exercise

LOOP = "def evaluate_judge(pairs):\n    while True:\n        pass\n"
NEW_CASE = """
- name: Added after the first run
  input: {pairs: [{question: q, a: the longer one, b: short, human: b}]}
  expect: {raw_agreement: 0, swap_checked_agreement: 0, position_flip_rate: 0}
  why: Both orders pick the longer answer, a, and the person chose b. No match and no flip.
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    own_mb: float  # the peak of the `grade class` process
    all_mb: float  # with its workers and their sandboxes, shared pages counted in each
    full_marks: dict[str, bool]


class Trial:
    """A fresh course, cache and class, so that the first run pays for everything."""

    def __init__(self, folder: Path, sources: list[str], jobs: int, cases_only: bool) -> None:
        self.folder, self.jobs = folder, jobs
        self.exercise = copy_exercise(folder / "course", cases_only=cases_only)
        (folder / "class").mkdir()
        self.files = [folder / f"class/s{number:05}.py" for number in range(len(sources))]
        for number, (file, source) in enumerate(zip(self.files, sources, strict=True)):
            file.write_text(f"{source}\nSTUDENT = {number}\n")  # no two are the same

    def grade(self) -> Run:
        out, began, own, whole = self.folder / "out", perf_counter(), 0, 0
        process = psutil.Popen(
            [
                GRADE,
                "class",
                self.exercise,
                self.folder / "class",
                "--out",
                out,
                f"--jobs={self.jobs}",
            ],
            env=os.environ | {"GRADE_CACHE": str(self.folder / "cache")},
            stdout=subprocess.DEVNULL,
        )
        while True:
            with suppress(psutil.TimeoutExpired):
                if code := process.wait(0.25):
                    raise RuntimeError(f"grade class exited with {code}")
                break
            with suppress(psutil.Error):
                own = max(own, process.memory_info().rss)
                family = process, *process.children(recursive=True)
                whole = max(whole, sum(each.memory_info().rss for each in family))
        seconds = perf_counter() - began
        with (out / "grades.csv").open() as file:
            marks = {
                row["student"]: row["score"] == row["max_score"] for row in csv.DictReader(file)
            }
        return Run(seconds, own / 1e6, whole / 1e6, marks)

    def baseline(self, sample: int, run: Run) -> float:
        """Wall-clock seconds for each submission, with every core busy."""
        baseline, files = Baseline(self.exercise, self.folder / "plain"), self.files[:sample]
        # Wrong ones take longest, so they go first: no core is left idle for long at the end.
        files.sort(key=lambda file: run.full_marks[file.stem])
        began = perf_counter()
        with ThreadPoolExecutor(self.jobs) as threads:
            codes = list(threads.map(baseline.run, files))
        seconds = perf_counter() - began
        if [code == 0 for code in codes] != [run.full_marks[file.stem] for file in files]:
            raise RuntimeError("pytest and grade disagree on who is right")
        return seconds / len(files)


def sources(size: int) -> list[str]:
    """Two in every five are known mistakes, in turn. The rest are right answers."""
    exercise = load_exercise(ROOT / "exercises/judge_trust")
    right = [path.read_text() for path in (exercise.reference, *exercise.accepted) if path]
    wrong = [path.read_text() for path in exercise.mistakes]
    return [
        wrong[(n // 5 * 2 + n % 5) % len(wrong)] if n % 5 < 2 else right[n % len(right)]
        for n in range(size)
    ]


def against_pytest(label: str, trial: Trial, sample: int, target: int) -> Run:
    run, size = trial.grade(), len(trial.files)
    each = run.seconds / size
    print(
        f"{label}: {size:,} in {run.seconds:.1f} s, {each * trial.jobs * 1e3:.0f} ms of a core each"
    )
    checks = len(json.loads((trial.folder / "out/results/s00000.json").read_text())["checks"])
    print(f"  that is {each * trial.jobs * 1e3 / checks:.1f} ms for each of {checks} checks")
    plain = trial.baseline(sample, run)
    print(f"  pytest, on {min(sample, size)} of them: {plain * trial.jobs * 1e3:.0f} ms each")
    print(f"  throughput: {plain / each:.1f} times pytest's (target: {target} or more)")
    with (trial.folder / "course/hidden_tests/judge_trust/cases.yaml").open("a") as cases:
        cases.write(NEW_CASE)
    again = trial.grade().seconds
    print(f"  one new case: {again:.1f} s, {again / run.seconds:.2f} of that (target: 0.2 or less)")
    print(f"  memory: {run.own_mb:.0f} MB, or {run.all_mb:.0f} MB in all")
    return run


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["properties", "cases", "loops", "scale"]))
@click.option("--size", default=1000, show_default=True, help="Submissions in the class.")
@click.option("--large", default=10_000, show_default=True, help="The same, for `scale`.")
@click.option("--sample", default=10, show_default=True, help="How many pytest is timed on.")
@click.option("--jobs", default=os.cpu_count(), show_default=True)
@click.option("--scale-with-properties", is_flag=True, help="By default `scale` has only cases.")
def main(
    parts: tuple[str, ...],
    size: int,
    large: int,
    sample: int,
    jobs: int,
    scale_with_properties: bool,
) -> None:
    parts, first = parts or ("properties", "cases", "loops"), {}
    with tempfile.TemporaryDirectory() as scratch:

        def trial(sources: list[str], cases_only: bool) -> Trial:
            return Trial(Path(tempfile.mkdtemp(dir=scratch)), sources, jobs, cases_only)

        if "properties" in parts:
            first["properties"] = against_pytest(
                "With properties", trial(sources(size), False), sample, 10
            )
        if "cases" in parts:
            first["cases"] = against_pytest("Cases only", trial(sources(size), True), 5 * sample, 4)
        if "loops" in parts:
            # As a class of their own: the difference of two long runs would be mostly noise.
            loops = max(size // 100, 1)
            seconds = trial([LOOP] * loops, False).grade().seconds
            share = (
                f", {seconds / first['properties'].seconds:.0%} of the run"
                if "properties" in first
                else ""
            )
            print(f"Endless loops: {loops} add at most {seconds:.1f} s{share}")
        if "scale" in parts:
            cases_only = not scale_with_properties
            small = first.get("cases" if cases_only else "properties")
            small = small or trial(sources(size), cases_only).grade()
            run = trial(sources(large), cases_only).grade()
            ratio = (run.seconds / large) / (small.seconds / size)
            print(f"Scale: {large:,} in {run.seconds:.1f} s")
            print(f"  each takes {ratio:.2f} times as long as among {size:,} (target: 1.2 or less)")
            print(f"  memory: {run.own_mb:.0f} MB, or {run.all_mb:.0f} MB in all (target: 500)")


if __name__ == "__main__":
    main()
