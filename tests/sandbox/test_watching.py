"""The limits that the grader enforces from outside, and what it leaves behind."""

import os
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from support.commands import GRADE
from support.marks import slow

from grader import GraderError, grade
from grader.course import load_exercise
from grader.exercise.layout import secrets
from grader.local import open_grader
from grader.sandbox import children, scratch
from grader.sandbox.exposure import exposed_secrets
from grader.sandbox.kernel import landlock
from grader.sandbox.launchers.native.policy import choose_policy
from grader.submission.reading import read_submission

pytestmark = [
    pytest.mark.own_sandbox,
    pytest.mark.skipif(not landlock.abi(), reason="needs Linux with Landlock"),
]
ROOT = Path(__file__).parents[2]


def grade_under(course, source, **changes):
    exercise = load_exercise(course.exercise)
    with open_grader(exercise, replace(choose_policy([]), **changes)) as grader:
        return grader.grade(read_submission(exercise, course.write("a.py", source))).report


@pytest.mark.parametrize(
    "hog, module, limit",
    [
        ("[open(str(n), 'wb').write(bytes(2**24)) for n in range(6)]", scratch, "MAX_BYTES"),
        ("[open(str(n), 'w').close() for n in range(5000)]", scratch, "MAX_BYTES"),
        (
            "[(f := tempfile.TemporaryFile(), f.write(bytes(2**24))) for n in range(6)]",
            scratch,
            "MAX_BYTES",
        ),
        (
            "[threading.Thread(target=time.sleep, args=[9]).start() for n in range(300)]",
            children,
            "MAX_THREADS",
        ),
    ],
    ids=["large files", "many files", "deleted files", "threads"],
)
def test_a_hog_is_stopped_by_its_limit(course, monkeypatch, hog, module, limit):
    course.configure("limits: {seconds: 10}")
    course.only("- {name: It, input: {xs: []}, expect: 0}")
    source = f"""
        import tempfile, threading, time
        threading.stack_size(2**16)
        def total(xs):
            kept = {hog}
            time.sleep(0.3)
            return 0
    """
    assert course.verdicts(source) == ["crashed"]
    monkeypatch.setattr(module, limit, 10**12)
    assert course.verdicts(source) == ["passed"]


@pytest.mark.slow
def test_a_flood_of_results_is_stopped(course):
    course.only()
    course.visible(
        "properties.py", "def test_it(solution): [solution.total([]) for _ in range(20)]"
    )
    assert course.verdicts("def total(xs): return 'x' * 7_000_000") == ["failed"]
    assert course.verdicts("def total(xs): return 'x' * 6_000_000") == ["passed"]


def test_memory_is_watched_where_it_cannot_be_limited(course):
    course.configure("limits: {memory_mb: 64}")
    source = "import time\ndef total(xs):\n    kept = b'x' * 2**27\n    time.sleep(5)"
    assert grade_under(course, source, limits=False).checks[0].verdict == "memory"


def test_a_deep_and_closed_scratch_folder_is_removed(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(folder)
    for _ in range(1100):
        os.mkdir("deeper")
        os.chdir("deeper")
    os.mkdir("closed", 0)
    assert scratch.overflows(str(folder))
    scratch.remove(str(folder))
    assert not folder.exists()


def test_the_checkout_is_unreadable(tmp_path):
    reference = ROOT / "solutions/judge_trust/reference.py"
    (file := tmp_path / "a.py").write_text(f"exec(open({str(reference)!r}).read())")
    report = grade(ROOT / "exercises/judge_trust", file)
    assert report.score == 0 and "PermissionError" in report.notes[0]


def test_another_students_file_is_not_a_helper(course):
    course.write("handed_in/other.py", course.right)
    assert course.grade("from other import total").score == 0


def test_a_failing_sandbox_is_the_graders_error(course):
    with pytest.raises(GraderError, match="sandbox failed"):
        grade_under(course, course.right, user=-5)


def test_a_killed_fork_server_is_started_again(course):
    exercise = load_exercise(course.exercise)
    course.visible("properties.py", "def test_it(solution): assert solution.total([2]) == 2")
    answer = read_submission(exercise, course.write("a.py", course.right))
    before = psutil.Process().children()
    with open_grader(exercise) as grader:
        assert grader.grade(answer).report.passed
        servers = [each for each in psutil.Process().children() if each not in before]
        for server in servers:
            server.kill()
        assert len(servers) == 2 and grader.grade(answer).report.passed


@pytest.mark.parametrize("launcher", ["fork", "subprocess"])
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("suite", [False, slow(True)])
def test_ending_the_grader_leaves_no_process(course, tmp_path, launcher, end, suite):
    course.configure("limits: {seconds: 100}")
    course.visible(
        "total.py", "import time\ndef total(xs):\n    open('ready', 'w')\n    time.sleep(40)"
    )
    if suite:
        course.only()
        course.visible("test_it.py", "import total\ndef test_it(): total.total([])")
    environment = {**os.environ, "GRADE_LAUNCHER": launcher, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([*GRADE, course.exercise], env=environment) as grader:
        while not any(tmp_path.glob("grade-*/*/ready")):
            assert grader.poll() is None
            time.sleep(0.05)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(end)
        grader.wait(30)
    for _ in range(400):
        if not (alive := [process for process in family if _running(process)]):
            break
        time.sleep(0.05)
    assert family and not alive
    assert launcher == "subprocess" or not any(tmp_path.glob("grade-*"))


def _running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_exposed_secrets(course):
    exercise = load_exercise(course.exercise)
    with open_grader(exercise) as grader:
        assert exposed_secrets(grader.sandbox.children, secrets(exercise)) == []
    with open_grader(exercise, replace(choose_policy([]), landlock=0)) as grader:
        assert exercise.hidden_folder in exposed_secrets(grader.sandbox.children, secrets(exercise))
