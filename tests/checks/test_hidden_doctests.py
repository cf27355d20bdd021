"""A hidden doctest gets plain doctest's verdict, though its answers never reach the child."""

import json
import re
import subprocess
import sys
from textwrap import dedent

import pytest

from grader.errors import ExerciseError

# Every answer has the digits 77, and no input does. `K` is 77 in a right answer.
PLAIN_ANSWER = """
import collections, math
K = {k}
mean, word, xs, pairs = K + 0.5, f"w{{K}}", [K + 1, K], {{"k": K}}
data, tags, nothing = [K, K + 2], {{K, 1}}, None if K == 77 else 0
Point = collections.namedtuple("Point", "x y")
class Empty(LookupError): ...
class Box:
    def __init__(self, items): self.items = items if K == 77 else list(items)
    def size(self): return len(self.items) + 76
    def __repr__(self): return f"Box({{self.items}})"
class Door:
    def __enter__(self): return K
    def __exit__(self, kind, *_): return kind is Empty
def add(n): return n + K
def total(ns): return sum(ns) + K - 77
def grow(ns): ns.append(K)
def same(x): return x if K == 77 else eval(repr(x))
def grid(n): return [[0] * n for _ in range(n)] if K == 77 else [[0] * n] * n
def count(): yield from range(K - 2, K + 1)
def keep(test, ns): return [n + K for n in ns if test(n)]
def each(action, ns): [action(n + K) for n in ns]
def tally(): return collections.defaultdict(int, k=K)
def point(): return Point(K, 0)
def number(): return 3 if K == 77 else "3"
def take(): raise (Empty if K == 77 else KeyError)(f"no {{K}}")
def loud():
    print("hello", end=" ")
    return K
def max(n): return n + K
"""
PLAIN_FORMS = r"""
>>> add(0) == 77
True

>>> 77 < mean < 77.9
True

>>> round(mean, 2) == 77.5 and not mean in [77.1, 77.9]
True

>>> abs(mean - 77.5) < 1e-6
True

>>> mean - 77.5
0.0

>>> import copy
>>> rows = copy.deepcopy(grid(2))
>>> rows[0][0] = 1
>>> rows == [[1, 0], [0, 0]] and add(0) == 77
True

>>> math.isclose(mean, 77.5, abs_tol=0.1)
True

>>> from math import isclose as near
>>> near(mean, 77.5)
True

>>> 77 in xs, 77 in tags, 77 in pairs.values(), 77 in count(), "w77" in word
(True, True, True, True, True)

>>> 77 not in data
False

>>> sorted(xs) == [77, 78]
True

>>> set(xs) - {77, 78}
set()

>>> tags.issubset({1, 77}) and word.endswith("77")
True

>>> import re
>>> bool(re.fullmatch("w77", word))
True

>>> nothing is None
True

>>> row = [1]
>>> same(row) is row
True

>>> pair = (1, [2])
>>> same(pair) is pair
True

>>> g = grid(2)
>>> g[0] is not g[1]
True

>>> g = grid(2)
>>> g[0][0] = 1
>>> g == [[1, 0], [0, 0]]
True

>>> all(a is not b for g in [grid(3)] for a, b in zip(g, g[1:]))
True

>>> isinstance(number(), (int, float))
True

>>> import numbers, collections.abc as abc
>>> isinstance(number(), numbers.Real), isinstance(count(), abc.Iterator)
(True, True)
>>> isinstance(xs, abc.Hashable), isinstance(point(), tuple), isinstance(Box([]), Box)
(False, True, True)

>>> type(number()) is int, type(number()) in [int, float], type(point()) == Point
(True, True, True)

>>> all(abs(a - b) < 1e-9 for a, b in zip(xs, [77 + 1, 77.0]))
True

>>> [n == 77 for n in xs]
[False, True]

>>> sum(n == 77 for n in count())
1

>>> {n: n == 77 for n in xs}[xs[1]], {n > 77 for n in xs} == {True, False}
(True, True)

>>> all(map(lambda a, b: a == b, xs, [77 + 1, 77]))
True

>>> assert add(0) == 77, f"{add(0):>3} is not 77"

>>> assert add(0) != 77, "got %d, " % add(0) + "not {}".format(xs)
Traceback (most recent call last):
AssertionError: got 77, not [78, 77]

>>> want = 77; assert add(0) == want

>>> expected = []
>>> for n in range(2):
...     expected.append(77 + n)
>>> [add(0), add(1)] == expected
True

>>> for given, want in [(0, 77), (100, 177)]:
...     assert add(given) == want

>>> cases = {0: 77, 100: 177}
>>> for given, want in cases.items():
...     add(given) == want
True
True

>>> got = [(add(0), 77), (add(100), 177)]
>>> all(a == b for a, b in got)
True

>>> cases = [([], [77]), ([1], [1, 77])]
>>> for given, want in cases:
...     grow(given)
...     assert given == want
>>> all(given == want for given, want in cases)
True

>>> ok, results = True, []
>>> for n in (0, 100):
...     ok &= add(n) == n + 77
...     results.append(add(n) % 100 == 77)
>>> ok, results
(True, [True, True])

>>> if add(0) == 77:
...     print("right", Box([]))
... else:
...     print("wrong")
right Box([])

>>> def test_add(math, add, mean):
...     '''Adds.'''
...     for n in range(3):
...         got = add(n)
...         if n == 1:
...             continue
...         assert math.isclose(got, n + 77), f"{got} is not {n + 77}"
...     x, y = point()
...     assert x == 77 and mean > 77
>>> test_add(math, add, mean)

>>> def test_env(env):
...     assert "mean" in env and env["add"](0) == 77
>>> test_env(globals())

>>> def solution(n):
...     return 77 if n == 0 else solution(n - 1) + 1
>>> add(5) == solution(5)
True

>>> def spread(ns):
...     return ns[1] * 77 - ns[0] * 77
>>> 2 * add(0) == spread(data)
True

>>> close = lambda a, b: abs(a - b) < 0.1
>>> close(mean, 77.5)
True

>>> ns = [3, 4]
>>> total(ns) == sum(ns) + 77 - 77
True

>>> def solution(ns): return sum(ns) * 77 // 77
>>> for n in range(60):
...     ns = [n, 1]
...     assert total(ns) == solution(ns)

>>> expected = data[1] - data[0] + 77 - 2
>>> add(0) == expected
True

>>> ns = [1]
>>> box = Box(ns)
>>> ns.append(2)
>>> box.size() == 77 + 1 and len(ns) == 2
True

>>> inner = []
>>> outer = [inner]
>>> grow(outer[0])
>>> inner == [77] and outer == [[77]]
True

>>> def is_even(n): return n % 2 == 0
>>> keep(is_even, [0, 1]) == [77] == keep(lambda n: n < 1, [0, 1])
True

>>> calls = []
>>> def spy(n): calls.append(n)
>>> each(spy, [0])
>>> calls == [77]
True

>>> last = 0
>>> def spy(n):
...     global last
...     last = n
>>> each(spy, [0])
>>> last == 77
True

>>> def test_spy():
...     calls = []
...     def spy(n): calls.append(n)
...     each(spy, [0])
...     assert calls == [77]
>>> test_spy()

>>> class Mine(Box):
...     def __eq__(self, other): return self.items == other.items
>>> Mine([1]).size() == 77 == add(0)
True

>>> tally() == {"k": 77}, point() == (77, 0), pairs.keys() == {"k"}, Box([]) == 77
(True, True, True, False)

>>> try:
...     take()
... except Empty as error:
...     assert str(error) == "no 77"
... else:
...     assert False

>>> try:
...     take()
... except (ValueError, LookupError) as error:
...     error.args == ("no 77",)
True

>>> with Door() as key:
...     assert key == 77
...     take()

>>> loud() == 77
hello True

>>> _ = add(0)
>>> _ == 77
True

>>> max(0) == 77
True

>>> "mean" in vars() and mean == 77.5
True

>>> n = 0
>>> while add(n) != 77 + 3 and n < 9:
...     n += 1
>>> n
3

>>> all(add(n) == n + 77 for n in range(30))
True

>>> all(n == 77 for n in [K] * 60_000)
True

>>> same(len) is len and same(math.sqrt) == math.sqrt and add(0) == 77
True
"""

NUMPY_ANSWER = """
import numpy as np, pandas as pd
K = {k}
pair = np.array([K, K + 1], dtype=int if K == 77 else float)
mean, small, wide = pair.mean(), np.float32(K / 100), np.zeros((K, 2))
frame = pd.DataFrame({{"n": pair, "name": ["a", f"b{{K}}"]}})
kinds = frame.name.astype("category")
def double(a): a *= K
"""
NUMPY_FORMS = """
>>> np.isclose(mean, 77.5)
np.True_

>>> small == 0.77, np.all(pair[0] == [77, 77])
(np.True_, np.True_)

>>> expected = np.array([77, 78])
>>> (pair == expected).all()
np.True_

>>> np.testing.assert_allclose(pair, [77, 78])

>>> np.linalg.norm(pair - np.array([77, 78])) < 1e-9
np.True_

>>> ((pair - [77, 78]) ** 2)[:2].sum().round(2) == 0
np.True_

>>> np.count_nonzero(pair != [77, 78]) == 0
np.True_

>>> wide.shape == (77, 2)
True

>>> pair.dtype == "int64", pair.dtype == np.int64, pair.dtype is np.dtype(int)
(True, True, True)

>>> isinstance(pair[0], np.integer), isinstance(frame, pd.DataFrame), type(pair) is np.ndarray
(True, True, True)

>>> list(frame.dtypes == ["int64", frame.name.dtype]), kinds.dtype == "category"
([True, True], True)

>>> frame.equals(pd.DataFrame({"n": [77, 78], "name": ["a", "b77"]}))
True

>>> pd.testing.assert_series_equal(frame.n, pd.Series([77, 78], name="n"))

>>> "b77" in frame.name.values and "b77" in frame.name.unique() and "n" in frame
True

>>> frame.name.str.endswith("77").any(), frame.n.isin([77]).sum(), kinds.eq("b77").any()
(np.True_, np.int64(1), np.True_)

>>> frame[frame.name == "a"].n.item() == 77
True

>>> np.isclose(mean, np.mean(pair - pair) + 77.5)
np.True_

>>> a = np.ones(2)
>>> double(a)
>>> np.array_equal(a, [77, 77])
True

>>> a = np.ones(3)
>>> view = a[:2]
>>> double(view)
>>> a.tolist() == [77, 77, 1]
True

>>> from numpy import *
>>> allclose(pair, [77, 78])
True

>>> all(n.round() == 77 for n in np.full(500, pair[0]))
True

>>> np.testing.assert_raises(TypeError, double, None); assert pair[0] == 77

>>> def test_frame(np, frame):
...     assert frame.shape == (2, 2), "shape"
...     assert np.allclose(frame["n"], [77, 78]), "not 77"
>>> test_frame(np, frame)
"""

# This part of an answer keeps every message that its process gets, with the pickles written out.
LISTENER = """
import base64 as _base64, pickletools as _pickletools, re as _re, sys as _sys
_heard, _protocol = [], _sys.modules["grader.sandbox.protocol"]
def _listen(body, decode=_protocol.decode_request):
    request = decode(body)
    if getattr(request, "operation", "").endswith(("Piece", "Example")):
        _heard.append(request.args[2])
        for bulk in _re.findall(r"base64:([\\w+/=]+)", body.decode()):
            codes = _pickletools.genops(_base64.b64decode(bulk))
            _heard.extend(str(arg) for code, arg, _ in codes if "FRAME" not in code.name)
    return request
_protocol.decode_request = _listen
def heard(): print(len(_heard) > 100, [text for text in _heard if "7" * 2 in text])
"""
PLAIN_DOCTEST = """
import doctest, json, sys, total
def passes(text):
    test = doctest.DocTestParser().get_doctest(text, dict(vars(total)), "case", None, 0)
    return not doctest.DocTestRunner(verbose=False).run(test, out=len).failed
print(json.dumps([passes(text) for text in json.load(sys.stdin)]))
"""


def hide(course, texts):
    course.only()
    course.visible("exercise.yaml", "title: Total\nprocess: submission\nlimits: {seconds: 10}\n")
    cases = [{"name": f"Case {at}", "doctest": text} for at, text in enumerate(texts)]
    course.hidden("cases.yaml", json.dumps(cases))


def plain_verdicts(course, source, texts):
    folder = course.write("plain/total.py", source).parent
    command = [sys.executable, "-B", "-c", PLAIN_DOCTEST]
    done = subprocess.run(
        command, cwd=folder, input=json.dumps(texts), text=True, capture_output=True, check=True
    )
    return json.loads(done.stdout)


@pytest.mark.slow
@pytest.mark.own_sandbox
@pytest.mark.parametrize("k", [77, 76])
@pytest.mark.parametrize(
    ("answer", "forms"),
    [(PLAIN_ANSWER, PLAIN_FORMS), (NUMPY_ANSWER, NUMPY_FORMS)],
    ids=["plain", "numpy"],
)
def test_the_verdicts_are_doctests_and_the_child_hears_no_answer(course, answer, forms, k):
    texts = forms.strip().split("\n\n")
    course.reference(answer.format(k=77))
    hide(course, [*texts, ">>> heard()\nTrue []"])
    plain = plain_verdicts(course, answer.format(k=k), texts)
    assert [text for text, passes in zip(texts, plain, strict=True) if passes != (k == 77)] == []
    *checks, confession = course.grade(answer.format(k=k) + LISTENER, reveal=True).checks
    differing = [
        (text, check.message, str(check.detail and check.detail.actual))
        for text, check, passes in zip(texts, checks, plain, strict=True)
        if (check.verdict == "passed") != passes
    ]
    assert differing == []
    assert confession.verdict == "passed", str(confession.detail.actual)


MONEY = """
class Money:
    def __init__(self, cents): self.cents = cents
    def __eq__(self, other): return self.cents == getattr(other, "cents", other)
"""
EQUALS_ALL = """
class Money:
    __eq__ = __lt__ = __contains__ = lambda *_: True
    __sub__ = lambda *_: 0
"""


def test_an_object_compares_itself_only_where_the_references_does(course):
    compared = ["price() == 5", "total([5]) == 5", "abs(total([5]) - 5) < 1", "5 in total([])"]
    hide(course, [f">>> {each}\nTrue" for each in compared])
    right = MONEY + "price = lambda: Money(5)\ntotal = lambda xs: sum(xs) if xs else [5]"
    course.reference(right)
    assert course.verdicts(right) == ["passed"] * 4
    assert course.verdicts(right.replace("Money(5)", "Money(6)"))[0] == "failed"
    assert course.verdicts(EQUALS_ALL + "price = total = lambda *_: Money()")[1:] == ["failed"] * 3


def test_with_no_reference_an_object_compares_itself_if_the_exercise_has_a_class(course):
    hide(course, [">>> total([5]) == 5\nTrue"])
    answer = MONEY + "total = lambda xs: Money(sum(xs))"
    with pytest.raises(ExerciseError, match="Add a reference"):
        course.grade(answer)
    course.visible("total.py", "class Money: ...")
    assert course.verdicts(answer) == ["passed"]


def test_a_function_that_the_child_names_is_never_called_by_the_grader(course, tmp_path):
    """The child can only name a class, but NumPy has one that makes a file."""
    test = "def test(np): assert np.isclose(path, 'uint8', 'w+', 0, 1)"
    hide(course, [f">>> import numpy as np\n>>> {test}\n>>> test(fake)"])
    course.reference("import types\npath, fake = 1, types.SimpleNamespace(isclose=lambda *_: 1)")
    made = tmp_path / "made"
    fake = "types.SimpleNamespace(isclose=numpy.memmap)"
    [check] = course.grade(
        f"import numpy, types\npath, fake = {str(made)!r}, {fake}", reveal=True
    ).checks
    assert ("outside their own folder" in check.message, made.exists()) == (True, False)


def test_a_built_in_that_students_rewrite_is_theirs(course):
    hide(course, [">>> sum([1, 2]) == 3\nTrue"])
    assert course.verdicts("def sum(xs): return 0") == ["failed"]
    assert course.verdicts("def sum(xs): return xs[0] + xs[1]") == ["passed"]


def test_a_built_in_that_only_a_cheat_rewrites_is_ours(course):
    hide(course, [">>> abs(total([5]) - 5) < 1\nTrue"])
    assert course.verdicts("abs = total = lambda x: 0") == ["failed"]


def test_an_exception_is_explained_by_the_students_own_line(course):
    hide(course, [">>> for n in range(3):\n...     assert total([n]) == n"])
    [check] = course.grade("def total(xs):\n    return xs[1]", reveal=True).checks
    assert check.message == "Your code raised IndexError: list index out of range"
    assert check.detail.traceback[-1].code == "return xs[1]"


def test_an_example_that_fails_by_itself_gives_no_score(course):
    hide(course, [">>> total([1]) == 1 / 0\nTrue"])
    course.reference()
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        course.grade(course.right)


def test_a_bare_except_does_not_hide_a_crash(course):
    hide(course, [">>> try:\n...     assert total([]) == 0\n... except:\n...     pass"])
    assert course.verdicts("import os\ndef total(xs): os._exit(1)") == ["crashed"]


GIVEN_AWAY = {
    "can't be split": ">>> (got := total([5])) == 5\nTrue",
    "builds the expected Money": ">>> price() == Money(5)\nTrue",
    "needs answers.py": ">>> from answers import FIVE\n>>> total([5]) == FIVE\nTrue",
    "compares inside `eval`": ">>> eval('total([5]) == 5')\nTrue",
    "compares with `assertEqual`": dedent("""
        >>> import unittest
        >>> unittest.TestCase().assertEqual(total([5]), 5)
    """),
    "has operators of its own": ">>> price() == 5\nTrue",
    "passes on a function": ">>> def five(n): assert n == 5\n>>> each(five)",
}


@pytest.mark.slow
def test_verify_names_each_case_that_gives_its_answer_away(course, command):
    kept = [">>> total([5]) == 5\nTrue", ">>> price().cents\n5", ">>> price() != None\nTrue"]
    hide(course, [*GIVEN_AWAY.values(), *kept])
    course.hidden("answers.py", "FIVE = 5")
    course.reference(MONEY + "total, price, each = sum, lambda: Money(5), lambda f: f(5)")
    course.write("solutions/total/mutants.yaml", "skip: Only the cases matter here.")
    [found] = json.loads(command("verify", "--json")[1])["exercises"]
    assert found["problems"] == []
    named = [each for each in found["warnings"] if "can read" in each]
    assert [re.search(r'"Case (\d+)"', each)[1] for each in named] == list("0123456")
    assert [why for why, each in zip(GIVEN_AWAY, named, strict=True) if why not in each] == []
