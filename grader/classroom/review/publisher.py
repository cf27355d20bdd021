"""Keeping grades.csv, the pages and the LMS's files in step with marks.csv and late.yaml."""

import threading
from pathlib import Path
from time import monotonic

from grader.classroom.marking.decisions import decisions_version
from grader.classroom.outputs.output import WrittenOutputs, write_outputs
from grader.classroom.storage.folder import open_class
from grader.errors import GradeError

_PAUSE_SECONDS = 3  # a large class takes seconds to write, so it waits for a pause in the marking
_LOOK_SECONDS = 0.25


class Publisher:
    """The writer of a folder's outputs while marking goes on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing, self._stopped = threading.Lock(), threading.Event()
        self._copies: list[str] = []  # the notes on files that were kept aside in the background
        self.trouble = ""  # why the files are behind

    def follow(self) -> None:
        """Write the outputs in the background whenever the files change, whoever changed them."""
        threading.Thread(target=self._watch, daemon=True).start()

    def write_now(self) -> WrittenOutputs:
        """Stop following, and write the outputs. Raise a GradeError if they can't be written."""
        self._stopped.set()
        written = self._write()
        written.notes.extend(self._copies)
        return written

    def _watch(self) -> None:
        seen, written, since = decisions_version(self._folder), None, monotonic()
        while not self._stopped.wait(_LOOK_SECONDS):
            if (present := decisions_version(self._folder)) != seen:
                seen, since = present, monotonic()
            elif present != written and monotonic() - since >= _PAUSE_SECONDS:
                try:
                    self._copies += self._write().copies
                    written, self.trouble = present, ""
                except GradeError as error:
                    self.trouble = f"The marks are saved, but the other files are behind. {error}"
                    since = monotonic()

    def _write(self) -> WrittenOutputs:
        with self._writing, open_class(self._folder) as graded:
            return write_outputs(graded)
