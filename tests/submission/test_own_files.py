"""Work that is more than one Python file, or none: data, resources and essays."""

import sys

import pytest

from grader import UsageError, grade
from grader.errors import NotRun

READS = "def total(xs):\n    return sum(xs) * int(%s)"


@pytest.mark.parametrize(
    "name, reading",
    [
        ("one.txt", "open('one.txt').read()"),
        ("my one (1).txt", "open('./my one.txt').read()"),
        ("data/one", "open(__import__('os').path.join('data', 'one')).read()"),
        ("level1.txt", "open(f'level{1}.txt').read()"),
        ("level1.txt", "open('level' + str(1) + '.txt').read()"),
        ("map_1_2.txt", "open(f'map_{1}_{2}.txt').read()"),
    ],
)
def test_a_file_that_the_code_names_comes_with_it(course, name, reading):
    for content, passes in ("1", True), ("2", False):
        course.write(f"handed_in/{name}", content)
        course.write("handed_in/total.py", READS % reading)
        course.write("upload/deep/work.py", READS % reading)
        course.write(f"upload/deep/{name}", content)
        for path in ("handed_in/total.py", "upload"):
            assert grade(course.exercise, course.root / path).passed == passes


def test_a_file_among_other_students_work_gets_no_neighbour(course):
    course.write("handed_in/one.txt", "1")
    assert not course.grade(READS % "open('one.txt').read()", "ada.py").passed


def test_the_exercises_files_are_neither_replaced_nor_opened(course):
    course.configure("data: one.txt")
    course.visible("one.txt", "1")
    course.write("handed_in/one.txt", "2")
    assert course.grade(READS % "open('one.txt').read()", "total.py").passed
    course.visible("total.py", READS % "bool(open('cases.yaml').read())")
    assert "FileNotFoundError" in grade(course.exercise).checks[0].message


@pytest.mark.parametrize("folder", ["", "data/"])
def test_a_students_sample_is_not_among_the_exercises_files(course, folder):
    course.configure(f"data: {folder}one.txt")
    course.visible(f"{folder}one.txt", "1")
    course.write(f"handed_in/{folder}sample.txt", "2")
    for listing in f"glob.glob('{folder}*.txt')", f"os.listdir('./{folder}')":
        counting = f"sum(name.endswith('.txt') for name in {listing})"
        assert course.grade("import glob, os\n" + READS % counting, "total.py").passed


def test_what_an_earlier_run_left_behind_does_not_count(course):
    course.visible("exercise.yaml", "title: Script")
    course.only(
        "- {name: Writes, run: {}, writes: {out.txt: a}}\n- {name: Counts, run: {}, prints: 1}"
    )
    course.write("handed_in/out.txt", "a")
    course.write("handed_in/log.txt", "xxx")
    source = (
        "OUT = 'out.txt'\nLOG = 'log.txt'\nopen(LOG, 'a').write('x')\nprint(len(open(LOG).read()))"
    )
    report = course.grade(source, "total.py")
    assert [check.verdict for check in report.checks] == ["failed", "passed"]
    assert report.notes == ["log.txt was left out, because your code writes it."]


def test_work_that_needs_a_file_which_it_also_writes_gets_no_score(course):
    course.write("handed_in/db.json", "1")
    source = READS % "open('db.json').read()" + "\ndef save(): open('db.json', 'w')"
    with pytest.raises(NotRun, match=r"needs its own db\.json"):
        course.grade(source, "total.py")
    course.visible("README.md", "Start afresh if there is no db.json.")
    assert course.grade(source, "total.py").score == 0


@pytest.mark.parametrize("package", ["total", "other"])
@pytest.mark.parametrize("start", ["__init__.py", "plain.py"])
def test_a_package_reads_its_own_resources(course, package, start):
    course.visible("exercise.yaml", f"title: T\nfiles: [{package}/]\nfunction: {package}.a.total")
    course.exercise.joinpath("total.py").unlink()
    course.visible(f"{package}/a.py", "def total(xs): ...")
    reading = f"importlib.resources.files({package!r}).joinpath('one.txt').read_text()"
    if start == "__init__.py":
        reading = f"{reading}) * int(pkgutil.get_data(__package__, 'one.txt')"
    course.write(f"work/{package}/a.py", "import importlib.resources, pkgutil\n" + READS % reading)
    course.write(f"work/{package}/{start}", "")
    course.write(f"work/{package}/one.txt", "1")
    assert grade(course.exercise, course.root / "work").passed


@pytest.fixture(params=["no stub", "blank stub"])
def essay(course, request):
    course.visible("exercise.yaml", "title: Why\nfiles: [why.md]")
    course.visible("why.md", "")
    course.visible("rubric.py", "def test_names(files):\n    assert 'Gödel' in files['why.md']")
    course.visible("total.py", "")
    gone = [course.exercise / "cases.yaml", course.root / "hidden_tests/total/cases.yaml"]
    for path in gone + [course.exercise / "total.py"] * (request.param == "no stub"):
        path.unlink()
    return course


def test_an_essay_is_graded_alone(essay):
    assert not essay.grade("Turing", "why.md").passed
    assert essay.grade("Gödel".encode("utf-8-sig"), "why.md").passed
    assert grade(essay.exercise, essay.root / "handed_in").passed
    assert essay.grade("Go\u0308del", "Ann's essay.MD").passed
    essay.write("handed_in/why.md", "")
    with pytest.raises(UsageError, match="Several files"):
        grade(essay.exercise, essay.root / "handed_in")
    essay.write("other/why.pdf", "Gödel")
    with pytest.raises(UsageError, match=r"no why\.md, only why\.pdf"):
        grade(essay.exercise, essay.root / "other")
    with pytest.raises(UsageError, match=r"no why\.md, only why\.pdf"):
        grade(essay.exercise, essay.root / "other/why.pdf")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_essay_that_is_not_utf8_gets_no_score(essay, encoding):
    with pytest.raises(UsageError, match=r"why\.md is not UTF-8"):
        essay.grade("Gödel".encode(encoding), "why.md")


@pytest.mark.parametrize(
    "start, inside",
    [("", "import pdb; pdb.set_trace()"), ("from pdb import set_trace", "set_trace()")],
)
def test_a_leftover_set_trace_is_ignored_with_a_note(course, start, inside):
    report = course.grade(f"{start}\ndef total(xs):\n    {inside}\n    return sum(xs)")
    assert report.passed
    assert "`pdb.set_trace()` at line" in report.notes[0]


@pytest.mark.parametrize("source", ["x = t'later' y", "import newer"])
def test_a_syntax_error_names_the_python_that_graded(course, source):
    course.write("handed_in/newer.py", "x = t'later' y")
    version = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    assert version in course.grade(source, "total.py").notes[0]


@pytest.mark.parametrize(
    "lines, is_lost",
    [
        ("del total\ntotal = kept", False),
        ("total = lambda xs: 0\ntotal = functools.wraps(kept)(lambda xs: kept(xs))", False),
        ("del total\ntotal = lambda xs: 0", True),
    ],
)
def test_a_function_that_is_put_back_is_not_called_ungraded(course, lines, is_lost):
    report = course.grade(f"import functools\n{course.right}kept = total\n{lines}")
    assert (not report.passed, "not graded" in "".join(report.notes)) == (is_lost, is_lost)
