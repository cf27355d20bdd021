"""What a student hands in: bytes, which the grader reads and never runs."""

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
    filename: str
    source: bytes
    files: dict[str, bytes] = field(default_factory=dict)  # declared files and helper modules
    places: tuple[str, ...] = ()  # where each line came from, if not from a plain file
    notes: tuple[str, ...] = ()
    cells: tuple[tuple[int, str], ...] = ()  # a notebook's code as it was typed, by cell number
    answers: tuple["MarkedPart", ...] = ()  # its marked parts, which a person may be shown
    unread_names: tuple[tuple[int, str], ...] = ()  # set in cells that were skipped, with the line

    @cached_property
    def key(self) -> str:
        """The same for submissions with the same content, whatever they are called."""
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
        """The number of the cell that a line of the source is from."""
        found = re.match(r"cell (\d+)", self.place(line))
        return int(found[1]) if found else None

    def place(self, line: int) -> str:
        """A line of the source, as the student knows it."""
        return self.places[line - 1] if 0 < line <= len(self.places) else f"line {line}"


NO_SUBMISSION = Submission("", b"")  # stands in where a check is run with no code at all
