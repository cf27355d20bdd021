"""What comes of one check on one submission."""

import ast
from typing import Any, Literal

from msgspec import Struct, field

from grader.values.show import Marked

Verdict = Literal["passed", "failed", "error", "timeout", "memory", "crashed", "skipped", "pending"]

# Why a check ended as it did, where code has to know. A message is only for people.
Reason = Literal[
    "returned_none",  # a case's function returned None, where a value was expected
    "changed_argument",  # against `keep_arguments`
    "returned_failure",  # an author's function returned False or a share, and did not assert
    "like_a_stub",  # a rule is met, but by code that the student may not have begun
    "ruled_by_model",  # a model passed or failed written work
    "undecided",  # a model gave no ruling on written work, and is to be asked again
    "nothing_to_mark",  # written work could not be found or fetched
    "self_marked",  # written work that the learner marks, in a self-study copy
]

# These stand for every check. `report/failures.py` knows them again in a stored report.
DID_NOT_LOAD = "Your file did not load."
IS_FORBIDDEN = "Your file uses a forbidden name."


def is_failure(verdict: str) -> bool:
    """Return whether a verdict is a failure. An item that is left to a person has not failed."""
    return verdict not in ("passed", "pending")


class LiteralCall(Struct, frozen=True):
    """A call in a form that can become a case: `args` and `kwargs` are Python literals."""

    function: str
    args: str
    kwargs: str = "{}"

    def arguments(self) -> tuple[Any, Any]:
        """Return the values of `args` and `kwargs`."""
        return ast.literal_eval(self.args), ast.literal_eval(self.kwargs)


class Step(Struct, frozen=True):
    """A call that can be pasted, and what it gave."""

    call: str
    returned: str | None = None


class Frame(Struct, frozen=True):
    """One of the student's own lines."""

    place: str
    code: str


class TraceLine(Struct, frozen=True, omit_defaults=True):
    """A line that ran, or a remark on a call or on what is folded away."""

    place: str = ""
    code: str = ""
    depth: int = 0  # of calls
    changes: list[str] = []  # each as `name = value`
    remark: str = ""


class Trace(Struct, frozen=True):
    """One call, line by line."""

    call: str
    lines: list[TraceLine]


class Detail(Struct, frozen=True, omit_defaults=True):
    """What a failure shows, beside its message."""

    setup: str | None = None  # what the check replaced first
    steps: list[Step] = []
    variable: str | None = None  # that a case read, in place of making a call
    expected: Marked | None = None
    actual: Marked | None = None
    assertion: str | None = None
    printed: str = ""
    traceback: list[Frame] = []
    only_cites: bool = False  # its `traceback` is lines of source, and no error's way
    example: LiteralCall | None = None
    values: list[str] = []  # on the traceback's last line, each as `name = value`
    clue: str | None = None  # a slip that shows in what happened
    trace: Trace | None = None
    terminal: Marked | None = None  # a program's run, split around the first line that differs

    @property
    def explains(self) -> bool:
        """Return whether it points at the fault, and not only at its effect."""
        return bool(self.clue or (self.traceback and not self.only_cites))


class Exhibit(Struct, frozen=True):
    """A piece of the student's work that a person is to mark, as the student made it."""

    form: Literal["text", "markdown", "png", "jpeg"]
    content: str  # a picture is in base64


class Lack(Struct, frozen=True):
    """Something that code asked for in vain. The child says so, and may be lying."""

    sort: Literal["library", "file", "processes"]
    name: str

    @property
    def explanation(self) -> str:
        """Return the cause and its remedy, as words that follow whoever lacked it."""
        if self.sort == "library":
            return f"imports `{self.name}`, which is not installed here. Install it beside grade."
        if self.sort == "processes":
            return "uses `multiprocessing` or a process pool, but checks can't start processes."
        return f"opens {self.name}, which it is not given. List it under `data` in exercise.yaml."

    def is_of(self, path: str) -> bool:
        """Return whether what was asked for is the file at this path from the exercise's folder."""
        if self.sort == "library":
            return path.removesuffix(".py").split("/")[0] == self.name and path.endswith(".py")
        return f"/{self.name}".endswith(f"/{path}")


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What came of one check on one submission. The rules across checks may still replace it."""

    verdict: Verdict
    message: str = ""
    detail: Detail | None = None
    reason: Reason | None = None
    called: list[str] = []  # the names of the student's functions that the check called
    stuck_in: str | None = None  # the function that timed out
    signature: str = ""  # the same for submissions that fail this check in the same way
    returned: str | None = None  # a hash of the value that a case got
    maybe_machine_fault: bool = field(default=False, name="suspect")  # tried again, and never kept
    # The reference is asked about every failure. With this, about a pass too, and `refusal` counts.
    maybe_check_fault: bool = field(default=False, name="doubtful")
    refusal: str | None = None  # what could not cross the boundary
    lacks: list[Lack] = []
    exhibits: list[Exhibit] = []
    share: float = 0  # the part of its points, from 0 to 1, that a failed check has earned

    @property
    def failed(self) -> bool:
        return is_failure(self.verdict)
