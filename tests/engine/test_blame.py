"""A fault of the exercise or the machine is never a student's zero."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from grader import ExerciseError, GraderError
from grader.course import load_exercise
from grader.local import open_grader
from grader.sandbox import scratch
from grader.sandbox.kernel import seccomp
from grader.submission import Submission

ONE_CASE = "- {name: It, input: {xs: [1, 2]}, expect: 3}"
NAPPING = "import time\ndef total(xs):\n    open('napping', 'w')\n    time.sleep(0.4)\n    return 3"
SUITE = "from total import total\ndef test_it(): assert total([1]) == 1"
on_linux = pytest.mark.skipif(not seccomp.available(), reason="needs Linux with seccomp")


def grading(course, source):
    with open_grader(load_exercise(course.exercise)) as grader:
        return grader.grade(Submission("a.py", source.encode()))


def kept_verdicts(graded):
    """Apart from that of loading the file."""
    return [record.outcome.verdict for record in graded.new_records.values()][1:]


@contextmanager
def signalling(number, times):
    """Send a signal to the first few children that take a nap."""
    done, hit = threading.Event(), set()

    def send():
        while len(hit) < times and not done.wait(0.02):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if process.pid not in hit and Path(process.cwd(), "napping").exists():
                        hit.add(process.pid)
                        process.send_signal(number)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield hit
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize(
    "file, text, said",
    [
        ("conftest.py", "import absent", "conftest.py, line 1: ModuleNotFoundError"),
        ("conftest.py", "def broken(:", "conftest.py, line 1: SyntaxError"),
        ("conftest.py", "raise SystemExit(0)", "SystemExit"),
        ("conftest.py", "def pytest_collection_modifyitems(): 1 / 0", "ZeroDivisionError"),
        ("conftest.py", "def pytest_configure(absent): pass", "absent"),
        ("conftest.py", "pytest_plugins = ['absent']", "absent"),
        ("test_more.py", "import absent", "test_more.py, line 1: ModuleNotFoundError"),
        ("test_more.py", "import pytest; pytest.importorskip('absent')", "absent"),
        ("test_more.py", "import pytest; pytest.exit('enough')", "enough"),
        ("properties.py", "raise KeyboardInterrupt", "properties.py, line 1: KeyboardInterrupt"),
    ],
)
def test_checks_that_cannot_be_collected(course, file, text, said):
    course.reference()
    course.hidden("test_it.py", SUITE)
    course.hidden(file, text)
    with pytest.raises(ExerciseError, match=said):
        course.grade(course.right)


@pytest.mark.parametrize(
    "reference, body",
    [
        ("def total(xs): return xs[0] + sum(xs[1:])", "solution.total([]) == reference.total([])"),
        ("def total(xs):\n    while not xs: pass", "reference.total([]) == solution.total([])"),
        ("def total(xs): return sum(xs)", "solution.total([]) == misspelt"),
    ],
    ids=["the reference raises", "the reference loops", "a slip after the first call"],
)
def test_a_property_that_the_reference_fails_too(course, reference, body):
    course.only()
    course.configure("limits: {seconds: 0.1}")
    course.reference(reference)
    course.hidden("properties.py", f"def test_it(solution, reference): assert {body}")
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        course.grade(course.right)


def test_a_value_on_which_the_reference_raises_is_the_students(course):
    course.only()
    course.reference()
    body = "assert reference.total([solution.total([1]), 1]) == 2"
    course.hidden("properties.py", f"def test_it(solution, reference): {body}")
    assert course.verdicts("def total(xs): return 'one'") == ["failed"]


@on_linux
def test_a_child_that_is_killed_is_tried_again(course):
    course.only(ONE_CASE)
    with signalling(signal.SIGKILL, times=1) as hit:
        assert course.verdicts(NAPPING) == ["passed"]
    assert hit
    with signalling(signal.SIGKILL, times=9), pytest.raises(GraderError, match="from outside"):
        course.grade(NAPPING)


@on_linux
def test_a_child_that_kills_itself_has_crashed(course):
    course.only(ONE_CASE)
    assert course.verdicts("import os\ndef total(xs): os.kill(os.getpid(), 9)") == ["crashed"]


@on_linux
def test_a_stopped_child_is_set_going_again(course):
    course.only(ONE_CASE)
    with signalling(signal.SIGSTOP, times=9) as hit:
        assert course.verdicts(NAPPING) == ["passed"]
    assert len(hit) == 1


@pytest.mark.slow
@on_linux
@pytest.mark.own_sandbox
def test_waiting_for_a_core_is_not_the_students_time(course):
    course.only(ONE_CASE)
    course.configure("limits: {seconds: 0.3}")  # so it may sleep for 1.9 s
    source = "import time\ndef total(xs):\n    while time.process_time() < 0.25: pass\n    return 3"
    cores = os.sched_getaffinity(0)
    with open_grader(load_exercise(course.exercise)) as grader:
        os.sched_setaffinity(0, [min(cores)])  # which every process that we start inherits
        grader.grade(Submission("a.py", course.right.encode()))
        spin = [sys.executable, "-S", "-c", "while True: pass"]
        hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(10)]
        try:
            assert grader.grade(Submission("a.py", source.encode())).report.passed
        finally:
            os.sched_setaffinity(0, cores)
            for hog in hogs:
                hog.kill()
                hog.wait()


@pytest.mark.parametrize(
    "body, verdict, kept",
    [
        ("while True: pass", "timeout", ["timeout", "timeout"]),  # the outcome, and with its line
        ("time.sleep(9)", "timeout", []),
        ("os.kill(os.getpid(), 15)", "crashed", []),
        ("raise OSError(28, 'No space left on device')", "error", []),
    ],
)
def test_what_the_machine_may_have_caused_is_not_kept(course, body, verdict, kept):
    course.only(ONE_CASE)
    course.configure("limits: {seconds: 0.05}")
    graded = grading(course, f"import os, time\ndef total(xs):\n    {body}")
    assert (graded.report.checks[0].verdict, kept_verdicts(graded)) == (verdict, kept)


def test_a_failure_on_a_full_disk_is_the_machines(course, monkeypatch):
    monkeypatch.setattr(scratch.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert course.grade(course.right).passed
    with pytest.raises(GraderError, match="disk for temporary files is full"):
        course.grade("def total(xs): return 0")


@on_linux
@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize("form", ["str", "Path"])
def test_a_path_that_no_answer_could_open(course, with_reference, form):
    right = "def total(path): return int(open(path).read())"
    course.only()
    course.visible(
        "properties.py",
        f"""
        import tempfile
        from pathlib import Path

        def test_it(solution):
            path = Path(tempfile.mkdtemp(), "n.txt")
            path.write_text("3")
            assert solution.total({form}(path)) == 3
        """,
    )
    if with_reference:
        course.reference(right)
    with pytest.raises(ExerciseError, match="can't be graded"):
        course.grade(right)
    if not with_reference:
        assert course.verdicts("def total(path): return 0") == ["failed"]


def test_a_provided_object_whose_private_attributes_a_right_answer_needs(course):
    right = "def total(coin): return coin._cents"
    course.only()
    course.reference(right)
    course.visible("provided.py", "class Coin:\n    def __init__(self): self._cents = 5")
    check = "def test_it(solution): assert solution.total(Coin()) == 5"
    course.visible("properties.py", f"from provided import Coin\n{check}")
    with pytest.raises(ExerciseError, match="list that class under `classes`"):
        course.grade(right)
    course.configure("classes: Coin")
    assert course.verdicts(right) == ["passed"]
