"""Recognising an essay under another name, where it is all that was asked for."""

from posixpath import splitext

from grader.exercise import Exercise
from grader.submission.files import File, Unusable, listed, original_name


def with_essay_named(exercise: Exercise, files: list[File]) -> list[File]:
    """Give the essay's name to the only file of its type, unless an edited one has that name."""
    if not exercise.is_written_work or len(exercise.files) > 1:
        return files
    [wanted] = exercise.files
    suffix = splitext(wanted)[1].lower()
    if not suffix or "/" in wanted:
        return files
    alike = [file for file in files if file.path.lower().endswith(suffix)]
    named = [file for file in alike if original_name(file.parts[-1]) == wanted]
    if not all(_is_as_handed_out(exercise, file) for file in named):
        return files
    found = [file for file in alike if not _is_as_handed_out(exercise, file)]
    if found and len(found + named) > 1:
        raise Unusable(f"Several files could be {wanted}: {listed(found + named)}.")
    return [file.at(*file.parts[:-1], wanted) if file in found else file for file in files]


def _is_as_handed_out(exercise: Exercise, file: File) -> bool:
    original = exercise.folder / original_name(file.parts[-1])
    return original.is_file() and file.read().split() == original.read_bytes().split()
