"""The files that a program is given, and those that it writes. Names are relative, with `/`."""

import os
import shutil
from contextlib import suppress

from grader.sandbox.operations.programs import MAX_OUTPUT


def write(folder: str, files: dict[str, bytes]) -> None:
    """Write these files. A name that ends in `/` makes a folder."""
    for name, content in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if not name.endswith("/"):
            with open(path, "wb") as file:
                file.write(content)


def read(folder: str, name: str, most_bytes: int = MAX_OUTPUT + 1) -> bytes | None:
    """Return the start of a file, or None if there is no such file."""
    with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
        return file.read(most_bytes)
    return None


def contents(folder: str) -> dict[str, bytes]:
    """Return every file under the folder, by name. The name of a folder in it ends in `/`."""
    found: dict[str, bytes] = {}
    for parent, folders, files in os.walk(folder):
        start = os.path.join(parent, "")[len(folder) + 1 :].replace(os.sep, "/")
        found |= {f"{start}{name}/": b"" for name in folders}
        found |= {start + name: read(parent, name, -1) or b"" for name in files}
    return found


def changes(folder: str, before: dict[str, bytes]) -> dict[str, bytes]:
    """Return the files that are new or different."""
    now = contents(folder).items()
    return {name: data for name, data in now if before.get(name) != data and name[-1] != "/"}


def restore(folder: str, wanted: dict[str, bytes]) -> None:
    """Make the folder hold these `contents` again, and nothing else."""
    now = contents(folder)
    for name in now.keys() - wanted.keys():
        remove = shutil.rmtree if name.endswith("/") else os.remove
        with suppress(FileNotFoundError):  # it went with its folder
            remove(os.path.join(folder, name))
    write(folder, {name: data for name, data in wanted.items() if now.get(name) != data})
