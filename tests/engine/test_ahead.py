"""Running one file's last checks on a second core changes nothing in its report."""

import pytest
from support.marks import first_is_quick

from grader.course import load_exercise
from grader.engine.ahead import RunAhead
from grader.engine.scoring import ScoreOptions
from grader.local import grade_file

TESTS = """
import pytest
from total import total

@pytest.mark.parametrize("last", range(6))
def test_sum(last):
    assert total([1, last]) == 1 + last
"""
ANSWERS = {
    "right": "def total(xs): return sum(xs)",
    "wrong in the middle": "def total(xs): return sum(xs) + (3 in xs)",
    "keeps a tally": "seen = []\ndef total(xs):\n seen.extend(xs)\n return sum(seen)",
    "ends at the last": "import os\ndef total(xs): return os._exit(0) if 5 in xs else sum(xs)",
}


@pytest.mark.parametrize("name", first_is_quick(ANSWERS))
def test_the_report_is_the_same(course, monkeypatch, name):
    course.visible("test_sums.py", TESTS)
    course.hidden("test_more.py", TESTS)
    exercise, file = load_exercise(course.exercise), course.write("in/answer.py", ANSWERS[name])
    taken, take = [], RunAhead.take
    monkeypatch.setattr(RunAhead, "take", lambda *args: taken.append(take(*args)) or taken[-1])
    on_two = grade_file(exercise, file, True, scoring=ScoreOptions(on_two_cores=True))
    assert on_two == grade_file(exercise, file, True)
    is_apart = {"landlock", "seccomp"} <= {*on_two.protections}
    assert any(taken) == (is_apart and name != "ends at the last")
