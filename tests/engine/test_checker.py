"""An author's code runs in a fresh, confined process, and meets only the files that it needs."""

import os
import py_compile
import socket
import sqlite3
from contextlib import closing

import pytest
from support.marks import slow

from grader import ExerciseError, grade
from grader.course import load_exercise
from grader.local import open_grader
from grader.report.json import to_json
from grader.submission import Submission

POPPING = "def total(xs): return sum(xs.pop() for _ in xs[:])"


@pytest.fixture(autouse=True)
def _no_cases(course):
    course.only()


@pytest.fixture(params=["properties.py", "test_it.py"])
def write_checks(request, course):
    """Writes functions that use `total` as properties, or as a suite."""

    def write(header, *bodies, folder=course.visible):
        is_suite = request.param.startswith("test")
        lines = ["from pathlib import Path", header, "import total as solution" * is_suite]
        for number, body in enumerate(bodies):
            lines.append(f"def test_{number}({'' if is_suite else 'solution'}):")
            lines.append(f"    total = solution.total\n    {body}")
        folder(request.param, "\n".join(lines))

    return write


@pytest.mark.parametrize(
    "header, use",
    [
        ("XS = [1, 2]", "XS"),
        ("import json; json.xs = [1, 2]", "json.xs"),
        ("FILE = open(Path(__file__).with_name('numbers'))", "[int(n) for n in FILE.read()]"),
        ("import tempfile; KEPT = Path(tempfile.mkdtemp(), '1')", "KEPT.mkdir() or [1, 2]"),
    ],
    ids=["a list", "a library", "an open file", "a temporary file"],
)
def test_no_check_and_no_student_changes_what_the_next_sees(course, write_checks, header, use):
    course.visible("numbers", "12")
    write_checks(header, *[f"assert total({use}) == 3"] * 2)
    with open_grader(load_exercise(course.exercise)) as grader:
        answers = [Submission("a.py", source.encode()) for source in (POPPING, course.right)]
        assert [grader.grade(answer).report.score for answer in answers] == [2, 2]


@pytest.mark.own_sandbox
def test_chance_is_the_same_in_every_run(course, write_checks):
    write_checks(
        "import random; XS = [random.random()]", "assert total([*XS, random.random()]) < 0"
    )
    first, second = (course.grade(course.right) for _ in range(2))
    assert first == second


@pytest.mark.own_sandbox
def test_the_graders_environment_is_out_of_sight(course, write_checks, monkeypatch):
    monkeypatch.setenv("API_KEY", "secret")
    write_checks("import os", "assert total([]) == 0 and 'API_KEY' not in os.environ")
    assert course.grade(course.right).passed


def test_memory_is_limited(course, write_checks):
    write_checks("", "assert total(lambda a, b: a * b) == 0")
    assert course.verdicts("def total(times): return len(times('x', 900_000_000))") == ["memory"]


@pytest.mark.slow
def test_a_value_that_keeps_the_check_busy_is_a_timeout(course):
    course.configure("limits: {seconds: 0.02}")
    course.visible("properties.py", "def test_it(solution): sum(range(solution.total([])))")
    [check] = course.grade("def total(xs): return 10**18").checks
    assert (check.verdict, "could not finish" in check.message) == ("timeout", True)


@pytest.mark.own_sandbox
@pytest.mark.parametrize("landlock", ["99", slow("0")])
@pytest.mark.parametrize("with_reference", [True, slow(False)])
def test_a_name_from_the_student_opens_no_other_file(
    course, write_checks, monkeypatch, landlock, with_reference
):
    monkeypatch.setenv("GRADE_LANDLOCK_ABI", landlock)
    monkeypatch.setenv("GRADE_LAUNCHER", "native")
    if with_reference:
        course.reference("import os\ndef total(xs): return os.devnull")
    write_checks("", "text = open(total([])).read()\n    assert not text, text")
    for name in ("hidden_tests/total/notes", "solutions/total/notes", "class/ada.py", "../home"):
        secret = course.write(name, "SECRET")
        report = course.grade(f"def total(xs): return {str(secret)!r}")
        assert report.score == 0 and "SECRET" not in to_json(report)


@pytest.mark.parametrize("with_reference", [True, False])
def test_a_check_may_read_elsewhere_what_it_reads_for_a_right_answer(
    course, write_checks, with_reference
):
    if with_reference:
        course.reference()
    course.write("shared/three", "3")
    course.write("shared/numbers_to_add.py", "XS = [1, 2]")
    header = "import sys\nSHARED = Path(__file__).parents[2] / 'shared'\n"
    header += "sys.path.append(str(SHARED))\nfrom numbers_to_add import XS"
    write_checks(header, "assert total(XS) == int((SHARED / 'three').read_text())")
    assert course.verdicts(course.right) == ["passed"]
    assert course.verdicts("def total(xs): return 0") == ["failed"]


def test_a_file_that_only_a_right_answer_leads_to_needs_a_reference(course, write_checks):
    file = course.write("shared/3.txt", "yes")
    write_checks("", f"assert open({str(file.parent)!r} + f'/{{total([1, 2])}}.txt').read()")
    with pytest.raises(ExerciseError, match="only a run on a reference"):
        course.grade(course.right)
    course.reference()
    assert course.verdicts(course.right) == ["passed"]


def test_a_check_may_write_where_it_writes_for_a_right_answer(course, write_checks, tmp_path):
    course.reference()
    body = f"with tempfile.TemporaryDirectory(dir={str(tmp_path)!r}) as folder:\n"
    body += "        assert Path(folder, 'x').write_text('abc') == total([1, 2])"
    write_checks("import tempfile", body)
    assert course.verdicts(course.right) == ["passed"]


def test_the_file_in_the_stubs_place_is_the_submission(course, write_checks):
    write_checks(
        "", "assert 'sum(' in Path(__file__).with_name('total.py').read_text() or total([])"
    )
    assert course.verdicts(course.right) == ["passed"]
    course.visible("total.py", course.right)
    assert grade(course.exercise).passed
    assert course.verdicts("def total(xs): return 0") == ["failed"]


@pytest.mark.parametrize(
    "attempt",
    [
        "exec(open(STUB).read())",
        "__import__('runpy').run_path(STUB)",
        "__import__('subprocess').run(['python', STUB])",
        "__import__('socket').socket().connect(('127.0.0.1', PORT))",
    ],
)
def test_a_property_cannot_run_the_students_file_or_use_the_network(course, attempt):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        names = f"STUB, PORT = {str(course.exercise / 'total.py')!r}, {listener.getsockname()[1]}"
        course.visible("properties.py", f"{names}\ndef test_it(solution): {attempt}")
        with pytest.raises(ExerciseError, match=r"can't (run the student's file|use the network)"):
            course.grade(course.right)


def test_a_property_may_run_one_of_the_systems_programs(course):
    course.visible(
        "properties.py",
        """
        import subprocess
        def test_it(solution):
            assert solution.total([1, 2]) == int(subprocess.check_output(["expr", "1", "+", "2"]))
        """,
    )
    assert course.verdicts(course.right) == ["passed"]


def test_stale_bytecode_is_not_used(course, write_checks):
    helper = course.visible("wanted.py", "SUM = 4")
    py_compile.compile(helper)
    written = helper.stat()
    helper.write_text("SUM = 3")
    os.utime(helper, ns=(written.st_atime_ns, written.st_mtime_ns))
    write_checks("from wanted import SUM", "assert total([1, 2]) == SUM")
    assert course.verdicts(course.right) == ["passed"]


def test_a_hidden_check_gets_the_hidden_one_of_two_modules(course, write_checks):
    for write, wanted in ((course.visible, 4), (course.hidden, 3)):
        write("wanted.py", f"SUM = {wanted}")
        write("compare.py", f"def right(actual, expected): return actual == {wanted}")
    course.hidden("cases.yaml", "- {name: A, input: {xs: [1, 2]}, expect: 3, compare: right}")
    write_checks("from wanted import SUM", "assert total([1, 2]) == SUM", folder=course.hidden)
    assert course.verdicts(course.right) == ["passed", "passed"]


def test_a_class_name_carries_no_hidden_input_into_an_error(course):
    course.hidden(
        "test_it.py", "from total import total\ndef test_it(): assert total(77001) == total(1)"
    )
    made = (
        "kinds = []\ndef total(n):\n    kinds.append(type(f'C{n}', (), {'__eq__': lambda *_: 1}))"
    )
    report = course.grade(f"{made}\n    return kinds[0]()")
    assert report.score == 0 and "77001" not in to_json(report)
    declared = "class C77001:\n    __eq__ = lambda *_: 1\ndef total(n): return C77001()"
    with pytest.raises(ExerciseError) as caught:
        course.grade(declared)
    assert "77001" not in str(caught.value)


def regraded(course, earlier=None):
    with open_grader(load_exercise(course.exercise)) as grader:
        grading = grader.grade(Submission("a.py", course.right.encode()), earlier=earlier)
    return grading.report.score, grading.new_records


@pytest.mark.parametrize(
    "is_found",
    [
        "glob.glob('shared/*/new.txt')",
        "glob.glob('new.txt', root_dir='shared/one')",
        "list(Path('shared').glob('*/new.txt'))",
        "Path('shared/one/new.txt').exists()",
        "os.path.lexists('shared/one/new.txt')",
        "os.access('shared/one/new.txt', os.R_OK)",
        "sqlite3.connect('file:shared/one/a.db?mode=ro', uri=True).execute(TABLES).fetchall()",
    ],
)
def test_an_outcome_is_not_reused_once_a_check_would_find_more(course, is_found):
    database = course.write("shared/one/a.db", "")
    header = "import glob, os, sqlite3\nfrom pathlib import Path\n"
    header += "TABLES = 'select name from sqlite_master'\n"
    check = f"def test_it(solution): assert solution.total([bool({is_found})]) == 0"
    course.visible("properties.py", header + check)
    score, records = regraded(course)
    assert score == 1
    course.write("shared/one/new.txt", "")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("create table new(x)")
    assert regraded(course, records)[0] == 0


@pytest.mark.slow
def test_a_result_that_another_program_had_a_part_in_is_not_reused(course, command):
    course.visible("total.py", course.right)
    course.visible(
        "properties.py",
        """
        import subprocess
        def test_it(solution):
            assert solution.total([1, 2]) == int(subprocess.check_output(["expr", "1", "+", "2"]))
        """,
    )
    course.write("class/ada/total.py", course.right)
    runs = [command("class", "total", "class", "--out", "out", "--jobs", "1")[1] for _ in range(2)]
    assert all("Ran 1 check " in said for said in runs)
