"""The WebAssembly launcher: a class against plain pytest, its speed, and its verdicts.

The image is built first if need be, and that is not timed. Name parts to run only those.
"""

import os
import tempfile
from contextlib import closing
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import click

from benchmarks.answers import make_answers
from benchmarks.baseline import ROOT, race
from benchmarks.classroom import VARIANTS, ClassFolder, repeat_to
from grader.course import list_exercises, load_exercise
from grader.engine.grader import Grader
from grader.errors import NotRun
from grader.local import open_grader, open_sandbox
from grader.sandbox.children import Children
from grader.sandbox.launchers import Launcher
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.launchers.wasm.launcher import SLOWDOWN
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.storage import cache_folder
from grader.submission.reading import read_submission

WORK = {
    "arithmetic": "t = 0\nfor i in range(10**6): t += i * i % 7",
    "calls": "def f(n): return n if n < 2 else f(n - 1) + f(n - 2)\nf(28)",
    "dicts and text": "d = {}\nfor i in range(300_000): d[str(i % 999)] = f'{i} a'.split()",
    "sorting": "sorted([i * 7919 % 100_003 for i in range(500_000)], key=float)",
    "large integers": "7**600_000",
    "exceptions": "for i in range(200_000):\n try: {}[i]\n except KeyError: pass",
}
RUNNER = StudentCode("work", {"work.py": b"def run(code): exec(code, {})"}, seconds=60)


def time_classes(size: int, sample: int, jobs: int) -> None:
    answers = repeat_to(size, make_answers())
    for variant in VARIANTS.values():
        with tempfile.TemporaryDirectory() as folder:
            students = ClassFolder(Path(folder), answers, variant, jobs)
            with patch.dict(os.environ, GRADE_LAUNCHER="wasm"):
                measured = students.grade()
            own = measured.seconds / size
            plain = students.time_pytest(sample, measured.full_marks)
        print(
            f"{variant.label}: {size} in {measured.seconds:.1f} s, "
            f"{plain / own:.1f} times pytest's throughput (target: 1 or more)"
        )


def cpu_seconds(launcher: Launcher, code: str) -> float:
    """As the limits count it."""
    children = Children(launcher, RUNNER)
    with Session(children, RUNNER) as session:
        session.look_up("run")(code)
    return children.most_cpu_seconds


def time_python() -> None:
    policy = choose_policy([])
    with (
        closing(open_sandbox(policy, "wasm")) as wasm,
        closing(open_sandbox(policy, "native")) as native,
    ):
        launchers = wasm.children, native.children
        starts = race([lambda each=each: cpu_seconds(each, "") for each in launchers], rounds=51)
        there, here = (1e3 * seconds for seconds in starts)
        print(f"A child that compiles, loads and answers: {there:.1f} ms, natively {here:.1f}")
        print(f"Times as slow as natively (limits allow for {SLOWDOWN}):")
        for name, code in WORK.items():
            there, here = (min(cpu_seconds(each, code) for _ in range(2)) for each in launchers)
            print(f"  {name}: {SLOWDOWN * there / here:.1f}")


def verdicts(grader: Grader, file: Path) -> tuple[object, ...]:
    report = grader.grade(read_submission(grader.exercise, file)).revealed
    return report.score, report.mistake, [check.verdict for check in report.checks]


def compare_verdicts() -> None:
    """Of every reference, accepted answer and known mistake in the two bundled courses."""
    began, compared = perf_counter(), 0
    for folder in [*list_exercises(ROOT), *list_exercises(ROOT / "docs/example_course")]:
        exercise = load_exercise(folder)
        files = [*exercise.accepted, *exercise.mistakes]
        files += [exercise.reference] if exercise.reference else []
        try:
            with open_grader(exercise, launcher="wasm") as wasm, open_grader(exercise) as native:
                for file in files:
                    if verdicts(wasm, file) != verdicts(native, file):
                        raise click.ClickException(f"the launchers disagree on {file}")
                compared += len(files)
        except NotRun as refusal:
            print(str(refusal).partition(". ")[0])
    seconds = perf_counter() - began
    print(f"Verdicts: {compared} solutions get the native ones and diagnoses ({seconds:.0f} s)")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["class", "python", "verdicts"]))
@click.option("--size", default=100, show_default=True, help="Submissions in the class.")
@click.option("--sample", default=8, show_default=True, help="How many pytest is timed on.")
@click.option("--jobs", default=os.cpu_count(), show_default=True)
def main(parts: tuple[str, ...], size: int, sample: int, jobs: int) -> None:
    parts = parts or ("class", "python")
    os.environ.setdefault("GRADE_WASM_CACHE", str(cache_folder() / "wasm"))  # classes start cold
    open_sandbox(choose_policy([]), "wasm").close()
    if "class" in parts:
        time_classes(size, sample, jobs)
    if "python" in parts:
        time_python()
    if "verdicts" in parts:
        compare_verdicts()


if __name__ == "__main__":
    main()
