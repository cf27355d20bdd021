"""Having the workers draw each student's pages, which are written as they come back."""

from collections import deque
from concurrent.futures import Future

from grader.classroom.grading.messages import Workers
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.drawing import Drawing, DrawingTask
from grader.classroom.outputs.output import OutputWriter

_AHEAD = 8  # drawings for each worker, which wait behind its gradings


class Drawings:
    """The drawings that are under way. One that fails is left for `write_class` to make."""

    def __init__(self, workers: Workers, output: OutputWriter) -> None:
        self._workers, self._output = workers, output
        self._running: deque[tuple[GradebookRow, Future[Drawing]]] = deque()

    def add(self, task: DrawingTask) -> None:
        """Start a drawing, and write those that are ready."""
        running = self._running
        running.append((task.row, self._workers.draw(task)))
        while running and (running[0][1].done() or len(running) > _AHEAD * self._workers.count):
            self._write_first()

    def finish(self) -> None:
        """Wait for the rest, and write them."""
        while self._running:
            self._write_first()

    def _write_first(self) -> None:
        row, future = self._running.popleft()
        if not (future.cancelled() or future.exception()):
            self._output.write_drawing(row, future.result())
