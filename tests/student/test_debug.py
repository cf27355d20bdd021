import shutil

import pytest
from support.commands import run_process

from grader import grade

WRONG = """\
input("Ready?")
breakpoint()
def total(xs):
    start = int(open("start.txt").read())
    open("start.txt", "w").close()
    return start + BONUS + xs[1]
"""


@pytest.fixture
def copy(course, tmp_path):
    """A students' copy, in which "Three numbers" passes and "One number" raises."""
    course.configure("data: start.txt")
    course.visible("start.txt", "1")
    course.visible("provided.py", "BONUS = 3")
    course.visible(".release.json", '{"hidden": 1}')
    course.visible("total.py", WRONG)
    return shutil.copytree(course.exercise, tmp_path / "copy/exercises/total")


def debug(folder, keys, *args):
    return run_process("debug", *args, cwd=folder, typed=keys).said


def test_pdb_stops_at_the_first_line_of_the_failing_call(copy):
    said = debug(copy, "a\nn\np start + BONUS\nc\np len(xs) * 111\nq\n")
    assert "One number" in said and "should return 5" in said and "unconfined" in said
    assert f"> {copy}/total.py(4)total()" in said
    assert "xs = [5]" in said and "(Pdb) 4\n" in said
    assert "IndexError" in said and "(Pdb) 111\n" in said
    assert "debuggee" not in said and "Ready?" not in said
    assert (copy / "start.txt").read_text() == "1"


def test_stepping_over_a_breakpoint_stays_in_the_students_code(copy):
    (copy / "total.py").write_text("def total(xs):\n    breakpoint()\n    return 0")
    said = debug(copy, "a\n" + "n\n" * 6)
    assert "xs = [5]" in said  # the smaller of the two that fail
    assert "total returned 0" in said and "db.py" not in said and "debuggee" not in said


def test_a_shared_process_has_met_the_earlier_calls(copy):
    (copy / "exercise.yaml").write_text("title: Total\nfunction: total\nprocess: submission")
    source = "seen = []\ndef total(xs):\n    seen.extend(xs)\n    return sum(seen)"
    (copy / "total.py").write_text(source)
    assert "total returned 11" in debug(copy, "c\n", "--only", "one")


def test_refusals(course, command, copy, tmp_path):
    def refusal(*args, cwd=copy):
        code, said = command("debug", *args, cwd=cwd)
        assert code == 2
        return said

    assert "total is not in one" in refusal("total", cwd=course.root)
    assert "no file" in refusal("total", "other.py") and "no file" in refusal("total.py")
    assert "You are not in the copy" in refusal(copy, cwd=tmp_path)
    handed_in = shutil.copytree(copy, course.root / "submissions/ada/exercises/total")
    assert "lies in an instructor's course" in refusal(cwd=handed_in)
    (copy / "total.py").write_text("def total(:")
    assert "Python can't read your file at line 1" in refusal()
    (copy / "total.py").unlink()
    (copy / "total.ipynb").write_text("{}")
    assert "can't open a notebook" in refusal()
    (copy / "total.py").symlink_to(handed_in / "total.py")
    assert "is a link" in refusal()


def test_nothing_to_debug(command, copy):
    assert "nothing to debug" in command("debug", "--only", "three", cwd=copy)[1]


@pytest.mark.slow
def test_a_function_in_a_package(command, tmp_path):
    assert command("new", "school", "--kind", "package")[0] == 0
    assert command("release", tmp_path / "released")[0] == 0
    said = debug(tmp_path / "released", "a\nq\n", "school")
    assert "school/marks.py(" in said and "marks = [" in said, said
    (tmp_path / "released/exercises/school/school/rules.py").write_text("1 / 0")
    assert "raised ZeroDivisionError" in debug(tmp_path / "released", "q\n", "school")


@pytest.mark.slow
@pytest.mark.parametrize("provided", ["RATE = 2", "RATE, OTHER = 2, 0"])
def test_a_program_is_the_one_that_was_graded(copy, provided):
    (copy / "exercise.yaml").write_text("title: Total")
    (copy / "cases.yaml").write_text("- {name: Five, run: {stdin: [5]}, prints: '10'}")
    (copy / "provided.py").write_text(provided)
    (copy / "total.py").write_text("RATE = 3\nprint('got', RATE * int(input()) + 1)")
    said = debug(copy, "c\n").partition("(Pdb)")[2]
    assert "got 11" in said, said


def test_a_call_is_the_one_that_was_graded(copy):
    (copy / "provided.py").write_text("RATE, STEP = 2, 100")
    source = "RATE = 3\ndef total(xs, rate=RATE):\n    return rate * STEP"
    (copy / "total.py").write_text(source)
    assert "total returned 200" in debug(copy, "c\n")


def test_a_helper_module_loads_as_it_was_graded(copy):
    (copy / "helper.py").write_text("name = input()\nimport os\nos._exit(3)\nRATE = 7")
    (copy / "total.py").write_text("import helper\ndef total(xs):\n    return helper.RATE")
    assert "total returned 7" in debug(copy, "c\n")


SURROUNDINGS = """\
import os, random, sys, uuid
try:
    import pdb; pdb.set_trace()
except Exception:
    pass
def total(xs):
    try:
        typed = input()
    except EOFError:
        typed = "nothing"
    at_home = os.path.samefile(os.path.expanduser("~"), ".")
    drawn = random.randrange(99), random.Random().randrange(99), uuid.uuid4().hex[:4]
    return f"{typed} {os.environ.get('MINE')} {__debug__} {sys.flags.utf8_mode} {at_home} {drawn}"
"""


def test_a_call_has_the_surroundings_that_it_was_graded_in(copy, monkeypatch):
    (copy / "total.py").write_text(SURROUNDINGS)
    graded = str(grade(copy).checks[0].detail.actual)
    monkeypatch.setenv("MINE", "set")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    assert "nothing None True 1 True" in graded
    assert f"total returned {graded}" in debug(copy, "c\n")


@pytest.mark.slow
def test_a_package_that_is_a_program_finds_its_own_files(copy):
    (copy / "exercise.yaml").write_text("title: Total\nfiles: [total/]")
    (copy / "cases.yaml").write_text("- {name: Bare, run: {}, prints: '10'}")
    (copy / "total.py").unlink()
    (copy / "total").mkdir()
    (copy / "total/__init__.py").write_text("print('first')")
    source = "import os, sys\nprint(os.path.relpath(__file__), sys.argv[0])"
    (copy / "total/__main__.py").write_text(source)
    for said in str(grade(copy).checks[0].detail.terminal), debug(copy, "c\n"):
        assert "first\n" in said and "total/__main__.py total/__main__.py" in said
