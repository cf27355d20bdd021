"""Keeping from students' code the files under `data` that only hidden checks name.

Such a file is either an input, which a hidden check has the code read, or holds answers. The
reference shows which: it can do without the answers.
"""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from posixpath import basename

from grader.engine.grader import Grader
from grader.engine.trials import reference_scores
from grader.engine.trials.compared_files import compared_files
from grader.errors import ExerciseError
from grader.exercise import Exercise, layout
from grader.exercise.mentions import Mention, text_in
from grader.exercise.secret_files import secret_files

_READS = re.compile(r"__file__|\bopen\(|\.read_\w+\(|\b(np|numpy)\.\w*(load|txt)\w*\(")


def with_secret_data(exercise: Exercise, open_grader: Callable[[Exercise], Grader]) -> Exercise:
    """Return the exercise with its `hidden_inputs` and its `answer_data` filled in."""
    secret = {name: how for name, how in secret_files(exercise).items() if name in exercise.data}
    if not secret:
        return exercise
    _refuse_compared_files(exercise, list(secret))

    def withholding(answers: set[str]) -> Exercise:
        inputs = sorted(secret.keys() - answers)
        return replace(exercise, hidden_inputs=(*inputs,), answer_data=(*sorted(answers),))

    def lacked_in(trial: Exercise) -> set[str] | None:
        """Return None if the reference passes, and else the withheld files that it asked for."""
        try:
            with closing(open_grader(trial)) as grader:
                scores = reference_scores(grader)
        except ExerciseError:
            return set()
        if not any(outcome.failed for _, outcome in scores.results):
            return None
        return {name for name in trial.answer_data for lack in scores.lacks if lack.is_of(name)}

    # A check that loops over a folder's files would pass anything if they were not there.
    answers = {name for name, how in secret.items() if how is Mention.FILE}
    if not exercise.reference:
        return withholding(_read_by_checks(exercise, answers))
    while lacked := lacked_in(withholding(answers)):
        answers -= lacked
    if lacked is None:
        return withholding(answers)
    # It fails without saying for want of what, so it is given more and more.
    trials = withholding(_read_by_checks(exercise, answers)), withholding(set()), exercise
    return next((trial for trial in trials if lacked_in(trial) is None), withholding(answers))


def _refuse_compared_files(exercise: Exercise, names: list[str]) -> None:
    cases = exercise.hidden_folder / layout.CASES
    if compared := compared_files(text_in(cases) if cases.is_file() else "", names):
        raise ExerciseError(
            f"{exercise.shown(cases)}: an example compares with {compared[0]}, which the student's "
            "code could then read. Write the value in the example, or read the file in a test."
        )


def _read_by_checks(exercise: Exercise, names: set[str]) -> set[str]:
    """Return the files that hidden checks name only on lines of Python that open a file."""
    paths = [p for p in layout.course_files(exercise.hidden_folder) if p.suffix in (".py", ".yaml")]
    lines = [(path, line) for path in paths for line in text_in(path).splitlines()]
    others = [line for path, line in lines if not (path.suffix == ".py" and _READS.search(line))]
    return {name for name in names if not any(basename(name) in line for line in others)}
