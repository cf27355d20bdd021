"""Calls into Linux that Python doesn't wrap."""

import ctypes
import os
import struct
import sys

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION_3 = 0x20080522


def call(function: str, *args: int | bytes | None) -> int:
    """Call a C library function. The kernel wants unused arguments to be zero."""
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in (*args, 0, 0, 0, 0)]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def address(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def die_with_parent() -> None:
    if _libc:
        call("prctl", _PR_SET_PDEATHSIG, 9)


def forbid_new_privileges() -> None:
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1)


def drop_capabilities() -> None:
    """Root ignores file modes and can raise its own hard limits, until it has done this."""
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


if _libc:
    # Looked up once here, and not again in every child.
    _ = _libc.prctl, _libc.syscall, _libc.capset
