"""From a save to its score on the watch screen, against plain pytest: python -m benchmarks.watch"""

import os
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pexpect

from benchmarks.baseline import GRADE, Baseline, copy_exercise, race
from grader.storage import write_whole


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        course, copy = Path(name, "course"), Path(name, "copy")
        os.environ.update(GRADE_CACHE=str(Path(name, "cache")), TERM="xterm")
        exercise = copy_exercise(course)
        subprocess.run([GRADE, "release", copy], cwd=course, check=True, capture_output=True)
        reference = course / "solutions/judge_trust/reference.py"
        mistake = course / "solutions/judge_trust/mistakes/tie_counts_as_match.py"

        whole = Baseline(exercise, Path(name, "whole"))
        compare("instructor's course, all checks", course, reference, whole)
        # The copy has fewer checks, so it is set against pytest with only those.
        for path in (course / "hidden_tests/judge_trust").glob("*"):
            path.unlink()
        visible = Baseline(exercise, Path(name, "visible"))
        compare("students' copy, visible checks", copy, reference, visible)
        compare("students' copy, visible checks, wrong answer", copy, mistake, visible)


def compare(label: str, course: Path, answer: Path, baseline: Baseline) -> None:
    stub, runs = course / "exercises/judge_trust/judge_trust.py", count(2)
    screen = pexpect.spawn(GRADE, ["watch", "judge_trust"], cwd=course, dimensions=(40, 100))
    screen.expect_exact("Run 1")

    def save() -> None:
        run = next(runs)  # each save differs, so that none is passed over
        # In one step: a half-written file could be graded too, and then be taken for this run.
        write_whole(stub, answer.read_bytes() + b"\n# save %d\n" % run)
        screen.expect_exact(f"Run {run}")

    try:
        save()
        plain, watched = race([lambda: baseline.run(answer), save])
    finally:
        screen.send("q")
        screen.expect(pexpect.EOF)
    print(f"{label}: {watched:.3f} s / {plain:.2f} s = {watched / plain:.3f} (target 0.25)")


if __name__ == "__main__":
    main()
