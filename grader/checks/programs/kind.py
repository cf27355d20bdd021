"""`run` cases as checks."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from grader.checks import Check, evidence
from grader.checks.context import CheckContext
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.checks.programs.dialogue import Dialogue, StillAsking
from grader.checks.programs.entry import (
    KIND,
    RunEntry,
    program_session,
    run_cases,
    run_check,
    run_command,
)
from grader.checks.programs.output import MatchTooSlow, OutputMismatch, in_lines, in_output, tidied
from grader.checks.programs.probes import RunProbes
from grader.exercise import Exercise, layout
from grader.sandbox.faults import Fault
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.operations.programs import PROGRAM, RaiseCrash, ReadFile
from grader.sandbox.session import Session
from grader.storage import digest
from grader.text import decode_utf8, printable

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase

_ASKED_TOO_OFTEN = "Your program asked for more input than this case gives it."
# These show that a program is unwritten or broken, whatever its input.
_UNFINISHED = NotImplementedError, NameError, AttributeError, ImportError, SyntaxError


class Programs(CheckKind):
    """Runs of the student's file as a program. The engine makes them, and only compares text."""

    name = KIND
    heading = "Runs of your program"
    has_fixed_inputs = True
    is_case = True
    shows_one_call = True
    entry_type = RunEntry

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        has_any = any(case.hidden == hidden for case, _ in run_cases(exercise))
        return [exercise.checks_folder(hidden) / layout.CASES] if has_any else []

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        for case, entry in run_cases(exercise):
            if case.hidden == hidden:
                yield run_check(entry, hidden)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        context = tools.context
        if context.children is None:
            return Outcome("passed")  # it uses no file, so there is nothing to rehearse
        with program_session(context) as session:
            return _ProgramRun(context, session, check.spec).outcome()

    def probes(self, exercise: Exercise, subject: str) -> RunProbes | None:
        return RunProbes(exercise) if subject == PROGRAM else None

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        from grader.checks.programs.adding import NewRun

        return NewRun(exercise, request)


class _ProgramRun:
    """One case on one submission."""

    def __init__(self, context: CheckContext, session: Session, entry: RunEntry) -> None:
        self._context, self._session, self._entry = context, session, entry
        self._dialogue = Dialogue(
            run_command(context.exercise, entry.run), held=entry.waits, counted=entry.sources
        )

    def outcome(self) -> Outcome:
        try:
            return self._assess()
        except MatchTooSlow:
            message = "`prints_match` took too long over what your program printed."
            return replace(self._failed(OutputMismatch(message), "slow"), maybe_check_fault=True)

    def _assess(self) -> Outcome:
        try:
            status = self._run()
            problem = self._wrong_ending(status)
            mismatch = self._wrong_output()
            if problem:
                return self._failed(
                    (mismatch or OutputMismatch(""))._replace(message=problem), status
                )
            if mismatch:
                return self._failed(mismatch, status)
            return self._assess_files()
        except BaseException as error:
            if not (isinstance(error, Fault) or target_of(error)):
                raise
            return self._stopped_by(error)

    def _run(self) -> int | None:
        """Return the exit status, or None if it rightly waits. Raises an unwanted crash."""
        entry = self._entry
        try:
            ending = self._dialogue.run(self._session)
        except StillAsking:
            if entry.waits:
                return None
            raise
        # In a terminal, a program that meets the end of its input would be waiting, not failing.
        may_crash = entry.exit in (1, "nonzero") and not self._dialogue.asked_past_end
        if ending.crashed and not may_crash:
            self._session.perform(RaiseCrash())
        elif ending.crashed:
            self._raise_if_unfinished()
        return ending.status

    def _raise_if_unfinished(self) -> None:
        """Raise the program's crash, unless it can be a way to refuse its input."""
        try:
            self._session.perform(RaiseCrash())
        except BaseException as error:
            if isinstance(error, _UNFINISHED) or not target_of(error):
                raise

    def _wrong_ending(self, status: int | None) -> str | None:
        wanted = self._entry.exit or 0
        if status is None:
            return None
        if self._entry.waits:
            return "Your program should ask for more input here, but it ended."
        if wanted == "nonzero":
            return None if status else "Your program should fail here, but its exit status was 0."
        if status != wanted:
            return f"Your program should end with exit status {wanted}, not {status}."
        return None

    def _wrong_output(self) -> OutputMismatch | None:
        entry = self._entry
        mismatch = self._mismatch_in(entry, *entry.sources)
        if mismatch is None:
            return None
        if not self._mismatch_in(entry, *entry.sources, "errors"):
            if entry.exit:  # a program that fails may say why on either, as `sys.exit("...")` does
                return None
            return mismatch._replace(clue="Some of that went to standard error. Use plain `print`.")
        if not (entry.prompts or in_output(entry, self._dialogue.text("output", "prompt"))):
            clue = "The prompt of `input` doesn't count as output. Use `print` for this text."
            return mismatch._replace(clue=clue)
        return mismatch

    def _mismatch_in(self, entry: RunEntry, *sources: str) -> OutputMismatch | None:
        """Compare what came from these sources. A case may count the end of a prompt's line."""
        whole = in_output(entry, self._dialogue.text(*sources))
        text, left_out = self._dialogue.own_lines(*sources)
        if not (whole and left_out):
            return whole
        own = in_output(entry, text)
        if own is None or own.line is None:
            return own
        line = own.line
        for number in left_out:
            line += number <= line
        return own._replace(line=line) if line >= (whole.line or 0) else whole

    def _assess_files(self) -> Outcome:
        for name, expected in self._entry.writes.items():
            content = self._session.perform(ReadFile(name))
            if content is None:
                return self._failed(OutputMismatch(f"Your program should write {name}."), name)
            written = tidied(decode_utf8(content, "replace"))
            if mismatch := in_lines(tidied(expected), written, name, self._entry.leniency):
                return self._failed(mismatch._replace(line=None), (name, written))
        return Outcome("passed", called=[PROGRAM])

    def _failed(self, mismatch: OutputMismatch, how: object) -> Outcome:
        printed = evidence.steady(self._session, tidied(self._dialogue.text(*self._entry.sources)))
        return evidence.failure(
            self._context,
            self._session,
            "failed",
            mismatch.message,
            signature=digest(printed, how),
            **self._detail(mismatch),
        )

    def _stopped_by(self, error: BaseException) -> Outcome:
        """Return the outcome of a run that broke off, with any wrong line that came before."""
        exact = replace(self._entry, prints_in_order=None, prints_match=None)
        mismatch = self._mismatch_in(exact, *exact.sources)
        detail = self._detail(mismatch if mismatch and mismatch.actual else OutputMismatch(""))
        outcome = evidence.students_error(self._context, self._session, error, **detail)
        if outcome is None:
            raise error
        if isinstance(error, EOFError) and self._dialogue.asked_past_end:
            return replace(outcome, message=_ASKED_TOO_OFTEN)
        return outcome

    def _detail(self, mismatch: OutputMismatch) -> dict[str, Any]:
        files = self._entry.run.files.items()
        given = [f"{name}:\n{indent(printable(text.rstrip(), 400), '  ')}" for name, text in files]
        return {
            "setup": "\n".join(given) or None,
            "differs_at": mismatch.line,
            "expected": mismatch.expected,
            "actual": mismatch.actual,
            "clue": mismatch.clue,
        }
