"""What setup.sh and run_autograder call, as `runner rehearse ROOT` and `runner grade ROOT`.

run_autograder has already written a result that says "no score". Whatever goes wrong here leaves
it in place, and the cause goes to the output that only staff can see.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from grader.course import list_exercises, load_exercise
from grader.distribution.gradescope.grading import results_of
from grader.distribution.gradescope.history import read_history
from grader.distribution.gradescope.options import OPTIONS_FILE, Options
from grader.distribution.gradescope.tries import Tries
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import GradeError, GraderError, UsageError
from grader.exercise import layout
from grader.local import open_grader, policy_for
from grader.report import gradescope
from grader.sandbox.exposure import exposed_secrets
from grader.storage import write_whole
from grader.submission.archives import open_download
from grader.submission.reading import read_submission
from grader.submission.uploads import from_files

_METADATA = "submission_metadata.json"
_SECRETS = "source", _METADATA, "results", "submission"


def grade(root: Path) -> None:
    """Grade the submission under Gradescope's `root` folder, and write results.json."""
    options = msgspec.json.decode((root / "source" / OPTIONS_FILE).read_bytes(), type=Options)
    tries = None
    if options.tries:
        tries = Tries(options.tries, read_history(root / _METADATA), options.show_hidden)
        _write(root, tries.failure())
    with _guarded_grader(root) as grader:
        try:
            with open_download(root / "submission") as files:
                _, submission = from_files(grader.exercise, files)
        except UsageError as problem:
            results = tries.unusable(str(problem)) if tries else gradescope.unusable(str(problem))
        else:
            if tries:
                results = tries.grade(grader, submission)
            else:
                grading = grader.grade(submission)
                results = results_of(grader, submission, grading, options.show_hidden)
    _write(root, results)


def _write(root: Path, results: gradescope.ResultsJson) -> None:
    write_whole(root / "results" / "results.json", json.dumps(results, allow_nan=False).encode())


def rehearse(root: Path) -> None:
    """Fail the image's build if the exercise doesn't work in it, and draw the examples once."""
    with _guarded_grader(root) as grader:
        exercise = grader.exercise
        grader.refuse_broken()
        if exercise.starter.is_file() or not exercise.needs_main_file:
            grader.grade(read_submission(exercise))
        if exercise.reference:
            options = ScoreOptions(checks=grader.reference_checks)
            report = grader.grade(read_submission(exercise, exercise.reference), options).revealed
            print(f"The reference scores {report.shown_score}.")


@contextmanager
def _guarded_grader(root: Path) -> Iterator[Grader]:
    """Open the exercise's grader. Raise a GraderError if student code could read a secret."""
    [folder] = list_exercises(root / "source" / "course")
    exercise, secrets = load_exercise(folder), [root / name for name in _SECRETS]
    with open_grader(exercise, policy_for(exercise, secrets)) as grader:
        launcher = grader.sandbox.children
        print(f"Sandbox: {', '.join(launcher.protections)}")
        if exposed := exposed_secrets(launcher, [*layout.secrets(exercise), *secrets]):
            raise GraderError(
                f"Student code could read {', '.join(map(str, exposed))}, so none was run. "
                "Grade as root, with a Python that other users can read."
            )
        yield grader


if __name__ == "__main__":
    try:
        {"grade": grade, "rehearse": rehearse}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except GradeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
