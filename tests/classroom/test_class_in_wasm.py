"""`grade class` on a machine whose kernel can't confine."""

import pytest

from grader import grade
from grader.sandbox.launchers.native.policy import choose_policy

pytestmark = pytest.mark.slow


@pytest.fixture
def room(room, monkeypatch):
    monkeypatch.setenv("GRADE_LANDLOCK_ABI", "0")
    if choose_policy([]).user is not None:
        pytest.skip("root confines students without Landlock")
    room.environment["GRADE_LANDLOCK_ABI"] = "0"
    return room


def test_it_uses_webassembly_and_says_so(room):
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    room.hand_in(
        ada=room.RIGHT,
        bob=room.FIRST_ONLY,
        cyd="import numpy\ndef total(xs): return int(numpy.sum(xs))",
        dee=f"def total(xs): return open({str(hidden)!r}) and sum(xs)",
    )
    assert "it runs in WebAssembly" in room.grade()
    assert room.grades() == {"ada": "4", "bob": "2", "cyd": "", "dee": "0"}
    assert room.grades("status")["cyd"] == "needs_review"
    assert "`numpy`" in room.grades("note")["cyd"]


def test_an_exercise_that_needs_numpy_is_refused(room):
    reference = "import numpy\ndef total(xs): return int(numpy.sum(xs))"
    room.write("course/solutions/total/reference.py", reference)
    room.hand_in(ada=room.RIGHT)
    assert "WSL2" in room.grade(code=3)
    assert not (room.out / "grades.csv").exists()


def test_one_students_file_is_confined_as_the_class_is(room, monkeypatch):
    exercise = room.root / "course/exercises/total"
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    source = f"def total(xs): return open({str(hidden)!r}) and sum(xs)"
    room.write("ada/total.py", source)
    room.write("course/solutions/total/accepted/own.py", source)
    assert grade(exercise, room.root / "ada/total.py").score == 0
    assert grade(exercise, room.root / "course/solutions/total/accepted/own.py").passed
    monkeypatch.setenv("GRADE_LAUNCHER", "native")
    assert grade(exercise, room.root / "ada/total.py").passed
