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

NAME = "wasm"  # in GRADE_LAUNCHER, among a report's protections, and of the extra


def is_installed() -> bool:
    """Whether the extra is there."""
    return all(find_spec(name) for name in ("wasmtime", "componentize_py"))
