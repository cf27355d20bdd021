"""Choosing the file to grade among those that a student handed in, without ever guessing."""

import os
import re
from contextlib import suppress
from posixpath import splitext

from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.layout import is_never_the_answer
from grader.notebook.document import cell_texts, is_notebook
from grader.submission.files import File, Unusable
from grader.text import first_few

# What Canvas, browsers and file managers add to a name that is taken.
_COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| \d+){1,3}$")


def pick_file(exercise: Exercise, files: list[File]) -> File:
    """Raises Unusable if there is none, or if several that differ could be the one."""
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
    named = [file for file in code if is_named_for(exercise, file.parts[-1])]
    # An untouched stub beside the student's own file would be a silent zero.
    if edited := [file for file in named if not _is_untouched(exercise, file)]:
        return edited
    others = [file for file in code if file not in named and _could_be_answer(exercise, file)]
    return named + others or code


def _is_untouched(exercise: Exercise, file: File) -> bool:
    if is_notebook(file.path) and exercise.notebook.is_file():
        with suppress(UsageError):  # it may have been run and saved
            stub = cell_texts(exercise.notebook.name, exercise.notebook.read_bytes())
            return cell_texts(file.path, file.read()) == stub
    script = exercise.stub.read_bytes() if exercise.stub.is_file() else b""
    return file.read().split() == script.split()


def _could_be_answer(exercise: Exercise, file: File) -> bool:
    name = original_name(file.parts[-1])
    if is_never_the_answer(name) or name in exercise.files:
        return False
    # A students' copy also holds the author's other modules, as they were handed out.
    authors = exercise.folder / name
    return not (os.path.isfile(authors) and authors.read_bytes().split() == file.read().split())


def is_named_for(exercise: Exercise, filename: str) -> bool:
    """True of `total.py`, `Total.ipynb` and `total (2).py`, for the exercise `total`."""
    stems = [splitext(name)[0].casefold() for name in (filename, original_name(filename))]
    return exercise.name.casefold() in stems


def original_name(name: str) -> str:
    stem, suffix = splitext(name)
    return _COPY_SUFFIX.sub("", stem) + suffix


def listed(files: list[File]) -> str:
    return first_few(sorted(file.path[-200:] for file in files), 5)
