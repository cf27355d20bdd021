"""Compiling Python ahead of time, which is most of the work of starting it in a browser.

Bytecode belongs to one version of Python, so Pyodide itself compiles it, under Node.js.
"""

from pathlib import Path

from grader.site import downloads

_FOLDER = Path(__file__).parent
SCRIPT = (_FOLDER / "compile.py").read_text("utf-8")


def compile_in(folder: Path) -> None:
    """Add bytecode to `folder/site-packages`, and to `folder/python_stdlib.zip` if it is there."""
    command = downloads.executable("node"), _FOLDER / "run.mjs", downloads.pyodide(), folder
    downloads.run(command, input=SCRIPT)
