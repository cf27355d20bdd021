"""Where a student stands, worked out from their files each time."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.course import course_root, list_exercises, load_exercise
from grader.engine.explain import VERDICTS_ONLY
from grader.engine.explain.hints import failing_functions
from grader.engine.scoring import ScoreOptions
from grader.errors import ExerciseError, NotRun, UsageError
from grader.exercise import Exercise
from grader.exercise.copies import is_handed_out, read_ledger
from grader.exercise.layout import declared_files
from grader.exercise.modules import stub_files
from grader.local import open_grader
from grader.report import Report
from grader.storage import digest
from grader.submission.reading import is_unwritten, own_file, read_submission

_REMEMBERED = ScoreOptions(remember=True)


class Standing(Struct, frozen=True):
    """How far a student is with one exercise."""

    name: str
    title: str
    state: Literal["new", "started", "done", "broken"]
    summary: str
    marked: bool = False  # no missing check could undo a pass. Only then does "done" get a tick
    to_self_mark: bool = False  # written work waits for the learner's own mark


def standings(root: Path | None = None) -> list[Standing]:
    """Return the standing of each exercise in the course."""
    return [standing(folder) for folder in list_exercises(root)]


def standing(folder: Path) -> Standing:
    """Return the standing of the exercise in this folder.

    A check is run only if the exercise has been started, and no outcome of it still holds.
    """
    title = ""
    try:
        exercise = load_exercise(folder)
        title = exercise.title
        if not is_started(exercise):
            return Standing(folder.name, title, "new", "not started")
        with open_grader(exercise) as grader:
            grading = grader.grade(read_submission(exercise), _REMEMBERED, VERDICTS_ONLY)
            return standing_after(grading.report)
    except (ExerciseError, NotRun, UsageError):
        return Standing(folder.name, title, "broken", "can't be graded")


def standing_after(report: Report) -> Standing:
    """Return the standing that a report gives to its exercise."""
    passed = sum(check.verdict == "passed" for check in report.checks)
    summary = f"{passed}/{len(report.checks)} {'visible' if report.hidden_remaining else 'checks'}"
    return Standing(
        name=report.exercise,
        title=report.title,
        state="done" if report.passed else "started",
        summary=summary,
        marked=_is_marked(report),
        to_self_mark=any(check.verdict == "pending" for check in report.ready_to_self_mark),
    )


def _is_marked(report: Report) -> bool:
    """Return whether no check is still to come that could undo a pass.

    An item that is left to a person can't take back a pass mark that has been reached.
    """
    pending = any(check.verdict == "pending" for check in report.checks)
    return not report.hidden_remaining and (bool(report.pass_mark) or not pending)


def failing_now(exercise: Exercise) -> list[str]:
    """Return the functions that fail in the student's file, or none if it can't be graded."""
    try:
        with open_grader(exercise) as grader:
            results = grader.score(read_submission(exercise), _REMEMBERED).results
            return failing_functions(exercise, results)
    except (ExerciseError, NotRun, UsageError):
        return []


def is_started(exercise: Exercise) -> bool:
    """Return whether the student's files differ from those that were handed out."""
    if _has_work_in_further_modules(exercise):
        return True
    if not exercise.needs_main_file:
        return False
    path = own_file(exercise)
    if path != exercise.starter or not path.is_file():
        return True
    is_handed_notebook = path == exercise.notebook and is_handed_out(exercise)
    if is_handed_notebook and (stub := stub_files(exercise).get(path.name)):
        from grader.notebook.document import cell_texts

        # Jupyter saves it anew as soon as it is run.
        return cell_texts(path.name, stub) != cell_texts(path.name, path.read_bytes())
    if delivered := read_ledger(exercise.root).get(exercise.shown(path)):
        return delivered != digest(path.read_bytes())
    return not is_unwritten(exercise, path)


def _has_work_in_further_modules(exercise: Exercise) -> bool:
    paths = [exercise.folder / name for name in declared_files(exercise) if name.endswith(".py")]
    paths = [path for path in paths if path.is_file()]
    if ledger := read_ledger(exercise.root):
        return any(ledger.get(exercise.shown(path)) != digest(path.read_bytes()) for path in paths)
    return bool(paths) and not any(is_unwritten(exercise, path) for path in paths)


def current_exercise(given: str | None) -> Exercise:
    """Return the exercise that is named, or that we are in, or else the first that isn't done."""
    if given:
        return load_exercise(given)
    folders, here = list_exercises(), Path.cwd()
    inside = (folder for folder in folders if here.is_relative_to(folder.resolve()))
    unfinished = (folder for folder in folders if standing(folder).state in ("new", "started"))
    last = folders[-1] if folders else course_root() or here
    return load_exercise(next(inside, None) or next(unfinished, last))
