"""Drawing a lesson's figure in a terminal, one step at a time."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from grader.lessons.figure import Bar, FigureStep, LessonFigure, Prediction
from grader.report.widgets import label_grid
from grader.text import printable

_BAR_WIDTH = 24


def draw_question(
    figure: LessonFigure, index: int, predict: Prediction
) -> Iterator[RenderableType]:
    """Draw the question about a step, below the data of the step before it."""
    yield from _draw_title(figure, index)
    if index:
        yield from _draw_data(figure.steps[index - 1])
    yield from (Text(printable(predict.question), "bold"), Text())
    options = enumerate(map(printable, predict.options), 1)
    yield label_grid([(str(number), option) for number, option in options], "bold cyan")


def draw_step(figure: LessonFigure, index: int, guess: int | None) -> Iterator[RenderableType]:
    """Draw a step, below how the reader's guess at it turned out, if they made one."""
    step = figure.steps[index]
    yield from _draw_title(figure, index)
    if predict := step.predict:
        verdict = ("Right. ", "green") if guess == predict.answer else ("Not quite. ", "yellow")
        answer = printable(predict.options[predict.answer - 1])
        yield Text.assemble(verdict if guess else "", "The answer: ", (answer, "bold"))
        yield from (Text(printable(predict.explanation)), Text())
    yield from _draw_data(step)
    yield Text(printable(step.text))


def _draw_title(figure: LessonFigure, index: int) -> Iterator[RenderableType]:
    place = f"  step {index + 1} of {len(figure.steps)}"
    yield Text.assemble((printable(figure.title), "bold magenta"), (place, "dim"))
    yield Text()


def _draw_data(step: FigureStep) -> Iterator[RenderableType]:
    if step.table:
        headings, *rows = [[Text(printable(cell)) for cell in row] for row in step.table]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, border_style="dim")
        for heading in headings:
            table.add_column(heading, overflow="fold")
        for row in rows:
            table.add_row(*row)
        yield from (table, Text())
    if step.bars:
        yield label_grid([(printable(bar.label), _draw_bar(bar)) for bar in step.bars])
        yield Text()


def _draw_bar(bar: Bar) -> Text:
    filled = round(_BAR_WIDTH * bar.value / bar.out_of)
    amount = f"{bar.value:g}" if bar.out_of == 1 else f"{bar.value:g} of {bar.out_of:g}"
    return Text.assemble(("━" * filled, "cyan"), ("·" * (_BAR_WIDTH - filled), "dim"), " ", amount)
