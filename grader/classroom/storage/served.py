"""The part of a class folder that says whether its grades have caught up with the hand-ins.

`grade serve` writes a folder a little after work arrives, and may be stopped in between. No LMS's
file may be made of grades that are known to be behind.
"""

import time
from contextlib import suppress
from pathlib import Path

from grader.classroom.marking.late_file import LATE_FILE
from grader.errors import UsageError
from grader.storage import digest, write_whole

PATIENCE_SECONDS = 60

_BEHIND = "behind-"  # the start of an empty file's name. The rest says what the grades lack
_LOOK_SECONDS = 0.1


class ServedState:
    """The files in a class folder's `.served`. A folder of `grade class` has none."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._own = folder, folder / ".served"

    @property
    def server(self) -> str:
        """The id of the database whose hand-ins the folder shows, or "" if it is no server's."""
        return self._read("server")

    def claim(self, server: str) -> None:
        """Make the folder this server's."""
        self._own.mkdir(parents=True, exist_ok=True)
        write_whole(self._own / "server", server.encode())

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
        causes, deadline = self.causes(), time.monotonic() + PATIENCE_SECONDS
        while causes & self.causes() or self._read("chosen-by") not in (
            "",
            self.late_policy_hash(),
        ):
            if time.monotonic() > deadline:
                raise UsageError(
                    f"The grades in {self._folder} are behind its hand-ins, checks or late.yaml. "
                    "Start `grade serve` if it is stopped, and try again when it has caught up. "
                    "Its staff page says what it is waiting for."
                )
            time.sleep(_LOOK_SECONDS)

    def _read(self, name: str) -> str:
        with suppress(FileNotFoundError, NotADirectoryError):
            return (self._own / name).read_text(encoding="utf-8")
        return ""
