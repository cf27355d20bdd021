"""Grading one file against plain pytest, and what confinement costs: python -m benchmarks.single"""

import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.baseline import GRADE, Baseline, copy_exercise, race
from grader.sandbox.children import Children
from grader.sandbox.launchers.native.children import ForkLauncher
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

CHECKS = 200
ROUNDS = 7


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(folder / "all", cases_only=False)
        compare(folder / "cases", cases_only=True)
    confinement()


def compare(folder: Path, cases_only: bool) -> None:
    exercise = copy_exercise(folder, properties=0 if cases_only else None)
    reference = folder / "solutions/judge_trust/reference.py"
    baseline = Baseline(exercise, folder / "baseline")

    def start(cache: str) -> "subprocess.Popen[bytes]":
        environment = {**os.environ, "GRADE_CACHE": cache}
        command = [GRADE, str(exercise), str(reference)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)

    def grade(cache: str) -> None:
        if start(cache).wait():
            raise RuntimeError("the reference failed")

    grade(drawn := tempfile.mkdtemp(dir=folder))  # which keeps the examples, and no outcome
    rows = {
        "examples drawn": (lambda: grade(drawn), 0.5),
        "first run": (lambda: grade(tempfile.mkdtemp(dir=folder)), 1.3),
    }
    rows = {"cases only": (lambda: grade(drawn), 1.0)} if cases_only else rows
    plain, *times = race(
        [lambda: baseline.run(reference), *(run for run, _ in rows.values())], ROUNDS
    )
    for (label, (_, target)), seconds in zip(rows.items(), times, strict=True):
        print(f"{label}: {seconds:.2f} s / {plain:.2f} s = {seconds / plain:.2f} (target {target})")
    if not cases_only:
        peak = peak_megabytes(start(tempfile.mkdtemp(dir=folder)))
        print(f"peak memory of a first run, all processes: {peak:.0f} MB (target 100)")


def peak_megabytes(process: "subprocess.Popen[bytes]") -> float:
    peak, top = 0, psutil.Process(process.pid)
    while process.poll() is None:
        try:
            family = [top, *top.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:
            continue
    return peak / 2**20


def confinement() -> None:
    full = choose_policy([])
    bare = replace(full, landlock=0, seccomp=False, user=None, unprivileged=False, limits=False)
    program = StudentCode("one", {"one.py": b"def one(): return 1"}, functions=("one",))

    def checks(launcher: ForkLauncher) -> None:
        children = Children(launcher, program)
        for _ in range(CHECKS):
            with Session(children, program) as session:
                session.look_up("one")()

    confined, free = ForkLauncher(full), ForkLauncher(bare)
    times = race([lambda: checks(confined), lambda: checks(free)])
    confined.close()
    free.close()
    with_it, without = (1000 * seconds / CHECKS for seconds in times)
    print(
        f"one check: {with_it:.2f} ms confined / {without:.2f} ms not = {with_it / without:.2f}; "
        f"confinement adds {with_it - without:.2f} ms (target 3)"
    )


if __name__ == "__main__":
    main()
