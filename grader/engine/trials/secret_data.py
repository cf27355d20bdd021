"""Keeping from students' code the files under `data` that only hidden checks name.

Such a file is either an input, which a hidden check has the code read, or holds answers. The
reference shows which: it can do without the answers.
"""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from posixpath import basename, dirname, splitext

from grader.engine.grader import Grader
from grader.engine.trials import reference_scores
from grader.engine.trials.compared_files import compared_files
from grader.errors import ExerciseError
from grader.exercise import Exercise, layout
from grader.exercise.gradescope.splitting import split_files
from grader.exercise.mentions import LISTS_A_FOLDER, Mention, mentions, text_in
from grader.exercise.secret_files import code_in, secret_files

_READS = re.compile(r"__file__|\bopen\(|\.read_\w+\(|\b(np|numpy)\.\w*(load|txt)\w*\(")
_ASKS_REFERENCE = re.compile(r"\breference(\.\w+|_program)\(")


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

    answers = {name for name, how in secret.items() if how is Mention.FILE}
    if not exercise.reference:
        return withholding(_read_by_checks(exercise, answers))
    grouped = _found_by_checks(exercise, [name for name in secret if secret[name] is Mention.GROUP])
    if _ASKS_REFERENCE.search("\n".join(code_in(layout.course_files(exercise.hidden_folder)))):
        # A reference that copes with a missing input would agree with any answer that does.
        answers, grouped = _read_by_checks(exercise, answers), set()
    for unnamed in [grouped, set()] if grouped else [grouped]:
        while lacked := lacked_in(withholding(answers | unnamed)):
            answers -= lacked
            series = {*map(_series, lacked)}  # or each input would cost a trial
            unnamed = {name for name in unnamed if _series(name) not in series}
        if lacked is None:
            return withholding(answers | unnamed)
    # It fails without saying for want of what, so it is given more and more.
    trials = withholding(_read_by_checks(exercise, answers)), withholding(set()), exercise
    return next((trial for trial in trials if lacked_in(trial) is None), withholding(answers))


def _found_by_checks(exercise: Exercise, names: list[str]) -> set[str]:
    """Return those files, of a pattern or a folder, that only a checker may be looking for.

    The reference and a doctest list folders in the student's process, where a loop over withheld
    files would be empty, and no failure would show it.
    """
    assert exercise.reference
    if not names or LISTS_A_FOLDER.search(text_in(exercise.reference)):
        return set()
    cases = exercise.hidden_folder / layout.CASES
    texts = [text_in(cases)] if cases.is_file() else []
    in_cases = mentions(texts, {name: exercise.folder / name for name in names})
    return {name for name in names if not in_cases[name]}


def _series(name: str) -> tuple[str, ...]:
    """Return what `in1.txt` has in common with `in2.txt`, and `ada.in` with `bob.in`."""
    return (
        (*re.split(r"\d+", name),) if re.search(r"\d", name) else (dirname(name), splitext(name)[1])
    )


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
    texts = [(path.suffix, text_in(path)) for path in paths]
    texts += [(".py", each.secret) for each in split_files(exercise).values()]
    lines = [(suffix, line) for suffix, text in texts for line in text.splitlines()]
    others = [line for suffix, line in lines if not (suffix == ".py" and _READS.search(line))]
    return {name for name in names if not any(basename(name) in line for line in others)}
