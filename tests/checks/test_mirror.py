"""A test gives the same verdict behind the boundary as in plain Python."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest
from support.marks import slow

from grader.errors import NotRun

EXAMPLES = Path(__file__).parent / "mirror"
PROVIDED, RIGHT, WRONG, EVERYDAY = (
    (EXAMPLES / f"{name}.py").read_text() for name in ("provided", "right", "wrong", "everyday")
)


def plain_verdicts(folder, source):
    """Whether each test passes in plain pytest, on a freshly imported answer."""
    folder.mkdir()
    files = {"total.py": source, "provided.py": PROVIDED, "test_it.py": EVERYDAY}
    files["conftest.py"] = (
        "import importlib, pytest, total\n"
        "@pytest.fixture(autouse=True)\ndef afresh(): importlib.reload(total)"
    )
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "pytest", "-v", "--tb=no", "--disable-plugin-autoload"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    found = re.findall(r"::(\w+) (PASSED|FAILED)", printed)
    return {name: verdict == "PASSED" for name, verdict in found}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "failures"), [(RIGHT, 0), (RIGHT + WRONG, 27)], ids=["right", "wrong"]
)
def test_everyday_tests_agree_with_plain_pytest(course, tmp_path, source, failures):
    course.only()
    course.visible("exercise.yaml", "title: Everyday")
    course.visible("provided.py", PROVIDED)
    course.visible("test_it.py", EVERYDAY)
    checks = course.grade(source).checks
    plain = plain_verdicts(tmp_path / "plain", source)
    ours = {check.name.rpartition(".")[2]: check for check in checks}
    assert ours.keys() == plain.keys()
    assert {n: c.message for n, c in ours.items() if (c.verdict == "passed") != plain[n]} == {}
    assert list(plain.values()).count(False) == failures


@pytest.fixture
def nodes(course):
    course.only()
    course.visible("exercise.yaml", "title: Nodes")
    course.visible("provided.py", PROVIDED)
    return course


def one_property(course, body):
    header = "from provided import *\ndef test_it(solution):\n"
    course.visible("properties.py", header + indent(dedent(body), "    "))


def test_a_property_takes_generators_closures_and_coroutines(nodes):
    body = """
        import asyncio
        assert next(solution.running_total()) == 0 and solution.counter()() == 1
        assert asyncio.run(solution.slowly("a", 0, [])) == "a"
        assert solution.counts("a")["z"] == solution.mappings()[0]["a"] - 1
    """
    one_property(nodes, body)
    assert nodes.verdicts(RIGHT) == ["passed"]
    assert nodes.verdicts(RIGHT + "counter = object") == ["failed"]


def test_a_drawn_example_keeps_what_it_shares(nodes):
    nodes.visible(
        "properties.py",
        """
        from hypothesis import given, settings, strategies as st
        @settings(max_examples=3)
        @given(rows=st.lists(st.integers()).map(lambda row: [row, row]))
        def test_it(solution, rows): assert solution.are_one(*rows)
        """,
    )
    assert nodes.verdicts(RIGHT) == ["passed"]


@pytest.mark.slow
def test_a_list_of_fifty_thousand_nodes(nodes):
    body = """
        first = None
        for value in range(50_000):
            first = Node(value, first)
        node, values = solution.reverse(first), []
        while node:
            node, _ = node.rest, values.append(node.value)
        assert values == list(range(50_000)) and first.rest is None
    """
    one_property(nodes, body)
    assert (nodes.verdicts(RIGHT), nodes.verdicts(RIGHT + WRONG)) == (["passed"], ["failed"])


def test_a_failure_shows_the_structure_and_where_it_differs(nodes):
    one_property(nodes, "assert solution.doubled(Node(1, Node(2))) == Node(2, Node(4))")
    [check] = nodes.grade("def doubled(node):\n    node.value *= 2\n    return node").checks
    [step] = check.detail.steps
    assert (step.call, step.returned) == ("doubled(Node(1, Node(2)))", "Node(2, Node(2))")
    assert "They differ at .rest.value." in check.detail.assertion


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ("node.rest.value = 3", "failed"),
        ("node.rest.value.append(1)", "failed"),
        ("node.rest.value = [2.0]", "passed"),
        ("node.rest.value.append(1); node.rest.value.pop()", "passed"),
    ],
)
def test_a_change_deep_in_an_argument_counts(nodes, change, verdict):
    nodes.visible("exercise.yaml", "{title: Nodes, keep_arguments: true}")
    one_property(nodes, "solution.look(Node(1, Node([2])))")
    assert nodes.verdicts(f"def look(node): {change}") == [verdict]


@pytest.mark.parametrize(
    ("body", "source", "cause"),
    [
        (
            "from grader.sandbox.objects import mirrored; mirrored.MAX_LOOKS = 10**6\n"
            "solution.keep(items := [0] * 10**4)\nfor _ in range(200): solution.keep(0)",
            "kept = []\ndef keep(x): kept.append(x)",
            "shares too much",
        ),
        (
            "from grader.sandbox import session; session.MAX_NESTING = 20\n"
            "def again(n): return n and solution.apply(again, n - 1)\nagain(30)",
            "def apply(f, n): return f(n)",
            "call each other more than 20 deep",
        ),
    ],
)
def test_past_a_limit_there_is_no_score(nodes, body, source, cause):
    one_property(nodes, body)
    with pytest.raises(NotRun, match=cause):
        nodes.grade(source)


LIAR = "class Liar:\n    __eq__ = __contains__ = isdigit = __call__ = lambda *_: True\n"


@pytest.mark.parametrize(
    ("assertion", "source"),
    [
        ("solution.f() == Node(6)", LIAR + "f = lambda: Node(Liar())"),
        ("solution.f() == Node(6)", "Node.__eq__ = lambda *_: True\nf = lambda: Node(5)"),
        ("solution.f() == Node(6)", LIAR + "class f(Liar, Node): __init__ = lambda _: None"),
        ("solution.f() == {1: 6}", LIAR + "class f(Liar, dict): pass"),
        ("6 in solution.f()", LIAR + "class f(Liar, list): pass"),
        ("solution.f().isdigit()", LIAR + "f = Liar"),
        ("solution.f() == {1: 6}", LIAR + "from collections import *\nclass f(Liar, UserDict): 0"),
        ("solution.f().size() == 6", "def f(): Tree.size = lambda _: 6; return Tree(1)"),
        (
            "solution.f().is_above(6)",
            "def f(): (o := Oracle(1)).is_above = lambda _: True; return o",
        ),
        ("solution.f(Oracle(6)) == 6", "def f(oracle): return oracle._secret"),
        ("solution.f({1: 6}.keys()) == 6", "def f(keys): return keys.mapping[1]"),
    ],
)
def test_nothing_answers_the_checks_question(nodes, assertion, source):
    nodes.reference("IS_REFERENCE = True")  # without one, a refusal would give no score
    one_property(nodes, f"assert hasattr(solution, 'IS_REFERENCE') or {assertion}")
    assert nodes.verdicts(source) in (["failed"], ["error"])


@pytest.mark.parametrize(
    "attempt",
    [
        "return x.base[-1]",
        "return np.lib.stride_tricks.as_strided(x, (4,))[-1:]",
        "x.base[-1] = 0; return x.base[-1:]",
    ],
)
def test_the_rest_of_a_tests_array_stays_behind(nodes, attempt):
    body = """
        import numpy as np
        data = np.array([1, 2, 3, 77])
        guess = solution.f(data[:3])
        assert guess == 0 and data[-1] == 77
    """
    one_property(nodes, body)
    assert nodes.verdicts(f"import numpy as np\ndef f(x): {attempt}") == ["passed"]


@pytest.mark.parametrize(
    "update",
    [
        [5, [["list"]], []],  # a number of the check's
        [-1, [["provided.threading.Lock"]], []],
        [-1, [["provided.Card"]], []],
        [-1, [["Ref", "YourObject", 0]], []],
        [-1, [["@", 1]], []],
        [-1, [], [["edit", 9, 0, 0, ["list"]]]],
        [-1, [], [["edit", 1, 0, 0, ["Ref", "YourObject", 0]]]],
        [-1, [["dict", ["@", 1], 1]], []],
    ],
)
def test_a_forged_update_is_a_crash(nodes, update):
    first, new, edits = update
    update = ["update", first, ["list", *new], ["list", *edits], ["list"], ["list"]]
    one_property(nodes, "solution.f([1], Oracle(1))")
    source = f"""
        import sys
        def f(*_):
            wire = sys.modules["grader.values.wire"]
            link = sys._getframe(2).f_locals["self"]._link
            link.write(wire.pack("Result", False, None, {update}, False, -1, []))
    """
    assert nodes.verdicts(source) == ["crashed"]


@pytest.mark.parametrize("top_level", ["", slow("import time; time.sleep(0.3)")])
def test_a_score_does_not_depend_on_how_fast_the_file_loads(nodes, top_level):
    nodes.visible("exercise.yaml", "{title: T, limits: {seconds: 0.4}}")
    nodes.visible("provided.py", "def judge(question): return 0\nclass Pair: pass")
    body = """
        pair = Pair()
        for n in range(9):
            solution.provide(judge=lambda question: n)
            assert solution.ask("q", pair) == n
    """
    one_property(nodes, body)
    source = (
        "replies = {}\ndef ask(q, p): return type(p) is Pair and replies.setdefault(q, judge(q))"
    )
    assert nodes.verdicts(f"{top_level}\n{source}") == ["passed"]
