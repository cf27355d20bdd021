"""What one run leaves for the next: every check's outcome, and the scores that it gave out."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from grader.classroom.storage.served import PATIENCE_SECONDS, ServedState
from grader.errors import GraderError, UsageError

STORE_FILE = "store.sqlite"
FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS exercise (name TEXT);
-- Each row holds a submission's sealed records, so that it costs one read and one write.
CREATE TABLE IF NOT EXISTS outcomes (
    context TEXT, submission TEXT, by_check BLOB, PRIMARY KEY (context, submission));
CREATE TABLE IF NOT EXISTS scores (student TEXT PRIMARY KEY, score REAL);
CREATE TABLE IF NOT EXISTS pages (page TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS drawn (student TEXT PRIMARY KEY, grade TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Store:
    """An open store.sqlite."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def outcomes(self, context: str, submission: str) -> bytes:
        """Return a submission's sealed records from earlier runs, or b"" if there are none."""
        query = "SELECT by_check FROM outcomes WHERE context = ? AND submission = ?"
        row = self._database.execute(query, (context, submission)).fetchone()
        return row[0] if row and isinstance(row[0], bytes) else b""

    def keep_outcomes(self, context: str, submission: str, outcomes: bytes) -> None:
        self._write("REPLACE INTO outcomes VALUES (?, ?, ?)", [(context, submission, outcomes)])

    def scores(self) -> dict[str, float | None]:
        """Return each student's score from the last run that finished."""
        return dict(self._database.execute("SELECT student, score FROM scores"))

    def keep_scores(self, scores: Iterable[tuple[str, float | None]]) -> None:
        self._database.execute("DELETE FROM scores")
        self._write("INSERT INTO scores VALUES (?, ?)", scores)

    def pages(self) -> set[str]:
        """Return the stems of the students' files that earlier runs may have written.

        No other files are ours to remove.
        """
        return {page for (page,) in self._database.execute("SELECT page FROM pages")}

    def keep_pages(self, pages: Iterable[str]) -> None:
        self._database.execute("DELETE FROM pages")
        self._write("INSERT INTO pages VALUES (?)", ((page,) for page in pages))

    def take_drawn(self) -> dict[str, str]:
        """Return a hash of the grade that each student's files show, and forget them all.

        If the run crashes before `keep_drawn`, the next one draws every file again.
        """
        drawn = dict(self._database.execute("SELECT student, grade FROM drawn"))
        self.keep_drawn({})
        return drawn

    def keep_drawn(self, drawn: Mapping[str, str]) -> None:
        self._database.execute("DELETE FROM drawn")
        self._write("INSERT INTO drawn VALUES (?, ?)", drawn.items())

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._database:
            self._database.executemany(statement, rows)


@contextmanager
def open_store(path: Path, exercise: str) -> Iterator[Store]:
    """Open or create an exercise's store, and lock its folder against other runs."""
    patience = PATIENCE_SECONDS if ServedState(path.parent).server else 1  # for the server's turn
    try:
        with closing(sqlite3.connect(path, timeout=patience)) as database:
            # The lock keeps a second run out of the folder, and lets WAL work on a network disk.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise UsageError(f"{path} is from a newer version of grade. Upgrade grade.")
            database.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {_SCHEMA}")
            owner = database.execute("SELECT name FROM exercise").fetchone()
            if owner is None:
                with database:
                    database.execute("INSERT INTO exercise VALUES (?)", (exercise,))
            elif owner != (exercise,):
                raise UsageError(f"{path.parent} holds grades for {owner[0]}. Use another --out.")
            yield Store(database)
    except sqlite3.OperationalError as error:
        if "locked" in str(error):
            raise UsageError(f"Another `grade class` is writing to {path.parent}.") from error
        raise GraderError(
            f"{path} can't be written: {error}. Make room, and run the command again to resume."
        ) from error
    except sqlite3.DatabaseError as error:
        raise GraderError(f"{path} is damaged: {error}. Delete it to grade afresh.") from error
