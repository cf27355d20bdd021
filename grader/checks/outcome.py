"""What comes of one check on one submission."""

from typing import Literal

from msgspec import Struct, field

from grader.exercise.case_commands import LiteralCall
from grader.sandbox.loading import SkippedStatement
from grader.values.show import Marked

Verdict = Literal["passed", "failed", "error", "timeout", "memory", "crashed", "skipped", "pending"]


def is_failure(verdict: str) -> bool:
    """An item that is left to a person has not failed."""
    return verdict not in ("passed", "pending")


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
    call: str
    lines: list[TraceLine]


class Detail(Struct, frozen=True, omit_defaults=True):
    setup: str | None = None  # what the check replaced first
    steps: list[Step] = []
    variable: str | None = None  # that a case read, in place of making a call
    expected: Marked | None = None
    actual: Marked | None = None
    assertion: str | None = None
    printed: str = ""
    traceback: list[Frame] = []
    example: LiteralCall | None = None
    values: list[str] = []  # on the traceback's last line, each as `name = value`
    clue: str | None = None  # a slip that shows in what happened
    trace: Trace | None = None
    terminal: Marked | None = None  # a program's run, split around the first line that differs

    @property
    def explains(self) -> bool:
        """Whether it points at the fault, and not only at its effect."""
        return bool(self.clue or self.traceback)


class Exhibit(Struct, frozen=True):
    """A piece of the student's work that a person is to mark, as the student made it."""

    form: Literal["text", "markdown", "png", "jpeg"]
    content: str  # a picture is in base64


class Outcome(Struct, frozen=True, omit_defaults=True):
    """Before the rules that look across checks."""

    verdict: Verdict
    message: str = ""
    detail: Detail | None = None
    called: list[str] = []
    stuck_in: str | None = None  # the function that timed out
    signature: str = ""  # the same for submissions that fail this check in the same way
    returned: str | None = None  # a hash of the value that a case got
    notes: list[str] = []
    maybe_machine_fault: bool = field(default=False, name="suspect")  # tried again, and never kept
    maybe_check_fault: bool = field(default=False, name="doubtful")  # the reference is asked too
    refusal: str | None = None  # what could not cross the boundary
    limits_held: bool = True
    skipped_statements: list[SkippedStatement] = []
    exhibits: list[Exhibit] = []
    failed_cell_by_name: dict[str, str] = {}

    @property
    def failed(self) -> bool:
        return is_failure(self.verdict)
