"""Children in WebAssembly, for machines whose kernel can't confine them. Checkers stay native.

    engine ── launcher ──> host (a process) ── runtime ──> an instance of the image: the child

The image is a snapshot of an interpreter that has imported grade's child code and seen no input.
`contents` lists its files, `building` makes it and `image` keeps it. A host runs one instance after
another, and gives each its scratch folder and its link to the grader. `foreign_paths` spells
Windows's paths for it.

`library` and `missing_features` run inside the image, beside `sandbox/child/wasm/`, so they guard
nothing. One holds its modules, and the other reports what code asks for in vain. `native_features`
decides which of those things native Python has. The engine then withholds any score that the
launcher may have cost.

The engine and a host say this to each other on their line:

    the image's path  ->  why it can't be loaded, or nothing
    a transport       ->  nothing, once a child is waiting on it
    TELL_MISSING      ->  the features that the child has missed since it was last asked
    END               ->  an InstanceEnded, after which the host waits for another transport
"""

from importlib.util import find_spec
from typing import NamedTuple


def is_installed() -> bool:
    """Whether the `wasm` extra is installed."""
    return all(find_spec(name) for name in ("wasmtime", "componentize_py"))


TELL_MISSING, END = b"missing", b"end"
KILLED = -9  # the exit code of a child that the engine has ended


class InstanceEnded(NamedTuple):
    """A host's answer to END."""

    exit_code: int
    missing_features: list[str]
    is_free: bool  # the host can run another child. Otherwise only killing the host stops this one
    failure: str  # of the host itself
