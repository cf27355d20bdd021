"""What passes between the run and its workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.checks.model import RubricJudge
from grader.intake.submission import Submission
from grader.report.model import Example, Kind, Verdict


@dataclass(frozen=True)
class Job:
    """A worker's first message."""

    exercise: Path
    secrets: list[Path]
    judge: RubricJudge | None = None
    allow_unconfined: bool = False
    course: Mapping[str, bytes] = field(default_factory=dict)  # for a worker on another machine


@dataclass(frozen=True)
class Setup:
    """Its answer, when it is ready to grade."""

    context: str
    keys: list[str]
    checks: list[tuple[str, Kind, bool]]  # name, kind, hidden
    max_score: float  # with the items that may be left to a person


@dataclass(frozen=True)
class Task:
    submission: Submission
    known: bytes  # outcomes from earlier runs
    setup: Setup  # what every worker of this run must agree on


@dataclass(frozen=True)
class Graded:
    """One submission's result. Workers draw it too, so that the run itself has little to do."""

    status: str
    note: str = ""
    score: float | None = None
    max_score: float | None = None
    verdicts: tuple[Verdict, ...] = ()
    behaviour: str | None = None
    mistake: str | None = None
    diagnosis: str | None = None
    example: Example | None = None  # the shortest call on which a property failed
    json: str = ""
    feedback: str = ""  # HTML, for the student
    detail: str = ""  # HTML, for the instructor
    known: bytes = b""
    checks_run: int = 0
