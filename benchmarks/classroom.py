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
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter

import click
import psutil

from benchmarks.answers import Answer, count_behaviours, make_answers
from benchmarks.baseline import GRADE, Baseline, copy_exercise

MIN_BEHAVIOURS = 60
MEMORY_TARGET_MB = 500

LOOP = Answer("def evaluate_judge(pairs):\n    while True:\n        pass\n", right=False)
NEW_CASE = """
- name: Added after the first run
  input: {pairs: [{question: q, a: the longer one, b: short, human: b}]}
  expect: {raw_agreement: 0, swap_checked_agreement: 0, position_flip_rate: 0}
  why: Both orders pick the longer answer, a, and the person chose b. No match and no flip.
"""


@dataclass(frozen=True)
class Variant:
    """One way to set the exercise, and its target as a multiple of pytest's throughput."""

    label: str
    target: int
    properties: int | None = None  # how many of the exercise's are kept, if not all
    settings: str = ""  # appended to exercise.yaml


VARIANTS = {
    "properties": Variant("With nine properties", target=4),
    "property": Variant("Cases and one property", target=8, properties=1),
    "cases": Variant("Cases only", target=10, properties=0),
    "submission": Variant(
        "Cases only, one process a submission",
        target=15,
        properties=0,
        settings="process: submission\n",
    ),
}
DEFAULT_PARTS = ("answers", *VARIANTS, "loops")


@dataclass(frozen=True)
class Measurement:
    """What one `grade class` took, and who got full marks."""

    seconds: float
    own_mb: float  # the peak of the `grade class` process
    all_mb: float  # with its workers and their sandboxes, shared pages counted in each
    full_marks: dict[str, bool]


class ClassFolder:
    """A fresh course, cache and class, so that the first run pays for everything."""

    def __init__(self, folder: Path, answers: list[Answer], variant: Variant, jobs: int) -> None:
        self.folder = folder
        self.variant = variant
        self.jobs = jobs
        self.exercise = copy_exercise(folder / "course", properties=variant.properties)
        append(self.exercise / "exercise.yaml", variant.settings)
        (folder / "class").mkdir()
        self.answers: dict[Path, Answer] = {}
        for number, answer in enumerate(answers):
            file = folder / f"class/s{number:05}.py"
            file.write_text(f"{answer.source}\nSTUDENT = {number}\n")  # no two are the same
            self.answers[file] = answer

    def grade(self) -> Measurement:
        """Time `grade class`, and check that its marks are the ones that the answers deserve."""
        out = self.folder / "out"
        command = [GRADE, "class", self.exercise, self.folder / "class"]
        options = [f"--out={out}", f"--jobs={self.jobs}"]
        environment = os.environ | {"GRADE_CACHE": str(self.folder / "cache")}
        began = perf_counter()
        process = psutil.Popen(command + options, env=environment, stdout=subprocess.DEVNULL)
        own_mb, all_mb = peak_memory(process)
        seconds = perf_counter() - began
        if code := process.wait():
            raise RuntimeError(f"grade class exited with {code}")
        with (out / "grades.csv").open() as file:
            rows = list(csv.DictReader(file))
        full_marks = {row["student"]: row["score"] == row["max_score"] for row in rows}
        self._check_marks(full_marks)
        return Measurement(seconds=seconds, own_mb=own_mb, all_mb=all_mb, full_marks=full_marks)

    def _check_marks(self, full_marks: dict[str, bool]) -> None:
        for file, answer in self.answers.items():
            passed = full_marks[file.stem]
            if answer.right and not passed:
                raise RuntimeError(f"a right answer lost marks:\n{answer.source}")
            # Some mistakes, such as wasted calls, only a property can catch.
            if passed and not answer.right and self.variant.properties is None:
                raise RuntimeError(f"a wrong answer got full marks:\n{answer.source}")

    def time_pytest(self, sample: int, full_marks: dict[str, bool]) -> float:
        """Wall-clock seconds for each of the first `sample` submissions, with every core busy."""
        baseline = Baseline(self.exercise, self.folder / "plain")
        files = list(self.answers)[:sample]
        # Wrong ones take longest, so they go first: no core is left idle for long at the end.
        files.sort(key=lambda file: full_marks[file.stem])
        began = perf_counter()
        with ThreadPoolExecutor(self.jobs) as threads:
            codes = list(threads.map(baseline.run, files))
        seconds = perf_counter() - began
        for file, code in zip(files, codes, strict=True):
            if (code == 0) != full_marks[file.stem]:
                raise RuntimeError(f"pytest and grade disagree on this:\n{file.read_text()}")
        return seconds / len(files)

    def count_checks(self) -> int:
        report = json.loads((self.folder / "out/results/s00000.json").read_text())
        return len(report["checks"])

    def add_case(self) -> None:
        append(self.folder / "course/hidden_tests/judge_trust/cases.yaml", NEW_CASE)


def append(path: Path, text: str) -> None:
    with path.open("a") as file:
        file.write(text)


def peak_memory(process: psutil.Popen) -> tuple[float, float]:
    """Wait for a process to end. Return its peak megabytes: alone, and with its descendants."""
    own = whole = 0
    while True:
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
            return own / 1e6, whole / 1e6
        family = 0
        with suppress(psutil.Error):
            family = process.memory_info().rss
            own = max(own, family)
            for child in process.children(recursive=True):
                with suppress(psutil.Error):  # a sandbox that just ended mustn't void the reading
                    family += child.memory_info().rss
        whole = max(whole, family)


def print_memory(measured: Measurement) -> None:
    print(
        f"  memory: {measured.own_mb:.0f} MB, or {measured.all_mb:.0f} MB in all"
        f" (target: under {MEMORY_TARGET_MB})"
    )


def against_pytest(students: ClassFolder, sample: int) -> Measurement:
    """Grade the class, time pytest on a sample of it, then regrade after one new case."""
    variant = students.variant
    size = len(students.answers)
    measured = students.grade()
    grade_ms = measured.seconds / size * students.jobs * 1e3
    checks = students.count_checks()
    print(
        f"{variant.label}: {size:,} in {measured.seconds:.1f} s, {grade_ms:.0f} ms of a core each"
    )
    print(f"  that is {grade_ms / checks:.1f} ms for each of {checks} checks")

    pytest_ms = students.time_pytest(sample, measured.full_marks) * students.jobs * 1e3
    ratio = pytest_ms / grade_ms
    print(f"  pytest, on {min(sample, size)} of them: {pytest_ms:.0f} ms each")
    print(f"  throughput: {ratio:.1f} times pytest's (target: {variant.target} or more)")

    students.add_case()
    again = students.grade().seconds
    share = again / measured.seconds
    target = "" if variant.settings else " (target: 0.2 or less)"  # a shared process is replayed
    print(f"  one new case: {again:.1f} s, {share:.2f} of that{target}")
    print_memory(measured)
    return measured


def time_loops(students: ClassFolder, whole_class: Measurement | None) -> None:
    """Time endless loops as a class of their own: two long runs would differ mostly by noise."""
    seconds = students.grade().seconds
    line = f"Endless loops: {len(students.answers)} add at most {seconds:.1f} s"
    if whole_class:
        line += f", {seconds / whole_class.seconds:.0%} of the run"
    print(line)


def time_scale(students: ClassFolder, small: Measurement) -> None:
    """Compare the time for each submission with that in a smaller class."""
    large_size = len(students.answers)
    small_size = len(small.full_marks)
    large = students.grade()
    ratio = (large.seconds / large_size) / (small.seconds / small_size)
    print(f"Scale: {large_size:,} in {large.seconds:.1f} s")
    print(f"  each takes {ratio:.2f} times as long as among {small_size:,} (target: 1.2 or less)")
    print_memory(large)


def require_variety(answers: list[Answer], size: int) -> None:
    """Print how many answers behave differently, and stop if too few do."""
    behaviours = count_behaviours(answers)
    print(f"Answers: {behaviours} of {len(answers)} behave differently")
    if behaviours < MIN_BEHAVIOURS:
        raise click.ClickException(f"at least {MIN_BEHAVIOURS} answers must behave differently")
    if size < len(answers):
        print(f"  a class of {size} has only {count_behaviours(answers[:size])} of those")


def repeat_to(size: int, answers: list[Answer]) -> list[Answer]:
    return list(islice(cycle(answers), size))


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*DEFAULT_PARTS, "scale"]))
@click.option("--size", default=1000, show_default=True, help="Submissions in the class.")
@click.option("--large", default=10_000, show_default=True, help="The same, for `scale`.")
@click.option(
    "--sample",
    default=20,
    show_default=True,
    help="How many pytest is timed on. With cases only, it is five times as many.",
)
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
    parts = parts or DEFAULT_PARTS
    answers = make_answers()
    require_variety(answers, size)
    whole_class = repeat_to(size, answers)
    measured: dict[str, Measurement] = {}
    with tempfile.TemporaryDirectory() as scratch:

        def new_class(members: list[Answer], variant_name: str) -> ClassFolder:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            return ClassFolder(folder, members, VARIANTS[variant_name], jobs)

        if "answers" in parts:
            marks = new_class(answers, "properties").grade().full_marks
            print(f"Marks: full for the {sum(marks.values())} right answers, and for no wrong one")
        for name, variant in VARIANTS.items():
            if name in parts:
                timed = 5 * sample if variant.properties == 0 else sample
                measured[name] = against_pytest(new_class(whole_class, name), timed)
        if "loops" in parts:
            loops = [LOOP] * max(size // 100, 1)
            time_loops(new_class(loops, "properties"), measured.get("properties"))
        if "scale" in parts:
            name = "properties" if scale_with_properties else "cases"
            small = measured.get(name) or new_class(whole_class, name).grade()
            time_scale(new_class(repeat_to(large, answers), name), small)


if __name__ == "__main__":
    main()
