"""Withholding a score where a failure may not be the student's: it is never a zero.

The reference is asked about each check that a student fails. With no reference, the exercise is
blamed only on evidence: something can't cross the boundary, or what it counts on is not there.
"""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader import pysource
from grader.checks import Check
from grader.checks.outcome import Lack, Outcome
from grader.checks.registry import kind_named
from grader.engine.collecting import all_checks
from grader.engine.loaded import LoadedExercise
from grader.engine.rehearsal import unfinished_reference
from grader.engine.scoring import ScoreOptions, Scores, score_alone
from grader.errors import ExerciseError, NotRun, missing_feature_error
from grader.exercise import Exercise, layout
from grader.exercise.copies import is_handed_out
from grader.exercise.modules import is_students_module, python_stubs
from grader.submission import Submission
from grader.submission.reading import read_submission

_REMEMBERED, _AFRESH = ScoreOptions(remember=True), ScoreOptions()


class Blame:
    """Decides whether a failure is the exercise's. The reference is asked once about each check."""

    def __init__(self, loaded: LoadedExercise) -> None:
        self._loaded, self._exercise = loaded, loaded.exercise
        self._reference_outcomes: dict[str, Outcome] = {}  # by the check's id

    def withhold_unfair(self, submission: Submission, scores: Scores) -> None:
        """Raise an error in place of a score that the launcher or the exercise may have lowered."""
        # Work that passes every check has shown that it can do without what it missed.
        if scores.missing_features and any(out.verdict != "passed" for _, out in scores.results):
            raise missing_feature_error(scores.missing_features[0])
        doubted = [
            (c, out) for c, out in scores.before_rules if out.failed or out.maybe_check_fault
        ]
        self._refuse_flawed([check for check, _ in doubted], reveal=False)
        if pools := [lack for lack in scores.lacks if lack.sort == "processes"]:
            raise NotRun(
                f"This was not graded, because it {pools[0].explanation} It may well be right. "
                "Threads work, as with `ThreadPoolExecutor`."
            )
        unasked = [(check, outcome) for check, outcome in doubted if not self._can_ask(check)]
        for check, outcome in unasked:
            if outcome.maybe_check_fault and (refusal := _refusal(check, outcome)):
                raise _broken(check, refusal)
        if any(outcome.failed for _, outcome in doubted):
            self._refuse_guess(submission, scores.lacks)
            self._refuse_without_own_data(submission, scores.lacks)
        if unasked and scores.lacks:
            # Outside a copy, the stub itself may be what the student has worked in.
            is_copy = is_handed_out(self._exercise)
            stubs = python_stubs(self._exercise).values()
            self._refuse_lacks(
                scores.lacks, [s for s in stubs if is_copy or s != submission.source]
            )

    def refuse_broken(self) -> None:
        """Raise an error if a right answer would fail any check. The message is for the author."""
        loaded, exercise = self._loaded, self._exercise
        self._refuse_flawed(all_checks(loaded), reveal=True)
        if not loaded.reference and exercise.starter.is_file() and not is_handed_out(exercise):
            stub = score_alone(loaded, read_submission(exercise), [], _REMEMBERED)
            self._refuse_lacks(stub.inspection.outcome.lacks, python_stubs(exercise).values())

    def _can_ask(self, check: Check) -> bool:
        """Return whether the reference can vouch for a check. No model is asked about its prose."""
        loaded = self._loaded
        return (
            bool(loaded.reference) and loaded.is_for_reference(check) and not check.is_written_work
        )

    def _refuse_guess(self, submission: Submission, lacks: list[Lack]) -> None:
        """Raise an error if failed work may have needed a file that was taken to be secret."""
        exercise = self._exercise
        unproven = () if self._loaded.reference else exercise.answer_data
        if not (lacks or unproven):
            return
        from grader.exercise.mentions import LISTS_A_FOLDER
        from grader.exercise.secret_files import secret_files

        modules = [name for name in secret_files(exercise) if name.endswith(".py")]
        asked = [name for name in (*modules, *unproven) for lack in lacks if lack.is_of(name)]
        if asked or (
            unproven and LISTS_A_FOLDER.search(submission.source.decode(errors="replace"))
        ):
            raise ExerciseError(
                f"This can't be graded: it looks for {asked[0] if asked else 'a file'}, which only "
                "hidden checks or solutions name, and so is kept from it. If students are meant "
                f"to have it, name it in {exercise.shown(exercise.folder)}/README.md."
            )

    def _refuse_without_own_data(self, submission: Submission, lacks: list[Lack]) -> None:
        """Raise an error if work failed for want of a file that it came with, unasked."""
        lacked = [name for name in submission.left_out for lack in lacks if lack.is_of(name)]
        if not lacked:
            return
        # Where the task itself has the file, to cope without it may be part of the task.
        task, reference = self._exercise.folder / "README.md", self._loaded.reference
        authors = (task.read_bytes() if task.is_file() else b"") + (
            reference.source if reference else b""
        )
        if lacked[0].rpartition("/")[2].encode() not in authors:
            raise NotRun(
                f"This was not graded, because it needs its own {lacked[0]}. Checks start without "
                "a file that the code writes, or that is very large. Keep the data that it starts "
                "from in a file that it only reads."
            )

    def _refuse_lacks(self, lacks: list[Lack], stubs: Iterable[bytes]) -> None:
        """Raise an error if code lacked a library that the author imports, or an author's file."""
        exercise, reference = self._exercise, self._loaded.reference
        sources = [*stubs, *([reference.source] if reference else [])]
        for lack in lacks:
            if lack.sort == "file" and (name := _left_out_of_data(exercise, lack)):
                raise ExerciseError(
                    f"{exercise.name} can't be graded: the code opens {name}, which lies in "
                    f"{exercise.shown(exercise.folder)} but is not under `data` in exercise.yaml."
                )
            is_students = lack.name == exercise.name or is_students_module(exercise, lack.name)
            if lack.sort == "library" and not is_students and _is_imported(lack.name, sources):
                raise ExerciseError(f"{exercise.name} can't be graded: it {lack.explanation}")

    def _refuse_flawed(self, checks: Sequence[Check], reveal: bool) -> None:
        """Raise an error if one of these checks has a known flaw, or the reference fails it."""
        for check in checks:
            if check.flaw:
                raise _broken(check, check.flaw)
        asked, known = list(filter(self._can_ask, checks)), self._reference_outcomes
        if unknown := [check for check in asked if check.id not in known]:
            known |= self._try_reference(unknown, _REMEMBERED)
        for check in asked:
            if known[check.id].failed:  # the machine may have been mended since that was kept
                known[check.id] = self._try_reference([check], _AFRESH)[check.id]
            if known[check.id].failed and known[check.id].maybe_machine_fault:
                raise unfinished_reference(check)
            if known[check.id].failed:
                raise _broken(check, _how_it_fails(known[check.id], reveal or not check.hidden))

    def _try_reference(self, checks: list[Check], options: ScoreOptions) -> dict[str, Outcome]:
        loaded = self._loaded
        assert loaded.reference
        if options.remember and loaded.runs_once(loaded.reference):
            # All are run and kept, or each check that is asked about would run the notebook again.
            wanted = {check.id for check in checks}
            checks = [
                check
                for check in all_checks(loaded)
                if check.id in wanted
                or (kind_named(check.kind).judges_code and not check.is_written_work)
            ]
        scores = score_alone(loaded, loaded.reference, checks, options)
        if scores.missing_features and any(outcome.failed for _, outcome in scores.before_rules):
            raise missing_feature_error(scores.missing_features[0])
        at_load = scores.inspection.outcome.lacks
        return {c.id: replace(out, lacks=[*out.lacks, *at_load]) for c, out in scores.before_rules}


def _broken(check: Check, flaw: str) -> ExerciseError:
    return ExerciseError(
        f'The check "{check.name}" can\'t be graded: {flaw}\nRun `grade verify` for more.'
    )


def _how_it_fails(own: Outcome, reveal: bool) -> str:
    """Say how the reference fails. Without `reveal`, nothing is quoted that could hold an input."""
    parts = [
        "it fails for a right answer too.",
        *([f'Its report says: "{own.message}"'] if reveal else []),
    ]
    if own.detail and own.detail.traceback:
        what = "fails it" if own.detail.only_cites else own.signature
        parts.append(f"The reference {what} at {own.detail.traceback[-1].place}.")
    if named := [lack for lack in own.lacks if reveal or lack.sort == "library"]:
        parts.append(f"The reference {named[0].explanation}")
    return " ".join(parts)


def _refusal(check: Check, students: Outcome) -> str | None:
    """Say what could not cross the boundary. Of a hidden check, no detail is given."""
    if students.refusal and check.hidden:
        return "it needs something that can't cross to the student's code. Add a reference."
    return students.refusal


def _is_imported(library: str, sources: list[bytes]) -> bool:
    for source in sources:
        with suppress(SyntaxError, ValueError):
            if library in pysource.imported_packages(ast.walk(pysource.parse(source))):
                return True
    return False


def _left_out_of_data(exercise: Exercise, lack: Lack) -> str | None:
    """Return the author's file that the code looked for. In a copy, it may be the student's own."""
    names = [] if is_handed_out(exercise) else layout.authors_files(exercise, hidden=False)
    left_out = (name for name in names if name not in exercise.data and not name.endswith(".py"))
    return next(filter(lack.is_of, left_out), None)
