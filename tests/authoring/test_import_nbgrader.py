"""`grade import nbgrader`, and grading what it writes. The scores are by nbgrader's rules."""

import json
from textwrap import dedent

import pytest

from grader import grade
from grader.authoring.nbgrader.importing import import_nbgrader
from grader.errors import ExerciseError, UsageError
from grader.notebook.document import read_cells
from grader.notebook.plain_file import as_plain_file


def cell(text, name=None, kind="code", **settings):
    metadata = {"nbgrader": {"grade_id": name, **settings}} if name else {}
    return {"cell_type": kind, "metadata": metadata, "source": dedent(text)}


def solution(text, name="work"):
    return cell(text, name, solution=True)


def graded(text, name, points=1):
    return cell(text, name, grade=True, locked=True, points=points)


def region(kind, text):
    return f"### BEGIN {kind}\n{dedent(text).strip()}\n### END {kind}\n"


def hidden(text):
    return region("HIDDEN TESTS", text)


def notebook(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


RIGHT = """
def double(x):
    return RATE * x

def quad(x):
    return double(double(x))
"""
USES_DOUBLE = """
kept = double
del double
try:
    quad(1)
except NameError:
    pass
else:
    raise AssertionError("quad must call double")
finally:
    double = kept
"""
SOURCE = [
    cell("RATE = 2", "setup", locked=True),
    solution(region("SOLUTION", RIGHT)),
    graded('"""Doubles"""\nxs = [1]\nassert double(1) == 2\n' + hidden("big = 7001"), "a", 1),
    graded(hidden("assert double(big) == 14002"), "b", 2),
    graded(USES_DOUBLE, "c", 4),
    graded(hidden("RATE = 3\nassert double(1) == 3\nRATE = 2"), "d", 8),
    solution("ys = [double(x) for x in xs]", "more"),
    graded("assert ys.pop() == 2\n" + hidden("assert ys == []"), "e", 16),
    graded("print(1)\n8 * sum(double(x) == 2 * x for x in (0, 1, 2, 3))", "f", 32),
    cell("ys = None"),
    cell("Why?", kind="markdown"),
    cell("Since two is two.", "why", "markdown", grade=True, solution=True, points=3),
    cell(
        "Prove it.\n" + region("MARK SCHEME", "Induction"), "proof", "markdown", task=True, points=5
    ),
]


class Assignment:
    def __init__(self, course):
        self.course, self.exercise = course, course.root / "exercises/ps"

    def take(self, cells=SOURCE):
        path = self.course.write("../nb/source/ps1/one.ipynb", notebook(cells).encode())
        return import_nbgrader(self.course.root, path, "ps")

    def filled(self, work=RIGHT, **others):
        """The students' notebook, with other texts in the cells of these ids."""
        texts = {"work": work, "more": "ys = [double(x) for x in xs]", **others}
        cells = json.loads((self.exercise / "ps.ipynb").read_text())["cells"]
        return [each | {"source": texts.get(name_of(each), each["source"])} for each in cells]

    def grade(self, cells):
        path = self.course.write("handed_in/one.ipynb", notebook(cells).encode())
        return grade(self.exercise, path, reveal=True)


def name_of(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


@pytest.fixture
def ps(course):
    return Assignment(course)


def test_students_get_no_solution_hidden_test_or_mark_scheme(ps):
    imported = ps.take()
    assert imported.summary == (
        "6 test cells (4 with hidden tests), for 63 points. "
        "Left to a person: 2 questions, for 8 points."
    )
    public = "".join(path.read_text() for path in ps.exercise.iterdir())
    for secret in ("RATE * x", "7001", "14002", "Since two", "Induction", "for x in xs"):
        assert secret not in public
    assert "raise NotImplementedError()" in public and "YOUR ANSWER HERE" in public


def test_a_test_cell_that_was_edited_does_not_count(ps):
    ps.take([*SOURCE[:2], graded("assert double(3) == 6", "a"), graded("assert RATE == 2", "b", 2)])
    report = ps.grade(ps.filled("def double(x):\n    return x", a="pass", setup="RATE = 9"))
    assert [check.score for check in report.checks] == [0, 2]
    detail = report.checks[0].detail
    assert (detail.expected.before + detail.expected.marked, detail.actual.marked) == ("6", "3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        ("", "", 63),
        ("RATE * x", "2 * x", 63 - 8),
        ("double(double(x))", "4 * x", 63 - 4),
        ("RATE * x", "x * x", 4 + 16),  # it is right for 0 and 2
        (RIGHT, "raise NotImplementedError()", 0),
    ],
)
def test_each_cell_is_all_or_nothing_as_things_stand_at_that_cell(ps, old, new, score):
    ps.take()
    report = ps.grade(ps.filled(RIGHT.replace(old, new)))
    assert (report.score, report.max_score) == (score, 63)


@pytest.mark.slow
def test_cells_that_were_deleted_copied_or_stripped_of_their_ids(ps):
    ps.take()
    cells = ps.filled()
    without_tests = [each for each in cells if name_of(each) not in ("a", "c", "f")]
    stripped = [each | {"metadata": {}} for each in cells]
    copied = [*cells[:2], cells[2] | {"source": "double(5)"}, *cells[2:]]
    retyped = [cells[0], cells[1] | {"cell_type": "markdown"}, *cells[2:]]
    for changed in (without_tests, stripped, copied, retyped):
        assert ps.grade(changed).score == 63


@pytest.mark.slow
def test_written_answers_are_found_by_id(ps):
    ps.take()
    cells = [*ps.filled(why="It just is."), cell("By cases.", kind="markdown")]
    pending = {c.name: c for c in ps.grade(cells).checks if c.verdict == "pending"}
    assert [each.content for each in pending["why"].exhibits] == ["It just is."]
    assert [each.content for each in pending["proof"].exhibits] == ["Prove it.", "By cases."]
    assert (pending["why"].pending_points, pending["proof"].pending_points) == (3, 5)
    assert [each.question for each in pending.values()] == [*pending]


@pytest.mark.slow
def test_an_endless_loop_costs_only_its_own_cells(ps):
    ps.course.write("../nb/nbgrader_config.py", "c.Execute.timeout = 1")
    ps.take(
        [solution("def f(n):\n    return n"), *(graded(f"assert f({n})", f"t{n}") for n in (1, 2))]
    )
    work = "def f(n):\n    while n == 1:\n        pass\n    return n"
    assert [check.verdict for check in ps.grade(ps.filled(work)).checks] == ["timeout", "passed"]


def test_a_notebook_of_written_answers_is_not_called_empty(ps):
    ps.take(SOURCE[-3:])
    assert not [note for note in ps.grade(ps.filled()).notes if "empty" in note]


@pytest.mark.slow
def test_what_a_cell_prints_and_shows(ps):
    ps.take(
        [
            solution("n = 1"),
            graded("print(n / 4)", "printed"),
            graded("n / 4;", "silenced"),
            graded("import sys\nif n != 1:\n    print('no', file=sys.stderr)", "stderr"),
            graded("import warnings\nwarnings.warn('old')", "warning"),
            graded(hidden("0.25 + 0.75 * (n == 1)"), "share"),
            graded("n", "too_many"),
        ]
    )
    assert [check.score for check in ps.grade(ps.filled("n = 2")).checks] == [1, 1, 0, 1, 0, 0.25]


@pytest.mark.slow
def test_a_source_that_fails_its_own_tests_gives_no_score(ps):
    ps.take([solution("n = 1"), graded("assert n == 2", "a")])
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        ps.grade(ps.filled("n = 3"))


@pytest.mark.slow
def test_a_class_of_nbgraders_folders_and_a_students_copy(ps, command, tmp_path):
    ps.take()
    wrong = ps.filled(RIGHT.replace("RATE * x", "2 * x"), c="")
    for student, cells in {"ada": ps.filled(), "bo": wrong}.items():
        ps.course.write(f"submitted/{student}/ps1/one.ipynb", notebook(cells).encode())
        ps.course.write(f"submitted/{student}/ps1/two.ipynb", notebook([solution("1", "other")]))
    command("class", "ps", "submitted", "--out", "out")
    results = [ps.course.root / f"out/results/{student}.json" for student in ("ada", "bo")]
    assert [json.loads(path.read_text())["score"] for path in results] == [63, 55]

    command("release", str(tmp_path / "copy"))
    in_place = tmp_path / "copy/exercises/ps/ps.ipynb"
    in_place.write_text(notebook(ps.filled(setup="RATE = 5")))
    report = grade(in_place.parent)
    assert (report.score, report.max_score, report.hidden_remaining) == (36, 36, 5)


def test_the_ids_survive_the_sites_editor():
    text = as_plain_file(read_cells("a.ipynb", notebook([graded("pass", "a")]).encode()))
    assert text == '# %% {"nbgrader":{"grade_id":"a"}}\npass\n'


def test_the_courses_own_marks_header_and_files(ps):
    config = """
        c.ClearHiddenTests.begin_test_delimeter = "BEGIN SECRET"
        c.ClearHiddenTests.end_test_delimeter = "END SECRET"
        c.ClearSolutions.code_stub = {"python": "..."}
        c.IncludeHeaderFooter.header = "source/header.ipynb"
        c.Execute.timeout = 90
        c.LateSubmissionPlugin.penalty_method = "zero"
    """
    ps.course.write("../nb/nbgrader_config.py", config)
    ps.course.write("../nb/source/header.ipynb", notebook([cell("NAME = ''")]))
    ps.course.write("../nb/source/ps1/words.txt", "a")
    imported = ps.take([solution("n = 7001"), graded(region("SECRET", "assert n == 7001"), "a")])
    cells = json.loads((ps.exercise / "ps.ipynb").read_text())["cells"]
    assert ["".join(each["source"]) for each in cells] == ["NAME = ''", "...", ""]
    settings = (ps.exercise / "exercise.yaml").read_text()
    assert "seconds: 90" in settings and "data: [words.txt]" in settings
    assert "`LateSubmissionPlugin.penalty_method` is not carried over" in imported.notes[0]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ([graded("assert (", "b", 2)], "b is left out, with its 2 points: Python can't read it."),
        ([graded("await f()", "b", 2)], "b is left out, with its 2 points"),
        ([graded("# to do", "b")], "b tests nothing"),
        ([graded("n == 1", "b")], "b ends in a comparison"),
        ([graded("import no_such_library", "b")], "Not installed here: no_such_library"),
        ([solution("# YOUR CODE HERE\nraise NotImplementedError()")], "the students' notebook"),
    ],
)
def test_what_is_not_carried_over_is_named(ps, cells, note):
    assert note in "\n".join(ps.take([graded("assert True", "a"), *cells]).notes)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([cell("n = 1")], "No cell of one.ipynb is marked"),
        ([graded("pass", "a"), graded("pass", "a")], "Several cells have the id `a`"),
        ([graded("pass", "a", "")], "needs a number of points"),
        ([graded("### BEGIN HIDDEN TESTS\npass", "a")], "lacks its `END HIDDEN TESTS`"),
        ([solution("pass\n### END SOLUTION")], "lacks its `BEGIN SOLUTION`"),
        ([cell(hidden("assert n"))], "Cell 1 has hidden tests, but is no test cell"),
        ([graded("### AUTOTEST n", "a")], "--source_with_tests"),
    ],
)
def test_a_notebook_that_is_refused_writes_nothing(ps, cells, message):
    with pytest.raises(UsageError, match=message):
        ps.take(cells)
    assert not ps.exercise.exists()
