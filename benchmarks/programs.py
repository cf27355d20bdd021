"""Grade `run` cases, against as many cases that call a function to do the same sum."""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import click

from grader.course import load_exercise
from grader.local import open_grader
from grader.submission.reading import read_submission

FUNCTION = "def total(a, b):\n    return a + b\n"
SCRIPT = 'print(int(input("First: ")) + int(input("Second: ")))\n'
CALL = "- {{name: Sum {n}, input: {{a: {n}, b: 1}}, expect: {total}}}\n"
RUN = "- {{name: Sum {n}, run: {{stdin: [{n}, 1]}}, prints: {total}}}\n"
EXERCISES = {  # its settings, its answer and the form of its cases
    "call": ("function: total\n", FUNCTION, CALL),
    "script": ("", SCRIPT, RUN),
    "module": ("function: total\n", f'{FUNCTION}if __name__ == "__main__":\n    {SCRIPT}', RUN),
}


def write_exercise(root: Path, name: str, cases: int) -> Path:
    settings, source, case = EXERCISES[name]
    folder = root / "exercises" / name
    folder.mkdir(parents=True)
    (folder / "exercise.yaml").write_text(f"title: Sum\n{settings}")
    (folder / f"{name}.py").write_text(source)
    (folder / "cases.yaml").write_text("".join(case.format(n=n, total=n + 1) for n in range(cases)))
    return folder


def seconds_a_case(folder: Path) -> float:
    """With the sandbox started, and with no outcome reused."""
    exercise = load_exercise(folder)
    submission = read_submission(exercise)
    with open_grader(exercise) as grader:
        grader.score(submission)
        began = perf_counter()
        run = grader.score(submission)
        seconds = perf_counter() - began
    if any(outcome.failed for _, outcome in run.results):
        raise RuntimeError(f"the right answer to {exercise.name} fails")
    return seconds / run.checks_run


@click.command(help=__doc__)
@click.option("--cases", default=50, show_default=True, help="In each exercise.")
@click.option("--rounds", default=5, show_default=True)
def main(cases: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [write_exercise(Path(scratch), name, cases) for name in EXERCISES]
        timings = [[seconds_a_case(folder) for folder in folders] for _ in range(rounds)]
    call, script, module = map(median, zip(*timings, strict=True))
    print(f"A call case: {call * 1e3:.1f} ms")
    for label, seconds in ("a script", script), ("a file with functions", module):
        ratio = f"{seconds / call:.2f} times a call case"
        print(f"A run case of {label}: {seconds * 1e3:.1f} ms, {ratio}")


if __name__ == "__main__":
    main()
