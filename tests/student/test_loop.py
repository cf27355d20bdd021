import json
import os
import sys
import termios
from types import SimpleNamespace

import pexpect
import pytest

from grader.student.watched import WatchedExercise


@pytest.fixture(autouse=True)
def _two_exercises(course):
    course.configure("order: 1\nhints: ['Add [/red] them.', Use sum.]")
    course.visible("README.md", "Sum a list. \x1b[2J\n" + "\nMore.\n" * 30 + "\nThe end.")
    course.write("exercises/greet/exercise.yaml", "title: Greet\nfunction: greet\norder: 2")
    course.write("exercises/greet/greet.py", "def greet():\n    raise NotImplementedError")
    course.write("exercises/greet/cases.yaml", "- {name: Says hi, expect: hi}")


def states(command, **options):
    listed = json.loads(command("list", "--json", **options)[1])["exercises"]
    return [(each["name"], each["state"], each["summary"]) for each in listed]


def test_list_follows_the_files(course, command):
    assert states(command) == [("total", "new", "not started"), ("greet", "new", "not started")]
    course.visible("total.py", "def total(xs): return xs[0]")
    course.write("exercises/greet/greet.py", "def greet(): return 'hi'")
    assert states(command) == [("total", "started", "1/3 checks"), ("greet", "done", "1/1 checks")]
    said = command("list")[1]
    assert "1/2 done" in said and "Next: grade watch total" in said
    course.write("exercises/greet/cases.yaml", "- {name: Says hello, expect: hello}")
    course.visible("cases.yaml", "- {nme: x}")
    assert [state for _, state, _ in states(command)] == ["broken", "started"]


def test_list_in_a_copy_counts_only_visible_checks(course, command, tmp_path):
    course.visible("total.py", "def total(xs):\n    result = 0\n    return result")
    command("release", copy := tmp_path / "copy")
    assert states(command, cwd=copy)[0] == ("total", "new", "not started")
    (copy / "exercises/total/total.py").write_text(course.right)
    assert states(command, cwd=copy)[0] == ("total", "done", "2/2 visible")


def test_hints_come_one_at_a_time(course, command):
    assert command("hint")[1] == "Total\nHint 1 of 2  Add [/red] them.\n"
    assert command("hint", "total")[1].endswith("Hint 2 of 2  Use sum.\n")
    course.visible("total.py", course.right)
    assert command("hint", cwd=course.exercise)[1].endswith("There are no more hints.\n")
    assert command("hint")[1] == "Greet\nThis exercise has no hints.\n"


def test_the_score_comes_before_shrinking(course):
    course.only()
    course.visible(
        "properties.py",
        """
        from hypothesis import given, strategies as st

        @given(n=st.integers(0, 10**9))
        def test_one(solution, n):
            assert solution.total([n]) == n
        """,
    )
    course.visible("total.py", "def total(xs): return min(xs[0], 654321)")
    watched = WatchedExercise(course.exercise)
    try:
        assert watched.refresh() and not watched.refresh()
        assert watched.report.checks[0].detail.steps[0].call != "total([654322])"
        assert watched.shrink() and not watched.shrink()
        assert watched.report.checks[0].detail.steps[0].call == "total([654322])"
    finally:
        watched.close()


def test_a_save_is_not_graded_half_way(course, monkeypatch):
    course.visible("total.py", "")
    clock = SimpleNamespace(sleep=lambda _: course.visible("total.py", course.right))
    monkeypatch.setattr("grader.student.watched.time", clock)
    watched = WatchedExercise(course.exercise)
    watched.refresh()
    watched.close()
    assert watched.report.passed


def test_watch_needs_a_terminal(command):
    code, said = command("watch")
    assert code == 2 and "needs a terminal. To grade once: grade total" in said


def watch(course, **environment):
    return pexpect.spawn(
        sys.executable,
        ["-m", "grader", "watch"],
        cwd=course.root,
        env={**os.environ, "TERM": "xterm", **environment},
        encoding="utf-8",
    )


def test_watch_in_a_terminal(course):
    screen = watch(course)

    def see(*texts):
        for text in texts:
            screen.expect_exact(text)

    see("1. Total", "Sum a list. \\x1b[2J", "Score 0/3", "Edit exercises/total/total.py")
    screen.send("    ")
    see("The end.")
    course.visible("total.py", "def total(xs):\n    print(xs)\n    return xs[0]")
    see("6, but got 1", "Score 1/3")
    screen.send("h")
    see("Add [/red] them.")
    cases = (course.exercise / "cases.yaml").read_bytes()
    course.visible("cases.yaml", "- {nme: x}")
    see("unknown key `nme`", "Nothing was graded")
    course.visible("cases.yaml", cases)
    see("Score 1/3")
    course.visible(".draft", course.right).replace(course.exercise / "total.py")  # as editors save
    see("1/2 done", "Score 3/3", "Press n to go on")
    screen.send("n")
    see("2. Greet", "Score 0/1")
    screen.send("l")
    see("1 Total", "3/3 checks", "Greet", "not started", "Choose an exercise.")
    screen.send("\x1b[A\r")
    see("1. Total", "Score 3/3")
    screen.send("q")
    see("\x1b[?1049l")
    screen.expect(pexpect.EOF)
    assert termios.tcgetattr(screen.child_fd)[3] & termios.ECHO
    assert screen.wait() == 0


def test_watch_on_an_ascii_terminal_and_ctrl_c(course):
    screen = watch(course, PYTHONIOENCODING="ascii")
    screen.expect_exact("Run 1")
    screen.sendintr()
    screen.expect(pexpect.EOF)
    assert screen.wait() == 0
