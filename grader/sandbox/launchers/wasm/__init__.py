"""Children in WebAssembly, for machines whose kernel can't confine them.

    engine ── launcher ──> host (a process) ── runtime ──> an instance of the image: the child

The image is a snapshot of an interpreter that has imported grade's child code and seen no input.
`image` keeps it and `building` makes it. A host runs one instance after another, and gives each
its scratch folder and its link to the grader. `foreign_paths` spells Windows's paths for it.

`library`, `likeness` and `lacking` run inside the image, so they guard nothing. They hold its
modules, hide differences from native Python, and tell of those that can't be hidden. `needs`
decides which of those would have worked natively.
"""

from importlib.util import find_spec

NAME = "wasm"  # in GRADE_LAUNCHER, among a report's protections, and of the extra


def is_installed() -> bool:
    """Whether the extra is there."""
    return all(find_spec(name) for name in ("wasmtime", "componentize_py"))
