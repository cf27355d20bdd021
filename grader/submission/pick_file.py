"""Choosing the file to grade among those that a student handed in, without ever guessing."""

import os
from posixpath import splitext

from grader.exercise import Exercise
from grader.exercise.layout import is_never_the_answer, is_notebook
from grader.submission.files import File, Unusable, is_named_for, listed, original_name


def pick_file(exercise: Exercise, files: list[File]) -> File:
    """Return the file to grade.

    Raise Unusable if there is none, or if several that differ could be the one.
    """
    code = [file for file in files if splitext(file.path)[1].lower() in (".py", ".ipynb")]
    if not code:
        for file in files:
            if not file.readable:
                file.read()  # a link or a closed folder has a better reason to give
        found = f", only {listed(files)}" if files else ""
        raise Unusable(f"There is no .py or .ipynb file{found}.")
    candidates = _plausible(exercise, code) if len(code) > 1 else code
    if len({file.read() for file in candidates}) > 1:
        raise Unusable(f"Several files could be the answer: {listed(candidates)}.")
    return min(candidates, key=lambda file: (len(file.parts), len(file.path), file.path))


def _plausible(exercise: Exercise, code: list[File]) -> list[File]:
    if any(is_notebook(file.path) for file in code):
        from grader.submission.notebooks import is_of_another_task

        others = [f for f in code if is_notebook(f.path) and is_of_another_task(exercise, f)]
        code = [file for file in code if file not in others] or code
    named = [file for file in code if is_named_for(exercise, file.parts[-1])]
    # An untouched stub beside the student's own file would be a silent zero.
    if edited := [file for file in named if not _is_untouched(exercise, file)]:
        return edited
    others = [file for file in code if file not in named and _could_be_answer(exercise, file)]
    return named + others or code


def _is_untouched(exercise: Exercise, file: File) -> bool:
    if is_notebook(file.path) and exercise.notebook.is_file():
        from grader.submission.notebooks import has_cells_of_stub

        if (is_same := has_cells_of_stub(exercise, file)) is not None:
            return is_same
    stub = exercise.stub.read_bytes() if exercise.stub.is_file() else b""
    return file.read().split() == stub.split()


def _could_be_answer(exercise: Exercise, file: File) -> bool:
    name = original_name(file.parts[-1])
    if is_never_the_answer(name) or name in exercise.files:
        return False
    # A students' copy also holds the author's other modules, as they were handed out.
    authors = exercise.folder / name
    return not (os.path.isfile(authors) and authors.read_bytes().split() == file.read().split())
