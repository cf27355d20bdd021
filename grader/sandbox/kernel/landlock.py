"""Landlock guards files. It is three system calls, so they are made directly."""

import os
import struct
import sys
from collections.abc import Iterable

from grader.sandbox import kernel

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _REMOVE_DIR, _REMOVE_FILE = 2, 4, 16, 32
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14

# The kinds of access that can be allowed.
EXECUTE, LIST = 1, 8
READ = _READ_FILE | LIST
WRITE = _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
EVERYTHING = (1 << 16) - 1

_OF_A_FILE = EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE

AllowedFile = tuple[str, int]  # a path, and the access to it


def abi() -> int:
    """Return the kernel's version of Landlock, or 0 where it is absent, switched off or refused."""
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


class Landlock:
    """Rules that deny all access to files but the allowed ones. A folder covers its files."""

    def __init__(self, version: int, allowed_files: Iterable[AllowedFile]) -> None:
        self._handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
        tcp = 3 if version >= 4 else 0
        signals_and_sockets = 3 if version >= 6 else 0
        self._ruleset = struct.pack("QQQ", self._handled, tcp, signals_and_sockets)
        self._allowed_files = [
            (path, access if os.path.isdir(path) else access & _OF_A_FILE)
            for path, access in (*allowed_files, (os.devnull, READ | WRITE))
        ]

    def apply(self, *folders: AllowedFile) -> None:
        """Confine this process, allowing these folders as well."""
        ruleset = kernel.call("syscall", _CREATE_RULESET, self._ruleset, len(self._ruleset))
        for path, access in (*self._allowed_files, *folders):
            try:
                place = os.open(path, os.O_PATH)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                continue
            if access:
                rule = struct.pack("=Qi", access & self._handled, place)
                kernel.call("syscall", _ADD_RULE, ruleset, 1, rule)
            os.close(place)
        kernel.call("syscall", _RESTRICT_SELF, ruleset)
        os.close(ruleset)
