"""What a child is given: a submission with the exercise's public parts, and never an answer."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class StudentCode:
    """A submission's files, the exercise's public parts, and the limits under which they run."""

    module: str
    files: dict[str, bytes]  # the module's own file, and what was handed in with it
    provided: bytes = b""
    data: dict[str, Path] = field(default_factory=dict)
    functions: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    entry_points: tuple[str, ...] = ()  # `forbid` holds for the code that these names reach
    given_files: tuple[str, ...] = ()  # but not for these, which are the author's
    seconds: float = 2
    check_seconds: float = 10
    memory_mb: int = 512
    cell_seconds: float | None = None  # for a top-level statement, in place of `seconds`
    is_notebook: bool = False
    cell_starts: tuple[int, ...] = ()  # the line on which each of a notebook's cells begins
    cell_seed: tuple[int, str | None] | None = None  # and the variable to set to it, if any
    is_script: bool = False  # it is only run, so no child loads it beforehand
    is_reference: bool = False  # a check compares the submission with it
    is_traced: bool = False  # its calls are told line by line, which is slow
    own_modules: tuple[str, ...] = ()  # of grade, imported while the child can still read them

    @property
    def filename(self) -> str:
        return f"{self.module}.py"

    @property
    def statement_seconds(self) -> float:
        """The limit on one top-level statement."""
        return self.cell_seconds or self.seconds

    @property
    def load_seconds(self) -> float:
        """The limit on all of them together."""
        return max(self.check_seconds, 5 * (self.cell_seconds or 0))

    @property
    def sources(self) -> dict[str, bytes]:
        """The Python files among `files`."""
        return {name: content for name, content in self.files.items() if name.endswith(".py")}

    @property
    def is_alone(self) -> bool:
        """Whether it is one ordinary module, and nothing in its folder can pose as a library."""
        is_ordinary = not (self.is_notebook or self.is_script or self.own_modules)
        return is_ordinary and len(self.files) == 1 and not (self.data or self.may_hide_a_library)

    @property
    def may_hide_a_library(self) -> bool:
        """Whether a library's own import could find one of these files."""
        others = (name for name in (*self.files, *self.data) if name != self.filename)
        has_modules = any(name.endswith((".py", ".pyc", ".so")) for name in others)
        return has_modules or self.module in sys.stdlib_module_names

    @property
    def helpers(self) -> list[str]:
        """The names under which its other modules and packages are imported."""
        others = [name for name in self.sources if name != self.filename]
        return [name.split("/")[0].removesuffix(".py") for name in others]

    def has_module(self, name: str) -> bool:
        """Whether its files hold a module or a package of this dotted name."""
        path = name.replace(".", "/")
        return any(file == f"{path}.py" or file.startswith(f"{path}/") for file in self.sources)

    def lay_out(self, folder: str, copy: Callable[[Path, str], object] = shutil.copyfile) -> int:
        """Put the files into a new scratch folder, and return their size. `copy` copies data."""
        os.mkdir(folder, 0o700)
        size = 0
        for name in (*self.files, *self.data):
            path = os.path.join(folder, name)
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            if name in self.data:
                copy(self.data[name], path)
                size += os.path.getsize(path)
            else:
                with open(path, "wb") as file:
                    size += file.write(self.files[name])
        return size
