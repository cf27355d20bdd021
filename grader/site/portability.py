"""Telling an author what in a course a browser can't run, before a learner finds out."""

import ast
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.checks.cases.variables import variable_cases
from grader.course import list_exercises, load_exercise
from grader.exercise import Exercise, layout
from grader.exercise.parameters import parse
from grader.values import wire

# Of the standard library: what needs threads, an event loop, a terminal or an operating system.
_ABSENT = {
    *("asyncio", "concurrent", "multiprocessing", "threading", "subprocess"),
    *("curses", "readline", "tkinter", "turtle"),
    *("dbm", "grp", "pwd", "resource", "shelve", "signal", "syslog", "zoneinfo"),
}


def warnings_for(course: Path, libraries: Collection[str]) -> Iterator[str]:
    """Yield a warning for each exercise or file that needs what a browser lacks.

    `libraries` names the modules that the site has besides the standard library.
    """
    present = (sys.stdlib_module_names - _ABSENT) | {*libraries, "grader", "gradescope_utils"}
    for exercise in map(load_exercise, list_exercises(course)):
        if needed := sorted(_libraries_of_cases(exercise) - present):
            yield f"{exercise.name} has cases that need {', '.join(needed)}, which a browser lacks."
        files = layout.exercise_files(exercise)
        paths = [path for path in files if path.suffix in (".py", ".ipynb")]
        own = {Path(part).stem for path in paths for part in path.relative_to(course).parts[2:]}
        for path in paths:
            imported = set(_imports(path))
            is_in_tests = path.relative_to(course).parts[2] == layout.TESTS
            if is_in_tests or layout.is_suite(path.name) or path.name == layout.CONFTEST:
                imported.discard("subprocess")  # a suite's own starts no process
            if lacking := sorted(imported - present - own - {exercise.name}):
                yield _warning(exercise, path, lacking)


def _libraries_of_cases(exercise: Exercise) -> set[str]:
    values = [case.entry.expect for case in variable_cases(exercise)]
    values += [
        [case.entry.input, case.entry.raises or case.entry.expect] for case in exercise.cases
    ]
    return wire.libraries_in(wire.flatten(values, lambda _: None, handles=True))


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
