"""What a student hands in: bytes, which the grader reads and never runs."""

from dataclasses import dataclass, field
from functools import cached_property

from grader.storage import digest


@dataclass(frozen=True)
class Submission:
    filename: str
    source: bytes
    files: dict[str, bytes] = field(default_factory=dict)  # declared files and helper modules
    places: tuple[str, ...] = ()  # where each line came from, if not from a plain file
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for submissions with the same content, whatever they are called."""
        return digest(self.source, sorted(self.files.items()), self.places, self.notes)

    @property
    def is_notebook(self) -> bool:
        return bool(self.places)

    def place(self, line: int) -> str:
        """A line of the source, as the student knows it."""
        return self.places[line - 1] if 0 < line <= len(self.places) else f"line {line}"
