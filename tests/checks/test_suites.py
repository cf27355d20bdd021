"""Authors' pytest and unittest files, run unchanged."""

from pathlib import Path
from textwrap import dedent, indent

import pytest
from support.marks import slow

from grader import ExerciseError, grade
from grader.report.json import to_json

EXAMPLES = Path(__file__).parent / "suites"


@pytest.fixture
def suite(course):
    course.only()
    course.visible("exercise.yaml", "title: Suite")
    course.visible("total.py", "")
    return course


def one_test(suite, body, header="import pytest, total"):
    suite.visible("test_it.py", f"{header}\ndef test_it():\n{indent(dedent(body), '    ')}")


@pytest.mark.parametrize("with_reference", [slow(True), False])
def test_everything_that_must_cross(suite, with_reference):
    right = (EXAMPLES / "answer.py").read_text()
    suite.visible("test_crossing.py", (EXAMPLES / "crossing.py").read_text())
    if with_reference:
        suite.write("solutions/total/reference.py", right)
    report = suite.grade(right)
    assert [(c.name, c.message) for c in report.checks if c.verdict != "passed"] == []
    assert len(report.checks) == 40
    assert {check.kind for check in report.checks} == {"test"}
    stub = suite.grade("")
    assert (stub.score, stub.max_score) == (0, report.max_score)


def test_without_fork(suite, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", "subprocess")
    one_test(suite, "assert total.total([1, 2]) == 3")
    assert suite.verdicts(suite.right) == ["passed"]
    assert suite.verdicts("def total(xs): return 0") == ["failed"]


def test_points_names_and_skips(suite):
    suite.visible("conftest.py", "import pytest\n@pytest.fixture\ndef xs(): return [4, 5]")
    suite.hidden(
        "more_test.py",
        """
        import pytest
        from total import total

        @pytest.mark.points(2.5, hint="Add them.")
        @pytest.mark.parametrize("secret", [77001, 77002])
        def test_sum(secret, xs): assert total([secret, *xs]) == secret + 9

        @pytest.mark.skip
        def test_later(): assert False

        @pytest.mark.xfail
        def test_known(): assert False
        """,
    )
    report = suite.grade("def total(xs): print(xs); return xs")
    assert [(c.name, c.max_score, c.hint) for c in report.checks] == [
        ("test_sum[1]", 2.5, "Add them."),
        ("test_sum[2]", 2.5, "Add them."),
    ]
    assert "7700" not in to_json(report)
    assert suite.grade(suite.right).score == 5


def test_a_failure_shows_the_assertion_and_the_call(suite):
    one_test(suite, "assert total.total([1, 2]) == 3")
    [check] = suite.grade("def total(xs): return 2").checks
    assert "assert 2 == 3" in check.message
    assert check.detail.steps[0].call == "total([1, 2])"


def test_one_failing_subtest_fails_the_test(suite):
    suite.visible(
        "test_it.py",
        """
        import unittest, total
        class Sums(unittest.TestCase):
            def test_each(self):
                for n in (1, 2, 3):
                    with self.subTest(n=n):
                        self.assertEqual(total.total([n]), n)
        def test_fixture(subtests):
            for n in (1, 2, 3):
                with subtests.test(n=n):
                    assert total.total([n]) == n
        """,
    )
    assert suite.verdicts("def total(xs): return 0 if xs == [2] else xs[0]") == ["failed"] * 2
    assert suite.verdicts(suite.right) == ["passed"] * 2


LIAR = """
class Liar:
    __eq__ = __lt__ = __contains__ = startswith = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    def __init__(self, *_): pass
"""


@pytest.mark.parametrize(
    "assertion",
    [
        "total(1) == 6",
        "[6] == [total(1)]",
        "total(1) == pytest.approx(6)",
        "abs(total(1) - 6) < 1e-9",
        "6 in total(1)",
        "total(1).startswith('six')",
    ],
)
def test_an_object_cannot_answer_the_tests_question(suite, assertion):
    one_test(suite, f"assert {assertion}", "import pytest\nfrom total import total")
    assert suite.verdicts(LIAR + "total = Liar") == ["failed"]


def test_an_object_of_a_named_class_never_equals_plain_data(suite):
    one_test(suite, "assert total.Liar() == 6 or 6 == total.Liar() or not total.Liar() != 6")
    assert suite.verdicts(LIAR) == ["failed"]


@pytest.mark.parametrize(
    "raised",
    [
        "unittest.SkipTest()",
        "unittest.case._ShouldStop()",
        "KeyboardInterrupt()",
        "SystemExit(0)",
        "GeneratorExit()",
    ],
)
def test_an_exception_cannot_end_a_test_well(suite, raised):
    suite.visible(
        "test_it.py",
        """
        import unittest, total
        class Sums(unittest.TestCase):
            def test_it(self): self.assertEqual(total.total([1]), 1)
        """,
    )
    assert suite.verdicts(f"import unittest\ndef total(xs): raise {raised}") == ["error"]


def test_a_with_block_cannot_swallow_an_assertion(suite):
    one_test(suite, "with total.opened():\n    assert False")
    assert suite.verdicts("from contextlib import *\nopened = lambda: suppress(Exception)") == [
        "failed"
    ]


def test_a_star_import_cannot_replace_the_tests_own_names(suite):
    one_test(suite, "assert abs(total([1]) - 1) < 0.1", "from total import *")
    assert suite.verdicts("total = lambda xs: 9\nabs = lambda x: 0") == ["failed"]
    assert suite.verdicts(suite.right) == ["passed"]


def test_a_starred_name_that_python_has_too_must_be_declared(suite):
    one_test(suite, "assert sum([1, 2]) == 3", "from total import *")
    wrong = "def sum(xs): return 0"
    with pytest.raises(ExerciseError, match="Python's `sum` or the student's"):
        suite.grade(wrong)
    suite.visible("exercise.yaml", "title: Suite\nfunction: sum")
    assert suite.verdicts(wrong) == ["failed"]


def test_logs_reach_a_test_that_listens_in_any_way(suite):
    body = """
        logging.getLogger("shop").addHandler(logging.StreamHandler(heard := io.StringIO()))
        total.warn()
        with unittest.TestCase().assertLogs("shop"):
            total.warn()
        assert heard.getvalue() == "low\\n"
    """
    one_test(suite, body, "import io, logging, unittest, total")
    source = "import logging\ndef warn(): logging.getLogger('shop').warning('low')"
    assert suite.verdicts(source) == ["passed"]


def test_a_timeout_is_not_an_exception_that_a_test_can_expect(suite):
    suite.visible("exercise.yaml", "title: Suite\nlimits: {seconds: 0.1}")
    one_test(suite, "with pytest.raises(BaseException):\n    total.total()")
    assert suite.verdicts("def total():\n    while True: pass") == ["timeout"]


@pytest.mark.parametrize(
    "attempt",
    [
        "ask('__getattr__', spy, '_secret')",
        "ask('__getattr__', spy, '__class__')",
        "ask('__getattr__', spy, 'log')",
        "ask('__getattr__', spy, 'assertEqual')",
        "ask('__setattr__', spy, 'assertEqual', print)",
        "ask('__getattr__', spy.hello, '__globals__')",
        "ask('__getattr__', function, '__globals__')",
        "ask('__getattr__', numbers, 'gi_frame')",
        "ask('__call__', spy)",
        "ask('__call__', dict)",
        "function()",
    ],
)
def test_what_is_exposed_leads_nowhere(suite, attempt):
    header = """
        import logging, os, unittest, total
        class Spy(unittest.TestCase):
            _secret, log = 1, logging.getLogger()
            def hello(self): return "hi"
    """
    body = "assert total.pry(Spy(), lambda: os.system, (n for n in [1])) == 'hi, refused'"
    one_test(suite, body, dedent(header))
    source = f"""
        import sys
        def pry(spy, function, numbers):
            responder = sys._getframe(2).f_locals["self"]
            ask = lambda operation, *args: responder._use_object(operation, args, {{}})
            try:
                {attempt}
            except (AttributeError, TypeError):
                return spy.hello() + ", refused"
    """
    assert suite.verdicts(source) == ["passed"]


@pytest.mark.parametrize(
    "double, attempt",
    [
        ("Mock()", "double.reset_mock"),
        ("Mock()", "double.send.side_effect"),
        ("Mock()", "double.method_calls"),
        ("Mock()", "double._mock_children"),
        ("Mock()", "double.send = pry"),
        ("Mock()", "double.called = True"),
        ("Mock(run=os.getcwd)", "double.run"),
        ("Mock(wraps=os)", "double.getcwd"),
        ("Mock(wraps=Own())", "double.run()"),
        ("Mock(wraps=Own())", "double.getbuffer"),
        ("Mock(wraps=Own())", "double.read.__self__"),
    ],
)
def test_a_mock_leads_nowhere(suite, double, attempt):
    header = """
        import io, os, total
        from unittest.mock import Mock
        class Own(io.BytesIO):
            run = os.getcwd
    """
    one_test(suite, f"assert total.pry({double}) == 'refused'", dedent(header))
    source = f"""
        def pry(double):
            try:
                {attempt}
            except (AttributeError, TypeError):
                return "refused"
    """
    assert suite.verdicts(source) == ["passed"]


def test_keeping_the_callers_list_is_noticed(tmp_path):
    root = Path(__file__).parents[2] / "docs/example_course"
    right = (root / "solutions/wallet/reference.py").read_text()
    (file := tmp_path / "wallet.py").write_text(right.replace("list(coins)", "coins"))
    failed = [c.name for c in grade(root / "exercises/wallet", file).checks if not c.score]
    assert failed == ["The wallet keeps its own copy of the list"]


@pytest.mark.own_sandbox
def test_a_path_from_the_student_cannot_lead_the_test_to_a_secret(suite):
    secret = suite.hidden("expected.txt", "6")
    one_test(suite, "assert total.save().read_text() == '6'")
    assert suite.verdicts(f"import pathlib\nsave = lambda: pathlib.Path('{secret}')") == ["failed"]


@pytest.mark.parametrize(
    "body, reason",
    [
        ("total.total(__import__('re').compile('x'))", "library's Pattern"),
        ("type('Mine', (total.Base,), {})()", "can't subclass"),
        ("__import__('pickle').dumps(total.Base())", "can't pickle"),
        ("__import__('inspect').getsource(total.total)", "can't inspect"),
        ("assert total.unnamed() == total.unnamed()", "class Pair take no operators"),
        (
            "from unittest.mock import Mock; total.reset(Mock())",
            "Mock that the student may not use",
        ),
        ("__import__('subprocess').run(['true'])", "can't start a process"),
        ("exec(open(total.__file__).read())", "can't run the student's file"),
    ],
)
@pytest.mark.parametrize("with_reference", [slow(True), False])
def test_what_cannot_cross_is_the_authors_error(suite, body, reason, with_reference):
    right = """
        class Base: pass
        class Pair:
            def __eq__(self, other): return True
        def total(xs): return 0
        def unnamed(): return Pair()
        def reset(double): double.reset_mock()
    """
    if with_reference:
        suite.write("solutions/total/reference.py", right)
    one_test(suite, body)
    with pytest.raises(ExerciseError, match=reason):
        suite.grade(right)


@pytest.mark.parametrize(
    "text, reason",
    [
        ("def test_it(:", "line 1: SyntaxError"),
        ("def test_it(nothing): pass", "nothing"),
        ("async def test_it(): pass", "can't be async"),
    ],
)
def test_a_broken_suite_is_the_authors_error(suite, text, reason):
    suite.visible("test_it.py", text)
    with pytest.raises(ExerciseError, match=reason):
        suite.grade(suite.right)


def test_properties_hold_objects_of_declared_classes(suite):
    suite.visible("exercise.yaml", "title: Stack\nclasses: Stack")
    suite.visible(
        "properties.py",
        '''
        from hypothesis import given, settings, strategies as st
        from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

        @given(x=st.integers())
        def test_equal(solution, x):
            assert solution.Stack([x]) == solution.Stack([x])

        @settings(max_examples=10, stateful_step_count=8)
        class Machine(RuleBasedStateMachine):
            """It behaves like a list."""
            def __init__(self, solution):
                super().__init__()
                self.stack, self.model = solution.Stack([]), []
            @rule(x=st.integers())
            def push(self, x):
                self.stack.push(x)
                self.model.append(x)
            @invariant()
            def same(self):
                assert list(self.stack) == self.model
        ''',
    )
    stack = """
        from dataclasses import dataclass
        @dataclass
        class Stack:
            items: list
            def push(self, x): self.items.%s
            def __iter__(self): return iter(self.items)
    """
    assert suite.verdicts(stack % "append(x)") == ["passed", "passed"]
    assert suite.verdicts(stack % "insert(0, x)") == ["passed", "failed"]


def test_the_example_course_in_the_docs():
    root = Path(__file__).parents[2] / "docs/example_course"
    assert grade(root / "exercises/wallet", root / "solutions/wallet/reference.py").passed
    assert grade(root / "exercises/wallet").score == 0


def test_a_conftests_environment_and_builtins_reach_the_student(suite):
    patches = "import builtins, os\nos.environ['RATE'] = '3'\nbuiltins.input = lambda: '4'"
    suite.visible("conftest.py", patches)
    one_test(suite, "assert total.total() == 12")
    source = "import os\ndef total(): return int(os.environ['RATE']) * int(input())"
    assert suite.verdicts(source) == ["passed"]


def test_undoing_a_monkeypatch_restores_the_name(suite):
    body = """
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(total, "LIMIT", 9)
            patch.setattr(total.Till, "limit", lambda self: 8)
            assert (total.LIMIT, total.Till().limit()) == (9, 8)
        assert total.Till().limit() == 3
    """
    one_test(suite, body)
    assert suite.verdicts("LIMIT = 3\nclass Till:\n    def limit(self): return LIMIT") == ["passed"]


def test_a_test_that_skips_a_subtest_is_left_out(suite):
    suite.visible(
        "test_it.py",
        """
        import unittest, total
        class Test(unittest.TestCase):
            def test_each(self):
                for n in (0, 1):
                    with self.subTest(n=n):
                        if n == 0:
                            self.skipTest("not this year")
                        self.assertEqual(total.total([n]), n)
            def test_empty(self): self.assertEqual(total.total([]), 0)
        """,
    )
    assert suite.verdicts(suite.right) == ["passed"]
