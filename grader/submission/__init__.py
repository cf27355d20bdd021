"""What a student hands in: bytes, which the grader reads and never runs.

| File | Job |
|---|---|
| `reading.py` | reads the work at a path; start at `read_submission` |
| `assembling.py` | adds the declared files and the imported modules to the main file |
| `files.py` | lists a folder's files, and knows what their names say |

The others are imported only where they are needed:

| File | Job |
|---|---|
| `uploads.py` | reads a folder, a zip or a student's part of a class's download |
| `archives.py` | opens zips |
| `locating.py`, `pick_file.py` | find the work, and its main file, in an upload |
| `tests_file.py`, `essay_file.py` | recognise a student's tests or essay under another name |
| `own_data.py` | adds the student's own data files |
| `notebooks.py` | reads a notebook |
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from grader.storage import digest

if TYPE_CHECKING:
    from grader.notebook.answers import MarkedPart

NO_MAIN_FILE = b"# There is no main file.\n"  # the source of work that is all in its further files


@dataclass(frozen=True)
class Submission:
    """The files of one student's work. A notebook's `source` is its code as one Python file."""

    filename: str
    source: bytes
    files: dict[str, bytes] = field(default_factory=dict)  # declared files, helper modules and data
    places: tuple[str, ...] = ()  # where each line came from, if not from a plain file
    notes: tuple[str, ...] = ()
    cells: tuple[tuple[int, str], ...] = ()  # a notebook's code as it was typed, by cell number
    answers: tuple["MarkedPart", ...] = ()  # its marked parts, which a person may be shown
    unread_names: tuple[tuple[int, str], ...] = ()  # set in cells that were skipped, with the line
    left_out: tuple[str, ...] = ()  # data files that the code reads, but no check is given

    @cached_property
    def key(self) -> str:
        """A hash that submissions with the same content share, whatever they are called."""
        shown = [self.cells, self.answers] if self.is_notebook else []
        return digest(self.source, sorted(self.files.items()), self.places, self.notes, *shown)

    @property
    def has_main_file(self) -> bool:
        return self.source != NO_MAIN_FILE

    def lacks(self, name: str) -> bool:
        """Whether a declared file is absent, or all that a declared folder would hold."""
        return not any(path == name or path.startswith(f"{name}/") for path in self.files)

    @property
    def is_notebook(self) -> bool:
        return bool(self.places)

    @cached_property
    def cell_starts(self) -> tuple[int, ...]:
        """The first line of each of a notebook's cells in the source."""
        return tuple(n for n, place in enumerate(self.places, 1) if place.endswith(", line 1"))

    def cell_at(self, line: int) -> int | None:
        """Return the number of the cell that a line of the source is from, in a notebook."""
        found = re.match(r"cell (\d+)", self.place(line))
        return int(found[1]) if found else None

    def place(self, line: int) -> str:
        """Name a line of the source as the student knows it, such as "cell 3, line 2"."""
        return self.places[line - 1] if 0 < line <= len(self.places) else f"line {line}"


NO_SUBMISSION = Submission("", b"")  # stands in where a check is run with no code at all
