"""What setup.sh and run_autograder call, as `runner rehearse ROOT` and `runner grade ROOT`.

run_autograder has already written a result that says "no score". Whatever goes wrong here leaves
it in place, and the cause goes to the output that only staff can see.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.course import Exercise, list_exercises, load_exercise
from grader.doctor import exposed_secrets
from grader.engine.grader import Grader
from grader.errors import ExerciseError, GradeError, GraderError, UsageError
from grader.intake.files import Unusable, open_download
from grader.intake.pick_file import Wanted, choose
from grader.intake.submission import Submission, make_submission, read_submission
from grader.report import gradescope
from grader.report.redaction import redact
from grader.storage import write_whole

_SECRETS = "source", "submission_metadata.json", "results", "submission"


def grade(root: Path) -> None:
    with _guarded_grader(root) as grader:
        try:
            submission = _handed_in(grader.exercise, root / "submission")
        except (Unusable, UsageError) as problem:
            results = gradescope.unusable(str(problem))
        else:
            results = gradescope.results(redact(grader.grade(submission, shrink=True)))
    write_whole(root / "results" / "results.json", json.dumps(results, allow_nan=False).encode())


def rehearse(root: Path) -> None:
    """Fail the image's build if the exercise doesn't work in it, and draw the examples once."""
    with _guarded_grader(root) as grader:
        exercise = grader.exercise
        if exercise.stub.is_file():
            grader.grade(read_submission(exercise))
        if exercise.reference:
            report = grader.grade(read_submission(exercise, exercise.reference))
            if lost := [c for c in report.checks if c.verdict not in ("passed", "pending")]:
                said = " ".join([lost[0].message, *report.notes])
                raise ExerciseError(f'The reference fails "{lost[0].name}" in this image. {said}')
            print(f"The reference scores {report.score:g}/{report.max_score:g}.")


@contextmanager
def _guarded_grader(root: Path) -> Iterator[Grader]:
    [folder] = list_exercises(root / "source" / "course")
    with Grader(load_exercise(folder), secrets=[root / name for name in _SECRETS]) as grader:
        print(f"Sandbox: {', '.join(grader.launcher.policy.protections)}")
        if exposed := exposed_secrets(grader):
            raise GraderError(
                f"Student code could read {', '.join(map(str, exposed))}, so none was run. "
                "Grade as root, with a Python that other users can read."
            )
        yield grader


def _handed_in(exercise: Exercise, folder: Path) -> Submission:
    stub = exercise.stub.read_bytes() if exercise.stub.is_file() else b""
    with open_download(folder) as files:
        file, others = choose(files, Wanted(exercise.name, stub, exercise.files))
        return make_submission(exercise, file.parts[-1], file.read(), others)


if __name__ == "__main__":
    try:
        {"grade": grade, "rehearse": rehearse}[sys.argv[1]](Path(sys.argv[2]).resolve())
    except GradeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
