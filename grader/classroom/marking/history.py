"""Every mark that was ever applied, so that none can drop out of marks.csv unnoticed.

A spreadsheet saves the whole file as it was when it was opened, without the marks given since.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.marking.marks import Mark, Place
from grader.errors import UsageError
from grader.storage import write_whole

HISTORY_FILE = "marks.history.jsonl"


class _Entry(Struct, frozen=True, omit_defaults=True):
    """One line of the file. With no points and no comment, it says that a mark was removed."""

    time: str
    student: str
    item: str
    points: float | None
    comment: str
    item_removed: bool = False  # if the item comes back, its marks start afresh
    marker: str = ""  # who gave it, if they were signed in to `grade serve`


class MarkHistory:
    """The content of marks.history.jsonl. Lines are only ever added to it."""

    def __init__(self, folder: Path, renamed: Mapping[str, str]) -> None:
        """Read the file. `renamed` gives the present key for each student's key that changed."""
        self._path = folder / HISTORY_FILE
        self._content = self._path.read_bytes() if self._path.exists() else b""
        self._unsaved: list[_Entry] = []
        self._versions: dict[Place, list[Mark]] = defaultdict(list)  # oldest first
        self.markers: dict[Place, str] = {}  # of each latest mark
        try:
            entries = msgspec.json.Decoder(_Entry).decode_lines(self._content)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UsageError(
                f"{self._path} is damaged: {error}. Restore it, or delete it to take marks.csv "
                "as it is."
            ) from error
        for entry in entries:
            place = renamed.get(entry.student, entry.student), entry.item
            self._versions[place].append(Mark(entry.points, entry.comment))
            self.markers[place] = entry.marker
            if entry.item_removed:
                del self._versions[place]

    def versions(self, place: Place) -> list[Mark]:
        """Return the marks that a place has had, oldest first."""
        return self._versions.get(place, [])

    def lost(self, marks: Mapping[Place, Mark]) -> dict[Place, Mark]:
        """Return the latest marks that these lack, or hold only in part or as they once were."""
        return {
            place: latest
            for place, (*earlier, latest) in self._versions.items()
            if _is_undone(latest, earlier, marks.get(place, Mark()))
        }

    def add(self, place: Place, mark: Mark, marker: str = "") -> None:
        """Note that this is the place's mark now. An empty mark is one that was removed."""
        if mark != (self.versions(place) or [Mark()])[-1]:
            self._versions[place].append(mark)
            self.markers[place] = marker
            self._unsaved.append(_Entry(_now(), *place, mark.points, mark.comment, marker=marker))

    def keep_only(self, items: Container[str]) -> None:
        """Stop watching the marks on other items. A removed check's rows have to leave the file."""
        for place in [place for place in self._versions if place[1] not in items]:
            del self._versions[place]
            self._unsaved.append(_Entry(_now(), *place, None, "", item_removed=True))

    def save(self) -> None:
        """Write the file, if anything was added. The caller must hold `marks_lock`."""
        if self._unsaved:
            lines = msgspec.json.Encoder().encode_lines(self._unsaved)
            self._content = (self._content.rstrip() + b"\n" + lines).lstrip()
            write_whole(self._path, self._content)
            self._unsaved = []


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _is_undone(latest: Mark, earlier: list[Mark], present: Mark) -> bool:
    if present == latest:
        return False
    lost_points = present.points is None and latest.points is not None
    lost_comment = present == Mark(latest.points)
    return lost_points or lost_comment or present in earlier
