"""Finding a case that catches a surviving mutant, where no property offers one."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from grader.authoring.add_case import try_check
from grader.authoring.verify.findings import Witness
from grader.engine.grader import Grader
from grader.errors import ExerciseError, UsageError
from grader.exercise import Limits
from grader.exercise.yaml.writing import one_line
from grader.submission import Submission
from grader.values import holds_built

if TYPE_CHECKING:  # Hypothesis is imported only for an exercise that needs it
    from grader.authoring.inputs.cases import DraftCase
    from grader.authoring.inputs.inferring import FairInputs
    from grader.authoring.inputs.pool import Answers

_CONFIRMATIONS = 10


class InferredSearch:
    """Looks among inputs that are like those of the cases, as `grade strengthen` does.

    Fair inputs come first. After them come those that break a fact which held in every case.
    """

    def __init__(self, grader: Grader, limits: Limits) -> None:
        self._grader, self._limits = grader, limits
        self._found: dict[bool, list[tuple[FairInputs, Answers]]] = {}

    def tell_apart(self, mutant: Submission) -> Witness | None:
        """Return an input that would catch the mutant as a case, if one is found."""
        from grader.authoring.inputs.cases import DraftCase
        from grader.authoring.inputs.pool import differences
        from grader.authoring.inputs.trials import TrialRunner

        with TrialRunner(self._grader, mutant) as runner:
            for fair, answers in self._candidates():
                found = differences(runner, answers, {fair.subject.name: fair.likeness})
                for trial, got in islice(found.items(), _CONFIRMATIONS):
                    case = DraftCase(self._grader.exercise, fair, trial, answers[trial])
                    if self._catches(case, mutant):
                        return Witness(str(trial), str(case.reply), str(got), _command(case))
        return None

    def _candidates(self) -> Iterator[tuple["FairInputs", "Answers"]]:
        """Yield the fair inputs, and only then find the others."""
        for are_fair in (True, False):
            if are_fair not in self._found:
                self._found[are_fair] = list(self._find(are_fair))
            yield from self._found[are_fair]

    def _find(self, are_fair: bool) -> Iterator[tuple["FairInputs", "Answers"]]:
        from grader.authoring.inputs.pool import RightAnswers
        from grader.authoring.inputs.subjects import subjects_of

        with RightAnswers(self._grader) as right:
            for subject in subjects_of(self._grader.exercise):
                with suppress(ExerciseError):  # its answers are a matter of chance
                    pool = right.pool_for(subject, series=1)
                    if are_fair:
                        yield pool.fair, pool.answers
                    else:
                        yield from ((pool.fair, answers) for _, answers in pool.wider())
                        yield pool.fair, pool.settled(pool.fair.near_misses())

    def _catches(self, case: "DraftCase", mutant: Submission) -> bool:
        grader = self._grader
        assert grader.reference
        try:
            check = case.check()
        except UsageError:  # no case can hold it
            return False
        right = try_check(grader, check, grader.reference, self._limits)
        return not right.failed and try_check(grader, check, mutant, self._limits).failed


def _command(case: "DraftCase") -> str:
    """Return the `grade add-case` command that adds the case."""
    fields, words = case.fields(), ["grade", "add-case", case.exercise.name]
    if "doctest" in fields:
        return shlex.join([*words, "--doctest", fields["doctest"]])
    if "function" in fields:
        words += ["--function", fields["function"]]
    key = "run" if "run" in fields else "input"
    words += [f"--{key}", one_line(fields[key])]
    if "raises" in fields:
        return shlex.join([*words, "--raises", fields["raises"]])
    if "tolerance" in fields:
        words += ["--tolerance", str(fields["tolerance"])]
    words += ["--any-order"] if "any_order" in fields else []
    if holds_built([*fields.values()]):
        return shlex.join([*words, "--expect", one_line(fields["expect"])])
    return shlex.join([*words, "--from-reference"])
