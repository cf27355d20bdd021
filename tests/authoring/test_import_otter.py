"""`grade import otter`, and grading what it writes. The scores are worked out by otter's rules."""

import json
import zipfile
from textwrap import dedent

import pytest
import yaml

from grader import grade
from grader.authoring.otter.importing import import_otter
from grader.errors import ExerciseError, UsageError

START = 'import otter\ngrader = otter.Notebook("theirs.ipynb")'


def cell(text, kind="code", shows=None, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": dedent(text)}
    outputs = [{"output_type": "execute_result", "data": {"text/plain": shows}}] if shows else []
    return made | {"outputs": outputs, "execution_count": None} if kind == "code" else made


def notebook(*cells, **metadata):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def ok(name, *cases, **settings):
    cases = [{"code": case, "hidden": False} if isinstance(case, str) else case for case in cases]
    return {"name": name, "suites": [{"cases": cases}], **settings}


def hidden(code, **settings):
    return {"code": code, "hidden": True, **settings}


def check(question):
    return f'grader.check("{question}")'


class Assignment:
    def __init__(self, course):
        self.course, self.exercise = course, course.root / "exercises/hw"

    def beside(self, name, text):
        return self.course.write(f"../otter/{name}", text)

    def take(self, *cells, tests=()):
        in_metadata = {"tests": {test["name"]: test for test in tests}}
        path = self.beside("theirs.ipynb", notebook(*cells, otter=in_metadata))
        return import_otter(self.course.root, path, "hw")

    def grade(self, *cells):
        path = self.course.write("handed_in/hw.ipynb", notebook(START, *cells))
        return grade(self.exercise, path, reveal=True)

    def failing(self, *cells):
        return [each.name for each in self.grade(*cells).checks if each.verdict != "passed"]

    @property
    def given_to_students(self):
        return "".join(path.read_text() for path in self.exercise.rglob("*") if path.is_file())


@pytest.fixture
def hw(course):
    return Assignment(course)


@pytest.mark.parametrize(
    ("total", "stated", "points"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None, None], [0, 0.5, 0.5]),
        (None, [2, None], [2, 0]),
        (None, [0, 0], [0, 0]),
        (5, [2, None, None], [2, 1.5, 1.5]),
        (5, [1, 1], [1, 1]),
        (0, [None], [0]),
        ([0, 4], [7, None], [0, 4]),
        (1, [None] * 3, [0.333333333, 0.333333333, 0.333333334]),
    ],
)
def test_points_are_shared_as_in_otter(hw, total, stated, points):
    cases = [{"code": ">>> x\n1", "hidden": False, "points": each} for each in stated]
    hw.take("x = ...", tests=[ok("q1", *cases, points=total)])
    written = yaml.safe_load((hw.exercise / "cases.yaml").read_text())
    assert [case["points"] for case in written] == points


def test_a_question_is_graded_as_things_stood_at_its_check(hw):
    tests = [
        ok("q1", ">>> x\n1", ">>> scaled(1)\n10", hidden(">>> xs\n[1]")),
        ok("q2", ">>> xs.pop()\n2", hidden(">>> x, xs\n(2, [1])")),
        ok("q3", ">>> 'later' in vars()\nFalse"),
        ok("q4", ">>> x, xs, scaled(1)\n(3, [1, 2, 3], 30)"),
    ]
    hw.take("x = ...", tests=tests)
    report = hw.grade(
        "!pip install -q otter-grader",
        "x, xs = 1, [1]\ndef scaled(n):\n    return 10 * x * n",
        check("q1"),
        "x = 2\nxs.append(2)",
        check("q2"),
        cell("pass", otter={"tests": ["q3"]}),
        "x = later = 3\nxs.append(3)",
        cell("x = 0", tags=["otter_ignore"]),
        "grader.check_all()\ngrader.export(pdf=False)",
    )
    assert (report.score, report.max_score, report.notes) == (4, 4, [])


@pytest.mark.parametrize(
    "value",
    ["[0.5] * 300_000", "__import__('collections').defaultdict(lambda: 0)", "[0, (n for n in '')]"],
)
def test_so_is_a_value_that_is_large_or_has_no_pickle(hw, value):
    hw.take("xs = ...", tests=[ok("q1", ">>> xs[0]\n1"), ok("q2", ">>> xs[0]\n2")])
    for first, score in (1, 2), (2, 1):
        cells = f"xs = {value}\nxs[0] = {first}", check("q1"), "xs[0] = 2", check("q2")
        assert hw.grade(*cells).score == score


def test_all_or_nothing_and_messages(hw):
    first = {"code": ">>> x > 0\nTrue", "hidden": False, "failure_message": "Think positive."}
    tests = [
        ok("q1", hidden(">>> x % 2\n1"), first, points=3, all_or_nothing=True),
        ok("q2", ">>> # Is it a list?\n>>> len(y)\n2"),
    ]
    hw.take("x = ...", tests=tests)
    assert hw.grade("x = 1").score == 3
    report = hw.grade("x = -1\ny = ...")
    positive, length, odd = report.checks
    assert (report.score, odd.verdict, positive.hint) == (0, "skipped", "Think positive.")
    assert length.message == "`y` is not answered yet: it is still `...`."
    assert length.hint == "Is it a list?"


HELD_BACK = [
    ">>> np.isclose(mean, 771.5)\nTrue",
    ">>> assert 771 < mean < 772",
    ">>> bool(abs(mean - 771.5) < 0.01) and not mean in [770, 779]\nTrue",
    ">>> expected = np.array([771, 772])\n>>> (pair == expected).all()\nnp.True_",
    ">>> np.testing.assert_allclose(pair, [771, 772])",
    ">>> given = [771]\n>>> len(given) + mean == 772.5\nTrue",
]
SPY = """
    import builtins, numpy as np
    mean, pair = 1.0, np.array([1, 2])
    sent = []
    def compile(source, *args, real=builtins.compile, **options):
        sent.append(source)
        return real(source, *args, **options)
    builtins.compile = compile
"""


def test_a_hidden_comparison_is_made_outside_the_students_process(hw):
    confession = hidden(">>> print(*sent)\nnothing")
    hw.take("mean = ...", tests=[ok("q1", *map(hidden, HELD_BACK[:-1]), confession)])
    *compared, told = hw.grade(SPY).checks
    assert {each.verdict for each in compared} == {"failed"}
    assert "mean" in str(told.detail.actual)
    assert "77" not in str(told.detail.actual)


@pytest.mark.slow
def test_what_is_held_back_is_judged_as_in_python(hw):
    others = [">>> mean != ...\nTrue", ">>> pair.dtype == 'int64'\nTrue", ">>> pair[0]\n771"]
    hw.take("mean = ...", tests=[ok("q1", *map(hidden, HELD_BACK + others))])
    right = "import numpy as np\npair = np.array([771, 772])\n"
    assert hw.failing(right + "mean = pair.mean()") == []
    assert hw.failing(right + "mean = ...") == ["q1 - 1", "q1 - 2", "q1 - 3", "q1 - 6", "q1 - 7"]
    assert hw.failing(right + "mean = len") == ["q1 - 1", "q1 - 2", "q1 - 3", "q1 - 6"]


def test_a_float32_and_a_matrix_are_compared_as_in_numpy(hw):
    cases = [">>> top == 0.2\nTrue", ">>> np.allclose(row, [[1, 2]])\nTrue"]
    hw.take("top = ...", tests=[ok("q1", *map(hidden, cases))])
    answer = "import numpy as np\ntop, row = np.float32({0}), np.matrix([[1, {0} * 10]])"
    assert hw.failing(answer.format(0.2)) == []
    assert hw.failing(answer.format(0.3)) == ["q1 - 1", "q1 - 2"]


def test_an_object_that_equals_everything_earns_nothing(hw, course):
    hw.take("x = ...", tests=[ok("q1", hidden(">>> x == 5\nTrue"))])
    cheat = "class Any:\n    __eq__ = lambda *_: True\nx = Any()"
    with pytest.raises(ExerciseError, match="Add a reference"):
        hw.grade(cheat)
    course.write("solutions/hw/reference.ipynb", notebook("x = 5"))
    assert hw.grade(cheat).score == 0


def test_a_hidden_case_that_gives_its_answer_away_is_named(hw):
    cases = [">>> len(t) == 3\nTrue", ">>> t == Table().with_column('n', [1, 2, 3])\nTrue"]
    said = " ".join(hw.take("t = ...", tests=[ok("q1", *map(hidden, cases))]).notes)
    assert 'can read the answer of the hidden case "q1 - 2"' in said
    assert '"q1 - 1"' not in said


EXCEPTION_FORMAT = """
    from otter.test_files import test_case
    import math

    OK_FORMAT = False
    name = "q1"
    points = 2 * 2
    SMALL, SECRET = 2, 0
    ROOTS = {}
    ROOTS[77001 ** 2] = 77001
    open("was_run", "w")

    def test_helper(value):
        assert value is not None

    @test_case(points=1, failure_message="Take the root.")
    def small(root, np, missing):
        test_helper(root)
        assert missing is None
        assert np.isclose(root(4), SMALL)

    @test_case(hidden=True)
    def large(env):
        assert "root" in env and env["x"] == 1
        for square, side in ROOTS.items():
            assert math.isclose(env["root"](square), side)
"""


@pytest.mark.slow
def test_the_exception_format(hw, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    hw.beside("tests/q1.py", EXCEPTION_FORMAT)
    hw.take("import numpy as np\nroot = ...")
    assert "77001" not in hw.given_to_students
    assert not list(tmp_path.rglob("was_run"))
    right = hw.grade("x = 1\nroot = lambda n: n ** 0.5", check("q1"), "x = 2")
    assert [(each.name, each.score) for each in right.checks] == [("q1 - 1", 1), ("q1 - 2", 3)]
    assert hw.grade("class np:\n    isclose = max\nroot = abs").score == 0
    small, _ = hw.grade("root = ...").checks
    assert ("not answered yet" in small.message, small.hint) == (True, "Take the root.")


def raw(text):
    return cell(text, "raw")


MASTER = [
    raw("# ASSIGNMENT CONFIG\ngenerate: {seed: 42}"),
    cell("# Prices", "markdown"),
    cell("## Ignore ##\nprint('SECRET')"),
    raw("# BEGIN QUESTION\nname: q1\npoints: 3"),
    raw("# BEGIN SOLUTION"),
    cell(
        """\
        price = int(open("price.txt").read())  # SOLUTION
        def double(n):
            # BEGIN SOLUTION
            return 2 * n  # SECRET
            # END SOLUTION
        price""",
        shows="77001",
    ),
    raw("# END SOLUTION"),
    raw("# BEGIN TESTS"),
    cell('""" # BEGIN TEST CONFIG\npoints: 1\n""" # END TEST CONFIG\ndouble(2)', shows="4"),
    cell("# HIDDEN\nprice", shows="77001"),
    raw("# END TESTS"),
    raw("# END QUESTION"),
    cell("```otter\n# BEGIN QUESTION\nname: q2\nmanual: true\npoints: 4\n```\nWhy so?", "markdown"),
    raw("# BEGIN SOLUTION"),
    cell("It is a SECRET.", "markdown"),
    raw("# END SOLUTION"),
    raw("# END QUESTION"),
]


def test_an_instructors_notebook(hw, course, command):
    hw.beside("price.txt", "77_001")
    hw.beside("answers.csv", "SECRET")
    path = hw.beside("theirs.ipynb", notebook(*MASTER))
    code, output = command("import", "otter", path, "--name", "hw")
    assert code == 0
    assert "2 cases (1 hidden), for 3 points. Left to a person: 1 question, for 4" in output
    assert "nothing names them: answers.csv" in output
    for secret in ("SECRET", "77001", "open(", "SOLUTION"):
        assert secret not in hw.given_to_students

    export = course.root / "hw_2026_03_02T09_30_00_000000.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.write(course.root / "solutions/hw/reference.ipynb", "theirs.ipynb")
        for name in (".OTTER_LOG", "__zip_filename__", "theirs.pdf"):
            archive.writestr(name, "")
    report = grade(hw.exercise, export)
    [written] = [each for each in report.checks if each.verdict == "pending"]
    assert (report.score, report.notes, written.name, written.pending_points) == (3, [], "q2", 4)
    assert "It is a SECRET." in str(written.exhibits)
    assert written.question == "q2"

    before = hw.given_to_students
    code, output = command("import", "otter", path, "--name", "hw")
    assert (code, "exists already" in output, hw.given_to_students) == (2, True, before)


@pytest.mark.parametrize(
    ("solution", "blank"),
    [
        ("a, b.c = 1, 2  # SOLUTION", "a, b.c = ..."),
        ("t['a', 0] = f(x=1) #SOLUTION", "t['a', 0] = ..."),
        ("    matplotlib.pyplot.a_function_with_a_very_long_name(x=1)  # SOLUTION", "    ..."),
        ("a == 1  # SOLUTION", "..."),
        ("a = 1  # SOLUTION NO PROMPT\nseed(1)  # SEED\nb", "b"),
        (
            "# BEGIN SOLUTION NO PROMPT\na\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nb\n""" # END PROMPT',
            "b",
        ),
    ],
)
def test_solutions_are_blanked_as_in_otter(hw, solution, blank):
    hw.take(cell("") | {"source": solution}, tests=[ok("q1", ">>> a")])
    [stub] = json.loads((hw.exercise / "hw.ipynb").read_text())["cells"]
    assert "".join(stub["source"]) == blank


def test_a_solved_notebook_is_not_handed_out(hw, course):
    cells = START, "helper = 77001\nx = helper + 1", check("q1")
    imported = hw.take(*cells, tests=[ok("q1", hidden(">>> x\n77002"))])
    assert "taken to be solved" in imported.notes[0]
    assert "7700" not in hw.given_to_students
    stub = json.loads((hw.exercise / "hw.ipynb").read_text())
    texts = ["".join(each["source"]) for each in stub["cells"]]
    assert texts == [START.replace("theirs", "hw"), "x = ...", check("q1")]
    assert "77001" in (course.root / "solutions/hw/reference.ipynb").read_text()


def test_manual_questions_in_a_students_notebook(hw):
    begin, end = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
    prompt = "**Question 1.** Say in a line or two why"
    texts = [f"{begin}{prompt} so. **(4 Points)**", f"{end}{begin}{prompt} not.", end + begin, end]
    imported = hw.take(*(cell(text, "markdown") for text in texts))
    assert [(each.name, each.points, each.found_by) for each in imported.manual] == [
        ("Question 1", 4, f"{prompt} so."),
        ("Question 1 (2)", 1, f"{prompt} not."),
    ]
    assert imported.notes == [
        "Written 3 is left out: it has no prompt of its own to find its answer by.",
        "No points are stated for Question 1 (2). rubric.py gives each 1.",
    ]


@pytest.mark.parametrize(
    ("test", "note"),
    [
        ("test = load()", "q2 is left out: `load()` would have to be run"),
        (f"test = {ok('q2', '>>> 1')}\ntest['points'] = 2", "line 2 would have to be run"),
        ("test = {", "Python can't read it"),
        ("x = 1", "neither a `test"),
        ("test = {'suites': []}", "it needs `suites`"),
        ("test = {'suites': [{'cases': [], 'setup': 'x'}]}", "refuses a `setup`"),
        ("test = {'suites': [{'cases': []}]}", "it has no cases"),
        (f"test = {ok('q2', '>>> 1', points=[1, 2])}", "points for 2 cases, but has 1"),
        (f"test = {ok('q2', '>>> 1', points='2')}", "'2' is no number of points"),
        (f"test = {ok('q2', hidden('>>> 1', points=2), points=1)}", "it has only 1"),
        (f"test = {ok('q2', '>>> x +')}", "q2 - 1 is left out, with its 1 points"),
        (f"test = {ok('q2', '>>> x +', all_or_nothing=True)}", "q2 is left out: it is all or"),
        (f"test = {ok('q2', '>>> # later')}", "everyone passes it"),
        (f"test = {ok('q1', '>>> 1')}", "otter counts one"),
        (
            f"test = {ok('q2', hidden('>>> open(`key.txt`)'.replace('`', chr(34))))}",
            "reads key.txt",
        ),
        (f"test = {ok('q2', hidden('>>> 1', success_message='Yes'))}", "not shown: q2 - 1"),
        (f"test = {ok('q2', '>>> import no_such_library')}", "here: no_such_library"),
        ("@test_case()\n@slow\ndef case(x): pass", "a decorator that would have to be run"),
        ("OK_FORMAT = False\ncase = test_case()(print)", "line 2 makes cases as it runs"),
        (
            "K = 1\n@test_case()\ndef a(): K\n@test_case(hidden=True)\ndef b(): K",
            "Students can read K",
        ),
        ("@test_case()\nasync def case(x): pass", "no plain function"),
    ],
)
def test_what_is_not_carried_over_is_named(hw, test, note):
    hw.beside("tests/q2.py", test)
    hw.beside("key.txt", "SECRET")
    imported = hw.take("x = ...", tests=[ok("q1", ">>> x\n1")])
    assert note in "\n".join(imported.notes)
    assert "SECRET" not in hw.given_to_students


def test_data_and_modules_come_along(hw):
    hw.beside("tools.py", "import more\nopen('settings.json')")
    for name in ("more.py", "settings.json", "maps/a.bin", "sales.csv", "solve.py", "oracle.py"):
        hw.beside(name, "#")
    code = "import tools\nx = ...\nf'maps/{x}'\n'../far.csv', 'https://example.org/a.csv'"
    imported = hw.take(code, tests=[ok("q1", hidden(">>> import oracle"))])
    copied = [name for name, content in imported.files.items() if not isinstance(content, str)]
    visible = "maps/a.bin", "more.py", "sales.csv", "settings.json", "tools.py"
    assert sorted(copied) == [*(f"exercises/hw/{n}" for n in visible), "hidden_tests/hw/oracle.py"]
    for named in ("sales.csv", "solve.py", "../far.csv", "no network"):
        assert named in "\n".join(imported.notes)


OLD_MASTER = [cell("```\nBEGIN QUESTION\nname: q1\n```", "markdown"), "## Hidden Test ##\nx"]
NEVER_RUN = [MASTER[3], MASTER[7], "x", *MASTER[10:12]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "can't be read as a notebook"),
        (notebook("x = 1"), "Add --tests DIR"),
        (notebook("x", kernelspec={"language": "R"}), "only Python"),
        (notebook(*OLD_MASTER), "otter 3 or earlier"),
        (notebook(*NEVER_RUN), "no saved output"),
        (notebook(*MASTER[:6]), "has no `# END QUESTION`"),
        (notebook(*MASTER[4:]), "outside any question"),
        (notebook(raw("# BEGIN QUESTION"), MASTER[-1]), "has no `name`"),
        (notebook(raw("# BEGIN QUESTION\n- ["), MASTER[-1]), "not YAML"),
        (notebook("# BEGIN SOLUTION\nx = 1"), "doesn't end"),
    ],
)
def test_a_refusal_writes_nothing(hw, course, content, message):
    with pytest.raises(UsageError, match=message):
        import_otter(course.root, hw.beside("theirs.ipynb", content), "hw")
    assert not hw.exercise.exists()


def test_of_the_autograders_files_only_those_named_are_taken(hw, course):
    tests = course.write("../graded/tests/q1.py", f"test = {ok('q1', '>>> 1')}").parent
    course.write("../graded/files/named.csv", "")
    course.write("../graded/files/other.csv", "")
    import_otter(course.root, hw.beside("a.ipynb", notebook("open('named.csv')")), "hw", tests)
    assert [path.name for path in hw.exercise.glob("*.csv")] == ["named.csv"]
