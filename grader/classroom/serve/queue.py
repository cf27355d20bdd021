"""Whose turn it is. Quick work goes first, so that an endless loop holds up nobody else.

The queue is only in memory. After a restart it is made again from the hand-ins that lack a result.
"""

import threading
import traceback
from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from time import monotonic

from grader.classroom.grading.messages import PUT_OFF
from grader.classroom.serve.course import ServedCourse
from grader.classroom.serve.editions import Edition, Editions, WorkerOptions
from grader.classroom.serve.storage.hand_ins import HandIn, HandIns
from grader.errors import GradeError, GraderError

_LONGEST_WAIT_SECONDS = 300  # after which slow work is graded, however busy the server is
_RETRY_SECONDS = 2  # for a result that could not be stored
_MOST_FAULTS = 3  # of one hand-in. Then it waits for an edit or a restart


class Lane(IntEnum):
    """The parts of the queue, in their order."""

    QUICK = 0
    SLOW = 1  # it took long, or its student has another hand-in in the queue
    REGRADE = 2


@dataclass
class _Job:
    hand_in: HandIn
    lane: Lane
    is_running: bool = False
    since: float = field(default_factory=monotonic)

    @property
    def order(self) -> tuple[Lane, int]:
        return self.lane, self.hand_in.id


class GradingQueue:
    """The hand-ins that are to be graded, and the threads that pass them to the workers.

    The quick lane always has `jobs` threads. The others only use the cores that it leaves idle.
    """

    def __init__(self, course: ServedCourse, options: WorkerOptions) -> None:
        self._course, self._hand_ins = course, HandIns(course.database)
        self.editions = Editions(course, options, self._regrade)
        self.results: Counter[str] = Counter()  # how many have been stored, for each exercise
        self.trouble = ""  # why results can't be stored
        self._jobs: dict[int, _Job] = {}
        self._faults: Counter[int] = Counter()
        self._changed, self._stopped = threading.Condition(), threading.Event()
        self._cores = 0

    def start(self, jobs: int) -> None:
        """Begin to grade, `jobs` at a time."""
        self._cores = jobs
        for is_quick in [True, False] * jobs:
            threading.Thread(target=self._work, args=[is_quick], daemon=True).start()

    def stop(self) -> None:
        """End the workers. What they were grading is graded after the next start."""
        self._stopped.set()
        self.editions.close()

    def add(self, hand_in: HandIn) -> None:
        """Queue a hand-in whose student is waiting for its result."""
        with self._changed:
            own = [job for job in self._jobs.values() if job.hand_in.account == hand_in.account]
            lane = Lane.SLOW if any(job.lane == Lane.QUICK for job in own) else Lane.QUICK
            job = self._jobs.setdefault(hand_in.id, _Job(hand_in, lane))
            if job.lane == Lane.REGRADE and not job.is_running:
                job.lane = lane
            self._changed.notify_all()

    def place(self, hand_in: HandIn) -> int | None:
        """Return a hand-in's place from 1, or 0 while it is graded, or None if it is not queued."""
        with self._changed:
            if (own := self._jobs.get(hand_in.id)) is None or own.is_running:
                return 0 if own else None
            return sum(job.order <= own.order for job in self._waiting())

    def lengths(self) -> Counter[Lane]:
        """Return how many hand-ins each lane has, including those that are being graded."""
        with self._changed:
            return Counter(job.lane for job in self._jobs.values())

    def _regrade(self, name: str, edition: Edition) -> None:
        """Queue each hand-in that lacks a result from this edition."""
        with self._changed:
            for hand_in in self._hand_ins.of(name):
                is_fault = hand_in.status == GraderError.status
                is_worth_retrying = is_fault and self._faults[hand_in.id] < _MOST_FAULTS
                if hand_in.status is None:
                    self._jobs.setdefault(hand_in.id, _Job(hand_in, Lane.QUICK))
                elif edition.setup and (hand_in.edition != edition.id or is_worth_retrying):
                    self._jobs.setdefault(hand_in.id, _Job(hand_in, Lane.REGRADE))
            self._changed.notify_all()

    def _waiting(self) -> list[_Job]:
        return [job for job in self._jobs.values() if not job.is_running]

    def _next(self, is_quick: bool) -> _Job | None:
        waiting = self._waiting()
        own = [job for job in waiting if (job.lane == Lane.QUICK) == is_quick]
        first = min(own, key=lambda job: job.order, default=None)
        if first is None or is_quick:
            return first
        running = [job.lane for job in self._jobs.values() if job.is_running]
        is_quiet = len(own) == len(waiting) and len(running) < self._cores
        is_overdue = monotonic() - first.since > _LONGEST_WAIT_SECONDS and not any(running)
        return first if is_quiet or is_overdue else None

    def _work(self, is_quick: bool) -> None:
        while not self._stopped.is_set():
            with self._changed:
                if (job := self._next(is_quick)) is None:
                    self._changed.wait(10)
                    continue
                job.is_running = True
            try:
                self._grade(job)
            except Exception as error:  # such as a full disk. The hand-in keeps its place
                if not isinstance(error, GradeError | OSError):
                    traceback.print_exc()
                self.trouble = f"Hand-ins are waiting, as their results can't be kept. {error}"
                self._stopped.wait(_RETRY_SECONDS)
            with self._changed:
                job.is_running = False
                self._changed.notify_all()

    def _grade(self, job: _Job) -> None:
        """Grade a hand-in and take it off the queue, unless it has to come round again."""
        hand_in, name = job.hand_in, job.hand_in.exercise
        edition = self.editions.now(name)
        submission, graded = edition.grade(self._hand_ins, hand_in, job.lane == Lane.QUICK)
        if graded.status == PUT_OFF:
            job.lane = Lane.SLOW
            return
        with self.editions.held(name) as present:
            if present is not edition:  # the exercise was edited meanwhile
                return
            if edition.setup or hand_in.status is None:  # a broken edit takes no result away
                self._hand_ins.note_files_used(name, map(self._course.root.joinpath, graded.uses))
                self._hand_ins.keep_result(hand_in, edition.id, submission, graded)
            if graded.status == GraderError.status and edition.setup:
                self._faults[hand_in.id] += 1
                edition.is_suspect |= self._faults[hand_in.id] < _MOST_FAULTS
            with self._changed:
                del self._jobs[hand_in.id]
                self.results[name] += 1
                self.trouble = ""
