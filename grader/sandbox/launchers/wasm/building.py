"""The two steps that make an image. Each runs in a process of its own, in a temporary folder."""

import os
import sys
from pathlib import Path

import componentize_py  # type: ignore[import-untyped]

from grader.sandbox.launchers.wasm import runtime

_HERE = Path(__file__).parent
_TEMPLATE = "grader.sandbox.child.wasm.template"


def snapshot() -> None:
    """Start Python on the files in `app`, and save its memory."""
    library = runtime.assemble((_HERE / "fixed_hashes.wat").read_text())
    Path("app/fixed_hashes.cpython-314-wasm32-wasi.so").write_bytes(library)
    # Or it would search this machine's own packages, and show them to the image.
    Path("environment/site-packages").mkdir(parents=True)
    os.environ.update(VIRTUAL_ENV=os.path.abspath("environment"), RUST_BACKTRACE="0")
    sys.argv[1:] = ["--quiet", "--wit-path", str(_HERE / "child.wit"), "componentize"]
    sys.argv += ["--python-path", "app", "--output", "image.wasm", _TEMPLATE]
    componentize_py.script()


def translate() -> None:
    """Turn the snapshot into machine code."""
    Path("image").write_bytes(runtime.compile_image(Path("image.wasm")))
