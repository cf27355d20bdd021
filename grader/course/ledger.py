"""What each file of a students' copy held when it was written, to tell it from their work."""

from contextlib import suppress
from pathlib import Path

import msgspec

from grader.storage import write_whole

_LEDGER = ".delivered.json"


def read_ledger(root: Path) -> dict[str, str]:
    """A hash of each file, by its path from the root."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((root / _LEDGER).read_bytes(), type=dict[str, str])
    return {}


def write_ledger(root: Path, ledger: dict[str, str]) -> None:
    write_whole(root / _LEDGER, msgspec.json.encode(ledger))
