"""Grade a class on a 15-test suite, against one plain pytest process a submission."""

import csv
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import click

from benchmarks.baseline import GRADE, ROOT, plain_pytest

SUITE = """\
import unittest

import pytest
from wallet import NoSuchCoin, Wallet

PURSES = [[5], [5, 10], [5, 10, 5], [1, 2, 5, 10, 20, 50]]

@pytest.mark.parametrize("coins", [[], *PURSES])
def test_balance(coins):
    assert Wallet(coins).balance == sum(coins)

@pytest.mark.parametrize("coins", PURSES)
def test_take(coins):
    wallet = Wallet(list(coins))
    wallet.take(5)
    assert (len(wallet), wallet.balance) == (len(coins) - 1, sum(coins) - 5)

@pytest.mark.parametrize("coins", PURSES)
def test_missing(coins):
    with pytest.raises(NoSuchCoin) as caught:
        Wallet(coins).take(3)
    assert caught.value.args == (3,)

class Ownership(unittest.TestCase):
    def test_own_copy(self):
        coins = [5, 10]
        Wallet(coins).take(5)
        self.assertEqual(coins, [5, 10])

    def test_emptying(self):
        wallet = Wallet([1] * 10)
        for left in range(9, -1, -1):
            wallet.take(1)
            self.assertEqual(wallet.balance, left)
"""
MISTAKES = [
    ("sum(self._coins)", "sum(set(self._coins))"),
    ("list(coins)", "coins"),
    ("NoSuchCoin(coin)", "NoSuchCoin()"),
    ("remove(coin)", "pop()"),
]


def make_class(folder: Path, size: int) -> dict[str, bool]:
    """Write the course and the class, two in five of it wrong. Returns who is right."""
    exercise = folder / "course/exercises/wallet"
    skipped = shutil.ignore_patterns("hidden_tests", "test_*", "__pycache__")
    shutil.copytree(ROOT / "docs/example_course", folder / "course", ignore=skipped)
    (exercise / "test_wallet.py").write_text(SUITE)
    reference, right = (folder / "course/solutions/wallet/reference.py").read_text(), {}
    for number in range(size):
        student = f"s{number:04}"
        right[student] = number % 5 >= 2
        mistake = MISTAKES[(number // 5 * 2 + number % 5) % len(MISTAKES)]
        source = reference if right[student] else reference.replace(*mistake)
        (folder / "class" / student).mkdir(parents=True)
        (folder / "class" / student / "wallet.py").write_text(f"{source}\nSTUDENT = {number}\n")
    return right


def with_grade(folder: Path, jobs: int) -> dict[str, bool]:
    """With an empty cache, so that the run pays for everything."""
    exercise, out = folder / "course/exercises/wallet", folder / "out"
    subprocess.run(
        [GRADE, "class", exercise, folder / "class", "--out", out, f"--jobs={jobs}"],
        env=os.environ | {"GRADE_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    with (out / "grades.csv").open() as file:
        return {row["student"]: row["score"] == row["max_score"] for row in csv.DictReader(file)}


def passes_pytest(folder: Path, student: Path) -> bool:
    return plain_pytest(folder / "plain", PYTHONPATH=str(student)) == 0


def with_pytest(folder: Path, jobs: int, sample: int) -> dict[str, bool]:
    students = sorted((folder / "class").iterdir())[:sample]
    with ThreadPoolExecutor(jobs) as threads:
        passes = threads.map(lambda student: passes_pytest(folder, student), students)
        return {student.name: passed for student, passed in zip(students, passes, strict=True)}


def timed(label: str, run: Callable[[], dict[str, bool]], right: dict[str, bool]) -> list[float]:
    """Wall-clock and CPU seconds for each submission."""
    began, spent = perf_counter(), sum(os.times()[:4])
    passed = run()
    seconds, cpu, size = perf_counter() - began, sum(os.times()[:4]) - spent, len(passed)
    if not passed.items() <= right.items():
        raise RuntimeError(f"{label} is mistaken about who is right")
    print(f"{label}: {size:,} in {seconds:.1f} s, {cpu / size * 1e3:.0f} ms of CPU each")
    return [seconds / size, cpu / size]


@click.command(help=__doc__)
@click.option("--size", default=200, show_default=True, help="Submissions in the class.")
@click.option("--sample", default=40, show_default=True, help="How many pytest is timed on.")
@click.option("--jobs", default=os.cpu_count(), show_default=True)
def main(size: int, sample: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        right = make_class(folder, size)
        (folder / "plain").mkdir()
        (folder / "plain/test_wallet.py").write_text(SUITE)
        passes_pytest(folder, folder / "course/exercises/wallet")  # which writes the bytecode
        ours = timed("grade class", lambda: with_grade(folder, jobs), right)
        plain = timed("pytest", lambda: with_pytest(folder, jobs, sample), right)
        print(f"Throughput: {plain[0] / ours[0]:.2f} times pytest's (target: 2 or more)")
        print(f"  by CPU time: {plain[1] / ours[1]:.2f} times")


if __name__ == "__main__":
    main()
