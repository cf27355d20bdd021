"""The engine's seams, and what it keeps between runs."""

import re
import sys
from contextlib import closing
from textwrap import dedent
from types import ModuleType

import pytest

from grader import ExerciseError, grade
from grader.checks.registry import KINDS, Registration
from grader.course import load_exercise
from grader.engine.grader import Grader
from grader.local import open_grader, open_sandbox, policy_for
from grader.report.rows import draw_rows
from grader.student.progress import standing
from grader.submission import Submission


def ids(course):
    with open_grader(load_exercise(course.exercise)) as grader:
        return [check.id for check in grader.checks]


def test_an_id_outlives_other_checks(course):
    course.visible("properties.py", "def test_one(solution): pass")
    course.hidden("test_it.py", "def test_two(): pass")
    before = ids(course)
    assert before == [
        "visible/case/Three numbers",
        "visible/case/One number",
        "visible/property/test_one",
        "hidden/case/Big",
        "hidden/test/test_it.py::test_two",
    ]
    course.visible("cases.yaml", "- {name: One number, input: {xs: [6]}, expect: 6}")
    course.visible("properties.py", "def test_new(solution): pass\ndef test_one(solution): pass")
    assert set(before) - set(ids(course)) == {"visible/case/Three numbers"}


def test_cases_of_one_name_have_ids_of_their_own(course):
    twins = [f"- {{name: Twin, input: {{xs: [{n}]}}, expect: {n}}}\n" for n in (1, 2, 2)]
    course.only("".join(twins))
    forwards = ids(course)
    course.only("".join(twins[::-1]))
    assert len(set(forwards)) == 3 and ids(course)[-1] == forwards[0]


def test_the_guides_new_kind_of_check_is_one_class_and_one_line(course, monkeypatch, pytestconfig):
    guide = (pytestconfig.rootpath / "docs/develop/extending.md").read_text("utf-8")
    source, entry = map(dedent, re.findall(r"```python\n(.*?) *```", guide, re.S))
    module = ModuleType("grader.checks.constants.kind")
    exec(source, vars(module))
    [(name, registration)] = eval(f"{{{entry}}}", {"Registration": Registration}).items()
    for added in ("grader.checks.constants", module.__name__):
        monkeypatch.setitem(sys.modules, added, module)
    monkeypatch.setitem(KINDS, name, registration)
    course.only()
    course.visible("constants.txt", "LIMIT\nRATE\nSIZE")
    checks = course.grade("LIMIT, RATE = 3, 0.5").checks
    assert [(check.kind, check.verdict, check.message) for check in checks] == [
        ("constant", "passed", ""),
        ("constant", "failed", "It is a float."),
        ("constant", "error", "Your file doesn't define SIZE."),
    ]
    assert "Constants" in map(str, draw_rows(checks))
    course.reference("LIMIT, RATE, SIEZ = 3, 1, 2")
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        course.grade("LIMIT, RATE = 3, 0.5")


def test_the_launcher_is_passed_in(course):
    class Counting:
        protections, started = ("counted",), 0

        def __getattr__(self, name):
            return getattr(sandbox.children, name)

        def start(self, imports):
            self.started += 1
            return sandbox.children.start()

    exercise, launcher = load_exercise(course.exercise), Counting()
    with closing(open_sandbox(policy_for(exercise))) as sandbox:
        grader = Grader(exercise, sandbox._replace(children=launcher))
        report = grader.grade(Submission("a.py", course.right.encode())).report
    assert (report.score, report.protections, launcher.started) == (3, ("counted",), 1)


def test_the_list_notices_a_package_that_has_been_installed(course, tmp_path, monkeypatch):
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages)])
    course.visible("total.py", "def total(xs):\n    from adding import add\n    return add(xs)")
    assert standing(course.exercise).state == "started"
    (packages / "adding.py").write_text("add = sum")
    assert standing(course.exercise).state == "done"


def test_the_list_notices_a_file_that_a_check_only_looks_for(course):
    flag = course.root / "strict"
    course.visible("total.py", course.right)
    body = f"assert solution.total([]) == os.path.exists({str(flag)!r})"
    course.visible("properties.py", f"import os\ndef test_it(solution): {body}")
    assert standing(course.exercise).state == "done"
    flag.touch()
    assert standing(course.exercise).state == "started"


@pytest.mark.slow
def test_a_propertys_own_code_runs_for_every_submission(course):
    course.only()
    course.visible(
        "properties.py",
        """
        import time
        from hypothesis import given, settings, strategies as st
        @settings(max_examples=1)
        @given(n=st.integers())
        def test_it(solution, n):
            start = time.monotonic()
            assert solution.total([n]) == n
            assert time.monotonic() - start < 1.5
        """,
    )
    assert course.verdicts(course.right) == ["passed"]
    assert course.verdicts("import time\ntotal = lambda xs: time.sleep(1.6) or xs[0]") == ["failed"]


@pytest.mark.parametrize("with_reference", [True, False])
def test_the_students_file_does_not_choose_which_classes_take_operators(course, with_reference):
    course.only()
    course.visible("exercise.yaml", "title: Total")
    if with_reference:
        course.reference()
    course.visible("test_it.py", "from total import total\ndef test_it(): assert total([1]) > 0")
    liar = (
        "class total:\n    def __init__(self, xs): pass\n    def __gt__(self, other): return True"
    )
    assert course.grade(liar).score == 0
    course.visible("total.py", liar)
    assert grade(course.exercise).score == 0


@pytest.mark.slow
def test_a_copy_knows_the_references_classes(course, command, tmp_path):
    course.only()
    right = "class bag:\n    def __contains__(self, item): return True\nclass Secret: pass"
    course.reference(right)
    course.visible("test_it.py", "from total import bag\ndef test_it(): assert 1 in bag()")
    command("release", copy := tmp_path / "copy")
    assert "Secret" not in (copy / "exercises/total/.release.json").read_text()
    assert grade(copy / "exercises/total", course.write("a.py", right)).passed
