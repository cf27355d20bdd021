"""Who is marking which class, and what they may know of its students."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.marking.final import GradebookRow


@dataclass(frozen=True)
class Desk:
    """One marker's view of one class folder."""

    folder: Path
    trouble: str = ""  # why the folder's other files are behind
    marker: str = ""  # the name that their marks are signed with
    # While names are hidden, it gives what a student is called, from their key.
    pseudonym: Callable[[str], str] | None = None
    # Given the keys of all who have work, it returns those that are this marker's to mark.
    share: Callable[[list[str]], set[str]] = lambda _: set()

    def shown_key(self, key: str) -> str:
        """Return what the page knows a student by."""
        return self.pseudonym(key) if self.pseudonym else key

    def by_shown_key(self, rows: Sequence[GradebookRow]) -> dict[str, GradebookRow]:
        """Return the rows by what the page knows their students by."""
        return {self.shown_key(row.student.key): row for row in rows}

    def attachments(self, row: GradebookRow) -> dict[str, str]:
        """Return the hash of each file to open, by its path. A path may hold a name."""
        if not self.pseudonym:
            return row.attachments
        numbered = enumerate(row.attachments.items(), 1)
        return {f"file {number}{Path(path).suffix}": key for number, (path, key) in numbered}
