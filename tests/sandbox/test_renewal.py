"""A child serves another check only where that can make no difference."""

import ast
from contextlib import suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
from leavers import HOARDERS, KEEPERS, LEAVERS, OBTAINABLE

from grader.course import load_exercise
from grader.engine.scoring import ScoreOptions
from grader.local import open_grader
from grader.sandbox import children
from grader.sandbox.child.load.self_contained import is_open_attribute, is_self_contained
from grader.submission import Submission
from grader.submission.reading import read_submission

ROOT = Path(__file__).parents[2]
TOTAL = "def total(xs): return sum(xs) + seen()\n"


@pytest.fixture
def started(monkeypatch):
    """The children that have been started."""
    found, real = [], children.RunningChild.__init__
    monkeypatch.setattr(
        children.RunningChild, "__init__", lambda *args: found.append(args[0]) or real(*args)
    )
    monkeypatch.setattr(children, "MOST_SECONDS_IN_A_CHECK", 5)  # even on a slow machine
    return found


def never_renewing():
    return patch.object(children, "MOST_SECONDS_IN_A_CHECK", -1)


def is_proved(source):
    return is_self_contained(ast.parse(source).body)


@pytest.fixture
def grader(course):
    course.visible("provided.py", "LOG = []\nclass Bag:\n    all = []\n")
    wrong = "- {name: Wrong, input: {xs: [1]}, expect: 2}\n"  # so that prints are shown
    course.visible("cases.yaml", (course.exercise / "cases.yaml").read_text() + wrong)
    with open_grader(load_exercise(course.exercise)) as opened:
        yield opened


def report_on(grader, source):
    return grader.grade(Submission("total.py", source.encode())).revealed


@pytest.mark.parametrize("name", LEAVERS)
def test_code_that_could_leave_a_trace_is_in_doubt(name):
    assert not is_proved(LEAVERS[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", LEAVERS)
def test_it_really_would_leave_one(grader, name):
    """Without the proof each would lose points, so the test above is not in vain."""
    source = LEAVERS[name] + TOTAL
    assert report_on(grader, source).score == 3
    with (
        patch.object(children.Children, "_can_renew", lambda _: True),
        patch.object(children, "_has_one_file", lambda _: True),
    ):
        assert report_on(grader, source).score < 3


@pytest.mark.parametrize("name", KEEPERS | HOARDERS)
def test_a_renewed_child_is_as_good_as_new(grader, started, name):
    source = (KEEPERS | HOARDERS)[name] + TOTAL
    renewed = report_on(grader, source)
    assert renewed.score == 3
    assert len(started) == 2  # the second traces the failure
    with never_renewing():
        assert report_on(grader, source) == renewed


@pytest.mark.parametrize(
    "source",
    [
        "class A:\n    def __del__(self): print('gone')",
        "def g():\n    try: yield\n    finally: print('gone')",
        "async def f(): pass",
        "A = type('A', (), {})",
        "A = type(*parts)",
        "type(*parts) == int",
        "class A(metaclass=M): pass",
        "class Node: pass\nseen = set()",
        "class Node: pass\nboth = a.keys() & b",
        "class Node: pass\nslot = hash(Node()) % 8",
        "entry = (1, id(node), node)",
        "nodes.sort(key=id)",
        "class A:\n    def __next__(self): ...\n    def close(self): ...\ndef g(): yield from A()",
        "template.format(x)",
        "__name__ = '__main__'",
        "from provided import __builtins__",
        "from provided import math as m\nimport math",
        "from . import other",
        "from random import *",
        "import os",
    ],
)
def test_more_that_is_in_doubt(source):
    assert not is_proved(source)


@pytest.mark.parametrize(
    "source",
    [
        "from math import *\nprint(sqrt(pi), '{0:.2f} {x}'.format(1, x=2))",
        "import heapq, collections\nheapq.heappush([], collections.Counter('a'))",
        "def f(x): return type(x) == tuple or type(x) is list or type(x).__name__",
        "class A(ValueError):\n    def __init__(self): super().__init__(); self._x = 1",
        "from typing import Any, List\ndef f(x: List[Any]) -> dict[str, Any]: ...",
        "class A:\n    def __init__(self, id): self.id = id\ndef g(xs): yield from xs",
        "if __name__ == '__main__':\n    import doctest\n    doctest.testmod()",
    ],
)
def test_everyday_code_is_proved(source):
    assert is_proved(source)


def test_no_open_attribute_leads_to_something_shared_that_can_change():
    def reached():
        exec(OBTAINABLE, namespace := {"__name__": __name__})
        found, level = {}, namespace["found"]
        for _ in range(3):
            level = [each for each in level if id(each) not in found]
            found |= {id(each): each for each in level}
            level = [
                getattr(each, name, None)
                for each in level
                for name in filter(is_open_attribute, dir(each))
            ]
        return found

    def can_change(value):
        with suppress(AttributeError, TypeError):
            value.left_behind = None
            del value.left_behind
            return True
        return isinstance(value, list | dict | set | bytearray)

    assert is_proved(OBTAINABLE)
    first, second = reached(), reached()
    assert [first[key] for key in first.keys() & second.keys() if can_change(first[key])] == []


def test_a_child_that_met_a_hidden_check_serves_no_visible_one(grader, started):
    hidden_first = sorted(grader.checks, key=lambda check: not check.hidden)
    grader.score(Submission("total.py", b"def total(xs): ..."), ScoreOptions(checks=hidden_first))
    assert [child.has_met_hidden for child in started] == [True, False]


@pytest.mark.parametrize(
    "first",
    [
        "total.math.tau = 1",
        "total.Counter.tau = 1",
        "total.keep(total.math)",
        "total.keep(total.Counter)",
        "total.keep(total.keep.__globals__['math'])",
        "open('left', 'w').close()",
    ],
)
def test_what_a_check_itself_leaves_does_not_reach_the_next(course, first):
    course.only()
    course.visible(
        "test_total.py",
        f"""
        import os, total
        def test_first():
            {first}
        def test_second():
            assert total.is_as_new() and not os.path.exists("left")
        """,
    )
    source = (
        "import math\nfrom collections import Counter\ndef total(xs): ...\n"
        "def keep(place): place.tau = 1\n"
        "def is_as_new(): return math.tau > 6 and not hasattr(Counter(), 'tau')\n"
    )
    assert is_proved(source)
    assert course.verdicts(source)[1] == "passed"


@pytest.mark.slow
def test_generated_mixtures_get_the_same_report_either_way(grader):
    random, parts = Random(0), [*LEAVERS.values(), *[*KEEPERS.values()] * 6]
    for _ in range(60):
        chosen = [
            part.replace("seen", f"seen{n}") for n, part in enumerate(random.sample(parts, 3))
        ]
        source = "".join(chosen) + TOTAL.replace("seen()", "seen0() + seen1() + seen2()")
        renewed = report_on(grader, source)
        with never_renewing():
            assert report_on(grader, source) == renewed, source


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder",
    sorted([*ROOT.glob("exercises/*/"), *ROOT.glob("docs/example_course/exercises/*/")]),
    ids=lambda folder: folder.name,
)
def test_every_answer_here_gets_the_same_report_either_way(folder):
    exercise = load_exercise(folder)
    paths = [exercise.reference, *exercise.accepted, *exercise.mistakes]
    with open_grader(exercise) as grader:
        for path in paths:
            submission = read_submission(exercise, path)
            if path.suffix == ".py" and is_proved(exercise.provided + b"\n" + submission.source):
                renewed = grader.grade(submission).revealed
                with never_renewing():
                    assert grader.grade(submission).revealed == renewed, path
