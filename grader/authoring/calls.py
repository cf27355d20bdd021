"""Asking a solution, behind the boundary, what it gives for a call."""

from dataclasses import dataclass
from typing import Any

from grader.errors import GradeError
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.values import wire
from grader.values.show import show


@dataclass(frozen=True)
class CallResult:
    value: Any = None
    raises: str | None = None
    fault: str | None = None  # it ran out of time, say
    changed_argument: bool = False

    def __str__(self) -> str:
        if self.fault or self.raises:
            return self.fault or f"raises {self.raises}"
        return show(self.value, 400) + (", and changes its argument" * self.changed_argument)


def ask(
    session: Session, function: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> CallResult:
    session.changed_argument = False
    try:
        value = session.look_up(function)(*wire.copy(args), **wire.copy(kwargs))
    except GradeError:
        raise
    except Fault as fault:
        session.restart()
        return CallResult(fault=fault.message)
    except (Exception, SystemExit) as error:
        return CallResult(raises=type(error).__name__)
    return CallResult(value, changed_argument=session.changed_argument)
