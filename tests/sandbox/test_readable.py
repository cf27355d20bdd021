"""A library that confined code can't read is the machine's fault, and never a zero."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from grader.course import load_exercise
from grader.engine.grader import Grader
from grader.errors import MachineError
from grader.local import open_grader, open_sandbox, policy_for
from grader.sandbox.kernel import landlock
from grader.sandbox.launchers import Sandbox
from grader.sandbox.readable import sample_files
from grader.submission.reading import read_submission

pytestmark = [
    pytest.mark.own_sandbox,
    pytest.mark.skipif(not landlock.abi(), reason="needs Linux with Landlock"),
]

ANSWER = "from adding import add_up\ndef total(xs): return add_up(xs)"
PROPERTY = "def test_empty(solution):\n    assert solution.total([]) == 0\n"


@pytest.fixture
def packages(tmp_path, monkeypatch):
    folder = tmp_path / "environment/site-packages"
    (folder / "adding").mkdir(parents=True)
    (folder / "adding/__init__.py").write_text("add_up = sum")
    monkeypatch.syspath_prepend(folder)
    return folder


def score(course, policy=None):
    exercise = load_exercise(course.exercise)
    with open_grader(exercise, policy) as grader:
        submission = read_submission(exercise, course.write("in/answer.py", ANSWER))
        return grader.grade(submission).report.score


def without(folder, course, listable=()):
    policy = policy_for(load_exercise(course.exercise))
    readable = [path for path in policy.readable if Path(path) != folder]
    return replace(policy, readable=readable, listable=[*policy.listable, *map(str, listable)])


def test_a_library_that_is_readable_is_used(course, packages):
    assert score(course) == 3


@pytest.mark.parametrize("can_be_listed", [False, True])
def test_a_grant_that_the_kernel_ignores(course, packages, can_be_listed):
    with pytest.raises(MachineError, match=f"machine: Confined code can't read {packages}.*/mnt/c"):
        score(course, without(packages, course, [packages] * can_be_listed))


def test_a_package_that_is_a_link_out_of_the_grant(course, packages, tmp_path):
    (packages / "adding").rename(tmp_path / "elsewhere")
    (packages / "adding").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(MachineError, match=f"can't read {packages}/adding"):
        score(course)


def test_a_checker_proves_its_libraries_too(course, packages):
    course.visible("properties.py", PROPERTY)
    exercise = load_exercise(course.exercise)
    sound, broken = open_sandbox(policy_for(exercise)), open_sandbox(without(packages, course))
    grader = Grader(exercise, Sandbox(sound.children, broken.checkers))
    submission = read_submission(exercise, course.write("in/answer.py", course.right))
    failure = pytest.raises(MachineError, match=f"^Confined code can't read {packages}")
    with closing(sound), closing(broken), closing(grader), failure:
        grader.grade(submission)


def test_a_sample_is_a_real_file_of_the_folder(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "full/deep").mkdir(parents=True)
    (tmp_path / "full/deep/file").touch()
    (tmp_path / "full/link").symlink_to(__file__)
    folders = [str(tmp_path / name) for name in ("empty", "full", "absent")]
    assert sample_files(folders) == [str(tmp_path / "full/deep/file")]
