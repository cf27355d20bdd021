"""The tables of hand-ins, their files and their results. No hand-in is ever deleted."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from grader.classroom.grading.messages import Graded
from grader.classroom.serve.storage.database import Database
from grader.classroom.storage.reports import pack, unpack
from grader.report import Report
from grader.storage import file_version
from grader.submission.files import File

Excuse = Literal["", "identical", "unreadable", "fault"]  # why a hand-in costs no try

_HAND_INS = """
    SELECT id, exercise, account, arrived, files, work, excuse, status, parses, score, edition
    FROM hand_ins LEFT JOIN results ON id = hand_in WHERE {} ORDER BY id"""


def content_hash(content: bytes) -> str:
    """Return the hash under which a file is stored."""
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class HandIn:
    """What a student sent at one time, and the outline of its latest result."""

    id: int
    exercise: str
    account: int
    arrived: int
    files: dict[str, tuple[str, int]]  # each one's hash and size, by its name
    work: str  # a hash of all that a check or a marker would read
    excuse: Excuse = ""
    status: str | None = None  # None until it has been graded
    parses: bool = True
    score: float | None = None
    edition: str | None = None  # of the exercise, that it was graded on

    @property
    def hashes(self) -> dict[str, str]:
        """Each file's hash, by its name."""
        return {name: hash for name, (hash, _) in self.files.items()}

    @property
    def code(self) -> str:
        """A few characters that name its files. For one file, they start its SHA-256."""
        first, *others = sorted(self.hashes.values())
        return (content_hash("".join([first, *others]).encode()) if others else first)[:12]


class HandIns:
    """Every hand-in of the term."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, exercise: str, account: int | None = None) -> list[HandIn]:
        """Return an exercise's hand-ins in their order: everyone's, or one student's."""
        if account is None:
            return self._select("exercise = ?", exercise)
        return self._select("account = ? AND exercise = ?", account, exercise)

    def unscored(self, exercise: str) -> list[HandIn]:
        """Return the hand-ins on which an exercise's workers could give no score."""
        return self._select("exercise = ? AND edition != '' AND score IS NULL", exercise)

    def accounts_with_work(self, exercise: str) -> set[int]:
        """Return the ids of the accounts that have handed in for an exercise."""
        query = "SELECT DISTINCT account FROM hand_ins WHERE exercise = ?"
        return {account for (account,) in self._database.rows(query, exercise)}

    def has_other_edition(self, exercise: str, edition: str) -> bool:
        """Return whether some result is from another edition of the exercise."""
        query = """
            SELECT 1 FROM hand_ins JOIN results ON id = hand_in
            WHERE exercise = ? AND edition != ? LIMIT 1"""
        return bool(self._database.rows(query, exercise, edition))

    def bytes_kept_for(self, account: int) -> int:
        """Return the size of the distinct files that a student has handed in."""
        own = self._select("account = ?", account)
        return sum(size for _, size in {file for each in own for file in each.files.values()})

    def add(
        self,
        exercise: str,
        account: int,
        arrived: int,
        contents: Mapping[str, bytes],
        hashes: Mapping[str, str],
        work: str,
        excuse: Excuse,
    ) -> HandIn:
        """Store a hand-in, given each file's `content_hash`. The caller holds a transaction."""
        files = {name: (hashes[name], len(content)) for name, content in contents.items()}
        for name, content in contents.items():
            self._database.write("INSERT OR IGNORE INTO files VALUES (?, ?)", hashes[name], content)
        values = exercise, account, arrived, json.dumps(files), work, excuse
        id = self._database.write("INSERT INTO hand_ins VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values)
        return HandIn(id, exercise, account, arrived, files, work, excuse)

    def files(self, hand_in: HandIn) -> list[File]:
        """Return a hand-in's files, which are read only when they are needed."""
        listed = hand_in.files.items()
        return [File((name,), size, partial(self._content, hash)) for name, (hash, size) in listed]

    def keep_result(self, hand_in: HandIn, edition: str, submission: str, graded: Graded) -> None:
        """Store a result in place of any earlier one. A try may be given back, but never taken."""
        database = self._database
        with database.transaction():
            query = "SELECT lacks, records FROM results WHERE hand_in = ?"
            earlier = database.rows(query, hand_in.id)
            lacked, records = earlier[0] if earlier else (False, b"")
            was_at_fault = not earlier if graded.report is None else lacked and not graded.lacks
            if excuse := "unreadable" if not graded.parses else "fault" if was_at_fault else "":
                change = "UPDATE hand_ins SET excuse = ? WHERE id = ? AND excuse = ''"
                database.write(change, excuse, hand_in.id)
            summary = replace(graded, packed_result=b"", records=b"", visible=None, uses=[])
            database.write(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(hand_in.id, edition, submission, graded.status, graded.parses),
                *(bool(graded.lacks), graded.report and graded.report.score, pack(summary)),
                *(pack(graded.visible), graded.packed_result, graded.records or records),
            )

    def result(self, hand_in: int) -> Graded | None:
        """Return a hand-in's latest result, without its records."""
        query = "SELECT summary, visible, result FROM results WHERE hand_in = ?"
        for summary, visible, result in self._database.rows(query, hand_in):
            alone: Report | None = unpack(visible, Report | None)  # type: ignore[arg-type]
            return replace(unpack(summary, Graded), visible=alone, packed_result=result)
        return None

    def submission_key(self, hand_in: HandIn) -> str:
        """Return the key of the submission that was found among a graded hand-in's files."""
        query = "SELECT submission FROM results WHERE hand_in = ?"
        return str(self._database.rows(query, hand_in.id)[0][0])

    def records(self, hand_in: HandIn) -> bytes:
        """Return the outcomes that need not be run again: its own, or those of the same work."""
        query = """
            SELECT records FROM hand_ins JOIN results ON id = hand_in
            WHERE account = ? AND exercise = ? AND work = ? ORDER BY id != ?, id DESC LIMIT 1"""
        values = hand_in.account, hand_in.exercise, hand_in.work, hand_in.id
        found = self._database.rows(query, *values)
        return found[0][0] if found else b""

    def note_files_used(self, exercise: str, paths: Iterable[Path]) -> None:
        """Remember files that an exercise's checks have read, as they are now."""
        for path in paths:
            insert = "INSERT OR IGNORE INTO files_used VALUES (?, ?, ?)"
            self._database.write(insert, exercise, str(path), repr(file_version(path)))

    def outdate_if_used_files_changed(self, exercise: str) -> bool:
        """Outdate an exercise's results if a file that its checks read has changed, and say so."""
        database = self._database
        used = database.rows("SELECT path, version FROM files_used WHERE exercise = ?", exercise)
        if all(repr(file_version(Path(path))) == version for path, version in used):
            return False
        with database.transaction():
            database.write("DELETE FROM files_used WHERE exercise = ?", exercise)
            own = "SELECT id FROM hand_ins WHERE exercise = ?"
            database.write(f"UPDATE results SET edition = '' WHERE hand_in IN ({own})", exercise)
        return True

    def _select(self, condition: str, *values: object) -> list[HandIn]:
        found = []
        for row in self._database.rows(_HAND_INS.format(condition), *values):
            id, exercise, account, arrived, files, work, excuse, status, parses, score, edition = (
                row
            )
            found.append(
                HandIn(
                    id=id,
                    exercise=exercise,
                    account=account,
                    arrived=arrived,
                    files={name: (hash, size) for name, (hash, size) in json.loads(files).items()},
                    work=work,
                    excuse=excuse,
                    status=status,
                    parses=parses != 0,
                    score=score,
                    edition=edition,
                )
            )
        return found

    def _content(self, hash: str) -> bytes:
        return bytes(self._database.rows("SELECT content FROM files WHERE hash = ?", hash)[0][0])
