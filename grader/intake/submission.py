"""What a student hands in: bytes, which the grader reads and never runs."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from grader.course import Exercise
from grader.course.exercise import is_suite, several
from grader.course.parameters import parse
from grader.errors import UsageError
from grader.intake.notebook import to_script
from grader.storage import digest

MAX_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 32 << 20  # its outputs may hold pictures
_THE_AUTHORS = {"properties.py", "rubric.py", "compare.py", "provided.py", "conftest.py"}


@dataclass(frozen=True)
class Submission:
    filename: str
    source: bytes
    files: dict[str, bytes] = field(default_factory=dict)  # declared files and helper modules
    places: tuple[str, ...] = ()  # where each line came from, if not from a plain file
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for submissions with the same content, whatever they are called."""
        return digest(self.source, sorted(self.files.items()), self.places, self.notes)

    def place(self, line: int) -> str:
        return self.places[line - 1] if 0 < line <= len(self.places) else f"line {line}"


def read_submission(exercise: Exercise, path: Path | str | None = None) -> Submission:
    """By default, the student's work in the exercise's folder."""
    path = Path(path) if path else exercise.folder
    if path.is_dir() and not (path / exercise.stub.name).is_dir():
        chosen = own_file(exercise, path)
        submission, notebook = read_submission(exercise, chosen), chosen.with_suffix(".ipynb")
        if chosen == notebook or not notebook.is_file():
            return submission
        note = f"{chosen.name} was graded. To grade {notebook.name} instead, name it or move one."
        return replace(submission, notes=(*submission.notes, note))
    try:
        # Any other file may lie among other students' files, which must stay out of its reach.
        others = _Beside(path, exercise.files, helpers=path.stem == exercise.name)
        if path.resolve().is_relative_to(exercise.solutions_folder.resolve()):
            others.folders = [path.with_suffix(""), exercise.solutions_folder]
        return make_submission(exercise, path.name, _read(path), others)
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}.") from None


def own_file(exercise: Exercise, folder: Path | None = None) -> Path:
    """NAME.py, or NAME.ipynb where there is one and NAME.py holds no work."""
    script = (folder or exercise.folder) / exercise.stub.name
    notebook = script.with_suffix(".ipynb")
    unused = notebook.is_file() and (not script.exists() or is_unwritten(exercise, script))
    return notebook if unused else script


def is_unwritten(exercise: Exercise, path: Path) -> bool:
    """Whether the functions to be written still look like stubs."""
    wanted = {*exercise.functions, *several(exercise.settings.classes)}
    tops = [top for top in parse(path) if not wanted or getattr(top, "name", None) in wanted]
    functions = [n for top in tops for n in ast.walk(top) if isinstance(n, ast.FunctionDef)]
    return bool(functions) and all(_is_filler(s, f) for f in functions for s in f.body)


def _is_filler(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    if isinstance(statement, ast.Return) and not function.args.args:
        return False  # where there is no input, a constant can be the answer
    if isinstance(statement, ast.Expr | ast.Return):
        return not any(isinstance(node, ast.Name) for node in ast.walk(statement))
    return isinstance(statement, ast.Pass | ast.Raise)


def make_submission(
    exercise: Exercise, filename: str, content: bytes, others: Mapping[str, bytes]
) -> Submission:
    """From `others`, this takes the declared files and the modules that the code mentions."""
    _check_size(filename, content)
    script = to_script(filename, content, MAX_BYTES) if _is_notebook(filename) else None
    content = script.source if script else content
    files = {name: others[name] for name in exercise.files if name in others}
    modules = [
        name
        for name in others
        if name.endswith(".py") and not is_suite(name)
        if name not in (filename, exercise.stub.name, *_THE_AUTHORS)
    ]
    unread = [content, *files.values()] if modules else []
    while unread:
        words = set(re.findall(r"\w+", unread.pop().decode(errors="replace")))
        for name in modules:
            if name not in files and name.split("/")[0].removesuffix(".py") in words:
                files[name] = others[name]
                unread.append(files[name])
    for name, other in files.items():
        _check_size(name, other)
    if script:
        return Submission(filename, content, files, tuple(script.places), tuple(script.notes))
    return Submission(filename, content, files)


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def _limit(name: str) -> int:
    return MAX_NOTEBOOK_BYTES if _is_notebook(name) else MAX_BYTES


def _check_size(name: str, content: bytes) -> None:
    if len(content) > _limit(name):
        raise UsageError(f"{name} is larger than {_limit(name) >> 20} MB, the limit for a file.")


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_limit(path.name) + 1)


class _Beside(Mapping[str, bytes]):
    """The files beside a submission, read only if they are wanted. Links are not followed."""

    def __init__(self, path: Path, declared: tuple[str, ...], helpers: bool) -> None:
        self.folders, self._names = [path.parent], list(declared)
        if helpers:
            packages = [init.parent for init in path.parent.glob("*/__init__.py")]
            found = [*path.parent.glob("*.py"), *(f for p in packages for f in p.rglob("*.py"))]
            self._names += sorted(file.relative_to(path.parent).as_posix() for file in found)

    def _find(self, name: str) -> Path | None:
        paths = (folder.resolve() / name for folder in self.folders)
        return next((path for path in paths if path.is_file() and path == path.resolve()), None)

    def __getitem__(self, name: str) -> bytes:
        if path := self._find(name):
            return _read(path)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if self._find(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)
