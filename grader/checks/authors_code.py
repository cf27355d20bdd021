"""Running the exercise's own Python on the grader's side. A student's files can't be imported."""

import ast
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.checks.assertions import keep_sides
from grader.course import Exercise
from grader.errors import ExerciseError, GradeError
from grader.sandbox.channel import Fault, backstop
from grader.sandbox.session import Session
from grader.storage import digest


class _Uncached(SourceFileLoader):
    """Bytecode beside the source could be stale, and would be a second copy of a hidden test."""

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        return compile(keep_sides(tree), self.path, "exec", dont_inherit=True)


class AuthorsCode:
    """While it is entered, the exercise's modules can be imported. Two exercises never mix."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._modules: dict[str, ModuleType] = {}
        self._depth = 0
        self.drawn: dict[object, list[bytes] | None] = {}  # shared by properties that draw alike

    def __enter__(self) -> "AuthorsCode":
        self._depth += 1
        if self._depth == 1:
            sys.meta_path.append(self)
            sys.modules.update(self._modules)
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            sys.meta_path.remove(self)
            for name in [name for name in sys.modules if name.partition(".")[0] in self._modules]:
                self._modules[name] = sys.modules.pop(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        exercise = self._exercise
        if name == exercise.name or f"{name}.py" in exercise.files:
            raise ImportError(f"{name} is the student's. Take `solution` as a parameter instead")
        folders = [str(exercise.folder), str(exercise.hidden_folder)]
        spec = None if path else PathFinder.find_spec(name, folders)
        if spec and spec.origin and spec.origin.endswith(".py"):
            spec.loader = _Uncached(name, spec.origin)
        if spec:
            self._modules[name] = ModuleType(name)  # claimed; the real one is collected on exit
        return spec

    def load(self, path: Path) -> ModuleType:
        name = f"{'hidden_' if path.parent == self._exercise.hidden_folder else ''}{path.stem}"
        if name not in self._modules:
            spec = spec_from_file_location(name, path, loader=_Uncached(name, str(path)))
            assert spec and spec.loader
            module = sys.modules[name] = self._modules[name] = module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except (Exception, SystemExit) as error:
                raise self.blame(error) from error
        return sys.modules[name]

    def blame(self, error: BaseException) -> GradeError:
        if isinstance(error, GradeError):
            return error
        frame = self.last_frame(error)
        file, line = (frame.filename, frame.lineno) if frame else (self._exercise.folder, None)
        if isinstance(error, SyntaxError) and error.filename:
            file, line = error.filename, error.lineno
        where = self._exercise.shown(Path(file)) + (f", line {line}" if line else "")
        return ExerciseError(f"{where}: {type(error).__name__}: {error}")

    def last_frame(self, error: BaseException) -> traceback.FrameSummary | None:
        folders = tuple(f"{self._exercise.checks_folder(h)}{os.sep}" for h in (False, True))
        frames = traceback.extract_tb(error.__traceback__)
        return next((f for f in reversed(frames) if f.filename.startswith(folders)), None)

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        exercise = self._exercise
        apart = {exercise.stub.stem, "cases", "exercise", "README", "__pycache__"}
        return {
            exercise.shown(path): path.read_bytes()
            for folder in (exercise.folder, exercise.hidden_folder)
            for path in sorted(folder.rglob("*"))
            if path.is_file() and not (path.parent == folder and path.stem in apart)
            if not any(p.startswith((".", "__pycache__")) for p in path.relative_to(folder).parts)
            if path.relative_to(folder).as_posix() not in exercise.files
        }

    @cached_property
    def key(self) -> str:
        """Changes with any file that a check written in Python could use."""
        reference = self._exercise.reference
        return digest(self._contents, reference and reference.read_bytes())

    def mentions(self, *words: str) -> bool:
        pattern = re.compile(rf"\b({'|'.join(words)})\b".encode())
        return any(pattern.search(v) for k, v in self._contents.items() if k.endswith(".py"))


@contextmanager
def cpu_alarm(session: Session) -> Iterator[None]:
    """A student's value can keep the check itself busy, as a huge `n` does in `range(n)`."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: Any) -> None:
        session.fault = Fault("timeout", "The check could not finish with what your code gave it.")
        raise session.fault

    before = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, backstop(session.program.check_seconds) + 5, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
