import json
import shutil

import pytest

from grader.distribution import release


@pytest.fixture
def folder(course, command, tmp_path):
    """The exercise in a students' copy, with some work in it."""
    command("release", tmp_path / "copy")
    folder = tmp_path / "copy/exercises/total"
    (folder / "total.py").write_text("# first")
    return folder


def test_reset_keeps_every_earlier_file(course, command, folder):
    stub = (course.exercise / "total.py").read_bytes()
    assert "kept as exercises/total/total.py.1.bak" in command("reset", "total", cwd=folder)[1]
    assert "is the stub already" in command("reset", "total", cwd=folder)[1]
    (folder / "total.py").write_text("# second")
    (folder / "total.ipynb").write_text("# third")
    assert command("reset", "1", cwd=folder)[0] == 0
    assert {path.name: path.read_text() for path in folder.glob("total.*.bak")} == {
        "total.py.1.bak": "# first",
        "total.py.2.bak": "# second",
        "total.ipynb.1.bak": "# third",
    }
    assert not (folder / "total.ipynb").exists()
    (folder / "total.py").unlink()
    command("reset", "total", cwd=folder)
    assert (folder / "total.py").read_bytes() == stub
    assert "not started" in command("list", cwd=folder)[1]


def test_an_old_copy_needs_the_same_stub_to_be_bundled(course, command, folder, monkeypatch):
    manifest = json.loads((folder / ".release.json").read_text())
    del manifest["stubs"]
    (folder / ".release.json").write_text(json.dumps(manifest))
    bundled = course.root.parent / "bundled"
    stub = shutil.copytree(course.exercise, bundled / "exercises/total") / "total.py"
    monkeypatch.setattr(release, "BUNDLED", bundled)
    original = stub.read_text()
    stub.write_text("# another stub")
    code, said = command("reset", "total", cwd=folder)
    assert code == 2 and "doesn't hold the stub" in said
    assert [path.read_text() for path in folder.glob("total.*")] == ["# first"]
    stub.write_text(original)
    assert command("reset", "total", cwd=folder)[0] == 0
    assert (folder / "total.py").read_text() == original


def test_reset_refuses_an_instructors_course_and_other_files(command):
    assert "only in a students' copy" in command("reset", "total")[1]
    assert "only the exercise's stub" in command("reset", "exercises/total/cases.yaml")[1]


def test_reset_brings_back_deleted_examples(course, command, tmp_path):
    stub = 'def total(xs):\n    """\n    >>> total([1, 2])\n    3\n    """\n'
    course.configure("doctests: true")
    course.visible("total.py", stub)
    assert command("release", tmp_path / "copy")[0] == 0
    file = tmp_path / "copy/exercises/total/total.py"
    file.write_text(course.right)
    assert command("reset", "total", cwd=file.parent)[0] == 0
    assert file.read_text() == stub
    assert file.with_name("total.py.1.bak").read_text() == course.right
