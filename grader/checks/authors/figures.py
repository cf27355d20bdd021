"""What a check knows as `figures`: the data of each figure that the student's code has drawn."""

from typing import Any

import msgspec
from msgspec import Struct

from grader.checks.context import CheckContext
from grader.notebook.answers import parts_called
from grader.sandbox.operations.notebook import DescribeFigures
from grader.sandbox.session import Session


class Series(Struct, frozen=True):
    """A line, a set of points or a set of bars. Categories and dates on a line are text."""

    label: str
    x: list[float | str]
    y: list[float | str]
    widths: list[float] = []  # of bars


class Axes(Struct, frozen=True):
    """One plot in a figure."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    xticks: list[str]
    yticks: list[str]
    legend: list[str]
    lines: list[Series]
    points: list[Series]
    bars: list[Series]
    wedges: list[float]  # each slice's share of a pie


class Figure(Struct, frozen=True):
    """One figure, as data."""

    title: str
    axes: list[Axes]
    number: int  # among all that were drawn, from 0
    cell: int | None  # of the notebook, unless a check's call drew it


class Figures:
    """The fixture `figures`."""

    def __init__(self, context: CheckContext, session: Session) -> None:
        self._submission, self._session = context.submission, session

    def __call__(self, answer: str | None = None) -> list[Figure]:
        """Return the figures in the order in which they were begun: all, or one marked part's."""
        reply = self._session.perform(DescribeFigures())
        try:
            figures = [self._read(number, *each) for number, each in enumerate(reply)]
        except (TypeError, msgspec.ValidationError):
            raise AssertionError("Your figures could not be read.") from None
        if answer is None:
            return figures
        parts = parts_called(self._submission.answers, answer)
        assert parts, not_marked(answer)
        cells = {piece.cell for part in parts for piece in part.pieces}
        return [figure for figure in figures if figure.cell in cells]

    def _read(self, number: int, line: int, data: dict[str, Any]) -> Figure:
        cell = self._submission.cell_at(line)
        return msgspec.convert({**data, "number": number, "cell": cell}, Figure)


def not_marked(answer: str) -> str:
    """Return the message for a notebook that has no part of this name."""
    return (
        f'No part of the notebook is marked as "{answer}". '
        "It lies between <!-- BEGIN QUESTION --> and <!-- END QUESTION --> in Markdown cells."
    )
