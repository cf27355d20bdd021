import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from support.commands import run_process

from grader import grade
from grader.checks.quiz.questions import read_keys
from grader.course import load_exercise
from grader.distribution import release

ROOT = Path(__file__).parents[2]
WRAPS = "def total(xs):\n    return sum(xs) % 1000\n"  # only the hidden case is big enough


@pytest.fixture
def copy(course, command, tmp_path):
    course.reference()
    assert command("release", tmp_path / "copy", "--self-study")[0] == 0
    return tmp_path / "copy"


def contents(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_hidden_failure_teaches_only_in_self_study(course, command, copy):
    (copy / "exercises/total/total.py").write_text(WRAPS)
    code, said = command("total", cwd=copy)
    assert code == 1 and "total([77001, 11002])" in said and 'make "Big" pass' in said
    assert "88003" in command("total", "--only", "big", cwd=copy)[1]
    assert "77001" not in command("total", copy / "exercises/total/total.py")[1]


def test_a_hidden_property_is_told_by_its_smallest_example(copy):
    (copy / "hidden_tests/total/properties.py").write_text(
        "from hypothesis import given, strategies as st\n"
        "@given(n=st.integers(0, 10**6))\n"
        "def test_one(solution, n): assert solution.total([n]) == n"
    )
    (copy / "exercises/total/total.py").write_text(WRAPS)
    assert grade(copy / "exercises/total").checks[-1].detail.steps[0].call == "total([1000])"


def test_debug_hint_and_reset(course, command, copy):
    folder = copy / "exercises/total"
    (folder / "exercise.yaml").write_text(
        "title: Total\nfunction: [total, other]\n"
        "hints: [{text: Not this, function: other}, {text: Don't wrap, function: total}]"
    )
    for cases in (folder / "cases.yaml", copy / "hidden_tests/total/cases.yaml"):
        cases.write_text(cases.read_text().replace("{name", "{function: total, name"))
    (folder / "total.py").write_text(WRAPS)
    assert "Don't wrap" in command("hint", cwd=folder)[1]
    assert "xs = [77001, 11002]" in run_process("debug", cwd=folder, typed="a\nq\n").out
    handed_in = shutil.copytree(copy, course.root / "submissions/ada")
    assert "lies in an instructor's course" in command("debug", "total", cwd=handed_in)[1]
    assert command("reset", "total", cwd=copy)[0] == 0
    assert (folder / "total.py").read_text() == (course.exercise / "total.py").read_text()


def test_updating_keeps_work_and_drops_withdrawn_checks(course, command, copy):
    (copy / "exercises/total/total.py").write_text(WRAPS)
    (course.root / "hidden_tests/total/cases.yaml").unlink()
    course.write("hidden_tests/exam/cases.yaml", "# of an exercise that is not out yet")
    assert command("release", copy, "--self-study")[0] == 0
    assert grade(copy / "exercises/total").passed
    assert not any(name.startswith("hidden_tests") for name in contents(copy))


@pytest.mark.slow
def test_a_copy_keeps_its_kind(course, command, copy, tmp_path):
    ordinary = tmp_path / "ordinary"
    command("release", ordinary)
    before = contents(copy), contents(ordinary)
    for args, cwd, message in [
        (["release", copy], course.root, "is a self-study copy"),
        (["release", tmp_path], course.root, "is a self-study copy"),
        (["init", copy], tmp_path, "is a self-study copy"),
        (["release", ordinary, "--self-study"], course.root, "is an ordinary students' copy"),
        (["release", ordinary / "in", "--self-study"], course.root, "is an ordinary students'"),
        (["release", "solutions", "--self-study"], course.root, "part of the course itself"),
        (["release", course.root, "--self-study"], copy, "is not for students"),
        (["release", tmp_path / "new", "--self-study"], ordinary, "lacks the hidden tests"),
    ]:
        code, said = command(*args, cwd=cwd)
        assert code == 2 and message in said
    assert (contents(copy), contents(ordinary)) == before
    command("release", tmp_path / "again", cwd=copy)
    assert contents(tmp_path / "again").keys() == contents(ordinary).keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("def test_it(solution): assert solution.total([]) != open('bad').read()", "reads bad"),
        ("BAD = open('bad').read()\ndef test_it(solution): assert solution.total", "bad"),
    ],
)
def test_a_hidden_check_must_work_in_the_copy(course, command, tmp_path, check, message):
    course.reference()
    course.write("bad", "1")
    course.hidden("properties.py", check)
    code, said = command("release", tmp_path / "copy", "--self-study")
    assert code == 2 and message in said and "into hidden_tests/total" in said
    assert not (tmp_path / "copy").exists()


@pytest.mark.slow
@pytest.mark.parametrize("args", [["release"], ["release", "--self-study"], ["init"]])
def test_course_files_are_carried_and_history_is_left(course, command, tmp_path, monkeypatch, args):
    monkeypatch.setattr(release, "BUNDLED", course.root / "grader/bundled_course")
    for name in (
        "cards.yaml",
        "map.md",
        "roster.yaml",
        "total/lesson.md",
        "grades.csv",
        ".notes.md",
    ):
        course.write(f"exercises/{name}", "# first")
    course.write(".card-history.json", "the author's")
    copy = tmp_path / "copy"
    command(*args, copy)
    first = {name for name, content in contents(copy).items() if content == b"# first"}
    assert first == {"exercises/cards.yaml", "exercises/map.md", "exercises/total/lesson.md"}
    assert not (copy / ".card-history.json").exists()
    (copy / ".card-history.json").write_text("mine")
    course.write("exercises/cards.yaml", "# second")
    command(*args, copy)
    assert (copy / "exercises/cards.yaml").read_text() == "# second"
    assert (copy / ".card-history.json").read_text() == "mine"


def test_a_course_file_must_not_be_a_secret(course, command, tmp_path):
    hidden, shared = course.root / "hidden_tests/total/cases.yaml", course.root / "exercises/a.md"
    shared.symlink_to(hidden)
    assert "exercises/a.md links to a secret" in command("release", tmp_path / "copy")[1]
    shared.unlink()
    shutil.copy(hidden, shared)
    assert "exercises/a.md is a copy of hidden" in command("release", tmp_path / "copy")[1]


def test_the_wheel_holds_no_secret(tmp_path):
    """A real build, of the course cut down to its quiz. Its content is an ordinary copy."""
    project = tmp_path / "project"
    for folder in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(ROOT / folder / "knowledge_check", project / folder / "knowledge_check")
    (project / "grader").mkdir()  # the build imports the installed one
    (project / "grader/py.typed").touch()
    (project / "packaging").mkdir()
    for name in ("pyproject.toml", "packaging/hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, project / name)
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=project, check=True, capture_output=True)
    with ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    files = contents(tmp_path / "installed/grader/bundled_course")
    assert "exercises/knowledge_check/quiz.yaml" in files
    assert all(name.startswith("exercises/") for name in files)
    text = " ".join(b" ".join(files.values()).decode().split())
    keys = read_keys(load_exercise(project / "exercises/knowledge_check")).values()
    assert not [why for key in keys for why in key.explanations.values() if why[:40] in text]
    assert "answer: c" not in text and '1: "c"' not in text
