"""Keeping a grades.csv that somebody edited from being overwritten."""

import csv
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.classroom.cells import inert, number
from grader.classroom.gradebook import GRADES_FILE
from grader.classroom.marks import MARKS_FILE
from grader.storage import digest, write_whole

_HASHES_FILE = ".grades.hashes"  # of the file as it was last written, and the time before


def set_edits_aside(folder: Path, new: bytes, scores: Mapping[str, float | None]) -> list[str]:
    """Call it just before `new` is written. `scores` are the last run's. Returns what to say."""
    path, hashes_path = folder / GRADES_FILE, folder / _HASHES_FILE
    present = path.read_bytes() if path.is_file() else new
    if hashes_path.is_file():
        is_ours = digest(present).encode() in hashes_path.read_bytes().split()
    else:
        is_ours = _is_unedited_version_1(present, new, scores)
    notes = []
    if present != new and not is_ours:
        names = (f"grades.edited{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
        aside = next(name for name in names if not (folder / name).exists())
        write_whole(folder / aside, present)
        notes.append(
            f"{GRADES_FILE} had been edited, and is kept as {aside}. Edits there change no "
            f"grade: put points and comments in {folder / MARKS_FILE}."
        )
    # A crash may leave either in place.
    write_whole(hashes_path, f"{digest(present)}\n{digest(new)}\n".encode())
    return notes


def _is_unedited_version_1(old: bytes, new: bytes, scores: Mapping[str, float | None]) -> bool:
    """Version 1 kept no hash. Its file must have the stored scores, and no note or column more."""
    with suppress(UnicodeError, csv.Error, KeyError, TypeError):
        new_rows = {row["student"]: row for row in _rows(new)}
        old_rows = _rows(old)
        stored = {inert(student): number(score) for student, score in scores.items()}
        return {row["student"]: row["score"] for row in old_rows} == stored and all(
            _adds_nothing(row, new_rows.get(row["student"])) for row in old_rows
        )
    return False


def _adds_nothing(old: dict[str, str], new: dict[str, str] | None) -> bool:
    note = re.sub(r"\d+ items? left to a person\. ?", "", old["note"]).strip()
    return list(old)[-1] == "note" and len(old) == 11 and note in (new["note"] if new else "")


def _rows(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))
