"""Use report.html for a large class in Chromium, and look for similar work in that class.

Each action is timed until the browser has drawn the next frame. For scale, so is opening a page
that has only the table of students.
"""

import re
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from time import perf_counter

import click
from playwright.sync_api import Browser, Page

from benchmarks.answers import Answer, make_answers
from benchmarks.browser import chromium
from benchmarks.classroom import VARIANTS, ClassFolder, repeat_to
from grader.classroom.outputs.pages.similar import similar_page
from grader.classroom.storage.folder import open_class
from grader.course import load_exercise

TARGET_SECONDS = 1
REPEATS = 5
COPIES = 10

_NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def open_student(page: Page) -> None:
    page.click("#students tbody tr:first-child a")
    page.wait_for_selector("dialog[open] .listing")


ACTIONS: dict[str, Callable[[Page], object]] = {
    "search": lambda page: page.fill("#search", "s0001"),
    "clear the search": lambda page: page.fill("#search", ""),
    "sort": lambda page: page.click("#students th:nth-child(4)"),
    "open a student": open_student,
    "go back": lambda page: page.go_back(),
}


def own_helpers(random: Random) -> str:
    """About 30 lines that no other student has, so that files are of a usual length."""

    def expression(depth: int) -> str:
        if not depth:
            return random.choice(["a", "b[0]", "len(b)", "a.size", str(random.randrange(99))])
        operator = random.choice("+-*/%")
        return f"({expression(depth - 1)} {operator} {expression(depth - 1)})"

    lines = [f"    a = {expression(2)}\n" for _ in range(30)]
    return f"\n\ndef unused(a, b):\n{''.join(lines)}"


def make_class(size: int) -> list[Answer]:
    """The last few students copy the first few, and rename a variable."""
    random = Random(0)
    answers = repeat_to(size - COPIES, make_answers())
    own = [Answer(answer.source + own_helpers(random), answer.right) for answer in answers]
    return own + [Answer(re.sub(r"\bflips\b", "n", one.source), one.right) for one in own[:COPIES]]


def timed(page: Page, action: Callable[[Page], object]) -> float:
    began = perf_counter()
    action(page)
    page.evaluate(_NEXT_FRAME)
    return perf_counter() - began


def time_report(browser: Browser, report: Path) -> None:
    table = report.with_name("table.html")
    (rows,) = re.findall('<table id="students">.*?</table>', report.read_text(), re.DOTALL)
    table.write_text(rows)
    actions = {
        "open only the table": lambda page: page.goto(table.as_uri()),
        "open the report": lambda page: page.goto(report.as_uri()),
        **ACTIONS,
    }
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(REPEATS):
        with browser.new_page() as page:
            page.set_default_timeout(0)  # a slow machine gives a figure too
            page.wait_for_timeout(1500)  # a new window has work of its own
            for name, action in actions.items():
                seconds[name].append(timed(page, action))
    print(f"report.html: {report.stat().st_size / 1e6:.1f} MB (target: {TARGET_SECONDS} s each)")
    baseline = statistics.median(seconds["open only the table"])
    for name, times in seconds.items():
        median = statistics.median(times)
        print(f"  {name}: {median:.2f} s, {median / baseline:.1f} times the bare table")


def time_similar(students: ClassFolder, grading_seconds: float) -> None:
    began = perf_counter()
    with open_class(students.folder / "out") as folder:
        pairs, pieces = similar_page(load_exercise(students.exercise), folder)
        b"".join(pieces)
    seconds = perf_counter() - began
    print(f"Similar work: {seconds:.1f} s, {seconds / grading_seconds:.2f} of the grading")
    print(f"  {pairs} pairs, where {COPIES} were planted")


@click.command(help=__doc__)
@click.option("--size", default=1000, show_default=True, help="Students in the class.")
@click.option("--jobs", default=2, show_default=True)
def main(size: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        students = ClassFolder(Path(scratch), make_class(size), VARIANTS["submission"], jobs)
        graded = students.grade()
        print(f"Graded {size:,} in {graded.seconds:.1f} s")
        with chromium() as browser:
            time_report(browser, students.folder / "out/report.html")
        time_similar(students, graded.seconds)


if __name__ == "__main__":
    main()
