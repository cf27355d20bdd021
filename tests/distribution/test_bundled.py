"""The build's record of the bundled course. `.ci/run` holds the real one to a fresh release."""

import json
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import pytest

from grader.distribution.release import students_copy

pytest.importorskip("hatchling")
build = SimpleNamespace(**run_path(str(Path(__file__).parents[2] / "packaging/hatch_build.py")))


def keep(course, record):
    course.write(build.RECORD, json.dumps(record))


def test_the_record_gives_the_students_copy(course, tmp_path):
    course.reference()
    course.visible("README.md", "Add them up.")
    keep(course, build.release(course.root))
    course.visible("README.md", "Add up the numbers.")
    wheel = tmp_path / "wheel"
    build.write_course(course.root, build.kept_record(course.root), wheel)
    paths = filter(Path.is_file, wheel.rglob("*"))
    written = {path.relative_to(wheel).as_posix(): path.read_bytes() for path in paths}
    assert written == students_copy(course.root)


@pytest.mark.parametrize(
    ("name", "is_stale"),
    [
        ("exercises/total/total.py", True),
        ("exercises/total/lesson.md", True),  # a new file
        ("exercises/other/exercise.yaml", True),
        ("hidden_tests/total/cases.yaml", True),
        ("solutions/total/mistakes/zero.py", True),
        ("exercises/total/__pycache__/total.pyc", False),
        ("exercises/.DS_Store", False),
    ],
)
def test_a_change_to_the_course_ends_the_record(course, name, is_stale):
    keep(course, {"hash": build.course_hash(course.root)})
    course.write(name, course.right)
    assert (build.kept_record(course.root) is None) == is_stale
