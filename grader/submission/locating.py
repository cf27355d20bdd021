"""Finding where the work lies among the files that were handed in. It may have no main file."""

from typing import NamedTuple

from grader.exercise import Exercise, layout
from grader.submission.assembling import can_have_main_file, expects_main_file, imported_names
from grader.submission.files import (
    File,
    Unusable,
    folder_of_declared,
    is_named_for,
    listed,
    original_name,
)
from grader.submission.pick_file import pick_file

Parts = tuple[str, ...]


class Work(NamedTuple):
    """Where the work lies: its folder, and its main file if it has one."""

    folder: Parts
    main: File | None


def locate(exercise: Exercise, files: list[File]) -> Work:
    """Find the work among a student's files, or raise Unusable if a person has to choose."""
    if not exercise.may_lack_main_file:
        return _around(pick_file(exercise, files))
    folders = _folders_of_work(exercise, files)
    if not folders and exercise.is_written_work:
        found = f", only {listed(files)}" if files else ""
        raise Unusable(f"There is no {' or '.join(exercise.files)}{found}.")
    if not folders:
        _refuse_loose_files(exercise, files)
        return _around(pick_file(exercise, files))
    declared = [file for file in files if any(_declares(exercise, up, file) for up in folders)]
    others = [file for file in files if file not in declared and _may_be_main(exercise, file)]
    helpers = _imported_files(declared) - {exercise.stub.name}
    others = [file for file in others if original_name(file.parts[-1]) not in helpers]
    main = pick_file(exercise, others) if others else None
    if main and main.parts[:-1] in folders:
        return _around(main)
    if len({_contents(folder, declared) for folder in folders}) > 1:
        code = [file for file in declared if file.path.endswith(".py")] or declared
        raise Unusable(f"There are several versions of the work: {listed(code)}.")
    return Work(min(folders), main)


def _around(main: File) -> Work:
    return Work(main.parts[:-1], main)


def _folders_of_work(exercise: Exercise, files: list[File]) -> set[Parts]:
    found = (folder_of_declared(exercise, file.parts) for file in files)
    folders = {folder for folder in found if folder is not None}
    # In `shop/shop/cart.py` the outer folder is the exercise's, and only has the package's name.
    return folders - {
        folder[:-1] for folder in folders if folder and folder[-1] in exercise.packages
    }


def _declares(exercise: Exercise, folder: Parts, file: File) -> bool:
    path = "/".join(file.parts[len(folder) :])
    is_declared = exercise.declares(path) or exercise.declares(original_name(path))
    is_in_package = path.split("/")[0] in exercise.packages
    return file.parts[: len(folder)] == folder and (is_declared or is_in_package)


def _may_be_main(exercise: Exercise, file: File) -> bool:
    name = original_name(file.parts[-1])
    if not name.lower().endswith((".py", ".ipynb")):
        return False
    if is_named_for(exercise, name):
        return can_have_main_file(exercise)
    is_the_authors = layout.is_never_the_answer(name) or (exercise.folder / name).is_file()
    return expects_main_file(exercise) and not is_the_authors


def _imported_files(files: list[File]) -> set[str]:
    code = [file.read() for file in files if file.readable and file.path.endswith(".py")]
    return {f"{name}.py" for source in code for name in imported_names(source)}


def _contents(folder: Parts, files: list[File]) -> frozenset[tuple[Parts, bytes]]:
    inside = [file for file in files if file.parts[: len(folder)] == folder]
    return frozenset((file.parts[len(folder) :], file.read()) for file in inside)


def _refuse_loose_files(exercise: Exercise, files: list[File]) -> None:
    """Raise Unusable for a package that has lost its folder, as in an upload of single files.

    Such work must not become a zero.
    """
    names = {name.rpartition("/")[2] for name in layout.declared_files(exercise) if "/" in name}
    has_loose_files = any(original_name(file.parts[-1]) in names for file in files)
    if has_loose_files or not expects_main_file(exercise):
        found = f", only {listed(files)}" if files else ""
        folder = exercise.packages[0]
        raise Unusable(
            f"There is no folder {folder}/ with Python files in it{found}. Zip the folder."
        )
