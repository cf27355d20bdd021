"""A notebook as the stub, the reference, an accepted answer and a mistake."""

import json
import zipfile

import pytest
from cells import code, markdown, notebook, printed

GIVEN = markdown("# Total"), "%matplotlib inline\nEXAMPLE = [1, 2]"
STUB = "def total(xs):\n    ..."
RIGHT = "def total(xs):\n    return sum(xs, 0)"
SHORT = '"""The first number is lost."""\ndef total(xs):\n    return sum(xs[1:])'
TRY_OUT = code("total([40, 2])", printed("the answer is 42"))


@pytest.fixture(autouse=True)
def _notebooks(course):
    (course.exercise / "total.py").unlink()
    course.configure("process: submission")
    kept = code("print('hello')", printed("a greeting"), tags=["keep_output"])
    course.visible("total.ipynb", notebook(*GIVEN, STUB, TRY_OUT, kept, widgets={"is": "42"}))
    course.write("solutions/total/reference.ipynb", notebook(*GIVEN, RIGHT, TRY_OUT))
    course.write("solutions/total/accepted/builtin.ipynb", notebook("total = sum"))
    course.write("solutions/total/mistakes/short.ipynb", notebook(*GIVEN, SHORT))


def test_verify_uses_them_all_and_mutates_only_answers(command):
    status, said = command("verify", "total", "--json")
    [found] = json.loads(said)["exercises"]
    assert (status, found["problems"], found["warnings"]) == (0, [], [])
    assert found["reference"]["file"] == "solutions/total/reference.ipynb"
    assert found["stub"]["file"] == "exercises/total/total.ipynb"
    assert [each["score"] for each in (found["stub"], *found["accepted"])] == [0, 3]
    assert [mistake["name"] for mistake in found["mistakes"]] == ["short"]
    assert found["mutants"]["total"] == found["mutants"]["caught"] > 0


def test_a_surviving_mutant_is_shown_in_its_cell(course, command):
    loose = "def total(xs):\n    return sum(xs[:50])"
    course.write("solutions/total/reference.ipynb", notebook(*GIVEN, loose))
    assert "reference.ipynb, cell 3, line 2" in command("verify", "total")[1]


def test_a_student_gets_no_outputs_and_can_work_reset_and_compare(command, tmp_path):
    copy = tmp_path / "copy"
    assert command("release", copy, "--self-study")[0] == 0
    own = copy / "exercises/total/total.ipynb"
    handed_out = own.read_text()
    assert "42" not in handed_out and "a greeting" in handed_out
    own.write_text(json.dumps(json.loads(handed_out)))  # only saved again
    assert "not started" in command("list", cwd=copy)[1]
    own.write_bytes(notebook(SHORT))
    assert "The first number is lost." in command("total", cwd=copy)[1]
    own.write_bytes(notebook("total = sum"))
    assert "return sum(xs, 0)" in command("solution", "total", cwd=copy)[1]
    assert "total.ipynb is the stub again" in command("reset", "total", cwd=copy)[1]
    assert own.read_text() == handed_out and not own.with_suffix(".py").exists()


def test_release_refuses_a_copy_of_the_reference_with_other_outputs(course, command, tmp_path):
    course.visible("draft.ipynb", notebook(*GIVEN, RIGHT, "total([40, 2])"))
    status, said = command("release", tmp_path / "copy")
    assert status == 2 and "is a copy of solutions/total/reference.ipynb" in said


def test_gradescope_gets_the_reference(course, command):
    assert command("gradescope", "total")[0] == 0
    names = zipfile.ZipFile(course.root / "total-autograder.zip").namelist()
    assert "course/solutions/total/reference.ipynb" in names


def test_the_stubs_examples_are_checks(course):
    course.only()
    course.configure("doctests: true")
    course.visible(
        "total.ipynb", notebook('def total(xs):\n    """\n    >>> total([2])\n    2\n    """')
    )
    assert course.verdicts(RIGHT) == ["passed"]


def test_no_notebook_is_released_with_its_outputs(course, command, tmp_path):
    course.visible("draft.ipynb", notebook(TRY_OUT))
    assert command("release", str(tmp_path / "copy"))[0] == 0
    released = (tmp_path / "copy/exercises/total/draft.ipynb").read_text()
    assert "total([40, 2])" in released
    assert "the answer is 42" not in released
