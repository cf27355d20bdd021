"""Results that are kept for later. Losing or damaging one only costs time.

The cache and a class's `store.sqlite` hold the same records. Their keys cover grade's own code, so
no version ever reads another's. Each version has a folder in the cache, and removes the others'.
"""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from grader.checks.outcome import Outcome
from grader.engine.fingerprint import Dependencies, own_code
from grader.sandbox.loading import SkippedStatement
from grader.storage import cache_folder, digest, move_data_out_of_cache, write_whole

T = TypeVar("T")

_HASH = "[0-9a-f]{32}"


class Record(Struct, frozen=True, array_like=True, tag=True):
    """An outcome, which holds for as long as its dependencies do."""

    outcome: Outcome
    dependencies: Dependencies


class Inspection(Record, frozen=True):
    """What loading a submission once has shown. A failed outcome stands for every check."""

    notes: list[str] = []
    limits_held: bool = True  # the machine let the child set its own limits
    skipped_statements: list[SkippedStatement] = []  # which every check's child leaves out
    failed_cell_by_name: dict[str, str] = {}  # in a notebook: the cell behind each name, in words
    all_parse: bool = True  # Python can read each of the student's files


# By keys that cover the check, the submission and the machine.
Records = dict[str, Record | Inspection]


def seal(value: Any) -> bytes:
    """Return a value as JSON behind its hash, so that any damage shows."""
    text = json.dumps(msgspec.to_builtins(value))
    return f"{digest(text)} {text}".encode()


def unseal(sealed: bytes, kind: type[T]) -> T | None:
    """Return the value that was sealed, or None if it is damaged or of another type."""
    with suppress(ValueError, msgspec.ValidationError):
        if _is_sealed(sealed):
            return msgspec.convert(json.loads(sealed.partition(b" ")[2]), kind)
    return None


class Cache:
    """Keeps each entry in a file, so that any number of graders can share it without a lock."""

    def recall(self, key: str, kind: type[T]) -> T | None:
        with suppress(OSError):
            return unseal((_own_folder() / key).read_bytes(), kind)
        return None

    def keep(self, key: str, value: Any) -> None:
        with suppress(OSError):
            if not (folder := _own_folder()).is_dir():
                folder.mkdir(exist_ok=True)
                move_data_out_of_cache()
                _remove_other_versions(folder)
            write_whole(folder / key, seal(value))


def _own_folder() -> Path:
    return cache_folder() / f"results-{own_code()}"


def _remove_other_versions(own: Path) -> None:
    """Remove their folders, and the loose entries of 0.1.0, but nothing that a user put there."""
    for path in own.parent.iterdir():
        with suppress(OSError):
            if re.fullmatch(f"results-{_HASH}", path.name) and path != own:
                shutil.rmtree(path)
            elif re.fullmatch(_HASH, path.name) and _is_sealed(path.read_bytes()):
                path.unlink()


def _is_sealed(content: bytes) -> bool:
    hashed, _, text = content.decode(errors="replace").partition(" ")
    return hashed == digest(text)


class MemoryCache(Cache):
    """A cache that knows only what this process has seen."""

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def recall(self, key: str, kind: type[T]) -> T | None:
        return unseal(self._entries.get(key, b""), kind)

    def keep(self, key: str, value: Any) -> None:
        self._entries[key] = seal(value)
