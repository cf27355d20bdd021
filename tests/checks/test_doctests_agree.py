"""Each docstring gets the verdict that the real doctest module gives it, in a plain Python."""

import json
import subprocess
import sys
from itertools import product

import pytest

MODULE = '''
from __future__ import annotations
import sys

class Empty(LookupError):
    class Inner(Exception): ...

class Box:
    def __repr__(self): return "Box(\\n\\n)"

def fail(error):
    print("before")
    raise error

def two_lines():
    """A docstring."""
    return 1
'''
TRACEBACK = "Traceback (most recent call last):\n  ...\n"

# Each of these is tried with each output and each option.
SOURCES = [
    "1 == 1",
    "print('a  b\\n\\nc')",
    "print('a b', end='')",
    "None",
    "fail(Empty('no items'))",
    "1 +",
]
WANTS = [
    "",
    "1\n",
    "a b\n",
    "a...c\n",
    "a  b\n<BLANKLINE>\nc\n",
    "a b c\n",
    f"{TRACEBACK}total.Empty: no items\n",
    f"{TRACEBACK}Empty: other\n",
    f"{TRACEBACK}total.Empty: no...\n",
    f"{TRACEBACK}SyntaxError: invalid syntax\n",
]
OPTIONS = [
    "",
    "+ELLIPSIS",
    "+NORMALIZE_WHITESPACE, -ELLIPSIS",
    "+IGNORE_EXCEPTION_DETAIL",
    "+DONT_ACCEPT_TRUE_FOR_1, +DONT_ACCEPT_BLANKLINE",
]
COMBINED = [
    f">>> {source}{f'  # doctest: {option}' if option else ''}\n{want}"
    for source, want, option in product(SOURCES, WANTS, OPTIONS)
    if source != "1 +" or want.startswith(TRACEBACK)  # else it is the author's error
]

SESSIONS = [
    ">>> x = 2\n>>> x + 1\n3\n>>> _ * 2\n6\n",
    ">>> x\n2\n",  # not the last docstring's
    ">>> _\n6\n",
    ">>> 5\n5\n>>> None\n>>> _\n5\n",
    ">>> fail(1)  # doctest: +SKIP\n3\n>>> 1\n1\n",
    ">>> 1  # doctest: +SKIP\n1\n>>> 1\n2\n",
    ">>> 'ab'  # doctest: +ELLIPSIS\n'a...'\n>>> 'ab'\n'a...'\n",
    ">>> 1  # doctest: +FAIL_FAST, +REPORT_NDIFF\n1\n",
    ">>> for n in range(2):\n...     n\n0\n1\n",
    ">>> 1; 2\n1\n2\n",
    ">>> # only a comment\n>>> 1\n1\n",
    ">>> Box()\nBox(\n<BLANKLINE>\n)\n",
    ">>> object()  # doctest: +ELLIPSIS\n<object object at 0x...>\n",
    ">>> Box\n<class 'total.Box'>\n>>> __name__\n'total'\n",
    ">>> class Own: ...\n>>> Own\n<class 'total.Own'>\n",
    ">>> print('e', file=sys.stderr)\n",
    ">>> print('e', file=sys.stderr)\ne\n",
    ">>> print('a ')\na\n",
    ">>> print('a\\tb')\na\tb\n",
    ">>> print('a\\r')\na\n",
    ">>> print('é')\né\n",
    ">>> print('é')\n\\xe9\n",
    ">>> print('\\ud800')\n\\ud800\n",
    ">>> 0.1 + 0.2\n0.3\n",
    ">>> out = sys.stdout\n>>> print(1, file=out)\n1\n",
    ">>> import io\n>>> out, sys.stdout = sys.stdout, io.StringIO()\n>>> 1\n>>> sys.stdout = out\n",
    ">>> def f(x: Unknown): ...\n>>> f.__annotations__\n{'x': 'Unknown'}\n",
    ">>> two_lines = 3\n>>> two_lines\n3\n",
    ">>> two_lines()\n1\n",
    ">>> import inspect\n>>> inspect.getsource(two_lines).split()[-2:]\n['return', '1']\n",
    ">>> import inspect\n>>> inspect.getsource(Box).split()[:2]\n['class', 'Box:']\n",
    ">>> import inspect\n>>> def g(): ...\n>>> inspect.getsource(g)\n'def g(): ...\\n'\n",
    ">>> two_lines.__doc__\n'A docstring.'\n",
    ">>> open('total.py').read().split()[0]\n'from'\n",
    f">>> input('? ')\n{TRACEBACK}EOFError: EOF when reading a line\n",
    f">>> sys.exit(3)\n{TRACEBACK}SystemExit: 3\n",
    f">>> fail(Empty.Inner())\n{TRACEBACK}total.Empty.Inner\n",
    f">>> fail(KeyError('k'))\n{TRACEBACK}KeyError: 'k'\n>>> 1\n1\n",
    f">>> fail(KeyError('k'))\n{TRACEBACK}LookupError: 'k'\n",
    f">>> fail(ValueError('a\\nb'))\n{TRACEBACK}ValueError: a\nb\n",
    f">>> fail(ValueError('a\\nb'))\n{TRACEBACK}ValueError: a\n",
    f">>> fail(ValueError())\nbefore\n{TRACEBACK}ValueError\n",
    f">>> next(iter([]))\n{TRACEBACK}StopIteration\n",
    f">>> eval('(')\n{TRACEBACK}SyntaxError: '(' was never closed\n",
    f">>> def r(): r()\n>>> r()\n{TRACEBACK}RecursionError: maximum recursion depth exceeded\n",
    f">>> e = ValueError(1); e.__notes__ = ['n']\n>>> raise e\n{TRACEBACK}ValueError: 1\nn\n",
    ">>> 1 / 0\nTraceback (innermost last):\nZeroDivisionError: division by zero\n",
]

# Where doctest looks, and where it doesn't.
PLACES = '''
""">>> 1
1"""
import functools

class Outer:
    """>>> 1"""
    def method(self): ">>> 1"
    @staticmethod
    def static(): ">>> 1"
    @classmethod
    def made(cls): ">>> 1"
    @property
    def size(self): ">>> 1"
    @size.setter
    def size(self, value): ">>> 2"
    class Inner:
        def _private(self): ">>> 1"

@functools.cache
def cached(): ">>> 1"
async def later(): ">>> 1"
def outside():
    def inside(): ">>> 1"
    ">>> 1"
def twice(): ">>> 1"
def twice(): "No example."
def skipped(): ">>> 1  # doctest: +SKIP"
try:
    if True:
        def guarded(): ">>> 1"
finally:
    pass
if __name__ == "__main__":
    def main(): ">>> 1"
__test__ = {"more": ">>> 1"}
'''

PLAIN_DOCTEST = """
import doctest, json, total
verdicts = {}
for test in doctest.DocTestFinder().find(total):
    failed, attempted = doctest.DocTestRunner(verbose=False).run(test, out=lambda text: None)
    if any(not example.options.get(doctest.SKIP) for example in test.examples):
        verdicts[test.name.removeprefix("total.").replace("total", "total.py")] = not failed
print(json.dumps(verdicts))
"""


def with_docstrings(texts):
    functions = (f"def d{n:03}():\n    {text!r}\n" for n, text in enumerate(texts))
    return MODULE + "".join(functions)


def plain_verdicts(course, source):
    course.only()
    course.visible("total.py", source.encode())
    command = [sys.executable, "-B", "-c", PLAIN_DOCTEST]
    done = subprocess.run(
        command, cwd=course.exercise, stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("source", "process"),
    [
        (with_docstrings(COMBINED), "submission"),
        (with_docstrings(SESSIONS), "check"),
        (with_docstrings(SESSIONS), "submission"),
        (PLACES, "check"),
    ],
    ids=["options", "sessions", "sessions in one process", "places"],
)
def test_as_checks(course, source, process):
    plain = plain_verdicts(course, source)
    assert set(plain.values()) == {True, False}
    course.configure(f"doctests: true\nprocess: {process}")
    report = course.grade(source.encode())
    assert {check.name: check.verdict == "passed" for check in report.checks} == plain


@pytest.mark.slow
def test_as_hidden_cases_that_hold_an_answer_back(course):
    """With a comparison among them, all the examples of a case take another route."""
    texts = [f">>> two_lines() == 1\nTrue\n{text}" for text in (*SESSIONS, *COMBINED[::7])]
    texts = [text for text in texts if "getsource(g)" not in text]  # its layout is not kept
    plain = plain_verdicts(course, with_docstrings(texts))
    course.configure("process: submission")
    cases = [{"name": f"d{n:03}", "doctest": text} for n, text in enumerate(texts)]
    course.hidden("cases.yaml", json.dumps(cases))
    verdicts = {check.name: check.verdict == "passed" for check in course.grade(MODULE).checks}
    assert [texts[int(name[1:])] for name in plain if verdicts[name] != plain[name]] == []


def test_through_testmod_in_a_suite(course):
    source = with_docstrings([*COMBINED, *SESSIONS])
    plain = plain_verdicts(course, source)
    course.visible(
        "test_total.py",
        f"""
        import doctest, total

        def test_each():
            runner = doctest.DocTestRunner(verbose=False)
            tests = doctest.DocTestFinder().find(total)
            found = {{test.name[6:]: not runner.run(test, out=len).failed for test in tests}}
            wrong = found.items() ^ {plain!r}.items()
            if wrong:
                raise ValueError(wrong)
        """,
    )
    [check] = course.grade(source.encode()).checks
    assert (check.verdict, check.message) == ("passed", "")
