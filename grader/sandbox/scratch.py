"""Measuring and removing a child's scratch folder, which may be built to resist both."""

import os
from contextlib import suppress

MAX_BYTES = 64 << 20
MAX_FILE_BYTES = 32 << 20
_ENTRY_BYTES = 16 << 10  # so that a flood of empty files counts too


def overflows(folder: str, pid: int, allowance: int = MAX_BYTES) -> bool:
    """Whether the files in the folder, and deleted ones that are still open, pass the allowance."""
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                status = os.stat(descriptor)
                allowance -= 0 if status.st_nlink else status.st_size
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


def remove(folder: str) -> None:
    """Unlike shutil.rmtree, this copes with any depth and mode, by moving folders to the top."""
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
