"""What a failure's detail shows, under which labels and in which order, for every renderer."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.checks.outcome import Detail, Frame
from grader.report.model import CheckResult
from grader.text import printable
from grader.values.show import Marked


class DetailRow(NamedTuple):
    label: str
    value: str | Marked | Frame

    @property
    def text(self) -> str:
        """The value for a renderer that has no styles."""
        if isinstance(self.value, Frame):
            return f"{self.value.place}: {self.value.code}"
        return str(self.value)


def check_rows(check: CheckResult) -> Iterator[DetailRow]:
    """What happened, and then what the author says of it."""
    yield from detail_rows(check.detail or Detail())
    if check.why:
        yield DetailRow("why", printable(check.why))
    if check.hint:
        yield DetailRow("hint", printable(check.hint))


def detail_rows(detail: Detail) -> Iterator[DetailRow]:
    """The parts that the detail has. Nothing is cut, since only a renderer knows its room."""
    if detail.setup:
        yield DetailRow("with", detail.setup)
    for step in detail.steps:
        yield DetailRow("call", step.call)
        if step.returned:
            yield DetailRow("returned", step.returned)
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
