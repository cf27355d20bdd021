"""Making a Submission. A file, a folder and a part of a class's download all end in `_make`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import splitext

from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.notebook.answers import marked_parts
from grader.notebook.document import is_notebook, read_cells
from grader.notebook.script import to_script
from grader.submission import NO_MAIN_FILE, Submission
from grader.submission.files import File, Unusable, files_called, open_download, open_zips
from grader.submission.imports import imported_names
from grader.submission.locating import (
    can_have_main_file,
    expects_main_file,
    folder_of_declared,
    locate,
)
from grader.submission.own_file import own_file
from grader.submission.pick_file import is_named_for, listed, original_name
from grader.submission.tests_file import could_be_the_tests, with_tests_named

MAX_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 32 << 20  # its outputs may hold pictures

# Given the bare names of modules or files, the files beside a submission that go by one of them
# or lie in a folder that does. Their paths start at the submission's folder.
Beside = Callable[[set[str]], list[File]]


def read_submission(exercise: Exercise, path: Path | str | None = None) -> Submission:
    """From a file, a folder or a zip. By default, the student's work in the exercise's folder."""
    path = Path(path) if path else exercise.folder
    try:
        is_a_solution = _is_a_solution(exercise, path)
        if is_a_solution and path.is_dir():
            return _from_solution_folder(exercise, path)
        if path == exercise.folder or _is_working_folder(exercise, path):
            return _from_working_folder(exercise, path)
        if path.is_dir() or path.suffix.lower() == ".zip":
            return _from_download(exercise, path)
        if folder := _folder_around(exercise, path):
            return _from_working_folder(exercise, folder)
        submission = _from_named_file(exercise, path)
        if not is_a_solution and could_be_the_tests(exercise, path.name, submission.source):
            return _from_named_tests(exercise, path, submission.source)
        return submission
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}.") from None


def from_files(
    exercise: Exercise, files: list[File], rename: bool = False
) -> tuple[str, Submission]:
    """The path of the file that is graded, and the submission.

    With `rename` it goes by the exercise's name, so that identical files can share one report.
    """
    files = [file for file in open_zips(files) if file.parts[-1]]
    files = with_tests_named(exercise, files)
    folder, chosen = locate(exercise, files)
    depth = len(folder)
    near = [file for file in files if file.parts[:depth] == folder]
    near = [file.at(*file.parts[depth:]) for file in near if file.parts[depth:] and file != chosen]

    def beside(names: set[str]) -> list[File]:
        return [file for file in near if _goes_by(names, file.parts[0])]

    if chosen is None:
        submission = _without_main_file(exercise, beside)
        return "/".join([*folder, submission.filename]), submission
    filename = exercise.name + splitext(chosen.path)[1].lower() if rename else chosen.parts[-1]
    return chosen.path, _make(exercise, filename, chosen.read(), beside)


def _is_a_solution(exercise: Exercise, path: Path) -> bool:
    """One of the author's answers. It is code, even under a name such as `zero_test.py`."""
    if not exercise.may_lack_main_file:
        return False
    solutions = exercise.reference, *exercise.mistakes, *exercise.accepted
    return path.resolve() in (solution.resolve() for solution in solutions if solution)


def _is_working_folder(exercise: Exercise, path: Path) -> bool:
    """One with the work at its top, under the names that were asked for."""
    if not (path.is_dir() and own_file(exercise, path).is_file()):
        return False
    tests = [exercise.settings.student_tests] if exercise.settings.student_tests else []
    return all((path / name).exists() for name in (*exercise.packages, *tests))


def _from_download(exercise: Exercise, path: Path) -> Submission:
    with open_download(path, leave_out=layout.secrets(exercise)) as files:
        name = path.resolve().name
        if name in exercise.packages:  # it may be the package itself
            files = [file.at(name, *file.parts) for file in files]
        return from_files(exercise, files)[1]


def _folder_around(exercise: Exercise, path: Path) -> Path | None:
    """To name one of the declared files is to name the work that it is part of."""
    if not (exercise.may_lack_main_file and path.is_file()):
        return None
    parts = folder_of_declared(exercise, path.absolute().parts)
    if parts is None or (is_named_for(exercise, path.name) and exercise.needs_main_file):
        return None
    return Path(*parts)


def _from_named_tests(exercise: Exercise, path: Path, content: bytes) -> Submission:
    """Tests under another name, with the code that lies beside them."""
    work = _from_working_folder(exercise, path.parent)
    files = {**work.files, str(exercise.settings.student_tests): content}
    return replace(work, filename=path.name, files=files)


def _from_solution_folder(exercise: Exercise, folder: Path) -> Submission:
    """What the folder lacks is taken from the reference."""
    beside = partial(_overlaid, exercise, [folder, *exercise.reference_folders])
    for main in (folder / exercise.stub.name, folder / exercise.notebook.name, exercise.reference):
        if main and main.is_file():
            return _make(exercise, main.name, main.read_bytes(), beside)
    return _without_main_file(exercise, beside)


def _without_main_file(exercise: Exercise, beside: Beside) -> Submission:
    submission = _make(exercise, exercise.files[0], NO_MAIN_FILE, beside)
    notes = [f"{exercise.stub.name} was not handed in."] if expects_main_file(exercise) else []
    return replace(submission, notes=(*notes,))


def _from_working_folder(exercise: Exercise, folder: Path) -> Submission:
    chosen = own_file(exercise, folder)
    if exercise.may_lack_main_file and not (chosen.is_file() and can_have_main_file(exercise)):
        return _without_main_file(exercise, partial(_on_disk, exercise, folder))
    submission = _from_named_file(exercise, chosen)
    notebook = chosen.with_suffix(".ipynb")
    if chosen == notebook or not notebook.is_file():
        return submission
    note = f"{chosen.name} was graded. To grade {notebook.name} instead, name it or move one."
    return replace(submission, notes=(*submission.notes, note))


def _from_named_file(exercise: Exercise, path: Path) -> Submission:
    with path.open("rb") as file:
        content = file.read(_limit(path.name) + 1)
    folders = [path.parent]
    if path.resolve().is_relative_to(exercise.solutions_folder.resolve()):
        folders = [path.with_suffix(""), exercise.solutions_folder]
        if exercise.may_lack_main_file:
            folders[1:] = exercise.reference_folders

    def beside(names: set[str]) -> list[File]:
        found = _overlaid(exercise, folders, names)
        if is_named_for(exercise, path.name):
            return found
        # It may lie among other students' files, which must stay out of its reach.
        return [file for file in found if _is_no_answer(exercise, file)]

    return _make(exercise, path.name, content, beside)


def _overlaid(exercise: Exercise, folders: list[Path], names: set[str]) -> list[File]:
    """Each file from the first of these folders that has it."""
    found: dict[str, File] = {}
    for folder in reversed(folders):
        found |= {file.path: file for file in _on_disk(exercise, folder, names)}
    return list(found.values())


def _on_disk(exercise: Exercise, folder: Path, names: set[str]) -> list[File]:
    """Links are not followed. Where a file has copies, Python would use the original."""
    try:
        leave_out = [exercise.folder.parent, *layout.secrets(exercise)]
        files = files_called(folder, partial(_goes_by, names), leave_out)
    except UsageError:
        return []
    paths = {file.path for file in files}
    usable = [file for file in files if file.readable and file.parts[-1]]
    return [f for f in usable if exercise.declares(f.path) or not _is_copy_of(f.path, paths)]


def _is_copy_of(path: str, originals: set[str]) -> bool:
    return original_name(path) != path and original_name(path) in originals


def _is_no_answer(exercise: Exercise, file: File) -> bool:
    is_declared = exercise.declares(file.path) or exercise.declares(original_name(file.path))
    return is_declared or layout.is_never_the_answer(file.parts[-1])


def _goes_by(names: set[str], entry: str) -> bool:
    return splitext(entry)[0] in names or splitext(original_name(entry))[0] in names


def _make(exercise: Exercise, filename: str, content: bytes, beside: Beside) -> Submission:
    """With the declared files, and the modules that the code imports."""
    _check_size(filename, len(content))
    submission = Submission(filename, content)
    if is_notebook(filename):
        submission = _from_notebook(filename, content)
    declared = {splitext(name.split("/")[0])[0] for name in exercise.files}
    files = _read(exercise, beside(declared), partial(_is_work, exercise)) if declared else {}
    declared_code = [content for name, content in files.items() if name.endswith(".py")]
    # A check may import a package that the code itself never names.
    imports = [f"import {package}".encode() for package in exercise.packages]
    unread, tried = [submission.source, *declared_code, *imports], set[str]()
    while modules := {name for source in unread for name in imported_names(source)} - tried:
        helpers = _helpers(exercise, modules, beside)
        unread = list(helpers.values())
        tried |= modules
        files |= helpers
    return replace(submission, files=files)


def _from_notebook(filename: str, content: bytes) -> Submission:
    script = to_script(filename, content, MAX_BYTES)
    return Submission(
        filename,
        script.source,
        places=tuple(script.places),
        notes=tuple(script.notes),
        cells=tuple(script.cells),
        answers=tuple(marked_parts(read_cells(filename, content))),
        unread_names=tuple(script.unread_names),
    )


def _is_work(exercise: Exercise, path: str) -> bool:
    is_litter = any(map(layout.is_litter, path.split("/")))
    return path in exercise.files or (exercise.declares(path) and not is_litter)


def _helpers(exercise: Exercise, modules: set[str], beside: Beside) -> dict[str, bytes]:
    """Modules and packages. The exercise's own can be imported too, as they can in place."""

    def is_helper(path: str) -> bool:
        is_the_authors = layout.is_authors_module(path) or path in exercise.data
        is_own_file = is_named_for(exercise, path) or exercise.declares(path)
        return path.endswith(".py") and not (is_the_authors or is_own_file)

    handed_in = _read(exercise, beside(modules), is_helper)
    missing = modules - {splitext(path.split("/")[0])[0] for path in handed_in}
    missing |= modules & {*exercise.packages}  # of which only a part may be the student's to write
    return _read(exercise, _on_disk(exercise, exercise.folder, missing), is_helper) | handed_in


def _read(exercise: Exercise, files: list[File], wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Under the names that the student gave them."""
    copies: dict[str, list[File]] = defaultdict(list)
    for file in files:
        path = file.path if exercise.declares(file.path) else original_name(file.path)
        if wanted(path):
            _check_size(path, file.size)
            copies[path].append(file)
    contents = {}
    for path, versions in copies.items():
        contents[path], *others = {file.read() for file in versions}
        if others:
            raise Unusable(f"Several files could be {path}: {listed(versions)}.")
    return contents


def _limit(name: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(name) else MAX_BYTES


def _check_size(name: str, size: int) -> None:
    if size > _limit(name):
        raise UsageError(f"{name} is larger than {_limit(name) >> 20} MB, the limit for a file.")
