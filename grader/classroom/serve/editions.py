"""The workers for an exercise as its files are now. An edit makes a new edition."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from secrets import token_hex
from time import monotonic

from grader.checks.context import RubricJudge
from grader.classroom.grading.grade import workers_at
from grader.classroom.grading.messages import Graded, GradingTask, Setup, WorkerConfig
from grader.classroom.grading.own_work import read_work
from grader.classroom.grading.run import graded_or_why_not
from grader.classroom.grading.worker import start_worker
from grader.classroom.records import Student
from grader.classroom.serve.course import ServedCourse, ServedExercise
from grader.classroom.serve.storage.hand_ins import HandIn, HandIns
from grader.classroom.storage.served import ServedState
from grader.errors import ExerciseError, GradeError, GraderError, UsageError
from grader.exercise import Exercise
from grader.storage import digest
from grader.workers import WorkerPool

_RETRY_SECONDS = 20
_IDLE_SECONDS = 60
_WARM_EXERCISES = 4


@dataclass(frozen=True)
class WorkerOptions:
    """Where the grading is done, and which model may judge an exercise's written work."""

    cluster: str | None = None
    judge_for: Callable[[Exercise], RubricJudge | None] = lambda _: None


class Edition:
    """One state of an exercise, with its workers or else the reason why it has none."""

    def __init__(
        self, course: ServedCourse, served: ServedExercise, state: object, options: WorkerOptions
    ) -> None:
        self.exercise, self.state = served.exercise.last, state
        self.setup: Setup | None = None
        self.error: GradeError | None = None
        self.cores = 0  # of a cluster
        self.is_closed = False
        self.is_suspect = False  # then it is soon replaced, with new workers
        self._stack = ExitStack()
        self._pool: WorkerPool | None = None
        self._visible_too = served.offer.hidden != "verdicts"
        try:
            if served.exercise.problem or self.exercise is None:
                raise ExerciseError(served.exercise.problem)
            secrets = [path.resolve() for path in (course.out, *course.lists)]
            config = WorkerConfig(self.exercise.folder, secrets, options.judge_for(self.exercise))
            self._start(self.exercise, config, options.cluster)
        except GradeError as error:
            self.error, self.is_suspect = error, True
        self.id = digest(state, self.setup) if self.setup else ""  # results are stored under it
        self.started = self.used = monotonic()

    @property
    def is_worn_out(self) -> bool:
        """Whether it has had a fault, and new workers are worth a try."""
        return self.is_suspect and monotonic() - self.started > _RETRY_SECONDS

    def _start(self, exercise: Exercise, config: WorkerConfig, cluster: str | None) -> None:
        self._do: Callable[[GradingTask], Graded]
        if cluster:
            workers = self._stack.enter_context(workers_at(cluster, exercise, config))
            self.setup, self.cores = workers.setup, workers.count
            self._do = lambda task: workers.submit(task).result()
        else:
            pool = self._stack.enter_context(closing(WorkerPool(partial(start_worker, config))))
            self._pool, self._do, self.setup = pool, pool.do, pool.do(None)

    def grade(self, hand_ins: HandIns, hand_in: HandIn, is_hurried: bool) -> tuple[str, Graded]:
        """Return the key of a hand-in's submission, and its result."""
        if self.setup is None or self.exercise is None:
            return "", Graded("grader_error", str(self.error))
        try:
            _, submission = read_work(self.exercise, Student("", files=hand_ins.files(hand_in)))
        except UsageError as problem:
            return "", Graded("needs_review", str(problem))
        except Exception as error:
            return "", Graded("grader_error", repr(error))
        records, self.used = hand_ins.records(hand_in), monotonic()
        task = GradingTask(submission, records, self.setup, is_hurried, self._visible_too)
        try:
            return submission.key, graded_or_why_not(partial(self._do, task))
        except GradeError as error:
            return submission.key, Graded("grader_error", str(error))

    def rest(self, keep: int) -> None:
        """End all but `keep` of the idle workers on this machine."""
        if self._pool:
            self._pool.rest(keep)

    def close(self) -> None:
        """End the workers. What they were grading comes back as a fault."""
        self.is_closed = True
        self._stack.close()


class Editions:
    """The present edition of each exercise."""

    def __init__(
        self, course: ServedCourse, options: WorkerOptions, on_new: Callable[[str, Edition], None]
    ) -> None:
        self._course, self._options, self._on_new = course, options, on_new
        self._is_closed = False
        self._hand_ins = HandIns(course.database)
        self._locks: dict[str, threading.RLock] = {}
        self.latest: dict[str, Edition] = {}

    def now(self, name: str) -> Edition:
        """Return an exercise's edition, after a look at its files. A new one takes a moment."""
        course, served = self._course, self._course.served[name]
        with self._locks.setdefault(name, threading.RLock()):
            served.exercise.now()
            state = _state_of(served)
            edition = self.latest.get(name)
            is_outdated = self._hand_ins.outdate_if_used_files_changed(name)
            if self._is_closed:
                raise GraderError("The server is stopping.")
            if edition and edition.state == state and not (is_outdated or edition.is_worn_out):
                return edition
            if edition is None or edition.setup:  # a broken one has left its note
                ServedState(served.folder).fall_behind(f"edition-{token_hex(4)}")
            if edition:
                edition.close()
            edition = Edition(course, served, state, self._options)
            self._on_new(name, edition)
            self.latest[name] = edition
            return edition

    def is_changing(self, name: str) -> bool:
        """Return whether an edit has been seen, for which there is no edition yet."""
        if (edition := self.latest.get(name)) is None:
            return False
        return edition.is_closed or edition.state != _state_of(self._course.served[name])

    @contextmanager
    def held(self, name: str) -> Iterator[Edition]:
        """Yield an exercise's edition, which no other replaces until the block ends."""
        with self._locks.setdefault(name, threading.RLock()):
            yield self.now(name)

    def rest(self) -> None:
        """End the idle workers, but for one each for the exercises that were graded last."""
        by_use = sorted(self.latest.values(), key=lambda edition: -edition.used)
        for place, edition in enumerate(by_use):
            if place >= _WARM_EXERCISES:
                edition.rest(keep=0)
            elif monotonic() - edition.used > _IDLE_SECONDS:
                edition.rest(keep=1)

    def close(self) -> None:
        """End every worker."""
        self._is_closed = True
        for edition in list(self.latest.values()):
            edition.close()


def _state_of(served: ServedExercise) -> object:
    """Return all that makes an edition. Where verdicts are hidden, results have a second report."""
    return served.exercise.version, served.offer.hidden == "verdicts"
