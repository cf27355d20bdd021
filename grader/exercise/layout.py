"""The one classification of a course's files: whose each is, and what it is for."""

import os
from collections.abc import Iterator
from enum import Enum, auto
from fnmatch import fnmatch
from pathlib import Path

from grader.exercise import REFERENCE_FILES, RELEASE_FILE, Exercise
from grader.storage import cache_folder, data_folder

CASES, COMPARISONS, CONFTEST = "cases.yaml", "compare.py", "conftest.py"
PROPERTIES, RUBRIC, PROVIDED = "properties.py", "rubric.py", "provided.py"
TESTS = "tests"  # a folder of suites, in either folder of checks
CELL_SEED = "cell_seed.yaml"
LESSON, FIGURE_ENDING = "lesson.md", ".figure.yaml"
CARDS = "exercises/cards.yaml"  # from the course's root

AUTHORS_MODULES = {COMPARISONS, CONFTEST, PROPERTIES, RUBRIC, PROVIDED}
_DESCRIPTIONS = {"exercise.yaml", CASES, CELL_SEED, "README.md", LESSON, RELEASE_FILE}
_LITTER_ENDINGS = "__pycache__", ".pyc", ".pyo", "~", ".bak", ".orig", "-autograder.zip"


class Role(Enum):
    """Whose a file in a folder of checks is, and what it is for."""

    STUDENTS = auto()  # a stub in the instructor's course, and the student's work in their copy
    DESCRIPTION = auto()  # the engine reads it, and keeps track of what it says
    AUTHORS = auto()  # anything else, which a check may use
    LITTER = auto()


def role(exercise: Exercise, hidden: bool, name: str) -> Role:
    """Classify a file in one of the exercise's two folders of checks, by its path from there."""
    if not hidden and is_students(exercise, name):
        return Role.STUDENTS
    if name in _DESCRIPTIONS or name.endswith(FIGURE_ENDING):
        return Role.DESCRIPTION
    return Role.LITTER if any(map(is_litter, name.split("/"))) else Role.AUTHORS


def students_files(exercise: Exercise) -> tuple[str, ...]:
    """Return the names under which a student's work may lie in the exercise's folder."""
    return exercise.stub.name, exercise.notebook.name, *exercise.files


def is_students(exercise: Exercise, name: str) -> bool:
    """Whether a path from the exercise's folder is part of the student's work."""
    return name in (exercise.stub.name, exercise.notebook.name) or exercise.declares(name)


def declared_files(exercise: Exercise, top: Path | None = None) -> list[str]:
    """Return the exercise's `files`, with each folder replaced by the files that it holds.

    The folders are looked for in `top`, which by default is the exercise's own.
    """
    top, names = top or exercise.folder, list[str]()
    for name in exercise.files:
        if (top / name).is_dir():
            names += [path.relative_to(top).as_posix() for path in course_files(top / name)]
        elif name not in exercise.packages:
            names.append(name)
    return list(filter(exercise.declares, names))


def packages_of(exercise: Exercise) -> tuple[str, ...]:
    """Return the top folders of the declared `files` that hold Python."""
    inside = [name for name in exercise.files if not {"", ".."} & {*name.split("/")}]
    tops = [name.split("/")[0] for name in inside if _is_in_a_package(exercise, name)]
    return tuple(dict.fromkeys(tops))


def _is_in_a_package(exercise: Exercise, name: str) -> bool:
    if name.endswith(".py"):
        return "/" in name
    # In a students' copy, the folder itself may have been emptied or removed.
    released = exercise.release.stubs if exercise.release else {}
    if any(stub.startswith(f"{name}/") for stub in released):
        return True
    places = exercise.folder, *exercise.reference_folders
    return any(path.suffix == ".py" for place in places for path in course_files(place / name))


def reference_files(exercise: Exercise) -> dict[str, Path]:
    """Return the reference's further files, by their paths in a submission."""
    found: dict[str, Path] = {}
    for top in reversed(exercise.reference_folders):
        paths = {name: top / name for name in declared_files(exercise, top)}
        found |= {name: path for name, path in paths.items() if path.is_file()}
    return found


def authors_files(exercise: Exercise, hidden: bool) -> dict[str, Path]:
    """Return the author's files in one folder of checks, by their paths from there."""
    folder = exercise.checks_folder(hidden)
    files = {path.relative_to(folder).as_posix(): path for path in course_files(folder)}
    return {n: path for n, path in files.items() if role(exercise, hidden, n) is Role.AUTHORS}


def checks_folders(exercise: Exercise, hidden: bool) -> list[Path]:
    """Return the folders whose files a check may use, with its own first."""
    return [exercise.hidden_folder, exercise.folder] if hidden else [exercise.folder]


def exercise_files(exercise: Exercise) -> Iterator[Path]:
    """Yield every file that it takes to grade the exercise elsewhere, secrets included."""
    for folder in (exercise.folder, exercise.hidden_folder, exercise.solutions_folder):
        yield from course_files(folder)


def course_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth, in order.

    Dot files, bytecode and editors' backups are left out: any of them can hold an old answer.
    """
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        kept = [name for name in folders if not is_litter(name) and not _loops(here / name)]
        folders[:] = sorted(kept)
        yield from (here / name for name in sorted(names) if not is_litter(name))


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and folder.resolve() in (up.resolve() for up in folder.parents)


def is_litter(name: str) -> bool:
    """Whether a name is that of a dot file, bytecode, a backup or a built autograder."""
    return name.startswith((".", "#")) or name.endswith(_LITTER_ENDINGS)


def suites(exercise: Exercise, hidden: bool) -> list[Path]:
    """Return the author's pytest files in one folder of checks, and in its `tests/`."""
    return [exercise.checks_folder(hidden) / name for name in suite_names(exercise, hidden)]


def suite_names(exercise: Exercise, hidden: bool) -> list[str]:
    """Return the same files, by their paths from that folder."""
    names = filter(is_suite, modules_of_checks(exercise, hidden))
    return [name for name in names if hidden or "/" not in name or name not in exercise.data]


def modules_of_checks(exercise: Exercise, hidden: bool) -> dict[str, Path]:
    """Return the author's Python at the top of a folder of checks, and at any depth in `tests/`.

    No folder of the student's is entered, since a checker may not list one.
    """
    top, modules = exercise.checks_folder(hidden), dict[str, Path]()
    waiting = [*sorted(top.glob("*.py")), top / TESTS]
    while waiting:
        path = waiting.pop(0)
        if role(exercise, hidden, name := path.relative_to(top).as_posix()) is Role.AUTHORS:
            if path.is_dir():
                waiting += [] if _loops(path) else sorted(path.iterdir())
            elif path.suffix == ".py":
                modules[name] = path
    return modules


def is_notebook(filename: str) -> bool:
    return filename.lower().endswith(".ipynb")


def is_suite(filename: str) -> bool:
    """Whether a file of this name or path holds tests. In `tests/`, unittest's names count too."""
    if filename.startswith(f"{TESTS}/"):
        filename = filename.rpartition("/")[2]
        return fnmatch(filename, "test*.py") or fnmatch(filename, "*_test.py")
    return fnmatch(filename, "test_*.py") or fnmatch(filename, "*_test.py")


def is_authors_module(filename: str) -> bool:
    """Whether a file of this name is the author's, and never a student's helper."""
    return filename in AUTHORS_MODULES or is_suite(filename)


def is_never_the_answer(filename: str) -> bool:
    """Whether a file of this name can be passed over among several that were handed in."""
    usual = PROVIDED, PROPERTIES, CONFTEST, "setup.py", "__init__.py"
    return filename in usual or is_suite(filename)


def instructors_files(folder: Path) -> list[Path]:
    """Return the paths which show that a folder is the root of an instructor's course."""
    references = [path for name in REFERENCE_FILES for path in folder.glob(f"solutions/*/{name}")]
    return [*folder.glob("hidden_tests"), *references]


def secrets(exercise: Exercise) -> list[Path]:
    """Return the folders that a student's code must not read.

    Both a folder and its parent are listed, since either may be a link that leads elsewhere.
    """
    folders = [exercise.hidden_folder, exercise.solutions_folder]
    parents = [folder.parent for folder in folders]
    return [*folders, *parents, exercise.root / ".git", cache_folder(), data_folder()]
