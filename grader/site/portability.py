"""Telling an author what in a course a browser can't run, before a learner finds out."""

import ast
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.course import layout
from grader.course.exercise import Exercise
from grader.course.loading import list_exercises, load_exercise
from grader.course.parameters import parse

# Of the standard library: what needs threads, an event loop, a terminal or an operating system.
_ABSENT = {
    *("asyncio", "concurrent", "multiprocessing", "threading", "subprocess"),
    *("curses", "readline", "tkinter", "turtle"),
    *("dbm", "grp", "pwd", "resource", "shelve", "signal", "syslog", "zoneinfo"),
}


def warnings_for(course: Path, libraries: Collection[str]) -> Iterator[str]:
    """`libraries` names the modules that the site has besides the standard library."""
    present = (sys.stdlib_module_names - _ABSENT) | {*libraries, "grader"}
    for exercise in map(load_exercise, list_exercises(course)):
        if exercise.needs_main_file and not exercise.stub.is_file():
            yield f"{exercise.name} is a notebook, and the site grades only Python files."
        paths = [path for path in layout.exercise_files(exercise) if path.suffix == ".py"]
        own = {Path(part).stem for path in paths for part in path.relative_to(course).parts[2:]}
        for path in paths:
            imported = set(_imports(path))
            if layout.is_suite(path.name) or path.name == layout.CONFTEST:
                imported.discard("subprocess")  # a suite's own starts no process
            if lacking := sorted(imported - present - own - {exercise.name}):
                yield _warning(exercise, path, lacking)


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.Module(parse(path), [])):
        match node:
            case ast.Import(aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(str(module), level=0):
                yield module.partition(".")[0]


def _warning(exercise: Exercise, path: Path, lacking: list[str]) -> str:
    return (
        f"{exercise.shown(path)} imports {', '.join(lacking)}, which a browser lacks. "
        "Work that needs it is shown as not run."
    )
