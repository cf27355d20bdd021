"""Keeping things on disk: content hashes, whole-file writes, and the user's own folders."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

DRAFT_PREFIX = ".writing-"  # of a file or a folder that is not yet in its place


def digest(*parts: object) -> str:
    """Hash values whose `repr` is the same in every run."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step: after a crash it holds the old content or the new."""
    # Not `mkstemp`, whose file only its owner may read.
    draft = path.with_name(f"{DRAFT_PREFIX}{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():  # first, so that a private file's content is never open to others
                draft.chmod(path.stat().st_mode)
            file.writelines([content] if isinstance(content, bytes) else content)
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write each file at its path from the folder, and make the folders on the way."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, content)


def file_version(path: Path) -> tuple[int, ...]:
    """Return something that changes whenever the file does. It is empty if there is no file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return ()


def cache_folder() -> Path:
    """Return the cache's folder, and make it if it is missing. Losing it only costs time.

    It holds hidden examples, so it is as secret as the hidden tests, and only its owner may open
    it.
    """
    if not (chosen := os.environ.get("GRADE_CACHE")):
        from platformdirs import user_cache_dir

        chosen = user_cache_dir("grade", appauthor=False)
    folder = Path(chosen).resolve()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True)
    return folder


def data_folder() -> Path:
    """Return the folder for what can't be made again for free: hints, links and models' replies.

    It is as secret as the cache, and may not exist yet.
    """
    if not (chosen := os.environ.get("GRADE_DATA")):
        from platformdirs import user_data_dir

        chosen = user_data_dir("grade", appauthor=False)
    return Path(chosen).resolve()


def move_data_out_of_cache() -> None:
    """Move the hints and replies that version 0.1.0 kept in the cache to the data folder."""
    cache, data = cache_folder(), data_folder()
    for old in [*cache.glob("hints-*"), *cache.glob("replies/*.json")]:
        new = data / old.relative_to(cache)
        if not new.exists():
            with suppress(OSError):  # it stays where it is, for another try
                data.mkdir(mode=0o700, parents=True, exist_ok=True)
                new.parent.mkdir(exist_ok=True)
                write_whole(new, old.read_bytes())
                old.unlink()
