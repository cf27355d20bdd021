"""The script that `compile_in` runs on Pyodide as a site is built."""

import compileall
import py_compile
import sys
import zipfile
from importlib import import_module
from pathlib import Path

PACKAGES = Path("/folder/site-packages")
STANDARD_LIBRARY = Path("/folder/python_stdlib.zip")
UNCHECKED = py_compile.PycInvalidationMode.UNCHECKED_HASH  # the files' times are not kept

# All of the standard library would be a large download. These lead to the part that grading uses.
USED = "csv ctypes hypothesis.strategies jinja2 msgspec pdb pytest unittest.mock yaml zipfile"


def compile_standard_library() -> None:
    """Add bytecode to the standard library's zip, for the modules that grading imports."""
    sys.path.append(str(PACKAGES))
    for name in USED.split():
        import_module(name)
    with zipfile.ZipFile(STANDARD_LIBRARY, "a") as archive:
        for source in archive.namelist():
            module = source.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if source.endswith(".py") and module in sys.modules:
                Path("source.py").write_bytes(archive.read(source))
                shown = f"{sys.path[1]}/{source}"
                py_compile.compile("source.py", "compiled", shown, True, -1, UNCHECKED)
                entry = zipfile.ZipInfo(f"{source}c")
                archive.writestr(entry, Path("compiled").read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    compileall.compile_dir(PACKAGES, ddir="/site-packages", quiet=1, invalidation_mode=UNCHECKED)
    if STANDARD_LIBRARY.exists():
        compile_standard_library()
