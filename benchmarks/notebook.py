"""`grade` on a notebook with twenty checks, against a plain run of its cells."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import click

from grader.storage import write_files

ROWS, SHOPS = 400_000, 8
CELLS = [
    "import matplotlib.pyplot as plt\nimport pandas as pd",
    'sales = pd.read_csv("sales.csv")\ntotals = sales.groupby("shop")["amount"].sum()',
    *(f"total_{shop} = int(totals[{shop}])" for shop in range(SHOPS)),
    "def share(shop):\n    return totals[shop] / totals.sum()",
    'totals.plot.bar(title="Sales")\nplt.show()',
    'plt.hist(sales["amount"], bins=8)\nplt.show()',
]
MISTAKE = ".sum()", ".max()"
PROPERTIES = """
def test_bars(figures):
    assert figures()[0].axes[0].bars[0].y == {totals}

def test_histogram(figures):
    assert sum(figures()[1].axes[0].bars[0].y) == {rows}
"""


def write_course(root: Path) -> None:
    """Shop n sells n + 1 in each of its rows."""
    totals = [(shop + 1) * ROWS // SHOPS for shop in range(SHOPS)]
    cases: list[dict[str, object]] = []
    for shop, total in enumerate(totals):
        cases.append({"variable": f"total_{shop}", "expect": total})
        cases.append({"input": {"shop": shop}, "expect": total / sum(totals)})
    cases += [{"doctest": f">>> {code}\nTrue"} for code in ("total_1 > 9", "len(totals) == 8")]
    rows = (f"{row % SHOPS},{row % SHOPS + 1}\n" for row in range(ROWS))
    settings = "title: Sales\nfunction: share\ndata: sales.csv\nprocess: submission\n"
    files = {
        "exercise.yaml": settings,
        "cases.yaml": json.dumps([{"name": f"Case {n}", **case} for n, case in enumerate(cases)]),
        "properties.py": PROPERTIES.format(totals=totals, rows=ROWS),
        "sales.csv": "shop,amount\n" + "".join(rows),
        "sales.ipynb": notebook(["def share(shop): ..."]),
        "cells.py": "\n".join(CELLS),
    }
    write_files({name: text.encode() for name, text in files.items()}, root / "exercises/sales")


def notebook(cells: list[str]) -> str:
    saved = [{"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": saved})


def timed(arguments: list[str], folder: Path, cache: Path, status: int = 0) -> float:
    environment = os.environ | {"MPLBACKEND": "agg", "GRADE_CACHE": str(cache)}
    began = perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode != status:
        raise RuntimeError(f"{arguments} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return perf_counter() - began


def one_round(root: Path, number: int) -> list[float]:
    """Each answer is new, so that no outcome is reused."""
    folder, cache = root / "exercises/sales", root / "cache"
    right = [*CELLS, f"# round {number}"]
    (root / "right.ipynb").write_text(notebook(right))
    (root / "wrong.ipynb").write_text(notebook([cell.replace(*MISTAKE) for cell in right]))
    grade = ["-m", "grader", "sales"]
    return [
        timed(["cells.py"], folder, cache),
        timed([*grade, "right.ipynb"], root, cache),
        timed([*grade, "wrong.ipynb"], root, cache, status=1),
        timed([*grade, "right.ipynb"], root, root / f"empty-{number}"),
    ]


@click.command(help=__doc__)
@click.option("--rounds", default=5, show_default=True)
def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_course(Path(scratch))
        _, *timings = [one_round(Path(scratch), number) for number in range(rounds + 1)]
    plain, *gradings = map(median, zip(*timings, strict=True))
    print(f"A plain run: {plain:.2f} s, so the target is {1.5 * plain + 1:.2f} s")
    labels = "A right answer", "A wrong answer", "A right answer, with an empty cache"
    for label, seconds in zip(labels, gradings, strict=True):
        print(f"{label}: {seconds:.2f} s, {seconds / plain:.2f} times a plain run")


if __name__ == "__main__":
    main()
