"""What a learner's code may do in a browser, and what then comes of it."""

import sys
from textwrap import dedent, indent

import pytest

from benchmarks.browser import grade

COURSE = {
    "total/exercise.yaml": """
        title: Total
        function: [total, largest]
        limits: {seconds: 0.5, memory_mb: 128}
        hints:
          - {text: Use sum., function: total}
          - {text: Use max., function: largest}
    """,
    "total/total.py": "def total(xs): ...\ndef largest(xs): ...\n",
    "total/cases.yaml": """
        - {name: Three, function: total, input: {xs: [1, 2, 3]}, expect: 6}
        - {name: Five, function: total, input: {xs: [5]}, expect: 5}
        - {name: Empty, function: total, input: {xs: []}, expect: 0}
        - {name: Largest, function: largest, input: {xs: [1, 2]}, expect: 2}
    """,
    "slow/exercise.yaml": "title: Slow\nfunction: one\nlimits: {seconds: 0.5}\n",
    "slow/slow.py": "def one(): ...\n",
    "slow/properties.py": """
        import itertools
        def test_one(solution):
            assert solution.one() == 1
            sum(itertools.repeat(1))
    """,
    "suite/exercise.yaml": "title: Suite\nfunction: one\nlimits: {seconds: 0.5}\n",
    "suite/suite.py": "def one(): ...\n",
    "suite/test_suite.py": """
        import suite
        def test_one(tmp_path):
            assert suite.one(tmp_path) == 1
        def test_output(capsys):
            suite.two()
            assert capsys.readouterr().out == "2\\n"
    """,
    "spy/exercise.yaml": "title: Spy\nfunction: depth\n",
    "spy/spy.py": "def depth(n): ...\n",
    "spy/test_spy.py": """
        from unittest.mock import patch
        import spy
        def test_shallow():
            with patch("spy.depth", wraps=spy.depth):
                assert spy.depth(10) == 10
        def test_deep():
            with patch("spy.depth", wraps=spy.depth):
                assert spy.depth(30) == 30
    """,
    "arrays/exercise.yaml": "title: Arrays\nfunction: one\n",
    "arrays/arrays.py": "def one(): ...\n",
    "arrays/properties.py": "import numpy\ndef test_one(solution): assert solution.one() == 1\n",
}
RIGHT = "def total(xs): return sum(xs)\nlargest = max\n"


@pytest.fixture(scope="module")
def page(opening, tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    for name, text in COURSE.items():
        path = course / "exercises" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text))
    with opening(course) as opened:
        yield opened


def on_five(code):
    """A right answer, which first runs this code in the second check."""
    body = indent(dedent(code), " " * 8)
    return f"largest = max\ndef total(xs):\n    if xs == [5]:\n{body}\n    return sum(xs)\n"


def report_of(page, source):
    answer = grade(page, "total", {"total.py": source})
    assert "report" in answer, answer["message"]
    return answer["report"]


def verdicts(page, source):
    return [check["verdict"] for check in report_of(page, source)["checks"]]


def test_results_come_check_by_check(page):
    answer = grade(page, "total", {"total.py": on_five("return '<img src=x>'")})
    assert [(each["id"], each["verdict"]) for each in answer["results"]] == [
        ("visible/case/Three", "passed"),
        ("visible/case/Five", "failed"),
        ("visible/case/Empty", "passed"),
        ("visible/case/Largest", "passed"),
    ]
    assert "&lt;img" in answer["html"] and "<img" not in answer["html"]
    assert answer["report"]["protections"] == ["browser"]


ENDINGS = {
    "a loop": ("while True: pass", "timeout"),
    "a loop that catches everything": (
        """
        while True:
            try:
                while True: pass
            except BaseException: pass
        """,
        "timeout",
    ),
    "a loop that prints": ("while True: print('again')", "timeout"),
    "a loop inside C code": ("import itertools; sum(itertools.repeat(1))", "timeout"),
    "a long sleep": ("import time; time.sleep(1000)", "timeout"),
    "a short sleep": ("import time; time.sleep(0.1)", "passed"),
    "one huge value": ("bytearray(1 << 30)", "memory"),
    "a list that grows": ("while True: xs.append(bytearray(1 << 20))", "memory"),
    "endless recursion": ("total(xs)", "error"),
    "exit": ("exit()", "error"),
    "os._exit": ("import os; os._exit(3)", "crashed"),
    "input": ("input()", "error"),
    "a file of its own": ("open('a', 'w').write('b'); assert open('a').read() == 'b'", "passed"),
    "a temporary file": (
        "import tempfile; f = tempfile.TemporaryFile(); f.seek(0); f.read()",
        "passed",
    ),
    "a temporary folder": (
        "import tempfile\nwith tempfile.TemporaryDirectory() as d: open(d + '/a', 'w').close()",
        "passed",
    ),
    "the greatest number": ("import sys; assert min(sys.maxsize, 10**12) == 10**12", "passed"),
    "a stopwatch": (
        "from time import perf_counter as now\nfor _ in range(99): 1 / (now() - now())",
        "passed",
    ),
    "the cases": ("open('/course/exercises/total/cases.yaml')", "error"),
    "a file elsewhere": ("open('/site-packages/new.py', 'w')", "error"),
    "a closed output": ("import os; os.close(1)", "passed"),
    "a module that it can do without": (
        "try: import numpy\nexcept ImportError: pass",
        "passed",
    ),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_one_check_pays(page, name):
    code, verdict = ENDINGS[name]
    assert verdicts(page, on_five(code)) == ["passed", verdict, "passed", "passed"]


@pytest.mark.parametrize("loop", ["while True: pass", "sum(__import__('itertools').repeat(1))"])
def test_a_loop_at_the_top_level_is_left_out(page, loop):
    report = report_of(page, f"{loop}\n{RIGHT}")
    assert report["passed"]
    assert "line 1 took too long" in report["notes"][0]


def test_each_check_has_a_fresh_child(page):
    source = """
        import builtins, os
        largest = max
        def total(xs):
            seen = hasattr(builtins, "seen") or os.path.exists("seen")
            builtins.seen = open("seen", "w")
            return None if seen else sum(xs)
    """
    assert verdicts(page, dedent(source)) == ["passed"] * 4


def test_prints_are_shown(page):
    report = report_of(page, on_five("print('é', xs); return 0"))
    assert report["checks"][1]["detail"]["printed"] == "é [5]\n"


LACKING = {
    "module `numpy`": "import numpy",
    "threads": "import concurrent.futures as f; f.ThreadPoolExecutor().submit(int)",
    "`asyncio.run`": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "time zones": "import zoneinfo; zoneinfo.ZoneInfo('Europe/Paris')",
    "`hashlib.pbkdf2_hmac`": "import hashlib; hashlib.pbkdf2_hmac('sha256', b'a', b'b', 1)",
    "`multiprocessing`": "from multiprocessing.pool import ThreadPool; ThreadPool(1)",
    "32 bits": "len(range(10**10))",
    "`capfd`": "import os; os.dup2(1, 2)",
    "shelve": "import shelve; shelve.open('a').close()",
    "recursion this deep": """
        import functools, sys
        sys.setrecursionlimit(100_000)
        depth = functools.cache(lambda n: n and depth(n - 1))
        depth(3000)
    """,
}


@pytest.mark.parametrize("what", LACKING)
def test_what_a_browser_lacks_is_not_the_learners_failure(page, what):
    answer = grade(page, "total", {"total.py": on_five(LACKING[what])})
    assert answer.get("status") == "not_run"
    assert what in answer["message"]
    assert [each["verdict"] for each in answer["results"]] == ["passed"]
    assert verdicts(page, on_five("return 0")) == ["passed", "failed", "passed", "passed"]


def test_a_check_that_needs_a_missing_package(page):
    for _ in range(2):
        answer = grade(page, "arrays", {"arrays.py": "def one(): return 1"})
        assert answer.get("status") == "not_run"
        assert "module `numpy`" in answer["message"]


def test_a_check_that_gets_stuck_is_not_the_learners_timeout(page):
    answer = grade(page, "slow", {"slow.py": "def one(): return 1"})
    assert answer.get("status") == "not_run"


def test_a_loop_inside_c_code_in_a_suite(page):
    source = "import itertools\ndef one(path): sum(itertools.repeat(1))\ndef two(): print(2)"
    answer = grade(page, "suite", {"suite.py": source})
    assert "report" in answer, answer["message"]
    assert [check["verdict"] for check in answer["report"]["checks"]] == ["timeout", "passed"]


def test_recursion_through_a_spy(page):
    answer = grade(page, "spy", {"spy.py": "def depth(n): return n and 1 + depth(n - 1)"})
    assert "report" in answer, answer["message"]
    assert answer["report"]["score"] == 2, answer["report"]["checks"]


TOO_NEW = {
    "def f(x: List[int]): ...": (3, 14),
    "class Wallet:\n    def add(self, other: Wallet): ...": (3, 14),
    "try: ...\nexcept KeyError, IndexError: ...": (3, 14),
    "def f(d): return f'{d['a']}'": (3, 12),
    "def f(d): return f'{\"\\n\".join(d)}'": (3, 12),
    "def f(d): return f'{d[\"a\"]}\\n'": (3, 0),
    "from typing import List\nclass A: ...\ndef f(x: List[A], y: 'B'): ...": (3, 0),
    "from __future__ import annotations\ndef f(x: List[int]): ...": (3, 0),
}


@pytest.mark.parametrize("code", TOO_NEW)
def test_code_that_is_too_new_for_the_course_gets_a_note(page, code):
    report = report_of(page, f"{code}\n{RIGHT}")
    assert report["passed"]
    is_noted = any("before you hand it in" in note for note in report["notes"])
    assert is_noted == (sys.version_info < TOO_NEW[code])


def test_a_learners_python_reaches_no_other_origin(page):
    """The worker has the page's policy. The other origin is this same server, by another name."""
    verdicts(page, RIGHT)
    [worker] = page.workers
    fetched = "url => fetch(url, {mode: 'no-cors'}).then(() => true, () => false)"
    assert worker.evaluate(fetched, page.url)
    assert not worker.evaluate(fetched, page.url.replace("127.0.0.1", "localhost"))


def test_the_hint_for_the_failing_function_comes_first(page):
    def hints(source):
        given = page.evaluate("files => grader.hints('total', files)", {"total.py": source})
        return [hint["text"] for hint in given]

    assert hints("total = sum\nlargest = min") == ["Use max.", "Use sum."]
    assert hints("total = len\nlargest = max") == ["Use sum.", "Use max."]


@pytest.mark.parametrize(
    ("exercise", "files", "said"),
    [
        ("totl", {"total.py": RIGHT}, "no exercise"),
        ("total", {"../total.py": RIGHT}, "not the name of a file"),
        ("total", {"total.py": "#" * (2 << 20)}, "larger than 1 MB"),
    ],
    ids=["exercise", "name", "size"],
)
def test_a_bad_request(page, exercise, files, said):
    answer = grade(page, exercise, files)
    assert answer.get("status") == "usage_error"
    assert said in answer["message"]
