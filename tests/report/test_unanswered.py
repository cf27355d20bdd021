"""A question that is not answered yet gives its answer away in no renderer."""

import json

import pytest

from grader.report.gradescope import results
from grader.report.html import notebook_html, result_html
from grader.report.json import to_json
from grader.report.terminal import draw
from grader.report.widgets import plain_text

ANSWER = "8471"
WHY = f"why: It comes to {ANSWER}."
VARIABLE = "cases.yaml", f"- {{name: Q, variable: share, expect: {ANSWER}, {WHY}}}"
CALL = "cases.yaml", f"- {{name: Q, input: {{xs: [1]}}, expect: [{ANSWER}], {WHY}}}"
NO_INPUT = "cases.yaml", f"- {{name: Q, input: {{}}, expect: {ANSWER}, {WHY}}}"
DOCTEST = "cases.yaml", f"- name: Q\n  doctest: |\n    >>> share\n    {ANSWER}"
COMPARISON = "cases.yaml", f"- name: Q\n  doctest: |\n    >>> share == {ANSWER}\n    True"
SUITE = "test_share.py", f"def test_q(env):\n    assert env['share'] == {ANSWER}"
TOTAL = "\ndef total(xs): return xs"


def everything_shown(course, check, source):
    course.only()
    course.visible(*check)
    if check is NO_INPUT:
        course.visible("total.py", "def total():\n    raise NotImplementedError")
    report = course.grade(source)
    assert (report.score, report.max_score) == (0, 1)
    drawn = plain_text(draw(report)), result_html(report), notebook_html(report)
    return [*drawn, to_json(report), json.dumps(results(report))]


@pytest.mark.parametrize(
    ("check", "source", "said"),
    [
        (VARIABLE, f"share = ...{TOTAL}", "not answered yet"),
        (VARIABLE, TOTAL, "define share"),
        (CALL, "def total(xs): return ...", "not answered yet"),
        (CALL, "def total(xs): return [...]", "not answered yet"),
        (NO_INPUT, "def total(): raise NotImplementedError", "written yet"),
        (DOCTEST, f"share = ...{TOTAL}", "not answered yet"),
        (COMPARISON, f"share = ...{TOTAL}", "not answered yet"),
        pytest.param(SUITE, f"share = ...{TOTAL}", "not answered yet", marks=pytest.mark.slow),
    ],
)
def test_a_blank_is_shown_no_answer(course, check, source, said):
    for shown in everything_shown(course, check, source):
        assert said in shown and ANSWER not in shown


@pytest.mark.parametrize(
    ("check", "source"),
    [(VARIABLE, f"share = 1{TOTAL}"), (CALL, "def total(xs): raise NotImplementedError")],
)
def test_an_attempt_and_an_example_call_still_show_what_is_expected(course, check, source):
    assert all(ANSWER in shown for shown in everything_shown(course, check, source))
