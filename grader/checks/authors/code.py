"""Importing an exercise's own Python, in a checker. A student's files never run there."""

import ast
import os
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.checks.authors.assertions import keep_sides
from grader.checks.authors.student_modules import StudentModules
from grader.errors import ExerciseError, GradeError, MachineError
from grader.exercise import Exercise, layout
from grader.exercise.modules import is_students_module
from grader.sandbox.scratch import NO_ROOM

_PACKAGES = [entry for entry in sys.path if entry.endswith("-packages")]
_LIBRARIES = tuple(
    os.path.join(folder, "")
    for folder in (*_PACKAGES, os.path.dirname(os.__file__), str(Path(__file__).parents[2]))
)
_cached_code = SourceFileLoader.get_code


class AuthorsCode:
    """An importer of the exercise's own modules. Once it is made, it stays in place."""

    def __init__(self, exercise: Exercise, hidden: bool) -> None:
        self._exercise, self._hidden = exercise, hidden
        self._own = tuple(os.path.join(f, "") for f in exercise.authors_folders)
        self.students = StudentModules(exercise)
        sys.meta_path.append(self)
        SourceFileLoader.get_code = lambda loader, name: self._code(loader, name)  # type: ignore[method-assign,assignment]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        exercise, filename = self._exercise, f"{name}.py"
        if filename in (exercise.stub.name, exercise.settings.student_tests):
            raise ImportError(f"{name} is the student's. Take `solution` as a parameter instead")
        if path:
            return None
        folders = [exercise.folder]
        hidden = exercise.hidden_folder
        if (hidden / filename).exists() or (hidden / name).exists():
            # A hidden properties.py that imports `properties` means the visible one.
            own_first = self._hidden and filename not in layout.AUTHORS_MODULES
            folders.insert(0 if own_first else 1, hidden)
        # As for `unittest discover`, a test can import what lies beside it.
        folders += [each / layout.TESTS for each in layout.checks_folders(exercise, self._hidden)]
        return PathFinder.find_spec(name, list(map(str, folders)))

    def load(self, path: Path) -> ModuleType:
        """Import one of the exercise's files, and turn whatever it raises into an ExerciseError."""
        try:
            return self.run(path)
        except BaseException as error:
            raise self.blame(error) from error

    def load_beside_data(self, path: Path) -> ModuleType:
        """Import a file in its own folder, where it finds its data as it does in a child."""
        folder = os.getcwd()
        os.chdir(path.parent)
        try:
            return self.load(path)
        finally:
            os.chdir(folder)

    def run(self, path: Path) -> ModuleType:
        """Import one of the exercise's files. The other folder may have one of the same name."""
        name = f"hidden_{path.stem}" if path.parent == self._exercise.hidden_folder else path.stem
        if name not in sys.modules:
            spec = spec_from_file_location(name, path)
            assert spec and spec.loader
            module = sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(module)
        return sys.modules[name]

    def has(self, module: str) -> bool:
        """Whether the module is one of the exercise's own."""
        top = module.partition(".")[0]
        if is_students_module(self._exercise, top):
            return True
        names = top, f"{top}.py", f"{layout.TESTS}/{top}.py"
        paths = [f"{folder}{name}" for folder in self._own for name in names]
        return top not in sys.stdlib_module_names and any(map(os.path.exists, paths))

    def blame(self, error: BaseException) -> GradeError:
        """Return the error to report for an exception in the author's code, with file and line."""
        if isinstance(error, GradeError):
            return error
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            return MachineError(f"This machine failed: {error}")
        frame = self.last_frame(error)
        file, line = (frame.filename, frame.lineno) if frame else (self._exercise.folder, None)
        if isinstance(error, SyntaxError) and error.filename:
            file, line = error.filename, error.lineno
        where = self._exercise.shown(Path(file)) + (f", line {line}" if line else "")
        advice = " Raise `memory_mb` in exercise.yaml." if isinstance(error, MemoryError) else ""
        return ExerciseError(f"{where}: {type(error).__name__}: {error}{advice}")

    def last_frame(self, error: BaseException) -> traceback.FrameSummary | None:
        """Return the innermost of the author's own lines in a traceback."""
        frames = traceback.StackSummary.extract(
            (frame, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename.startswith(self._own)
        )
        return frames[-1] if frames else None

    def _code(self, loader: Any, name: str) -> CodeType | None:
        """Return a module's code. Bytecode is used only for libraries: an author's may be stale."""
        path = loader.path
        if path.startswith(_LIBRARIES) and not path.startswith(self._own):
            return _cached_code(loader, name)
        tree = ast.parse(loader.get_data(path), path)
        if path.startswith(self._own):
            tree = keep_sides(tree)
        return compile(tree, path, "exec", dont_inherit=True)
