"""grades.csv, and keeping a table of grades that somebody edited from being overwritten."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.marking.final import GradebookRow
from grader.classroom.marking.marks import MARKS_FILE
from grader.storage import digest, write_whole

_VERSION_1_COLUMNS = 11


def grades_csv(rows: Sequence[GradebookRow]) -> bytes:
    """Return grades.csv for the whole class. A score that is not known has an empty cell."""
    header = "student final_score out_of status name lms_id late submitted file feedback note"
    header += " raw_score penalty score max_score final_status unmarked lateness"
    lines = [
        [
            inert(row.student.key),
            number(row.final.score),
            number(row.final.out_of),
            row.status,
            inert(row.student.name),
            inert(row.student.lms_id),
            {True: "yes", False: "no", None: ""}[row.student.late],
            row.student.submitted,
            inert(row.file),
            inert(f"feedback/{row.page}.html"),
            inert(row.notes),
            number(row.final.raw),
            number(row.final.penalty),
            number(row.score),
            number(row.max_score),
            row.final.state,
            inert("; ".join(item.name for item in row.final.unmarked)),
            row.final.lateness.note,
        ]
        for row in rows
    ]
    return csv_bytes([header.split(), *lines])


def set_edits_aside(
    path: Path, new: bytes, scores: Mapping[str, float | None] | None = None
) -> list[str]:
    """Rename the file if somebody has edited it, and return the notes that say so.

    Call this just before `new` is written. `scores` are the last run's.
    """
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
    # Both hashes are kept, since a crash may leave either file in place.
    write_whole(hashes_path, f"{digest(present)}\n{digest(new)}\n".encode())
    return notes


def _is_unedited_version_1(old: bytes, new: bytes, scores: Mapping[str, float | None]) -> bool:
    """Return whether a file from version 1, which kept no hash, is still as it was written.

    It must have the stored scores, and no added note or column.
    """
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
