"""A lesson's step-by-step figure. It is data, which a terminal or a web page may draw."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from grader.exercise import Amount
from grader.lessons.prose import Checked, ProseDocument

MAX_OPTIONS = 9  # each is chosen with one digit


class Prediction(Checked, frozen=True):
    """A question that the learner answers before its step is shown."""

    question: str
    options: tuple[str, ...]
    answer: int  # the right option, counted from 1
    explanation: str

    def problem(self) -> str | None:
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            return f"give from 2 to {MAX_OPTIONS} `options`."
        if not 1 <= self.answer <= len(self.options):
            return f"`answer` is the right option's number, from 1 to {len(self.options)}."
        return None


class Bar(Checked, frozen=True):
    """One bar of a chart."""

    label: str
    value: Amount
    out_of: Annotated[float, Meta(gt=0, le=1e9)] = 1

    def problem(self) -> str | None:
        if self.value > self.out_of:
            return f"`value` is over {self.out_of:g}. Give the bar's full length as `out_of`."
        return None


class FigureStep(Checked, frozen=True):
    """One step of a figure: its text, and any table, bars or question."""

    text: str
    table: tuple[tuple[str, ...], ...] = ()  # the first row holds the headings
    bars: tuple[Bar, ...] = ()
    predict: Prediction | None = None

    def problem(self) -> str | None:
        if len({len(row) for row in self.table}) > 1:
            return "the rows of `table` differ in length. Quote a cell that holds a comma."
        return None


class LessonFigure(Checked, frozen=True):
    """The content of a .figure.yaml file."""

    title: str
    steps: tuple[FigureStep, ...]

    def problem(self) -> str | None:
        return None if self.steps else "`steps` is empty. Add one, starting with `- text:`."


def read_figure(path: Path, shown: str, problems: list[str]) -> LessonFigure | None:
    """Read a figure's file. If something is wrong, add that to `problems` and return None."""
    before = len(problems)
    document = ProseDocument(path, shown, problems)
    return document.read(document.root, LessonFigure) if len(problems) == before else None
