"""20 checks on a file that imports pandas, against one import: python -m benchmarks.libraries"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.baseline import GRADE, race
from grader.storage import write_files

CHECKS, TARGET = 20, 1.5
ANSWER = """\
import pandas as pd

def spread(values):
    series = pd.Series(values)
    return int(series.max() - series.min())
"""


def main() -> None:
    cases = (
        f"- {{name: Case {n}, input: {{values: [0, {n}]}}, expect: {n}}}\n" for n in range(CHECKS)
    )
    files = {
        "exercises/spread/exercise.yaml": "title: Spread\nfunction: spread\n",
        "exercises/spread/cases.yaml": "".join(cases),
        "exercises/spread/spread.py": ANSWER,
    }
    with tempfile.TemporaryDirectory() as folder:
        write_files({name: text.encode() for name, text in files.items()}, Path(folder))
        environment = os.environ | {"GRADE_CACHE": str(Path(folder, "cache"))}
        run = partial(subprocess.run, cwd=folder, env=environment, check=True, capture_output=True)
        commands = [sys.executable, "exercises/spread/spread.py"], [GRADE, "spread"]
        plain, graded = race([partial(run, command) for command in commands], rounds=7)
    print(f"checks: {graded:.2f} s / {plain:.2f} s = {graded / plain:.2f} (target {TARGET})")


if __name__ == "__main__":
    main()
