"""`pytest exercises/NAME` shows each check as a test.

Every pytest run loads this module, so it imports the engine only once it meets an exercise.
pytest itself must import nothing from a course's folders: a test file or a conftest.py there can
import the student's code, which would then run outside the sandbox.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.report import Report

_SETTINGS = "exercise.yaml"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grade")
    group.addoption("--grade-file", metavar="FILE", help="Grade this, not the exercise's own file.")
    group.addoption("--grade-reveal", action="store_true", help="Show the detail of hidden checks.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Keep pytest from importing any conftest.py in a course's folders.

    No hook can decline one conftest.py, so this wraps the method that imports it.
    """
    manager = early_config.pluginmanager
    import_conftest = manager._importconftest

    def guarded(path: Path, *args: Any, **kwargs: Any) -> ModuleType:
        if _in_course(path):
            return ModuleType("conftest")
        return import_conftest(path, *args, **kwargs)

    vars(manager)["_importconftest"] = guarded


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return CourseFolder.from_parent(parent, path=path) if _in_course(path) else None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path) -> Generator[None, list[Any], list[Any]]:
    """Drop whatever pytest would collect from a course's file.

    Such a file gets this far only where --confcutdir hides its folder from the hook above.
    """
    collectors = yield
    return [] if collectors and _in_course(file_path) else collectors


def _in_course(path: Path) -> bool:
    """Return whether the path is, or is in, an exercise's folder, hidden tests or solutions."""
    return any(
        (folder.parent.parent / "exercises" / folder.name / _SETTINGS).is_file()
        for form in {path, path.resolve()}
        for folder in (form, *form.parents)
        if folder.parent.name in ("exercises", "hidden_tests", "solutions")
    )


class CourseFolder(pytest.Directory):
    """A folder of a course, from which nothing is collected but its exercise.yaml."""

    def collect(self) -> Iterator[pytest.Collector]:
        if (self.path / _SETTINGS).is_file():
            yield ExerciseFile.from_parent(self, path=self.path / _SETTINGS)


class ExerciseFile(pytest.File):
    """An exercise.yaml, which holds a test for each of the exercise's checks."""

    report: "Report"

    def collect(self) -> Iterator[pytest.Item]:
        from grader.course import load_exercise
        from grader.local import open_grader

        with _without_traceback():
            exercise = self._exercise = load_exercise(self.path.parent)
            with open_grader(exercise) as grader:
                checks = grader.checks
        seen = Counter[str]()
        for index, check in enumerate(checks):
            # In a test's id, [ starts a parameter and :: a part.
            name = check.name.replace("[", "(").replace("]", ")").replace("::", ":")
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            yield CheckItem.from_parent(self, name=name, index=index)
        if exercise.release and exercise.release.hidden and not any(c.hidden for c in checks):
            yield CheckItem.from_parent(self, name="Hidden checks", index=None)

    def setup(self) -> None:
        """Grade the whole exercise before its first test, since some rules look across checks."""
        from grader.local import grade_file

        if not hasattr(self, "report"):
            options = self.config.option
            with _without_traceback():
                self.report = grade_file(self._exercise, options.grade_file, options.grade_reveal)


class CheckItem(pytest.Item):
    """A test that reports one check's result. With no `index`, it stands for the hidden checks."""

    parent: ExerciseFile

    def __init__(self, *, index: int | None, **node: Any) -> None:
        super().__init__(**node)
        self._index = index

    def runtest(self) -> None:
        report = self.parent.report
        if self._index is None:
            pytest.skip(f"{report.hidden_remaining} more are run when you hand in.")
        check = report.checks[self._index]
        if check.verdict == "pending":
            pytest.skip(check.message)
        if check.failed and not check.falls_short:
            pytest.xfail(f"Extra credit. {check.message}".strip())
        if check.verdict != "passed":  # a skipped check earns nothing, so it must not look green
            pytest.fail(self._feedback(report, self._index), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _feedback(self, report: "Report", index: int) -> str:
        from grader.report.terminal import feedback_text

        check = report.checks[index]
        heading = f"{check.verdict}: {check.message}".removesuffix(": ")
        return f"{heading}\n{feedback_text([check], report.notes, report.diagnosis)}"


@contextmanager
def _without_traceback() -> Iterator[None]:
    """Turn a GradeError into a pytest failure that shows only its message."""
    from grader.errors import GradeError
    from grader.text import printable

    try:
        yield
    except GradeError as error:
        raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
