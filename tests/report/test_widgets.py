"""What the renderers share."""

from grader.checks.outcome import Detail, Frame, Step
from grader.report import CheckResult
from grader.report.details import detail_rows
from grader.report.terminal import feedback_text
from grader.report.widgets import to_ascii
from grader.values.show import Marked

DETAIL = Detail(
    steps=[Step("stack()", returned="<Stack>"), Step("pop()")],
    expected=Marked("[1, ", "2", "]"),
    traceback=[Frame("stack.py, line 3", "return items[0]")],
)


def test_a_detail_has_rows_only_for_the_parts_that_it_has():
    assert [(row.label, row.text) for row in detail_rows(DETAIL)] == [
        ("call", "stack()"),
        ("returned", "<Stack>"),
        ("call", "pop()"),
        ("expected", "[1, 2]"),
        ("at", "stack.py, line 3: return items[0]"),
    ]


def test_feedback_as_text_has_no_styles(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    check = CheckResult("Pops", "case", False, "failed", 0, 1, "Not [red].", detail=DETAIL)
    text = feedback_text([check], notes=["A note."], diagnosis="You pop the first.")
    assert "\x1b" not in text
    for part in ("Not [red].", "[1, 2]", "A note.", "You pop the first."):
        assert part in text


def test_ascii_loses_nothing_unless_the_width_must_be_kept():
    assert to_ascii("✓ é•") == "+ \\xe9\\u2022"
    assert to_ascii("✓ é•", keep_width=True) == "+ ?*"
