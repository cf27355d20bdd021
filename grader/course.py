"""Finding exercises in a course, and loading one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

import msgspec

from grader import pysource
from grader.checks.registry import entry_type_for, kinds_in
from grader.errors import ExerciseError, UsageError
from grader.exercise import (
    NOTEBOOK_CELL_SECONDS,
    NOTEBOOK_MEMORY_MB,
    RELEASE_FILE,
    CellSeed,
    Exercise,
    Release,
    Settings,
    several,
)
from grader.exercise.cases_file import with_cases
from grader.exercise.copies import is_handed_out
from grader.exercise.layout import (
    CASES,
    CELL_SEED,
    PROPERTIES,
    RUBRIC,
    authors_files,
    checks_folders,
    packages_of,
    suites,
)
from grader.exercise.yaml.document import Document
from grader.text import suggest

_MISNAMED = {
    **dict.fromkeys(("cases.yml", "case.yaml", "cases.yaml.txt"), CASES),
    "rubrics.py": RUBRIC,
    "property.py": PROPERTIES,
    "cell_seed.yml": CELL_SEED,
}


def course_root(start: Path | None = None) -> Path | None:
    """Return the nearest folder, from here upwards, that holds `exercises/`."""
    here = (start or Path()).resolve()
    return next((up for up in (here, *here.parents) if (up / "exercises").is_dir()), None)


def this_course() -> Path:
    """Return the root of the course that the current folder is in, or raise a UsageError."""
    if (root := course_root()) is None:
        raise UsageError("There is no course here. Go to the folder that holds exercises/.")
    return root


def list_exercises(root: Path | None = None) -> list[Path]:
    """Return a course's exercise folders, by `order` and then by name. By default, this one's."""
    root = root or this_course()

    def place(folder: Path) -> tuple[float, str]:
        settings = _read_settings(folder, [])
        return 1e9 if settings is None or settings.order is None else settings.order, folder.name

    return sorted((path.parent for path in root.glob("exercises/*/exercise.yaml")), key=place)


def find_exercise(given: str | Path) -> Path:
    """Return an exercise's folder, given its path, a file in it, its bare name or its number."""
    path, root = Path(given), course_root()
    places = [path, *([path.parent] if path.is_file() else [])]
    places += [root / "exercises" / path] if root and len(path.parts) == 1 else []
    for place in places:
        if (place / "exercise.yaml").is_file():
            return _absolute(place)
    folders = list_exercises(root) if root else []
    numbered = {str(number): folder for number, folder in enumerate(folders, 1)}
    if str(given) in numbered:
        return _absolute(numbered[str(given)])
    if not folders:
        advice = "An exercise is a folder with exercise.yaml."
    elif str(given).isdecimal():
        advice = f"`grade list` numbers them from 1 to {len(folders)}."
    else:
        advice = suggest(path.name, [folder.name for folder in folders])
    raise UsageError(f"There is no exercise at {given}. {advice}")


def _absolute(folder: Path) -> Path:
    # Not resolve(): an exercise that is linked into a course belongs to that course.
    return folder.parent.resolve() / folder.name if folder.is_symlink() else folder.resolve()


def load_exercise(given: str | Path) -> Exercise:
    """Find an exercise and read its files. Raises one ExerciseError that lists every problem."""
    folder = find_exercise(given)
    problems: list[str] = []
    try:
        if settings := _read_settings(folder, problems):
            exercise = _read_exercise(folder, settings, problems)
    except OSError as error:
        problems.append(f"{error.filename} can't be read: {error.strerror}.")
    if problems:
        raise ExerciseError("\n".join(dict.fromkeys(problems)))
    return exercise


def _read_exercise(folder: Path, settings: Settings, problems: list[str]) -> Exercise:
    exercise = Exercise(folder, settings, release=_read_release(folder))
    exercise = replace(exercise, packages=packages_of(exercise))
    exercise = replace(exercise, cell_seed=_read_cell_seed(exercise, problems))
    if exercise.shares_process and exercise.starter == exercise.notebook:
        exercise = replace(exercise, settings=_with_room_for_cells(folder, settings))
    exercise = replace(exercise, is_written_work=_is_written_work(exercise))
    exercise = replace(exercise, needs_main_file=_needs_main_file(exercise))
    exercise = with_cases(exercise, entry_type_for, problems)
    kinds, shown = kinds_in(exercise), exercise.shown(folder / "exercise.yaml")
    problems += [f"{shown}: {each}" for kind in kinds for each in kind.setting_problems(exercise)]
    problems += _file_problems(exercise) + _hint_problems(exercise)
    problems += [] if is_handed_out(exercise) else _unread_files(exercise)
    problems += [f"{shown}: {each}" for each in ([] if problems else _unused_settings(exercise))]
    if problems:  # a path in `files` may lead out of the exercise, so no more is read
        return exercise
    if authors_files(exercise, hidden=False) or authors_files(exercise, hidden=True):
        from grader.exercise.unused_checks import unused_checks

        problems += unused_checks(exercise)
    for kind in kinds:
        exercise = kind.prepare(exercise, problems)
    if exercise.functions or settings.classes or settings.doctests:
        return exercise
    from grader.exercise.scripts import is_script

    return replace(exercise, is_script=is_script(exercise))


def _read_settings(folder: Path, problems: list[str]) -> Settings | None:
    shown = f"{folder.parent.name}/{folder.name}/exercise.yaml"
    document = Document(folder / "exercise.yaml", shown, problems)
    return None if problems else document.read(document.root, Settings)


def _read_cell_seed(exercise: Exercise, problems: list[str]) -> CellSeed | None:
    for folder in checks_folders(exercise, hidden=True):
        if (path := folder / CELL_SEED).is_file():
            document = Document(path, exercise.shown(path), problems)
            seed = document.read(document.root, CellSeed)
            if seed and not (seed.variable or 0 <= seed.value < 2**32):
                document.complain(document.root, "write a `value` from 0 to 4294967295.", "value")
            return seed
    return None


def _with_room_for_cells(folder: Path, settings: Settings) -> Settings:
    """Raise the limits that the author left unset: a cell may read a data set or fit a model."""
    root = Document(folder / "exercise.yaml", "", []).root
    sections = [value for key, value in root.value if key.value == "limits"] if root else []
    stated = {key.value for section in sections for key, _ in section.value}
    limits = settings.limits
    if stated.isdisjoint({"seconds", "check_seconds", "cell_seconds"}):
        limits = msgspec.structs.replace(limits, cell_seconds=NOTEBOOK_CELL_SECONDS)
    if "memory_mb" not in stated:
        limits = msgspec.structs.replace(limits, memory_mb=NOTEBOOK_MEMORY_MB)
    return msgspec.structs.replace(settings, limits=limits)


def _read_release(folder: Path) -> Release | None:
    path = folder / RELEASE_FILE
    if not path.is_file():
        return None
    try:
        release = msgspec.json.decode(path.read_bytes(), type=Release)
    except msgspec.DecodeError as error:
        raise ExerciseError(f"{path} is damaged ({error}). Get the course again.") from None
    if release.format > Release().format:
        raise ExerciseError(f"{path} is from a newer version of grade. Upgrade grade.")
    return release


def _hint_problems(exercise: Exercise) -> list[str]:
    settings = exercise.shown(exercise.folder / "exercise.yaml")
    known = [*exercise.functions, *several(exercise.settings.classes)]
    named = [name for hint in exercise.hints for name in hint.functions]
    return [
        f"{settings}: a hint is for `{name}`, which is not under `function`. {suggest(name, known)}"
        for name in named
        if name not in known
    ]


def _unused_settings(exercise: Exercise) -> Iterator[str]:
    """Yield a problem for each setting that no check of this exercise would heed."""
    if exercise.release:  # it was meant for the checks that this copy may lack
        return
    settings, folders = exercise.settings, checks_folders(exercise, hidden=True)
    for key in ("any_order", "compare"):
        is_heeded = exercise.cases or any(hasattr(c.entry, key) for c in exercise.subject_cases)
        if getattr(settings, key) and not is_heeded:
            yield f"`{key}` applies only to cases that `expect` a value, and none does. Remove it."
    if settings.any_order and settings.compare:
        yield f"`any_order` has no effect, since `{settings.compare}` alone compares. Remove one."
    heeding = [folder / name for folder in folders for name in (PROPERTIES, RUBRIC)]
    if settings.keep_arguments and not (exercise.cases or any(map(Path.is_file, heeding))):
        yield (
            "`keep_arguments` applies only to cases with an `input`, properties and rubric items, "
            "and there are none. Remove it, and assert in a test that the argument is unchanged."
        )


def _unread_files(exercise: Exercise) -> list[str]:
    """Return a problem for each file whose name or place keeps what it sets from being read."""
    problems = []
    if (path := exercise.hidden_folder / "exercise.yaml").is_file():
        own = exercise.shown(exercise.folder / path.name)
        problems.append(f"{exercise.shown(path)} is not read. Put its settings in {own}.")
    for folder in checks_folders(exercise, hidden=True):
        for name, meant in _MISNAMED.items():
            is_used = name in exercise.data or exercise.declares(name) or (folder / meant).exists()
            if (folder / name).is_file() and not is_used:
                problems.append(f"{exercise.shown(folder / name)} is not read. Call it {meant}.")
    if stray := _misspelt_hidden_folder(exercise):
        problems.append(
            f"{exercise.shown(stray)} belongs to no exercise, so its checks never run. Call it "
            f"{exercise.shown(exercise.hidden_folder)}, or move it away."
        )
    return problems


def _misspelt_hidden_folder(exercise: Exercise) -> Path | None:
    """Return a folder that must be meant as the exercise's hidden one, if it has none."""
    if exercise.hidden_folder.exists():
        return None
    strays = {
        path.name.casefold(): path
        for path in exercise.hidden_folder.parent.glob("*")
        if path.is_dir() and not (exercise.folder.parent / path.name).exists()
        if re.findall(r"\d+", path.name) == re.findall(r"\d+", exercise.name)  # lab1 is not lab2
    }
    close = get_close_matches(exercise.name.casefold(), strays, n=1, cutoff=0.85)
    return strays[close[0]] if close else None


def _is_written_work(exercise: Exercise) -> bool:
    """Whether the exercise asks for `files`, and for no code: its stub is missing or blank."""
    settings, folder = exercise.settings, exercise.folder
    if not exercise.files or exercise.may_lack_main_file or settings.function or settings.classes:
        return False
    has_cases = any((each / CASES).is_file() for each in (folder, exercise.hidden_folder))
    if has_cases or exercise.notebook.is_file():
        return False
    if not exercise.stub.is_file():
        return True
    has_tests = (folder / PROPERTIES).is_file() or suites(exercise, hidden=False)
    return not (has_tests or exercise.stub.read_bytes().strip())


def _needs_main_file(exercise: Exercise) -> bool:
    if not exercise.may_lack_main_file:
        return True
    stubs = exercise.stub, exercise.notebook
    if exercise.release and exercise.release.stubs:
        return any(stub.name in exercise.release.stubs for stub in stubs)
    return any(stub.is_file() for stub in stubs)


def _file_problems(exercise: Exercise) -> list[str]:
    problems = []
    settings = exercise.shown(exercise.folder / "exercise.yaml")
    withheld = exercise.release.withheld if exercise.release else []
    data = [name for name in several(exercise.settings.data) if name not in withheld]
    for name in (*exercise.files, *data):
        if PurePosixPath(name).is_absolute() or ".." in name.split("/") or "\\" in name:
            problems.append(f"{settings}: write `{name}` as a path inside the exercise, with `/`.")
        elif name in data and not (exercise.folder / name).exists():
            problems.append(f"{settings}: the data file `{name}` doesn't exist. Add or remove it.")
    try:
        pysource.parse(exercise.provided, "provided.py")
    except (SyntaxError, ValueError) as error:
        problems.append(f"{exercise.shown(exercise.folder)}/provided.py can't be read: {error}")
    return problems
