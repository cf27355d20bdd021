"""Files that hold checks, but lie where none would be run."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.exercise import Exercise, layout
from grader.exercise.copies import is_handed_out
from grader.exercise.mentions import text_in

# A test of pytest or unittest, a property, or a test of otter in either of its formats.
_TEST = re.compile(r"^[ \t]*(?:async )?def test_?\w*\(|^@test_case\(|^test = \{", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t>]*(?:from|import) +(?:[^(\n]*\([^)]*|.*)", re.MULTILINE)
_CASE = re.compile(r"^-[ {]*name:", re.MULTILINE)


def unused_checks(exercise: Exercise) -> Iterator[str]:
    """Yield a problem for each such file. In a copy, it would be the student's own."""
    for hidden in () if is_handed_out(exercise) else (False, True):
        suites, top = (
            layout.suites(exercise, hidden),
            exercise.shown(exercise.checks_folder(hidden)),
        )
        for name, path in layout.authors_files(exercise, hidden).items():
            is_read = path in suites or name in layout.AUTHORS_MODULES
            if is_read or not path.is_file() or (not hidden and name in exercise.data):
                continue
            if (remedy := _remedy(path, top)) and not is_used_by_another(exercise, path):
                yield f"{exercise.shown(path)} holds checks that would never run. {remedy}"


def holds_tests(path: Path) -> bool:
    """Whether a file of Python seems to define a test."""
    return bool(_TEST.search(text_in(path)))


def is_used_by_another(exercise: Exercise, path: Path) -> bool:
    """Whether any other file of the exercise imports this one, or has its name in quotes."""
    module = path.parent.name if path.name == "__init__.py" else path.stem
    # A package's `__init__.py` may be all that is imported, and its own tests come along with it.
    packages = [up.name for up in path.parents if (up / "__init__.py").is_file()]
    words = {module, *packages} - {layout.TESTS}
    quoted = re.compile(rf"""["'`/]({re.escape(path.name)}|[\w.]*\.{re.escape(module)})["'`]""")
    for other in layout.exercise_files(exercise):
        if other != path and other.suffix in (".py", ".ipynb", ".yaml") and other.is_file():
            text = text_in(other)
            imported = re.findall(r"\w+", " ".join(_IMPORT.findall(text)))
            if words.intersection(imported) or quoted.search(text):
                return True
    return False


def _remedy(path: Path, top: str) -> str | None:
    """Say where a file's checks belong, or return None if it has none."""
    if path.name == layout.CASES and _CASE.search(text_in(path)):
        return f"Put its cases in {top}/{layout.CASES}."
    if path.suffix != ".py" or not (found := _TEST.search(text_in(path))):
        return None
    if "def " not in found[0]:
        return "It is a test of otter, so use `grade import otter`."
    if path.name in (layout.PROPERTIES, layout.RUBRIC):
        return f"Move it to {top}."
    return (
        f"Call it test_NAME.py, and put it in {top} or in its folder {layout.TESTS}/. "
        "If it is for students, list it under `data` or `files` in exercise.yaml."
    )
