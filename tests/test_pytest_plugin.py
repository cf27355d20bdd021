import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest(course):
    def run(*args, cwd=course.root):
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "grader.pytest_plugin", "-rA", *args],
            cwd=cwd,
            env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
        )

    return run


def test_each_check_is_a_test_and_hidden_stays_hidden(course, run_pytest):
    course.visible("total.py", "def total(xs):\n    return xs[0]\n")
    course.visible("rubric.py", "import grader\n@grader.check(criterion='c')\ndef test_a(): ...")
    result = run_pytest("exercises/total")
    assert result.returncode == 1 and "2 failed, 1 passed, 1 skipped" in result.stdout
    assert "PASSED exercises/total/exercise.yaml::One number" in result.stdout
    assert "total([1, 2, 3])" in result.stdout and "77001" not in result.stdout
    assert "77001" in run_pytest("--grade-reveal").stdout


def test_one_check_of_another_file(course, run_pytest):
    course.only("- {name: 'xs[0]', input: {xs: [1]}, expect: 1}\n" * 2)
    course.write("mine.py", course.right)
    result = run_pytest("exercises/total/exercise.yaml::xs(0) (2)", "--grade-file=mine.py")
    assert result.returncode == 0 and "1 passed" in result.stdout


def test_a_students_copy_says_that_hidden_checks_remain(course, run_pytest):
    course.hidden("cases.yaml", "")
    course.visible(".release.json", '{"hidden": 4}')
    assert "4 more are run when you hand in" in run_pytest().stdout


def test_a_broken_exercise_is_a_collection_error(course, run_pytest):
    course.configure("functoin: x")
    result = run_pytest()
    assert result.returncode == 2 and "Did you mean `function`?" in result.stdout


@pytest.mark.parametrize(
    "args",
    [
        "--doctest-modules",
        "exercises/total",
        "exercises/total/tests",
        "hidden_tests/total solutions/total",
        "exercises/total/tests/test_own.py",
        "exercises/total/tests/test_own.py --confcutdir=exercises/total/tests/deeper",
    ],
)
def test_pytest_imports_nothing_of_the_course(course, run_pytest, tmp_path, args):
    trace = f"open({str(tmp_path / 'imported')!r}, 'w').close()\n"
    course.visible("total.py", trace + course.right)
    for name in ("conftest.py", "__init__.py", "tests/conftest.py", "tests/test_own.py"):
        for folder in ("exercises", "hidden_tests", "solutions"):
            course.write(f"{folder}/total/{name}", trace)
    course.visible("tests/deeper/empty.txt", "")
    result = run_pytest(*args.split())
    assert "collected" in result.stdout and "INTERNALERROR" not in result.stdout
    assert not (tmp_path / "imported").exists()


def test_a_suite_runs_once_through_the_engine(course, run_pytest):
    course.only()
    course.visible("total.py", "import os\ndef total(xs):\n    return os.getpid()\n")
    course.visible(
        "test_apart.py",
        "import os, total\ndef test_apart():\n    assert total.total([]) != os.getpid()\n",
    )
    result = run_pytest(cwd=course.exercise)
    assert result.returncode == 0 and "1 passed" in result.stdout


def test_other_projects_are_undisturbed(course, run_pytest):
    course.write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef one(): return 1")
    course.write(
        "tests/test_light.py",
        """
        import sys

        def test_light(one):
            assert not {"grader.engine", "hypothesis", "msgspec", "rich", "yaml"} & {*sys.modules}
        """,
    )
    assert run_pytest("tests").returncode == 0
