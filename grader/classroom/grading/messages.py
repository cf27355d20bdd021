"""What passes between a class's run and its workers."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from grader.checks.context import RubricJudge
from grader.checks.outcome import Lack
from grader.classroom.outputs.drawing import Drawing, DrawingTask
from grader.classroom.records import ListedCheck
from grader.report import Report
from grader.submission import Submission

PUT_OFF = "put_off"


@dataclass(frozen=True)
class WorkerConfig:
    """What a worker needs to get ready."""

    exercise: Path
    secrets: list[Path]  # what students' code must not read, besides the course's own
    judge: RubricJudge | None = None
    allow_unconfined: bool = False
    course: Mapping[str, bytes] = field(default_factory=dict)  # for a worker on another machine


@dataclass(frozen=True)
class Setup:
    """How a worker grades. Every worker of a run must report the same."""

    context: str  # the fingerprint's, under which outcomes are stored
    contents: str  # a hash of the checks
    checks: list[ListedCheck]
    max_score: float  # including the items that may be left to a person


@dataclass(frozen=True)
class GradingTask:
    """One submission for a worker to grade."""

    submission: Submission
    records: bytes  # from earlier runs, sealed
    setup: Setup
    is_hurried: bool = False  # then work that takes long is given up, with the status PUT_OFF
    visible_too: bool = False  # also report on the visible checks alone


@dataclass(frozen=True)
class Graded:
    """One submission's report or, if it has none, the reason."""

    status: str
    note: str = ""
    report: Report | None = None  # only its verdicts and scores
    packed_result: bytes = b""  # the whole of it, with the code
    records: bytes = b""  # empty if there are no new ones
    checks_run: int = 0
    lacks: list[Lack] = field(default_factory=list)  # where no reference says whose fault they are
    parses: bool = True
    visible: Report | None = None  # of the visible checks alone: if asked for, or not `parses`
    uses: list[str] = field(default_factory=list)  # the files that the checks read


@dataclass(frozen=True)
class Workers:
    """A handle on the workers, whether on this machine or on a cluster."""

    count: int
    setup: Setup
    submit: Callable[[GradingTask], Future[Graded]]
    draw: Callable[[DrawingTask], Future[Drawing]]
