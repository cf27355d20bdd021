"""Keeping grades.csv, the pages and the LMS's files in step with the marks."""

import threading
from pathlib import Path

from grader.classroom.outputs.output import WrittenOutputs, write_outputs
from grader.classroom.storage.folder import open_class
from grader.errors import GradeError

_PAUSE_SECONDS = 3  # a large class takes seconds to write, so it waits for a pause in the marking


class Publisher:
    """The writer of a folder's outputs while marking goes on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing, self._scheduling = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self.trouble = ""  # why the files are behind

    def write_soon(self) -> None:
        """Write the outputs in the background, once the marks have been left alone for a moment."""
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_PAUSE_SECONDS, self._try_writing)
            self._timer.daemon = True
            self._timer.start()

    def write_now(self) -> WrittenOutputs:
        """Write the outputs at once. Raise a GradeError if they can't be written."""
        if self._timer:
            self._timer.cancel()
        return self._write()

    def _write(self) -> WrittenOutputs:
        with self._writing, open_class(self._folder) as graded:
            return write_outputs(graded)

    def _try_writing(self) -> None:
        try:
            self._write()
            self.trouble = ""
        except GradeError as error:
            self.trouble = f"The marks are saved, but the other files are behind. {error}"
            self.write_soon()
