import json
import shutil

import pytest

from grader import grade
from grader.distribution import release

FIRST = '"""You take only the first number."""\ndef total(xs): return xs[0] if xs else 0\n'
EMPTY = '"""What about no numbers?"""\ndef total(xs): return sum(xs) if xs else None\n'
BIG = '"""Big numbers give 88003."""\ndef total(xs): return sum(xs) % 1000\n'


@pytest.fixture
def copy(course, tmp_path):
    course.write("solutions/total/reference.py", course.right)
    return tmp_path / "copy"


def test_the_copy_has_no_secrets_and_still_diagnoses(course, command, copy):
    for name, source in {"only_first": FIRST, "none_for_empty": EMPTY, "wraps": BIG}.items():
        course.write(f"solutions/total/mistakes/{name}.py", source)
    course.visible("properties.py", "def test_empty(solution): assert solution.total([]) == 0")
    for litter in ("__pycache__/total.pyc", ".hypothesis/example", "total.py~", "total.py.bak"):
        course.visible(litter, "88003")
    assert command("release", copy)[0] == 0

    files = {path.name: path.read_text() for path in copy.rglob("*") if path.is_file()}
    public = {"exercise.yaml", "total.py", "cases.yaml", "properties.py"}
    assert set(files) == {*public, ".release.json", ".delivered.json"}
    for secret in ("88003", "77001", "sum(", "xs[0]", "only_first"):
        assert secret not in "".join(files.values())

    stub = copy / "exercises/total/total.py"
    for source in (FIRST, EMPTY):
        stub.write_text(source.split("\n")[1].replace("xs", "numbers"))
        assert grade(stub.parent).diagnosis == source.split('"""')[1]
    stub.write_text(course.right)
    code, said = command(cwd=stub.parent)
    assert code == 0 and "visible checks passed; 1 hidden check remains" in said


def test_a_quiz_keeps_no_fingerprints(course, command, copy):
    course.only("- {name: Form, expect: b, points: 0}")
    course.hidden("cases.yaml", "- {name: Answer, expect: b}")
    course.write("solutions/total/reference.py", "def total(): return 'b'")
    course.write("solutions/total/mistakes/upper.py", '"""Use b."""\ndef total(): return "B"')
    assert command("release", copy)[0] == 0
    assert json.loads((copy / "exercises/total/.release.json").read_text())["mistakes"] == []


def test_releasing_again_updates_the_course_and_keeps_work(course, command, copy):
    course.visible("README.md", "Old task")
    course.visible("withdrawn.txt", "Soon secret")
    course.visible("notes.txt", "Write here")
    command("release", copy)
    folder = copy / "exercises/total"
    for name in ("total.py", "notes.txt", "mine.py"):
        (folder / name).write_text("# my work")
    course.visible("README.md", "New task")
    course.visible("mine.py", "# theirs")
    for name in ("withdrawn.txt", "notes.txt"):
        (course.exercise / name).unlink()

    _, said = command("release", copy)
    assert "Kept exercises/total/total.py" in said and "Removed exercises/total/withdrawn" in said
    assert (folder / "README.md").read_text() == "New task"
    assert not (folder / "withdrawn.txt").exists()
    (copy / ".delivered.json").write_text("damaged")
    command("release", copy)
    for name in ("total.py", "notes.txt", "mine.py"):
        assert (folder / name).read_text() == "# my work"


@pytest.mark.slow
def test_a_copy_of_a_copy_keeps_the_count(command, copy):
    command("release", copy)
    command("release", copy.with_name("again"), cwd=copy)
    assert grade(copy.with_name("again") / "exercises/total").hidden_remaining == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("total.py", "total = sum", "passes every check"),
        ("old/try.py", "def total(xs):\r\n\treturn sum(xs)", "is a copy of solutions/total/ref"),
        ("properties.py", "import secret_helper", "would not work"),
        ("link.yaml", None, "links to a secret file"),
    ],
)
def test_a_leak_stops_the_release(course, command, copy, name, text, message):
    course.hidden("secret_helper.py", "")
    if text:
        course.visible(name, text)
    else:
        (course.exercise / name).symlink_to(course.root / "hidden_tests/total/cases.yaml")
    code, said = command("release", copy)
    assert (code, message in said, copy.exists()) == (2, True, False)


def test_wrong_places(course, command, tmp_path):
    (tmp_path / "empty/exercises").mkdir(parents=True)
    for args, cwd, message in [
        (["release", "."], course.root, "part of the course itself"),
        (["release", "exercises/out"], course.root, "part of the course itself"),
        (["release", "total.py"], course.exercise, "is a file"),
        (["release", "out"], tmp_path, "no course here"),
        (["release", "out"], tmp_path / "empty", "holds no exercise"),
        (["init", course.root], tmp_path, "is not for students"),
    ]:
        code, said = command(*args, cwd=cwd)
        assert code == 2 and message in said


def test_init_from_a_checkout_and_from_a_wheel(course, command, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(release, "BUNDLED", course.root / "grader/bundled_course")
    assert command("init", copy)[0] == 0
    (copy / "exercises/total/__pycache__").mkdir()
    (copy / "exercises/total/__pycache__/total.pyc").touch()
    monkeypatch.setattr(release, "BUNDLED", copy)
    assert "1 exercise; 4 files written" in command("init", tmp_path / "mine")[1]
    assert grade(tmp_path / "mine/exercises/total").hidden_remaining == 1
    monkeypatch.setattr(release, "BUNDLED", tmp_path / "grader/bundled_course")
    assert command("init", tmp_path / "other")[0] == 3


def test_a_file_that_a_visible_check_reads_must_be_in_the_copy(course, command, copy):
    course.write("shared/three", "3")
    check = "def test_it(solution): assert solution.total([3]) == int(open('shared/three').read())"
    course.visible("properties.py", check)
    code, output = command("release", copy)
    assert code == 2
    assert "reads shared/three, which students would not get" in output


def test_init_leaves_another_course_as_it_is(course, command, copy, tmp_path, monkeypatch):
    assert command("release", copy)[0] == 0
    bundled = tmp_path / "bundled"
    shutil.copytree(copy / "exercises/total", bundled / "exercises/other")
    monkeypatch.setattr(release, "BUNDLED", bundled)
    before = {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    code, said = command("init", ".", cwd=copy)
    assert code == 2 and "holds another course, with the exercise total" in said
    assert {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()} == before
