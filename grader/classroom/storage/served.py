"""The part of a class folder that says whether its grades have caught up with the hand-ins.

`grade serve` writes a folder a little after work arrives, and may be stopped in between. No LMS's
file may be made of grades that are known to be behind.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from grader.classroom.marking.late_file import LATE_FILE
from grader.errors import UsageError
from grader.storage import digest, write_whole

PATIENCE_SECONDS = 60

_LOCK_FILE = ".serve.lock"
_BEHIND = "behind-"  # the start of an empty file's name. The rest says what the grades lack
_ASKED = "asked-"  # a cause that only has a running server look at all its files again
_LOOK_SECONDS = 0.1


class ServedState:
    """The files in a class folder's `.served`. A folder of `grade class` has none."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._own = folder, folder / ".served"

    @property
    def server(self) -> str:
        """The id of the database whose hand-ins the folder shows, or "" if it is no server's."""
        return self._read("server")

    @contextmanager
    def claim(self, server: str) -> Iterator[None]:
        """Make the folder this server's, and show that it runs until the block ends."""
        self._own.mkdir(parents=True, exist_ok=True)
        if self.server != server:
            write_whole(self._own / "server", server.encode())
        with only_server(self._own):
            yield

    def fall_behind(self, cause: str) -> None:
        """Note something that the grades lack. A full disk must not stop a hand-in for this."""
        with suppress(OSError):
            (self._own / f"{_BEHIND}{cause}").touch()

    def causes(self) -> set[str]:
        """Return all that the grades are noted to lack."""
        return {path.name.removeprefix(_BEHIND) for path in self._own.glob(f"{_BEHIND}*")}

    def catch_up(self, causes: set[str], chosen_by: str) -> None:
        """Note that the grades now have these.

        `chosen_by` is the `late_policy_hash` by which the best hand-ins were chosen, if any were.
        """
        write_whole(self._own / "chosen-by", chosen_by.encode())
        for cause in causes:
            (self._own / f"{_BEHIND}{cause}").unlink(missing_ok=True)

    def late_policy_hash(self) -> str:
        """Return a hash of late.yaml as it is now."""
        path = self._folder / LATE_FILE
        return digest(path.read_bytes() if path.is_file() else b"")

    def wait_until_current(self) -> None:
        """Wait until the grades have all that came before this call, or raise a UsageError."""
        causes = {cause for cause in self.causes() if not cause.startswith(_ASKED)}
        deadline = time.monotonic() + PATIENCE_SECONDS
        if self._is_running():
            causes.add(asked := _ASKED + token_hex(4))
            self.fall_behind(asked)
        while causes & self.causes() or self._is_chosen_wrongly():
            if not self._is_running():
                raise self._behind("Start `grade serve`, which brings them up to date.")
            if time.monotonic() > deadline:
                raise self._behind("The server's staff page says why. Try again in a while.")
            time.sleep(_LOOK_SECONDS)

    def _behind(self, advice: str) -> UsageError:
        said = f"The grades in {self._folder} are behind its hand-ins, checks or {LATE_FILE}."
        return UsageError(f"{said} {advice}")

    def _is_chosen_wrongly(self) -> bool:
        chosen_by = self._read("chosen-by")
        return bool(chosen_by) and chosen_by != self.late_policy_hash()

    def _is_running(self) -> bool:
        if not (self._own / _LOCK_FILE).is_file():
            return False
        with closing(sqlite3.connect(self._own / _LOCK_FILE, timeout=0)) as lock:
            with suppress(sqlite3.OperationalError):
                lock.execute("PRAGMA user_version")
                return False
            return True

    def _read(self, name: str) -> str:
        with suppress(FileNotFoundError, NotADirectoryError):
            return (self._own / name).read_text(encoding="utf-8")
        return ""


@contextmanager
def only_server(folder: Path) -> Iterator[None]:
    """Keep a second server out of a folder. The lock ends with this process, however it ends."""
    with closing(sqlite3.connect(folder / _LOCK_FILE, timeout=1, check_same_thread=False)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UsageError(f"Is another `grade serve` using {folder}? ({error})") from error
        yield
