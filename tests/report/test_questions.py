"""Subtotals, folding and readable points, in each way that a report is drawn."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.engine.reporting import totals_of
from grader.report import CheckResult, Report, gradescope
from grader.report.html import result_html
from grader.report.redaction import redact
from grader.report.terminal import draw
from grader.report.totals import in_order
from grader.report.widgets import plain_text
from grader.text import fraction, points_text


def row(name, score, worth, question=None, hidden=False, **more):
    verdict = "passed" if score == (worth or more.get("extra_points")) else "failed"
    return CheckResult(name, "case", hidden, verdict, score, worth, question=question, **more)


def report_of(*checks):
    return Report(exercise="project", checks=list(checks), **totals_of(list(checks), None))


SMALL = round(2 / 107, 9)
PROJECT = report_of(
    *(row(f"Ten {n}", 0, 1, "Q10") for n in range(20)),
    *(row(f"One {n}", SMALL, SMALL, "Q1") for n in range(107)),
    row("Seen", 1, 1, "<b>Q2"),
    row("A share", 1, 4, "<b>Q2"),
    row("Unseen", 0, 2, "<b>Q2", hidden=True, message="a secret"),
    row("Alone", 2, 0, "Stars", extra_points=2),
    *(row(f"Loose {n}", 1, 1) for n in range(40)),
)


def lines_of(report, reveal=False):
    return [" ".join(line.split()) for line in plain_text(draw(report, reveal)).splitlines()]


def test_the_terminal_folds_what_passed():
    lines = lines_of(redact(PROJECT))
    assert lines[2:18] == [
        "Questions",
        "✗ <b>Q2 1 of 3 checks passed 2/7",
        "~ A share partial 1/4",
        "✗ Unseen (hidden) failed 0/2",
        "✓ Q1 107 checks passed 2/2",
        "✗ Q10 0 of 20 checks passed 0/20",
        *(f"✗ Ten {n} failed 0/1" for n in range(5)),
        "and 15 more",
        "✓ Stars Alone (extra credit) passed +2/2",
        "",
        "Visible cases",
        "✓ 40 checks passed 40/40",
    ]
    assert any(line.startswith("Score 46/69") for line in lines)
    assert "✗ Ten 19 failed 0/1" in lines_of(PROJECT, reveal=True)


def test_a_page_keeps_what_passed_behind_a_click():
    page = result_html(redact(PROJECT))
    in_view = re.sub(r"(?s)<details>.*?</details>", "", page)
    assert "One 5" in page and "0.019/0.019" in page and "One 5" not in in_view
    assert all(text in in_view for text in ("&lt;b&gt;Q2", "2/7", "A share", "Ten 19", "+2/2"))
    assert "2/7" not in result_html(redact(PROJECT), scored=False)


def test_gradescope_shows_no_hidden_points_in_a_visible_subtotal():
    results = gradescope.results(redact(PROJECT))
    tests = [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in results["tests"]]
    assert tests[:2] == [("<b>Q2", 2, 5, "visible"), ("Unseen", 0, 2, "after_published")]
    assert results["tests"][1]["number"] == "<b>Q2"
    assert "A share: 1/4" in results["tests"][0]["output"]
    assert "Unseen" not in results["tests"][0]["output"]
    assert ("Alone (extra credit)", 2, 0, "visible") in tests
    assert sum(test[1] for test in tests) == pytest.approx(results["score"])


def test_questions_go_by_their_numbers():
    names = ["Warm-up", "q10", "Q2", None, "1.10", "1.9", "Essay", "Q2"]
    assert in_order(names) == ["1.9", "1.10", "Q2", "q10", "Warm-up", "Essay"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (100, "100"),
        (0.125, "0.125"),
        (20 / 3, "6.67"),
        (2 / 107, "0.019"),
        (1e7, "10000000"),
    ],
)
def test_points_are_rounded_to_be_read(value, text):
    assert points_text(value) == text


@given(st.floats(0.01, 1000), st.floats(1e-5, 0.01))
def test_a_score_never_looks_like_a_mark_that_it_misses(mark, gap):
    score, out_of = fraction(mark - gap, mark).split("/")
    assert float(score) < float(out_of)
