"""What the grader may ask about otter's questions and about figures."""

from typing import Any

from grader.sandbox import protocol
from grader.sandbox.chance import seed_cell
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.notebook import otter, questions
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.operations.notebook import (
    DescribeFigures,
    DrawFigure,
    EnterQuestion,
    EnterTestCell,
)


def stand_in_for_otter(request: protocol.Load) -> None:
    """Have `import otter` give our stand-in, unless the submission has a module of that name."""
    if "otter" not in (request.module, *request.helpers):
        otter.install()


@handles(EnterQuestion)
def _enter_question(child: ChildContext, request: EnterQuestion) -> None:
    is_new = questions.enter(request.module, request.question)
    if is_new and child.load.cell_seed:  # in otter, a question's cases run in a cell of their own
        seed_cell(vars(request.module), *child.load.cell_seed)


@handles(EnterTestCell)
def _enter_test_cell(_: ChildContext, request: EnterTestCell) -> None:
    questions.enter_cell(request.module, request.cell)


@handles(DescribeFigures)
def _describe_figures(_: ChildContext, request: DescribeFigures) -> Any:
    return SCREEN.figures()


@handles(DrawFigure)
def _draw_figure(_: ChildContext, request: DrawFigure) -> bytes:
    return SCREEN.picture(request.number)
