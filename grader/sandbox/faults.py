"""The ways in which a conversation with a student's code can end early."""

import signal
from typing import Final, Literal

from grader.errors import ExerciseError, NotRun

FaultVerdict = Literal["failed", "error", "timeout", "memory", "crashed", "skipped"]

ENDS_THE_PROCESS: Final = "timeout", "memory", "crashed"
UNANSWERED = "not answered yet"
SLOW_OR_ENDLESS = "It is too slow, or a loop never ends."
_SENT_BY_OTHERS = {"SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"}


class Fault(BaseException):
    """The student's code ended the check. No `except Exception` in a check can swallow it.

    `maybe_machine_fault` is true where a busy or broken machine could have caused it as well.
    """

    def __init__(
        self, verdict: FaultVerdict, message: str, maybe_machine_fault: bool = False
    ) -> None:
        super().__init__(verdict, message, maybe_machine_fault)
        self.verdict, self.message, self.maybe_machine_fault = verdict, message, maybe_machine_fault

    def __str__(self) -> str:
        return self.message


class UndefinedFunction(Fault):
    """The submission lacks a function that the exercise names."""


class NotPlainData(Fault):
    """A result holds an object, where the exercise takes only values."""


class CannotSend(Fault):
    """A result can't cross, as when it is too large. A right answer's may be no different."""


class UndefinedName(AttributeError):
    """The submission lacks a name that a check asked for."""


class CannotCross(ExerciseError):
    """A check asked for something that the boundary can't carry. That is never the student's."""


class FileRefused(PermissionError):
    """A check tried to open a file that it doesn't open for a right answer."""


def garbled() -> Fault:
    """Return the fault for a message that no honest child would send."""
    return Fault("crashed", "Your code garbled its link with the grader.")


def unanswered(variable: str | None = None) -> Fault:
    """Return the fault for a variable that holds `...`, or else for a function that returns it."""
    if variable:
        return Fault("failed", f"`{variable}` is {UNANSWERED}: it is still `...`.")
    return Fault("failed", f"This is {UNANSWERED}: your function returns `...`.")


def unsupported() -> NotRun:
    """Return the error for a result that may be right. The child's words might hold an input."""
    return NotRun(
        "This was not graded, because the code gave an array or a frame that can't be copied to "
        "the check: it has another library's dtype or time zone, or was resized in place."
    )


def out_of_memory(memory_mb: int) -> Fault:
    causes = "It keeps too much, or something grows for ever."
    return Fault("memory", f"Your code needed over {memory_mb} MB. {causes}")


def abandoned() -> Fault:
    """Return the fault for a call of a function that has timed out too often."""
    reason = "your code ran out of time twice, and finished no other check in a shorter try"
    return Fault("skipped", f"Checks were skipped: {reason}.")


def ended(exit_code: int) -> Fault:
    """Return the fault for a child that ended in the middle of a conversation."""
    if exit_code >= 0:
        return Fault("crashed", f"Your code ended its process (exit code {exit_code}).")
    names = {number.value: number.name for number in signal.Signals}
    name = names.get(-exit_code, f"signal {-exit_code}")
    return Fault("crashed", f"Your code's process was ended by {name}.", name in _SENT_BY_OTHERS)
