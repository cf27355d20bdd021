"""How Python in WebAssembly differs from native Python, both under wasmtime and in a browser.

The two launchers detect a missing feature in different ways, and name it in these words.
"""

import sys

THREADS = "threads"
DEEP_RECURSION = "room for recursion this deep"
LARGE_SIZES = "sizes and indexes over 32 bits"
TIME_ZONES = "time zones"
LOCALES = "locales"
SQLITE_EXTENSIONS = "SQLite's extensions"
SYSTEM_CALLS = "some system calls, such as those for processes and event loops"
DEVICES = "the files in /dev"

FEATURES = frozenset(
    {
        THREADS,
        DEEP_RECURSION,
        LARGE_SIZES,
        TIME_ZONES,
        LOCALES,
        SQLITE_EXTENSIONS,
        SYSTEM_CALLS,
        DEVICES,
    }
)


def module_feature(name: str) -> str:
    return f"module `{name}`"


def widen_maxsize() -> None:
    """Give `sys.maxsize` its 64-bit value, since code often uses it as the largest number."""
    sys.maxsize = 2**63 - 1
