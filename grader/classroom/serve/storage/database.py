"""The file serve.sqlite. A transaction that has ended is on the disk."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.errors import GraderError, MachineError, UsageError

DATABASE_FILE = "serve.sqlite"
FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
-- `person` is JSON: who the account's holder was, when a list last had them.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY, is_staff INTEGER, key TEXT, token TEXT UNIQUE, person TEXT);
-- `arrived` is in seconds since 1970. `files` is JSON: each file's SHA-256 and size, by its name.
CREATE TABLE hand_ins (
    id INTEGER PRIMARY KEY, exercise TEXT, account INTEGER, arrived INTEGER, files TEXT, work TEXT,
    excuse TEXT);
CREATE INDEX by_student ON hand_ins (account, exercise);
CREATE INDEX by_exercise ON hand_ins (exercise, account);
CREATE TABLE files (hash TEXT PRIMARY KEY, content BLOB);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY, exercise TEXT, account INTEGER, item TEXT, item_name TEXT, reason TEXT,
    asked INTEGER, answer TEXT DEFAULT '', answered_by TEXT DEFAULT '');
CREATE TABLE shares (exercise TEXT, student TEXT, marker TEXT, PRIMARY KEY (exercise, student));

-- The rest can be made again by grading. Each BLOB but `records` is compressed JSON.
CREATE TABLE results (
    hand_in INTEGER PRIMARY KEY, edition TEXT, submission TEXT, status TEXT, parses INTEGER,
    lacks INTEGER, score REAL, summary BLOB, visible BLOB, result BLOB, records BLOB);
CREATE TABLE files_used (exercise TEXT, path TEXT, version TEXT, PRIMARY KEY (exercise, path));

INSERT INTO settings VALUES ('id', '{{id}}'), ('secret', '{{secret}}');
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Database:
    """An open serve.sqlite, which any thread may use."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self.path, self._lock = connection, path, threading.RLock()
        self.id, self.secret = self.setting("id"), self.setting("secret")

    def rows(self, query: str, *values: object) -> list[Any]:
        """Return all the rows of a query."""
        with self._using():
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Run a statement, and return the id of the row that it added."""
        with self._using():
            return self._connection.execute(statement, values).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all other writers out, and store all of the block's changes or none."""
        with self._using(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def setting(self, name: str) -> str:
        """Return a value that the server keeps about itself, or "" if it has none."""
        found = self.rows("SELECT value FROM settings WHERE name = ?", name)
        return found[0][0] if found else ""

    def keep_setting(self, name: str, value: str) -> None:
        """Store a value about the server."""
        if self.setting(name) != value:
            self.write("REPLACE INTO settings VALUES (?, ?)", name, value)

    def fold_log(self) -> None:
        """Move the latest changes from SQLite's log into the file itself, if there is room."""
        with suppress(GraderError):
            self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise MachineError(f"{self.path} can't be used: {error}.") from error


@contextmanager
def open_database(folder: Path) -> Iterator[Database]:
    """Open or create a folder's serve.sqlite, which only its owner may read."""
    path = folder / DATABASE_FILE
    if not path.exists():
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    with closing(connection):
        try:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UsageError(f"{path} is from a newer version of grade. Upgrade grade.")
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            if not version:
                schema = _SCHEMA.format(id=secrets.token_hex(6), secret=secrets.token_hex(32))
                connection.executescript(schema)
        except sqlite3.OperationalError as error:
            raise GraderError(f"{path} can't be written: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise GraderError(f"{path} is damaged: {error}. Restore it from a backup.") from error
        yield Database(connection, path)
