"""What a check is given when it runs, and how it names the student's lines."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Protocol

from grader.checks.outcome import Frame
from grader.exercise import Definitions, Exercise, Limits, several
from grader.sandbox.children import ChildSupply
from grader.sandbox.protocol import Place
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.submission import Submission
from grader.text import decode_utf8, printable

_FRAMES = 4


@dataclass(frozen=True)
class CheckContext:
    """One submission under test. With no `children` there is none, and the check is rehearsed."""

    exercise: Exercise
    submission: Submission
    student_code: StudentCode
    children: ChildSupply | None
    reference: ChildSupply | None = None
    abandoned: Collection[str] = ()  # functions not to be waited for again
    definitions: Definitions | None = None  # of a right answer, if that is known
    files_read: set[str] = field(default_factory=set)  # the student's, that a checker has looked at

    def session(self, mirrors: bool = False, check_files: tuple[str, ...] = ()) -> Session:
        """Return a new conversation with the submission. Use it in a `with` block.

        Only a checker may ask for one that `mirrors`, since that imports provided.py.
        """
        return self._session(mirrors, check_files, of_reference=False)

    def reference_session(
        self, mirrors: bool = False, check_files: tuple[str, ...] = ()
    ) -> Session:
        """Return a new conversation with the reference."""
        return self._session(mirrors, check_files, of_reference=True)

    def _session(self, mirrors: bool, check_files: tuple[str, ...], of_reference: bool) -> Session:
        return Session(
            self.reference if of_reference else self.children,
            replace(self.student_code, is_reference=True) if of_reference else self.student_code,
            own_folders=self.exercise.authors_folders,
            proxies=bool(self.student_code.classes),
            mirrors=mirrors,
            check_files=check_files,
            abandoned=() if of_reference else self.abandoned,
        )


class RubricJudge(Protocol):
    """A model that may judge written work."""

    @property
    def key(self) -> str:
        """Return a hash that changes whenever a ruling could."""

    def trusted_with(self, criterion: str) -> bool:
        """Return whether it has been calibrated for this criterion."""

    def rule(self, criterion: str, text: str) -> tuple[bool | None, str]:
        """Return whether the text meets the criterion, and why. None is an unreadable reply."""


def student_code_of(
    exercise: Exercise, submission: Submission, limits: Limits | None = None
) -> StudentCode:
    """Return what a child is given of a submission: by default under the exercise's limits."""
    settings = exercise.settings
    limits = limits or settings.limits
    code = {name: text for name, text in submission.files.items() if name != settings.student_tests}
    given = [
        name for name, text in exercise.given_modules if code.get(name, b"").split() == text.split()
    ]
    return StudentCode(
        module=exercise.name,
        files={**code, exercise.stub.name: submission.source},
        provided=exercise.provided,
        data=exercise.data_for(hidden=False),
        functions=exercise.functions,
        classes=several(settings.classes),
        forbid=several(settings.forbid),
        entry_points=exercise.entry_points,
        given_files=tuple(given),
        seconds=limits.seconds,
        check_seconds=limits.whole_check_seconds,
        memory_mb=limits.memory_mb,
        cell_seconds=limits.cell_seconds,
        is_notebook=submission.is_notebook,
        cell_starts=submission.cell_starts,
        cell_seed=(seed.value, seed.variable) if (seed := exercise.cell_seed) else None,
        is_script=exercise.is_script,
    )


def own_frames(context: CheckContext, traceback: list[Place]) -> list[Frame]:
    """Return the last few frames that are the student's. A line that recurs stands once."""
    frames, sources = [], context.student_code.sources
    for file, line, function in reversed(dict.fromkeys(reversed(traceback))):
        if file in sources:
            inside = "" if function == "<module>" else f", in {printable(function, 60)}"
            frames.append(Frame(place(context, file, line) + inside, code_at(context, file, line)))
    return frames[-_FRAMES:]


def place(context: CheckContext, file: str, line: int) -> str:
    """Name a line of the student's files as they know it, such as by its notebook cell."""
    if file == context.student_code.filename:
        return context.submission.place(line)
    return f"{printable(file)}, line {line}"


def code_at(context: CheckContext, file: str, line: int) -> str:
    """Return the code on a line. It comes from our copy of the file, and not from the child."""
    lines = context.student_code.files[file].splitlines()
    text = decode_utf8(lines[line - 1], "replace") if 0 < line <= len(lines) else ""
    return printable(text.strip(), 200)
