"""otter's questions, and figures. The handlers are in child/notebook/handlers.py."""

from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation


@dataclass
class EnterQuestion(Operation[None]):
    """Put the module's variables back as they were at the notebook's check of this question."""

    module: Any
    question: str

    is_chore = True


@dataclass
class EnterTestCell(Operation[None]):
    """Put the module's variables back as they were before the test cell that has this id."""

    module: Any
    cell: str

    is_chore = True


@dataclass
class DescribeFigures(Operation[list[tuple[int, dict[str, Any]]]]):
    """Give the line and the data of each figure that has something in it."""

    label = "<figures>"


@dataclass
class DrawFigure(Operation[object]):
    """Give a figure as the bytes of a PNG file, unless the child lies."""

    number: int  # its position among those that `DescribeFigures` gives

    label = "<picture>"
