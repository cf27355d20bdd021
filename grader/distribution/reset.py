"""Putting an exercise's stub back in a students' copy, without losing any work."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from grader.distribution.release import bundled_file
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.copies import is_handed_out, read_ledger, write_ledger
from grader.exercise.layout import declared_files, is_students
from grader.storage import digest, write_whole


def reset(exercise: Exercise) -> Iterator[str]:
    """Put the stubs back and set the work aside, yielding a sentence as each step is done."""
    if not is_handed_out(exercise):
        raise UsageError(
            "grade reset works only in a students' copy, which keeps each stub as it was handed "
            f"out. {exercise.name} is not in one, so nothing was changed."
        )
    ledger = read_ledger(exercise.root)
    stubs = _stubs(exercise, ledger)
    # The notebook too, since it would be graded in place of a fresh stub.
    names = [exercise.stub.name, exercise.notebook.name, *stubs, *_added_modules(exercise)]
    for name in dict.fromkeys(names):
        path = exercise.folder / name
        stub, shown = stubs.get(name), exercise.shown(path)
        work = path.read_bytes() if path.is_file() else None
        if work == stub:
            continue
        if work is not None:
            yield f"Your {name} is kept as {exercise.shown(_set_aside(path))}"
        if stub is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, stub)
            ledger[shown] = digest(stub)  # so that it counts as not started
            write_ledger(exercise.root, ledger)
            yield f"{shown} is the stub again."


def _added_modules(exercise: Exercise) -> list[str]:
    """Return the Python files in a declared folder, where a student may have added their own."""
    if not (exercise.release and exercise.release.stubs):
        return []
    modules = [name for name in declared_files(exercise) if name.endswith(".py")]
    return [name for name in modules if name not in exercise.files]


def _stubs(exercise: Exercise, ledger: dict[str, str]) -> dict[str, bytes]:
    """Return each stub as it was handed out, by its path.

    The first releases stored only a hash of each, so there a file that still matches it must be
    found.
    """
    if exercise.release and exercise.release.stubs:
        released = exercise.release.stubs.items()
        inside = {name: stub for name, stub in released if ".." not in name.split("/")}
        return {name: stub for name, stub in inside.items() if is_students(exercise, name)}
    stubs = {}
    for path in (exercise.stub, exercise.notebook):
        shown = exercise.shown(path)
        if path == exercise.notebook and shown not in ledger:
            continue
        contents = [each.read_bytes() for each in (path, bundled_file(shown)) if each.is_file()]
        matching = [content for content in contents if digest(content) == ledger.get(shown)]
        if not matching:
            raise UsageError(
                f"This copy of the course doesn't hold the stub of {shown}, so nothing was "
                "changed. Take that file from the course as your instructor handed it out."
            )
        stubs[path.name] = matching[0]
    return stubs


def _set_aside(path: Path) -> Path:
    """Rename a file to end in .bak. Such a file is never graded, imported or released."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
