"""Reads a submission from the path that a command was given, or from the exercise's folder."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.exercise import Exercise, layout, several
from grader.exercise.parameters import parse
from grader.submission import Submission
from grader.submission.assembling import (
    assemble,
    can_have_main_file,
    on_disk,
    size_limit,
    with_own_data,
    without_main_file,
)
from grader.submission.files import File, folder_of_declared, is_named_for, original_name


def read_submission(exercise: Exercise, path: Path | str | None = None) -> Submission:
    """Read a file, a folder or a zip. By default, read the work in the exercise's folder."""
    path = Path(path) if path else exercise.folder
    try:
        is_a_solution = _is_a_solution(exercise, path)
        if is_a_solution and path.is_dir():
            return _from_solution_folder(exercise, path)
        if path == exercise.folder or is_working_folder(exercise, path):
            return _from_working_folder(exercise, path)
        if path.is_dir() or path.suffix.lower() == ".zip":
            from grader.submission.uploads import from_upload

            return from_upload(exercise, path)
        if folder := _folder_around(exercise, path):
            return _from_working_folder(exercise, folder)
        if exercise.is_written_work and path.suffix.lower() not in (".py", ".ipynb"):
            from grader.submission.uploads import from_files

            return from_files(exercise, [File((path.name,), path.stat().st_size, path.read_bytes)])[
                1
            ]
        submission = _from_named_file(exercise, path)
        if exercise.settings.student_tests and not is_a_solution:
            from grader.submission.tests_file import could_be_the_tests

            if could_be_the_tests(exercise, path.name, submission.source):
                return _from_named_tests(exercise, path, submission.source)
        return submission
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}.") from None


def _is_a_solution(exercise: Exercise, path: Path) -> bool:
    """Whether it is one of the author's answers, and so code even if it is `zero_test.py`."""
    if not exercise.may_lack_main_file:
        return False
    solutions = exercise.reference, *exercise.mistakes, *exercise.accepted
    return path.resolve() in (solution.resolve() for solution in solutions if solution)


def is_working_folder(exercise: Exercise, path: Path) -> bool:
    """Whether a folder has the work at its top, under the names that were asked for."""
    if exercise.is_written_work or not (path.is_dir() and own_file(exercise, path).is_file()):
        return False
    tests = [exercise.settings.student_tests] if exercise.settings.student_tests else []
    return all((path / name).exists() for name in (*exercise.packages, *tests))


def _folder_around(exercise: Exercise, path: Path) -> Path | None:
    """Return the folder of the work that a declared file is part of, if this is one."""
    if not (exercise.may_lack_main_file and path.is_file()):
        return None
    parts = folder_of_declared(exercise, path.absolute().parts)
    is_main = path.suffix == ".py" and is_named_for(exercise, path.name)
    if parts is None or (is_main and exercise.needs_main_file):
        return None
    return Path(*parts)


def _from_named_tests(exercise: Exercise, path: Path, content: bytes) -> Submission:
    """Read tests that have another name, with the code that lies beside them."""
    work = _from_working_folder(exercise, path.parent)
    files = {**work.files, str(exercise.settings.student_tests): content}
    return replace(work, filename=path.name, files=files)


def _from_solution_folder(exercise: Exercise, folder: Path) -> Submission:
    """Read one of the author's answers. What its folder lacks is taken from the reference."""
    beside = partial(_overlaid, exercise, [folder, *exercise.reference_folders])
    for main in (folder / exercise.stub.name, folder / exercise.notebook.name, exercise.reference):
        if main and main.is_file():
            return assemble(exercise, main.name, main.read_bytes(), beside, is_authors=True)
    return without_main_file(exercise, beside, is_authors=True)


def _from_working_folder(exercise: Exercise, folder: Path) -> Submission:
    chosen = own_file(exercise, folder)
    if exercise.may_lack_main_file and not (chosen.is_file() and can_have_main_file(exercise)):
        beside = partial(on_disk, exercise, folder)
        return with_own_data(exercise, without_main_file(exercise, beside), beside)
    submission = _from_named_file(exercise, chosen)
    notebook = chosen.with_suffix(".ipynb")
    if chosen == notebook or not notebook.is_file():
        return submission
    note = f"{chosen.name} was graded. To grade {notebook.name} instead, name it or move one."
    return replace(submission, notes=(*submission.notes, note))


def _from_named_file(exercise: Exercise, path: Path) -> Submission:
    with path.open("rb") as file:
        content = file.read(size_limit(path.name) + 1)
    folders = [path.parent]
    if is_authors := path.resolve().is_relative_to(exercise.solutions_folder.resolve()):
        folders = [path.with_suffix(""), exercise.solutions_folder]
        if exercise.may_lack_main_file:
            folders[1:] = exercise.reference_folders

    def beside(wanted: Callable[[str], bool]) -> list[File]:
        found = _overlaid(exercise, folders, wanted)
        if is_authors or is_named_for(exercise, path.name):
            return found
        # It may lie among other students' files, which must stay out of its reach.
        return [file for file in found if _is_no_answer(exercise, file)]

    submission = assemble(exercise, path.name, content, beside, is_authors)
    # A solution gets only what every student does, so that it shows a file missing from `data`.
    return submission if is_authors else with_own_data(exercise, submission, beside)


def _overlaid(exercise: Exercise, folders: list[Path], wanted: Callable[[str], bool]) -> list[File]:
    """List the files whose names are wanted, each from the first folder that has it."""
    found: dict[str, File] = {}
    for folder in reversed(folders):
        found |= {file.path: file for file in on_disk(exercise, folder, wanted)}
    return list(found.values())


def _is_no_answer(exercise: Exercise, file: File) -> bool:
    """Whether a file can't be another student's answer."""
    is_declared = exercise.declares(file.path) or exercise.declares(original_name(file.path))
    return is_declared or layout.is_never_the_answer(file.parts[-1])


def own_file(exercise: Exercise, folder: Path | None = None) -> Path:
    """Return the student's main file: NAME.py, or NAME.ipynb if NAME.py holds no work."""
    python_file = (folder or exercise.folder) / exercise.stub.name
    notebook = python_file.with_suffix(".ipynb")
    if notebook.is_file() and (not python_file.exists() or is_unwritten(exercise, python_file)):
        return notebook
    return python_file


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
