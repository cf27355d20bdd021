"""Mark a large class on the review page in Chromium.

Each action is timed until its result is on the page. Half of the class has a mark already.
"""

import statistics
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import click
from playwright.sync_api import Page

from benchmarks.baseline import GRADE
from benchmarks.browser import chromium
from benchmarks.class_pages import REPEATS, TARGET_SECONDS, make_class, timed
from benchmarks.classroom import VARIANTS, ClassFolder


def next_student(page: Page) -> None:
    page.keyboard.press("ArrowDown")
    page.wait_for_selector("#work .listing")


def save_a_mark(page: Page) -> None:
    page.keyboard.type("2\n")
    page.wait_for_selector("#saving:text-is('All saved')")


def time_page(address: str, grading_seconds: float) -> None:
    def open_page(page: Page) -> None:
        page.goto(address)
        page.wait_for_selector("#work .listing")

    actions = {
        "open the page": open_page,
        "next student": next_student,
        "save a mark": save_a_mark,
        "next item": lambda page: page.keyboard.press("Alt+ArrowDown"),
        "search": lambda page: page.fill("#search", "s0001"),
    }
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    with chromium() as browser:
        for _ in range(REPEATS):
            with browser.new_page() as page:
                for name, action in actions.items():
                    seconds[name].append(timed(page, action))
    print(f"grade review (target: {TARGET_SECONDS} s each)")
    for name, times in seconds.items():
        median = statistics.median(times)
        share = median / grading_seconds
        print(f"  {name}: {median:.2f} s, at most {max(times):.2f}; {share:.3f} of the grading")


@click.command(help=__doc__)
@click.option("--size", default=1000, show_default=True, help="Students in the class.")
@click.option("--jobs", default=2, show_default=True)
def main(size: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        students = ClassFolder(Path(scratch), make_class(size), VARIANTS["submission"], jobs)
        grading_seconds = students.grade().seconds
        out = students.folder / "out"
        rows = [f"s{number:05},total,1,Remark {number % 20}" for number in range(0, size, 2)]
        (out / "marks.csv").write_text("\n".join(["student,item,points,comment", *rows]))

        began = perf_counter()
        subprocess.run([GRADE, "review", out, "--write"], check=True, stdout=subprocess.DEVNULL)
        seconds = perf_counter() - began
        print(
            f"Writing the outputs: {seconds:.1f} s, {seconds / grading_seconds:.2f} of the grading"
        )

        command = [GRADE, "review", out, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                time_page(server.stdout.readline().split()[-1], grading_seconds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
