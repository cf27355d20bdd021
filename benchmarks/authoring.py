"""`grade new --from` on the tasks in tasks.txt, and `grade strengthen` on a class of 500.

    python -m benchmarks.authoring [TASK...|class]

Each exercise is written from its solution and examples, verified, and used to grade the task's
right and wrong answers. The class has one task's answers, each made distinct by a comment, and is
graded on the examples alone, so that most of it passes and has to be searched.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.baseline import GRADE
from benchmarks.verify import timed
from grader.course import load_exercise
from grader.local import open_grader
from grader.submission import Submission

TASKS = Path(__file__).with_name("tasks.txt")
STUDENTS, CLASS_TASK = 500, "insert_at"
TARGET_SECONDS, TARGET_RATIO = 20, 10


@dataclass(frozen=True)
class Task:
    """A solution with its examples, and other answers by their label."""

    name: str
    examples: list[str]
    files: dict[str, list[str]]


def read_tasks(path: Path = TASKS) -> Iterator[Task]:
    for block in path.read_text("utf-8").split("\n=== ")[1:]:
        head, *parts = re.split(r"\n--- (\w+)\n", block)
        name, *examples = head.splitlines()
        files: dict[str, list[str]] = {"solution": [], "right": [], "wrong": []}
        for label, source in zip(parts[::2], parts[1::2], strict=True):
            files[label].append(f"{source}\n")
        yield Task(name, examples, files)


def run(folder: Path, *args: object) -> str:
    environment = {**os.environ, "GRADE_CACHE": str(folder / "cache")}
    command = [GRADE, *map(str, args)]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def write_exercise(folder: Path, task: Task) -> None:
    (folder / "solution.py").write_text(task.files["solution"][0], "utf-8")
    examples = [f"--example={each}" for each in task.examples]
    run(folder, "new", task.name, "--from", "solution.py", *examples)


def measure_task(folder: Path, task: Task) -> tuple[float, Counter[str]]:
    """Return the seconds that `new` takes, and how many answers of each label lose points."""
    elapsed, cpu = timed(lambda: write_exercise(folder, task))
    run(folder, "verify", task.name)
    counts = Counter[str]()
    with open_grader(load_exercise(folder / "exercises" / task.name)) as grader:
        for label in ("right", "wrong"):
            for source in task.files[label]:
                scores = grader.score(Submission(f"{task.name}.py", source.encode()))
                counts[label] += 1
                counts[f"{label} lost"] += any(outcome.failed for _, outcome in scores.results)
    print(
        f"  {task.name:16} {elapsed:4.1f} s ({cpu:4.1f} s of CPU)  {in_words(counts)}", flush=True
    )
    return elapsed, counts


def in_words(counts: Counter[str]) -> str:
    wrong, right = (
        f"{counts[f'{each} lost']} of {counts[each]} {each}" for each in ("wrong", "right")
    )
    return f"{wrong} and {right} lose points"


def measure_class(folder: Path, task: Task) -> None:
    write_exercise(folder, task)
    shutil.rmtree(folder / "hidden_tests" / task.name)
    (folder / "class").mkdir()
    for number in range(STUDENTS):
        sources = task.files["right" if number % 10 else "wrong"]
        source = f"{sources[number // 10 % len(sources)]}# {number}\n"
        (folder / f"class/student{number}.py").write_text(source, "utf-8")
    printed: list[str] = []
    grading = timed(lambda: run(folder, "class", task.name, "class", "--out", "out"))
    search = timed(lambda: printed.append(run(folder, "strengthen", task.name, "class")))
    print(f"{STUDENTS} students, of whom {STUDENTS // 10} are wrong")
    print("  " + " ".join(re.findall(r"^(?:Of \d|\d+ new case).*", printed[0], re.M)).rstrip(":"))
    for label, ours, theirs in zip(("elapsed", "CPU"), search, grading, strict=True):
        ratio = f"{ours / theirs:.1f} times, target {TARGET_RATIO}"
        print(f"  {label:8} strengthen {ours:.1f} s, grading {theirs:.1f} s: {ratio}")


def main(chosen: list[str]) -> None:
    tasks = {task.name: task for task in read_tasks()}
    chosen = chosen or [*tasks, "class"]
    with tempfile.TemporaryDirectory() as temporary:
        if results := [measure_task(Path(temporary), tasks[n]) for n in chosen if n != "class"]:
            slowest = max(seconds for seconds, _ in results)
            print(f"The slowest took {slowest:.1f} s, target {TARGET_SECONDS} s")
            print(in_words(sum((counts for _, counts in results), Counter[str]())))
    with tempfile.TemporaryDirectory() as temporary:
        if "class" in chosen:
            measure_class(Path(temporary), tasks[CLASS_TASK])


if __name__ == "__main__":
    main(sys.argv[1:])
