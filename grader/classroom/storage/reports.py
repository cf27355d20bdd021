"""reports.sqlite: a class's reports and code as data, from which every output can be made again.

A run fills a draft and puts it in place whole, so a reader never sees half of a run.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo, Student
from grader.classroom.storage.old_rows import with_lms_word
from grader.errors import GraderError, UsageError
from grader.report import CheckResult, Report
from grader.report.code import Listing
from grader.storage import DRAFT_PREFIX

T = TypeVar("T")

REPORTS_FILE = "reports.sqlite"
FORMAT = 1

_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA user_version = {FORMAT};
-- Each value is compressed JSON.
CREATE TABLE parts (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key));
"""


class SubmissionResult(Struct, frozen=True):
    """All that came of one submission."""

    report: Report  # with hidden detail
    listings: list[Listing] = []
    add_case: list[str] = []  # commands that make cases of calls on which a property failed


class _Row(Struct):
    student: dict[str, Any]
    page: str
    status: str
    score: float | None
    max_score: float
    note: str
    file: str
    submission: str
    work: str
    report: Report | None
    attachments: dict[str, str] = {}


def without_details(report: Report) -> Report:
    """Return a report with only the verdicts and scores of its checks, for a class's list."""
    checks = [
        CheckResult(
            name=check.name,
            kind=check.kind,
            hidden=check.hidden,
            verdict=check.verdict,
            score=check.score,
            max_score=check.max_score,
            id=check.id,
            pending_points=check.pending_points,
            by_model=check.by_model,
            question=check.question,
            extra_points=check.extra_points,
        )
        for check in report.checks
    ]
    return replace(report, checks=checks)


def pack(value: object) -> bytes:
    """Return a value as it is stored."""
    # msgspec's own JSON refuses the lone surrogates that a student's code may return.
    return zlib.compress(json.dumps(msgspec.to_builtins(value)).encode(), level=1)


def unpack_result(packed: bytes) -> SubmissionResult:
    """Return a result that this run has packed."""
    return unpack(packed, SubmissionResult)


def unpack(packed: bytes, shape: type[T]) -> T:
    """Return a value that was packed."""
    return msgspec.convert(json.loads(zlib.decompress(packed)), shape)


class Reports:
    """An open reports.sqlite. Results are read one at a time, so memory doesn't grow with them."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path

    def info(self) -> ExerciseInfo:
        """Return what the run that wrote the file knew of its exercise."""
        return self._required("info", ExerciseInfo)

    def rows(self) -> list[GradebookRow]:
        """Return each student's row. The rows have no final grades, and their students no files."""
        rows, all_stored = [], self._required("rows", list[_Row])
        for stored in all_stored:
            values = msgspec.structs.asdict(stored)
            values["student"] = Student(**stored.student)
            if self._may_hide_rulings(stored.report) and (result := self.result(stored.submission)):
                values["report"] = without_details(result.report)
            rows.append(GradebookRow(**values))
        if any("lms_grade" not in stored.student for stored in all_stored):
            return with_lms_word(rows, self.info())
        return rows

    def result(self, submission: str) -> SubmissionResult | None:
        """Return the result of the submission with this key, if it has one."""
        result = self._get("result", submission, SubmissionResult)
        if result and self._may_hide_rulings(result.report):
            checks = [
                replace(each, by_model=self._is_ruling(each)) for each in result.report.checks
            ]
            return replace(result, report=replace(result.report, checks=checks))
        return result

    def rulings(self) -> dict[str, CheckResult] | None:
        """Return the marks that models have given, or None if the file is too old to list them."""
        return self._get("rulings", "", dict[str, CheckResult])

    def attachment(self, key: str) -> bytes | None:
        """Return the content of the attachment with this hash, if there is one."""
        return self._get("attachment", key, bytes)

    def listings(self, work: str) -> list[Listing]:
        """Return the files of work that has no result."""
        return self._get("listings", work, list[Listing]) or []

    def keep_class(self, info: ExerciseInfo, rows: Sequence[GradebookRow]) -> None:
        """Store the class's rows, without the final grades, which follow from other files."""
        self._put("info", "", info)
        self._put("rows", "", [_stored(row) for row in rows])

    def keep_result(self, submission: str, result: SubmissionResult) -> None:
        """Store a submission's result, which serves everyone who handed in the same."""
        self._put("result", submission, result)

    def keep_listings(self, work: str, listings: list[Listing]) -> None:
        """Store the files of work that could not be graded, for a person to read."""
        self._put("listings", work, listings)

    def keep_rulings(self, rulings: dict[str, CheckResult]) -> None:
        """Store the marks that models have given."""
        self._put("rulings", "", rulings)

    def keep_attachment(self, content: bytes) -> str:
        """Store a file for a person to open, and return its hash."""
        key = hashlib.sha256(content).hexdigest()
        self._put("attachment", key, content)
        return key

    def _may_hide_rulings(self, report: Report | None) -> bool:
        return bool(report and self._unnamed_rulings and any(map(self._is_ruling, report.checks)))

    def _is_ruling(self, check: CheckResult) -> bool:
        """Return whether a model gave this verdict, in a file from before `by_model`."""
        is_judged = check.id in self._unnamed_rulings and check.verdict in ("passed", "failed")
        return is_judged and not check.message.startswith("The check could not use")

    @cached_property
    def _unnamed_rulings(self) -> set[str]:
        """The ids of the items of written work, if the file is from before `by_model`."""
        info = self._get("info", "", ExerciseInfo)
        written = {check.id for check in info.checks if check.criterion} if info else set()
        return written if written and self.rulings() is None else set()

    def _required(self, kind: str, shape: type[T]) -> T:
        if (value := self._get(kind, "", shape)) is None:
            raise _damaged(self._path, "it is not whole")
        return value

    def _get(self, kind: str, key: str, shape: type[T]) -> T | None:
        try:
            packed = self._packed(kind, key)
            return None if packed is None else unpack(packed, shape)
        except (sqlite3.Error, zlib.error, TypeError, ValueError, msgspec.ValidationError) as error:
            raise _damaged(self._path, error) from error

    def _put(self, kind: str, key: str, value: object) -> None:
        self._put_packed(kind, key, pack(value))

    def _packed(self, kind: str, key: str) -> bytes | None:
        query = "SELECT value FROM parts WHERE kind = ? AND key = ?"
        row = self._database.execute(query, (kind, key)).fetchone()
        return row[0] if row else None

    def _put_packed(self, kind: str, key: str, packed: bytes) -> None:
        self._database.execute("REPLACE INTO parts VALUES (?, ?, ?)", (kind, key, packed))


class DraftReports(Reports):
    """The next reports.sqlite, while a run fills it."""

    def keep_packed_result(self, submission: str, packed: bytes) -> None:
        """Store a result that a worker has packed."""
        self._put_packed("result", submission, packed)

    def packed_result(self, submission: str) -> bytes | None:
        """Return a submission's result as it is stored, for a worker to draw."""
        return self._packed("result", submission)

    def put_in_place(self, folder: Path) -> None:
        """Replace the folder's reports.sqlite by this draft, which can't be used afterwards."""
        self._database.commit()
        self._database.close()
        self._path.replace(folder / REPORTS_FILE)


@contextmanager
def draft_reports(folder: Path) -> Iterator[DraftReports]:
    """Yield an empty draft, which is thrown away unless it is put in place."""
    with TemporaryDirectory(dir=folder, prefix=DRAFT_PREFIX) as drafts:
        path = Path(drafts, REPORTS_FILE)
        try:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(_SCHEMA)
                yield DraftReports(database, path)
        except sqlite3.OperationalError as error:
            raise GraderError(
                f"Writing to {folder} failed: {error}. "
                "Make room, and run the command again to resume."
            ) from error


@contextmanager
def open_reports(folder: Path) -> Iterator[Reports]:
    """Open reports.sqlite for reading, from any thread.

    It goes on showing the same run, even if a later one replaces the file.
    """
    path = folder / REPORTS_FILE
    address = f"{path.resolve().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        try:
            (version,) = database.execute("PRAGMA user_version").fetchone()
        except sqlite3.Error as error:
            raise _damaged(path, error) from error
        if version > FORMAT:
            raise UsageError(f"{path} is from a newer version of grade. Upgrade grade.")
        yield Reports(database, path)


def _stored(row: GradebookRow) -> _Row:
    values = {name: getattr(row, name) for name in _Row.__struct_fields__}
    names = [field.name for field in fields(Student) if not field.name.endswith("files")]
    values["student"] = {name: getattr(row.student, name) for name in names}
    return _Row(**values)


def _damaged(path: Path, cause: object) -> UsageError:
    return UsageError(f"{path} is damaged: {cause}. Run `grade class` again. No mark is lost.")
