import json

import pytest
from support.marks import slow

from grader.report.gradescope import results
from grader.report.html import result_html
from grader.report.terminal import feedback_text

PAST_THE_END = """
def total(seq):
    result = 0
    for i in range(len(seq)):
        result += seq[i + 1]
    return result
"""
ONE_CASE = "- {name: Six, input: {xs: [1, 2, 3, 4, 5, 6]}, expect: 21}\n"


def detail_of(course, source):
    course.only(ONE_CASE)
    return course.grade(source).checks[0].detail


def test_an_index_past_the_end_comes_with_the_length(course):
    values = detail_of(course, PAST_THE_END).values
    assert values == ["len(seq) = 6", "result = 20", "seq = [1, 2, 3, 4, 5, 6]", "i = 5"]


@pytest.mark.parametrize(
    ("body", "clue"),
    [
        ("result = 1\n    return reslt", "Did you mean `result`?"),
        ("return lenn(xs)", "Did you mean `len`?"),
        ("sum1 = 0\n    return summ(xs)", "Did you mean `sum`?"),
        ("sqr = 0\n    sqrt(4)", "If you mean the usual `sqrt`, you need `from math import sqrt`."),
        ("return true", "Did you mean `True`?"),
        ("return math.fsum(xs)", "If you mean the module `math`, your file needs `import math`."),
        ("xs.apend(1)", "Did you mean `append`?"),
        (
            "d = {'human': 1}\n    return d['humna']",
            "`d` has no key 'humna'. Did you mean 'human'?",
        ),
        ("d = {1: 2}\n    return d['1']", "`d` has no key '1'. Did you mean 1?"),
        ("d = {'a': 1, 'b': 2}\n    return d['tie']", "`d` has no key 'tie'. It has 'a', 'b'."),
        ("d = {}\n    d[xs[0]] += 1", "`d` is empty, so it has no key 1."),
        ("return zebra_crossing", None),
        ("d = {'human': 1}\n    raise KeyError('humna')", None),
    ],
)
def test_a_misspelt_name_or_key_gets_the_nearest(course, body, clue):
    assert detail_of(course, f"def total(xs):\n    {body}\n").clue == clue


def test_showing_values_runs_none_of_the_students_code(course):
    source = """
        class Loud(list):
            def __repr__(self): print("repr"); return ""
            def __len__(self): print("len"); return 0
            def __getattr__(self, name): print("getattr")
        def total(xs):
            loud = Loud([1])
            loud.append(loud)
            return loud[0] / 0 + loud[1]
    """
    detail = detail_of(course, source)
    assert detail.values[0] == "loud[0] = 1"
    assert detail.values[1].startswith("loud[1] = [1, [1, [1, ")
    assert detail.printed == ""


def test_a_comprehensions_variable_is_not_taken_for_an_outer_one(course):
    source = "def total(xs):\n    x = 99\n    return [1 / (x - 1) for x in xs]\n"
    assert "x = 99" not in detail_of(course, source).values


@pytest.mark.parametrize("sequel", ["finally: xs.clear()", "except IndexError: xs.clear(); raise"])
def test_values_that_may_have_changed_since_are_not_shown(course, sequel):
    source = f"def total(xs):\n    try:\n        return xs[9]\n    {sequel}\n"
    assert detail_of(course, source).values == []


def test_a_property_and_a_test_show_values_too(course):
    course.only("")
    course.visible("properties.py", "def test_sum(solution):\n    solution.total([7])\n")
    course.visible("test_total.py", "from total import total\ndef test_sum():\n    total([7])\n")
    checks = course.grade(PAST_THE_END).checks
    assert [check.detail.values[0] for check in checks] == ["len(seq) = 1"] * 2


@pytest.mark.parametrize(
    ("body", "code", "values"),
    [
        (
            "i = 0\n    for x in xs:\n        while i < len(xs):\n            helper()",
            "while i < len(xs):",
            ["i = 0", "len(xs) = 6"],
        ),
        slow("while True:\n        for x in xs:\n            helper()", "while True:", []),
        slow("helper()\n    return 7 ** 10**9", "return 7 ** 10**9", []),
    ],
)
def test_a_timeout_shows_where_it_was(course, body, code, values):
    course.configure("limits: {seconds: 0.8}\n")
    detail = detail_of(course, f"def helper():\n    pass\ndef total(xs):\n    {body}\n")
    assert ([frame.code for frame in detail.traceback], detail.values) == ([code], values)


def test_every_renderer_shows_the_same_explanation(course):
    report = course.grade("def total(xs):\n    count = 3\n    return count + cuont\n")
    pages = feedback_text(report.checks), result_html(report), json.dumps(results(report))
    assert all("count = 3" in page and "Did you mean `count`?" in page for page in pages)


DOUBLES = """
def double(x):
    return 2 * x

def total(xs):
    result = 0
    for x in xs:
        result += double(x)
    return result
"""


def traces(command, *flags):
    checks = json.loads(command("total", "--trace", "--json", *flags)[1])["checks"]
    return {c["name"]: c["detail"]["trace"] for c in checks if "trace" in (c["detail"] or {})}


def test_a_trace_tells_each_line_and_folds_a_loop(course, command):
    course.only(ONE_CASE)
    course.visible("total.py", DOUBLES)
    lines = traces(command)["Six"]["lines"]
    told = [(line.get("code") or line["remark"], line.get("changes", [])) for line in lines]

    def turn(x, result):
        call = [
            ("into double", [f"x = {x}"]),
            ("return 2 * x", []),
            (f"double returns {2 * x}", []),
        ]
        added = [("result += double(x)", []), *call, ("back in total", [f"result = {result}"])]
        return [("for x in xs:", [f"x = {x}"]), *added]

    assert told == [
        ("result = 0", ["result = 0"]),
        *turn(1, 2),
        *turn(2, 6),
        ("… 3 more turns", ["x = 5", "result = 30"]),
        *turn(6, 42),
        ("return result", []),
        ("total returns 42", []),
    ]
    assert "→ result = 30" in command("total", "--trace")[1]


def test_the_smallest_failing_call_is_traced_unless_another_is_chosen(course, command):
    course.visible("total.py", DOUBLES)
    assert list(traces(command)) == ["One number"]
    assert list(traces(command, "--only", "three")) == ["Three numbers"]
    assert "trace" not in command("total", "--json")[1].replace("traceback", "")


def test_a_hidden_call_is_traced_only_with_reveal(course, command):
    course.visible("total.py", "def total(xs):\n    first = xs[0]\n    return sum(xs) % 100\n")
    assert "77001" not in command("total", "--trace")[1]
    assert traces(command) == traces(command, "--only", "big") == {}
    assert traces(command, "--reveal")["Big"]["lines"][0]["changes"] == ["first = 77001"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("properties.py", "def test_sum(solution):\n    assert solution.total([7]) == 7\n"),
        ("test_total.py", "from total import total\ndef test_sum():\n    assert total([7]) == 7\n"),
    ],
)
def test_a_property_or_a_test_is_traced_too(course, command, name, text):
    course.only("")
    course.visible(name, text)
    course.visible("total.py", DOUBLES)
    [trace] = traces(command).values()
    assert (trace["call"], trace["lines"][-1]["remark"]) == ("total([7])", "total returns 14")


def test_code_that_notices_the_trace_keeps_its_score(course):
    source = "import sys\ndef total(xs):\n    return sum(xs) if sys.gettrace() else None\n"
    assert course.verdicts(source) == ["failed"] * 3


def test_a_passing_run_is_neither_traced_nor_examined(course, monkeypatch):
    course.only("- {name: Refuses, input: {xs: [a]}, raises: TypeError}\n" + ONE_CASE)
    monkeypatch.delattr("grader.sandbox.session.Session.examine")
    monkeypatch.delattr("grader.engine.explain.reruns._trace")
    assert course.grade(course.right).passed


@pytest.mark.parametrize(
    ("first_line", "is_noted"),
    [("", True), ("from provided import add", False), ("from provided import *", False)],
)
def test_a_provided_name_that_is_not_imported_gets_a_note(course, first_line, is_noted):
    course.visible("provided.py", "def add(xs):\n    return sum(xs)\n")
    report = course.grade(f"{first_line}\ndef total(xs):\n    return add(xs)\n")
    assert report.passed
    assert any("needs `from provided import add`" in note for note in report.notes) is is_noted
