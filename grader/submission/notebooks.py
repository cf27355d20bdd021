"""What differs where the file that is handed in is a notebook. No other file loads this module."""

from contextlib import suppress

from grader.errors import UsageError
from grader.exercise import Exercise
from grader.notebook.answers import marked_parts
from grader.notebook.code import notebook_code
from grader.notebook.document import cell_texts, read_cells
from grader.submission import Submission
from grader.submission.files import File


def from_notebook(filename: str, content: bytes, max_code_bytes: int) -> Submission:
    """Make a Submission of a notebook alone, with its code as the source."""
    code = notebook_code(filename, content, max_code_bytes)
    return Submission(
        filename,
        code.source,
        places=tuple(code.places),
        notes=tuple(code.notes),
        cells=tuple(code.cells),
        answers=tuple(marked_parts(read_cells(filename, content))),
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
