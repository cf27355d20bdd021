"""Calls that should work in the scratch folder, but that the kernel has to refuse everywhere.

Landlock doesn't guard modes, owners or times, and seccomp can't see whose file a call is for. So
where a call is refused on a file of the child's own, the nearest thing that is allowed is done.
"""

import errno
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from os import urandom  # the real one, so that the student's seeded draws stay as they are
from typing import Any

from grader.sandbox.child.wrapping import wrap

folder = ""  # the scratch folder, once there is one


def install() -> None:
    """Wrap the functions of `os` that the kernel would refuse on the child's own files."""
    for name in ("chmod", "fchmod", "chown", "fchown", "lchown"):
        wrap(os, name, partial(_if_refused, _leave_unchanged))
    wrap(os, "utime", partial(_if_refused, _touch))
    wrap(os, "listxattr", _no_attributes)
    wrap(os, "truncate", _truncate)
    wrap(os, "rename", _move)
    wrap(os, "replace", _move)


def is_own(path: Any, dir_fd: int | None = None) -> bool:
    """Whether a path or a descriptor leads into the scratch folder."""
    inside = os.path.join(_full_path(path, dir_fd), "")
    return inside.startswith(os.path.join(folder, ""))


def _full_path(path: Any, dir_fd: int | None) -> str:
    if isinstance(path, int):
        return os.readlink(f"/proc/self/fd/{path}")
    start = "" if dir_fd is None else _full_path(dir_fd, None)
    return os.path.realpath(os.path.join(start, os.fsdecode(path)))


def _if_refused(
    instead: Callable[..., Any], original: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """Make the call. If it is refused on one of the child's own files, call `instead`."""
    try:
        return original(*args, **kwargs)
    except PermissionError:
        path = args[0] if args else kwargs.get("path", kwargs.get("fd", "."))
        dir_fd = kwargs.get("dir_fd")
        if not is_own(path, dir_fd):
            raise
    os.stat(path, dir_fd=dir_fd)  # a missing file is still an error
    return instead(_full_path(path, dir_fd), *args[1:], **kwargs)


def _leave_unchanged(*_: Any, **__: Any) -> None:
    pass


def _touch(full_path: str, times: Any = None, ns: Any = None, **_: Any) -> None:
    """Set a file's time to the present, by cutting it to its own length. No other can be set."""
    if times is None and ns is None:
        with suppress(OSError):  # a folder, or a file that is only to be read
            os.truncate(full_path, os.path.getsize(full_path))


def _truncate(original: Callable[[int, int], None], path: Any, length: int) -> None:
    """Truncate through a descriptor, since every version of Landlock guards the opening."""
    if isinstance(path, int):
        return original(path, length)
    descriptor = os.open(path, os.O_WRONLY)
    try:
        return original(descriptor, length)
    finally:
        os.close(descriptor)


def _no_attributes(_: object, path: Any = None, *, follow_symlinks: bool = True) -> list[str]:
    os.stat("." if path is None else path)  # a missing file is still an error
    return []


def _move(original: Callable[..., None], src: Any, dst: Any, **dir_fds: int | None) -> None:
    """Move a file or a folder, by copying it where the kernel refuses.

    Landlock's first version refuses every move to another folder.
    """
    try:
        return original(src, dst, **dir_fds)
    except OSError as error:
        source = _full_path(src, dir_fds.get("src_dir_fd"))
        target = _full_path(dst, dir_fds.get("dst_dir_fd"))
        if not (error.errno == errno.EXDEV and is_own(source) and is_own(target)):
            raise
    is_folder = os.path.isdir(source)
    copy, remove = (shutil.copytree, shutil.rmtree) if is_folder else (shutil.copy, os.unlink)
    # Beside the target first, so that the system still decides what may replace what.
    beside = os.path.join(os.path.dirname(target), urandom(8).hex())
    copy(source, beside)
    try:
        original(beside, target)
    except OSError:
        remove(beside)
        raise
    remove(source)
