"""Children in WebAssembly, for machines whose kernel can't confine them.

    engine ── launcher ──> host (a process) ── runtime ──> an instance of the image: the child

The image is a snapshot of an interpreter that has imported grade's child code and seen no input.
`image` keeps it and `building` makes it. A host runs one instance after another, and gives each
its scratch folder and its link to the grader. `foreign_paths` spells Windows's paths for it.

`library` and `lacking` run inside the image, beside child/wasm.py, so they guard nothing. One holds
its modules, and the other tells what code asks for in vain. `needs` decides which of those things
would have been there natively.
"""

from importlib.util import find_spec
from typing import NamedTuple


def is_installed() -> bool:
    """Whether the extra is there."""
    return all(find_spec(name) for name in ("wasmtime", "componentize_py"))


TELL_MISSING, END = b"missing", b"end"
KILLED = -9  # the exit code of a child that the engine has ended


class InstanceEnded(NamedTuple):
    exit_code: int
    missing_features: list[str]
    is_free: bool  # the host can run another child. Otherwise only killing the host stops this one
    failure: str  # of the host itself
