"""What a check is given when it runs."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from grader.exercise import Definitions, Exercise, Limits, several
from grader.exercise.layout import authors_folders
from grader.sandbox.children import ChildSupply
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.submission import Submission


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

    def session(self) -> Session:
        """A conversation with the submission."""
        return self._session(self.children, self.abandoned)

    def reference_session(self) -> Session:
        return self._session(self.reference, abandoned=())

    def _session(self, children: ChildSupply | None, abandoned: Collection[str]) -> Session:
        return Session(
            children,
            self.student_code,
            own_folders=authors_folders(self.exercise),
            proxies=bool(self.student_code.classes),
            abandoned=abandoned,
        )


class RubricJudge(Protocol):
    """A model that may judge written work."""

    @property
    def key(self) -> str:
        """Changes whenever a ruling could."""

    def trusted_with(self, criterion: str) -> bool: ...

    def rule(self, criterion: str, text: str) -> tuple[bool | None, str]:
        """Whether the text meets the criterion (None: the reply was unreadable), and why."""


def student_code_of(
    exercise: Exercise, submission: Submission, limits: Limits | None = None
) -> StudentCode:
    """By default under the exercise's own limits."""
    settings = exercise.settings
    limits = limits or settings.limits
    code = {name: text for name, text in submission.files.items() if name != settings.student_tests}
    return StudentCode(
        module=exercise.name,
        files={**code, exercise.stub.name: submission.source},
        provided=exercise.provided,
        data=exercise.data,
        functions=exercise.functions,
        classes=several(settings.classes),
        forbid=several(settings.forbid),
        seconds=limits.seconds,
        check_seconds=limits.whole_check_seconds,
        memory_mb=limits.memory_mb,
        cell_seconds=limits.cell_seconds,
        is_notebook=submission.is_notebook,
        cell_starts=submission.cell_starts,
        is_script=exercise.is_script,
    )
