"""Results that are kept for later. Losing or damaging one only costs time."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from grader.checks.outcome import Outcome
from grader.engine.fingerprint import Dependencies
from grader.storage import cache_folder, digest, write_whole

T = TypeVar("T")


class Record(Struct, frozen=True, array_like=True):
    """An outcome, which holds for as long as its dependencies do."""

    outcome: Outcome
    dependencies: Dependencies


Records = dict[str, Record]  # by keys that cover the check, the submission and the machine


def seal(value: Any) -> bytes:
    """As JSON behind its hash, so that any damage shows."""
    text = json.dumps(msgspec.to_builtins(value))
    return f"{digest(text)} {text}".encode()


def unseal(sealed: bytes, kind: type[T]) -> T | None:
    """None unless it is whole, and of this kind."""
    with suppress(ValueError, msgspec.ValidationError):
        hashed, _, text = sealed.decode().partition(" ")
        if hashed == digest(text):
            return msgspec.convert(json.loads(text), kind)
    return None


class Cache:
    """A file for each entry, so that any number of graders can share it without a lock."""

    def recall(self, key: str, kind: type[T]) -> T | None:
        with suppress(OSError):
            return unseal((cache_folder() / key).read_bytes(), kind)
        return None

    def keep(self, key: str, value: Any) -> None:
        with suppress(OSError):
            write_whole(cache_folder() / key, seal(value))


class MemoryCache(Cache):
    """Knows only what this process has seen."""

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def recall(self, key: str, kind: type[T]) -> T | None:
        return unseal(self._entries.get(key, b""), kind)

    def keep(self, key: str, value: Any) -> None:
        self._entries[key] = seal(value)
