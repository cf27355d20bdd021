"""Which failure comes first, what is said once, and what is in view."""

import ast
import re

import pytest
from msgspec.structs import replace
from rich.console import Group

from grader.checks.outcome import Detail, Frame, Step
from grader.course import load_exercise
from grader.local import open_grader
from grader.report import CheckResult, Report, gradescope
from grader.report.failures import distinct_failures
from grader.report.html import result_html
from grader.report.json import to_json
from grader.report.terminal import draw, draw_feedback
from grader.report.widgets import plain_text
from grader.submission.reading import read_submission
from grader.values.show import Marked, highlight

CASES = """
- {name: Long, input: {xs: [1, 2, 3, 4]}, expect: 10, why: Four make ten.}
- {name: Short, input: {xs: [5]}, expect: 5, why: One is its own sum.}
- {name: Middle, input: {xs: [3, 4]}, expect: 7}
"""
RAISES = "def total(xs):\n    return {}[len(xs)]\n"


def groups(report):
    return [
        [c.name for c in (each.check, *each.alike)] for each in distinct_failures(report.checks)
    ]


def drawings(report):
    tests = gradescope.results(report)["tests"]
    on_gradescope = "\n".join(test["output"] for test in tests)
    return [plain_text(draw(report)), result_html(report), on_gradescope]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return {}[len(xs)]", [["Short", "Middle", "Long"]]),
        ("sum(xs)", [["Short", "Middle", "Long"]]),
        ("return -1", [["Short"], ["Middle"], ["Long"]]),
        ("return xs[1] / 0", [["Short"], ["Middle", "Long"]]),
        ("if len(xs) == 2: 1 / 0\n    1 / 0", [["Short", "Long"], ["Middle"]]),
        ("if len(xs) == 1: raise NotImplementedError\n    1/0", [["Middle", "Long"], ["Short"]]),
    ],
)
def test_the_smallest_comes_first_with_those_of_its_cause(course, body, expected):
    course.only(CASES)
    report = course.grade(f"def total(xs):\n    {body}\n")
    assert groups(report) == expected
    assert [check.name for check in report.checks] == ["Long", "Short", "Middle"]


def test_none_from_another_function_is_another_cause(course):
    course.visible("exercise.yaml", "title: Two\nfunction: [total, most]")
    other = "- {name: Other, function: most, input: {xs: [1, 2, 3, 4, 5]}, expect: 5}"
    course.only(CASES.replace("input:", "function: total, input:") + other)
    report = course.grade("def total(xs): pass\ndef most(xs): pass")
    assert groups(report) == [["Short", "Middle", "Long"], ["Other"]]


def test_every_renderer_gives_the_same_explanation(course):
    course.only(CASES)
    course.hidden("cases.yaml", "- {name: Big, input: {xs: []}, expect: 0, why: A secret.}")
    report = course.grade(RAISES)
    for drawing in [*drawings(report), report._repr_html_()]:
        assert drawing.count("Your code raised KeyError: 1") == 1
        assert "One is its own sum." in drawing and "A secret." not in drawing
        assert re.search("Middle.+ and .+Long.+ fail in the same way", drawing)
    assert "A secret." not in to_json(report) and report.checks[-1].cause is None
    assert "A secret." in plain_text(draw(course.grade(RAISES, reveal=True), reveal=True))


def test_a_missing_function_is_said_once_and_counted(course):
    report = course.grade("def totl(xs): pass")
    for drawing in drawings(report)[:2]:
        assert drawing.count("Your file doesn") == 1
        assert "2 visible checks: Your file" in drawing and "totl" in drawing


def test_an_edited_why_shows_without_running_a_check(course):
    course.visible("properties.py", "def test_it(solution): assert solution.total([]) == 0")
    answer = course.write("answer.py", RAISES)
    earlier = None
    for why in ("Before.", "After."):
        course.only(f"- {{name: One, input: {{xs: [5]}}, expect: 5, why: {why}}}")
        exercise = load_exercise(course.exercise)
        with open_grader(exercise) as grader:
            grading = grader.grade(read_submission(exercise, answer), earlier=earlier)
        earlier = grading.new_records
        assert grading.report.checks[0].why == why
    assert grading.scores.checks_run == 0


def failing(detail, **fields):
    check = CheckResult("Wide", "case", False, "failed", 0, 1, "It differs. " * 30, detail=detail)
    check = replace(check, why="Because it is. " * 30, hint="Look again. " * 30)
    other = replace(check, name="Later", kind="property", message="Another.")
    return Report(exercise="e", score=0, max_score=2, passed=False, checks=[other, check], **fields)


@pytest.mark.parametrize("notes", [[], ["A long note. " * 60]])
def test_a_long_failure_fits_the_screen_and_loses_nothing(notes):
    rows = [{"row": number, "text": "word " * 9} for number in range(60)]
    expected, actual = highlight([*rows, "right", *rows], [*rows, "wrong", *rows], (60,))
    detail = Detail(steps=[Step(f"f({rows})")], expected=expected, actual=actual, printed="a\n" * 9)
    report = failing(detail, notes=notes, diagnosis="You did this. " * 15)
    at_the_end = plain_text(draw(report))
    in_watch = plain_text(Group(*draw_feedback(report.checks, notes)))
    for view in (at_the_end.splitlines()[-23:], in_watch.splitlines()[1:12]):
        assert re.search("✗ Wide.*expected .*'right'.*actual .*'wrong'.*why", " ".join(view))
    for whole in (at_the_end, in_watch):
        call = re.search(r"call +(f\( *\n.*?\]\))", whole, re.DOTALL)[1]
        assert ast.literal_eval(ast.parse(call).body[0].value.args[0]) == rows


def test_values_with_no_marked_difference_are_not_cut_to_look_alike():
    detail = Detail(expected=Marked("x" * 390 + "right"), actual=Marked("x" * 390 + "wrong"))
    view = " ".join(plain_text(draw(failing(detail))).splitlines()[-23:])
    assert re.search("✗ Wide.*xright.*xwrong", view)


def test_a_notebook_gets_text_as_text_and_styles_that_stay_inside():
    detail = Detail(printed="<script>", traceback=[Frame("line 1", "<img src=x>")])
    html = failing(detail, file="<img>.py")._repr_html_()
    assert "&lt;script&gt;" in html and "<script" not in html and "<img" not in html
    styles = re.search("<style>(.*)</style>", html, re.DOTALL)[1]
    selectors = ",".join(re.findall(r"([^{}]+)\{", styles)).split(",")
    assert {selector.split()[0] for selector in selectors} == {".grade-report"}


@pytest.mark.parametrize(
    ("source", "said"),
    [("def total(xs)", "did not load"), ("def total(xs): return sum(xs)", "uses a forbidden name")],
)
def test_what_stops_every_check_counts_the_hidden_ones(course, source, said):
    course.visible("exercise.yaml", "title: Total\nfunction: total\nforbid: [sum]")
    course.only(CASES)
    course.hidden("cases.yaml", "- {name: Big, input: {xs: []}, expect: 0}")
    report = course.grade(source)
    for drawing in (plain_text(draw(report)), result_html(report)):
        assert f"4 checks: Your file {said}" in drawing
