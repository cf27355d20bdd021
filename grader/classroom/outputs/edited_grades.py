"""Keeping a table of grades that somebody edited from being overwritten."""

import csv
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.classroom.cells import inert, number
from grader.classroom.marking.marks import MARKS_FILE
from grader.storage import digest, write_whole

_VERSION_1_COLUMNS = 11


def set_edits_aside(
    path: Path, new: bytes, scores: Mapping[str, float | None] | None = None
) -> list[str]:
    """Call it just before `new` is written. `scores` are the last run's. Returns what to say."""
    hashes_path = path.with_name(f".{path.stem}.hashes")
    present = path.read_bytes() if path.is_file() else new
    if hashes_path.is_file():
        is_ours = digest(present).encode() in hashes_path.read_bytes().split()
    else:
        is_ours = _is_unedited_version_1(present, new, scores or {})
    notes = []
    if present != new and not is_ours:
        endings = (f".edited-{n}.csv" if n > 1 else ".edited.csv" for n in count(1))
        aside = next(each for each in map(path.with_suffix, endings) if not each.exists())
        path.replace(aside)
        present = new
        notes.append(
            f"{path.name} had been edited, and is kept as {aside.name}. Edits there change no "
            f"grade: put points and comments in the exercise's {MARKS_FILE}."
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
    return len(old) == _VERSION_1_COLUMNS and note in (new["note"] if new else "")


def _rows(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))
