"""Making files in WebAssembly behave as a native child's do. None of this is a guard."""

import builtins
import errno
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from grader.sandbox.child.wrapping import wrap


def install() -> None:
    """Wrap the file functions, as the image is built."""
    wrap(os, "chdir", _chdir)
    wrap(os, "chmod", _chmod)
    wrap(os, "stat", _stat)
    wrap(io, "open", _open)
    builtins.open = io.open


def _chmod(_: object, path: Any, mode: int, **options: Any) -> None:
    """Change nothing, as in a native child, but fail for a missing file, as WASI's would not."""
    os.stat(path, **options)


def _open(
    original: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **kwargs: Any
) -> Any:
    if _is_null(file):
        return _Null() if "b" in mode else io.TextIOWrapper(_Null(), "utf-8", "replace")
    with _errors_as_natively(file):
        if "a" in mode and "+" in mode and not isinstance(file, int):
            return _open_to_read_and_append(original, file, mode, *args, **kwargs)
        return original(file, mode, *args, **kwargs)


def _open_to_read_and_append(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Open in mode `a+` without O_APPEND, and go to the end before each write.

    With O_APPEND, WASI's libc goes to the end whenever it is asked where it is, as a read does.
    """
    kwargs["opener"] = lambda path, flags: os.open(path, flags & ~os.O_APPEND)
    opened = original(*args, **kwargs)
    binary = getattr(opened, "buffer", opened)
    raw = getattr(binary, "raw", binary)

    def append(data: Any) -> int:
        raw.seek(0, os.SEEK_END)
        return io.FileIO.write(raw, data)

    raw.write = append
    return opened


def _stat(original: Callable[..., Any], /, path: Any, **options: Any) -> Any:
    if _is_null(path):
        return os.stat_result((stat.S_IFCHR | 0o666, *[0] * 9))
    with _errors_as_natively(path):
        return original(path, **options)


def _chdir(original: Callable[..., None], /, path: Any) -> None:
    """Change folder by an absolute path. WASI's libc would keep each `..` in the folder's name."""
    os.stat(path)
    original(os.path.abspath(path))


@contextmanager
def _errors_as_natively(path: Any) -> Iterator[None]:
    """Raise "not found" for an empty name, and for a path that climbs out of the folder.

    WASI takes the first for the current folder, and refuses the second.
    """
    if path in ("", b""):
        raise _not_found(path)
    try:
        yield
    except PermissionError as error:
        if error.errno != errno.EPERM:
            raise
        raise _not_found(error.filename) from None


def _not_found(name: object) -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def _is_null(path: Any) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path) == os.devnull


class _Null(io.BytesIO):
    name = os.devnull

    def write(self, data: Any) -> int:
        return len(data)
