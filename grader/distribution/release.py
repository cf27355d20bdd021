"""Making a copy of a course, and checking that it works and gives away only what it should."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from grader.checks import Check
from grader.checks.registry import kinds_in
from grader.course import list_exercises, load_exercise
from grader.distribution.delivery import Files
from grader.distribution.left_out import left_out_of, secret_pages
from grader.distribution.manifest import as_handed_out, manifest_of
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import ExerciseError, GraderError, UsageError
from grader.exercise import RELEASE_FILE, Exercise, layout
from grader.exercise.copies import SELF_STUDY_FILE, is_ordinary_copy
from grader.exercise.gradescope import uses_gradescope
from grader.exercise.gradescope.splitting import split_files
from grader.exercise.layout import course_files, is_notebook
from grader.local import open_grader
from grader.notebook.document import cell_texts
from grader.sandbox.launchers.native.policy import Policy
from grader.storage import write_files
from grader.submission.reading import read_submission
from grader.text import first_few
from grader.workers import Progress, WorkerPool, usable_cores, wait_for, without_setup

BUNDLED = Path(__file__).parents[1] / "bundled_course"  # hatch_build.py puts it in the wheel
_MAX_WORKERS = 8
_TEST = "test"  # the kind of check
_MIXED_NOTE = b"Hidden tests of this exercise also lie among its visible ones.\n"
_SELF_STUDY_NOTE = b"This is a self-study copy: grade shows hidden checks here in full.\n"


def students_copy(
    root: Path,
    policy: Policy | None = None,
    self_study: bool = False,
    progress: Progress | None = None,
) -> Files:
    """Return the files of a students' copy of the course.

    Each exercise is first written to a scratch folder and checked there. With `self_study`, the
    copy has the hidden tests and the solutions too.
    """
    folders = list_exercises(root)
    if not folders:
        raise UsageError(f"{root / 'exercises'} holds no exercise. Start one with `grade new`.")
    # The marker comes first, so that a delivery that is cut short leaves no unmarked secrets.
    files = {SELF_STUDY_FILE: _SELF_STUDY_NOTE} if self_study else {}
    size = min(len(folders), len(usable_cores()), _MAX_WORKERS)
    with closing(WorkerPool(without_setup(_release), size)) as pool:
        # Last first: a course ends in its largest exercise, which should not be left till last.
        copies = [pool.submit(folder, policy, self_study) for folder in reversed(folders)]
        wait_for(copies, progress)
        for copy in reversed(copies):
            files |= copy.result()
    return files


def bundled_copy(progress: Progress | None = None) -> Files:
    """Return the files of the course that comes with grade, as a students' copy."""
    if BUNDLED.is_dir():
        return {
            path.relative_to(BUNDLED).as_posix(): path.read_bytes()
            for path in (*course_files(BUNDLED), *BUNDLED.glob(f"exercises/*/{RELEASE_FILE}"))
        }
    checkout = BUNDLED.parents[1]  # of an editable install
    if not (checkout / "exercises").is_dir():
        raise GraderError("This installation of grade has no course in it. Install grade again.")
    return students_copy(checkout, progress=progress)


def bundled_file(name: str) -> Path:
    """Return where the bundled course would have a file, given its path from the course's root."""
    return (BUNDLED if BUNDLED.is_dir() else BUNDLED.parents[1]) / name


def _release(folder: Path, policy: Policy | None, self_study: bool) -> Files:
    """Return the files of one exercise's copy, once they have passed every audit."""
    exercise = load_exercise(folder)
    secrets = _hidden_and_solutions(exercise) if self_study else {}
    left_out = [] if self_study else [*left_out_of(exercise), *secret_pages(exercise.root)]
    files = {
        exercise.shown(path): as_handed_out(exercise, path.name, path.read_bytes())
        for path in _public_files(exercise)
        if path not in left_out
    }
    for name, split in split_files(exercise).items():
        shown = exercise.shown(folder / name)
        if self_study:  # a copy with no hidden folder is taken to lack its hidden checks
            secrets.setdefault(exercise.shown(exercise.hidden_folder / "README.md"), _MIXED_NOTE)
            secrets[shown] = files[shown]
        files[shown] = split.public
    with open_grader(exercise, policy) as grader:
        _refuse_solved_stub(grader)
        _refuse_files_left_behind(grader, hidden=False)
        if self_study:
            _refuse_files_left_behind(grader, hidden=True)
        manifest = manifest_of(grader, left_out)
        tests = [check.id for check in grader.checks if check.kind == _TEST and not check.hidden]
        is_code_graded = bool(grader.code_checks)
    files[exercise.shown(folder / RELEASE_FILE)] = msgspec.json.encode(manifest)
    with tempfile.TemporaryDirectory() as root:
        write_files(files, Path(root))
        copy = Path(root, "exercises", exercise.name)
        in_copy = _audit(exercise, copy, policy, is_code_graded)
        if uses_gradescope(exercise, hidden=False) or any(check.hidden for check in in_copy):
            _refuse_wrong_cut(exercise, tests, in_copy)
        if self_study:
            write_files(secrets, Path(root))
            _audit_self_study(copy, policy)
    # In this order, no exercise is delivered before its hidden tests, and none of those is cut out.
    return secrets | files | secrets


def _shared_files(root: Path) -> list[Path]:
    """Return the course's own pages and cards.

    Any other file beside them, such as a gradebook, stays behind.
    """
    paths = [*sorted(root.glob("exercises/*.md")), root / layout.CARDS]
    return [path for path in paths if path.is_file() and not layout.is_litter(path.name)]


def _hidden_and_solutions(exercise: Exercise) -> Files:
    if is_ordinary_copy(exercise) or exercise.lacks_hidden_checks:
        raise UsageError(
            "This copy lacks the hidden tests and solutions, which self-study needs. "
            "Run the command in the course's own repository."
        )
    paths = [*course_files(exercise.hidden_folder), *course_files(exercise.solutions_folder)]
    return {exercise.shown(path): path.read_bytes() for path in paths}


def _public_files(exercise: Exercise) -> Iterator[Path]:
    """Yield the files that students get, and refuse any that links to a secret.

    The shared files are among them, so that they are compared with each exercise's secrets.
    """
    secrets = [secret.resolve() for secret in layout.secrets(exercise)]
    for path in (*_shared_files(exercise.root), *course_files(exercise.folder)):
        if any(path.resolve().is_relative_to(secret) for secret in secrets):
            raise ExerciseError(f"{exercise.shown(path)} links to a secret file. Remove the link.")
        yield path


def _refuse_solved_stub(grader: Grader) -> None:
    exercise = grader.exercise
    options = ScoreOptions(until_failure=True)
    results = grader.score(read_submission(exercise), options).results
    verdicts = {outcome.verdict for _, outcome in results}
    if verdicts - {"pending"} == {"passed"}:
        stub = exercise.starter if exercise.needs_main_file else exercise.folder
        raise ExerciseError(
            f"{exercise.shown(stub)} passes every check, so students would get the "
            "answer. Put the stub back."
        )


def _refuse_files_left_behind(grader: Grader, hidden: bool) -> None:
    """Raise an ExerciseError if a check reads a file of the course that the copy would lack."""
    exercise = grader.exercise
    checks = [
        check for check in grader.checks if check.runs_authors_code and check.hidden == hidden
    ]
    secret_folders = [exercise.hidden_folder, exercise.solutions_folder] if hidden else []
    carried = ["exercises", *map(exercise.shown, secret_folders)]
    for use in sorted(grader.files_used(checks)):
        path = Path(use.path)
        is_left_behind = not (path.is_absolute() or any(map(path.is_relative_to, carried)))
        if use.how == "read" and is_left_behind and (exercise.root / path).is_file():
            raise ExerciseError(
                f"A {'hidden' if hidden else 'visible'} check of {exercise.name} reads {use.path}, "
                "which students would not get. "
                f"Move it into {exercise.shown(exercise.checks_folder(hidden))}."
            )


def _audit(
    exercise: Exercise, copy: Path, policy: Policy | None, is_code_graded: bool
) -> list[Check]:
    """Return a copy's checks. Raise an ExerciseError if it holds a secret, or needs one to work."""
    hidden = [path for kind in kinds_in(exercise) for path in kind.files(exercise, hidden=True)]
    # In a declared folder, a file that is the same in the stub is one that students are given.
    further = [
        path
        for name, path in layout.reference_files(exercise).items()
        if name in exercise.files or _words(path) != _words(copy / name)
    ]
    secrets = [
        # Where only their tests are graded, students may be given right code to try them on.
        *([exercise.reference] if exercise.reference and is_code_graded else []),
        *exercise.accepted,
        *further,
        *(path for path in hidden if not path.is_relative_to(exercise.folder)),
    ]
    words = {_words(path): path for path in secrets}
    words.pop((), None)
    for path in filter(Path.is_file, copy.parent.rglob("*")):
        if secret := words.get(_words(path)):
            shown = path.relative_to(copy.parents[1]).as_posix()
            raise ExerciseError(
                f"{shown} is a copy of {exercise.shown(secret)}. Remove it, or put the stub back."
            )
    try:
        with open_grader(load_exercise(copy), policy) as grader:
            checks = grader.checks
            _refuse_failing_reference(exercise, grader)
            return checks
    except ExerciseError as error:
        lacking = [*left_out_of(exercise), *exercise.hidden_folder.glob(layout.CELL_SEED)]
        names = first_few([exercise.shown(path) for path in lacking], 10) if lacking else ""
        raise ExerciseError(
            f"The students' copy of {exercise.name} would not work. Move what its visible checks "
            f"need into {exercise.shown(exercise.folder)}.\n{error}"
            + (f"\nIt lacks {names}. README.md must name any that students need." if names else "")
        ) from None


def _refuse_wrong_cut(exercise: Exercise, tests: list[str], in_copy: list[Check]) -> None:
    """Raise an ExerciseError if the copy has a hidden test, or lacks one of the visible `tests`."""
    kept = [check.id for check in in_copy if check.hidden]
    lost = sorted({*tests} - {check.id for check in in_copy})
    if unclear := [each.split("/", 2)[2] for each in (*kept, *lost)]:
        raise ExerciseError(
            f"{exercise.name} can't be released: its source doesn't show whether {unclear[0]} is "
            "hidden. Write its `@visibility` with a plain text, on a method of a class, or move "
            f"the hidden tests to {exercise.shown(exercise.hidden_folder)}."
        )


def _refuse_failing_reference(exercise: Exercise, in_copy: Grader) -> None:
    """Raise an ExerciseError if the reference fails in the copy, which has none to ask."""
    if not exercise.reference:
        return
    checks = [check for check in in_copy.code_checks if not check.is_written_work]
    options = ScoreOptions(checks=checks, remember=True, blame_exercise=False)
    scores = in_copy.score(read_submission(exercise, exercise.reference), options)
    for check, outcome in scores.before_rules:
        if outcome.failed:
            cause = f" It {scores.lacks[0].explanation}" if scores.lacks else ""
            raise ExerciseError(f'The reference fails "{check.name}". {outcome.message}{cause}')


def _words(path: Path) -> tuple[bytes, ...]:
    content = path.read_bytes() if path.is_file() else b""
    if is_notebook(path.name):
        with suppress(UsageError):  # a copy may have other outputs
            content = " ".join(cell_texts(path.name, content)).encode(errors="replace")
    return tuple(content.split())


def _audit_self_study(copy: Path, policy: Policy | None) -> None:
    try:
        with open_grader(load_exercise(copy), policy) as grader:
            _ = grader.checks
    except ExerciseError as error:
        raise ExerciseError(
            f"The self-study copy of {copy.name} would not work. Move what its hidden checks need "
            f"into hidden_tests/{copy.name}.\n{error}"
        ) from None
