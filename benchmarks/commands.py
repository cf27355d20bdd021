"""Each command on a small and a large course, against one run of pytest on a trivial test.

    python -m benchmarks.commands

The small course is docs/example_course with a class of 30, and the large one is the bundled course
with a class of 1,000 on its cases. Each course starts with an empty cache.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.baseline import GRADE, ROOT, plain_pytest, race


def source_notebook(questions: int) -> str:
    """Return a notebook for nbgrader, with a solution and a test cell for each question."""

    def cell(source: str, **nbgrader: object) -> dict[str, object]:
        return {"cell_type": "code", "source": source, "metadata": {"nbgrader": nbgrader}}

    cells = []
    for n in range(questions):
        answer = f"def add_{n}(x):\n  ### BEGIN SOLUTION\n  return x + {n}\n  ### END SOLUTION"
        cells.append(cell(answer, solution=True, grade_id=f"answer_{n}"))
        cells.append(cell(f"assert add_{n}(0) == {n}", grade=True, grade_id=f"test_{n}", points=1))
    return json.dumps({"nbformat": 4, "cells": cells})


def time_commands(course: Path, folder: Path, exercise: str, students: int, plain: float) -> None:
    own, environment = folder / "course", os.environ | {"GRADE_CACHE": str(folder / "cache")}
    for part in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(course / part, own / part)
    solutions = own / "solutions" / exercise
    answers = [solutions / "reference.py", *sorted(solutions.glob("mistakes/*.py"))]
    (folder / "class").mkdir()
    for n in range(students):
        (folder / f"class/s{n}.py").write_text(f"{answers[n % len(answers)].read_text()}# {n}\n")
    (folder / "source").mkdir()
    (folder / "source/task.ipynb").write_text(source_notebook(students // 5))

    def run(label: str, command: str, where: Path = own) -> None:
        began, words = perf_counter(), [GRADE, *command.split()]
        subprocess.run(words, cwd=where, env=environment, check=True, capture_output=True)
        seconds = perf_counter() - began
        print(f"  {label:16} {seconds:6.1f} s, as long as {seconds / plain:5.1f} runs", flush=True)

    run("release", "release ../copy")
    run("release, again", "release ../copy")
    run("list", "list", folder / "copy")
    run("list, again", "list", folder / "copy")
    run("site", "site ../site")
    run("verify", "verify")
    for path in own.glob(f"*/{exercise}/properties.py"):  # `classroom` times those
        path.unlink()
    run("class", f"class {exercise} ../class --out ../out")
    run("review --write", "review ../out --write")
    run("gradebook", "gradebook ../out --out ../book")
    run("import", "import nbgrader ../source/task.ipynb --name imported")
    run("init", "init ../bundled")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "test_it.py").write_text("def test_it(): assert 1 + 1 == 2")
        [plain] = race([lambda: plain_pytest(folder)])
        print(f"One run of pytest: {plain:.2f} s\nA small course")
        time_commands(ROOT / "docs/example_course", folder / "small", "wallet", 30, plain)
        print("A large course")
        time_commands(ROOT, folder / "large", "judge_trust", 1000, plain)


if __name__ == "__main__":
    main()
