"""What a failure's detail shows, under which labels and in which order, for every renderer."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from grader.checks.outcome import Detail, Frame, Trace
from grader.text import printable
from grader.values.show import Marked

if TYPE_CHECKING:  # a Report draws itself in Jupyter with this module
    from grader.report import CheckResult


class DetailRow(NamedTuple):
    """One labelled part of a failure, such as its call or its expected value."""

    label: str
    value: str | Marked | Frame

    @property
    def text(self) -> str:
        """The value as plain text, for a renderer that has no styles."""
        if isinstance(self.value, Frame):
            return f"{self.value.place}: {self.value.code}"
        return str(self.value)


def check_rows(check: CheckResult) -> Iterator[DetailRow]:
    """Yield a failed check's rows: what happened, the author's reason and hint, and any trace."""
    yield from detail_rows(check.detail or Detail())
    if check.why:
        yield DetailRow("why", printable(check.why))
    if check.shown_hint:
        yield DetailRow("hint", printable(check.shown_hint))
    if check.detail and check.detail.trace:
        yield from _trace_rows(check.detail, check.detail.trace)


def detail_rows(detail: Detail) -> Iterator[DetailRow]:
    """Yield a row for each part of the detail. Nothing is cut: only a renderer knows its room."""
    if detail.setup:
        yield DetailRow("with", detail.setup)
    for step in detail.steps:
        yield DetailRow("call", step.call)
        if step.returned:
            yield DetailRow("returned", step.returned)
    if detail.variable:
        yield DetailRow("variable", detail.variable)
    if detail.terminal:
        yield DetailRow("terminal", _with_margin(detail.terminal))
    if detail.expected:
        yield DetailRow("expected", detail.expected)
    if detail.actual:
        yield DetailRow("actual", detail.actual)
    if detail.assertion:
        yield DetailRow("check", detail.assertion)
    if detail.printed:
        yield DetailRow("printed", detail.printed)
    for frame in detail.traceback:
        yield DetailRow("at", frame)
    if detail.values:
        yield DetailRow("values", "\n".join(detail.values))
    if detail.clue:
        yield DetailRow("clue", detail.clue)


def _with_margin(terminal: Marked) -> Marked:
    """Put `>` beside the marked line, since plain text has no other way to mark it."""
    if not terminal.marked:
        return terminal
    return Marked(
        indent(terminal.before, "  ") + "> ", terminal.marked, indent(terminal.after, "  ")
    )


def _trace_rows(detail: Detail, trace: Trace) -> Iterator[DetailRow]:
    if [step.call for step in detail.steps] != [trace.call]:
        yield DetailRow("traced", trace.call)
    width = max((len(line.place) for line in trace.lines), default=0)
    texts = []
    for line in trace.lines:
        margin = "  " * line.depth
        texts.append(f"{line.place:{width}}  {margin}{line.code or line.remark}")
        texts += [f"{'':{width}}  {margin}  → {change}" for change in line.changes]
    yield DetailRow("trace", "\n".join(texts) or "None of your lines ran.")
