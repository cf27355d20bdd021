"""What differs where the file that is handed in is a notebook. No other file loads this module."""

from contextlib import suppress

from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.modules import stub_files
from grader.notebook import nbgrader
from grader.notebook.answers import marked_parts, parts_by_id
from grader.notebook.code import notebook_code
from grader.notebook.document import SavedCell, cell_texts, read_cells
from grader.submission import Submission
from grader.submission.files import File


def from_notebook(
    exercise: Exercise, filename: str, content: bytes, max_code_bytes: int
) -> Submission:
    """Make a Submission of a notebook alone, with its code as the source."""
    cells, stub = read_cells(filename, content), _stub_with_ids(exercise)
    code = notebook_code(filename, content, max_code_bytes, stub)
    return Submission(
        filename,
        code.source,
        places=tuple(code.places),
        notes=tuple(code.notes),
        cells=tuple(code.cells),
        answers=(*marked_parts(cells), *parts_by_id(cells, stub)),
        unread_names=tuple(code.unread_names),
    )


def has_cells_of_stub(exercise: Exercise, file: File) -> bool | None:
    """Whether a notebook has the cells that were handed out, though it may have been run and saved.

    Return None if either can't be read as a notebook.
    """
    with suppress(UsageError):
        stub = cell_texts(exercise.notebook.name, exercise.notebook.read_bytes())
        return cell_texts(file.path, file.read()) == stub
    return None


def is_of_another_task(exercise: Exercise, file: File) -> bool:
    """Whether the ids of a notebook's cells show that it is another of nbgrader's notebooks."""
    if (stub := _stub_with_ids(exercise)) and file.readable:
        with suppress(UsageError):
            return nbgrader.is_another(read_cells(file.path, file.read()), stub)
    return False


def _stub_with_ids(exercise: Exercise) -> list[SavedCell]:
    """Return the cells of the notebook that was handed out, if it is one of nbgrader's."""
    name = exercise.notebook.name
    content = stub_files(exercise).get(name, b"")
    with suppress(UsageError):
        return read_cells(name, content) if b"grade_id" in content else []
    return []
