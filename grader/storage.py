"""What the grader keeps on disk: content hashes, whole-file writes and the cache."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def digest(*parts: object) -> str:
    """A hash of values whose repr is the same in every run."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


@cache
def grader_digest() -> str:
    """Changes with the grader's own code, so that nothing cached outlives an upgrade."""
    hashed = hashlib.blake2b(digest_size=16)
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        hashed.update(path.read_bytes())
    return hashed.hexdigest()


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step: after a crash it holds the old content or the new."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def cache_folder() -> Path:
    """Holds hidden examples, so it is as secret as the hidden tests, and closed from the start."""
    if not (chosen := os.environ.get("GRADE_CACHE")):
        from platformdirs import user_cache_dir

        chosen = user_cache_dir("grade", appauthor=False)
    folder = Path(chosen).resolve()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True)
    return folder


def cached(key: str, kind: type[T], compute: Callable[[], T]) -> T:
    """Compute a value once for each key."""
    if (value := recall(key, kind)) is None:
        keep(key, value := compute())
    return value


def recall(key: str, kind: type[T]) -> T | None:
    """A damaged or read-only cache only costs time."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode(_entry(key).read_bytes(), type=kind)
    return None


def keep(key: str, value: object) -> None:
    with suppress(OSError):
        write_whole(_entry(key), msgspec.json.encode(value))


def _entry(key: str) -> Path:
    return cache_folder() / f"{digest(key, grader_digest())}.json"
