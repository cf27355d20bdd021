"""The files that an exercise's page shows, and what its scripts are told of it."""

from pathlib import Path

from msgspec import Struct

from grader.exercise import Exercise, layout
from grader.exercise.layout import is_notebook
from grader.notebook.document import read_cells
from grader.notebook.plain_file import as_plain_file
from grader.storage import digest
from grader.submission.assembling import MAX_BYTES, MAX_NOTEBOOK_BYTES
from grader.text import read_utf8

_MAX_SHOWN_BYTES = 200_000  # of a file that is only to be read
_SHOWN_AS_PAGES = ".md", layout.FIGURE_ENDING


class WorkspaceFile(Struct, frozen=True):
    """A file that the page shows, in the editor or only for reading."""

    name: str
    text: str


class Workspace(Struct, frozen=True, rename="camel"):
    """What the page's scripts are told of one exercise."""

    name: str
    version: str  # changes with anything that could change a verdict
    # The learner's own files, with NAME.py first. Empty if a browser can't edit them.
    stubs: list[WorkspaceFile]
    provided: list[WorkspaceFile]
    notebook: str | None  # its name, if the first stub is a notebook's cells as one text
    max_bytes: int = MAX_BYTES
    max_notebook_bytes: int = MAX_NOTEBOOK_BYTES

    @property
    def handed_in(self) -> list[str]:
        """Return the names under which the learner's files are shown and downloaded."""
        names = [stub.name for stub in self.stubs]
        return [self.notebook, *names[1:]] if self.notebook else names


def read_workspace(exercise: Exercise, task: str) -> Workspace:
    """Read the files for an exercise's page.

    `task` is the README's text: a file that it names is one that the learner should see.
    """
    stubs = _stubs(exercise)
    is_notebook_stub = stubs and exercise.needs_main_file and exercise.starter == exercise.notebook
    return Workspace(
        name=exercise.name,
        version=_version(exercise),
        stubs=stubs,
        provided=_provided(exercise, task),
        notebook=exercise.notebook.name if is_notebook_stub else None,
    )


def reference_files(exercise: Exercise) -> list[WorkspaceFile]:
    """Return the reference's files, under the names that the learner's own have."""
    if not exercise.reference:
        return []
    paths = {exercise.starter.name: exercise.reference}
    paths |= layout.reference_files(exercise)
    return [WorkspaceFile(name, text) for name, path in paths.items() if (text := _code(path))]


def _stubs(exercise: Exercise) -> list[WorkspaceFile]:
    main = [exercise.stub.name] if exercise.needs_main_file else []
    if main and not exercise.starter.is_file():
        return []
    stubs = []
    for name in (*main, *layout.declared_files(exercise)):
        text = _code(exercise.starter) if name in main else _text(exercise.folder / name)
        if text is None:
            return []
        stubs.append(WorkspaceFile(name, text))
    return stubs


def _provided(exercise: Exercise, task: str) -> list[WorkspaceFile]:
    folder = exercise.folder
    names = [path.relative_to(folder).as_posix() for path in layout.course_files(folder)]
    named = [name for name in names if name in task and not name.endswith(_SHOWN_AS_PAGES)]
    files = []
    for name in dict.fromkeys([layout.PROVIDED, *exercise.data, *named]):
        is_own = layout.is_students(exercise, name)
        if not is_own and (text := _text(folder / name)) and len(text) <= _MAX_SHOWN_BYTES:
            files.append(WorkspaceFile(name, text))
    return files


def _code(path: Path) -> str | None:
    if is_notebook(path.name):
        return as_plain_file(read_cells(path.name, path.read_bytes()))
    return _text(path)


def _text(path: Path) -> str | None:
    """Return a file's text: "" if it is still to be written, and None if it isn't text."""
    try:
        text = read_utf8(path) if path.is_file() else ""
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _version(exercise: Exercise) -> str:
    reading = {exercise.folder / "README.md", exercise.folder / layout.LESSON}
    paths = [path for path in layout.exercise_files(exercise) if path not in reading]
    graded = [path for path in paths if not path.name.endswith(layout.FIGURE_ENDING)]
    return digest([(exercise.shown(path), path.read_bytes()) for path in graded])
