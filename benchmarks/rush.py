"""A deadline's rush on `grade serve`, over loopback, and one hand-in on an idle server.

The rush is run twice: as it is, and with endless loops among it. The students are threads of this
process, which hand in and wait as `grade submit` does, and share the server's cores.
"""

import csv
import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter, sleep
from typing import NamedTuple

import click

from benchmarks.answers import Answer, make_answers
from benchmarks.baseline import GRADE, copy_exercise, race
from benchmarks.classroom import LOOP
from grader.student.submit.client import ServerClient
from grader.student.submit.links import parse_link
from grader.student.submit.upload import Upload

LOOPS = 10


class Timing(NamedTuple):
    """The seconds from a student's sending to their receipt, and to their verdict."""

    receipt: float
    verdict: float


@contextmanager
def serving(folder: Path, students: int, properties: int | None) -> Iterator[list[str]]:
    """Start a server on a new course with an empty cache, and yield the students' links."""
    copy_exercise(folder, properties=properties)
    os.environ |= {"GRADE_CACHE": str(folder / "cache"), "GRADE_DATA": str(folder / "data")}
    (folder / "serve.yaml").write_text("judge_trust:\n")
    (folder / "roster.csv").write_text("student\n" + "".join(f"s{n}\n" for n in range(students)))
    command = [GRADE, "serve", "--roster", "roster.csv", "--out", "term", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout and server.stdout.readline().startswith(b"Serving")
            with (folder / "term/links.csv").open() as file:
                yield [row["link"] for row in csv.DictReader(file)]
        finally:
            server.terminate()
            server.communicate()


def idle(folder: Path, answers: list[Answer], properties: int | None) -> None:
    """Time the whole of `grade submit` against the whole of `grade`, and then behind the loops."""
    numbers = count()

    def run(right: bool, *words: str) -> None:
        source = next(answer.source for answer in answers if answer.right == right)
        (folder / "answer.py").write_text(f"{source}\nTRY = {next(numbers)}\n")
        command = [GRADE, *words, "judge_trust", "answer.py"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
        assert done.returncode == (not right), done

    with serving(folder, 1 + LOOPS, properties) as [link, *others]:
        run(False, "submit", "--to", link)
        for right, label in ((False, "wrong"), (True, "right")):
            runners = [partial(run, right, command) for command in ("submit", "run")]
            served, local = race(runners, rounds=7)
            ratio = f"{served / local:.2f} (target 1.5)"
            print(f"Idle, a {label} answer: {served:.2f} s against {local:.2f} s, {ratio}")
        for other in others:
            upload = Upload("judge_trust.py", LOOP.source.encode(), [])
            ServerClient(parse_link(other), "judge_trust").hand_in(upload)
        for label in ("Just after ten loops", "While they are graded"):
            [seconds] = race([partial(run, True, "submit")], rounds=1)
            print(f"{label}: {seconds:.1f} s, which is {seconds - served:.1f} s more.")


def rush(
    folder: Path, answers: list[Answer], seconds: float, properties: int | None, loops: int
) -> list[Timing]:
    """Hand in the answers at an even pace, and the loops at once after a tenth of the time."""
    times = [seconds * number / len(answers) for number in range(len(answers))]
    work = [*zip(answers, times, strict=True), *[(LOOP, seconds / 10)] * loops]

    def student(number: int) -> Timing:
        answer, time = work[number]
        sleep(max(0, began + time - perf_counter()))
        client = ServerClient(parse_link(links[number]), "judge_trust")
        sent, source = perf_counter(), f"{answer.source}\nSTUDENT = {number}\n"
        receipt, _ = client.hand_in(Upload("judge_trust.py", source.encode(), []))
        acknowledged = perf_counter()
        report = client.wait_for(receipt, lambda _: None).report
        assert report and (
            report.passed == answer.right or (properties is not None and report.passed)
        )
        scores[f"s{number}"] = report.score
        return Timing(acknowledged - sent, perf_counter() - sent)

    scores: dict[str, float] = {}
    with serving(folder, len(work), properties) as links, ThreadPoolExecutor(len(work)) as threads:
        began = perf_counter() + 2
        timings = list(threads.map(student, range(len(work))))
    with (folder / "term/judge_trust/grades.csv").open() as file:
        graded = {row["student"]: float(row["final_score"]) for row in csv.DictReader(file)}
    assert graded == scores, "the class folder differs from what the students were told"
    receipts = [each.receipt for each in timings]
    verdicts = [each.verdict for each in timings[: len(answers)]]
    print(
        f"{len(answers)} students and {loops} loops, none lost. 95% had a receipt in "
        f"{quantiles(receipts, n=20)[-1]:.2f} s (target 1), and all in {max(receipts):.2f} s. "
        f"Verdicts: median {median(verdicts):.1f} s, last {max(verdicts):.1f} s."
    )
    if loops:
        print(f"The last loop's verdict took {max(it.verdict for it in timings[-loops:]):.0f} s.")
    return timings[: len(answers)]


@click.command()
@click.option("--size", default=300, show_default=True, help="How many students hand in.")
@click.option("--seconds", default=60.0, show_default=True, help="Over how long.")
@click.option("--properties", type=int, help="Keep only this many of the nine.")
def main(size: int, seconds: float, properties: int | None) -> None:
    answers = list(islice(cycle(make_answers()), size))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        idle(folder / "idle", answers, properties)
        plain = rush(folder / "plain", answers, seconds, properties, loops=0)
        looped = rush(folder / "looped", answers, seconds, properties, loops=LOOPS)
    delays = [other.verdict - one.verdict for one, other in zip(plain, looped, strict=True)]
    print(
        f"The loops delayed others by {median(delays):.1f} s (median), at most {max(delays):.1f} s."
    )


if __name__ == "__main__":
    main()
