"""Measuring and removing a child's scratch folder, which may be built to resist both."""

import errno
import os
import shutil
import tempfile
from contextlib import suppress

NO_ROOM = errno.ENOSPC, errno.EDQUOT
MAX_BYTES = 64 << 20
MAX_FILE_BYTES = 32 << 20
_ENTRY_BYTES = 16 << 10  # so that a flood of empty files counts too
_FULL_BYTES = 1 << 20


def overflows(folder: str, allowance: int = MAX_BYTES) -> bool:
    """Whether the files in the folder take more room than the allowance."""
    pending = [folder]
    while pending and allowance >= 0:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    allowance -= max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # closed to us, or too deep to look into
    return allowance < 0


def disk_is_full(folder: str) -> bool:
    """Whether the disk that holds the folder has next to no room left."""
    return shutil.disk_usage(os.path.dirname(folder)).free < _FULL_BYTES


def disk_has_room(folder: str) -> bool:
    """Whether a child could write all that it may. Only trying shows a quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            for _ in range(MAX_BYTES // _FULL_BYTES):
                file.write(bytes(_FULL_BYTES))
    except OSError as error:
        return error.errno not in NO_ROOM
    return True


def remove(folder: str) -> None:
    """Remove a folder. Unlike shutil.rmtree, this copes with any depth and any mode."""
    pending = [folder]
    with suppress(OSError):
        while pending:
            current = pending.pop()
            for entry in list(os.scandir(current)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry.path, 0o700)
                    pending.append(f"{folder}/{os.urandom(8).hex()}")
                    os.rename(entry.path, pending[-1])
                else:
                    os.unlink(entry.path)
            if current != folder:
                os.rmdir(current)
        os.rmdir(folder)
