"""Where a student stands. It is worked out from their files, so it is never out of date."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.course import Exercise, list_exercises, load_exercise
from grader.course.exercise import RELEASE_FILE
from grader.course.loading import course_root
from grader.distribution.delivery import course_files, read_ledger
from grader.engine.grader import Grader
from grader.errors import GradeError
from grader.intake.submission import Submission, is_unwritten, own_file, read_submission
from grader.report.model import Report
from grader.storage import cached, digest


class Standing(Struct, frozen=True):
    name: str
    title: str
    state: Literal["new", "started", "done", "broken"]
    summary: str


def standings(root: Path | None = None) -> list[Standing]:
    return [standing(folder) for folder in list_exercises(root)]


def standing(folder: Path) -> Standing:
    """Grades the exercise only if it has been started, and has changed since it was last asked."""
    title = ""
    try:
        exercise = load_exercise(folder)
        title = exercise.title
        if not is_started(exercise):
            return Standing(folder.name, title, "new", "not started")
        submission = read_submission(exercise)
        key = digest("standing", exercise.name, checks_digest(exercise), submission.key)
        return cached(key, Standing, lambda: _measure(exercise, submission))
    except GradeError as error:
        if error.exit_code == 3:
            raise
        return Standing(folder.name, title, "broken", "can't be graded")


def standing_after(report: Report) -> Standing:
    passed = sum(check.verdict == "passed" for check in report.checks)
    summary = f"{passed}/{len(report.checks)} {'visible' if report.hidden_remaining else 'checks'}"
    return Standing(report.exercise, report.title, "done" if report.passed else "started", summary)


def is_started(exercise: Exercise) -> bool:
    path = own_file(exercise)
    if path != exercise.stub or not path.is_file():
        return True
    if delivered := read_ledger(exercise.root).get(exercise.shown(path)):
        return delivered != digest(path.read_bytes())
    return not is_unwritten(exercise, path)


def checks_digest(exercise: Exercise) -> str:
    """Changes with any of an exercise's files, apart from those that the student hands in."""
    own = {exercise.stub, exercise.stub.with_suffix(".ipynb")}
    own |= {exercise.folder / name for name in exercise.files}
    paths = [*course_files(exercise.folder), *course_files(exercise.hidden_folder)]
    paths += [exercise.folder / RELEASE_FILE, exercise.solutions_folder / "reference.py"]
    stats = {path: path.stat() for path in paths if path not in own and path.is_file()}
    return digest([(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()])


def current_exercise(given: str | None) -> Exercise:
    """The one that is named, or that this folder is in, or else the first that isn't done."""
    if given:
        return load_exercise(given)
    folders, here = list_exercises(), Path.cwd()
    inside = (folder for folder in folders if here.is_relative_to(folder.resolve()))
    unfinished = (folder for folder in folders if standing(folder).state in ("new", "started"))
    last = folders[-1] if folders else course_root() or here
    return load_exercise(next(inside, None) or next(unfinished, last))


def _measure(exercise: Exercise, submission: Submission) -> Standing:
    with Grader(exercise) as grader:
        return standing_after(grader.grade(submission))
