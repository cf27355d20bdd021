"""A lone learner marks their own writing, and nobody in a class can."""

import io
import json
import shutil

import pytest
from support.essays import RUBRIC

MARKS = ".self-marks.json"

pytestmark = pytest.mark.slow


@pytest.fixture
def copy(course, command, tmp_path):
    """A self-study copy with right code, worth 3 points, and an essay, worth 4."""
    course.configure("files: [why.md]")
    course.visible("why.md", "")
    course.hidden("rubric.py", RUBRIC)
    course.reference()
    course.write("solutions/total/why.md", "The model's reason.")
    assert command("release", tmp_path / "copy", "--self-study").code == 0
    (tmp_path / "copy/exercises/total/total.py").write_text(course.right)
    (tmp_path / "copy/exercises/total/why.md").write_text("My [bold]reason.")
    return tmp_path / "copy"


@pytest.fixture
def mark(command, copy, monkeypatch):
    def run(typed, cwd=copy):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return command("self-mark", "total", cwd=cwd)

    return run


def result(command, folder):
    report = json.loads(command("total", "--json", cwd=folder).out)
    return report["score"], report["max_score"], report["checks"][-1]["verdict"]


def test_marking_finishes_the_course_until_the_writing_changes(command, copy, mark):
    for args in (["total"], ["list"], ["solution", "total"]):
        said = command(*args, cwd=copy).said
        assert "grade self-mark total" in said and "a person" not in said
    assert mark("").code == 130 and result(command, copy) == (3, 3, "pending")

    code, said = mark("n\n")
    assert code == 1 and result(command, copy) == (3, 7, "failed")
    assert said.index("My [bold]reason.") < said.index("model's reason") < said.index("It says why")
    assert mark("y\n").code == 0 and result(command, copy) == (7, 7, "passed")
    assert "1/1 done" in command("list", cwd=copy).said

    (copy / "exercises/total/why.md").write_text("Another reason.")
    assert result(command, copy) == (3, 3, "pending")


def test_the_model_answer_waits_for_the_code_and_the_writing(course, copy, mark):
    (copy / "exercises/total/total.py").write_text("def total(xs): return 6")
    code, said = mark("y\n")
    assert code == 1 and "once the other checks pass" in said and "model's reason" not in said
    (copy / "exercises/total/total.py").write_text(course.right)
    (copy / "exercises/total/why.md").unlink()
    code, said = mark("y\n")
    assert code == 1 and "nothing to mark yet" in said and not (copy / MARKS).exists()


def test_a_damaged_or_newer_file_of_marks_is_left_alone(copy, mark):
    for content, cause in (("{", "is damaged"), ('{"format": 2}', "newer version")):
        (copy / MARKS).write_text(content)
        code, said = mark("y\n")
        assert (code, cause in said, (copy / MARKS).read_text()) == (2, True, content)


def test_an_own_mark_never_counts_in_a_class(course, command, copy, mark, tmp_path):
    mark("y\n")
    work = shutil.copytree(copy / "exercises/total", tmp_path / "class/ada")
    for folder in (course.root, work):
        shutil.copy(copy / MARKS, folder)
    report = json.loads(command("total", work, "--json").out)
    assert (report["score"], report["checks"][-1]["verdict"]) == (3, "pending")
    assert "not a self-study copy" in mark("y\n", cwd=course.root).said

    code, said = command("class", "total", work.parent, "--out", tmp_path / "out", cwd=copy)
    assert code == 2 and "self-study copy" in said and not (tmp_path / "out").exists()
