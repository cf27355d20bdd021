import json
import os
import sys
import termios
from types import SimpleNamespace

import pexpect
import pytest

from grader.report import CheckResult, Report
from grader.report.widgets import plain_text
from grader.student.progress import standing_after
from grader.student.screen import draw_status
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
    said = command("list", cwd=copy)[1]
    assert "✓" not in said and "done" not in said and "1/2 pass visible checks" in said
    assert "The visible checks pass" in said and "Next: grade watch greet" in said
    (copy / "exercises/greet/greet.py").write_text("def greet(): return 'hi'")
    assert "?✓ 1/2 done, 1 not marked" in command("list", cwd=copy)[1]
    listed = json.loads(command("list", "--json", cwd=copy)[1])["exercises"]
    assert [each["marked"] for each in listed] == [False, True]


def test_work_that_is_left_to_a_person_is_not_ticked():
    essay = CheckResult("Essay", "rubric", hidden=False, verdict="pending", score=0, max_score=0)
    report = Report(exercise="essay", score=0, max_score=0, passed=True, checks=[essay])
    assert not standing_after(report).marked


def test_watch_gives_no_tick_or_score_while_hidden_checks_remain():
    form = CheckResult("Form", "property", hidden=False, verdict="passed", score=0, max_score=0)
    report = Report(
        exercise="quiz", score=0, max_score=0, passed=True, hidden_remaining=3, checks=[form]
    )
    said = plain_text(*draw_status(report, runs=1, is_last=False))
    assert "✓" not in said and "Score" not in said
    assert "Not marked yet" in said and "Press n to go on" in said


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


def test_watch_shows_the_lesson_before_the_task(course):
    long = "\nLine.\n" * 12
    course.visible("lesson.md", f"Why add? \x1b[2J\n{long}\nFoot.\n\n[Sums](sums.figure.yaml)")
    predict = "{question: '1 + 1?', options: ['[/red]', Two], answer: 2, explanation: Count.}"
    course.visible("sums.figure.yaml", f"title: Sums\nsteps: [{{text: Seen, predict: {predict}}}]")
    screen = watch(course)

    def press(keys, *texts):
        screen.send(keys)
        for text in texts:
            screen.expect_exact(text)

    press("", "Why add? \\x1b[2J", "Lesson, 1 of 3")
    press("\r", "Foot.", "Lesson, 1 of 3")
    press("\r", "1 + 1?", "[/red]", "Predict")
    press("t", "Sum a list.")
    press("r", "1 + 1?")
    press("\r31", "Not quite.", "Count.", "Seen")
    press("\x1b[D2", "Right.")
    press("\r", "Sum a list.", "Score 0/3")
    press("n", "2. Greet", "Score 0/1")
    course.visible("sums.figure.yaml", "titel: Sums")
    press("r", "unknown key `titel`")
    course.write("exercises/greet/greet.py", "def greet(): return 'hi'")
    press("", "Score 1/1")
    press("q")
    screen.expect(pexpect.EOF)
    assert screen.wait() == 0


def test_watch_shows_the_failing_call_step_by_step(course):
    course.visible("total.py", "def total(xs):\n    first = xs[0]\n    return first\n")
    screen = watch(course)
    screen.expect_exact("Run 1")
    screen.send("s")
    screen.expect_exact("→ first = 1")
    course.visible("total.py", course.right)
    screen.expect_exact("Score 3/3")
    screen.send("s")
    screen.expect_exact("There is no failing call")
    screen.send("q")
    screen.expect(pexpect.EOF)


def test_watch_on_an_ascii_terminal_and_ctrl_c(course):
    screen = watch(course, PYTHONIOENCODING="ascii")
    screen.expect_exact("Run 1")
    assert "???" not in screen.before
    screen.sendintr()
    screen.expect(pexpect.EOF)
    assert screen.wait() == 0
