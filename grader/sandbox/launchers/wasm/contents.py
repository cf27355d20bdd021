"""The Python files that go into the image, besides its own standard library."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from grader.errors import MachineError
from grader.sandbox.launchers.native.processes import PACKAGE

_CHILDS_FOLDERS = "sandbox/child", "values"
_IMPORT = re.compile(rb"^ *(?:from|import) (grader[\w.]*)(?: import (\([^)]*\)|.*))?", re.M)
# pytest and what it imports, for students' own tests. They are pure Python.
_LIBRARIES = "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"
_USED_LEXERS = "__init__", "_mapping", "diff", "python"  # the others are most of Pygments


def own_files() -> dict[str, bytes]:
    """Return the child's code and each module of grade that it imports, by path in the image."""
    pending = [path for folder in _CHILDS_FOLDERS for path in (PACKAGE / folder).rglob("*.py")]
    found: dict[Path, bytes] = {}
    while pending:
        path = pending.pop()
        if path not in found and path.is_file():
            found[path] = path.read_bytes()
            if path != PACKAGE / "__init__.py":  # it names the engine, but only for type checkers
                pending += [path.parent / "__init__.py", path.parents[1] / "__init__.py"]
                pending += _imported_by(found[path])
    inside = sorted(path for path in found if path.is_relative_to(PACKAGE))
    return {path.relative_to(PACKAGE.parent).as_posix(): found[path] for path in inside}


def library_files() -> dict[str, bytes]:
    """Return the files of pytest and its dependencies as installed here, by path in the image."""
    found = {}
    for name in _LIBRARIES:
        start = _origin_of(name)
        is_package = start.name == "__init__.py"
        root = start.parents[1] if is_package else start.parent
        for path in start.parent.rglob("*.py") if is_package else [start]:
            if path.parent.name != "lexers" or path.stem in _USED_LEXERS:
                found[path.relative_to(root).as_posix()] = path.read_bytes()
    return found


def _origin_of(library: str) -> Path:
    """Return the file that importing a library would run."""
    spec = find_spec(library)
    if not (spec and spec.origin):
        raise MachineError(f"The package {library} is missing. Install grade again.")
    return Path(spec.origin)


def _imported_by(source: bytes) -> Iterator[Path]:
    """Yield each file of grade that this source's imports might mean.

    It uses a pattern, because parsing would take a tenth of a second in every run.
    """
    for module, names in _IMPORT.findall(source):
        base = PACKAGE.parent.joinpath(*module.decode().split("."))
        for path in (base, *(base / name for name in re.findall(r"\w+", names.decode()))):
            yield from (path.with_suffix(".py"), path / "__init__.py")
