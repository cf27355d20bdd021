"""Making the students' copy of a course, and checking that it gives nothing away."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from grader.checks.registry import KINDS
from grader.course import layout
from grader.course.exercise import RELEASE_FILE, Exercise
from grader.course.layout import course_files
from grader.course.loading import list_exercises, load_exercise
from grader.distribution.delivery import Files
from grader.distribution.manifest import manifest_of
from grader.engine.checker.pool import NO_SUBMISSION
from grader.engine.grader import Grader
from grader.engine.options import RunOptions
from grader.engine.workers import WorkerPool, each_by, usable_cores
from grader.errors import ExerciseError, GraderError, UsageError
from grader.intake.reading import read_submission
from grader.local import open_grader
from grader.sandbox.launchers.policy import Policy
from grader.storage import write_files

BUNDLED = Path(__file__).parents[1] / "bundled_course"  # hatch_build.py puts it in the wheel
_MAX_WORKERS = 8


def students_copy(root: Path, policy: Policy | None = None) -> Files:
    """Every exercise of the course, each written to a scratch folder and checked there."""
    folders = list_exercises(root)
    if not folders:
        raise UsageError(f"{root / 'exercises'} holds no exercise. Start one with `grade new`.")
    files = {f"exercises/{path.name}": path.read_bytes() for path in root.glob("exercises/*.md")}
    if (root / layout.CARDS).is_file():
        files[layout.CARDS] = (root / layout.CARDS).read_bytes()
    size = min(len(folders), len(usable_cores()), _MAX_WORKERS)
    with closing(WorkerPool(each_by(_release), size)) as pool:
        for copy in [pool.submit(folder, policy) for folder in folders]:
            files |= copy.result()
    return files


def bundled_copy() -> Files:
    if BUNDLED.is_dir():
        return {
            path.relative_to(BUNDLED).as_posix(): path.read_bytes()
            for path in (*course_files(BUNDLED), *BUNDLED.glob(f"exercises/*/{RELEASE_FILE}"))
        }
    checkout = BUNDLED.parents[1]  # of an editable install
    if not (checkout / "exercises").is_dir():
        raise GraderError("This installation of grade has no course in it. Install grade again.")
    return students_copy(checkout)


def bundled_file(name: str) -> Path:
    """Where the bundled course would have this file, by its path from the course's root."""
    return (BUNDLED if BUNDLED.is_dir() else BUNDLED.parents[1]) / name


def _release(folder: Path, policy: Policy | None) -> Files:
    exercise = load_exercise(folder)
    files = {exercise.shown(path): path.read_bytes() for path in _public_files(exercise)}
    with open_grader(exercise, policy) as grader:
        _refuse_solved_stub(grader)
        _refuse_files_left_behind(grader)
        manifest = manifest_of(grader)
    files[exercise.shown(folder / RELEASE_FILE)] = msgspec.json.encode(manifest)
    with tempfile.TemporaryDirectory() as root:
        write_files(files, Path(root))
        _audit(exercise, Path(root, "exercises", exercise.name), policy)
    return files


def _public_files(exercise: Exercise) -> Iterator[Path]:
    secrets = [secret.resolve() for secret in layout.secrets(exercise)]
    for path in course_files(exercise.folder):
        if any(path.resolve().is_relative_to(secret) for secret in secrets):
            raise ExerciseError(f"{exercise.shown(path)} links to a secret file. Remove the link.")
        yield path


def _refuse_solved_stub(grader: Grader) -> None:
    exercise = grader.exercise
    options = RunOptions(until_failure=True, shrink=False)
    results = grader.run(read_submission(exercise), options).results
    verdicts = {outcome.verdict for _, outcome in results}
    if verdicts - {"pending"} == {"passed"}:
        raise ExerciseError(
            f"{exercise.shown(exercise.stub)} passes every check, so students would get the "
            "answer. Put the stub back."
        )


def _refuse_files_left_behind(grader: Grader) -> None:
    exercise = grader.exercise
    checks = [check for check in grader.checks if check.runs_authors_code and not check.hidden]
    options = RunOptions(checks=checks, shrink=False, blame_exercise=False, rehearsal=True)
    for use in sorted(grader.run(grader.reference or NO_SUBMISSION, options).uses):
        path = Path(use.path)
        is_left_behind = not (path.is_absolute() or path.is_relative_to("exercises"))
        if use.how == "read" and is_left_behind and (exercise.root / path).is_file():
            raise ExerciseError(
                f"A visible check of {exercise.name} reads {use.path}, which students would not "
                f"get. Move it into {exercise.shown(exercise.folder)}."
            )


def _audit(exercise: Exercise, copy: Path, policy: Policy | None) -> None:
    """The copy must hold no secret under any name, and must work without the secrets."""
    hidden = [path for kind in KINDS.values() for path in kind.files(exercise, hidden=True)]
    secrets = [
        *([exercise.reference] if exercise.reference else []),
        *exercise.accepted,
        *(exercise.solutions_folder / name for name in exercise.files),
        *hidden,
    ]
    words = {tuple(path.read_bytes().split()): path for path in secrets if path.is_file()}
    words.pop((), None)
    for path in filter(Path.is_file, copy.rglob("*")):
        if secret := words.get(tuple(path.read_bytes().split())):
            shown = exercise.shown(exercise.folder / path.relative_to(copy))
            raise ExerciseError(
                f"{shown} is a copy of {exercise.shown(secret)}. Remove it, or put the stub back."
            )
    try:
        with open_grader(load_exercise(copy), policy) as grader:
            _ = grader.checks
    except ExerciseError as error:
        raise ExerciseError(
            f"The students' copy of {exercise.name} would not work. Move what its visible checks "
            f"need into {exercise.shown(exercise.folder)}.\n{error}"
        ) from None
