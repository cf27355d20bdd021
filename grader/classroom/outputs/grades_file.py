"""grades.csv, and telling whether a table of grades from an earlier version was edited."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ListedCheck
from grader.report.totals import in_order
from grader.storage import digest

_COLUMNS = """student final_score out_of status name lms_id late submitted file feedback note
    raw_score penalty score max_score final_status unmarked lateness model_marked""".split()  # noqa: SIM905
_BONUS = "bonus"
_VERSION_1_COLUMNS = 11


def grades_csv(rows: Sequence[GradebookRow], checks: Sequence[ListedCheck]) -> bytes:
    """Return grades.csv for the whole class. A score that is not known has an empty cell."""
    questions = in_order(check.question for check in checks)
    has_bonus = any(row.final.bonus for row in rows)
    header = [*_COLUMNS, *[_BONUS] * has_bonus, *map(_column_of, questions)]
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
            inert("; ".join(row.final.marked_by_model)),
            *[number(row.final.bonus_points)] * has_bonus,
            *(number(row.final.questions.get(question)) for question in questions),
        ]
        for row in rows
    ]
    return csv_bytes([header, *lines])


def _column_of(question: str) -> str:
    """Return the title of a question's column, which must not be that of another column."""
    is_taken = question.casefold() in (*_COLUMNS, _BONUS)
    return inert(f"question {question}" if is_taken else question)


def is_unedited_old_table(path: Path, new: bytes, scores: Mapping[str, float | None]) -> bool:
    """Return whether a table is as an earlier version wrote it. `scores` are the last run's."""
    if not path.is_file():
        return False
    hashes_path = path.with_name(f".{path.stem}.hashes")
    if hashes_path.is_file():
        return digest(path.read_bytes()).encode() in hashes_path.read_bytes().split()
    return _is_unedited_version_1(path.read_bytes(), new, scores)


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
