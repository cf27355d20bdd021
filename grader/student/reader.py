"""A reader's way through a lesson: a slide for each section, question and step of a figure."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.text import Text

from grader.errors import ExerciseError
from grader.lessons.figure import LessonFigure, Prediction
from grader.lessons.lesson import read_lesson
from grader.student import screen
from grader.student.figure import draw_question, draw_step
from grader.text import printable

KEYS = {"Enter": "go on", "←→": "back, skip", "↑↓": "scroll", "t": "task", "l": "list", "q": "quit"}


@dataclass(frozen=True)
class _Question:
    figure: LessonFigure
    index: int  # of the step that it is about
    predict: Prediction


@dataclass(frozen=True)
class _Step:
    figure: LessonFigure
    index: int


_Slide = str | _Question | _Step | ExerciseError


class LessonReader:
    """A reader's place in the lesson of an exercise. A broken lesson is one slide that says why."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.is_finished = False
        self._slides: list[_Slide] = []
        self._place = 0
        self._guesses: dict[int, int] = {}  # by the place of the step that was guessed at

    def open(self) -> None:
        """Read the files, and go on from where the reader left off, or else from the start."""
        slides = list(_slides(self.folder)) or [""]
        if self.is_finished or slides != self._slides:
            self._slides, self._place, self._guesses = slides, 0, {}
        self.is_finished = False

    def press(self, key: str) -> bool:
        """Handle a key, and return whether it led to another slide.

        At a question, Enter is not enough.
        """
        slide, before = self._slides[self._place], self._place
        if key == "left":
            self._place = max(0, self._place - 1)
        elif isinstance(slide, _Question) and key != "right":
            if key in [str(number + 1) for number in range(len(slide.predict.options))]:
                self._place += 1
                self._guesses[self._place] = int(key)
        elif key in ("enter", "right", "page down"):
            self.is_finished = self._place + 1 == len(self._slides)
            self._place += not self.is_finished
        return self._place != before

    def lines(self, console: Console) -> screen.Lines:
        """Draw the present slide."""
        match self._slides[self._place]:
            case _Question(figure, index, predict):
                return screen.render(console, *draw_question(figure, index, predict))
            case _Step(figure, index):
                guess = self._guesses.get(self._place)
                return screen.render(console, *draw_step(figure, index, guess))
            case str(markdown):
                return screen.markdown_lines(console, markdown, console.width)
            case error:
                problem = f"This lesson can't be shown. The task still works.\n{error}"
                return screen.render(console, Text(printable(problem), "red"))

    def status(self) -> Text:
        """Draw the line that says which slide this is, and what to press."""
        slide, number = self._slides[self._place], self._place + 1
        status = Text(f"Lesson, {number} of {len(self._slides)}.")
        if isinstance(slide, _Question):
            status.append(f" Predict: press 1 to {len(slide.predict.options)}.", "bold cyan")
        elif number == len(self._slides):
            status.append(" The task comes next. There, r brings you back.")
        return status


def _slides(folder: Path) -> Iterator[_Slide]:
    try:
        lesson = read_lesson(folder)
    except ExerciseError as error:
        yield error
        return
    for part in lesson.parts:
        if isinstance(part, str):
            yield part
            continue
        for index, step in enumerate(part.steps):
            if step.predict:
                yield _Question(part, index, step.predict)
            yield _Step(part, index)
