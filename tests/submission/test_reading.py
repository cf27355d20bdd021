"""A submission is the same whether it is named, in a folder or a zip, or in a class."""

import shutil

import pytest

from grader import UsageError, grade
from grader.course import load_exercise
from grader.submission.archives import open_download
from grader.submission.reading import read_submission
from grader.submission.uploads import from_files

ADD = "def total(xs): return sum(xs)"


@pytest.mark.parametrize(
    "name, source, others",
    [
        ("total.py", "from adding import total", {"adding.py": ADD}),
        ("total (1).py", "from adding import total", {"adding.py": ADD}),
        ("Total.py", "from adding import total", {"adding-1.py": ADD}),
        ("total.py", "from sums.adding import total", {"sums/adding.py": ADD}),
        ("work.py", "from adding import total", {"adding/__init__.py": ADD}),
        (
            "total.py",
            "import importlib\nm = 'add'\ntotal = importlib.import_module(m).total",
            {"add.py": ADD},
        ),
    ],
)
def test_helpers_come_along_by_every_way(course, tmp_path, name, source, others):
    for other, text in others.items():
        course.write(f"ada/{other}", text)
    file, exercise = course.write(f"ada/{name}", source), load_exercise(course.exercise)
    archive = shutil.make_archive(tmp_path / "ada", "zip", file.parent)
    with open_download(file.parent) as files:
        _, in_class = from_files(exercise, files, rename=True)
    alone = [read_submission(exercise, path) for path in (file, file.parent, archive)]
    assert {submission.key for submission in alone} == {in_class.key}
    assert grade(course.exercise, file).passed


def test_a_module_that_the_exercise_ships_is_there_by_every_way(course):
    course.visible("adding.py", ADD)
    course.visible("total.py", "from adding import total")
    assert grade(course.exercise).passed
    assert course.grade("from adding import total").passed


def test_a_module_that_is_only_mentioned_is_no_part_of_it(course):
    course.configure("forbid: sorted")
    course.visible("strategies.py", "sorted([])")
    course.visible("total.py", f"# I tried two strategies.\n{ADD}")
    assert grade(course.exercise).passed


def test_the_courses_secrets_are_no_helpers(course):
    course.reference()
    file = course.write("total.py", "from solutions.total.reference import total")
    assert grade(course.exercise, file).score == 0


def test_a_folder_with_two_answers_is_refused(course):
    course.write("ada/one.py", ADD)
    course.write("ada/two.py", f"{ADD} + 1")
    with pytest.raises(UsageError, match=r"could be the answer: one\.py, two\.py"):
        grade(course.exercise, course.root / "ada")
