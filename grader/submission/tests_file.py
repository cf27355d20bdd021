"""Recognising a student's own tests under another name than the one that was asked for."""

import re
from pathlib import Path

from grader.exercise import Exercise, layout
from grader.submission.assembling import imported_names
from grader.submission.files import File, Unusable, listed, original_name

_TEST = re.compile(rb"^[ \t]*def test", re.MULTILINE)


def could_be_the_tests(exercise: Exercise, filename: str, content: bytes) -> bool:
    """Whether a file looks like the student's own tests, whatever it is called.

    The exercise's own suites, which may be handed in along with the work, never do.
    """
    name = original_name(filename)
    if not (exercise.settings.student_tests and name.lower().endswith(".py")):
        return False
    if name in layout.suite_names(exercise, hidden=False):
        return False
    imports_the_code = not imported_names(content).isdisjoint([exercise.name, *exercise.packages])
    return layout.is_suite(name.lower()) or (imports_the_code and bool(_TEST.search(content)))


def with_tests_named(exercise: Exercise, files: list[File]) -> list[File]:
    """Give the name of the tests to the only file that could be them, unless one has it."""
    wanted = exercise.settings.student_tests
    if not wanted:
        return files
    named = [file for file in files if original_name(file.parts[-1]) == wanted]
    if not all(_is_untouched(exercise.folder / wanted, file) for file in named):
        return files
    code = [file for file in files if file.readable and file.path.lower().endswith(".py")]
    others = [file for file in code if file not in named]
    found = [file for file in others if could_be_the_tests(exercise, file.parts[-1], file.read())]
    if found and len(found + named) > 1:
        raise Unusable(f"Several files could be {wanted}: {listed(found + named)}.")
    return [file.at(*file.parts[:-1], wanted) if file in found else file for file in files]


def _is_untouched(stub: Path, file: File) -> bool:
    """Whether a file is still the stub. Chosen over the student's tests, it would score zero."""
    return stub.is_file() and file.readable and file.read().split() == stub.read_bytes().split()
