"""Trying many inputs on one submission, in one confined process.

That is quick, and only a search. What it finds is confirmed by a real check before it is believed.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from grader.authoring.inputs import in_child
from grader.authoring.inputs.literals import read_literal
from grader.authoring.inputs.subjects import Trial
from grader.checks.programs.dialogue import Dialogue
from grader.checks.programs.entry import ProgramInput, program_session, run_command
from grader.checks.programs.output import tidied
from grader.checks.programs.screen import as_shown
from grader.engine.grader import Grader
from grader.errors import GradeError
from grader.exercise import Limits
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.operations.programs import PROGRAM
from grader.sandbox.session import Session
from grader.submission import Submission
from grader.values.compare import difference

_FIRST_BATCH, _LARGEST_BATCH = 8, 512
_SECONDS = 0.25  # for a batch, so that an endless loop costs little
_MOST_FAULTS = 2
_MODULE, _FUNCTION = "grade_trials", "grade_try_calls"


class TrialReply(NamedTuple):
    """What a submission did with one input."""

    kind: Literal["value", "raises", "unfit", "fault"]
    text: str  # the value's source, a program's output, the exception's classes, or the trouble
    after: str = ""  # the source of a list of the arguments, if the call has changed them

    @property
    def exception(self) -> str:
        return self.text.partition(" ")[0] if self.kind == "raises" else ""

    @property
    def value(self) -> Any:
        """Return the result, or `...` if there is none that a case could hold."""
        with suppress(ValueError):
            return read_literal(self.text) if self.kind == "value" else ...
        return ...

    def __str__(self) -> str:
        if self.kind == "raises":
            return f"raises {self.exception}"
        return f"leaves {self.after[1:-1]}" if self.after and self.text == "None" else self.text


@dataclass(frozen=True, kw_only=True)
class Likeness:
    """The ways in which a function's replies must be like the reference's."""

    tolerance: float | None
    any_order: bool
    in_place: bool  # what is done to the arguments is part of the answer
    keeps_arguments: bool  # changing them is wrong

    def differs(self, wanted: TrialReply, got: TrialReply) -> bool:
        """Return whether a case that expects the reference's reply would fail the other."""
        if wanted.kind == "raises":
            return got.kind != "raises" or wanted.exception not in got.text.split()
        if got.kind != "value" or (self.keeps_arguments and got.after):
            return True
        if self.in_place and self._unequal(wanted.after or "None", got.after or "None"):
            return True
        return not (self.in_place and wanted.text == "None") and self._unequal(
            wanted.text, got.text
        )

    def _unequal(self, wanted: str, got: str) -> bool:
        if wanted == got:
            return False
        try:
            values = read_literal(wanted), read_literal(got)
        except ValueError:
            return True
        return difference(*values, self.tolerance, self.any_order) is not None


class TrialRunner:
    """Runs trials on a submission, and remembers the replies. Use it in a `with` block."""

    def __init__(self, grader: Grader, submission: Submission, seconds: float = _SECONDS) -> None:
        self._grader, self._submission = grader, submission
        limits = grader.exercise.settings.limits
        self._limits = Limits(
            seconds=min(seconds, limits.seconds),
            check_seconds=60,
            memory_mb=limits.memory_mb,
            cell_seconds=limits.cell_seconds or limits.seconds,
        )
        self._sessions: dict[bool, Session] = {}
        self._known: dict[Trial, TrialReply] = {}

    def __enter__(self) -> "TrialRunner":
        return self

    def __exit__(self, *_: object) -> None:
        for session in self._sessions.values():
            session.close()

    def reply(self, trial: Trial) -> TrialReply:
        return self.replies([trial])[trial]

    def replies(
        self, trials: Sequence[Trial], most_faults: int = _MOST_FAULTS
    ) -> dict[Trial, TrialReply]:
        """Return the replies in order. A function that keeps hanging is given no more."""
        for function in dict.fromkeys(trial.function for trial in trials):
            new = [each for each in trials if each.function == function and each not in self._known]
            faults = 0
            for trial, reply in self._run(list(dict.fromkeys(new))):
                self._known[trial] = reply
                if (faults := faults + (reply.kind == "fault")) == most_faults:
                    break
        return {trial: self._known[trial] for trial in trials if trial in self._known}

    def _run(self, trials: list[Trial]) -> Iterator[tuple[Trial, TrialReply]]:
        """Yield each reply. Batches grow while all is well, and one that fails is taken singly."""
        done, size, singly_until = 0, _FIRST_BATCH, 0
        while done < len(trials):
            is_program = trials[done].function == PROGRAM
            batch = trials[done : done + (1 if is_program or done < singly_until else size)]
            session = self._session(is_program)
            try:
                replies = (
                    self._ask_program(session, batch) if is_program else self._ask(session, batch)
                )
                size = min(2 * size, _LARGEST_BATCH) if len(batch) > 1 else size
            except Fault as fault:
                session.restart()
                if len(batch) > 1:
                    singly_until, size = done + len(batch), _FIRST_BATCH
                    continue
                replies = [TrialReply("fault", fault.message)]
            yield from zip(batch, replies, strict=True)
            done += len(batch)

    def _ask(self, session: Session, batch: list[Trial]) -> list[TrialReply]:
        calls = [(trial.function, trial.text) for trial in batch]
        try:
            answer = session.look_up(_FUNCTION)(self._grader.exercise.name, calls)
            replies = msgspec.convert(answer, list[TrialReply])
        except GradeError:
            raise
        except (Exception, SystemExit) as error:
            raise Fault("error", f"The call could not be made: {type(error).__name__}.") from None
        if len(replies) != len(batch):
            raise Fault("crashed", "The code garbled its replies.")
        return replies

    def _ask_program(self, session: Session, batch: list[Trial]) -> list[TrialReply]:
        command = run_command(self._grader.exercise, ProgramInput(stdin=batch[0].text))
        dialogue = Dialogue(command._replace(is_isolated=True))
        ending = dialogue.run(session)
        if ending.crashed or ending.status:
            error = dialogue.text("traceback").rstrip().rpartition("\n")[2].partition(":")[0]
            return [TrialReply("raises", error or "SystemExit")]
        return [TrialReply("value", repr(tidied(as_shown(dialogue.own_lines("output")[0]))))]

    def _session(self, is_program: bool) -> Session:
        if is_program not in self._sessions:
            self._sessions[is_program] = self._new_session(is_program)
        return self._sessions[is_program]

    def _new_session(self, is_program: bool) -> Session:
        grader, submission = self._grader, self._submission
        if is_program:
            return program_session(grader.context(submission, self._limits))
        submission = replace(
            submission,
            source=submission.source
            + f"\nfrom {_MODULE} import try_calls as {_FUNCTION}\n".encode(),
            files={**submission.files, f"{_MODULE}.py": Path(in_child.__file__).read_bytes()},
        )
        context = grader.context(submission, self._limits)
        functions = (*context.student_code.functions, _FUNCTION)
        # Our own file may use what the task forbids.
        code = replace(context.student_code, functions=functions, forbid=())
        children = Children(grader.sandbox.children, code)
        return replace(context, student_code=code, children=children).session()
