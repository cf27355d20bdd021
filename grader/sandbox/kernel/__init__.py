"""What Linux offers for confinement, through calls that Python doesn't wrap.

`landlock` guards files, and `seccomp` guards other system calls. The engine imports them to learn
what this machine has, and children and checkers to confine themselves.
"""

import os
import struct
import sys

if sys.platform != "wasi":
    import ctypes

_FUNCTIONS = {}
if sys.platform == "linux":
    _words = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 5, use_errno=True)
    _FUNCTIONS = {n: _words((n, ctypes.CDLL(None))) for n in ("prctl", "syscall", "capset")}
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION_3 = 0x20080522


def call(function: str, *args: int | bytes | None) -> int:
    """Call a C library function. The kernel wants unused arguments to be zero."""
    result: int = _FUNCTIONS[function](*args, *[0] * (5 - len(args)))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def address(data: bytes) -> int:
    """Return where these bytes lie in memory. The caller must keep them alive."""
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def die_with_parent() -> None:
    """Have Linux kill this process when its parent ends. Elsewhere it does nothing."""
    if sys.platform == "linux":
        call("prctl", _PR_SET_PDEATHSIG, 9)


def forbid_new_privileges() -> None:
    """Give up gaining privileges by `exec`. Landlock and seccomp require that first."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1)


def drop_capabilities() -> None:
    """Give up root's powers, with which it could ignore file modes and raise its own limits."""
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
