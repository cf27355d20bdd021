"""Finding a new `run` case that catches a surviving mutant."""

import shlex
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from grader.authoring.add_case import try_check
from grader.authoring.verify.findings import Witness
from grader.checks.adding import Disagreement
from grader.checks.programs.adding import as_the_reference_does, run_fields
from grader.checks.programs.entry import RunEntry, run_cases, run_check, run_command
from grader.checks.programs.probes import run_of
from grader.engine.grader import Grader
from grader.exercise import Exercise, Limits
from grader.exercise.yaml.writing import one_line
from grader.sandbox.operations.programs import PROGRAM
from grader.submission import Submission

_CONFIRMATIONS = 5  # for each mutant


class RunSearch:
    """Looks for a run that tells a surviving mutant from the reference.

    The candidates are variations of the visible `run` cases, as in diagnosis.
    """

    def __init__(self, grader: Grader, limits: Limits) -> None:
        self._grader, self._limits = grader, limits

    def tell_apart(self, mutant: Submission) -> Witness | None:
        """Return a run that would catch the mutant as a case, if one is found."""
        grader, exercise = self._grader, self._grader.exercise
        # Where no case gives the whole output, the task may leave its wording to the student.
        whole = [entry for _, entry in run_cases(exercise) if entry.prints is not None]
        if not whole:
            return None
        # A new case lets differ whatever any of these does.
        blank = RunEntry(
            name="",
            ignore=tuple(sorted({word for entry in whole for word in entry.leniency.ignore})),
            tolerance=max((e.tolerance for e in whole if e.tolerance is not None), default=None),
            prompts=all(entry.prompts for entry in whole),
        )
        assert grader.reference
        differing = grader.mistakes.prober.unlike_the_reference(mutant, PROGRAM, self._limits)
        for probe in islice(sorted(differing, key=len), _CONFIRMATIONS):
            reference = grader.context(grader.reference)
            with suppress(Disagreement):
                entry = as_the_reference_does(reference, replace(blank, run=run_of(probe)))
                if witness := self._witness(entry, mutant):
                    return witness
        return None

    def _witness(self, entry: RunEntry, mutant: Submission) -> Witness | None:
        exercise, check = self._grader.exercise, run_check(entry, hidden=True)
        outcome = try_check(self._grader, check, mutant, self._limits)
        if not outcome.failed:
            return None
        given = one_line(run_fields(entry.run))
        command = ["grade", "add-case", exercise.name, "--run", given, "--from-reference"]
        command += [f"--ignore={word}" for word in entry.leniency.ignore]
        command += [] if entry.tolerance is None else [f"--tolerance={entry.tolerance}"]
        command += ["--prompts"] * entry.prompts
        wanted = f"prints {entry.prints!r:.200}" + " and waits" * entry.waits
        line = run_command(exercise, entry.run).piped_line
        return Witness(line, wanted, outcome.message, shlex.join(command))


def is_run(exercise: Exercise) -> bool:
    """Return whether checks run the student's file as a program, so that its prints matter."""
    return exercise.is_script or bool(run_cases(exercise))
